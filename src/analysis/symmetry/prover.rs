//! Proves that a permutation of the states changes no move, cost, goal or avoided state.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::counterexamples::Counterexamples;
use super::normal_form::{FALSE, Form, Forms, MOST_VALUES};
use super::permutation::Permutation;
use super::translation::Translation;
use crate::task::Task;
use crate::task::effects::Effect;
use crate::task::term::Term;

/// When it applies, its cost, and what it writes where.
type OperatorForm = (Form, Form, BTreeMap<usize, Form>);
/// How many there are of each, since two moves with one effect make two solutions.
type Operators = HashMap<OperatorForm, usize>;
/// Slots in their order, each with a code.
type Case = Vec<(usize, u64)>;
/// Effects, each with the part of a case that it needs.
type Group = Vec<(Effect, Case)>;

/// Slots that together hold where a piece is. A proof goes through the places one by one.
pub type Positions = [Vec<usize>];

pub struct Prover<'a> {
    task: &'a Task,
    /// The goal, what is avoided, their faults and whatever else is to be kept, each as the cost
    /// of a move that writes nothing.
    conditions: Vec<Effect>,
    effects: &'a [Effect],
    counterexamples: Counterexamples<'a>,
    /// The [time](Forms::time) that the last failed proof took, which is what a counterexample saves.
    /// The first does not count, since it also prepares the others.
    last_failure: Option<usize>,
    identity: Permutation,
    forms: Forms,
    most_work: usize,
    positions: Vec<Vec<usize>>,
    /// The effects, by the slots whose cases they are split into. Each condition is a group of its own.
    groups: BTreeMap<(usize, Vec<usize>), Group>,
    unpermuted: HashMap<(usize, Case), Operators>,
}

/// The number of the groups of moves, which come after the conditions. Each stage of normalising
/// has the next.
const MOVES: usize = usize::MAX / 2;

impl<'a> Prover<'a> {
    pub fn new(task: &'a Task, effects: &'a [Effect], kept: &[Term]) -> Self {
        let [goal, avoid] = [task.goal, task.avoid];
        let tests = [goal.value, goal.fault, avoid.value, avoid.fault].map(|it| (it, it));
        let all = tests.into_iter().chain(kept.iter().map(|&it| (Term::TRUE, it)));
        let conditions = all
            .map(|(applies, cost)| Effect { id: 0, applies, writes: BTreeMap::new(), cost })
            .collect();
        Prover {
            identity: Permutation::identity(task.start.len()),
            counterexamples: Counterexamples::new(task, effects),
            last_failure: None,
            forms: Forms::new(),
            most_work: 0,
            positions: Vec::new(),
            groups: BTreeMap::new(),
            unpermuted: HashMap::default(),
            task,
            conditions,
            effects,
        }
    }

    /// From now on, proofs fail once about this many more terms have been numbered.
    pub fn allow(&mut self, work: usize) {
        self.most_work = self.forms.work + work;
    }

    pub fn is_spent(&self) -> bool {
        self.forms.work > self.most_work
    }

    pub fn is_symmetry(&mut self, permutation: &Permutation, positions: &Positions) -> bool {
        let task = self.task;
        let mut images = permutation.slots.iter().enumerate();
        self.forms.work += task.start.len() / 2;
        if self.is_spent()
            || !images.all(|(slot, &image)| task.is_frozen[slot] == task.is_frozen[image])
            || !permutation.fits(|slot| task.owner(slot))
            || !task.keeps_live_codes(|slot, code| {
                (permutation.slots[slot], permutation.code(slot, code))
            })
            || self.is_refuted(permutation)
            || !task.suits(&permutation.apply(&task.start))
        {
            return false;
        }
        let (before, holds) = (self.forms.time(), self.prove(permutation, positions));
        if !holds {
            self.last_failure = Some(self.last_failure.map_or(0, |_| self.forms.time() - before));
        }
        holds
    }

    fn is_refuted(&mut self, permutation: &Permutation) -> bool {
        const EVALUATED_PER_NUMBERED: usize = 16;
        /// No proof is much quicker than this.
        const LEAST_WORK: usize = 4000;
        let most_work = self.last_failure.unwrap_or(0).max(LEAST_WORK);
        let work = self.counterexamples.refute(permutation, most_work);
        work.inspect(|work| self.forms.work += work / EVALUATED_PER_NUMBERED).is_some()
    }

    fn prove(&mut self, permutation: &Permutation, positions: &Positions) -> bool {
        let task = self.task;
        if self.groups.is_empty() || self.positions != positions {
            self.group_by(positions);
        }
        let (groups, inverse) = (std::mem::take(&mut self.groups), permutation.inverse());
        let holds = groups.iter().all(|((kind, slots), effects)| {
            let mut images = Vec::from_iter(slots.iter().map(|&slot| permutation.slots[slot]));
            images.sort_unstable();
            groups.get(&(*kind, images)).is_some_and(|others| {
                let maps = |case: Case| {
                    self.maps(*kind, &case, [effects, others], [permutation, &inverse])
                };
                cases(task, slots).map(maps).all(|it| it == Some(true))
            })
        });
        self.groups = groups;
        holds
    }

