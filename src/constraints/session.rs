//! The SAT solver, loaded with an encoding.

use std::cell::Cell;

use batsat::{ClauseKind, SolverInterface, SolverOpts, lbool};

use super::budget::Budget;
use super::encode::{Circuit, Clauses, Encoding, Lit, Sums};
use super::propagators::{Propagators, foreign};
use crate::search::Status;

/// What the solver tells and asks as it goes.
struct Listener<'a> {
    budget: &'a Budget<'a>,
    bytes: u64,
    /// The steps that are left of the attempt under way.
    allowance: Cell<u64>,
}

/// What the solver keeps for a variable, with its two lists of watchers.
const VARIABLE_BYTES: u64 = 160;

fn clause_bytes(clause: &[batsat::Lit]) -> u64 {
    32 + 6 * clause.len() as u64
}

impl batsat::Callbacks for Listener<'_> {
    fn on_new_clause(&mut self, clause: &[batsat::Lit], _: ClauseKind) {
        self.bytes += clause_bytes(clause);
        self.budget.hold(self.bytes);
        self.budget.count_conflict();
    }

    fn on_delete_clause(&mut self, clause: &[batsat::Lit]) {
        self.bytes = self.bytes.saturating_sub(clause_bytes(clause));
    }

    /// It is asked before each decision.
    fn stop(&self) -> bool {
        let left = self.allowance.replace(self.allowance.get().saturating_sub(1));
        left == 0 || self.budget.step().is_err()
    }
}

/// What a solver chooses at random, from a seed.
#[derive(Clone, Copy)]
pub enum Randomness {
    /// Which variables it tries first.
    Order(u32),
    /// That, and every value. The answers are more varied, but rare ones take far longer.
    OrderAndValues(u32),
}

pub struct Session<'a> {
    solver: batsat::Solver<Listener<'a>>,
    propagators: Propagators<'a>,
    pub encoding: &'a Encoding,
    /// What is added here reaches the solver before it next runs.
    pub circuit: Circuit<'a>,
    pub sums: Sums,
    givens: Vec<Lit>,
    /// What the circuit has added so far.
    additions: Vec<Clauses>,
    guards: Vec<Lit>,
    /// The guards that this solver has had, and the fillings that it has had blocked.
    used_guards: usize,
    blocked: usize,
}

impl<'a> Session<'a> {
    /// Some slots have `givens`.
    pub fn new(
        encoding: &'a Encoding,
        givens: impl IntoIterator<Item = (usize, u64)>,
        randomness: Option<Randomness>,
        budget: &'a Budget<'a>,
    ) -> Self {
        let mut options = SolverOpts::default();
        if let Some(Randomness::Order(seed) | Randomness::OrderAndValues(seed)) = randomness {
            options.rnd_init_act = true;
            options.rnd_pol = matches!(randomness, Some(Randomness::OrderAndValues(_)));
            options.random_seed = f64::from(seed % (1 << 30) + 1);
        }
        let listener = Listener { budget, bytes: 0, allowance: Cell::new(0) };
        let spelled =
            givens.into_iter().flat_map(|(slot, code)| encoding.slots[slot].spelling(code as i64));
        let mut session = Session {
            solver: batsat::Solver::new(options, listener),
            propagators: Propagators::new(&[]),
            encoding,
            circuit: Circuit::after(&encoding.clauses, budget),
            sums: Sums::default(),
            givens: spelled.chain([Lit::TRUE]).collect(),
            additions: Vec::new(),
            guards: Vec::new(),
            used_guards: 0,
            blocked: 0,
        };
        session.restart();
        session
    }

    /// Leaves the solver with nothing that it has learnt, and no filling blocked.
    fn restart(&mut self) {
        self.solver.reset();
        self.propagators = Propagators::new(&self.encoding.graphs);
        (self.used_guards, self.blocked) = (0, 0);
        let bytes = self.encoding.clauses.bytes()
            + VARIABLE_BYTES * u64::from(self.circuit.variable_count());
        self.solver.cb_mut().bytes = bytes;
        self.circuit.budget.hold(bytes);
        if self.circuit.budget.check().is_err() {
            return;
        }
        self.solver.var_of_int(self.circuit.variable_count());
        // The givens come first, so that the solver drops most clauses as it reads them.
        for &lit in &self.givens {
            self.solver.add_clause_reuse(&mut vec![foreign(lit)]);
        }
        let additions = std::mem::take(&mut self.additions);
        [&self.encoding.clauses].into_iter().chain(&additions).for_each(|it| self.load(it));
        self.additions = additions;
    }

