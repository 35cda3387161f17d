//! From the file as written, and what a run replaces in it, to a checked model.

mod actions;
mod cells;
mod cycles;
mod display;
mod draft;
mod goal;
mod growing;
mod heuristics;
mod interchange;
mod keys;
mod layers;
mod level;
mod loops;
mod maps;
mod maximise;
mod moves;
mod params;
mod path;
mod pattern;
mod pattern_board;
mod pattern_codes;
mod possible;
mod reactions;
mod replacements;
mod rewrite;
mod sets;
mod slide;
mod spellings;
mod starts;
mod survey;
mod symbols;
mod symmetry;
mod unknowns;
mod variables;
mod variation;

use std::sync::Arc;

use indexmap::IndexMap;

pub use replacements::{OpenParam, Replacement, Replacements, SharedBoard};
pub use survey::{Survey, survey};
pub use variation::variation;

use super::cost::Scale;
use super::eval::{Evaluator, Memo};
use super::{Declared, Model, Report, State, Variable};
use crate::lang::check::{Checked, Checker, Definition, Meaning};
use crate::lang::expr::{Expr, Function, Kind, Stage};
use crate::lang::syntax::{Name, Syntax};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::lang::{ConstantCache, SyntaxCache, parse_signature};
use crate::search::stop::Stop;
use crate::source::{Code, Diagnostic, Reported, Reporter, Text};
use crate::spec::{self, Document, Drawing, Formula, Node};

/// What one instance of a batch has parsed or worked out, so that the next need not.
#[derive(Clone, Default)]
pub struct BuildCache {
    parsed: Arc<SyntaxCache>,
    constants: Arc<ConstantCache>,
}

/// Adds to `reporter` every error that does not follow from another.
pub fn build(
    document: &Document,
    default_name: &str,
    replacements: &Replacements,
    reporter: &mut Reporter,
) -> Checked<Model> {
    build_within(document, default_name, replacements, &Stop::default(), None, reporter)
}

/// The same, but it fails once `stop` is due, and so do the model's slow evaluations.
pub fn build_within(
    document: &Document,
    default_name: &str,
    replacements: &Replacements,
    stop: &Stop,
    batch: Option<&BuildCache>,
    reporter: &mut Reporter,
) -> Checked<Model> {
    let mut builder = Builder { stop: stop.clone(), ..Builder::new(document) };
    builder.checker.reporter = std::mem::take(reporter);
    if let Some(BuildCache { parsed, constants }) = batch.cloned() {
        (builder.checker.parsed, builder.checker.constants) = (parsed, Some(constants));
    }
    builder.accept(replacements);
    builder.declare_everything();
    let model = builder.model(default_name, replacements);
    *reporter = builder.checker.reporter;
    model
}

/// How the start of a variable would be drawn, and its cells, whether the file draws or computes it.
pub fn own_start(document: &Document, name: &str) -> Option<(Drawing, Vec<String>)> {
    let index = document.file.state.get_index_of(name)?;
    let mut builder = Builder::new(document);
    builder.declare_everything();
    let variables::Resolved { variable, drawing, .. } = builder.resolved(index).ok()?;
    let cells = builder.start[index].cells();
    let shown = cells.map(|it| builder.checker.symbols.show(&it, variable.ty.of_cell()));
    Some((*drawing, shown.collect()))
}

struct Builder<'a> {
    document: &'a Document,
    checker: Checker,
    /// What replaces each param or start.
    replaced: IndexMap<String, Replacement>,
    open: Option<OpenParam>,
    maps: Vec<params::GridParam>,
    params: Vec<Expr>,
    runtime_params: Vec<i64>,
    /// A bit for each run-time param that a move or `[avoid]` reads.
    fixed_params: u64,
    variables: Vec<variables::Progress>,
    /// The variables being resolved, outermost first.
    resolving: Vec<usize>,
    start: State,
    memo: Memo,
    stop: Stop,
    move_count: usize,
    /// For each `slide` so far, what it moves.
    sliders: Vec<slide::Slider>,
    /// What rules have taken from the start, beyond its shape.
    read_from_start: Vec<Value>,
    /// Which of the file's own levels is asked for, from 0, and the level once it has been read.
    level_number: usize,
    level: Option<level::Drawn>,
    classes: Arc<pattern_board::Classes>,
    pattern_boards: Vec<Arc<pattern_board::PatternBoard>>,
    gathered: reactions::Gathered,
}

