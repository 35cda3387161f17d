//! Text in which a name stands before its value, or over its column.

use super::found::{bad, number};
use super::lists::{array, item};
use super::names::{Field, Given, Instance, Meaning, Names, Role};
use crate::source::wording::count;
use crate::source::{Diagnostic, Span, Text, offset_in};
use crate::spec::board::is_separator;
use crate::spec::punctuation::{has_thousands, number_with_comma};
use crate::spec::spreadsheet::{DELIMITERS, fields, whole};

/// The lines in which names are looked for.
const SAMPLE: usize = 100;

fn is_gap(character: char) -> bool {
    is_separator(character) || character == ';'
}

fn is_divider(line: &str) -> bool {
    line.trim().len() > 2 && line.trim().chars().all(|it| it == '=')
}

fn begins_with_words(line: &str) -> bool {
    let line = line.trim_start().trim_start_matches('"');
    line.chars().take_while(|it| it.is_alphabetic()).nth(1).is_some()
        || ["#", "//", "; ", "```"].iter().any(|it| line.starts_with(it))
}

/// The name that a line begins with, what that means, and the rest of the line.
struct Key<'a> {
    name: &'a str,
    meaning: &'a Meaning,
    rest: &'a str,
}

impl<'a> Key<'a> {
    fn of(names: &'a Names, line: &'a str) -> Option<Key<'a>> {
        let key = |(name, rest): (&'a str, &'a str)| {
            let meaning = names
                .meaning(name)
                .filter(|_| name.trim_start().starts_with(char::is_alphabetic))?;
            Some(Key { name: name.trim(), meaning, rest })
        };
        let bare = || {
            let line = line.trim_start();
            let found = key(line.split_at(line.find(is_gap).unwrap_or(line.len())))?;
            let is_prose = found.meaning.role != Role::Unread && begins_with_words(found.rest);
            // A word that is alone on its line is no value of a list of letters, if it is that list's name.
            let is_heading = found.rest.trim().is_empty()
                && found.name.len() > 1
                && found.meaning.is_list()
                && found.meaning.drawing.has_one_character_cells;
            (!is_prose && (!names.reads_words() || is_heading)).then_some(found)
        };
        line.split_once([':', '=']).and_then(key).or_else(bare)
    }
}

/// A line that names columns.
struct Header<'a> {
    delimiter: Option<char>,
    columns: Vec<(&'a str, Option<&'a Meaning>)>,
}

impl<'a> Header<'a> {
    fn of(names: &'a Names, line: &'a str) -> Option<Header<'a>> {
        // As in `title "Rows and columns"`.
        if line
            .split_once(" \"")
            .is_some_and(|(before, _)| before.trim().chars().all(char::is_alphabetic))
        {
            return None;
        }
        let delimiter = DELIMITERS.into_iter().chain(['|']).find(|&it| line.contains(it));
        let mut header = Header { delimiter, columns: Vec::new() };
        let titles = header.cut(line).into_iter().filter(|it| !it.starts_with('('));
        let meaning = |title| names.meaning(title).filter(|it| it.role != Role::Unread);
        header.columns = titles.map(|title| (title, meaning(title))).collect();
        let has_values = line.contains([':', '=', '['])
            || header.columns.iter().any(|it| number(it.0).is_some());
        let has_list = delimiter.is_some() && header.known().any(|it| it.2.is_list());
        (!has_values && (has_list || header.known().count() > 1)).then_some(header)
    }

    fn cut(&self, line: &'a str) -> Vec<&'a str> {
        match self.delimiter {
            Some(delimiter) => fields(line, delimiter).map(whole).collect(),
            None => line.split_whitespace().collect(),
        }
    }

    /// The index, the title and the meaning of each column that is read.
    fn known(&self) -> impl Iterator<Item = (usize, &'a str, &'a Meaning)> {
        self.columns.iter().enumerate().filter_map(|(index, it)| Some((index, it.0, it.1?)))
    }
}

