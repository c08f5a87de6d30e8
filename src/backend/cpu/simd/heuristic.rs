//! The interface between the vector kernel and a heuristic's tables.

use super::{columns::*, lanes::Lanes, lookups::Lookups};
use crate::puzzle::Shape;

/// A heuristic that updates a vector of nodes at once. A `view` is [`NEAR`] or [`FAR`].
pub(in crate::backend) trait VectorHeuristic<V: Lanes> {
    /// The fields that a move may change in the near view.
    const NEAR_FIELDS: &'static [usize];
    /// The fields that [`VectorHeuristic::finish`] may change in either view.
    const FINISH_FIELDS: &'static [usize];

    fn shape(&self) -> Shape;
    /// [`SWAPPED`] in the lanes whose node should look up its second view first after `step`.
    fn swapped(&self, nodes: &[V; FIELDS], step: V) -> V;
    /// Applies each node's move to `view`, and records what to look up at `row` of `lookups`.
    fn slide(&self, nodes: &mut [V; FIELDS], view: usize, lookups: &mut Lookups, row: usize);
    /// Locates and prefetches the table entries of the first `rows` of `lookups`. Afterwards,
    /// [`Lookups::read`] may read the entries for as long as `self` lives.
    ///
    /// # Safety
    ///
    /// The rows must be whole vectors. Since the last fetch, `slide` must have been called for
    /// each, on a node that legal moves lead to from a board of this heuristic's shape.
    unsafe fn fetch(&self, lookups: &mut Lookups, rows: usize);
    /// Updates `view` from the table entries that were read at `row` of `lookups`.
    fn finish(&self, nodes: &mut [V; FIELDS], view: usize, lookups: &Lookups, row: usize);
    fn estimate(nodes: &[V; FIELDS], view: usize) -> V;
}

/// Decodes a moved pattern's new value from its `old` value modulo 4 and the table's `bits`, which
/// give bit 1 of the new one. Returns the XOR of the two values modulo 4, and the change: 1 or -1.
#[inline(always)]
pub(super) fn phase_change<V: Lanes>(old: V, bits: V) -> (V, V) {
    let n = V::splat;
    let new = (bits & n(1)) << n(1) | (old & n(1)) ^ n(1);
    (old ^ new, n(2) - ((new - old) & n(3)))
}
