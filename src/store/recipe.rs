//! The kinds of set that a search can ask for: what each takes, and how it is made.

use std::sync::Arc;

use super::{
    Store, StoreError, TableFile,
    additive::{self, AdditiveSet, Parts, SHARED_BYTES},
    file::Mapped,
    setback::Setback,
};
use crate::{
    pdb::{
        Automaton, Partition, multi,
        partial::{self, Selection, Subgoal},
    },
    puzzle::Shape,
    runtime::{Lease, Purpose},
};

/// Everything that one search needs.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Recipe {
    /// A partition's tables, for goals with the blank in this cell.
    Additive(Partition, usize),
    Multi,
    Partial(Selection),
}

/// What a [`Recipe`] of the same name makes.
pub(crate) enum TableSet {
    Additive(AdditiveSet),
    Multi(MultiSet),
    Partial(PartialSet),
}

pub(crate) struct MultiSet {
    pub table: multi::Table,
    mapped: Arc<Mapped>,
}

pub(crate) struct PartialSet {
    pub selection: Selection,
    pub tables: Vec<Arc<partial::Table>>,
    pub automaton: Arc<Automaton>,
    _lease: Lease,
}

/// Some tables that are in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadedTables {
    /// The shape that they are for.
    pub shape: Shape,
    /// `7-8` or `light` on 4x4, `small` on other shapes of up to 16 cells, and the shape above that.
    /// The multi-tile metric has `multi`, and partial goals have `partial`.
    pub name: &'static str,
    /// Whether they come from files.
    pub is_stored: bool,
}

/// A recipe, less the parts that are loaded already.
pub(super) enum Plan {
    Additive(additive::Plan),
    Multi,
    Partial(Selection),
}

impl Recipe {
    pub(super) fn label(self) -> LoadedTables {
        let (shape, name, is_stored) = match self {
            Recipe::Additive(it, _) => (it.shape, it.name, it.files.is_some()),
            Recipe::Multi => (Shape::FIFTEEN, TableFile::MULTI_SET, true),
            Recipe::Partial(selection) => (selection.whole.shape, "partial", false),
        };
        LoadedTables { shape, name, is_stored }
    }

    /// What its tables are made under. Only the usual ones of up to 16 cells may use the reserve, so
    /// that a long search on others cannot keep the 4x4 tables out.
    pub(super) fn purpose(self) -> Purpose {
        match self {
            Recipe::Additive(partition, _) if partition.shape.is_packable() => Purpose::Work,
            _ => Purpose::Large,
        }
    }

    /// Whether tables that are built in memory can take the place of the recipe's stored ones.
    pub(super) fn has_light_fallback(self) -> bool {
        self.label().is_stored && self.purpose() == Purpose::Work
    }

    /// About how long the recipe's tables take to get back, for each byte. Mapping and checking a file
    /// is some hundred times as fast as building a table.
    pub(super) fn reload_cost(self) -> u64 {
        if self.label().is_stored { 1 } else { 100 }
    }

    pub(super) fn plan(self, loaded: &Parts) -> Plan {
        match self {
            Recipe::Additive(partition, blank) => Plan::Additive(loaded.plan(partition, blank)),
            Recipe::Multi => Plan::Multi,
            Recipe::Partial(selection) => Plan::Partial(selection),
        }
    }
}

impl Plan {
    /// The most memory that carrying it out takes.
    pub fn bytes(&self) -> usize {
        match self {
            Plan::Additive(plan) => plan.bytes(),
            Plan::Multi => multi::BYTES,
            Plan::Partial(selection) => SHARED_BYTES + selection.build_bytes(),
        }
    }

    /// Opens or builds the set, in the memory of `lease`.
    pub fn carry_out(self, store: &Store, mut lease: Lease) -> Result<TableSet, Setback> {
        Ok(match self {
            Plan::Additive(plan) => TableSet::Additive(plan.carry_out(store, lease)?),
            Plan::Multi => {
                let opened = store.open_table(TableFile::MULTI, &mut lease, multi::Table::new);
                let (table, mapped) = opened
                    .map_err(|error| Setback::from(error).among([TableFile::MULTI], store))?;
                TableSet::Multi(MultiSet { table, mapped })
            }
            Plan::Partial(selection) => {
                let (shape, subgoals) = (selection.whole.shape, selection.tables());
                let automaton = Arc::new(Automaton::new(shape, selection.automaton_depth()));
                let build = |&subgoal| partial::Table::build(subgoal, store.threads).map(Arc::new);
                let tables: Result<_, _> = subgoals.iter().map(build).collect();
                let tables = tables.map_err(|_| StoreError::MemoryRefused)?;
                let bytes: usize = subgoals.into_iter().map(Subgoal::bytes).sum();
                let _lease = lease.split_for_tables(SHARED_BYTES + bytes);
                TableSet::Partial(PartialSet { selection, tables, automaton, _lease })
            }
        })
    }
}

impl TableSet {
    pub fn additive(&self) -> Option<&AdditiveSet> {
        if let TableSet::Additive(set) = self { Some(set) } else { None }
    }

    /// Whether its files still hold what was checked: see [`Mapped::is_intact`].
    pub fn is_intact(&self, suspect: bool) -> bool {
        match self {
            TableSet::Additive(set) => set.is_intact(suspect),
            TableSet::Multi(set) => set.mapped.is_intact(suspect),
            TableSet::Partial(_) => true,
        }
    }
}