/// How far the first lines of some data name its values.
pub enum Naming {
    None,
    /// A name may be no more than a word in a title.
    Possible,
    /// A list or a board is named beside something else, or a list in a header.
    Likely,
    /// The puzzle needs several values, and all are named. Or a table has goals, which no layout reads.
    Certain,
}

pub fn naming(names: &Names, text: &Text) -> Naming {
    let (mut found, mut has_header) = (Vec::<&Meaning>::new(), false);
    for line in text.value.lines().take(SAMPLE).flat_map(|line| assignments(names, line)) {
        if let Some(header) = Header::of(names, line) {
            let roles = Vec::from_iter(header.known().map(|it| it.2.role));
            if header.delimiter.is_some()
                && roles.contains(&Role::Value)
                && roles.contains(&Role::Goal)
            {
                return Naming::Certain;
            }
            found.extend(header.known().map(|it| it.2));
            has_header = true;
        } else if let Some(key) = Key::of(names, line).filter(|it| it.meaning.role != Role::Unread)
        {
            found.push(key.meaning);
        }
    }
    let Some(first) = found.first() else { return Naming::None };
    let has_several = found.iter().any(|it| it.name != first.name);
    let has_board = found.iter().any(|it| it.role == Role::Value && !it.is_scalar());
    let heading = text.value.trim_start().lines().next().and_then(|it| Key::of(names, it));
    has_header |= heading.is_some_and(|it| {
        it.rest.trim().is_empty()
            && it.meaning.is_list()
            && it.meaning.drawing.is_column(&text.value)
    });
    let required = names.required();
    if required.len() > 1 && required.iter().all(|name| found.iter().any(|it| it.name == *name)) {
        Naming::Certain
    } else if (has_several || has_header) && has_board {
        Naming::Likely
    } else {
        Naming::Possible
    }
}

/// A line such as `a = 1, b = [2, 3]` in its parts.
fn assignments<'a>(names: &Names, line: &'a str) -> Vec<&'a str> {
    let (mut parts, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for before in line.split_inclusive('=').filter_map(|it| it.strip_suffix('=')) {
        is_quoted ^= before.matches('"').count() % 2 == 1;
        if let Some((earlier, name)) = before.trim_end().rsplit_once(is_gap)
            && !is_quoted
            && !earlier.trim().is_empty()
            && names.meaning(name).is_some()
            && names.meaning(before).is_none()
        {
            parts.push(&line[start..offset_in(line, name)]);
            start = offset_in(line, name);
        }
    }
    parts.push(&line[start..]);
    parts
}

/// The first line or column that is passed over is put in `skipped`.
pub fn instances(names: &Names, text: &Text, skipped: &mut Option<Span>) -> Vec<Instance> {
    let lines = Vec::from_iter(text.value.lines().flat_map(|line| assignments(names, line)));
    let mut found = Vec::new();
    for part in lines.split(|line| is_divider(line)) {
        let mut reader = Reader { names, text, lines: part, skipped };
        while !reader.lines.is_empty() {
            match reader.instances() {
                Ok(instances) => found.extend(instances),
                Err(error) => {
                    found.push(Err(error));
                    break;
                }
            }
        }
    }
    found
}

struct Reader<'a, 'b> {
    names: &'a Names,
    text: &'a Text,
    /// Those that have not been read.
    lines: &'b [&'a str],
    skipped: &'b mut Option<Span>,
}

