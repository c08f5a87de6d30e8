//! Nodes as columns of 32-bit fields, so that a vector holds one field of many nodes.

use super::lanes::Lanes;
use crate::{
    backend::{BatchSizes, Node, PathPrefix},
    pdb::AutomatonState,
};

/// The most stacks in a round.
pub(in crate::backend) const MOST_STACKS: usize = 4;
/// The most parents in one. A stack whose batch would be too many sits the round out.
pub(super) const MOST_PARENTS: usize = 2 * BatchSizes::WIDE.most;
/// Room for their children. The odd multiple of 16 keeps columns out of each other's cache sets.
pub(super) const CHILDREN: usize = 4 * MOST_PARENTS + 16 * MOST_STACKS + 80;

// A node's two views come first. `NEAR` is the one that its last move was looked up in first.
pub(super) const VIEW: usize = 4;
pub(super) const NEAR: usize = 0;
pub(super) const FAR: usize = VIEW;

/// The automaton's handle, then [`SWAPPED`], and then the moves left. While a child is being made,
/// the handle is its parent's, with its move in bits 2 and 3, and the pattern that has moved below.
pub(super) const CONTROL: usize = 8;
pub(super) const LEFT_SHIFT: u32 = 24;
pub(super) const PREFIX_HIGH: usize = 9;
pub(super) const PREFIX_LOW: usize = 10;
pub(super) const FIELDS: usize = 11;

/// Set if the near view is the node's second.
pub(super) const SWAPPED: u32 = 1 << 23;

/// [`SWAPPED`] in the lanes where `view` is the node's second.
#[inline(always)]
pub(super) fn is_second<V: Lanes>(nodes: &[V; FIELDS], view: usize) -> V {
    nodes[CONTROL] & V::splat(SWAPPED) ^ V::splat(if view == NEAR { 0 } else { SWAPPED })
}

/// One view, as the portable kernel keeps it.
pub(in crate::backend) trait Packed: Copy {
    fn pack(&self) -> [u32; VIEW];
    fn unpack(fields: [u32; VIEW]) -> Self;
}

/// Room for `ROWS - 16` nodes. Whole vectors are read and written, so the last may overhang.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(in crate::backend) struct Columns<const ROWS: usize>(pub(super) [[u32; ROWS]; FIELDS]);

impl<const ROWS: usize> Columns<ROWS> {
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

    pub fn set<T: Packed>(&mut self, row: usize, node: &Node<[T; 2]>) {
        let fields = node.state.each_ref().map(T::pack);
        for (column, &field) in self.0.iter_mut().zip(fields.as_flattened()) {
            column[row] = field;
        }
        self.0[CONTROL][row] = node.handle.0 | u32::from(node.left) << LEFT_SHIFT;
        self.0[PREFIX_HIGH][row] = (node.prefix.0 >> 32) as u32;
        self.0[PREFIX_LOW][row] = node.prefix.0 as u32;
    }

    pub fn get<T: Packed>(&self, row: usize) -> Node<[T; 2]> {
        let view =
            |first: usize| T::unpack(std::array::from_fn(|field| self.0[first + field][row]));
        let control = self.0[CONTROL][row];
        let first = if control & SWAPPED == 0 { NEAR } else { FAR };
        Node {
            state: [view(first), view(NEAR + FAR - first)],
            prefix: self.prefix(row),
            handle: AutomatonState(control & (SWAPPED - 1)),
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
