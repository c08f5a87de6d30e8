//! The rounds of the vector kernel, each of which expands one batch from every stack.
//!
//! A round does what the portable kernel and a heuristic do together. A node has two views, and a
//! [`VectorHeuristic`] applies a move to one of them. The children are moved in their near view,
//! and those still within the bound are built in full and moved in the far view. In each view, the
//! lookups of all the batches are started together. Looking up both views of every child at once
//! would halve the waits, but is slower on hard boards.

use std::ops::Range;

use super::{
    columns::*,
    heuristic::VectorHeuristic,
    lanes::Lanes,
    move_ordering,
    passes::RoundBuffers,
    stack::{ColumnStack, StackColumns},
};
use crate::backend::{BatchSizes, SearchMode, TimeSlice};

/// The rows that one stack's batch and its children occupy during a round.
#[derive(Default)]
struct RoundRows {
    parents: Range<usize>,
    children: Range<usize>,
}

/// Runs rounds until one of `stacks` is full, or its entry in `slices` gives no batch. All the
/// slices must have the same automaton.
#[inline(always)]
pub(super) fn run<V: Lanes, R: VectorHeuristic<V>>(
    heuristic: &R,
    nodes: &mut StackColumns,
    stacks: &mut [ColumnStack],
    slices: &mut [TimeSlice],
    buffers: &mut RoundBuffers,
) {
    let automaton = slices[0].iteration.automaton();
    assert!(slices.iter().all(|slice| std::ptr::eq(slice.iteration.automaton(), automaton)));
    let transitions = automaton.handles(heuristic.shape());
    let mut batches: [RoundRows; MOST_STACKS] = Default::default();
    let batches = &mut batches[..stacks.len()];
    loop {
        let (mut room, mut is_over) = (MOST_PARENTS, false);
        for ((stack, slice), batch) in stacks.iter().zip(&mut *slices).zip(&mut *batches) {
            let mode = slice.iteration.mode;
            let sizes = match mode {
                SearchMode::AnySolution => BatchSizes::ANY_SOLUTION,
                _ => BatchSizes::VECTOR,
            };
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
            batch.children = buffers.slide_near(heuristic, nodes, &batch.parents, rows);
            rows = batch.children.end.next_multiple_of(V::WIDTH);
            slice.counts.expanded += batch.parents.len() as u64;
            slice.counts.generated += batch.children.len() as u64;
        }
        // SAFETY: `slide_near` has just filled these rows. Each is one move from a node of an
        // iteration, whose automaton is for this shape and allows only legal moves.
        unsafe { buffers.prune(heuristic, NEAR, rows, |_| {}) };

        let mut rows = 0;
        for (slice, batch) in slices.iter().zip(&mut *batches) {
            batch.children =
                buffers.complete(heuristic, nodes, &batch.children, (rows, slice.iteration.bound));
            rows = batch.children.end;
        }
        buffers.slide_far(heuristic, rows);
        let find_states = |successors: &mut [u32]| {
            for successor in successors {
                // SAFETY: the index is a state of this automaton and a move, and the transition
                // table has an entry for every such pair.
                *successor =
                    unsafe { transitions.as_ptr().add(*successor as usize).read_volatile() }.0;
            }
        };
        // SAFETY: `slide_far` has just filled these rows, with children that came by legal moves.
        unsafe { buffers.prune(heuristic, FAR, rows, find_states) };

        for ((stack, slice), batch) in stacks.iter_mut().zip(&mut *slices).zip(&*batches) {
            stack.rows.end = batch.parents.start;
            buffers.push::<V>(&batch.children, nodes, stack, &mut slice.solutions);
        }
        for ((stack, slice), RoundRows { parents, .. }) in
            stacks.iter().zip(&*slices).zip(&*batches)
        {
            // Ordering is no use unless more nodes were pushed than the next batch will take.
            if slice.iteration.mode == SearchMode::AnySolution && stack.rows.end > parents.end {
                move_ordering::promote_best::<V, R>(nodes, parents.start..stack.rows.end, buffers);
            }
        }
    }
}
