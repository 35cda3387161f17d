//! Meets the other ranks of a search, and makes sure that they have the same puzzle.

use web_time::Instant;

use super::solver::Solver;
use super::{Backend, Options};
use crate::model::play::describe;
use crate::search::limits::Setback;
use crate::search::parallel::signature::{Signature, digest};
use crate::search::parallel::transport::{Alone, Transport};
use crate::source::Diagnostic;
use crate::strategy::Run;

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
    run: &mut Run,
    options: &Options,
    signature: &Signature,
) -> Result<Box<dyn Transport>, Setback<Diagnostic>> {
    let mut transport = connect(run, options, signature)?;
    let resources = &mut run.resources;
    resources.began = Instant::now();
    resources.table_bytes = transport.least(resources.table_bytes)?;
    resources.limits.interrupt = transport.alarm().or(resources.limits.interrupt.take());
    Ok(transport)
}

#[cfg(feature = "cluster")]
fn connect(
    run: &Run,
    Options { cluster, checkpoint, limits, .. }: &Options,
    signature: &Signature,
) -> Result<Box<dyn Transport>, Setback<Diagnostic>> {
    let Some(cluster) = cluster else { return Ok(Box::new(Alone::default())) };
    let given = |is_given| if is_given { "on" } else { "off" };
    let signature = (signature.clone())
        .with("the version of `solve`", env!("CARGO_PKG_VERSION"))
        .with("`--checkpoint`", given(checkpoint.is_some()))
        .with("`--resume`", given(checkpoint.as_ref().is_some_and(|it| it.resume)));
    cluster.join(&signature, limits, &mut |warning| run.instance.warn(warning))
}

#[cfg(not(feature = "cluster"))]
fn connect(_: &Run, _: &Options, _: &Signature) -> Result<Box<dyn Transport>, Setback<Diagnostic>> {
    Ok(Box::new(Alone::default()))
}
