//! The tables in use: loaded or built on first need, on threads of their own, and then shared.
//!
//! The 4x4 tables come from the store and stay. Those of other shapes are built in memory, and are
//! dropped when the budget runs short.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock, Weak},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{Error, Reason};
use crate::{
    heuristic::Splits,
    pdb::{Automaton, Cohorts, Item, Pattern, Store, Table},
    puzzle::{Board, Shape},
    runtime::{Budget, Lease, Turn},
};

/// A failure is repeated for this long, so that a batch does not retry it for every board.
const FAILURE_LASTS: Duration = Duration::from_secs(10);
/// The longest move strings that the automaton of a small shape forbids, and its cost to build.
const SMALL_AUTOMATON_DEPTH: usize = 10;
const SMALL_BUILD_BYTES: usize = 8 << 20;
/// Tables for boards of more cells take long enough to build that they queue apart.
const QUICK_CELLS: usize = 12;

/// Everything that a search needs, for goals of one shape with the blank in one cell.
pub(super) struct Kit {
    pub splits: Arc<Splits>,
    pub automaton: Arc<Automaton>,
    tables: Vec<Arc<Table>>,
    _lease: Option<Lease>,
}

impl Kit {
    pub fn is_intact(&self) -> bool {
        self.tables.iter().all(|table| table.is_intact())
    }
}

/// Empty while the kit is being made.
type Slot = Arc<OnceLock<(Result<Arc<Kit>, Error>, Instant)>>;

pub(super) struct Tables {
    pub store: Store,
    budget: Arc<Budget>,
    slots: Mutex<HashMap<(Shape, usize), Slot>>,
    /// Held throughout a load from the store.
    stored: Mutex<Stored>,
    /// Builds in memory go one at a time: the quick ones, and the slow ones.
    build_queues: [Mutex<()>; 2],
}

#[derive(Default)]
struct Stored {
    tables: HashMap<Pattern, Arc<Table>>,
    automaton: Option<(Arc<Automaton>, Lease)>,
}

impl Tables {
    pub fn new(store: Store, budget: Arc<Budget>) -> Arc<Tables> {
        let tables = Arc::new(Tables {
            store,
            budget,
            slots: Mutex::default(),
            stored: Mutex::default(),
            build_queues: Default::default(),
        });
        let weak = Arc::downgrade(&tables);
        tables
            .budget
            .on_shortage(move || weak.upgrade().iter().for_each(|tables| tables.drop_unused()));
        tables
    }

    /// Waits, without holding a thread, for the kit that `goal` needs.
    pub async fn kit(self: &Arc<Self>, goal: Board, turn: &Turn) -> Result<Arc<Kit>, Error> {
        let slot = self.slot(goal.shape(), goal.blank())?;
        loop {
            match slot.get() {
                Some((kit, _)) => return kit.clone(),
                None => turn.nap().await,
            }
        }
    }

    /// Loads every stored table.
    pub fn load_all(&self) -> Result<(), Error> {
        let patterns: Vec<Pattern> = Item::all().into_iter().filter_map(|item| item.0).collect();
        self.load(&patterns).map(drop)
    }

    /// Forgets the kits whose files have been written to, so that they are loaded again.
    pub fn forget_changed(&self) {
        let changed = |slot: &Slot| matches!(slot.get(), Some((Ok(kit), _)) if !kit.is_intact());
        self.slots.lock().retain(|_, slot| !changed(slot));
    }

    /// The shapes other than 4x4 that have tables in memory.
    pub fn small_shapes(&self) -> Vec<Shape> {
        let slots = self.slots.lock();
        Shape::all()
            .filter(|&shape| shape != Shape::FIFTEEN && slots.keys().any(|key| key.0 == shape))
            .collect()
    }

    fn drop_unused(&self) {
        let is_unused = |slot: &Slot| {
            Arc::strong_count(slot) == 1
                && matches!(slot.get(), Some((Ok(kit), _)) if Arc::strong_count(kit) == 1)
        };
        self.slots.lock().retain(|&(shape, _), slot| shape == Shape::FIFTEEN || !is_unused(slot));
    }

