//! `solve check FILE...`.

use std::path::Path;

use indicatif::HumanCount;
use puzzle_solve::{Audit, Error, Instances, Puzzle};

use super::Exit;
use super::args::CheckArgs;
use super::console::{Console, plain};
use super::saving::Target;
use super::session::{Session, exit_for};
use super::table::aligned;

pub fn run(args: &CheckArgs, console: &mut Console) -> Exit {
    if let Some(path) = &args.svg {
        return draw(args, path, console).unwrap_or_else(|exit| exit);
    }
    let mut exit = Exit::Success;
    for file in &args.files {
        let name = plain(&file.display().to_string());
        let checked =
            args.instance.load(file).and_then(|puzzle| check(&name, &puzzle, args, console));
        exit = exit.max(checked.unwrap_or_else(|error| console.fail(&error)));
        if exit == Exit::Interrupted {
            break;
        }
    }
    exit
}

fn draw(args: &CheckArgs, path: &Path, console: &mut Console) -> Result<Exit, Exit> {
    let [file] = &args.files[..] else {
        return Err(console.complain("solve::usage", "`--svg` draws one file at a time", None));
    };
    let read: Vec<_> = args.instance.files().chain([file.clone()]).collect();
    let target = Target::new(path, &read, console)?;
    console.print_aside(target.is_standard_output());
    let drawn = args.instance.load(file).and_then(|puzzle| {
        Ok((check(&plain(&file.display().to_string()), &puzzle, args, console)?, puzzle.to_svg()?))
    });
    console.print_aside(false);
    let (exit, picture) = drawn.map_err(|error| console.fail(&error))?;
    target.write(&picture, console).map(|()| exit)
}

fn check(
    name: &str,
    puzzle: &Puzzle,
    args: &CheckArgs,
    console: &mut Console,
) -> Result<Exit, Error> {
    match puzzle.check() {
        // The audit takes every heuristic, so none has to be chosen. It repeats any other error.
        Err(error) if args.heuristics && is_ambiguous(&error) => {}
        checked => checked?.iter().for_each(|warning| console.show(warning)),
    }
    puzzle.check_levels_and_picture()?;
    if args.idle {
        return idle(name, puzzle, args, console);
    } else if !args.heuristics {
        console.print(&format!("{name}: ok\n"));
        return Ok(Exit::Success);
    }
    let session = Session::new(args.limits.options());
    let audit = puzzle.audit(&session.options, |event| console.observe(event))?;
    for finding in &audit.heuristics {
        finding
            .overestimate
            .as_ref()
            .or(finding.inconsistency.as_ref())
            .or(finding.doubt.as_ref())
            .inspect(|fault| console.show(*fault));
    }
    console.print(&summary(name, &audit));
    let has_failed = audit.heuristics.iter().any(|finding| finding.overestimate.is_some());
    Ok(if session.was_interrupted() {
        Exit::Interrupted
    } else if has_failed {
        Exit::Negative
    } else {
        Exit::Success
    })
}

fn idle(
    name: &str,
    puzzle: &Puzzle,
    args: &CheckArgs,
    console: &mut Console,
) -> Result<Exit, Error> {
    let (session, mut exit) = (Session::new(args.limits.options()), Exit::Success);
    for level in Instances::from(puzzle.clone()) {
        let level = level?;
        let idle = level.idle(&session.options, |event| console.observe(event))?;
        let number =
            (puzzle.level_count() > 1).then(|| format!(", level {}", level.level_number()));
        console.print(&format!("{name}{}: {}", number.unwrap_or_default(), idle.to_text()));
        if session.was_interrupted() {
            return Ok(Exit::Interrupted);
        }
        let findings = [(&idle.pieces, Exit::Negative), (&idle.undecided, Exit::Limit)];
        let own = findings.into_iter().find(|it| !it.0.is_empty()).map(|it| it.1);
        exit = exit.max(own.unwrap_or(exit_for(idle.outcome.status)));
    }
    Ok(exit)
}

fn is_ambiguous(error: &Error) -> bool {
    miette::Diagnostic::code(error).is_some_and(|code| code.to_string() == "solve::ambiguous")
}

fn summary(name: &str, audit: &Audit) -> String {
    let states = HumanCount(audit.states);
    let (scope, pass) = match audit.cut_short {
        None => (format!("checked all {states} reachable states"), "yes"),
        Some(_) => (
            format!(
                "the space is too large to check whole, so this is a sample of {states} states"
            ),
            "in the sample",
        ),
    };
    let rows = audit.heuristics.iter().map(|finding| {
        let pass = if finding.is_proved { "proved" } else { pass };
        let verdict = |has_failed: bool| if has_failed { "NO" } else { pass }.to_owned();
        let closeness =
            finding.closeness.map_or("-".to_owned(), |share| format!("{:.0}%", share * 100.0));
        vec![
            plain(&finding.name),
            verdict(finding.overestimate.is_some()),
            verdict(finding.inconsistency.is_some()),
            closeness,
        ]
    });
    match &audit.heuristics[..] {
        [] => format!("{name}: there is no heuristic to check\n"),
        _ => format!(
            "{name}: {scope}\n{}",
            aligned(&["heuristic", "admissible", "consistent", "of true cost"], 3..4, rows)
        ),
    }
}
