//! Numbers functions of the state, so that two with one number are equal in every state.
//!
//! The parts of a sum, an `and` or the like are sorted. Whatever depends on one small number alone
//! becomes a table, so it does not matter how that was worked out.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;
use smallvec::{SmallVec, smallvec};

use crate::task::Variable;
use crate::task::kernel::Kernel;
use crate::task::operations::{Binary, Bounds, Unary};
use crate::task::term::TableId;

pub type Form = u32;
pub type Parts = SmallVec<[Form; 4]>;

pub const FALSE: Form = 0;
pub const TRUE: Form = 1;
/// The most entries in a table.
pub const MOST_VALUES: u64 = 1024;
/// A table is applied to each option of a choice, unless choices are nested deeper than this.
const DEEPEST_CHOICE: u32 = 4;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Shape {
    /// An integer, or a float's bits.
    Constant(i64),
    Slot(usize),
    /// A source, which is no table itself, and an entry for each of its values.
    Table(Form, Rc<[i64]>),
    /// A source, and an option for each of its values.
    Choice(Form, Parts),
    Lookup(TableId, Form),
    Unary(Unary, Form),
    Binary(Binary, Parts),
    /// A loop is known by its level, and by whether it may stop early.
    Loop(u32, bool, Parts),
    /// With its level, its index and its bounds.
    Inner(u32, usize, [i64; 2]),
    Call(Arc<Kernel>, Parts),
    Outcome(Form, usize),
}

struct Facts {
    bounds: Bounds,
    /// All that it may be, in order, once that has been asked for.
    values: Option<Rc<[i64]>>,
    choice_depth: u32,
}

pub struct Forms {
    shapes: IndexMap<Shape, Facts, foldhash::fast::RandomState>,
    /// Making a table is slow, and the same one is wanted again and again.
    operations: HashMap<(Binary, Parts), Form>,
    /// About how many terms have been numbered.
    pub work: usize,
    table_entries: usize,
}

/// The operand that changes nothing, for an operation whose parts may be grouped in any way.
pub fn identity(op: Binary) -> Option<i64> {
    Some(match op {
        Binary::Add | Binary::Or | Binary::Xor => 0,
        Binary::Mul => 1,
        Binary::And => -1,
        Binary::Min => i64::MAX,
        Binary::Max => i64::MIN,
        _ => return None,
    })
}

impl Forms {
    pub fn new() -> Forms {
        let mut forms = Forms {
            shapes: IndexMap::default(),
            operations: HashMap::default(),
            work: 0,
            table_entries: 0,
        };
        assert_eq!([0, 1].map(|it| forms.constant(it)), [FALSE, TRUE]);
        forms
    }

    /// About how many terms could have been evaluated in the time that it has taken.
    pub fn time(&self) -> usize {
        3 * self.work + self.table_entries
    }

    /// The shape as it is, unless its bounds leave it one value.
    pub fn number(&mut self, shape: Shape, bounds: Bounds) -> Form {
        let shape = if bounds.spread() == 0 { Shape::Constant(bounds.low) } else { shape };
        let choice_depth = match &shape {
            Shape::Choice(_, options) => {
                1 + options.iter().map(|&it| self.facts(it).choice_depth).max().unwrap_or(0)
            }
            _ => 0,
        };
        let entry = self.shapes.entry(shape);
        let form = entry.index() as Form;
        entry.or_insert(Facts { bounds, values: None, choice_depth });
        form
    }

    fn shape(&self, form: Form) -> &Shape {
        self.shapes.get_index(form as usize).expect("a form's number").0
    }

    fn facts(&self, form: Form) -> &Facts {
        &self.shapes[form as usize]
    }

    pub fn bounds(&self, form: Form) -> Bounds {
        self.facts(form).bounds
    }

    fn is_boolean(&self, form: Form) -> bool {
        self.bounds(form).is_within(Bounds::BOOLEAN)
    }

