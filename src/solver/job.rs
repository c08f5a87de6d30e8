//! What a question is answered with: a task on the pool, tables and memory.
//!
//! Tables are taken before the memory for a result, so that the result cannot keep them out.

use std::{
    future::poll_fn,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    pin::{Pin, pin},
    sync::Arc,
    task::Poll,
};

use super::{
    Error, Options,
    batch::{HeadStart, InBatch},
    result_memory::{QueuedResult, ResultQueue},
};
use crate::{
    backend::{Cpu, Hardware},
    heuristic::{Additive, Splits},
    pdb::{Automaton, Partition},
    puzzle::Board,
    runtime::{Budget, Lease, Permits, TaskContext, sync::Mutex},
    search::Space,
    store::{AdditiveKind, AdditiveSet, InUse, TableCache, TableKind, TableSet},
};

/// What all of a solver's jobs share.
pub(crate) struct Resources {
    pub cache: Arc<TableCache>,
    pub budget: Arc<Budget>,
    pub hardware: Hardware,
    pub light_tables: bool,
}

/// What one session's jobs share.
pub(crate) struct SessionState {
    pub resources: Arc<Resources>,
    /// The session's A* searches that have grown large.
    pub large_searches: Permits,
    pub long_results: ResultQueue,
}

/// One question's task, options and access to the solver's resources.
pub(crate) struct Job {
    pub session: Arc<SessionState>,
    pub context: TaskContext,
    pub options: Options,
    pub(super) queued_result: Option<QueuedResult>,
    /// The memory of a long result, which is taken once the question has its tables.
    pub result_lease: Mutex<Option<Lease>>,
    /// What the question's batch gives it, while it is being tried there.
    pub(super) batch: Option<InBatch>,
    /// What a batch found out before the question left it.
    pub(super) head_start: Arc<Mutex<Option<HeadStart>>>,
}

/// Why a search has to get its tables again.
pub(super) enum TablesLost {
    /// A file has been written to, so nothing that was found on it can be trusted.
    Changed,
    /// Another client needed the tables' memory.
    Preempted,
}

impl Job {
    pub fn new(session: Arc<SessionState>, context: TaskContext, options: Options) -> Job {
        let (result_lease, head_start) = Default::default();
        Job {
            session,
            context,
            options,
            queued_result: None,
            result_lease,
            batch: None,
            head_start,
        }
    }

    pub fn resources(&self) -> &Resources {
        &self.session.resources
    }

    pub fn budget(&self) -> &Arc<Budget> {
        &self.resources().budget
    }

    pub fn cpu(&self) -> &Arc<Cpu> {
        &self.resources().hardware.cpu
    }

    /// Has the batch throw this attempt's result away, and give the question a task of its own.
    pub(super) fn leave_batch(&self, head_start: HeadStart) {
        *self.head_start.lock() = Some(head_start);
    }

    /// The tables of the first of `kinds` that fits, and then the memory for the result.
    pub async fn tables<K: TableKind>(
        &self,
        kinds: impl Iterator<Item = K> + Clone,
    ) -> Result<InUse<K::Tables>, Error> {
        let tables = self.resources().cache.get(kinds, &self.context).await?;
        self.make_room_for_result().await?;
        Ok(tables)
    }

    /// The result of a `search` that uses `tables`, unless it loses them first.
    ///
    /// The tables' files are looked at after every turn. If one has been written to, the question is
    /// given its whole time again, for when it has tables that pass their checksums.
    pub(super) async fn while_tables_last<T>(
        &self,
        tables: &InUse<impl TableSet>,
        search: impl Future<Output = Result<T, Error>>,
    ) -> Result<Result<T, Error>, TablesLost> {
        let mut search = pin!(search);
        let while_intact = poll_fn(|polling| {
            let outcome = catch_unwind(AssertUnwindSafe(|| search.as_mut().poll(polling)));
            let has_failed = matches!(outcome, Err(_) | Ok(Poll::Ready(Err(Error::Internal))));
            if !tables.is_intact(has_failed) {
                return Poll::Ready(None);
            }
            outcome.unwrap_or_else(|panic| resume_unwind(panic)).map(Some)
        });
        let ending = self.budget().unless_preempted(&self.context, tables.memory(), while_intact);
        ending.await.ok_or(TablesLost::Preempted)?.ok_or_else(|| {
            tables.discard();
            self.context.set_timeout(self.options.timeout);
            TablesLost::Changed
        })
    }

    /// What IDA* needs for a packed `goal`, on its additive `tables`.
    pub(super) fn additive_space(&self, tables: &AdditiveSet, goal: Board) -> Space<Additive> {
        let splits = tables.splits.clone().expect("the tables of a packed goal have splits");
        self.space_on_splits(splits, tables.automaton().clone(), goal)
    }

    /// [`Job::additive_space`], with the `splits` of the goal's blank.
    pub(super) fn space_on_splits(
        &self,
        splits: Arc<Splits>,
        automaton: Arc<Automaton>,
        goal: Board,
    ) -> Space<Additive> {
        let heuristic = Arc::new(Additive::new(splits, goal));
        let backend = self.cpu().additive(heuristic.clone(), goal.shape());
        Space::new(heuristic, backend, Some(automaton))
    }
}

/// The additive tables for a packed `goal`, the best first, or only the `light` ones.
pub(crate) fn packed_kinds(goal: Board, light: bool) -> impl Iterator<Item = AdditiveKind> + Clone {
    let partitions = Partition::of(goal.shape()).filter(move |it| !light || it.files.is_none());
    partitions.map(move |partition| AdditiveKind::new(partition, goal.blank()))
}

/// The result of `work`, or an error if it panics.
pub(super) fn contained<T>(
    mut work: Pin<&mut impl Future<Output = Result<T, Error>>>,
) -> impl Future<Output = Result<T, Error>> {
    poll_fn(move |polling| {
        let poll = catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(polling)));
        poll.unwrap_or(Poll::Ready(Err(Error::Internal)))
    })
}
