//! Plays out the reactions to each move of a state.

use super::cells::{Cells, Snapshot};
use super::compiled::{Compiled, Matchers, bit_of};
use super::matching::{Matches, apply_together};
use crate::reactions::bitboard::ones;
use crate::reactions::pattern::{MARKS, STILL};
use crate::reactions::turn::{Blocked, Ending, World};
use crate::reactions::{Action, Reaction};
use crate::search::space::Successors;

/// Matches for one move. Past them the evaluator takes over, since it heeds the limits of the run.
const MOST_WORK: u64 = 1 << 22;

/// Runs the routine of a stage on a state, which fills the successors. It is false if that bails out.
pub type Routines<'r> = &'r mut dyn FnMut(usize, &[u64], &mut Successors) -> bool;

/// The evaluator has to take over.
pub struct Bailed;

/// What one thread needs.
pub struct Machine<'a> {
    cells: Cells<'a>,
    found: Matches,
    moving: Vec<u32>,
    /// By reaction: that it does not match in the state whose moves are being played.
    is_idle: Vec<bool>,
    /// A rule's matches at first, and after some have been applied.
    matches: [Successors; 2],
}

struct Playing<'a, 'r> {
    machine: &'r mut Machine<'a>,
    routines: Routines<'r>,
    /// Those of the move that is being played.
    patterns: &'a [Matchers],
}

impl<'a> Machine<'a> {
    pub fn new(compiled: &'a Compiled) -> Self {
        Machine {
            cells: Cells::new(compiled),
            found: Matches::default(),
            moving: Vec::new(),
            is_idle: vec![false; compiled.turns[0].patterns.len()],
            matches: Default::default(),
        }
    }

    /// Replaces each successor of a state in the `records` by the one that its reactions leave, and
    /// drops those that come to nothing. It gives the words that are left, or `None` to bail out.
    pub fn play(
        &mut self,
        state: &[u64],
        records: &mut [u64],
        routines: Routines,
    ) -> Option<usize> {
        let (compiled, size, mut kept) = (self.cells.compiled, Successors::STATE + state.len(), 0);
        self.cells.begin(state);
        self.is_idle.fill(false);
        let (before, mut world) =
            (self.cells.snapshot(), Playing { machine: self, routines, patterns: &[] });
        for at in (0..records.len()).step_by(size) {
            let number = records[at + Successors::OPERATOR] as usize;
            world.machine.found.work = 0;
            world.machine.cells.enter(&records[at + Successors::STATE..at + size]);
            let turn = compiled.turns.iter().find(|it| it.after.is_none_or(|it| it == number))?;
            world.patterns = &turn.patterns;
            let ending = match number < turn.reactions.move_count {
                true => turn.reactions.play(&mut world, Some(number), before),
                false => Ok(Ending::Still),
            };
            let cells = &mut world.machine.cells;
            let has_won = matches!(ending, Ok(Ending::Won));
            if has_won || matches!(ending, Ok(Ending::Still)) && cells.differs(before) {
                records.copy_within(at..at + Successors::STATE, kept);
                let next = &mut records[kept + Successors::STATE..kept + size];
                next.copy_from_slice(&cells.packed);
                compiled.won.filter(|_| has_won).inspect(|field| field.write(next, 1));
                kept += size;
            }
            if ending.is_err() {
                cells.restore(before);
                return None;
            }
            cells.take_back();
        }
        Some(kept)
    }

    fn list_marked(&mut self, plane: usize) {
        self.moving.clear();
        for (word, &bits) in self.cells.plane(plane).iter().enumerate() {
            ones(bits).for_each(|bit| self.moving.push((64 * word + bit) as u32));
        }
    }

    /// Pieces move column by column. If all go one way it makes no difference, and the foremost had best go first.
    fn put_in_order(&mut self, layer: usize) {
        let board = &self.cells.compiled.board;
        let mark = |cell: &u32| usize::from(self.cells.get(board.marks_of(layer), *cell as usize));
        // A mark on an empty cell carries on a piece that gets there first.
        let is_empty =
            |cell: &u32| Some(self.cells.get(layer, *cell as usize)) == board.layers[layer].blank;
        let [first, _, ..] = self.moving[..] else { return };
        if self.moving.iter().any(|it| mark(it) != mark(&first) || is_empty(it)) {
            self.moving.sort_unstable_by_key(|&it| self.cells.compiled.column_order[it as usize]);
        } else if MARKS[mark(&first)] > (0, 0) {
            self.moving.reverse();
        }
    }

    /// Leaves the cells that are blocked in `moving`.
    fn move_marked(&mut self, layer: usize) {
        let (compiled, cells) = (self.cells.compiled, &mut self.cells);
        let board = &compiled.board;
        let (marks, blank, mut count) =
            (board.marks_of(layer), board.layers[layer].blank, usize::MAX);
        while std::mem::replace(&mut count, self.moving.len()) > self.moving.len() {
            self.moving.retain(|&cell| {
                let (cell, mark) = (cell as usize, usize::from(cells.get(marks, cell as usize)));
                let target = cell.wrapping_add_signed(board.distance(MARKS[mark]));
                if MARKS[mark] != (0, 0) {
                    let is_free = |&blank: &_| {
                        compiled.may_leave[mark].contains(cell) && cells.get(layer, target) == blank
                    };
                    let Some(blank) = blank.filter(is_free) else { return true };
                    cells.set(layer, target, cells.get(layer, cell));
                    cells.set(layer, cell, blank);
                }
                cells.set(marks, cell, STILL);
                false
            });
        }
    }

