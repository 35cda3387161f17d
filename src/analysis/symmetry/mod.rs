//! Structural symmetries: permutations of the slots under which the operators, the goal and what is
//! avoided stay the same. A state and its images are equally far from a goal, so one stands for all.
//!
//! Likely permutations are proposed from the variables' shapes, and each is proved on the terms.

mod canonical;
mod normal_form;

use std::collections::BTreeMap;

pub use canonical::Canonical;
use foldhash::HashMap;
use normal_form::{Form, Forms, Renaming};

use crate::source::wording::count;
use crate::task::effects::Effect;
use crate::task::{Task, Variable};

/// Terms that may be numbered in all the proofs together.
const MOST_WORK: usize = 1_500_000;
const MOST_BLOCKS: usize = 64;
const LONGEST_RUN: usize = 8;
/// With fewer images than this, choosing among them costs about what it saves.
const FEWEST_IMAGES: f64 = if cfg!(test) { 2.0 } else { 4.0 };

/// Slots that change places together.
type Block = Vec<usize>;

pub struct Symmetries {
    /// Each is a set of blocks, of which any two may be swapped. No slot is in two.
    classes: Vec<Vec<Block>>,
    /// If there are no classes, the turns and reflections of the grids: the image of each slot.
    images: Vec<Vec<usize>>,
    /// What was found, as a clause.
    pub description: String,
}

/// When it applies, its cost, and what it writes where.
type OperatorForm = (Form, Form, BTreeMap<usize, Form>);

struct Prover<'a> {
    task: &'a Task,
    effects: &'a [Effect],
    forms: Forms,
    conditions: Vec<Form>,
    /// How many there are of each, since two moves with one effect make two solutions.
    operators: HashMap<OperatorForm, usize>,
}

impl Symmetries {
    /// The task must have been unrolled.
    pub fn of(task: &mut Task) -> Option<Symmetries> {
        (!task.normalises() && task.pointer.is_none()).then_some(())?;
        let effects = task.effects().ok()?;
        let mut prover = Prover::new(task, &effects)?;
        let found = prover.interchangeable().or_else(|| prover.mirrored())?;
        (found.order() >= FEWEST_IMAGES).then_some(found)
    }

    /// The most states that one can stand for.
    pub fn order(&self) -> f64 {
        let factorials = self.classes.iter().flat_map(|blocks| 1..=blocks.len());
        factorials.map(|it| it as f64).product::<f64>() * (1 + self.images.len()) as f64
    }
}

fn conditions(task: &Task, renaming: &mut Renaming) -> Option<Vec<Form>> {
    let all = [task.goal, task.avoid].into_iter().flat_map(|it| [it.value, it.fault]);
    all.map(|term| renaming.form(term)).collect()
}

fn operator(effect: &Effect, renaming: &mut Renaming, images: &[usize]) -> Option<OperatorForm> {
    let (applies, cost) = (renaming.form(effect.applies)?, renaming.form(effect.cost)?);
    let writes =
        effect.writes.iter().map(|(&slot, &code)| Some((images[slot], renaming.form(code)?)));
    Some((applies, cost, writes.collect::<Option<_>>()?))
}

impl<'a> Prover<'a> {
    fn new(task: &'a Task, effects: &'a [Effect]) -> Option<Self> {
        let (mut forms, same) = (Forms::default(), Vec::from_iter(0..task.start.len()));
        let renaming = &mut forms.renaming(&task.terms, &same);
        let conditions = conditions(task, renaming)?;
        let mut operators = HashMap::default();
        for effect in effects {
            *operators.entry(operator(effect, renaming, &same)?).or_default() += 1;
        }
        Some(Prover { task, effects, forms, conditions, operators })
    }

    fn is_symmetry(&mut self, images: &[usize]) -> bool {
        let task = self.task;
        let is_alike = |(slot, &image): (usize, &usize)| {
            task.is_frozen[slot] == task.is_frozen[image]
                && (!task.is_frozen[slot] || task.start[slot] == task.start[image])
        };
        self.forms.work += images.len() / 8;
        if self.forms.work > MOST_WORK || !images.iter().enumerate().all(is_alike) {
            return false;
        }
        let renaming = &mut self.forms.renaming(&task.terms, images);
        let (mut operators, mut met) =
            (self.effects.iter().map(|it| operator(it, renaming, images)), HashMap::default());
        let mut is_matched = |image: OperatorForm| {
            let Some((known, &count)) = self.operators.get_key_value(&image) else { return false };
            *met.entry(known).and_modify(|it| *it += 1).or_insert(1) <= count
        };
        operators.all(|it| it.is_some_and(&mut is_matched))
            && conditions(task, renaming).is_some_and(|it| it == self.conditions)
    }

