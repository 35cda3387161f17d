//! Each workload written by hand for the `pathfinding` crate, with the heuristic that its puzzle file has.

use std::fs;
use std::path::Path;

use pathfinding::prelude::{astar, bfs, idastar};

/// Prints the cost of each instance in the file, or -1.
pub fn run(name: &str, path: &Path) {
    let text = fs::read_to_string(path).unwrap();
    if name == "map" {
        let map = Map::beside(path);
        return scenarios(&text).for_each(|[start, goal]| println!("{}", map.cost(start, goal)));
    }
    for line in text.lines() {
        let cost = match name {
            "tiles-astar" | "tiles-idastar" => {
                tiles(numbers(line).try_into().unwrap(), name == "tiles-astar")
            }
            "falling-blocks" => {
                falling_blocks(line.replace('/', "").as_bytes().try_into().unwrap())
            }
            "bbwwe" => bbwwe(line.as_bytes()),
            "hanoi" => hanoi(line.parse().unwrap()),
            "pancakes" => pancakes(numbers(line).try_into().unwrap()),
            "sudoku" => sudoku(numbers(line).try_into().unwrap()),
            _ => rush_hour(&cars(line)),
        };
        println!("{}", cost.map_or(-1, i64::from));
    }
}

pub fn numbers(text: &str) -> Vec<u8> {
    text.split_whitespace().map(|number| number.parse().unwrap()).collect()
}

fn cost<N>(found: Option<(Vec<N>, u32)>) -> Option<u32> {
    found.map(|(_, cost)| cost)
}

fn tiles(start: [u8; 16], keeps_states: bool) -> Option<u32> {
    let successors = |&(tiles, gap): &([u8; 16], u8)| {
        let ways = [(gap >= 4, -4), (gap % 4 > 0, -1), (gap % 4 < 3, 1), (gap < 12, 4)];
        ways.into_iter().filter(|way| way.0).map(move |(_, step)| {
            let (mut next, from) = (tiles, gap.wrapping_add_signed(step));
            next.swap(gap.into(), from.into());
            ((next, from), 1)
        })
    };
    let manhattan = |(tiles, _): &([u8; 16], u8)| {
        let pieces = (0u8..).zip(tiles).filter(|(_, tile)| **tile != 0);
        pieces
            .map(|(at, tile)| u32::from((at / 4).abs_diff(tile / 4) + (at % 4).abs_diff(tile % 4)))
            .sum()
    };
    let (start, goal) =
        ((start, start.iter().position(|&it| it == 0)? as u8), std::array::from_fn(|at| at as u8));
    cost(match keeps_states {
        true => astar(&start, successors, manhattan, |state| state.0 == goal),
        false => idastar(&start, successors, manhattan, |state| state.0 == goal),
    })
}

fn bbwwe(row: &[u8]) -> Option<u32> {
    let (len, start) = (row.len(), std::array::from_fn(|at| row.get(at).copied().unwrap_or(0)));
    let successors = |row: &[u8; 24]| {
        let (row, gap) = (*row, row.iter().position(|&it| it == b'E').unwrap());
        (gap.saturating_sub(3)..len.min(gap + 4)).filter(move |&from| from != gap).map(
            move |from| {
                let mut next = row;
                next.swap(gap, from);
                (next, 1.max(gap.abs_diff(from) as u32 - 1))
            },
        )
    };
    let inversions = |row: &[u8; 24]| {
        let count = |(blacks, sum), &tile: &u8| {
            (blacks + u32::from(tile == b'B'), sum + blacks * u32::from(tile == b'W'))
        };
        row.iter().fold((0, 0), count).1
    };
    cost(astar(&start, successors, inversions, |row| inversions(row) == 0))
}

fn hanoi(discs: usize) -> Option<u32> {
    let successors = |pegs: &[u8; 16]| {
        let (mut moves, mut is_covered) = (Vec::with_capacity(6), [false; 4]);
        for (disc, &from) in pegs[..discs].iter().enumerate() {
            if !std::mem::replace(&mut is_covered[usize::from(from)], true) {
                moves.extend((0..4).filter(|&to| !is_covered[usize::from(to)]).map(|to| {
                    let mut next = *pegs;
                    next[disc] = to;
                    (next, 1)
                }));
            }
        }
        moves
    };
    let away = |pegs: &[u8; 16]| pegs[..discs].iter().filter(|&&peg| peg != 3).count() as u32;
    cost(astar(&[0; 16], successors, away, |pegs| away(pegs) == 0))
}

