//! Which of a puzzle's ways reads some data, for `--input` and for `--start`, and how a refusal is put.

use std::path::Path;
use std::sync::Arc;

use super::scramble::Scrambler;
use super::{Options, Puzzle};
use crate::input::{Data, Plan, Reader, Scrambles, has_objects};
use crate::model::Model;
use crate::model::build::Replacements;
use crate::search::stop::Stop;
use crate::source::{Code, Diagnostic, Error, Span, Text};

/// The instances that are read to judge a way of reading, and those of them that are checked in full.
const SAMPLE: usize = 50;
const CHECKED: usize = 3;

/// A model and its warnings.
type Built = Result<(Model, Vec<Diagnostic>), Error>;

/// How well a reader suits some data. The greater is the better.
#[derive(PartialEq, PartialOrd)]
struct Fit {
    is_faultless: bool,
    good_instances: usize,
    /// With no good instance, an error about a whole board says more than one about where it ends.
    reads_all: bool,
}

/// Fewer warnings are better, and an error is worst.
fn faults(built: &Built) -> usize {
    built.as_ref().map_or(usize::MAX, |it| it.1.len())
}

impl Puzzle {
    /// Where the puzzle has several ways, the first by which the first instances meet its requirements.
    pub(super) fn reader(&self, data: &Data) -> Result<Reader, Diagnostic> {
        let mut plan = Plan::of(&self.document, &self.replacements)?;
        let readings = plan.readings(&self.document, &self.replacements, data)?;
        let may_scramble = Scrambles::suit(&self.document) && self.replacements.scramble.is_none();
        let has_choice = readings.len() > 1 || may_scramble;
        let mut best = None::<(Fit, Reader)>;
        for reader in readings.into_iter().map(|it| plan.reader(it, data)) {
            if !has_choice {
                return Ok(reader);
            }
            let fit = self.fit(reader.clone());
            if fit.is_faultless {
                return Ok(reader);
            } else if best.as_ref().is_none_or(|it| fit > it.0 && !it.1.is_named()) {
                // Names are overruled only by a reading without a fault.
                best = Some((fit, reader));
            }
        }
        let best = best.map(|it| it.1);
        let begins_well = |reader: &Reader| {
            has_objects(&data.text.value)
                || reader
                    .clone()
                    .next_instance()
                    .is_some_and(|it| it.is_ok_and(|it| self.accepts(it)))
        };
        if may_scramble
            && !best.as_ref().is_some_and(begins_well)
            && let Some(scrambles) = self.scrambles(data)
        {
            return Ok(scrambles);
        }
        best.ok_or_else(|| {
            Diagnostic::new(Code::MissingKey, "this puzzle does not say how to read data")
                .help("add `read` to `[input]`, as in `read = \"n row[n]\"`")
                .help("or replace one board with `--start` or `--set NAME=@PATH`")
        })
    }

    fn fit(&self, mut reader: Reader) -> Fit {
        let sample = Vec::from_iter(std::iter::from_fn(|| reader.next_instance()).take(SAMPLE));
        let (reads_all, checked) = (sample.iter().all(Result::is_ok), sample.len().min(CHECKED));
        let good = sample.into_iter().take(CHECKED).flatten().filter(|it| self.accepts(it.clone()));
        let good_instances = good.count();
        Fit {
            is_faultless: reads_all && good_instances == checked,
            good_instances,
            reads_all: reads_all && !reader.is_named(),
        }
    }

    fn accepts(&self, found: Replacements) -> bool {
        self.with_instance(found).with_start_read(&Options::default(), &Stop::default()).1.is_ok()
    }

    fn scrambles(&self, data: &Data) -> Option<Reader> {
        let (model, _) = self.model(&Options::default()).ok()?;
        let wider = self.with_scramble_moves().ok()?;
        let scrambler = Scrambler::new(&self.document, &model, wider.as_ref()).ok()?;
        Reader::of_scrambles(&self.document, data, |moves| scrambler.state_after(moves).is_ok())
    }

    /// What has been set wins over the data.
    pub(super) fn with_instance(&self, found: Replacements) -> Puzzle {
        let mut puzzle = self.clone();
        puzzle.instance = found.places().reduce(|first, next| first.around(&next));
        let own = &mut puzzle.replacements;
        own.named.splice(0..0, found.named);
        own.start = own.start.take().or(found.start);
        own.goal = own.goal.take().or(found.goal);
        own.scramble = found.scramble.or(own.scramble.take());
        own.is_by_layout = found.is_by_layout;
        puzzle
    }

