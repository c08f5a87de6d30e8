//! A partition's set of tables for one goal, and loading it with reuse of the tables in memory.

use std::sync::{Arc, Weak};

use super::{
    Store, StoreError, TableFile, TableKind, TableSet,
    catalog::FileContents,
    file::MappedTable,
    folder::charged,
    kinds::{Family, LoadPlan, TableKey},
};
use crate::{
    heuristic::Splits,
    pdb::{Automaton, BuildContext, Cohorts, Partition, Pattern, Table, build_bytes, generate},
    puzzle::{Shape, ones},
    runtime::Lease,
};

/// The memory for an automaton, for the copy made of a stored one, and for every goal's splits.
pub(super) const SHARED_BYTES: usize = 768 << 10;
/// A table that is built in memory gets one thread per this many bytes.
const BYTES_FOR_A_THREAD: usize = 512 << 10;

/// Names a partition's tables, for goals with the blank in one cell, or in any of several.
#[derive(Clone, Copy)]
pub(crate) struct AdditiveKind {
    pub partition: Partition,
    pub blank: usize,
    /// A bit for each further cell of the blank, as at the other end of a search from both ends.
    pub other_blanks: u32,
}

/// The tables that an [`AdditiveKind`] names.
pub(crate) struct AdditiveSet {
    pub partition: Partition,
    /// The partition applied by rows and by columns. It is `None` for a six-tile partition.
    pub splits: Option<Arc<Splits>>,
    tables: Vec<Arc<PatternTable>>,
    common: Arc<CommonParts>,
}

/// One pattern's table, which every set that has the pattern shares.
struct PatternTable {
    table: Arc<Table>,
    mapped: Option<Arc<MappedTable>>,
}

/// What all the sets of a partition share.
struct CommonParts {
    automaton: Arc<Automaton>,
    /// The cohorts of the shape, and then of its transpose if that has tables of its own.
    cohorts: Vec<Arc<Cohorts>>,
    _lease: Lease,
}

/// The parts of a partition that some set still holds.
#[derive(Default)]
pub(crate) struct SharedParts {
    tables: Vec<Weak<PatternTable>>,
    common: Weak<CommonParts>,
}

/// The parts of a set that are loaded and those that are lacking. It keeps the former loaded.
struct AdditivePlan {
    partition: Partition,
    blank: usize,
    present: Vec<Arc<PatternTable>>,
    lacking: Vec<Pattern>,
    common: Option<Arc<CommonParts>>,
}

/// The memory that a partition's tables need, for goals with the blank in one cell.
#[cfg(test)]
pub(crate) fn bytes_for_one_goal(partition: Partition, blank: usize) -> usize {
    SharedParts::default().plan(AdditiveKind::new(partition, blank)).bytes()
}

/// The memory that a partition's tables need, for all goals at once.
pub(crate) fn bytes_for_every_goal(partition: Partition) -> usize {
    AdditivePlan {
        lacking: partition.every_pattern(),
        ..SharedParts::default().plan(AdditiveKind::new(partition, 0))
    }
    .bytes()
}

impl AdditiveKind {
    pub fn new(partition: Partition, blank: usize) -> AdditiveKind {
        AdditiveKind { partition, blank, other_blanks: 0 }
    }

    fn blanks(self) -> impl Iterator<Item = usize> {
        [self.blank].into_iter().chain(ones(self.other_blanks))
    }
}

impl AdditiveSet {
    pub fn automaton(&self) -> &Arc<Automaton> {
        &self.common.automaton
    }

    pub fn tables(&self) -> Vec<Arc<Table>> {
        self.tables.iter().map(|loaded| loaded.table.clone()).collect()
    }
}

impl TableKind for AdditiveKind {
    type Tables = AdditiveSet;

    fn key(self) -> TableKey {
        let Partition { shape, name, files, .. } = self.partition;
        let (is_stored, is_usual) = (files.is_some(), shape.is_packable());
        let family = Family { shape, name, is_stored, is_usual, selection: None };
        TableKey { family, blanks: self.blanks().fold(0, |all, blank| all | 1 << blank) }
    }

    fn plan(self, loaded: &SharedParts) -> LoadPlan {
        let plan = loaded.plan(self);
        LoadPlan {
            bytes: plan.bytes(),
            files: TableFile::of(self.partition, plan.lacking.clone()).collect(),
            load: Box::new(|store, lease| Ok(Arc::new(plan.load(store, lease)?))),
        }
    }
}

impl TableSet for AdditiveSet {
    fn is_intact(&self, suspect: bool) -> bool {
        // Check every file, with no early exit, so that each changed one is marked and not reused.
        self.tables.iter().filter(|loaded| !loaded.is_intact(suspect)).count() == 0
    }

