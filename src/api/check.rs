//! Reviewing someone's moves.
//!
//! Each move changes the distance from the goal by at most 1. So only the last board is solved from
//! nothing. Going back from there, a sweep or two for each move tells whether the board before it was
//! any farther, and if not, its solution starts with the better move.

use super::{
    Effort, Error, Reason, Stats,
    attempt::Attempt,
    bracket::{Bracket, review_nodes},
    job::Job,
    variant::Question,
};
use crate::{
    puzzle::{Grid, Metric, Move, MoveSet, Puzzle, Shape, Slide},
    search::{Detour, Pace, Prover, Space, Unproven, detours},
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
    /// The moves that led no nearer to the goal. One that led away costs two moves in all. One that
    /// kept the distance, as a multi-tile move or one towards a partial goal can, costs one.
    pub mistakes: Vec<Mistake>,
    /// The work that it took.
    pub stats: Stats,
}

/// A move that led no nearer to the goal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// Which move it was, from 1.
    pub number: usize,
    /// The board before it.
    pub board: Grid,
    /// A move that would have led nearer, unless the board was already solved.
    pub better: Option<Move>,
    /// How many tiles that slides: 1, unless the metric is the multi-tile one.
    pub tiles: usize,
}

impl Job {
    pub async fn check(&mut self, puzzle: &Puzzle<Grid>, moves: &[Move]) -> Result<Review, Error> {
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
        job.with_start(puzzle, |engine, start| async move {
            let mut attempt = Attempt::new(job, &engine, start, Pace::Batched);
            let last = engine.after(start, moves);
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
        Ok(Box::pin(detours(board, moves, self.options.metric, &self.turn)).await?)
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
        let rest = Puzzle::between(end.clone(), puzzle.goal());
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

fn after(board: &Grid, moves: &[Move]) -> Result<Grid, InputError> {
    board.replay(moves).map_err(|at| {
        let message = format!("move {} would take the blank off the board", at + 1);
        InputError::new("illegal_move", message)
    })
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
    Ok(review(&mut rest.proof, Metric::Single, end, moves, rest.moves.len()).await?)
}

/// Goes back through `moves` from their `end`, where the prover stands, `remaining` from the goal.
pub(super) async fn review(
    prover: &mut impl Prover,
    metric: Metric,
    end: &Grid,
    moves: &[Move],
    remaining: usize,
) -> Result<Review, Unproven> {
    let (mut board, mut distance, mut mistakes) = (end.clone(), remaining, Vec::new());
    let slides: Vec<Slide> = metric.slides(moves).collect();
    for (index, slide) in slides.into_iter().enumerate().rev() {
        for step in slide.opposite().moves() {
            board.slide(step);
            prover.slide(step);
        }
        let lengths = [distance.checked_sub(1), Some(distance).filter(|_| !prover.has_parity())];
        distance += 1;
        for length in lengths.into_iter().flatten() {
            let others = MoveSet::ALL.without(slide.direction);
            if let Some(solution) = prover.first_solution(others, length).await? {
                let better = metric.slides(&solution).next();
                mistakes.push(Mistake {
                    number: index + 1,
                    board: board.clone(),
                    better: better.map(|slide| slide.direction),
                    tiles: better.map_or(1, |slide| slide.tiles),
                });
                distance = length;
                break;
            }
        }
    }
    mistakes.reverse();
    Ok(Review { optimal: distance, remaining, mistakes, stats: Stats::default() })
}
