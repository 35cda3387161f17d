//! Fill-in puzzles and proofs of heuristics, as users meet them.

use puzzle_solve::study::Difficulty;
use puzzle_solve::{Options, Puzzle, Value};
use serde_json::json;

use crate::common::{Run, run, run_with_input};

const SUDOKU: &str =
    "4.....8.5.3..........7......2.....6.....8.4......1.......6.3.7.5..2.....1.4......";
/// A solver needs for ever to see that there are too few holes.
const PIGEONS: &str =
    "state.hole = { values = 'range(14)', unknown = -1, start_from = '[-1] * 15' }
    goal.when = 'all(hole[a] != hole[b] for a in range(15) for b in range(a))'";

/// The command, with `FILE` standing for a file that has this text.
fn run_on(text: &str, command: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("own.toml");
    std::fs::write(&path, text).unwrap();
    run(&command.replace("FILE", &format!("'{}'", path.display())))
}

#[test]
fn the_answer_is_shaped_like_the_start() {
    let own = "state.on = { values = [false, true], unknown = '?', start = '? true/? ?' }
        state.at = { values = 'cells(on)', unknown = '?', start_from = \"'?'\" }
        state.n = { values = 'range(10**9)', unknown = -1, start = -1 }
        goal.when = 'sum(on) == 1 and on[at] and 7 * n + at.col == 864197524'";
    let json = run_on(own, "FILE --unique --json").json();
    assert_eq!(json["start"], json!({"on": [["?", true], ["?", "?"]], "at": "?", "n": -1}));
    assert_eq!(
        json["answer"],
        json!({"on": [[false, true], [false, false]], "at": [0, 1], "n": 123456789})
    );
    assert_eq!((&json["unique"], &json["steps"]), (&json!(true), &json!([])));
}

#[test]
fn queens_have_their_known_counts() {
    let counts = run_with_input(
        "puzzles/queens-fill.toml --input - --count --print solutions",
        "1 2 3 4 5 6 7 8 9",
    );
    assert_eq!(
        (counts.stdout.replace('\n', " ").as_str(), counts.code),
        ("1 0 0 2 10 4 40 92 352 ", 1)
    );
}

#[test]
fn pentominoes_tile_three_by_twenty_in_eight_ways() {
    let board = format!("{}\n", ".".repeat(20)).repeat(3);
    assert_eq!(
        run_with_input("puzzles/pentominoes.toml --input - --count --print solutions", board)
            .stdout,
        "8\n"
    );
}

#[test]
fn unique_shows_a_second_answer_and_exits_with_one() {
    let run = run("puzzles/queens-fill.toml --set n=4 --unique --json");
    let mut answers = run.json()["answers"].as_array().unwrap().clone();
    answers.sort_by_key(|it| it.to_string());
    assert_eq!(answers, [json!({"column": [1, 3, 0, 2]}), json!({"column": [2, 0, 3, 1]})]);
    assert_eq!((run.code, &run.json()["unique"]), (1, &json!(false)));
}

#[test]
fn a_conflict_names_a_condition_and_the_givens() {
    let run =
        run(&format!("puzzles/sudoku-any.toml --json --start {}", SUDOKU.replacen("4.", "44", 1)));
    let conflict = &run.json()["conflict"];
    assert_eq!((run.code, &conflict["givens"]), (1, &json!({"grid[0, 0]": 4, "grid[0, 1]": 4})));
    assert_eq!(
        (conflict["conditions"].as_array().unwrap().len(), &conflict["smallest"]),
        (1, &json!(true))
    );
    let lines = run_with_input(
        "puzzles/nonogram.toml --input -",
        "width 2\nheight 2\nrows\n2\n1\ncolumns\n0\n2\n",
    )
    .stdout;
    assert!(lines.contains("where row = 0") && lines.contains("where col = 0"), "{lines}");
}

#[test]
fn objectives_are_costs_or_scores_to_reports_and_tests() {
    let own = |objective: &str, test: &str| {
        format!(
            "state.take = {{ values = [0, 1], unknown = -1, start_from = '[-1] * 4' }}
        define.worth = 'sum(t * w for t, w in zip(take, [10, 40, 30, 50]))'
        goal = {{ when = 'sum(t * w for t, w in zip(take, [5, 4, 6, 3])) <= 10', {objective} }}
        report.taken = 'sum(take)'\ntests = [{{ {test}, solutions = 1 }}]"
        )
    };
    let (best, least) =
        (own("maximise = 'worth'", "score = 90"), own("minimise = '-worth'", "cost = -90"));
    assert!(
        run_on(&best, "FILE").stdout.contains("Solved: score 90.\nOptimal (proved).\ntaken = 2\n")
    );
    assert_eq!(run_on(&least, "FILE --print cost").stdout, "-90\n");
    let wrong = own("maximise = 'worth'", "score = 80");
    assert_eq!([best, least, wrong].map(|it| run_on(&it, "test FILE").code), [0, 0, 1]);
}

#[test]
fn limits_stop_the_solver_and_give_the_count_so_far() {
    for (limit, name) in [
        ("--time-limit 300ms", "time"),
        ("--node-limit 500", "nodes"),
        ("--memory-limit 50kB", "memory"),
    ] {
        let run = run_on(PIGEONS, &format!("FILE --unique --json {limit}"));
        assert_eq!(
            (run.code, &run.json()["limit"], run.json().get("unique")),
            (3, &json!(name), None)
        );
    }
    let json = run("puzzles/queens-fill.toml --set n=10 --count --json --node-limit 5000").json();
    let so_far: u32 = json["solutions_so_far"].as_str().unwrap().parse().unwrap();
    assert!((1..724).contains(&so_far) && json.get("solutions").is_none(), "{json}");
}

#[test]
fn an_interrupt_stops_the_solver() {
    let (mut options, flag) =
        (Options::default(), std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false)));
    options.limits.interrupt = Some(flag.clone());
    let raise = |_: puzzle_solve::Event| flag.store(true, std::sync::atomic::Ordering::Relaxed);
    let outcome = Puzzle::from_toml("own", PIGEONS).unwrap().solve_with(&options, raise).unwrap();
    assert_eq!(outcome.status, puzzle_solve::search::Status::Interrupted);
}