    fn group_by(&mut self, positions: &Positions) {
        let (task, terms) = (self.task, &self.task.terms);
        (self.positions, self.groups, self.unpermuted) =
            (positions.to_vec(), BTreeMap::new(), HashMap::default());
        let conditions = self.conditions.iter().enumerate().map(|(kind, it)| {
            let read = (!positions.is_empty()).then(|| terms.slots_read(it.cost)).flatten();
            (kind, it, read.unwrap_or_default())
        });
        let moves = self.effects.iter().zip(&task.operators);
        let moves =
            moves.map(|(it, by)| (MOVES + by.stage, it, it.writes.keys().copied().collect()));
        for (kind, effect, touched) in conditions.chain(moves) {
            let pieces =
                positions.iter().filter(|piece| piece.iter().any(|it| touched.contains(it)));
            let mut slots =
                Vec::from_iter(pieces.flatten().copied().filter(|&it| !task.is_frozen[it]));
            slots.sort_unstable();
            let count =
                slots.iter().fold(1u64, |all, &it| all.saturating_mul(task.owner(it).code_count));
            slots.retain(|_| count <= MOST_VALUES);
            let mut pins = if slots.is_empty() { Vec::new() } else { terms.pins(effect.applies) };
            pins.retain(|(slot, _)| slots.contains(slot));
            self.forms.work += 1 + effect.writes.len() / 4;
            self.groups.entry((kind, slots)).or_default().push((effect.clone(), pins));
        }
    }

    /// Whether the images of the `effects` in this case are just the `others` in the case's image.
    fn maps(
        &mut self,
        kind: usize,
        case: &Case,
        [effects, others]: [&[(Effect, Case)]; 2],
        ways @ [permutation, _]: [&Permutation; 2],
    ) -> Option<bool> {
        let image =
            |&(slot, code): &(usize, u64)| (permutation.slots[slot], permutation.code(slot, code));
        let mut key = (kind, Case::from_iter(case.iter().map(image)));
        key.1.sort_unstable();
        if !self.unpermuted.contains_key(&key) {
            let (budget, mut all) = ((&mut self.forms, self.most_work), Operators::default());
            let translation = &mut Translation::new(budget, self.task, [&self.identity; 2], &key.1);
            for effect in possible(others, &key.1) {
                let form = operator(kind, effect, translation, &self.identity)?;
                form.into_iter().for_each(|it| *all.entry(it).or_default() += 1);
            }
            self.unpermuted.insert(key.clone(), all);
        }
        let (wanted, mut met) = (&self.unpermuted[&key], HashMap::default());
        let translation =
            &mut Translation::new((&mut self.forms, self.most_work), self.task, ways, case);
        for effect in possible(effects, case) {
            if let Some(form) = operator(kind, effect, translation, permutation)? {
                *met.entry(wanted.get_key_value(&form)?.0).or_insert(0) += 1;
            }
        }
        Some(wanted.iter().all(|(form, count)| met.get(form) == Some(count)))
    }
}

/// Every way to give the slots codes.
fn cases(task: &Task, slots: &[usize]) -> impl Iterator<Item = Case> {
    let extended = |cases: Vec<Case>, &slot: &usize| {
        let codes = || task.owner(slot).codes();
        cases
            .iter()
            .flat_map(|case| codes().map(move |it| [&case[..], &[(slot, it)]].concat()))
            .collect()
    };
    slots.iter().fold(vec![Case::new()], extended).into_iter()
}

fn possible<'e>(effects: &'e [(Effect, Case)], case: &Case) -> impl Iterator<Item = &'e Effect> {
    effects.iter().filter(|(_, pins)| pins.iter().all(|it| case.contains(it))).map(|it| &it.0)
}

/// `None` inside if it never applies, or is a move that changes nothing.
fn operator(
    kind: usize,
    effect: &Effect,
    translation: &mut Translation,
    permutation: &Permutation,
) -> Option<Option<OperatorForm>> {
    let (applies, mut writes) = (translation.form(effect.applies)?, BTreeMap::new());
    if applies == FALSE {
        return Some(None);
    }
    for (&slot, &code) in &effect.writes {
        writes.extend(translation.write(slot, code)?.map(|code| (permutation.slots[slot], code)));
    }
    let cost = translation.form(effect.cost)?;
    Some((kind < MOVES || !writes.is_empty()).then_some((applies, cost, writes)))
}
