//! Runs a file's `[[tests]]`.

use std::sync::Arc;

use crate::lang::syntax::Name;
use crate::model::build::Replacement;
use crate::search::Status;
use crate::solver::{Amount, Event, Optimal, Options, Outcome, Puzzle};
use crate::source::wording::{count, shortened};
use crate::source::{Code, Diagnostic, Error, Text};
use crate::spec::board::Board;
use crate::spec::{self, Kind, Node};

/// One entry of a file's `[[tests]]`.
#[derive(Debug, Clone, Copy)]
pub struct Test<'p> {
    puzzle: &'p Puzzle,
    index: usize,
}

/// How a [`Test`] went.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Verdict {
    /// All is as expected, and this sure.
    Passed(Optimal),
    /// An error that points at what is not.
    Failed(Diagnostic),
    /// The search was stopped before it could tell.
    Stopped(Status),
}

impl Puzzle {
    /// The file's `[[tests]]`.
    pub fn tests(&self) -> impl ExactSizeIterator<Item = Test<'_>> {
        (0..self.document.file.tests.len()).map(|index| Test { puzzle: self, index })
    }
}

impl Test<'_> {
    fn entry(&self) -> (&spec::Test, &Node) {
        let document = &self.puzzle.document;
        (&document.file.tests[self.index], document.root.get("tests").item(self.index))
    }

    /// Its `name`, or else its number.
    pub fn name(&self) -> String {
        self.entry().0.name.clone().unwrap_or_else(|| format!("test {}", self.index + 1))
    }

    /// Solves its instance. An error is one in the entry or in the puzzle.
    pub fn run(
        &self,
        options: &Options,
        mut observer: impl FnMut(Event) + Send,
    ) -> Result<Verdict, Error> {
        let (entry, _) = self.entry();
        let (cost, mut options) = (self.expected_cost()?, options.clone());
        options.count = entry.solutions.is_some();
        let outcome = self.instance()?.solve_surely(&options, &mut observer)?;
        Ok(match self.failure(&outcome, cost) {
            Some(failure) => Verdict::Failed(failure),
            None if outcome.lower_bound.is_some() => Verdict::Stopped(outcome.status),
            None => Verdict::Passed(outcome.optimal),
        })
    }

    /// Also checks that the expectations can be met at all.
    fn expected_cost(&self) -> Result<Option<Amount>, Diagnostic> {
        let (entry, node) = self.entry();
        if entry.cost.is_none()
            && entry.score.is_none()
            && entry.solutions.is_none()
            && entry.unsolvable.is_none()
        {
            return Err(Diagnostic::new(Code::MissingKey, "this test expects nothing")
                .at(&node.span, "it has no `cost`, `solutions` or `unsolvable`")
                .help("say what should come out, as in `cost = 7`"));
        }
        let wrong = |key: &str, message: &str| {
            Diagnostic::new(Code::WrongValue, message).at(&node.get(key).span, "this cannot be")
        };
        if entry.solutions.is_some_and(|count| count < 0) {
            return Err(wrong("solutions", "a number of solutions is zero or more"));
        }
        let claims = [
            ("cost", entry.cost.as_ref().map(|_| true)),
            ("score", entry.score.map(|_| true)),
            ("solutions", entry.solutions.map(|count| count > 0)),
            ("unsolvable", entry.unsolvable.map(|it| !it)),
        ];
        let saying = |is_solvable| claims.iter().find(|(_, it)| *it == Some(is_solvable));
        if let Some(((yes, _), (no, _))) = saying(true).zip(saying(false)) {
            return Err(Diagnostic::new(Code::WrongValue, "this test contradicts itself")
                .at(&node.get(no).span, "this says that there is no solution")
                .at(&node.get(yes).span, "and this that there is one"));
        }
        match (self.puzzle.document.file.is_scored(), &entry.cost, entry.score) {
            (true, Some(_), _) => Err(wrong("cost", "with `[maximise]`, a test expects a `score`")),
            (false, _, Some(_)) => {
                Err(wrong("score", "without `[maximise]`, a test expects a `cost`"))
            }
            (_, Some(cost), _) => match cost.to_string().parse() {
                Ok(cost) if cost >= Amount::ZERO || self.puzzle.is_fill_in() => Ok(Some(cost)),
                _ => Err(wrong("cost", "a cost is from zero to 2**62")),
            },
            (_, _, score) => Ok(score.map(|score| Amount::whole(score.saturating_neg()))),
        }
    }

    fn instance(&self) -> Result<Puzzle, Diagnostic> {
        let ((entry, node), mut puzzle) = (self.entry(), self.puzzle.clone());
        let text = |node: &Node| match &node.kind {
            Kind::Text(drawing) => node.text(drawing),
            _ => Text::verbatim(node.span.clone()),
        };
        let (table, replacements) = (node.get("params"), &mut puzzle.replacements);
        for name in entry.params.keys() {
            let value = match table.get(name) {
                drawn @ Node { kind: Kind::Text(_), .. } => Replacement::Written(text(drawn)),
                listed => Replacement::Cut(Arc::new(Board::listed(listed)?)),
            };
            replacements
                .named
                .push((Name { text: name.clone(), span: table.key(name).clone() }, value));
        }
        replacements.start = node.find("start").map(text).or(replacements.start.take());
        replacements.goal = node.find("goal").map(text).or(replacements.goal.take());
        replacements.scramble = node.find("scramble").map(text).or(replacements.scramble.take());
        Ok(puzzle)
    }

    fn failure(&self, outcome: &Outcome, cost: Option<Amount>) -> Option<Diagnostic> {
        let ((entry, node), found) = (self.entry(), outcome.cost);
        let is_unsolvable = outcome.status == Status::Unsolvable;
        let key = if entry.score.is_some() { "score" } else { "cost" };
        let (key, what, label) =
            match (entry.unsolvable, entry.solutions.zip(outcome.solution_count.as_ref())) {
                _ if is_unsolvable && cost.is_some() => {
                    (key, "no solution was found", "this expects one".into())
                }
                _ if let Some((what, label)) =
                    cost.and_then(|it| cost_change(it, outcome, entry.score.is_some())) =>
                {
                    (key, what, label)
                }
                (Some(false), _) if is_unsolvable => {
                    ("unsolvable", "no solution was found", "this expects one".into())
                }
                (Some(true), _) if found.is_some() => {
                    ("unsolvable", "it can be solved", "this expects no solution".into())
                }
                (_, Some((expected, count))) if expected.to_string() != *count => (
                    "solutions",
                    "the number of cheapest solutions differs",
                    format!("the count is {count}"),
                ),
                _ => return None,
            };
        let message = format!("`{}` fails: {what}", shortened(&self.name(), 100));
        let error = Diagnostic::new(Code::TestFailed, message)
            .at(&node.key(key).to(&node.get(key).span), label);
        Some(with_evidence(error, outcome))
    }
}

