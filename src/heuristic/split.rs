//! How any goal is brought to the form that the tables were built for.
//!
//! A *split* flips the board so that the goal's blank is in the top-left quadrant, and divides the
//! tiles into patterns by rows. The second split transposes the board first, so it divides by
//! columns. Tiles are relabelled so that each pattern's are consecutive, in the goal's reading
//! order. Only that relabelling depends on more of the goal than where its blank is.

use std::sync::Arc;

use crate::{
    pdb::{Pattern, Table, passing_term},
    puzzle::{Move, Shape, Symmetry, ones},
};

/// The most patterns in a split.
pub(super) const PATTERNS: usize = 3;

/// The split by rows and the split by columns, for goals with the blank in one cell.
pub(crate) struct Splits(pub [Split; 2]);

pub(crate) struct Split {
    /// The shape after transposition.
    pub(super) shape: Shape,
    /// Where each cell of the board goes.
    pub(super) cells: [u8; 16],
    /// What each move adds to the blank's cell.
    pub steps: [i8; 4],
    pub tables: Vec<Arc<Table>>,
    /// The label of the tile whose goal is each cell of the board.
    pub(super) labels: [u8; 16],
    /// Each label's pattern, and its number within that.
    pub(super) members: [(u8, u8); 16],
    /// What a rank gains when one label passes another; 0 if their patterns differ.
    pub(super) terms: [[i16; 16]; 16],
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
            let mut label_at = [0; 16];
            let mut members = [(0, 0); 16];
            let tiles = (0..).zip(&patterns).flat_map(|(part, pattern)| {
                (0..).zip(ones(pattern.cells)).map(move |(number, cell)| (cell, (part, number)))
            });
            for (label, (cell, member)) in tiles.enumerate() {
                (label_at[cell], members[label]) = (label as u8, member);
            }
            let cells = std::array::from_fn(|cell| symmetry.cell(cell % shape.cells()) as u8);
            let term = |a: (u8, u8), b: (u8, u8)| {
                if a.0 == b.0 { passing_term(a.1.into(), b.1.into()) } else { 0 }
            };
            Split {
                shape: symmetry.shape(),
                cells,
                steps: Move::ALL.map(|step| symmetry.shape().step(symmetry.direction(step))),
                tables: patterns.into_iter().map(table).collect(),
                labels: cells.map(|cell| label_at[usize::from(cell)]),
                members,
                terms: members.map(|a| members.map(|b| term(a, b))),
            }
        }))
    }
}

fn partition(shape: Shape, blank: usize, transpose: bool) -> (Symmetry, Vec<Pattern>) {
    let symmetry = Symmetry::towards_origin(shape, blank, transpose);
    (symmetry, Pattern::partition(symmetry.shape(), symmetry.cell(blank)))
}
