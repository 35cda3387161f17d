//! `[[moves]]`: each becomes a rule, with the list of its combinations.

use super::draft::Draft;
use super::{Builder, all};
use crate::lang::check::Checked;
use crate::lang::expr::{self, Clause, Expr, Kind, Stage, Statement};
use crate::lang::syntax::Piece;
use crate::lang::types::Type;
use crate::lang::value::{Items, Value};
use crate::lang::{parse_binding, parse_loops, parse_statements, parse_template};
use crate::model::cost::{Scale, ScaleFinder};
use crate::model::eval::{self, GO_ON};
use crate::model::play::negative_cost;
use crate::model::{Prefix, Role, Rule};
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Reported, Span, Text, limits};
use crate::spec::{Lines, Move, Node, Scalar};

const KINDS: [&str; 3] = ["rewrite", "slide", "cycles"];
/// The keys that only some kinds of move take.
const KEYS_OF_KINDS: [(&str, &[&str]); 8] = [
    ("on", &KINDS),
    ("directions", &["rewrite", "slide"]),
    ("pieces", &["slide"]),
    ("walls", &["slide"]),
    ("axis", &["slide"]),
    ("interchangeable", &["slide"]),
    ("inverse", &["cycles"]),
    ("powers", &["cycles"]),
];

fn runtime_params_in(statements: &[Statement]) -> u64 {
    let each = statements.iter().map(|statement| match statement {
        Statement::Write(write) => {
            write.value.runtime_params | write.place.as_ref().map_or(0, |it| it.runtime_params)
        }
        Statement::Block(header, body) => header.operand().runtime_params | runtime_params_in(body),
    });
    each.fold(0, |all, runtime_params| all | runtime_params)
}

fn lines(lines: &Option<Lines>, node: &Node) -> Vec<Text> {
    lines.as_ref().map_or(Vec::new(), |lines| lines.texts(node))
}