fn pancakes(start: [u8; 40]) -> Option<u32> {
    let successors = |&stack: &[u8; 40]| {
        (2..=40).map(move |count| {
            let mut next = stack;
            next[..count].reverse();
            (next, 1)
        })
    };
    let gaps = |stack: &[u8; 40]| {
        stack.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) > 1).count() as u32
            + u32::from(stack[39] != 40)
    };
    cost(astar(&start, successors, gaps, |stack| stack.is_sorted()))
}

/// The row, the column and the box of a sudoku's cell, among its 27 units.
pub fn units(cell: usize) -> [usize; 3] {
    [cell / 9, 9 + cell % 9, 18 + cell / 27 * 3 + cell % 9 / 3]
}

pub fn sudoku_weight(cell: usize) -> u32 {
    10 - (cell / 9).abs_diff(4).max((cell % 9).abs_diff(4)) as u32
}

fn sudoku(start: [u8; 81]) -> Option<u32> {
    const DEAD_END: u32 = 100_000;
    let choices = |grid: [u8; 81]| {
        let mut used = [0u32; 27];
        (0..81).for_each(|cell| {
            units(cell).iter().for_each(|&unit| used[unit] |= 1 << grid[cell] >> 1)
        });
        (0..81)
            .filter(move |&cell| grid[cell] == 0)
            .map(move |cell| (cell, units(cell).iter().fold(511, |free, &unit| free & !used[unit])))
    };
    let best_digits = |&grid: &[u8; 81]| {
        choices(grid)
            .map(|(cell, free): (_, u32)| {
                free.checked_ilog2().map_or(DEAD_END, |top| sudoku_weight(cell) * (8 - top))
            })
            .sum::<u32>()
    };
    let successors = |&grid: &[u8; 81]| {
        let (cell, free) =
            choices(grid).min_by_key(|(_, free)| free.count_ones()).unwrap_or_default();
        (1..=9).filter(move |digit| free >> (digit - 1) & 1 == 1).map(move |digit| {
            let mut next = grid;
            next[cell] = digit;
            (next, sudoku_weight(cell) * u32::from(9 - digit))
        })
    };
    let clashes = |a: usize| {
        (0..a).any(|b| {
            start[a] != 0 && start[a] == start[b] && units(a).iter().any(|it| units(b).contains(it))
        })
    };
    (!(0..81).any(clashes))
        .then(|| cost(astar(&start, successors, best_digits, |grid| !grid.contains(&0))))?
}

pub struct Car {
    pub first: u8,
    pub len: u8,
    /// 1 along a row, and 6 along a column.
    pub stride: u8,
}

/// The cars of a database line, the red one first, and its walls as bits.
pub fn cars(line: &str) -> (Vec<Car>, u64) {
    let board = line.split(' ').nth(1).unwrap().as_bytes();
    let cells =
        |sign: u8| (0..36u8).filter(|&cell| board[usize::from(cell)] == sign).collect::<Vec<_>>();
    let cars = (b'A'..=b'Z').map(cells).filter(|it| !it.is_empty());
    let cars = cars.map(|it| Car { first: it[0], len: it.len() as u8, stride: it[1] - it[0] });
    (cars.collect(), cells(b'x').iter().map(|cell| 1 << cell).sum())
}

impl Car {
    /// Its next first cell, and the cell that it enters, if it stays on the board.
    pub fn step(&self, first: u8, is_forward: bool) -> Option<(u8, u8)> {
        let along = first / self.stride % 6;
        match is_forward {
            true => (along + self.len < 6)
                .then(|| (first + self.stride, first + self.len * self.stride)),
            false => (along > 0).then(|| (first - self.stride, first - self.stride)),
        }
    }
}

