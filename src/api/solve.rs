//! One solution, or all the optimal ones, by either algorithm.

use super::{Error, Reason, Remedy, Stats, Step, attempt::Attempt, job::Job};
use crate::{
    puzzle::{Grid, Move, Puzzle},
    search::{Ending, Pace},
};

/// A solution. Up to 16 cells it is always optimal, unless an [`Effort`](super::Effort) was given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// The moves. From IDA* alone, they are the alphabetically first of the optimal solutions.
    pub moves: Vec<Move>,
    /// No solution is shorter than this.
    pub lower_bound: usize,
    /// What ended the search before its proof, if anything did.
    pub reason: Option<Reason>,
    /// The work that it took.
    pub stats: Stats,
    /// A ceiling on memory that would allow a proof, if that was the reason and one is known.
    pub(super) memory_needed: Option<u64>,
}

impl Solution {
    fn optimal(moves: Vec<Move>, stats: Stats) -> Solution {
        Solution { lower_bound: moves.len(), moves, reason: None, stats, memory_needed: None }
    }

    /// Whether it is proven that no solution is shorter.
    pub fn is_optimal(&self) -> bool {
        self.lower_bound == self.moves.len()
    }

    /// Why there is no proof, for people.
    pub(crate) fn caveat(&self) -> Option<String> {
        let (reason, bound) = (self.reason?, self.lower_bound);
        Some(match self.is_optimal() {
            true => format!("optimal, but more is not proven, since {reason}"),
            false => format!(
                "not proven optimal, since {reason}; the board needs at least {bound} moves"
            ),
        })
    }

    pub(crate) fn remedy(&self) -> Option<Remedy> {
        (self.reason == Some(Reason::Memory)).then_some(Remedy::Memory(self.memory_needed))
    }
}

/// The optimal solutions of a board.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AllSolutions {
    /// One of them, and the work that all of them took.
    pub one: Solution,
    /// How many there are.
    pub count: u64,
    /// As many as were asked for, in alphabetical order.
    pub solutions: Vec<Vec<Move>>,
}

/// The steps that A* took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trace {
    /// The board and the goal.
    pub puzzle: Puzzle,
    /// The steps. If the search got there, the last one chooses the goal.
    pub steps: Vec<Step>,
    /// The solution, unless the steps ran out first.
    pub solution: Option<Vec<Move>>,
}

impl Job {
    pub async fn solve(&self, puzzle: &Puzzle<Grid>, pace: Pace) -> Result<Solution, Error> {
        if pace != Pace::Batched {
            self.unbracketed(puzzle, "a comparison")?;
        } else if self.brackets(puzzle) {
            // It is boxed, so that a small board's question stays small.
            return Ok(Box::pin(self.bracket(puzzle, false)).await?.0);
        }
        self.with_start(puzzle, |engine, start| async move {
            let mut attempt = Attempt::new(self, &engine, start, pace);
            Ok(Solution::optimal(attempt.solve(start).await?, attempt.stats()))
        })
        .await
    }

    pub async fn solve_all(
        &self,
        puzzle: &Puzzle<Grid>,
        most: usize,
    ) -> Result<AllSolutions, Error> {
        self.unbracketed(puzzle, "listing all solutions")?;
        self.with_start(puzzle, |engine, start| async move {
            let mut attempt = Attempt::new(self, &engine, start, Pace::Batched);
            let moves = attempt.solve(start).await?;
            let all = attempt.ida.all_solutions(start, moves.len() as u8, most).await;
            let (count, solutions) = attempt.unless_stopped(all)?;
            Ok(AllSolutions { one: Solution::optimal(moves, attempt.stats()), count, solutions })
        })
        .await
    }

    pub async fn trace(&self, puzzle: &Puzzle<Grid>, most_steps: usize) -> Result<Trace, Error> {
        self.unbracketed(puzzle, "a trace")?;
        self.with_start(puzzle, |engine, start| async move {
            let puzzle = puzzle.packed()?;
            let mut attempt = Attempt::new(self, &engine, start, Pace::Traced(most_steps));
            match attempt.astar(start).await? {
                (Ending::Solved(moves), steps) => {
                    Ok(Trace { puzzle, steps, solution: Some(moves) })
                }
                (Ending::OutOfSteps, steps) => Ok(Trace { puzzle, steps, solution: None }),
                (Ending::OutOfMemory, _) => Err(attempt.limit(Reason::Memory)),
            }
        })
        .await
    }
}
