//! A guess at how far a win is: the steps of the pieces to where they are wanted, and of a player to the
//! nearest of them. It may be too high, so it only guides.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::conditions::{Ban, Conditions, Way, always_held};
use crate::heuristics::Computed;
use crate::reactions::Action;
use crate::reactions::travel::{Travel, UNREACHED};
use crate::task::Consequences;
use crate::task::kernel::Estimate;
use crate::task::unpacked::Source;

/// What a cell that breaks a ban counts for, beside the steps that would mend it.
const BREACH: u64 = 3;
/// What is added to the distance as the crow flies, where no way is known.
const DETOUR: u64 = 4;
/// Each piece is compared with no more than so many others.
const MOST_PARTNERS: usize = 32;
/// A larger board gets no tables of steps.
const MOST_CELLS: usize = 4096;

type Cells = SmallVec<[u32; 16]>;

pub struct GapToWin {
    ways: Vec<Way>,
    kinds: Vec<Located>,
    /// The kind that moves mark.
    player: Option<usize>,
    /// It reads these, and the first says whether the game is won.
    slots: Vec<usize>,
    cols: u32,
}

/// A kind, with where to look for its pieces.
struct Located {
    travel: Travel,
    is_still: bool,
    always: Cells,
    /// For each layer: its codes, and the argument for each cell that may hold one.
    holders: Vec<(FixedBitSet, Vec<(u32, u32)>)>,
    /// By goal, once it is asked for.
    steps: Vec<OnceLock<Vec<u16>>>,
    sinks: OnceLock<Vec<u16>>,
}

impl GapToWin {
    pub fn of(consequences: &Consequences) -> Option<GapToWin> {
        let (reactions, mut conditions) = (&consequences.reactions, Conditions::of(consequences));
        let player = reactions.openings.iter().find_map(|(_, opening)| {
            let Action::Patterns(patterns) = &opening.action else { return None };
            let tests = patterns.rewrites.iter().filter_map(|it| it.tests.first()?.options.first());
            let kind =
                Vec::from_iter(tests.filter(|it| it.0 < reactions.board.layers.len()).cloned());
            Some(conditions.number(consequences, kind))
        });
        let mut slots = indexmap::IndexSet::from([consequences.won_slot?]);
        let kinds = conditions.travels.into_iter().map(|travel| {
            let always = always_held(consequences, &travel);
            let holders = travel.kind.iter().map(|(layer, codes)| {
                let (cells, first) = (
                    consequences.possible.at_rest.any(*layer, codes.ones()),
                    reactions.board.layers[*layer].first_slot,
                );
                let cells = cells.cells().filter(|&it| !always.contains(it));
                (
                    codes.clone(),
                    cells.map(|it| (it as u32, slots.insert_full(first + it).0 as u32)).collect(),
                )
            });
            let tables = Some(reactions.board.cell_count()).filter(|&it| it <= MOST_CELLS);
            Located {
                holders: holders.collect(),
                always: always.cells().map(|it| it as u32).collect(),
                steps: vec![OnceLock::new(); tables.unwrap_or(0)],
                sinks: OnceLock::new(),
                is_still: travel.is_still(),
                travel,
            }
        });
        let (kinds, mut ways) = (kinds.collect(), conditions.ways);
        ways.retain(|it| !it.bans.is_empty() || it.needs.iter().any(|it| !it.is_empty()));
        let (slots, cols) = (slots.into_iter().collect(), reactions.board.cols as u32);
        (!ways.is_empty()).then_some(GapToWin { ways, kinds, player, slots, cols })
    }
}

impl Located {
    fn cells(&self, codes: &[i64]) -> Cells {
        let mut cells = self.always.clone();
        for (wanted, holders) in &self.holders {
            cells.extend(
                holders
                    .iter()
                    .filter(|it| wanted.contains(codes[it.1 as usize] as usize))
                    .map(|it| it.0),
            );
        }
        cells.sort_unstable();
        cells
    }

    /// What a piece that has no partner counts for: it must get to where it can vanish.
    fn removal(&self, cell: u32) -> u64 {
        let steps = self.sinks.get_or_init(|| self.travel.steps_to(self.travel.sinks.cells()))
            [cell as usize];
        2 * BREACH + if steps == UNREACHED { 0 } else { steps.into() }
    }

    fn steps(&self, from: u32, to: u32) -> Option<u64> {
        let table = self.steps.get(to as usize).filter(|_| !self.is_still)?;
        let steps =
            table.get_or_init(|| self.travel.steps_to([to as usize].into_iter()))[from as usize];
        (steps != UNREACHED).then_some(steps.into())
    }
}

/// One way to win, in one state.
struct Judging<'a> {
    gap: &'a GapToWin,
    /// By kind.
    cells: &'a [Cells],
    /// The steps from a player to the nearest piece that has yet to move or vanish.
    approach: Option<u64>,
}

