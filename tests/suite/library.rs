//! The engine, used from Rust without a puzzle file.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use puzzle_solve::search::{self, Algorithm, CostError, Limits, Method, Problem};
use puzzle_solve::search::{Reversible, SearchError, Status, astar};

/// Node 0 is the start, and the last is the goal.
struct Graph {
    edges: Vec<(usize, usize, f64)>,
    estimates: Vec<Option<f64>>,
}

impl Problem for Graph {
    type State = usize;
    type Cost = f64;

    fn start(&self) -> usize {
        0
    }

    fn is_goal(&self, node: &usize) -> bool {
        *node == self.estimates.len() - 1
    }

    fn successors(&self, node: &usize, out: &mut Vec<(usize, f64)>) {
        out.extend(self.edges.iter().filter(|edge| edge.0 == *node).map(|edge| (edge.1, edge.2)));
    }

    fn estimate(&self, node: &usize) -> Option<f64> {
        self.estimates[*node]
    }
}

#[test]
fn astar_agrees_with_bellman_ford_under_inconsistent_estimates() {
    let mut reopened = 0;
    for mut random in (0..300).map(fastrand::Rng::with_seed) {
        let edges: Vec<_> = (0..90)
            .map(|_| (random.usize(..30), random.usize(..30), f64::from(random.u8(..40)) / 4.0))
            .collect();
        let mut distances = [f64::INFINITY; 30];
        distances[29] = 0.0;
        for &(from, to, cost) in edges.iter().cycle().take(30 * edges.len()) {
            distances[from] = distances[from].min(cost + distances[to]);
        }
        let estimates =
            distances.map(|distance| distance.is_finite().then(|| distance * random.f64()));
        let found =
            astar(&Graph { edges, estimates: estimates.into() }, &Limits::default()).unwrap();
        assert_eq!(found.cost, Some(distances[0]).filter(|it| it.is_finite()));
        reopened += found.stats.reopened;
    }
    assert!(reopened > 0);
}

#[test]
fn a_negative_cost_is_an_error() {
    let graph = Graph { edges: vec![(0, 1, -1.0)], estimates: vec![Some(0.0); 2] };
    assert_eq!(astar(&graph, &Limits::default()).unwrap_err(), CostError::Negative);
}

#[test]
fn a_goal_beyond_the_largest_cost_is_an_error_however_many_moves_lead_there() {
    for moves in [1, 8, 100] {
        let edges = (1..=moves).map(|to| (0, to, f64::INFINITY)).collect();
        let graph = Graph { edges, estimates: vec![Some(0.0); moves + 1] };
        assert_eq!(astar(&graph, &Limits::default()).unwrap_err(), CostError::Overflow);
    }
}

#[test]
fn an_interrupt_gives_the_bound_so_far() {
    let graph = Graph {
        edges: vec![(0, 1, 2.0), (1, 2, 2.0)],
        estimates: vec![Some(3.0), Some(0.0), Some(0.0)],
    };
    let mut limits = Limits::default();
    limits.interrupt = Some(Arc::new(AtomicBool::new(true)));
    let found = astar(&graph, &limits).unwrap();
    assert_eq!((found.status, found.cost), (Status::Interrupted, None));
    assert!((2.99..=3.0).contains(&found.lower_bound.unwrap()));
}

impl Reversible for Graph {
    fn goals(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.estimates.len() - 1)
    }

    fn predecessors(&self, node: &usize, out: &mut Vec<(usize, f64)>) {
        out.extend(self.edges.iter().filter(|edge| edge.1 == *node).map(|edge| (edge.0, edge.2)));
    }
}

#[test]
fn every_algorithm_finds_a_real_path_and_the_optimal_ones_a_cheapest() {
    let (limits, mut dearer) = (Limits::default(), 0);
    for mut random in (0..100).map(fastrand::Rng::with_seed) {
        let edge = |_| (random.usize(..10), random.usize(..10), f64::from(random.u8(1..6)));
        let graph = Graph { edges: (0..25).map(edge).collect(), estimates: vec![Some(0.0); 10] };
        let best = astar(&graph, &limits).unwrap().cost;
        for &algorithm in Algorithm::ALL {
            let found = match search::run(&graph, algorithm, &limits) {
                Err(SearchError::Method(_)) if algorithm == Algorithm::Bidirectional => {
                    search::bidirectional(&graph, &limits).unwrap()
                }
                found => found.unwrap(),
            };
            let is_edge = |it: &[usize]| graph.edges.iter().any(|edge| [edge.0, edge.1] == it);
            assert!(found.path.windows(2).all(is_edge), "{algorithm}");
            assert_eq!(found.path.last(), best.and(Some(&9)), "{algorithm}");
            assert!(found.cost == best || (found.cost > best && !algorithm.is_optimal()));
            dearer += usize::from(found.cost > best);
        }
    }
    assert!(dearer > 10);
}

#[test]
fn a_weight_below_one_is_refused() {
    let graph = Graph { edges: Vec::new(), estimates: vec![None] };
    let mut method = Method::from(Algorithm::Weighted);
    method.weight = 0.5;
    let refusal = search::run(&graph, method, &Limits::default()).unwrap_err();
    assert!(refusal.to_string().starts_with("a weight must be from 1"));
}
