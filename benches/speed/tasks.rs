//! Instances as PDDL, for the domains in `benches/pddl`.

use std::collections::BTreeSet;

use crate::peers::{Map, Point, cars, numbers, sudoku_weight, units};

/// Costs are integers in PDDL, so a map's are multiplied by this.
const MAP_UNIT: f64 = 10_000.0;

#[derive(Default)]
pub struct Task {
    template: &'static str,
    actions: String,
    facts: Vec<String>,
    goals: Vec<String>,
    pub unit: f64,
}

impl Task {
    fn new(template: &'static str) -> Task {
        Task { template, unit: 1.0, ..Task::default() }
    }

    fn add_action(&mut self, parameters: &str, conditions: &str, effects: &str, cost: u32) {
        let name = self.actions.len();
        self.actions += &format!(
            "(:action a{name} :parameters ({parameters}) :precondition (and {conditions}) :effect (and {effects} (increase (total-cost) {cost})))\n"
        );
    }

    /// The domain and the problem. An object is any word that begins with `o-`.
    pub fn files(&self) -> [String; 2] {
        let (facts, goals) = (self.facts.join("\n"), self.goals.join(" "));
        let words = [&facts, &goals, &self.actions]
            .into_iter()
            .flat_map(|text| text.split(['(', ')', ' ', '\n']));
        let objects =
            Vec::from_iter(words.filter(|word| word.starts_with("o-")).collect::<BTreeSet<_>>())
                .join(" ");
        let domain = self.template.replace("CONSTANTS", &objects).replace("ACTIONS", &self.actions);
        let objects = if self.actions.is_empty() { &objects } else { "" };
        let problem = format!(
            "(define (problem it) (:domain puzzle) (:objects {objects}) (:init (= (total-cost) 0) {facts}) (:goal (and {goals})) (:metric minimize (total-cost)))"
        );
        [domain, problem]
    }
}

pub fn tiles(line: &str) -> Task {
    let mut task = Task::new(include_str!("../pddl/tiles.pddl"));
    for (cell, tile) in (0u8..).zip(numbers(line)) {
        task.facts.push(if tile == 0 {
            format!("(blank o-c{cell})")
        } else {
            format!("(at o-t{tile} o-c{cell})")
        });
        task.goals.extend((cell > 0).then(|| format!("(at o-t{cell} o-c{cell})")));
        let beside = (0..16u8)
            .filter(|other| (other / 4).abs_diff(cell / 4) + (other % 4).abs_diff(cell % 4) == 1);
        task.facts.extend(beside.map(|other| format!("(beside o-c{cell} o-c{other})")));
    }
    task
}

pub fn bbwwe(row: &str) -> Task {
    let mut task = Task::new(include_str!("../pddl/bbwwe.pddl"));
    let holding = |row: &str| {
        row.char_indices()
            .map(|(cell, tile)| format!("(holds o-c{cell} o-{tile})"))
            .collect::<String>()
    };
    (task.facts, task.goals) = (
        vec![holding(row), "(is-tile o-B) (is-tile o-W) (is-gap o-E)".into()],
        vec!["(done)".into()],
    );
    for gap in 0..row.len() {
        for from in (0..row.len()).filter(|from| (1..=3).contains(&from.abs_diff(gap))) {
            task.facts.push(format!(
                "(reaches o-c{from} o-c{gap}) (= (price o-c{from} o-c{gap}) {})",
                1.max(from.abs_diff(gap) - 1)
            ));
        }
        let mut last = "W".repeat(row.len() / 2) + &"B".repeat(row.len() / 2);
        last.insert(gap, 'E');
        task.add_action("", &holding(&last), "(done)", 0);
    }
    task
}

pub fn hanoi(discs: usize) -> Task {
    let mut task = Task::new(include_str!("../pddl/hanoi.pddl"));
    task.facts.extend(
        (0..16)
            .filter(|pair| pair / 4 != pair % 4)
            .map(|pair| format!("(differ o-p{} o-p{})", pair / 4, pair % 4)),
    );
    for disc in 0..discs {
        task.facts.push(format!("(on o-d{disc} o-p0)"));
        task.goals.push(format!("(on o-d{disc} o-p3)"));
        task.facts.extend((1..4).map(|peg| format!("(off o-d{disc} o-p{peg})")));
        let clear: String =
            (0..disc).map(|it| format!("(off o-d{it} ?from) (off o-d{it} ?to)")).collect();
        let (before, after) = (format!("(on o-d{disc} ?from)"), format!("(on o-d{disc} ?to)"));
        task.add_action(
            "?from ?to",
            &format!("(differ ?from ?to) {before} {clear}"),
            &format!("{after} (not {before}) (off o-d{disc} ?from) (not (off o-d{disc} ?to))"),
            1,
        );
    }
    task
}

