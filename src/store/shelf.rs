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

use parking_lot::Mutex;
use web_time::Instant;

use super::{
    Event, Fault, Store, StoreError, TableFile,
    folder::largest,
    set::{Parts, Plan, Setback, TableSet, bytes_for_one_goal},
};
use crate::{
    pdb::Partition,
    puzzle::Shape,
    runtime::{Lease, Purpose, Refusal, Shortage, Turn},
};

/// A failure is repeated for this long, so that a batch does not retry it for every board.
const FAILURE_LASTS: Duration = Duration::from_secs(10);

/// Some tables that are in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadedTables {
    /// The shape that they are for.
    pub shape: Shape,
    /// `7-8` or `light` on 4x4, `small` on other shapes of up to 16 cells, and the shape above that.
    pub name: &'static str,
    /// Whether they come from files.
    pub is_stored: bool,
}

/// Why a question cannot have its tables.
#[derive(Clone, Debug)]
pub(crate) enum Unavailable {
    /// They need a ceiling of so many bytes.
    TooLarge(u64),
    Memory(Shortage),
    Store(Arc<StoreError>),
    Thread(Arc<io::Error>),
    Panic,
}

pub(crate) struct Shelf {
    pub store: Store,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    rows: BTreeMap<(Shape, &'static str), Row>,
    /// It counts uses, to tell which set has been idle longest.
    clock: u64,
}

/// One partition.
struct Row {
    partition: Partition,
    /// One for each cell of the goal's blank.
    slots: [Slot; 25],
    parts: Parts,
    /// Its sets are made one at a time, since they share tables.
    is_busy: bool,
    /// How many chores have been started.
    chores: u64,
    /// It has files to build, and the memory could never hold that.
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
    shelf: Arc<Shelf>,
    place: Place,
    /// The memory that the slot's set needs.
    bytes: usize,
}

type Place = (Partition, usize);

/// What a look at the shelf leads to.
enum Step {
    Done(Result<Arc<TableSet>, Unavailable>),
    /// Choose another partition.
    GivenUp,
    /// Wait for the thread that is making some set of this partition.
    Wait,
    Start(Chore, Lease),
}

/// What takes too long for a task to do.
enum Chore {
    Open { plan: Plan, is_repaired: bool },
    Repair(Vec<(TableFile, Fault)>),
}

impl Shelf {
    pub fn new(store: Store) -> Arc<Shelf> {
        let shelf = Arc::new(Shelf { store, state: Mutex::default() });
        let weak = Arc::downgrade(&shelf);
        shelf
            .store
            .budget
            .on_shortage(move |only| weak.upgrade().is_some_and(|it| it.unload_one(only)));
        shelf
    }

    /// The set for goals with this blank, of the first of `partitions` that fits in the memory
    /// `beside` what the caller already holds.
    pub async fn get(
        self: &Arc<Self>,
        partitions: impl Iterator<Item = Partition> + Clone,
        blank: usize,
        beside: usize,
        turn: &Turn,
    ) -> Result<InUse, Unavailable> {
        let budget = &self.store.budget;
        let mut claim = self.claim(partitions.clone(), blank, beside)?;
        loop {
            let mut seen = 0;
            let look = || {
                seen = budget.changed.changes();
                self.look(claim.place)
            };
            let chore = match budget.wait_for(turn, look).await.map_err(Unavailable::Memory)? {
                Step::Done(set) => return Ok(InUse { set: set?, claim }),
                Step::GivenUp => {
                    claim = self.claim(partitions.clone(), blank, beside)?;
                    continue;
                }
                Step::Wait => None,
                Step::Start(chore, lease) => Some((chore, lease)),
            };
            let waiting = async {
                if let Some((chore, lease)) = chore {
                    self.start(claim.place, chore, lease, turn);
                }
                budget.next_change(turn, seen).await.map_err(Shortage::Stopped)
            };
            turn.off_the_clock(waiting).await.map_err(Unavailable::Memory)?;
        }
    }

    /// The partitions that have a set in memory.
    pub fn loaded(&self) -> Vec<LoadedTables> {
        let is_ready = |slot: &Slot| matches!(slot.content, Content::Ready(_));
        let state = self.state.lock();
        let rows = state.rows.iter().filter(|(_, row)| row.slots.iter().any(is_ready));
        rows.map(|(&(shape, name), row)| LoadedTables {
            shape,
            name,
            is_stored: row.partition.files.is_some(),
        })
        .collect()
    }

    /// Chooses a partition, and claims its slot.
    fn claim(
        self: &Arc<Self>,
        partitions: impl Iterator<Item = Partition>,
        blank: usize,
        beside: usize,
    ) -> Result<Claim, Unavailable> {
        let (budget, mut bytes, mut room) = (&self.store.budget, 0, 0);
        let mut state = self.state.lock();
        for partition in partitions {
            room = budget.most_for(purpose(partition));
            let row = state.row(partition);
            let slot = &mut row.slots[blank];
            bytes = *slot.bytes.get_or_insert_with(|| bytes_for_one_goal(partition, blank));
            if bytes.saturating_add(beside) <= room && !row.is_given_up {
                slot.claims += 1;
                return Ok(Claim { shelf: self.clone(), place: (partition, blank), bytes });
            }
        }
        Err(match room == budget.most_for(Purpose::Work) {
            true => Unavailable::TooLarge(self.store.ceiling_for(bytes.saturating_add(beside))),
            // The reserve grows with the ceiling, so no figure would be sure to do.
            false => Unavailable::Memory(Shortage::NoRoom),
        })
    }

