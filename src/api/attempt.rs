//! The searches that go into one result, and the running total of their work.

use std::time::Duration;

use web_time::Instant;

use super::{
    Algorithm, Counts, Error, Heuristic, Limit, Reason, Step,
    job::{Job, Permit},
};
use crate::{
    puzzle::Move,
    runtime::{Purpose, Stopped},
    search::{Ending, Engine, Ida, Pace, Position, Space, Summary},
};

/// Memory that is enough for A* on the 80-move boards. A client runs only as many large searches
/// at once as would each get this much, so that they do not all run out together.
const LARGE_SEARCH: usize = 320 << 20;

/// The work that a search did.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// The heuristic that gave the bounds.
    pub heuristic: Heuristic,
    /// Its value for the board.
    pub estimate: usize,
    /// Nodes generated and expanded.
    pub counts: Counts,
    /// Nodes that IDA* generated in iterations that found nothing. It is the same for every kernel
    /// and number of threads, so it shows whether a change to the code has changed the search.
    pub signature: u64,
    /// For A*, the most states that OPEN and CLOSED each held.
    pub peak_lists: Option<(u64, u64)>,
    /// Whether A* ran out of memory, and IDA* went on from its bound.
    pub handed_over: bool,
    /// Whether solutions were looked for by beams, apart from the proof.
    pub has_beams: bool,
    /// Whether it went breadth first from both ends, with no heuristic.
    pub is_breadth_first: bool,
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
        let lower_bound = engine.with_parity(start.board, start.estimate());
        job.report_bound(lower_bound);
        Attempt {
            job,
            engine,
            pace,
            ida: Ida::new(engine, &job.turn, pace),
            began: Instant::now(),
            stats: Stats {
                heuristic: job.options.heuristic,
                estimate: start.estimate().into(),
                ..Stats::default()
            },
            lower_bound,
        }
    }

    pub fn stats(&self) -> Stats {
        let mut stats = self.stats;
        stats.counts += self.ida.counts;
        stats.peak_bytes = stats.peak_bytes.max(self.ida.peak_bytes as u64);
        Stats { signature: self.ida.signature, elapsed: self.began.elapsed(), ..stats }
    }

    pub fn limit(&self, reason: Reason) -> Error {
        let (lower_bound, stats) = (Some(self.lower_bound.into()), Some(self.stats()));
        Limit { lower_bound, stats, ..Limit::new(reason) }.into()
    }

    pub fn unless_stopped<T>(&self, result: Result<T, Stopped>) -> Result<T, Error> {
        result.map_err(|stopped| self.limit(stopped.into()))
    }

    /// Solves the board that was asked about, by the algorithm that was asked for.
    pub async fn solve(&mut self, start: Position) -> Result<Vec<Move>, Error> {
        if self.job.options.algorithm == Algorithm::Astar {
            match self.astar(start).await?.0 {
                _ if !self.job.options.allows(self.lower_bound.into()) => {
                    return Err(self.limit(Reason::Length));
                }
                Ending::Solved(moves) => return Ok(moves),
                _ if self.pace.is_batched() => self.stats.handed_over = true,
                _ => return Err(self.limit(Reason::Memory)),
            }
        }
        let at_least = self.lower_bound;
        let is_wanted = |bound| {
            self.lower_bound = bound;
            self.job.report_bound(bound);
            self.job.options.allows(bound.into())
        };
        let moves = self.ida.solve_from(start, at_least, is_wanted).await;
        self.unless_stopped(moves)?.ok_or_else(|| self.limit(Reason::Length))
    }

    pub async fn astar(&mut self, start: Position) -> Result<(Ending, Vec<Step>), Error> {
        let Job { resources, turn, large_searches, .. } = self.job;
        let (budget, spare) = (&resources.budget, resources.budget.spare());
        let mut search = self.engine.astar(start, self.pace, budget.empty(Purpose::Elastic));
        let mut permit = None;
        let ending = loop {
            let (seen, bytes) = (budget.changed.changes(), search.summary().peak_bytes);
            let is_large = bytes > spare / (8 * resources.threads.max(1));
            if is_large && permit.is_none() {
                permit = Permit::take(large_searches, (spare / LARGE_SEARCH).max(1), budget);
            }
            let pause = match () {
                () if bytes > 0 && budget.is_pressed() => break Ok(Ending::OutOfMemory),
                () if is_large && permit.is_none() => budget.next_change(turn, seen).await,
                () => match turn.pause().await.map(|()| search.advance()) {
                    Ok(Some(ending)) => break Ok(ending),
                    going_on => going_on.map(drop),
                },
            };
            if let Err(stopped) = pause {
                break Err(stopped);
            }
            let Summary { counts, lower_bound, .. } = *search.summary();
            let lower_bound = self.engine.with_parity(start.board, lower_bound);
            self.job.report_bound(lower_bound);
            turn.report(|progress| progress.generated = counts.generated);
            if !self.job.options.allows(lower_bound.into()) {
                break Ok(Ending::OutOfSteps);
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
        match self.unless_stopped(ending)? {
            Ending::Solved(moves) => {
                self.lower_bound = moves.len() as u8;
                Ok((Ending::Solved(self.engine.replayed(start, moves)), steps))
            }
            unsolved => Ok((unsolved, steps)),
        }
    }
}

impl Job {
    fn report_bound(&self, bound: u8) {
        self.turn.report(|progress| progress.lower_bound = Some(bound.into()));
    }
}
