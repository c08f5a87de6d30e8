//! Every move that brings a board nearer to the goal.

use super::{Algorithm, Error, Stats, attempt::Attempt, job::Job};
use crate::{
    puzzle::{Grid, Move, MoveSet, Puzzle},
    search::{Pace, Prover, Unproven},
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
        if self.brackets(puzzle) {
            let (solution, best) = Box::pin(self.bracket(puzzle, true)).await?;
            return match solution.reason {
                None => Ok(Hint { distance: solution.moves.len(), best, stats: solution.stats }),
                Some(_) => Err(Error::Unproven(Box::new(solution))),
            };
        }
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

/// Every first move of an optimal solution, given one such `solution`.
pub(super) async fn first_moves(
    prover: &mut impl Prover,
    puzzle: &Puzzle<Grid>,
    solution: &[Move],
) -> Result<Vec<Move>, Unproven> {
    let Some((&known, rest)) = solution.split_first() else { return Ok(Vec::new()) };
    let mut best = vec![known];
    for step in puzzle.board().moves().without(known).iter() {
        prover.slide(step);
        let onward = prover.first_solution(MoveSet::ALL.without(step.opposite()), rest.len()).await;
        prover.slide(step.opposite());
        best.extend(onward?.map(|_| step));
    }
    best.sort_unstable();
    Ok(best)
}