    fn load(&mut self, clauses: &Clauses) {
        const CLAUSES_PER_LOOK: usize = 1 << 12;
        let (mut buffer, budget) = (Vec::new(), self.circuit.budget);
        let new = clauses.last_variable.saturating_sub(self.solver.num_vars());
        self.solver.cb_mut().bytes += VARIABLE_BYTES * u64::from(new);
        self.solver.var_of_int(clauses.last_variable);
        for (count, clause) in (1..).zip(clauses.iter()) {
            if count % CLAUSES_PER_LOOK == 0 {
                budget.hold(self.solver.cb().bytes);
                if budget.look().is_err() {
                    return;
                }
            }
            buffer.clear();
            buffer.extend(clause.iter().map(|&it| foreign(it)));
            self.solver.cb_mut().bytes += clause_bytes(&buffer);
            self.solver.add_clause_reuse(&mut buffer);
        }
        budget.hold(self.solver.cb().bytes);
    }

    fn load_additions(&mut self) -> Result<(), Status> {
        let added = self.circuit.take_clauses();
        self.load(&added);
        self.additions.extend(Some(added).filter(|it| it.len() > 0));
        self.circuit.budget.check()
    }

    /// Whether there is an assignment in which the `assumptions` hold.
    pub fn solve(&mut self, assumptions: &[Lit]) -> Result<bool, Status> {
        Ok(self.attempt(assumptions, u64::MAX)?.expect("its steps are not counted"))
    }

    /// The same, or `None` if it takes more than this many steps to tell.
    pub fn attempt(&mut self, assumptions: &[Lit], steps: u64) -> Result<Option<bool>, Status> {
        let assumptions: Vec<_> = assumptions.iter().map(|&it| foreign(it)).collect();
        self.solver.cb().allowance.set(steps);
        self.propagators.assumed = assumptions.len();
        loop {
            self.load_additions()?;
            let verdict = self.solver.solve_limited_th(&mut self.propagators, &assumptions);
            if verdict == lbool::UNDEF {
                return self.circuit.budget.check().map(|()| None);
            } else if verdict == lbool::FALSE {
                return Ok(Some(false));
            }
            let truth = |lit| self.solver.value_lit(foreign(lit)) == lbool::TRUE;
            let wrong =
                self.encoding.deferred.iter().filter(|it| !it.check(&truth, &mut self.circuit));
            if wrong.count() == 0 {
                return Ok(Some(true));
            }
        }
    }

    /// How many literals it has propagated, which is a measure of its time.
    pub fn work(&self) -> u64 {
        self.solver.num_propagations()
    }

    /// In the assignment just found.
    pub fn is_true(&self, lit: Lit) -> bool {
        self.solver.value_lit(foreign(lit)) == lbool::TRUE
    }

    /// The code of each slot in the assignment just found.
    pub fn codes(&self) -> Vec<u64> {
        let (truth, mut reasons) = (|lit| self.is_true(lit), Vec::new());
        self.encoding.slots.iter().map(|it| it.read(&truth, &mut reasons) as u64).collect()
    }

    /// Whether an assumption is among those that were just found to conflict.
    pub fn is_blamed(&self, assumption: Lit) -> bool {
        self.solver.unsat_core().contains(&foreign(!assumption))
    }

    /// The literal that says that a slot holds a code.
    pub fn holds(&mut self, slot: usize, code: u64) -> Lit {
        self.encoding.slots[slot].is(&mut self.circuit, code as i64)
    }

    /// Literals that together give each slot its code.
    pub fn spelling(&self, codes: &[u64]) -> Vec<Lit> {
        let slots = self.encoding.slots.iter().zip(codes);
        slots.flat_map(|(slot, &code)| slot.spelling(code as i64)).collect()
    }

    /// The same for some slots.
    pub fn spelling_of(&self, givens: &[(usize, u64)]) -> Vec<Lit> {
        givens
            .iter()
            .flat_map(|&(slot, code)| self.encoding.slots[slot].spelling(code as i64))
            .collect()
    }

    /// A literal under which fillings can be blocked for a while. The last one must have been retired.
    pub fn guard(&mut self) -> Lit {
        if self.used_guards == self.guards.len() {
            self.guards.push(self.circuit.fresh());
            self.solver.var_of_int(self.circuit.variable_count());
        }
        self.used_guards += 1;
        self.guards[self.used_guards - 1]
    }

    /// Rules out the filling that has this spelling, wherever `guard` holds.
    pub fn block(&mut self, guard: Lit, spelling: &[Lit]) {
        self.blocked += 1;
        self.solver.add_clause_reuse(
            &mut spelling.iter().chain([&guard]).map(|&it| foreign(!it)).collect(),
        );
    }

    /// Lets go of all that was blocked under a guard. The solver never drops a clause that it was
    /// given, so once those weigh on it, it is replaced.
    pub fn retire(&mut self, guard: Lit) {
        let worth_a_restart = 4 * self.circuit.budget.schedule.most_blocked;
        match self.blocked > worth_a_restart.max(self.encoding.clauses.len() / 16) {
            true => self.restart(),
            false => _ = self.solver.add_clause_reuse(&mut vec![foreign(!guard)]),
        }
    }
}
