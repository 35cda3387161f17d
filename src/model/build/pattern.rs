//! What a pattern demands of each cell, and what a rewrite changes there.

use super::pattern_board::{Choice, PatternBoard};
use crate::lang::check::{Checked, Checker};
use crate::lang::pattern::{Atom, Cell, Length, parse_pattern, parse_rewrite};
use crate::lang::syntax::Name;
use crate::lang::value::Value;
use crate::reactions::pattern::{ACTION, Code as MarkCode, MARKS, Offset, STILL};
use crate::source::wording::suggest;
use crate::source::{Code, Diagnostic, Span, Text};

/// What follows the `:` of a piece.
const MARK_NAMES: [(&str, Mark); 10] = [
    (">", Mark::Turned(0)),
    ("v", Mark::Turned(1)),
    ("<", Mark::Turned(2)),
    ("^", Mark::Turned(3)),
    ("up", Mark::Fixed(1)),
    ("down", Mark::Fixed(2)),
    ("left", Mark::Fixed(3)),
    ("right", Mark::Fixed(4)),
    ("action", Mark::Fixed(ACTION)),
    ("still", Mark::Fixed(STILL)),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// So many quarter turns clockwise from the direction of the pattern.
    Turned(usize),
    Fixed(MarkCode),
}

pub struct Pattern {
    pub before: Vec<Cell>,
    /// Empty unless it is a rewrite.
    pub after: Vec<Cell>,
    /// The names that it gives, each with a cell and a layer.
    pub bindings: Vec<(Name, usize, usize)>,
    pub demands: Vec<Demand>,
    pub changes: Vec<Change>,
    pub span: Span,
}

pub struct Demand {
    pub cell: usize,
    pub wanted: Wanted,
    pub is_negated: bool,
    pub span: Span,
}

pub enum Wanted {
    /// If it is negated, it is of one layer.
    Among(Choice),
    /// On a layer: what a name stands for, and the cell that binds it, unless `for` does.
    Named(usize, Name, Option<usize>),
    Marked(usize, Mark),
}

pub struct Change {
    pub cell: usize,
    pub layer: usize,
    pub given: Given,
    pub span: Span,
}

pub enum Given {
    Value(Value),
    /// What a cell on the left held.
    Copy(usize),
    /// A name that `for` binds.
    Outer(Name),
    /// The blank, in place of these values only.
    Removal(Vec<Value>),
    Mark(Mark),
    /// The piece is still, if it had this mark.
    Stop(Mark),
}

/// A quarter turn clockwise.
pub fn turned((down, right): Offset) -> Offset {
    (right, down.saturating_neg())
}

impl Mark {
    /// `None` if it asks for a step that is not orthogonal.
    pub fn code(self, direction: Offset) -> Option<MarkCode> {
        match self {
            Mark::Fixed(code) => Some(code),
            Mark::Turned(turns) => {
                let step = (0..turns).fold(direction, |step, _| turned(step));
                MARKS.iter().rposition(|&it| it == step).map(|it| it as MarkCode)
            }
        }
    }
}

/// An atom, with the values that it names and their layers.
struct Reading<'a> {
    atom: &'a Atom,
    choice: Choice,
    mark: Option<Mark>,
}

impl Reading<'_> {
    fn has(&self, layer: usize) -> bool {
        self.choice.contains_key(&layer)
    }

    fn only_layer(&self) -> Option<usize> {
        self.choice.keys().next().copied().filter(|_| self.choice.len() == 1)
    }
}

fn error(message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Code::Rewrite, message.to_string())
}

struct Resolver<'a> {
    board: &'a PatternBoard,
    checker: &'a mut Checker,
    /// The names that `for` binds.
    outer: &'a [String],
    bindings: Vec<(Name, usize, usize)>,
    demands: Vec<Demand>,
    changes: Vec<Change>,
    status: Checked<()>,
}

