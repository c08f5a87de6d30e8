//! The states in CLOSED, in an open-addressed table of 8 bytes a slot. In textbook mode it also has
//! those in OPEN.
//!
//! Doubling a whole table would hold two copies at once. So the table is in shards of at most one
//! huge page, and a full shard splits alone (extendible hashing, Fagin and others 1979).

use bytemuck::{Pod, Zeroable};

use super::allocate;
use crate::{
    puzzle::Move,
    runtime::{Arena, HUGE_PAGE, Lease, Reason},
};

const FIRST_SLOTS: usize = 512;
const MOST_SLOTS: usize = HUGE_PAGE / size_of::<StateRecord>();

/// A packed board without its first cell, which the others imply. That cell's bits hold the move
/// that reached the board (bits 0 and 1), bit 1 of its g (bit 2) and a closed flag (bit 3).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct StateRecord(u64);

impl StateRecord {
    pub const VACANT: StateRecord = StateRecord(0);

    #[inline]
    pub fn open(board: u64, g: u8, arrival: Move) -> StateRecord {
        StateRecord(board & !15 | u64::from(g & 2) << 1 | arrival as u64)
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
    shards: Vec<StateShard>,
    /// The index in `shards` for each value of a hash's low bits. The length is a power of two.
    directory: Vec<u32>,
}

struct StateShard {
    slots: Arena<StateRecord>,
    /// How many more states the shard can take before it must grow.
    room: usize,
    /// How many low hash bits all the shard's states have in common.
    depth: u32,
}

/// A packed board with its hash, whose low bits choose a shard and whose high bits choose a slot.
#[derive(Clone, Copy)]
pub(super) struct Key {
    board: u64,
    hash: u64,
}

impl Key {
    /// The key of a packed board or of its [`StateRecord`]: the hash ignores the low four bits.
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

impl StateShard {
    fn new(slots: usize, depth: u32, lease: &mut Lease) -> Result<StateShard, Reason> {
        // A load factor of 0.7 keeps probe runs short, and a state under 23 bytes after a split.
        Ok(StateShard { slots: allocate(slots, lease)?, room: slots * 7 / 10, depth })
    }

    /// The record for `key`, or the vacant slot where it would go, which is then counted as taken.
    #[inline(always)]
    fn slot(&mut self, key: Key) -> &mut StateRecord {
        let slots = &mut *self.slots;
        let mut at = key.home(slots.len());
        while slots[at] != StateRecord::VACANT && (slots[at].0 ^ key.board) >> 4 != 0 {
            at = (at + 1) & (slots.len() - 1);
        }
        self.room = self.room.saturating_sub(usize::from(slots[at] == StateRecord::VACANT));
        &mut slots[at]
    }
}

impl States {
    #[inline]
    fn index(&self, key: Key) -> usize {
        self.directory[key.hash as usize & (self.directory.len() - 1)] as usize
    }

    /// The address of the first slot that a lookup of `key` reads, for prefetching.
    #[inline]
    pub fn address(&self, key: Key) -> *const StateRecord {
        let slots = &*self.shards[self.index(key)].slots;
        slots.as_ptr().wrapping_add(key.home(slots.len()))
    }

    /// The record for `key`, which must already be in the table.
    #[inline(always)]
    pub fn get(&mut self, key: Key) -> &mut StateRecord {
        let index = self.index(key);
        self.shards[index].slot(key)
    }

    /// The record for `key`, or a vacant slot for it, which the caller must fill.
    #[inline(always)]
    pub fn find_or_make_room(
        &mut self,
        key: Key,
        lease: &mut Lease,
    ) -> Result<&mut StateRecord, Reason> {
        if self.shards.is_empty() || self.shards[self.index(key)].room == 0 {
            self.grow(key, lease)?;
        }
        Ok(self.get(key))
    }

    /// Makes room for `key`: doubles its shard, or splits the shard in two if it is at full size.
    #[cold]
    fn grow(&mut self, key: Key, lease: &mut Lease) -> Result<(), Reason> {
        if self.shards.is_empty() {
            self.shards = vec![StateShard::new(FIRST_SLOTS, 0, lease)?];
            self.directory = vec![0];
            return Ok(());
        }
        let index = self.index(key);
        let (slots, depth) = (self.shards[index].slots.len(), self.shards[index].depth);
        let replacement = if slots < MOST_SLOTS {
            StateShard::new(2 * slots, depth, lease)?
        } else {
            let low = StateShard::new(slots, depth + 1, lease)?;
            let high = StateShard::new(slots, depth + 1, lease)?;
            if self.directory.len() == 1 << depth {
                self.directory.extend_from_within(..);
            }
            for (bits, shard) in self.directory.iter_mut().enumerate() {
                if *shard as usize == index && bits >> depth & 1 == 1 {
                    *shard = self.shards.len() as u32;
                }
            }
            self.shards.push(high);
            low
        };
        let old = std::mem::replace(&mut self.shards[index], replacement);
        // Slots are vacant at random, so the records are gathered without a branch.
        for slots in old.slots.chunks(256) {
            let (mut records, mut count) = ([StateRecord::VACANT; 256], 0);
            for &record in slots {
                records[count % 256] = record;
                count += usize::from(record != StateRecord::VACANT);
            }
            records[..count].iter().for_each(|&record| *self.get(Key::new(record.0)) = record);
        }
        drop(old);
        lease.shrink_to(lease.bytes() - slots * size_of::<StateRecord>());
        Ok(())
    }
}
