//! The instructions for each step of a plan.

use std::collections::BTreeMap;

use super::assembler::{Assembler, Label};
use super::instruction::{Instruction, Run, Write};
use super::machine::{Bytecode, FOUND};
use crate::backend::lower::Patch;
use crate::backend::routine::BAILED;
use crate::backend::schedule::{Point, Region, Schedule};
use crate::backend::step::Step;
use crate::search::space::NOT_ESTIMATED;
use crate::task::operations::Binary;
use crate::task::term::{Node, Term, Terms};

pub fn assemble(terms: &Terms, routines: &[Vec<Step>]) -> Bytecode {
    let mut assembler = Assembler::new(terms, private_terms(terms, routines));
    for steps in routines {
        let entry = assembler.label_here();
        assembler.code.routines.push(entry);
        let done = assembler.label();
        assembler.on_own_schedule(steps, done);
        assembler.place(done);
        assembler.emit(Instruction::Finish);
    }
    assembler.finish()
}

/// For each term, whether it has one user, which changes in the same loops.
fn private_terms(terms: &Terms, routines: &[Vec<Step>]) -> Vec<bool> {
    const SHARED: u8 = 2;
    let mut uses = vec![0u8; terms.len()];
    for step in routines.iter().flatten() {
        step.visit(&mut |step| step.each_term(|term| uses[term.index()] = SHARED));
    }
    for user in terms.all().rev() {
        if uses[user.index()] > 0 {
            for operand in terms.operands(user) {
                let is_hoisted = terms.facts(operand).loop_levels != terms.facts(user).loop_levels
                    || matches!(terms.node(user), Node::Loop(_));
                let count = &mut uses[operand.index()];
                *count = count.saturating_add(if is_hoisted { SHARED } else { 1 });
            }
        }
    }
    uses.into_iter().map(|count| count == 1).collect()
}

