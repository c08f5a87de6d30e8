//! Numbering the ways in which a pattern can occupy the board.
//!
//! A *cohort* is a set of occupied cells together with the *region* that holds the blank: a
//! connected group of free cells. Moves within a region cost nothing, so the blank's exact cell
//! does not matter. The cohorts of each pattern size are numbered from 0.

use super::{MOST_PATTERN_TILES, geometry::Geometry};
use crate::puzzle::{Shape, ones};

/// The bit position of the base cohort number in each of [`Cohorts::words`].
pub(crate) const COHORT_SHIFT: u32 = 16;
/// A [`CohortDirectory`] splits a set into this many low cells and [`HIGH_CELLS`] high ones.
pub(crate) const LOW_CELLS: u32 = 13;
pub(crate) const HIGH_CELLS: u32 = 12;
/// How many cells' three-bit region numbers fit in one word of a [`CohortDirectory`] record.
pub(crate) const CELLS_IN_WORD: usize = 10;

/// For each pattern size, each cohort's occupied cells and the lowest cell of its blank's region.
type Members = [Vec<(u32, u8)>; 9];

/// The numbering of one shape's cohorts (occupied cells and blank region), for some pattern sizes.
pub(crate) struct Cohorts {
    pub shape: Shape,
    /// The lookup table for shapes of up to 16 cells: a word for each set of occupied cells and
    /// each half of the board. The top 16 bits are a base cohort number, and two bits per blank
    /// cell add to it, as eight consecutive cells touch at most four regions. Unlike a plain array
    /// by set and blank, this is small enough to stay in the CPU cache.
    words: Box<[u32; 2 << 16]>,
    /// The lookup for six-tile partitions. Above 16 cells there are too many sets for `words`.
    directory: Option<CohortDirectory>,
    members: Members,
}

/// Finds the cohort of up to six tiles on up to 25 cells, by first numbering their set of cells.
pub(crate) struct CohortDirectory {
    /// A set's index in `records` is `low[its low cells] + high[its size and high cells]`.
    pub low: Box<[u16; 1 << LOW_CELLS]>,
    pub high: Box<[u32; (MOST_PATTERN_TILES + 1) << HIGH_CELLS]>,
    /// A record for each set of occupied cells. Its first three `u32`s give each free cell's region
    /// number, at three bits a cell. A cohort's number is the fourth plus the blank's region number.
    pub records: Vec<[u32; 4]>,
}

impl Cohorts {
    pub fn new(shape: Shape, sizes: &[usize]) -> Cohorts {
        if !shape.is_packable() {
            return Cohorts::with_directory(shape, sizes);
        }
        let (words, members) = (bytemuck::zeroed_box(), Members::default());
        let mut cohorts = Cohorts { shape, words, directory: None, members };
        cohorts.fill_words(sizes);
        cohorts
    }

    /// Cohorts that are looked up in a [`CohortDirectory`], however small the `shape` is.
    pub fn with_directory(shape: Shape, sizes: &[usize]) -> Cohorts {
        let mut members = Members::default();
        let directory = Some(CohortDirectory::new(shape, sizes, &mut members));
        Cohorts { shape, words: bytemuck::zeroed_box(), directory, members }
    }

    /// Fills `words` and `members`. Cohorts with equal tile counts in each row are adjacent, so a
    /// horizontal move usually lands in the cache line that its parent has just read.
    fn fill_words(&mut self, sizes: &[usize]) {
        let (shape, geometry) = (self.shape, Geometry::new(self.shape));
        let row_counts = |set: u32| {
            let rows = (0..shape.height()).map(|row| set >> (row * shape.width()));
            rows.fold(0, |key, row| key << 4 | (row & ((1 << shape.width()) - 1)).count_ones())
        };
        let sets = sizes.iter().flat_map(|&size| geometry.sets(size));
        let mut sets: Vec<_> = sets.map(|set| (row_counts(set), set)).collect();
        sets.sort_unstable();

        let mut regions = Vec::new();
        for (_, set) in sets {
            regions.extend(geometry.regions(set));
            // The regions that touch each half of the board must be numbered consecutively.
            regions.sort_by_key(|&region| (region & 0xff == 0, region > 0xff));
            let members = &mut self.members[set.count_ones() as usize];
            let mut firsts = [None; 2];
            for region in regions.drain(..) {
                for cell in ones(region) {
                    let first = *firsts[cell / 8].get_or_insert(members.len());
                    let word = first << COHORT_SHIFT | (members.len() - first) << (cell % 8 * 2);
                    self.words[2 * set as usize + cell / 8] |=
                        u32::try_from(word).expect("no shape has 65,536 cohorts of one size");
                }
                members.push((set, region.trailing_zeros() as u8));
            }
        }
    }

