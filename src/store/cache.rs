//! The tables that are in memory: loaded when a question needs them, shared, and unloaded when they
//! are idle and the room is needed.
//!
//! A task that finds its set missing waits for the memory itself, under its own timeout. Then it
//! hands the memory to a thread that opens or builds the tables, and waits with its timeout paused.

use std::{
    any::Any,
    collections::BTreeMap,
    io,
    ops::Deref,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use web_time::Instant;

use super::{
    Event, Fault, LoadedTables, Store, StoreError, TableFile, TableKind, TableSet,
    additive::SharedParts,
    folder::largest,
    kinds::{Family, LoadPlan, TableKey},
};
use crate::runtime::{
    Budget, Lease, Purpose, Reason, Refusal, TaskClaim, TaskContext, TooLarge, sync::Mutex,
};

/// A failed load's error is cached this long, so that a long input does not retry for every board.
const FAILURE_LASTS: Duration = Duration::from_secs(10);
/// Building a table takes about this many times as long as mapping and checking a file of its size.
const BUILD_COST: f64 = 100.0;

/// Why a question cannot have its tables.
#[derive(Clone, Debug)]
pub(crate) enum LoadError {
    TooLarge(TooLarge),
    Stopped(Reason),
    Store(Arc<StoreError>),
    Thread(Arc<io::Error>),
    Panic,
}

pub(crate) struct TableCache {
    pub store: Store,
    state: Mutex<CacheState>,
}

#[derive(Default)]
struct CacheState {
    families: BTreeMap<Family, FamilyState>,
    /// A logical clock that ticks after each use of a set, to tell which has been idle longest.
    clock: u64,
}

#[derive(Default)]
struct FamilyState {
    /// The sets, by their [`TableKey::blanks`].
    sets: BTreeMap<u32, CacheEntry>,
    parts: SharedParts,
    /// Whether a set is being loaded. A family loads one at a time, since its sets share tables.
    is_loading: bool,
    loads_started: u64,
    /// Whether light tables have replaced this stored family, because building its files could
    /// never fit in memory, or the system refused to map them.
    is_given_up: bool,
}

#[derive(Default)]
struct CacheEntry {
    /// The memory that the set needs, once that has been worked out.
    bytes: Option<usize>,
    /// How many tasks are using the set, or waiting for it.
    users: usize,
    last_used: u64,
    state: LoadState,
}

#[derive(Default)]
enum LoadState {
    #[default]
    Absent,
    /// These files must be built before the set can be opened.
    Faulty(Vec<(TableFile, Fault)>),
    /// The set's files have just been built. If they are still faulty, another build will not help.
    Repaired,
    Failed(LoadError, Instant),
    Ready(Arc<dyn TableSet>),
}

/// A set of tables that stays loaded until this is dropped.
pub(crate) struct InUse<T> {
    set: Arc<T>,
    pin: Pinned,
}

/// A guard that keeps one cache entry's set from being unloaded.
struct Pinned {
    cache: Arc<TableCache>,
    key: TableKey,
    bytes: usize,
    _claim: TaskClaim,
}

/// What a task that wants a set does next.
enum NextStep {
    Done(Result<Arc<dyn TableSet>, LoadError>),
    /// The set's family has been replaced by light tables, so choose a set again.
    ChooseAgain,
    /// Start the given load, if there is one, and wait for the family's current load to end.
    Wait(Option<(Load, Lease)>),
}

/// Opening or building tables, which blocks for too long for a task and gets its own thread.
enum Load {
    Open { plan: LoadPlan, is_repaired: bool },
    Repair(Vec<(TableFile, Fault)>),
}

impl TableCache {
    pub fn new(store: Store) -> Arc<TableCache> {
        let cache = Arc::new(TableCache { store, state: Mutex::default() });
        let weak = Arc::downgrade(&cache);
        let unload_one = move |only| weak.upgrade().is_some_and(|cache| cache.unload_one(only));
        cache.store.budget.on_shortage(unload_one);
        cache
    }

    /// The tables of the first of `kinds` that fits in memory beside what the task has claimed.
    pub async fn get<K: TableKind>(
        self: &Arc<Self>,
        kinds: impl Iterator<Item = K> + Clone,
        context: &TaskContext,
    ) -> Result<InUse<K::Tables>, LoadError> {
        let budget = &self.store.budget;
        'choosing: loop {
            let choice = budget.wait_for(context, || self.choose(kinds.clone(), context)).await;
            let (kind, pin) = choice.map_err(LoadError::Stopped)?.map_err(LoadError::TooLarge)?;
            loop {
                let mut seen = 0;
                let look = || {
                    seen = budget.changed.changes();
                    self.next_step(kind, context)
                };
                let load = match budget.wait_for(context, look).await.map_err(LoadError::Stopped)? {
                    NextStep::Done(set) => return Ok(InUse::new(set?, pin)),
                    NextStep::ChooseAgain => continue 'choosing,
                    NextStep::Wait(load) => load,
                };
                let waiting = async {
                    if let Some((load, lease)) = load {
                        self.start(pin.key, load, lease, context);
                    }
                    budget.next_change(context, seen).await
                };
                context.off_the_clock(waiting).await.map_err(LoadError::Stopped)?;
            }
        }
    }

    /// What [`TableCache::get`] would give, if it could give that without waiting.
    pub fn get_if_loaded<K: TableKind>(
        self: &Arc<Self>,
        kinds: impl Iterator<Item = K>,
        context: &TaskContext,
    ) -> Option<InUse<K::Tables>> {
        let choice = self.choose(kinds, context);
        let (_, pin) = choice.inspect_err(|_| self.store.budget.leave_queue(context)).ok()?.ok()?;
        let set = self.state.lock().entry(pin.key).set().cloned();
        Some(InUse::new(set?, pin))
    }

    /// The families that have a set in memory.
    pub fn loaded(&self) -> Vec<LoadedTables> {
        let state = self.state.lock();
        let families = state.families.iter().filter(|(_, it)| it.has_set());
        let label =
            |(&Family { shape, name, is_stored, .. }, _)| LoadedTables { shape, name, is_stored };
        let mut loaded: Vec<_> = families.map(label).collect();
        loaded.dedup();
        loaded
    }

    /// Pins the first of `kinds` that fits, unless another request must have its memory first.
    fn choose<K: TableKind>(
        self: &Arc<Self>,
        kinds: impl Iterator<Item = K>,
        context: &TaskContext,
    ) -> Result<Result<(K, Pinned), TooLarge>, Refusal> {
        let (budget, mut too_large) = (&self.store.budget, TooLarge(None));
        let mut state = self.state.lock();
        for kind in kinds {
            let key = kind.key();
            let (family, purpose) = (state.family(key), key.family.purpose());
            let entry = family.sets.entry(key.blanks).or_default();
            let bytes =
                *entry.bytes.get_or_insert_with(|| kind.plan(&SharedParts::default()).bytes);
            if let Err(refusal) = budget.check_room(context, purpose, bytes) {
                too_large = refusal;
            } else if !family.is_given_up {
                budget.admit(context, purpose, bytes)?;
                entry.users += 1;
                let _claim = Budget::claim(context, purpose, bytes);
                return Ok(Ok((kind, Pinned { cache: self.clone(), key, bytes, _claim })));
            }
        }
        Ok(Err(too_large))
    }

    fn next_step(&self, kind: impl TableKind, context: &TaskContext) -> Result<NextStep, Refusal> {
        let (key, mut state) = (kind.key(), self.state.lock());
        let family = state.family(key);
        let load = match &family.sets.entry(key.blanks).or_default().state {
            LoadState::Ready(set) => return Ok(NextStep::Done(Ok(set.clone()))),
            _ if family.is_given_up => return Ok(NextStep::ChooseAgain),
            LoadState::Failed(error, when) if when.elapsed() < FAILURE_LASTS => {
                return Ok(NextStep::Done(Err(error.clone())));
            }
            _ if family.is_loading => return Ok(NextStep::Wait(None)),
            LoadState::Faulty(faulty) => Load::Repair(faulty.clone()),
            other => {
                let is_repaired = matches!(other, LoadState::Repaired);
                Load::Open { plan: kind.plan(&family.parts), is_repaired }
            }
        };
        let bytes = match &load {
            Load::Open { plan, .. } => plan.bytes,
            Load::Repair(faulty) => largest(faulty).map_or(0, |(file, _)| file.build_bytes()),
        };
        // Taking a lease may unload other sets, which needs the cache's lock.
        let loads_before = family.loads_started;
        drop(state);
        let lease = self.store.budget.lease_in_turn(context, key.family.purpose(), bytes)?;
        let mut state = self.state.lock();
        let family = state.family(key);
        if family.loads_started != loads_before {
            // Another task started a load first. Dropping the lease signals a change, so this task
            // will not wait before it checks again.
            return Ok(NextStep::Wait(None));
        }
        family.is_loading = true;
        family.loads_started += 1;
        Ok(NextStep::Wait(Some((load, lease))))
    }

    fn start(self: &Arc<Self>, key: TableKey, load: Load, lease: Lease, context: &TaskContext) {
        let cache = self.clone();
        let work = move || {
            let _running = cache.store.budget.running();
            let loaded = catch_unwind(AssertUnwindSafe(|| cache.carry_out(key, load, lease)));
            cache.finish(key, loaded.unwrap_or(Err(LoadError::Panic)));
        };
        if let Err(error) = context.detach("tables", work) {
            self.finish(key, Err(LoadError::Thread(error.into())));
        }
    }

    fn carry_out(
        &self,
        key: TableKey,
        load: Load,
        mut lease: Lease,
    ) -> Result<LoadState, LoadError> {
        let store = &self.store;
        let (plan, is_repaired) = match load {
            Load::Open { plan, is_repaired } => (plan, is_repaired),
            Load::Repair(faulty) => {
                return Ok(store.repair(&faulty, lease).map(|_| LoadState::Repaired)?);
            }
        };
        let has_light_fallback = key.family.is_stored && key.family.is_usual;
        let faulty = match (plan.load)(store, &mut lease) {
            Ok(set) => return Ok(LoadState::Ready(set)),
            Err(error @ StoreError::MemoryRefused) if has_light_fallback => {
                self.give_up(key, &error);
                return Ok(LoadState::Absent);
            }
            // Check every file now, so that one repair is enough.
            Err(StoreError::Faulty { .. }) if !is_repaired => store.faults(&plan.files)?,
            Err(error) => return Err(error.into()),
        };
        // The usual tables may be built in all the memory there is, and others only in the clients' share.
        let is_usual = key.family.is_usual;
        let room =
            if is_usual { store.budget.room() } else { store.budget.most_for(Purpose::Large) };
        if let Some((file, fault)) = largest(&faulty).filter(|(file, _)| file.build_bytes() > room)
        {
            if !has_light_fallback {
                let ceiling =
                    (room == store.budget.room()).then(|| store.ceiling_for(file.build_bytes()));
                return Err(LoadError::TooLarge(TooLarge(ceiling)));
            }
            self.give_up(key, &store.no_memory_to_build(file, fault));
        }
        Ok(LoadState::Faulty(faulty))
    }

    /// Makes searches use the light tables from now on, in place of the family of `key`.
    fn give_up(&self, key: TableKey, why: &StoreError) {
        (self.store.observer)(Event::GivenUp(why));
        self.state.lock().family(key).is_given_up = true;
    }

    fn finish(&self, key: TableKey, loaded: Result<LoadState, LoadError>) {
        let loaded = loaded.unwrap_or_else(|error| LoadState::Failed(error, Instant::now()));
        let mut state = self.state.lock();
        let family = state.family(key);
        if let LoadState::Ready(set) = &loaded {
            set.share_parts(&mut family.parts);
        }
        family.sets.entry(key.blanks).or_default().state = loaded;
        family.is_loading = false;
        drop(state);
        self.store.budget.changed.notify();
    }

    /// Unloads the idle set with the highest ratio of idle time to reloading cost, and returns
    /// whether there was one. With `only`, the set must have been leased for that purpose.
    fn unload_one(&self, only: Option<Purpose>) -> bool {
        let mut state = self.state.lock();
        let now = state.clock;
        let families = state.families.iter_mut();
        let families = families.filter(|(family, _)| only.is_none_or(|it| it == family.purpose()));
        let entries = families.flat_map(|(family, FamilyState { sets, .. })| {
            let cost = if family.is_stored { 1.0 } else { BUILD_COST };
            sets.values_mut().map(move |entry| ((now - entry.last_used + 1) as f64 / cost, entry))
        });
        let unloaded = entries
            .filter(|(_, entry)| entry.users == 0 && entry.set().is_some())
            .max_by(|(one, _), (other, _)| one.total_cmp(other))
            .map(|(_, entry)| std::mem::take(&mut entry.state));
        drop(state);
        unloaded.is_some()
    }
}

