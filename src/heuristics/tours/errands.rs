//! For each slot that the goal speaks of, where the walker has to go for it to come right.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::walker::Whereabouts;
use crate::search::dijkstra;

/// A site is a few places, to one of which the walker must go.
pub type Site = BTreeSet<usize>;

const LARGEST_SITE: usize = 8;

/// A way in which a slot gets another code.
pub struct Transition<'a> {
    pub before: usize,
    pub after: usize,
    pub walker: &'a Whereabouts,
    /// The slot's share of the move's cost, which is nothing if the walker pays.
    pub cost: u64,
}

/// What it takes to bring a slot from one code to any that the goal allows.
#[derive(Clone)]
pub struct Errand {
    /// By their numbers.
    pub sites: SmallVec<[usize; 2]>,
    /// Beside that of the walk.
    pub cost: u64,
}

/// Where the walker is before each of some transitions, or else after each.
fn site<'a>(transitions: impl Iterator<Item = &'a Transition<'a>> + Clone) -> Option<Site> {
    let before = transitions.clone().map(|it| it.walker.from).collect::<Option<Site>>();
    let after = transitions.map(|it| it.walker.to.or(it.walker.from)).collect::<Option<Site>>();
    after
        .into_iter()
        .chain(before)
        .min_by_key(Site::len)
        .filter(|it| (1..=LARGEST_SITE).contains(&it.len()))
}

/// By code, for those that the slot can get from the `first` ones.
pub fn of_slot(
    transitions: &[Transition],
    first: impl Iterator<Item = usize>,
    allowed: &FixedBitSet,
    sites: &mut IndexSet<Site>,
) -> Option<Vec<Option<Errand>>> {
    let [mut leaving, mut arriving] = [(); 2].map(|()| vec![Vec::new(); allowed.len()]);
    for transition in transitions {
        leaving[transition.before].push(transition);
        arriving[transition.after].push(transition);
    }
    let reached =
        dijkstra::distances(allowed.len(), first, |it| leaving[it].iter().map(|it| (it.after, 0)))
            .ok()?;
    let costs = dijkstra::distances(allowed.len(), allowed.ones(), |it| {
        arriving[it].iter().map(|it| (it.before, it.cost))
    })
    .ok()?;
    let last = site(transitions.iter().filter(|it| !allowed[it.before] && allowed[it.after]));
    let errand = |code: usize| {
        (reached[code] == 0).then(|| {
            let own = [site(leaving[code].iter().copied()), last.clone()].into_iter().flatten();
            let sites = own.filter(|_| !allowed[code]).map(|it| sites.insert_full(it).0);
            Errand { sites: sites.collect(), cost: costs[code] }
        })
    };
    Some((0..allowed.len()).map(errand).collect())
}
