//! Gives the cells of a board their type and their values.

use indexmap::{IndexMap, IndexSet};

use super::Builder;
use crate::lang::check::Checked;
use crate::lang::types::Type;
use crate::lang::value::{Items, Symbols, Value};
use crate::model::Unknown;
use crate::source::wording::{closest, did_you_mean, listing};
use crate::source::{Code, Diagnostic, Span};
use crate::spec::board::{Board, Cells};
use crate::spec::{Kind, Node, Scalar, Split, Variable};

/// What each spelling stands for.
pub type Legend = IndexMap<String, String, foldhash::fast::RandomState>;

/// How the cells of one param or variable are spelled.
#[derive(Clone)]
pub struct Alphabet {
    pub owner: String,
    /// The type of one cell.
    pub ty: Type,
    pub legend: Legend,
    pub blank: Option<String>,
    /// While a start is read, the sign of a cell that is to be filled in.
    pub unknown: Option<String>,
    /// The symbols that are known to be values.
    pub symbols: IndexSet<String>,
}

pub fn legend(written: &IndexMap<String, Scalar>) -> Legend {
    written.iter().map(|(glyph, value)| (glyph.clone(), value.written())).collect()
}

/// The space that fills a short row stands for `outside`, or with `pad` for the blank.
pub fn legend_of(variable: &Variable) -> Legend {
    let padding = variable.outside.as_ref().or(variable.blank.as_ref().filter(|_| variable.pad));
    let mut legend = legend(&variable.legend);
    legend.extend(padding.map(|value| (" ".to_owned(), value.written())));
    legend
}

/// Whether two of the symbols differ only in letter case.
pub fn has_both_cases<'a>(symbols: impl IntoIterator<Item = &'a str>) -> bool {
    let mut seen = foldhash::HashMap::default();
    symbols.into_iter().any(|symbol| *seen.entry(symbol.to_lowercase()).or_insert(symbol) != symbol)
}

pub fn is_blank_sign(cell: &str) -> bool {
    matches!(cell, "_" | ".")
}

impl Alphabet {
    /// The alphabet of a board in the file, whose cells decide its type.
    pub fn of(
        owner: &str,
        board: &Board,
        legend: Legend,
        blank: Option<String>,
    ) -> Result<Alphabet, Diagnostic> {
        let (owner, symbols) = (owner.into(), IndexSet::new());
        Alphabet { owner, ty: Type::Int, legend, blank, unknown: None, symbols }.fitted_to(board)
    }

    /// The same spellings, with the type and the symbols of a board.
    pub fn fitted_to(self, board: &Board) -> Result<Alphabet, Diagnostic> {
        let mut alphabet = self;
        let renamed = board.cells().map(|cell| alphabet.renamed(cell, board));
        let renamed = renamed.filter(|cell| !alphabet.is_unknown(cell));
        // Where the blank itself is drawn, `_` and `.` are something else.
        let sign_is_blank = alphabet.blank.as_ref().filter(|b| !renamed.clone().any(|c| c == *b));
        let cells = renamed.map(|cell| match sign_is_blank {
            Some(blank) if is_blank_sign(cell) => blank,
            _ => cell,
        });
        let is_boolean = |cell: &str| cell.parse::<bool>().is_ok();
        let ty = match &board.cells {
            Cells::Listed(items) if alphabet.unknown.is_none() => type_of_items(items)?,
            _ if cells.clone().all(|cell| cell.parse::<i64>().is_ok()) => Type::Int,
            _ if board.cells().all(|c| alphabet.legend.get(c).is_some_and(|to| is_boolean(to))) => {
                Type::Bool
            }
            _ => Type::Symbol,
        };
        if ty == Type::Symbol {
            let distinct: IndexSet<&str> = cells.chain(alphabet.blank.as_deref()).collect();
            alphabet.symbols = distinct.into_iter().map(str::to_owned).collect();
        }
        Ok(Alphabet { ty, ..alphabet })
    }

    pub fn renamed<'a>(&'a self, cell: &'a str, board: &Board) -> &'a str {
        match board.is_drawn() && !self.legend.is_empty() {
            true => self.legend.get(cell).map_or(cell, String::as_str),
            false => cell,
        }
    }

