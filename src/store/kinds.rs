//! The kinds of tables that a search can ask the cache for. `additive.rs` has the main kind.

use std::{any::Any, sync::Arc};

use super::{
    Store, StoreError, TableFile,
    additive::{SHARED_BYTES, SharedParts},
    file::MappedTable,
};
use crate::{
    pdb::{
        Automaton,
        layers::{Layer, goal_layers, ordered_goal},
        multi,
        partial::{self, Selection, Subgoal},
    },
    puzzle::{Board, Shape},
    runtime::{Lease, Purpose},
};

/// Identifies one set of tables, and determines its type and how to load it.
pub(crate) trait TableKind: Copy + Send {
    type Tables: TableSet;

    fn key(self) -> TableKey;
    /// How to load the set, given the parts of it that are `loaded` already.
    fn plan(self, loaded: &SharedParts) -> LoadPlan;
}

/// All the tables that one search needs.
pub(crate) trait TableSet: Any + Send + Sync {
    /// Whether the set's files still hold what was checked: see [`MappedTable::is_intact`].
    fn is_intact(&self, suspect: bool) -> bool;
    /// Records the set's parts, so that other sets of its family can reuse them.
    fn share_parts(&self, _: &mut SharedParts) {}
}

/// Where a set is kept in the cache.
#[derive(Clone, Copy)]
pub(crate) struct TableKey {
    pub(super) family: Family,
    /// A bit for each cell of a goal's blank that the set serves, if the family's sets differ in that.
    pub(super) blanks: u32,
}

/// The sets that can share tables: those of one partition, or one set of any other kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Family {
    pub shape: Shape,
    pub name: &'static str,
    pub is_stored: bool,
    /// Whether the family is the usual tables of up to 16 cells. Only they may use the daemon's
    /// reserve, so that a long search on others cannot keep the 4x4 tables out.
    pub is_usual: bool,
    /// For the family of a partial goal, which tables were selected for it.
    pub selection: Option<Selection>,
}

type Loader = dyn FnOnce(&Store, &mut Lease) -> Result<Arc<dyn TableSet>, StoreError> + Send;

/// How to load a set of tables, and the memory and files that this needs.
pub(crate) struct LoadPlan {
    /// The most memory that `load` uses.
    pub(super) bytes: usize,
    /// The files that `load` opens.
    pub(super) files: Vec<TableFile>,
    /// Opens or builds the set, and moves the memory that the set keeps out of the given lease.
    pub(super) load: Box<Loader>,
}

/// A description of a family of tables that is in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadedTables {
    /// The shape that the tables are for.
    pub shape: Shape,
    /// The tables' name: `7-8` or `light` on 4x4, the shape for six-tile tables, and `small` on
    /// other shapes. The multi-tile metric has `multi` or `multi-light`, and partial goals `partial`.
    pub name: &'static str,
    /// Whether the tables come from files.
    pub is_stored: bool,
}

impl Family {
    /// What the family's memory is leased for.
    pub fn purpose(self) -> Purpose {
        if self.is_usual { Purpose::Work } else { Purpose::Large }
    }
}

/// Names the table of the multi-tile metric on 4x4.
#[derive(Clone, Copy)]
pub(crate) struct MultiKind;

pub(crate) struct MultiSet {
    pub table: multi::MultiTable,
    mapped: Arc<MappedTable>,
}

impl TableKind for MultiKind {
    type Tables = MultiSet;

    fn key(self) -> TableKey {
        let (shape, name) = (Shape::FIFTEEN, TableFile::MULTI_SET);
        let family = Family { shape, name, is_stored: true, is_usual: false, selection: None };
        TableKey { family, blanks: 0 }
    }

    fn plan(self, _: &SharedParts) -> LoadPlan {
        let load: Box<Loader> = Box::new(|store, lease| {
            let (table, mapped) =
                store.open_table(TableFile::MULTI, lease, multi::MultiTable::new)?;
            Ok(Arc::new(MultiSet { table, mapped }))
        });
        LoadPlan { bytes: multi::BYTES, files: vec![TableFile::MULTI], load }
    }
}

impl TableSet for MultiSet {
    fn is_intact(&self, suspect: bool) -> bool {
        self.mapped.is_intact(suspect)
    }
}

/// Names the first breadth-first layers of a goal of up to 12 cells, in the multi-tile metric.
#[derive(Clone, Copy)]
pub(crate) struct LayersKind {
    shape: Shape,
    blank: usize,
    name: &'static str,
    most_bytes: usize,
}

pub(crate) struct LayersSet {
    pub layers: Vec<Layer>,
    _lease: Lease,
}

impl LayersKind {
    /// The full and the light table for `goal`. On up to 9 cells the full one has every board.
    pub fn of(goal: Board) -> [LayersKind; 2] {
        let (shape, blank) = (goal.shape(), goal.blank());
        let usual = if shape.is_tiny() { 5 << 20 } else { 18 << 20 };
        [("multi", usual), ("multi-light", 128 << 10)].map(|(name, most_bytes)| LayersKind {
            shape,
            blank,
            name,
            most_bytes,
        })
    }
}

impl TableKind for LayersKind {
    type Tables = LayersSet;

    fn key(self) -> TableKey {
        let LayersKind { shape, blank, name, .. } = self;
        let family = Family { shape, name, is_stored: false, is_usual: false, selection: None };
        TableKey { family, blanks: 1 << blank }
    }

    fn plan(self, _: &SharedParts) -> LoadPlan {
        let load: Box<Loader> = Box::new(move |_, lease| {
            let layers = goal_layers(ordered_goal(self.shape, self.blank), self.most_bytes);
            let layers = layers.map_err(|_| StoreError::MemoryRefused)?;
            let _lease = lease.split_for_tables(layers.iter().map(Layer::bytes).sum());
            Ok(Arc::new(LayersSet { layers, _lease }))
        });
        LoadPlan { bytes: self.most_bytes, files: Vec::new(), load }
    }
}

impl TableSet for LayersSet {
    fn is_intact(&self, _: bool) -> bool {
        true
    }
}

/// The tables of a partial goal, which are built in memory.
pub(crate) struct PartialSet {
    pub selection: Selection,
    pub tables: Vec<Arc<partial::SubgoalTable>>,
    pub automaton: Arc<Automaton>,
    _lease: Lease,
}

impl TableKind for Selection {
    type Tables = PartialSet;

    fn key(self) -> TableKey {
        let (shape, selection) = (self.whole.shape, Some(self));
        let family =
            Family { shape, name: "partial", is_stored: false, is_usual: false, selection };
        TableKey { family, blanks: 0 }
    }

    fn plan(self, _: &SharedParts) -> LoadPlan {
        let load: Box<Loader> = Box::new(move |store, lease| {
            let subgoals = self.tables();
            let automaton = Arc::new(Automaton::new(self.whole.shape, self.automaton_depth()));
            let build =
                |&subgoal| partial::SubgoalTable::build(subgoal, store.threads).map(Arc::new);
            let tables: Result<_, _> = subgoals.iter().map(build).collect();
            let tables = tables.map_err(|_| StoreError::MemoryRefused)?;
            let bytes: usize = subgoals.into_iter().map(Subgoal::bytes).sum();
            let _lease = lease.split_for_tables(SHARED_BYTES + bytes);
            Ok(Arc::new(PartialSet { selection: self, tables, automaton, _lease }))
        });
        LoadPlan { bytes: SHARED_BYTES + self.build_bytes(), files: Vec::new(), load }
    }
}

impl TableSet for PartialSet {
    fn is_intact(&self, _: bool) -> bool {
        true
    }
}
