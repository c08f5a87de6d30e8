//! The tables that are in memory: made when a question needs them, shared, and unloaded when they
//! are idle and the room is needed.
//!
//! A task that finds its set missing waits for the memory itself, under its own timeout. Then it
//! hands the memory to a thread that opens or builds the tables, and waits for that off the clock.

use std::{
    collections::BTreeMap,
    io,
    ops::Deref,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use web_time::Instant;

use super::{
    Event, Fault, Store, StoreError, TableFile,
    additive::Parts,
    folder::largest,
    recipe::{LoadedTables, Plan, Recipe, TableSet},
    setback::Setback,
};
use crate::{
    pdb::partial::Selection,
    puzzle::Shape,
    runtime::{Lease, Purpose, Reason, Refusal, TaskContext, sync::Mutex},
};

/// A failure is repeated for this long, so that a batch does not retry it for every board.
const FAILURE_LASTS: Duration = Duration::from_secs(10);

/// Why a question cannot have its tables.
#[derive(Clone, Debug)]
pub(crate) enum Unavailable {
    /// They need a ceiling of so many bytes.
    TooLarge(u64),
    Memory(Reason),
    Store(Arc<StoreError>),
    Thread(Arc<io::Error>),
    Panic,
}

pub(crate) struct TableCache {
    pub store: Store,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    rows: BTreeMap<(Shape, &'static str, Option<Selection>), Row>,
    /// It counts uses, to tell which set has been idle longest.
    clock: u64,
}

/// One partition, or one set of any other kind.
struct Row {
    /// That of any of its sets.
    recipe: Recipe,
    /// For a partition, one for each cell of the goal's blank.
    slots: [Slot; 25],
    parts: Parts,
    /// Its sets are made one at a time, since they share tables.
    is_busy: bool,
    /// How many chores have been started.
    chores: u64,
    /// Whether light tables have taken the place of this row's stored ones, because the memory could
    /// never hold the build of their files, or the system refused to map them.
    is_given_up: bool,
}

#[derive(Default)]
struct Slot {
    /// The memory that it needs, once that has been worked out.
    bytes: Option<usize>,
    /// Tasks that are using it, or waiting for it.
    claims: usize,
    last_used: u64,
    content: Content,
}

#[derive(Default)]
enum Content {
    #[default]
    Absent,
    Faulty(Vec<(TableFile, Fault)>),
    /// The files have just been built. If they are faulty still, building again will not help.
    Repaired,
    Failed(Unavailable, Instant),
    Ready(Arc<TableSet>),
}

/// A set that stays loaded until this is dropped.
pub(crate) struct InUse {
    set: Arc<TableSet>,
    claim: Claim,
}

/// Keeps whatever is in a slot from being unloaded.
struct Claim {
    cache: Arc<TableCache>,
    recipe: Recipe,
    /// The memory that the slot's set needs.
    bytes: usize,
}

/// What a look at the shelf leads to.
enum Step {
    Done(Result<Arc<TableSet>, Unavailable>),
    /// Choose another recipe.
    GivenUp,
    /// Wait for the thread that is making some set of this row.
    Wait,
    Start(Chore, Lease),
}

/// What takes too long for a task to do.
enum Chore {
    Open { plan: Plan, is_repaired: bool },
    Repair(Vec<(TableFile, Fault)>),
}

impl TableCache {
    pub fn new(store: Store) -> Arc<TableCache> {
        let cache = Arc::new(TableCache { store, state: Mutex::default() });
        let weak = Arc::downgrade(&cache);
        cache
            .store
            .budget
            .on_shortage(move |only| weak.upgrade().is_some_and(|it| it.unload_one(only)));
        cache
    }

    /// The set of the first of `recipes` that fits in the memory `beside` what the caller holds.
    pub async fn get(
        self: &Arc<Self>,
        recipes: impl Iterator<Item = Recipe> + Clone,
        beside: usize,
        context: &TaskContext,
    ) -> Result<InUse, Unavailable> {
        let budget = &self.store.budget;
        let next_claim = || async {
            let claim = budget.wait_for(context, || self.claim(recipes.clone(), beside, context));
            claim.await.map_err(Unavailable::Memory)?
        };
        let mut claim = next_claim().await?;
        loop {
            let mut seen = 0;
            let look = || {
                seen = budget.changed.changes();
                self.look(claim.recipe, context)
            };
            let chore = match budget.wait_for(context, look).await.map_err(Unavailable::Memory)? {
                Step::Done(set) => return Ok(InUse { set: set?, claim }),
                Step::GivenUp => {
                    claim = next_claim().await?;
                    continue;
                }
                Step::Wait => None,
                Step::Start(chore, lease) => Some((chore, lease)),
            };
            let waiting = async {
                if let Some((chore, lease)) = chore {
                    self.start(claim.recipe, chore, lease, context);
                }
                budget.next_change(context, seen).await
            };
            context.off_the_clock(waiting).await.map_err(Unavailable::Memory)?;
        }
    }

    /// The kinds of set that are in memory.
    pub fn loaded(&self) -> Vec<LoadedTables> {
        let is_ready = |slot: &Slot| matches!(slot.content, Content::Ready(_));
        let state = self.state.lock();
        let rows = state.rows.values().filter(|row| row.slots.iter().any(is_ready));
        let mut loaded: Vec<_> = rows.map(|row| row.recipe.label()).collect();
        loaded.dedup();
        loaded
    }

    /// Chooses a recipe, and claims its slot, unless another request must have its memory first.
    fn claim(
        self: &Arc<Self>,
        recipes: impl Iterator<Item = Recipe>,
        beside: usize,
        context: &TaskContext,
    ) -> Result<Result<Claim, Unavailable>, Refusal> {
        let (budget, mut bytes, mut room) = (&self.store.budget, 0, 0);
        let mut state = self.state.lock();
        for recipe in recipes {
            room = budget.most_for(recipe.purpose());
            let row = state.row(recipe);
            let slot = &mut row.slots[slot_of(recipe)];
            bytes = *slot.bytes.get_or_insert_with(|| recipe.plan(&Parts::default()).bytes());
            if bytes.saturating_add(beside) <= room && !row.is_given_up {
                budget.admit(context, recipe.purpose(), bytes)?;
                slot.claims += 1;
                return Ok(Ok(Claim { cache: self.clone(), recipe, bytes }));
            }
        }
        Ok(Err(match room == budget.most_for(Purpose::Work) {
            true => Unavailable::TooLarge(self.store.ceiling_for(bytes.saturating_add(beside))),
            // The reserve grows with the ceiling, so no figure would be sure to do.
            false => Unavailable::Memory(Reason::Memory),
        }))
    }

    fn look(&self, recipe: Recipe, context: &TaskContext) -> Result<Step, Refusal> {
        let mut state = self.state.lock();
        let row = state.row(recipe);
        let chore = match &row.slots[slot_of(recipe)].content {
            Content::Ready(set) => return Ok(Step::Done(Ok(set.clone()))),
            _ if row.is_given_up => return Ok(Step::GivenUp),
            Content::Failed(why, when) if when.elapsed() < FAILURE_LASTS => {
                return Ok(Step::Done(Err(why.clone())));
            }
            _ if row.is_busy => return Ok(Step::Wait),
            Content::Faulty(faulty) => Chore::Repair(faulty.clone()),
            content => Chore::Open {
                is_repaired: matches!(content, Content::Repaired),
                plan: recipe.plan(&row.parts),
            },
        };
        // The budget may have other sets unloaded, so the lock is let go.
        let chores_before = row.chores;
        drop(state);
        let lease = self.store.budget.lease_in_turn(context, recipe.purpose(), chore.bytes())?;
        let mut state = self.state.lock();
        let row = state.row(recipe);
        if row.chores != chores_before {
            // Another task got there first. Dropping the lease is a change, so this one looks again.
            return Ok(Step::Wait);
        }
        (row.is_busy, row.chores) = (true, row.chores + 1);
        Ok(Step::Start(chore, lease))
    }

    fn start(self: &Arc<Self>, recipe: Recipe, chore: Chore, lease: Lease, context: &TaskContext) {
        let cache = self.clone();
        let work = move || {
            // Whatever the lease is for, this tells those who wait for memory that there is hope.
            let _running = cache.store.budget.empty(Purpose::Work);
            let content = catch_unwind(AssertUnwindSafe(|| cache.carry_out(recipe, chore, lease)));
            cache.finish(recipe, content.unwrap_or(Err(Unavailable::Panic)));
        };
        if let Err(error) = context.detach("tables", work) {
            self.finish(recipe, Err(Unavailable::Thread(error.into())));
        }
    }

    fn carry_out(
        &self,
        recipe: Recipe,
        chore: Chore,
        lease: Lease,
    ) -> Result<Content, Unavailable> {
        let store = &self.store;
        let failed = |error| match error {
            StoreError::MemoryRefused => Unavailable::Memory(Reason::Memory),
            error => Unavailable::Store(Arc::new(error)),
        };
        let (plan, is_repaired) = match chore {
            Chore::Open { plan, is_repaired } => (plan, is_repaired),
            Chore::Repair(faulty) => {
                return store.repair(&faulty, lease).map(|_| Content::Repaired).map_err(failed);
            }
        };
        let faulty = match plan.carry_out(store, lease) {
            Ok(set) => return Ok(Content::Ready(Arc::new(set))),
            Err(Setback::Store(error @ StoreError::MemoryRefused))
                if recipe.has_light_fallback() =>
            {
                self.give_up(recipe, &error);
                return Ok(Content::Absent);
            }
            Err(Setback::Faulty(faulty, _)) if !is_repaired => faulty,
            Err(Setback::Faulty(_, error) | Setback::Store(error)) => return Err(failed(error)),
        };
        let too_large = |(file, _): &(TableFile, Fault)| file.build_bytes() > store.budget.room();
        if let Some((file, fault)) = largest(&faulty).filter(too_large) {
            if !recipe.has_light_fallback() {
                return Err(Unavailable::TooLarge(store.ceiling_for(file.build_bytes())));
            }
            self.give_up(recipe, &store.no_memory_to_build(file, fault));
        }
        Ok(Content::Faulty(faulty))
    }

    /// Leaves a recipe to the light tables from now on.
    fn give_up(&self, recipe: Recipe, why: &StoreError) {
        (self.store.observer)(Event::GivenUp(why));
        self.state.lock().row(recipe).is_given_up = true;
    }

    fn finish(&self, recipe: Recipe, content: Result<Content, Unavailable>) {
        let content = content.unwrap_or_else(|why| Content::Failed(why, Instant::now()));
        let mut state = self.state.lock();
        let row = state.row(recipe);
        if let Content::Ready(set) = &content
            && let Some(set) = set.additive()
        {
            row.parts.add(set);
        }
        (row.slots[slot_of(recipe)].content, row.is_busy) = (content, false);
        drop(state);
        self.store.budget.changed.notify();
    }

    /// Unloads an idle set that was made under `only`, or under any: the one that has been idle
    /// longest for what it would cost to get back.
    fn unload_one(&self, only: Option<Purpose>) -> bool {
        let mut state = self.state.lock();
        let now = state.clock;
        let rows =
            state.rows.values_mut().filter(|row| only.is_none_or(|it| it == row.recipe.purpose()));
        let slots = rows.flat_map(|Row { slots, recipe, .. }| {
            slots.iter_mut().map(|slot| {
                let idle = now - slot.last_used + 1;
                (idle as f64 / recipe.reload_cost() as f64, slot)
            })
        });
        let unloaded = slots
            .filter(|(_, slot)| slot.claims == 0 && matches!(slot.content, Content::Ready(_)))
            .max_by(|(one, _), (other, _)| one.total_cmp(other))
            .map(|(_, slot)| std::mem::take(&mut slot.content));
        drop(state);
        unloaded.is_some()
    }
}

fn slot_of(recipe: Recipe) -> usize {
    if let Recipe::Additive(_, blank) = recipe { blank } else { 0 }
}

impl State {
    fn row(&mut self, recipe: Recipe) -> &mut Row {
        let LoadedTables { shape, name, .. } = recipe.label();
        let selection =
            if let Recipe::Partial(selection) = recipe { Some(selection) } else { None };
        // There is no end to partial goals, so each new one clears away those that hold nothing.
        if selection.is_some() && !self.rows.contains_key(&(shape, name, selection)) {
            self.rows.retain(|(.., selection), Row { slots: [slot, ..], is_busy, .. }| {
                let is_ready = matches!(slot.content, Content::Ready(_));
                selection.is_none() || *is_busy || slot.claims > 0 || is_ready
            });
        }
        let new = || {
            let (slots, parts, is_busy, chores, is_given_up) = Default::default();
            Row { recipe, slots, parts, is_busy, chores, is_given_up }
        };
        self.rows.entry((shape, name, selection)).or_insert_with(new)
    }

    fn slot(&mut self, recipe: Recipe) -> &mut Slot {
        &mut self.row(recipe).slots[slot_of(recipe)]
    }
}

impl Chore {
    fn bytes(&self) -> usize {
        match self {
            Chore::Open { plan, .. } => plan.bytes(),
            Chore::Repair(faulty) => largest(faulty).map_or(0, |(file, _)| file.build_bytes()),
        }
    }
}

impl InUse {
    /// The memory that the set needs.
    pub fn bytes(&self) -> usize {
        self.claim.bytes
    }

    /// What the set's memory is leased for.
    pub fn purpose(&self) -> Purpose {
        self.claim.recipe.purpose()
    }

    /// Takes the set off the shelf, since its files have changed. It will be loaded again.
    pub fn discard(&self) {
        let mut state = self.claim.cache.state.lock();
        let content = &mut state.slot(self.claim.recipe).content;
        if matches!(content, Content::Ready(set) if Arc::ptr_eq(set, &self.set)) {
            *content = Content::Absent;
        }
    }
}

impl Deref for InUse {
    type Target = TableSet;

    fn deref(&self) -> &TableSet {
        &self.set
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut state = self.cache.state.lock();
        state.clock += 1;
        let (now, slot) = (state.clock, state.slot(self.recipe));
        (slot.claims, slot.last_used) = (slot.claims - 1, now);
        drop(state);
        self.cache.store.budget.changed.notify();
    }
}
