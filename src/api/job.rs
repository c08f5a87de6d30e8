//! What every question is answered with: a turn on the pool, tables, memory, and an engine.
//!
//! They are taken in that order, so that no job holds working memory while it waits for tables.

use std::{
    future::poll_fn,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    pin::{Pin, pin},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    task::Poll,
};

use super::{Error, Heuristic, Kernel, Options, lineup::Place, result_room::ResultRoom};
use crate::{
    pdb::Partition,
    puzzle::{Board, BoardError, MoveSet, Puzzle},
    runtime::{Budget, Lease, Purpose, Refusal::NotYet, TaskContext},
    search::{Engine, HeadStart},
    store::{InUse, Recipe, TableCache, TableSet},
    text::{ErrorCode, InputError},
};

/// What a search takes for its IDA* nodes and their stack, or for a convoy's. Each thread's own charge
/// includes one.
const STACK_BYTES: usize = 576 << 10;

/// What a solver's jobs share.
pub(super) struct Resources {
    pub cache: Arc<TableCache>,
    pub budget: Arc<Budget>,
    pub kernel: Kernel,
    pub threads: usize,
    pub light_tables: bool,
    /// How many of the threads' own stacks are in use.
    pub stacks: AtomicUsize,
}

/// One question being answered.
pub(crate) struct Job {
    pub(super) resources: Arc<Resources>,
    pub(super) context: TaskContext,
    pub options: Options,
    /// The first moves that a bracket's proof has to rule out.
    pub(super) first: MoveSet,
    /// The distance of the scramble that a board is solved for. A shorter solution needs no proof.
    pub(super) shortest_wanted: usize,
    /// How many of this client's A* searches have grown large.
    pub(super) large_searches: Arc<AtomicUsize>,
    pub result: ResultRoom,
    /// Its place in its session's lineup, if it has one.
    pub place: Option<Arc<Place>>,
    /// The engine that a chunk's questions share. Its tables are in no file, so they cannot change.
    pub engine: Option<Engine>,
}

/// Why a search has to get its tables again.
pub(super) enum TablesLost {
    /// A file has been written to, so nothing that was found on it can be trusted.
    Changed,
    /// Another client needed the tables' memory.
    Preempted,
}

/// One of a limited number of something. Whoever waits for one is told when it is given back.
pub(super) struct Permit<'a>(&'a AtomicUsize, &'a Budget);

impl<'a> Permit<'a> {
    pub fn take(taken: &'a AtomicUsize, most: usize, budget: &'a Budget) -> Option<Permit<'a>> {
        let one_more = |taken| (taken < most).then_some(taken + 1);
        taken.try_update(SeqCst, SeqCst, one_more).ok().map(|_| Permit(taken, budget))
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
        self.1.changed.notify();
    }
}

impl Job {
    /// Turns to another question in the same task, and starts its clock.
    #[cfg(feature = "cli")]
    pub fn restart(&mut self, options: Options) {
        self.options = options;
        self.context.set_timeout(options.timeout);
    }

    /// Runs `search` on the first of `recipes` that fits `beside` what the caller holds. It starts
    /// again whenever it loses its tables: see [`Job::while_tables_last`].
    pub(super) async fn with_tables<T, F>(
        &self,
        recipes: Option<impl Iterator<Item = Recipe> + Clone>,
        beside: usize,
        search: impl Fn(Option<&TableSet>) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        loop {
            let tables = match recipes.clone() {
                Some(recipes) => Some(self.first_fitting(recipes, beside).await?),
                None => None,
            };
            let search = async {
                self.make_room_for_result().await?;
                let _stack = self.stack().await?;
                search(tables.as_deref()).await
            };
            let Some(tables) = &tables else { return search.await };
            if let Ok(result) = self.while_tables_last(tables, search).await {
                return result;
            }
        }
    }

    /// The result of a `search` that uses `tables`, unless it loses them first.
    ///
    /// The tables' files are looked at after every turn. If one has been written to, the search is
    /// given its whole time again, for when it has tables that pass their checksums.
    pub(super) async fn while_tables_last<T>(
        &self,
        tables: &InUse,
        search: impl Future<Output = Result<T, Error>>,
    ) -> Result<Result<T, Error>, TablesLost> {
        let (memory, search) = ((tables.purpose(), tables.bytes()), pin!(search));
        let search = while_intact(tables, search);
        let ending = self.resources.budget.unless_preempted(&self.context, memory, search).await;
        ending.ok_or(TablesLost::Preempted)?.ok_or_else(|| {
            tables.discard();
            self.context.set_timeout(self.options.timeout);
            TablesLost::Changed
        })
    }

