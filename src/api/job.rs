//! What every question is answered with: a turn on the pool, memory, and an engine.

use std::{
    future::poll_fn,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    pin::pin,
    sync::{Arc, atomic::AtomicUsize},
    task::Poll,
    time::{Duration, Instant},
};

use super::{
    Error, Heuristic, Kernel, Options, Reason,
    tables::{Kit, Tables},
};
use crate::{
    puzzle::{Board, Puzzle},
    runtime::{Budget, Lease, Turn},
    search::{Engine, Position},
};

/// How long a request waits for the memory for its result.
const PATIENCE: Duration = Duration::from_secs(5);

/// What a solver's jobs share.
pub(super) struct Resources {
    pub tables: Arc<Tables>,
    pub budget: Arc<Budget>,
    pub kernel: Kernel,
    pub threads: usize,
}

/// One question being answered.
pub(super) struct Job {
    pub resources: Arc<Resources>,
    pub turn: Turn,
    pub options: Options,
    /// How many of this client's A* searches have grown large.
    pub large_searches: Arc<AtomicUsize>,
}

impl Job {
    /// Runs `search` on an engine for `goal`, and starts the clock when that is ready.
    ///
    /// The tables' files are looked at after every turn. If one has been written to, whatever the
    /// search has done is thrown away, and it starts again on tables that pass their checksums.
    pub async fn with_engine<T, F>(
        &self,
        goal: Board,
        search: impl Fn(Engine) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        loop {
            let (engine, kit) = match self.options.heuristic {
                classic if classic != Heuristic::Pdb => (Engine::classic(goal, classic), None),
                _ => {
                    let kit = self.resources.tables.kit(goal, &self.turn).await?;
                    (
                        Engine::additive(
                            goal,
                            kit.splits.clone(),
                            kit.automaton.clone(),
                            self.resources.kernel,
                        ),
                        Some(kit),
                    )
                }
            };
            self.turn.set_timeout(self.options.timeout);
            if let Some(result) = while_intact(kit.as_deref(), search(engine)).await {
                return result;
            }
            self.turn.set_timeout(None);
            self.resources.tables.forget_changed();
        }
    }

    /// The same, for a search that starts from a board, which must be solvable.
    pub async fn with_start<T, F>(
        &self,
        puzzle: Puzzle,
        search: impl Fn(Engine, Position) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        if !puzzle.is_solvable() {
            return Err(Error::Unsolvable(puzzle));
        }
        let search = |engine: Engine| {
            let search = engine.position(puzzle.board()).map(|start| search(engine, start));
            async { search.ok_or(Error::Internal)?.await }
        };
        self.with_engine(puzzle.goal(), search).await
    }

    /// Sets memory aside for a large result, waiting a while for other requests to make room.
    pub async fn reserve(&self, bytes: usize) -> Result<Lease, Error> {
        let (budget, began) = (&self.resources.budget, Instant::now());
        while bytes < budget.limit() && began.elapsed() < PATIENCE {
            // Results must leave room for new connections.
            if let Ok(mut lease) = budget.lease(bytes.saturating_add(budget.headroom())) {
                lease.shrink(budget.headroom());
                return Ok(lease);
            }
            self.turn.nap().await;
        }
        Err(Reason::Memory.into())
    }
}

/// The result of `search`, or `None` once a table has changed, even if that made it panic.
async fn while_intact<T>(kit: Option<&Kit>, search: impl Future<Output = T>) -> Option<T> {
    let mut search = pin!(search);
    poll_fn(|context| match catch_unwind(AssertUnwindSafe(|| search.as_mut().poll(context))) {
        _ if kit.is_some_and(|kit| !kit.is_intact()) => Poll::Ready(None),
        Ok(poll) => poll.map(Some),
        Err(panic) => resume_unwind(panic),
    })
    .await
}
