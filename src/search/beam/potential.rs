//! The *potential*: a cost for the blank's cell that cancels the tiles' net pull on the blank.
//!
//! Where most tiles have to go one way, the blank lowers the score by going the other way, and then
//! sits in a corner. A least-squares fit finds the potential whose slopes best match that pull, so
//! that only moving in loops still lowers the sort key.

use super::{
    heading::HomeOffset,
    ranking::{OffsetBoard, Ranking},
};
use crate::puzzle::{Move, Shape};

/// The over-relaxation factor: how far each iteration moves a cell, as a multiple of its error.
const RELAXATION: f32 = 1.5;

pub(super) struct Potential {
    pub costs: Vec<i32>,
    /// `costs` before rounding, followed by a 0 that stands for any cell off the board.
    heights: Vec<f32>,
    neighbours: Vec<[u16; 4]>,
}

impl Potential {
    pub fn flat(shape: Shape) -> Potential {
        let cells = shape.cells();
        let beside =
            |cell| Move::ALL.map(|step| shape.neighbour(cell, step).unwrap_or(cells) as u16);
        let neighbours = (0..cells).map(beside).collect();
        Potential { costs: vec![0; cells], heights: vec![0.0; cells + 1], neighbours }
    }

    /// Refines the potential to fit `board`.
    ///
    /// Each whole row, and then each whole column, is first corrected against the one before. That
    /// captures the slopes that run the length of the board, on which the `iterations` of
    /// over-relaxation that follow would converge slowly.
    pub fn fit(&mut self, ranking: &Ranking, board: OffsetBoard, iterations: usize) {
        let (width, height) = (ranking.shape.width(), ranking.shape.height());
        let cost = |blank, from, step| match board.at(from) {
            HomeOffset::BLANK => 0,
            _ => ranking.cost(&ranking.slide(board, blank, step)),
        };
        // For each cell, the sum of its neighbours' pulls, and the number of its neighbours.
        let mut pulls = vec![(0.0, 0.0); self.costs.len()];
        for (step, lines, length, apart, along) in
            [(Move::Down, height, width, width, 1), (Move::Right, width, height, 1, width)]
        {
            for line in 1..lines {
                let (cells, mut miss) = ((0..length).map(|at| line * apart + at * along), 0.0);
                for (cell, next) in cells.clone().map(|next| (next - apart, next)) {
                    let fall =
                        (cost(cell, next, step) - cost(next, cell, step.opposite())) as f32 / 2.0;
                    pulls[cell] = (pulls[cell].0 + fall, pulls[cell].1 + 1.0);
                    pulls[next] = (pulls[next].0 - fall, pulls[next].1 + 1.0);
                    miss += self.heights[cell] - fall - self.heights[next];
                }
                cells.for_each(|cell| self.heights[cell] += miss / length as f32);
            }
        }
        for _ in 0..iterations {
            let cells = self.neighbours.iter().zip(&pulls).enumerate();
            for (cell, (neighbours, (pull, count))) in cells {
                let height = |step: usize| self.heights[usize::from(neighbours[step])];
                let (share, own) = (RELAXATION / count, (1.0 - RELAXATION) * self.heights[cell]);
                // The cell to the left has only just been written, so add it last to avoid a stall.
                self.heights[cell] =
                    (pull + height(0) + height(2) + height(3)) * share + own + height(1) * share;
            }
        }
        self.costs.iter_mut().zip(&self.heights).for_each(|(cost, &height)| *cost = height as i32);
    }
}
