//! Sweeps on shapes so small that their tables stay in the cache, and a sweep takes microseconds.
//!
//! Batches would have no wait to hide there, and threads nothing to share. So it goes depth first, one
//! child at a time, and is over as soon as it is made.

use std::collections::BTreeSet;

use super::{AnyIteration, Iteration, Node, PathPrefix, sweep::IterationResult};
use crate::{heuristic::Stages, runtime::ParallelWork, search::Counts};

/// A sweep for the first solution, which has ended.
pub(in crate::search) struct DepthFirstIteration {
    counts: Counts,
    find: Option<PathPrefix>,
    node_bytes: usize,
}

impl DepthFirstIteration {
    pub fn new<H: Stages>(
        heuristic: &H,
        root: Option<Node<H::State>>,
        iteration: &Iteration,
    ) -> DepthFirstIteration {
        let mut counts = Counts::default();
        let find = root.and_then(|root| descend(heuristic, &root, iteration, &mut counts));
        DepthFirstIteration { counts, find, node_bytes: size_of::<Node<H::State>>() }
    }
}

impl ParallelWork for DepthFirstIteration {
    fn work(&self, _: bool) -> bool {
        true
    }

    fn generated(&self) -> u64 {
        self.counts.generated
    }
}

impl AnyIteration for DepthFirstIteration {
    fn result(&self) -> IterationResult {
        let mut prefixes = BTreeSet::new();
        prefixes.extend(self.find);
        let (counts, solutions) = (self.counts, prefixes.len() as u64);
        IterationResult { counts, solutions, peak_bytes: self.node_bytes, prefixes }
    }
}

/// The first solution that goes through `node`.
fn descend<H: Stages>(
    heuristic: &H,
    node: &Node<H::State>,
    iteration: &Iteration,
    counts: &mut Counts,
) -> Option<PathPrefix> {
    counts.expanded += u64::from(node.handle.moves().0 != 0);
    node.handle.moves().iter().find_map(|step| {
        counts.generated += 1;
        let mut state = node.state;
        let is_within = |stage| {
            let probe = heuristic.begin(stage, &mut state, step);
            heuristic.finish(&mut state, probe) < node.left
        };
        (0..H::STAGES).all(is_within).then_some(())?;
        let (prefix, left) = (node.prefix.then(iteration.bound - node.left, step), node.left - 1);
        if left == 0 {
            return heuristic.is_goal(&state).then_some(prefix);
        }
        let handle = iteration.automaton().next(node.handle, step);
        descend(heuristic, &Node { state, prefix, handle, left }, iteration, counts)
    })
}
