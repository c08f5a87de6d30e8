//! A board of any size, with one number a cell, and valid by construction.

use std::fmt;

use smallvec::{SmallVec, smallvec};

use super::{BoardError, Move, MoveSet, Shape};

/// A vector with one item per cell, which needs no heap allocation for up to 16 cells.
type PerCell<T> = SmallVec<[T; 16]>;

/// A board of any shape. Each tile appears exactly once, and there is one blank.
#[derive(PartialEq, Eq, Hash)]
pub struct Grid {
    tiles: PerCell<u16>,
    shape: Shape,
    blank: u16,
}

impl Grid {
    /// The grid with these tiles in reading order, 0 being the blank.
    pub fn new(shape: Shape, tiles: &[u32]) -> Result<Grid, BoardError> {
        if tiles.len() != shape.cells() {
            return Err(BoardError::WrongCount { shape, found: tiles.len() });
        }
        let missing = || {
            let mut sorted = tiles.to_vec();
            sorted.sort_unstable();
            (0..).find(|tile| sorted.binary_search(tile).is_err()).unwrap_or_default()
        };
        let mut seen: PerCell<bool> = smallvec![false; shape.cells()];
        for &tile in tiles {
            match seen.get_mut(tile as usize) {
                None => return Err(BoardError::OutOfRange { shape, tile, missing: missing() }),
                Some(true) => return Err(BoardError::Duplicate { tile, missing: missing() }),
                Some(seen) => *seen = true,
            }
        }
        Ok(Grid::from_fn(shape, |cell| tiles[cell] as usize))
    }

    /// The grid with `tile(cell)` in each cell. The caller must ensure that this is a permutation.
    pub(crate) fn from_fn(shape: Shape, tile: impl Fn(usize) -> usize) -> Grid {
        let mut tiles: PerCell<u16> = smallvec![0; shape.cells()];
        tiles.iter_mut().enumerate().for_each(|(cell, place)| *place = tile(cell) as u16);
        let blank = tiles.iter().position(|&tile| tile == 0).expect("a permutation has a blank");
        Grid { tiles, shape, blank: blank as u16 }
    }

    /// The grid's shape.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The blank's cell.
    pub fn blank(&self) -> usize {
        self.blank.into()
    }

    /// The tile in `cell`.
    pub fn tile(&self, cell: usize) -> usize {
        self.tiles[cell].into()
    }

    /// The tiles in reading order.
    pub fn tiles(&self) -> impl Iterator<Item = usize> {
        self.tiles.iter().copied().map(usize::from)
    }

    /// The cell of each tile, indexed by tile.
    pub(crate) fn homes(&self) -> PerCell<usize> {
        let mut homes = smallvec![0; self.tiles.len()];
        self.tiles().enumerate().for_each(|(cell, tile)| homes[tile] = cell);
        homes
    }

    /// The moves that keep the blank on the grid.
    pub fn moves(&self) -> MoveSet {
        self.shape.moves(self.blank())
    }

    /// Plays `step` and returns the tile that slid, or `None` if the blank would leave the grid.
    pub fn slide(&mut self, step: Move) -> Option<usize> {
        let (from, to) = (self.shape.neighbour(self.blank(), step)?, self.blank());
        self.tiles.swap(from, to);
        self.blank = from as u16;
        Some(self.tile(to))
    }

    /// The grid after all of `moves`, or the index of the first illegal one.
    pub fn replay(&self, moves: &[Move]) -> Result<Grid, usize> {
        let (mut grid, shape) = (self.clone(), self.shape);
        // Following the blank's row and column saves a division for each move.
        let (mut blank, (mut row, mut column)) = (self.blank(), shape.place(self.blank()));
        let tiles = &mut grid.tiles[..];
        for (at, &step) in moves.iter().enumerate() {
            row = row.wrapping_add_signed([1, 0, 0, -1][step as usize]);
            column = column.wrapping_add_signed([0, -1, 1, 0][step as usize]);
            if row >= shape.height() || column >= shape.width() {
                return Err(at);
            }
            let next = row * shape.width() + column;
            tiles.swap(blank, next);
            blank = next;
        }
        Ok(Grid { blank: blank as u16, ..grid })
    }

    /// Whether some sequence of moves turns this grid into `other`.
    ///
    /// A move swaps two cells and takes the blank one step. So the permutation between the grids
    /// must have the parity of the distance between their blanks, and that is also enough
    /// (Johnson and Story 1879).
    pub fn can_reach(&self, other: &Grid) -> bool {
        if self.shape != other.shape {
            return false;
        }
        let homes = other.homes();
        let mut places: PerCell<usize> = self.tiles().map(|tile| homes[tile]).collect();
        let (places, mut swaps) = (&mut places[..], 0);
        for cell in 0..places.len() {
            while places[cell] != cell {
                places.swap(cell, places[cell]);
                swaps += 1;
            }
        }
        swaps % 2 == self.shape.distance(self.blank(), other.blank()) % 2
    }
}

/// Copies the tiles as one slice. A derived `Clone` would copy them one by one.
impl Clone for Grid {
    fn clone(&self) -> Grid {
        Grid { tiles: PerCell::from_slice(&self.tiles), ..*self }
    }
}

impl From<&Grid> for Grid {
    fn from(grid: &Grid) -> Grid {
        grid.clone()
    }
}

/// Writes rows with slashes between them: `1 2 3/4 5 0`.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (mut text, mut digits) = (String::with_capacity(48), itoa::Buffer::new());
        for row in self.tiles.chunks(self.shape.width()) {
            for &tile in row {
                text.push_str(digits.format(tile));
                text.push(' ');
            }
            text.pop();
            text.push('/');
        }
        f.pad(&text[..text.len() - 1])
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
