//! Long work. It runs on a thread of its own, while the caller's thread, without the GIL, waits
//! for it, for Ctrl-C and for the time to report progress.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use puzzle_solve::{Amount, Diagnostic, Error, Event, Options, Progress, Puzzle, State, cli};
use pyo3::exceptions::{PyStopIteration, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{diagnostics, exception};
use crate::values::{plain_amount, plain_named};

const TICK: Duration = Duration::from_millis(100);
/// A batch may have a warning for every instance.
const MOST_WARNINGS: usize = 20;

/// What `_options.py` makes of a call's keywords.
#[derive(FromPyObject)]
pub struct Request {
    /// As JSON.
    options: String,
    functions: Vec<(String, Py<PyAny>)>,
    record: Option<usize>,
    progress: Option<Py<PyAny>>,
    warn: Py<PyAny>,
}

/// What the work shares with the thread that waits for it.
#[derive(Default)]
pub struct Job {
    pub options: Options,
    functions: Vec<(String, Py<PyAny>)>,
    interrupt: Arc<AtomicBool>,
    news: Mutex<News>,
    warnings: Mutex<Vec<Diagnostic>>,
    /// The first exception, from Ctrl-C or from one of the caller's functions.
    failure: Mutex<Option<PyErr>>,
}

#[derive(Default, Clone, Copy)]
struct News {
    search: Option<Progress>,
    best: Option<Amount>,
    tables: Option<f64>,
    instances: usize,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Request {
    pub fn run<T: Send + 'static>(
        self,
        py: Python,
        work: impl FnOnce(&Arc<Job>) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let Request { options, functions, record, progress, warn } = self;
        let (mut options, interrupt) =
            (cli::options(&options).map_err(PyValueError::new_err)?, Arc::<AtomicBool>::default());
        (options.record, options.limits.interrupt) = (record, Some(Arc::clone(&interrupt)));
        let job = Arc::new(Job { options, functions, interrupt, ..Job::default() });
        let (began, (sender, mut receiver), shared) = (Instant::now(), channel(), Arc::clone(&job));
        let hosted = move || _ = sender.send(shared.host(|| work(&shared)));
        let worker = std::thread::Builder::new().spawn(hosted)?;
        let result = loop {
            let receiver = &mut receiver;
            match py.detach(move || receiver.recv_timeout(TICK)) {
                Ok(result) => break result,
                Err(RecvTimeoutError::Timeout) => job.attend(py, progress.as_ref(), began)?,
                Err(RecvTimeoutError::Disconnected) => std::panic::resume_unwind(
                    py.detach(|| worker.join()).expect_err("only a panic sends nothing"),
                ),
            }
        };
        let (failure, warnings) = (lock(&job.failure).take(), lock(&job.warnings).clone());
        failure.map_or(Ok(()), Err)?;
        let value = result.map_err(exception)?;
        warn.call1(py, (diagnostics(py, &warnings)?,))?;
        Ok(value)
    }
}

impl Job {
    /// Makes the search's thread known to Python throughout, or each call of a function would
    /// spend most of its time on that.
    fn host<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self.functions.is_empty() {
            true => work(),
            false => puzzle_solve::on_large_stack(|| Python::attach(|py| py.detach(work))),
        }
    }

    /// The puzzle, with the caller's functions as heuristics.
    pub fn equip(self: &Arc<Job>, mut puzzle: Puzzle) -> Puzzle {
        for (index, (name, _)) in self.functions.iter().enumerate() {
            let job = Arc::clone(self);
            puzzle.add_heuristic(name, move |state| job.estimate(index, state));
        }
        puzzle
    }

    fn estimate(&self, index: usize, state: &State) -> Result<f64, String> {
        Python::attach(|py| {
            let function = self.functions[index].1.bind(py);
            let given =
                plain_named(py, state.iter()).and_then(|it| function.call1((it,))?.extract());
            given.map_err(|error| {
                self.fail(error);
                "it raised an exception".to_owned()
            })
        })
    }

    pub fn observe(&self, event: Event) {
        match event {
            Event::Progress(progress) => {
                let mut news = lock(&self.news);
                (news.search, news.tables) = (Some(progress), None);
            }
            Event::Tables { done, total, .. } => {
                lock(&self.news).tables = Some(done as f64 / total.max(done).max(1) as f64)
            }
            Event::Solution(cost, _) => lock(&self.news).best = Some(cost),
            Event::Warning(warning) => {
                let mut warnings = lock(&self.warnings);
                let is_same = |it: &Diagnostic| {
                    it.to_string() == warning.to_string() && it.spans() == warning.spans()
                };
                if warnings.len() < MOST_WARNINGS && !warnings.iter().any(is_same) {
                    warnings.push(warning.clone());
                }
            }
            _ => {}
        }
    }

    pub fn count_instance(&self) {
        let mut news = lock(&self.news);
        *news = News { instances: news.instances + 1, ..News::default() };
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    fn fail(&self, error: PyErr) {
        lock(&self.failure).get_or_insert(error);
        self.interrupt.store(true, Ordering::Relaxed);
    }

    /// An error means that the work is not to be waited for: Ctrl-C has come while it was stopping.
    fn attend(&self, py: Python, progress: Option<&Py<PyAny>>, began: Instant) -> PyResult<()> {
        if self.is_interrupted() {
            return py.check_signals();
        }
        let report = |to: &Py<PyAny>| to.call1(py, (self.figures(py, began)?,)).map(drop);
        match py.check_signals().and_then(|()| progress.map_or(Ok(()), report)) {
            Ok(()) => {}
            Err(error) if error.is_instance_of::<PyStopIteration>(py) => {
                self.interrupt.store(true, Ordering::Relaxed)
            }
            Err(error) => self.fail(error),
        }
        Ok(())
    }

    /// The fields of a `Progress`.
    fn figures<'py>(&self, py: Python<'py>, began: Instant) -> PyResult<Bound<'py, PyDict>> {
        let News { search, best, tables, instances } = *lock(&self.news);
        let (figures, stats) = (PyDict::new(py), search.map(|it| it.stats).unwrap_or_default());
        let amount = |it: Option<Amount>| it.map(|it| plain_amount(py, it)).transpose();
        figures.set_item("seconds", began.elapsed().as_secs_f64())?;
        figures.set_item("expanded", stats.expanded)?;
        figures.set_item("distinct", stats.distinct)?;
        figures.set_item("peak_bytes", stats.peak_bytes)?;
        figures.set_item("lower_bound", amount(search.map(|it| it.lower_bound))?)?;
        figures.set_item("best", amount(best)?)?;
        figures.set_item("tables", tables)?;
        figures.set_item("instances", instances)?;
        Ok(figures)
    }
}
