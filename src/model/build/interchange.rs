//! `interchangeable`: a rule that renames pieces of one shape in the order of their first cells.

use indexmap::{IndexMap, IndexSet};

use super::Builder;
use super::cells::mentions;
use super::moves::Draft;
use super::slide::Body;
use crate::lang::check::Checked;
use crate::lang::expr::{self, Expr, Kind, Statement};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::model::{Goal, Role, Rule};
use crate::source::{Code, Diagnostic};
use crate::spec::Node;

/// What one `slide` moves.
pub struct Slider {
    pub variable: usize,
    pub bodies: Vec<Body>,
    pub interchanges: bool,
    pub node: Node,
}

impl Builder<'_> {
    pub(super) fn renaming_rule(&mut self, goal: &Goal) -> Checked<Option<Rule>> {
        let sliders = std::mem::take(&mut self.sliders);
        let Some(first) = sliders.iter().find(|it| it.interchanges) else { return Ok(None) };
        let mut classes = IndexMap::<_, IndexMap<_, _>>::new();
        for slider in sliders.iter().filter(|it| it.interchanges) {
            self.check_names_are_idle(slider)?;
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
        let parts = |this: &mut Self| {
            let mut draft = Draft::default();
            for (&(variable, ..), class) in classes.iter_mut().filter(|(_, class)| class.len() > 1)
            {
                class.sort_keys();
                let names = Value::list(class.values().cloned().collect());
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

    /// A rule that computes with a piece's number would tell pieces apart without naming them.
    fn check_names_are_idle(&mut self, slider: &Slider) -> Checked<()> {
        let reads_piece = |key: &&str| {
            let mut words = Default::default();
            slider.node.find(key).inspect(|it| it.add_words(&mut words));
            words.contains("piece")
        };
        let key = ["let", "when", "do", "cost", "score"].into_iter().find(reads_piece);
        let has_numbers = self.resolved(slider.variable)?.alphabet.ty == Type::Int;
        let Some(key) = key.filter(|_| has_numbers) else { return Ok(()) };
        self.fail(
            Diagnostic::new(
                Code::Slide,
                "numbered pieces are not interchangeable if a move reads the number",
            )
            .at(slider.node.key("interchangeable"), "asked for here")
            .at(&slider.node.get(key).span, "this reads `piece`"),
        )
    }

    /// Whether the goal, an expression, a param or another variable can tell this piece from the others.
    fn is_singled_out(&self, index: usize, piece: &Value, goal: &Goal) -> Checked<bool> {
        let (variable, root) = (&self.resolved(index)?.variable, &self.document.root);
        let name = self.checker.symbols.show(piece, variable.ty.of_cell());
        let (mut symbols, mut words) = (IndexSet::new(), Default::default());
        let sections =
            ["define", "moves", "normalise", "avoid", "heuristics"].map(|key| root.find(key));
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
