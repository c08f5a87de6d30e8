//! One optimal solution, or all of them, by either algorithm.

use super::{Error, Reason, Stats, Step, attempt::Attempt, job::Job};
use crate::{
    puzzle::{Grid, Move, Puzzle},
    search::{Ending, Pace},
};

/// A solution that is proven optimal.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution {
    /// The moves. From IDA*, they are the alphabetically first of the optimal solutions.
    pub moves: Vec<Move>,
    /// The work that it took.
    pub stats: Stats,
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
        self.with_start(puzzle, |engine, start| async move {
            let mut attempt = Attempt::new(self, &engine, start, pace);
            Ok(Solution { moves: attempt.solve(start).await?, stats: attempt.stats() })
        })
        .await
    }

    pub async fn solve_all(
        &self,
        puzzle: &Puzzle<Grid>,
        most: usize,
    ) -> Result<AllSolutions, Error> {
        self.with_start(puzzle, |engine, start| async move {
            let mut attempt = Attempt::new(self, &engine, start, Pace::Batched);
            let moves = attempt.solve(start).await?;
            let all = attempt.ida.all_solutions(start, moves.len() as u8, most).await;
            let (count, solutions) = attempt.unless_stopped(all)?;
            Ok(AllSolutions { one: Solution { moves, stats: attempt.stats() }, count, solutions })
        })
        .await
    }

    pub async fn trace(&self, puzzle: &Puzzle<Grid>, most_steps: usize) -> Result<Trace, Error> {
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
