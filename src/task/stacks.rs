//! The rows or the columns of a grid, taken for stacks: in each, no blank comes before anything else.

use super::Task;

#[derive(Clone)]
pub struct Stacks {
    pub blank: u64,
    /// The slots of each, from the bottom up.
    pub slots: Vec<Vec<usize>>,
}

impl Stacks {
    /// The ways to see a variable as stacks that fit these states. Nothing says that moves keep them so.
    pub fn guesses(task: &Task, variable: usize, states: &[Vec<u64>]) -> Vec<Stacks> {
        let variable = &task.variables[variable];
        let (slots, cols) =
            (Vec::from_iter(variable.slots()), variable.cols.unwrap_or(variable.len));
        let count = |code: u64| slots.iter().filter(|&&it| task.start[it] == code).count();
        let blank = variable.blank.or_else(|| variable.codes().max_by_key(|&it| count(it)));
        let Some(blank) = blank.filter(|&it| count(it) > 1) else { return Vec::new() };
        let (mut rest, is_joined) = (slots.iter().copied(), !variable.rows.is_empty());
        let rows = match is_joined {
            true => variable.rows.iter().map(|&len| rest.by_ref().take(len).collect()).collect(),
            false => Vec::from_iter(slots.chunks(cols).map(<[usize]>::to_vec)),
        };
        let cols = if is_joined { 0 } else { cols };
        let columns = Vec::from_iter((0..cols).map(|col| rows.iter().map(|it| it[col]).collect()));
        let turned = |lines: &[Vec<usize>]| {
            Vec::from_iter(lines.iter().map(|it| it.iter().copied().rev().collect()))
        };
        let ways = [rows.clone(), turned(&columns), turned(&rows), columns];
        let all = ways.into_iter().filter(|it| it.len() > 1 && it[0].len() > 1);
        all.map(|slots| Stacks { blank, slots })
            .filter(|_| slots.iter().all(|&it| !task.is_frozen[it]))
            .filter(|it| states.iter().all(|codes| it.hold(|slot| codes[slot])))
            .collect()
    }

    /// Whether they are stacks in the state with these codes.
    pub fn hold(&self, code_in: impl Fn(usize) -> u64) -> bool {
        self.slots.iter().all(|stack| stack.is_sorted_by_key(|&it| code_in(it) == self.blank))
    }

    /// The one that a slot is in.
    pub fn around(&self, slot: usize) -> Option<&[usize]> {
        self.slots.iter().find(|it| it.contains(&slot)).map(Vec::as_slice)
    }
}
