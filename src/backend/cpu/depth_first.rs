//! Iterations on shapes so small that their tables stay in the cache, and one takes microseconds.
//!
//! On such shapes, batches would have no memory latency to hide, and threads nothing to share.

use crate::{
    backend::{Counts, Iteration, IterationResult, Node, PathPrefix},
    heuristic::Incremental,
};

/// Runs `iteration` to its first solution, one child at a time.
pub(super) fn run<H: Incremental>(
    heuristic: &H,
    root: &Node<H::State>,
    iteration: &Iteration,
) -> IterationResult {
    let mut result = IterationResult::default();
    result.prefixes.extend(descend(heuristic, root, iteration, &mut result.work.counts));
    result.solutions = result.prefixes.len() as u64;
    result.work.peak_bytes = size_of_val(root);
    result
}

/// The alphabetically first solution below `node`. Adds the nodes that it visits to `counts`.
fn descend<H: Incremental>(
    heuristic: &H,
    node: &Node<H::State>,
    iteration: &Iteration,
    counts: &mut Counts,
) -> Option<PathPrefix> {
    counts.expanded += u64::from(node.automaton_state.moves().0 != 0);
    node.automaton_state.moves().iter().find_map(|step| {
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
        let automaton_state = iteration.automaton().next(node.automaton_state, step);
        descend(heuristic, &Node { state, prefix, automaton_state, left }, iteration, counts)
    })
}
