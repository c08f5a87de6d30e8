//! Every state that A* has reached, in an open-addressed table of 8 bytes a slot.
//!
//! Doubling a whole table would hold the old and the new at once. So the table is in shards of at
//! most one huge page, and a full shard splits alone (extendible hashing, Fagin and others 1979).

use bytemuck::{Pod, Zeroable};

use super::{Full, allocate};
use crate::{
    puzzle::Move,
    runtime::{Arena, HUGE_PAGE, Lease},
};

const FIRST_SLOTS: usize = 512;
const MOST_SLOTS: usize = HUGE_PAGE / size_of::<Record>();

/// A board less its first cell, which the other cells imply. In that cell's place are the move
/// that reached it (bits 0 and 1), bit 1 of its depth (bit 2) and whether it is closed (bit 3).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Record(u64);

impl Record {
    pub const VACANT: Record = Record(0);

    #[inline]
    pub fn open(board: u64, g: u8, arrival: Move) -> Record {
        Record(board & !15 | u64::from(g & 2) << 1 | arrival as u64)
    }

    pub fn arrival(self) -> Move {
        Move::from_bits(self.0 as usize)
    }

    pub fn could_have_depth(self, g: u8) -> bool {
        self.0 & 4 == u64::from(g & 2) << 1
    }

    pub fn is_closed(self) -> bool {
        self.0 & 8 != 0
    }

    pub fn close(&mut self) {
        self.0 |= 8;
    }
}

#[derive(Default)]
pub(super) struct States {
    shards: Vec<Shard>,
    /// The shard for each value of the hash's low bits. Its length is a power of two.
    directory: Vec<u32>,
}

struct Shard {
    slots: Arena<Record>,
    len: usize,
    /// How many low bits of the hash its states have in common.
    depth: u32,
}

/// Hashes a board or its record.
#[inline]
fn hash(board: u64) -> u64 {
    let product = u128::from(board >> 4) * 0x9e37_79b9_7f4a_7c15;
    ((product >> 64) as u64 ^ product as u64).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(24)
}

impl Shard {
    fn new(slots: usize, depth: u32, lease: &mut Lease) -> Result<Shard, Full> {
        Ok(Shard { slots: allocate(slots, lease)?, len: 0, depth })
    }

    #[inline]
    fn home(&self, board: u64) -> usize {
        (hash(board) >> 40) as usize & (self.slots.len() - 1)
    }

    /// The board's record, or the vacant slot where it would go.
    #[inline]
    fn slot(&mut self, board: u64) -> &mut Record {
        let mut at = self.home(board);
        let slots = &mut *self.slots;
        while slots[at] != Record::VACANT && (slots[at].0 ^ board) >> 4 != 0 {
            at = (at + 1) & (slots.len() - 1);
        }
        &mut slots[at]
    }
}

impl States {
    #[inline]
    fn index(&self, board: u64) -> usize {
        self.directory[hash(board) as usize & (self.directory.len() - 1)] as usize
    }

    /// Where a search for the board's record would start.
    #[inline]
    pub fn address(&self, board: u64) -> *const Record {
        let shard = &self.shards[self.index(board)];
        &shard.slots[shard.home(board)]
    }

    /// The record of a board that has one.
    #[inline(always)]
    pub fn get(&mut self, board: u64) -> &mut Record {
        let index = self.index(board);
        self.shards[index].slot(board)
    }

    /// The board's record, or a vacant slot for it. Filling that must be counted.
    #[inline]
    pub fn find_or_make_room(
        &mut self,
        board: u64,
        lease: &mut Lease,
    ) -> Result<&mut Record, Full> {
        if self.shards.is_empty() {
            (self.shards, self.directory) = (vec![Shard::new(FIRST_SLOTS, 0, lease)?], vec![0]);
        }
        let index = self.index(board);
        if 5 * self.shards[index].len >= 4 * self.shards[index].slots.len() {
            self.grow(index, lease)?;
        }
        Ok(self.get(board))
    }

    #[inline]
    pub fn count_insertion(&mut self, board: u64) {
        let index = self.index(board);
        self.shards[index].len += 1;
    }

    /// Doubles a small shard, or splits a large one in two.
    #[cold]
    fn grow(&mut self, index: usize, lease: &mut Lease) -> Result<(), Full> {
        let (slots, depth) = (self.shards[index].slots.len(), self.shards[index].depth);
        let replacement = if slots < MOST_SLOTS {
            Shard::new(2 * slots, depth, lease)?
        } else {
            let halves =
                (Shard::new(slots, depth + 1, lease)?, Shard::new(slots, depth + 1, lease)?);
            if self.directory.len() == 1 << depth {
                self.directory.extend_from_within(..);
            }
            for (bits, shard) in self.directory.iter_mut().enumerate() {
                if *shard as usize == index && bits >> depth & 1 == 1 {
                    *shard = self.shards.len() as u32;
                }
            }
            self.shards.push(halves.1);
            halves.0
        };
        let old = std::mem::replace(&mut self.shards[index], replacement);
        for &record in old.slots.iter().filter(|&&record| record != Record::VACANT) {
            *self.get(record.0) = record;
            self.count_insertion(record.0);
        }
        drop(old);
        lease.shrink(slots * size_of::<Record>());
        Ok(())
    }
}
