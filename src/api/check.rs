//! Reviewing someone's moves.
//!
//! Each move changes the distance from the goal by exactly 1. So only the last board is solved from
//! nothing. Going back from there, one sweep for each move tells whether the board before it was
//! nearer, and if so its solution starts with the better move.

use super::{
    Effort, Error, Reason, Stats,
    attempt::Attempt,
    bracket::{Bracket, review_nodes},
    job::Job,
};
use crate::{
    puzzle::{Goal, Grid, Move, MoveSet, Puzzle, Shape},
    search::{Pace, Prover, Space, Unproven},
    text::InputError,
};

/// The most moves that are gone through one by one, since each mistake holds a board.
pub(crate) fn most_reviewed(shape: Shape) -> usize {
    (1 << 20) / shape.cells()
}

/// How some moves compare with an optimal solution.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Review {
    /// The board's optimal length.
    pub optimal: usize,
    /// The distance from the goal after the last move: 0 if the moves solve the board.
    pub remaining: usize,
    /// The moves that led away from the goal. Each costs two moves in all.
    pub mistakes: Vec<Mistake>,
    /// The work that it took.
    pub stats: Stats,
}

/// A move that led away from the goal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// Which move it was, from 1.
    pub number: usize,
    /// The board before it.
    pub board: Grid,
    /// A move that would have led nearer, unless the board was already solved.
    pub better: Option<Move>,
}

impl Job {
    pub async fn check(&mut self, puzzle: &Puzzle<Grid>, moves: &[Move]) -> Result<Review, Error> {
        self.options.at_most = None;
        let end = puzzle.board().replay(moves).map_err(|at| {
            let message = format!("move {} would take the blank off the board", at + 1);
            InputError::new("illegal_move", message)
        })?;
        let (job, end) = (&*self, &end);
        if job.brackets(puzzle) {
            return Box::pin(job.bracketed_check(puzzle, moves, end)).await;
        }
        job.with_start(puzzle, |engine, start| async move {
            let mut attempt = Attempt::new(job, &engine, start, Pace::Batched);
            let last = engine.after(start, moves);
            let remaining = attempt.ida.solve(last).await;
            let remaining = attempt.unless_stopped(remaining)?.len();
            match review(&mut (&mut attempt.ida, last), end, moves, remaining).await {
                Ok(review) => Ok(Review { stats: attempt.stats(), ..review }),
                Err(unproven) => Err(attempt.limit(unproven.into())),
            }
        })
        .await
    }

    async fn bracketed_check(
        &self,
        puzzle: &Puzzle<Grid>,
        moves: &[Move],
        end: &Grid,
    ) -> Result<Review, Error> {
        let (shape, mut bracket) = (puzzle.shape(), Bracket::new(self, puzzle).await?);
        let effort = self.options.effort.unwrap_or(Effort::usual(shape));
        if *end == puzzle.goal() {
            bracket.offer(moves.to_vec());
        }
        let rest = Puzzle::on_grid(end.clone(), &Goal::Board(puzzle.goal()))?;
        let reason = match bracket.narrow(effort).await {
            Err(reason) => reason,
            Ok(()) if moves.len() > most_reviewed(shape) => Reason::Effort,
            Ok(()) => {
                match review_within(&mut Bracket::new(self, &rest).await?, effort, end, moves).await
                {
                    Ok(review) => return Ok(Review { stats: bracket.stats(), ..review }),
                    Err(reason) => reason,
                }
            }
        };
        Err(Error::Unproven(Box::new(bracket.into_solution(Some(reason))?)))
    }
}

/// Reviews `moves`, if the board at their `end` and all before it can be proven with an `effort`.
async fn review_within(
    rest: &mut Bracket<'_>,
    effort: Effort,
    end: &Grid,
    moves: &[Move],
) -> Result<Review, Reason> {
    rest.narrow(effort).await?;
    rest.proof.allowance = review_nodes(effort, end.shape());
    Ok(review(&mut rest.proof, end, moves, rest.moves.len()).await?)
}

/// Goes back through `moves` from their `end`, where the prover stands, `remaining` from the goal.
async fn review(
    prover: &mut impl Prover,
    end: &Grid,
    moves: &[Move],
    remaining: usize,
) -> Result<Review, Unproven> {
    let (mut board, mut distance, mut mistakes) = (end.clone(), remaining, Vec::new());
    for (index, &step) in moves.iter().enumerate().rev() {
        board.slide(step.opposite());
        prover.slide(step.opposite());
        let shorter = match distance.checked_sub(1) {
            Some(nearer) => prover.first_solution(MoveSet::ALL.without(step), nearer).await?,
            None => None,
        };
        distance = shorter.as_ref().map_or(distance + 1, Vec::len);
        mistakes.extend(shorter.map(|shorter| Mistake {
            number: index + 1,
            board: board.clone(),
            better: shorter.first().copied(),
        }));
    }
    mistakes.reverse();
    Ok(Review { optimal: distance, remaining, mistakes, stats: Stats::default() })
}
