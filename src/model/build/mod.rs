//! From the file as written, and what a run replaces in it, to a checked model.

mod cells;
mod goal;
mod heuristics;
mod moves;
mod params;
mod replacements;
mod rewrite;
mod variables;

use std::sync::Arc;

use indexmap::IndexMap;

pub use replacements::{Drawing, Replacement, Replacements};

use super::cost::Scale;
use super::eval::{Evaluator, Memo};
use super::{Model, State};
use crate::lang::check::{Checked, Checker, Definition, Meaning};
use crate::lang::expr::{Expr, Function, Kind, Stage};
use crate::lang::syntax::{Name, Syntax};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::lang::{parse_expression, parse_signature};
use crate::source::{Code, Diagnostic, Reported, Reporter, Text};
use crate::spec::{Document, Formula, Node};

/// Adds to `reporter` every error that does not follow from another.
pub fn build(
    document: &Document,
    default_name: &str,
    replacements: &Replacements,
    reporter: &mut Reporter,
) -> Checked<Model> {
    let mut builder = Builder::new(document);
    builder.checker.reporter = std::mem::take(reporter);
    builder.accept(replacements);
    builder.declare_everything();
    let model = builder.model(default_name, replacements);
    *reporter = builder.checker.reporter;
    model
}

struct Builder<'a> {
    document: &'a Document,
    checker: Checker,
    /// What replaces each param or start.
    replaced: IndexMap<String, Replacement>,
    maps: Vec<params::GridParam>,
    params: Vec<Expr>,
    givens: Vec<i64>,
    /// A bit for each given that a move or `[avoid]` reads.
    fixed_givens: u64,
    variables: Vec<variables::Progress>,
    /// The variables being resolved, outermost first.
    resolving: Vec<usize>,
    start: State,
    constants: Memo,
    move_count: usize,
}

impl<'a> Builder<'a> {
    fn new(document: &'a Document) -> Self {
        let count = document.file.state.len();
        Builder {
            document,
            checker: Checker::default(),
            replaced: IndexMap::new(),
            maps: Vec::new(),
            params: Vec::new(),
            givens: Vec::new(),
            fixed_givens: 0,
            variables: (0..count).map(|_| variables::Progress::Waiting).collect(),
            resolving: Vec::new(),
            start: vec![Value::Bool(false); count],
            constants: Memo::default(),
            move_count: 0,
        }
    }

    fn fail<T>(&mut self, error: Diagnostic) -> Checked<T> {
        self.checker.fail(error)
    }

    fn check<T>(&mut self, result: Result<T, Diagnostic>) -> Checked<T> {
        self.checker.reporter.check(result)
    }

    fn declare_everything(&mut self) {
        let Document { file, root, .. } = self.document;
        for (index, name) in file.state.keys().enumerate() {
            self.checker.declare(&key(root.get("state"), name), Meaning::Variable(index, None));
        }
        for (name, param) in &file.params {
            let name = key(root.get("params"), name);
            let value = self.param(&name, param);
            self.params.extend(value.clone());
            self.checker.declare(&name, Meaning::Param(value));
        }
        for (signature, body) in &file.define {
            self.define(signature, body, root.get("define"));
        }
        self.resolve_variables();
    }

    fn define(&mut self, signature: &str, body: &Formula, table: &Node) {
        let written = Text::decoded(signature, table.key(signature).clone());
        let body = self.parse(body, table.get(signature));
        let Ok((name, parameters)) = self.check(parse_signature(&written)) else { return };
        let names = parameters.as_deref().unwrap_or_default();
        for (index, again) in names.iter().enumerate() {
            if let Some(first) = names[..index].iter().find(|first| first.text == again.text) {
                let message = format!("two arguments are named `{}`", again.text);
                let error = Diagnostic::new(Code::Duplicate, message).at(&again.span, "this one");
                self.checker.reporter.report(error.at(&first.span, "and this"));
            }
        }
        let definition = body.map(|body| Arc::new(Definition { parameters, body }));
        self.checker.declare(&name, Meaning::Definition(definition));
    }

    fn parse(&mut self, formula: &Formula, node: &Node) -> Checked<Syntax> {
        self.check(parse_expression(&node.text(&formula.0.written())))
    }

