//! An outcome for people to read.

use bytesize::ByteSize;
use unicode_width::UnicodeWidthStr;

use super::board::{Boards, layered};
use super::color::{FAINT, Painter, STRONG};
use super::wording::{stoppage, time};
use super::{map, tally};
use crate::search::{Limit, Status};
use crate::solver::{Algorithm, Assumption, Check, CheckResult, Optimal, Outcome, on_large_stack};
use crate::source::wording::{count, grouped, printable, shortened};

/// A longer name pushes its own row along, and not all the others.
const WIDEST_NAME: usize = 40;
const LONGEST_CONDITION: usize = 300;

impl Outcome {
    /// What `solve` prints: each move and the board after it, then the total and the counts.
    pub fn to_text(&self, has_color: bool) -> String {
        match self.scenery.display.layers.is_empty() {
            true => self.text(Painter { has_color }, false),
            false => on_large_stack(|| self.text(Painter { has_color }, false)),
        }
    }

    /// What `--steps` prints: the same, with the states that each move's reactions go through.
    pub fn to_text_with_frames(&self, has_color: bool) -> String {
        on_large_stack(|| self.text(Painter { has_color }, true))
    }

    /// What `--explain` adds to that.
    pub fn to_explanation(&self) -> String {
        if let Some(filling) = &self.filling {
            return filling.explanation().to_owned();
        }
        if self.explanation.is_empty() {
            return "\nThe search ran as it began. `solve` looks for ways to search less only once a search is large, and only where the options leave it the choice.\n".to_owned();
        }
        self.explanation
            .iter()
            .fold("\n".to_owned(), |all, it| format!("{all}- {}\n", printable(it)))
    }

    fn text(&self, painter: Painter, has_frames: bool) -> String {
        if let Some(filling) = &self.filling {
            return filling.text(self, painter);
        }
        let mut lines = vec![painter.paint(STRONG, &printable(&self.puzzle)), String::new()];
        for (index, steps) in self.solutions.iter().enumerate() {
            lines.push(format!("{}. {}", index + 1, tally::names(steps)));
        }
        if self.cost.is_some() {
            lines.extend(
                self.solutions
                    .is_empty()
                    .then(|| self.moves(painter, has_frames))
                    .into_iter()
                    .flatten(),
            );
            lines.push(String::new());
        }
        if let Some(map) = self.cost.and_then(|_| map::path(self, painter)) {
            lines.extend(map);
            lines.push(String::new());
        }
        if self.status == Status::Unsolvable {
            lines.extend(self.start_and_goal(painter));
        }
        lines.push(painter.paint(STRONG, &self.headline()));
        lines.push(self.qualification());
        lines.extend(self.tally());
        lines.extend(self.advice().map(str::to_owned));
        lines.extend(
            self.report
                .iter()
                .skip(self.is_scored.into())
                .map(|(name, value)| printable(&format!("{name} = {value}")).into_owned()),
        );
        let used: Vec<_> = self.used.iter().map(|it| it.name()).collect();
        let used = (!used.is_empty())
            .then(|| format!("Used: {}. `--explain` says more.", used.join(", ")));
        lines.extend(used.map(|line| painter.paint(FAINT, &line)));
        lines.extend(self.counts().iter().map(|line| painter.paint(FAINT, line)));
        lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }

    /// The solution's score, if the puzzle maximises one.
    pub fn score(&self) -> Option<i64> {
        self.cost.filter(|_| self.is_scored).map(|cost| cost.score())
    }

    /// The line that `solve --print` gives for `cost`, `length`, `answer` or a `[report]` name: `-1` if
    /// the puzzle is unsolvable, and `?` if the search was stopped.
    pub fn field(&self, name: &str) -> Option<String> {
        let reported = self.report.iter().find(|(known, _)| known == name);
        match (self.cost, name) {
            (_, "solutions") if reported.is_none() && self.solution_count.is_some() => {
                self.solution_count.clone()
            }
            (_, "unique") if reported.is_none() && self.is_unique.is_some() => {
                self.is_unique.map(|it| it.to_string())
            }
            _ if self.status == Status::Unsolvable => Some("-1".to_owned()),
            _ if self.status != Status::Solved => Some("?".to_owned()),
            _ if let Some((_, value)) = reported => {
                Some(printable(&value.to_string()).into_owned())
            }
            (Some(cost), "cost") => Some(cost.to_string()),
            (_, "answer") => self.answer.as_ref().map(|it| self.scenery.label(it)),
            (_, "certain") => self.certain.as_ref().map(|it| self.scenery.label(it)),
            (_, "grade") => self.reasoning.as_ref().map(|it| it.grade.name().to_owned()),
            (_, "length") => Some(self.steps.len().to_string()),
            _ => None,
        }
    }

