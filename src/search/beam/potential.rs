//! A cost for the blank's cell that cancels the tiles' pull on it.
//!
//! Where most tiles have to go one way, the blank gains by going the other, and then sits in a
//! corner. This finds the potential whose slopes best match that pull, by least squares, so that
//! only going round in loops is left to gain by.

use super::{
    heading::Way,
    ranking::{Ranking, Ways},
};
use crate::puzzle::{Move, Shape};

/// How far past its neighbours' mean each sweep takes a cell.
const OVERSHOOT: f32 = 1.5;

pub(super) struct Potential {
    pub costs: Vec<i32>,
    /// The same before rounding, and a last 0 for the cells off the board.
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

    /// Brings it nearer to the potential of a board.
    ///
    /// Each whole row, and then each whole column, is first set right against the one before. That
    /// takes in the slopes that run the length of the board, which the `sweeps` of over-relaxation
    /// that follow would be slow to.
    pub fn fit(&mut self, ranking: &Ranking, ways: Ways, sweeps: usize) {
        let (width, height) = (ranking.shape.width(), ranking.shape.height());
        let cost = |blank, from, step| match ways.at(from) {
            Way::BLANK => 0,
            _ => ranking.cost(&ranking.slide(ways, blank, step)),
        };
        // For each cell, its neighbours' pull on it, and how many they are.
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
        for _ in 0..sweeps {
            for (cell, (neighbours, (pull, count))) in
                self.neighbours.iter().zip(&pulls).enumerate()
            {
                let height = |step: usize| self.heights[usize::from(neighbours[step])];
                let (share, own) = (OVERSHOOT / count, (1.0 - OVERSHOOT) * self.heights[cell]);
                // The cell to the left has only just been written, so it comes last.
                self.heights[cell] =
                    (pull + height(0) + height(2) + height(3)) * share + own + height(1) * share;
            }
        }
        self.costs.iter_mut().zip(&self.heights).for_each(|(cost, &height)| *cost = height as i32);
    }
}