impl CacheState {
    fn family(&mut self, TableKey { family, .. }: TableKey) -> &mut FamilyState {
        // Partial goals are unbounded in number, so each new one evicts the unused, empty ones.
        if family.selection.is_some() && !self.families.contains_key(&family) {
            self.families.retain(|other, it| {
                let is_used = it.sets.values().any(|set| set.users > 0);
                other.selection.is_none() || it.is_loading || is_used || it.has_set()
            });
        }
        self.families.entry(family).or_default()
    }

    fn entry(&mut self, key: TableKey) -> &mut CacheEntry {
        self.family(key).sets.entry(key.blanks).or_default()
    }
}

impl FamilyState {
    fn has_set(&self) -> bool {
        self.sets.values().any(|entry| entry.set().is_some())
    }
}

impl CacheEntry {
    fn set(&self) -> Option<&Arc<dyn TableSet>> {
        if let LoadState::Ready(set) = &self.state { Some(set) } else { None }
    }
}

impl<T: TableSet> InUse<T> {
    fn new(set: Arc<dyn TableSet>, pin: Pinned) -> InUse<T> {
        let set: Arc<dyn Any + Send + Sync> = set;
        let set = set.downcast().expect("each kind loads its own type, under its own keys");
        InUse { set, pin }
    }

    /// What the set's memory is leased for, and how many bytes it needs.
    pub fn memory(&self) -> (Purpose, usize) {
        (self.pin.key.family.purpose(), self.pin.bytes)
    }

    /// Takes the set out of the cache, since its files have changed. It will be loaded again.
    pub fn discard(&self) {
        let mut state = self.pin.cache.state.lock();
        let entry = state.entry(self.pin.key);
        if entry.set().is_some_and(|set| std::ptr::addr_eq(&**set, &*self.set)) {
            entry.state = LoadState::Absent;
        }
    }
}

impl<T> Deref for InUse<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.set
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let mut state = self.cache.state.lock();
        state.clock += 1;
        let (now, entry) = (state.clock, state.entry(self.key));
        entry.users -= 1;
        entry.last_used = now;
        drop(state);
        self.cache.store.budget.changed.notify();
    }
}

impl From<StoreError> for LoadError {
    fn from(error: StoreError) -> LoadError {
        match error {
            StoreError::MemoryRefused => LoadError::Stopped(Reason::Memory),
            error => LoadError::Store(Arc::new(error)),
        }
    }
}