impl<'a> Builder<'a> {
    fn new(document: &'a Document) -> Self {
        let count = document.file.state.len();
        Builder {
            document,
            checker: Checker::default(),
            replaced: IndexMap::new(),
            open: None,
            maps: Vec::new(),
            params: Vec::new(),
            runtime_params: Vec::new(),
            fixed_params: 0,
            variables: (0..count).map(|_| variables::Progress::Waiting).collect(),
            resolving: Vec::new(),
            start: vec![Value::Bool(false); count],
            memo: Memo::default(),
            stop: Stop::default(),
            move_count: 0,
            sliders: Vec::new(),
            read_from_start: Vec::new(),
            level_number: 0,
            level: None,
            classes: Arc::default(),
            pattern_boards: Vec::new(),
            gathered: Default::default(),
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
            let value = match file.level.as_ref().filter(|_| name.text == spec::LEVEL) {
                Some(level) => self.level_param(&name, level),
                None => self.param(&name, param),
            };
            let value = match self.open.clone().filter(|it| it.name == name.text) {
                Some(open) => value.and_then(|it| self.opened(&open, &it)),
                None => value,
            };
            self.params.extend(value.clone());
            self.checker.declare(&name, Meaning::Param(value));
        }
        for (text, span) in self.document.set_aside.iter().cloned() {
            self.checker.declare(&Name { text, span }, Meaning::Definition(Err(Reported)));
        }
        for (signature, body) in &file.define {
            self.define(signature, body, root.get("define"));
        }
        self.resolve_variables();
        self.find_pattern_boards();
        self.read_classes();
        self.choose_reacting_board();
        let boards = self.pattern_boards.clone();
        let is_whole = self.checker.reporter.error_count() == 0;
        self.checker.matching = Some(std::rc::Rc::new(move |checker, arguments| {
            match boards.is_empty() && !is_whole {
                true => Err(Reported),
                false => rewrite::matches(checker, &boards, arguments),
            }
        }));
    }

    fn define(&mut self, signature: &str, body: &Formula, table: &Node) {
        let written = Text::decoded(signature, table.key(signature).clone());
        let body = self.parse(body, table.get(signature));
        let Ok(signature) = self.phrase(&written, parse_signature) else { return };
        let (name, parameters) = &*signature;
        let names = parameters.as_deref().unwrap_or_default();
        for (index, again) in names.iter().enumerate() {
            if let Some(first) = names[..index].iter().find(|first| first.text == again.text) {
                let message = format!("two arguments are named `{}`", again.text);
                let error = Diagnostic::new(Code::Duplicate, message).at(&again.span, "this one");
                self.checker.reporter.report(error.at(&first.span, "and this"));
            }
        }
        let definition =
            body.map(|body| Arc::new(Definition { parameters: parameters.clone(), body }));
        self.checker.declare(name, Meaning::Definition(definition));
    }

    fn parse(&mut self, formula: &Formula, node: &Node) -> Checked<Arc<Syntax>> {
        self.parse_text(&formula.0.written(), node)
    }

    fn parse_text(&mut self, text: &str, node: &Node) -> Checked<Arc<Syntax>> {
        self.check(self.checker.parsed.expression(text, &node.span, Text::decoded))
    }

