//! The kernel for any processor, shape and heuristic.
//!
//! Each pass over the batch is a short loop with no branch that depends on the boards: a list grows
//! by writing every item and counting only those that belong.

use super::kernel::{Node, Slice};
use crate::{heuristic::Estimator, puzzle::Move};

pub(in crate::search) fn run<H: Estimator>(
    heuristic: &H,
    stack: &mut Vec<Node<H::State>>,
    slice: &mut Slice,
) {
    let (automaton, bound) = (&*slice.plan.automaton, slice.plan.bound);
    // An entry is a node's index in the batch or among the children, above two bits for a move.
    let mut entries: Vec<u16> = Vec::new();
    let mut children: Vec<Node<H::State>> = Vec::new();
    let mut probes: Vec<H::Probe<'_>> = Vec::new();
    let unpack = |entry: u16| (usize::from(entry >> 2), Move::from_bits(entry.into()));

    while let Some(batch) = slice.next_batch(stack.len()) {
        let parents = &stack[stack.len() - batch..];
        if probes.len() < 4 * batch {
            entries.resize(4 * batch + 4, 0);
            children.resize(4 * batch, parents[0]);
            probes.resize(4 * batch, Default::default());
        }
        let mut count =
            list_children(parents.iter().map(|node| node.handle.moves().0), &mut entries);
        slice.counts.expanded += batch as u64;
        slice.counts.generated += count as u64;

        for (index, ((entry, child), probe)) in
            entries[..count].iter_mut().zip(&mut children).zip(&mut probes).enumerate()
        {
            let (parent, step) = unpack(*entry);
            *child = parents[parent];
            *probe = heuristic.begin(0, &mut child.state, step);
            *entry = (index as u16) << 2 | step as u16;
        }
        count = sift(heuristic, 0, &mut entries[..count], &mut children, &probes);
        if H::STAGES == 2 {
            for (&entry, probe) in entries[..count].iter().zip(&mut probes) {
                let (index, step) = unpack(entry);
                *probe = heuristic.begin(1, &mut children[index].state, step);
            }
            count = sift(heuristic, 1, &mut entries[..count], &mut children, &probes);
        }

        stack.truncate(stack.len() - batch);
        for (index, step) in entries[..count].iter().map(|&entry| unpack(entry)) {
            let child = &children[index];
            let (trail, handle) =
                (child.trail.then(bound - child.left, step), automaton.next(child.handle, step));
            if child.left == 1 {
                slice.finds.extend(heuristic.is_goal(&child.state).then_some(trail));
            } else if handle.moves().0 != 0 {
                stack.push(Node { state: child.state, trail, handle, left: child.left - 1 });
            }
        }
    }
}

/// Finishes a stage, moves the entries that it leaves within the bound to the front, and counts them.
#[inline(always)]
fn sift<'a, H: Estimator>(
    heuristic: &'a H,
    stage: usize,
    entries: &mut [u16],
    children: &mut [Node<H::State>],
    probes: &[H::Probe<'a>],
) -> usize {
    probes[..entries.len()].iter().copied().for_each(H::prefetch);
    let mut kept = 0;
    for (at, &probe) in probes[..entries.len()].iter().enumerate() {
        let entry = entries[at];
        let child = &mut children[usize::from(entry >> 2)];
        let estimate =
            heuristic.finish(stage, &mut child.state, Move::from_bits(entry.into()), probe);
        entries[kept] = entry;
        kept += usize::from(estimate < child.left);
    }
    kept
}

/// Writes `4 * parent + move` for each move in each parent's set, the alphabetically first last,
/// and counts them. It may scribble on four entries more.
#[inline(always)]
pub(super) fn list_children(sets: impl Iterator<Item = u8>, entries: &mut [u16]) -> usize {
    /// For each set, its moves as four 16-bit fields, and their number.
    const LISTS: [(u64, usize); 16] = {
        let mut lists = [(0, 0); 16];
        let mut at = 0;
        while at < 64 {
            let (set, step) = (at / 4, at % 4);
            if set >> step & 1 == 1 {
                lists[set] = (lists[set].0 << 16 | step as u64, lists[set].1 + 1);
            }
            at += 1;
        }
        lists
    };
    let (mut count, mut parent) = (0, 0);
    for set in sets {
        let (moves, length) = LISTS[usize::from(set & 15)];
        let fields: [u16; 4] = std::array::from_fn(|at| ((moves + parent) >> (16 * at)) as u16);
        entries[count..count + 4].copy_from_slice(&fields);
        count += length;
        parent += 0x0004_0004_0004_0004;
    }
    count
}
