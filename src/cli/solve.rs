//! `solve FILE`.

use puzzle_solve::Puzzle;

use super::Exit;
use super::args::SolveArgs;
use super::batch::solve_all;
use super::console::Console;
use super::session::instances;

pub fn run(args: &SolveArgs, console: &mut Console) -> Exit {
    let file = args.file.as_deref().expect("clap requires the file");
    let puzzle = match args.instance.load(file) {
        Ok(puzzle) => puzzle,
        Err(error) => return console.fail(&error),
    };
    let fields: Vec<_> = ["cost", "length"]
        .into_iter()
        .chain(args.question.answers().map(|it| -> &str { it }))
        .chain(columns(&puzzle))
        .collect();
    if let Some(field) = args.print.as_deref().filter(|field| !fields.contains(field)) {
        let help = format!("the fields are `{}`; add others in `[report]`", fields.join("`, `"));
        return console.complain(
            "solve::usage",
            &format!("there is no field `{field}` to print"),
            Some(help),
        );
    }
    solve_and_show(puzzle, args, console).unwrap_or_else(|exit| exit)
}

/// What a result has beside the usual figures.
fn columns(puzzle: &Puzzle) -> impl Iterator<Item = &str> {
    let has_answer = puzzle.is_fill_in() && puzzle.report_names().all(|it| it != "answer");
    puzzle.report_names().chain(has_answer.then_some("answer"))
}

fn solve_and_show(puzzle: Puzzle, args: &SolveArgs, console: &mut Console) -> Result<Exit, Exit> {
    let reports = columns(&puzzle).map(str::to_owned).collect();
    let instances = instances(puzzle.clone(), args.input.as_deref(), console)?;
    let mut read = Vec::from_iter(args.instance.files().chain(args.cluster.files()));
    read.extend(args.file.iter().chain(&args.input).cloned());
    if args.views.writes_files() {
        read.extend(instances.linked_files());
    }
    let is_for_program = args.json || args.csv || args.print.is_some();
    let mut views = args.views.open(&puzzle, &args.options(), &read, is_for_program, console)?;
    let exit = solve_all(instances, reports, args, &mut views, console);
    Ok(exit.max(views.save(console)))
}
