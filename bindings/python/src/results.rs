//! Results as dictionaries, whose keys are the fields of the classes in `_results.py`.

use pyo3::prelude::*;
use taquin::{Error, Move, Puzzle, Spelling, puzzle::Slide};

use crate::errors::exception;

#[derive(IntoPyObject)]
pub struct Solution {
    length: usize,
    moves: String,
    optimal: bool,
    lower_bound: usize,
    generated: u64,
    indices: Vec<usize>,
    board: String,
    goal: String,
    metric: &'static str,
}

impl Solution {
    pub fn new(found: &taquin::Solution, puzzle: &Puzzle, spelling: Spelling) -> Solution {
        Solution {
            length: found.length(),
            moves: spelling.write(puzzle.board(), &found.moves),
            optimal: found.is_optimal(),
            lower_bound: found.lower_bound,
            generated: found.stats.counts.generated,
            indices: found.moves.iter().map(|&step| step as usize).collect(),
            board: puzzle.board().to_string(),
            goal: puzzle.goal().to_string(),
            metric: found.metric.name(),
        }
    }
}

#[derive(IntoPyObject)]
pub struct Review {
    finished: bool,
    length: usize,
    optimal: Option<usize>,
    lower_bound: usize,
    upper_bound: usize,
    remaining: Option<usize>,
    mistakes: Option<Vec<usize>>,
    better: Option<Vec<Option<String>>>,
}

impl Review {
    pub fn new(
        review: Result<taquin::api::Review, Error>,
        (puzzle, moves): (&Puzzle, &[Move]),
        spelling: Spelling,
    ) -> PyResult<Review> {
        let ((lower_bound, upper_bound), review) = match review {
            Ok(review) => ((review.optimal, review.optimal), Some(review)),
            Err(Error::Unproven(found)) => ((found.lower_bound, found.length()), None),
            Err(error) => return Err(exception(error)),
        };
        let (finished, mistakes) =
            (puzzle.is_solved_by(moves), review.as_ref().map(|it| &it.mistakes));
        let better = |mistake: &taquin::api::Mistake| {
            let slide = Slide { direction: mistake.better?, tiles: mistake.tiles };
            Some(spelling.write_slide(&mistake.board, slide))
        };
        Ok(Review {
            finished,
            length: spelling.metric.length(moves),
            optimal: (lower_bound == upper_bound).then_some(lower_bound),
            lower_bound,
            upper_bound,
            remaining: review.as_ref().map(|it| it.remaining).or(finished.then_some(0)),
            mistakes: mistakes.map(|all| all.iter().map(|it| it.number).collect()),
            better: mistakes.map(|all| all.iter().map(better).collect()),
        })
    }
}
