//! Reviewing someone's moves: which of them were mistakes, and which stretches were detours.

use super::{
    Error, Job, Mistake, Question, Review, Stats,
    deepen::{Limits, optimal_solution},
    packed::openings,
    proof::Proof,
};
use crate::{
    puzzle::{Grid, Metric, Move, MoveSet, Puzzle, Shape, Slide},
    runtime::Reason,
    search::{self, Detour, Search},
    text::{ErrorCode, InputError},
};

/// The most moves that are gone through one by one, since each mistake holds a board.
pub(crate) fn most_reviewed(shape: Shape) -> usize {
    (1 << 20) / shape.cells()
}

pub(crate) async fn check(job: &Job, puzzle: &Puzzle, moves: &[Move]) -> Result<Review, Error> {
    after(&puzzle.board(), moves)?;
    let mut proof = Proof::new(job, puzzle, Question::Check(moves), job.options);
    proof.run().await?;
    Ok(Review { stats: proof.stats(), ..proof.findings.review.ok_or(Error::Internal)? })
}

pub(crate) async fn detours(job: &Job, board: &Grid, moves: &[Move]) -> Result<Vec<Detour>, Error> {
    after(board, moves)?;
    job.make_room_for_result().await?;
    let moves = &moves[..moves.len().min(most_reviewed(board.shape()))];
    Ok(Box::pin(search::detours(board, moves, job.options.metric, &job.context)).await?)
}

/// Finds the mistakes in `moves`, which start from the board that `search` stands on.
///
/// Each move changes the distance from the goal by at most 1. So only the last board is solved from
/// nothing. Going back from there, an iteration or two for each move tells whether the board before it
/// was any farther. If it was not, its solution starts with the better move.
pub(super) async fn review(
    search: &mut impl Search,
    proof: &mut Proof<'_>,
    moves: &[Move],
) -> Result<Review, Reason> {
    let (puzzle, metric) = (proof.puzzle, proof.options.metric);
    proof.bounds.lower = search.possible_length(proof.bounds.lower.max(search.estimate()));
    proof.job.context.report(|progress| progress.lower_bound = Some(proof.bounds.lower));
    if proof.has_fallback && moves.len() > most_reviewed(puzzle.shape()) {
        return Err(Reason::Effort);
    }
    let mut board = puzzle.board();
    for &step in moves {
        board.slide(step);
        search.play(step);
    }
    let end = Puzzle::on_grid(board.clone(), &puzzle.goal()).and_then(|end| end.packed());
    let first = end.ok().filter(|_| metric == Metric::Single).map_or(MoveSet::ALL, openings);
    let remaining =
        metric.length(&optimal_solution(search, Limits { first, ..Limits::NONE }).await?);

    let (mut distance, mut mistakes) = (remaining, Vec::new());
    let slides: Vec<Slide> = metric.slides(moves).collect();
    for (index, slide) in slides.into_iter().enumerate().rev() {
        for step in slide.opposite().moves() {
            board.slide(step);
            search.play(step);
        }
        // This board is `index` moves from the start, so the start's bound rules some lengths out.
        let least = proof.bounds.lower.saturating_sub(index).max(distance.saturating_sub(1));
        let lengths = least..=distance;
        distance += 1;
        for length in lengths {
            let others = MoveSet::ALL.without(slide.direction);
            if search.possible_length(length) == length
                && let Some(solution) = search.solution_of(others, length).await?
            {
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

fn after(board: &Grid, moves: &[Move]) -> Result<Grid, InputError> {
    let illegal = |at| format!("move {} would take the blank off the board", at + 1);
    board.replay(moves).map_err(|at| ErrorCode::IllegalMove.error(illegal(at)))
}
