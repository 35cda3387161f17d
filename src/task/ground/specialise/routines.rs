//! `distinct`, `matching`, and walks over cells.
//!
//! These need their lists item by item. If that cannot be had, the attempt is given up.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::Specialiser;
use super::folds::Carrying;
use super::sym::{Frame, List, Numbering, Region, Set, Sym};
use crate::lang::expr::{self, Expr, Op, Routine, Walk};
use crate::lang::types::Type;
use crate::lang::value::Seq;
use crate::model::graph::Graph;
use crate::model::terrain::Terrain;
use crate::search::matching::{BARRED, LARGEST_COST};
use crate::task::kernel::Kernel;
use crate::task::operations::Binary;
use crate::task::term::{Call, Node, Term};

const LONGEST_LIST: i64 = 4096;
/// Up to this many constant cells get a table of the distance between every two. A cell that the
/// state chooses may be any of as many.
const MOST_PAIRED: usize = 1024;

/// The terrains made of constant lists, which are kept so that their addresses stay their own.
#[derive(Default, Clone)]
pub struct Terrains(HashMap<[usize; 2], ([Arc<Seq>; 2], Numbering)>);

impl Specialiser<'_> {
    pub(super) fn routine(
        &mut self,
        node: &expr::Node,
        op: Op,
        operands: &[Expr],
        frame: &mut Frame,
    ) -> Sym {
        let ty = &node.ty;
        let enough =
            if self.cache.is_for_constraints { self.effort.longest_unrolled } else { LONGEST_LIST };
        let longest = std::mem::replace(&mut self.effort.longest_unrolled, enough);
        let values: Vec<_> = operands.iter().map(|it| self.eval(it, frame)).collect();
        let is_known =
            values.iter().zip(operands).all(|(it, of)| self.known_value(it, &of.ty).is_some());
        let result = match (op, &values[..]) {
            _ if self.gave_up() => None,
            _ if is_known => Some(self.tabulate(node, &values, operands)),
            (Op::MakeSet, [list]) => Some(List::Set(Set::Of(Rc::clone(list.list()))).into()),
            (Op::Routine(Routine::Sorted), [list]) if let List::Set(_) = **list.list() => {
                Some(list.clone())
            }
            (Op::Routine(Routine::Sorted), [list]) => self.sorted(list.list(), ty),
            (Op::Routine(Routine::Distinct), [list]) => {
                self.distinct(list.list(), operands[0].ty.of_cell())
            }
            (Op::Routine(Routine::Matching), [rows]) => {
                self.matching(rows.list(), operands[0].ty.of_cell())
            }
            (Op::Routine(Routine::Walk(Walk::Reachable)), [from, cells, steps]) => {
                let is_chosen = !matches!(**cells.list(), List::Constant(_));
                let component =
                    is_chosen.then(|| self.reachable_cells(from, cells.list(), steps.list()));
                component.flatten().or_else(|| self.reachable(from, cells.list(), steps.list()))
            }
            (Op::Routine(Routine::Edges(question)), _) => self.joining(question, &values, operands),
            (Op::Routine(Routine::Walk(Walk::Distance)), [from, to, cells, steps]) => {
                self.distance([from, to], cells.list(), steps.list())
            }
            _ => None,
        };
        self.effort.longest_unrolled = longest;
        result.filter(|_| !self.gave_up()).unwrap_or_else(|| self.give_up(ty))
    }

    pub(super) fn distinct(&mut self, list: &Rc<List>, item: &Type) -> Option<Sym> {
        let (items, mut all) = (self.items(list, item)?, Term::TRUE);
        if let Some(whole) = self.all_different(&items, item) {
            return Some(whole);
        }
        for (count, (is_there, value)) in items.iter().enumerate() {
            self.spend(count);
            if self.gave_up() {
                return None;
            }
            for (was_there, earlier) in &items[..count] {
                let (both, are_equal) =
                    (self.terms.and(*is_there, *was_there), self.are_equal(earlier, value, item));
                let clash = self.terms.and(both, are_equal);
                let differ = self.terms.not(clash);
                all = self.terms.and(all, differ);
            }
        }
        Some(Sym::Scalar(all))
    }

    /// Each item, after the condition on which it is there. `None` if that takes a loop.
    pub(super) fn items(&mut self, list: &Rc<List>, item: &Type) -> Option<Vec<(Term, Sym)>> {
        let (level, mut items) = (self.level, Some(Vec::new()));
        self.each(
            list,
            item,
            Carrying::NOTHING,
            Vec::new(),
            Term::TRUE,
            &mut |this, carried, is_there, item| {
                items.take_if(|_| this.level != level);
                items.iter_mut().for_each(|items| items.push((is_there, item.clone())));
                carried
            },
        );
        items
    }

    /// The same, however little is being unrolled elsewhere.
    pub(super) fn unrolled_items(
        &mut self,
        list: &Rc<List>,
        item: &Type,
    ) -> Option<Vec<(Term, Sym)>> {
        let longest = std::mem::replace(&mut self.effort.longest_unrolled, LONGEST_LIST);
        let items = self.items(list, item);
        self.effort.longest_unrolled = longest;
        items
    }

    fn set_of(&mut self, members: &[Term]) -> Vec<Term> {
        let words = members.chunks(64).map(|members| {
            (0..).zip(members).fold(Term::ZERO, |word, (place, &is_member)| {
                let bit = self.terms.with(Binary::Shl, is_member, place);
                self.terms.binary(Binary::Or, word, bit)
            })
        });
        words.collect()
    }

    pub(super) fn call_kernel(&mut self, kernel: Kernel, arguments: Vec<Term>) -> Vec<Term> {
        self.spend(arguments.len());
        let (count, call) = (
            kernel.result_count(),
            self.terms.add_call(Call { kernel: Arc::new(kernel), arguments }),
        );
        (0..count).map(|index| self.terms.intern(Node::Outcome(call, index))).collect()
    }

    fn matching(&mut self, rows: &Rc<List>, row: &Type) -> Option<Sym> {
        let (barred, mut present, mut table) = (self.terms.int(BARRED), Vec::new(), Vec::new());
        for (is_there, costs) in self.items(rows, row)? {
            let mut entries = Vec::new();
            for (is_listed, cost) in self.items(costs.list(), row.of_cell())? {
                if is_listed != Term::TRUE {
                    return None;
                }
                let (cost, is_inf) = cost.pair();
                let raised = self.terms.with(Binary::Max, cost, -LARGEST_COST);
                let held = self.terms.with(Binary::Min, raised, LARGEST_COST);
                let fits = self.terms.equal(held, cost);
                self.guarded(is_there, |this| {
                    let fits = this.terms.or(is_inf, fits);
                    this.require(fits)
                });
                entries.push(self.terms.select(is_inf, barred, held));
            }
            present.push(is_there);
            table.push(entries);
        }
        let cols = table.iter().map(Vec::len).max().unwrap_or(0);
        table.iter_mut().for_each(|entries| entries.resize(cols, barred));
        let (mut arguments, table) = (self.set_of(&present), table.concat());
        let costs: Option<Vec<_>> = table.iter().map(|&cost| self.terms.constant(cost)).collect();
        arguments.extend(table.iter().filter(|_| costs.is_none()));
        let results =
            self.call_kernel(Kernel::Matching { rows: present.len(), cols, costs }, arguments);
        Some(Sym::OrInf(results[1], results[0]))
    }

    /// The cells that may be listed, and the set of those that are, unless all always are.
    fn terrain(
        &mut self,
        cells: &Rc<List>,
        steps: &List,
    ) -> Option<(Numbering, Option<Vec<Term>>)> {
        let List::Constant(steps) = steps else { return None };
        if let List::Constant(cells) = &**cells {
            let key = [cells, steps].map(|list| Arc::as_ptr(list).addr());
            if !self.cache.terrains.0.contains_key(&key) {
                let numbering = self
                    .numbering(&cells.iter().map(|cell| cell.cell()).collect::<Vec<_>>(), steps)?;
                self.cache.terrains.0.insert(key, ([cells, steps].map(Arc::clone), numbering));
            }
            return Some((self.cache.terrains.0[&key].1.clone(), None));
        }
        let (numbering, members) = self.members_among(cells, steps)?;
        Some((numbering, Some(self.set_of(&members))))
    }

    /// The cells that may be listed, and whether each is.
    pub(super) fn members_among(
        &mut self,
        cells: &Rc<List>,
        steps: &Seq,
    ) -> Option<(Numbering, Vec<Term>)> {
        let items = self.items(cells, &Type::Cell)?;
        // Steps of each cell's own go by its place in the list.
        let most = if Terrain::is_per_cell(steps) { 1 } else { MOST_PAIRED as u64 };
        let places = |(_, cell): &(Term, Sym)| {
            let [rows, cols] = [cell.pair().0, cell.pair().1].map(|it| self.terms.bounds(it));
            let area =
                rows.spread().saturating_add(1).saturating_mul(cols.spread().saturating_add(1));
            let all = (rows.low..=rows.high)
                .flat_map(|row| (cols.low..=cols.high).map(move |col| (row, col)));
            (area <= most).then(|| Vec::from_iter(all))
        };
        let places: Vec<_> = items.iter().map(places).collect::<Option<_>>()?;
        self.spend(places.iter().map(|it| it.len() - 1).sum());
        let numbering = self.numbering(&places.concat(), steps).filter(|_| !self.gave_up())?;
        let mut members = vec![Term::FALSE; numbering.terrain.cells.len()];
        for (places, (is_there, item)) in places.into_iter().zip(items) {
            for cell @ (row, col) in places {
                let place = Sym::Cell(self.terms.int(row), self.terms.int(col));
                let is_here = self.are_equal(&item, &place, &Type::Cell);
                let is_here = self.terms.and(is_there, is_here);
                let member = &mut members[numbering.terrain.number(cell)?];
                *member = self.terms.or(*member, is_here);
            }
        }
        Some((numbering, members))
    }

    fn numbering(&mut self, cells: &[(i64, i64)], steps: &Seq) -> Option<Numbering> {
        let terrain = Arc::new(Terrain::new(cells, steps)?);
        let table =
            self.terms.add_table(&terrain.numbers.iter().map(|&it| it.into()).collect::<Vec<_>>());
        Some(Numbering { terrain, table })
    }

    /// A cell's number, or else the number of cells.
    fn number(&mut self, Numbering { terrain, table }: &Numbering, cell: &Sym) -> Term {
        let (row, is_row) =
            self.encode_in_range(cell.pair().0, terrain.corner.0, 1, terrain.size.0 as u64);
        let (col, is_col) =
            self.encode_in_range(cell.pair().1, terrain.corner.1, 1, terrain.size.1 as u64);
        let before = self.terms.with(Binary::Mul, row, terrain.size.1);
        let (position, is_inside) = (self.terms.add(before, col), self.terms.and(is_row, is_col));
        let (number, none) =
            (self.terms.lookup(*table, position), self.terms.int(terrain.cells.len() as i64));
        self.terms.select(is_inside, number, none)
    }

    fn reachable(&mut self, from: &Sym, cells: &Rc<List>, steps: &List) -> Option<Sym> {
        let (numbering, open) = self.terrain(cells, steps)?;
        let count = Some(numbering.terrain.cells.len())
            .filter(|&count| count <= 16 * LONGEST_LIST as usize)?;
        let open = open.unwrap_or_else(|| vec![self.terms.int(-1); count.div_ceil(64)]);
        let arguments = [vec![self.number(&numbering, from)], open].concat();
        let mut words = self.call_kernel(Kernel::Flood(Arc::clone(&numbering.terrain)), arguments);
        Some(List::Region(Region { numbering, first: words.remove(0), words }).into())
    }

    fn distance(&mut self, ends: [&Sym; 2], cells: &Rc<List>, steps: &List) -> Option<Sym> {
        let (numbering, open) = self.terrain(cells, steps)?;
        let ([from, to], terrain) =
            (ends.map(|end| self.number(&numbering, end)), numbering.terrain);
        // Each row of a table ends with an entry for a cell that is not listed.
        let row = |graph: &Graph, from: i64| graph.distances(from as usize).into_iter().chain([-1]);
        let count = terrain.cells.len() as i64;
        let tabled = match (self.terms.constant(from), self.terms.constant(to)) {
            _ if open.is_some() => None,
            (Some(from), _) => Some((row(&terrain.graph, from).collect(), to)),
            (_, Some(to)) => Some((row(&terrain.graph.reversed(), to).collect(), from)),
            _ if terrain.cells.len() <= MOST_PAIRED => {
                let before = self.terms.with(Binary::Mul, from, count + 1);
                Some((
                    (0..=count).flat_map(|from| row(&terrain.graph, from)).collect::<Vec<_>>(),
                    self.terms.add(before, to),
                ))
            }
            _ => None,
        };
        let steps = match tabled {
            Some((entries, index)) => {
                self.spend(entries.len() / 64);
                self.terms.tabulated(&entries, index)
            }
            None => self.call_kernel(
                Kernel::Distance(terrain),
                [vec![from, to], open.unwrap_or_default()].concat(),
            )[0],
        };
        Some(Sym::OrInf(self.terms.with(Binary::Max, steps, 0), self.terms.less(steps, Term::ZERO)))
    }

    pub(super) fn is_in_region(&mut self, region: &Region, cell: &Sym) -> Term {
        let number = self.number(&region.numbering, cell);
        let (index, place) =
            (self.terms.with(Binary::Shr, number, 6), self.terms.with(Binary::And, number, 63));
        let word = (0..).zip(&region.words).fold(Term::ZERO, |otherwise, (at, &word)| {
            let is_it = self.terms.with(Binary::Eq, index, at);
            self.terms.select(is_it, word, otherwise)
        });
        let is_member = self.terms.bit(word, place);
        let is_listed =
            self.terms.with(Binary::Less, number, region.numbering.terrain.cells.len() as i64);
        self.terms.and(is_listed, is_member)
    }

    pub(super) fn region_size(&mut self, region: &Region) -> Term {
        region.words.iter().fold(Term::ZERO, |sum, &word| {
            let count = self.terms.unary(crate::task::operations::Unary::Popcount, word);
            self.terms.add(sum, count)
        })
    }

    pub(super) fn first_in_region(&mut self, region: &Region) -> Sym {
        let (rows, cols): (Vec<_>, Vec<_>) = region.numbering.terrain.cells.iter().copied().unzip();
        Sym::Cell(
            self.terms.tabulated(&rows, region.first),
            self.terms.tabulated(&cols, region.first),
        )
    }

    pub(super) fn region_items(&mut self, region: &Region) -> List {
        let items = region.numbering.terrain.cells.iter().map(|&(row, col)| {
            let cell = Sym::Cell(self.terms.int(row), self.terms.int(col));
            (self.is_in_region(region, &cell), cell)
        });
        List::Items(items.collect())
    }
}
