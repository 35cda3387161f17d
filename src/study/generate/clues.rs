//! New fill-in puzzles, each with one answer and no clue to spare.

use std::collections::BTreeSet;

use fastrand::Rng;
use web_time::Instant;

use crate::constraints::Budget;
use crate::fill_in::{
    Attempt, Brief, ClueKind, Difficulty, Finder, Givens, Problem, Reasoner, Setter,
};
use crate::model::Model;
use crate::model::build::OpenParam;
use crate::model::variation::Variation;
use crate::search::Status;
use crate::search::limits::Abort;
use crate::search::stop::Stop;
use crate::solver::reasoning::parts;
use crate::solver::{Event, Options, Puzzle, State, on_large_stack};
use crate::source::wording::{count, grouped};
use crate::source::{Code, Diagnostic, Error};
use crate::spec::board::Shape;
use crate::spec::generate::{Grade, Symmetry};
use crate::spec::{Kind, Node};
use crate::study::Setting;

const MOST_WANTED: usize = 100_000;
/// It gives up after this many attempts in a row that bring nothing new.
const MOST_IN_VAIN: usize = 200;
/// The variable that holds the clues of a param while they are chosen.
const OPEN_CLUES: &str = "clues_to_choose";

/// What [`Puzzle::generate_givens`] made.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Designs {
    /// Puzzles that differ in their clues.
    pub designs: Vec<Design>,
    /// Why there are fewer than were wanted, if there are.
    pub shortfall: Option<Diagnostic>,
    /// What stopped it, if there may be more.
    pub cut_short: Option<Status>,
}

/// A fill-in puzzle with exactly one answer. With any clue fewer it would lose that, or its grade.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Design {
    /// The givens, for [`Puzzle::settings`] or [`Puzzle::data`] to write out.
    pub start: State,
    /// What makes the puzzle this instance, for [`Puzzle::with_settings`]: the givens, or a param of clues.
    pub settings: Vec<Setting>,
    /// The one answer.
    pub answer: State,
    /// How many clues it has.
    pub givens: usize,
    /// What reasoning it takes.
    pub difficulty: Difficulty,
    /// The cells that steps of one condition leave open.
    pub open_cells: usize,
    /// How many steps of two to four conditions then follow.
    pub trials: u64,
}

pub(super) fn check_count(wanted: usize) -> Result<(), Diagnostic> {
    let message = || format!("the count must be from 1 to {}", grouped(MOST_WANTED));
    if (1..=MOST_WANTED).contains(&wanted) {
        Ok(())
    } else {
        Err(Diagnostic::new(Code::Limit, message()))
    }
}

/// What stays the same for all the puzzles that are made.
struct Workshop<'a> {
    puzzle: &'a Puzzle,
    options: &'a Options,
    /// With the goal alone, and with `when` beside it. A param of clues is their first variable.
    checked: Model,
    drawn: Model,
    /// That param, and the number there of each value that a clue may have.
    param: Option<(Variation, Vec<usize>)>,
    brief: Brief,
}

impl Puzzle {
    /// Makes `wanted` instances of a fill-in puzzle, as its `[generate]` says: it draws an answer, and takes
    /// clues away while that stays the only one. The answer keeps the givens of a start that has been replaced,
    /// is computed or is full; any others are only an example. The same `seed` gives the same instances.
    pub fn generate_givens(
        &self,
        wanted: usize,
        seed: u64,
        options: &Options,
        mut observer: impl FnMut(Event) + Send,
    ) -> Result<Designs, Error> {
        check_count(wanted)?;
        if !self.is_fill_in() {
            let error =
                Diagnostic::new(Code::Usage, "a puzzle with moves has no givens to take away");
            return Err(error.help("say what its instances should cost, as in `--cost 20`").into());
        }
        on_large_stack(|| {
            let stop = Stop::new(options.limits.clone(), Instant::now());
            self.any_model(options)?.1.iter().for_each(|it| observer(Event::Warning(it)));
            let workshop = Workshop::new(self, options, &stop)?;
            let (budget, mut made) =
                (Budget::new(&stop, options.schedule, &|_| ()), Designs::default());
            let why =
                match workshop.design(&budget, wanted, Rng::with_seed(seed), &mut made.designs) {
                    Ok(why) => why,
                    Err(Abort::Stopped(status)) => made.stopped(status),
                    Err(Abort::Refused(error)) => made.stopped(stop.cause().ok_or(error)?),
                };
            made.shortfall = (made.designs.len() < wanted).then_some(why);
            Ok(made)
        })
    }
}

