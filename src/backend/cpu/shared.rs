//! One iteration of IDA*, which any number of threads can work on.
//!
//! The unexpanded nodes wait in short *runs*, each in alphabetical order. A thread takes the runs
//! that come first, merges them, runs a kernel on them for a short while, and puts back what is
//! left as new runs. All threads thus stay near the front, where the first solution is, and between
//! turns the runs are the whole search. Only whole runs change hands under the lock. When any
//! solution will do, runs may be unsorted, but then the first solution cancels them all.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use crossbeam::utils::CachePadded;

use super::slice::{KernelFn, MAX_STACK, TimeSlice};
use crate::{
    backend::{Iteration, IterationResult, Node, PathPrefix},
    runtime::{
        ParallelWork,
        sync::{Condvar, Mutex, MutexGuard},
    },
};

/// The node budget for one turn: about a millisecond's worth. Counting nodes and not time makes the
/// counts of a single thread repeatable.
pub(super) const NODES_PER_TURN: u64 = 1 << 16;
/// The most nodes that a thread takes while other threads are helping. With more, the others would
/// be left to work far behind the first solution.
const SHARE: usize = 512;
/// The most nodes in a run, the unit in which threads exchange nodes.
const RUN: usize = 32;
/// How long a thread waits for another to give up some nodes.
const PATIENCE: Duration = Duration::from_millis(1);

pub(super) struct SharedIteration<State> {
    kernel: KernelFn<State>,
    iteration: Iteration,
    frontier: Mutex<Frontier<Vec<Node<State>>>>,
    changed: Condvar,
    /// Set while some thread is waiting for nodes.
    wanted: CachePadded<AtomicBool>,
}

#[derive(Default)]
struct Frontier<Run> {
    /// Runs of unexpanded nodes, each stored in reverse and keyed by its first node's path prefix.
    /// Prefixes tie on long paths, and then the newer run comes first, as on a stack.
    runs: BTreeMap<(PathPrefix, Reverse<u64>), Run>,
    runs_made: u64,
    /// An empty vector, reused as the next time slice's stack to save an allocation.
    spare: Run,
    /// The number of nodes in `runs`.
    waiting: usize,
    /// The number of threads that are running the kernel on nodes taken from `runs`.
    busy: usize,
    /// The number of threads that are waiting for nodes.
    waiters: usize,
    /// Whether a thread panicked and lost its nodes, so that the iteration proves nothing.
    broken: bool,
    result: IterationResult,
}

impl<State: Copy + Send> SharedIteration<State> {
    pub fn new(kernel: KernelFn<State>, roots: &[Node<State>], iteration: Iteration) -> Self {
        let mut frontier = Frontier::default();
        frontier.put(roots.iter().map(|&root| vec![root]));
        SharedIteration {
            kernel,
            iteration,
            frontier: frontier.into(),
            changed: Condvar::default(),
            wanted: Default::default(),
        }
    }

    /// Takes the iteration's solutions and counts so far. Panics if one of its threads did.
    pub fn result(&self) -> IterationResult {
        let mut frontier = self.frontier.lock();
        assert!(!frontier.broken, "a search thread panicked");
        std::mem::take(&mut frontier.result)
    }

    /// Takes about `count` nodes, runs the kernel on them, and returns how many it generated.
    fn run_slice(
        &self,
        frontier: &mut MutexGuard<Frontier<Vec<Node<State>>>>,
        count: usize,
        node_budget: u64,
    ) -> u64 {
        let (taken, found) = (frontier.take(count), frontier.result.cutoff(&self.iteration));
        let waiting = frontier.waiting.div_ceil(frontier.busy + 1);
        let done = frontier.result.work.counts;
        let mut slice = TimeSlice::new(&self.iteration, done, node_budget, waiting, &self.wanted);
        let mut stack = std::mem::take(&mut frontier.spare);
        frontier.busy += 1;
        let left = MutexGuard::unlocked(frontier, || {
            taken.into_iter().rev().for_each(|run| stack.extend(run));
            stack.sort_by_key(|node| Reverse(node.prefix));
            stack.retain(|node| found.is_none_or(|found| node.prefix < found));
            let run = || (self.kernel)(&mut stack, &mut slice);
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run));
            outcome.map(|()| stack.chunks(RUN).map(<[_]>::to_vec).collect::<Vec<_>>())
        });
        frontier.busy -= 1;
        stack.clear();
        frontier.spare = stack;
        frontier.broken |= left.is_err();
        frontier.put(left.unwrap_or_default());
        frontier.result.add(&slice, size_of::<Node<State>>());
        if let Some(found) = frontier.result.cutoff(&self.iteration) {
            let cancelled = frontier.runs.split_off(&(found, Reverse(u64::MAX)));
            frontier.waiting -= cancelled.values().map(Vec::len).sum::<usize>();
        }
        if self.wanted.swap(false, Relaxed) {
            self.changed.notify_all();
        }
        slice.counts.generated
    }
}

impl<State> Frontier<Vec<Node<State>>> {
    /// Removes and returns the first runs, until they hold `count` nodes or none is left.
    fn take(&mut self, count: usize) -> Vec<Vec<Node<State>>> {
        let (mut taken, rest) = (Vec::new(), self.waiting.saturating_sub(count));
        while self.waiting > rest
            && let Some((_, run)) = self.runs.pop_first()
        {
            self.waiting -= run.len();
            taken.push(run);
        }
        taken
    }

    /// Adds `runs`, none of which may be empty. Where their prefixes tie, the last comes first.
    fn put(&mut self, runs: impl IntoIterator<Item = Vec<Node<State>>>) {
        for run in runs {
            (self.runs_made, self.waiting) = (self.runs_made + 1, self.waiting + run.len());
            self.runs.insert((run[run.len() - 1].prefix, Reverse(self.runs_made)), run);
        }
    }
}

impl<State: Copy + Send> ParallelWork for SharedIteration<State> {
    fn work(&self, alone: bool) -> bool {
        let mut frontier = self.frontier.lock();
        let mut node_budget = NODES_PER_TURN;
        loop {
            let waiting = frontier.waiting;
            if frontier.broken || waiting == 0 && frontier.busy == 0 {
                return true;
            } else if node_budget == 0 {
                return false;
            } else if waiting > 0 {
                let share = match (alone, frontier.waiters) {
                    (true, _) => waiting,
                    (false, waiters) => waiting.div_ceil(waiters + 1).min(SHARE),
                };
                let share = share.min(MAX_STACK / 2 - RUN);
                node_budget =
                    node_budget.saturating_sub(self.run_slice(&mut frontier, share, node_budget));
            } else {
                self.wanted.store(true, Relaxed);
                frontier.waiters += 1;
                let has_timed_out = self.changed.wait_for(&mut frontier, PATIENCE).timed_out();
                frontier.waiters -= 1;
                if has_timed_out {
                    return false;
                }
            }
        }
    }

    fn generated(&self) -> u64 {
        self.frontier.lock().result.work.counts.generated
    }
}
