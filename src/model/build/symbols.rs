//! Which symbols a replacement brings, and which it only spells in the other letter case.

use indexmap::IndexSet;

use super::Builder;
use super::cells::{Alphabet, has_both_cases, is_blank_sign, mentions};
use crate::lang::check::Checked;
use crate::lang::types::Type;
use crate::source::{Code, Diagnostic, Span};
use crate::spec::board::{Board, is_separator};
use crate::spec::{Document, Kind, Node};

/// The functions that can tell a capital from a small letter.
const CASE_FUNCTIONS: [&str; 5] = ["lower", "upper", "islower", "isupper", "ord"];
/// A map may leave this many kinds of cell, such as its floor, to the rules' "otherwise".
const UNNAMED_KINDS: usize = 2;

/// What a file says of symbols, apart from the sample that is being replaced.
struct Vocabulary<'a> {
    /// The symbols that expressions, rewrites and goals name.
    named: IndexSet<&'a str>,
    /// Those, their letters, and the cells of every other board.
    all: IndexSet<&'a str>,
    /// Whether an expression orders symbols or asks for their case.
    reads_case: bool,
}

impl<'a> Vocabulary<'a> {
    fn of(document: &'a Document, owner: &str) -> Vocabulary<'a> {
        let Document { file, root, .. } = document;
        let (mut named, mut boards, mut formulas) = (IndexSet::new(), Vec::new(), Vec::new());
        mentions(root, "", &mut named);
        for name in file.params.keys().filter(|name| *name != owner) {
            let param = root.get("params").get(name);
            add_texts(param.find("board").unwrap_or(param), &mut boards);
        }
        for (name, variable) in file.state.keys().map(|it| (it, root.get("state").get(it))) {
            let values = variable.find("values").filter(|it| matches!(it.kind, Kind::Array(_)));
            let start = variable.find("start").filter(|_| name != owner);
            values.into_iter().chain(start).for_each(|node| add_texts(node, &mut boards));
            variable.find("start_from").inspect(|node| add_texts(node, &mut formulas));
        }
        for key in [
            "define",
            "moves",
            "reactions",
            "normalise",
            "avoid",
            "goal",
            "heuristics",
            "require",
            "report",
        ] {
            root.find(key).inspect(|node| add_texts(node, &mut formulas));
        }
        let cells = boards.into_iter().flat_map(cells_of);
        let letters = named.iter().filter(|it| is_alphabet(it)).flat_map(|it| it.matches(|_| true));
        let all = named.iter().copied().chain(letters).chain(cells).collect();
        Vocabulary { named, all, reads_case: formulas.into_iter().any(reads_case) }
    }
}

/// Whether a string in an expression may be a run of one-letter symbols, as in `c in 'ABC'`.
fn is_alphabet(word: &str) -> bool {
    !(word.contains(char::is_uppercase) && word.contains(char::is_lowercase))
        || has_both_cases(word.matches(|_| true))
}

fn cells_of(board: &str) -> impl Iterator<Item = &str> {
    let words = board.split(|it| is_separator(it) || it == '/');
    words.flat_map(|word| std::iter::once(word).chain(word.matches(|_| true)))
}

fn add_texts<'a>(node: &'a Node, found: &mut Vec<&'a str>) {
    match &node.kind {
        Kind::Text(text) => found.push(text),
        Kind::Array(items) => items.iter().for_each(|item| add_texts(item, found)),
        Kind::Table(fields) => fields
            .iter()
            .filter(|(key, _)| *key != "message")
            .for_each(|(_, field)| add_texts(&field.value, found)),
        _ => {}
    }
}

fn reads_case(formula: &str) -> bool {
    let dense: String = formula.chars().filter(|it| !it.is_whitespace()).collect();
    let dense = dense.replace('"', "'").replace("<=", "<").replace(">=", "<").replace('>', "<");
    // Outside the quotes, where the even parts are.
    let parts: Vec<_> = dense.split('\'').collect();
    let orders = |(index, part): (usize, &&str)| {
        (index > 0 && part.starts_with('<')) || (index + 1 < parts.len() && part.ends_with('<'))
    };
    let calls = |before: &str| {
        let name = before.trim_end().rsplit(|it: char| !it.is_alphanumeric() && it != '_').next();
        name.is_some_and(|name| CASE_FUNCTIONS.contains(&name))
    };
    parts.iter().enumerate().step_by(2).any(orders) || formula.split('(').rev().skip(1).any(calls)
}

