//! Numbering the ways in which a pattern can occupy the board.
//!
//! A *cohort* is a set of occupied cells together with the connected region of free cells that
//! holds the blank. The blank moves about its region for free, so nothing finer matters.
//!
//! Cohorts with the same number of tiles in each row are numbered together. A horizontal move then
//! usually lands in the cache line that its parent has just read.

use super::geometry::Geometry;
use crate::puzzle::{Shape, ones};

/// Where in a word of [`Cohorts`] the number of its first cohort is.
pub(crate) const COHORT_SHIFT: u32 = 16;

/// The cohorts of one shape, for some sizes of pattern. Each size is numbered from 0.
pub(crate) struct Cohorts {
    pub shape: Shape,
    /// A word for each set of occupied cells and each half of the cells: a cohort's number in the
    /// top 16 bits, and below that two bits a cell to add to it. No eight cells in a row touch more
    /// than four regions. This is small enough to stay in the cache, as a plain array is not.
    words: Box<[u32; 2 << 16]>,
    /// For each size, each cohort's occupied cells and the lowest cell of its region.
    members: [Vec<(u16, u8)>; 9],
}

impl Cohorts {
    pub fn new(shape: Shape, sizes: &[usize]) -> Cohorts {
        let geometry = Geometry::new(shape);
        let all = ((1u32 << shape.cells()) - 1) as u16;
        let row_counts = |set: u16| {
            let rows = (0..shape.height()).map(|row| set >> (row * shape.width()));
            rows.fold(0, |key, row| key << 4 | (row & ((1 << shape.width()) - 1)).count_ones())
        };
        let wanted = |set: &u16| sizes.contains(&(set.count_ones() as usize));
        let mut sets: Vec<_> = (0..=all).filter(wanted).map(|set| (row_counts(set), set)).collect();
        sets.sort_unstable();

        let mut words: Box<[u32; 2 << 16]> = bytemuck::zeroed_box();
        let mut members: [Vec<_>; 9] = Default::default();
        let mut regions = Vec::new();
        for (_, set) in sets {
            regions.extend(geometry.regions(set));
            // The regions that touch each half must be numbered consecutively.
            regions.sort_by_key(|&region| (region & 0xff == 0, region > 0xff));
            let members = &mut members[set.count_ones() as usize];
            let mut firsts = [None; 2];
            for region in regions.drain(..) {
                for cell in ones(region) {
                    let first = *firsts[cell / 8].get_or_insert(members.len());
                    let word = first << COHORT_SHIFT | (members.len() - first) << (cell % 8 * 2);
                    words[2 * usize::from(set) + cell / 8] |=
                        u32::try_from(word).expect("no shape has 65,536 cohorts of one size");
                }
                members.push((set, region.trailing_zeros() as u8));
            }
        }
        Cohorts { shape, words, members }
    }

    /// How many cohorts of so many tiles a shape has, found without numbering them.
    pub fn count_for(shape: Shape, tiles: usize) -> usize {
        let (geometry, all) = (Geometry::new(shape), ((1u32 << shape.cells()) - 1) as u16);
        let sets = (0..=all).filter(|set| set.count_ones() as usize == tiles);
        sets.map(|set| geometry.regions(set).count()).sum()
    }

    /// The memory that a shape's cohorts take, at most.
    pub const BYTES: usize = 1 << 20;

    #[inline]
    pub fn number(&self, occupied: u16, blank: usize) -> usize {
        let word = self.words[2 * usize::from(occupied) + blank / 8 % 2];
        ((word >> COHORT_SHIFT) + (word >> (blank % 8 * 2) & 3)) as usize
    }

    /// The words that [`Cohorts::number`] reads.
    #[cfg(target_arch = "x86_64")]
    pub fn words(&self) -> &[u32; 2 << 16] {
        &self.words
    }

    /// How many cohorts have so many tiles.
    pub fn count(&self, tiles: usize) -> usize {
        self.members[tiles].len()
    }

    pub(super) fn members(&self, tiles: usize) -> &[(u16, u8)] {
        &self.members[tiles]
    }
}
