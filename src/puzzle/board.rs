//! A board, packed into a `u64` and valid by construction.

use std::fmt;

use super::{BoardError, Grid, Move, MoveSet, Shape};

/// A board of up to 16 cells, packed for the searches. Each tile appears exactly once, and there is
/// one blank. For larger boards, use [`Grid`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Board {
    /// The tiles, with cell `c` in bits `4c..4c + 4`.
    packed: u64,
    shape: Shape,
    blank: u8,
}

impl Board {
    /// The board with these tiles in reading order, 0 being the blank.
    pub fn new(shape: Shape, tiles: &[u32]) -> Result<Board, BoardError> {
        Board::try_from(&Grid::new(shape, tiles)?)
    }

    /// The board with `tile(cell)` in each cell. The caller must ensure that this is a permutation.
    pub(crate) fn from_fn(shape: Shape, tile: impl Fn(usize) -> u8) -> Board {
        let cells = (0..shape.cells()).map(|cell| u64::from(tile(cell)) << (4 * cell));
        Board::from_packed(shape, cells.sum())
    }

    /// The board whose tiles are `packed` at four bits a cell: the inverse of [`Board::packed`].
    #[inline]
    pub(crate) fn from_packed(shape: Shape, packed: u64) -> Board {
        const LOW_BITS: u64 = 0x1111_1111_1111_1111;
        let filled = packed | packed >> 1 | packed >> 2 | packed >> 3;
        Board { packed, shape, blank: ((!filled & LOW_BITS).trailing_zeros() / 4) as u8 }
    }

    /// The tiles at four bits a cell, with cell 0 lowest.
    #[inline]
    pub fn packed(self) -> u64 {
        self.packed
    }

    /// The board's shape.
    #[inline]
    pub fn shape(self) -> Shape {
        self.shape
    }

    /// The blank's cell.
    #[inline]
    pub fn blank(self) -> usize {
        self.blank.into()
    }

    /// The tile in `cell`.
    #[inline]
    pub fn tile(self, cell: usize) -> u8 {
        (self.packed >> (4 * cell) & 15) as u8
    }

    /// The tiles in reading order.
    pub fn tiles(self) -> impl Iterator<Item = u8> {
        (0..self.shape.cells()).map(move |cell| self.tile(cell))
    }

    /// The cell of each tile, indexed by tile.
    pub(crate) fn homes(self) -> [u8; 16] {
        let mut homes = [0; 16];
        for (cell, tile) in self.tiles().enumerate() {
            homes[usize::from(tile)] = cell as u8;
        }
        homes
    }

    /// The moves that keep the blank on the board.
    #[inline]
    pub fn moves(self) -> MoveSet {
        self.shape.moves(self.blank())
    }

    /// The board after `step`, or `None` if the blank would leave the board.
    pub fn after(self, step: Move) -> Option<Board> {
        self.shape.neighbour(self.blank(), step).map(|_| self.slide(step))
    }

    /// The board after all of `moves`, or the index of the first illegal one.
    pub fn replay(self, moves: &[Move]) -> Result<Board, usize> {
        moves.iter().enumerate().try_fold(self, |board, (at, &step)| board.after(step).ok_or(at))
    }

    /// The board after a move that is known to be legal.
    #[inline]
    pub(crate) fn slide(self, step: Move) -> Board {
        let from = self.blank.wrapping_add_signed(self.shape.step(step) as i8);
        let tile = u64::from(self.tile(from.into()));
        let packed = self.packed ^ tile << (4 * from) ^ tile << (4 * self.blank);
        Board { packed, shape: self.shape, blank: from }
    }

    /// Whether some sequence of moves leads to `other`, by the parity test of [`Grid::can_reach`].
    pub fn can_reach(self, other: Board) -> bool {
        let homes = other.homes();
        let (mut seen, mut inversions) = (0u32, 0);
        for home in self.tiles().map(|tile| homes[usize::from(tile)]) {
            inversions += (seen >> home).count_ones() as usize;
            seen |= 1 << home;
        }
        self.shape == other.shape
            && inversions % 2 == self.shape.distance(self.blank(), other.blank()) % 2
    }
}

impl From<Board> for Grid {
    fn from(board: Board) -> Grid {
        Grid::from_fn(board.shape, |cell| board.tile(cell).into())
    }
}

impl TryFrom<&Grid> for Board {
    type Error = BoardError;

    fn try_from(grid: &Grid) -> Result<Board, BoardError> {
        Ok(Board::from_fn(grid.shape().packable()?, |cell| grid.tile(cell) as u8))
    }
}

/// Writes rows with slashes between them: `1 2 3/4 5 0`.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&Grid::from(*self), f)
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
