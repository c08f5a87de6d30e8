//! Sweeps on shapes so small that their tables stay in the cache, and a sweep takes microseconds.
//!
//! Batches would have no wait to hide there, and threads nothing to share. So it goes depth first, one
//! child at a time, and is over as soon as it is made.

use std::collections::BTreeSet;

use super::{AnySweep, Node, Plan, Trail, sweep::Findings};
use crate::{heuristic::Stages, runtime::Divisible, search::Counts};

/// A sweep for the first solution, which has ended.
pub(in crate::search) struct PlainSweep {
    counts: Counts,
    find: Option<Trail>,
    node_bytes: usize,
}

impl PlainSweep {
    pub fn new<H: Stages>(heuristic: &H, root: Option<Node<H::State>>, plan: &Plan) -> PlainSweep {
        let mut counts = Counts::default();
        let find = root.and_then(|root| descend(heuristic, &root, plan, &mut counts));
        PlainSweep { counts, find, node_bytes: size_of::<Node<H::State>>() }
    }
}

impl Divisible for PlainSweep {
    fn work(&self, _: bool) -> bool {
        true
    }

    fn generated(&self) -> u64 {
        self.counts.generated
    }
}

impl AnySweep for PlainSweep {
    fn findings(&self) -> Findings {
        let mut trails = BTreeSet::new();
        trails.extend(self.find);
        let (counts, solutions) = (self.counts, trails.len() as u64);
        Findings { counts, solutions, peak_bytes: self.node_bytes, trails }
    }
}

/// The first solution that goes through `node`.
fn descend<H: Stages>(
    heuristic: &H,
    node: &Node<H::State>,
    plan: &Plan,
    counts: &mut Counts,
) -> Option<Trail> {
    counts.expanded += u64::from(node.handle.moves().0 != 0);
    node.handle.moves().iter().find_map(|step| {
        counts.generated += 1;
        let mut state = node.state;
        let is_within = |stage| {
            let probe = heuristic.begin(stage, &mut state, step);
            heuristic.finish(&mut state, probe) < node.left
        };
        (0..H::STAGES).all(is_within).then_some(())?;
        let (trail, left) = (node.trail.then(plan.bound - node.left, step), node.left - 1);
        if left == 0 {
            return heuristic.is_goal(&state).then_some(trail);
        }
        let handle = plan.automaton().next(node.handle, step);
        descend(heuristic, &Node { state, trail, handle, left }, plan, counts)
    })
}
