//! Solves many instances, several at a time once that pays, and gives the outcomes in order.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, channel, sync_channel};
use std::sync::{Arc, Mutex, RwLock};
use std::time::Duration;

use web_time::Instant;

use super::instances::Numbered;
use super::stack::on_large_stack;
use super::{Event, Instances, Options, Outcome};
use crate::search::free_memory::available_bytes;
use crate::search::threads::lock;
use crate::search::{Limit, Status};
use crate::source::Error;

/// A batch runs on one thread for this long, and for its first instance, whose code the rest reuse.
const ALONE: Duration = Duration::from_millis(10);
/// Outcomes that may wait for an earlier one, for each thread.
const WAITING: usize = 32;

type Solved = Result<Outcome, Error>;

impl Instances {
    /// Solves every instance, and hands its number and its outcome to `each`, in order, until that
    /// breaks. Instances run side by side unless there is a memory limit or only one thread.
    pub fn solve_each(
        self,
        options: &Options,
        observer: impl Fn(Event) + Sync,
        mut each: impl FnMut(usize, Result<Outcome, Error>) -> ControlFlow<()> + Send,
    ) {
        on_large_stack(|| self.one_by_one(options, &observer, &mut each));
    }

    fn one_by_one(
        mut self,
        options: &Options,
        observer: &(dyn Fn(Event) + Sync),
        each: &mut dyn FnMut(usize, Solved) -> ControlFlow<()>,
    ) {
        let (began, threads) = (Instant::now(), options.thread_count());
        while let Some((number, puzzle)) = self.next_numbered() {
            let own = options.for_instance(number);
            if each(number, puzzle.and_then(|it| it.solve_with(&own, observer))).is_break() {
                return;
            }
            if options.allows_side_by_side()
                && began.elapsed() > ALONE
                && let workers @ 2.. = self.look_ahead(threads)
            {
                return self.side_by_side(workers, options, observer, each);
            }
        }
    }

    fn side_by_side(
        self,
        workers: usize,
        options: &Options,
        observer: &(dyn Fn(Event) + Sync),
        each: &mut dyn FnMut(usize, Solved) -> ControlFlow<()>,
    ) {
        let busy = &Arc::new(AtomicUsize::new(workers));
        let mut shared = Options { workers: Some(Arc::clone(busy)), ..options.clone() };
        shared.limits.memory = available_bytes().map(|bytes| bytes / 5 * 4 / workers as u64);
        let (queue, turns) = sync_channel::<(Numbered, Receiver<Solved>)>(WAITING * workers);
        let (waiting, machine) = (Mutex::new(self), RwLock::new(()));
        let (waiting, machine, shared) = (&waiting, &machine, &shared);
        std::thread::scope(|scope| {
            for queue in std::iter::repeat_n(queue, workers) {
                let take = move || {
                    let (mut waiting, (sender, receiver)) = (lock(waiting), channel());
                    let next = waiting.next_numbered()?;
                    queue.send((next.clone(), receiver)).ok().map(|()| (next.1, sender))
                };
                let work = move || {
                    while let Some((puzzle, sender)) = take() {
                        let _beside_others = machine.read();
                        let _unless_given_up =
                            sender.send(puzzle.and_then(|it| it.solve_with(shared, observer)));
                    }
                    busy.fetch_sub(1, Relaxed);
                };
                scope.spawn(|| on_large_stack(work));
            }
            for ((number, puzzle), receiver) in turns {
                let Ok(mut solved) = receiver.recv() else { break };
                if solved.as_ref().is_ok_and(|it| it.status == Status::Limit(Limit::Memory)) {
                    let _with_all_the_memory = machine.write();
                    solved = puzzle.and_then(|it| it.solve_with(options, observer));
                }
                if each(number, solved).is_break() {
                    break;
                }
            }
        });
    }
}
