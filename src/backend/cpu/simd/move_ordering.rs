//! Move ordering, for when any optimal solution will do: nodes with low estimates go first.
//!
//! The last iteration is two thirds of a random board's nodes. It ends sooner if the nodes that
//! both views put near the goal go first. Splitting at the mean gains nearly as much as a sort.

use std::ops::Range;

use super::{
    columns::*,
    heuristic::VectorHeuristic,
    lanes::{Lanes, first_lanes},
    passes::RoundBuffers,
    stack::StackColumns,
};

/// Of the nodes in `rows` at the top of the stack, moves those with low estimates above the others.
#[inline(always)]
pub(super) fn promote_best<V: Lanes, R: VectorHeuristic<V>>(
    stack: &mut StackColumns,
    rows: Range<usize>,
    RoundBuffers { children: spare, entries: sums, .. }: &mut RoundBuffers,
) {
    for row in rows.clone().step_by(V::WIDTH) {
        let nodes = stack.load::<V>(row);
        (R::estimate(&nodes, NEAR) + R::estimate(&nodes, FAR)).store(&mut sums[row - rows.start..]);
    }
    let mean = V::splat(sums[..rows.len()].iter().sum::<u32>() / rows.len() as u32);

    let (mut left, mut raised) = (rows.start, 0);
    for row in rows.clone().step_by(V::WIDTH) {
        let (nodes, lanes) = (stack.load::<V>(row), first_lanes::<V>(rows.end - row));
        let high = V::bits(mean.less_than(V::load(&sums[row - rows.start..]))) & lanes;
        // The store overwrites no row that has yet to be read, since `left` is at most `row`.
        stack.store(left, &permuted(nodes, V::packing(high)));
        spare.store(raised, &permuted(nodes, V::packing(lanes ^ high)));
        left += high.count_ones() as usize;
        raised += (lanes ^ high).count_ones() as usize;
    }
    for row in (0..raised).step_by(V::WIDTH) {
        stack.store(left + row, &spare.load::<V>(row));
    }
}
