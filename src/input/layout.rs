//! `read = "n m map[n, m] sx sy"`, checked against the puzzle.

use std::collections::HashMap;

use crate::lang::parse_reads;
use crate::lang::syntax::{Form, Operator, Read, Syntax};
use crate::model::arithmetic;
use crate::model::build::{Replacement, Replacements, own_start};
use crate::source::wording::suggest;
use crate::source::{Code, Diagnostic, Span, Text};
use crate::spec::board::Shape;
use crate::spec::{DataFormat, Document, Drawing, Kind, Lines};

pub struct Layout {
    pub format: DataFormat,
    /// The ways in which an instance may be written, the usual one first.
    pub ways: Vec<Vec<Entry>>,
    /// Whether no size depends on the data.
    pub has_fixed_size: bool,
    /// Whether some size is `*`.
    pub has_open_size: bool,
    /// Whether the same data may fit another of the puzzle's layouts, as a board of another size.
    pub has_rivals: bool,
    /// Characters that count as white space.
    pub ignored: String,
    pub is_framed: bool,
    pub has_whole_rows: bool,
    /// If a line may be a record, the names that the instance's column may have.
    pub columns: Option<Vec<String>>,
    /// The integer params, which a size may use.
    pub params: HashMap<String, i64>,
}

pub struct Entry {
    pub read: Read,
    /// `None` for a local integer, or for `_`.
    pub target: Option<Drawing>,
}

impl Entry {
    /// Whether it is a board that ends where its lines do.
    pub fn is_open(&self) -> bool {
        self.read.sizes.iter().any(is_open)
    }

    /// Whether it is a list of all the values that are left.
    pub fn takes_rest(&self) -> bool {
        matches!(&self.read.sizes[..], [Syntax { form: Form::Name(name), .. }] if name == "**")
    }
}

pub fn is_open(size: &Syntax) -> bool {
    matches!(&size.form, Form::Name(name) if name.starts_with('*'))
}

/// How the file draws a param or a start, or would draw one that it computes.
pub fn drawing_of(document: &Document, name: &str) -> Option<Drawing> {
    let is_computed = document.file.state.get(name).is_some_and(|it| it.start_from.is_some());
    let computed = if is_computed { own_start(document, name) } else { None };
    computed.map(|it| it.0).or_else(|| Drawing::named(document, name))
}

impl Layout {
    /// `None` if the puzzle does not say how to read data.
    pub fn of(
        document: &Document,
        replacements: &Replacements,
    ) -> Option<Result<Layout, Diagnostic>> {
        let read = document.file.input.read.as_ref()?;
        Some(Layout::new(
            document,
            replacements,
            read.texts(document.root.get("input").get("read")),
        ))
    }

    /// The main board in any size, if the file has one.
    pub fn implied(document: &Document) -> Option<Result<Layout, Diagnostic>> {
        let Document { file, root, .. } = document;
        let sizes = |name: &String| match drawing_of(document, name)?.shape? {
            Shape::Scalar => None,
            Shape::List(_) => Some(format!("{name}[*]")),
            Shape::Grid(..) => Some(format!("{name}[*, *]")),
        };
        let starts = |are_drawn: bool| {
            let variables = file.state.iter().filter(|it| it.1.start.is_some() == are_drawn);
            Vec::from_iter(variables.map(|it| it.0).filter(|name| sizes(name).is_some()))
        };
        let mut boards = starts(true);
        if boards.is_empty() && file.input.main.is_none() {
            boards = starts(false);
        }
        let (name, place) = match (&file.input.main, &boards[..]) {
            (Some(main), _) => (main, &root.get("input").get("main").span),
            (None, [only]) => (*only, root.get("state").key(only)),
            _ => return None,
        };
        let read = Text::generated(&sizes(name)?, place.clone());
        Some(Layout::new(document, &Replacements::default(), vec![read]))
    }

