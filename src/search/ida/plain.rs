//! The kernel for shapes so small that their tables stay in the cache, and a sweep takes microseconds.
//!
//! Batches would have no wait to hide there, so it goes depth first, one child at a time.

use std::sync::Arc;

use super::{
    portable,
    slice::{Expander, Node, Slice},
};
use crate::heuristic::Stages;

/// The most cells in such a shape.
pub(crate) const TINY: usize = 9;

pub(super) fn on<H: Stages>(heuristic: Arc<H>) -> Expander<H::State> {
    Arc::new(move |stack, slice| {
        // The textbook counts every child of a node, and all solutions may be too many for a turn.
        if !slice.plan.pace.is_batched() || slice.plan.all.is_some() {
            return portable::run(&*heuristic, stack, slice);
        }
        slice.peak_stack = stack.len();
        stack.drain(..).rev().any(|node| descend(&*heuristic, &node, slice));
    })
}

/// Notes the first solution that goes through `node`, and returns whether there is one.
fn descend<H: Stages>(heuristic: &H, node: &Node<H::State>, slice: &mut Slice) -> bool {
    slice.counts.expanded += u64::from(node.handle.moves().0 != 0);
    node.handle.moves().iter().any(|step| {
        slice.counts.generated += 1;
        let mut state = node.state;
        let is_within = |stage| {
            let probe = heuristic.begin(stage, &mut state, step);
            heuristic.finish(&mut state, probe) < node.left
        };
        if !(0..H::STAGES).all(is_within) {
            return false;
        }
        let trail = node.trail.then(slice.plan.bound - node.left, step);
        if node.left == 1 {
            slice.finds.extend(heuristic.is_goal(&state).then_some(trail));
            return !slice.finds.is_empty();
        }
        let handle = slice.plan.automaton().next(node.handle, step);
        descend(heuristic, &Node { state, trail, handle, left: node.left - 1 }, slice)
    })
}
