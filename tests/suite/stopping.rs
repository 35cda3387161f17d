//! The time limit and the interrupt flag end loading, and a slow evaluation, as they end a search.

use std::sync::Arc;
use std::time::Duration;

use puzzle_solve::search::{Limit, Status};
use puzzle_solve::{Backend, Options, Puzzle};

/// Left to run, this goes past the limit on loops, which is an error.
const SLOW: &str = "sum(i * j % 7 + X for i in range(20000) for j in range(20000)) > 0";

#[test]
fn slow_work_ends_in_a_limit_and_not_in_an_error() {
    let (constant, varying) = (SLOW.replace('X', "0"), SLOW.replace('X', "x"));
    for (keys, backend) in [
        (format!("require = [{{ that = '{constant}' }}]"), Backend::Auto),
        (format!("moves = [{{ when = '{constant}', do = 'x = 1' }}]"), Backend::Auto),
        (format!("moves = [{{ when = '{varying}', do = 'x = 1' }}]"), Backend::Interpreter),
        (format!("avoid.when = '{varying}'"), Backend::Auto),
    ] {
        let text = format!("state.x = {{ start = 0, values = [0, 1] }}\ngoal.state.x = 1\n{keys}");
        let puzzle = Puzzle::from_toml("slow", &text).unwrap();
        let [mut timed, mut interrupted] = [(); 2].map(|()| Options::default());
        timed.limits.time = Some(Duration::from_millis(100));
        interrupted.limits.interrupt = Some(Arc::new(true.into()));
        for (mut options, status) in
            [(timed, Status::Limit(Limit::Time)), (interrupted, Status::Interrupted)]
        {
            options.backend = backend;
            let outcome = puzzle.solve(&options).unwrap();
            assert_eq!((outcome.status, outcome.warnings.len()), (status, 0), "{keys}");
        }
    }
}
