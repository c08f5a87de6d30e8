//! The moves that lead to a beam's nodes.
//!
//! Each node carries its last 32 to 63 moves. Nearly all nodes agree on those before, so they are
//! kept once, as a tree of *legs*.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};

use crate::{puzzle::Move, runtime::Arena};

/// The most shards in a beam. A leg's number says which one holds it.
pub(super) const MOST_SHARDS: usize = 64;
/// The moves in a leg.
pub(super) const LEG: usize = 32;

/// A node's last moves, the latest lowest, and the leg before them.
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
    /// Its place in a history, times [`MOST_SHARDS`], plus that history's shard.
    earlier: u32,
}

/// The legs that one shard has recorded.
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

    /// All the moves to a node of this `level`.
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

    /// Takes the older half of the trails of a level, if they are full. Returns whether there was room.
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
