//! The moves that lead to a beam's nodes.
//!
//! Each node carries its last 32 to 63 moves. Nearly all nodes agree on the earlier moves, so those
//! are stored once, as a tree of 32-move *segments*.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};

use crate::{puzzle::Move, runtime::Arena};

/// The most shards in a beam. A segment's id encodes its shard modulo this number.
pub(super) const MOST_SHARDS: usize = 64;
/// The number of moves in a [`Segment`].
pub(super) const SEGMENT_LEN: usize = 32;

/// A node's last moves at two bits each, latest lowest, and the id of the segment before them.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct RecentMoves {
    moves: u128,
    segment: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct Segment {
    moves: u64,
    /// The previous segment's id: its index in a history times [`MOST_SHARDS`], plus its shard.
    earlier: u32,
}

/// The move segments that one shard of a beam has recorded.
pub(super) struct History {
    shard: usize,
    segments: Arena<Segment>,
    count: usize,
}

impl RecentMoves {
    #[inline]
    pub fn then(self, step: Move) -> RecentMoves {
        RecentMoves { moves: self.moves << 2 | step as u128, ..self }
    }

    /// The whole path from the root to this node, which is at depth `level`.
    pub fn moves(self, level: usize, histories: &[&History]) -> Vec<Move> {
        let unpack = |moves: u128, count| {
            (0..count).map(move |at| Move::from_bits((moves >> (2 * at)) as _))
        };
        let carried = level.min(SEGMENT_LEN + level % SEGMENT_LEN);
        let mut moves: Vec<Move> = unpack(self.moves, carried).collect();
        let mut earlier = self.segment as usize;
        while moves.len() < level {
            let segment = histories[earlier % MOST_SHARDS].segments[earlier / MOST_SHARDS];
            moves.extend(unpack(segment.moves.into(), SEGMENT_LEN));
            earlier = segment.earlier as usize;
        }
        moves.reverse();
        moves
    }
}

impl History {
    pub fn new(shard: usize, segments: Arena<Segment>) -> History {
        History { shard, segments, count: 0 }
    }

    /// At every 32nd `level`, stores the older half of each of `paths`. Returns `false` if full.
    pub fn record<'a>(
        &mut self,
        level: usize,
        paths: impl Iterator<Item = &'a mut RecentMoves>,
    ) -> bool {
        if level <= SEGMENT_LEN || !level.is_multiple_of(SEGMENT_LEN) {
            return true;
        }
        let mut known = HashMap::new();
        for recent in paths {
            let moves = (recent.moves >> (2 * SEGMENT_LEN)) as u64;
            let segment = Segment { moves, earlier: recent.segment };
            let place = *known.entry(segment).or_insert(self.count);
            if place == self.count {
                let Some(free) = self.segments.get_mut(place) else { return false };
                (*free, self.count) = (segment, place + 1);
            }
            recent.segment = (place * MOST_SHARDS + self.shard) as u32;
        }
        true
    }
}
