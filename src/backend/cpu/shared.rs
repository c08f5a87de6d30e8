//! One iteration of IDA*, which any number of threads can work on.
//!
//! The unexpanded nodes wait in short *runs*, each in alphabetical order. A thread takes the runs
//! that come first, merges them, runs a kernel on them for a short while, and puts back what is left
//! as new runs. All threads thus stay near the front, where the first solution is, and between turns
//! the runs are the whole search. Only whole runs change hands under the lock. A hasty kernel leaves
//! its runs out of order, which does no harm, since its first find cancels them all.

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

/// The fuel for one turn: about a millisecond's worth of nodes. Counting nodes and not time makes
/// the counts of a single thread repeat.
pub(super) const NODES_PER_TURN: u64 = 1 << 16;
/// The most nodes that a thread takes when it has company. With more, the others would be left to
/// work far behind the first solution.
const SHARE: usize = 512;
/// The most nodes in a run.
const RUN: usize = 32;
/// How long a thread waits for another to give up some nodes.
const PATIENCE: Duration = Duration::from_millis(1);

pub(super) struct SharedIteration<State> {
    kernel: KernelFn<State>,
    iteration: Iteration,
    front: Mutex<Front<Vec<Node<State>>>>,
    changed: Condvar,
    /// Some thread is waiting for nodes.
    wanted: CachePadded<AtomicBool>,
}

#[derive(Default)]
struct Front<Run> {
    /// Each has its first node last, and is filed under that node's trail. Trails tie on long paths,
    /// and then the later run comes first, as on a stack.
    runs: BTreeMap<(PathPrefix, Reverse<u64>), Run>,
    runs_made: u64,
    /// Room for the next slice's stack.
    spare: Run,
    /// The nodes in them all.
    waiting: usize,
    /// Threads that hold nodes.
    busy: usize,
    /// Threads that wait for some.
    askers: usize,
    /// A thread panicked and lost its nodes, so the sweep proves nothing.
    broken: bool,
    result: IterationResult,
}

impl<State: Copy + Send> SharedIteration<State> {
    pub fn new(kernel: KernelFn<State>, roots: &[Node<State>], iteration: Iteration) -> Self {
        let mut front = Front::default();
        front.put(roots.iter().map(|&root| vec![root]));
        SharedIteration {
            kernel,
            iteration,
            front: front.into(),
            changed: Condvar::default(),
            wanted: Default::default(),
        }
    }

    /// Takes what has been found so far.
    pub fn result(&self) -> IterationResult {
        let mut front = self.front.lock();
        assert!(!front.broken, "a search thread panicked");
        std::mem::take(&mut front.result)
    }

    /// Takes about `count` nodes, runs the kernel on them, and returns how many it generated.
    fn run_slice(
        &self,
        front: &mut MutexGuard<Front<Vec<Node<State>>>>,
        count: usize,
        node_budget: u64,
    ) -> u64 {
        let (taken, found) = (front.take(count), front.result.cutoff(&self.iteration));
        let waiting = front.waiting.div_ceil(front.busy + 1);
        let done = front.result.work.counts;
        let mut slice = TimeSlice::new(&self.iteration, done, node_budget, waiting, &self.wanted);
        let mut stack = std::mem::take(&mut front.spare);
        front.busy += 1;
        let left = MutexGuard::unlocked(front, || {
            taken.into_iter().rev().for_each(|run| stack.extend(run));
            stack.sort_by_key(|node| Reverse(node.prefix));
            stack.retain(|node| found.is_none_or(|found| node.prefix < found));
            let run = || (self.kernel)(&mut stack, &mut slice);
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run));
            outcome.map(|()| stack.chunks(RUN).map(<[_]>::to_vec).collect::<Vec<_>>())
        });
        front.busy -= 1;
        stack.clear();
        front.spare = stack;
        front.broken |= left.is_err();
        front.put(left.unwrap_or_default());
        front.result.add(&slice, size_of::<Node<State>>());
        if let Some(found) = front.result.cutoff(&self.iteration) {
            let cancelled = front.runs.split_off(&(found, Reverse(u64::MAX)));
            front.waiting -= cancelled.values().map(Vec::len).sum::<usize>();
        }
        if self.wanted.swap(false, Relaxed) {
            self.changed.notify_all();
        }
        slice.counts.generated
    }
}

impl<State> Front<Vec<Node<State>>> {
    /// The first runs, which hold at least `count` nodes if there are so many.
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

    /// Adds runs that are not empty, the last of which comes first.
    fn put(&mut self, runs: impl IntoIterator<Item = Vec<Node<State>>>) {
        for run in runs {
            (self.runs_made, self.waiting) = (self.runs_made + 1, self.waiting + run.len());
            self.runs.insert((run[run.len() - 1].prefix, Reverse(self.runs_made)), run);
        }
    }
}

impl<State: Copy + Send> ParallelWork for SharedIteration<State> {
    fn work(&self, alone: bool) -> bool {
        let mut front = self.front.lock();
        let mut node_budget = NODES_PER_TURN;
        loop {
            let waiting = front.waiting;
            if front.broken || waiting == 0 && front.busy == 0 {
                return true;
            } else if node_budget == 0 {
                return false;
            } else if waiting > 0 {
                let share = match (alone, front.askers) {
                    (true, _) => waiting,
                    (false, askers) => waiting.div_ceil(askers + 1).min(SHARE),
                };
                let share = share.min(MAX_STACK / 2 - RUN);
                node_budget =
                    node_budget.saturating_sub(self.run_slice(&mut front, share, node_budget));
            } else {
                self.wanted.store(true, Relaxed);
                front.askers += 1;
                let has_timed_out = self.changed.wait_for(&mut front, PATIENCE).timed_out();
                front.askers -= 1;
                if has_timed_out {
                    return false;
                }
            }
        }
    }

    fn generated(&self) -> u64 {
        self.front.lock().result.work.counts.generated
    }
}