    /// The model, and the puzzle that it is of if the start has been read as data. One line is the
    /// main board if it can be, and several lines are data if they can be.
    pub(crate) fn with_start_read(
        &self,
        options: &Options,
        stop: &Stop,
    ) -> (Option<Puzzle>, Built) {
        let as_board = || self.model_as_given(options, stop);
        let Some(start) = &self.replacements.start else { return (None, as_board()) };
        let is_clean = |built: &Built| faults(built) == self.warnings.len();
        let is_one_line = !start.value.trim().contains('\n') && !has_objects(&start.value);
        let board = match is_one_line.then(as_board) {
            Some(board) if is_clean(&board) || stop.cause().is_some() => return (None, board),
            board => board,
        };
        let (puzzle, data) = match self.start_as_data(start) {
            None => return (None, board.unwrap_or_else(as_board)),
            Some(Err(error)) => (None, Err(error.into())),
            Some(Ok(puzzle)) => {
                let (inner, built) = puzzle.with_start_read(options, stop);
                (inner.or(Some(puzzle)), built)
            }
        };
        if is_clean(&data) {
            return (puzzle, data);
        }
        let board = board.unwrap_or_else(as_board);
        if faults(&board) < faults(&data) || is_one_line && faults(&board) == faults(&data) {
            return (None, board);
        }
        (puzzle, data)
    }

    /// `None` if `start` is plainly no data, so that an error is best put as one in a board.
    fn start_as_data(&self, start: &Text) -> Option<Result<Puzzle, Diagnostic>> {
        let (mut base, path) = (self.clone(), Path::new(&start.whole.source.name));
        base.replacements.start = None;
        let data = Data { text: Arc::new(start.clone()), has_stray_bytes: false, path };
        let mut reader = base.reader(&data).ok()?;
        let found = match reader.next_instance()? {
            Ok(found) => found,
            Err(error) => return reader.is_named().then_some(Err(error)),
        };
        if let Some(second) = reader.next_instance() {
            let place = second.ok().filter(|_| base.accepts(found))?.places().next()?;
            let error =
                Diagnostic::new(Code::Usage, "a start is one instance, and this has several");
            return Some(Err(error.at(&place, "the second").help("`--input` solves them all")));
        }
        // A start wins over whatever else has been given for its board.
        if let [(name, _)] = &found.named[..] {
            base.replacements.named.retain(|it| it.0.text != name.text);
        }
        let mut puzzle = base.with_instance(found);
        puzzle.warnings.extend(reader.take_warning());
        Some(Ok(puzzle))
    }

    /// If the file alone is sound, an error is the fault of the instance or the start.
    pub(super) fn blame_data(&self, error: Error, stop: &Stop) -> Error {
        let start = self.replacements.start.as_ref().map(Text::content);
        let Some(data) = start.or(self.instance.clone()) else { return error };
        let (file, first) = (&self.document.root.span, &error.diagnostics()[0]);
        let lies_in = |error: &Diagnostic, span: &Span| {
            error.place().is_some_and(|it| Arc::ptr_eq(&it.source, &span.source))
        };
        let is_sound = || {
            let alone = Puzzle { replacements: Replacements::default(), ..self.clone() };
            alone.model_as_given(&Options::default(), stop).is_ok()
        };
        let is_of_data = match error.diagnostics().iter().any(|it| lies_in(it, file)) {
            true => (lies_in(first, file) || lies_in(first, &data)) && is_sound(),
            false => lies_in(first, &data),
        };
        // A scramble's errors have an example of their own, and a test's start is part of the file.
        let needs_example = ![Code::Scramble, Code::Usage].contains(&first.kind());
        if !is_of_data || !needs_example || Arc::ptr_eq(&data.source, &file.source) {
            return error;
        }
        error.blaming_data(file, &data, &self.example())
    }

    /// Lines of help that show what data is expected.
    pub(super) fn example(&self) -> Vec<String> {
        let plan = Plan::of(&self.document, &self.replacements);
        let lines = plan.map_or(Vec::new(), |it| it.expected(&self.document));
        let heading = (!lines.is_empty()).then(|| "this puzzle reads data such as:".to_owned());
        heading.into_iter().chain(lines.iter().map(|line| format!("  {line}"))).collect()
    }
}
