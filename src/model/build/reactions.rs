//! Checks `[[reactions]]`, and puts them in their order and their groups.

use std::sync::Arc;

use super::pattern_board::PatternBoard;
use super::{Builder, all};
use crate::lang::check::Checked;
use crate::lang::expr::{self, Function};
use crate::model::{Goal, Role, Rule};
use crate::reactions::pattern::{Board, Layer};
use crate::reactions::{Action, Changes, Commands, Reaction, Reactions, Repeat};
use crate::source::wording::{grouped, printable};
use crate::source::{Code, Diagnostic, Reported, Span, limits};
use crate::spec::board::Shape;
use crate::spec::reactions::{self as written, Command};
use crate::spec::{Move, Node, WON};

/// A board with more values is left to expressions.
const MOST_CODES: u64 = 1024;
/// The keys that only a reaction of its own has, and no group or `advance`.
const OWN_KEYS: [&str; 10] =
    ["rewrite", "match", "unless", "on", "directions", "for", "let", "when", "do", "together"];

/// The reactions so far.
#[derive(Default)]
pub struct Gathered {
    /// What patterns without expressions are matched on.
    pub board: Option<Arc<PatternBoard>>,
    pub openings: Vec<(usize, Reaction)>,
    pub rules: Vec<Rule>,
    /// The number that the first of those will have in the model.
    pub first_rule: usize,
    id_count: usize,
    /// The places of the first mark, `advance` and `rigid`.
    pub mark: Option<Span>,
    advance: Option<Span>,
    rigid: Option<Span>,
}

/// What the members of a group take over from it.
#[derive(Clone)]
struct Inherited {
    rigid: Option<usize>,
    /// The name of their frames, if they have any.
    frame: Option<Arc<str>>,
    is_named: bool,
}

fn commands(written: &[Command]) -> Commands {
    written.iter().fold(Commands::NONE, |all, command| {
        all.with(match command {
            Command::Cancel => Commands::CANCEL,
            Command::Restart => Commands::RESTART,
            Command::Win => Commands::WIN,
            Command::Again => Commands::AGAIN,
        })
    })
}

/// The parts of a reaction that are written as a move's are.
fn as_move(reaction: &written::Reaction) -> Move {
    Move {
        for_each: reaction.for_each.clone(),
        rewrite: reaction.rewrite.clone(),
        pattern: reaction.pattern.clone(),
        unless: reaction.unless.clone(),
        on: reaction.on.clone(),
        directions: reaction.directions.clone(),
        bindings: reaction.bindings.clone(),
        when: reaction.when.clone(),
        statements: reaction.statements.clone(),
        ..Move::default()
    }
}

