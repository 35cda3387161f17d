//! `interchangeable`: a rule that renames pieces of one shape in the order of their first cells.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::Builder;
use super::cells::mentions;
use super::draft::Draft;
use super::possible::Estimator;
use super::slide::Slider;
use super::symmetry::Symmetry;
use crate::lang::check::Checked;
use crate::lang::expr::{self, Expr, Function, Kind, Statement};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::model::{Goal, Role, Rule};
use crate::source::{Code, Diagnostic};

impl Builder<'_> {
    /// The `functions` are all that the search evaluates beside the `rules`.
    pub(super) fn renaming_rule(
        &mut self,
        rules: &[Rule],
        functions: &[&Arc<Function>],
        goal: &Goal,
    ) -> Checked<Option<Rule>> {
        let sliders = std::mem::take(&mut self.sliders);
        let Some(first) = sliders.iter().find(|it| it.interchanges) else { return Ok(None) };
        let mut classes = IndexMap::<_, IndexMap<_, _>>::new();
        for slider in sliders.iter().filter(|it| it.interchanges) {
            for body in &slider.bodies {
                let moves_it = |it: &Slider| {
                    it.variable == slider.variable
                        && it.bodies.iter().any(|it| it.value == body.value)
                };
                let movers: Vec<_> = sliders.iter().map(moves_it).collect();
                if !self.is_singled_out(slider.variable, &body.value, goal)? {
                    classes
                        .entry((slider.variable, &body.shape, movers))
                        .or_default()
                        .insert(body.value.int(), body.value.clone());
                }
            }
        }
        let node = first.node.get("interchangeable");
        let variables = self.variables_so_far()?;
        let (mut alike, mut parted_at) = (Vec::new(), None);
        for (&(board, ..), class) in classes.iter_mut().filter(|(_, class)| class.len() > 1) {
            class.sort_keys();
            let pieces: Vec<_> = class.values().cloned().collect();
            let sliding =
                sliders.iter().filter(|it| it.variable == board).map(|it| it.piece).collect();
            let mut symmetry = Symmetry::new(
                Estimator::new(self.evaluator(), &variables),
                board,
                sliding,
                &pieces,
            );
            rules.iter().for_each(|rule| symmetry.read_rule(rule));
            functions.iter().for_each(|function| symmetry.read_function(function));
            alike.extend(symmetry.alike().map(|names| (board, names)));
            parted_at = parted_at.or(symmetry.parted_at);
        }
        if let Some(span) = parted_at {
            let warning = Diagnostic::warning(
                Code::Slide,
                "some pieces of one shape are not interchangeable",
            )
            .at(&span, "this can tell them apart")
            .at(&node.span, "so they are searched as if this were false");
            self.checker.reporter.report(warning);
        }
        let parts = |this: &mut Self| {
            let mut draft = Draft::default();
            for (variable, names) in alike {
                let names = Value::list(names);
                this.read_from_start.push(names.clone());
                let variable = this.resolved(variable)?.variable.clone();
                let board = this.checker.global_name(&variable.name.text, &node.span)?;
                let names =
                    expr::constant(names, Type::list(variable.ty.of_cell().clone()), &node.span);
                draft.statements.push(this.renaming(&board, &names)?);
            }
            Ok((draft, expr::integer(0, &node.span), Vec::new()))
        };
        self.new_rule(Role::Unshown, node, parts).map(Some)
    }

    fn renaming(&mut self, board: &Expr, names: &Expr) -> Checked<Statement> {
        let span = &names.span;
        self.checker.repeated(names, |checker, old| {
            let places =
                checker.derived("[p for p in cells(a) if a[p] == b]", &[board, old], span)?;
            let flat = if matches!(board.ty, Type::Grid(_)) {
                "find(a, #).row * cols(a) + find(a, #).col"
            } else {
                "find(a, #)"
            };
            let rank = format!(
                "sum(x in a and {} < {} for x in c)",
                flat.replace('#', "x"),
                flat.replace('#', "b")
            );
            let new = checker.derived(
                &format!("[c[{rank}] if b in a else b]"),
                &[board, old, names],
                span,
            )?;
            checker.repeated(&new, |checker, new| {
                checker.repeated(&places, |checker, place| checker.store(board, place, new, span))
            })
        })
    }

    /// Whether the goal, an expression, a param or another variable names this piece.
    fn is_singled_out(&self, index: usize, piece: &Value, goal: &Goal) -> Checked<bool> {
        let (variable, root) = (&self.resolved(index)?.variable, &self.document.root);
        let name = self.checker.symbols.show(piece, variable.ty.of_cell());
        let (mut symbols, mut words) = (IndexSet::new(), Default::default());
        let sections =
            ["define", "classes", "moves", "reactions", "normalise", "avoid", "heuristics"]
                .map(|key| root.find(key));
        for section in sections
            .into_iter()
            .chain([goal.when.as_ref().map(|_| root.get("goal").get("when"))])
            .flatten()
        {
            mentions(section, "", &mut symbols);
            section.add_words(&mut words);
        }
        let is_named = if let Value::Symbol(_) = piece {
            symbols.contains(&*name)
        } else {
            words.contains(&*name)
        };
        let is_in_goal = goal.cells.iter().any(|&(slot, code)| {
            variable.slots().contains(&slot) && variable.decode(code) == *piece
        });
        let is_in_param = self.params.iter().any(
            |it| matches!(&it.kind, Kind::Constant(value) if value.cells().any(|it| it == *piece)),
        );
        let mut others = (0..self.variables.len())
            .filter(|&it| it != index)
            .filter_map(|it| self.resolved(it).ok());
        let is_held = others.any(|it| {
            it.variable.ty.of_cell() == variable.ty.of_cell()
                && it.variable.domain.encode(piece).is_some()
        });
        Ok(is_named || is_in_goal || is_in_param || is_held)
    }
}