#[test]
fn what_needs_moves_says_so() {
    for command in [
        "explore FILE",
        "play FILE",
        "compare FILE",
        "compare FILE --heuristic zero",
        "check FILE --heuristics",
        "generate FILE --cost 3",
        "FILE --trace",
        "FILE --dot -",
        "FILE --algorithm bfs",
        "FILE --heuristic auto",
        "FILE --scramble x",
        "FILE --quick",
        "FILE --fallback",
    ] {
        let run = run(&command.replace("FILE", "puzzles/queens-fill.toml"));
        assert!(run.code == 2 && run.stderr.contains("with moves"), "{command}: {}", run.stderr);
    }
    let verified = run_with_input("verify puzzles/queens-fill.toml -", "a move");
    assert!(verified.code == 2 && verified.stderr.contains("with moves"), "{}", verified.stderr);
}

#[test]
fn the_gallery_reads_its_usual_data() {
    let sixteen = std::fs::read_to_string("benches/puzzles/sudoku-16.txt").unwrap();
    let letter = |word: &str| {
        word.parse().map_or('.', |it| char::from_digit(it, 17).unwrap().to_ascii_uppercase())
    };
    let in_letters: String = sixteen.split_whitespace().map(letter).collect();
    let killer = format!(
        "{}\n{}",
        (1..=9).map(|row| row.to_string().repeat(9) + "\n").collect::<String>(),
        "45 ".repeat(9)
    );
    for (puzzle, data, wanted) in [
        ("sudoku-any", SUDOKU, "417369825/632158947"),
        ("sudoku-any", "1 . . .\n. . 1 2\n. 3 . .\n2 . . 3\n", "1234/3412/4321/2143"),
        ("sudoku-any", ".23456\n456123\n231564\n564231\n312645\n64531.\n", "123456/456123"),
        ("sudoku-any", &sixteen, " 14 "),
        ("sudoku-any", &in_letters, " 14 "),
        ("killer-sudoku", &killer, "/"),
        ("send-more", "CROSS+ROADS=DANGER", "5 9 1 4 7 8 2 6 3"),
        (
            "nonogram",
            "title \"A hook\"\r\nwidth 3\r\nheight 2\r\n\r\ncolumns\r\n2\r\n0\r\n1\r\n\r\nrows\r\n1,1\r\n1\r\n\r\ngoal \"101100\"\r\n",
            "101/100",
        ),
    ] {
        let run = run_with_input(&format!("puzzles/{puzzle}.toml --input - --print answer"), data);
        assert!(
            run.code == 0 && run.stdout.lines().count() == 1 && run.stdout.contains(wanted),
            "{data}\n{}{}",
            run.stdout,
            run.stderr
        );
    }
}

#[test]
fn generated_puzzles_are_unique_and_have_no_given_to_spare() {
    let mut puzzle = Puzzle::load("puzzles/sudoku-any.toml").unwrap();
    puzzle.set_start(&["......"; 6].join("/"));
    let made = |seed| puzzle.generate_givens(3, seed, &Options::default(), |_| ()).unwrap().designs;
    let (designs, mut unique) = (made(1), Options::default());
    unique.unique = true;
    assert!(
        designs.iter().zip(made(1)).all(|(a, b)| a.start == b.start)
            && designs[0].answer != designs[1].answer
    );
    for design in designs {
        let board = puzzle.settings(&design.start).remove(0).1;
        let solved = |board: &str| puzzle.clone().set_start(board).solve(&unique).unwrap();
        assert_eq!(
            (solved(&board).is_unique, solved(&board).answer),
            (Some(true), Some(design.answer))
        );
        let givens = board.match_indices(|it| matches!(it, '1'..='9')).map(|it| it.0);
        assert_eq!(givens.clone().count(), design.givens);
        for at in givens {
            assert_eq!(
                solved(&format!("{}0{}", &board[..at], &board[at + 1..])).is_unique,
                Some(false)
            );
        }
    }
}