impl Builder<'_> {
    pub(super) fn has_reactions(&self) -> bool {
        let file = &self.document.file;
        !file.reactions.is_empty() || file.moves.iter().any(|it| it.everywhere)
    }

    /// The variable that a win sets.
    pub(super) fn won(&self) -> Option<usize> {
        self.document.file.state.get_index_of(WON).filter(|_| self.document.file.has_win())
    }

    /// Patterns without expressions are all on one board: the level, or the first that is small enough.
    pub(super) fn choose_reacting_board(&mut self) {
        let is_small = |it: &&Arc<PatternBoard>| {
            let mut variables = it.layers.iter().map(|it| &it.variable);
            variables.all(|it| it.domain.code_count() <= MOST_CODES && it.shape.cell_count() > 0)
        };
        self.gathered.board =
            self.pattern_boards.iter().find(is_small).filter(|_| self.has_reactions()).cloned();
    }

    pub(super) fn new_reaction(&mut self, action: Action, span: &Span) -> Reaction {
        self.gathered.id_count += 1;
        let (id, none) = (self.gathered.id_count - 1, Commands::NONE);
        Reaction {
            id,
            span: span.clone(),
            action,
            repeat: Repeat::Once,
            then: none,
            finally: none,
            rigid: None,
            frame: None,
        }
    }

    /// The rules that have expressions, which follow these `moves` in the model, and all the reactions.
    pub(super) fn reactions(&mut self, moves: usize) -> Checked<(Vec<Rule>, Vec<Reaction>)> {
        let (written, root) = (&self.document.file.reactions, &self.document.root);
        self.gathered.first_rule = moves;
        let outermost = Inherited { rigid: None, frame: Some("".into()), is_named: false };
        let list = self.group(written, root.get("reactions"), &outermost)?;
        let error = match &self.gathered {
            Gathered { mark: Some(mark), advance: None, .. } => {
                Diagnostic::new(Code::Reaction, "no reaction moves the pieces that are marked")
                    .at(mark, "this is a mark")
                    .help("after the reactions that mark pieces, add one with `advance = true`")
            }
            Gathered { rigid: Some(rigid), mark: None, .. } => Diagnostic::new(
                Code::Reaction,
                "`rigid` is about marked pieces, and no pattern marks any",
            )
            .at(rigid, "this does nothing")
            .help("mark a piece with where it is going, as in `crate:>`"),
            _ if self.document.file.react_on_start && written.is_empty() => {
                Diagnostic::new(Code::MissingKey, "`react_on_start` needs `[[reactions]]`")
                    .at(root.key("react_on_start"), "the file has none")
            }
            _ => return Ok((std::mem::take(&mut self.gathered.rules), list)),
        };
        self.fail(error)
    }

    /// The `functions` are all that the search evaluates beside the `rules`.
    pub(super) fn finish_reactions(
        &mut self,
        list: Vec<Reaction>,
        rules: &[Rule],
        functions: &[&Arc<Function>],
        goal: &Goal,
    ) -> Checked<Reactions> {
        let mut reactions = Reactions {
            list,
            openings: std::mem::take(&mut self.gathered.openings),
            move_count: rules
                .iter()
                .filter(|it| it.role == Role::Move && it.may_idle)
                .map(|it| it.move_count)
                .sum(),
            id_count: self.gathered.id_count,
            runs_on_start: self.document.file.react_on_start,
            won: self.won(),
            ..Reactions::default()
        };
        let needs_board = reactions
            .all()
            .iter()
            .any(|it| matches!(it.action, Action::Patterns(_) | Action::Advance));
        let Some(board) = self.gathered.board.as_ref().filter(|_| needs_board) else {
            // With no board, there is nothing for rules to say that they change.
            return Ok(reactions.filter_map(|it| match it.action {
                Action::Rule(number, _) => Some(Action::Rule(number, Changes::default())),
                _ => Some(it.action.clone()),
            }));
        };
        let (mut expressions, mut used) =
            (Vec::from_iter(functions.iter().map(|it| &it.body)), Vec::new());
        for rule in rules {
            expressions.extend(rule.guard.iter().chain([&rule.cost]));
            rule.statements.iter().for_each(|it| {
                it.visit(&mut |it| expressions.push(it), &mut |it| used.push(it.variable))
            });
        }
        used.extend(expr::variables_read(expressions));
        let (rows, cols) = match board.layers[0].variable.shape {
            Shape::Grid(rows, cols) => (rows, cols),
            shape => (1, shape.cell_count()),
        };
        let layers = board.layers.iter().map(|it| Layer {
            variable: it.index,
            first_slot: it.variable.first_slot,
            code_count: it.variable.domain.code_count() as usize,
            blank: it.variable.blank_code().map(|it| it as _),
            is_in_expressions: used.contains(&it.index)
                || goal.cells.iter().any(|cell| it.variable.slots().contains(&cell.0)),
        });
        reactions.board = Board { rows, cols, layers: layers.collect() };
        for rule in rules.iter().filter(|it| it.role != Role::Reaction) {
            reactions.other_changes.rewrites.extend(rule.changes.rewrites.iter().cloned());
            reactions.other_changes.assigned.extend(&rule.changes.assigned);
        }
        Ok(reactions)
    }

    fn group(
        &mut self,
        written: &[written::Reaction],
        node: &Node,
        outer: &Inherited,
    ) -> Checked<Vec<Reaction>> {
        all(written.iter().enumerate().map(|(index, it)| {
            let mut outer = outer.clone();
            if !outer.is_named {
                outer.frame = outer.frame.map(|it| match &*it {
                    "" => format!("reaction {}", index + 1).into(),
                    group => format!("{group}.{}", index + 1).into(),
                });
            }
            self.reaction(it, node.item(index), outer)
        }))
    }

    fn reaction(
        &mut self,
        written: &written::Reaction,
        node: &Node,
        mut own: Inherited,
    ) -> Checked<Reaction> {
        self.check_reaction_keys(written, node)?;
        if self.gathered.id_count >= limits::REACTIONS {
            let message =
                format!("a puzzle has a limit of {} reactions", grouped(limits::REACTIONS));
            return self
                .fail(Diagnostic::new(Code::Limit, message).at(&node.span, "this is one more"));
        }
        let span = ["rewrite", "match", "do", "name"]
            .iter()
            .find_map(|it| node.find(it))
            .unwrap_or(node)
            .span
            .clone();
        let reaction = self.new_reaction(Action::Advance, &span);
        own.rigid = written.rigid.map_or(own.rigid, |is_rigid| is_rigid.then_some(reaction.id));
        self.gathered.rigid =
            self.gathered.rigid.take().or(own.rigid.map(|_| node.key("rigid").clone()));
        if let Some(name) =
            written.name.as_ref().filter(|_| own.frame.is_some() || written.show == Some(true))
        {
            (own.frame, own.is_named) = (Some(printable(name).into()), true);
        }
        own.frame.take_if(|_| written.show == Some(false));
        let action = match &written.group {
            Some(members) => Action::Group(self.group(members, node.get("group"), &own)?),
            None if written.advance => self.advance(node)?,
            None => self.action(&as_move(written), written.together, node)?,
        };
        let repeat = match written.repeat {
            None | Some(written::Repeat::UntilStill(false)) => Repeat::Once,
            Some(written::Repeat::UntilStill(true)) => Repeat::UntilStill,
            Some(written::Repeat::AtMost(times @ 1..)) => Repeat::AtMost(times as u64),
            Some(_) => {
                let error = Diagnostic::new(
                    Code::WrongValue,
                    "`repeat` must be `true`, or a number from 1 up",
                );
                return self.fail(error.at(&node.get("repeat").span, "this is not"));
            }
        };
        Ok(Reaction {
            action,
            repeat,
            then: commands(written.then.as_slice()),
            finally: commands(written.finally.as_ref().map_or(&[], |it| it.all())),
            rigid: own.rigid,
            frame: own.frame.filter(|_| written.group.is_none()),
            ..reaction
        })
    }

    fn check_reaction_keys(&mut self, written: &written::Reaction, node: &Node) -> Checked<()> {
        let kinds = [("group", written.group.is_some()), ("advance", written.advance)];
        let has = |key: &&str| node.find(key).is_some();
        let rivals = match kinds.iter().position(|it| it.1) {
            Some(0) if written.advance => Some(("group", "advance")),
            Some(kind) => OWN_KEYS.into_iter().find(has).map(|key| (kinds[kind].0, key)),
            None => [("rewrite", "match")].into_iter().find(|it| has(&it.0) && has(&it.1)),
        };
        let has_pattern = written.rewrite.is_some() || written.pattern.is_some();
        let does_something =
            written.rewrite.is_some() || written.statements.is_some() || written.advance;
        let error = if let Some((first, second)) = rivals {
            Diagnostic::new(
                Code::Duplicate,
                format!("a reaction cannot have both `{first}` and `{second}`"),
            )
            .at(node.key(second), "this")
            .at(node.key(first), "and this")
            .help("give each its own reaction")
        } else if written.directions.is_some() && !has_pattern {
            Diagnostic::new(Code::MissingKey, "`directions` needs a `rewrite` or a `match`")
                .at(node.key("directions"), "this reaction has none")
        } else if does_something
            || ["then", "finally"].iter().any(has)
            || written.group.as_ref().is_some_and(|it| !it.is_empty())
        {
            return Ok(());
        } else if self.document.has_strays {
            return Err(Reported);
        } else {
            Diagnostic::new(Code::MissingKey, "this reaction does nothing")
                .at(
                    &node.span,
                    "it has no `rewrite`, `do`, `group`, `advance`, `then` or `finally`",
                )
                .help("say what changes, as in `rewrite = \"rock . -> . rock\"`")
        };
        self.fail(error)
    }

    fn advance(&mut self, node: &Node) -> Checked<Action> {
        let span = node.key("advance");
        self.gathered.advance.get_or_insert(span.clone());
        match &self.gathered.board {
            Some(board) if board.layers.iter().all(|it| it.variable.blank.is_some()) => {
                Ok(Action::Advance)
            }
            _ if self.checker.reporter.error_count() > 0 => Err(Reported),
            _ => self.fail(
                Diagnostic::new(
                    Code::Reaction,
                    "`advance` needs a `[level]`, or a board that has a `blank`",
                )
                .at(span, "pieces move only into empty cells"),
            ),
        }
    }
}
