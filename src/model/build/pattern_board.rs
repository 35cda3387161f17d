//! The variables that a pattern speaks of, and what its words stand for on them.

use std::sync::Arc;

use indexmap::IndexMap;

use super::Builder;
use super::cells::Alphabet;
use crate::lang::check::{Checked, Meaning};
use crate::lang::expr;
use crate::lang::is_name;
use crate::lang::types::Type;
use crate::lang::value::{Symbols, Value};
use crate::model::Variable;
use crate::model::play::explain_values;
use crate::source::wording::{grouped, listing, suggest};
use crate::source::{Code, Diagnostic, Reported, Text};
use crate::spec::board::Shape;
use crate::spec::{NO_PIECE, Node};

/// A class that says what it leaves out has the other values of a board with at most so many.
const MOST_LISTED: u64 = 4096;

/// The members of each class, as they are written.
pub type Classes = IndexMap<String, Vec<Text>>;

/// A level's layers, or one list or grid.
#[derive(Clone)]
pub struct PatternBoard {
    pub layers: Vec<Layer>,
    pub is_level: bool,
    classes: Arc<Classes>,
}

#[derive(Clone)]
pub struct Layer {
    pub index: usize,
    pub variable: Variable,
    alphabet: Alphabet,
}

/// For some layers, some of their values.
pub type Choice = IndexMap<usize, Vec<Value>>;

impl Layer {
    fn value(&self, word: &str, symbols: &Symbols) -> Option<Value> {
        let value = self.alphabet.known(word, symbols).filter(|_| !self.alphabet.ty.is_cell())?;
        self.variable.domain.encode(&value).map(|_| value)
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.variable.domain.values(self.variable.ty.of_cell())
    }
}

impl PatternBoard {
    pub fn top(&self) -> usize {
        self.layers.len() - 1
    }

    pub fn is_grid(&self) -> bool {
        matches!(self.layers[0].variable.shape, Shape::Grid(..))
    }

    /// On a level, the blank is the top layer's.
    fn value(&self, word: &str, symbols: &Symbols) -> Option<(usize, Value)> {
        let is_exact =
            |it: &(usize, &Layer)| !self.is_level || it.1.alphabet.symbols.contains(word);
        let mut layers = self.layers.iter().enumerate().rev().filter(is_exact);
        layers.find_map(|(layer, it)| Some((layer, it.value(word, symbols)?)))
    }

    pub fn is_value(&self, word: &str, symbols: &Symbols) -> bool {
        self.value(word, symbols).is_some()
    }

    /// Whether a word may stand for several values, though on this board it has only one.
    pub fn is_class(&self, word: &str, symbols: &Symbols) -> bool {
        !self.is_value(word, symbols)
    }

    /// What some values, classes or names of layers stand for together.
    pub fn choice(&self, words: &[Text], symbols: &Symbols) -> Result<Choice, Diagnostic> {
        let mut found = Choice::new();
        for word in words {
            let members =
                self.members(&word.value, symbols).ok_or_else(|| self.unknown(word, symbols))?;
            for (layer, value) in members {
                let values = found.entry(layer).or_default();
                if !values.contains(&value) {
                    values.push(value);
                }
            }
        }
        Ok(found)
    }

    fn members(&self, word: &str, symbols: &Symbols) -> Option<Vec<(usize, Value)>> {
        if let Some(value) = self.value(word, symbols) {
            return Some(vec![value]);
        }
        let is_named = |it: &Layer| self.is_level && it.variable.name.text == word;
        if let Some(layer) = self.layers.iter().position(is_named) {
            let Layer { variable, .. } = &self.layers[layer];
            let pieces =
                self.layers[layer].values().filter(|it| Some(it) != variable.blank.as_ref());
            return Some(pieces.map(|it| (layer, it)).collect());
        }
        // A start that replaces the file's may lack some of a class's values.
        let (mut listed, mut left_out, mut has_listed) = (Vec::new(), Vec::new(), false);
        for member in self.classes.get(word)? {
            match member.value.strip_prefix('!').filter(|_| !self.is_value(&member.value, symbols))
            {
                Some(other) => left_out.extend(self.members(other, symbols).unwrap_or_default()),
                None => {
                    listed.extend(self.members(&member.value, symbols).unwrap_or_default());
                    has_listed = true;
                }
            }
        }
        if !has_listed {
            listed.extend(
                self.layers[self.top()]
                    .values()
                    .take(MOST_LISTED as usize)
                    .map(|it| (self.top(), it)),
            );
        }
        listed.retain(|it| !left_out.contains(it));
        Some(listed)
    }