    /// `.` and `_` will do for the sign, unless they mean something else.
    fn is_unknown(&self, cell: &str) -> bool {
        let is_spare =
            || is_blank_sign(cell) && self.blank.is_none() && !self.symbols.contains(cell);
        self.unknown.as_ref().is_some_and(|sign| cell == sign || is_spare())
    }

    /// The known symbol that `cell` stands for, or else `cell` itself.
    fn spelling<'a>(&'a self, cell: &'a str) -> &'a str {
        if self.symbols.contains(cell) {
            return cell;
        }
        if let Some(blank) = self.blank.as_deref().filter(|_| is_blank_sign(cell)) {
            return blank;
        }
        let folded = cell.to_lowercase();
        match self.symbols.iter().find(|symbol| symbol.to_lowercase() == folded) {
            Some(symbol) if !has_both_cases(self.symbols.iter().map(String::as_str)) => symbol,
            _ => cell,
        }
    }

    /// Like [`value`](Self::value), but `None` for a symbol that is new.
    pub fn known(&self, cell: &str, symbols: &Symbols) -> Option<Value> {
        match self.ty {
            Type::Symbol => symbols.find(self.spelling(cell)).map(Value::Symbol),
            _ => self.value(cell, &mut Symbols::default()),
        }
    }

    /// `None` if `cell` is not of the alphabet's type.
    pub fn value(&self, cell: &str, symbols: &mut Symbols) -> Option<Value> {
        let cell = match &self.blank {
            Some(blank) if self.ty != Type::Symbol && is_blank_sign(cell) => blank,
            _ => cell,
        };
        match self.ty {
            _ if self.is_unknown(cell) => Some(Unknown::MARK),
            Type::Symbol => Some(Value::Symbol(symbols.intern(self.spelling(cell)))),
            Type::Bool => match cell.to_lowercase().as_str() {
                "true" | "1" => Some(Value::Bool(true)),
                "false" | "0" => Some(Value::Bool(false)),
                _ => None,
            },
            Type::Tuple(_) => None,
            Type::Float => cell.parse().ok().filter(|x: &f64| x.is_finite()).map(Value::Float),
            Type::Cell | Type::Direction => {
                cell.trim_matches(['(', ')', '[', ']']).parse().ok().map(Value::Int)
            }
            _ => cell.parse().ok().map(Value::Int),
        }
    }

    pub fn cell(
        &self,
        board: &Board,
        index: usize,
        symbols: &mut Symbols,
    ) -> Result<Value, Diagnostic> {
        let cell = board.cell(index);
        self.value(self.renamed(cell, board), symbols)
            .ok_or_else(|| self.wrong_type(cell, &board.cell_span(index)))
    }

    pub fn read(&self, board: &Board, symbols: &mut Symbols) -> Result<Items, Diagnostic> {
        if self.ty != Type::Int {
            let cells = (0..board.len()).map(|index| self.cell(board, index, symbols));
            return cells.collect::<Result<_, _>>().map(Items::Values);
        }
        let mut integers = Vec::with_capacity(board.len());
        for (index, cell) in board.cells().enumerate() {
            integers.push(match *cell.as_bytes() {
                // A large map is nearly all single digits.
                [digit @ b'0'..=b'9'] if self.legend.is_empty() && self.unknown.is_none() => {
                    (digit - b'0').into()
                }
                _ => self.cell(board, index, symbols)?.int(),
            });
        }
        Ok(Items::Ints(integers))
    }

    pub fn wrong_type(&self, cell: &str, span: &Span) -> Diagnostic {
        let error = Diagnostic::new(
            Code::NotAValue,
            format!("`{cell}` is not a value of `{}`", self.owner),
        )
        .at(span, format!("expected {}", self.ty));
        match self.ty {
            Type::Bool => error.help("write `true` or `false`"),
            Type::Cell | Type::Direction => error.help("write a row and a column, as in `2,3`"),
            Type::Int if cell.parse::<f64>().is_ok() => error.help(
                "a param holds fractions if the file gives it as a number or an array that has one",
            ),
            Type::Int if cell.len() > 1 && cell.contains(['[', '(']) => error
                .help("a string here is a board; a variable's `start_from` takes an expression"),
            Type::Int if cell.chars().count() == 1 && !cell.contains(char::is_alphanumeric) => {
                error.help(format!("to give it a meaning, add `legend = {{ \"{cell}\" = 0 }}`"))
            }
            _ => error,
        }
    }

