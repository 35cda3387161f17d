//! Lowers `slide` to a guard and writes, with a version for each way that a piece can go.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use smallvec::SmallVec;

use super::draft::Draft;
use super::{Builder, all};
use crate::lang::check::Checked;
use crate::lang::expr::{self, Expr};
use crate::lang::syntax::{Name, Piece};
use crate::lang::types::Type;
use crate::lang::value::{Seq, Value};
use crate::model::Strips;
use crate::model::terrain::Cell;
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Span, limits};
use crate::spec::{Axis, Move, Node, Scalar, Slide};

/// What one `slide` moves.
pub struct Slider {
    pub variable: usize,
    pub bodies: Vec<Body>,
    /// The id of the expression that gives the piece.
    pub piece: usize,
    pub interchanges: bool,
    pub node: Node,
}

/// A piece, as it is at the start.
#[derive(Clone)]
pub struct Body {
    pub value: Value,
    /// Its first cell, row by row.
    at: Cell,
    /// Its cells, counted from that one.
    pub shape: Vec<Cell>,
}

type Cells = SmallVec<[Cell; 6]>;

/// One straight move.
struct Run<'a> {
    body: &'a Body,
    at: Cell,
    direction: Cell,
    steps: i64,
}

/// The board, and the cells of it that no piece can ever be on.
struct Floor {
    cells: Arc<Seq>,
    is_wall: Vec<bool>,
}

fn plus(a: Cell, b: Cell, times: i64) -> Cell {
    (a.0.saturating_add(b.0.saturating_mul(times)), a.1.saturating_add(b.1.saturating_mul(times)))
}

fn cell((row, col): Cell) -> Value {
    Value::Cell(row, col)
}

impl Body {
    /// Row by row.
    fn cells(&self, at: Cell) -> impl Iterator<Item = Cell> {
        self.shape.iter().map(move |&offset| plus(at, offset, 1))
    }

    fn covers(&self, at: Cell, cell: Cell) -> bool {
        self.shape.binary_search(&(cell.0 - at.0, cell.1 - at.1)).is_ok()
    }

    fn size(&self) -> Cell {
        let extent = |part: fn(&Cell) -> i64| {
            1 + self.shape.iter().map(part).max().unwrap_or(0)
                - self.shape.iter().map(part).min().unwrap_or(0)
        };
        (extent(|it| it.0), extent(|it| it.1))
    }
}

impl Run<'_> {
    /// The cells that the piece holds, sweeps over, leaves and enters.
    fn cells(&self) -> [Cells; 4] {
        let Run { body, at, direction, steps } = *self;
        let [mut held, mut swept, mut left, mut entered] = std::array::from_fn(|_| Cells::new());
        let end = plus(at, direction, steps);
        for (from, to) in body.cells(at).zip(body.cells(end)) {
            held.push(from);
            if !body.covers(end, from) {
                left.push(from);
            }
            if !body.covers(at, to) {
                entered.push(to);
            }
            // The rest of the piece follows those cells that have no other in front of them.
            if !body.covers(at, plus(from, direction, 1)) {
                let ahead = (1..=steps).map(|step| plus(from, direction, step));
                ahead.take_while(|&it| !body.covers(at, it)).for_each(|it| swept.push(it));
            }
        }
        swept.sort_unstable();
        [held, swept, left, entered]
    }
}

impl Floor {
    fn fits(&self, body: &Body, at: Cell) -> bool {
        let is_floor = |position: usize| !self.is_wall[position];
        body.shape
            .iter()
            .all(|&offset| self.cells.position(&cell(plus(at, offset, 1))).is_some_and(is_floor))
    }

    fn all_cells(&self) -> impl Iterator<Item = Cell> {
        let (rows, cols) = self.cells.size();
        (0..rows as i64).flat_map(move |row| (0..cols as i64).map(move |col| (row, col)))
    }

    /// Where a piece could slide to if no other were in its way.
    fn range_of(&self, body: &Body, directions: &[Cell]) -> BTreeSet<Cell> {
        let (mut found, mut waiting) = (BTreeSet::from([body.at]), vec![body.at]);
        while let Some(at) = waiting.pop() {
            let next = directions.iter().map(|&direction| plus(at, direction, 1));
            waiting.extend(next.filter(|&to| self.fits(body, to) && found.insert(to)));
        }
        found
    }

