//! Random boards.

use rand::{Rng, RngExt, seq::SliceRandom};

use super::{Board, Grid, Move, MoveSet};

impl Grid {
    /// A grid drawn uniformly from those that can reach this one.
    pub fn shuffled(&self, rng: &mut impl Rng) -> Grid {
        let mut tiles: Vec<usize> = self.tiles().collect();
        loop {
            tiles.shuffle(rng);
            let grid = Grid::from_fn(self.shape(), |cell| tiles[cell]);
            if grid.can_reach(self) {
                return grid;
            }
        }
    }

    /// The grid after `steps` random moves, none of which undoes the one before.
    pub fn wandered(&self, steps: usize, rng: &mut impl Rng) -> Grid {
        let (mut grid, mut allowed) = (self.clone(), MoveSet::ALL);
        for _ in 0..steps {
            let choices: Vec<Move> = grid.moves().iter().filter(|&m| allowed.contains(m)).collect();
            let step = choices[rng.random_range(0..choices.len() as u32) as usize];
            grid.slide(step);
            allowed = MoveSet::ALL.without(step.opposite());
        }
        grid
    }
}

impl Board {
    /// A board drawn uniformly from those that can reach this one.
    pub fn shuffled(self, rng: &mut impl Rng) -> Board {
        let grid = Grid::from(self).shuffled(rng);
        Board::from_fn(self.shape(), |cell| grid.tile(cell) as u8)
    }

    /// The board after `steps` random moves, none of which undoes the one before.
    pub fn wandered(self, steps: usize, rng: &mut impl Rng) -> Board {
        let grid = Grid::from(self).wandered(steps, rng);
        Board::from_fn(self.shape(), |cell| grid.tile(cell) as u8)
    }
}
