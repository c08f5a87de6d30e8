//! Reviewing someone's moves: which of them were mistakes, and which stretches were detours.

use super::{
    Error, Job, Mistake, Options, Question, Review, Solution, Stats,
    choose::proves_multi_tile,
    deepen::{Limits, optimal_solution},
    packed::openings,
    proof::Proof,
    solve,
};
use crate::{
    backend::SearchMode,
    puzzle::{Grid, Metric, Move, MoveSet, Puzzle, Shape, Slide},
    runtime::Reason,
    search::{self, Detour, Search, beam::Effort},
    text::{ErrorCode, InputError},
};

/// The most moves that are gone through one by one, since each mistake holds a board.
pub(crate) fn most_reviewed(shape: Shape) -> usize {
    (1 << 20) / shape.cells()
}

pub(crate) async fn check(job: &Job, puzzle: &Puzzle, moves: &[Move]) -> Result<Review, Error> {
    after(&puzzle.board(), moves)?;
    let (options, light_tables) = (job.options, job.resources().light_tables);
    if options.metric == Metric::Multi && !proves_multi_tile(puzzle, &options, light_tables) {
        return Err(Error::Unproven(Box::pin(multi_tile_bounds(job, puzzle, moves)).await?.into()));
    }
    let mut proof = Proof::new(job, puzzle, Question::Check(moves), options);
    proof.run().await?;
    Ok(Review { stats: proof.stats(), ..proof.findings.review.ok_or(Error::Internal)? })
}

/// A solution and a lower bound in the multi-tile metric, where that has no exact search. The solution
/// is that of the beams, which count single tiles, or else `moves` if those have fewer slides.
async fn multi_tile_bounds(job: &Job, puzzle: &Puzzle, moves: &[Move]) -> Result<Solution, Error> {
    let effort = job.options.effort.or(Some(Effort::usual(puzzle.shape())));
    let options = Options { effort, timeout: job.options.timeout, ..Options::default() };
    let found = solve(job, puzzle, Question::Solve(SearchMode::FirstSolution), options).await?;
    let is_shorter = Metric::Multi.length(moves) < Metric::Multi.length(&found.moves);
    Ok(Solution {
        moves: if is_shorter && puzzle.is_solved_by(moves) { moves.to_vec() } else { found.moves },
        metric: Metric::Multi,
        lower_bound: fewest_slides(puzzle),
        reason: found.reason.or(Some(Reason::Effort)),
        ..found
    })
}

/// A lower bound in the multi-tile metric. A slide takes each tile of one line at most one step, and
/// the slides of an optimal solution are in turn along rows and along columns.
fn fewest_slides(puzzle: &Puzzle) -> usize {
    let (board, homes, shape) = (puzzle.board(), puzzle.homes(), puzzle.shape());
    let [vertical, horizontal] = [(0, shape.height()), (1, shape.width())].map(|(axis, side)| {
        let along = |cell| <[usize; 2]>::from(shape.place(cell))[axis];
        let tiles = board.tiles().enumerate().filter(|&(_, tile)| tile != 0);
        let steps: Vec<usize> = tiles
            .filter_map(|(cell, tile)| Some(along(cell).abs_diff(along(homes[tile]?))))
            .collect();
        steps.iter().sum::<usize>().div_ceil(side - 1).max(steps.into_iter().max().unwrap_or(0))
    });
    (vertical + horizontal).max((2 * vertical.max(horizontal)).saturating_sub(1))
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

pub(super) fn after(board: &Grid, moves: &[Move]) -> Result<Grid, InputError> {
    let illegal = |at| format!("move {} would take the blank off the board", at + 1);
    board.replay(moves).map_err(|at| ErrorCode::IllegalMove.error(illegal(at)))
}