    /// Counts the cohorts of `tiles` tiles on `shape`, without numbering them.
    pub fn count_for(shape: Shape, tiles: usize) -> usize {
        let geometry = Geometry::new(shape);
        geometry.sets(tiles).map(|set| geometry.regions(set).count()).sum()
    }

    /// An upper bound on the memory that the [`Cohorts`] of `shape` take.
    pub fn bytes(shape: Shape) -> usize {
        if shape.is_packable() { 1 << 20 } else { 10 << 20 }
    }

    #[inline]
    pub fn number(&self, occupied: u32, blank: usize) -> usize {
        match &self.directory {
            Some(directory) => directory.number(occupied, occupied.count_ones() as usize, blank),
            None => self.small_number(occupied as u16, blank),
        }
    }

    /// A faster [`Cohorts::number`], for a shape that is known to have at most 16 cells.
    #[inline]
    pub fn small_number(&self, occupied: u16, blank: usize) -> usize {
        let word = self.words[2 * usize::from(occupied) + blank / 8 % 2];
        ((word >> COHORT_SHIFT) + (word >> (blank % 8 * 2) & 3)) as usize
    }

    /// The lookup table behind [`Cohorts::small_number`], for the vector kernel to read.
    pub fn words(&self) -> &[u32; 2 << 16] {
        &self.words
    }

    pub fn directory(&self) -> Option<&CohortDirectory> {
        self.directory.as_ref()
    }

    /// The number of cohorts with `tiles` occupied cells.
    pub fn count(&self, tiles: usize) -> usize {
        self.members[tiles].len()
    }

    pub(super) fn members(&self, tiles: usize) -> &[(u32, u8)] {
        &self.members[tiles]
    }
}

impl CohortDirectory {
    /// Numbers each size's sets in increasing order, so sets with equal high cells are adjacent.
    fn new(shape: Shape, sizes: &[usize], members: &mut Members) -> CohortDirectory {
        let (geometry, mut counts) = (Geometry::new(shape), [0; LOW_CELLS as usize + 1]);
        let low = Box::new(std::array::from_fn(|cells| {
            counts[cells.count_ones() as usize] += 1;
            counts[cells.count_ones() as usize] - 1
        }));
        let mut directory =
            CohortDirectory { low, high: bytemuck::zeroed_box(), records: Vec::new() };
        for set in sizes.iter().flat_map(|&size| geometry.sets(size)) {
            let size = set.count_ones() as usize;
            let (low, high) = CohortDirectory::parts(set, size);
            directory.high[high] = directory.records.len() as u32 - u32::from(directory.low[low]);
            let mut record = [0, 0, 0, members[size].len() as u32];
            for (number, region) in (0..).zip(geometry.regions(set)) {
                assert!(number < 8, "six tiles leave at most eight regions");
                for cell in ones(region) {
                    record[cell / CELLS_IN_WORD] |= number << (cell % CELLS_IN_WORD * 3);
                }
                members[size].push((set, region.trailing_zeros() as u8));
            }
            directory.records.push(record);
        }
        directory
    }

    #[inline]
    fn parts(set: u32, size: usize) -> (usize, usize) {
        (set as usize % (1 << LOW_CELLS), size << HIGH_CELLS | set as usize >> LOW_CELLS)
    }

    /// The number of the cohort with the `size` cells of `occupied` and the blank in cell `blank`.
    #[inline]
    pub fn number(&self, occupied: u32, size: usize, blank: usize) -> usize {
        let (low, high) = CohortDirectory::parts(occupied, size);
        let record = &self.records[self.high[high] as usize + usize::from(self.low[low])];
        (record[3] + (record[blank / CELLS_IN_WORD % 4] >> (blank % CELLS_IN_WORD * 3) & 7))
            as usize
    }
}