    /// What `cell` was probably meant to be.
    pub fn advice(&self, cell: &str) -> String {
        let lookalike = |text: &str| text.to_lowercase().replace('0', "o").replace(['1', 'i'], "l");
        let symbols = || self.symbols.iter().map(String::as_str);
        match symbols()
            .find(|symbol| lookalike(symbol) == lookalike(cell))
            .or(closest(cell, symbols()))
        {
            Some(meant) => did_you_mean(meant),
            None => format!("the values are {}", listing(symbols())),
        }
    }
}

fn type_of_items(items: &[(String, Node)]) -> Result<Type, Diagnostic> {
    let has =
        |test: fn(&Kind) -> bool| items.iter().map(|item| &item.1).find(|node| test(&node.kind));
    let boolean = has(|kind| matches!(kind, Kind::Boolean(_)));
    if let Some((boolean, other)) = boolean.zip(has(|kind| !matches!(kind, Kind::Boolean(_)))) {
        return Err(Diagnostic::new(Code::Type, "the items of an array differ in type")
            .at(&other.span, format!("this is {}", other.describe()))
            .at(&boolean.span, "this is a boolean"));
    }
    Ok(match items {
        [] => Type::Nothing,
        _ if boolean.is_some() => Type::Bool,
        _ if has(|kind| matches!(kind, Kind::Text(_))).is_some() => Type::Symbol,
        _ if has(|kind| matches!(kind, Kind::Float(_))).is_some() => Type::Float,
        _ => Type::Int,
    })
}

impl Builder<'_> {
    /// A literal of the file: a board if it is a string.
    pub(super) fn literal(
        &mut self,
        node: &Node,
        split: Option<Split>,
        pads: bool,
    ) -> Checked<Board> {
        let Kind::Text(drawing) = &node.kind else { return self.check(Board::listed(node)) };
        let board = self.check(Board::draw(&node.text(drawing), split, pads))?;
        self.warn_of_joined_cells(&board, split);
        Ok(board)
    }

    /// A maze with spaces for floor comes out as runs of wall.
    pub(super) fn warn_of_joined_cells(&mut self, board: &Board, split: Option<Split>) {
        let is_run = |cell: &str| {
            cell.len() > 1 && cell.chars().count() > 1 && cell.contains(['#', '|', '█'])
        };
        if split.is_none()
            && board.is_drawn()
            && let Some(index) = board.cells().position(is_run)
        {
            let message = format!("`{}` is read as one cell", board.cell(index));
            let warning = Diagnostic::warning(Code::JoinedCells, message)
                .at(&board.cell_span(index), "spaces and commas separate the cells of this board")
                .help("if every character is a cell, add `split = \"chars\"`")
                .help("if this is meant, add `split = \"words\"`");
            self.checker.reporter.report(warning);
        }
    }
}

/// The symbols that expressions, rewrites and goals name.
pub fn mentions<'a>(node: &'a Node, key: &str, found: &mut IndexSet<&'a str>) {
    match &node.kind {
        Kind::Table(fields) => fields.iter().for_each(|(inner, field)| {
            let key = if key == "goal" && inner == "state" {
                "goal.state"
            } else if key == "goal.state" || key == "classes" {
                key
            } else {
                inner
            };
            mentions(&field.value, key, found);
        }),
        Kind::Array(items) => items.iter().for_each(|item| mentions(item, key, found)),
        Kind::Text(_) if matches!(key, "name" | "description" | "message" | "expected") => {}
        Kind::Text(text) if matches!(key, "rewrite" | "match" | "unless" | "classes") => {
            found.extend(
                text.split_whitespace()
                    .flat_map(|word| word.split(['+', '|', '!', ':']).chain([word])),
            );
        }
        Kind::Text(text) if key == "goal.state" => {
            found.extend(text.split_whitespace().chain(text.matches(|_| true)));
        }
        Kind::Text(text) => found.extend(text.split(['\'', '"']).skip(1).step_by(2)),
        _ => {}
    }
}
