//! What a reaction does, or a move that rewrites `everywhere`: patterns in codes where they need no
//! expression, and otherwise rules.

use std::sync::Arc;

use super::draft::{Draft, texts};
use super::pattern::Pattern;
use super::pattern_board::PatternBoard;
use super::pattern_codes::in_codes;
use super::{Builder, all};
use crate::lang::check::Checked;
use crate::lang::expr::{self, Expr};
use crate::lang::syntax::{Name, Piece};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::model::Role;
use crate::reactions::pattern::{Offset, Rewrite};
use crate::reactions::{Action, Patterns};
use crate::source::{Code, Diagnostic};
use crate::spec::{Move, Node};

impl Builder<'_> {
    /// What a rule's rewrite may do to the board, if that is known without its expressions.
    pub(super) fn known_rewrites(
        &mut self,
        board: &Arc<PatternBoard>,
        pattern: &Pattern,
        directions: &Expr,
    ) -> Option<Vec<Rewrite>> {
        let directions = (directions.is_fixed() && self.is_reacting(board))
            .then(|| self.fixed_value(directions, ""))?
            .ok()?;
        self.coded(
            board,
            std::slice::from_ref(pattern),
            &Vec::from_iter(directions.cells().map(|it| it.cell())),
        )
    }

    /// The board of a rule's patterns, each of those, and the directions to try them in.
    fn patterns(
        &mut self,
        written: &Move,
        node: &Node,
    ) -> Checked<(Arc<PatternBoard>, Vec<Pattern>, Vec<Offset>)> {
        let key = if written.rewrite.is_some() { "rewrite" } else { "match" };
        let board = self.pattern_board(written.on.as_deref(), node, key)?;
        let texts = texts(
            if key == "rewrite" { &written.rewrite } else { &written.pattern },
            node.get(key),
        );
        let outer = self.loop_names(written, node)?;
        let patterns: Vec<_> = all(texts.iter().map(|text| {
            let (pattern, status) =
                Pattern::read(text, key == "rewrite", &board, &outer, &mut self.checker)?;
            status.map(|()| pattern)
        }))?;
        let Some(first) = patterns.iter().find(|it| it.is_directed()).or(patterns.first()) else {
            let error = Diagnostic::new(Code::Rewrite, format!("`{key}` needs a pattern"));
            return self.fail(error.at(&node.get(key).span, "this is empty"));
        };
        let frame = self.checker.enter_frame();
        let directions = self
            .directions_of(first, written, node)
            .and_then(|it| self.fixed_value(&it, "these directions"));
        self.checker.leave_frame(frame);
        let directions = directions?
            .cells()
            .map(|it| it.cell())
            .filter(|it| board.is_grid() || it.0 == 0)
            .collect();
        Ok((board, patterns, directions))
    }

    fn is_reacting(&self, board: &Arc<PatternBoard>) -> bool {
        self.gathered.board.as_ref().is_some_and(|it| Arc::ptr_eq(it, board))
    }

    /// Each pattern in each direction, unless one needs an expression.
    fn coded(
        &self,
        board: &Arc<PatternBoard>,
        patterns: &[Pattern],
        directions: &[Offset],
    ) -> Option<Vec<Rewrite>> {
        let each = directions
            .iter()
            .flat_map(|&direction| patterns.iter().map(move |it| in_codes(it, board, direction)));
        self.is_reacting(board).then(|| each.collect())?
    }

    /// The patterns of `unless`, unless one needs an expression.
    fn coded_exceptions(&mut self, written: &Move, node: &Node) -> Checked<Option<Vec<Rewrite>>> {
        let mut found = Some(Vec::new());
        for text in texts(&written.unless, node.get("unless")) {
            let board = self.pattern_board(written.on.as_deref(), node, "unless")?;
            let (pattern, status) = Pattern::read(&text, false, &board, &[], &mut self.checker)?;
            let directions = super::rewrite::usual_directions(&pattern, false);
            let directions = self
                .fixed_value(&directions, "these directions")
                .and_then(|it| status.map(|()| it))?;
            let directions = Vec::from_iter(
                directions.cells().map(|it| it.cell()).filter(|it| board.is_grid() || it.0 == 0),
            );
            found = found
                .zip(self.coded(&board, &[pattern], &directions))
                .map(|(all, more)| [all, more].concat());
        }
        Ok(found)
    }

    fn note_marks(&mut self, patterns: &[Pattern]) {
        self.gathered.mark =
            self.gathered.mark.take().or(patterns.iter().find_map(Pattern::mark).cloned());
    }

    pub(super) fn action(
        &mut self,
        written: &Move,
        is_together: bool,
        node: &Node,
    ) -> Checked<Action> {
        let has_pattern = written.rewrite.is_some() || written.pattern.is_some();
        let found = has_pattern.then(|| self.patterns(written, node)).transpose()?;
        if !["for", "let", "when", "do"].iter().any(|key| node.find(key).is_some())
            && self.gathered.board.is_some()
        {
            let rewrites =
                found.as_ref().map_or(Some(Vec::new()), |(board, patterns, directions)| {
                    self.coded(board, patterns, directions).filter(|it| !it.is_empty())
                });
            if let Some((rewrites, unless)) = rewrites.zip(self.coded_exceptions(written, node)?) {
                found.iter().for_each(|it| self.note_marks(&it.1));
                return Ok(Action::Patterns(Patterns { rewrites, unless, is_together }));
            }
        }
        let scans = match &found {
            Some((_, patterns, _)) if is_together && patterns.len() > 1 => {
                let error = Diagnostic::new(
                    Code::Reaction,
                    "with expressions, `together` is for one pattern",
                );
                return self.fail(
                    error
                        .at(&patterns[1].span, "this is a second")
                        .at(node.key("together"), "with this"),
                );
            }
            // As without expressions, each direction finds its matches when its turn comes.
            Some((_, patterns, directions)) if !is_together => directions
                .iter()
                .flat_map(|&it| (0..patterns.len()).map(move |nth| (nth, Some(it))))
                .collect(),
            _ => vec![(0, None)],
        };
        let mut members = Vec::new();
        for (pattern, direction) in scans {
            let draft = Draft { pattern, direction, is_together, ..Draft::default() };
            let rule = self
                .new_rule(Role::Reaction, node, |this| this.reaction_parts(draft, written, node))?;
            let action = Action::Rule(
                self.gathered.first_rule + self.gathered.rules.len(),
                rule.changes.clone(),
            );
            self.gathered.rules.push(rule);
            members.push(self.new_reaction(action, &node.span));
        }
        Ok(Action::Group(members))
    }

    /// A move for each direction, whose rewrites come before its reactions.
    pub(super) fn everywhere(
        &mut self,
        draft: &mut Draft,
        written: &Move,
        node: &Node,
    ) -> Checked<()> {
        let span = node.key("everywhere");
        if written.rewrite.is_none() || written.for_each.is_some() {
            let error = Diagnostic::new(
                Code::Reaction,
                "`everywhere` is for a `rewrite` that has no `for`",
            );
            return self.fail(error.at(span, "this move is not one"));
        }
        let (board, patterns, directions) = self.patterns(written, node)?;
        self.note_marks(&patterns);
        for (index, &direction) in directions.iter().enumerate() {
            let Some(rewrites) = self.coded(&board, &patterns, &[direction]) else {
                return self.fail(
                    Diagnostic::new(Code::Reaction, "this cannot be rewritten everywhere")
                        .at(&patterns[0].span, "this pattern")
                        .help("it must be on the level or the first board, with no runs, with its gaps and names each in one place, and with marks only in orthogonal directions"),
                );
            };
            let action =
                Action::Patterns(Patterns { rewrites, unless: Vec::new(), is_together: false });
            let opening = self.new_reaction(action, &patterns[0].span);
            self.gathered.openings.push((self.move_count + index, opening));
        }
        let directions =
            Value::list(directions.into_iter().map(|it| Value::Cell(it.0, it.1)).collect());
        let directions = expr::constant(directions, Type::list(Type::Direction), span);
        let clause = self
            .checker
            .loop_over(&Name { text: "dir".to_owned(), span: span.clone() }, Ok(directions))?;
        draft.add_clause(Some("dir"), clause);
        draft.default_name = vec![Piece::Hole(self.checker.name("dir", span)?)];
        Ok(())
    }
}
