//! `--html`, `--svg`, `--trace` and `--dot`: ways to see a solution and its search.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use puzzle_solve::{Options, Outcome, Page, Puzzle, Sheet, Trace};

use super::Exit;
use super::console::Console;
use super::saving::Target;
use super::table::aligned;

#[derive(clap::Args)]
#[command(next_help_heading = "Views")]
pub struct ViewArgs {
    /// Write a page that replays the solution and shows the search; - is standard output
    #[arg(long, value_name = "PATH")]
    html: Option<PathBuf>,
    /// Draw the solution as a strip of pictures, or the start if there is none; - is standard output
    #[arg(long, value_name = "PATH")]
    svg: Option<PathBuf>,
    /// Write a page to print, with every instance and then the answers; - is standard output
    #[arg(long, value_name = "PATH")]
    sheet: Option<PathBuf>,
    /// The most pictures in the strip of --svg, evenly spaced; 1 draws only the start
    #[arg(long, value_name = "N", default_value_t = 60, requires = "svg", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1000))]
    frames: usize,
    /// Print a row for each expansion, with the open list
    #[arg(long, conflicts_with_all = ["hosts", "checkpoint"])]
    trace: bool,
    /// Write the search graph for Graphviz; - is standard output
    #[arg(long, value_name = "PATH", conflicts_with_all = ["hosts", "checkpoint"])]
    dot: Option<PathBuf>,
    /// The expansions that --trace, --dot and the page show, up to 10000
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = RangedU64ValueParser::<usize>::new().range(1..=10_000))]
    trace_limit: usize,
}

/// What the instances so far have added to each file.
pub struct Views {
    page: Option<(Target, Page)>,
    sheet: Option<(Target, Sheet)>,
    graphs: Option<(Target, String)>,
    /// The strip is of the first instance.
    strip: Option<(Target, Option<String>)>,
    frames: usize,
    exit: Exit,
    has_trace: bool,
    /// Whether standard output is for a program, so that a trace has to go elsewhere.
    is_for_program: bool,
    is_empty: bool,
}

impl ViewArgs {
    /// For [`Options::record`].
    pub fn record(&self) -> Option<usize> {
        (self.trace || self.html.is_some() || self.dot.is_some()).then_some(self.trace_limit)
    }

    pub fn writes_files(&self) -> bool {
        self.html.is_some() || self.svg.is_some() || self.dot.is_some() || self.sheet.is_some()
    }

    /// Refuses now whatever could not be done after the search. The run has `read` those files.
    pub fn open(
        &self,
        puzzle: &Puzzle,
        options: &Options,
        read: &[PathBuf],
        is_for_program: bool,
        console: &mut Console,
    ) -> Result<Views, Exit> {
        if self.trace || self.dot.is_some() {
            puzzle.check_traceable(options).map_err(|error| console.fail(&error))?;
        }
        let mut target = |path: &Option<PathBuf>| {
            path.as_ref().map(|it| Target::new(it, read, console)).transpose()
        };
        let (html, dot, svg) = (target(&self.html)?, target(&self.dot)?, target(&self.svg)?);
        let sheet = target(&self.sheet)?;
        let all = [("--html", &html), ("--dot", &dot), ("--svg", &svg), ("--sheet", &sheet)];
        let all: Vec<_> = all.iter().filter_map(|(name, it)| Some((name, it.as_ref()?))).collect();
        for (index, (second, target)) in all.iter().enumerate() {
            if let Some((first, _)) = all[..index].iter().find(|(_, it)| it.is_same(target)) {
                let message = format!("`{first}` and `{second}` name the same file");
                return Err(console.complain("solve::usage", &message, None));
            }
        }
        if all.iter().any(|(_, target)| target.is_standard_output()) {
            console.print_aside(true);
        }
        let (page, graphs) =
            (html.map(|it| (it, Page::default())), dot.map(|it| (it, String::new())));
        let (strip, frames, exit) = (svg.map(|it| (it, None)), self.frames, Exit::Success);
        Ok(Views {
            page,
            sheet: sheet.map(|it| (it, Sheet::default())),
            graphs,
            strip,
            frames,
            exit,
            has_trace: self.trace,
            is_for_program,
            is_empty: true,
        })
    }
}

impl Views {
    /// Prints the trace, and keeps the rest for [`save`](Self::save).
    pub fn add(&mut self, number: usize, outcome: &Outcome, console: &mut Console) {
        match &mut self.strip {
            Some((_, strip)) if self.is_empty => {
                *strip =
                    outcome.to_svg(self.frames).map_err(|it| self.exit = console.fail(&it)).ok()
            }
            Some(_) => console
                .warn("`--svg` draws only the first instance", "choose one with `--instance`"),
            None => {}
        }
        self.is_empty = false;
        if let Some(fault) = self.page.as_mut().and_then(|it| it.1.add_instance(number, outcome)) {
            self.exit = console.fail(&fault.into());
        }
        if let Some(Err(error)) = self.sheet.as_mut().map(|it| it.1.add(outcome)) {
            self.exit = console.fail(&error);
        }
        if let Some((_, graphs)) = &mut self.graphs {
            *graphs += &outcome.to_dot();
        }
        if !self.has_trace && self.graphs.is_none() {
            return;
        }
        let trace = outcome.trace();
        let advice = if trace.is_cut { " `--trace-limit` sets how many." } else { "" };
        let note = trace.note.as_ref().map(|note| format!("{note}{advice}\n"));
        if !self.has_trace {
            return note.iter().for_each(|note| console.note(&format!("The graph: {note}")));
        }
        let table = (!trace.rows.is_empty()).then(|| trace_table(&trace));
        let key = trace.key.into_iter().map(|line| line + "\n");
        let text = table.into_iter().chain(key).chain(note).collect::<String>() + "\n";
        if self.is_for_program { console.note(&text) } else { console.print(&text) }
    }

    /// A run that had no result leaves the files as they were.
    pub fn save(self, console: &mut Console) -> Exit {
        console.print_aside(false);
        let is_wanted = !self.is_empty && !console.is_hushed;
        let page = self.page.map(|(target, page)| (target, page.to_html()));
        let strip = self.strip.and_then(|(target, strip)| Some((target, strip?)));
        let sheet = self.sheet.map(|(target, sheet)| (target, sheet.to_html()));
        let files =
            page.into_iter().chain(sheet).chain(self.graphs).chain(strip).filter(|_| is_wanted);
        files
            .filter_map(|(target, text)| target.write(&text, console).err())
            .fold(self.exit, Exit::max)
    }
}

/// Each step has a line for the open list, and one below it for the closed list.
fn trace_table(trace: &Trace) -> String {
    let mut lines = Vec::new();
    for ((row, depth), closed) in trace.rows.iter().zip(&trace.depths).zip(&trace.closed) {
        let [step, state, g, h, f, open] = row.clone();
        let is_goal = open == "(goal)";
        let open = if is_goal { open } else { format!("open:   {open}") };
        lines.push(vec![step, state, depth.to_string(), g, h, f, open]);
        if !is_goal {
            lines.push([vec![String::new(); 6], vec![format!("closed: {closed}")]].concat());
        }
    }
    let [step, state, g, h, f, open] = &trace.header;
    let lists = open.replace("open list", "lists");
    aligned(&[step, state, "depth", g, h, f, &lists], 2..6, lines.into_iter())
}
