//! Results as dictionaries, whose keys are the fields of the classes in `_results.py`.

use pyo3::prelude::*;
use taquin::{
    Error, Move, Puzzle, Spelling,
    protocol::{Answer, Status},
};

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
    device: &'static str,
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
            device: found.stats.device.name(),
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
        let mut answer = Answer::default();
        answer.set_review(puzzle, moves, review, spelling).map_err(exception)?;
        let bound = |bound: Option<usize>| answer.optimal.or(bound).unwrap_or_default();
        Ok(Review {
            finished: answer.status == Status::Finished,
            length: spelling.metric.length(moves),
            optimal: answer.optimal,
            lower_bound: bound(answer.lower_bound),
            upper_bound: bound(answer.upper_bound),
            remaining: answer.remaining,
            mistakes: answer.mistakes,
            better: answer.better,
        })
    }
}
