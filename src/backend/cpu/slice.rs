//! What every kernel works with: a stack of nodes, and a time slice that sizes its batches.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use crate::backend::{Counts, Iteration, IterationResult, Node, PathPrefix, SearchMode};

/// A thread gives up nodes to an idle thread only if its stack holds at least this many.
const WORTH_SHARING: usize = 128;
/// The most nodes that a kernel's stack holds.
pub(super) const MAX_STACK: usize = 4096;
/// Stack space kept free for expanding one node at a time, which adds up to two nodes a level.
const STACK_RESERVE: usize = 2 * 256 + 4;

/// A kernel: expands nodes from the top of a stack for as long as the slice gives it batches.
pub(crate) type KernelFn<State> = Arc<dyn Fn(&mut Vec<Node<State>>, &mut TimeSlice) + Send + Sync>;

/// The batch sizes that suit a kernel. Nodes in a batch beyond the solution are wasted, so batches
/// start small and grow with the search.
#[derive(Clone, Copy)]
pub(crate) struct BatchSizes {
    /// A batch has one node per `share` nodes generated so far, but from `least` to `most` nodes.
    share: u64,
    least: usize,
    pub most: usize,
    /// How many nodes the kernel may generate for each unit of the node budget.
    speed: u64,
}

impl BatchSizes {
    /// Batch sizes for a kernel that processes its nodes one by one.
    pub const SCALAR: BatchSizes = BatchSizes { share: 768, least: 32, most: 96, speed: 1 };
    /// Batch sizes for the vector kernel, where an extra node costs less than waiting for memory.
    pub const VECTOR: BatchSizes = BatchSizes { share: 400, least: 64, most: 160, speed: 2 };
    /// The vector kernel's sizes when any solution will do. Small batches go deep sooner.
    pub const ANY_SOLUTION: BatchSizes = BatchSizes { share: 800, least: 40, ..BatchSizes::VECTOR };
}

/// One call of a kernel: the limits at which it stops, and the counts and solutions it produced.
pub(crate) struct TimeSlice<'a> {
    pub iteration: &'a Iteration,
    /// Nodes generated before this slice, by which its batches grow.
    spent: u64,
    /// The slice ends after generating this many nodes, times [`BatchSizes::speed`].
    node_budget: u64,
    /// This thread's share of the nodes that wait outside its stack.
    waiting: usize,
    /// Set when another thread has run out of nodes.
    wanted: &'a AtomicBool,
    pub counts: Counts,
    pub peak_stack: usize,
    /// The path prefix of each solution found.
    pub solutions: Vec<PathPrefix>,
}

impl<'a> TimeSlice<'a> {
    /// The next slice of `iteration`, whose counts so far are `done`.
    pub(super) fn new(
        iteration: &'a Iteration,
        done: Counts,
        node_budget: u64,
        waiting: usize,
        wanted: &'a AtomicBool,
    ) -> TimeSlice<'a> {
        // Any iteration may be the last. If any solution will do, small batches end that one
        // soonest, so they start small again.
        let spent = done.generated
            + if iteration.mode == SearchMode::AnySolution { 0 } else { iteration.spent };
        let (counts, peak_stack, solutions) = Default::default();
        TimeSlice { iteration, spent, node_budget, waiting, wanted, counts, peak_stack, solutions }
    }

    /// How many of the `stacked` nodes to expand next, or `None` to stop.
    #[inline(always)]
    pub fn next_batch(&mut self, stacked: usize, sizes: BatchSizes) -> Option<usize> {
        self.peak_stack = self.peak_stack.max(stacked);
        let spent = self.spent + self.counts.generated;
        let width = match self.iteration.mode {
            SearchMode::FirstSolution | SearchMode::AnySolution => {
                (spent / sizes.share).clamp(sizes.least as u64, sizes.most as u64) as usize
            }
            SearchMode::Textbook => 1,
        };
        let should_stop = self.counts.generated >= self.node_budget * sizes.speed
            || self.solutions.len() > self.iteration.list.map_or(0, |_| sizes.most)
            || stacked < width / 2 && self.waiting > stacked
            || stacked >= WORTH_SHARING && self.wanted.load(Relaxed);
        if stacked == 0 || should_stop && self.counts.generated > 0 {
            return None;
        }
        let room = (MAX_STACK - STACK_RESERVE).saturating_sub(stacked + self.waiting / 2) / 3;
        Some(width.min(stacked).min(room.max(1)))
    }
}

impl IterationResult {
    /// Once a solution is found, the path prefix at and after which nodes need not be searched.
    pub(super) fn cutoff(&self, iteration: &Iteration) -> Option<PathPrefix> {
        let first = self.prefixes.first().filter(|_| iteration.list.is_none())?;
        Some(if iteration.mode == SearchMode::AnySolution { PathPrefix::default() } else { *first })
    }

    /// Adds what a kernel did in `slice`, on nodes of `node_bytes` each.
    pub(super) fn add(&mut self, slice: &TimeSlice, node_bytes: usize) {
        self.work.counts += slice.counts;
        self.work.peak_bytes = self.work.peak_bytes.max(slice.peak_stack * node_bytes);
        self.solutions += slice.solutions.len() as u64;
        self.prefixes.extend(&slice.solutions);
        while self.prefixes.len() > slice.iteration.list.unwrap_or(1) {
            self.prefixes.pop_last();
        }
    }
}
