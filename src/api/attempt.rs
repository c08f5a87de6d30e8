//! The searches that go into one result, and the running total of their work.

use web_time::Instant;

use super::{
    Algorithm, Error, Limit, Reason, Stats, Step,
    job::{Job, Permit},
};
use crate::{
    puzzle::Move,
    runtime::Purpose,
    search::{Ending, Engine, HeadStart, Ida, Position, SearchMode, Space, Summary},
};

/// Memory that is enough for A* on the 80-move boards. A client runs only as many large searches
/// at once as would each get this much, so that they do not all run out together.
const LARGE_SEARCH: usize = 320 << 20;

pub(super) struct Attempt<'a> {
    job: &'a Job,
    engine: &'a Engine,
    mode: SearchMode,
    pub ida: Ida<'a>,
    /// The board that was asked about.
    pub start: Position,
    /// Its solution, if a convoy found that.
    found: Option<Vec<Move>>,
    began: Instant,
    stats: Stats,
    /// What is proven of it.
    lower_bound: u8,
}

impl<'a> Attempt<'a> {
    pub fn new(
        job: &'a Job,
        engine: &'a Engine,
        head_start: HeadStart,
        mode: SearchMode,
    ) -> Attempt<'a> {
        let HeadStart { start, bound, moves, counts, signature, peak_bytes, elapsed } = head_start;
        job.report_bound(bound);
        job.context.report(|progress| progress.generated += counts.generated);
        let mut ida = Ida::new(engine, &job.context, mode);
        (ida.counts, ida.signature, ida.peak_bytes) = (counts, signature, peak_bytes);
        let (heuristic, estimate) = (job.options.heuristic, start.estimate().into());
        let stats = Stats { heuristic, estimate, elapsed, ..Stats::default() };
        let (began, lower_bound) = (Instant::now(), bound);
        Attempt { job, engine, mode, ida, start, found: moves, began, stats, lower_bound }
    }

    pub fn stats(&self) -> Stats {
        let mut stats = self.stats;
        stats.counts += self.ida.counts;
        stats.peak_bytes = stats.peak_bytes.max(self.ida.peak_bytes as u64);
        stats.elapsed += self.began.elapsed();
        Stats { signature: self.ida.signature, ..stats }
    }

    pub fn limit(&self, reason: Reason) -> Error {
        let (lower_bound, stats) = (Some(self.lower_bound.into()), Some(self.stats()));
        Limit { lower_bound, stats, ..Limit::new(reason) }.into()
    }

    pub fn unless_stopped<T>(&self, result: Result<T, Reason>) -> Result<T, Error> {
        result.map_err(|stopped| self.limit(stopped.into()))
    }

    /// Solves the board that was asked about, by the algorithm that was asked for.
    pub async fn solve(&mut self) -> Result<Vec<Move>, Error> {
        if let Some(moves) = self.found.take() {
            return Ok(self.engine.replayed(self.start, moves));
        } else if self.job.options.algorithm == Algorithm::Astar {
            match Box::pin(self.astar()).await?.0 {
                _ if !self.job.options.allows(self.lower_bound.into()) => {
                    return Err(self.limit(Reason::Length));
                }
                Ending::Solved(moves) => return Ok(moves),
                _ if self.mode.is_batched() => self.stats.handed_over = true,
                _ => return Err(self.limit(Reason::Memory)),
            }
        }
        let at_least = self.lower_bound;
        let is_wanted = |bound| {
            self.lower_bound = bound;
            self.job.report_bound(bound);
            self.job.options.allows(bound.into())
        };
        let moves = self.ida.solve_from(self.start, at_least, is_wanted).await;
        self.unless_stopped(moves)?.ok_or_else(|| self.limit(Reason::Length))
    }

    pub async fn astar(&mut self) -> Result<(Ending, Vec<Step>), Error> {
        let (Job { resources, context, large_searches, .. }, start) = (self.job, self.start);
        let (budget, spare) = (&resources.budget, resources.budget.spare());
        let mut search = self.engine.astar(start, self.mode, budget.empty(Purpose::Elastic));
        let mut permit = None;
        let ending = loop {
            let (seen, bytes) = (budget.changed.changes(), search.summary().peak_bytes);
            let is_large = bytes > spare / (8 * resources.threads.max(1));
            if is_large && permit.is_none() {
                permit = Permit::take(large_searches, (spare / LARGE_SEARCH).max(1), budget);
            }
            let pause = match () {
                () if bytes > 0 && budget.is_pressed() => break Ok(Ending::OutOfMemory),
                () if is_large && permit.is_none() => {
                    budget.next_change(context, seen).await.map_err(|stopped| match stopped {
                        Reason::Timeout => Reason::Memory,
                        stopped => stopped.into(),
                    })
                }
                () => match context.pause().await.map(|()| search.advance()) {
                    Ok(Some(ending)) => break Ok(ending),
                    going_on => going_on.map(drop),
                },
            };
            if let Err(reason) = pause {
                break Err(reason);
            }
            let Summary { counts, lower_bound, .. } = *search.summary();
            let lower_bound = self.engine.with_parity(start.board, lower_bound);
            self.job.report_bound(lower_bound);
            context.report(|progress| progress.generated = counts.generated);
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
        match ending.map_err(|reason| self.limit(reason))? {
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
        self.context.report(|progress| progress.lower_bound = Some(bound.into()));
    }
}