impl Assembler<'_> {
    fn on_own_schedule(&mut self, steps: &[Step], after: Label) {
        let own = Schedule::new(self.terms, steps, |term| self.known(term).is_some());
        let outer = std::mem::replace(&mut self.schedule, own);
        self.steps(steps, Schedule::ROOT, after);
        self.schedule = outer;
    }

    /// A step that fails jumps to `after`.
    fn steps(&mut self, steps: &[Step], region: Region, after: Label) {
        self.scoped(|this| {
            for (index, step) in steps.iter().enumerate() {
                this.compute_due((region, index));
                this.step(step, (region, index), after);
            }
        });
    }

    fn step(&mut self, step: &Step, point: Point, skip: Label) {
        match step {
            Step::Bail(Term::FALSE) => {}
            &Step::Require(test, wanted) => self.jump_on(test, !wanted, skip),
            &Step::Bail(fault) => {
                let (safe, bailed) = (self.label(), self.constant(BAILED as i64));
                self.jump_on(fault, false, safe);
                self.emit(Instruction::Return(bailed));
                self.place(safe);
            }
            &Step::Compute(term) => _ = self.value(term),
            Step::Block(inner) => {
                let after = self.label();
                self.steps(inner, self.schedule.region_of_step(point), after);
                self.place(after);
            }
            Step::Switch(pivot, arms) => {
                let (pivot, after) = (self.value(*pivot), self.label());
                let targets = self.targets(arms.len());
                self.emit(Instruction::Switch(pivot, targets));
                for (number, arm) in arms.iter().enumerate() {
                    self.emit(Instruction::Jump(after));
                    self.place(targets.of(&self.code.targets)[number]);
                    self.on_own_schedule(arm, after);
                }
                self.place(after);
            }
            Step::EachBit(set, arms) => self.each_bit(*set, arms, point),
            Step::Repeat(repeat, inner) => {
                let (count, region) =
                    (self.constant(repeat.count as i64), self.schedule.region_of_step(point));
                self.count_up(repeat.counter, count, |this, _| {
                    let next = this.label();
                    this.steps(inner, region, next);
                    this.place(next);
                });
            }
            Step::Build { words, patches, may_idle: false } => self.build(words, patches, skip),
            Step::Build { words, patches, may_idle: true } => {
                let next = self.label();
                self.build(words, patches, next);
                self.place(next);
            }
            &Step::Keep { operator, cost, estimate, .. } => {
                let [operator, cost, estimate] =
                    [operator, cost, estimate].map(|it| self.value(it));
                self.emit(Instruction::Keep { operator, cost, estimate });
            }
            &Step::Return(result) => {
                let result = self.value(result);
                self.emit(Instruction::Return(result));
            }
            Step::KeepListed(listed) => {
                self.emit(Instruction::KeepListed(self.code.listed.len() as u32));
                self.code.listed.push(listed.clone());
            }
            Step::Found => {
                let found = self.constant(FOUND as i64);
                self.emit(Instruction::Return(found));
            }
            Step::Count => self.emit(Instruction::Count),
            &Step::Descend { cost, estimate, into } => {
                let (cost, estimate) = match (self.value(cost), estimate) {
                    (cost, Some(estimate)) => (cost, self.value(estimate)),
                    (cost, None) => (cost, self.constant(NOT_ESTIMATED as i64)),
                };
                // It is the last of its steps, so only what was there before them is needed again.
                let live = self.outer_registers();
                self.emit(Instruction::Descend { cost, estimate, into: into as u16, live });
            }
        }
    }

    /// New labels, in the list of targets.
    fn targets(&mut self, count: usize) -> Run {
        let first = self.code.targets.len();
        for _ in 0..count {
            let label = self.label();
            self.code.targets.push(label);
        }
        Run::between(first, first + count)
    }

    /// Each arm ends by choosing the next, which gives the processor more to predict from.
    fn each_bit(&mut self, set: Term, arms: &[Vec<Step>], point: Point) {
        let (set, targets, after) = (self.value(set), self.targets(arms.len()), self.label());
        let left = self.compute(|to| Instruction::Copy(to, set));
        let choose = [Instruction::NextBit(left, targets), Instruction::Jump(after)];
        self.code.instructions.extend(choose);
        self.sets_under_way.push(left);
        for (number, arm) in arms.iter().enumerate() {
            let next = self.label();
            self.place(targets.of(&self.code.targets)[number]);
            self.steps(arm, self.schedule.region_of_step(point).next(number), next);
            self.place(next);
            self.code.instructions.extend(choose);
        }
        self.sets_under_way.pop();
        self.place(after);
    }

    fn build(&mut self, words: &BTreeMap<usize, Term>, patches: &[Patch], skip: Label) {
        if let Some((&index, &new)) = words.first_key_value()
            && words.len() == 1
            && patches.is_empty()
            && let Ok(word) = u16::try_from(index)
        {
            let (keep, bits) = self.kept_and_new(index, new);
            let parts = self.operands_of(Binary::Or, bits).filter(|_| self.known(bits).is_none());
            let bits =
                <[Term; 2]>::from(parts.unwrap_or((bits, Term::ZERO))).map(|it| self.value(it));
            let keep = self.constant(keep);
            return self.emit(Instruction::BuildWord { word, keep, bits, if_unchanged: skip });
        }
        let mut writes = Vec::new();
        for (&index, &new) in words {
            let (keep, bits) = self.kept_and_new(index, new);
            let (keep, bits) = (self.constant(keep), self.value(bits));
            writes.push(Write { word: self.constant(index as i64), keep, bits });
        }
        for patch in patches {
            let [word, mask, bits] = [patch.word, patch.mask, patch.bits].map(|it| self.value(it));
            let ones = self.constant(-1);
            let keep = self.compute(|to| Instruction::Xor(to, mask, ones));
            writes.push(Write { word, keep, bits });
        }
        let first = self.code.writes.len();
        self.code.writes.extend(writes);
        self.emit(Instruction::Build(Run::between(first, self.code.writes.len()), skip));
    }

    /// The bits of a word that its `new` value keeps, and those that it adds.
    fn kept_and_new(&self, index: usize, new: Term) -> (i64, Term) {
        let kept = |term| self.masked_word(term).filter(|(word, _)| *word as usize == index);
        let parts = match self.operands_of(Binary::Or, new) {
            Some((a, b)) => kept(a).map(|it| (it.1, b)).or_else(|| Some((kept(b)?.1, a))),
            None => kept(new).map(|(_, mask)| (mask, Term::ZERO)),
        };
        parts.unwrap_or((0, new))
    }
}
