//! Meets the other ranks of a search, and makes sure that they have the same puzzle.

use web_time::Instant;

use super::Backend;
use super::solver::Solver;
use crate::heuristics::Resources;
use crate::model::play::describe;
use crate::search::limits::Abort;
use crate::search::parallel::signature::{Signature, digest};
use crate::search::parallel::transport::{Alone, Transport};
use crate::source::Diagnostic;

const LONGEST_SHOWN: usize = 100;

/// It leaves out the program's version: a checkpoint names its format, which outlasts versions.
pub fn signature(&Solver { model, options, .. }: &Solver, command: &str) -> Signature {
    let file = model.variables.first().map(|it| &it.name.span.source.text);
    let start = describe(model, &model.shown_start);
    let shown = if start.len() <= LONGEST_SHOWN { start } else { digest(&model.shown_start) };
    // Only the interpreter packs states in a way of its own.
    let packer = Some(options.backend).filter(|&it| it == Backend::Interpreter);
    Signature::default()
        .with("the puzzle file", digest(&file))
        .with("a param", digest(&(&model.params, &model.runtime_params)))
        .with("the start", shown)
        .with("the goal", digest(&(&model.goal.cells, model.goal.when.is_some())))
        .with("the command", command)
        .with("the number of ranks", options.cluster_size().unwrap_or(1))
        .with("the back end", packer.unwrap_or(Backend::Native))
}

/// Also settles with the others what tables may take, so that all build the same.
pub fn join(
    solver: &Solver,
    resources: &mut Resources,
    signature: &Signature,
) -> Result<Box<dyn Transport>, Abort<Diagnostic>> {
    let mut transport = connect(solver, signature)?;
    let stop = &mut resources.stop;
    stop.began = Instant::now();
    resources.table_bytes = transport.least(resources.table_bytes)?;
    stop.limits.interrupt = transport.alarm().or(stop.limits.interrupt.take());
    Ok(transport)
}

#[cfg(feature = "cluster")]
fn connect(
    solver: &Solver,
    signature: &Signature,
) -> Result<Box<dyn Transport>, Abort<Diagnostic>> {
    use crate::strategy::{Instance, Reduction};

    let super::Options { cluster, checkpoint, limits, without, .. } = solver.options;
    let Some(cluster) = cluster else { return Ok(Box::new(Alone::default())) };
    let without = Reduction::ALL.iter().filter(|it| without.contains(it));
    let given = |is_given| if is_given { "on" } else { "off" };
    let signature = (signature.clone())
        .with("the version of `solve`", env!("CARGO_PKG_VERSION"))
        .with("`--without`", Vec::from_iter(without.map(|it| it.name())).join(","))
        .with("`--checkpoint`", given(checkpoint.is_some()))
        .with("`--resume`", given(checkpoint.as_ref().is_some_and(|it| it.resume)));
    cluster.join(&signature, limits, &mut |warning| solver.warn(warning))
}

#[cfg(not(feature = "cluster"))]
fn connect(_: &Solver, _: &Signature) -> Result<Box<dyn Transport>, Abort<Diagnostic>> {
    Ok(Box::new(Alone::default()))
}
