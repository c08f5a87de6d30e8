//! A board's width and height, and the geometry of its cells.

use std::{fmt, str::FromStr};

use super::{BoardError, Move, MoveSet};

/// A width and a height, each at least 2 and at most 128, with at most 4096 cells in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shape {
    width: u8,
    height: u8,
}

impl Shape {
    /// The 15-puzzle.
    pub const FIFTEEN: Shape = Shape { width: 4, height: 4 };
    /// The most cells in a [`Grid`](super::Grid).
    pub const MAX_CELLS: usize = 4096;
    /// The most cells in a row or a column.
    pub const MAX_SIDE: usize = 128;

    /// The shape that is `width` cells across and `height` down.
    pub fn new(width: usize, height: usize) -> Result<Shape, BoardError> {
        let fits = |side| (2..=Self::MAX_SIDE).contains(&side);
        if !fits(width) || !fits(height) || width * height > Self::MAX_CELLS {
            return Err(BoardError::UnsupportedShape { width, height });
        }
        Ok(Shape { width: width as u8, height: height as u8 })
    }

    /// An unchecked [`Shape::new`], for sides that are known to be valid.
    pub(crate) const fn known(width: u8, height: u8) -> Shape {
        Shape { width, height }
    }

    /// Every shape that a [`Board`](super::Board) can have.
    pub fn all() -> impl Iterator<Item = Shape> {
        let with_width = |width| (2..=8).flat_map(move |height| Shape::new(width, height));
        (2..=8).flat_map(with_width).flat_map(Shape::packable)
    }

    /// This shape, if its cells fit a [`Board`](super::Board) at four bits each.
    pub(crate) fn packable(self) -> Result<Shape, BoardError> {
        self.is_packable().then_some(self).ok_or(BoardError::NotPackable(self))
    }

    pub(crate) fn is_packable(self) -> bool {
        self.cells() <= 16
    }

    /// Whether the shape is so small that its tables stay in cache and a solve takes microseconds.
    pub(crate) fn is_tiny(self) -> bool {
        self.cells() <= 9
    }

    /// An upper bound on the moves needed to solve any board by placing its tiles one by one.
    pub(crate) fn most_moves(self) -> usize {
        self.cells() * (4 * (self.width() + self.height()) + 16)
    }

    /// The number of cells in a row.
    pub fn width(self) -> usize {
        self.width.into()
    }

    /// The number of cells in a column.
    pub fn height(self) -> usize {
        self.height.into()
    }

    /// The number of cells, including the blank's.
    #[inline]
    pub fn cells(self) -> usize {
        self.width() * self.height()
    }

    /// The row and the column of `cell`.
    pub fn place(self, cell: usize) -> (usize, usize) {
        (cell / self.width(), cell % self.width())
    }

    /// The cell next to `cell` in `direction`, or `None` if that is off the board.
    pub fn neighbour(self, cell: usize, direction: Move) -> Option<usize> {
        self.moves(cell).contains(direction).then(|| cell.wrapping_add_signed(self.step(direction)))
    }

    /// The directions in which `cell` has a neighbour.
    #[inline]
    pub(crate) fn moves(self, cell: usize) -> MoveSet {
        let (width, height) = (u16::from(self.width), u16::from(self.height));
        let (row, column) = (cell as u16 / width, cell as u16 % width);
        let (down, right) = (u8::from(row + 1 < height), u8::from(column + 1 < width));
        MoveSet(down | u8::from(column > 0) << 1 | right << 2 | u8::from(row > 0) << 3)
    }

    /// The Manhattan distance between two cells.
    pub fn distance(self, a: usize, b: usize) -> usize {
        let (a, b) = (self.place(a), self.place(b));
        a.0.abs_diff(b.0) + a.1.abs_diff(b.1)
    }

    /// The change in a cell's index from one step in `direction`.
    #[inline]
    pub(crate) fn step(self, direction: Move) -> isize {
        let width = isize::from(self.width);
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
