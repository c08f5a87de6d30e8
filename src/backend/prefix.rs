//! The start of a node's path, carried in the node itself.

use crate::puzzle::Move;

/// The first 32 moves of a path, at two bits each from the top, so that trails compare as their
/// letters do. Later moves are found again by a second, much smaller search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, bytemuck::Zeroable)]
pub(crate) struct PathPrefix(pub u64);

impl PathPrefix {
    const MOVES: u8 = 32;

    /// The trail of a path of `depth` moves, with one more.
    #[inline]
    pub fn then(self, depth: u8, step: Move) -> PathPrefix {
        PathPrefix(self.0 | ((step as u64) << 62).unbounded_shr(2 * u32::from(depth)))
    }

    /// The moves that the trail holds of a path of `length`.
    pub fn moves(self, length: u8) -> Vec<Move> {
        let at = |depth: u8| Move::from_bits((self.0 >> (62 - 2 * depth)) as usize);
        (0..length.min(PathPrefix::MOVES)).map(at).collect()
    }
}
