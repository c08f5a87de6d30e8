//! Pattern databases: their indexing, generation, file format and checks.
//!
//! A *pattern* is some of the tiles. Its table gives, for every way to place them and the blank,
//! how many moves *of those tiles* bring them home. Values of disjoint patterns add up to a lower
//! bound (Korf and Felner 2002). The tables know where the blank is, and spend one bit on an entry
//! (Clausecker and Reinefeld 2019). `docs/tables.md` describes the files.

mod automaton;
mod catalog;
mod cohorts;
mod error;
mod file;
mod generate;
mod geometry;
mod graph;
mod header;
mod pattern;
mod rank;
mod reorder;
mod store;
mod table;
#[cfg(test)]
mod tests;
mod truncation;
mod verify;
mod walk;

pub(crate) use automaton::{Automaton, Handle};
pub use catalog::Item;
#[cfg(target_arch = "x86_64")]
pub(crate) use cohorts::COHORT_SHIFT;
pub(crate) use cohorts::Cohorts;
pub use error::{Fault, StoreError};
use file::Stamp;
use generate::{Effort, build_bytes, generate};
pub use header::{FORMAT_VERSION, Header};
pub(crate) use pattern::Pattern;
pub(crate) use rank::{factorial, passing_term};
pub use store::{Event, Store};
pub(crate) use table::{Entry, Probe, Table};
pub use truncation::survive_truncation;
pub(crate) use walk::values;
