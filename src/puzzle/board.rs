//! A board, packed into a `u64` and valid by construction.

use std::fmt;

use super::{Move, MoveSet, Shape};

/// An arrangement of the tiles of a shape. It holds each tile once, and one blank.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Board {
    /// Cell `c` is bits `4c..4c + 4`.
    packed: u64,
    shape: Shape,
    blank: u8,
}

/// Why some tiles are not a board.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum BoardError {
    #[error("a size is written as width x height, such as 4x3")]
    BadSize,
    #[error("a {width}x{height} board is not supported: boards go from 2x2 up to 16 cells")]
    UnsupportedShape { width: usize, height: usize },
    #[error("a {shape} board has {} cells, not {found}", shape.cells())]
    WrongCount { shape: Shape, found: usize },
    #[error("a {shape} board has no tile {tile}, and {} is missing", name(*missing))]
    OutOfRange { shape: Shape, tile: u32, missing: u32 },
    #[error("{}{} appears twice and {} is missing", if *tile > 0 { "tile " } else { "" }, name(*tile), name(*missing))]
    Duplicate { tile: u32, missing: u32 },
    #[error("the board is {board} but the goal is {goal}")]
    GoalShape { board: Shape, goal: Shape },
}

fn name(tile: u32) -> String {
    if tile == 0 { "the blank".into() } else { tile.to_string() }
}

impl Board {
    /// The board with these tiles in reading order, 0 being the blank.
    pub fn new(shape: Shape, tiles: &[u32]) -> Result<Board, BoardError> {
        if tiles.len() != shape.cells() {
            return Err(BoardError::WrongCount { shape, found: tiles.len() });
        }
        let missing = || (0..).find(|tile| !tiles.contains(tile)).unwrap_or_default();
        let mut seen = 0u16;
        for &tile in tiles {
            if tile as usize >= shape.cells() {
                return Err(BoardError::OutOfRange { shape, tile, missing: missing() });
            }
            if seen >> tile & 1 == 1 {
                return Err(BoardError::Duplicate { tile, missing: missing() });
            }
            seen |= 1 << tile;
        }
        Ok(Board::from_fn(shape, |cell| tiles[cell] as u8))
    }

    /// The board with `tile(cell)` in each cell. The caller vouches for a permutation.
    pub(crate) fn from_fn(shape: Shape, tile: impl Fn(usize) -> u8) -> Board {
        let cells = (0..shape.cells()).map(|cell| u64::from(tile(cell)) << (4 * cell));
        Board::from_packed(shape, cells.sum())
    }

    /// The inverse of [`Board::packed`].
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

    /// The board after a move, unless the blank would leave it.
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
        let from = self.blank.wrapping_add_signed(self.shape.step(step));
        let tile = u64::from(self.tile(from.into()));
        let packed = self.packed ^ tile << (4 * from) ^ tile << (4 * self.blank);
        Board { packed, shape: self.shape, blank: from }
    }

    /// Whether any moves lead to `other`.
    ///
    /// A move swaps two cells and takes the blank one step. So the permutation between the boards
    /// must have the parity of the distance between their blanks, and that is also enough
    /// (Johnson and Story 1879).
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

/// Writes rows with slashes between them: `1 2 3/4 5 0`.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::with_capacity(48);
        for (cell, tile) in self.tiles().enumerate() {
            if cell > 0 {
                text.push(if cell % self.shape.width() == 0 { '/' } else { ' ' });
            }
            if tile >= 10 {
                text.push('1');
            }
            text.push(char::from(b'0' + tile % 10));
        }
        f.pad(&text)
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