    /// The layouts to try in turn, where only the puzzle's requirements can tell which is meant:
    /// with `fits`, or for one board that has usual sizes and may have any other.
    pub fn rivals(
        self,
        document: &Document,
        replacements: &Replacements,
    ) -> Result<Vec<Layout>, Diagnostic> {
        let input = &document.file.input;
        let Some(read) = input.read.as_ref().filter(|_| !self.has_fixed_size) else {
            return Ok(vec![self]);
        };
        let texts = read.texts(document.root.get("input").get("read"));
        let layout =
            |texts| Ok(Layout { has_rivals: true, ..Layout::new(document, replacements, texts)? });
        let each = texts.iter().map(|text| layout(vec![text.clone()]));
        let mut each = each.collect::<Result<Vec<_>, Diagnostic>>()?;
        let fixed = texts.iter().zip(&each).filter(|it| it.1.has_fixed_size).map(|it| it.0.clone());
        let fixed = Vec::from_iter(fixed);
        if input.fits.is_none() && (fixed.is_empty() || self.targets().len() > 1) {
            return Ok(vec![self]);
        }
        if fixed.len() > 1 {
            each.insert(0, layout(fixed)?);
        }
        Ok(each)
    }

    /// The params and variables that every way gives.
    pub fn targets(&self) -> Vec<String> {
        let names =
            self.ways[0].iter().filter(|it| it.target.is_some()).map(|it| &it.read.name.text);
        let gives =
            |way: &Vec<Entry>, name: &String| way.iter().any(|it| it.read.name.text == *name);
        names.filter(|name| self.ways.iter().all(|way| gives(way, name))).cloned().collect()
    }

    /// The rows and columns of each grid that is a whole instance, where the data cannot change them.
    pub fn grid_sizes(&self) -> impl Iterator<Item = (usize, usize)> {
        let side =
            |size| usize::try_from(evaluate(size, &|name| self.params.get(name).copied())?).ok();
        self.ways
            .iter()
            .filter_map(move |way| match &way[..] {
                [entry] if let [rows, cols] = &entry.read.sizes[..] => side(rows).zip(side(cols)),
                _ => None,
            })
            .filter(|&(rows, cols)| rows > 1 && cols > 2)
    }

    /// Whether an instance is just a list of any length on a line.
    pub fn is_one_open_list(&self) -> bool {
        let is_list = |it: &Entry| it.is_open() && it.read.sizes.len() == 1 && !it.takes_rest();
        !self.first_board().is_ragged
            && self.ways.iter().all(|way| matches!(&way[..], [only] if is_list(only)))
    }

    /// How the file draws the first board, or the first value, that is read.
    pub fn first_board(&self) -> Drawing {
        self.ways[0]
            .iter()
            .find(|it| it.read.name.text != "_")
            .and_then(|it| it.target)
            .unwrap_or_default()
    }

    fn new(
        document: &Document,
        replacements: &Replacements,
        texts: Vec<Text>,
    ) -> Result<Layout, Diagnostic> {
        let Document { file, root, .. } = document;
        let written =
            file.params.keys().filter_map(|name| match root.get("params").get(name).kind {
                Kind::Integer(value) => Some((name.clone(), value)),
                _ => None,
            });
        let replaced = replacements.named.iter().filter_map(|(name, value)| match value {
            Replacement::Written(text) => {
                Some((name.text.clone(), text.value.trim().parse().ok()?))
            }
            _ => None,
        });
        let params: HashMap<_, _> = written.chain(replaced).collect();
        let ways = texts.iter().map(|text| entries(document, &params, parse_reads(text)?));
        let ways: Vec<_> = ways.collect::<Result<_, _>>()?;
        let is_read = |name: &str| ways.iter().flatten().any(|entry| entry.read.name.text == name);
        let mut sizes = ways.iter().flatten().flat_map(|entry| &entry.read.sizes);
        let has_fixed_size = sizes.all(|size| {
            evaluate(size, &|name| (!is_read(name)).then(|| params.get(name).copied())?).is_some()
        });
        let input = &file.input;
        let layout = Layout {
            format: input.format,
            has_fixed_size,
            has_open_size: ways.iter().flatten().any(Entry::is_open),
            has_rivals: false,
            ways,
            ignored: input.ignore.clone().unwrap_or_default(),
            is_framed: input.framed,
            has_whole_rows: input.whole_rows,
            columns: input.column.as_ref().map(Lines::all).map(<[_]>::to_vec),
            params,
        };
        layout.check_format(&root.get("input").get("read").span).and(Ok(layout))
    }

