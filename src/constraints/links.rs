//! Lists exact covers by xcov's dancing links.

use xcov::{DlxBuilder, ExactCoverProblem, MrvExactCoverSearch};

/// Told `None` before each choice, and then the options of each cover. It says whether to go on.
pub type Visit<'a> = &'a mut dyn FnMut(Option<&[usize]>) -> bool;

/// The search, made to wind itself up once it may not go on.
struct Watched<'a> {
    search: MrvExactCoverSearch,
    visit: Visit<'a>,
    goes_on: bool,
}

impl ExactCoverProblem for Watched<'_> {
    fn try_next_item(&mut self) -> bool {
        self.search.try_next_item()
    }

    fn select_option_or_undo_item(&mut self) -> bool {
        self.goes_on = self.goes_on && (self.visit)(None);
        self.goes_on && self.search.select_option_or_undo_item()
    }

    fn try_undo_option(&mut self) -> bool {
        self.goes_on && self.search.try_undo_option()
    }
}

/// Goes through the sets of `options` in which each primary item is exactly once, and each other at most once.
pub fn each_cover(is_primary: &[bool], options: &[&[usize]], visit: Visit) {
    // The solver numbers the primary items first. Each option ends in an item of its own, which names it.
    let (items, primary) = (is_primary.len(), is_primary.iter().filter(|&&it| it).count());
    let mut last = [primary, 0];
    let numbers = Vec::from_iter(is_primary.iter().map(|&is_primary| {
        last[usize::from(is_primary)] += 1;
        last[usize::from(is_primary)]
    }));
    let mut builder = DlxBuilder::new(primary, items - primary + options.len() + 1);
    for (own, covered) in (items + 1..).zip(options) {
        let mut covered: Vec<_> = covered.iter().map(|&it| numbers[it]).chain([own]).collect();
        covered.sort_unstable();
        builder.add_option(&covered);
    }
    let mut watched =
        Watched { search: MrvExactCoverSearch::new(builder.build()), visit, goes_on: true };
    while watched.goes_on && watched.search() {
        let chosen = watched.search.current_solution().into_iter().flatten();
        let chosen = Vec::from_iter(chosen.map(|it| it[it.len() - 1] - items - 1));
        watched.goes_on = (watched.visit)(Some(&chosen));
    }
}
