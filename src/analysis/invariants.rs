//! Things that no move changes. If the start and the goal differ in one, there is no solution.

use std::collections::{BTreeMap, BTreeSet};

use crate::task::flow::{Shift, shifts};
use crate::task::term::Term;
use crate::task::{Task, Variable};

/// Why the goal cannot be reached, in a sentence, if an invariant shows that it cannot.
/// `show` spells a code of the variable with some index.
pub fn obstruction(
    task: &Task,
    start: &[u64],
    show: impl Fn(usize, u64) -> String,
) -> Option<String> {
    let goal = task.goal_codes();
    task.variables.iter().enumerate().find_map(|(index, variable)| {
        let (start, goal) = (&start[variable.slots()], &goal[variable.slots()]);
        let moves = task.operators.iter().filter(|it| it.guard.value != Term::FALSE);
        goal.iter().flatten().next().filter(|_| start.len() > 1)?;
        let show = |code| show(index, code);
        let (shortage, mut open) = (shortage(variable, start, goal, &show), BTreeSet::new());
        // Parity says nothing once two cells that change may end up holding anything.
        let moves = moves.map(|it| {
            let shifts = shifts(&task.terms, it, index)?;
            let changed = shifts.iter().map(|shift| shift.to - variable.first_slot);
            open.extend(changed.filter(|&at| goal[at].is_none()));
            (shortage.is_some() || open.len() <= 1).then_some(shifts)
        });
        let moves: Vec<_> = moves.collect::<Option<_>>()?;
        shortage.or_else(|| parity(variable, start, goal, &moves, &show))
    })
}

fn shortage(
    variable: &Variable,
    start: &[u64],
    goal: &[Option<u64>],
    show: &dyn Fn(u64) -> String,
) -> Option<String> {
    let mut counts = BTreeMap::<u64, (usize, usize)>::new();
    start.iter().for_each(|&code| counts.entry(code).or_default().0 += 1);
    goal.iter().flatten().for_each(|&code| counts.entry(code).or_default().1 += 1);
    let (&code, (held, wanted)) = counts.iter().find(|(_, (held, wanted))| held < wanted)?;
    let (name, value) = (&variable.label, show(code));
    Some(format!(
        "Moves only rearrange `{name}`. The goal has {wanted} of `{value}`, but the start has {held}."
    ))
}

/// Whether a permutation, given as pairs of from and to, takes an odd number of swaps.
fn is_odd(pairs: impl Iterator<Item = (usize, usize)>) -> bool {
    let mut next: BTreeMap<_, _> = pairs.collect();
    let mut swaps = 0;
    while let Some((_, mut at)) = next.pop_first() {
        while let Some(further) = next.remove(&at) {
            (at, swaps) = (further, swaps + 1);
        }
    }
    swaps % 2 == 1
}

fn parity(
    variable: &Variable,
    start: &[u64],
    goal: &[Option<u64>],
    moves: &[Vec<Shift>],
    show: &dyn Fn(u64) -> String,
) -> Option<String> {
    // Walls and the like may repeat, since they never move.
    let first = variable.first_slot;
    let moving: BTreeSet<_> = moves.iter().flatten().map(|shift| shift.from - first).collect();
    let now: BTreeMap<_, _> = moving.iter().map(|&at| (start[at], at)).collect();
    let mut home: BTreeMap<_, _> = moving.iter().filter_map(|&at| Some((goal[at]?, at))).collect();
    if let [open] = moving.iter().filter(|&&at| goal[at].is_none()).collect::<Vec<_>>()[..] {
        home.insert(*now.keys().find(|code| !home.contains_key(code))?, *open);
    }
    if now.len() != moving.len() || !now.keys().eq(home.keys()) {
        return None;
    }
    let needs_odd = is_odd(now.iter().map(|(code, &at)| (at, home[code])));
    let flips = |shifts: &[Shift]| is_odd(shifts.iter().map(|shift| (shift.from, shift.to)));
    let (name, word) = (&variable.label, |is_odd| if is_odd { "odd" } else { "even" });
    if !moves.iter().any(|shifts| flips(shifts)) {
        return needs_odd.then(|| format!("Every move amounts to an even number of swaps in `{name}`, but the goal is an odd number of swaps from the start."));
    }

    // Colour the cells so that one piece changes colour in exactly the odd moves.
    let odd_move = moves.iter().find(|shifts| flips(shifts))?;
    odd_move.iter().filter_map(|shift| shift.code).find_map(|code| {
        let mut neighbours = vec![Vec::new(); start.len()];
        for shifts in moves {
            let is_pinned = shifts.iter().any(|shift| shift.code == Some(code));
            if flips(shifts) && !is_pinned {
                return None;
            }
            for shift in shifts.iter().filter(|shift| if is_pinned { shift.code == Some(code) } else { shift.code.is_none() }) {
                neighbours[shift.from - first].push((shift.to - first, flips(shifts)));
            }
        }
        let (mut colors, mut waiting) = (vec![None; start.len()], vec![(*now.get(&code)?, false)]);
        while let Some((at, color)) = waiting.pop() {
            match colors[at].replace(color) {
                None => waiting.extend(neighbours[at].iter().map(|&(to, flips)| (to, color ^ flips))),
                Some(earlier) if earlier != color => return None,
                Some(_) => {}
            }
        }
        let piece = if Some(code) == variable.blank { "the blank".to_owned() } else { format!("`{}`", show(code)) };
        colors[home[&code]].filter(|&takes_odd| takes_odd != needs_odd).map(|takes_odd| {
            format!(
                "Any moves that take {piece} to its goal cell make an {} number of swaps in `{name}`, \
                 but the goal is an {} number of swaps from the start.",
                word(takes_odd),
                word(needs_odd),
            )
        })
    })
}
