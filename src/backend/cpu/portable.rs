//! The kernel for any processor, shape and heuristic.
//!
//! Each pass over the batch is a short loop with no branch that depends on the boards: a list grows
//! by writing every item and counting only those that belong. The vector kernel on plain arrays would
//! serve too, but is nearly twice as slow.
#![allow(unsafe_code)]

use super::slice::{BatchSizes, TimeSlice};
use crate::{backend::Node, heuristic::Incremental, puzzle::Move};

pub(super) fn run<H: Incremental>(
    heuristic: &H,
    stack: &mut Vec<Node<H::State>>,
    slice: &mut TimeSlice,
) {
    let (mut entries, mut children, mut probes) = (Vec::new(), Vec::new(), Vec::new());
    while let Some(size) = slice.next_batch(stack.len(), BatchSizes::SCALAR) {
        let parents = &stack[stack.len() - size..];
        if probes.len() < 4 * size {
            entries.resize(4 * size + 4, 0);
            children.resize(4 * size, parents[0]);
            probes.resize(4 * size, Default::default());
        }
        let count =
            list_children(parents.iter().map(|node| node.automaton_state.moves().0), &mut entries);
        slice.counts.expanded += size as u64;
        slice.counts.generated += count as u64;

        let mut batch = ChildBatch::begin(
            heuristic,
            parents,
            &mut entries[..count],
            &mut children[..count],
            &mut probes[..count],
        );
        batch.prune();
        const { assert!(H::STAGES <= 2, "each stage has a pass of its own") };
        if H::STAGES == 2 {
            batch.begin_second_stage();
            batch.prune();
        }
        stack.truncate(stack.len() - size);
        batch.push(stack, slice);
    }
}

/// Writes `4 * parent + move` to `entries` for each move in `sets`, each parent's moves in reverse
/// alphabetical order, and returns the count. May overwrite four entries beyond that count.
#[inline(always)]
fn list_children(sets: impl Iterator<Item = u8>, entries: &mut [u16]) -> usize {
    /// For each move set, its moves as four 16-bit fields, and their number.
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

/// The children of a batch of nodes. Each pass is a separate function, to have all the registers.
struct ChildBatch<'a, 'b, H: Incremental> {
    heuristic: &'a H,
    /// For each child still within the bound, its index above two bits for its move. Only
    /// `begin` makes entries, and later passes only drop some.
    entries: &'b mut [u16],
    children: &'b mut [Node<H::State>],
    /// The pending table lookup of each item in `entries`.
    probes: &'b mut [H::Probe<'a>],
}

/// The element of `children` that `entry` refers to, and the move that made it.
///
/// # Safety
///
/// `entry` must have been made by [`ChildBatch::begin`] for these `children`.
#[inline(always)]
unsafe fn unpack<T>(entry: u16, children: &mut [T]) -> (&mut T, Move) {
    debug_assert!(usize::from(entry >> 2) < children.len());
    // SAFETY: `begin` makes each entry from an index into the children.
    (unsafe { children.get_unchecked_mut(usize::from(entry >> 2)) }, Move::from_bits(entry.into()))
}

impl<'a, 'b, H: Incremental> ChildBatch<'a, 'b, H> {
    /// Makes the children that [`list_children`] has put in `entries`, and begins their first stage.
    #[inline(never)]
    fn begin(
        heuristic: &'a H,
        parents: &[Node<H::State>],
        entries: &'b mut [u16],
        children: &'b mut [Node<H::State>],
        probes: &'b mut [H::Probe<'a>],
    ) -> Self {
        assert!(entries.len() == children.len() && children.len() == probes.len());
        for (index, ((entry, child), probe)) in
            entries.iter_mut().zip(&mut *children).zip(&mut *probes).enumerate()
        {
            let step = Move::from_bits(usize::from(*entry));
            *child = parents[usize::from(*entry >> 2)];
            *probe = heuristic.begin(0, &mut child.state, step);
            *entry = (index as u16) << 2 | step as u16;
        }
        ChildBatch { heuristic, entries, children, probes }
    }

    #[inline(never)]
    fn begin_second_stage(&mut self) {
        let (heuristic, children) = (self.heuristic, &mut *self.children);
        for (&entry, probe) in self.entries.iter().zip(&mut *self.probes) {
            // SAFETY: the entry is one of the batch's own.
            let (child, step) = unsafe { unpack(entry, children) };
            *probe = heuristic.begin(1, &mut child.state, step);
        }
    }

    /// Finishes the heuristic's current stage, and keeps only the children still within the bound.
    #[inline(never)]
    fn prune(&mut self) {
        let (entries, children) = (std::mem::take(&mut self.entries), &mut *self.children);
        let probes = &self.probes[..entries.len()];
        probes.iter().copied().for_each(H::prefetch);
        let mut kept = 0;
        for (at, &probe) in probes.iter().enumerate() {
            let entry = entries[at];
            // SAFETY: the entry is one of the batch's own.
            let (child, _) = unsafe { unpack(entry, children) };
            entries[kept] = entry;
            kept += usize::from(self.heuristic.finish(&mut child.state, probe) < child.left);
        }
        self.entries = &mut entries[..kept];
    }

    #[inline(never)]
    fn push(self, stack: &mut Vec<Node<H::State>>, slice: &mut TimeSlice) {
        let automaton = slice.iteration.automaton();
        let bound = slice.iteration.bound;
        let first = stack.len();
        // SAFETY: the entries are the batch's own.
        stack.extend(self.entries.iter().map(|&entry| *unsafe { unpack(entry, self.children) }.0));
        let mut all_open = true;
        for (child, &entry) in stack[first..].iter_mut().zip(&*self.entries) {
            let step = Move::from_bits(entry.into());
            child.prefix = child.prefix.then(bound - child.left, step);
            child.automaton_state = automaton.next(child.automaton_state, step);
            child.left -= 1;
            all_open &= child.left != 0 && child.automaton_state.moves().0 != 0;
        }
        if !all_open {
            for child in stack.extract_if(first.., |child| {
                child.left == 0 || child.automaton_state.moves().0 == 0
            }) {
                slice.solutions.extend(
                    (child.left == 0 && self.heuristic.is_goal(&child.state))
                        .then_some(child.prefix),
                );
            }
        }
    }
}