    fn look(&self, (partition, blank): Place) -> Result<Step, Refusal> {
        let mut state = self.state.lock();
        let row = state.row(partition);
        let chore = match &row.slots[blank].content {
            Content::Ready(set) => return Ok(Step::Done(Ok(set.clone()))),
            _ if row.is_given_up => return Ok(Step::GivenUp),
            Content::Failed(why, when) if when.elapsed() < FAILURE_LASTS => {
                return Ok(Step::Done(Err(why.clone())));
            }
            _ if row.is_busy => return Ok(Step::Wait),
            Content::Faulty(faulty) => Chore::Repair(faulty.clone()),
            content => Chore::Open {
                is_repaired: matches!(content, Content::Repaired),
                plan: row.parts.plan(partition, blank),
            },
        };
        // The budget may have other sets unloaded, so the lock is let go.
        let chores_before = row.chores;
        drop(state);
        let lease = self.store.budget.lease(purpose(partition), chore.bytes())?;
        let mut state = self.state.lock();
        let row = state.row(partition);
        if row.chores != chores_before {
            // Another task got there first. Dropping the lease is a change, so this one looks again.
            return Ok(Step::Wait);
        }
        (row.is_busy, row.chores) = (true, row.chores + 1);
        Ok(Step::Start(chore, lease))
    }

    fn start(self: &Arc<Self>, place: Place, chore: Chore, lease: Lease, turn: &Turn) {
        let shelf = self.clone();
        let work = move || {
            // Whatever the lease is for, this tells those who wait for memory that there is hope.
            let _running = shelf.store.budget.empty(Purpose::Work);
            let content = catch_unwind(AssertUnwindSafe(|| shelf.carry_out(place, chore, lease)));
            shelf.finish(place, content.unwrap_or(Err(Unavailable::Panic)));
        };
        if let Err(error) = turn.detach("tables", work) {
            self.finish(place, Err(Unavailable::Thread(error.into())));
        }
    }

    fn carry_out(&self, place: Place, chore: Chore, lease: Lease) -> Result<Content, Unavailable> {
        let (store, failed) = (&self.store, |error| Unavailable::Store(Arc::new(error)));
        let (plan, is_repaired) = match chore {
            Chore::Open { plan, is_repaired } => (plan, is_repaired),
            Chore::Repair(faulty) => {
                return store.repair(&faulty, lease).map(|_| Content::Repaired).map_err(failed);
            }
        };
        let faulty = match plan.carry_out(store, lease) {
            Ok(set) => return Ok(Content::Ready(Arc::new(set))),
            Err(Setback::NoMemory) => return Err(Unavailable::Memory(Shortage::NoRoom)),
            Err(Setback::Faulty(faulty, _)) if !is_repaired => faulty,
            Err(Setback::Faulty(_, error) | Setback::Store(error)) => return Err(failed(error)),
        };
        let too_large = |(file, _): &(TableFile, Fault)| file.build_bytes() > store.budget.room();
        if let Some((file, fault)) = largest(&faulty).filter(too_large)
            && place.0.shape.is_packable()
        {
            (store.observer)(Event::GivenUp(&store.no_memory_to_build(file, fault)));
            self.state.lock().row(place.0).is_given_up = true;
        }
        Ok(Content::Faulty(faulty))
    }

    fn finish(&self, (partition, blank): Place, content: Result<Content, Unavailable>) {
        let content = content.unwrap_or_else(|why| Content::Failed(why, Instant::now()));
        let mut state = self.state.lock();
        let row = state.row(partition);
        if let Content::Ready(set) = &content {
            row.parts.add(set);
        }
        (row.slots[blank].content, row.is_busy) = (content, false);
        drop(state);
        self.store.budget.changed.notify();
    }

    /// Unloads an idle set that was made under `only`, or under any: those that are built in memory
    /// first, since they are small, and then the one that has been idle longest.
    fn unload_one(&self, only: Option<Purpose>) -> bool {
        let mut state = self.state.lock();
        let rows = state
            .rows
            .values_mut()
            .filter(|row| only.is_none_or(|it| it == purpose(row.partition)));
        let slots = rows.flat_map(|Row { slots, partition, .. }| {
            slots.iter_mut().map(|slot| (partition.files.is_some(), slot))
        });
        let unloaded = slots
            .filter(|(_, slot)| slot.claims == 0 && matches!(slot.content, Content::Ready(_)))
            .min_by_key(|(is_stored, slot)| (*is_stored, slot.last_used))
            .map(|(_, slot)| std::mem::take(&mut slot.content));
        drop(state);
        unloaded.is_some()
    }
}

/// What a partition's tables are made under. Those of the larger shapes come out of the clients'
/// share, so that a long search on them cannot keep the 4x4 tables out.
fn purpose(partition: Partition) -> Purpose {
    if partition.shape.is_packable() { Purpose::Work } else { Purpose::Client }
}

impl State {
    fn row(&mut self, partition: Partition) -> &mut Row {
        let new = || {
            let (slots, parts, is_busy, chores, is_given_up) = Default::default();
            Row { partition, slots, parts, is_busy, chores, is_given_up }
        };
        self.rows.entry((partition.shape, partition.name)).or_insert_with(new)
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

    /// Takes the set off the shelf, since its files have changed. It will be loaded again.
    pub fn discard(self) {
        let (mut state, (partition, blank)) = (self.claim.shelf.state.lock(), self.claim.place);
        let content = &mut state.row(partition).slots[blank].content;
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
        let (mut state, (partition, blank)) = (self.shelf.state.lock(), self.place);
        state.clock += 1;
        let (now, slot) = (state.clock, &mut state.row(partition).slots[blank]);
        (slot.claims, slot.last_used) = (slot.claims - 1, now);
        drop(state);
        self.shelf.store.budget.changed.notify();
    }
}