    /// [`Job::with_tables`], on an engine for `goal`.
    pub(super) fn with_engine<T, F>(
        &self,
        goal: Board,
        beside: usize,
        search: impl Fn(Engine) -> F,
    ) -> impl Future<Output = Result<T, Error>>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let has_tables = self.options.heuristic == Heuristic::Pdb;
        let recipes = has_tables.then(|| recipes(goal, self.resources.light_tables));
        self.with_tables(recipes, beside, move |tables| {
            search(match tables {
                Some(tables) => self.engine_on(tables, goal),
                None => Engine::classic(goal, self.options.heuristic),
            })
        })
    }

    /// [`Job::with_engine`], for a search that starts from a board, which must be solvable.
    pub(super) async fn with_start<T, F>(
        &self,
        puzzle: &Puzzle,
        search: impl Fn(Engine, HeadStart) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let packed = puzzle.packed()?;
        solvable(puzzle)?;
        let (board, search) = (packed.board(), &search);
        let search = move |engine: Engine| async move {
            let none = || Some(HeadStart::none(&engine, engine.position(board)?));
            let head_start = match &self.place {
                Some(place) => {
                    Box::pin(place.head_start(&engine, &self.context, self.resources.threads)).await
                }
                None => None,
            };
            let head_start = head_start.or_else(none).ok_or(Error::Internal)?;
            search(engine, head_start).await
        };
        match &self.engine {
            Some(engine) => search(engine.clone()).await,
            None => Box::pin(self.with_engine(packed.goal(), 0, search)).await,
        }
    }

    /// The best tables for `goal` that fit, or the best `light` ones.
    pub async fn tables(&self, goal: Board, light: bool, beside: usize) -> Result<InUse, Error> {
        self.first_fitting(recipes(goal, light), beside).await
    }

    async fn first_fitting(
        &self,
        recipes: impl Iterator<Item = Recipe> + Clone,
        beside: usize,
    ) -> Result<InUse, Error> {
        let beside = beside.saturating_add(self.resources.budget.unreserved(self.result.bytes));
        Ok(self.resources.cache.get(recipes, beside, &self.context).await?)
    }

    pub fn engine_on(&self, tables: &TableSet, goal: Board) -> Engine {
        let parts = tables.additive().and_then(|it| Some((it.splits.clone()?, it.automaton())));
        let (splits, automaton) = parts.expect("these are the tables of a packed goal");
        Engine::additive(goal, splits, automaton.clone(), self.resources.kernel)
    }

    /// Waits until the earlier results have their memory. It comes before any tables are taken.
    pub async fn wait_in_line(&self) -> Result<(), Error> {
        Ok(self.result.wait_in_line(&self.resources.budget, &self.context).await?)
    }

    pub(super) async fn make_room_for_result(&self) -> Result<(), Error> {
        Ok(self.result.take(&self.resources.budget, &self.context).await?)
    }

    #[cfg(feature = "cli")]
    pub async fn lease(&self, purpose: Purpose, bytes: usize) -> Result<Lease, Error> {
        Ok(self.resources.budget.wait_for_lease(&self.context, purpose, bytes).await?)
    }

    pub(super) async fn stack(&self) -> Result<(Option<Permit<'_>>, Lease), Error> {
        let Resources { budget, stacks, threads, .. } = &*self.resources;
        let take = || match Permit::take(stacks, *threads.max(&1), budget) {
            Some(permit) => Ok((Some(permit), budget.empty(Purpose::Work))),
            None => Ok((None, budget.lease(Purpose::Work, STACK_BYTES).map_err(|_| NotYet)?)),
        };
        Ok(budget.wait_for(&self.context, take).await?)
    }
}

/// The sets for `goal`, the best first, or only the `light` ones.
fn recipes(goal: Board, light: bool) -> impl Iterator<Item = Recipe> + Clone {
    let partitions = Partition::of(goal.shape()).filter(move |it| !light || it.files.is_none());
    partitions.map(move |partition| Recipe::Additive(partition, goal.blank()))
}

pub(super) fn solvable(puzzle: &Puzzle) -> Result<(), Error> {
    if puzzle.is_solvable() { Ok(()) } else { Err(Error::Unsolvable(Box::new(puzzle.clone()))) }
}

/// The puzzle on packed boards, or else the error for a question called `what` that needs them.
pub(crate) fn packed(puzzle: &Puzzle, what: &str) -> Result<Puzzle<Board>, InputError> {
    puzzle.packed().map_err(|error| match error {
        BoardError::NotPackable(shape) => {
            ErrorCode::TooLarge.error(format!("{what} takes boards of up to 16 cells, not {shape}"))
        }
        _ => ErrorCode::BadGoal.error(format!("{what} needs a whole goal, with no open cells")),
    })
}

/// What `work` gives, or an error if it panics.
pub(crate) fn contained<T>(
    mut work: Pin<&mut impl Future<Output = T>>,
) -> impl Future<Output = Result<T, Error>> {
    poll_fn(move |polling| {
        let poll = catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(polling).map(Ok)));
        poll.unwrap_or(Poll::Ready(Err(Error::Internal)))
    })
}

/// The result of `search`, or `None` once a table has changed, even if that made it fail.
fn while_intact<T>(
    tables: &InUse,
    mut search: Pin<&mut impl Future<Output = Result<T, Error>>>,
) -> impl Future<Output = Option<Result<T, Error>>> {
    poll_fn(move |polling| {
        let outcome = catch_unwind(AssertUnwindSafe(|| search.as_mut().poll(polling)));
        let has_failed = matches!(outcome, Err(_) | Ok(Poll::Ready(Err(Error::Internal))));
        if !tables.is_intact(has_failed) {
            return Poll::Ready(None);
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic)).map(Some)
    })
}