impl Designs {
    fn stopped(&mut self, status: Status) -> Diagnostic {
        self.cut_short = Some(status);
        let found = count(self.designs.len(), "instance");
        Diagnostic::new(Code::TooFew, format!("made {found} before it was stopped"))
    }
}

/// The places of a board, in the groups that a symmetry makes of them.
fn orbits(puzzle: &Puzzle, shape: Shape, places: &[usize]) -> Result<Vec<Vec<usize>>, Diagnostic> {
    let symmetry = puzzle.document.file.generate.symmetry.unwrap_or(Symmetry::None);
    let (cols, span) = (shape.width(), &puzzle.document.root.get("generate").get("symmetry").span);
    let rows = shape.cell_count() / cols.max(1);
    if rows != cols && matches!(symmetry, Symmetry::Quarter | Symmetry::Diagonal) {
        let error = Diagnostic::new(Code::Shape, "this symmetry needs a square grid");
        return Err(error.at(span, format!("the clues are {}", shape.describe())));
    }
    let image = |place: usize| match (symmetry, place / cols, place % cols) {
        (Symmetry::None, ..) => place,
        (Symmetry::Turn, ..) => rows * cols - 1 - place,
        (Symmetry::Quarter, row, col) => col * cols + rows - 1 - row,
        (Symmetry::Mirror, row, col) => row * cols + cols - 1 - col,
        (Symmetry::Diagonal, row, col) => col * cols + row,
    };
    let (mut left, mut orbits) = (BTreeSet::from_iter(places.iter().copied()), Vec::new());
    while let Some(first) = left.pop_first() {
        let others = std::iter::successors(Some(image(first)), |&it| Some(image(it))).take(3);
        orbits.push([first].into_iter().chain(others.filter(|it| left.remove(it))).collect());
    }
    Ok(orbits)
}

/// The puzzle with a variable in place of the clues of a param, and the values that those may have.
fn with_open_clues(
    puzzle: &Puzzle,
    param: &Variation,
    places: &[usize],
) -> Result<(Puzzle, Vec<usize>), Error> {
    let own = BTreeSet::from_iter(places.iter().map(|&it| param.cells[it]));
    let choices = param.choices.map_or(own, |count| (0..count).collect());
    let choices = Vec::from_iter(choices.into_iter().chain(param.blank).collect::<BTreeSet<_>>());
    let mut opened = puzzle.edited(|root| {
        let span = root.get("generate").get("vary").span.clone();
        let number = |it: usize| Node { kind: Kind::Integer(it as i64), span: span.clone() };
        let start = places.iter().map(|&it| choices.binary_search(&param.cells[it]).unwrap_or(0));
        let keys = [
            ("values", Node::array((0..choices.len()).map(number), &span)),
            ("start", Node::array(start.map(number), &span)),
            ("unknown", Node::new_text("?", &span)),
        ];
        let mut state = Node::table([(OPEN_CLUES, Node::table(keys, &span))], &span);
        root.get("state")
            .fields()
            .for_each(|(name, it)| state.insert_at(name, &it.key, it.value.clone()));
        root.insert("state", state);
        // These may need the param to be a constant, and say nothing of the answers.
        ["display", "report", "require", "tests"].into_iter().for_each(|it| root.remove(it));
    })?;
    let values = choices.iter().map(|&it| param.values[it].clone()).collect();
    opened.replacements.open =
        Some(OpenParam { name: param.name.clone(), places: places.to_vec(), values });
    Ok((opened, choices))
}

