//! The delete relaxation of a task: a slot keeps every code that it has had, and a condition holds
//! if some choice among those codes makes it true. What cannot be reached so cannot be reached at all.
//!
//! It is a graph of *facts*. A fact is that a slot has a code, or that a term has a value. An
//! *action* makes some facts true once all of its own are. Those of operators have a *label*, which
//! bears the cost. Those that only work out a term are free.

mod builder;

use crate::task::unpacked::Source;

pub type Fact = u32;

pub const ALWAYS: Fact = 0;
const NEVER: Fact = 1;
/// The label of free actions.
pub const FREE: u32 = 0;

pub struct Relaxation {
    /// The slots that it reads, each with the fact for its code 0. The other codes follow.
    pub slots: Vec<(Source, Fact)>,
    pub goal: Fact,
    /// Whether more work might have split more operators into cases.
    pub wants_more_work: bool,
    pub labels: Vec<Label>,
    /// These three are by action.
    pub label_of: Vec<u32>,
    pub needs: Lists,
    pub makes: Lists,
    /// The actions of each fact, and of each label.
    pub needed_by: Lists,
    pub made_by: Lists,
    pub labelled: Lists,
}

#[derive(Clone, Copy)]
pub struct Label {
    pub cost: u64,
    /// The id of its operator.
    pub operator: usize,
}

impl Relaxation {
    pub fn bytes(&self) -> u64 {
        (8 * (self.needs.total() + self.makes.total() + 2 * self.needs.len() + self.made_by.len()))
            as u64
    }
}

/// Lists of numbers, one after another.
pub struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    fn new<L: IntoIterator<Item = u32>>(lists: impl Iterator<Item = L>) -> Lists {
        let (mut starts, mut items) = (vec![0], Vec::new());
        for list in lists {
            items.extend(list);
            starts.push(items.len() as u32);
        }
        Lists { starts, items }
    }

    /// For each number below `len`, the lists that it is in.
    fn inverse(&self, len: usize) -> Lists {
        let mut lists = vec![Vec::new(); len];
        for list in 0..self.len() as u32 {
            self.of(list).iter().for_each(|&item| lists[item as usize].push(list));
        }
        Lists::new(lists.into_iter())
    }

    #[inline]
    pub fn of(&self, index: u32) -> &[u32] {
        &self.items[self.starts[index as usize] as usize..self.starts[index as usize + 1] as usize]
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn total(&self) -> usize {
        self.items.len()
    }
}
