//! Every move that brings a board nearer to the goal.

use super::{
    Algorithm, Error, Hint, Solution, attempt::Attempt, job::Job, judge::first_moves,
    variant::Question,
};
use crate::{
    puzzle::{Metric, Puzzle, Slide},
    search::SearchMode,
};

impl Job {
    pub async fn hint(&self, puzzle: &Puzzle) -> Result<Hint, Error> {
        let if_proven = |solution: Solution, best: Vec<Slide>| match solution.reason {
            None => Ok(Hint::new(solution.length(), &best, solution.stats)),
            Some(_) => Err(Error::Unproven(Box::new(solution))),
        };
        if self.is_variant(puzzle) {
            let findings = Box::pin(self.variant(puzzle, Question::Hint)).await?;
            return if_proven(findings.solution, findings.best);
        } else if self.brackets(puzzle) {
            let (solution, best) = Box::pin(self.bracket(puzzle, true)).await?;
            return if_proven(solution, best);
        }
        self.with_start(puzzle, |engine, head_start| async move {
            let mut attempt = Attempt::new(self, &engine, head_start, SearchMode::FirstSolution);
            let (moves, board) = (attempt.solve().await?, puzzle.board());
            let (mut prover, is_first) =
                ((&mut attempt.ida, attempt.start), self.options.algorithm == Algorithm::Ida);
            match first_moves(&mut prover, Metric::Single, &board, &moves, is_first).await {
                Ok(best) => Ok(Hint::new(moves.len(), &best, attempt.stats())),
                Err(unproven) => Err(attempt.limit(unproven.into())),
            }
        })
        .await
    }
}
