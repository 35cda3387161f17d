//! One puzzle for each instance in a data file.

use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use web_time::Instant;

use super::Puzzle;
use super::stack::on_large_stack;
use crate::input::{Data, Reader};
use crate::model::build::Replacement;
use crate::source::wording::{count, shortened};
use crate::source::{self, Code, Diagnostic, Error, Source, Text, limits};

const LONGEST_TITLE: usize = 60;

/// An instance, after its number in the data.
pub type Numbered = (usize, Result<Puzzle, Error>);

/// The instances in some data. A bad one is an error, and those after it follow if they can be found.
#[derive(Clone)]
pub struct Instances {
    puzzle: Puzzle,
    reader: Option<Reader>,
    /// How many the reader has given.
    count: usize,
    ahead: VecDeque<Numbered>,
}

impl Puzzle {
    /// Makes [`instances`](Self::instances) give these, counted from 1, and any others that have been selected.
    /// Of a file that has levels of its own, it also makes the first that is selected the one to solve or play.
    pub fn select(&mut self, numbers: RangeInclusive<usize>) -> &mut Self {
        if self.selection.is_empty() && self.level_count() > 0 {
            self.replacements.level = numbers.start().saturating_sub(1);
        }
        self.selection.push(numbers);
        self
    }

    /// One puzzle for each of the file's own levels, whatever has been selected.
    pub fn levels(&self) -> Vec<Puzzle> {
        let level = |number: usize| {
            let mut level = Puzzle { selection: Vec::new(), ..self.clone() };
            level.select(number..=number);
            level
        };
        (1..=self.level_count()).map(level).collect()
    }

    /// One puzzle for each instance in `data`, which is read as the file's `[input]` says.
    /// Diagnostics call the data `name`. What has been [`set`](Self::set) wins over the data.
    pub fn instances(&self, name: &str, data: impl Read) -> Result<Instances, Error> {
        self.read_instances(Path::new(name), data)
    }

    /// Like [`instances`](Self::instances), for a file. Other files that it names are looked for beside it.
    pub fn instances_in(&self, path: impl AsRef<Path>) -> Result<Instances, Error> {
        let path = path.as_ref();
        let file = File::open(path)
            .map_err(|error| source::unreadable(&path.display().to_string(), &error))?;
        self.read_instances(path, file)
    }

    /// A batch of `copies` of this puzzle, in each of which something has been [`set`](Self::set).
    /// They share what is compiled, as the instances in a file do.
    pub fn instances_from(&self, copies: impl IntoIterator<Item = Puzzle>) -> Instances {
        let puzzle =
            Puzzle { tasks: Some(Arc::default()), read_time: Duration::ZERO, ..self.clone() };
        let like = |copy: Puzzle| match Arc::ptr_eq(&copy.document, &self.document) {
            true => Puzzle { replacements: copy.replacements, ..puzzle.clone() },
            false => copy,
        };
        let ahead: VecDeque<_> = (1..).zip(copies.into_iter().map(like).map(Ok)).collect();
        Instances { count: ahead.len(), ahead, puzzle, reader: None }
    }

    fn read_instances(&self, path: &Path, data: impl Read) -> Result<Instances, Error> {
        let began = Instant::now();
        let (source, has_stray_bytes) =
            Source::decode(&path.display().to_string(), data, limits::DATA_BYTES)?;
        let data = Data { text: Arc::new(Text::of(&source)), has_stray_bytes, path };
        let mut puzzle = self.clone();
        puzzle.replacements.level = 0;
        let reader = Some(on_large_stack(|| puzzle.reader(&data))?);
        (puzzle.read_time, puzzle.tasks) = (self.read_time + began.elapsed(), Some(Arc::default()));
        Ok(Instances { puzzle, reader, count: 0, ahead: VecDeque::new() })
    }
}

/// The file's own levels, or else the puzzle as the only instance.
impl From<Puzzle> for Instances {
    fn from(puzzle: Puzzle) -> Instances {
        let count = puzzle.level_count();
        if count > 1 || count == 1 && !puzzle.selection.is_empty() {
            let ends = puzzle.selection.iter().flat_map(|range| [*range.start(), *range.end()]);
            let missing = ends.filter(|&end| end > count && end != usize::MAX).min();
            let is_selected = |number: &usize| {
                puzzle.selection.is_empty() || puzzle.selection.iter().any(|it| it.contains(number))
            };
            let shared = Puzzle { tasks: Some(Arc::default()), ..puzzle.clone() };
            let levels = (1..=count).filter(is_selected).chain(missing).map(|number| {
                let mut level = shared.clone();
                level.replacements.level = number - 1;
                (number, Ok(level))
            });
            return Instances { ahead: levels.collect(), puzzle: shared, reader: None, count };
        }
        let only = match puzzle.selection[..] {
            [] => Ok(puzzle.clone()),
            _ => Err(Diagnostic::new(Code::Usage, "there is no data to choose instances from")
                .help("add `--input PATH`")
                .into()),
        };
        Instances { ahead: [(1, only)].into(), puzzle, reader: None, count: 1 }
    }
}

