//! `solve play FILE`: the rules, tried by hand.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use puzzle_solve::study::{Choice, Game, Lookup};
use puzzle_solve::{Error, Outcome};

use super::Exit;
use super::args::{InstanceArgs, LimitArgs};
use super::console::{Console, plain};
use super::session::{Session, instances};
use super::table::aligned;

/// Moves that are listed without being asked for.
const MOST_LISTED: usize = 30;
const LONGEST_LINE: u64 = 1 << 16;

const HELP: &str = "\
NUMBER or NAME  make that move
why NAME        say why that move is not legal
why             say why this is not a goal
hint            name the first move of a solution
solve           name all its moves
undo            take the last move back
restart         take them all back
moves           show the state and every legal move
quit            leave
A move that is named like a number or a command is made with `do NAME`.
";

#[derive(clap::Args)]
pub struct PlayArgs {
    /// A puzzle file, ending in .toml or .ron, or a PuzzleScript game, ending in .txt
    file: PathBuf,
    /// Play the first instance in this data, or the one that --instance picks
    #[arg(long, value_name = "PATH")]
    input: Option<PathBuf>,
    /// The heuristic for hints
    #[arg(long, value_name = "NAME")]
    heuristic: Option<String>,
    #[command(flatten)]
    instance: InstanceArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

struct Table<'a> {
    game: Game,
    session: Session,
    console: &'a mut Console,
}

pub fn run(args: &PlayArgs, console: &mut Console) -> Result<Exit, Exit> {
    let mut options = args.limits.options();
    options.heuristic = args.heuristic.clone();
    if args.input.as_deref() == Some("-".as_ref()) {
        return Err(console.complain(
            "solve::usage",
            "standard input is for the moves, so give the data as a file",
            None,
        ));
    }
    let puzzle = args.instance.load(&args.file).map_err(|error| console.fail(&error))?;
    let first = instances(puzzle, args.input.as_deref(), console)?.next().ok_or(Exit::BadInput)?;
    let game =
        first.and_then(|puzzle| puzzle.play(&options)).map_err(|error| console.fail(&error))?;
    game.warnings().iter().for_each(|warning| console.show(warning));
    console.print(&format!("{}\nType a move's number or name, or `help`.\n", plain(game.puzzle())));
    let mut table = Table { game, session: Session::new(options), console };
    let (mut exit, mut result) = (Exit::Success, table.show(MOST_LISTED));
    loop {
        // A fault in a rule leaves the game open, since that is what its author is looking for.
        if let Err(error) = result {
            exit = table.console.fail(&error);
        }
        table.console.forget_shown();
        match table.prompt()? {
            Some(line) if !["quit", "exit"].contains(&&*line.to_lowercase()) => {
                result = table.obey(&line)
            }
            _ => return Ok(exit),
        }
    }
}