impl Judging<'_> {
    /// Either piece may go to the other.
    fn distance(&self, (a, from): (usize, u32), (b, to): (usize, u32)) -> u64 {
        let (kinds, cols) = (&self.gap.kinds, self.gap.cols);
        let known = kinds[a].steps(from, to).into_iter().chain(kinds[b].steps(to, from)).min();
        known.unwrap_or_else(|| {
            DETOUR
                + u64::from((from / cols).abs_diff(to / cols) + (from % cols).abs_diff(to % cols))
        })
    }

    fn approach(&mut self, kind: usize, cell: u32) {
        let Some(player) = self
            .gap
            .player
            .filter(|&it| self.cells[it].binary_search(&cell).is_err() || it != kind)
        else {
            return;
        };
        let steps = self.cells[player]
            .iter()
            .take(MOST_PARTNERS)
            .map(|&it| self.distance((player, it), (player, cell)));
        self.approach = steps.chain(self.approach).min();
    }

    fn ban(&mut self, Ban { subjects, cover }: &Ban) -> u64 {
        let holds = |kind: usize, cell: &u32| self.cells[kind].binary_search(cell).is_ok();
        let is_subject = |cell: &u32| subjects.iter().all(|&it| holds(it, cell));
        let breaches = self.cells[subjects[0]].iter().copied();
        let breaches = Cells::from_iter(
            breaches.filter(|it| is_subject(it) && cover.is_none_or(|cover| !holds(cover, it))),
        );
        let spare = cover.iter().flat_map(|&it| &self.cells[it]).copied();
        let (mut spare, mut total) =
            (Cells::from_iter(spare.filter(|it| !is_subject(it)).take(MOST_PARTNERS)), 0);
        for &cell in &breaches {
            let partners = cover.iter().flat_map(|&cover| {
                spare.iter().enumerate().map(move |(nth, &it)| (nth, (cover, it)))
            });
            let nearest = partners
                .map(|(nth, partner)| (self.distance(partner, (subjects[0], cell)), nth, partner))
                .min();
            total += BREACH
                + nearest.map_or_else(|| self.gap.kinds[subjects[0]].removal(cell), |it| it.0);
            nearest.inspect(|it| _ = spare.swap_remove(it.1));
            match nearest.filter(|(_, _, (cover, _))| !self.gap.kinds[*cover].is_still) {
                Some((_, _, (cover, partner))) => self.approach(cover, partner),
                None => self.approach(subjects[0], cell),
            }
        }
        total
    }

    /// The kinds of one part of a pattern have to meet.
    fn meeting(&mut self, kinds: impl Iterator<Item = usize> + Clone) -> u64 {
        let missing = kinds.clone().filter(|&it| self.cells[it].is_empty()).count() as u64;
        let Some(first) = kinds.clone().next().filter(|_| missing == 0) else {
            return 4 * BREACH * missing;
        };
        let pieces =
            |kind: usize| self.cells[kind].iter().take(MOST_PARTNERS).map(move |&it| (kind, it));
        let gathering = |piece: (usize, u32)| {
            let apart = |other: (usize, u32)| {
                if other.1 == piece.1 { 0 } else { self.distance(piece, other) }
            };
            let nearest = kinds
                .clone()
                .skip(1)
                .filter_map(|kind| pieces(kind).map(|it| (apart(it), it)).min());
            let moving = nearest
                .clone()
                .map(|it| it.1)
                .chain([piece])
                .find(|it| !self.gap.kinds[it.0].is_still);
            (nearest.map(|it| it.0).sum::<u64>(), moving)
        };
        let (steps, moving) = pieces(first).map(gathering).min().unwrap_or_default();
        moving.filter(|_| steps > 0).inspect(|it| self.approach(it.0, it.1));
        steps
    }
}

impl Estimate for GapToWin {
    fn of(&self, codes: &[i64]) -> u64 {
        let cells = SmallVec::<[Cells; 6]>::from_iter(self.kinds.iter().map(|it| it.cells(codes)));
        let gaps = self.ways.iter().map(|Way { needs, bans }| {
            let mut judging = Judging { gap: self, cells: &cells, approach: None };
            let mut gap: u64 = bans.iter().map(|it| judging.ban(it)).sum();
            gap +=
                needs.iter().map(|part| judging.meeting(part.iter().map(|it| it.0))).sum::<u64>();
            1 + 2 * gap + judging.approach.unwrap_or(0)
        });
        if codes[0] == 0 { gaps.min().unwrap_or(0) } else { 0 }
    }
}

impl Computed for GapToWin {
    fn sources(&self) -> Vec<Source> {
        self.slots.iter().map(|&it| Source::Slot(it)).collect()
    }

    fn summary(&self) -> String {
        "the gap to a win".to_owned()
    }

    fn work(&self, _: &[i64]) -> u64 {
        8 * self.slots.len() as u64
    }

    fn bytes(&self) -> u64 {
        let tables = self.kinds.iter().flat_map(|it| &it.steps).filter_map(OnceLock::get);
        tables.map(|it| size_of_val(&it[..]) as u64).sum()
    }
}
