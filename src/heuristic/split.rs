//! How any goal is brought to the form that the tables were built for.
//!
//! A *split* flips the board so that the goal's blank is in the top-left quadrant, and divides the
//! tiles into patterns by rows. The second split transposes the board first, so it divides by
//! columns. Tiles are relabelled so that each pattern's are consecutive, in the goal's reading
//! order. Only that relabelling depends on more of the goal than where its blank is.

use std::sync::Arc;

use crate::{
    pdb::{Pattern, Table, factorial, passing_term},
    puzzle::{Move, Shape, Symmetry, ones},
};

/// The most patterns in a split.
pub(super) const PATTERNS: usize = 3;

/// The label of the blank, which is in no pattern.
const BLANK: u8 = 15;

/// The split by rows and the split by columns, for goals with the blank in one cell.
pub(crate) struct Splits(pub [Split; 2]);

pub(crate) struct Split {
    /// The shape after transposition.
    pub(super) shape: Shape,
    /// Where each cell of the board goes.
    pub(super) cells: [u8; 16],
    /// Where each cell of the split comes from.
    pub(super) sources: [u8; 16],
    /// What each move adds to the blank's cell.
    pub steps: [i8; 4],
    pub tables: Vec<Arc<Table>>,
    /// The label of the tile whose goal is each cell of the board.
    pub(super) labels: [u8; 16],
    /// Each label's pattern.
    pub(super) parts: [u8; 16],
    pub(super) members: [Member; 16],
    /// What a rank gains when one label passes another; 0 if their patterns differ.
    pub(super) terms: [[i16; 16]; 16],
}

/// What a label adds to a view that is worked out from nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Member {
    /// 1 in its pattern's 16-bit field.
    pub unit: u64,
    /// The factorial of its number, in that field.
    pub weight: u64,
    /// 1 in the nibble of each larger label of its pattern.
    pub larger: u64,
}

impl Splits {
    /// The patterns whose tables the splits need, each once.
    pub fn patterns(shape: Shape, blank: usize) -> Vec<Pattern> {
        let mut patterns = partition(shape, blank, false).1;
        let by_columns = partition(shape, blank, true).1;
        patterns
            .extend(by_columns.into_iter().filter(|p| !patterns.contains(p)).collect::<Vec<_>>());
        patterns
    }

    /// The splits over the tables of [`Splits::patterns`].
    pub fn new(shape: Shape, blank: usize, tables: &[Arc<Table>]) -> Splits {
        let table = |pattern| {
            tables
                .iter()
                .find(|table| table.pattern == pattern)
                .expect("each pattern has its table")
                .clone()
        };
        Splits([false, true].map(|transpose| {
            let (symmetry, patterns) = partition(shape, blank, transpose);
            let cells = std::array::from_fn(|cell| symmetry.cell(cell % shape.cells()) as u8);
            let mut split = Split {
                shape: symmetry.shape(),
                cells,
                steps: Move::ALL.map(|step| symmetry.shape().step(symmetry.direction(step))),
                tables: patterns.iter().copied().map(table).collect(),
                sources: [0; 16],
                labels: [BLANK; 16],
                parts: [0; 16],
                members: [Member::default(); 16],
                terms: [[0; 16]; 16],
            };
            for (source, &cell) in (0..).zip(&cells[..shape.cells()]) {
                split.sources[usize::from(cell)] = source;
            }
            let mut first = 0;
            for (part, pattern) in patterns.into_iter().enumerate() {
                split.label(part, pattern, first);
                first += pattern.tiles();
            }
            split
        }))
    }
}

impl Split {
    /// Gives the tiles of a pattern the labels from `first` on.
    fn label(&mut self, part: usize, pattern: Pattern, first: usize) {
        for (number, cell) in ones(pattern.cells).enumerate() {
            let (label, unit) = (first + number, 1 << (16 * part));
            self.labels[usize::from(self.sources[cell])] = label as u8;
            self.parts[label] = part as u8;
            self.members[label] = Member {
                unit,
                weight: unit * u64::from(factorial(number as u8)),
                larger: (label + 1..first + pattern.tiles()).map(|other| 1 << (4 * other)).sum(),
            };
            for other in 0..pattern.tiles() {
                self.terms[label][first + other] = passing_term(number, other);
            }
        }
    }
}

fn partition(shape: Shape, blank: usize, transpose: bool) -> (Symmetry, Vec<Pattern>) {
    let symmetry = Symmetry::towards_origin(shape, blank, transpose);
    (symmetry, Pattern::partition(symmetry.shape(), symmetry.cell(blank)))
}
