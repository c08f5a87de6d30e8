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
pub(super) const LEG: usize = 32;

/// A node's last moves at two bits each, latest lowest, and the id of the segment before them.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct RecentMoves {
    moves: u128,
    leg: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct Leg {
    moves: u64,
    /// The previous segment's id: its index in a history times [`MOST_SHARDS`], plus its shard.
    earlier: u32,
}

/// The move segments that one shard of a beam has recorded.
pub(super) struct History {
    shard: usize,
    legs: Arena<Leg>,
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
        let mut moves: Vec<Move> = unpack(self.moves, level.min(LEG + level % LEG)).collect();
        let mut earlier = self.leg as usize;
        while moves.len() < level {
            let leg = histories[earlier % MOST_SHARDS].legs[earlier / MOST_SHARDS];
            moves.extend(unpack(leg.moves.into(), LEG));
            earlier = leg.earlier as usize;
        }
        moves.reverse();
        moves
    }
}

impl History {
    pub fn new(shard: usize, legs: Arena<Leg>) -> History {
        History { shard, legs, count: 0 }
    }

    /// At every 32nd `level`, stores the older half of each of `paths`. Returns `false` if full.
    pub fn record<'a>(
        &mut self,
        level: usize,
        trails: impl Iterator<Item = &'a mut RecentMoves>,
    ) -> bool {
        if level <= LEG || !level.is_multiple_of(LEG) {
            return true;
        }
        let mut known = HashMap::new();
        for trail in trails {
            let leg = Leg { moves: (trail.moves >> (2 * LEG)) as u64, earlier: trail.leg };
            let place = *known.entry(leg).or_insert(self.count);
            if place == self.count {
                let Some(free) = self.legs.get_mut(place) else { return false };
                (*free, self.count) = (leg, place + 1);
            }
            trail.leg = (place * MOST_SHARDS + self.shard) as u32;
        }
        true
    }
}
