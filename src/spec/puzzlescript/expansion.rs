//! Writes a rule out for each direction, each way of moving, and each object that a property may be.
//! The order is the language's own, since it decides which of two rival matches is written.

use indexmap::IndexSet;

use super::lines::{error, warning};
use super::objects::Objects;
use super::rule::{Item, Prefix, Rule, Side, Thing, Way};
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Reporter, Span};

/// What all the rules of a game may come to, counted in cells.
pub const MOST_CELLS: usize = 1_000_000;

/// A rule in which every way is known, and every property is on one layer and stays in its cell.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variant {
    pub direction: Way,
    pub left: Side,
    pub right: Side,
}

/// A bracket, a cell in it, and an item in that.
type Place = (usize, usize, usize);

fn items(side: &Side) -> impl Iterator<Item = (Place, Item)> + Clone {
    let cells = side.iter().enumerate().flat_map(|(bracket, cells)| {
        cells.iter().enumerate().map(move |(cell, it)| (bracket, cell, it))
    });
    cells.flat_map(|(bracket, cell, items)| {
        items.iter().flatten().enumerate().map(move |(nth, it)| ((bracket, cell, nth), *it))
    })
}

fn items_mut(side: &mut Side) -> impl Iterator<Item = &mut Item> {
    side.iter_mut().flatten().flatten().flatten()
}

fn cell_mut(side: &mut Side, (bracket, cell, _): Place) -> impl Iterator<Item = &mut Item> {
    side.get_mut(bracket).into_iter().flat_map(move |it| it[cell].iter_mut().flatten())
}

fn is_in_cell(side: &Side, (bracket, cell, _): Place, is_it: impl Fn(&Item) -> bool) -> bool {
    side[bracket][cell].iter().flatten().any(is_it)
}

pub struct Expander<'a> {
    pub objects: &'a Objects,
    pub cells_left: usize,
}

