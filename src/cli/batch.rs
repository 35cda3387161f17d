//! Solves the instances, and prints each result as it comes.

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use indicatif::HumanCount;
use puzzle_solve::search::Status;
use puzzle_solve::{Error, Event, Instances, Optimal, Outcome};

use super::Exit;
use super::args::SolveArgs;
use super::console::{Console, plain};
use super::session::{Session, exit_for};
use super::table::csv_line;
use super::views::Views;

/// Rows are printed before the later ones are known, so each column has its width from the start.
const COLUMNS: [(&str, usize); 7] = [
    ("instance", 8),
    ("status", 11),
    ("cost", 14),
    ("length", 6),
    ("optimal", 7),
    ("expanded", 13),
    ("seconds", 8),
];

struct Printer<'a> {
    args: &'a SolveArgs,
    views: &'a mut Views,
    console: &'a mut Console,
    reports: Vec<String>,
    is_batch: bool,
    /// The number of instances, if there is a progress bar.
    total: Option<u64>,
    done: u64,
    solved: u64,
    exit: Exit,
}

pub fn solve_all(
    mut instances: Instances,
    mut reports: Vec<String>,
    args: &SolveArgs,
    views: &mut Views,
    console: &mut Console,
) -> Exit {
    let (mut session, is_batch) = (Session::new(args.options()), instances.has_several());
    if let Err(exit) = args.cluster.apply(&mut session.options, console) {
        return exit;
    }
    let total = (is_batch && console.is_watched()).then(|| instances.clone().count() as u64);
    reports.splice(..0, args.question.answers().map(str::to_owned));
    let printer = Mutex::new(Printer {
        args,
        views,
        console,
        reports,
        is_batch,
        total,
        done: 0,
        solved: 0,
        exit: Exit::Success,
    });
    let printer = || printer.lock().unwrap_or_else(PoisonError::into_inner);
    let is_brief = args.csv || args.print.is_some() || printer().is_table();
    session.options.without_conflict = is_brief && !args.views.writes_files();
    instances.solve_each(
        &session.options,
        |event| printer().observe(event),
        |number, solved| printer().result(number, solved),
    );
    let exit = printer().finish();
    if session.was_interrupted() { Exit::Interrupted } else { exit }
}

impl Printer<'_> {
    fn is_numbered(&self) -> bool {
        self.args.input.is_some() || self.is_batch
    }

    fn is_text(&self) -> bool {
        !self.args.json && !self.args.csv && self.args.print.is_none()
    }

    fn is_table(&self) -> bool {
        self.is_text()
            && self.is_batch
            && !(self.args.question.all || self.args.question.steps || self.args.explain)
    }

    fn observe(&mut self, event: Event) {
        match event {
            Event::Solution(cost, steps) if self.is_text() && !self.is_batch => {
                self.console.print(&format!(
                    "Found a solution of cost {cost} and length {}.\n",
                    steps.len()
                ));
            }
            Event::Progress(_) if self.is_batch => self.show_progress(),
            event => self.console.observe(event),
        }
    }

    fn show_progress(&mut self) {
        if let Some(total) = self.total {
            self.console.show_progress("instance {pos} of {len} {wide_bar}", |bar| {
                bar.update(|state| {
                    (state.set_len(total), state.set_pos(total.min(self.done + 1))).1
                });
            });
        }
    }

    fn result(&mut self, number: usize, solved: Result<Outcome, Error>) -> ControlFlow<()> {
        let exit = solved.as_ref().map_or_else(
            |error| self.console.fail(error),
            |it| match it.is_unique {
                Some(false) => exit_for(it.status).max(Exit::Negative),
                _ => exit_for(it.status),
            },
        );
        solved.iter().for_each(|outcome| self.views.add(number, outcome, self.console));
        let text = match (&solved, &self.args.print) {
            _ if self.args.csv || self.is_table() => self.row(number, solved.as_ref().ok()),
            (Err(_), Some(_)) if self.is_numbered() => "?\n".to_owned(),
            (Err(_), _) => String::new(),
            (Ok(outcome), Some(field)) => outcome.field(field).unwrap_or_default() + "\n",
            (Ok(outcome), None) if self.args.json => {
                outcome.to_json_of_instance(self.is_numbered().then_some(number)) + "\n"
            }
            (Ok(outcome), None) => {
                let show = if self.args.question.steps {
                    Outcome::to_text_with_frames
                } else {
                    Outcome::to_text
                };
                let text = show(outcome, self.console.has_color());
                let explanation =
                    if self.args.explain { outcome.to_explanation() } else { String::new() };
                "\n".repeat(usize::from(self.done > 0)) + &text + &explanation
            }
        };
        self.console.print(&text);
        (self.done, self.exit) = (self.done + 1, self.exit.max(exit));
        self.solved += u64::from(solved.is_ok_and(|it| it.status == Status::Solved));
        self.show_progress();
        if exit == Exit::Interrupted || !self.console.is_open() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// The first row comes with the header.
    fn row(&self, number: usize, outcome: Option<&Outcome>) -> String {
        let mut cells = vec![number.to_string()];
        cells.extend(outcome.map_or(vec!["error".to_owned()], |it| self.figures(it)));
        cells.resize(COLUMNS.len() + self.reports.len(), String::new());
        let header =
            COLUMNS.iter().map(|column| column.0).chain(self.reports.iter().map(String::as_str));
        let rows = (self.done == 0).then(|| header.map(plain).collect()).into_iter().chain([cells]);
        let padded = |cells: Vec<String>| {
            let widths = COLUMNS.iter().map(|column| column.1).chain(std::iter::repeat(0));
            let cells: Vec<_> =
                cells.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}")).collect();
            format!("{}\n", cells.join("  ").trim_end())
        };
        rows.map(|cells| if self.args.csv { csv_line(cells) } else { padded(cells) }).collect()
    }

    fn figures(&self, outcome: &Outcome) -> Vec<String> {
        let status = match outcome.status {
            Status::Solved => "solved",
            Status::Unsolvable => "unsolvable",
            Status::Interrupted => "interrupted",
            _ => "limit",
        };
        // A row has no column for the bound, which is all that a stopped search has proved.
        let optimal = match outcome.optimal {
            _ if outcome.cost.is_some() && outcome.lower_bound.is_some() => "no",
            Optimal::Proved => "proved",
            Optimal::Assumed => "assumed",
            _ => "no",
        };
        let expanded = outcome.stats.expanded;
        let checking = outcome.check.map(|it| it.stats.elapsed).unwrap_or_default();
        let figures = [
            status.to_owned(),
            outcome.cost.map(|cost| cost.to_string()).unwrap_or_default(),
            outcome.cost.map(|_| outcome.steps.len().to_string()).unwrap_or_default(),
            optimal.to_owned(),
            if self.args.csv { expanded.to_string() } else { HumanCount(expanded).to_string() },
            format!("{:.3}", (outcome.load_time + outcome.stats.elapsed + checking).as_secs_f64()),
        ];
        let reports = self.reports.iter().take_while(|_| outcome.status == Status::Solved);
        figures
            .into_iter()
            .chain(reports.map(|name| outcome.field(name).unwrap_or_default()))
            .collect()
    }

    fn finish(&mut self) -> Exit {
        self.console.clear_progress();
        if self.is_table() {
            self.console.print(&format!(
                "\nSolved {} of {}.\n",
                HumanCount(self.solved),
                HumanCount(self.done)
            ));
        }
        self.exit
    }
}