    /// Takes away what says which rigid reactions have marked which cells.
    #[inline]
    fn forget_rigid(&mut self) {
        if self.cells.compiled.has_rigid {
            let count = self.cells.compiled.board.layers.len();
            let written =
                smallvec::SmallVec::<[_; 16]>::from_iter(self.cells.written(2 * count..3 * count));
            written.into_iter().for_each(|(layer, cell)| self.cells.set(layer, cell, 0));
        }
    }
}

impl Playing<'_, '_> {
    /// Finds a rule's matches, and then applies each that still holds.
    #[inline(never)]
    fn apply_rule(&mut self, stage: usize) -> Result<bool, Bailed> {
        let Machine { cells, matches: [first, later], .. } = &mut *self.machine;
        let (width, unchanged) = (cells.packed.len(), cells.journal_len());
        (self.routines)(stage, &cells.packed, first).then_some(()).ok_or(Bailed)?;
        let mut searched = unchanged;
        for id in first.operators(width) {
            if std::mem::replace(&mut searched, cells.journal_len()) != searched {
                (self.routines)(stage, &cells.packed, later).then_some(()).ok_or(Bailed)?;
            }
            let found = if searched == unchanged { &*first } else { &*later };
            if let Some(nth) = found.operators(width).position(|it| it == id) {
                cells.enter(found.record(nth, width).2);
            }
        }
        self.machine.found.work += 16;
        Ok(self.machine.matches[0].count(width) > 0)
    }
}

impl World for Playing<'_, '_> {
    type Snapshot = Snapshot;
    type Fault = Bailed;

    #[inline]
    fn snapshot(&self) -> Snapshot {
        self.machine.cells.snapshot()
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        self.machine.cells.restore(*snapshot);
    }

    #[inline]
    fn differs(&mut self, snapshot: &Snapshot) -> bool {
        self.machine.cells.differs(*snapshot)
    }

    #[inline]
    fn may_match(&self, reaction: &Reaction) -> bool {
        let (Machine { cells, is_idle, .. }, own) = (&*self.machine, &self.patterns[reaction.id]);
        own.needs & !cells.present == 0 && !(is_idle[reaction.id] && own.reads & cells.changed == 0)
    }

    #[inline]
    fn is_done(&self, reaction: &Reaction, before: &Snapshot) -> bool {
        let own = &self.patterns[reaction.id];
        !own.reads_more && !self.machine.cells.has_touched(own.reads, *before)
    }

    #[inline(always)]
    fn apply(&mut self, reaction: &Reaction) -> Result<bool, Bailed> {
        let (Machine { cells, found, .. }, own) = (&mut *self.machine, &self.patterns[reaction.id]);
        let mut has_matched = false;
        match &reaction.action {
            &Action::Rule(number, _) => {
                has_matched = self.apply_rule(self.machine.cells.compiled.stages[number])?
            }
            _ if own.unless.iter().any(|it| it.is_present(cells, found)) => {}
            Action::Patterns(it) if it.is_together && !own.rewrites.is_empty() => {
                has_matched = apply_together(&own.rewrites, cells, found, MOST_WORK);
            }
            _ => {
                has_matched = own.rewrites.is_empty();
                for rewrite in &own.rewrites {
                    has_matched |=
                        rewrite.may_match(cells) && rewrite.apply(cells, found, MOST_WORK);
                }
            }
        }
        let Machine { cells, found, is_idle, .. } = &mut *self.machine;
        if !has_matched && !own.reads_more && own.reads & cells.changed == 0 {
            is_idle[reaction.id] = true;
        }
        if has_matched && found.work > MOST_WORK { Err(Bailed) } else { Ok(has_matched) }
    }

    #[inline(never)]
    fn advance(&mut self) -> Blocked {
        let (machine, mut blocked) =
            (&mut *self.machine, smallvec::SmallVec::<[(u32, usize); 4]>::new());
        let (compiled, count) = (machine.cells.compiled, machine.cells.compiled.board.layers.len());
        for &(layer, plane) in &compiled.movable {
            if machine.cells.present & bit_of(plane) == 0 {
                continue;
            }
            machine.list_marked(plane);
            machine.put_in_order(layer);
            machine.move_marked(layer);
            for &cell in &machine.moving {
                machine.cells.set(count + layer, cell as usize, STILL);
                let owner =
                    compiled.has_rigid.then(|| machine.cells.get(2 * count + layer, cell as usize));
                let owner = owner.and_then(|it| usize::from(it).checked_sub(1));
                blocked.extend(
                    owner
                        .filter(|_| blocked.iter().all(|it| it.0 != cell))
                        .map(|owner| (cell, owner)),
                );
            }
        }
        machine.cells.present &= compiled.values;
        machine.cells.changed &= compiled.values;
        machine.forget_rigid();
        blocked.into_iter().map(|it| it.1).collect()
    }

    #[inline]
    fn take_off_marks(&mut self) {
        let (compiled, machine) = (self.machine.cells.compiled, &mut *self.machine);
        for &(layer, plane) in &compiled.movable {
            if machine.cells.present & bit_of(plane) == 0 {
                continue;
            }
            machine.list_marked(plane);
            let marks = compiled.board.marks_of(layer);
            machine.moving.iter().for_each(|&cell| machine.cells.set(marks, cell as usize, STILL));
        }
        machine.forget_rigid();
    }

    #[inline]
    fn note(&mut self, matched: Option<&Reaction>) {
        if matched.is_none() {
            self.machine.cells.review_presence();
        }
    }

    fn endless(&self, _: Option<&Reaction>, _: &[Snapshot]) -> Bailed {
        Bailed
    }
}
