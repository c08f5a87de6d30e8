//! One solution, or all the optimal ones, by either algorithm.

use super::{
    AllSolutions, Error, Reason, Solution, Trace, attempt::Attempt, job::Job, variant::Question,
};
use crate::{
    puzzle::Puzzle,
    search::{Ending, SearchMode},
};

impl Job {
    pub async fn solve(&self, puzzle: &Puzzle, mode: SearchMode) -> Result<Solution, Error> {
        if !mode.is_batched() {
            self.plain_only(puzzle, "a comparison")?;
        } else if self.is_variant(puzzle) {
            // These are boxed, so that the usual question stays small.
            return Ok(Box::pin(self.variant(puzzle, Question::Solve)).await?.solution);
        } else if self.brackets(puzzle) {
            return Ok(Box::pin(self.bracket(puzzle, false)).await?.0);
        }
        self.with_start(puzzle, |engine, head_start| async move {
            let mut attempt = Attempt::new(self, &engine, head_start, mode);
            Ok(Solution::optimal(attempt.solve().await?, attempt.stats()))
        })
        .await
    }

    pub async fn solve_all(&self, puzzle: &Puzzle, most: usize) -> Result<AllSolutions, Error> {
        self.plain_only(puzzle, "listing all solutions")?;
        self.with_start(puzzle, |engine, head_start| async move {
            let mut attempt = Attempt::new(self, &engine, head_start, SearchMode::FirstSolution);
            let moves = attempt.solve().await?;
            let all = attempt.ida.all_solutions(attempt.start, moves.len() as u8, most).await;
            let (count, solutions) = attempt.unless_stopped(all)?;
            Ok(AllSolutions { one: Solution::optimal(moves, attempt.stats()), count, solutions })
        })
        .await
    }

    pub async fn trace(&self, puzzle: &Puzzle, most_steps: usize) -> Result<Trace, Error> {
        self.plain_only(puzzle, "a trace")?;
        self.with_start(puzzle, |engine, head_start| async move {
            let (puzzle, heuristic) = (puzzle.packed()?, self.options.heuristic);
            let mut attempt =
                Attempt::new(self, &engine, head_start, SearchMode::Traced(most_steps));
            match attempt.astar().await? {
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
