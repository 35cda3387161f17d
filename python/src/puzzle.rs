//! A puzzle, its copies with other values, and the searches of it.

use std::ops::ControlFlow;
use std::path::PathBuf;

use puzzle_solve::{Diagnostic, Error, Instances, Value};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::{diagnostic, diagnostics, exception};
use crate::job::Request;
use crate::outcome::{Outcome, Summary};
use crate::rules::Rules;
use crate::values::{self, as_cell, to_toml};

#[pyclass(frozen, from_py_object, module = "puzzle_solve._native")]
#[derive(Clone)]
pub struct Puzzle(puzzle_solve::Puzzle);

/// Where the instances of a batch come from.
#[derive(FromPyObject)]
enum Data {
    File(PathBuf),
    Copies(Vec<Puzzle>),
    /// A name for diagnostics, and the bytes.
    Read(String, Vec<u8>),
}

impl Data {
    fn instances(self, puzzle: &puzzle_solve::Puzzle) -> Result<Instances, Error> {
        match self {
            Data::File(path) => puzzle.instances_in(path),
            Data::Copies(copies) => Ok(puzzle.instances_from(copies.into_iter().map(|it| it.0))),
            Data::Read(name, bytes) => puzzle.instances(&name, &bytes[..]),
        }
    }
}

#[derive(IntoPyObject)]
struct Finding {
    name: String,
    overestimate: Option<Py<PyAny>>,
    inconsistency: Option<Py<PyAny>>,
    doubt: Option<Py<PyAny>>,
    is_proved: bool,
    closeness: Option<f64>,
}

/// An instance's number, and its figures or its error.
type Row = (usize, Option<Summary>, Option<Py<PyAny>>);

/// A pair of integers is written so that it reads as a position or as a list, whichever it replaces.
fn replacement(object: &Bound<PyAny>) -> PyResult<Value> {
    Ok(match as_bits(values::value(object)?) {
        Value::List(pair) if matches!(pair[..], [Value::Int(_), Value::Int(_)]) => {
            as_cell(Value::List(pair))
        }
        other => other,
    })
}

/// A mask, as 0 and 1, reads as a board of booleans or of integers.
fn as_bits(value: Value) -> Value {
    let bit = |item| if let Value::Bool(it) = item { Value::Int(it.into()) } else { as_bits(item) };
    if let Value::List(items) = value { items.into_iter().map(bit).collect() } else { value }
}

fn is_path(object: &Bound<PyAny>) -> PyResult<bool> {
    object.hasattr("__fspath__")
}

#[pymethods]
impl Puzzle {
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Puzzle> {
        py.detach(|| puzzle_solve::Puzzle::load(path)).map(Puzzle).map_err(exception)
    }

    #[staticmethod]
    fn from_text(py: Python, name: &str, text: &str, format: &str) -> PyResult<Puzzle> {
        let read = match format {
            "ron" => puzzle_solve::Puzzle::from_ron,
            "puzzlescript" => puzzle_solve::Puzzle::from_puzzlescript,
            _ => puzzle_solve::Puzzle::from_toml,
        };
        py.detach(|| read(name, text)).map(Puzzle).map_err(exception)
    }

