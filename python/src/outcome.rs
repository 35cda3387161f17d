//! What a search found. Its steps become Python's only if they are asked for.

use std::mem::take;

use puzzle_solve::{Page, State, Value};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{diagnostics, exception};
use crate::values::{PlainStep, plain_named, plain_steps};

/// The figures of an outcome, which are all that a batch keeps of it.
#[derive(Clone, IntoPyObject)]
pub struct Summary {
    /// The command's JSON, without the steps.
    json: String,
    length: Option<usize>,
    report: Named,
    answer: Option<Named>,
}

#[derive(Clone)]
struct Named(Vec<(String, Value)>);

impl<'py> IntoPyObject<'py> for Named {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        plain_named(py, self.0.iter().map(|(name, value)| (name.as_str(), value)))
    }
}

impl Summary {
    /// Leaves the outcome as it was.
    pub fn of(outcome: &mut puzzle_solve::Outcome) -> Summary {
        let long =
            (take(&mut outcome.steps), take(&mut outcome.solutions), take(&mut outcome.answers));
        let json = outcome.to_json();
        (outcome.steps, outcome.solutions, outcome.answers) = long;
        let named =
            |it: &State| it.iter().map(|(name, value)| (name.into(), value.clone())).collect();
        Summary {
            json,
            length: outcome.cost.map(|_| outcome.steps.len()),
            report: Named(outcome.report.clone()),
            answer: outcome.answer.as_ref().map(named).map(Named),
        }
    }
}

#[pyclass(frozen, module = "puzzle_solve._native")]
pub struct Outcome {
    inner: puzzle_solve::Outcome,
    summary: Summary,
}

impl From<puzzle_solve::Outcome> for Outcome {
    fn from(mut inner: puzzle_solve::Outcome) -> Outcome {
        Outcome { summary: Summary::of(&mut inner), inner }
    }
}

#[pymethods]
impl Outcome {
    fn summary(&self) -> Summary {
        self.summary.clone()
    }

    fn start<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        plain_named(py, self.inner.start.iter())
    }

    fn steps<'py>(&self, py: Python<'py>) -> PyResult<Vec<PlainStep<'py>>> {
        plain_steps(py, &self.inner.steps)
    }

    fn solutions<'py>(&self, py: Python<'py>) -> PyResult<Vec<Vec<PlainStep<'py>>>> {
        self.inner.solutions.iter().map(|steps| plain_steps(py, steps)).collect()
    }

    fn second<'py>(&self, py: Python<'py>) -> PyResult<Option<Vec<PlainStep<'py>>>> {
        self.inner.second.as_ref().map(|steps| plain_steps(py, steps)).transpose()
    }

    fn answers<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        self.inner.answers.iter().map(|it| plain_named(py, it.iter())).collect()
    }

    fn warnings(&self, py: Python) -> PyResult<Vec<Py<PyAny>>> {
        diagnostics(py, &self.inner.warnings)
    }

    fn score(&self) -> Option<i64> {
        self.inner.score()
    }

    fn headline(&self) -> String {
        format!("{} {}", self.inner.headline(), self.inner.qualification()).trim_end().to_owned()
    }

    fn to_text(&self) -> String {
        self.inner.to_text(false)
    }

    fn to_json(&self) -> String {
        self.inner.to_json()
    }

    fn to_svg(&self, frames: usize) -> PyResult<String> {
        self.inner.to_svg(frames).map_err(exception)
    }

    fn to_html(&self) -> String {
        let mut page = Page::default();
        page.add(&self.inner);
        page.to_html()
    }
}
