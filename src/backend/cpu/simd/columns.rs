//! Nodes as columns of 32-bit fields, so that a vector holds one field of many nodes.

use super::lanes::Lanes;
use crate::{
    backend::{BatchSizes, Node, PathPrefix},
    pdb::AutomatonState,
};

/// The most stacks that one round of the vector kernel takes batches from. More are no faster.
pub(in crate::backend) const MOST_STACKS: usize = 4;
/// The most parents in a round. A stack whose batch would exceed this skips the round.
pub(super) const MOST_PARENTS: usize = 2 * BatchSizes::VECTOR.most;
/// Rows for a round's children. An odd multiple of 16 keeps columns in different cache sets.
pub(super) const CHILDREN: usize = 4 * MOST_PARENTS + 16 * MOST_STACKS + 80;

// A node's first fields are its two *views*: its heuristic states under two symmetries, of `VIEW`
// fields each. Its last move was looked up in the `NEAR` view first, and then in the `FAR` one.
pub(super) const VIEW: usize = 4;
pub(super) const NEAR: usize = 0;
pub(super) const FAR: usize = VIEW;

/// The field that holds, from bit 0 up, the automaton's state, [`SWAPPED`] and the moves left.
/// While a child is being made, the state is its parent's, with the move in bits 2 and 3, and the
/// number of the moved pattern in bits 0 and 1.
pub(super) const CONTROL: usize = 8;
pub(super) const LEFT_SHIFT: u32 = 24;
pub(super) const PREFIX_HIGH: usize = 9;
pub(super) const PREFIX_LOW: usize = 10;
pub(super) const FIELDS: usize = 11;

/// A bit of [`CONTROL`], set if the near view is the second of the node's two heuristic states.
pub(super) const SWAPPED: u32 = 1 << 23;

/// [`SWAPPED`] in the lanes where `view` is the second of the node's two heuristic states.
#[inline(always)]
pub(super) fn is_second<V: Lanes>(nodes: &[V; FIELDS], view: usize) -> V {
    nodes[CONTROL] & V::splat(SWAPPED) ^ V::splat(if view == NEAR { 0 } else { SWAPPED })
}

/// A heuristic's state under one symmetry, which converts to and from a view's 32-bit fields.
pub(in crate::backend) trait PackedState: Copy {
    fn pack(&self) -> [u32; VIEW];
    fn unpack(fields: [u32; VIEW]) -> Self;
}

/// Up to `ROWS - 16` nodes, one column a field. The spare rows let the last vector overhang.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(in crate::backend) struct NodeColumns<const ROWS: usize>(pub(super) [[u32; ROWS]; FIELDS]);

impl<const ROWS: usize> NodeColumns<ROWS> {
    #[inline(always)]
    pub fn load<V: Lanes>(&self, row: usize) -> [V; FIELDS] {
        assert!(row <= ROWS - V::WIDTH);
        let mut nodes = [V::splat(0); FIELDS];
        for (field, column) in nodes.iter_mut().zip(&self.0) {
            *field = V::load(&column[row..]);
        }
        nodes
    }

    #[inline(always)]
    pub fn store<V: Lanes>(&mut self, row: usize, nodes: &[V; FIELDS]) {
        self.store_some(row, nodes, 0..FIELDS);
    }

    #[inline(always)]
    pub fn store_some<V: Lanes>(
        &mut self,
        row: usize,
        nodes: &[V; FIELDS],
        fields: impl Iterator<Item = usize>,
    ) {
        assert!(row <= ROWS - V::WIDTH);
        for field in fields {
            nodes[field].store(&mut self.0[field][row..]);
        }
    }

    pub fn set<T: PackedState>(&mut self, row: usize, node: &Node<[T; 2]>) {
        let fields = node.state.each_ref().map(T::pack);
        for (column, &field) in self.0.iter_mut().zip(fields.as_flattened()) {
            column[row] = field;
        }
        self.0[CONTROL][row] = node.automaton_state.0 | u32::from(node.left) << LEFT_SHIFT;
        self.0[PREFIX_HIGH][row] = (node.prefix.0 >> 32) as u32;
        self.0[PREFIX_LOW][row] = node.prefix.0 as u32;
    }

    pub fn get<T: PackedState>(&self, row: usize) -> Node<[T; 2]> {
        let view =
            |first: usize| T::unpack(std::array::from_fn(|field| self.0[first + field][row]));
        let control = self.0[CONTROL][row];
        let first = if control & SWAPPED == 0 { NEAR } else { FAR };
        Node {
            state: [view(first), view(NEAR + FAR - first)],
            prefix: self.prefix(row),
            automaton_state: AutomatonState(control & (SWAPPED - 1)),
            left: (control >> LEFT_SHIFT) as u8,
        }
    }

    pub fn prefix(&self, row: usize) -> PathPrefix {
        PathPrefix(u64::from(self.0[PREFIX_HIGH][row]) << 32 | u64::from(self.0[PREFIX_LOW][row]))
    }
}

#[inline(always)]
pub(super) fn permuted<V: Lanes>(mut nodes: [V; FIELDS], indices: V) -> [V; FIELDS] {
    for field in &mut nodes {
        *field = field.permute(indices);
    }
    nodes
}