    /// Diagnostics point into the TOML that says the same.
    #[staticmethod]
    fn from_dict(name: &str, tables: &Bound<PyAny>) -> PyResult<Puzzle> {
        let text = toml::to_string(&to_toml(values::value(tables)?));
        let text = text.map_err(|error| PyValueError::new_err(error.to_string()))?;
        Puzzle::from_text(tables.py(), name, &text, "toml")
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn levels(&self) -> Vec<Puzzle> {
        self.0.levels().into_iter().map(Puzzle).collect()
    }

    fn report_names(&self) -> Vec<&str> {
        self.0.report_names().collect()
    }

    fn with_value(&self, name: &str, value: &Bound<PyAny>) -> PyResult<Puzzle> {
        let mut copy = self.0.clone();
        match is_path(value)? {
            true => copy.set_from_file(name, value.extract::<PathBuf>()?).map_err(exception)?,
            false => copy.set_value(name, replacement(value)?),
        };
        Ok(Puzzle(copy))
    }

    fn with_start(&self, board: &Bound<PyAny>) -> PyResult<Puzzle> {
        let mut copy = self.0.clone();
        match is_path(board)? {
            true => copy.set_start_from_file(board.extract::<PathBuf>()?).map_err(exception)?,
            false => copy.set_start_value(replacement(board)?),
        };
        Ok(Puzzle(copy))
    }

    fn with_goal(&self, board: &Bound<PyAny>) -> PyResult<Puzzle> {
        let mut copy = self.0.clone();
        match is_path(board)? {
            true => copy.set_goal_from_file(board.extract::<PathBuf>()?).map_err(exception)?,
            false => copy.set_goal_value(replacement(board)?),
        };
        Ok(Puzzle(copy))
    }

    fn with_state(&self, rules: &Rules, state: &Bound<PyAny>) -> PyResult<Puzzle> {
        Ok(Puzzle(self.0.starting_from(&values::state(state, rules.0.start())?)))
    }

    fn with_scramble(&self, moves: &str) -> Puzzle {
        let mut copy = self.0.clone();
        copy.set_scramble(moves);
        Puzzle(copy)
    }

    fn with_selection(&self, numbers: Vec<usize>) -> Puzzle {
        let mut copy = self.0.clone();
        numbers.into_iter().for_each(|number| _ = copy.select(number..=number));
        Puzzle(copy)
    }

    fn check(&self, py: Python) -> PyResult<Vec<Py<PyAny>>> {
        diagnostics(py, &py.detach(|| self.0.check()).map_err(exception)?)
    }

    fn heuristics(&self, py: Python) -> PyResult<Vec<String>> {
        py.detach(|| self.0.usable_heuristics()).map_err(exception)
    }

    fn rules(&self, py: Python) -> PyResult<Rules> {
        py.detach(|| self.0.rules()).map(Rules).map_err(exception)
    }

    fn to_svg(&self) -> PyResult<String> {
        self.0.to_svg().map_err(exception)
    }

    fn state_to_svg(&self, rules: &Rules, state: &Bound<PyAny>) -> PyResult<String> {
        let state = values::state(state, rules.0.start())?;
        rules.0.check(&state).and_then(|()| self.0.state_to_svg(&state)).map_err(exception)
    }

    fn instances(&self, py: Python, data: Data) -> PyResult<Vec<Puzzle>> {
        let read = || data.instances(&self.0)?.map(|it| it.map(Puzzle)).collect::<Result<_, _>>();
        py.detach(read).map_err(exception)
    }

    fn solve(&self, py: Python, request: Request) -> PyResult<Outcome> {
        let puzzle = self.0.clone();
        request.run(py, move |job| {
            Ok(job.equip(puzzle).solve_with(&job.options, |it| job.observe(it))?.into())
        })
    }

    fn batch(&self, py: Python, data: Data, request: Request) -> PyResult<Vec<Row>> {
        let puzzle = self.0.clone();
        let results = request.run(py, move |job| {
            let (instances, mut results) = (data.instances(&job.equip(puzzle))?, Vec::new());
            let keep = |number, solved: Result<_, _>| {
                results.push((number, solved.map(|mut it| Summary::of(&mut it))));
                job.count_instance();
                if job.is_interrupted() {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            instances.solve_each(&job.options, |it| job.observe(it), keep);
            Ok(results)
        })?;
        let row = |(number, result): (usize, Result<Summary, Error>)| match result {
            Ok(summary) => Ok((number, Some(summary), None)),
            Err(error) => Ok((number, None, Some(diagnostic(py, &error.diagnostics()[0])?))),
        };
        results.into_iter().map(row).collect()
    }

    /// The number of states checked, whether those are all, and how each heuristic fared.
    fn audit(&self, py: Python, request: Request) -> PyResult<(u64, bool, Vec<Finding>)> {
        let puzzle = self.0.clone();
        let audit = request
            .run(py, move |job| job.equip(puzzle).audit(&job.options, |it| job.observe(it)))?;
        let shown = |it: Option<Diagnostic>| it.map(|it| diagnostic(py, &it)).transpose();
        let findings = audit.heuristics.into_iter().map(|it| {
            Ok(Finding {
                name: it.name,
                overestimate: shown(it.overestimate)?,
                inconsistency: shown(it.inconsistency)?,
                doubt: shown(it.doubt)?,
                is_proved: it.is_proved,
                closeness: it.closeness,
            })
        });
        Ok((audit.states, audit.cut_short.is_none(), findings.collect::<PyResult<_>>()?))
    }
}
