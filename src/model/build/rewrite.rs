//! Lowers a pattern to loops over `at` and `dir`, a guard and writes.

use std::sync::Arc;

use super::draft::Draft;
use super::pattern::{Change, Demand, Given, Pattern, Wanted};
use super::pattern_board::PatternBoard;
use crate::lang::check::{Checked, Checker, ORTHOGONAL, mismatch};
use crate::lang::expr::{self, Clause, Comprehension, Expr, Kind, Op, Reducer, Statement};
use crate::lang::pattern::{Cell, Length};
use crate::lang::syntax::Name;
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::source::{Code, Diagnostic, Span, Text};

/// Where to look for a pattern.
pub struct Scan {
    pub directions: Checked<Expr>,
    /// The places for its first cell, if not all.
    pub places: Option<Expr>,
    pub by_columns: bool,
    /// Whether `at`, `dir` and `gap` are there for the rest of the rule.
    pub gives_names: bool,
}

/// The directions of a pattern whose rule gives none.
pub fn usual_directions(pattern: &Pattern, reads_direction: bool) -> Expr {
    // One cell matches alike in every direction, and several rows are meant as they are drawn.
    let turns = (pattern.is_directed() || reads_direction) && !pattern.has_rows();
    expr::directions(if turns { &ORTHOGONAL } else { &ORTHOGONAL[3..] }, &pattern.span)
}

/// One direction, or a list of them, as a list.
pub fn as_directions(checker: &mut Checker, mut directions: Expr) -> Checked<Expr> {
    checker.constant(&directions, "`directions`")?;
    if directions.ty.is_cell() {
        let ty = Type::list(directions.ty.clone());
        directions = expr::apply(Op::MakeList, [&directions], ty, &directions.span);
    }
    match &directions.ty {
        Type::List(item) if item.is_cell() || **item == Type::Nothing => {
            Ok(checker.convert(&directions, &Type::list(Type::Direction)))
        }
        _ => {
            checker.fail(mismatch(&directions, "`directions` must be a list of directions").help(
                "write `orthogonal`, `diagonal`, `knight` or a list such as `[left, (1, 2)]`",
            ))
        }
    }
}

/// Whether the pattern is on the board. Its names are its own.
pub fn is_present(
    checker: &mut Checker,
    board: &PatternBoard,
    pattern: &Pattern,
    scan: Scan,
) -> Checked<Expr> {
    let mut draft = Draft::default();
    checker.scoped(|checker| lower(checker, &mut draft, board, pattern, scan))??;
    Ok(any_match(draft.clauses, draft.guard, &pattern.span))
}

/// Whether all the conditions hold in some turn of the loops.
pub fn any_match(clauses: Vec<Clause>, conditions: Vec<Expr>, span: &Span) -> Expr {
    let all = conditions.into_iter().reduce(|all, it| expr::and(all, it, span));
    let item = all.unwrap_or_else(|| expr::boolean(true, span));
    if !matches!(clauses.first(), Some(Clause::For { .. })) {
        return clauses
            .iter()
            .rfold(item, |rest, it| expr::and(Arc::clone(it.operand()), rest, span));
    }
    let each = Kind::Comprehension(Comprehension { clauses, item, is_generator: true });
    let list = expr::branch(each, Type::list(Type::Bool), span);
    expr::branch(Kind::Reduce { reducer: Reducer::Any, list, default: None }, Type::Bool, span)
}

/// `matches(pattern)`. A board may come before the pattern, and a cell or directions after it.
pub fn matches(
    checker: &mut Checker,
    boards: &[Arc<PatternBoard>],
    (board, text, others): (Option<&Expr>, &Text, &[Expr]),
) -> Checked<Expr> {
    let holds = |it: &&Arc<PatternBoard>, board: &Expr| {
        it.layers
            .iter()
            .any(|layer| matches!(board.kind, Kind::Variable(index) if index == layer.index))
    };
    let found = match (board, boards) {
        (Some(board), _) => boards.iter().find(|it| holds(it, board)).ok_or_else(|| {
            mismatch(board, "`matches` looks at a list or a grid of the state, by its name")
        }),
        (None, [first, others @ ..]) if first.is_level || others.is_empty() => Ok(first),
        (None, _) => Err(Diagnostic::new(
            Code::Ambiguous,
            "it is not clear which variable this pattern is for",
        )
        .at(&text.whole, "it needs one list or grid in the state")
        .help("name it first: `matches(board, '...')`")),
    };
    let board = checker.reporter.check(found)?;
    let (pattern, status) = Pattern::read(text, false, board, &checker.bound_names(), checker)?;
    let mut scan = Scan {
        directions: Ok(usual_directions(&pattern, false)),
        places: None,
        by_columns: false,
        gives_names: false,
    };
    for other in others {
        match &other.ty {
            Type::Direction | Type::List(_) => {
                scan.directions = as_directions(checker, Arc::clone(other))
            }
            ty if *ty == board.layers[0].variable.place_type() => {
                scan.places = Some(checker.derived(
                    "[b] if inside(a, b) else []",
                    &[&layer(checker, board, 0, &other.span)?, other],
                    &other.span,
                )?);
            }
            _ => {
                return checker.fail(mismatch(
                    other,
                    "after its pattern, `matches` takes a place on the board, or directions",
                ));
            }
        }
    }
    status.and_then(|()| is_present(checker, board, &pattern, scan))
}

