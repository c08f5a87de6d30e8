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
    /// Indexed by [`Cohorts::key`].
    numbers: Arena<u16>,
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

        let mut numbers = Arena::new(Cohorts::bytes(shape) / size_of::<u16>())?;
        let mut members: [Vec<_>; 9] = Default::default();
        for (_, set) in sets {
            let members = &mut members[set.count_ones() as usize];
            let mut free = all & !set;
            while let Some(blank) = ones(free).next() {
                let region = grid.region(set, blank);
                for cell in ones(region) {
                    numbers[Cohorts::key(set, cell)] = members.len() as u16;
                }
                members.push((set, blank as u8));
                free &= !region;
            }
        }
        Ok(Cohorts { numbers, members })
    }

    /// The size of the lookup array.
    pub fn bytes(shape: Shape) -> usize {
        (16 << shape.cells()) * size_of::<u16>()
    }

    #[inline]
    pub fn key(occupied: u16, blank: usize) -> usize {
        usize::from(occupied) << 4 | blank
    }

    #[inline]
    pub fn numbers(&self) -> &[u16] {
        &self.numbers
    }

    pub(super) fn members(&self, tiles: usize) -> &[(u16, u8)] {
        &self.members[tiles]
    }
}
