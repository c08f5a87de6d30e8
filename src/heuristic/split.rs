//! Mapping any goal of up to 16 cells to the form that the tables were built for.
//!
//! A *split* is a partition under a symmetry that puts the goal's blank in the top-left quadrant.
//! The split *by rows* only flips the board, and the split *by columns* also transposes it. Tiles
//! get *labels* such that each pattern's are consecutive, in the goal's reading order. Only the
//! labels depend on more of the goal than the blank's cell.

use std::{array::from_fn, sync::Arc};

use crate::{
    pdb::{Entry, Partition, Pattern, Probe, Table, factorial, passing_term},
    puzzle::{Move, Symmetry, ones},
};

/// The most patterns in a split.
pub(super) const PATTERNS: usize = 3;
/// The label of the blank, which is in no pattern.
const BLANK: u8 = 15;

/// The index of a pattern in a split. As an enum, it indexes arrays without a bounds check.
#[derive(Clone, Copy, Default)]
pub(crate) enum PatternIndex {
    #[default]
    First,
    Second,
    Third,
}

/// A precomputed move from one cell of the blank, in a split's cell numbering.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub(super) struct SplitMove {
    /// The cell that the tile leaves, which becomes the blank's.
    pub from: u8,
    /// The mask of the tile's old and new cells.
    pub cells: u16,
    /// The bit offset in `SplitState::order` of the earlier of the move's two cells.
    pub shift: u8,
    /// Whether the tile moves to a later cell.
    pub forward: bool,
}

/// The two oriented partitions, by rows and by columns, for goals with the blank in a given cell.
pub(crate) struct Splits(pub [Split; 2]);

/// A partition of up to 16 cells under one symmetry, with lookup tables for making moves in it.
pub(crate) struct Split {
    pub tables: Vec<Arc<Table>>,
    /// `tables`, with the last repeated to fill the array.
    padded: [Arc<Table>; PATTERNS],
    /// The board's width after the symmetry.
    pub(super) width: usize,
    /// The split's cell for each cell of the board. `sources` is the inverse.
    pub(super) cells: [u8; 16],
    pub(super) sources: [u8; 16],
    /// The change in the blank's cell number that each move causes.
    pub(super) steps: [isize; 4],
    pub(super) slides: [[SplitMove; 4]; 16],
    /// The label of the tile whose goal is each cell.
    pub(super) labels: [u8; 16],

    /// The pattern that each label belongs to.
    pub(super) parts: [PatternIndex; 16],
    /// The change in rank as one label passes another, indexed by direction (backwards, forwards)
    /// and the two labels. It is 0 if their patterns differ.
    pub(super) terms: [[[i16; 16]; 16]; 2],
    /// For each label, a 1 in its pattern's 16-bit field.
    pub(super) units: [u64; 16],
    /// For each label, the factorial of its number in its pattern, in the pattern's 16-bit field.
    pub(super) weights: [u64; 16],
    /// For each label, a 1 in the nibble of each larger label of the same pattern.
    pub(super) larger: [u64; 16],
}

impl Splits {
    /// Builds both splits for a goal's `blank`. `tables` must cover its [`Partition::patterns`].
    pub fn new(partition: Partition, blank: usize, tables: &[Arc<Table>]) -> Splits {
        let table = |pattern| tables.iter().find(|table| table.pattern == pattern).cloned();
        let symmetries = partition.symmetries(partition.shape, blank);
        Splits([symmetries[0], symmetries[1]].map(|symmetry| {
            let patterns = partition.pattern_sets(symmetry.shape(), symmetry.cell(blank)).remove(0);
            let tables: Option<_> = patterns.into_iter().map(table).collect();
            Split::new(symmetry, tables.expect("each pattern has its table"))
        }))
    }
}

impl Split {
    fn new(symmetry: Symmetry, tables: Vec<Arc<Table>>) -> Split {
        assert!(tables.len() <= PATTERNS);
        let shape = symmetry.shape();
        let slide = |to: usize, step: Move| {
            let from = shape.neighbour(to, symmetry.direction(step))?;
            Some(SplitMove {
                from: from as u8,
                cells: 1 << from | 1 << to,
                shift: 4 * from.min(to) as u8,
                forward: from < to,
            })
        };
        let mut split = Split {
            padded: from_fn(|part| tables[part.min(tables.len() - 1)].clone()),
            tables: tables.clone(),
            width: shape.width(),
            cells: from_fn(|cell| symmetry.cell(cell % shape.cells()) as u8),
            steps: Move::ALL.map(|step| shape.step(symmetry.direction(step))),
            slides: from_fn(|to| {
                Move::ALL.map(|step| slide(to % shape.cells(), step).unwrap_or_default())
            }),
            sources: [0; 16],
            labels: [BLANK; 16],
            parts: Default::default(),
            terms: Default::default(),
            units: [0; 16],
            weights: [0; 16],
            larger: [0; 16],
        };
        for source in 0..shape.cells() {
            split.sources[usize::from(split.cells[source])] = source as u8;
        }
        let mut first = 0;
        let parts = [PatternIndex::First, PatternIndex::Second, PatternIndex::Third];
        for (part, table) in parts.into_iter().zip(tables) {
            split.label(part, table.pattern, first);
            first += table.pattern.tiles();
        }
        split
    }

    /// Gives the tiles of `pattern` the labels from `first` on, and fills the per-label tables.
    fn label(&mut self, part: PatternIndex, pattern: Pattern, first: usize) {
        for (number, cell) in ones(pattern.cells).enumerate() {
            let label = first + number;
            self.labels[cell] = label as u8;
            self.parts[label] = part;
            self.units[label] = 1 << (16 * part as usize);
            self.weights[label] = self.units[label] * u64::from(factorial(number as u8));
            self.larger[label] =
                (label + 1..first + pattern.tiles()).map(|other| 1 << (4 * other)).sum();
            for other in 0..pattern.tiles() {
                self.terms[0][label][first + other] = -passing_term(number, other);
                self.terms[1][label][first + other] = passing_term(number, other);
            }
        }
    }

    #[inline(always)]
    pub(super) fn probe(&self, part: PatternIndex, entry: Entry) -> Probe<'_> {
        let table = &self.padded[part as usize];
        let cohort = table.cohorts().small_number(entry.occupied as u16, entry.blank.into());
        table.probe_at(entry.rank.into(), cohort)
    }
}
