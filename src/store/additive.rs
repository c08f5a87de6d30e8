//! A partition's tables for one kind of goal, and making them of what is loaded already.

use std::sync::{Arc, Weak};

use super::{
    Store, StoreError, TableFile, catalog::Holds, file::Mapped, folder::charged, setback::Setback,
};
use crate::{
    heuristic::Splits,
    pdb::{Automaton, BuildContext, Cohorts, Partition, Pattern, Table, build_bytes, generate},
    puzzle::Shape,
    runtime::Lease,
};

/// What an automaton takes, with the copy that is made of a stored one, and every goal's splits.
pub(super) const SHARED_BYTES: usize = 768 << 10;
/// A table that is built in memory gets a thread for each so many bytes.
const BYTES_FOR_A_THREAD: usize = 512 << 10;

/// The tables of one partition, for goals with the blank in one cell.
pub(crate) struct AdditiveSet {
    /// For a shape of up to 16 cells.
    pub splits: Option<Arc<Splits>>,
    tables: Vec<Arc<Loaded>>,
    common: Arc<Common>,
}

/// One pattern's table, which every set that has the pattern shares.
struct Loaded {
    table: Arc<Table>,
    mapped: Option<Arc<Mapped>>,
}

/// What all the sets of a partition share.
struct Common {
    automaton: Arc<Automaton>,
    /// For the shape, and for its transpose if that has tables of its own.
    cohorts: Vec<Arc<Cohorts>>,
    _lease: Lease,
}

/// The parts of a partition that some set still holds.
#[derive(Default)]
pub(super) struct Parts {
    tables: Vec<Weak<Loaded>>,
    common: Weak<Common>,
}

/// What a set is to be made of. It keeps loaded the parts that it will reuse.
pub(super) struct Plan {
    partition: Partition,
    blank: usize,
    present: Vec<Arc<Loaded>>,
    lacking: Vec<Pattern>,
    common: Option<Arc<Common>>,
}

/// The memory that a partition's tables need, for goals with the blank in one cell.
#[cfg(test)]
pub(crate) fn bytes_for_one_goal(partition: Partition, blank: usize) -> usize {
    Parts::default().plan(partition, blank).bytes()
}

/// The memory that a partition's tables need, for all goals at once.
pub(crate) fn bytes_for_every_goal(partition: Partition) -> usize {
    Plan { lacking: partition.every_pattern(), ..Parts::default().plan(partition, 0) }.bytes()
}

impl AdditiveSet {
    pub fn automaton(&self) -> &Arc<Automaton> {
        &self.common.automaton
    }

    pub fn tables(&self) -> Vec<Arc<Table>> {
        self.tables.iter().map(|loaded| loaded.table.clone()).collect()
    }

    /// Whether its files still hold what was checked: see [`Mapped::is_intact`].
    pub fn is_intact(&self, suspect: bool) -> bool {
        // Every file is looked at, so that none that has changed is reused.
        self.tables.iter().filter(|loaded| !loaded.is_intact(suspect)).count() == 0
    }
}

impl Loaded {
    fn is_intact(&self, suspect: bool) -> bool {
        self.mapped.as_ref().is_none_or(|mapped| mapped.is_intact(suspect))
    }
}

impl Parts {
    pub fn plan(&self, partition: Partition, blank: usize) -> Plan {
        let mut lacking = partition.patterns([blank]);
        let mut present: Vec<_> = self.tables.iter().filter_map(Weak::upgrade).collect();
        present.retain(|loaded| lacking.contains(&loaded.table.pattern) && loaded.is_intact(false));
        lacking.retain(|&pattern| present.iter().all(|loaded| loaded.table.pattern != pattern));
        Plan { partition, blank, present, lacking, common: self.common.upgrade() }
    }

    /// Offers a new set's parts to later ones.
    pub fn add(&mut self, set: &AdditiveSet) {
        let is_other = |known: &Weak<Loaded>| {
            let pattern = known.upgrade().map(|known| known.table.pattern);
            pattern.is_some_and(|known| set.tables.iter().all(|new| new.table.pattern != known))
        };
        self.tables.retain(is_other);
        self.tables.extend(set.tables.iter().map(Arc::downgrade));
        self.common = Arc::downgrade(&set.common);
    }
}