    pub fn constant(&mut self, value: i64) -> Form {
        self.number(Shape::Constant(value), Bounds { low: value, high: value })
    }

    pub fn value(&self, form: Form) -> Option<i64> {
        Some(self.bounds(form)).filter(|it| it.spread() == 0).map(|it| it.low)
    }

    pub fn slot(&mut self, slot: usize, owner: &Variable) -> Form {
        let form = self.number(Shape::Slot(slot), Bounds::below(owner.code_count));
        if owner.code_count <= MOST_VALUES && self.value(form).is_none() {
            let values = &mut self.shapes[form as usize].values;
            values.get_or_insert_with(|| owner.codes().map(|it| it as i64).collect());
        }
        form
    }

    fn source(&self, form: Form) -> Form {
        if let Shape::Table(source, _) = self.shape(form) { *source } else { form }
    }

    /// Its value for each of its source's, if those are few.
    pub fn entries(&mut self, form: Form) -> Option<Rc<[i64]>> {
        if let Shape::Table(_, entries) = self.shape(form) {
            return Some(Rc::clone(entries));
        }
        let Facts { bounds, values, .. } = &mut self.shapes[form as usize];
        (bounds.spread() < MOST_VALUES)
            .then(|| Rc::clone(values.get_or_insert_with(|| (bounds.low..=bounds.high).collect())))
    }

    /// What `change` makes of a form, if that has few values.
    pub fn map(&mut self, form: Form, change: impl Fn(i64) -> i64) -> Option<Form> {
        if let Some(value) = self.value(form) {
            return Some(self.constant(change(value)));
        }
        let entries = self.entries(form)?.iter().map(|&it| change(it)).collect();
        Some(self.table(self.source(form), entries))
    }

    fn table(&mut self, source: Form, entries: Rc<[i64]>) -> Form {
        self.work += entries.len() / 16;
        self.table_entries += entries.len();
        let values = self.entries(source).expect("a source has few values");
        if values == entries {
            return source;
        }
        if let Shape::Choice(by, options) = self.shape(source)
            && self.facts(source).choice_depth <= DEEPEST_CHOICE
        {
            let (by, options, entry) =
                (*by, options.clone(), |it: i64| entries[(it - values[0]) as usize]);
            let options = options
                .into_iter()
                .map(|it| self.map(it, entry).expect("within the whole's bounds"));
            let options = options.collect();
            return self.choose(by, options);
        }
        self.plain_table(source, entries)
    }

    fn plain_table(&mut self, source: Form, entries: Rc<[i64]>) -> Form {
        let bounds = entries.iter().map(|&it| Bounds { low: it, high: it }).reduce(Bounds::union);
        self.number(Shape::Table(source, entries), bounds.unwrap_or(Bounds::ANY))
    }

    pub fn unary(&mut self, op: Unary, a: Form) -> Form {
        let mapped = self.map(a, |it| op.apply(it));
        mapped.unwrap_or_else(|| self.number(Shape::Unary(op, a), op.bounds(self.bounds(a))))
    }

    pub fn not(&mut self, a: Form) -> Form {
        self.operate(Binary::Eq, smallvec![a, FALSE])
    }

    pub fn all(&mut self, mut parts: Parts) -> Form {
        parts.retain(|it| *it != TRUE);
        if parts.is_empty() { TRUE } else { self.operate(Binary::And, parts) }
    }

    pub fn any(&mut self, parts: Parts) -> Form {
        let opposites = parts.into_iter().map(|it| self.not(it)).collect();
        let none = self.all(opposites);
        self.not(none)
    }