impl<'a> Workshop<'a> {
    fn new(puzzle: &'a Puzzle, options: &'a Options, stop: &Stop) -> Result<Self, Error> {
        puzzle.check_generate()?;
        let (file, table) = (&puzzle.document.file, puzzle.document.root.get("generate"));
        let is_described = ["vary", "where"].into_iter().any(|it| table.find(it).is_some());
        let mut varied = is_described.then(|| puzzle.require_variation()).transpose()?;
        let (mut base, mut param) = (puzzle.with_start_resolved(), None);
        if let Some(mut board) = varied.take_if(|it| file.params.contains_key(&it.name)) {
            let places =
                board.places.get_or_insert_with(|| (0..board.cells.len()).collect()).clone();
            let choices;
            (base, choices) = with_open_clues(&base, &board, &places)?;
            param = Some((board, choices));
        }
        let wishful = base.edited(|root| {
            if let Some(when) = table.find("when") {
                let mut goal = root.get("goal").clone();
                let mut all =
                    goal.find("conditions").cloned().unwrap_or(Node::empty_table(&when.span));
                all.insert("`when` in [generate]", when.clone());
                goal.insert("conditions", all);
                root.insert("goal", goal);
            }
        })?;
        let model =
            |it: &Puzzle| Ok::<_, Error>(Model { stop: stop.clone(), ..it.any_model(options)?.0 });
        let (checked, drawn) = (model(&base)?, model(&wishful)?);
        let grade = file.generate.grade.map(|it| match it {
            Grade::Easy => Difficulty::Easy,
            Grade::Medium => Difficulty::Medium,
            Grade::Hard => Difficulty::Hard,
        });
        let brief = match &param {
            Some((board, choices)) => {
                let places = board.places.as_deref().unwrap_or_default();
                let slot = |place: usize| places.iter().position(|&it| it == place).unwrap_or(0);
                let groups = orbits(puzzle, board.shape, places)?.into_iter();
                let structure =
                    Givens::from_iter(checked.givens().filter(|it| it.0 >= places.len()));
                let blank =
                    board.blank.and_then(|it| choices.binary_search(&it).ok()).map(|it| it as u64);
                let groups = groups.map(|it| it.into_iter().map(slot).collect()).collect();
                Brief {
                    kind: ClueKind::Own { blank },
                    groups,
                    kept: structure.clone(),
                    structure,
                    grade,
                }
            }
            None => Brief { grade, ..brief_for_givens(puzzle, &checked, varied.as_ref())? },
        };
        Ok(Workshop { puzzle, options, checked, drawn, param, brief })
    }

    /// Gives why there are no more, if it makes fewer than are wanted.
    fn design<'b>(
        &'b self,
        budget: &'b Budget<'b>,
        wanted: usize,
        random: Rng,
        made: &mut Vec<Design>,
    ) -> Result<Diagnostic, Abort<Diagnostic>> {
        let (checked, drawn) =
            (Problem::new(&self.checked, budget)?, Problem::new(&self.drawn, budget)?);
        let is_graded = self.brief.grade.is_some_and(|it| it != Difficulty::Hard);
        if let Some(span) = drawn.conditions.too_large.first().filter(|_| self.param.is_some()) {
            let error = Diagnostic::new(
                Code::Limit,
                "this is too large for the solver once the clues may vary",
            );
            return Err(error
                .at(span, "here")
                .help("let fewer cells or fewer `values` vary")
                .into());
        }
        let own_parts = match (is_graded, &self.param) {
            (true, _) => Some(parts(&self.checked, budget)?),
            (false, None) => crate::fill_in::Parts::new(&self.checked, budget)?,
            (false, Some(_)) => None,
        };
        let reasoner = || own_parts.as_ref().map(|it| Reasoner::new(it, budget));
        let mut setter = Setter {
            brief: &self.brief,
            drawer: Finder::new(&self.drawn, &drawn, budget),
            checker: Finder::new(&self.checked, &checked, budget),
            reasoner: is_graded.then(reasoner).flatten(),
            random,
        };
        if self.param.is_none() {
            setter.drawer.look_for_faults(&self.brief.structure)?;
        }
        let (mut rater, mut seen, mut in_vain) = (reasoner(), foldhash::HashSet::default(), 0);
        let mut failure = "only the same ones again";
        while made.len() < wanted && in_vain < MOST_IN_VAIN {
            budget.look()?;
            in_vain += 1;
            let design = match setter.attempt()? {
                Attempt::Impossible => {
                    let clues = if self.param.is_some() { "clues" } else { "givens" };
                    let message = format!("the puzzle has no answer to take {clues} from");
                    return Ok(Diagnostic::new(Code::TooFew, message));
                }
                Attempt::Failed => None,
                Attempt::Made(_, shown) if !seen.insert(shown.clone()) => continue,
                Attempt::Made(codes, _) if self.param.is_some() => {
                    self.with_clues(&codes, budget)?
                }
                Attempt::Made(codes, shown) => {
                    Some(self.with_givens(&self.checked, rater.as_mut(), &codes, &shown)?)
                }
            };
            match design {
                Some(design) if self.brief.grade.is_none_or(|it| it == design.difficulty) => {
                    made.push(design);
                    (in_vain, failure) = (0, "only the same ones again");
                }
                Some(_) => failure = "none of that grade",
                None if is_graded => failure = "none with one answer and that grade",
                None => failure = "none with just one answer",
            }
        }
        let found = count(made.len(), "instance");
        Ok(Diagnostic::new(Code::TooFew, format!("made only {found}, and then {failure}")))
    }

    fn with_givens(
        &self,
        model: &Model,
        rater: Option<&mut Reasoner>,
        codes: &[u64],
        shown: &Givens,
    ) -> Result<Design, Status> {
        let rating = rater.map(|it| it.rate(shown, codes)).transpose()?;
        let answer = State::of(model, &model.decode(|slot| codes[slot]));
        let is_shown = |slot| shown.binary_search_by_key(&slot, |it| it.0).is_ok();
        let start = answer.emptied(model, |variable, at| !is_shown(variable.first_slot + at));
        Ok(Design {
            settings: self.puzzle.settings(&start),
            givens: shown.len().saturating_sub(self.brief.structure.len()),
            difficulty: rating.map_or(Difficulty::Hard, |it| it.difficulty),
            open_cells: rating.map_or(codes.len() - shown.len(), |it| it.open_cells),
            trials: rating.map_or(0, |it| it.combined),
            start,
            answer,
        })
    }

    /// The instance is read back as a user would give it, and solved anew. `None` unless it has just one answer then.
    fn with_clues<'b>(
        &self,
        codes: &[u64],
        budget: &'b Budget<'b>,
    ) -> Result<Option<Design>, Abort<Diagnostic>> {
        let Some((board, choices)) = &self.param else { return Ok(None) };
        let (places, mut cells) =
            (board.places.as_deref().unwrap_or_default(), board.cells.clone());
        places.iter().zip(codes).for_each(|(&place, &code)| cells[place] = choices[code as usize]);
        let settings = vec![board.setting(&cells)];
        let model = match self.puzzle.with_settings(&settings).any_model(self.options) {
            Ok((model, _)) => Model { stop: self.checked.stop.clone(), ..model },
            Err(error) if error.diagnostics()[0].kind() == Code::Requirement => return Ok(None),
            Err(error) => return Err(error.diagnostics()[0].clone().into()),
        };
        let (problem, givens) = (Problem::new(&model, budget)?, Givens::from_iter(model.givens()));
        let Some(answer) = Finder::new(&model, &problem, budget).only_answer(&givens)? else {
            return Ok(None);
        };
        let parts = parts(&model, budget)?;
        let design = self.with_givens(
            &model,
            Some(&mut Reasoner::new(&parts, budget)),
            &answer.codes,
            &givens,
        )?;
        let givens = places.iter().filter(|&&it| Some(cells[it]) != board.blank).count();
        Ok(Some(Design { settings, givens, ..design }))
    }
}