    pub fn unknown(&self, word: &Text, symbols: &Symbols) -> Diagnostic {
        let Text { value: written, whole: span, .. } = word;
        if self.is_level {
            let pieces =
                self.layers.iter().flat_map(|it| &it.alphabet.symbols).filter(|it| *it != NO_PIECE);
            let layers = self.layers.iter().map(|it| &it.variable.name.text);
            let known = pieces.chain(self.classes.keys()).chain(layers).map(String::as_str);
            return Diagnostic::new(Code::NotAValue, format!("there is no piece `{written}`"))
                .at(span, "no layer has it, and it is no class")
                .help(suggest(written, "pieces and classes", known));
        }
        let Layer { variable, alphabet, .. } = &self.layers[0];
        let error = match alphabet
            .value(written, &mut symbols.clone())
            .filter(|_| !alphabet.ty.is_cell())
        {
            None => alphabet.wrong_type(written, span),
            Some(_) => {
                let message = format!("`{written}` is not a value of `{}`", variable.name.text);
                let error =
                    Diagnostic::new(Code::NotAValue, message).at(span, "not one of its values");
                let mut alphabet = alphabet.clone();
                alphabet.symbols.extend(self.classes.keys().cloned());
                let error = if alphabet.ty == Type::Symbol {
                    error.help(alphabet.advice(written))
                } else {
                    error
                };
                explain_values(error, symbols, variable)
            }
        };
        match alphabet.legend.get(&**written) {
            Some(meaning) => {
                error.help(format!("the legend does not apply to rewrites; write `{meaning}`"))
            }
            None if written.len() > 1 => {
                error.help("the cells of a rewrite are separated by spaces")
            }
            None => error,
        }
    }
}