    fn moves(&self, painter: Painter, has_frames: bool) -> Vec<String> {
        let frames =
            self.steps.iter().flat_map(|it| &it.frames).filter(|_| has_frames).map(|it| &it.1);
        let boards = Boards::new(&self.scenery, self.states().chain(frames), painter);
        let digits = self.steps.len().to_string().len();
        let mut rows = vec![(format!("{:digits$}  start", ""), String::new(), &self.start)];
        for (index, step) in self.steps.iter().enumerate() {
            let cost = if self.is_scored {
                format!("{:+}", step.cost.score())
            } else {
                format!("{:+}", step.cost)
            };
            let mut states = step.states(has_frames);
            let name = format!("{:digits$}. {}", index + 1, printable(&step.name));
            rows.extend(states.next().map(|(_, state)| (name, cost, state)));
            rows.extend(states.map(|(name, state)| {
                (format!("{:digits$}  then {name}", ""), String::new(), state)
            }));
        }
        let name_width =
            rows.iter().map(|row| row.0.width()).filter(|&it| it <= WIDEST_NAME).max().unwrap_or(0);
        let cost_width = rows.iter().map(|row| row.1.len()).max().unwrap_or(0);

        let mut picture = layered(&self.scenery, &self.start);
        let (mut lines, mut before) = (Vec::new(), &self.start);
        for (index, (name, cost, state)) in rows.into_iter().enumerate() {
            // A state that fits beside its move stays there.
            let plain = boards.lines(state, before);
            let drawn = picture.as_mut().filter(|_| !plain.1.is_empty());
            let (inline, below) =
                drawn.and_then(|it| boards.drawn(it, state, before)).unwrap_or(plain);
            if index > 0 && !below.is_empty() {
                lines.push(String::new());
            }
            let padding = " ".repeat(name_width.saturating_sub(name.width()));
            lines.push(format!("{name}{padding}  {cost:cost_width$}  {inline}"));
            lines.extend(below.iter().map(|row| format!("{:digits$}  {row}", "")));
            before = state;
        }
        lines
    }

    /// The usual cause of "Unsolvable" is a start or a goal that was meant in another way.
    fn start_and_goal(&self, painter: Painter) -> Vec<String> {
        let (scenery, goal) = (&self.scenery, self.scenery.goal(&self.start));
        let boards = Boards::new(scenery, [&self.start, &goal].into_iter(), painter);
        let is_fixed = |variable: usize| {
            let slots = scenery.variables[variable].slots();
            scenery.goal_cells.iter().any(|(slot, _)| slots.contains(slot))
        };
        let (start, grids) =
            boards.whole(layered(scenery, &self.start).as_mut(), &self.start, &self.start);
        let (fixed, goal_grids) = boards.lines_of(&goal, &goal, is_fixed);
        let condition = scenery.goal_condition.as_ref().map(|when| {
            let words: Vec<_> = when.text().split_whitespace().collect();
            let joint = if scenery.goal_cells.is_empty() { "" } else { "and " };
            format!(" {joint}{}", printable(&shortened(&words.join(" "), LONGEST_CONDITION)))
        });
        let is_bare = fixed.is_empty() && goal_grids.is_empty();
        let (fixed, condition) =
            if is_bare { (condition.unwrap_or_default(), None) } else { (fixed, condition) };
        let indented = |lines: Vec<String>| lines.into_iter().map(|line| format!("   {line}"));
        let mut lines = vec![format!("start  {start}")];
        lines.extend(indented(grids).chain([String::new(), format!("goal   {fixed}")]));
        lines.extend(indented(goal_grids.into_iter().chain(condition).collect()));
        lines.push(String::new());
        lines
    }

    /// How the search ended, in a sentence or two.
    pub fn headline(&self) -> String {
        if let Some(filling) = &self.filling {
            return filling.headline(self);
        }
        match (stoppage(self.status), self.cost) {
            (Some(why), _) if self.is_scored => {
                let best = self.cost.map(|cost| format!(" Best score so far: {}.", cost.score()));
                let bound = self.lower_bound.map(|it| format!(" Upper bound: {}.", it.score()));
                format!("{why}.{}{}", best.unwrap_or_default(), bound.unwrap_or_default())
            }
            (None, Some(cost)) if self.is_scored => {
                format!("Solved: score {} in {}.", cost.score(), count(self.steps.len(), "move"))
            }
            (Some(why), _) => {
                let best = self.cost.map(|cost| format!(" Best solution so far: {cost}."));
                let bound = self.lower_bound.map(|bound| format!(" Lower bound: {bound}."));
                format!("{why}.{}{}", best.unwrap_or_default(), bound.unwrap_or_default())
            }
            (None, Some(cost)) => {
                format!("Solved: cost {cost} in {}.", count(self.steps.len(), "move"))
            }
            _ if self.optimal == Optimal::Proved => "Unsolvable.".to_owned(),
            _ => "No solution found.".to_owned(),
        }
    }