    fn condition(&mut self, formula: &Formula, node: &Node) -> Checked<Arc<Function>> {
        let syntax = self.parse(formula, node)?;
        self.checker.function(|checker| checker.condition(&syntax))
    }

    fn evaluator(&mut self) -> Evaluator<'_> {
        Evaluator::new(&self.checker.symbols, &self.start, &mut self.constants)
    }

    /// The value of an expression at the start.
    fn evaluate(&mut self, function: &Function) -> Checked<Value> {
        let value = self.evaluator().run(function, Vec::new());
        self.check(value)
    }

    fn model(&mut self, default_name: &str, replacements: &Replacements) -> Checked<Model> {
        let Document { file, root, .. } = self.document;
        let requirements = self.requirements();
        let variables = requirements.and_then(|()| self.finish_variables());
        let rules: Checked<Vec<_>> = all(file
            .moves
            .iter()
            .enumerate()
            .map(|(index, written)| self.rule(written, root.get("moves").item(index))));
        let avoid =
            file.avoid.as_ref().map(|it| self.condition(&it.when, root.get("avoid").get("when")));
        let goal = self.goal(replacements);
        let scale = rules.as_ref().map_or(Scale::Whole, |rules| self.scale(rules));
        let heuristics = self.heuristics();
        let reports = self.named(&file.report, root.get("report"), |checker, syntax| {
            let ty = if scale == Scale::Whole { Type::Int } else { Type::Float };
            let (_, cost) = checker.local(ty, Stage::Varying, &syntax.span);
            checker.bind("cost", Ok(cost));
            checker.expression(syntax)
        });
        self.checker.check_unused_definitions();
        self.warn_of_impossible_symbols();

        let variables = variables?;
        let setting = |key: &str, value: &Option<String>| {
            let span = root.get("search").get(key).span.clone();
            value.clone().map(|text| Name { text, span })
        };
        let avoid = avoid.transpose()?;
        let free_givens = !avoid.iter().fold(self.fixed_givens, |all, it| all | it.body.givens);
        let params = self.params.iter().map(|param| match &param.kind {
            Kind::Constant(value) if param.givens & free_givens == 0 => Some(value.clone()),
            _ => None,
        });
        Ok(Model {
            params: params.collect(),
            givens: std::mem::take(&mut self.givens),
            free_givens,
            name: file.name.as_deref().unwrap_or(default_name).to_owned(),
            map: self.map(&variables),
            variables,
            rules: rules?,
            avoid,
            goal: goal?,
            scale,
            heuristics: heuristics?,
            reports: reports?,
            default_heuristic: setting("heuristic", &file.search.heuristic),
            default_algorithm: setting("algorithm", &file.search.algorithm),
            symbols: std::mem::take(&mut self.checker.symbols),
            start: std::mem::take(&mut self.start),
        })
    }

    fn named(
        &mut self,
        formulas: &IndexMap<String, Formula>,
        table: &Node,
        check: impl Fn(&mut Checker, &Syntax) -> Checked<Expr>,
    ) -> Checked<IndexMap<String, Arc<Function>>> {
        all(formulas.iter().map(|(name, formula)| {
            let syntax = self.parse(formula, table.get(name))?;
            Ok((name.clone(), self.checker.function(|checker| check(checker, &syntax))?))
        }))
    }

    /// A requirement may protect those after it, so only the first to fail is reported.
    fn requirements(&mut self) -> Checked<()> {
        let Document { file, root, .. } = self.document;
        let conditions: Vec<_> = all(file.require.iter().enumerate().map(|(index, require)| {
            self.condition(&require.that, root.get("require").item(index).get("that"))
        }))?;
        for (require, condition) in file.require.iter().zip(conditions) {
            if !self.evaluate(&condition)?.is_true() {
                let message = require.message.as_deref().unwrap_or("the start fails a requirement");
                let error = self.blame_replacements(Diagnostic::new(Code::Requirement, message));
                return self
                    .fail(error.at(&condition.body.span, "this does not hold at the start"));
            }
        }
        Ok(())
    }
}

fn key(table: &Node, name: &str) -> Name {
    Name { text: name.to_owned(), span: table.key(name).clone() }
}

/// Collects results, but goes on to the end after an error, so that the rest are reported.
fn all<T, C: FromIterator<T>>(results: impl Iterator<Item = Checked<T>>) -> Result<C, Reported> {
    results.collect::<Vec<_>>().into_iter().collect()
}
