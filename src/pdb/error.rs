//! What can go wrong with stored tables. Each message names the file and the next step.

use std::{io, path::PathBuf};

use bytesize::ByteSize;

/// What is wrong with a table's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// There is no such file.
    #[error("missing")]
    Missing,
    /// The file is shorter than its header says.
    #[error("truncated")]
    Truncated,
    /// The file fails a check.
    #[error("damaged")]
    Damaged,
    /// The file is in another version of the format, or is not the one that the manifest lists.
    #[error("outdated")]
    Outdated,
}

/// Why a table could not be opened or built.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum StoreError {
    #[error("{} is {fault}; run `taquin-pdb build` to make it again", path.display())]
    Faulty { path: PathBuf, fault: Fault },
    #[error("cannot read {}: {source}; check its permissions, or choose another folder with --pdb-dir", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error(
        "{} is {fault} and cannot be built: {source}; the tables need 260 MB in a folder that you \
         can write to, so make room or choose another with --pdb-dir",
        path.display()
    )]
    Build { path: PathBuf, fault: Fault, source: io::Error },
    #[error(
        "{} is {fault}, and building it needs --memory {}MiB; raise it, or run `taquin-pdb build` first",
        path.display(), needed.div_ceil(ByteSize::mib(1).0)
    )]
    NoMemoryToBuild { path: PathBuf, fault: Fault, needed: u64 },
    #[error(
        "loading {} needs --memory {}MiB; raise it, or choose a --heuristic that needs no tables",
        path.display(), needed.div_ceil(ByteSize::mib(1).0)
    )]
    NoMemoryToLoad { path: PathBuf, needed: u64 },
    #[error("the build was cancelled")]
    Cancelled,
}