/// The cells of the `varied` variable may be given, or those of all if none is named.
fn brief_for_givens(
    puzzle: &Puzzle,
    model: &Model,
    varied: Option<&Variation>,
) -> Result<Brief, Diagnostic> {
    let (own, given) = (&puzzle.without_starts().replacements, &puzzle.replacements);
    let is_replaced =
        own.named.len() < given.named.len() || own.start.is_some() != given.start.is_some();
    let (mut groups, mut may_vary) = (Vec::new(), vec![false; model.slot_count()]);
    let fillable = model.variables.iter().filter(|it| it.unknown.is_some());
    for variable in fillable.clone().filter(|it| varied.is_none_or(|own| own.name == it.name.text))
    {
        let all = || Vec::from_iter(0..variable.slots().len());
        let mut places = varied.and_then(|it| it.places.clone()).unwrap_or_else(all);
        // What a computed start fills in, such as the cells under walls, is structure.
        let name = &variable.name.text;
        let is_computed = puzzle.document.file.state[name].start_from.is_some()
            && !given.named.iter().any(|it| it.0.text == *name)
            && own.start.is_some() == given.start.is_some();
        if is_computed && places.iter().any(|&it| variable.is_unknown(it)) {
            places.retain(|&it| variable.is_unknown(it));
        }
        places.iter().for_each(|it| may_vary[variable.first_slot + it] = true);
        let own = orbits(puzzle, variable.shape, &places)?.into_iter();
        groups.extend(
            own.map(|it| Vec::from_iter(it.into_iter().map(|it| variable.first_slot + it))),
        );
    }
    let is_full = model.givens().count() == fillable.map(|it| it.slots().len()).sum::<usize>();
    let structure = Givens::from_iter(model.givens().filter(|it| !may_vary[it.0]));
    let kept = if is_replaced || is_full { model.givens().collect() } else { structure.clone() };
    Ok(Brief { kind: ClueKind::Given, groups, structure, kept, grade: None })
}
