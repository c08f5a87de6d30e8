//! The rounds of the vector kernel, each of which expands a batch from each of some stacks.
//!
//! A round does what the portable kernel and a heuristic do together. A node has two views, and
//! [`Rules`] say what a move does to one. The children are moved in their near view, and those that it
//! leaves within the bound are made in full and moved in the far one. In each view, the lookups of all
//! the batches are started together.

use std::ops::Range;

use super::{
    columns::*,
    lanes::Lanes,
    move_ordering,
    passes::Scratch,
    rules::Rules,
    stack::{ColumnStack, StackColumns},
};
use crate::backend::{BatchSizes, SearchMode, TimeSlice};

/// The rows of one stack's part in a round.
#[derive(Default)]
struct RoundRows {
    parents: Range<usize>,
    children: Range<usize>,
}

/// Runs rounds until one of the stacks is full, or its slice gives no batch.
#[inline(always)]
pub(super) fn run<V: Lanes, R: Rules<V>>(
    rules: &R,
    nodes: &mut StackColumns,
    stacks: &mut [ColumnStack],
    slices: &mut [TimeSlice],
    scratch: &mut Scratch,
) {
    let automaton = slices[0].iteration.automaton();
    assert!(slices.iter().all(|slice| std::ptr::eq(slice.iteration.automaton(), automaton)));
    let handles = automaton.handles(rules.shape());
    let mut batches: [RoundRows; MOST_STACKS] = Default::default();
    let batches = &mut batches[..stacks.len()];
    loop {
        let (mut room, mut is_over) = (MOST_PARENTS, false);
        for ((stack, slice), batch) in stacks.iter().zip(&mut *slices).zip(&mut *batches) {
            let mode = slice.iteration.mode;
            let sizes =
                if mode == SearchMode::AnySolution { BatchSizes::EAGER } else { BatchSizes::WIDE };
            let size = slice.next_batch(stack.rows.len(), sizes).unwrap_or(0).min(stack.room(mode));
            is_over |= size == 0;
            let size = if size <= room { size } else { 0 };
            (batch.parents, room) = (stack.rows.end - size..stack.rows.end, room - size);
        }
        if is_over {
            return;
        }

        let mut rows = 0;
        for (slice, batch) in slices.iter_mut().zip(&mut *batches) {
            batch.children = scratch.slide_near(rules, nodes, &batch.parents, rows);
            rows = batch.children.end.next_multiple_of(V::WIDTH);
            slice.counts.expanded += batch.parents.len() as u64;
            slice.counts.generated += batch.children.len() as u64;
        }
        // SAFETY: these rows have just been slid. Each is one move from a node of a sweep, whose
        // automaton is for this shape and allows only legal moves.
        unsafe { scratch.sift(rules, NEAR, rows, |_| {}) };

        let mut rows = 0;
        for (slice, batch) in slices.iter().zip(&mut *batches) {
            batch.children =
                scratch.complete(rules, nodes, &batch.children, (rows, slice.iteration.bound));
            rows = batch.children.end;
        }
        scratch.slide_far(rules, rows);
        let find_handles = |successors: &mut [u32]| {
            for successor in successors {
                // SAFETY: it is a state of this automaton and a move, and each such pair has a handle.
                *successor = unsafe { handles.as_ptr().add(*successor as usize).read_volatile() }.0;
            }
        };
        // SAFETY: these rows have just been slid, and each holds one of the same children.
        unsafe { scratch.sift(rules, FAR, rows, find_handles) };

        for ((stack, slice), batch) in stacks.iter_mut().zip(&mut *slices).zip(&*batches) {
            stack.rows.end = batch.parents.start;
            scratch.push::<V>(&batch.children, nodes, stack, &mut slice.finds);
        }
        for ((stack, slice), RoundRows { parents, .. }) in
            stacks.iter().zip(&*slices).zip(&*batches)
        {
            // If no more were pushed than a batch holds, the next takes them all in any case.
            if slice.iteration.mode == SearchMode::AnySolution && stack.rows.end > parents.end {
                move_ordering::raise::<V, R>(nodes, parents.start..stack.rows.end, scratch);
            }
        }
    }
}