pub fn pancakes(line: &str) -> Task {
    let mut task = Task::new(include_str!("../pddl/pancakes.pddl"));
    (task.facts, task.goals) =
        (vec!["(idle o-rest) (hand o-rest)".into()], vec!["(hand o-rest)".into()]);
    let pair = |upper: usize, lower: usize| {
        if upper < lower { format!("o-{upper}-{lower}") } else { "o-rest".to_owned() }
    };
    for (place, size) in numbers(line).into_iter().enumerate() {
        task.facts.push(format!("(at o-p{place} o-s{size})"));
        task.goals.push(format!("(at o-p{place} o-s{})", place + 1));
        task.facts.extend((place > 0).then(|| format!("(outermost {})", pair(0, place))));
        task.facts.extend((0..place).map(|upper| {
            format!(
                "(swaps {} o-p{upper} o-p{place} {})",
                pair(upper, place),
                pair(upper + 1, place - 1)
            )
        }));
    }
    task
}

pub fn sudoku(text: &str) -> Task {
    let (mut task, mut grid) = (Task::new(include_str!("../pddl/sudoku.pddl")), numbers(text));
    for (unit, digit) in (0..27).flat_map(|unit| (1..=9).map(move |digit| (unit, digit))) {
        let is_there = (0..81).any(|cell| grid[cell] == digit && units(cell).contains(&unit));
        task.facts.extend((!is_there).then(|| format!("(lacks o-u{unit} o-d{digit})")));
    }
    let filled_around = |grid: &[u8], cell: usize| {
        (0..81)
            .filter(|&it| grid[it] != 0 && units(it).iter().any(|unit| units(cell).contains(unit)))
            .count()
    };
    let mut turn = 0;
    while let Some(cell) =
        (0..81).filter(|&cell| grid[cell] == 0).max_by_key(|&cell| filled_around(&grid, cell))
    {
        let [row, col, square] = units(cell);
        task.facts.push(format!("(lies o-c{turn} o-u{row} o-u{col} o-u{square} o-c{})", turn + 1));
        task.facts.extend((1..=9).map(|digit| {
            format!("(= (loss o-c{turn} o-d{digit}) {})", sudoku_weight(cell) * (9 - digit))
        }));
        (grid[cell], turn) = (u8::MAX, turn + 1);
    }
    task.facts.push("(due o-c0)".into());
    task.goals.push(format!("(due o-c{turn})"));
    task
}

pub fn rush_hour(line: &str) -> Task {
    let (mut task, (cars, walls)) = (Task::new(include_str!("../pddl/rush-hour.pddl")), cars(line));
    let mut free: BTreeSet<u8> = (0..36).filter(|cell| walls >> cell & 1 == 0).collect();
    for (number, car) in cars.iter().enumerate() {
        let cells =
            |first: u8| (0..car.len).map(|part| first + part * car.stride).collect::<BTreeSet<_>>();
        let at = |first: u8| format!("(at o-v{number} o-c{first})");
        let drive = |from: u8, is_forward| {
            std::iter::successors(car.step(from, is_forward), move |(first, _)| {
                car.step(*first, is_forward)
            })
        };
        free = &free - &cells(car.first);
        task.facts.push(at(car.first));
        for from in [false, true]
            .into_iter()
            .flat_map(|way| drive(car.first, way))
            .map(|it| it.0)
            .chain([car.first])
        {
            for is_forward in [false, true] {
                let mut conditions = at(from);
                for (to, entered) in drive(from, is_forward) {
                    conditions += &format!("(free o-c{entered})");
                    let left = (&cells(from) - &cells(to))
                        .into_iter()
                        .map(|cell| format!("(free o-c{cell})"));
                    let taken = (&cells(to) - &cells(from))
                        .into_iter()
                        .map(|cell| format!("(not (free o-c{cell}))"));
                    task.add_action(
                        "",
                        &conditions,
                        &format!(
                            "{} (not {}) {}",
                            at(to),
                            at(from),
                            left.chain(taken).collect::<String>()
                        ),
                        1,
                    );
                }
            }
        }
    }
    task.facts.extend(free.iter().map(|cell| format!("(free o-c{cell})")));
    task.goals.push(format!("(at o-v0 o-c{})", 18 - cars[0].len));
    task
}

pub fn map(map: &Map, [start, goal]: [Point; 2]) -> Task {
    let mut task = Task { unit: MAP_UNIT, ..Task::new(include_str!("../pddl/map.pddl")) };
    let name = |(x, y): Point| format!("o-{x}-{y}");
    (task.facts, task.goals) =
        (vec![format!("(at {})", name(start))], vec![format!("(at {})", name(goal))]);
    let points =
        (0..map.0.len() as i32).flat_map(|y| (0..map.0[0].len() as i32).map(move |x| (x, y)));
    for from in points.filter(|&it| map.is_open(it)) {
        for (to, is_diagonal) in map.steps(from) {
            let (pair, length) = (
                format!("{} {}", name(from), name(to)),
                if is_diagonal { 2f64.sqrt() } else { 1.0 },
            );
            task.facts
                .push(format!("(joined {pair}) (= (length {pair}) {:.0})", length * MAP_UNIT));
        }
    }
    task
}
