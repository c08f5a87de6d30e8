//! Numbering the ways in which a pattern can occupy the board.
//!
//! A *cohort* is a set of occupied cells together with the connected region of free cells that
//! holds the blank. The blank moves about its region for free, so nothing finer matters. Each size
//! of pattern is numbered from 0.

use super::{SIX, geometry::Geometry};
use crate::puzzle::{Shape, ones};

/// Where in one of [`Cohorts::words`] the number of its first cohort is.
pub(crate) const COHORT_SHIFT: u32 = 16;
/// How many cells are in the low part of a [`Directory`]'s sets, and how many in the high part.
pub(crate) const LOW_CELLS: u32 = 13;
pub(crate) const HIGH_CELLS: u32 = 12;
/// How many cells' regions are in each word of a [`Directory`]'s record, at three bits each.
pub(crate) const CELLS_IN_WORD: usize = 10;

/// For each size, each cohort's occupied cells and the lowest cell of its region.
type Members = [Vec<(u32, u8)>; 9];

/// The cohorts of one shape, for some sizes of pattern.
pub(crate) struct Cohorts {
    pub shape: Shape,
    /// Up to 16 cells, a word for each set of occupied cells and each half of the cells: a cohort's
    /// number in the top 16 bits, and below that two bits a cell to add to it. No eight cells in a
    /// row touch more than four regions. This is small enough to stay in the cache, as a plain
    /// array is not.
    words: Box<[u32; 2 << 16]>,
    /// Above 16 cells, there are too many sets for that.
    directory: Option<Directory>,
    members: Members,
}

/// The cohorts of up to six tiles on up to 25 cells, found by way of a number for their set.
pub(crate) struct Directory {
    /// A set's number is the sum of its low cells' entry here, and its size and high cells' there.
    pub low: Box<[u16; 1 << LOW_CELLS]>,
    pub high: Box<[u32; (SIX + 1) << HIGH_CELLS]>,
    /// For each set, three words with each cell's region, and then the first region's cohort.
    pub records: Vec<[u32; 4]>,
}

impl Cohorts {
    pub fn new(shape: Shape, sizes: &[usize]) -> Cohorts {
        let (words, members) = (bytemuck::zeroed_box(), Members::default());
        let mut cohorts = Cohorts { shape, words, directory: None, members };
        if shape.is_packable() {
            cohorts.fill_words(sizes);
        } else {
            cohorts.directory = Some(Directory::new(shape, sizes, &mut cohorts.members));
        }
        cohorts
    }

    /// Cohorts with the same number of tiles in each row are numbered together. A horizontal move
    /// then usually lands in the cache line that its parent has just read.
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
            // The regions that touch each half must be numbered consecutively.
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

    /// How many cohorts of so many tiles a shape has, found without numbering them.
    pub fn count_for(shape: Shape, tiles: usize) -> usize {
        let geometry = Geometry::new(shape);
        geometry.sets(tiles).map(|set| geometry.regions(set).count()).sum()
    }

    /// The memory that a shape's cohorts take, at most.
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

    /// The same, for a shape that is known to have up to 16 cells.
    #[inline]
    pub fn small_number(&self, occupied: u16, blank: usize) -> usize {
        let word = self.words[2 * usize::from(occupied) + blank / 8 % 2];
        ((word >> COHORT_SHIFT) + (word >> (blank % 8 * 2) & 3)) as usize
    }

    /// The words that [`Cohorts::small_number`] reads.
    pub fn words(&self) -> &[u32; 2 << 16] {
        &self.words
    }

    pub fn directory(&self) -> Option<&Directory> {
        self.directory.as_ref()
    }

    /// How many cohorts have so many tiles.
    pub fn count(&self, tiles: usize) -> usize {
        self.members[tiles].len()
    }

    pub(super) fn members(&self, tiles: usize) -> &[(u32, u8)] {
        &self.members[tiles]
    }
}

impl Directory {
    /// Sets are numbered in increasing order, so those with the same high cells are together.
    fn new(shape: Shape, sizes: &[usize], members: &mut Members) -> Directory {
        let (geometry, mut counts) = (Geometry::new(shape), [0; LOW_CELLS as usize + 1]);
        let low = Box::new(std::array::from_fn(|cells| {
            counts[cells.count_ones() as usize] += 1;
            counts[cells.count_ones() as usize] - 1
        }));
        let mut directory = Directory { low, high: bytemuck::zeroed_box(), records: Vec::new() };
        for (size, set) in
            sizes.iter().flat_map(|&size| geometry.sets(size).map(move |it| (size, it)))
        {
            let (low, high) = Directory::parts(set, size);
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

    /// The cohort of a set of so many cells.
    #[inline]
    pub fn number(&self, occupied: u32, size: usize, blank: usize) -> usize {
        let (low, high) = Directory::parts(occupied, size);
        let record = &self.records[self.high[high] as usize + usize::from(self.low[low])];
        (record[3] + (record[blank / CELLS_IN_WORD % 4] >> (blank % CELLS_IN_WORD * 3) & 7))
            as usize
    }
}