/// A stopped search can show a change too, with a solution in hand or with its bound.
fn cost_change(
    expected: Amount,
    outcome: &Outcome,
    is_score: bool,
) -> Option<(&'static str, String)> {
    let is_proved = outcome.optimal == Optimal::Proved;
    Some(match (outcome.cost, outcome.lower_bound) {
        (Some(found), bound)
            if is_score && (found < expected || (found > expected && bound.is_none())) =>
        {
            ("the best score differs", format!("a solution scores {}", outcome.report.first()?.1))
        }
        _ if is_score => return None,
        (Some(found), _) if found < expected => {
            ("there is a shortcut", format!("a solution costs only {found}"))
        }
        (Some(found), None) if found > expected => {
            ("it has become dearer", format!("the cheapest costs {found}"))
        }
        (_, Some(bound)) if bound > expected && is_proved => {
            ("it has become dearer", format!("none costs less than {bound}"))
        }
        _ => return None,
    })
}

fn with_evidence(error: Diagnostic, outcome: &Outcome) -> Diagnostic {
    let names: Vec<_> = outcome.steps.iter().map(|step| step.name.as_str()).collect();
    let error = match (outcome.cost, &outcome.reason) {
        _ if let Some(answer) = outcome.field("answer").filter(|_| outcome.answer.is_some()) => {
            error.help(format!("an answer is {answer}"))
        }
        (Some(_), _) if names.is_empty() => error.help("the start is already a goal"),
        (Some(_), _) => {
            error.help(format!("in {}: {}", count(names.len(), "move"), names.join(", ")))
        }
        (None, Some(reason)) => error.help(reason),
        (None, None) => error,
    };
    match outcome.optimal {
        Optimal::Proved => error,
        _ => error.help(format!(
            "this assumes that the heuristic `{}` never overestimates",
            outcome.heuristic
        )),
    }
}
