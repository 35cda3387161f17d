//! Patterns that a file names.

use std::ops::Range;

use super::parts::{Part, Parts};
use crate::heuristics::obstacle::{Culprit, Obstacle};
use crate::heuristics::sliding::Sliding;

pub type Group = Vec<Member>;

/// A whole variable, or else a value or an index of one.
pub struct Member {
    pub variable: usize,
    pub is_variable: bool,
    /// The variable and the code, if it can be read as a value.
    pub value: Option<(usize, u64)>,
    /// Empty unless it can be read as cells.
    pub slots: Range<usize>,
}

/// The groups as pieces of the board, if that is what they name and no piece is in two.
pub fn sliding_groups(board: &Sliding, groups: &[Group]) -> Option<Vec<Vec<usize>>> {
    let mut seen = foldhash::HashSet::default();
    let mut pieces = |group: &Group| {
        let members = group.iter().map(|member| {
            let (_, code) = member.value.filter(|(variable, _)| *variable == board.variable)?;
            Some(board.pieces.iter().position(|piece| piece.code as u64 == code))
        });
        let pieces: Vec<_> = members.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect();
        pieces.iter().all(|&piece| seen.insert(piece)).then_some(pieces)
    };
    let groups: Vec<_> = groups.iter().map(&mut pieces).collect::<Option<_>>()?;
    Some(groups.into_iter().filter(|group| !group.is_empty()).collect())
}

/// A member is a piece if moves carry its variable's values about, and otherwise cells.
pub fn pattern(parts: &Parts, number: usize, group: &Group) -> Result<Vec<Part>, Obstacle> {
    let all = || parts.context.iter().chain(&parts.wanted).chain(&parts.others);
    let mut pattern = Vec::new();
    for (place, member) in group.iter().enumerate() {
        let is_carried = |variable: usize| {
            all().any(|part| matches!(part, Part::Piece(of, _) if *of == variable))
        };
        let is_named = |part: &&Part| match part {
            Part::Piece(of, _) if member.is_variable => member.variable == *of,
            Part::Piece(of, codes) => member
                .value
                .is_some_and(|(variable, code)| variable == *of && codes.contains(&code)),
            Part::Slot(slot) => member.slots.contains(slot),
        };
        let name = &parts.task.variables[member.variable].label;
        let why = match is_carried(member.variable) {
            _ if member.is_variable => None,
            true => member.value.is_none().then(|| {
                format!("moves carry the values of `{name}` about, so a group lists values")
            }),
            false => member.slots.is_empty().then(|| {
                format!("moves change the cells of `{name}` in place, so a group lists indices")
            }),
        };
        if let Some(why) = why {
            return Err(Obstacle {
                why,
                culprit: Culprit::Member(number, place),
                label: "this is not one",
            });
        }
        let new: Vec<_> = all()
            .filter(is_named)
            .filter(|part| !pattern.contains(*part) && !parts.context.contains(part))
            .cloned()
            .collect();
        pattern.extend(new);
    }
    Ok(pattern)
}