impl<'a> Reader<'a, '_> {
    /// Reads up to a name that has been given already. A table may have an instance in each row.
    fn instances(&mut self) -> Result<Vec<Instance>, Diagnostic> {
        let (mut given, mut numbers) = (Vec::<Field>::new(), Vec::new());
        let (mut table, mut first) = (None, None);
        while let Some((&line, below)) = self.lines.split_first() {
            let header = Header::of(self.names, line);
            let key = Key::of(self.names, line).filter(|_| header.is_none());
            let named = key.iter().map(|it| it.meaning);
            let mut named = named.chain(header.iter().flat_map(|it| it.known().map(|it| it.2)));
            if named.any(|new| given.iter().any(|it| it.meaning.name == new.name))
                || header.is_some() && table.is_some()
            {
                break;
            }
            drop(named);
            self.lines = below;
            let words = line.split(is_gap).filter(|it| !it.is_empty());
            if let Some(header) = header {
                let rows = self.rows(&header);
                match has_items(&header, &rows) {
                    true => given.extend(self.columns(&header, &rows)?),
                    false => table = Some((header, rows)),
                }
            } else if let Some(key) = key {
                given.extend(self.field(&key)?);
            } else if words.clone().all(|it| number(it).is_some()) {
                numbers.extend(words.map(|it| self.text.part(it)));
            } else {
                self.skipped.get_or_insert_with(|| self.text.span_of(line));
            }
            if !given.is_empty() || !numbers.is_empty() || table.is_some() {
                first.get_or_insert(line);
            }
        }
        let Some(first) = first else { return Ok(Vec::new()) };
        given.extend(self.names.name_by_order(&numbers, &given)?);
        let Some((header, rows)) = table else {
            return Ok(vec![self.names.instance(&given, &self.text.span_of(first))]);
        };
        let instance = |row: &&'a str| {
            let cells = self.cells(&header, row)?;
            let own =
                header.known().filter(|it| !cells[it.0].is_empty()).map(|(index, _, meaning)| {
                    let value = self.text.part(cells[index]);
                    Field { meaning, key: value.whole.clone(), value: Given::Text(value) }
                });
            let all = Vec::from_iter(given.iter().cloned().chain(own));
            self.names.instance(&all, &self.text.span_of(row))
        };
        Ok(rows.iter().map(instance).collect())
    }

    /// A value is the rest of its line, and for a list or a board the lines below as well.
    fn field(&mut self, key: &Key<'a>) -> Result<Option<Field<'a>>, Diagnostic> {
        let Key { name, meaning, rest } = *key;
        let rest = rest.trim_matches(is_gap);
        let is_one_line = meaning.is_scalar() || meaning.role == Role::Scramble;
        let has_words = meaning.drawing.has_letters || meaning.role == Role::Goal;
        let is_beyond = |line: &&str| {
            Key::of(self.names, line).is_some()
                || Header::of(self.names, line).is_some()
                || begins_with_words(line)
                    && (meaning.drawing.is_numeric || meaning.role == Role::Unread)
                    && !has_words
        };
        let most = if is_one_line { usize::from(rest.is_empty()) } else { usize::MAX };
        let length = self.lines.iter().take(most).take_while(|line| !is_beyond(line)).count();
        let below;
        (below, self.lines) = self.lines.split_at(length);
        if meaning.role == Role::Unread {
            return Ok(None);
        }
        let (all, key) = (&*self.text.value, self.text.span_of(name));
        let Some(first) = Some(&rest).filter(|it| !it.is_empty()).or(below.first()) else {
            return Err(bad(format!("`{name}` has no value"), &key, "nothing follows this"));
        };
        let last = below.last().unwrap_or(first);
        // The line break is kept, since a last line that is blank may be an empty list.
        let end = offset_in(all, last) + last.len();
        let end = end + usize::from(meaning.drawing.is_ragged && all[end..].starts_with('\n'));
        let value = Given::Text(self.text.part(&all[offset_in(all, first)..end]));
        Ok(Some(Field { meaning, key, value }))
    }

    /// Takes the lines of a table.
    fn rows(&mut self, header: &Header<'a>) -> Vec<&'a str> {
        let is_beyond = |line: &str| {
            let cells = header.cut(line);
            let is_whole = cells.len() == header.columns.len() && !cells.contains(&"");
            // The first column may hold names of the data's own, such as those of items.
            let is_labelled = is_whole && header.columns[0].1.is_none();
            Header::of(self.names, line).is_some()
                || Key::of(self.names, line).is_some() && !is_labelled
        };
        let length = self.lines.iter().take_while(|line| !is_beyond(line)).count();
        let rows;
        (rows, self.lines) = self.lines.split_at(length);
        let is_unknown = |title: &str| !title.is_empty() && self.names.meaning(title).is_none();
        if let Some((title, _)) = header.columns.iter().find(|it| is_unknown(it.0)) {
            self.skipped.get_or_insert_with(|| self.text.span_of(title));
        }
        rows.iter().copied().filter(|it| it.contains(char::is_alphanumeric)).collect()
    }

    fn cells(&self, header: &Header<'a>, row: &'a str) -> Result<Vec<&'a str>, Diagnostic> {
        let (cells, width) = (header.cut(row), header.columns.len());
        if cells.len() == width {
            return Ok(cells);
        }
        let titles = self
            .text
            .span_of(header.columns[0].0)
            .to(&self.text.span_of(header.columns[width - 1].0));
        let label = format!("this has {}", count(cells.len(), "field"));
        Err(bad("a row does not fit its header", &self.text.span_of(row), label)
            .at(&titles, format!("this names {width}")))
    }

    /// A list from each column, or a single value if that is what its name stands for.
    fn columns(&self, header: &Header<'a>, rows: &[&'a str]) -> Result<Vec<Field<'a>>, Diagnostic> {
        let rows = rows.iter().map(|row| self.cells(header, row));
        let rows = rows.collect::<Result<Vec<_>, _>>()?;
        if let Some(total) =
            rows.last().into_iter().flatten().find(|it| it.eq_ignore_ascii_case("total"))
        {
            let error =
                bad("a table ends with its totals", &self.text.span_of(total), "this is no item");
            return Err(error.help("take this row out"));
        }
        let columns = header.known().map(|(index, title, meaning)| {
            let (key, cells) = (self.text.span_of(title), rows.iter().map(|row| row[index]));
            let mut filled = cells.clone().filter(|it| !it.is_empty());
            let value = match filled.next() {
                Some(first) if meaning.is_scalar() => match filled.find(|it| *it != first) {
                    None => Given::Text(self.text.part(first)),
                    Some(other) => {
                        let message = format!("`{}` is a single value", meaning.name);
                        return Err(bad(message, &self.text.span_of(other), "this differs")
                            .at(&self.text.span_of(first), "from this"));
                    }
                },
                _ if let Some(field) = cells.clone().find(|it| is_number_with_commas(it)) => {
                    return Err(number_with_comma(self.text, field));
                }
                _ => {
                    let items = cells.map(|it| item(it, self.text.span_of(it), meaning.drawing));
                    Given::Items(array(items.collect(), &key))
                }
            };
            Ok(Field { meaning, key, value })
        });
        columns.collect()
    }
}

/// Whether a field could be one number, as `1,900` and `4,2` could.
fn is_number_with_commas(field: &str) -> bool {
    let pair = field.trim_start_matches('-').split_once(',');
    has_thousands(field)
        || pair.is_some_and(|(a, b)| [a, b].iter().all(|it| it.parse::<u64>().is_ok()))
}

/// Whether each row has one item of some lists, and is no instance of its own.
fn has_items<'a>(header: &Header<'a>, rows: &[&'a str]) -> bool {
    let is_single = |field: &&str| !field.contains(is_gap);
    let first = rows.first().map_or(Vec::new(), |row| header.cut(row));
    // Numbers with commas are then refused. As short lists, they would give wrong answers.
    let has_only_numbers = |index: usize| {
        let mut column = rows.iter().filter_map(|row| header.cut(row).get(index).copied());
        column.all(|it| is_single(&it) || is_number_with_commas(it))
    };
    let lists = || header.known().filter(|it| it.2.is_list()).map(|it| it.0);
    header.known().all(|it| it.2.is_scalar() || it.2.is_list())
        && lists().next().is_some()
        && (lists().all(|it| first.get(it).is_none_or(is_single))
            || lists().count() > 1 && lists().all(has_only_numbers))
}
