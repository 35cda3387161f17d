//! What `check` finds beyond the errors of loading.

use super::choices::Choices;
use super::run::Solver;
use crate::heuristics::Heuristic;
use crate::model::play::Interpreter;
use crate::model::{Declared, Role};
use crate::source::{Code, Diagnostic, limits};
use crate::spec::Document;

impl Solver<'_> {
    /// Runs every rule once, on the start.
    pub fn try_start(&mut self) -> Result<(), Diagnostic> {
        let (model, chosen) = (self.model, Choices::new(self.model, self.options)?.heuristic);
        let derived = model.heuristics.iter().filter(|(_, it)| !matches!(it, Declared::Formula(_)));
        let mut heuristic = Heuristic::Zero;
        for (name, asked_at) in
            derived.map(|(name, it)| (name.as_str(), Some(it.span()))).chain(chosen)
        {
            heuristic = self.with_recipe(0, |recipe| recipe.check(name, asked_at))?;
        }
        let (start, mut interpreter) = (&self.model.start, Interpreter::new(self.model));
        if !interpreter.is_avoided(start)? {
            heuristic.estimate(&mut interpreter, start)?;
            if !interpreter.is_goal(start)? {
                interpreter.each_move(start, &mut |_| true)?;
            }
        }
        Ok(())
    }

    pub fn warn_of_idle_rules(&mut self) {
        let Ok(ground) = &self.prepared.ground else { return };
        let mut is_idle =
            Vec::from_iter(self.model.rules.iter().map(|rule| rule.role == Role::Move));
        ground.moves.iter().for_each(|candidate| is_idle[candidate.rule] = false);
        for (rule, _) in self
            .model
            .rules
            .iter()
            .zip(is_idle)
            .filter(|(_, is_idle)| *is_idle)
            .take(limits::DIAGNOSTICS)
        {
            let why = match rule.move_count {
                0 => "its `for` is empty, or its rewrite fits nowhere on the board",
                _ => "its condition is false in every state that the moves can reach",
            };
            self.warn(
                Diagnostic::warning(Code::IdleMove, "this move can never apply")
                    .at(&rule.span, why),
            );
        }
    }

    pub fn warn_of_unused_names(&mut self, document: &Document) {
        let Document { file, root, .. } = document;
        let mut used = foldhash::HashSet::default();
        for section in [
            "input",
            "define",
            "state",
            "require",
            "moves",
            "normalise",
            "maximise",
            "avoid",
            "goal",
            "heuristics",
            "report",
            "display",
        ] {
            root.find(section).into_iter().for_each(|node| node.add_words(&mut used));
        }
        let params = file.params.keys().map(|key| ("params", key));
        let declared = params.chain(file.define.keys().map(|key| ("define", key)));
        let named = declared.map(|(section, key)| {
            (key.split('(').next().unwrap_or(key).trim(), root.get(section).key(key))
        });
        for (name, span) in named.filter(|(name, _)| !used.contains(name)).take(limits::DIAGNOSTICS)
        {
            let warning = Diagnostic::warning(Code::Unused, format!("`{name}` is never used"));
            self.warn(warning.at(span, "declared here").help("use it, or remove it"));
        }
    }
}
