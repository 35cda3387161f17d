//! Finds a pattern's matches by intersecting planes, and writes them.

use smallvec::SmallVec;

use super::cells::Cells;
use super::compile::{Check, Matcher, Segment, Spot};
use crate::reactions::bitboard::ones;
use crate::reactions::pattern::{Code, each_choice};

/// A match is the origin of each segment.
#[derive(Default)]
pub struct Matches {
    /// Part after part, and match after match.
    origins: Vec<u32>,
    /// Where each part's end.
    ends: Vec<usize>,
    firsts: Vec<u32>,
    /// Writes that wait until all that they copy has been read.
    waiting: Vec<(usize, u32, u32, Code)>,
    /// How many matches have been tried.
    pub work: u64,
}

impl Spot {
    #[inline]
    fn cell(self, origins: &[u32]) -> usize {
        (origins[self.segment] as usize).wrapping_add_signed(self.distance)
    }
}

impl Segment {
    /// The origins in one word at which its planes allow it.
    #[inline(always)]
    fn passing(&self, planes: &[u64], word: usize) -> u64 {
        let mut origins = self.origins.0[word];
        for probe in &self.probes {
            if origins == 0 {
                break;
            }
            let pair = &planes[probe.word + word..][..2];
            origins &= ((u128::from(pair[1]) << 64 | u128::from(pair[0])) >> (probe.shift % 64))
                as u64
                ^ probe.flip;
        }
        origins
    }
}

impl Matcher {
    /// Only the `checks` and the equalities within these `segments` are tested.
    #[inline]
    fn holds(
        &self,
        cells: &Cells,
        checks: &[Check],
        segments: std::ops::Range<usize>,
        origins: &[u32],
    ) -> bool {
        checks.iter().all(|Check { spot, options }| {
            let passes = |(first, codes): &(usize, fixedbitset::FixedBitSet)| {
                codes.contains(cells.codes[first + spot.cell(origins)].into())
            };
            !segments.contains(&spot.segment) || options.iter().any(passes)
        }) && self.equalities.iter().all(|(spots, it)| {
            !segments.contains(&spots[0].segment) || {
                let [a, b] = spots.map(|spot| cells.get(it.layer, spot.cell(origins)));
                (a == b) == it.is_wanted
            }
        })
    }

    fn is_settled_by_planes(&self) -> bool {
        self.unsettled == 0 && self.equalities.is_empty()
    }

    #[inline]
    pub fn is_present(&self, cells: &Cells, found: &mut Matches) -> bool {
        if self.needs & !cells.present != 0 {
            return false;
        } else if self.segments.len() > self.parts.len() || !self.is_settled_by_planes() {
            return self.find(cells, found);
        }
        self.segments
            .iter()
            .all(|it| it.span.clone().any(|word| it.passing(&cells.planes, word) != 0))
    }

    /// Says whether every part has a match.
    #[inline]
    fn find(&self, cells: &Cells, found: &mut Matches) -> bool {
        found.origins.clear();
        found.ends.clear();
        for part in &self.parts {
            let (first, before) = (&self.segments[part.start], found.origins.len());
            let is_plain = part.len() == 1 && self.is_settled_by_planes();
            found.firsts.clear();
            let list = if is_plain { &mut found.origins } else { &mut found.firsts };
            let start = list.len();
            for word in first.span.clone() {
                list.extend(
                    ones(first.passing(&cells.planes, word)).map(|bit| (64 * word + bit) as u32),
                );
            }
            if self.scans_columns && list.len() > start + 1 {
                list[start..].sort_unstable_by_key(|&it| cells.compiled.column_order[it as usize]);
            }
            if !is_plain && !found.firsts.is_empty() {
                let mut origins = SmallVec::<[u32; 8]>::from_elem(0, self.segments.len());
                for &origin in &found.firsts {
                    origins[part.start] = origin;
                    self.extend(
                        cells,
                        (part.clone(), part.start + 1),
                        &mut origins,
                        &mut found.origins,
                    );
                }
            }
            if found.origins.len() == before {
                return false;
            }
            found.ends.push(found.origins.len());
        }
        true
    }

