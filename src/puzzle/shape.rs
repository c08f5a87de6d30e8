//! The grid that the tiles slide on.

use std::{fmt, str::FromStr};

use super::{BoardError, Move, MoveSet};

/// A width and a height, each at least 2, with at most 16 cells in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shape {
    width: u8,
    height: u8,
}

impl Shape {
    /// The 15-puzzle.
    pub const FIFTEEN: Shape = Shape { width: 4, height: 4 };
    /// A board is one `u64` at four bits a cell.
    pub const MAX_CELLS: usize = 16;

    /// The shape that is `width` cells across and `height` down.
    pub fn new(width: usize, height: usize) -> Result<Shape, BoardError> {
        if width < 2 || height < 2 || width.saturating_mul(height) > Self::MAX_CELLS {
            return Err(BoardError::UnsupportedShape { width, height });
        }
        Ok(Shape { width: width as u8, height: height as u8 })
    }

    /// Every supported shape.
    pub fn all() -> impl Iterator<Item = Shape> {
        (2..=8).flat_map(|width| (2..=8).filter_map(move |height| Shape::new(width, height).ok()))
    }

    /// Cells in a row.
    pub fn width(self) -> usize {
        self.width.into()
    }

    /// Cells in a column.
    pub fn height(self) -> usize {
        self.height.into()
    }

    /// Cells in all, the blank's included.
    #[inline]
    pub fn cells(self) -> usize {
        self.width() * self.height()
    }

    /// The row and the column of `cell`.
    pub fn place(self, cell: usize) -> (usize, usize) {
        (cell / self.width(), cell % self.width())
    }

    /// The cell next to `cell` in a direction, unless that is off the board.
    pub fn neighbour(self, cell: usize, direction: Move) -> Option<usize> {
        self.moves(cell)
            .contains(direction)
            .then(|| cell.wrapping_add_signed(self.step(direction).into()))
    }

    /// The directions in which `cell` has a neighbour.
    #[inline]
    pub(crate) fn moves(self, cell: usize) -> MoveSet {
        let (row, column) = (cell as u8 / self.width, cell as u8 % self.width);
        let (down, right) = (u8::from(row + 1 < self.height), u8::from(column + 1 < self.width));
        MoveSet(down | u8::from(column > 0) << 1 | right << 2 | u8::from(row > 0) << 3)
    }

    /// The Manhattan distance between two cells.
    pub fn distance(self, a: usize, b: usize) -> usize {
        let (a, b) = (self.place(a), self.place(b));
        a.0.abs_diff(b.0) + a.1.abs_diff(b.1)
    }

    /// What a step in a direction adds to a cell's number.
    #[inline]
    pub(crate) fn step(self, direction: Move) -> i8 {
        let width = self.width as i8;
        [width, -1, 1, -width][direction as usize]
    }

    pub(crate) fn transposed(self) -> Shape {
        Shape { width: self.height, height: self.width }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Shape {
    type Err = BoardError;

    /// Reads `WxH`, such as `4x3`.
    fn from_str(text: &str) -> Result<Shape, BoardError> {
        let side = |side: &str| side.trim().parse().map_err(|_| BoardError::BadSize);
        let (width, height) = text.split_once(['x', 'X', '×']).ok_or(BoardError::BadSize)?;
        Shape::new(side(width)?, side(height)?)
    }
}