    fn slot(self: &Arc<Self>, shape: Shape, blank: usize) -> Result<Slot, Error> {
        let mut slots = self.slots.lock();
        let has_lapsed = |slot: &&Slot| match slot.get() {
            Some((Err(Error::Tables(_)), failed)) => failed.elapsed() > FAILURE_LASTS,
            made => matches!(made, Some((Err(_), _))),
        };
        if let Some(slot) = slots.get(&(shape, blank)).filter(|slot| !has_lapsed(slot)) {
            return Ok(slot.clone());
        }
        let slot = Slot::default();
        let (tables, filled) = (self.clone(), slot.clone());
        let make = move || {
            let make = || {
                if shape == Shape::FIFTEEN {
                    tables.stored_kit(blank)
                } else {
                    tables.small_kit(shape, blank).ok_or(Reason::Memory.into())
                }
            };
            let kit = std::panic::catch_unwind(std::panic::AssertUnwindSafe(make))
                .unwrap_or(Err(Error::Internal));
            filled.get_or_init(|| (kit.map(Arc::new), Instant::now()));
        };
        std::thread::Builder::new()
            .name("tables".into())
            .spawn(make)
            .map_err(|error| Error::Threads(error.into()))?;
        slots.insert((shape, blank), slot.clone());
        Ok(slot)
    }

    fn stored_kit(&self, blank: usize) -> Result<Kit, Error> {
        let patterns = Splits::patterns(Shape::FIFTEEN, blank);
        let (automaton, tables) = self.load(&patterns)?;
        Ok(Kit {
            splits: Arc::new(Splits::new(Shape::FIFTEEN, blank, &tables)),
            automaton,
            tables,
            _lease: None,
        })
    }

    fn load(&self, patterns: &[Pattern]) -> Result<(Arc<Automaton>, Vec<Arc<Table>>), Error> {
        let mut stored = self.stored.lock();
        let changed = stored.tables.extract_if(|_, table| !table.is_intact());
        let changed: Vec<Weak<Table>> = changed.map(|(_, table)| Arc::downgrade(&table)).collect();
        // Searches let go of a changed table at their next turn, and its memory is needed again.
        while changed.iter().any(|table| table.strong_count() > 0) {
            self.forget_changed();
            std::thread::sleep(Duration::from_millis(1));
        }
        let lacking: Vec<Pattern> = patterns
            .iter()
            .copied()
            .filter(|pattern| !stored.tables.contains_key(pattern))
            .collect();
        if !lacking.is_empty() {
            let (automaton, lease, tables) = self.store.load(&lacking)?;
            stored.automaton.get_or_insert((Arc::new(automaton), lease));
            stored.tables.extend(lacking.into_iter().zip(tables.into_iter().map(Arc::new)));
        }
        let (automaton, _) = stored.automaton.as_ref().expect("it comes with the first table");
        Ok((
            automaton.clone(),
            patterns.iter().map(|pattern| stored.tables[pattern].clone()).collect(),
        ))
    }

    /// Forgets a slot that only its builder still holds, and says whether it did.
    fn is_abandoned(&self, shape: Shape, blank: usize) -> bool {
        let mut slots = self.slots.lock();
        let abandoned = slots.get(&(shape, blank)).is_some_and(|slot| Arc::strong_count(slot) == 2);
        abandoned && slots.remove(&(shape, blank)).is_some()
    }

    fn small_kit(&self, shape: Shape, blank: usize) -> Option<Kit> {
        let _queue = self.build_queues[usize::from(shape.cells() > QUICK_CELLS)].lock();
        if self.is_abandoned(shape, blank) {
            return None;
        }
        let mut lease = self.budget.wait_for(SMALL_BUILD_BYTES + 2 * Cohorts::BYTES)?;
        let automaton = Arc::new(Automaton::new(shape, SMALL_AUTOMATON_DEPTH));
        let patterns = Splits::patterns(shape, blank);
        let sizes: Vec<usize> = patterns.iter().map(|pattern| pattern.tiles()).collect();
        let (mut tables, mut kept) = (Vec::new(), automaton.bytes() + size_of::<Splits>());
        for group in patterns.chunk_by(|a, b| a.shape == b.shape) {
            let cohorts = Arc::new(Cohorts::new(group[0].shape, &sizes));
            kept += Cohorts::BYTES;
            for &pattern in group {
                tables.push(Arc::new(Table::build(pattern, cohorts.clone(), &self.budget)?));
            }
        }
        lease.shrink(lease.bytes() - kept);
        Some(Kit {
            splits: Arc::new(Splits::new(shape, blank, &tables)),
            automaton,
            tables,
            _lease: Some(lease),
        })
    }
}
