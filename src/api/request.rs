//! Any question, and the one function that takes it to its answer.

use std::{sync::Arc, time::Duration};

use serde_json::value::RawValue;

use super::{Answer, Error, Options, Scrambles, Stats, Status, job::Job};
use crate::{
    puzzle::{Board, Move, Puzzle},
    search::Pace,
    text::Notation,
};

/// What a small request and its answer take while they are in flight.
const SMALL_BYTES: usize = 1 << 10;
/// What one listed solution or scramble takes: as moves, as text, and in a line of JSON.
const LISTED_BYTES: usize = 1 << 10;
/// What one move of a review takes in the same way, if it is a mistake.
const REVIEWED_BYTES: usize = 128;

/// A question for the solver.
#[derive(Clone, Debug)]
pub struct Request {
    /// What is asked.
    pub task: Task,
    /// How to search.
    pub options: Options,
    /// How to write moves.
    pub notation: Notation,
    /// What to echo.
    pub tag: Tag,
}

/// What ties an answer to its question.
#[derive(Clone, Debug, Default)]
pub struct Tag {
    /// Any JSON value.
    pub id: Option<Box<RawValue>>,
    /// The line of the input.
    pub line: Option<u64>,
}

/// What can be asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Task {
    /// See [`Solver::solve`](super::Solver::solve).
    Solve(Puzzle),
    /// See [`Solver::solve_all`](super::Solver::solve_all).
    SolveAll(Puzzle, usize),
    /// See [`Solver::measure`](super::Solver::measure).
    Measure(Puzzle),
    /// See [`Solver::hint`](super::Solver::hint).
    Hint(Puzzle),
    /// See [`Solver::check`](super::Solver::check).
    Check(Puzzle, Vec<Move>),
    /// See [`Solver::scramble`](super::Solver::scramble).
    Scramble(Scrambles),
}

impl Task {
    /// The board and goal that it is about. Scrambles have none.
    pub fn puzzle(&self) -> Option<Puzzle> {
        match *self {
            Task::Solve(puzzle)
            | Task::SolveAll(puzzle, _)
            | Task::Measure(puzzle)
            | Task::Hint(puzzle)
            | Task::Check(puzzle, _) => Some(puzzle),
            Task::Scramble(_) => None,
        }
    }

    /// The most memory that its result can take, beyond that of a plain solution.
    fn result_bytes(&self) -> usize {
        match self {
            Task::SolveAll(_, most) => most.saturating_mul(LISTED_BYTES),
            Task::Scramble(wanted) => wanted.count.saturating_mul(LISTED_BYTES),
            Task::Check(_, moves) => moves.len() * REVIEWED_BYTES,
            Task::Solve(_) | Task::Measure(_) | Task::Hint(_) => 0,
        }
    }
}

fn why_unfinished(puzzle: Puzzle, moves: &[Move], notation: Notation, remaining: usize) -> String {
    let advice = notation.solved_otherwise(puzzle, &notation.write(puzzle.board(), moves));
    let advice = advice.map(|advice| format!("; {advice}")).unwrap_or_default();
    format!("the moves end {remaining} short of the goal{advice}")
}

impl Tag {
    /// The memory that a small request with this tag takes while it is in flight.
    pub fn weight(&self) -> usize {
        SMALL_BYTES + self.id.as_ref().map_or(0, |id| id.get().len())
    }
}

impl Request {
    /// The task with default options.
    pub fn new(task: Task) -> Request {
        Request {
            task,
            options: Options::default(),
            notation: Notation::default(),
            tag: Tag::default(),
        }
    }

    /// The most memory that the request and its answer take, apart from the search.
    pub fn weight(&self) -> usize {
        self.tag.weight().saturating_add(self.task.result_bytes())
    }

    /// The same request, allowed no more time than `limit`.
    pub fn within(mut self, limit: Duration) -> Request {
        self.options.timeout =
            Some(self.options.timeout.map_or(limit, |timeout| timeout.min(limit)));
        self
    }
}

impl Job {
    /// Answers any request, all but for its tag.
    pub async fn answer(&self, task: Task, notation: Notation) -> Answer {
        let mut answer = self.results(&task, notation).await.unwrap_or_else(|error| {
            let stats = match &error {
                Error::Limit(limit) => limit.stats,
                _ => None,
            };
            self.with_stats(&task, stats, error.into())
        });
        if let Some(puzzle) = task.puzzle() {
            (answer.board, answer.goal) = (Some(puzzle.board()), Some(puzzle.goal()));
        }
        answer
    }