impl Table<'_> {
    /// `None` at the end of the input.
    fn prompt(&mut self) -> Result<Option<String>, Exit> {
        self.console.print("> ");
        if !self.console.is_open() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        // Ctrl-C stops a hint, but here it counts as a second one and ends the program.
        let interrupt = self.session.options.limits.interrupt.clone().unwrap_or_default();
        interrupt.store(true, Ordering::Relaxed);
        let read = io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut bytes);
        interrupt.store(false, Ordering::Relaxed);
        let length =
            read.map_err(|error| self.console.cannot("read", "standard input".as_ref(), &error))?;
        let line = encoding_rs::UTF_8.decode(&bytes).0.trim().to_owned();
        // A terminal has shown the line already.
        if length == 0 || !io::stdin().is_terminal() {
            self.console.print(&format!("{}\n", plain(&line)));
        }
        Ok((length > 0).then_some(line))
    }

    fn obey(&mut self, line: &str) -> Result<(), Error> {
        let (word, rest) =
            line.split_once(char::is_whitespace).map_or((line, ""), |(a, b)| (a, b.trim()));
        match (word.to_lowercase().as_str(), rest) {
            ("", _) => {}
            ("help" | "?", "") => self.console.print(HELP),
            ("moves", "") => self.show(usize::MAX)?,
            ("undo", "") if self.game.undo() => self.show(MOST_LISTED)?,
            ("undo", "") => self.console.print("There is nothing to undo.\n"),
            ("restart", "") => {
                while self.game.undo() {}
                self.show(MOST_LISTED)?;
            }
            ("hint", "") => self.hint(1)?,
            ("solve", "") => self.hint(usize::MAX)?,
            ("why", "") => match self.game.why_unsolved()? {
                Some(why) => self.console.show(&why),
                None => self.console.print("This is a goal.\n"),
            },
            ("why", name) => match self.game.look_up(name.strip_prefix("not ").unwrap_or(name))? {
                Lookup::Illegal(why) => self.console.show(&why),
                _ => self.console.print("That move is legal.\n"),
            },
            _ => self.make(line, (word == "do").then_some(rest))?,
        }
        Ok(())
    }

    fn make(&mut self, line: &str, after_do: Option<&str>) -> Result<(), Error> {
        let mut moves = self.game.moves()?;
        if let Some(number) = line.parse().ok().filter(|it| (1..=moves.len()).contains(it)) {
            return self.take(moves.swap_remove(number - 1));
        }
        let lookup = match (self.game.look_up(line)?, after_do) {
            (Lookup::Illegal(_), Some(name)) => self.game.look_up(name)?,
            (lookup, _) => lookup,
        };
        match lookup {
            Lookup::Legal(mut named) if named.iter().all(|it| is_same(it, &named[0])) => {
                return self.take(named.swap_remove(0));
            }
            Lookup::Legal(named) => {
                let numbered = (1..)
                    .zip(&moves)
                    .filter(|(_, it)| named.iter().any(|named| is_same(it, named)));
                let list = list(numbered, |it| self.game.changes(&it.step.state));
                self.console.print(&format!(
                    "Several moves have that name. Type the number of one:\n{list}"
                ));
            }
            Lookup::Illegal(why) => self.console.show(&why),
            _ => {}
        }
        Ok(())
    }

    fn take(&mut self, choice: Choice) -> Result<(), Error> {
        self.console.print(&format!("{}  {:+}\n", plain(&choice.step.name), choice.step.cost));
        self.game.make(choice);
        self.show(MOST_LISTED)
    }

    fn show(&mut self, most: usize) -> Result<(), Error> {
        self.console.print(&format!("\n{}\n", self.game.to_text(self.console.has_color())));
        let (cost, length) = (self.game.cost(), self.game.length());
        let so_far = format!("cost {cost} in {length} move{}", if length == 1 { "" } else { "s" });
        let is_solved = self.game.why_unsolved()?.is_none();
        self.console.print(&if is_solved {
            format!("Solved: {so_far}.\n")
        } else {
            format!("So far: {so_far}.\n")
        });
        // The rules need not make sense in a goal, so they are tried there only on request.
        if is_solved && length > 0 && most == MOST_LISTED {
            return Ok(());
        }
        let moves = self.game.moves()?;
        let shares_name = |it: &Choice| {
            moves.iter().take(1000).filter(|other| other.step.name == it.step.name).count() > 1
        };
        let detail = |it: &Choice| {
            if shares_name(it) { self.game.changes(&it.step.state) } else { String::new() }
        };
        let mut text = list((1..).zip(&moves).take(most), detail);
        match moves.len() {
            0 => text += "No move is legal.\n",
            all if all > most => {
                text += &format!("and {} more; type `moves` to see them\n", all - most)
            }
            _ => {}
        }
        self.console.print(&text);
        Ok(())
    }

    fn hint(&mut self, most: usize) -> Result<(), Error> {
        let outcome: Outcome =
            self.game.solve(&self.session.options, |it| self.console.observe(it))?;
        let names: Vec<_> = outcome.steps.iter().take(most).map(|step| plain(&step.name)).collect();
        self.console.print(&match outcome.cost {
            Some(_) if names.is_empty() => "This is a goal already.\n".to_owned(),
            Some(cost) => format!(
                "Hint: {}\nA solution from here costs {cost}. {}\n",
                names.join(", "),
                outcome.qualification()
            ),
            None => format!("{} {}\n", outcome.headline(), outcome.qualification()),
        });
        Ok(())
    }
}

fn is_same(a: &Choice, b: &Choice) -> bool {
    (&a.step.name, a.step.cost, &a.step.state) == (&b.step.name, b.step.cost, &b.step.state)
}

fn list<'a>(
    moves: impl Iterator<Item = (usize, &'a Choice)>,
    detail: impl Fn(&Choice) -> String,
) -> String {
    let rows = moves.map(|(number, it)| {
        vec![
            format!("{number:3}."),
            plain(&it.step.name),
            format!("{:+}", it.step.cost),
            detail(it),
        ]
    });
    aligned(&[""; 4], 0..1, rows).split_off(1)
}
