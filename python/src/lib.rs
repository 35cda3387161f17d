//! The native part of the Python module. It deals in plain values, and `puzzle_solve/` gives them
//! their classes. `puzzle_solve/_native.pyi` has its types.

mod errors;
mod job;
mod outcome;
mod puzzle;
mod rules;
mod values;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use puzzle_solve::cli;
    use pyo3::exceptions::PyValueError;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::outcome::Outcome;
    #[pymodule_export]
    use crate::puzzle::Puzzle;
    #[pymodule_export]
    use crate::rules::{Distances, Estimate, Rules};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command, and gives its exit code.
    #[pyfunction]
    fn command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| cli::run(arguments) as u8)
    }

    #[pyfunction]
    fn gallery_names() -> Vec<&'static str> {
        cli::built_in_names().collect()
    }

    /// A built-in puzzle's own spelling of its name, and its text.
    #[pyfunction]
    fn gallery_file(name: &str) -> PyResult<(&'static str, &'static str)> {
        cli::built_in(name).map_err(|nearest| {
            PyValueError::new_err(format!(
                "there is no puzzle {name:?}; the nearest is {nearest:?}, and gallery_names() lists them all"
            ))
        })
    }
}
