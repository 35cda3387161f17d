//! The built-in functions that take whole lists, on the plain evaluator.

use super::eval::{Evaluated, Evaluator};
use super::matching::{self, BARRED, LARGEST_COST};
use super::numbers::less;
use super::terrain::Terrain;
use crate::lang::expr::{Node, Routine};
use crate::lang::value::{Seq, Value};
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Span, limits};

impl Evaluator<'_> {
    pub(super) fn routine(
        &mut self,
        routine: Routine,
        arguments: &[Value],
        node: &Node,
    ) -> Evaluated<Value> {
        let span = &node.span;
        let [ends @ .., cells, steps] = arguments else {
            let list = arguments[0].as_seq();
            return if routine == Routine::Sorted {
                self.sorted(list, span)
            } else {
                self.matching(list, span)
            };
        };
        self.spend(cells.as_seq().len(), span)?;
        let listed: Vec<_> = cells.cells().map(|cell| cell.cell()).collect();
        let terrain = Terrain::new(&listed, steps.as_seq()).ok_or_else(|| {
            let message = format!(
                "the rectangle around a walk's cells has a limit of {} cells",
                grouped(limits::LIST_ITEMS)
            );
            Diagnostic::new(Code::Limit, message)
                .at(span, "these lie too far apart, or have too many steps")
        })?;
        self.spend(terrain.numbers.len() / 8, span)?;
        let cell = |(row, col)| Value::Cell(row, col);
        if routine == Routine::Reachable {
            let distances = terrain.distances(terrain.number(ends[0].cell()).unwrap_or(usize::MAX));
            let reached =
                terrain.cells.iter().zip(distances).filter(|(_, distance)| *distance >= 0);
            return Ok(Value::list(reached.map(|(&it, _)| cell(it)).collect()));
        }
        match (terrain.route(ends[0].cell(), ends[1].cell()), routine) {
            (steps, Routine::Distance) => {
                Ok(steps.map_or(Value::INF, |steps| Value::Int(steps.len() as i64)))
            }
            (Some(steps), _) => Ok(Value::list(steps.into_iter().map(cell).collect())),
            (None, _) => Err(Diagnostic::new(Code::NothingFound, "`route` found no way")
                .at(span, format!("from {:?} to {:?}", ends[0].cell(), ends[1].cell()))
                .help("both ends must be among the cells; test with `reachable` first")),
        }
    }

    fn sorted(&mut self, list: &Seq, span: &Span) -> Evaluated<Value> {
        self.spend(list.len().saturating_mul(4), span)?;
        let mut items: Vec<_> = list.iter().collect();
        items.sort_by(|a, b| match (a, b) {
            (Value::Symbol(a), Value::Symbol(b)) => {
                self.symbols.name(*a).cmp(self.symbols.name(*b))
            }
            (Value::Cell(..), _) => a.cell().cmp(&b.cell()),
            _ => less(b, a).cmp(&less(a, b)),
        });
        Ok(Value::list(items))
    }

    fn matching(&mut self, rows: &Seq, span: &Span) -> Evaluated<Value> {
        let cols = rows.iter().map(|row| row.as_seq().len()).max().unwrap_or(0).max(1);
        self.spend(rows.len().saturating_mul(cols).saturating_mul(rows.len().max(4)), span)?;
        let mut costs = Vec::new();
        for row in rows.iter() {
            for cost in row.cells() {
                if cost != Value::INF && cost.int().unsigned_abs() > LARGEST_COST as u64 {
                    let error = Diagnostic::new(
                        Code::Overflow,
                        "overflow: a cost in `matching` is beyond 2**40",
                    );
                    return Err(error.at(span, format!("one is {}", cost.int())));
                }
                costs.push(if cost == Value::INF { BARRED } else { cost.int() });
            }
            costs.resize(costs.len() + cols - row.as_seq().len(), BARRED);
        }
        Ok(matching::least_total(&costs.chunks(cols).collect::<Vec<_>>())
            .map_or(Value::INF, Value::Int))
    }
}
