//! What every kernel works with: a stack of nodes, and a slice of a sweep that gives it batches.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use crate::backend::{Counts, Iteration, IterationResult, Node, PathPrefix, SearchMode};

/// A smaller stack is not given up to another thread.
const WORTH_SHARING: usize = 128;
/// The most nodes that a kernel's stack holds.
pub(super) const MAX_STACK: usize = 4096;
/// Room for going on one node at a time, which leaves up to two more at each depth.
const STACK_RESERVE: usize = 2 * 256 + 4;

/// Expands nodes from the top of the stack for as long as the slice gives it batches.
pub(crate) type KernelFn<State> = Arc<dyn Fn(&mut Vec<Node<State>>, &mut TimeSlice) + Send + Sync>;

/// The batches that suit a kernel. Whatever a batch holds beyond the solution is wasted, so they
/// grow with the search.
#[derive(Clone, Copy)]
pub(crate) struct BatchSizes {
    /// A batch is one node for each so many generated so far, within the limits.
    share: u64,
    least: usize,
    pub most: usize,
    /// How many nodes it generates for each unit of fuel.
    speed: u64,
}

impl BatchSizes {
    /// For a kernel that takes its nodes one by one.
    pub const NARROW: BatchSizes = BatchSizes { share: 768, least: 32, most: 96, speed: 1 };
    /// For vectors, whose nodes cost less than waiting for memory does.
    pub const WIDE: BatchSizes = BatchSizes { share: 400, least: 64, most: 160, speed: 2 };
    /// For those at a hasty pace, which goes deep sooner in small batches.
    pub const EAGER: BatchSizes = BatchSizes { share: 800, least: 40, ..BatchSizes::WIDE };
}

/// One stretch of a kernel's work: when to stop, and what came of it.
pub(crate) struct TimeSlice<'a> {
    pub iteration: &'a Iteration,
    /// Nodes generated before this slice, by which its batches grow.
    spent: u64,
    /// When to stop: see [`BatchSizes::speed`].
    node_budget: u64,
    /// This thread's share of the nodes that wait outside its stack.
    waiting: usize,
    /// Another thread has run out of nodes.
    wanted: &'a AtomicBool,
    pub counts: Counts,
    pub peak_stack: usize,
    /// The trail of each solution found.
    pub finds: Vec<PathPrefix>,
}

impl<'a> TimeSlice<'a> {
    /// The next slice of a sweep that has `done` so much.
    pub(super) fn new(
        iteration: &'a Iteration,
        done: Counts,
        node_budget: u64,
        waiting: usize,
        wanted: &'a AtomicBool,
    ) -> TimeSlice<'a> {
        // Any sweep may be the last, which a hasty pace ends soonest in small batches.
        let spent = done.generated
            + if iteration.mode == SearchMode::AnySolution { 0 } else { iteration.spent };
        let (counts, peak_stack, finds) = Default::default();
        TimeSlice { iteration, spent, node_budget, waiting, wanted, counts, peak_stack, finds }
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
            || self.finds.len() > self.iteration.list.map_or(0, |_| sizes.most)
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
    /// The path prefix from which on no node matters, once a solution has been found.
    pub(super) fn cutoff(&self, iteration: &Iteration) -> Option<PathPrefix> {
        let first = self.prefixes.first().filter(|_| iteration.list.is_none())?;
        Some(if iteration.mode == SearchMode::AnySolution { PathPrefix::default() } else { *first })
    }

    /// Adds what a kernel did in `slice`, on nodes of `node_bytes` each.
    pub(super) fn add(&mut self, slice: &TimeSlice, node_bytes: usize) {
        self.work.counts += slice.counts;
        self.work.peak_bytes = self.work.peak_bytes.max(slice.peak_stack * node_bytes);
        self.solutions += slice.finds.len() as u64;
        self.prefixes.extend(&slice.finds);
        while self.prefixes.len() > slice.iteration.list.unwrap_or(1) {
            self.prefixes.pop_last();
        }
    }
}
