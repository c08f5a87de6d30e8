//! Judging moves with any prover: which are best, and which were mistakes.

use super::{Mistake, Review, Stats};
use crate::{
    puzzle::{Grid, Metric, Move, MoveSet, Shape, Slide},
    runtime::Reason,
    search::Prover,
};

/// The most moves that are gone through one by one, since each mistake holds a board.
pub(crate) fn most_reviewed(shape: Shape) -> usize {
    (1 << 20) / shape.cells()
}

/// Every first move of an optimal solution, given one such `solution` of the prover's `board`. If
/// that `is_first` in alphabetical order, the moves before its own have been ruled out.
pub(super) async fn first_moves(
    prover: &mut impl Prover,
    metric: Metric,
    board: &Grid,
    solution: &[Move],
    is_first: bool,
) -> Result<Vec<Slide>, Reason> {
    let Some(known) = metric.slides(solution).next() else { return Ok(Vec::new()) };
    let (mut best, left) = (Vec::new(), metric.length(solution) - 1);
    for slide in metric.choices(board.shape(), board.blank()) {
        if slide == known {
            best.push(slide);
        } else if slide > known || !is_first {
            slide.moves().for_each(|step| prover.slide(step));
            let onward = MoveSet::ALL.without(slide.direction.opposite());
            let onward = prover.first_solution(onward, left).await;
            slide.opposite().moves().for_each(|step| prover.slide(step));
            best.extend(onward?.map(|_| slide));
        }
    }
    Ok(best)
}

/// Goes back through `moves` from their `end`, where the prover stands, `remaining` from the goal.
///
/// Each move changes the distance from the goal by at most 1. So only the last board is solved from
/// nothing. Going back from there, a sweep or two for each move tells whether the board before it was
/// any farther, and if not, its solution starts with the better move.
pub(super) async fn review(
    prover: &mut impl Prover,
    metric: Metric,
    end: &Grid,
    moves: &[Move],
    remaining: usize,
) -> Result<Review, Reason> {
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