    /// How far the headline is established.
    pub fn qualification(&self) -> String {
        if let Some(filling) = &self.filling {
            return filling.qualification(self);
        }
        let heuristic = printable(&self.heuristic);
        let (better, best, errs, beats) = match self.is_scored {
            true => ("better", "best", "underestimates", "scores more"),
            false => ("cheaper", "cheapest", "overestimates", "costs less"),
        };
        let phrase = |assumption: &Assumption| match (assumption, self.status) {
            (Assumption::Normalise, _) => {
                "the states that `[normalise]` merges play alike".to_owned()
            }
            (_, Status::Unsolvable) => {
                format!("the heuristic `{heuristic}` gives `inf` only at dead ends")
            }
            _ => format!("the heuristic `{heuristic}` never {errs}"),
        };
        let granted = self.assumptions.iter().map(phrase).collect::<Vec<_>>().join(" and ");
        let grounds =
            if granted.is_empty() { "(proved)".into() } else { format!("if {granted} (assumed)") };
        match (self.status, self.optimal) {
            _ if self.was_overestimate_seen => {
                format!("A {better} solution may exist: the heuristic `{heuristic}` {errs}.")
            }
            (_, Optimal::Proved) if let Some(reason) = &self.reason => {
                printable(reason).into_owned()
            }
            _ if let Some(reason) = &self.reason => {
                format!("{} Unsolvable {grounds}.", printable(reason))
            }
            (Status::Solved, Optimal::Proved | Optimal::Assumed) => format!("Optimal {grounds}."),
            (Status::Solved, _) if let Some(bound) = self.lower_bound => {
                let bound =
                    if self.is_scored { bound.score().to_string() } else { bound.to_string() };
                format!("A {better} solution may exist, but none {beats} than {bound} {grounds}.")
            }
            (Status::Solved, _) => match self.weight {
                Some(weight) if granted.is_empty() => {
                    format!("At most {weight} times the cheapest cost.")
                }
                Some(weight) => format!("At most {weight} times the cheapest cost, if {granted}."),
                None => format!(
                    "A {better} solution may exist: `{}` does not look for the {best}.",
                    self.algorithm
                ),
            },
            (Status::Unsolvable, Optimal::Proved) => {
                "No sequence of moves reaches the goal (proved).".to_owned()
            }
            (Status::Unsolvable, _) => format!("Unsolvable {grounds}."),
            _ => format!("No solution {beats} {grounds}."),
        }
    }

    fn advice(&self) -> impl Iterator<Item = &str> {
        let can_fall_back = matches!(self.algorithm, Algorithm::AStar | Algorithm::Dijkstra);
        let fallback = (can_fall_back && self.status == Status::Limit(Limit::Memory))
            .then_some("With `--fallback`, the search goes on as `idastar`, in little memory.");
        let is_stuck = matches!(self.status, Status::Limit(_)) && self.cost.is_none();
        let quick =
            (is_stuck && self.may_be_quick).then_some("With `--quick`, any good solution will do.");
        self.lack.as_deref().into_iter().chain(fallback).chain(quick)
    }

    fn counts(&self) -> Vec<String> {
        let stats = &self.stats;
        let [expanded, generated, distinct, reopened] =
            [stats.expanded, stats.generated, stats.distinct, stats.reopened].map(grouped);
        let method =
            format!("{} with {}, {}", self.algorithm, printable(&self.heuristic), self.backend);
        let mut lines = vec![format!(
            "States: {expanded} expanded, {generated} generated, {distinct} distinct, {reopened} reopened ({method})."
        )];
        lines.extend(self.check.map(check_line));
        let checking = self.check.map(|it| format!(", {} to check", time(it.stats.elapsed)));
        lines.push(format!(
            "Time: {} to load, {} to search{}. Memory: {}.",
            time(self.load_time),
            time(stats.elapsed),
            checking.unwrap_or_default(),
            ByteSize(stats.peak_bytes)
        ));
        lines
    }
}

fn check_line(Check { result, stats }: Check) -> String {
    let counts =
        format!("{} expanded, {} generated", grouped(stats.expanded), grouped(stats.generated));
    match result {
        CheckResult::Proved => "Check: a solver proved the heuristic.".to_owned(),
        CheckResult::Confirmed => {
            format!("Check: {counts} (a search without the heuristic agrees).")
        }
        CheckResult::Refuted => format!("Check: {counts} (the search without the heuristic)."),
        CheckResult::Unsettled => {
            format!("Check: {counts} (unsettled; `--prove` tries for longer).")
        }
    }
}