impl Builder<'_> {
    pub(super) fn rule(&mut self, index: usize, written: &Move, node: &Node) -> Checked<Rule> {
        self.new_rule(Role::Move, node, |this| this.rule_parts(index, written, node))
    }

    pub(super) fn normalise_rule(&mut self) -> Checked<Option<Rule>> {
        let (Some(written), node) =
            (&self.document.file.normalise, self.document.root.get("normalise"))
        else {
            return Ok(None);
        };
        let role = if written.show == Some(false) { Role::Unshown } else { Role::Shown };
        let parts = |this: &mut Self| {
            let statements = this.statements(&written.statements.texts(node.get("do")))?;
            Ok((Draft { statements, ..Draft::default() }, expr::integer(0, &node.span), Vec::new()))
        };
        self.new_rule(role, node, parts).map(Some)
    }

    fn statements(&mut self, texts: &[Text]) -> Checked<Vec<Statement>> {
        let each = texts.iter().map(|text| {
            let statements = self.phrase(text, parse_statements)?;
            self.checker.statements(&statements)
        });
        Ok(all::<_, Vec<_>>(each)?.concat())
    }

    /// A rule from its draft, its cost and its name, which are checked in a frame of their own.
    pub(super) fn new_rule(
        &mut self,
        role: Role,
        node: &Node,
        parts: impl FnOnce(&mut Self) -> Checked<(Draft, Expr, Vec<Piece<Expr>>)>,
    ) -> Checked<Rule> {
        let outer = self.checker.enter_frame();
        let parts = parts(self);
        let frame_size = self.checker.leave_frame(outer);
        let (
            Draft { clauses, parameters, guard, statements, path, strips, first_list, .. },
            cost,
            name,
        ) = parts?;
        let read = clauses.iter().map(Clause::operand).chain(&guard).chain([&cost]);
        self.fixed_params |=
            read.fold(runtime_params_in(&statements), |all, expr| all | expr.runtime_params);
        let mut rule = Rule {
            role,
            span: node.span.clone(),
            frame_size,
            parameters,
            arguments: Vec::new(),
            move_count: 0,
            prefix: None,
            guard,
            statements,
            cost,
            name,
            path,
            strips,
        };
        self.enumerate(&mut rule, &clauses, &node.get("for").span)?;
        rule.prefix = first_list
            .map(|(length, longest)| Prefix { length, stride: rule.move_count / longest });
        Ok(rule)
    }

    fn rule_parts(
        &mut self,
        index: usize,
        written: &Move,
        node: &Node,
    ) -> Checked<(Draft, Expr, Vec<Piece<Expr>>)> {
        let mut draft = Draft::default();
        let loops = match &written.for_each {
            Some(text) => self.phrase(&node.get("for").text(text), parse_loops)?,
            None => Default::default(),
        };
        let mut status = match self.add_loops(&mut draft, &loops) {
            Ok(false) => {
                draft.clauses.push(Clause::If(expr::boolean(false, &node.span)));
                return Ok((draft, expr::integer(0, &node.span), Vec::new()));
            }
            status => status.map(drop),
        };
        status = status.and(self.check_keys(written, node));
        if let Some(pattern) = &written.rewrite {
            status = status.and(self.rewrite(&mut draft, pattern, written, node)?);
        } else if let Some(kind) = written.slide {
            self.slide(&mut draft, kind, written, node)?;
        } else if let Some(cycles) = &written.cycles {
            self.cycles(&mut draft, cycles, written, node)?;
        }
        for text in lines(&written.bindings, node.get("let")) {
            let (target, value) = &*self.phrase(&text, parse_binding)?;
            let value = self.checker.expression(value);
            status = status.and(self.checker.unpack(target, value));
        }
        let when = written.when.as_ref().map(|when| {
            let when = self.parse(when, node.get("when"))?;
            self.checker.condition(&when)
        });
        let statements = self.statements(&lines(&written.statements, node.get("do")));
        let cost = match self.document.file.maximise {
            Some(_) => self.scored(&mut draft, written, node),
            None => self.cost(written, node),
        };
        let name = written.name.as_ref().map(|name| self.template(&node.get("name").text(name)));
        draft.path = written.path.as_ref().map(|it| self.path(it, node.get("path"))).transpose()?;
        let has_more = when.is_some() || written.statements.is_some() || !loops.is_empty();
        draft.strips.take_if(|_| has_more || self.document.file.maximise.is_some());
        draft.guard.extend(when.transpose()?);
        draft.statements.extend(statements?);
        let mut name = name.transpose()?.unwrap_or(std::mem::take(&mut draft.default_name));
        if name.is_empty() && !draft.bindings.is_empty() {
            name = draft.name_by_bindings(index, &node.span);
        }
        name.extend(draft.name_suffix.take().map(Piece::Hole));
        status.and(Ok((draft, cost?, name)))
    }

    /// Gives the rule `count` versions, and the expression that reads the number of one.
    pub(super) fn add_versions(
        &mut self,
        draft: &mut Draft,
        count: usize,
        span: &Span,
    ) -> Checked<Expr> {
        let numbers = Value::seq(Items::Range { first: 0, step: 1, len: count }, None);
        let (clause, number) = self
            .checker
            .unnamed_loop(expr::constant(numbers, Type::list(Type::Int), span), span)?;
        draft.add_clause(Some("#"), clause);
        Ok(number)
    }

    /// The one of these values that belongs to the version with this `number`.
    pub(super) fn by_version(
        &mut self,
        number: &Expr,
        values: impl Iterator<Item = Value>,
        ty: Type,
    ) -> Checked<Expr> {
        let all = expr::constant(Value::list(values.collect()), Type::list(ty), &number.span);
        self.checker.index(&all, number, &number.span)
    }

    fn check_keys(&mut self, written: &Move, node: &Node) -> Checked<()> {
        let kinds: Vec<_> = KINDS.into_iter().filter(|kind| node.find(kind).is_some()).collect();
        if let [first, second, ..] = kinds[..] {
            let error = Diagnostic::new(
                Code::Duplicate,
                format!("a move cannot have both `{first}` and `{second}`"),
            );
            return self.fail(
                error
                    .at(node.key(second), "this")
                    .at(node.key(first), "and this")
                    .help("give each its own `[[moves]]`"),
            );
        }
        let is_out_of_place = |(key, owners): &(&str, &[&str])| {
            node.find(key).is_some() && !owners.iter().any(|it| kinds.contains(it))
        };
        if let Some((key, owners)) = KEYS_OF_KINDS.into_iter().find(is_out_of_place) {
            let error = Diagnostic::new(
                Code::MissingKey,
                format!("`{key}` needs a `{}`", owners.join("` or a `")),
            )
            .at(node.key(key), "this move has none");
            return self.fail(if key == "directions" {
                error.help("to loop over directions, write `for = \"d in orthogonal\"`")
            } else {
                error
            });
        }
        if written.score.is_some() && self.document.file.maximise.is_none() {
            let error = Diagnostic::new(Code::MissingKey, "`score` needs `[maximise]`")
                .at(node.key("score"), "the file has none");
            return self.fail(error.help(
                "add `[maximise]`, with the most moves that a solution may have as `moves`",
            ));
        }
        if !kinds.is_empty() {
            return Ok(());
        }
        // A misspelt key has its own error, and was probably this.
        match written.statements {
            None if self.document.has_strays => Err(Reported),
            None => self.fail(
                Diagnostic::new(Code::MissingKey, "this move does nothing")
                    .at(&node.span, "it has no `do`, `rewrite`, `slide` or `cycles`")
                    .help("say what changes, as in `do = \"x += 1\"`"),
            ),
            Some(_) => Ok(()),
        }
    }

    fn cost(&mut self, written: &Move, node: &Node) -> Checked<Expr> {
        let Some(cost) = &written.cost else { return Ok(expr::integer(1, &node.span)) };
        let number = match cost.0 {
            Scalar::Integer(whole) => whole as f64,
            Scalar::Float(fraction) => fraction,
            _ => 0.0,
        };
        if number < 0.0 {
            return self.fail(negative_cost(&Value::Float(number), &node.get("cost").span));
        }
        let cost = self.parse(cost, node.get("cost"))?;
        let cost = self.checker.number(&cost, "a cost")?;
        match (&cost.kind, &cost.ty) {
            (&Kind::Constant(Value::Float(whole)), _) if whole.fract() == 0.0 => {
                Ok(expr::integer(whole as i64, &cost.span))
            }
            (Kind::Constant(Value::Float(f64::INFINITY)), _) => self.fail(
                Diagnostic::new(Code::WrongValue, "a move cannot cost `inf`")
                    .at(&cost.span, "here")
                    .help("rule the move out with `when`"),
            ),
            (_, Type::IntOrInf) => Ok(self.checker.convert(&cost, &Type::Int)),
            _ => Ok(cost),
        }
    }

    pub(super) fn template(&mut self, text: &Text) -> Checked<Vec<Piece<Expr>>> {
        let pieces = self.phrase(text, parse_template)?;
        all(pieces.iter().map(|piece| match piece {
            Piece::Text(text) => Ok(Piece::Text(text.clone())),
            Piece::Hole(hole) => self.checker.expression(hole).map(Piece::Hole),
            Piece::Joined(list) => self.checker.expression(list).map(Piece::Joined),
        }))
    }

    fn enumerate(&mut self, rule: &mut Rule, clauses: &[Clause], span: &Span) -> Checked<()> {
        let too_many = || {
            let message =
                format!("a puzzle has a limit of {} move combinations", grouped(limits::MOVES));
            Diagnostic::new(Code::Limit, message).at(span, "this goes past it")
        };
        let allowed = limits::MOVES - self.move_count;
        let mut frame = eval::frame(rule.frame_size);
        let result = self.evaluator().each(clauses, &mut frame, &mut |_, frame| {
            if rule.move_count == allowed {
                return Err(too_many());
            }
            rule.move_count += 1;
            rule.arguments.extend(rule.parameters.iter().map(|it| frame[it.slot].clone()));
            GO_ON
        });
        let is_too_long = |fault: &Diagnostic| {
            fault.kind() == Code::Limit
                && clauses.iter().any(|it| fault.place() == Some(&it.operand().span))
        };
        let _complete = self
            .check(result.map_err(|fault| if is_too_long(&fault) { too_many() } else { fault }))?;
        self.move_count += rule.move_count;
        Ok(())
    }

    pub(super) fn scale(&mut self, rules: &[Rule]) -> Scale {
        if rules.iter().all(|rule| rule.cost.ty != Type::Float) {
            return Scale::Whole;
        }
        let mut finder = ScaleFinder::default();
        for rule in rules {
            if rule.cost.ty != Type::Float {
                // Whatever a whole cost comes to, it is a multiple of one.
                finder.add(1.0);
                continue;
            }
            if rule.cost.stage != Stage::Constant {
                finder.add_unknown();
                continue;
            }
            let (mut evaluator, mut frame) = (self.evaluator(), eval::frame(rule.frame_size));
            for index in 0..rule.move_count {
                rule.bind(index, &mut frame);
                match evaluator.eval(&rule.cost, &mut frame) {
                    Ok(cost) => finder.add(cost.float()),
                    // Any other fault may be one that the guard rules out.
                    Err(fault) if fault.kind() == Code::Limit => finder.add_unknown(),
                    Err(_) => {}
                }
            }
        }
        finder.scale()
    }
}
