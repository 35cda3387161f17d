//! Finds a pattern's matches by intersecting planes, and writes them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::cells::Cells;
use super::compiled::{Check, Matcher, Probe, Segment, Spot, Store};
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
    /// For each segment of a part after its first, where its planes allow it.
    allowed: Vec<u64>,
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

impl Probe {
    #[inline(always)]
    fn bits(&self, pair: &[u64]) -> u64 {
        (pair[0] >> (self.shift % 64) | pair[1] << 1 << (!self.shift % 64)) ^ self.flip
    }
}

impl Segment {
    /// Those of some `origins` in one word that the probes after the first allow.
    #[inline(always)]
    fn passing(&self, planes: &[u64], word: usize, mut origins: u64) -> u64 {
        for probe in &self.others {
            origins &= probe.bits(&planes[probe.word + word..][..2]);
        }
        origins
    }

    /// Visits the words that have origins at which its planes allow it, for as long as `visit` says.
    /// It says whether it came to the end.
    #[inline(always)]
    fn each_word(&self, planes: &[u64], mut visit: impl FnMut(usize, u64) -> bool) -> bool {
        let first = &planes[self.first.word + self.first_word..][..self.origins.len()];
        for (nth, (origins, bits)) in self.origins.iter().zip(first).enumerate() {
            let (word, origins) = (self.first_word + nth, origins & (bits ^ self.first.flip));
            if origins != 0
                && let origins @ 1.. = self.passing(planes, word, origins)
                && !visit(word, origins)
            {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn is_present(&self, planes: &[u64]) -> bool {
        !self.each_word(planes, |_, _| false)
    }

    #[inline(always)]
    fn allows(&self, planes: &[u64], origin: u32) -> bool {
        let word = origin as usize / 64;
        self.passing(
            planes,
            word,
            1 << (origin % 64) & (planes[self.first.word + word] ^ self.first.flip),
        ) != 0
    }

    #[inline(always)]
    fn list(&self, planes: &[u64], list: &mut Vec<u32>) {
        self.each_word(planes, |word, origins| {
            ones(origins).for_each(|bit| list.push((64 * word + bit) as u32));
            true
        });
    }
}

impl Store {
    #[inline(always)]
    fn make(&self, cells: &mut Cells, cell: usize, code: Code) {
        if self.over.as_ref().is_none_or(|it| it.contains(cells.get(self.layer, cell).into())) {
            cells.set(self.layer, cell, code);
        }
        if let Some((owner, layer)) = self.rigid.filter(|it| cells.get(it.1, cell) == 0) {
            cells.set(layer, cell, owner);
        }
    }
}

impl Matcher {
    /// The tests that planes do not settle, within these `segments`.
    #[inline]
    fn passes_checks(
        &self,
        cells: &Cells,
        segments: std::ops::Range<usize>,
        origins: &[u32],
    ) -> bool {
        self.checks.iter().all(|Check { spot, options }| {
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

    #[inline]
    fn still_holds(&self, cells: &Cells, origins: &[u32]) -> bool {
        let mut segments = self.segments.iter().zip(origins);
        segments.all(|(it, &origin)| it.allows(&cells.planes, origin))
            && self.passes_checks(cells, 0..usize::MAX, origins)
    }

    #[inline]
    fn is_settled_by_planes(&self) -> bool {
        self.checks.is_empty() && self.equalities.is_empty() && self.lines.is_none()
    }

    /// Most patterns fail here.
    #[inline(always)]
    pub fn may_match(&self, cells: &Cells) -> bool {
        if self.needs & !cells.present != 0 {
            return false;
        }
        for segment in &self.segments {
            if !segment.is_present(&cells.planes) {
                return false;
            }
        }
        true
    }

    #[inline]
    pub fn is_present(&self, cells: &Cells, found: &mut Matches) -> bool {
        self.may_match(cells) && (self.is_settled_by_planes() || self.find(cells, found))
    }

    /// Says whether every part has a match.
    #[inline]
    fn find(&self, cells: &Cells, found: &mut Matches) -> bool {
        found.origins.clear();
        found.ends.clear();
        for part in &self.parts {
            let before = found.origins.len();
            self.segments[part.start].list(&cells.planes, &mut found.origins);
            if self.sorts_by_columns && found.origins.len() > before + 1 {
                found.origins[before..]
                    .sort_unstable_by_key(|&it| cells.compiled.column_order[it as usize]);
            }
            if !self.is_settled_by_planes() {
                self.complete(cells, part.clone(), before, found);
            }
            if found.origins.len() == before {
                return false;
            }
            found.ends.push(found.origins.len());
        }
        true
    }

    /// Replaces the origins of a part's first segment, which are listed from the `start` on, by its matches.
    #[inline(never)]
    fn complete(
        &self,
        cells: &Cells,
        part: std::ops::Range<usize>,
        start: usize,
        found: &mut Matches,
    ) {
        let (Matches { origins: matches, firsts, allowed, .. }, words) =
            (found, cells.compiled.words);
        firsts.clear();
        firsts.extend(matches.drain(start..));
        allowed.clear();
        allowed.resize((part.len() - 1) * words, 0);
        for (segment, allowed) in
            self.segments[part.start + 1..part.end].iter().zip(allowed.chunks_mut(words))
        {
            segment.each_word(&cells.planes, |word, origins| {
                allowed[word] = origins;
                true
            });
        }
        let mut origins = SmallVec::<[u32; 8]>::from_elem(0, self.segments.len());
        for &origin in &*firsts {
            origins[part.start] = origin;
            self.extend(cells, (&part, part.start + 1, allowed), &mut origins, matches);
        }
    }

    /// Lays the `next` segment of a part after a gap of each length.
    fn extend(
        &self,
        cells: &Cells,
        (part, next, allowed): (&std::ops::Range<usize>, usize, &[u64]),
        origins: &mut [u32],
        found: &mut Vec<u32>,
    ) {
        let Some(lines) = self.lines.as_ref().filter(|_| next < part.end) else {
            if self.passes_checks(cells, part.clone(), origins) {
                origins[part.clone()].iter().for_each(|&it| found.push(it));
            }
            return;
        };
        let ((own, later), from) =
            (allowed.split_at(cells.compiled.words), origins[next - 1] as usize);
        let line = &lines.cells[lines.numbers[from] as usize].0[..];
        let (mut word, mut ahead) =
            (from / 64, if lines.is_forward { !0 << (from % 64) } else { !0 >> (63 - from % 64) });
        while let Some(&on_line) = line.get(word) {
            let mut left = own[word] & on_line & ahead;
            while left != 0 {
                let bit = if lines.is_forward { left.trailing_zeros() } else { left.ilog2() };
                (left, origins[next]) = (left ^ 1 << bit, 64 * word as u32 + bit);
                self.extend(cells, (part, next + 1, later), origins, found);
            }
            (word, ahead) = (word.wrapping_add_signed(if lines.is_forward { 1 } else { -1 }), !0);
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

    /// Finds the matches of one that [may match](Self::may_match), and writes each that still holds.
    /// It says whether there was one.
    #[inline(never)]
    pub fn apply(&self, cells: &mut Cells, found: &mut Matches, most: u64) -> bool {
        if self.writes.is_empty() {
            self.is_settled_by_planes() || self.find(cells, found)
        } else if self.is_plain {
            self.apply_plainly(cells, found)
        } else {
            self.write_matches(cells, found, most)
        }
    }

    /// Most patterns come here, and so it leaves out all that they do not need.
    #[inline(always)]
    fn apply_plainly(&self, cells: &mut Cells, found: &mut Matches) -> bool {
        let (segment, unchanged) = (&self.segments[0], cells.journal_len());
        found.origins.clear();
        segment.list(&cells.planes, &mut found.origins);
        for &origin in &found.origins {
            if cells.journal_len() == unchanged || segment.allows(&cells.planes, origin) {
                for write in &self.writes {
                    write.make(
                        cells,
                        (origin as usize).wrapping_add_signed(write.spot.distance),
                        write.code,
                    );
                }
            }
        }
        found.work += found.origins.len() as u64;
        !found.origins.is_empty()
    }

    #[inline(never)]
    fn write_matches(&self, cells: &mut Cells, found: &mut Matches, most: u64) -> bool {
        if !self.find(cells, found) {
            return false;
        }
        let unchanged = cells.journal_len();
        self.each_match(found, most, |origins, waiting| {
            if cells.journal_len() > unchanged && !self.still_holds(cells, origins) {
                return;
            } else if self.has_copies {
                self.queue(cells, origins, (0, waiting));
                return waiting.drain(..).for_each(|(_, nth, cell, code)| {
                    self.writes[nth as usize].make(cells, cell as usize, code)
                });
            }
            for write in &self.writes {
                write.make(cells, write.spot.cell(origins), write.code);
            }
        });
        true
    }
}

/// Finds the matches of them all, and then writes every one. It says whether there was one.
pub fn apply_together(
    matchers: &[Arc<Matcher>],
    cells: &mut Cells,
    found: &mut Matches,
    most: u64,
) -> bool {
    let mut has_matched = false;
    for (owner, matcher) in matchers.iter().enumerate() {
        if matcher.may_match(cells) && matcher.find(cells, found) {
            has_matched = true;
            matcher.each_match(found, most, |origins, waiting| {
                matcher.queue(cells, origins, (owner, waiting))
            });
        }
    }
    for (owner, nth, cell, code) in found.waiting.drain(..) {
        matchers[owner].writes[nth as usize].make(cells, cell as usize, code);
    }
    has_matched
}
