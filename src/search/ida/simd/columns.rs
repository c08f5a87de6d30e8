//! Nodes as columns of 32-bit fields, so that a vector holds one field of many nodes.

use std::ops::Range;

use super::lanes::Lanes;
use crate::{
    heuristic::View,
    pdb::Handle,
    search::ida::{Trail, kernel::Node},
};

// A node's two views come first, at four fields each. `NEAR` is the one in which its last move ran
// along a row, and `FAR` the one in which it ran across.
pub(super) const NEAR: usize = 0;
pub(super) const FAR: usize = 4;
/// The first eight labels of the order.
pub(super) const LOW: usize = 0;
/// The other seven, and above them the blank's cell.
pub(super) const HIGH: usize = 1;
pub(super) const BLANK_SHIFT: u32 = 28;
/// The 8-tile pattern's rank, and above it the 7-tile pattern's.
pub(super) const RANKS: usize = 2;
pub(super) const SEVEN_RANK_SHIFT: u32 = 16;
/// The 8-tile pattern's cells, then the phases, and then the total.
pub(super) const CELLS: usize = 3;
pub(super) const PHASES_SHIFT: u32 = 16;
pub(super) const TOTAL_SHIFT: u32 = 24;

/// The automaton's handle, then [`TRANSPOSED`], and then the moves left. While a child is
/// being made, the handle is its parent's, with its move in bits 2 and 3 and [`SEVEN`] below.
pub(super) const CONTROL: usize = 8;
pub(super) const LEFT_SHIFT: u32 = 24;
pub(super) const TRAIL_HIGH: usize = 9;
pub(super) const TRAIL_LOW: usize = 10;
pub(super) const FIELDS: usize = 11;

/// Set if the near view is the split by columns.
pub(super) const TRANSPOSED: u32 = 1 << 23;
/// Set if the lookup under way is in the 7-tile table.
pub(super) const SEVEN: u32 = 2;

/// Room for `ROWS - 16` nodes. Whole vectors are read and written, so the last may overhang.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Columns<const ROWS: usize>(pub [[u32; ROWS]; FIELDS]);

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
    pub fn store_some<V: Lanes>(&mut self, row: usize, nodes: &[V; FIELDS], fields: Range<usize>) {
        assert!(row <= ROWS - V::WIDTH);
        for field in fields {
            nodes[field].store(&mut self.0[field][row..]);
        }
    }

    pub fn set(&mut self, row: usize, node: &Node<[View; 2]>) {
        for (view, first) in node.state.iter().zip([NEAR, FAR]) {
            let values =
                u32::from(view.phases) << PHASES_SHIFT | u32::from(view.total) << TOTAL_SHIFT;
            self.0[first + LOW][row] = view.order as u32;
            self.0[first + HIGH][row] =
                (view.order >> 32) as u32 | u32::from(view.blank) << BLANK_SHIFT;
            self.0[first + RANKS][row] =
                u32::from(view.ranks[0]) | u32::from(view.ranks[1]) << SEVEN_RANK_SHIFT;
            self.0[first + CELLS][row] = u32::from(view.occupied[0]) | values;
        }
        self.0[CONTROL][row] = node.handle.0 | u32::from(node.left) << LEFT_SHIFT;
        self.0[TRAIL_HIGH][row] = (node.trail.0 >> 32) as u32;
        self.0[TRAIL_LOW][row] = node.trail.0 as u32;
    }

    pub fn get(&self, row: usize) -> Node<[View; 2]> {
        let view = |first: usize| {
            let [low, high, ranks, cells] =
                [LOW, HIGH, RANKS, CELLS].map(|field| self.0[first + field][row]);
            let blank = (high >> BLANK_SHIFT) as u8;
            View {
                order: u64::from(high % (1 << BLANK_SHIFT)) << 32 | u64::from(low),
                ranks: [ranks as u16, (ranks >> SEVEN_RANK_SHIFT) as u16, 0],
                occupied: [cells as u16, !(cells as u16 | 1 << blank), 0],
                blank,
                phases: (cells >> PHASES_SHIFT) as u8,
                total: (cells >> TOTAL_SHIFT) as u8,
            }
        };
        let control = self.0[CONTROL][row];
        let by_rows = if control & TRANSPOSED == 0 { NEAR } else { FAR };
        Node {
            state: [view(by_rows), view(NEAR + FAR - by_rows)],
            trail: self.trail(row),
            handle: Handle(control & (TRANSPOSED - 1)),
            left: (control >> LEFT_SHIFT) as u8,
        }
    }

    pub fn trail(&self, row: usize) -> Trail {
        Trail(u64::from(self.0[TRAIL_HIGH][row]) << 32 | u64::from(self.0[TRAIL_LOW][row]))
    }
}
