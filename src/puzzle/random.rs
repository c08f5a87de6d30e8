//! Random boards.

use rand::{Rng, RngExt, seq::SliceRandom};

use super::{Board, Move, MoveSet};

impl Board {
    /// A board drawn uniformly from those that can reach this one.
    pub fn shuffled(self, rng: &mut impl Rng) -> Board {
        let mut tiles: Vec<u8> = self.tiles().collect();
        loop {
            tiles.shuffle(rng);
            let board = Board::from_fn(self.shape(), |cell| tiles[cell]);
            if board.can_reach(self) {
                return board;
            }
        }
    }

    /// The board after `steps` random moves, none of which undoes the one before.
    pub fn wandered(self, steps: usize, rng: &mut impl Rng) -> Board {
        let (mut board, mut allowed) = (self, MoveSet::ALL);
        for _ in 0..steps {
            let choices: Vec<Move> =
                board.moves().iter().filter(|&m| allowed.contains(m)).collect();
            let step = choices[rng.random_range(0..choices.len() as u32) as usize];
            board = board.slide(step);
            allowed = MoveSet::ALL.without(step.opposite());
        }
        board
    }
}
