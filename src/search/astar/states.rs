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
    /// How many more states it takes before it must grow.
    room: usize,
    /// How many low bits of the hash its states have in common.
    depth: u32,
}

/// A board with its hash. The low bits choose a shard, and the high ones a slot.
#[derive(Clone, Copy)]
pub(super) struct Key {
    board: u64,
    hash: u64,
}

impl Key {
    /// The key of a board or of its record.
    #[inline]
    pub fn new(board: u64) -> Key {
        let product = u128::from(board >> 4) * 0x9e37_79b9_7f4a_7c15;
        let hash = ((product >> 64) as u64 ^ product as u64).wrapping_mul(0xd6e8_feb8_6659_fd93);
        Key { board, hash: hash.rotate_left(24) }
    }

    #[inline]
    pub fn home(self, slots: usize) -> usize {
        (self.hash >> 40) as usize & (slots - 1)
    }
}

impl Shard {
    fn new(slots: usize, depth: u32, lease: &mut Lease) -> Result<Shard, Full> {
        // Seven tenths keeps runs of full slots short, and a state under 23 bytes after a split.
        Ok(Shard { slots: allocate(slots, lease)?, room: slots * 7 / 10, depth })
    }

    /// The board's record, or the vacant slot where it would go, which is then counted as taken.
    #[inline(always)]
    fn slot(&mut self, key: Key) -> &mut Record {
        let slots = &mut *self.slots;
        let mut at = key.home(slots.len());
        while slots[at] != Record::VACANT && (slots[at].0 ^ key.board) >> 4 != 0 {
            at = (at + 1) & (slots.len() - 1);
        }
        self.room = self.room.saturating_sub(usize::from(slots[at] == Record::VACANT));
        &mut slots[at]
    }
}

impl States {
    #[inline]
    fn index(&self, key: Key) -> usize {
        self.directory[key.hash as usize & (self.directory.len() - 1)] as usize
    }

    /// Where a search for the board's record would start.
    #[inline]
    pub fn address(&self, key: Key) -> *const Record {
        let slots = &*self.shards[self.index(key)].slots;
        slots.as_ptr().wrapping_add(key.home(slots.len()))
    }

    /// The record of a board that has one.
    #[inline(always)]
    pub fn get(&mut self, key: Key) -> &mut Record {
        let index = self.index(key);
        self.shards[index].slot(key)
    }

    /// The board's record, or a vacant slot for it, which the caller must fill.
    #[inline(always)]
    pub fn find_or_make_room(&mut self, key: Key, lease: &mut Lease) -> Result<&mut Record, Full> {
        if self.shards.is_empty() || self.shards[self.index(key)].room == 0 {
            self.grow(key, lease)?;
        }
        Ok(self.get(key))
    }

    /// Doubles the key's shard if it is small, or else splits it in two.
    #[cold]
    fn grow(&mut self, key: Key, lease: &mut Lease) -> Result<(), Full> {
        if self.shards.is_empty() {
            (self.shards, self.directory) = (vec![Shard::new(FIRST_SLOTS, 0, lease)?], vec![0]);
            return Ok(());
        }
        let index = self.index(key);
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
            *self.get(Key::new(record.0)) = record;
        }
        drop(old);
        lease.shrink_to(lease.bytes() - slots * size_of::<Record>());
        Ok(())
    }
}