impl Pattern {
    /// The outer error means that not even its names are known.
    pub fn read(
        text: &Text,
        is_rewrite: bool,
        board: &PatternBoard,
        outer: &[String],
        checker: &mut Checker,
    ) -> Checked<(Pattern, Checked<()>)> {
        let is_value = |word: &str| board.is_value(word, &checker.symbols);
        let sides = match is_rewrite {
            true => parse_rewrite(text, &is_value),
            false => parse_pattern(text, &is_value).map(|it| [it, Vec::new()]),
        };
        let [before, after] = checker.reporter.check(sides)?;
        let (bindings, demands, changes) = Default::default();
        let mut resolver =
            Resolver { board, checker, outer, bindings, demands, changes, status: Ok(()) };
        let left = Vec::from_iter(before.iter().enumerate().map(|(at, it)| resolver.left(at, it)));
        let shifts = before.iter().zip(&after).any(|(a, b)| is_run(a) || a.is_gap() != b.is_gap());
        let is_one_part = before.iter().all(|it| it.part == 0);
        for (cell, written) in after.iter().enumerate().filter(|it| !it.1.atoms.is_empty()) {
            let own = if shifts { &[][..] } else { &left[cell] };
            resolver.right((cell, written), own, (&left, &after), is_one_part);
        }
        let Resolver { bindings, demands, changes, status, .. } = resolver;
        Ok((Pattern { before, after, bindings, demands, changes, span: text.content() }, status))
    }

    /// The place of its first mark.
    pub fn mark(&self) -> Option<&Span> {
        let atoms = self.before.iter().chain(&self.after).flat_map(|it| &it.atoms);
        atoms.filter_map(|it| it.mark.as_ref()).map(|it| &it.whole).next()
    }

    /// Whether its direction makes a difference.
    pub fn is_directed(&self) -> bool {
        let is_turned = |mark: &Mark| matches!(mark, Mark::Turned(_));
        self.before.iter().any(|it| it.length.is_some())
            || self.before.windows(2).any(|pair| pair[0].part == pair[1].part)
            || self
                .demands
                .iter()
                .any(|it| matches!(&it.wanted, Wanted::Marked(_, it) if is_turned(it)))
            || self.changes.iter().any(|it| matches!(&it.given, Given::Mark(it) if is_turned(it)))
    }

    pub fn has_rows(&self) -> bool {
        self.before.iter().any(|it| it.row > 0)
    }
}

fn is_run(cell: &Cell) -> bool {
    matches!(cell.length, Some(Length::Written(_)))
}