    /// The runs' [cells](Run::cells), with the values that they need and leave there.
    fn strips(
        &self,
        variable: usize,
        runs: &[Run],
        touched: &[[Cells; 4]],
        blank: &Value,
    ) -> Strips {
        let (cols, mut strips) = (self.cells.size().1, Strips::new(variable));
        strips.cells.reserve(touched.iter().flatten().map(Cells::len).sum());
        for (run, [held, swept, left, entered]) in runs.iter().zip(touched) {
            let piece = &run.body.value;
            for part in [[(held, piece), (swept, blank)], [(left, blank), (entered, piece)]] {
                for (cells, value) in part {
                    let positions = cells.iter().map(|it| it.0 as usize * cols + it.1 as usize);
                    strips.cells.extend(positions.map(|it| (it, value.clone())));
                }
                strips.end_part();
            }
        }
        strips
    }

    /// A cell as an index into the board.
    fn place(&self, at: Cell) -> Value {
        if self.cells.cols.is_some() { cell(at) } else { Value::Int(at.1) }
    }
}

impl Builder<'_> {
    pub(super) fn slide(
        &mut self,
        draft: &mut Draft,
        kind: Slide,
        written: &Move,
        node: &Node,
    ) -> Checked<()> {
        let (span, index) =
            (&node.get("slide").span, self.board_named(written.on.as_deref(), node, "slide")?);
        let variable = self.resolved(index)?.variable.clone();
        let Some(blank) = &variable.blank else {
            let error = Diagnostic::new(Code::Slide, "pieces need a blank to slide over")
                .at(span, "this move");
            return self.fail(
                error
                    .at(&variable.name.span, "this has none")
                    .help("add one, as in `blank = \".\"`"),
            );
        };
        let walls = self.listed_values(written.walls.as_deref(), node.get("walls"), index)?;
        let wanted = self.listed_values(written.pieces.as_deref(), node.get("pieces"), index)?;
        let is_piece = |it: &Value| {
            it != blank && !walls.contains(it) && (written.pieces.is_none() || wanted.contains(it))
        };
        let bodies = bodies(self.start[index].as_seq(), is_piece);
        let is_long = written.axis == Some(Axis::Long);
        if let Some(bent) =
            bodies.iter().find(|it| is_long && it.size().0 * it.size().1 != it.shape.len() as i64)
        {
            let shown = self.checker.symbols.show(&bent.value, variable.ty.of_cell());
            let error =
                Diagnostic::new(Code::Slide, format!("`{shown}` is not one straight piece"));
            let error = error
                .at(&self.resolved(index)?.origin, "on this board")
                .at(&node.get("axis").span, "so it has no axis");
            return self.fail(error.help("each piece needs a symbol of its own"));
        }
        let directions = self.directions(written, node)?;
        let listed = self.fixed_value(&directions, "the directions of a `slide`")?;

        // With no other way for the board to change, a piece stays within its range and a wall where it is.
        let file = &self.document.file;
        let is_alone = file.moves.len() == 1
            && written.statements.is_none()
            && file.normalise.is_none()
            && file.reactions.is_empty();
        let floor = Floor {
            cells: Arc::clone(self.start[index].as_seq()),
            is_wall: self.start[index].cells().map(|it| is_alone && walls.contains(&it)).collect(),
        };
        let interchanges = written.interchangeable == Some(true);
        let (mut runs, mut targets, mut work) = (Vec::new(), Vec::new(), 0);
        let is_path = kind == Slide::Path && floor.cells.cols.is_some();
        for body in &bodies {
            let (rows, cols) = body.size();
            let is_along =
                |it: &Cell| !is_long || (it.0 == 0 && cols >= rows) || (it.1 == 0 && rows >= cols);
            let directions: Vec<_> = listed
                .cells()
                .map(|it| it.cell())
                .filter(|it| *it != (0, 0) && is_along(it))
                .collect();
            work += floor.cells.len() * body.shape.len();
            let range = match is_alone && !interchanges {
                true => floor.range_of(body, &directions),
                false => floor.all_cells().filter(|&at| floor.fits(body, at)).collect(),
            };
            if is_path {
                targets.extend(range.iter().map(|&to| (body, to, directions.clone())));
            }
            for (&at, &direction) in range
                .iter()
                .filter(|_| !is_path)
                .flat_map(|at| directions.iter().map(move |it| (at, it)))
            {
                let most = if kind == Slide::Step { 1 } else { i64::MAX };
                for steps in
                    (1..=most).take_while(|&steps| floor.fits(body, plus(at, direction, steps)))
                {
                    work += body.shape.len() * steps as usize;
                    self.check(check_work(work, span))?;
                    runs.push(Run { body, at, direction, steps });
                }
            }
            self.check(check_work(work, span))?;
        }
        let touched: Vec<_> = runs.iter().map(Run::cells).collect();
        draft.strips = (!is_path).then(|| floor.strips(index, &runs, &touched, blank));
        let piece = self.checker.global_name(&variable.name.text, span).and_then(|board| {
            let blank = expr::constant(blank.clone(), variable.ty.of_cell().clone(), span);
            match is_path {
                true => self.add_paths(draft, [&board, &blank], &targets, span),
                false => self.add_runs(draft, [&board, &blank], &floor, (&runs, &touched), kind),
            }
        })?;
        draft.default_name.splice(0..0, [Piece::Hole(Arc::clone(&piece)), Piece::Text(" ".into())]);
        self.sliders.push(Slider {
            variable: index,
            bodies,
            piece: piece.id,
            interchanges,
            node: node.clone(),
        });
        self.checker.bind(Name::new("piece", span), Ok(piece));
        Ok(())
    }

    fn listed_values(
        &mut self,
        listed: Option<&[Scalar]>,
        node: &Node,
        variable: usize,
    ) -> Checked<Vec<Value>> {
        let alphabet = self.resolved(variable)?.alphabet.clone();
        all(listed.unwrap_or_default().iter().enumerate().map(|(index, item)| {
            let written = item.written();
            let value = match alphabet.ty {
                Type::Symbol => Some(Value::Symbol(self.checker.symbols.intern(&written))),
                _ => alphabet.value(&written, &mut self.checker.symbols),
            };
            self.check(value.ok_or_else(|| alphabet.wrong_type(&written, &node.item(index).span)))
        }))
    }

    /// A column of the table of versions, which other instances must have too if they are to share code.
    fn tabled(
        &mut self,
        number: &Expr,
        values: impl Iterator<Item = Value>,
        ty: Type,
    ) -> Checked<Expr> {
        let column = Value::list(values.collect());
        self.read_from_start.push(column.clone());
        self.checker.index(
            &expr::constant(column, Type::list(ty), &number.span),
            number,
            &number.span,
        )
    }

    /// Gives the piece that moves.
    fn add_runs(
        &mut self,
        draft: &mut Draft,
        [board, blank]: [&Expr; 2],
        floor: &Floor,
        (runs, touched): (&[Run], &[[Cells; 4]]),
        kind: Slide,
    ) -> Checked<Expr> {
        let span = &blank.span;
        let number = self.add_versions(draft, runs.len(), span)?;
        let place = if floor.cells.cols.is_some() { Type::Cell } else { Type::Int };
        let mut column =
            |ty: Type, of: &dyn Fn(&Run) -> Value| self.tabled(&number, runs.iter().map(of), ty);
        let piece = column(blank.ty.clone(), &|run| run.body.value.clone())?;
        let (direction, steps) = (
            column(Type::Direction, &|run| cell(run.direction))?,
            column(Type::Int, &|run| Value::Int(run.steps))?,
        );
        let at = column(place.clone(), &|run| floor.place(run.at));
        let to = column(place.clone(), &|run| floor.place(plus(run.at, run.direction, run.steps)));
        // Many runs touch the same cells, and share one list of them.
        let mut lists = foldhash::HashMap::<&[Cell], Value>::default();
        lists.reserve(runs.len());
        let mut cells = |part: usize| {
            let alike = touched.iter().map(|cells| {
                let list = || Value::list(cells[part].iter().map(|&at| floor.place(at)).collect());
                lists.entry(&cells[part]).or_insert_with(list).clone()
            });
            self.tabled(&number, alike, Type::list(place.clone()))
        };
        let (held, swept, left, entered) = (cells(0)?, cells(1)?, cells(2)?, cells(3)?);
        for (places, value) in [(&held, &piece), (&swept, blank)] {
            draft.guard.push(self.checker.derived(
                "all(a[p] == c for p in b)",
                &[board, places, value],
                span,
            )?);
        }
        for (places, value) in [(&left, blank), (&entered, &piece)] {
            draft.statements.push(
                self.checker
                    .repeated(places, |checker, place| checker.store(board, place, value, span))?,
            );
        }
        draft.default_name.push(Piece::Hole(Arc::clone(&direction)));
        if kind != Slide::Step {
            draft.default_name.extend([Piece::Text(" ".into()), Piece::Hole(Arc::clone(&steps))]);
        }
        for (name, value) in [("at", at), ("to", to), ("dir", Ok(direction)), ("steps", Ok(steps))]
        {
            self.checker.bind(Name::new(name, span), value);
        }
        Ok(piece)
    }

    /// A version for each piece and place, which looks for a way there. Gives the piece.
    fn add_paths(
        &mut self,
        draft: &mut Draft,
        [board, blank]: [&Expr; 2],
        targets: &[(&Body, Cell, Vec<Cell>)],
        span: &Span,
    ) -> Checked<Expr> {
        let number = self.add_versions(draft, targets.len(), span)?;
        let list = |cells: &[Cell]| Value::list(cells.iter().copied().map(cell).collect());
        let piece =
            self.tabled(&number, targets.iter().map(|it| it.0.value.clone()), blank.ty.clone())?;
        let to = self.tabled(&number, targets.iter().map(|it| cell(it.1)), Type::Cell)?;
        let shape = self.tabled(
            &number,
            targets.iter().map(|it| list(&it.0.shape)),
            Type::list(Type::Cell),
        )?;
        let directions = match targets.iter().all(|it| it.2 == targets[0].2) {
            true => expr::directions(targets.first().map_or(&[], |it| &it.2), span),
            false => self.tabled(
                &number,
                targets.iter().map(|it| list(&it.2)),
                Type::list(Type::Direction),
            )?,
        };
        let room =
            "[q for q in cells(a) if all(inside(a, q + o) and a[q + o] in [b, c] for o in d)]";
        let arguments = [board, &piece, blank, &shape, &to, &directions];
        let mut formula = |text: &str| self.checker.derived(text, &arguments, span);
        draft.guard.push(formula("all(a[e + o] in [b, c] for o in d) and b in a")?);
        draft.guard.push(formula(&format!("e in reachable(find(a, b), {room}, f)"))?);
        let (left, entered) =
            (formula("[p for p in cells(a) if a[p] == b]")?, formula("[e + o for o in d]")?);
        let (at, steps) =
            (formula("find(a, b)"), formula(&format!("distance(find(a, b), e, {room}, f) | 0")));
        for (places, value) in [(&left, blank), (&entered, &piece)] {
            draft.statements.push(
                self.checker
                    .repeated(places, |checker, place| checker.store(board, place, value, span))?,
            );
        }
        draft.default_name.extend([Piece::Text("to ".into()), Piece::Hole(Arc::clone(&to))]);
        for (name, value) in [("at", at), ("to", Ok(to)), ("steps", steps)] {
            self.checker.bind(Name::new(name, span), value);
        }
        Ok(piece)
    }
}

/// The pieces, in the order of their first cells.
fn bodies(cells: &Seq, is_piece: impl Fn(&Value) -> bool) -> Vec<Body> {
    let (mut bodies, cols) = (IndexMap::new(), cells.size().1);
    for (position, value) in cells.iter().enumerate().filter(|(_, value)| is_piece(value)) {
        let at = ((position / cols) as i64, (position % cols) as i64);
        let body = bodies.entry(value.int()).or_insert(Body { value, at, shape: Vec::new() });
        body.shape.push(plus(at, body.at, -1));
    }
    bodies.into_values().collect()
}

fn check_work(cells: usize, span: &Span) -> Result<(), Diagnostic> {
    if cells <= limits::SLIDE_CELLS {
        return Ok(());
    }
    let message = format!(
        "the moves of a `slide` have a limit of {} cells in all",
        grouped(limits::SLIDE_CELLS)
    );
    Err(Diagnostic::new(Code::Limit, message).at(span, "this board has too many pieces and places"))
}
