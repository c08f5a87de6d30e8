//! Where tables come from: which files there are, building and mapping them, and which tables are
//! in memory now. `docs/tables.md` describes the files.

mod additive;
mod cache;
mod catalog;
mod error;
mod file;
mod folder;
mod header;
mod lock;
mod partial_file;
mod recipe;
mod setback;
#[cfg(test)]
mod tests;
#[cfg(unix)]
mod truncation;

pub(crate) use additive::bytes_for_every_goal;
#[cfg(test)]
pub(crate) use additive::bytes_for_one_goal;
pub(crate) use cache::{InUse, TableCache, Unavailable};
pub use catalog::TableFile;
pub use error::{Fault, StoreError};
pub use folder::{Event, Store};
pub use header::{FORMAT_VERSION, Header};
pub use recipe::LoadedTables;
pub(crate) use recipe::{Recipe, TableSet};
#[cfg(unix)]
pub use truncation::survive_truncation;
