//! The heuristic of six-tile tables: the larger of two sums, each of up to four patterns' values.
//!
//! An *oriented partition* is a partition applied to the board under one symmetry. For each of two,
//! a node keeps which pattern is in each cell, and each pattern's rank, so it needs no board. A
//! move reads the pattern from the tile's cell, and looks up the new rank in [`RANK_AFTER_MOVE`].

use std::{array::from_fn, sync::Arc};

use super::Incremental;
use crate::{
    pdb::{
        self, CohortDirectory, Entry, MOST_PATTERN_TILES, Partition, Probe, RANK_AFTER_MOVE, Table,
        place,
    },
    puzzle::{Move, Puzzle, Shape, Symmetry, ones},
};

/// One partition's tables, applied to a puzzle's board under one symmetry.
pub(crate) struct OrientedPartition {
    /// The puzzle's shape, which may be the transpose of the tables' shape.
    shape: Shape,
    /// Each pattern's table. With fewer than four patterns, the last table is repeated.
    pub tables: [Arc<Table>; 4],
    /// The change in the blank's cell number that each move causes, after the symmetry.
    pub steps: [isize; 4],
    /// The state of the puzzle's start board.
    pub start: PartitionState,
}

/// A board's state in one [`OrientedPartition`]. The vector kernel uses the same four words.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PartitionState {
    /// Two bit planes: the low and the high bit of the pattern number in each cell, 0 for the
    /// blank. The blank's cell number is at the top of the first word.
    pub bits: [u32; 2],
    /// Two patterns per word, each as its rank above its value modulo 4. The sum of all four values
    /// is at the top of the first word.
    pub patterns: [u32; 2],
}

impl PartitionState {
    pub const BLANK_SHIFT: u32 = 27;
    pub const PATTERN_BITS: u32 = 12;
    pub const TOTAL_SHIFT: u32 = 24;

    pub fn total(self) -> u8 {
        (self.patterns[0] >> PartitionState::TOTAL_SHIFT) as u8
    }
}

/// Two oriented partitions of a puzzle. The vector kernel reads their tables without bounds checks.
pub(crate) struct PartitionPair {
    shape: Shape,
    partitions: [Arc<OrientedPartition>; 2],
    reordered: &'static [u16],
}

impl OrientedPartition {
    /// Every oriented partition for `puzzle`, or `None` if a table is missing or damaged.
    pub fn all(
        puzzle: &Puzzle,
        partition: Partition,
        tables: &[Arc<Table>],
    ) -> Option<Vec<Arc<Self>>> {
        let (blank, mut partitions) = (puzzle.completed_goal().blank(), Vec::new());
        for symmetry in partition.symmetries(puzzle.shape(), blank) {
            for patterns in partition.pattern_sets(symmetry.shape(), symmetry.cell(blank)) {
                let table = |pattern| tables.iter().find(|table| table.pattern == pattern).cloned();
                let tables: Vec<_> = patterns.into_iter().map(table).collect::<Option<_>>()?;
                partitions.push(Arc::new(OrientedPartition::new(puzzle, symmetry, &tables)?));
            }
        }
        Some(partitions)
    }

    fn new(puzzle: &Puzzle, symmetry: Symmetry, tables: &[Arc<Table>]) -> Option<Self> {
        let (board, goal) = (puzzle.board(), puzzle.completed_goal());
        // `cells` maps each goal cell to its tile's current cell, both after the symmetry.
        let (places, mut cells) = (board.homes(), [0; 32]);
        for (home, tile) in goal.tiles().enumerate() {
            cells[symmetry.cell(home)] = symmetry.cell(places[tile]);
        }
        let blank = symmetry.cell(board.blank());
        let entry = |table: &Table| {
            let tiles: Vec<_> = ones(table.pattern.cells).map(|home| cells[home]).collect();
            Entry::new(&tiles, blank)
        };
        let values = pdb::values(tables.iter().map(|table| (&**table, entry(table))))?;
        // Saturating is safe: a sum that overflows a byte is above any bound that is searched.
        let total = values.iter().copied().fold(0, u8::saturating_add);
        let mut start = PartitionState {
            bits: [(blank as u32) << PartitionState::BLANK_SHIFT, 0],
            patterns: [u32::from(total) << PartitionState::TOTAL_SHIFT, 0],
        };
        for (number, (entry, value)) in (0..).zip(tables.iter().map(|it| entry(it)).zip(values)) {
            start.bits[0] |= entry.occupied * (number & 1);
            start.bits[1] |= entry.occupied * (number >> 1);
            let both = u32::from(entry.rank) << 2 | u32::from(value & 3);
            start.patterns[number as usize / 2] |=
                both << (number % 2 * PartitionState::PATTERN_BITS);
        }
        Some(OrientedPartition {
            shape: puzzle.shape(),
            tables: from_fn(|number| tables[number.min(tables.len() - 1)].clone()),
            steps: Move::ALL.map(|step| symmetry.shape().step(symmetry.direction(step))),
            start,
        })
    }
}

