//! The vector kernel's stacks, which are stretches of one set of columns.

use std::{cell::Cell, ops::Range};

use super::columns::{Columns, Packed};
use crate::search::{
    SearchMode,
    ida::{
        PathPrefix,
        slice::{BatchSizes, MAX_STACK, Node},
    },
};

/// A sweep's one stack needs [`MAX_STACK`]. With these, hardly any in a convoy outgrows its part.
const STACK_ROWS: usize = MAX_STACK / 4 * 7 + 16;

/// The nodes of all the stacks.
pub(in crate::search::ida) type Stacks = Columns<STACK_ROWS>;

thread_local! {
    static SPARE: Cell<Option<Box<Stacks>>> = const { Cell::new(None) };
}

/// Room for those, which a thread keeps between searches. Fresh pages would cost a convoy 4%.
pub(in crate::search::ida) struct Borrowed(Option<Box<Stacks>>);

impl Borrowed {
    pub fn take() -> Borrowed {
        Borrowed(SPARE.take())
    }

    pub fn nodes(&mut self) -> &mut Stacks {
        self.0.get_or_insert_with(bytemuck::zeroed_box)
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        let _ = SPARE.try_with(|spare| spare.set(self.0.take()));
    }
}

/// Where in those one stack is.
pub(in crate::search::ida) struct Stack {
    pub rows: Range<usize>,
    /// The rows that it may use.
    part: Range<usize>,
}

impl Stack {
    /// An empty one, in one of so many equal parts of the rows.
    pub fn new(part: usize, parts: usize) -> Stack {
        let (start, end) = (part * (STACK_ROWS / parts), (part + 1) * (STACK_ROWS / parts));
        Stack { rows: start..start, part: start..end - 16 }
    }

    pub fn clear(&mut self) {
        self.rows = self.part.start..self.part.start;
    }

    pub fn push<T: Packed>(&mut self, nodes: &mut Stacks, node: &Node<[T; 2]>) {
        nodes.set(self.rows.end, node);
        self.rows.end += 1;
    }

    /// Drops the nodes that come at or after `cutoff`, which are the lowest.
    pub fn cut(&mut self, nodes: &Stacks, cutoff: PathPrefix) {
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
