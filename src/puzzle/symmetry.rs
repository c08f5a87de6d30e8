//! Flips and transpositions of the grid, which preserve all distances.

use super::{Board, Move, Shape};

/// A symmetry of the grid: an optional transposition, followed by optional flips.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Symmetry {
    from: Shape,
    transpose: bool,
    flip_rows: bool,
    flip_columns: bool,
}

impl Symmetry {
    pub fn new(from: Shape, transpose: bool, flip_rows: bool, flip_columns: bool) -> Symmetry {
        Symmetry { from, transpose, flip_rows, flip_columns }
    }

    /// All eight symmetries of the shape `from`, the identity first.
    pub fn all(from: Shape) -> impl Iterator<Item = Symmetry> + Clone {
        (0..8).map(move |bits| Symmetry::new(from, bits & 4 != 0, bits & 2 != 0, bits & 1 != 0))
    }

    /// The symmetry that takes `cell` into the top-left quadrant.
    pub fn towards_origin(from: Shape, cell: usize, transpose: bool) -> Symmetry {
        let plain = Symmetry::new(from, transpose, false, false);
        let to = plain.shape();
        let (row, column) = to.place(plain.cell(cell));
        Symmetry {
            flip_rows: 2 * row >= to.height(),
            flip_columns: 2 * column >= to.width(),
            ..plain
        }
    }

    /// The grid's shape after the symmetry is applied.
    pub fn shape(self) -> Shape {
        if self.transpose { self.from.transposed() } else { self.from }
    }

    pub fn cell(self, cell: usize) -> usize {
        let to = self.shape();
        let (row, column) = self.from.place(cell);
        let (row, column) = if self.transpose { (column, row) } else { (row, column) };
        let row = if self.flip_rows { to.height() - 1 - row } else { row };
        let column = if self.flip_columns { to.width() - 1 - column } else { column };
        row * to.width() + column
    }

    /// The cell that the symmetry takes to `cell`.
    pub fn source(self, cell: usize) -> usize {
        let flipped_back = Symmetry { from: self.shape(), transpose: false, ..self }.cell(cell);
        Symmetry::new(self.shape(), self.transpose, false, false).cell(flipped_back)
    }

    pub fn direction(self, step: Move) -> Move {
        // Transposing swaps Down with Right, and Left with Up.
        let step = if self.transpose { Move::from_bits(step as usize ^ 2) } else { step };
        let flipped = if step.is_vertical() { self.flip_rows } else { self.flip_columns };
        if flipped { step.opposite() } else { step }
    }
}

impl Board {
    /// Maps each first move to its mirror image, if this board is symmetric about a diagonal
    /// through the blank of `goal`. Mirrored first moves then lead to equally short solutions.
    pub(crate) fn mirrored_moves(self, goal: Board) -> Option<[Move; 4]> {
        let shape = self.shape();
        let homes = goal.homes();
        let home = |cell| usize::from(homes[usize::from(self.tile(cell))]);
        let diagonals = [false, true].map(|flip| Symmetry::new(shape, true, flip, flip));
        let is_fixed_by = |mirror: &Symmetry| {
            mirror.shape() == shape
                && mirror.cell(goal.blank()) == goal.blank()
                && (0..shape.cells()).all(|cell| home(mirror.cell(cell)) == mirror.cell(home(cell)))
        };
        let mirror = diagonals.into_iter().find(is_fixed_by)?;
        Some(Move::ALL.map(|step| mirror.direction(step)))
    }
}
