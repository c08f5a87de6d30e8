//! Every move that brings a board nearer to the goal.

use super::{Algorithm, Error, Stats, attempt::Attempt, job::Job};
use crate::{
    puzzle::{Grid, Move, Puzzle},
    search::Pace,
};

/// How far a board is from the goal, and the moves that shorten that.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hint {
    /// The length of an optimal solution.
    pub distance: usize,
    /// Every first move of an optimal solution, in alphabetical order.
    pub best: Vec<Move>,
    /// The work that it took.
    pub stats: Stats,
}

impl Job {
    pub async fn hint(&self, puzzle: &Puzzle<Grid>) -> Result<Hint, Error> {
        self.with_start(puzzle, |engine, start| async move {
            let mut attempt = Attempt::new(self, &engine, start, Pace::Batched);
            let moves = attempt.solve(start).await?;
            let mut best = Vec::new();
            for step in start.board.moves().iter() {
                let is_best = match moves.first() {
                    None => false,
                    Some(&first) if step == first => true,
                    // IDA* has already ruled out every move before its own.
                    Some(&first) if step < first && self.options.algorithm == Algorithm::Ida => {
                        false
                    }
                    Some(_) => {
                        let found =
                            attempt.ida.starts_solution(start, step, moves.len() as u8).await;
                        attempt.unless_stopped(found)?
                    }
                };
                best.extend(is_best.then_some(step));
            }
            Ok(Hint { distance: moves.len(), best, stats: attempt.stats() })
        })
        .await
    }
}
