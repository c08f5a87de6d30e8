//! Partial goals, in which some cells are open: their content does not matter.

use std::fmt;

use super::{Grid, Shape, ones};

/// A goal with at least two open cells, written `?`, whose content does not matter: `1 2 3/? ? ?`.
/// [`Goal::with_open_cells`](super::Goal::with_open_cells) makes one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PartialGoal {
    shape: Shape,
    /// The tile in each cell. The open cells hold the unplaced tiles, in ascending order.
    tiles: [u8; PartialGoal::MAX_CELLS],
    /// A bit mask of the open cells.
    open: u32,
}

impl PartialGoal {
    /// The most cells that a partial goal may have, open or not.
    pub const MAX_CELLS: usize = 25;

    /// The goal that agrees with `grid` outside the `open` cells.
    pub(super) fn new(grid: &Grid, open: u32) -> PartialGoal {
        let mut tiles = [0; _];
        tiles.iter_mut().zip(grid.tiles()).for_each(|(place, tile)| *place = tile as u8);
        let unplaced: u32 = ones(open).map(|cell| 1 << tiles[cell]).sum();
        ones(open).zip(ones(unplaced)).for_each(|(cell, tile)| tiles[cell] = tile as u8);
        PartialGoal { shape: grid.shape(), tiles, open }
    }

    /// The goal's shape.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The tile that `cell` must hold, or `None` if the cell is open.
    pub fn tile(&self, cell: usize) -> Option<usize> {
        (self.open >> cell & 1 == 0).then(|| self.tiles[cell].into())
    }

    /// The cell that `tile` must reach, or `None` if it may end in any open cell.
    pub fn home(&self, tile: usize) -> Option<usize> {
        (0..self.shape.cells()).find(|&cell| self.tile(cell) == Some(tile))
    }

    /// Whether `grid` matches the goal in every cell that is not open.
    pub fn is_met_by(&self, grid: &Grid) -> bool {
        let fits = |(cell, tile)| self.tile(cell).is_none_or(|wanted| wanted == tile);
        grid.shape() == self.shape && grid.tiles().enumerate().all(fits)
    }

    /// The Manhattan distance of `grid` from the goal, over the tiles that the goal places.
    pub(crate) fn manhattan(&self, grid: &Grid) -> usize {
        let tiles = grid.tiles().enumerate().filter(|&(_, tile)| tile != 0);
        tiles.filter_map(|(cell, tile)| Some(self.shape.distance(cell, self.home(tile)?))).sum()
    }

    pub(super) fn open_cells(&self) -> u32 {
        self.open
    }

    /// Fills the open cells to give a grid that `start` can reach, if any such grid exists.
    pub(super) fn completed_for(&self, start: &Grid) -> Grid {
        let grid = |tiles: &[u8]| Grid::from_fn(self.shape, |cell| tiles[cell].into());
        let mut tiles = self.tiles;
        if !start.can_reach(&grid(&tiles))
            && let [.., one, other] = ones(self.open).collect::<Vec<_>>()[..]
        {
            // Swap two tiles to flip the parity. One is the blank only if just two cells are open.
            tiles.swap(one, other);
        }
        grid(&tiles)
    }
}

/// Writes rows with slashes between them: `1 2 3/? ? ?`.
impl fmt::Display for PartialGoal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let word = |cell| self.tile(cell).map_or("?".into(), |tile| tile.to_string());
        let words: Vec<String> = (0..self.shape.cells()).map(word).collect();
        let rows: Vec<String> = words.chunks(self.shape.width()).map(|row| row.join(" ")).collect();
        f.pad(&rows.join("/"))
    }
}

impl fmt::Debug for PartialGoal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