    /// There are two `parts`, unless the operation has an [`identity`].
    pub fn operate(&mut self, op: Binary, mut parts: Parts) -> Form {
        let values: Option<SmallVec<[i64; 4]>> = parts.iter().map(|&it| self.value(it)).collect();
        if let Some(value) = values.and_then(|it| it.into_iter().reduce(|a, b| op.apply(a, b))) {
            return self.constant(value);
        }
        if op.commutes() {
            parts.sort_unstable();
        }
        let key = (op, parts);
        if let Some(&known) = self.operations.get(&key) {
            return known;
        }
        let form = match (identity(op), &key.1[..]) {
            (Some(identity), parts) => self.gather(op, identity, parts),
            (None, &[a, b])
                if op == Binary::Eq
                    && let Some(form) = self.equal_tables(a, b) =>
            {
                form
            }
            (None, parts) => {
                self.pointwise(op, parts).unwrap_or_else(|| self.plain(op, parts.into()))
            }
        };
        self.operations.insert(key, form);
        form
    }

    fn plain(&mut self, op: Binary, mut parts: Parts) -> Form {
        if op.commutes() {
            parts.sort_unstable();
        }
        let bounds = parts.iter().map(|&it| self.bounds(it)).reduce(|a, b| op.bounds(a, b));
        let bounds = bounds.unwrap_or(Bounds::ANY);
        // The least of some numbers is one of them, and a table of it should have no other entries.
        let picks = matches!(op, Binary::Min | Binary::Max) && bounds.spread() < MOST_VALUES;
        let all =
            parts.iter().map(|&it| picks.then(|| self.entries(it))?).collect::<Option<Vec<_>>>();
        let form = self.number(Shape::Binary(op, parts), bounds);
        if let Some(all) = all {
            let values =
                all.iter().flat_map(|it| it.iter().copied()).filter(|&it| bounds.contains(it));
            let values = || BTreeSet::from_iter(values).into_iter().collect();
            self.shapes[form as usize].values.get_or_insert_with(values);
        }
        form
    }

    /// One table, if the parts that are not constant have one source.
    fn pointwise(&mut self, op: Binary, parts: &[Form]) -> Option<Form> {
        let mut sources =
            parts.iter().filter(|&&it| self.value(it).is_none()).map(|&it| self.source(it));
        let source = sources.next().filter(|&first| sources.all(|it| it == first))?;
        let len = self.entries(source)?.len();
        let columns: Vec<_> = parts.iter().map(|&it| self.entries(it)).collect::<Option<_>>()?;
        let entry = |at: usize| {
            let row = columns.iter().map(|it| it[at.min(it.len() - 1)]);
            row.reduce(|a, b| op.apply(a, b)).unwrap_or(0)
        };
        Some(self.table(source, (0..len).map(entry).collect()))
    }

    fn gather(&mut self, op: Binary, identity: i64, given: &[Form]) -> Form {
        let (mut parts, mut constant) = (Parts::new(), identity);
        for part in given {
            let inner = match self.shape(*part) {
                Shape::Binary(inner, parts) if *inner == op => &parts[..],
                _ => std::slice::from_ref(part),
            };
            for &part in inner {
                match self.value(part) {
                    Some(value) => constant = op.apply(constant, value),
                    None => parts.push(part),
                }
            }
        }
        self.work += parts.len() / 4;
        parts.sort_unstable_by_key(|&it| self.source(it));
        let groups = Vec::from_iter(parts.chunk_by(|&a, &b| self.source(a) == self.source(b)));
        let mut merged = Parts::new();
        for group in groups {
            match (group.len() > 1).then(|| self.pointwise(op, group)).flatten() {
                Some(one) => merged.push(one),
                None => merged.extend_from_slice(group),
            }
        }
        merged.retain(|it| {
            self.value(*it).map(|value| constant = op.apply(constant, value)).is_none()
        });
        let is_idle =
            op == Binary::And && constant == 1 && merged.iter().any(|&it| self.is_boolean(it));
        if merged.is_empty() || (constant != identity && !is_idle) {
            merged.push(self.constant(constant));
        }
        match merged[..] {
            [only] => only,
            _ => self.pointwise(op, &merged).unwrap_or_else(|| self.plain(op, merged)),
        }
    }

