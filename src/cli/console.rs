//! Results to standard output; diagnostics and progress to standard error.

use std::collections::HashSet;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use bytesize::ByteSize;
use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};
use miette::{GraphicalReportHandler, GraphicalTheme};
use puzzle_solve::{Error, Event, Progress};

use super::Exit;

/// Work that ends sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

pub struct Console {
    renderer: GraphicalReportHandler,
    /// In a batch, what is wrong with the file is said once.
    shown: HashSet<String>,
    /// The line of progress, and its template.
    progress: Option<(ProgressBar, &'static str)>,
    waiting_since: Option<Instant>,
    is_watched: bool,
    is_aside: bool,
    pub is_hushed: bool,
    output_error: Option<ErrorKind>,
}

impl Console {
    pub fn new() -> Console {
        let theme = match AutoStream::choice(&io::stderr()) {
            ColorChoice::Never => GraphicalTheme::unicode_nocolor(),
            _ => GraphicalTheme::unicode(),
        };
        let renderer =
            GraphicalReportHandler::new_themed(theme).with_links(false).with_wrap_lines(false);
        Console {
            renderer,
            shown: HashSet::new(),
            progress: None,
            waiting_since: None,
            is_watched: io::stderr().is_terminal(),
            is_aside: false,
            is_hushed: false,
            output_error: None,
        }
    }

    pub fn is_watched(&self) -> bool {
        self.is_watched
    }

    pub fn has_color(&self) -> bool {
        !self.is_aside && AutoStream::choice(&io::stdout()) != ColorChoice::Never
    }

    /// Sends results to standard error, while standard output is kept for a file.
    pub fn print_aside(&mut self, is_aside: bool) {
        self.is_aside = is_aside;
    }

    /// Leaves results and progress to another process.
    #[cfg(feature = "cluster")]
    pub fn hush(&mut self) {
        (self.is_hushed, self.is_watched) = (true, false);
    }

    pub fn print(&mut self, text: &str) {
        if self.is_hushed {
            return;
        }
        if self.is_aside {
            return self.note(text);
        }
        self.clear_progress();
        let mut output = AutoStream::always(io::stdout().lock());
        if let Err(error) = output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
            self.output_error = Some(error.kind());
            if self.has_lost_output() {
                self.complain("solve::io", &format!("cannot write the output: {error}"), None);
            }
        }
    }

    /// Whether there is any point in going on.
    pub fn is_open(&self) -> bool {
        self.output_error.is_none()
    }

    /// A closed pipe is no loss: its reader had all that it wanted.
    pub fn has_lost_output(&self) -> bool {
        self.output_error.is_some_and(|kind| kind != ErrorKind::BrokenPipe)
    }

    pub fn show(&mut self, diagnostic: &dyn miette::Diagnostic) {
        let mut text = String::new();
        if self.renderer.render_report(&mut text, diagnostic).is_err() {
            text = format!("{diagnostic}\n");
        }
        if self.shown.insert(text.clone()) {
            self.note(&(text + "\n"));
        }
    }

    /// Lets diagnostics be shown again.
    pub fn forget_shown(&mut self) {
        self.shown.clear();
    }

    /// Text for standard error.
    pub fn note(&mut self, text: &str) {
        self.clear_progress();
        let _nowhere_to_say_so = write!(AutoStream::always(io::stderr().lock()), "{text}");
    }

    pub fn cannot(&mut self, verb: &str, path: &std::path::Path, error: &io::Error) -> Exit {
        self.complain("solve::io", &format!("cannot {verb} `{}`: {error}", path.display()), None)
    }

    pub fn fail(&mut self, error: &Error) -> Exit {
        error.diagnostics().iter().for_each(|diagnostic| self.show(diagnostic));
        Exit::BadInput
    }

    /// An error that lies in the command line itself.
    pub fn complain(&mut self, code: &str, message: &str, help: Option<String>) -> Exit {
        let mut diagnostic = miette::MietteDiagnostic::new(plain(message)).with_code(code);
        diagnostic.help = help.as_deref().map(plain);
        self.show(&diagnostic);
        Exit::BadInput
    }

    pub fn warn(&mut self, message: &str, help: &str) {
        let diagnostic = miette::MietteDiagnostic::new(message).with_code("solve::usage");
        self.show(&diagnostic.with_severity(miette::Severity::Warning).with_help(help));
    }

    pub fn observe(&mut self, event: Event) {
        match event {
            Event::Warning(warning) => self.show(warning),
            Event::Progress(Progress { lower_bound, stats, round_left, .. }) => {
                self.show_progress("{wide_msg}", |bar| {
                    let rate =
                        HumanCount((stats.expanded as f64 / stats.elapsed.as_secs_f64()) as u64);
                    let (states, memory) = (HumanCount(stats.distinct), ByteSize(stats.peak_bytes));
                    let round = round_left.filter(|it| it.as_secs() > 0).map(HumanDuration);
                    let round = round.map(|it| format!(" for about {it} more")).unwrap_or_default();
                    bar.set_message(format!(
                        "bound {lower_bound}{round}  {states} states  {rate} expanded/s  {memory}"
                    ));
                })
            }
            Event::Tables { done, total, .. } => {
                self.show_progress("building tables {wide_bar} {percent:>3}%", |bar| {
                    bar.update(|state| (state.set_len(total), state.set_pos(done)).1);
                })
            }
            _ => {}
        }
    }

    /// Draws the line of progress, if the user has been waiting and can see it.
    pub fn show_progress(&mut self, template: &'static str, update: impl FnOnce(&ProgressBar)) {
        let waited = self.waiting_since.get_or_insert_with(Instant::now).elapsed();
        if !self.is_watched || waited < PATIENCE {
            return;
        }
        let (bar, shown) = self
            .progress
            .get_or_insert_with(|| (ProgressBar::no_length().with_elapsed(waited), ""));
        if std::mem::replace(shown, template) != template {
            bar.set_style(
                ProgressStyle::with_template(&format!("{{elapsed:>4}}  {template}"))
                    .expect("the template is valid"),
            );
        }
        update(bar);
    }

    pub fn clear_progress(&mut self) {
        self.progress.take().inspect(|(bar, _)| bar.finish_and_clear());
    }
}

/// Users' text, which a terminal must only show.
pub fn plain(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