impl Plan {
    /// The most memory that carrying it out takes.
    pub fn bytes(&self) -> usize {
        let common = if self.common.is_some() { 0 } else { self.common_bytes() };
        if self.partition.files.is_some() {
            let tables = self.lacking.iter().map(|&pattern| self.file(pattern).body_bytes());
            return common + tables.sum::<usize>();
        }
        // The automaton is built first, and then one table at a time.
        let automaton =
            Automaton::build_bytes(self.partition.shape, self.partition.automaton_depth);
        let (mut kept, mut most) = (0, if self.common.is_some() { 0 } else { automaton });
        for &pattern in &self.lacking {
            let cohorts = Cohorts::count_for(pattern.shape, pattern.tiles());
            most = most.max(kept + build_bytes(pattern, cohorts));
            kept += Table::bytes(pattern, cohorts);
        }
        common + most
    }

    /// Opens or builds what is lacking, in the memory of `lease`.
    pub fn carry_out(mut self, store: &Store, mut lease: Lease) -> Result<AdditiveSet, Setback> {
        let common = self.gather(store, &mut lease).map_err(|setback| {
            setback.among(TableFile::of(self.partition, self.lacking.clone()), store)
        })?;
        let set = AdditiveSet { splits: None, tables: self.present, common };
        let splits = || Arc::new(Splits::new(self.partition, self.blank, &set.tables()));
        Ok(AdditiveSet { splits: self.partition.shape.is_packable().then(splits), ..set })
    }

    /// Makes present what is lacking, up to the first failure.
    fn gather(&mut self, store: &Store, lease: &mut Lease) -> Result<Arc<Common>, Setback> {
        let common = match self.common.clone() {
            Some(common) => common,
            None => Arc::new(self.make_common(store, lease)?),
        };
        while let Some(&pattern) = self.lacking.first() {
            let cohorts =
                common.cohorts[usize::from(pattern.shape != self.partition.shape)].clone();
            let (table, mapped) = if self.partition.files.is_some() {
                let made_of = |rows| Table::new(pattern, cohorts, rows);
                let (table, mapped) = store.open_table(self.file(pattern), lease, made_of)?;
                (table, Some(mapped))
            } else {
                (
                    build(pattern, cohorts, store.threads, lease)
                        .ok_or(StoreError::MemoryRefused)?,
                    None,
                )
            };
            self.present.push(Arc::new(Loaded { table: Arc::new(table), mapped }));
            self.lacking.remove(0);
        }
        Ok(common)
    }

    fn make_common(&self, store: &Store, lease: &mut Lease) -> Result<Common, StoreError> {
        let Partition { shape, automaton_depth, files, .. } = self.partition;
        let automaton = match files {
            Some(_) => store.open_automaton(TableFile(Holds::Automaton(self.partition)))?,
            None => Automaton::new(shape, automaton_depth),
        };
        let mut sizes: Vec<_> =
            self.partition.every_pattern().into_iter().map(Pattern::tiles).collect();
        sizes.sort_unstable();
        sizes.dedup();
        Ok(Common {
            automaton: Arc::new(automaton),
            cohorts: self.shapes().map(|shape| Arc::new(Cohorts::new(shape, &sizes))).collect(),
            _lease: lease.split_for_tables(self.common_bytes()),
        })
    }

    fn file(&self, pattern: Pattern) -> TableFile {
        TableFile(Holds::Table(self.partition, pattern))
    }

    fn common_bytes(&self) -> usize {
        SHARED_BYTES + self.shapes().map(Cohorts::bytes).sum::<usize>()
    }

    fn shapes(&self) -> impl Iterator<Item = Shape> {
        let shape = self.partition.shape;
        let is_used = |&other: &Shape| other != shape && shape.is_packable();
        [shape].into_iter().chain(Some(shape.transposed()).filter(is_used))
    }
}

/// Builds a table in memory. It takes its share of `lease` with it.
fn build(
    pattern: Pattern,
    cohorts: Arc<Cohorts>,
    threads: usize,
    lease: &mut Lease,
) -> Option<Table> {
    let bytes = Table::bytes(pattern, cohorts.count(pattern.tiles()));
    let threads = threads.min(bytes.div_ceil(BYTES_FOR_A_THREAD));
    let build = BuildContext { threads, cancelled: &false.into(), progress: &|_, _| {} };
    let (rows, _) = generate(pattern, &cohorts, 0, build).ok()?;
    Table::new(pattern, cohorts, charged(rows, |rows| rows, lease))
}