    fn interchangeable(&mut self) -> Option<Symmetries> {
        let (task, mut classes, mut phrases) = (self.task, Vec::<Vec<Block>>::new(), Vec::new());
        for (noun, owner, mut blocks) in candidates(&task.variables) {
            let is_taken = |slot: &usize| classes.iter().flatten().flatten().any(|it| it == slot);
            blocks.retain(|it| {
                !it.iter().any(is_taken) && !it.iter().all(|&slot| task.is_frozen[slot])
            });
            let mut alike = Vec::<Vec<Block>>::new();
            for block in blocks {
                match alike.iter_mut().find(|class| self.may_swap(&class[0], &block)) {
                    Some(class) => class.push(block),
                    None => alike.push(vec![block]),
                }
            }
            for class in alike.into_iter().filter(|class| class.len() > 1) {
                phrases.push(format!("{}{owner} are interchangeable", count(class.len(), noun)));
                classes.push(class);
            }
        }
        let description = phrases.join(", and ");
        (!classes.is_empty()).then_some(Symmetries { classes, images: Vec::new(), description })
    }

    fn may_swap(&mut self, a: &[usize], b: &[usize]) -> bool {
        let mut images = Vec::from_iter(0..self.task.start.len());
        a.iter().zip(b).for_each(|(&a, &b)| images.swap(a, b));
        self.is_symmetry(&images)
    }

    /// All the grids of the first one's size are turned together.
    fn mirrored(&mut self) -> Option<Symmetries> {
        let first = self.task.variables.iter().find(|it| it.cols.is_some())?;
        let (cols, rows) = (first.cols?, first.len.checked_div(first.cols?)?);
        let mut images = Vec::new();
        for way in 1..if rows == cols { 8 } else { 4 } {
            let image = |at: usize| {
                let (row, col) =
                    if way & 4 == 0 { (at / cols, at % cols) } else { (at % cols, at / cols) };
                let row = if way & 2 == 0 { row } else { rows - 1 - row };
                row * cols + if way & 1 == 0 { col } else { cols - 1 - col }
            };
            let all = self.task.variables.iter().flat_map(|it| {
                let is_turned = (it.cols, it.len) == (first.cols, first.len);
                (0..it.len).map(move |at| it.first_slot + if is_turned { image(at) } else { at })
            });
            images.extend(Some(all.collect::<Vec<_>>()).filter(|all| self.is_symmetry(all)));
        }
        let (name, ways) = (&first.label, images.len() + 1);
        let description = format!("`{name}` plays alike in {ways} of its turns and reflections");
        Some(Symmetries { classes: Vec::new(), images, description })
    }
}

/// Ways to cut the slots into blocks of one shape, each with a noun for a block, and whose they are.
fn candidates(variables: &[Variable]) -> Vec<(&'static str, String, Vec<Block>)> {
    let mut all = Vec::new();
    for (index, variable) in variables.iter().enumerate() {
        let (slots, owner) =
            (Vec::from_iter(variable.slots()), format!(" of `{}`", variable.label));
        let runs = |len: usize| slots.chunks(len.max(1)).map(<[usize]>::to_vec).collect::<Vec<_>>();
        let across = |step| {
            (0..step).map(|at| slots[at..].iter().copied().step_by(step).collect()).collect()
        };
        let rows = variable.cols.map_or(variable.len, |cols| variable.len / cols.max(1));
        let rows_in = |it: &Variable| it.cols.map_or(it.len, |cols| it.len / cols.max(1));
        let parallel: Vec<_> = variables[index..].iter().filter(|it| rows_in(it) == rows).collect();
        if rows > 1 && parallel.len() > 1 {
            let row_of =
                |row, it: &Variable| it.slots().skip(row * it.len / rows).take(it.len / rows);
            let blocks =
                (0..rows).map(|row| parallel.iter().flat_map(|it| row_of(row, it)).collect());
            all.push(("item", format!("{owner} and the lists beside it"), blocks.collect()));
        }
        match variable.cols {
            _ if variable.len == 1 => {
                let is_alike = |it: &&Variable| it.len == 1 && it.has_codes_of(variable);
                let blocks =
                    variables[index..].iter().filter(is_alike).map(|it| vec![it.first_slot]);
                all.push(("variable", String::new(), blocks.collect()));
            }
            Some(cols) => {
                all.extend([("row", owner.clone(), runs(cols)), ("column", owner, across(cols))])
            }
            None => {
                for len in
                    (1..=LONGEST_RUN).filter(|len| variable.len % len == 0 && variable.len > *len)
                {
                    let noun = ["cell", "pair"].get(len - 1).unwrap_or(&"group");
                    all.push((*noun, owner.clone(), runs(len)));
                    all.extend(
                        (len > 1).then(|| (*noun, owner.clone(), across(variable.len / len))),
                    );
                }
            }
        }
    }
    all.retain(|(.., blocks): &(_, _, Vec<Block>)| (2..=MOST_BLOCKS).contains(&blocks.len()));
    all
}
