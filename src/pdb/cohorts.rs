//! Numbering the ways in which a pattern can occupy the board.
//!
//! A *cohort* is a set of occupied cells together with the connected region of free cells that
//! holds the blank. The blank moves about its region for free, so nothing finer matters.
//!
//! Cohorts with the same number of tiles in each row are numbered together. A horizontal move then
//! usually lands in the cache line that its parent has just read.

use std::io;

use super::pattern::Grid;
use crate::{
    puzzle::{Shape, ones},
    runtime::Arena,
};

/// The cohorts of one shape, for some sizes of pattern. Each size is numbered from 0.
pub(crate) struct Cohorts {
    /// For each set of occupied cells, its first cohort's number in the top 16 bits, and below that
    /// three bits a cell to say which of its regions the cell is in. Being small, this stays in the
    /// cache: a plain array by set and blank made the search 8% slower.
    sets: Arena<u64>,
    /// For each size, each cohort's occupied cells and the lowest cell of its region.
    members: [Vec<(u16, u8)>; 9],
}

impl Cohorts {
    pub fn new(shape: Shape, sizes: &[usize]) -> io::Result<Cohorts> {
        let grid = Grid::new(shape);
        let all = ((1u32 << shape.cells()) - 1) as u16;
        let row_counts = |set: u16| {
            let rows = (0..shape.height()).map(|row| set >> (row * shape.width()));
            rows.fold(0, |key, row| key << 4 | (row & ((1 << shape.width()) - 1)).count_ones())
        };
        let wanted = |set: &u16| sizes.contains(&(set.count_ones() as usize));
        let mut sets: Vec<_> = (0..=all).filter(wanted).map(|set| (row_counts(set), set)).collect();
        sets.sort_unstable();

        let mut words = Arena::new(1 << shape.cells())?;
        let mut members: [Vec<_>; 9] = Default::default();
        for (_, set) in sets {
            let members = &mut members[set.count_ones() as usize];
            let (mut free, first) = (all & !set, members.len());
            let word = &mut words[usize::from(set)];
            *word = (first as u64) << 48;
            while let Some(blank) = ones(free).next() {
                let region = grid.region(set, blank);
                for cell in ones(region) {
                    *word |= ((members.len() - first) as u64) << (3 * cell);
                }
                members.push((set, blank as u8));
                free &= !region;
            }
        }
        Ok(Cohorts { sets: words, members })
    }

    /// The memory that a shape's cohorts take, at most.
    pub fn bytes(shape: Shape) -> usize {
        (1 << shape.cells()) * 2 * size_of::<u64>()
    }

    #[inline]
    pub fn number(&self, occupied: u16, blank: usize) -> usize {
        Cohorts::number_in(self.sets[usize::from(occupied)], 3 * blank as u32) as usize
    }

    /// The cohort's number, from its set's word and three times the blank's cell.
    #[inline(always)]
    pub fn number_in(word: u64, place: u32) -> u32 {
        (word >> 48) as u32 + (word.wrapping_shr(place) as u32 & 7)
    }

    /// Each set's word.
    #[cfg(target_arch = "x86_64")]
    pub fn sets(&self) -> &[u64] {
        &self.sets
    }

    pub(super) fn members(&self, tiles: usize) -> &[(u16, u8)] {
        &self.members[tiles]
    }
}
