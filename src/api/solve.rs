//! One optimal solution, or all of them, by either algorithm.

use std::{
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::{Duration, Instant},
};

use super::{Algorithm, Counts, Error, Limit, Reason, Step, job::Job};
use crate::{
    puzzle::{Move, Puzzle},
    runtime::TimedOut,
    search::{Ending, Engine, Ida, Pace, Position, Summary},
};

/// Memory that is enough for A* on the 80-move boards. A client runs only as many large searches
/// at once as would each get this much, so that they do not all run out together.
const LARGE_SEARCH: usize = 320 << 20;

/// A solution that is proven optimal.
#[derive(Clone, Debug)]
pub struct Solution {
    /// The moves. From IDA*, they are the alphabetically first of the optimal solutions.
    pub moves: Vec<Move>,
    /// The work that it took.
    pub stats: Stats,
}

/// The optimal solutions of a board.
#[derive(Clone, Debug)]
pub struct AllSolutions {
    /// One of them, and the work that all of them took.
    pub one: Solution,
    /// How many there are.
    pub count: u64,
    /// As many as were asked for, in alphabetical order.
    pub solutions: Vec<Vec<Move>>,
}

/// The steps that A* took.
#[derive(Clone, Debug)]
pub struct Trace {
    /// The board and the goal.
    pub puzzle: Puzzle,
    /// The steps. If the search got there, the last one chooses the goal.
    pub steps: Vec<Step>,
    /// The solution, unless the steps ran out first.
    pub solution: Option<Vec<Move>>,
}

/// The work that a search did.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    /// The heuristic's value for the board.
    pub estimate: u8,
    /// Nodes generated and expanded.
    pub counts: Counts,
    /// Nodes that IDA* generated in iterations that found nothing. It is the same for every kernel
    /// and number of threads, so it shows whether a change to the code has changed the search.
    pub signature: u64,
    /// For A*, the most states that OPEN and CLOSED each held.
    pub peak_lists: Option<(u64, u64)>,
    /// Whether A* ran out of memory, and IDA* went on from its bound.
    pub handed_over: bool,
    /// The most memory that the search's own lists or stack took.
    pub peak_bytes: u64,
    /// The time taken, less that of loading tables.
    pub elapsed: Duration,
}

impl Stats {
    /// The effective branching factor: the `b` for which `b + b² + ... + b^depth` nodes is the
    /// number generated.
    pub fn branching_factor(&self, depth: usize) -> Option<f64> {
        let nodes = |b: f64| (0..depth).fold(0.0, |sum, _| (sum + 1.0) * b);
        let (mut low, mut high) = (0.0, 4.0);
        for _ in 0..40 {
            let middle = f64::midpoint(low, high);
            *(if nodes(middle) < self.counts.generated as f64 { &mut low } else { &mut high }) =
                middle;
        }
        (depth > 0).then_some((high * 1e4).round() / 1e4)
    }
}

/// The searches that go into one answer, and their running total.
pub(super) struct Attempt<'a> {
    job: &'a Job,
    engine: &'a Engine,
    pace: Pace,
    pub ida: Ida<'a>,
    began: Instant,
    stats: Stats,
    /// What is proven of the board that was asked about.
    lower_bound: u8,
}