    fn share_parts(&self, parts: &mut SharedParts) {
        let is_other = |known: &Weak<PatternTable>| {
            let pattern = known.upgrade().map(|known| known.table.pattern);
            pattern.is_some_and(|known| self.tables.iter().all(|new| new.table.pattern != known))
        };
        parts.tables.retain(is_other);
        parts.tables.extend(self.tables.iter().map(Arc::downgrade));
        parts.common = Arc::downgrade(&self.common);
    }
}

impl PatternTable {
    fn is_intact(&self, suspect: bool) -> bool {
        self.mapped.as_ref().is_none_or(|mapped| mapped.is_intact(suspect))
    }
}

impl SharedParts {
    fn plan(&self, kind: AdditiveKind) -> AdditivePlan {
        let AdditiveKind { partition, blank, .. } = kind;
        let mut lacking = partition.patterns(kind.blanks());
        let mut present: Vec<_> = self.tables.iter().filter_map(Weak::upgrade).collect();
        present.retain(|loaded| lacking.contains(&loaded.table.pattern) && loaded.is_intact(false));
        lacking.retain(|&pattern| present.iter().all(|loaded| loaded.table.pattern != pattern));
        AdditivePlan { partition, blank, present, lacking, common: self.common.upgrade() }
    }
}

impl AdditivePlan {
    /// The peak memory that [`AdditivePlan::load`] takes.
    fn bytes(&self) -> usize {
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

    /// Opens or builds the lacking parts of the set, charging their memory to `lease`.
    fn load(mut self, store: &Store, lease: &mut Lease) -> Result<AdditiveSet, StoreError> {
        let common = match self.common.take() {
            Some(common) => common,
            None => Arc::new(self.make_common(store, lease)?),
        };
        for &pattern in &self.lacking {
            let is_transposed = pattern.shape != self.partition.shape;
            let cohorts = common.cohorts[usize::from(is_transposed)].clone();
            let (table, mapped) = if self.partition.files.is_some() {
                let made_of = |rows| Table::new(pattern, cohorts, rows);
                let (table, mapped) = store.open_table(self.file(pattern), lease, made_of)?;
                (table, Some(mapped))
            } else {
                let bytes = Table::bytes(pattern, cohorts.count(pattern.tiles()));
                let threads = store.threads.min(bytes.div_ceil(BYTES_FOR_A_THREAD));
                let build =
                    BuildContext { threads, cancelled: &false.into(), progress: &|_, _| {} };
                let table = generate(pattern, &cohorts, 0, build).ok().and_then(|(rows, _)| {
                    Table::new(pattern, cohorts, charged(rows, |rows| rows, lease))
                });
                (table.ok_or(StoreError::MemoryRefused)?, None)
            };
            self.present.push(Arc::new(PatternTable { table: Arc::new(table), mapped }));
        }
        let set =
            AdditiveSet { partition: self.partition, splits: None, tables: self.present, common };
        let splits = || Arc::new(Splits::new(self.partition, self.blank, &set.tables()));
        Ok(AdditiveSet { splits: (!self.partition.is_six_tile()).then(splits), ..set })
    }

    fn make_common(&self, store: &Store, lease: &mut Lease) -> Result<CommonParts, StoreError> {
        let Partition { shape, automaton_depth, files, .. } = self.partition;
        let automaton = match files {
            Some(_) => store.open_automaton(TableFile(FileContents::Automaton(self.partition)))?,
            None => Automaton::new(shape, automaton_depth),
        };
        let mut sizes: Vec<_> =
            self.partition.every_pattern().into_iter().map(Pattern::tiles).collect();
        sizes.sort_unstable();
        sizes.dedup();
        let number =
            if self.partition.is_six_tile() { Cohorts::with_directory } else { Cohorts::new };
        Ok(CommonParts {
            automaton: Arc::new(automaton),
            cohorts: self.shapes().map(|shape| Arc::new(number(shape, &sizes))).collect(),
            _lease: lease.split_for_tables(self.common_bytes()),
        })
    }

    fn file(&self, pattern: Pattern) -> TableFile {
        TableFile(FileContents::Table(self.partition, pattern))
    }

    fn common_bytes(&self) -> usize {
        SHARED_BYTES + self.shapes().map(Cohorts::bytes).sum::<usize>()
    }

    fn shapes(&self) -> impl Iterator<Item = Shape> {
        let shape = self.partition.shape;
        let is_used = |&other: &Shape| other != shape && !self.partition.is_six_tile();
        [shape].into_iter().chain(Some(shape.transposed()).filter(is_used))
    }
}
