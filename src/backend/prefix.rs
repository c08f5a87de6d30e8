//! The start of a node's path, carried in the node itself.

use crate::puzzle::Move;

/// The first 32 moves of a path, at two bits each from the top, so that prefixes compare in
/// alphabetical order. Later moves are found again by a second, much smaller search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, bytemuck::Zeroable)]
pub(crate) struct PathPrefix(pub u64);

impl PathPrefix {
    const MOVES: u8 = 32;

    /// This prefix, of a path of `depth` moves, extended by `step`. A full prefix is unchanged.
    #[inline]
    pub fn then(self, depth: u8, step: Move) -> PathPrefix {
        PathPrefix(self.0 | ((step as u64) << 62).unbounded_shr(2 * u32::from(depth)))
    }

    /// The moves in this prefix, given the `length` of the whole path.
    pub fn moves(self, length: u8) -> Vec<Move> {
        let at = |depth: u8| Move::from_bits((self.0 >> (62 - 2 * depth)) as usize);
        (0..length.min(PathPrefix::MOVES)).map(at).collect()
    }
}