impl<'a> Attempt<'a> {
    pub fn new(job: &'a Job, engine: &'a Engine, start: Position, pace: Pace) -> Attempt<'a> {
        Attempt {
            job,
            engine,
            pace,
            ida: Ida::new(engine, &job.turn, pace),
            began: Instant::now(),
            stats: Stats { estimate: start.estimate(), ..Stats::default() },
            lower_bound: engine.with_parity(start.board, start.estimate()),
        }
    }

    pub fn stats(&self) -> Stats {
        let mut stats = self.stats;
        stats.counts += self.ida.counts;
        stats.peak_bytes = stats.peak_bytes.max(self.ida.peak_bytes as u64);
        Stats { signature: self.ida.signature, elapsed: self.began.elapsed(), ..stats }
    }

    pub fn limit(&self, reason: Reason) -> Error {
        Error::Limit(Box::new(Limit {
            reason,
            lower_bound: Some(self.lower_bound),
            stats: Some(self.stats()),
        }))
    }

    pub fn in_time<T>(&self, result: Result<T, TimedOut>) -> Result<T, Error> {
        result.map_err(|TimedOut| self.limit(Reason::Timeout))
    }

    /// Solves the board that was asked about, by the algorithm that was asked for.
    pub async fn solve(&mut self, start: Position) -> Result<Vec<Move>, Error> {
        if self.job.options.algorithm == Algorithm::Astar {
            match self.astar(start).await?.0 {
                Ending::Solved(moves) => return Ok(moves),
                _ if self.pace == Pace::Batched => self.stats.handed_over = true,
                _ => return Err(self.limit(Reason::Memory)),
            }
        }
        let moves = self.ida.solve(start, self.lower_bound).await;
        self.lower_bound = self.ida.lower_bound;
        self.in_time(moves)
    }

    async fn astar(&mut self, start: Position) -> Result<(Ending, Vec<Step>), Error> {
        let Job { resources, turn, large_searches, .. } = self.job;
        let spare = resources.budget.spare();
        let mut search = self.engine.astar(start, self.pace, resources.budget.elastic());
        let mut permit = None;
        let ending = loop {
            let is_large = search.summary().peak_bytes > spare / (8 * resources.threads);
            if is_large && permit.is_none() {
                permit = Permit::take(large_searches, (spare / LARGE_SEARCH).max(1));
            }
            let must_wait = is_large && permit.is_none();
            if must_wait {
                turn.nap().await;
            }
            if turn.pause().await.is_err() {
                break None;
            } else if search.summary().peak_bytes > 0 && resources.budget.is_pressed() {
                break Some(Ending::OutOfMemory);
            } else if !must_wait && let Some(ending) = search.advance() {
                break Some(ending);
            }
        };
        let Summary { counts, peak_open, closed, peak_bytes, lower_bound, steps } =
            std::mem::take(search.summary());
        self.stats = Stats {
            counts,
            peak_lists: Some((peak_open, closed)),
            peak_bytes: peak_bytes as u64,
            ..self.stats
        };
        self.lower_bound = self.engine.with_parity(start.board, lower_bound);
        Ok((self.in_time(ending.ok_or(TimedOut))?, steps))
    }
}

/// Leave for an A* search to go on growing.
struct Permit<'a>(&'a AtomicUsize);

impl Permit<'_> {
    fn take(taken: &AtomicUsize, most: usize) -> Option<Permit<'_>> {
        taken
            .try_update(Relaxed, Relaxed, |taken| (taken < most).then_some(taken + 1))
            .ok()
            .map(|_| Permit(taken))
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

impl Job {
    pub async fn solve(&self, puzzle: Puzzle, pace: Pace) -> Result<Solution, Error> {
        self.with_start(puzzle, |engine, start| async move {
            let mut attempt = Attempt::new(self, &engine, start, pace);
            Ok(Solution { moves: attempt.solve(start).await?, stats: attempt.stats() })
        })
        .await
    }

    pub async fn solve_all(&self, puzzle: Puzzle, most: usize) -> Result<AllSolutions, Error> {
        self.with_start(puzzle, |engine, start| async move {
            let mut attempt = Attempt::new(self, &engine, start, Pace::Batched);
            let moves = attempt.solve(start).await?;
            let all = attempt.ida.all_solutions(start, moves.len() as u8, most).await;
            let (count, solutions) = attempt.in_time(all)?;
            Ok(AllSolutions { one: Solution { moves, stats: attempt.stats() }, count, solutions })
        })
        .await
    }

    pub async fn trace(&self, puzzle: Puzzle, most_steps: usize) -> Result<Trace, Error> {
        self.with_start(puzzle, |engine, start| async move {
            let mut attempt = Attempt::new(self, &engine, start, Pace::Traced(most_steps));
            match attempt.astar(start).await? {
                (Ending::Solved(moves), steps) => {
                    Ok(Trace { puzzle, steps, solution: Some(moves) })
                }
                (Ending::OutOfSteps, steps) => Ok(Trace { puzzle, steps, solution: None }),
                (Ending::OutOfMemory, _) => Err(attempt.limit(Reason::Memory)),
            }
        })
        .await
    }
}
