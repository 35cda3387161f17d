//! Diagnostics as the classes in `_errors.py`.

use miette::{Diagnostic as _, GraphicalReportHandler, GraphicalTheme};
use puzzle_solve::{Diagnostic, Error};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

const MODULE: &str = "puzzle_solve._errors";

pub fn diagnostic(py: Python, of: &Diagnostic) -> PyResult<Py<PyAny>> {
    let module = py.import(MODULE)?;
    let spans = of.spans().into_iter();
    let spans =
        spans.map(|it| module.call_method1("Span", (it.file, it.line, it.column, it.label)));
    let spans = PyTuple::new(py, spans.collect::<PyResult<Vec<_>>>()?)?;
    let code = of.code().map(|it| it.to_string()).unwrap_or_default();
    let fields = (code, of.to_string(), of.help().map(|it| it.to_string()), spans, rendered(of));
    Ok(module.call_method1("Diagnostic", fields)?.unbind())
}

pub fn diagnostics(py: Python, all: &[Diagnostic]) -> PyResult<Vec<Py<PyAny>>> {
    all.iter().map(|it| diagnostic(py, it)).collect()
}

/// As the command shows it, without colour.
fn rendered(diagnostic: &Diagnostic) -> String {
    let renderer = GraphicalReportHandler::new_themed(GraphicalTheme::unicode_nocolor());
    let mut text = String::new();
    match renderer.with_links(false).with_wrap_lines(false).render_report(&mut text, diagnostic) {
        Ok(()) => text.trim_end().to_owned(),
        Err(_) => diagnostic.to_string(),
    }
}

pub fn exception(error: Error) -> PyErr {
    Python::attach(|py| {
        let made = diagnostics(py, error.diagnostics())
            .and_then(|all| py.import(MODULE)?.call_method1("PuzzleError", PyTuple::new(py, all)?));
        made.map_or_else(|failure| failure, PyErr::from_value)
    })
}