impl PartitionPair {
    /// Pairs two oriented partitions, which must be of the same puzzle.
    pub fn new(partitions: [Arc<OrientedPartition>; 2]) -> PartitionPair {
        let shape = partitions[0].shape;
        assert_eq!(shape, partitions[1].shape);
        let cohorts = partitions[0].tables[0].cohorts();
        let fits = |table: &Arc<Table>| {
            std::ptr::eq(table.cohorts(), cohorts) && table.pattern.tiles() <= MOST_PATTERN_TILES
        };
        assert!(partitions.iter().all(|it| it.tables.iter().all(fits)));
        assert!(cohorts.directory().is_some());
        PartitionPair { shape, partitions, reordered: &RANK_AFTER_MOVE }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn partitions(&self) -> [&OrientedPartition; 2] {
        [&self.partitions[0], &self.partitions[1]]
    }

    #[inline]
    pub fn directory(&self) -> &CohortDirectory {
        self.partitions[0].tables[0].cohorts().directory().expect("`new` checks that it exists")
    }
}

impl Incremental for PartitionPair {
    type State = [PartitionState; 2];
    /// The bit to read, the index of its oriented partition, and the number of its pattern.
    type Probe<'a> = (Probe<'a>, u8, u8);
    const STAGES: usize = 2;

    #[inline(always)]
    fn begin(&self, stage: usize, state: &mut [PartitionState; 2], step: Move) -> Self::Probe<'_> {
        let (partition, PartitionState { bits, patterns }) =
            (&*self.partitions[stage], &mut state[stage]);
        let to = (bits[0] >> PartitionState::BLANK_SHIFT) as usize;
        let from = to.wrapping_add_signed(partition.steps[step as usize]);
        let [low, high] = bits.map(|bits| (bits >> from & 1).wrapping_neg());
        let (number, both) = (low & 1 | high & 2, 1 << from | 1 << to);
        let tiles = ((1 << self.shape.cells()) - 1) ^ 1 << to;
        let before = !(bits[0] ^ low) & !(bits[1] ^ high) & tiles;
        *bits = [
            bits[0] ^ both & low ^ ((from ^ to) as u32) << PartitionState::BLANK_SHIFT,
            bits[1] ^ both & high,
        ];

        let word = &mut patterns[number as usize / 2];
        let shift = number % 2 * PartitionState::PATTERN_BITS + 2;
        let (old, after) = (*word >> shift & 1023, before ^ both);
        let rank = self.reordered[(old as usize * MOST_PATTERN_TILES + place(before, from))
            * MOST_PATTERN_TILES
            + place(after, to)];
        *word ^= (old ^ u32::from(rank)) << shift;
        let table = &partition.tables[number as usize];
        let cohort = self.directory().number(after, table.pattern.tiles(), from);
        (table.probe_at(rank.into(), cohort), stage as u8, number as u8)
    }

    #[inline(always)]
    fn prefetch((probe, ..): Self::Probe<'_>) {
        probe.prefetch();
    }

    #[inline(always)]
    fn finish(
        &self,
        state: &mut [PartitionState; 2],
        (probe, stage, number): Self::Probe<'_>,
    ) -> u8 {
        let state = &mut state[usize::from(stage & 1)];
        let shift = u32::from(number & 1) * PartitionState::PATTERN_BITS;
        let word = &mut state.patterns[usize::from(number >> 1 & 1)];
        let old = *word >> shift & 3;
        let new = u32::from(probe.read()) << 1 | !old & 1;
        *word ^= (old ^ new) << shift;
        let change = 2u32.wrapping_sub(new.wrapping_sub(old) & 3);
        state.patterns[0] = state.patterns[0].wrapping_add(change << PartitionState::TOTAL_SHIFT);
        state.total()
    }

    fn estimate(&self, [first, second]: &[PartitionState; 2]) -> u8 {
        first.total().max(second.total())
    }
}
