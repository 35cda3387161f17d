//! A count of tilings goes through the exact covers, each of which is a set of moves that could be
//! a solution.

use std::sync::Arc;

use crate::analysis::tiling::Tiling;
use crate::constraints::each_cover;
use crate::search::counting::{CoverVisit, count_by_covers};
use crate::search::engine::Procedure;
use crate::search::limits::Ending;

use crate::source::wording::count;
use crate::strategy::compiled::Compiled;
use crate::strategy::reduction::Reduction;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Technique, Turn};

pub const DECLARATION: Declaration =
    Declaration::reduction::<ExactCover>(Reduction::ExactCover, |it| {
        it.counts() && it.falls_back() && !it.is_algorithm_named
    });

#[derive(Default)]
struct ExactCover {
    has_tried: bool,
}

impl Technique for ExactCover {
    /// It comes just before the count would go on depth first.
    fn due(&self, run: &Run) -> Option<u64> {
        (!self.has_tried && run.is_out_of_memory()).then_some(0)
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        self.has_tried = true;
        let (instance, compiled) = (run.instance, Arc::clone(&run.course.approach.compiled));
        let (Ok(analyses), Procedure::Count(question)) =
            (instance.analyses(), run.plan().procedure)
        else {
            return Ok(());
        };
        let Some(tiling) = analyses.tiling(&run.resources.stop)? else { return Ok(()) };
        let (question, ceiling) = (question.from(run.findings.bound), run.cheapest());
        let (verdict, covers) = run.watched(&compiled, true, |_, mut watch| {
            let each = &|visit: CoverVisit| each(tiling, &compiled, visit);
            compiled.with_real_space(instance, 1, |real| {
                count_by_covers(real, question, ceiling, each, &mut watch)
            })
        })?;
        run.count(verdict.stats);
        let Some(covers) = covers else { return Ok(()) };
        run.used.push(Reduction::ExactCover);
        run.course.notes.push(format!(
            "The moves only use up cells and pieces, so each solution is an exact cover. The rules were tried on {}.",
            count(covers, "cover")
        ));
        match run.learn_optimal(&compiled, verdict) {
            Ending::Over(status) if !run.is_final => Err(status.into()),
            _ => Ok(()),
        }
    }
}

fn each(Tiling { is_needed, placements }: &Tiling, compiled: &Compiled, visit: CoverVisit) {
    let options = Vec::from_iter(placements.iter().map(|it| &it.items[..]));
    each_cover(is_needed, &options, &mut |chosen| match chosen {
        None => visit(None),
        Some(chosen) => visit(Some(&|operator, state| {
            chosen
                .iter()
                .any(|&it| placements[it].is(operator, |slot| compiled.layout.code(state, slot)))
        })),
    });
}