#[test]
fn difficulty_is_the_reasoning_that_it_takes() {
    let difficulty = |when: &str| {
        let text = format!(
            "state.xs = {{ values = 'range(4)', unknown = -1, start_from = '[-1] * 3' }}\ngoal.when = '{when}'"
        );
        let made = Puzzle::from_toml("own", &text).unwrap().generate_givens(
            1,
            1,
            &Options::default(),
            |_| (),
        );
        let design = made.unwrap().designs.remove(0);
        assert_eq!(
            (design.givens, design.answer.get("xs")),
            (0, Some(&Value::List(vec![Value::Int(0); 3])))
        );
        design.difficulty
    };
    assert_eq!(difficulty("sum(xs) == 0"), Difficulty::Easy);
    assert_eq!(
        difficulty("xs[2] == 0 and xs[0] == xs[1] and (xs[0] == 0 or xs[1] == 0)"),
        Difficulty::Medium
    );
}

#[test]
fn generated_data_is_read_back_and_a_given_start_keeps_its_answer() {
    let made =
        run(&format!("generate puzzles/sudoku-any.toml --count 2 --seed 1 --start {SUDOKU}"));
    assert!(made.stderr.contains("Instance 2: "), "{}", made.stderr);
    let solved =
        run_with_input("puzzles/sudoku-any.toml --input - --unique --print answer", made.stdout);
    assert_eq!((solved.code, solved.stdout.matches("417369825/632158947").count()), (0, 2));
}

#[test]
fn a_solver_proves_heuristics_where_the_states_are_too_many() {
    let (row, stack) = (
        "B".repeat(20) + &"W".repeat(20) + "E",
        Vec::from_iter((1..=30).rev().map(|it| it.to_string())),
    );
    for (puzzle, start, name) in
        [("bbwwe", row, "inversions"), ("pancakes", stack.join(" "), "gaps")]
    {
        let checked = run(&format!(
            "check puzzles/{puzzle}.toml --heuristics --node-limit 50 --start '{start}'"
        ));
        let words: Vec<_> = checked.stdout.split_whitespace().collect();
        assert!(words.windows(3).any(|it| it == [name, "proved", "proved"]), "{}", checked.stdout);
    }
    let doubted = run("check puzzles/grid.toml --heuristics --node-limit 0");
    assert!(
        doubted.stderr.contains("`manhattan` could not be proved")
            && doubted.stderr.contains("may never reach")
    );
}

#[test]
fn prove_turns_assumed_into_proved_only_if_it_can() {
    let claim = |run: Run| run.json()["optimal"].as_str().unwrap().to_owned();
    let claims = ["--heuristic chebyshev", "--prove", "--prove --heuristic manhattan"]
        .map(|it| claim(run(&format!("puzzles/grid.toml --json {it}"))));
    assert_eq!(claims, ["assumed", "proved", "no"]);
    // It is wrong only in the odd states, which cannot be reached, so only a list of the others proves it.
    let even = "state.n = { values = 'range(100)', start = 40 }
        moves = [{ when = 'n < 98', do = 'n += 2' }, { when = 'n > 1', do = 'n -= 2' }]
        goal.when = 'n == 38'\nheuristics.own = 'abs(n - 38) // 2 + n % 2 * n * n'";
    assert_eq!(claim(run_on(even, "FILE --prove --json")), "proved");
    let cut = run_on(even, "FILE --prove --json --node-limit 10 --heuristic own");
    assert!(cut.stderr.contains("may never reach") && claim(cut) == "assumed");
}

#[test]
fn an_objective_may_mix_the_bits_of_negative_numbers() {
    let own = "state.x = { values = [-1, 0, 1], unknown = 9, start = [9, 9, 9] }
        goal.maximise = 'x[0] * (x[1] ^ x[2])'";
    assert_eq!(run_on(own, "FILE --print score").stdout, "2\n");
}

#[test]
fn a_file_that_forgets_unknown_is_told_of_it() {
    let own = "state.column = { values = 'range(4)', start_from = '[-1] * 4' }
        goal.when = 'distinct(column)'";
    let stray = run_on(own, "FILE");
    assert!(stray.code == 2 && stray.stderr.contains("add `unknown = -1`"), "{}", stray.stderr);
    let filled = run_on(&own.replace("-1", "0"), "FILE");
    assert!(filled.code == 1 && filled.stdout.contains("with `unknown`"), "{}", filled.stdout);
}