fn rush_hour((cars, walls): &(Vec<Car>, u64)) -> Option<u32> {
    let successors = |firsts: &[u8; 18]| {
        let cells = cars
            .iter()
            .zip(firsts)
            .flat_map(|(car, first)| (0..car.len).map(move |part| first + part * car.stride));
        let (taken, mut moves) = (cells.fold(*walls, |all, cell| all | 1 << cell), Vec::new());
        for (index, car) in cars.iter().enumerate() {
            for is_forward in [false, true] {
                let mut next = *firsts;
                while let Some((first, entered)) = car.step(next[index], is_forward)
                    && taken >> entered & 1 == 0
                {
                    next[index] = first;
                    moves.push((next, 1));
                }
            }
        }
        moves
    };
    let start = std::array::from_fn(|index| cars.get(index).map_or(0, |car| car.first));
    cost(astar(&start, successors, |_| 0, |firsts| firsts[0] + cars[0].len == 18))
}

/// x and y.
pub type Point = (i32, i32);

pub fn scenarios(text: &str) -> impl Iterator<Item = [Point; 2]> {
    text.lines().skip(1).filter(|line| !line.trim().is_empty()).map(|line| {
        let fields: Vec<_> = line.split('\t').collect();
        [4, 6].map(|at| (fields[at].parse().unwrap(), fields[at + 1].parse().unwrap()))
    })
}

pub struct Map(pub Vec<Vec<bool>>);

impl Map {
    pub fn beside(scenarios: &Path) -> Map {
        let text = fs::read_to_string(scenarios.with_extension("")).unwrap();
        Map(text
            .lines()
            .skip(4)
            .map(|row| row.bytes().map(|sign| b".GS".contains(&sign)).collect())
            .collect())
    }

    pub fn is_open(&self, (x, y): Point) -> bool {
        self.0.get(y as usize).and_then(|row| row.get(x as usize)) == Some(&true)
    }

    /// Each point that is one step away, and whether the step is diagonal.
    pub fn steps(&self, (x, y): Point) -> impl Iterator<Item = (Point, bool)> {
        let steps =
            [(0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (1, -1), (-1, 1), (1, 1)].into_iter();
        let open = steps.filter(move |(dx, dy)| {
            self.is_open((x + dx, y + dy)) && self.is_open((x + dx, y)) && self.is_open((x, y + dy))
        });
        open.map(move |(dx, dy)| ((x + dx, y + dy), dx * dy != 0))
    }

    fn cost(&self, start: Point, goal: Point) -> f64 {
        const COSTS: [u64; 2] = [1_000_000_000, 1_414_213_562];
        let successors = |&at: &Point| {
            self.steps(at).map(|(to, is_diagonal)| (to, COSTS[usize::from(is_diagonal)]))
        };
        let octile = |&(x, y): &Point| {
            let (dx, dy) = (u64::from(x.abs_diff(goal.0)), u64::from(y.abs_diff(goal.1)));
            dx.abs_diff(dy) * COSTS[0] + dx.min(dy) * COSTS[1]
        };
        astar(&start, successors, octile, |&at| at == goal)
            .map_or(-1.0, |(_, cost)| cost as f64 / 1e9)
    }
}

/// On a board of 8 by 10 that has walls all round.
fn falling_blocks(start: [u8; 80]) -> Option<u32> {
    let is_block = |cell: u8| cell > b'.';
    let settled = |mut board: [u8; 80]| loop {
        for mut at in (10..70).rev() {
            while is_block(board[at]) && board[at + 10] == b'.' {
                board.swap(at, at + 10);
                at += 10;
            }
        }
        let before = board;
        for at in (10..70).filter(|&at| is_block(before[at])) {
            for other in [at + 1, at + 10].into_iter().filter(|&it| before[it] == before[at]) {
                (board[at], board[other]) = (b'.', b'.');
            }
        }
        if board == before {
            return board;
        }
    };
    let successors = |&board: &[u8; 80]| {
        let pushes = (10..70)
            .filter(move |&at| is_block(board[at]))
            .flat_map(|at| [(at, at - 1), (at, at + 1)]);
        pushes.filter(move |&(_, to)| board[to] == b'.').map(move |(from, to)| {
            let mut next = board;
            next.swap(from, to);
            settled(next)
        })
    };
    bfs(&start, successors, |board| !board.iter().any(|&it| is_block(it)))
        .map(|path| path.len() as u32 - 1)
}
