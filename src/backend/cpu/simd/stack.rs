//! The vector kernel's stacks, which are stretches of one set of columns.

use std::{cell::Cell, ops::Range};

use super::columns::{NodeColumns, PackedState};
use crate::backend::{BatchSizes, Node, PathPrefix, SearchMode, cpu::slice::MAX_STACK};

/// The rows for all stacks. A lone stack needs [`MAX_STACK`]. With this many, hardly any stack of
/// an interleaved search outgrows its part.
const STACK_ROWS: usize = MAX_STACK / 4 * 7 + 16;

/// The columns that hold the nodes of all the vector kernel's stacks.
pub(in crate::backend) type StackColumns = NodeColumns<STACK_ROWS>;

thread_local! {
    static SPARE: Cell<Option<Box<StackColumns>>> = const { Cell::new(None) };
}

/// Per-thread node buffer, reused because page faults would cost an interleaved search 4%.
pub(in crate::backend) struct NodeBuffer(Option<Box<StackColumns>>);

impl NodeBuffer {
    pub fn take() -> NodeBuffer {
        NodeBuffer(SPARE.take())
    }

    pub fn nodes(&mut self) -> &mut StackColumns {
        self.0.get_or_insert_with(bytemuck::zeroed_box)
    }
}

impl Drop for NodeBuffer {
    fn drop(&mut self) {
        let _ = SPARE.try_with(|spare| spare.set(self.0.take()));
    }
}

/// The rows of [`StackColumns`] that one stack occupies.
pub(in crate::backend) struct ColumnStack {
    pub rows: Range<usize>,
    /// The rows that the stack may grow into.
    part: Range<usize>,
}

impl ColumnStack {
    /// An empty stack in part number `part`, when the rows are divided into `parts` equal parts.
    pub fn new(part: usize, parts: usize) -> ColumnStack {
        let (start, end) = (part * (STACK_ROWS / parts), (part + 1) * (STACK_ROWS / parts));
        ColumnStack { rows: start..start, part: start..end - 16 }
    }

    pub fn clear(&mut self) {
        self.rows = self.part.start..self.part.start;
    }

    pub fn push<T: PackedState>(&mut self, nodes: &mut StackColumns, node: &Node<[T; 2]>) {
        nodes.set(self.rows.end, node);
        self.rows.end += 1;
    }

    /// Drops the nodes whose path prefix is at least `cutoff`, from the bottom of the stack.
    pub fn cut(&mut self, nodes: &StackColumns, cutoff: PathPrefix) {
        let kept = self.rows.clone().find(|&row| nodes.prefix(row) < cutoff);
        self.rows.start = kept.unwrap_or(self.rows.end);
    }

    /// The largest batch whose children are sure to fit on the stack. Unless any solution will do,
    /// it is 0 when a full batch might not fit, since a shortened batch would change the counts.
    #[inline(always)]
    pub fn room(&self, mode: SearchMode) -> usize {
        let room = (self.part.end - self.rows.end) / 3;
        if mode == SearchMode::AnySolution || room >= BatchSizes::VECTOR.most { room } else { 0 }
    }
}