impl Resolver<'_> {
    fn check<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        self.checker.reporter.check(result).inspect_err(|&it| self.status = Err(it)).ok()
    }

    fn binding(&self, name: &Name) -> Option<(usize, usize)> {
        self.bindings.iter().find(|it| it.0.text == name.text).map(|it| (it.1, it.2))
    }

    fn reading<'c>(&self, atom: &'c Atom) -> Result<Reading<'c>, Diagnostic> {
        let mut choice = self.board.choice(&atom.words, &self.checker.symbols)?;
        if choice.is_empty() {
            let bound = atom.name.as_ref().and_then(|it| self.binding(it));
            choice.insert(bound.map_or(self.board.top(), |it| it.1), Vec::new());
        }
        let mark = atom.mark.as_ref().map(|written| {
            let found = MARK_NAMES.iter().find(|it| *it.0 == *written.value).map(|it| it.1);
            found.ok_or_else(|| {
                error(format!("there is no mark `{}`", written.value))
                    .at(&written.whole, "this should say where the piece is going")
                    .help(suggest(&written.value, "marks", MARK_NAMES.map(|it| it.0)))
            })
        });
        let mark = mark.transpose()?;
        if atom.is_negated && mark.is_some() {
            return Err(error("a piece that is not there has no mark")
                .at(&atom.span, "this has both `!` and `:`"));
        } else if choice.len() > 1 && (mark.is_some() || atom.name.is_some()) {
            return Err(error("a name or a mark is for one layer")
                .at(&atom.span, format!("these pieces are on {}", choice.len()))
                .help("write a rule for each layer"));
        }
        Ok(Reading { atom, choice, mark })
    }

    /// Two that put different pieces on one layer are an error.
    fn readings<'c>(&mut self, cell: &'c Cell, is_left: bool) -> Vec<Reading<'c>> {
        let mut all = Vec::<Reading>::new();
        for atom in &cell.atoms {
            let reading = self.reading(atom);
            let Some(reading) = self.check(reading) else { continue };
            let clashes = |other: &&Reading| {
                let layer = reading.only_layer().filter(|&it| other.only_layer() == Some(it));
                let is_apart = |layer| {
                    let [own, others] = [&reading, *other].map(|it| &it.choice[&layer]);
                    !own.is_empty()
                        && !others.is_empty()
                        && !own.iter().any(|it| others.contains(it))
                };
                !atom.is_negated
                    && !other.atom.is_negated
                    && layer.is_some_and(|it| !is_left || is_apart(it))
            };
            if let Some(other) = all.iter().find(clashes) {
                let error =
                    error("a cell holds one piece on each layer").at(&atom.span, "this one");
                self.check::<()>(Err(error.at(&other.atom.span, "is on the same layer as this")));
            }
            all.push(reading);
        }
        all
    }

    fn left<'c>(&mut self, cell: usize, written: &'c Cell) -> Vec<Reading<'c>> {
        let readings = self.readings(written, true);
        for Reading { atom, choice, mark } in &readings {
            let (layer, mut wanted) = (choice.keys().next().copied().unwrap_or(0), Vec::new());
            if let Some(name) = &atom.name {
                let earlier = self.binding(name).map(|it| it.0);
                if earlier.is_some() || self.outer.contains(&name.text) {
                    wanted.push(Wanted::Named(layer, name.clone(), earlier));
                } else {
                    let bound = self.bind(name, (cell, layer), written, atom);
                    self.check(bound);
                }
            }
            match atom.is_negated {
                _ if atom.words.is_empty() => {}
                true => {
                    wanted.extend(choice.clone().into_iter().map(|it| Wanted::Among([it].into())))
                }
                false => wanted.push(Wanted::Among(choice.clone())),
            }
            wanted.extend(mark.map(|mark| Wanted::Marked(layer, mark)));
            let demand = |wanted| Demand {
                cell,
                wanted,
                is_negated: atom.is_negated,
                span: atom.span.clone(),
            };
            self.demands.extend(wanted.into_iter().map(demand));
        }
        readings
    }

    fn bind(
        &mut self,
        name: &Name,
        (cell, layer): (usize, usize),
        written: &Cell,
        atom: &Atom,
    ) -> Result<(), Diagnostic> {
        if written.length.is_some() {
            return Err(self
                .unbound(name)
                .help("a run may be empty, so name its value in one cell first: `{t} {t}{k}`"));
        } else if atom.is_negated {
            return Err(self.unbound(name).help("name the value in an earlier cell: `{t} !{t}`"));
        }
        self.bindings.push((name.clone(), cell, layer));
        let declared = self.checker.global(&name.text).map(|global| &global.span);
        if declared.is_none() && self.checker.bound(&name.text).is_none() {
            return Ok(());
        }
        Err(Diagnostic::new(Code::Duplicate, format!("`{}` already has a meaning", name.text))
            .at(&name.span, "a rewrite binds a new name here")
            .at_if_known(declared, "declared here")
            .help("choose another name, and compare the two in `when`"))
    }

    fn unbound(&self, name: &Name) -> Diagnostic {
        let bound = self.bindings.iter().map(|it| &it.0.text).chain(self.outer);
        error(format!("`{}` is not bound by this rewrite", name.text))
            .at(&name.span, "not on the left of `->`, nor in `for`")
            .help(suggest(&name.text, "bound names", bound.map(String::as_str)))
    }

    /// `own` is what the left side says of the same cell.
    fn right(
        &mut self,
        (cell, written): (usize, &Cell),
        own: &[Reading],
        sides: (&[Vec<Reading>], &[Cell]),
        is_one_part: bool,
    ) {
        let readings = self.readings(written, false);
        let mut changes = Vec::new();
        let is_filled =
            |layer: usize| readings.iter().any(|it| !it.atom.is_negated && it.has(layer));
        let blank = |layer: usize| self.board.layers[layer].variable.blank.clone();
        // What the left names and the right does not is removed.
        for old in own.iter().filter(|it| !it.atom.is_negated) {
            for (&layer, values) in old.choice.iter().filter(|it| !is_filled(*it.0)) {
                match blank(layer) {
                    Some(blank) if *values == [blank.clone()] => {}
                    Some(blank) if old.choice.len() == 1 => {
                        let both = [Given::Value(blank), Given::Mark(Mark::Fixed(STILL))];
                        changes.extend(both.map(|it| (layer, it, &written.span)));
                    }
                    _ => changes.push((layer, Given::Removal(values.clone()), &written.span)),
                }
            }
        }
        for new in readings.iter().filter(|it| it.atom.is_negated) {
            let is_replaced = |layer: usize| {
                readings.iter().any(|it| {
                    !it.atom.is_negated && it.choice.get(&layer).is_some_and(|it| it.len() == 1)
                })
            };
            let layers = new.choice.iter().filter(|it| !is_replaced(*it.0));
            changes.extend(
                layers.map(|(&layer, values)| {
                    (layer, Given::Removal(values.clone()), &new.atom.span)
                }),
            );
        }
        for new in readings.iter().filter(|it| !it.atom.is_negated) {
            let given = self.given((cell, new), own, sides, is_one_part);
            let (Some(given), Some(layer)) = (self.check(given), new.only_layer()) else {
                continue;
            };
            let old = own.iter().filter(|it| it.has(layer));
            let mark = match (new.mark, old.clone().find_map(|it| it.mark)) {
                (Some(mark), _) => Some(Given::Mark(mark)),
                (None, Some(mark)) => (mark != Mark::Fixed(STILL)).then_some(Given::Stop(mark)),
                (None, None) => (old.count() == 0).then_some(Given::Mark(Mark::Fixed(STILL))),
            };
            changes.extend(given.into_iter().chain(mark).map(|it| (layer, it, &new.atom.span)));
        }
        for (layer, given, span) in changes {
            let variable = &self.board.layers[layer].variable;
            let is_named = readings.iter().any(|it| it.atom.is_negated && it.atom.name.is_some());
            if matches!(given, Given::Removal(_)) && (variable.blank.is_none() || is_named) {
                let error = error("it is not clear what this cell becomes")
                    .at(span, "this only says what it does not hold");
                self.check::<()>(Err(
                    error.help("write the value that it gets, or `?` to leave it alone")
                ));
                continue;
            }
            self.changes.push(Change { cell, layer, given, span: span.clone() });
        }
    }

    /// `None` if the cell has it already.
    fn given(
        &self,
        (cell, new): (usize, &Reading),
        own: &[Reading],
        (left, after): (&[Vec<Reading>], &[Cell]),
        is_one_part: bool,
    ) -> Result<Option<Given>, Diagnostic> {
        let is_here = own.iter().any(|it| it.atom.is_like(new.atom));
        let is_value = |word: &Text| !self.board.is_class(&word.value, &self.checker.symbols);
        match (&new.atom.name, &new.atom.words[..]) {
            (Some(_), _) if is_here => return Ok(None),
            (Some(name), _) if self.outer.contains(&name.text) => {
                return Ok(Some(Given::Outer(name.clone())));
            }
            (Some(name), _) => {
                return self
                    .binding(name)
                    .map(|it| Some(Given::Copy(it.0)))
                    .ok_or_else(|| self.unbound(name));
            }
            // Another part may lie on the same cell, and have changed it.
            (None, [word]) if is_value(word) => {
                return Ok(
                    (!is_here || !is_one_part).then(|| Given::Value(new.choice[0][0].clone()))
                );
            }
            _ => {}
        }
        let sources = Vec::from_iter(
            (0..left.len()).filter(|&at| left[at].iter().any(|it| it.atom.is_like(new.atom))),
        );
        let uses = Vec::from_iter(
            (0..after.len()).filter(|&at| after[at].atoms.iter().any(|it| it.is_like(new.atom))),
        );
        let source = match sources[..] {
            _ if sources.len() == uses.len() => {
                uses.iter().position(|&it| it == cell).map(|nth| sources[nth])
            }
            _ if is_here => Some(cell),
            [only] => Some(only),
            _ => None,
        };
        match source {
            Some(source) if source == cell && is_here => Ok(None),
            Some(source) if new.choice.len() == 1 => Ok(Some(Given::Copy(source))),
            _ => Err(error("it is not clear which value this stands for")
                .at(&new.atom.span, "this may be any of several")
                .help("name one on the left, and use the name here: `{b:block} . -> . {b}`")),
        }
    }
}
