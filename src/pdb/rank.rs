//! Ranking the permutations of a pattern's tiles.
//!
//! List the pattern's tiles in reading order, ignoring all others. A tile's *place* is its index in
//! that list. The *rank* of the order is the sum, over each inverted pair, of the factorial of the
//! larger tile's number. Tile `t` stands before 0 to `t` smaller tiles, so these counts are the
//! digits of a factorial-base number, and the ranks of `k` tiles are exactly `0..k!`.
//!
//! A horizontal move changes no order. A vertical move takes one tile past a few others, and
//! changes the rank by one [`passing_term`] for each.

use crate::runtime::sync::Lazy;

pub(super) const FACTORIALS: [usize; 9] = [1, 1, 2, 6, 24, 120, 720, 5040, 40320];

/// What the rank gains when `tile`, standing just before `other`, moves to just after it.
#[inline]
pub(crate) fn passing_term(tile: usize, other: usize) -> i16 {
    let term = FACTORIALS[tile.max(other) & 7] as i16;
    term * (other as i16 - tile as i16).signum()
}

/// A permutation of up to eight tiles, at four bits each with the first lowest, and its rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Order {
    tiles: u32,
    pub rank: u16,
}

impl Order {
    /// The permutation of `count` tiles whose rank is `rank`.
    pub fn unrank(count: usize, rank: usize) -> Order {
        let mut tiles = 0;
        for (tile, factorial) in FACTORIALS.iter().enumerate().take(count) {
            let smaller_after = rank / factorial % (tile + 1);
            tiles = insert(tiles, tile - smaller_after, tile as u32);
        }
        Order { tiles, rank: rank as u16 }
    }

    /// The tile at index `place` of the permutation.
    #[inline]
    pub fn at(self, place: usize) -> usize {
        (self.tiles >> (4 * place) & 15) as usize
    }

    /// The permutation after the tile at index `from` has moved to index `to`.
    #[inline]
    pub fn moved(self, from: usize, to: usize) -> Order {
        let at = |place| self.at(place);
        let gain = |places: std::ops::Range<usize>| -> i16 {
            places.map(|place| passing_term(at(from), at(place))).sum()
        };
        let change = if from < to { gain(from + 1..to + 1) } else { -gain(to..from) };
        let before = (1 << (4 * from)) - 1;
        let others = self.tiles & before | self.tiles >> 4 & !before;
        let tiles = insert(others, to, at(from) as u32);
        Order { tiles, rank: self.rank.wrapping_add_signed(change) }
    }
}

/// The most tiles in a pattern whose ranks [`RANK_AFTER_MOVE`] holds.
pub(crate) const MOST_PATTERN_TILES: usize = 6;

/// The new rank after a tile moves from place `from` to place `to`, at `36 * rank + 6 * from + to`.
/// It also serves patterns of under six tiles, which rank as if the missing tiles came last.
pub(crate) static RANK_AFTER_MOVE: Lazy<Vec<u16>> = Lazy::new(|| {
    let count = MOST_PATTERN_TILES;
    let orders = (0..FACTORIALS[count]).map(|rank| Order::unrank(count, rank));
    let moved =
        |order: Order| (0..count * count).map(move |at| order.moved(at / count, at % count));
    orders.flat_map(moved).map(|order| order.rank).collect()
});

fn insert(tiles: u32, place: usize, tile: u32) -> u32 {
    let before = (1 << (4 * place)) - 1;
    tiles & before | tile << (4 * place) | (tiles & !before) << 4
}

/// The index in reading order of the tile in `cell`, among the tiles in `occupied`.
#[inline]
pub(crate) fn place(occupied: u32, cell: usize) -> usize {
    (occupied & ((1 << cell) - 1)).count_ones() as usize
}

/// What each smaller tile that stands after tile `number` adds to the rank.
#[inline]
pub(crate) fn factorial(number: u8) -> u16 {
    FACTORIALS[usize::from(number & 7)] as u16
}
