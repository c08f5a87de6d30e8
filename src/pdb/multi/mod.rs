//! The pattern database for the multi-tile metric on 4x4.
//!
//! A multi-tile move shifts tiles of several patterns, so tables cannot be added, and the graph has
//! odd cycles, so one bit is not enough for an entry. This single table follows eight tiles, two of
//! which it does not tell apart, and stores in four bits the *band*, or range, of their distance.
//!
//! Optimal moves alternate between rows and columns. So the table's states are *classes*: the four
//! boards that differ by a slide along the blank's *line*, which is its row or else its column. A
//! class is that line's number, and the tiles' *places* (indices) when they are read line by line.
//! A *step* puts the blank on some crossing line, and reads along the other axis. A solution of `n`
//! moves goes through `n` classes, and so takes `n - 1` steps.
//!
//! An entry's distance is the number of steps from a row class to the goal's row class or column
//! class, whichever is nearer. The goal's blank is in the last cell.

mod generate;
mod numbering;
mod shuffle;

use bytes::Bytes;
pub(crate) use generate::{BUILD_BYTES, generate};
pub(crate) use numbering::{FOLLOWED, Numbering, small_group_mask};
pub(crate) use shuffle::{ByteShuffle, PortableShuffle, STEPS, Shuffle, flip};

/// The largest distance in each band but the last. Bands are narrowest where most entries lie.
const BAND_LIMITS: [u8; 15] = [7, 11, 14, 17, 19, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30];
/// The size of the multi-tile table, at four bits an entry.
pub(crate) const BYTES: usize = numbering::ENTRIES / 2;

/// The least distance that `entry` stands for. An entry counts the [`BAND_LIMITS`] not exceeded.
pub(crate) fn least_steps(entry: u8) -> u8 {
    BAND_LIMITS.iter().rev().nth(entry.into()).map_or(0, |limit| limit + 1)
}

#[derive(Clone)]
pub(crate) struct MultiTable(Bytes);

impl MultiTable {
    pub fn new(entries: Bytes) -> Option<MultiTable> {
        (entries.len() == BYTES).then_some(MultiTable(entries))
    }

    #[inline(always)]
    pub fn prefetch(&self, index: u32) {
        crate::runtime::prefetch(self.0.as_ptr().wrapping_add(index as usize / 2));
    }

    #[inline(always)]
    pub fn entry(&self, index: u32) -> u8 {
        self.0[index as usize / 2] >> (index % 2 * 4) & 15
    }
}