impl Expander<'_> {
    pub fn members(&self, thing: &Thing) -> Vec<usize> {
        match *thing {
            Thing::Object(object) => vec![object],
            Thing::Property(name) => self.objects.names[name].0.members().to_vec(),
        }
    }

    pub fn expand(
        &mut self,
        rule: &Rule,
        line: &Span,
        reporter: &mut Reporter,
    ) -> Result<Vec<Variant>, Diagnostic> {
        let mut all = Vec::new();
        for &direction in &rule.directions {
            let mut variant =
                Variant { direction, left: rule.left.clone(), right: rule.right.clone() };
            for item in items_mut(&mut variant.left).chain(items_mut(&mut variant.right)) {
                if let Prefix::Turned(turns) = item.prefix {
                    item.prefix = Prefix::Going(direction.turned(turns));
                }
            }
            for variant in self.by_ways(variant, line)? {
                all.extend(self.by_objects(variant, line)?);
            }
        }
        // Of two that are the same, the later one counts.
        let mut seen = IndexSet::new();
        let mut kept = Vec::from_iter(
            all.into_iter().rev().filter(|it| seen.insert(canonical(it)) && self.can_match(it)),
        );
        kept.reverse();
        if kept.is_empty() {
            reporter.report(
                warning("this rule can never match")
                    .at(line, "it asks for things that cannot share a cell"),
            );
        }
        kept.iter().try_for_each(|it| self.check_right(it, line))?;
        Ok(kept)
    }

    /// Each of the `variants` once for each of some choices, which `make` applies.
    fn multiplied<T: Copy>(
        &mut self,
        variants: &[Variant],
        choices: &[T],
        line: &Span,
        make: impl Fn(&mut Variant, T),
    ) -> Result<Vec<Variant>, Diagnostic> {
        let cells = variants.first().map_or(0, |it| it.left.iter().flatten().count());
        self.cells_left = self
            .cells_left
            .checked_sub(cells.saturating_mul(variants.len() * choices.len()))
            .ok_or_else(|| {
                let message = format!(
                    "a game's rules have a limit of {} cells, once they are written out",
                    grouped(MOST_CELLS)
                );
                Diagnostic::new(Code::Limit, message).at(line, "this one goes past it")
            })?;
        let pairs = variants
            .iter()
            .flat_map(|variant| choices.iter().map(move |&choice| (variant.clone(), choice)));
        Ok(Vec::from_iter(pairs.map(|(mut variant, choice)| {
            make(&mut variant, choice);
            variant
        })))
    }

    /// The last cell varies slowest. A word on the right takes its meaning from its own cell, or else
    /// from the one place on the left that has it with the same object, or at all.
    fn by_ways(&mut self, variant: Variant, line: &Span) -> Result<Vec<Variant>, Diagnostic> {
        let mut open = Vec::from_iter(
            items(&variant.left).filter(|it| matches!(it.1.prefix, Prefix::Several(_))),
        );
        open.sort_by_key(|&((bracket, cell, _), _)| std::cmp::Reverse((bracket, cell)));
        let (direction, mut all) = (variant.direction, vec![variant]);
        for &(place, item) in &open {
            let Prefix::Several(word) = item.prefix else { continue };
            let [is_only_here, is_only_word] = [true, false].map(|with_object| {
                open.iter()
                    .filter(|it| {
                        it.1.prefix == item.prefix && (!with_object || it.1.thing == item.thing)
                    })
                    .count()
                    == 1
            });
            all = self.multiplied(
                &all,
                direction.several(word),
                line,
                |Variant { left, right, .. }, way| {
                    let settle = |it: &mut Item| it.prefix = Prefix::Going(way);
                    cell_mut(left, place)
                        .chain(cell_mut(right, place))
                        .filter(|it| **it == item)
                        .for_each(settle);
                    let follows = |it: &&mut Item| {
                        is_only_here && **it == item || is_only_word && it.prefix == item.prefix
                    };
                    items_mut(right).filter(follows).for_each(settle);
                },
            )?;
        }
        for (_, item) in items(&all[0].right) {
            if let Prefix::Several(word) = item.prefix {
                return Err(unclear(word, line));
            }
        }
        Ok(all)
    }

    /// The first cell varies slowest. A property is left whole if it is on one layer and no cell gains it.
    fn by_objects(&mut self, variant: Variant, line: &Span) -> Result<Vec<Variant>, Diagnostic> {
        let is_property =
            |it: &Item| it.prefix != Prefix::No && matches!(it.thing, Thing::Property(_));
        let is_gained = |(place, item): &(Place, Item)| {
            is_property(item)
                && !is_in_cell(&variant.left, *place, |it| {
                    is_property(it) && it.thing == item.thing
                })
        };
        let gained = Vec::from_iter(items(&variant.right).filter(is_gained).map(|it| it.1.thing));
        let is_open = |it: &Item| {
            is_property(it)
                && (gained.contains(&it.thing)
                    || self.objects.only_layer(&self.members(&it.thing)).is_none())
        };
        let open = Vec::from_iter(items(&variant.left).filter(|it| is_open(&it.1)));
        let mut all = vec![variant];
        for &(place, Item { thing, .. }) in &open {
            let is_only = open.iter().filter(|it| it.1.thing == thing).count() == 1;
            let is_it = |it: &&mut Item| it.thing == thing && it.prefix != Prefix::No;
            all = self.multiplied(
                &all,
                &self.members(&thing),
                line,
                |Variant { left, right, .. }, object| {
                    let settle = |it: &mut Item| it.thing = Thing::Object(object);
                    cell_mut(left, place)
                        .chain(cell_mut(right, place))
                        .filter(is_it)
                        .for_each(settle);
                    items_mut(right).filter(|it| is_only && is_it(it)).for_each(settle);
                },
            )?;
        }
        match items(&all[0].right).find(|it| is_property(&it.1) && gained.contains(&it.1.thing)) {
            Some((_, Item { thing: Thing::Property(name), .. })) => {
                Err(unclear(self.objects.names[name].1.text(), line))
            }
            _ => self.multiplied(&all, &[()], line, |_, ()| ()),
        }
    }

    /// Two things in a cell that are on one layer.
    fn rivals(&self, cell: &[Item]) -> Option<[Thing; 2]> {
        let present =
            Vec::from_iter(cell.iter().filter(|it| it.prefix != Prefix::No).map(|it| it.thing));
        let layer = |thing: &Thing| self.objects.only_layer(&self.members(thing));
        let mut pairs = present
            .iter()
            .enumerate()
            .flat_map(|(nth, a)| present[..nth].iter().map(move |b| [*b, *a]));
        pairs.find(|[a, b]| layer(a) == layer(b))
    }

    fn can_match(&self, variant: &Variant) -> bool {
        variant.left.iter().flatten().flatten().all(|cell| {
            let absent = Vec::from_iter(
                cell.iter()
                    .filter(|it| it.prefix == Prefix::No)
                    .flat_map(|it| self.members(&it.thing)),
            );
            let is_ruled_out = |it: &Item| {
                it.prefix != Prefix::No
                    && self.members(&it.thing).iter().all(|it| absent.contains(it))
            };
            self.rivals(cell).is_none() && !cell.iter().any(is_ruled_out)
        })
    }

    fn check_right(&self, variant: &Variant, line: &Span) -> Result<(), Diagnostic> {
        let Some(pair) =
            variant.right.iter().flatten().flatten().find_map(|cell| self.rivals(cell))
        else {
            return Ok(());
        };
        let [a, b] = pair.map(|thing| match thing {
            Thing::Object(object) => self.objects.list[object].name.span.text(),
            Thing::Property(name) => self.objects.names[name].1.text(),
        });
        Err(error(format!("`{a}` and `{b}` cannot share a cell"))
            .at(line, "this puts both in one, and they are on one layer"))
    }
}

fn unclear(word: &str, line: &Span) -> Diagnostic {
    error(format!("it is not clear what `{word}` stands for on the right"))
        .at(line, "in this rule")
        .help("it must be in the same cell on the left, or be there exactly once")
}

/// A rule that looks up or left is the same as its mirror image, unless it has an ellipsis.
fn canonical(variant: &Variant) -> Variant {
    let mut same = variant.clone();
    if same.left.iter().all(|it| it.len() == 1) {
        same.direction = Way::Down;
    } else if matches!(same.direction, Way::Up | Way::Left)
        && same.left.iter().flatten().all(Option::is_some)
    {
        same.direction = same.direction.turned(2);
        same.left.iter_mut().chain(&mut same.right).for_each(|it| it.reverse());
    }
    same
}
