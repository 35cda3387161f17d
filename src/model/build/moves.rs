//! `[[moves]]`: each becomes a rule, with the list of its combinations.

use super::{Builder, all};
use crate::lang::check::Checked;
use crate::lang::expr::{self, Clause, Expr, Kind, Stage, Statement};
use crate::lang::syntax::{self, Piece};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::lang::{parse_binding, parse_loops, parse_statements, parse_template};
use crate::model::cost::{Scale, UNKNOWN_SHORTFALL};
use crate::model::eval::{self, GO_ON};
use crate::model::play::negative_cost;
use crate::model::{Parameter, Rule};
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Reported, Span, Text, limits};
use crate::spec::{Lines, Move, Node, Scalar};

/// A rule whose parts are being gathered.
#[derive(Default)]
pub struct Draft {
    /// The loops and filters that give its combinations.
    pub clauses: Vec<Clause>,
    pub parameters: Vec<Parameter>,
    pub guard: Vec<Expr>,
    pub statements: Vec<Statement>,
}

impl Draft {
    pub fn add_clause(&mut self, name: Option<&str>, clause: Clause) {
        if let (Some(name), Clause::For { slot, source }) = (name, &clause) {
            let ty = source.ty.of_cell().clone();
            self.parameters.push(Parameter { name: name.to_owned(), slot: *slot, ty });
        }
        self.clauses.push(clause);
    }
}

fn givens_in(statements: &[Statement]) -> u64 {
    let each = statements.iter().map(|statement| match statement {
        Statement::Write(write) => {
            write.value.givens | write.place.as_ref().map_or(0, |it| it.givens)
        }
        Statement::Block(header, body) => header.operand().givens | givens_in(body),
    });
    each.fold(0, |all, givens| all | givens)
}

fn lines(lines: &Option<Lines>, node: &Node) -> Vec<Text> {
    let lines = match lines {
        None => &[],
        Some(Lines::One(line)) => std::slice::from_ref(line),
        Some(Lines::Many(lines)) => &lines[..],
    };
    lines.iter().enumerate().map(|(index, line)| node.item(index).text(line)).collect()
}

impl Builder<'_> {
    pub(super) fn rule(&mut self, written: &Move, node: &Node) -> Checked<Rule> {
        let outer = self.checker.enter_frame();
        let parts = self.rule_parts(written, node);
        let frame_size = self.checker.leave_frame(outer);
        let (Draft { clauses, parameters, guard, statements }, cost, name) = parts?;
        let read = clauses.iter().map(Clause::operand).chain(&guard).chain([&cost]);
        self.fixed_givens |= read.fold(givens_in(&statements), |all, expr| all | expr.givens);
        let mut rule = Rule {
            span: node.span.clone(),
            frame_size,
            parameters,
            arguments: Vec::new(),
            move_count: 0,
            guard,
            statements,
            cost,
            name,
        };
        self.enumerate(&mut rule, &clauses, &node.get("for").span)?;
        Ok(rule)
    }

    fn rule_parts(
        &mut self,
        written: &Move,
        node: &Node,
    ) -> Checked<(Draft, Expr, Vec<Piece<Expr>>)> {
        let mut draft = Draft::default();
        let loops = match &written.for_each {
            Some(text) => self.check(parse_loops(&node.get("for").text(text)))?,
            None => Vec::new(),
        };
        let mut status = match self.checker.clauses(&loops).transpose() {
            Some(clauses) => {
                clauses.and_then(|clauses| self.add_loops(&mut draft, &loops, clauses))
            }
            None => {
                draft.clauses.push(Clause::If(expr::boolean(false, &node.span)));
                return Ok((draft, expr::integer(0, &node.span), Vec::new()));
            }
        };
        status = status.and(self.check_keys(written, node));
        if let Some(pattern) = &written.rewrite {
            status = status.and(self.rewrite(&mut draft, pattern, written, node)?);
        }
        for text in lines(&written.bindings, node.get("let")) {
            let (name, value) = self.check(parse_binding(&text))?;
            let value = self.checker.expression(&value);
            status = status.and(value.clone().map(drop));
            self.checker.bind(&name.text, value);
        }
        let when = written.when.as_ref().map(|when| {
            let when = self.parse(when, node.get("when"))?;
            self.checker.condition(&when)
        });
        let statements: Checked<Vec<_>> =
            all(lines(&written.statements, node.get("do")).iter().map(|text| {
                let statements = self.check(parse_statements(text))?;
                self.checker.statements(&statements)
            }));
        let cost = self.cost(written, node);
        let name = written.name.as_ref().map(|name| self.template(&node.get("name").text(name)));

        draft.guard.extend(when.transpose()?);
        draft.statements.extend(statements?.concat());
        status.and(Ok((draft, cost?, name.transpose()?.unwrap_or_default())))
    }

    fn add_loops(
        &mut self,
        draft: &mut Draft,
        written: &[syntax::Clause],
        clauses: Vec<Clause>,
    ) -> Checked<()> {
        for (written, clause) in written.iter().zip(clauses) {
            self.checker.constant(clause.operand(), "`for`")?;
            let name = match written {
                syntax::Clause::For(name, _) => Some(name.text.as_str()),
                syntax::Clause::If(_) => None,
            };
            draft.add_clause(name, clause);
        }
        Ok(())
    }

    fn check_keys(&mut self, written: &Move, node: &Node) -> Checked<()> {
        if written.rewrite.is_some() {
            return Ok(());
        }
        let for_rewrite = [("on", &written.on), ("directions", &written.directions)];
        if let Some((key, _)) = for_rewrite.iter().find(|(_, value)| value.is_some()) {
            return self.fail(
                Diagnostic::new(Code::MissingKey, format!("`{key}` needs a `rewrite`"))
                    .at(node.key(key), "this move has none")
                    .help("to loop over directions, write `for = \"d in orthogonal\"`"),
            );
        }
        // A misspelt key has its own error, and was probably this.
        match written.statements {
            None if self.document.has_strays => Err(Reported),
            None => self.fail(
                Diagnostic::new(Code::MissingKey, "this move does nothing")
                    .at(&node.span, "it has neither `do` nor `rewrite`")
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
            (_, Type::IntOrInf) => Ok(self.checker.convert(&cost, &Type::Int)),
            _ => Ok(cost),
        }
    }

    fn template(&mut self, text: &Text) -> Checked<Vec<Piece<Expr>>> {
        let pieces = self.check(parse_template(text))?;
        all(pieces.into_iter().map(|piece| match piece {
            Piece::Text(text) => Ok(Piece::Text(text)),
            Piece::Hole(hole) => self.checker.expression(&hole).map(Piece::Hole),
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
        let mut shortfall = None::<f64>;
        for rule in rules.iter().filter(|rule| rule.cost.ty == Type::Float) {
            let worst = shortfall.get_or_insert(0.0);
            if rule.cost.stage != Stage::Constant {
                *worst = worst.max(UNKNOWN_SHORTFALL);
                continue;
            }
            let (mut evaluator, mut frame) = (self.evaluator(), eval::frame(rule.frame_size));
            for index in 0..rule.move_count {
                rule.bind(index, &mut frame);
                match evaluator.eval(&rule.cost, &mut frame) {
                    Ok(cost) => *worst = worst.max(Scale::shortfall(cost.float())),
                    // Any other fault may be one that the guard rules out.
                    Err(fault) if fault.kind() == Code::Limit => {
                        *worst = worst.max(UNKNOWN_SHORTFALL)
                    }
                    Err(_) => {}
                }
            }
        }
        shortfall.map_or(Scale::Whole, |shortfall| Scale::Billionths { shortfall })
    }
}
