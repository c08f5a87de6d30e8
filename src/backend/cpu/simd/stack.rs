//! The vector kernel's stacks, which are stretches of one set of columns.

use std::{cell::Cell, ops::Range};

use super::columns::{Columns, Packed};
use crate::backend::{BatchSizes, Node, PathPrefix, SearchMode, cpu::slice::MAX_STACK};

/// A sweep's one stack needs [`MAX_STACK`]. With these, hardly any in a convoy outgrows its part.
const STACK_ROWS: usize = MAX_STACK / 4 * 7 + 16;

/// The nodes of all the stacks.
pub(in crate::backend) type StackColumns = Columns<STACK_ROWS>;

thread_local! {
    static SPARE: Cell<Option<Box<StackColumns>>> = const { Cell::new(None) };
}

/// Room for those, which a thread keeps between searches. Fresh pages would cost a convoy 4%.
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

/// Where in those one stack is.
pub(in crate::backend) struct ColumnStack {
    pub rows: Range<usize>,
    /// The rows that it may use.
    part: Range<usize>,
}

impl ColumnStack {
    /// An empty one, in one of so many equal parts of the rows.
    pub fn new(part: usize, parts: usize) -> ColumnStack {
        let (start, end) = (part * (STACK_ROWS / parts), (part + 1) * (STACK_ROWS / parts));
        ColumnStack { rows: start..start, part: start..end - 16 }
    }

    pub fn clear(&mut self) {
        self.rows = self.part.start..self.part.start;
    }

    pub fn push<T: Packed>(&mut self, nodes: &mut StackColumns, node: &Node<[T; 2]>) {
        nodes.set(self.rows.end, node);
        self.rows.end += 1;
    }

    /// Drops the nodes that come at or after `cutoff`, which are the lowest.
    pub fn cut(&mut self, nodes: &StackColumns, cutoff: PathPrefix) {
        let kept = self.rows.clone().find(|&row| nodes.prefix(row) < cutoff);
        self.rows.start = kept.unwrap_or(self.rows.end);
    }

    /// The largest batch whose children are sure to fit. If the pace is not hasty, none may be cut
    /// short, since that would change the counts.
    #[inline(always)]
    pub fn room(&self, mode: SearchMode) -> usize {
        let room = (self.part.end - self.rows.end) / 3;
        if mode == SearchMode::AnySolution || room >= BatchSizes::WIDE.most { room } else { 0 }
    }
}
