//! The rules, one state at a time.

use puzzle_solve::study::{self, AtGoal};
use puzzle_solve::{Amount, State};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::exception;
use crate::job::Request;
use crate::values::{self, PlainStep, plain_amount, plain_named, plain_steps};

#[pyclass(frozen, module = "puzzle_solve._native")]
pub struct Rules(pub study::Rules);

#[pyclass(frozen, module = "puzzle_solve._native")]
pub struct Estimate(study::Estimate, State);

#[pyclass(frozen, module = "puzzle_solve._native")]
pub struct Distances(study::Distances, State);

#[pymethods]
impl Rules {
    fn start<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        plain_named(py, self.0.start().iter())
    }

    fn is_goal(&self, state: &Bound<PyAny>) -> PyResult<bool> {
        self.0.is_goal(&values::state(state, self.0.start())?).map_err(exception)
    }

    fn successors<'py>(&self, state: &Bound<'py, PyAny>) -> PyResult<Vec<PlainStep<'py>>> {
        let steps = self.0.successors(&values::state(state, self.0.start())?);
        plain_steps(state.py(), &steps.map_err(exception)?)
    }

    fn heuristic(&self, py: Python, request: Request) -> PyResult<Estimate> {
        let rules = self.0.clone();
        let estimate =
            request.run(py, move |job| rules.heuristic(&job.options, |it| job.observe(it)))?;
        Ok(Estimate(estimate, self.0.start().clone()))
    }

    fn distances(&self, py: Python, request: Request, stops_at_goal: bool) -> PyResult<Distances> {
        let (rules, at_goal) =
            (self.0.clone(), if stops_at_goal { AtGoal::Stop } else { AtGoal::GoOn });
        let distances = request
            .run(py, move |job| rules.distances(&job.options, at_goal, |it| job.observe(it)))?;
        Ok(Distances(distances, self.0.start().clone()))
    }
}

#[pymethods]
impl Estimate {
    fn of(&self, state: &Bound<PyAny>) -> PyResult<f64> {
        self.0.of(&values::state(state, &self.1)?).map_err(exception)
    }
}

fn distance(py: Python<'_>, cost: Option<Amount>) -> PyResult<Bound<'_, PyAny>> {
    cost.map_or_else(|| f64::INFINITY.into_bound_py_any(py), |cost| plain_amount(py, cost))
}

#[pymethods]
impl Distances {
    fn count(&self) -> usize {
        self.0.count()
    }

    fn get<'py>(
        &self,
        py: Python<'py>,
        number: usize,
    ) -> PyResult<(Bound<'py, PyDict>, Bound<'py, PyAny>)> {
        let (state, cost) =
            self.0.get(number).ok_or_else(|| pyo3::exceptions::PyIndexError::new_err(number))?;
        Ok((plain_named(py, state.iter())?, distance(py, cost)?))
    }

    fn find<'py>(&self, state: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let found = self.0.find(&values::state(state, &self.1)?).map_err(exception)?;
        found.map(|cost| distance(state.py(), cost)).transpose()
    }
}
