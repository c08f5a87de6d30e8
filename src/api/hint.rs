//! Every move that brings a board nearer to the goal.

use super::{Algorithm, Error, Solution, Stats, attempt::Attempt, job::Job, variant::Question};
use crate::{
    puzzle::{Grid, Metric, Move, MoveSet, Puzzle, Slide},
    search::{Pace, Prover, Unproven},
};

/// How far a board is from the goal, and the moves that shorten that.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hint {
    /// The length of an optimal solution.
    pub distance: usize,
    /// Every first move of an optimal solution, in alphabetical order.
    pub best: Vec<Move>,
    /// How many tiles each of those slides: 1, unless the metric is the multi-tile one.
    pub tiles: Vec<usize>,
    /// The work that it took.
    pub stats: Stats,
}

impl Hint {
    fn new(distance: usize, slides: &[Slide], stats: Stats) -> Hint {
        let (best, tiles) = slides.iter().map(|slide| (slide.direction, slide.tiles)).unzip();
        Hint { distance, best, tiles, stats }
    }

    /// Each of the best moves, with its tiles.
    pub fn slides(&self) -> impl Iterator<Item = Slide> {
        self.best.iter().zip(&self.tiles).map(|(&direction, &tiles)| Slide { direction, tiles })
    }
}

impl Job {
    pub async fn hint(&self, puzzle: &Puzzle<Grid>) -> Result<Hint, Error> {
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
        self.with_start(puzzle, |engine, start| async move {
            let mut attempt = Attempt::new(self, &engine, start, Pace::Batched);
            let (moves, board) = (attempt.solve(start).await?, puzzle.board());
            let (mut prover, is_first) =
                ((&mut attempt.ida, start), self.options.algorithm == Algorithm::Ida);
            match first_moves(&mut prover, Metric::Single, &board, &moves, is_first).await {
                Ok(best) => Ok(Hint::new(moves.len(), &best, attempt.stats())),
                Err(unproven) => Err(attempt.limit(unproven.into())),
            }
        })
        .await
    }
}

/// Every first move of an optimal solution, given one such `solution` of the prover's `board`. If
/// that `is_first` in alphabetical order, the moves before its own have been ruled out.
pub(super) async fn first_moves(
    prover: &mut impl Prover,
    metric: Metric,
    board: &Grid,
    solution: &[Move],
    is_first: bool,
) -> Result<Vec<Slide>, Unproven> {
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