fn layer(checker: &Checker, board: &PatternBoard, layer: usize, span: &Span) -> Checked<Expr> {
    let own = &board.layers[layer];
    Ok(checker.stored(own.index, own.variable.ty.clone(), span))
}

/// The outer error means that not even the names are known, so the rest of the rule cannot be checked.
pub fn lower(
    checker: &mut Checker,
    draft: &mut Draft,
    board: &PatternBoard,
    pattern: &Pattern,
    scan: Scan,
) -> Checked<Checked<()>> {
    let span = &pattern.span;
    if let Some(mark) = pattern.mark() {
        return checker.fail(
            Diagnostic::new(Code::Rewrite, "this pattern cannot have marks")
                .at(mark, "this is one")
                .help("marks are for reactions that have no `for`, `let`, `when` or `do`, and for moves with `everywhere = true`"),
        );
    } else if pattern.has_rows() && !board.is_grid() {
        return checker.fail(
            Diagnostic::new(Code::Rewrite, "a pattern of several rows needs a grid")
                .at(span, "this is for a list"),
        );
    }
    let layers = (0..board.layers.len())
        .map(|it| layer(checker, board, it, span))
        .collect::<Checked<_>>()?;
    let mut lowering =
        Lowering { checker, draft, board, pattern, layers, span, gives_names: scan.gives_names };
    let [before, after] = lowering.add_loops(scan)?;
    for (name, cell, layer) in &pattern.bindings {
        let value = lowering.checker.index(&lowering.layers[*layer], &before[*cell], &name.span);
        lowering.checker.bind(name.clone(), value);
    }
    let demanded = super::all(pattern.demands.iter().map(|it| lowering.demand(it, &before)));
    Ok(demanded.and_then(|()| {
        super::all(pattern.changes.iter().map(|it| lowering.change(it, [&before, &after])))
    }))
}

struct Lowering<'a> {
    checker: &'a mut Checker,
    draft: &'a mut Draft,
    board: &'a PatternBoard,
    pattern: &'a Pattern,
    layers: Vec<Expr>,
    span: &'a Span,
    gives_names: bool,
}

/// `at`, `at2` and so on.
fn numbered(name: &str, number: usize) -> String {
    if number == 0 { name.to_owned() } else { format!("{name}{}", number + 1) }
}