    /// For tables of two slots, all that matters is which entries are equal. So those are numbered anew.
    fn equal_tables(&mut self, a: Form, b: Form) -> Option<Form> {
        let mut sides = [a, b].map(|it| (self.source(it), it));
        sides.sort_unstable();
        let [(first, a), (second, b)] = sides;
        let is_slot = |it| matches!(self.shape(it), Shape::Slot(_));
        if first == second || !is_slot(first) || !is_slot(second) {
            return None;
        }
        let (a, b) = (self.entries(a)?, self.entries(b)?);
        let (mut numbers, mut count) = (HashMap::from_iter(b.iter().map(|&it| (it, -2))), 0);
        let number = |entry| match numbers.get_mut(entry) {
            Some(number @ -2) => {
                (*number, count) = (count, count + 1);
                *number
            }
            known => known.map_or(-1, |it| *it),
        };
        let a = a.iter().map(number).collect();
        let b = b.iter().map(|entry| numbers[entry]).collect();
        let sides = smallvec![self.table(first, a), self.table(second, b)];
        Some(if count == 0 { FALSE } else { self.plain(Binary::Eq, sides) })
    }

    pub fn select(&mut self, test: Form, yes: Form, no: Form) -> Form {
        match (self.value(test), self.source(test)) {
            (Some(0), _) => no,
            (Some(_), _) => yes,
            (None, source)
                if source != test && self.is_boolean(source) && self.is_boolean(test) =>
            {
                self.choose(source, smallvec![yes, no])
            }
            _ if self.is_boolean(test) => self.choose(test, smallvec![no, yes]),
            _ => {
                let is_zero = self.not(test);
                self.select(is_zero, no, yes)
            }
        }
    }

    /// The `options` are one for each of the [`entries`](Self::entries) of the `index`.
    pub fn index(&mut self, index: Form, options: Parts) -> Form {
        self.choose(self.source(index), options)
    }

    /// `by` is a source, or a condition.
    fn choose(&mut self, by: Form, mut options: Parts) -> Form {
        self.work += options.len() / 4;
        let is_table = self.source(by) != by;
        for (at, option) in options.iter_mut().enumerate() {
            *option = match self.shape(*option) {
                Shape::Choice(inner, parts) if *inner == by => parts[at],
                Shape::Table(inner, entries) if *inner == by => self.constant(entries[at]),
                _ if *option == by && self.is_boolean(by) && self.value(by).is_none() => at as Form,
                _ => *option,
            };
        }
        if options.iter().all(|&it| it == options[0]) {
            return options[0];
        }
        let source = self.source(by);
        if options.iter().all(|&it| self.value(it).is_some() || self.source(it) == source) {
            let columns: Option<Vec<_>> = options.iter().map(|&it| self.entries(it)).collect();
            if let (Some(columns), Some(tests)) = (columns, self.entries(by)) {
                let entry = |at: usize| {
                    let column = &columns[if is_table { tests[at] as usize } else { at }];
                    column[at.min(column.len() - 1)]
                };
                let entries: Rc<[i64]> = (0..tests.len()).map(entry).collect();
                let is_same = self.entries(source).is_some_and(|it| it == entries);
                return if is_same { source } else { self.plain_table(source, entries) };
            }
        }
        if let [no, yes] = options[..]
            && [by, no, yes].iter().all(|&it| self.is_boolean(it))
            && no.min(yes) <= TRUE
        {
            let (test, rest, fixed) =
                if no <= TRUE { (by, yes, no) } else { (self.not(by), no, yes) };
            if fixed == FALSE {
                return self.all(smallvec![test, rest]);
            }
            let opposite = self.not(test);
            return self.any(smallvec![opposite, rest]);
        }
        let bounds = options.iter().map(|&it| self.bounds(it)).reduce(Bounds::union);
        self.number(Shape::Choice(by, options), bounds.unwrap_or(Bounds::ANY))
    }
}
