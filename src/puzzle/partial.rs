//! Partial goals, in which some cells are open: their content does not matter.

use std::{fmt, sync::Arc};

use super::{Grid, Shape};

/// A goal with at least two open cells, written `?`, whose content does not matter: `1 2 3/? ? ?`.
/// [`Goal::with_open_cells`](super::Goal::with_open_cells) makes one. It is cheap to clone.
#[derive(Clone, PartialEq, Eq)]
pub struct PartialGoal(Arc<Cells>);

#[derive(PartialEq, Eq)]
struct Cells {
    /// A board that meets the goal. Its open cells hold the unplaced tiles in ascending order, and
    /// then the blank if that is unplaced too.
    example: Grid,
    /// The cell of each tile in `example`.
    homes: Vec<usize>,
    is_open: Vec<bool>,
}

impl PartialGoal {
    /// The goal that agrees with `grid` outside the cells for which `is_open` is true.
    pub(super) fn new(grid: &Grid, is_open: Vec<bool>) -> PartialGoal {
        let mut tiles: Vec<usize> = grid.tiles().collect();
        let open: Vec<usize> = (0..tiles.len()).filter(|&cell| is_open[cell]).collect();
        let mut unplaced: Vec<usize> = open.iter().map(|&cell| tiles[cell]).collect();
        unplaced.sort_unstable_by_key(|&tile| (tile == 0, tile));
        open.into_iter().zip(unplaced).for_each(|(cell, tile)| tiles[cell] = tile);
        let example = Grid::from_fn(grid.shape(), |cell| tiles[cell]);
        PartialGoal(Arc::new(Cells { homes: example.homes().into_vec(), example, is_open }))
    }

    /// The goal's shape.
    pub fn shape(&self) -> Shape {
        self.0.example.shape()
    }

    /// The tile that `cell` must hold, or `None` if the cell is open.
    pub fn tile(&self, cell: usize) -> Option<usize> {
        (!self.0.is_open[cell]).then(|| self.0.example.tile(cell))
    }

    /// The cell that `tile` must reach, or `None` if it may end in any open cell.
    pub fn home(&self, tile: usize) -> Option<usize> {
        self.0.homes.get(tile).copied().filter(|&cell| !self.0.is_open[cell])
    }

    /// Whether `grid` matches the goal in every cell that is not open.
    pub fn is_met_by(&self, grid: &Grid) -> bool {
        let fits = |(cell, tile)| self.tile(cell).is_none_or(|wanted| wanted == tile);
        grid.shape() == self.shape() && grid.tiles().enumerate().all(fits)
    }

    /// The open cells, in reading order.
    pub(crate) fn open_cells(&self) -> impl Iterator<Item = usize> {
        (0..self.shape().cells()).filter(|&cell| self.0.is_open[cell])
    }

    /// Fills the open cells to give a grid that `start` can reach, if any such grid exists.
    pub(super) fn completed_for(&self, start: &Grid) -> Grid {
        let mut tiles: Vec<usize> = self.0.example.tiles().collect();
        if !start.can_reach(&self.0.example)
            && let [one, other] = self.open_cells().take(2).collect::<Vec<_>>()[..]
        {
            // Swap two tiles to flip the parity. One is the blank only if just two cells are open.
            tiles.swap(one, other);
        }
        Grid::from_fn(self.shape(), |cell| tiles[cell])
    }

    /// Every board that meets the goal and that `start` can reach. With `k` open cells there are
    /// about `k! / 2` of them.
    pub(crate) fn completions(&self, start: &Grid) -> Vec<Grid> {
        let (open, mut grids) = (Vec::from_iter(self.open_cells()), vec![self.0.example.clone()]);
        // The permutations are built one open cell at a time, by swapping its tile with that of each
        // earlier open cell, or with itself.
        for (count, &next) in open.iter().enumerate() {
            let swapped = |grid: &Grid, other: usize| {
                let source = |cell| match cell {
                    _ if cell == next => other,
                    _ if cell == other => next,
                    _ => cell,
                };
                Grid::from_fn(self.shape(), |cell| grid.tile(source(cell)))
            };
            let orders = |grid| open[..=count].iter().map(move |&other| swapped(grid, other));
            grids = grids.iter().flat_map(orders).collect();
        }
        grids.retain(|grid| start.can_reach(grid));
        grids
    }
}

/// Writes rows with slashes between them: `1 2 3/? ? ?`.
impl fmt::Display for PartialGoal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let word = |cell| self.tile(cell).map_or("?".into(), |tile| tile.to_string());
        let words: Vec<String> = (0..self.shape().cells()).map(word).collect();
        let rows: Vec<_> = words.chunks(self.shape().width()).map(|row| row.join(" ")).collect();
        f.pad(&rows.join("/"))
    }
}

impl fmt::Debug for PartialGoal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
