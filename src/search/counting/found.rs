//! The cheapest solutions that a depth-first count has met, on all its threads.

use foldhash::{HashMap, HashSet};
use num_bigint::BigUint;

use crate::search::memory::{Budget, OutOfMemory};
use crate::search::question::Question;
use crate::search::space::Path;

/// What a set or a map takes for an entry, beside what that points to.
const ENTRY_BYTES: usize = 64;

/// States, each followed by the sorted numbers of the names of the moves that led to it.
#[derive(Default)]
struct Arrivals {
    all: HashSet<Box<[u64]>>,
    bytes: usize,
}

pub struct Found {
    question: Question,
    /// What each of the solutions costs.
    pub cost: u64,
    pub count: BigUint,
    pub first: Option<Path>,
    pub listed: Vec<Path>,
    /// At goals, and at other states.
    ends: Arrivals,
    passages: Arrivals,
    names: HashMap<String, u32>,
    pub budget: Budget,
}

impl Found {
    pub fn new(question: Question, budget: Budget) -> Found {
        Found {
            question,
            cost: u64::MAX,
            count: BigUint::ZERO,
            first: None,
            listed: Vec::new(),
            ends: Arrivals::default(),
            passages: Arrivals::default(),
            names: HashMap::default(),
            budget,
        }
    }

    /// Says whether solutions of this cost still count. Dearer ones are forgotten.
    pub fn admit(&mut self, cost: u64) -> bool {
        if cost < self.cost {
            self.forget();
            self.cost = cost;
        }
        cost == self.cost
    }

    pub fn forget(&mut self) {
        (self.cost, self.count, self.first, self.listed) =
            (u64::MAX, BigUint::ZERO, None, Vec::new());
        self.budget.release(std::mem::take(&mut self.ends).bytes);
        self.begin_round();
    }

    /// Another round may go on from a state in other ways.
    pub fn begin_round(&mut self) {
        self.budget.release(std::mem::take(&mut self.passages).bytes);
    }

    pub fn add(&mut self, path: impl Fn() -> Path) {
        self.count += 1u8;
        self.first.get_or_insert_with(&path);
        self.listed.extend(self.wants_paths().then(path));
    }

    pub fn wants_paths(&self) -> bool {
        self.listed.len() < self.question.listed
    }

    pub fn has_enough(&self) -> bool {
        self.question.enough.is_some_and(|enough| self.count >= BigUint::from(enough))
    }

    /// Whether nobody has come to the state by moves with these `names`, in any order.
    pub fn is_new(
        &mut self,
        state: &[u64],
        is_goal: bool,
        mut names: Vec<u32>,
    ) -> Result<bool, OutOfMemory> {
        names.sort_unstable();
        let pairs =
            names.chunks(2).map(|pair| pair.iter().fold(0, |all, &it| all << 32 | u64::from(it)));
        let arrival: Box<[u64]> = state.iter().copied().chain(pairs).collect();
        let arrivals = if is_goal { &mut self.ends } else { &mut self.passages };
        if arrivals.all.contains(&arrival) {
            return Ok(false);
        }
        let bytes = ENTRY_BYTES + size_of_val(&*arrival);
        self.budget.claim(bytes)?;
        arrivals.bytes += bytes;
        arrivals.all.try_reserve(1)?;
        Ok(arrivals.all.insert(arrival))
    }

    /// From 1, so that a pair of numbers never looks like one.
    pub fn number_of(&mut self, name: String) -> Result<u32, OutOfMemory> {
        if let Some(&known) = self.names.get(&name) {
            return Ok(known);
        }
        self.budget.claim(ENTRY_BYTES + name.len())?;
        let number = self.names.len() as u32 + 1;
        self.names.insert(name, number);
        Ok(number)
    }
}