/// `cell` in the letter case of `model`.
fn in_case_of(cell: &str, model: &str) -> String {
    if model.contains(char::is_uppercase) { cell.to_uppercase() } else { cell.to_lowercase() }
}

impl Builder<'_> {
    fn slides_on(&self, name: &str) -> bool {
        let file = &self.document.file;
        file.state.contains_key(name)
            && file
                .moves
                .iter()
                .any(|it| it.slide.is_some() && it.on.as_deref().is_none_or(|on| on == name))
    }

    /// Makes the symbols of `board` part of an alphabet that has no declared `values`.
    pub(super) fn admit_symbols(&mut self, alphabet: &mut Alphabet, board: &Board) -> Checked<()> {
        if alphabet.ty != Type::Symbol {
            return Ok(());
        }
        let written: IndexSet<_> = board.cells().collect();
        let place =
            |cell: &str| board.cell_span(board.cells().position(|it| it == cell).unwrap_or(0));
        let cells: IndexSet<_> =
            written.iter().map(|cell| alphabet.renamed(cell, board).to_owned()).collect();
        if self.slides_on(&alphabet.owner) {
            // Every symbol is a piece, unless it can only be the blank in the wrong letter case.
            let blank = alphabet.blank.clone().unwrap_or_default();
            let has_blank = cells.iter().any(|cell| *cell == blank || is_blank_sign(cell));
            for cell in cells.into_iter().filter(|cell| !is_blank_sign(cell)) {
                if !has_blank && cell.eq_ignore_ascii_case(&blank) {
                    alphabet.legend.insert(cell, blank.clone());
                } else {
                    alphabet.symbols.insert(cell);
                }
            }
        } else if let Some(warning) = self.admit_or_fold(alphabet, &cells, place) {
            self.checker.reporter.report(warning);
        }
        Ok(())
    }

    /// A cell becomes a symbol of the sample in the other letter case only if neither the file nor
    /// the replacement tells the two cases apart. Gives a warning if one looks like a slip.
    fn admit_or_fold(
        &self,
        alphabet: &mut Alphabet,
        cells: &IndexSet<String>,
        place: impl Fn(&str) -> Span,
    ) -> Option<Diagnostic> {
        let is_new = |cell: &&String| {
            !(alphabet.symbols.contains(*cell) || alphabet.blank.is_some() && is_blank_sign(cell))
        };
        let new: Vec<_> = cells.iter().filter(is_new).collect();
        if new.is_empty() {
            return None;
        }
        let vocabulary = Vocabulary::of(self.document, &alphabet.owner);
        let sample = alphabet.clone();
        let known = || sample.symbols.iter().map(String::as_str);
        let file_has_cases =
            vocabulary.reads_case || has_both_cases(known().chain(vocabulary.all.iter().copied()));
        let folds = !file_has_cases && !has_both_cases(cells.iter().map(String::as_str));
        let by_small: foldhash::HashMap<_, _> = known().map(|it| (it.to_lowercase(), it)).collect();
        let twin =
            |cell: &String| by_small.get(&cell.to_lowercase()).copied().filter(|it| it != cell);
        // Letters that the file lacks follow the others, which keeps them in order.
        let model = new.iter().find_map(|cell| twin(cell)).filter(|_| folds);
        let mut strangers = Vec::new();
        for cell in new {
            let symbol = match model {
                Some(model) if !vocabulary.all.contains(cell.as_str()) => {
                    twin(cell).map_or_else(|| in_case_of(cell, model), str::to_owned)
                }
                _ => cell.clone(),
            };
            if !vocabulary.all.contains(symbol.as_str()) && !sample.symbols.contains(&symbol) {
                strangers.push(cell);
            }
            alphabet.symbols.insert(symbol.clone());
            if symbol != *cell {
                alphabet.legend.entry(cell.clone()).or_insert(symbol);
            }
        }
        // Where the rules name few of the sample's symbols, as with words or colours, any will do.
        let meant = || known().filter(|it| Some(*it) != sample.blank.as_deref());
        let named = meant().filter(|it| vocabulary.named.contains(it)).count();
        let is_closed =
            named > 0 && meant().count() - named <= UNNAMED_KINDS && !vocabulary.reads_case;
        let is_slip = |cell: &&String| is_closed || (!file_has_cases && twin(cell).is_some());
        let cell = strangers.into_iter().find(is_slip)?;
        let message = format!("the puzzle file never mentions `{cell}`");
        let warning = Diagnostic::warning(Code::UnknownSymbol, message);
        Some(warning.at(&place(cell), "a new symbol").help(sample.advice(cell)))
    }
}
