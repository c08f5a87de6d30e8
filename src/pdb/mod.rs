//! Pattern databases: their partitions, numbering and generation, and the move automaton.
//!
//! A *pattern* is a subset of the tiles. Its table gives, for every placement of those tiles and
//! the blank, the fewest moves *of those tiles* that bring them to their goal cells, or *homes*.
//! Values of disjoint patterns add up to a lower bound (Korf and Felner 2002). The tables track the
//! blank and use one bit an entry (Clausecker and Reinefeld 2019). The multi-tile metric and
//! partial goals have their own kinds of table. This module does no file access.

mod automaton;
mod cohorts;
mod generate;
mod geometry;
mod graph;
pub(crate) mod layers;
pub(crate) mod multi;
pub(crate) mod partial;
mod partition;
mod pattern;
mod rank;
mod reorder;
mod six_tile;
mod table;
#[cfg(test)]
pub(crate) mod tests;
mod verify;
mod walk;

pub(crate) use automaton::{Automaton, AutomatonState};
pub(crate) use cohorts::{
    CELLS_IN_WORD, COHORT_SHIFT, CohortDirectory, Cohorts, HIGH_CELLS, LOW_CELLS,
};
pub(crate) use generate::{BuildContext, build_bytes, generate};
pub(crate) use partition::{MANIFEST, Partition};
#[cfg(test)]
pub(crate) use partition::{PatternLayout, StoredFiles};
pub(crate) use pattern::Pattern;
pub(crate) use rank::{MOST_PATTERN_TILES, RANK_AFTER_MOVE, factorial, passing_term, place};
pub(crate) use table::{Entry, Probe, Table};
pub(crate) use verify::verify_samples;
pub(crate) use walk::values;
