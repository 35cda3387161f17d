//! `[[moves]]`: each becomes a rule, with the list of its combinations.

use super::draft::{Draft, texts};
use super::pattern::Pattern;

use super::rewrite::{Scan, any_match, as_directions, is_present, lower, usual_directions};
use super::{Builder, all};
use crate::lang::check::{Checked, ORTHOGONAL};
use crate::lang::expr::{self, Clause, Expr, Kind, Stage, Statement};
use crate::lang::syntax::{self, Piece};
use crate::lang::types::Type;
use crate::lang::value::{Items, Value};
use crate::lang::{parse_binding, parse_loops, parse_statements, parse_template};
use crate::model::cost::{Scale, ScaleFinder};
use crate::model::eval::{self, GO_ON};
use crate::model::play::negative_cost;
use crate::model::{Prefix, Role, Rule};
use crate::reactions::Changes;
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Reported, Span, Text, limits};
use crate::spec::{Move, Node, Scalar};

const KINDS: [&str; 4] = ["rewrite", "slide", "cycles", "match"];
/// The keys that only some kinds of move take.
const KEYS_OF_KINDS: [(&str, &[&str]); 8] = [
    ("on", &["rewrite", "slide", "cycles"]),
    ("directions", &["rewrite", "slide"]),
    ("pieces", &["slide"]),
    ("walls", &["slide"]),
    ("axis", &["slide"]),
    ("interchangeable", &["slide"]),
    ("inverse", &["cycles"]),
    ("powers", &["cycles"]),
];

