//! What it costs two pieces to get past each other, beyond what each would pay alone. The detours
//! of pairs that share no piece add up (Felner, Korf and Hanan 2004).

use smallvec::{SmallVec, smallvec};

use super::endings::Ending;
use super::movement::{Movement, Piece};
use crate::search::dijkstra;
use crate::search::matching::BARRED;
use crate::search::space::DEAD_END;
use crate::task::TooLarge;

const MOST_ENTRIES: u64 = 1 << 22;
const IMPOSSIBLE: u32 = u32::MAX;

pub struct Pairs(Vec<Pair>);

struct Pair {
    numbers: [usize; 2],
    /// Of the second piece.
    places: usize,
    detours: Vec<u32>,
}

impl Pairs {
    /// Only where there is one goal, and all pieces differ and move one at a time.
    /// It is an error if they would take more work.
    pub fn of(
        movement: &Movement,
        endings: &[Ending],
        most_work: u64,
    ) -> Result<Option<Pairs>, TooLarge> {
        let ([ending], kinds) = (endings, movement.steps.len()) else { return Ok(None) };
        let pairs = (0..kinds).flat_map(|b| (0..b).map(move |a| [a, b]));
        let entries =
            |[a, b]: [usize; 2]| (movement.steps[a].len() * movement.steps[b].len()) as u64;
        let is_suited = movement.is_one_at_a_time
            && movement.kind_of.len() == kinds
            && ending.demand_count() == 0;
        match pairs.clone().map(entries).sum::<u64>() {
            all if !is_suited || all > MOST_ENTRIES => return Ok(None),
            all if all > most_work => return Err(TooLarge),
            _ => {}
        }
        let found =
            Vec::from_iter(pairs.filter_map(|numbers| Pair::new(movement, ending, numbers)));
        Ok((!found.is_empty()).then_some(Pairs(found)))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|it| size_of_val(&it.detours[..]) as u64).sum()
    }

    /// Those of some pairs that share no piece, the longest first. `None` if two cannot both get home.
    pub fn detours(&self, pieces: &[Piece]) -> Option<i64> {
        let mut meeting = SmallVec::<[(u32, [usize; 2]); 16]>::new();
        for Pair { numbers: [a, b], places, detours } in &self.0 {
            match detours[pieces[*a].place * places + pieces[*b].place] {
                0 => {}
                IMPOSSIBLE => return None,
                detour => meeting.push((detour, [*a, *b])),
            }
        }
        meeting.sort_unstable_by(|a, b| b.cmp(a));
        let (mut is_charged, mut total): (SmallVec<[bool; 64]>, _) =
            (smallvec![false; pieces.len()], 0);
        for (detour, [a, b]) in meeting {
            if !is_charged[a] && !is_charged[b] {
                (is_charged[a], is_charged[b], total) = (true, true, total + i64::from(detour));
            }
        }
        Some(total)
    }
}

impl Pair {
    /// `None` if they are never in each other's way.
    fn new(movement: &Movement, ending: &Ending, numbers: [usize; 2]) -> Option<Pair> {
        let counts = numbers.map(|kind| movement.steps[kind].len());
        let shown = [0, 1].map(|it| {
            Vec::from_iter((0..counts[it]).map(|place| movement.showing(numbers[it], place)))
        });
        let arriving = numbers.map(|kind| &movement.arriving[kind]);
        let index = |[a, b]: [usize; 2]| a * counts[1] + b;
        let [homes, other_homes] = numbers.map(|kind| &ending.allowed[kind]);
        let goals = homes.iter().flat_map(|&a| other_homes.iter().map(move |&b| index([a, b])));
        let distances = dijkstra::distances(counts[0] * counts[1], goals, |at| {
            let (places, mut earlier) =
                ([at / counts[1], at % counts[1]], SmallVec::<[_; 16]>::new());
            for (mover, other) in [(0, 1), (1, 0)] {
                let Some((argument, code)) = shown[other][places[other]] else { continue };
                for (from, step) in &arriving[mover][places[mover]] {
                    if !movement.blockers[step.case]
                        .iter()
                        .any(|(by, blocking)| *by == argument && blocking[code])
                    {
                        let mut before = places;
                        before[mover] = *from;
                        earlier.push((index(before), step.cost));
                    }
                }
            }
            earlier
        });
        let detour = |(at, together): (usize, u64)| {
            let places = [at / counts[1], at % counts[1]];
            let [a, b] = [0, 1].map(|it| ending.nearest[numbers[it]][places[it]]);
            match together {
                _ if a == BARRED || b == BARRED => 0,
                DEAD_END => IMPOSSIBLE,
                _ => together.saturating_sub((a + b) as u64).min(u64::from(IMPOSSIBLE - 1)) as u32,
            }
        };
        let detours = Vec::from_iter(distances.ok()?.into_iter().enumerate().map(detour));
        detours.iter().any(|&it| it != 0).then_some(Pair { numbers, places: counts[1], detours })
    }
}
