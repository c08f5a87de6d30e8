//! Where tables come from: which files there are, building and mapping them, and which tables are
//! in memory now. `docs/tables.md` describes the files.

mod additive;
mod cache;
mod catalog;
mod error;
mod file;
mod folder;
mod header;
mod kinds;
mod lock;
mod partial_file;
#[cfg(test)]
mod tests;
#[cfg(unix)]
mod truncation;

#[cfg(test)]
pub(crate) use additive::bytes_for_one_goal;
pub(crate) use additive::{AdditiveKind, AdditiveSet, bytes_for_every_goal};
pub(crate) use cache::{InUse, LoadError, TableCache};
pub use catalog::TableFile;
pub use error::{Fault, StoreError};
pub use folder::{Event, Store};
pub use header::{FORMAT_VERSION, Header};
pub use kinds::LoadedTables;
pub(crate) use kinds::{LayersKind, MultiKind, PartialSet, TableKind, TableSet};
#[cfg(unix)]
pub use truncation::survive_truncation;