impl Builder<'_> {
    pub(super) fn rule(&mut self, index: usize, written: &Move, node: &Node) -> Checked<Rule> {
        let rule = self.new_rule(Role::Move, node, |this| this.rule_parts(index, written, node))?;
        Ok(Rule { may_idle: self.has_reactions(), ..rule })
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
            let guard =
                Vec::from_iter(this.has_stopped(&node.span).map(|it| expr::not(&it, &node.span)));
            Ok((
                Draft { guard, statements, ..Draft::default() },
                expr::integer(0, &node.span),
                Vec::new(),
            ))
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
            Draft {
                clauses,
                parameters,
                guard,
                statements,
                path,
                strips,
                first_list,
                rewrites,
                ..
            },
            cost,
            name,
        ) = parts?;
        let mut read =
            Vec::from_iter(clauses.iter().map(Clause::operand).chain(&guard).chain([&cost]));
        let mut changes = Changes { rewrites: rewrites.1, assigned: Vec::new() };
        for (nth, statement) in statements.iter().enumerate() {
            statement.visit(&mut |it| read.push(it), &mut |write| {
                let layer = self
                    .gathered
                    .board
                    .iter()
                    .flat_map(|it| &it.layers)
                    .position(|it| it.index == write.variable);
                changes
                    .assigned
                    .extend(layer.filter(|it| nth >= rewrites.0 && !changes.assigned.contains(it)));
            });
        }
        self.fixed_params |= read.iter().fold(0, |all, expr| all | expr.runtime_params);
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
            may_idle: role == Role::Reaction,
            changes,
        };
        self.enumerate(&mut rule, &clauses, &node.get("for").span)?;
        rule.prefix = first_list
            .map(|(length, longest)| Prefix { length, stride: rule.move_count / longest });
        Ok(rule)
    }

    /// The names that a rule's `for` binds.
    pub(super) fn loop_names(&mut self, written: &Move, node: &Node) -> Checked<Vec<String>> {
        let loops =
            written.for_each.as_ref().map(|it| self.phrase(&node.get("for").text(it), parse_loops));
        let loops = loops.transpose()?.unwrap_or_default();
        Ok(loops.iter().flat_map(syntax::Clause::names).map(|it| it.text.clone()).collect())
    }

    /// All that a move and a reaction have in common. `None` if a loop is over `[]`. The outer
    /// error means that not even the names are known, so the rest cannot be checked.
    fn conditions_and_statements(
        &mut self,
        draft: &mut Draft,
        written: &Move,
        node: &Node,
        check_keys: impl FnOnce(&mut Self) -> Checked<()>,
    ) -> Checked<Option<Checked<()>>> {
        let loops = match &written.for_each {
            Some(text) => self.phrase(&node.get("for").text(text), parse_loops)?,
            None => Default::default(),
        };
        let mut status = match self.add_loops(draft, &loops) {
            Ok(false) => {
                draft.clauses.push(Clause::If(expr::boolean(false, &node.span)));
                return Ok(None);
            }
            status => status.map(drop),
        };
        status = status.and(check_keys(self));
        if written.everywhere {
            self.everywhere(draft, written, node)?;
        } else if written.rewrite.is_some() || written.pattern.is_some() {
            status = status.and(self.rewrite(draft, written, node)?);
        } else if let Some(kind) = written.slide {
            self.slide(draft, kind, written, node)?;
        } else if let Some(cycles) = &written.cycles {
            self.cycles(draft, cycles, written, node)?;
        }
        for text in texts(&written.unless, node.get("unless")) {
            let absent = self.is_absent(&text, written, node);
            status = status.and(absent.map(|it| draft.guard.push(it)));
        }
        for text in texts(&written.bindings, node.get("let")) {
            let (target, value) = &*self.phrase(&text, parse_binding)?;
            let value = self.checker.expression(value);
            status = status.and(self.checker.unpack(target, value));
        }
        let when = written.when.as_ref().map(|when| {
            let when = self.parse(when, node.get("when"))?;
            self.checker.condition(&when)
        });
        let statements = self.statements(&texts(&written.statements, node.get("do")));
        let has_more =
            ["when", "do", "unless"].iter().any(|it| node.find(it).is_some()) || !loops.is_empty();
        draft
            .strips
            .take_if(|_| has_more || self.document.file.maximise.is_some() || self.has_reactions());
        Ok(Some(when.transpose().and_then(|when| {
            draft.guard.extend(when);
            draft.statements.extend(statements?);
            status
        })))
    }

    fn rewrite(&mut self, draft: &mut Draft, written: &Move, node: &Node) -> Checked<Checked<()>> {
        let (key, lines) = if written.rewrite.is_some() {
            ("rewrite", &written.rewrite)
        } else {
            ("match", &written.pattern)
        };
        let (texts, board) =
            (texts(lines, node.get(key)), self.pattern_board(written.on.as_deref(), node, key)?);
        let Some(text) =
            texts.get(draft.pattern).filter(|_| texts.len() == 1 || draft.direction.is_some())
        else {
            let error =
                Diagnostic::new(Code::Rewrite, format!("this needs one pattern for its `{key}`"));
            let error = error.at(&node.get(key).span, format!("these are {}", texts.len()));
            return self.fail(error.help("give each its own `[[moves]]`"));
        };
        let outer = self.loop_names(written, node)?;
        let (pattern, status) =
            Pattern::read(text, key == "rewrite", &board, &outer, &mut self.checker)?;
        let directions = match draft.direction {
            Some(only) => Ok(expr::directions(&[only], &pattern.span)),
            None => self.directions_of(&pattern, written, node),
        };
        let known =
            directions.as_ref().ok().and_then(|it| self.known_rewrites(&board, &pattern, it));
        let by_columns = draft.direction.is_some_and(|it| it.1 == 0);
        let scan = Scan { directions, places: None, by_columns, gives_names: true };
        let lowered = lower(&mut self.checker, draft, &board, &pattern, scan)?;
        draft.rewrites =
            known.map_or_else(Default::default, |known| (draft.statements.len(), known));
        Ok(status.and(lowered))
    }

    fn is_absent(&mut self, text: &Text, written: &Move, node: &Node) -> Checked<Expr> {
        let board = self.pattern_board(written.on.as_deref(), node, "unless")?;
        let (pattern, status) =
            Pattern::read(text, false, &board, &self.checker.bound_names(), &mut self.checker)?;
        let directions = status.map(|()| usual_directions(&pattern, false));
        let scan = Scan { directions, places: None, by_columns: false, gives_names: false };
        Ok(expr::not(&is_present(&mut self.checker, &board, &pattern, scan)?, &pattern.span))
    }

    pub(super) fn directions_of(
        &mut self,
        pattern: &Pattern,
        written: &Move,
        node: &Node,
    ) -> Checked<Expr> {
        if written.directions.is_some() {
            return self.directions(written, node);
        }
        let mut words = Default::default();
        node.add_words(&mut words);
        Ok(usual_directions(pattern, words.contains("dir")))
    }

    pub(super) fn directions(&mut self, written: &Move, node: &Node) -> Checked<Expr> {
        let Some(text) = &written.directions else {
            return Ok(expr::directions(&ORTHOGONAL, &node.span));
        };
        let syntax = self.parse_text(text, node.get("directions"))?;
        let directions = self.checker.expression(&syntax)?;
        as_directions(&mut self.checker, directions)
    }

    pub(super) fn reaction_parts(
        &mut self,
        mut draft: Draft,
        written: &Move,
        node: &Node,
    ) -> Checked<(Draft, Expr, Vec<Piece<Expr>>)> {
        let span = &node.span;
        self.conditions_and_statements(&mut draft, written, node, |_| Ok(()))?.transpose()?;
        if draft.is_together {
            // One rule does it all, and its statements read the state before any of them.
            let headers =
                draft.clauses.iter().cloned().chain(draft.guard.iter().cloned().map(Clause::If));
            let statements = headers
                .rev()
                .fold(draft.statements, |body, header| vec![Statement::Block(header, body)]);
            let is_known = draft.rewrites.0 > 0 && written.statements.is_none();
            let rewrites = (if is_known { statements.len() } else { 0 }, draft.rewrites.1);
            draft = Draft {
                guard: vec![any_match(draft.clauses, draft.guard, span)],
                statements,
                rewrites,
                ..Draft::default()
            };
        }
        Ok((draft, expr::integer(0, span), Vec::new()))
    }

    fn rule_parts(
        &mut self,
        index: usize,
        written: &Move,
        node: &Node,
    ) -> Checked<(Draft, Expr, Vec<Piece<Expr>>)> {
        let mut draft = Draft::default();
        let check_keys = |this: &mut Self| this.check_keys(written, node);
        let Some(status) = self.conditions_and_statements(&mut draft, written, node, check_keys)?
        else {
            return Ok((draft, expr::integer(0, &node.span), Vec::new()));
        };
        if let Some(won) = self.won() {
            let span = &self.resolved(won)?.variable.name.span;
            draft.guard.insert(0, expr::not(&self.checker.stored(won, Type::Bool, span), span));
        }
        let cost = match self.document.file.maximise {
            Some(_) => self.scored(&mut draft, written, node),
            None => self.cost(written, node),
        };
        let name = written.name.as_ref().map(|name| self.template(&node.get("name").text(name)));
        draft.path = written.path.as_ref().map(|it| self.path(it, node.get("path"))).transpose()?;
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
            let is_pattern = kinds.contains(&"match") || *key == "on" && written.unless.is_some();
            let has_owner =
                owners.iter().any(|it| kinds.contains(it) || *it == "rewrite" && is_pattern);
            node.find(key).is_some() && !has_owner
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
        // A move may be only to wait for the reactions.
        if kinds.iter().any(|it| *it != "match") || self.has_reactions() {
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
