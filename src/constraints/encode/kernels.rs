//! `distinct`, `runs`, `connected`, and walks over cells that the state chooses.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::bits::Bits;
use super::cases::Cases;
use super::circuit::Lit;
use super::components::{Graph, component_result};
use super::diagram::Diagram;
use super::number::Number;
use super::sums::Sum;
use super::terms::Encoder;
use crate::model::terrain::Terrain;
use crate::task::kernel::Kernel;
use crate::task::term::{Call, Node, Term};

/// A walk over more cells than this is not written out step by step.
const MOST_WALKED: usize = 200;

impl<'a> Encoder<'a> {
    fn call(&self, term: Term) -> &'a Call {
        let Node::Call(index) = self.terms.node(term) else { unreachable!("no loop is encoded") };
        &self.terms.calls()[index]
    }

    /// The result of this number, which is `term`.
    pub(super) fn outcome(&mut self, term: Term, call: Term, index: usize) -> Number {
        let Some((shape, result)) = component_result(self.terms, term) else {
            return self.results_of(call)[index].clone();
        };
        if !self.graphs.contains_key(&call) {
            let lits =
                self.call(call).arguments.iter().map(|&it| self.literal((it, true))).collect();
            self.graphs.insert(call, Graph::new(shape, lits));
        }
        let cap = self.size_caps.get(&term).copied().unwrap_or(usize::MAX);
        self.graphs[&call].number(&mut self.circuit, result, cap)
    }

    fn results_of(&mut self, call: Term) -> &[Number] {
        if !self.results.contains_key(&call) {
            let results = self.encode_call(self.call(call));
            self.results.insert(call, results);
        }
        &self.results[&call]
    }

    fn encode_call(&mut self, Call { kernel, arguments }: &Call) -> Vec<Number> {
        let holds = match &**kernel {
            Kernel::Distinct => {
                let groups = self.rivals(arguments).0.into_iter();
                let clashes = Vec::from_iter(groups.map(|group| {
                    let count = Sum::new(group.into_iter().map(Cases::boolean));
                    self.sums.at_least(&mut self.circuit, &count, 2)
                }));
                !self.circuit.any(clashes)
            }
            Kernel::Runs(lengths) => {
                runs(&self.inputs(arguments), lengths).literal(&mut self.circuit)
            }
            Kernel::Flood(terrain) if terrain.cells.len() <= MOST_WALKED => {
                return self.flood(terrain, arguments);
            }
            Kernel::Distance(terrain) if terrain.cells.len() <= MOST_WALKED => {
                return vec![self.distance(terrain, arguments)];
            }
            _ => {
                let arguments = arguments.iter().map(|&it| self.number(it)).collect();
                let (bounds, own) =
                    ((0..kernel.result_count()).map(|it| kernel.bounds(it)), Arc::clone(kernel));
                return self.defer(arguments, bounds, move |values| {
                    let mut results = vec![0; own.result_count()];
                    own.run(values, &mut results);
                    results
                });
            }
        };
        vec![Number::boolean(holds)]
    }

    /// Requires a call to give true wherever `guard` holds, if there is a better way than by its literal.
    pub(super) fn require_call(&mut self, guard: Lit, call: Term) -> bool {
        let Call { kernel, arguments } = self.call(call);
        match &**kernel {
            Kernel::Distinct => {
                let (groups, is_permutation) = self.rivals(arguments);
                for group in groups {
                    match is_permutation {
                        true => self.circuit.exactly_one(guard, &group),
                        false => self.circuit.at_most_one(guard, &group),
                    }
                }
            }
            Kernel::Runs(lengths) => {
                runs(&self.inputs(arguments), lengths).require(&mut self.circuit, guard)
            }
            _ => return false,
        }
        true
    }

    /// Groups of literals, of which at most one each is true if the items are distinct, and
    /// whether then exactly one is.
    fn rivals(&mut self, arguments: &[Term]) -> (Vec<Vec<Lit>>, bool) {
        let items = arguments.chunks(2).map(|it| (self.literal((it[0], true)), self.number(it[1])));
        let (items, circuit): (Vec<_>, _) = (items.collect(), &mut self.circuit);
        if items.iter().all(|it| it.1.as_cases().is_some()) {
            let mut holders = BTreeMap::<i64, Vec<Lit>>::new();
            for (is_there, cases) in items.iter().filter_map(|it| Some((it.0, it.1.as_cases()?))) {
                for (value, lit) in cases.by_value(circuit) {
                    holders.entry(value).or_default().push(circuit.all([is_there, lit]));
                }
            }
            // A solver takes for ever to see that there are more pigeons than holes.
            let pigeons = items.iter().filter(|it| it.0 == Lit::TRUE).count();
            if pigeons > holders.len() {
                return (vec![vec![Lit::TRUE; 2]], false);
            }
            let is_permutation = pigeons == holders.len();
            return (holders.into_values().collect(), is_permutation);
        }
        let words: Vec<_> = items.iter().map(|it| (it.0, it.1.to_bits(circuit))).collect();
        let pairs =
            words.iter().enumerate().flat_map(|(at, a)| words[..at].iter().map(move |b| (a, b)));
        let budget = circuit.budget;
        let clashes = pairs.take_while(|_| budget.check().is_ok()).map(|(a, b)| {
            let are_equal = Bits::equal(circuit, [&a.1, &b.1]);
            vec![circuit.all([a.0, b.0]), are_equal]
        });
        (clashes.collect(), false)
    }

    fn inputs(&mut self, booleans: &[Term]) -> Vec<Vec<(i64, Lit)>> {
        let lits = booleans.iter().map(|&it| self.literal((it, true)));
        lits.map(|lit| vec![(0, !lit), (1, lit)]).collect()
    }

    /// For each number of steps, the cells that a walk has reached by then.
    fn waves(&mut self, terrain: &Terrain, from: Term, words: &[Term]) -> Vec<Vec<Lit>> {
        let (from, cells) = (self.number(from), 0..terrain.cells.len());
        let words: Vec<_> =
            words.iter().map(|&it| self.number(it).to_bits(&mut self.circuit)).collect();
        let is_open = |cell: usize| words.get(cell / 64).map_or(Lit::TRUE, |it| it.bit(cell % 64));
        let (sources, circuit) = (terrain.graph.reversed(), &mut self.circuit);
        let first = cells.clone().map(|cell| {
            let is_start = from.is(circuit, cell as i64);
            circuit.all([is_start, is_open(cell)])
        });
        let mut waves = vec![Vec::from_iter(first)];
        for step in 1..cells.len() {
            let before = &waves[step - 1];
            let next = cells.clone().map(|cell| {
                let is_near =
                    circuit.any(sources.neighbours(cell).chain([cell]).map(|it| before[it]));
                circuit.all([is_near, is_open(cell)])
            });
            waves.push(next.collect());
        }
        waves
    }

    fn flood(&mut self, terrain: &Terrain, arguments: &[Term]) -> Vec<Number> {
        let reached = self.waves(terrain, arguments[0], &arguments[1..]).pop().unwrap_or_default();
        let first = Cases::first_of(&mut self.circuit, &reached, 0);
        let words = reached.chunks(64).map(|bits| {
            Number::Bits(Bits::new(bits.iter().copied().chain([Lit::FALSE]).take(64).collect()))
        });
        [Number::Cases(first)].into_iter().chain(words).collect()
    }

    fn distance(&mut self, terrain: &Terrain, arguments: &[Term]) -> Number {
        let (waves, to) =
            (self.waves(terrain, arguments[0], &arguments[2..]), self.number(arguments[1]));
        let circuit = &mut self.circuit;
        let ends: Vec<_> =
            (0..terrain.cells.len()).map(|cell| to.is(circuit, cell as i64)).collect();
        let arrivals = Vec::from_iter(waves.iter().map(|wave| {
            let each =
                Vec::from_iter(wave.iter().zip(&ends).map(|(&is, &end)| circuit.all([is, end])));
            circuit.any(each)
        }));
        Number::Cases(Cases::first_of(circuit, &arrivals, -1))
    }
}

/// Its state is how much it has read of the shortest line that has these runs.
fn runs<'i>(inputs: &'i [Vec<(i64, Lit)>], lengths: &[usize]) -> Diagram<'i> {
    let spaced = lengths.iter().flat_map(|&length| std::iter::repeat_n(1, length).chain([0]));
    let line: Vec<i64> = spaced.collect();
    let step = |at: usize, read: usize, value: i64| {
        let next = match line.get(read) {
            Some(&wanted) if wanted == value => read + 1,
            _ if value == 0 && (read == 0 || line[read - 1] == 0) => read,
            _ => return None,
        };
        (line.len() - next <= inputs.len() - at).then_some(next)
    };
    Diagram::new(inputs, 0, step, |read| read + 1 >= line.len(), usize::MAX)
        .expect("it has no limit")
}