impl Instances {
    /// Whether more than one is left.
    pub fn has_several(&mut self) -> bool {
        self.look_ahead(2) > 1
    }

    /// The other files that the instances are read from, such as the maps that scenarios name.
    pub fn linked_files(&self) -> BTreeSet<PathBuf> {
        let values = self.clone().flatten().flat_map(|it| it.replacements.named);
        let maps = values.filter(|(_, value)| matches!(value, Replacement::Shared(_)));
        maps.map(|(_, map)| map.span().source.name.clone().into()).collect()
    }

    /// For each of the next `most`, the title that its data gives it: a line that begins with
    /// `Title:`, or else the last line before it that is part of no instance.
    pub fn titles(self, most: usize) -> Vec<Option<String>> {
        let spans = Vec::from_iter(self.take(most).map(|it| it.ok()?.instance));
        let Some(source) = spans.iter().flatten().next().map(|it| &it.source) else {
            return vec![None; spans.len()];
        };
        let span = |at: usize| spans[at].as_ref().filter(|it| Arc::ptr_eq(&it.source, source));
        // The whole lines before an instance, or after the last.
        let gap = |at: usize| {
            let is_last = at == spans.len();
            let from = if at == 0 { 0 } else { span(at - 1)?.range().end };
            let to = if is_last { source.text.len() } else { span(at)?.range().start };
            let lines = source.text.get(from..to)?.split_inclusive('\n').skip(usize::from(at > 0));
            Some(lines.filter(move |it| it.ends_with('\n') || is_last))
        };
        let labelled = |at: usize| {
            let pairs = gap(at)?.filter_map(|it| it.split_once(':'));
            Some(pairs.filter(|it| it.0.trim().eq_ignore_ascii_case("title")).last()?.1)
        };
        let follows = labelled(spans.len()).is_some();
        let title = |at: usize| {
            let plain = || gap(at)?.filter(|it| it.contains(char::is_alphanumeric)).last();
            let line = labelled(at + usize::from(follows)).or_else(plain)?;
            Some(
                shortened(line.trim().trim_start_matches([';', '#', ' ']), LONGEST_TITLE)
                    .into_owned(),
            )
        };
        (0..spans.len()).map(title).collect()
    }

    /// How many are left, counting no further than `most`.
    pub(super) fn look_ahead(&mut self, most: usize) -> usize {
        while self.ahead.len() < most
            && let Some(next) = self.read()
        {
            self.ahead.push_back(next);
        }
        self.ahead.len().min(most)
    }

    pub(super) fn next_numbered(&mut self) -> Option<Numbered> {
        let next = self.ahead.pop_front().or_else(|| self.read());
        let left = self.ahead.len() + self.unread();
        self.puzzle.tasks.iter().for_each(|it| it.instances_left.store(left, Relaxed));
        next
    }

    /// About how many the reader has left, if they are as long as those that it has given.
    fn unread(&self) -> usize {
        let Some(share) = self.reader.as_ref().and_then(Reader::share_read) else { return 0 };
        let all = (self.count as f64 / share) as usize;
        let last_wanted = self.puzzle.selection.iter().map(|range| *range.end()).max();
        last_wanted.map_or(all, |last| last.min(all)).saturating_sub(self.count)
    }

    fn read(&mut self) -> Option<Numbered> {
        let (began, selection) = (Instant::now(), &self.puzzle.selection);
        let last_wanted = selection.iter().map(|range| *range.end()).max();
        let found = loop {
            let reader = self
                .reader
                .as_mut()
                .filter(|_| last_wanted.is_none_or(|last| self.count < last))?;
            let Some(found) = reader.next_instance() else { return self.missing() };
            self.count += 1;
            if selection.is_empty() || selection.iter().any(|range| range.contains(&self.count)) {
                break found;
            }
        };
        let puzzle = found.map(|values| {
            let mut puzzle = self.puzzle.with_instance(values);
            puzzle.warnings.extend(self.reader.as_mut().and_then(Reader::take_warning));
            puzzle.read_time = std::mem::take(&mut self.puzzle.read_time) + began.elapsed();
            puzzle
        });
        let with_example = |error| {
            on_large_stack(|| self.puzzle.example()).iter().fold(error, Diagnostic::help).into()
        };
        Some((self.count, puzzle.map_err(with_example)))
    }

    /// At the end of the data, an error for the first instance that was asked for and is not there.
    fn missing(&mut self) -> Option<Numbered> {
        self.reader = None;
        let ends = self.puzzle.selection.iter().flat_map(|range| [*range.start(), *range.end()]);
        let number = ends.filter(|&end| end > self.count && end != usize::MAX).min()?;
        let message = format!(
            "there is no instance {number}: the data has {}",
            count(self.count, "instance")
        );
        Some((number, Err(Diagnostic::new(Code::Usage, message).into())))
    }
}

impl Iterator for Instances {
    type Item = Result<Puzzle, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_numbered().map(|(_, puzzle)| puzzle)
    }
}
