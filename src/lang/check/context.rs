//! What the checker knows as it goes: the file's names, and the frame that it is in.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::lang::expr::{self, Expr, Function, Kind, Stage};
use crate::lang::syntax::{Name, Syntax};
use crate::lang::types::Type;
use crate::lang::value::{Symbol, Symbols};
use crate::lang::{ConstantCache, SyntaxCache};
use crate::source::{Diagnostic, Reported, Reporter, Span, Text};

pub type Checked<T> = Result<T, Reported>;

/// Makes the condition for `matches`, from a board if one is named, the pattern, and the other arguments.
pub type Matching = dyn Fn(&mut Checker, (Option<&Expr>, &Text, &[Expr])) -> Checked<Expr>;

/// A definition's name, and what is known of each argument.
pub type Signature = (String, Vec<(Type, Stage)>);

#[derive(Default)]
pub struct Checker {
    pub reporter: Reporter,
    pub symbols: Symbols,
    pub parsed: Arc<SyntaxCache>,
    /// Only a batch has one.
    pub constants: Option<Arc<ConstantCache>>,
    /// A variable that was used before its type was known. The check that met it has failed
    /// without a report, and should be tried again once the type is there.
    pub awaited: Option<(usize, Span)>,
    /// Symbols that were compared with a cell of a variable.
    pub compared: Vec<(usize, Symbol, Span)>,
    /// Whether some operation becomes a table of its results, for which params must be known.
    pub tabulates: bool,
    /// The height of the tallest expression so far.
    pub tallest: usize,
    /// It is there once the variables are known.
    pub matching: Option<std::rc::Rc<Matching>>,
    /// Where the names of loops, `let`s and arguments are bound and used, if an editor wants to know.
    pub mentions: Option<Vec<Mention>>,
    /// The padding of each variable that grows.
    pub(super) paddings: HashMap<usize, Expr>,
    /// The number of slices in each grid of three dimensions, by its name.
    pub(super) depths: HashMap<String, usize>,
    pub(super) globals: IndexMap<String, Global, foldhash::fast::RandomState>,
    /// For each variable that holds sets as bits, their universe and the type that it is read as.
    pub(super) sets: HashMap<usize, (Expr, Type)>,
    /// The keys of each variable that is read as a map.
    pub(super) keys: HashMap<usize, Expr>,
    pub(super) instances: HashMap<Signature, Checked<Arc<Function>>>,
    /// The definitions being checked, outermost first.
    pub(super) active: Vec<Name>,
    pub(super) scope: Scope,
    pub(super) depth: usize,
    function_count: usize,
}

#[derive(Default)]
pub struct Scope {
    pub(super) names: Vec<(Name, Checked<Expr>)>,
    slots: usize,
    /// Inside a built-in function, the file's names hide nothing.
    pub(super) is_builtin: bool,
}

pub struct Mention {
    pub name: Name,
    pub binding: Span,
    pub ty: Option<Type>,
    /// Whether it is inside an expression, and not one of a rule's own names.
    pub is_nested: bool,
}

pub struct Global {
    pub span: Span,
    pub meaning: Meaning,
}

pub enum Meaning {
    Param(Checked<Expr>),
    /// The type is `None` until the variable's start is known.
    Variable(usize, Option<Checked<Type>>),
    Definition(Checked<Arc<Definition>>),
}

pub struct Definition {
    /// `None` for a plain expression.
    pub parameters: Option<Vec<Name>>,
    pub body: Arc<Syntax>,
}

impl Checker {
    pub fn fail<T>(&mut self, error: Diagnostic) -> Checked<T> {
        Err(self.reporter.report(error))
    }

    pub fn enter_frame(&mut self) -> Scope {
        std::mem::take(&mut self.scope)
    }

    /// Goes back to the `outer` scope, and gives the size of the frame that ends.
    pub fn leave_frame(&mut self, outer: Scope) -> usize {
        std::mem::replace(&mut self.scope, outer).slots
    }

    pub fn frame_size(&self) -> usize {
        self.scope.slots
    }

    pub(super) fn in_frame<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, usize) {
        let outer = self.enter_frame();
        (check(self), self.leave_frame(outer))
    }

    pub fn function(
        &mut self,
        check: impl FnOnce(&mut Self) -> Checked<Expr>,
    ) -> Checked<Arc<Function>> {
        let (body, slots) = self.in_frame(check);
        Ok(self.close(body?, slots, false))
    }

    pub(super) fn close(&mut self, body: Expr, slots: usize, is_definition: bool) -> Arc<Function> {
        self.function_count += 1;
        Arc::new(Function { id: self.function_count, body, slots, is_definition, builtin: None })
    }

    /// Makes `name` stand for `value` until the enclosing scope ends.
    pub fn bind(&mut self, name: Name, value: Checked<Expr>) {
        let span = name.span.clone();
        self.scope.names.push((name, value));
        self.mention(self.scope.names.len() - 1, &span);
    }

    /// Notes that the scope's name with this index stands at `span`.
    pub(super) fn mention(&mut self, index: usize, span: &Span) {
        let Some(mentions) = self.mentions.as_mut().filter(|_| !self.scope.is_builtin) else {
            return;
        };
        let (bound, value) = &self.scope.names[index];
        mentions.push(Mention {
            name: Name::new(&bound.text, span),
            binding: bound.span.clone(),
            ty: value.as_ref().ok().map(|it| it.ty.clone()),
            is_nested: self.depth > 0,
        });
    }

    pub fn bound(&self, name: &str) -> Option<&Checked<Expr>> {
        self.scope.names.iter().rfind(|(bound, _)| bound.text == name).map(|(_, value)| value)
    }

    pub fn bound_names(&self) -> Vec<String> {
        self.scope.names.iter().map(|(name, _)| name.text.clone()).collect()
    }

    /// A new slot in the frame, and the expression that reads it.
    pub fn local(&mut self, ty: Type, stage: Stage, span: &Span) -> (usize, Expr) {
        let slot = self.scope.slots;
        self.scope.slots += 1;
        (slot, expr::leaf(Kind::Local(slot), ty, stage, span))
    }

    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let names = self.scope.names.len();
        let checked = check(self);
        self.scope.names.truncate(names);
        checked
    }
}
