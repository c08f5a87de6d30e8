//! What the vector kernel asks of one kind of tables.

use super::{columns::*, lanes::Lanes, lookups::Lookups};
use crate::puzzle::Shape;

/// One kind of tables, for vectors of nodes. A `view` is [`NEAR`] or [`FAR`].
pub(in crate::backend) trait Rules<V: Lanes> {
    /// The fields that a move may change in the near view.
    const ALONG: &'static [usize];
    /// Those that [`Rules::settle`] may change in either.
    const SETTLED: &'static [usize];

    fn shape(&self) -> Shape;
    /// [`SWAPPED`] for the nodes that are to look at their second view first after a `step`.
    fn swapped(&self, nodes: &[V; FIELDS], step: V) -> V;
    /// Makes the children's move in one view, and notes what to look up for those at `row`.
    fn slide(&self, nodes: &mut [V; FIELDS], view: usize, lookups: &mut Lookups, row: usize);
    /// Finds the bytes that the first `rows` look up, and starts to fetch them. Afterwards,
    /// [`Lookups::read`] may read them for as long as these rules last.
    ///
    /// # Safety
    ///
    /// The rows must be whole vectors. Since the last fetch, `slide` must have been called for each,
    /// on a node that legal moves lead to from a board of these rules' shape.
    unsafe fn fetch(&self, lookups: &mut Lookups, rows: usize);
    /// Updates a view from the bits that were read.
    fn settle(&self, nodes: &mut [V; FIELDS], view: usize, lookups: &Lookups, row: usize);
    fn estimate(nodes: &[V; FIELDS], view: usize) -> V;
}

/// For a pattern that has moved, from its value modulo 4 and bit 1 of its new one: what flips the
/// one into the other, and what it has gained.
#[inline(always)]
pub(super) fn phase_change<V: Lanes>(old: V, bits: V) -> (V, V) {
    let n = V::splat;
    let new = (bits & n(1)) << n(1) | (old & n(1)) ^ n(1);
    (old ^ new, n(2) - ((new - old) & n(3)))
}