    /// Lays the `next` segment of a part after a gap of each length.
    fn extend(
        &self,
        cells: &Cells,
        (part, next): (std::ops::Range<usize>, usize),
        origins: &mut [u32],
        found: &mut Vec<u32>,
    ) {
        if next == part.end {
            if self.holds(cells, &self.checks[..self.unsettled], part.clone(), origins) {
                found.extend_from_slice(&origins[part]);
            }
            return;
        }
        let (segment, mut origin) = (&self.segments[next], origins[next - 1] as usize);
        let mut passing = (usize::MAX, 0);
        loop {
            if passing.0 != origin / 64 {
                passing = (origin / 64, segment.passing(&cells.planes, origin / 64));
            }
            if passing.1 >> (origin % 64) & 1 == 1 {
                origins[next] = origin as u32;
                self.extend(cells, (part.clone(), next + 1), origins, found);
            }
            match segment.may_grow.as_ref().is_some_and(|it| it.contains(origin)) {
                true => origin = origin.wrapping_add_signed(self.step),
                false => return,
            }
        }
    }

    /// Visits every way to take a match of each part, unless they are more than `most`.
    #[inline]
    fn each_match(
        &self,
        found: &mut Matches,
        most: u64,
        mut visit: impl FnMut(&[u32], &mut Vec<(usize, u32, u32, Code)>),
    ) {
        let Matches { origins, ends, waiting, work, .. } = found;
        if self.parts.len() == 1 {
            *work += origins.len() as u64;
            return origins.chunks_exact(self.segments.len()).for_each(|it| visit(it, waiting));
        }
        let start = |part: usize| part.checked_sub(1).map_or(0, |before| ends[before]);
        let lengths = (0..self.parts.len()).map(|it| (ends[it] - start(it)) / self.parts[it].len());
        let (lengths, mut chosen) =
            (SmallVec::<[usize; 4]>::from_iter(lengths), SmallVec::<[u32; 8]>::new());
        let _stopped = each_choice(&lengths, |choice| {
            chosen.clear();
            for (part, (segments, nth)) in self.parts.iter().zip(choice).enumerate() {
                chosen.extend_from_slice(
                    &origins[start(part) + nth * segments.len()..][..segments.len()],
                );
            }
            visit(&chosen, waiting);
            *work += 1;
            if *work > most { Err(()) } else { Ok(()) }
        });
    }

    #[inline]
    fn queue(
        &self,
        cells: &Cells,
        origins: &[u32],
        (owner, waiting): (usize, &mut Vec<(usize, u32, u32, Code)>),
    ) {
        for (nth, write) in (0..).zip(&self.writes) {
            let code =
                write.copy_of.map_or(write.code, |it| cells.get(write.layer, it.cell(origins)));
            waiting.push((owner, nth, write.spot.cell(origins) as u32, code));
        }
    }

    #[inline]
    fn write(&self, cells: &mut Cells, nth: usize, cell: usize, code: Code) {
        let write = &self.writes[nth];
        if write.over.as_ref().is_none_or(|it| it.contains(cells.get(write.layer, cell).into())) {
            cells.set(write.layer, cell, code);
        }
        if let Some((owner, layer)) = write.rigid.filter(|it| cells.get(it.1, cell) == 0) {
            cells.set(layer, cell, owner);
        }
    }

    /// Finds the matches, and writes each that still holds. It says whether there was one.
    #[inline]
    pub fn apply(&self, cells: &mut Cells, found: &mut Matches, most: u64) -> bool {
        if self.needs & !cells.present != 0 {
            return false;
        } else if self.writes.is_empty() {
            return self.is_present(cells, found);
        } else if !self.find(cells, found) {
            return false;
        }
        let unchanged = cells.journal_len();
        self.each_match(found, most, |origins, waiting| {
            if cells.journal_len() > unchanged
                && !self.holds(cells, &self.checks, 0..usize::MAX, origins)
            {
                return;
            } else if self.has_copies {
                self.queue(cells, origins, (0, waiting));
                return waiting.drain(..).for_each(|(_, nth, cell, code)| {
                    self.write(cells, nth as usize, cell as usize, code)
                });
            }
            for (nth, write) in self.writes.iter().enumerate() {
                self.write(cells, nth, write.spot.cell(origins), write.code);
            }
        });
        true
    }
}

/// Finds the matches of them all, and then writes every one. It says whether there was one.
pub fn apply_together(
    matchers: &[Matcher],
    cells: &mut Cells,
    found: &mut Matches,
    most: u64,
) -> bool {
    let mut has_matched = false;
    for (owner, matcher) in matchers.iter().enumerate() {
        if matcher.needs & !cells.present == 0 && matcher.find(cells, found) {
            has_matched = true;
            matcher.each_match(found, most, |origins, waiting| {
                matcher.queue(cells, origins, (owner, waiting))
            });
        }
    }
    for (owner, nth, cell, code) in found.waiting.drain(..) {
        matchers[owner].write(cells, nth as usize, cell as usize, code);
    }
    has_matched
}