    fn check_format(&self, read: &Span) -> Result<(), Diagnostic> {
        let is_grid = |entry: &Entry| entry.read.sizes.len() == 2 && entry.target.is_some();
        let (wanted, help) = match self.format {
            _ if self.ways.is_empty() => (0, "give at least one layout"),
            DataFormat::Values => return Ok(()),
            DataFormat::Tsplib if self.ways[0].iter().any(is_grid) => return Ok(()),
            DataFormat::Tsplib => (0, "name the grid that takes the distances: `n miles[n, n]`"),
            DataFormat::Xsb => (1, "name the one param or variable that takes a level"),
            DataFormat::Movingai => (
                5,
                "name what takes the map, the start's x and y, and the goal's: `map sx sy tx ty`",
            ),
        };
        match &self.ways[..] {
            [entries]
                if entries.len() == wanted
                    && entries.iter().all(|it| it.target.is_some() && it.read.sizes.is_empty()) =>
            {
                Ok(())
            }
            _ => Err(Diagnostic::new(Code::Input, "`read` does not suit the format of the data")
                .at(read, "this")
                .help(help)),
        }
    }
}

fn entries(
    document: &Document,
    params: &HashMap<String, i64>,
    reads: Vec<Read>,
) -> Result<Vec<Entry>, Diagnostic> {
    let file = &document.file;
    let mut known: Vec<_> = params.keys().cloned().collect();
    known.sort();
    let mut entries = Vec::new();
    for read in reads {
        let (name, target) = (&read.name.text, drawing_of(document, &read.name.text));
        read.sizes
            .iter()
            .filter(|size| !is_open(size))
            .try_for_each(|size| check_size(size, &known))?;
        if read.sizes.len() > 2 {
            let error = Diagnostic::new(Code::Shape, "a board has one size or two");
            return Err(error.at(&read.span, format!("this has {}", read.sizes.len())));
        }
        if target.is_some_and(|it| it.is_ragged) && read.sizes.len() != 1 {
            let error = Diagnostic::new(Code::Shape, "a list of lists has one size: its lines");
            return Err(error.at(&read.span, format!("write `{name}[n]` or `{name}[*]`")));
        }
        if target.is_none() && !read.sizes.is_empty() && name != "_" {
            let names = file.params.keys().chain(file.state.keys()).map(String::as_str);
            return Err(Diagnostic::new(
                Code::UnknownName,
                format!("there is no param or variable `{name}`"),
            )
            .at(&read.name.span, "a board has to be read into one")
            .help(suggest(name, "params and variables", names)));
        }
        if read.sizes.is_empty() && target.is_none_or(|it| it.shape == Some(Shape::Scalar)) {
            known.push(name.clone());
        }
        entries.push(Entry { read, target });
    }
    Ok(entries)
}

fn check_size(size: &Syntax, known: &[String]) -> Result<(), Diagnostic> {
    match &size.form {
        Form::Integer(_) => Ok(()),
        Form::Name(name) if known.contains(name) => Ok(()),
        Form::Name(name) => {
            Err(Diagnostic::new(Code::UnknownName, format!("the size `{name}` is not known yet"))
                .at(&size.span, "neither an integer param nor read before this")
                .help(suggest(name, "integers known here", known.iter().map(String::as_str))))
        }
        Form::Binary(operator, pair) if *operator != Operator::Divide => {
            pair.iter().try_for_each(|part| check_size(part, known))
        }
        _ => Err(Diagnostic::new(Code::Input, "this cannot be a size")
            .at(&size.span, "a size is integer arithmetic on numbers and names")),
    }
}

/// The value of a size that [`Layout::new`] has accepted.
pub fn evaluate(size: &Syntax, integer: &impl Fn(&str) -> Option<i64>) -> Option<i64> {
    match &size.form {
        Form::Integer(value) => Some(*value),
        Form::Name(name) => integer(name),
        Form::Binary(operator, pair) => arithmetic::integers(
            *operator,
            evaluate(&pair[0], integer)?,
            evaluate(&pair[1], integer)?,
        )
        .ok(),
        _ => None,
    }
}
