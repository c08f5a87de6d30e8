//! Reviewing someone's moves.

use super::{
    Effort, Error, Reason, Review,
    attempt::Attempt,
    bracket::{Bracket, review_nodes},
    job::Job,
    judge::{most_reviewed, review},
    variant::Question,
};
use crate::{
    puzzle::{Grid, Metric, Move, Puzzle},
    search::{Detour, SearchMode, Space, detours},
    text::{ErrorCode, InputError},
};

impl Job {
    pub async fn check(&mut self, puzzle: &Puzzle, moves: &[Move]) -> Result<Review, Error> {
        self.options.at_most = None;
        let (job, end) = (&*self, &after(&puzzle.board(), moves)?);
        if job.is_variant(puzzle) {
            let findings = Box::pin(job.variant(puzzle, Question::Check(moves, end))).await?;
            let solution = findings.solution;
            return match findings.review {
                Some(review) => Ok(Review { stats: solution.stats, ..review }),
                None => Err(Error::Unproven(Box::new(solution))),
            };
        } else if job.brackets(puzzle) {
            return Box::pin(job.bracketed_check(puzzle, moves, end)).await;
        }
        job.with_start(puzzle, |engine, head_start| async move {
            let mut attempt = Attempt::new(job, &engine, head_start, SearchMode::FirstSolution);
            let last = engine.after(attempt.start, moves);
            let remaining = attempt.ida.solve(last).await;
            let remaining = attempt.unless_stopped(remaining)?.len();
            match review(&mut (&mut attempt.ida, last), Metric::Single, end, moves, remaining).await
            {
                Ok(review) => Ok(Review { stats: attempt.stats(), ..review }),
                Err(unproven) => Err(attempt.limit(unproven.into())),
            }
        })
        .await
    }

    pub async fn detours(&self, board: &Grid, moves: &[Move]) -> Result<Vec<Detour>, Error> {
        after(board, moves)?;
        let moves = &moves[..moves.len().min(most_reviewed(board.shape()))];
        Ok(Box::pin(detours(board, moves, self.options.metric, &self.context)).await?)
    }

    async fn bracketed_check(
        &self,
        puzzle: &Puzzle,
        moves: &[Move],
        end: &Grid,
    ) -> Result<Review, Error> {
        let (shape, mut bracket) = (puzzle.shape(), Bracket::new(self, puzzle).await?);
        let effort = self.options.effort.unwrap_or(Effort::usual(shape));
        if *end == puzzle.completed_goal() {
            bracket.offer(moves.to_vec());
        }
        let rest = Puzzle::between(end.clone(), puzzle.completed_goal());
        let reason = match bracket.narrow(effort).await {
            Err(reason) => reason,
            Ok(()) if moves.len() > most_reviewed(shape) => Reason::Effort,
            Ok(()) => match self.review_within(&rest, effort, moves).await {
                Ok(review) => return Ok(Review { stats: bracket.stats(), ..review }),
                Err(Error::Limit(limit)) => limit.reason,
                Err(error) => return Err(error),
            },
        };
        Err(Error::Unproven(Box::new(bracket.into_solution(Some(reason))?)))
    }

    /// Reviews `moves`, if the `rest` of the way after them, and every board before that, can be
    /// proven with an `effort`.
    async fn review_within(
        &self,
        rest: &Puzzle,
        effort: Effort,
        moves: &[Move],
    ) -> Result<Review, Error> {
        let (mut bracket, end) = (Bracket::new(self, rest).await?, rest.board());
        bracket.narrow(effort).await?;
        bracket.proof.allowance = review_nodes(effort, end.shape());
        let review = review(&mut bracket.proof, Metric::Single, &end, moves, bracket.moves.len());
        Ok(review.await?)
    }
}

fn after(board: &Grid, moves: &[Move]) -> Result<Grid, InputError> {
    board.replay(moves).map_err(|at| {
        let message = format!("move {} would take the blank off the board", at + 1);
        ErrorCode::IllegalMove.error(message)
    })
}