    async fn results(&self, task: &Task, notation: Notation) -> Result<Answer, Error> {
        let lease = match task.result_bytes() {
            0 => None,
            bytes => Some(self.reserve(bytes).await?),
        };
        let base = Answer { notation: Some(notation), ..Answer::new(Status::Solved) };
        let solved = |board: Board, moves: &[Move]| Answer {
            length: Some(moves.len()),
            moves: Some(notation.write(board, moves)),
            ..base.clone()
        };
        let (answer, stats) = match *task {
            Task::Solve(puzzle) => {
                let solution = self.solve(puzzle, Pace::Batched).await?;
                (solved(puzzle.board(), &solution.moves), Some(solution.stats))
            }
            Task::Measure(puzzle) => {
                let solution = self.solve(puzzle, Pace::Textbook).await?;
                let branching_factor = solution.stats.branching_factor(solution.moves.len());
                (
                    Answer { branching_factor, ..solved(puzzle.board(), &solution.moves) },
                    Some(solution.stats),
                )
            }
            Task::SolveAll(puzzle, most) => {
                let all = self.solve_all(puzzle, most).await?;
                let solutions =
                    all.solutions.iter().map(|moves| notation.write(puzzle.board(), moves));
                let answer = Answer {
                    count: Some(all.count),
                    solutions: Some(solutions.collect()),
                    ..solved(puzzle.board(), &all.one.moves)
                };
                (answer, Some(all.one.stats))
            }
            Task::Hint(puzzle) => {
                let hint = self.hint(puzzle).await?;
                let best = hint.best.iter().map(|&step| notation.write(puzzle.board(), &[step]));
                (
                    Answer { length: Some(hint.distance), best: Some(best.collect()), ..base },
                    Some(hint.stats),
                )
            }
            Task::Check(puzzle, ref moves) => {
                let review = self.check(puzzle, moves).await?;
                let (finished, mistakes) = (review.remaining == 0, review.mistakes.iter());
                let answer = Answer {
                    status: if finished { Status::Finished } else { Status::Unfinished },
                    length: Some(moves.len()),
                    optimal: Some(review.optimal),
                    excess: Some(2 * mistakes.len()),
                    remaining: Some(review.remaining),
                    better: Some(
                        mistakes
                            .clone()
                            .map(|m| m.better.map(|step| notation.write(m.board, &[step])))
                            .collect(),
                    ),
                    mistakes: Some(mistakes.map(|mistake| mistake.number).collect()),
                    message: (!finished)
                        .then(|| why_unfinished(puzzle, moves, notation, review.remaining)),
                    ..base
                };
                (answer, Some(review.stats))
            }
            Task::Scramble(wanted) => {
                let made = self.scramble(wanted).await?;
                let written =
                    made.iter().map(|one| Some(notation.write(wanted.goal, one.moves.as_ref()?)));
                let answer = Answer {
                    status: Status::Scrambled,
                    goal: Some(wanted.goal),
                    seed: Some(wanted.seed),
                    length: wanted.distance,
                    scrambles: wanted.with_moves.then(|| written.flatten().collect()),
                    notation: wanted.with_moves.then_some(notation),
                    boards: Some(made.iter().map(|one| one.board).collect()),
                    ..base
                };
                (answer, None)
            }
        };
        // From here on, only what the answer really lists is charged.
        let lease = lease.map(|mut lease| {
            lease.shrink(lease.bytes().saturating_sub(answer.listed_bytes()));
            Arc::new(lease)
        });
        Ok(self.with_stats(task, stats, Answer { lease, ..answer }))
    }

    fn with_stats(&self, task: &Task, stats: Option<Stats>, answer: Answer) -> Answer {
        let Some(stats) = stats else { return answer };
        let algorithm = match (stats.peak_lists, stats.handed_over) {
            (None, _) => "ida",
            (Some(_), false) => "astar",
            (Some(_), true) => "astar+ida",
        };
        let is_measured = matches!(task, Task::Measure(_));
        Answer {
            algorithm: Some(algorithm.into()),
            heuristic: Some(self.options.heuristic),
            estimate: is_measured.then_some(stats.estimate),
            generated: Some(stats.counts.generated),
            expanded: Some(stats.counts.expanded),
            peak_open: stats.peak_lists.map(|(open, _)| open),
            peak_closed: stats.peak_lists.map(|(_, closed)| closed),
            memory: (is_measured || stats.peak_lists.is_some()).then_some(stats.peak_bytes),
            seconds: Some(stats.elapsed.as_nanos().div_ceil(1000) as f64 / 1e6),
            ..answer
        }
    }
}
