//! One solution, or all the optimal ones, by either algorithm.

use super::{
    Error, Heuristic, Reason, Remedy, Stats, Step, attempt::Attempt, job::Job, variant::Question,
};
use crate::{
    puzzle::{Grid, Metric, Move, Puzzle},
    search::{Ending, Pace},
};

/// A solution. Up to 16 cells it is always optimal, unless an [`Effort`](super::Effort) was given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// The moves, of one tile each. From `solve` by IDA* alone and in the single-tile metric, they
    /// are the alphabetically first of the optimal solutions.
    pub moves: Vec<Move>,
    /// How its length and its bound are counted.
    pub metric: Metric,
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
        let (lower_bound, metric) = (moves.len(), Metric::Single);
        Solution { lower_bound, moves, metric, reason: None, stats, memory_needed: None }
    }

    /// How many moves it has, in its metric.
    pub fn length(&self) -> usize {
        self.metric.length(&self.moves)
    }

    /// Whether it is proven that no solution is shorter.
    pub fn is_optimal(&self) -> bool {
        self.lower_bound == self.length()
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
    /// The heuristic that gave each h.
    pub heuristic: Heuristic,
    /// The steps. If the search got there, the last one chooses the goal.
    pub steps: Vec<Step>,
    /// The solution, unless the steps ran out first.
    pub solution: Option<Vec<Move>>,
}

impl Job {
    pub async fn solve(&self, puzzle: &Puzzle<Grid>, pace: Pace) -> Result<Solution, Error> {
        if !pace.is_batched() {
            self.plain_only(puzzle, "a comparison")?;
        } else if self.is_variant(puzzle) {
            // These are boxed, so that the usual question stays small.
            return Ok(Box::pin(self.variant(puzzle, Question::Solve)).await?.solution);
        } else if self.brackets(puzzle) {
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
        self.plain_only(puzzle, "listing all solutions")?;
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
        self.plain_only(puzzle, "a trace")?;
        self.with_start(puzzle, |engine, start| async move {
            let (puzzle, heuristic) = (puzzle.packed()?, self.options.heuristic);
            let mut attempt = Attempt::new(self, &engine, start, Pace::Traced(most_steps));
            match attempt.astar(start).await? {
                (Ending::Solved(moves), steps) => {
                    Ok(Trace { puzzle, heuristic, steps, solution: Some(moves) })
                }
                (Ending::OutOfSteps, steps) => {
                    Ok(Trace { puzzle, heuristic, steps, solution: None })
                }
                (Ending::OutOfMemory, _) => Err(attempt.limit(Reason::Memory)),
            }
        })
        .await
    }
}