impl Lowering<'_> {
    fn derived(&mut self, body: &str, arguments: &[&Expr]) -> Checked<Expr> {
        self.checker.derived(body, arguments, self.span)
    }

    fn add_loop(&mut self, name: &str, source: Checked<Expr>) -> Checked<Expr> {
        let span = self.span;
        if !self.gives_names {
            let (clause, item) = self.checker.unnamed_loop(source?, span)?;
            self.draft.add_clause(None, clause);
            return Ok(item);
        } else if let Some(Ok(earlier)) = self.checker.bound(name) {
            let error = Diagnostic::new(
                Code::Duplicate,
                format!("a rewrite gives `{name}` its own meaning"),
            )
            .at(&earlier.span, "so it cannot be a `for` variable")
            .at(span, "in a move with this")
            .help("choose another name");
            return self.checker.fail(error);
        }
        let clause =
            self.checker.loop_over(&Name { text: name.to_owned(), span: span.clone() }, source)?;
        self.draft.add_clause(Some(name), clause);
        self.checker.name(name, span)
    }

    /// Gives the place of each cell, or the list of places of each run, on the left and on the right.
    fn add_loops(&mut self, scan: Scan) -> Checked<[Vec<Expr>; 2]> {
        let (board, Pattern { before, after, .. }) = (Arc::clone(&self.layers[0]), self.pattern);
        let everywhere = match scan.by_columns && self.board.is_grid() {
            true => {
                self.derived("[(r, c) for c in range(cols(a)) for r in range(rows(a))]", &[&board])
            }
            false => self.checker.measure("cells", std::slice::from_ref(&board), self.span),
        };
        let mut first_places = Some(scan.places.map_or(everywhere.clone(), Ok));
        let parts = Vec::from_iter(before.chunk_by(|a, b| a.part == b.part));
        let mut first =
            first_places.take_if(|_| parts.len() == 1).map(|places| self.add_loop("at", places));
        let dir = self.add_loop("dir", scan.directions)?;
        let step = match self.board.is_grid() {
            true => dir,
            false => {
                let is_along = self.derived("a.row == 0", &[&dir])?;
                self.draft.add_clause(None, Clause::If(is_along));
                self.derived("a.col", &[&dir])?
            }
        };
        // The first part varies fastest, so its loops are the innermost.
        let (mut places, mut end) = ([Vec::new(), Vec::new()], before.len());
        for (number, part) in parts.into_iter().enumerate().rev() {
            let source = first_places.take_if(|_| number == 0).unwrap_or(everywhere.clone());
            let at =
                first.take().unwrap_or_else(|| self.add_loop(&numbered("at", number), source))?;
            let (cells, mut gaps) = (end - part.len()..end, Vec::new());
            let earlier = before[..cells.start].iter().filter(|it| it.is_gap()).count();
            for nth in 0..part.iter().filter(|it| it.is_gap()).count() {
                let lengths = self.derived("range(max(rows(a), cols(a)))", &[&board]);
                gaps.push(self.add_loop(&numbered("gap", earlier + nth), lengths)?);
            }
            places[0].splice(0..0, self.rows(part, [&at, &step], &gaps, true)?);
            places[1].splice(
                0..0,
                self.rows(after.get(cells.clone()).unwrap_or(&[]), [&at, &step], &gaps, false)?,
            );
            end = cells.start;
        }
        Ok(places)
    }

    /// The places of a part. If it `must_fit`, the rule has no move where it does not.
    fn rows(
        &mut self,
        part: &[Cell],
        [at, step]: [&Expr; 2],
        gaps: &[Expr],
        must_fit: bool,
    ) -> Checked<Vec<Expr>> {
        let (board, mut all) = (Arc::clone(&self.layers[0]), Vec::new());
        for row in part.chunk_by(|a, b| a.row == b.row) {
            let first = match row[0].row {
                0 => Arc::clone(at),
                number => self.derived(&format!("a + (b.col, -b.row) * {number}"), &[at, step])?,
            };
            let (places, length) = self.places(row, [&first, step], gaps)?;
            let fits = match row[0].row {
                0 => "b > 0 and inside(a, c + d * (b - 1))",
                _ => "inside(a, c) and inside(a, c + d * (b - 1))",
            };
            if must_fit {
                let fits = self.derived(fits, &[&board, &length, &first, step])?;
                self.draft.add_clause(None, Clause::If(fits));
            }
            all.extend(places);
        }
        Ok(all)
    }

    /// The places of a row, and the length of them all.
    fn places(
        &mut self,
        row: &[Cell],
        [at, step]: [&Expr; 2],
        gaps: &[Expr],
    ) -> Checked<(Vec<Expr>, Expr)> {
        let (mut places, mut runs, mut singles) = (Vec::new(), expr::integer(0, self.span), 0);
        let mut gaps = gaps.iter();
        for cell in row {
            let length = match &cell.length {
                None => {
                    places.push(
                        self.derived(&format!("a + b * (c + {singles})"), &[at, step, &runs])?,
                    );
                    singles += 1;
                    continue;
                }
                Some(Length::Gap) => {
                    Arc::clone(gaps.next().expect("both sides have the same gaps"))
                }
                Some(Length::Written(length)) => {
                    let length = self.checker.expression(length)?;
                    let length = self.checker.integer(&length, "the length of a run")?;
                    self.checker.constant(&length, "the length of a run").map(|()| length)?
                }
            };
            let run = format!("[a + b * (c + {singles} + i) for i in range(d)]");
            places.push(self.derived(&run, &[at, step, &runs, &length])?);
            runs = self.derived("a + max(b, 0)", &[&runs, &length])?;
        }
        Ok((places, self.derived(&format!("a + {singles}"), &[&runs])?))
    }

    fn constant(&self, layer: usize, value: &Value, span: &Span) -> Expr {
        expr::constant(value.clone(), self.layers[layer].ty.of_cell().clone(), span)
    }

    fn is_among(
        &mut self,
        (layer, place): (usize, &Expr),
        values: &[Value],
        span: &Span,
    ) -> Checked<Expr> {
        let cell = self.checker.index(&self.layers[layer], place, self.span)?;
        if let [only] = values {
            return self.checker.equal(&cell, &self.constant(layer, only, span), self.span);
        }
        let ty = Type::list(cell.ty.clone());
        let values = expr::constant(Value::list(values.to_vec()), ty, span);
        Ok(expr::apply(Op::Contains, [&values, &cell], Type::Bool, span))
    }

    fn holds(&mut self, demand: &Demand, place: &Expr) -> Checked<Expr> {
        let span = &demand.span;
        let holds = match &demand.wanted {
            Wanted::Among(choice) => {
                let each = choice
                    .iter()
                    .map(|(&layer, values)| self.is_among((layer, place), values, span));
                let either = |a, b| {
                    expr::branch(Kind::If([a, expr::boolean(true, span), b]), Type::Bool, span)
                };
                let each = each.collect::<Checked<Vec<_>>>()?;
                each.into_iter().reduce(either).unwrap_or_else(|| expr::boolean(false, span))
            }
            Wanted::Named(layer, name, _) => {
                let cell = self.checker.index(&self.layers[*layer], place, self.span)?;
                let wanted = self.checker.name(&name.text, &name.span)?;
                self.checker.equal(&cell, &wanted, self.span)?
            }
            Wanted::Marked(..) => unreachable!("marks have been refused"),
        };
        Ok(if demand.is_negated { expr::not(&holds, span) } else { holds })
    }

    fn demand(&mut self, demand: &Demand, places: &[Expr]) -> Checked<()> {
        let place = &places[demand.cell];
        let is_run = self.pattern.before[demand.cell].length.is_some();
        let only = match &demand.wanted {
            _ if !is_run || demand.is_negated => None,
            Wanted::Named(layer, name, _) => {
                Some((*layer, self.checker.name(&name.text, &name.span)?))
            }
            Wanted::Among(choice)
                if let (1, Some((&layer, values))) = (choice.len(), choice.first())
                    && let [value] = &values[..] =>
            {
                Some((layer, self.constant(layer, value, &demand.span)))
            }
            _ => None,
        };
        let holds = match only {
            Some((layer, wanted)) => self.checker.derived(
                "all(a[p] == c for p in b)",
                &[&self.layers[layer], place, &wanted],
                self.span,
            )?,
            None if is_run => {
                let (each, place) = self.checker.unnamed_loop(Arc::clone(place), self.span)?;
                let fails = expr::not(&self.holds(demand, &place)?, &demand.span);
                expr::not(&any_match(vec![each], vec![fails], &demand.span), &demand.span)
            }
            None => self.holds(demand, place)?,
        };
        self.draft.guard.push(holds);
        Ok(())
    }

    fn change(&mut self, change: &Change, [before, after]: [&[Expr]; 2]) -> Checked<()> {
        let Change { cell, layer, given, span } = change;
        let value = match given {
            Given::Value(value) => self.constant(*layer, value, span),
            Given::Copy(source) if self.pattern.before[*source].length.is_some() => {
                let error =
                    Diagnostic::new(Code::Rewrite, "it is not clear which value this stands for");
                return self.checker.fail(error.at(span, "the cells of its run may differ"));
            }
            Given::Copy(source) => {
                self.checker.index(&self.layers[*layer], &before[*source], span)?
            }
            Given::Outer(name) => self.checker.name(&name.text, &name.span)?,
            Given::Removal(_) => {
                let blank =
                    self.board.layers[*layer].variable.blank.as_ref().expect("it has been checked");
                self.constant(*layer, blank, span)
            }
            Given::Mark(_) | Given::Stop(_) => return Ok(()),
        };
        let each = self.pattern.after[*cell]
            .length
            .as_ref()
            .map(|_| self.checker.unnamed_loop(Arc::clone(&after[*cell]), self.span));
        let (each, place) = each.transpose()?.unzip();
        let place = place.as_ref().unwrap_or(&after[*cell]);
        let store = self.checker.store(&self.layers[*layer], place, &value, &value.span)?;
        let is_there = match given {
            Given::Removal(values) => {
                Some(Clause::If(self.is_among((*layer, place), values, span)?))
            }
            _ => None,
        };
        let headers = is_there.into_iter().chain(each);
        self.draft
            .statements
            .push(headers.fold(store, |body, header| Statement::Block(header, vec![body])));
        Ok(())
    }
}
