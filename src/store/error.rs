//! What can go wrong with stored tables.

use std::{io, path::PathBuf};

use crate::remedy::Remedy;

/// What is wrong with a table's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// There is no such file.
    #[error("missing")]
    Missing,
    /// The file is shorter than its header says.
    #[error("truncated")]
    Truncated,
    /// The file fails a check, or is no plain file.
    #[error("damaged")]
    Damaged,
    /// The file is in another version of the format, or is not the one that the manifest lists.
    #[error("outdated")]
    Outdated,
}

/// Why a table could not be opened or built.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
#[non_exhaustive]
pub enum StoreError {
    #[error("{} is {fault}", path.display())]
    Faulty { path: PathBuf, fault: Fault },
    #[error("cannot read {}: {source}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("{} is {fault} and cannot be built: {source}; it takes {} MB", path.display(), bytes.div_ceil(1_000_000))]
    Build { path: PathBuf, fault: Fault, bytes: u64, source: io::Error },
    #[error("{} is {fault}, and there is too little memory to build it", path.display())]
    NoMemoryToBuild { path: PathBuf, fault: Fault, needed: u64 },
    #[error("there is too little memory to load {}", path.display())]
    NoMemoryToLoad { path: PathBuf, needed: u64 },
    #[error("the system refused the memory for the tables")]
    MemoryRefused,
    #[error("the build was cancelled")]
    Cancelled,
}

impl StoreError {
    /// What the user could do to fix the error, if anything.
    pub fn remedy(&self) -> Option<Remedy> {
        match self {
            StoreError::Faulty { .. } => Some(Remedy::Build),
            StoreError::Read { .. } | StoreError::Build { .. } => Some(Remedy::Folder),
            StoreError::NoMemoryToBuild { needed, .. }
            | StoreError::NoMemoryToLoad { needed, .. } => Some(Remedy::Memory(Some(*needed))),
            StoreError::MemoryRefused | StoreError::Cancelled => None,
        }
    }
}
