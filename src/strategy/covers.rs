//! For a count of tilings: the sets of moves that could be a solution, one after another.

use super::Instance;
use super::compiled::Compiled;
use crate::analysis::tiling::Tiling;
use crate::constraints::each_cover;
use crate::search::counting::CoverVisit;
use crate::task::Task;

/// Says whether the puzzle is a tiling.
pub fn each(instance: &dyn Instance, compiled: &Compiled, visit: CoverVisit) -> bool {
    let task = instance.task().and_then(Task::closed).ok();
    let Some(Tiling { is_needed, placements }) =
        task.and_then(|it| Tiling::of(it, &mut || visit(None)))
    else {
        return false;
    };
    let options = Vec::from_iter(placements.iter().map(|it| &it.items[..]));
    each_cover(&is_needed, &options, &mut |chosen| match chosen {
        None => visit(None),
        Some(chosen) => visit(Some(&|operator, state| {
            chosen
                .iter()
                .any(|&it| placements[it].is(operator, |slot| compiled.layout.code(state, slot)))
        })),
    });
    true
}
