//! Reviewing someone's moves.
//!
//! Each move changes the distance from the goal by exactly 1. So only the last board is solved from
//! nothing. Going back from there, one sweep for each move tells whether the board before it was
//! nearer, and if so its solution starts with the better move.

use super::{Error, Stats, attempt::Attempt, job::Job};
use crate::{
    puzzle::{Board, Grid, Move, MoveSet, Puzzle},
    runtime::Stopped,
    search::{Engine, Ida, Pace, Position},
    text::InputError,
};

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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// Which move it was, from 1.
    pub number: usize,
    /// The board before it.
    pub board: Board,
    /// A move that would have led nearer, unless the board was already solved.
    pub better: Option<Move>,
}

impl Job {
    pub async fn check(&self, puzzle: &Puzzle<Grid>, moves: &[Move]) -> Result<Review, Error> {
        if let Err(at) = puzzle.board().replay(moves) {
            return Err(InputError::new(
                "illegal_move",
                format!("move {} would take the blank off the board", at + 1),
            )
            .into());
        }
        self.with_start(puzzle, |engine, start| async move {
            let mut attempt = Attempt::new(self, &engine, start, Pace::Batched);
            let review = review(&engine, &mut attempt.ida, start, moves).await;
            Ok(Review { stats: attempt.stats(), ..attempt.unless_stopped(review)? })
        })
        .await
    }
}

async fn review(
    engine: &Engine,
    ida: &mut Ida<'_>,
    start: Position,
    moves: &[Move],
) -> Result<Review, Stopped> {
    let mut position = engine.after(start, moves);
    let remaining = ida.solve(position).await?.len();
    let (mut distance, mut mistakes) = (remaining, Vec::new());
    for (index, &step) in moves.iter().enumerate().rev() {
        position = engine.after(position, &[step.opposite()]);
        let shorter = match distance.checked_sub(1) {
            Some(nearer) => {
                ida.first_solution(position, MoveSet::ALL.without(step), nearer as u8).await?
            }
            None => None,
        };
        distance = shorter.as_ref().map_or(distance + 1, Vec::len);
        mistakes.extend(shorter.map(|shorter| Mistake {
            number: index + 1,
            board: position.board,
            better: shorter.first().copied(),
        }));
    }
    mistakes.reverse();
    Ok(Review { optimal: distance, remaining, mistakes, stats: Stats::default() })
}
