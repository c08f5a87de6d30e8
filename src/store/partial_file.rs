//! The files that tables are written to before they get their own names, and when one is abandoned.
//!
//! Holding the folder's lock shows only that no build on this machine is writing one, since NFS may
//! keep its locks to each machine. So a file's name says which machine is writing it.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use super::TableFile;

const EXTENSION: &str = "partial";
/// A file that has not been written to for this long is abandoned, whoever was writing it.
const ABANDONED: Duration = Duration::from_secs(60 * 60);

/// A new name under which to write the table at `path`. Two builders never choose the same.
pub(super) fn new_name(path: &Path) -> PathBuf {
    let machine = machine().unwrap_or_default();
    path.with_extension(format!("{machine}-{:016x}.{EXTENSION}", rand::random::<u64>()))
}

/// The tables that are being written, or that were when their builder died.
pub(super) fn list(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| TableFile::is_name(path, EXTENSION))
}

/// Removes the files that are old and, if the folder `is_locked`, all of this machine's.
pub(super) fn remove_abandoned(folder: &Path, is_locked: bool) {
    let machine = machine().filter(|_| is_locked);
    for path in list(folder) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let age = || fs::metadata(&path).ok()?.modified().ok()?.elapsed().ok();
        if machine.as_ref().is_some_and(|machine| name.contains(machine)) || age() > Some(ABANDONED)
        {
            let _ = fs::remove_file(&path);
        }
    }
}

/// Linux's id for the running kernel. Processes that have the same one see each other's locks.
fn machine() -> Option<String> {
    let id = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    Some(id.trim().to_owned()).filter(|id| !id.is_empty())
}
