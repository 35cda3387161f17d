//! Guesses, from the variables' shapes, which slots may change places together.

use crate::task::Variable;

const MOST_BLOCKS: usize = 64;
const LONGEST_RUN: usize = 8;

/// Slots that change places together.
pub type Block = Vec<usize>;

/// A way to cut some slots into blocks of one length.
pub struct Cut {
    /// What one block is called, and what follows that.
    pub noun: &'static str,
    pub owner: String,
    pub blocks: Vec<Block>,
}

fn runs(slots: &[usize], len: usize) -> Vec<Block> {
    slots.chunks_exact(len.max(1)).map(<[usize]>::to_vec).collect()
}

/// The columns, if the slots are laid out in so many.
fn across(slots: &[usize], step: usize) -> Vec<Block> {
    (0..step).map(|at| slots[at..].iter().copied().step_by(step).collect()).collect()
}

pub fn cuts(variables: &[Variable]) -> Vec<Cut> {
    let mut all = Vec::new();
    let mut add =
        |noun, owner: &str, blocks| all.push(Cut { noun, owner: owner.to_owned(), blocks });
    for (index, variable) in variables.iter().enumerate().filter(|(_, it)| it.len > 0) {
        let (slots, owner) =
            (&Vec::from_iter(variable.slots()), &format!(" of `{}`", variable.label));
        let rows_in = |it: &Variable| it.cols.map_or(it.len, |cols| it.len / cols.max(1));
        let rows = rows_in(variable);
        let parallel: Vec<_> = variables[index..].iter().filter(|it| rows_in(it) == rows).collect();
        if rows > 1 && parallel.len() > 1 {
            let row_of =
                |row, it: &Variable| it.slots().skip(row * it.len / rows).take(it.len / rows);
            let blocks =
                (0..rows).map(|row| parallel.iter().flat_map(|it| row_of(row, it)).collect());
            add("item", &format!("{owner} and the lists beside it"), blocks.collect());
        }
        let is_alike = |it: &&Variable| it.len == variable.len && it.has_codes_of(variable);
        if !variables[..index].iter().any(|it| is_alike(&it)) {
            add(
                "variable",
                "",
                variables.iter().filter(is_alike).map(|it| it.slots().collect()).collect(),
            );
        }
        if let Some(cols) = variable.cols {
            add("row", owner, runs(slots, cols));
            add("column", owner, across(slots, cols));
            continue;
        }
        for len in (1..=LONGEST_RUN).filter(|len| variable.len % len == 0 && variable.len > *len) {
            let noun = ["cell", "pair"].get(len - 1).unwrap_or(&"group");
            add(noun, owner, runs(slots, len));
            if len > 1 {
                add(noun, owner, across(slots, variable.len / len));
            }
        }
    }
    // A piece may be several variables, as `red_row` and `red_col` are.
    let singles = Vec::from_iter(variables.iter().filter(|it| it.len == 1).map(|it| it.first_slot));
    for len in 2..=4 {
        for rest in (0..len).filter_map(|skipped| singles.get(skipped..)) {
            add("group", " of variables", runs(rest, len));
            add(
                "group",
                " of variables",
                across(&rest[..rest.len() / len * len], rest.len() / len),
            );
        }
    }
    all.retain(|it| (2..=MOST_BLOCKS).contains(&it.blocks.len()));
    all
}