impl Builder<'_> {
    fn pattern_board_of(&self, variables: &[usize], is_level: bool) -> Checked<PatternBoard> {
        let layers = variables.iter().map(|&index| {
            let resolved = self.resolved(index)?;
            Ok(Layer {
                index,
                variable: resolved.variable.clone(),
                alphabet: resolved.alphabet.clone(),
            })
        });
        Ok(PatternBoard {
            layers: layers.collect::<Checked<_>>()?,
            is_level,
            classes: Arc::clone(&self.classes),
        })
    }

    /// The level, if there is one, and then each other list or grid.
    pub(super) fn find_pattern_boards(&mut self) {
        let layers = Vec::from_iter(0..self.layer_count());
        let others = (layers.len()..self.variables.len()).filter(|&index| {
            self.resolved(index).map(|it| &it.variable).is_ok_and(|it| {
                it.shape != Shape::Scalar && it.sets.is_none() && it.padding.is_none()
            })
        });
        let level = (!layers.is_empty()).then(|| self.pattern_board_of(&layers, true));
        let all = level.into_iter().chain(others.map(|it| self.pattern_board_of(&[it], false)));
        self.pattern_boards = all.flatten().map(Arc::new).collect();
    }

    /// What `on` names, or else the level or the only list or grid.
    pub(super) fn pattern_board(
        &mut self,
        on: Option<&str>,
        node: &Node,
        key: &str,
    ) -> Checked<Arc<PatternBoard>> {
        let index = match on {
            None if self.layer_count() > 0 => 0,
            _ => self.board_named(on, node, key)?,
        };
        let found =
            self.pattern_boards.iter().find(|it| it.layers.iter().any(|it| it.index == index));
        found.cloned().map_or_else(|| self.pattern_board_of(&[index], false).map(Arc::new), Ok)
    }

    /// The list or grid that `on` names, or else the only one. The `key` is the one that needs it.
    pub(super) fn board_named(
        &mut self,
        on: Option<&str>,
        node: &Node,
        key: &str,
    ) -> Checked<usize> {
        let (variables, need) =
            (&self.document.file.state, format!("`{key}` needs a list or a grid in the state"));
        let index = match on {
            Some(name) => variables.get_index_of(name).ok_or_else(|| {
                Diagnostic::new(Code::UnknownName, format!("there is no variable `{name}`"))
                    .at(&node.get("on").span, "not in `[state]`")
                    .help(suggest(name, "variables", variables.keys().map(String::as_str)))
            }),
            None => {
                (0..variables.len()).try_for_each(|index| self.resolved(index).map(drop))?;
                let boards = self.boards().filter(|it| it.variable.padding.is_none());
                let boards = Vec::from_iter(boards.map(|it| it.variable.name.text.as_str()));
                match boards[..] {
                    [only] => Ok(variables.get_index_of(only).ok_or(Reported)?),
                    [] => Err(Diagnostic::new(Code::Rewrite, &need)
                        .at(node.key(key), "there is none")
                        .help("to change a single value, use `when` and `do`")),
                    _ => Err(Diagnostic::new(
                        Code::Ambiguous,
                        format!("it is not clear which variable `{key}` is for"),
                    )
                    .at(node.key(key), format!("this could be {}", listing(&boards)))
                    .help(format!("add `on = \"{}\"`", boards[0]))),
                }
            }
        };
        let index = self.check(index)?;
        let variable = &self.resolved(index)?.variable;
        let label = match variable.shape {
            Shape::Scalar => "this is a single value",
            _ if variable.padding.is_some() => {
                "this is for a list that grows, which only `do` can change"
            }
            _ if variable.depth > 1 && key != "cycles" => {
                "this is for a grid of three dimensions, which only `do` and `cycles` can change"
            }
            _ => return Ok(index),
        };
        let span = node.find("on").map_or(node.key(key), |it| &it.span);
        self.fail(Diagnostic::new(Code::Rewrite, need).at(span, label))
    }

    /// `[classes]`. A class may name those above it. Expressions read each as a list of values.
    pub(super) fn read_classes(&mut self) {
        let (written, table) = (&self.document.file.classes, self.document.root.get("classes"));
        for (name, members) in written {
            let texts = members.texts(table.get(name));
            let words =
                texts.iter().flat_map(|text| text.value.split_whitespace().map(|it| text.part(it)));
            let (name, members) = (super::key(table, name), Vec::from_iter(words));
            let list = self.class_values(&name, &members);
            if list.is_ok() {
                Arc::make_mut(&mut self.classes).insert(name.text.clone(), members);
            } else {
                Arc::make_mut(&mut self.classes).insert(name.text.clone(), Vec::new());
            }
            for board in &mut self.pattern_boards {
                Arc::make_mut(board).classes = Arc::clone(&self.classes);
            }
            if is_name(&name.text) {
                let list = list.and_then(|board| {
                    let board = &self.pattern_boards[board];
                    let members =
                        board.members(&name.text, &self.checker.symbols).ok_or(Reported)?;
                    let ty = Type::list(board.layers[0].alphabet.ty.clone());
                    Ok(expr::constant(
                        Value::list(members.into_iter().map(|it| it.1).collect()),
                        ty,
                        &name.span,
                    ))
                });
                self.checker.declare(&name, Meaning::Param(list));
            }
        }
    }

    /// Checks a class, and gives the first board that has all its members.
    fn class_values(
        &mut self,
        name: &crate::lang::syntax::Name,
        members: &[Text],
    ) -> Checked<usize> {
        let (boards, symbols) = (&self.pattern_boards, &self.checker.symbols);
        let error = |message: String, label: &str| {
            Diagnostic::new(Code::WrongValue, message).at(&name.span, label)
        };
        let stranger = |board: &PatternBoard| {
            let bare = |it: &Text| it.value.strip_prefix('!').map(|rest| it.part(rest));
            let words = members.iter().map(|it| {
                bare(it).filter(|_| !board.is_value(&it.value, symbols)).unwrap_or(it.clone())
            });
            words.into_iter().find(|it| board.members(&it.value, symbols).is_none())
        };
        let Some(first) = boards.first() else {
            let error =
                error("a class needs a list or a grid in the state".to_owned(), "there is none");
            return if self.checker.reporter.error_count() > 0 {
                Err(Reported)
            } else {
                self.fail(error)
            };
        };
        let board = boards.iter().position(|it| stranger(it).is_none());
        let lists_all = members.iter().all(|it| it.value.len() > 1 && it.value.starts_with('!'));
        let chosen = &boards[board.unwrap_or(0)];
        let error = if members.is_empty() {
            error(format!("the class `{}` is empty", name.text), "it names no value")
        } else if boards.iter().any(|it| it.is_value(&name.text, symbols)) {
            error(format!("`{}` is a value already", name.text), "so this class needs another name")
        } else if lists_all
            && chosen.layers[chosen.top()].variable.domain.code_count() > MOST_LISTED
        {
            error(
                format!("a class has a limit of {} values", grouped(MOST_LISTED)),
                "this one has more",
            )
        } else if let Some(word) =
            stranger(first).filter(|_| board.is_none() && self.replaced.is_empty())
        {
            first.unknown(&word, symbols)
        } else {
            return Ok(board.unwrap_or(0));
        };
        self.fail(error)
    }
}