    fn phrase<T: Send + Sync + 'static>(
        &mut self,
        text: &Text,
        parse: fn(&Text) -> Result<T, Diagnostic>,
    ) -> Checked<Arc<T>> {
        self.check(self.checker.parsed.phrase(text, parse))
    }

    fn condition(&mut self, formula: &Formula, node: &Node) -> Checked<Arc<Function>> {
        let syntax = self.parse(formula, node)?;
        self.checker.function(|checker| checker.condition(&syntax))
    }

    fn evaluator(&mut self) -> Evaluator<'_> {
        Evaluator::new(&self.checker.symbols, &self.start, &mut self.memo).until(&self.stop)
    }

    fn variables_so_far(&self) -> Checked<Vec<Variable>> {
        (0..self.variables.len()).map(|index| Ok(self.resolved(index)?.variable.clone())).collect()
    }

    /// The value of an expression at the start.
    fn evaluate(&mut self, function: &Function) -> Checked<Value> {
        let value = self.evaluator().run(function, Vec::new());
        self.check(value)
    }

    /// The value of an expression inside a rule, which must not read the rule's own names.
    fn fixed_value(&mut self, value: &Expr, what: &str) -> Checked<Value> {
        if !value.is_fixed() {
            let error =
                Diagnostic::new(Code::NotConstant, format!("{what} cannot depend on `for`"));
            return self.fail(error.at(&value.span, "this does"));
        }
        let mut frame = super::eval::frame(self.checker.frame_size());
        self.fixed_params |= value.runtime_params;
        let value = self.evaluator().eval(value, &mut frame);
        self.check(value)
    }

    fn model(&mut self, default_name: &str, replacements: &Replacements) -> Checked<Model> {
        let Document { file, root, .. } = self.document;
        self.refuse_moves_beside_unknowns();
        let requirements = self.requirements().and_then(|()| self.fit(replacements));
        let variables = requirements.and_then(|()| self.finish_variables());
        let horizon = self.horizon();
        let rules: Checked<Vec<_>> = all(file
            .moves
            .iter()
            .enumerate()
            .map(|(index, written)| self.rule(index, written, root.get("moves").item(index))));
        let avoid = file.avoid.as_ref().map(|it| {
            let avoid = self.condition(&it.when, root.get("avoid").get("when"))?;
            self.until_stop(avoid, false)
        });
        let goal = self
            .goal(replacements)
            .and_then(|goal| self.or_won(goal))
            .and_then(|goal| self.without_moves_left(goal));
        let stop = self.stop_rule(goal.as_ref().ok().and_then(|it| it.when.as_ref()));
        let reactions = self.reactions(file.moves.len() + usize::from(file.maximise.is_some()));
        let (normalise, mut reactions_in_order) = (self.normalise_rule(), Vec::new());
        let rules = rules.and_then(|moves| {
            let reacting;
            (reacting, reactions_in_order) = reactions?;
            Ok(moves.into_iter().chain(stop?).chain(reacting).chain(normalise?).collect::<Vec<_>>())
        });
        let mut reactions = None;
        let heuristics = self.heuristics();
        let rules = rules.and_then(|mut rules| {
            let avoid = avoid.clone().transpose()?;
            let (Ok(goal), Ok(heuristics)) = (&goal, &heuristics) else { return Err(Reported) };
            let formulas = heuristics.values().filter_map(|it| match it {
                Declared::Formula(function) => Some(function),
                _ => None,
            });
            let functions: Vec<_> = avoid.iter().chain(&goal.when).chain(formulas).collect();
            if self.has_reactions() {
                reactions =
                    Some(self.finish_reactions(reactions_in_order, &rules, &functions, goal)?);
            }
            // A pattern may tell pieces apart in ways that no expression shows.
            if reactions.as_ref().is_none_or(|it| it.board.layers.is_empty()) {
                rules.extend(self.renaming_rule(&rules, &functions, goal)?);
            }
            Ok(rules)
        });
        let scale = rules.as_ref().map_or(Scale::Whole, |rules| self.scale(rules));
        let reports = self.reports(scale);
        self.checker.check_unused_definitions();
        self.warn_of_impossible_symbols();
        let display = self.display(variables.as_deref().unwrap_or_default());

        let variables = variables?;
        let setting = |key: &str, value: &Option<String>| {
            let span = root.get("search").get(key).span.clone();
            value.clone().map(|text| Name { text, span })
        };
        let avoid = avoid.transpose()?;
        if self.checker.tabulates {
            self.fixed_params = u64::MAX;
        }
        let free_params =
            !avoid.iter().fold(self.fixed_params, |all, it| all | it.body.runtime_params);
        let params = self.params.iter().map(|param| match &param.kind {
            Kind::Constant(value) if param.runtime_params & free_params == 0 => Some(value.clone()),
            _ => None,
        });
        Ok(Model {
            params: params.chain(self.read_from_start.drain(..).map(Some)).collect(),
            horizon: horizon?,
            shown_start: self.start.clone(),
            restart: self.start.clone(),
            reactions,
            projection: None,
            stops_at_goal: false,
            runtime_params: std::mem::take(&mut self.runtime_params),
            free_params,
            name: file.name.as_deref().unwrap_or(default_name).to_owned(),
            map: self.map(&variables),
            description: file.description.clone(),
            display: Arc::new(display?),
            height: self.checker.tallest,
            stop: self.stop.clone(),
            variables,
            rules: rules?,
            merges_on_trust: file.normalise.as_ref().is_some_and(|it| it.show == Some(false)),
            avoid,
            goal: goal?,
            scale,
            heuristics: heuristics?,
            reports: reports?,
            default_heuristic: setting("heuristic", &file.search.heuristic),
            default_algorithm: setting("algorithm", &file.search.algorithm),
            symbols: Arc::new(std::mem::take(&mut self.checker.symbols)),
            start: std::mem::take(&mut self.start),
        })
    }

    fn reports(&mut self, scale: Scale) -> Checked<IndexMap<String, Report>> {
        let Document { file, root, .. } = self.document;
        all(file.report.iter().map(|(name, written)| {
            let syntax = match written {
                spec::Report::Formula(formula) => {
                    self.parse(formula, root.get("report").get(name))?
                }
                spec::Report::Moves(names) => {
                    return Ok((name.clone(), Report::Moves(names.join.clone())));
                }
            };
            let function = self.checker.function(|checker| {
                let ty = if scale == Scale::Whole { Type::Int } else { Type::Float };
                let (_, cost) = checker.local(ty, Stage::Varying, &syntax.span);
                checker.bind(Name::new("cost", &syntax.span), Ok(cost));
                checker.expression(&syntax)
            });
            Ok((name.clone(), Report::Formula(function?)))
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

    /// `fits` in `[input]`.
    fn fit(&mut self, replacements: &Replacements) -> Checked<()> {
        let Document { file, root, .. } = self.document;
        let Some(formula) = &file.input.fits else { return Ok(()) };
        let condition = self.condition(formula, root.get("input").get("fits"))?;
        if !replacements.is_by_layout || self.evaluate(&condition)?.is_true() {
            return Ok(());
        }
        let error = Diagnostic::new(Code::Input, "the data fits no layout of the puzzle");
        let error = self.blame_replacements(error);
        self.fail(error.at(&condition.body.span, "read so, it does not meet this"))
    }
}

fn key(table: &Node, name: &str) -> Name {
    Name { text: name.to_owned(), span: table.key(name).clone() }
}

/// Collects results, but goes on to the end after an error, so that the rest are reported.
fn all<T, C: FromIterator<T>>(results: impl Iterator<Item = Checked<T>>) -> Result<C, Reported> {
    results.collect::<Vec<_>>().into_iter().collect()
}
