//! Partial files, which tables are written to before being renamed, and removing abandoned ones.
//!
//! Holding the folder's lock shows only that no build on this machine is writing a partial file,
//! since NFS locks may be local to each machine. So a file's name says which machine is writing it.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use super::TableFile;

const EXTENSION: &str = "partial";
/// A partial file that has not been written to for this long is abandoned, whoever was writing it.
const ABANDONED: Duration = Duration::from_secs(60 * 60);

/// A unique temporary name under which to write the table that will be renamed to `path`.
pub(super) fn new_name(path: &Path) -> PathBuf {
    let machine = machine().unwrap_or_default();
    path.with_extension(format!("{machine}-{:016x}.{EXTENSION}", rand::random::<u64>()))
}

/// The partial files in `folder`: tables being written, or left behind by a builder that died.
pub(super) fn list(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| TableFile::is_name(path, EXTENSION))
}

/// Removes the old partial files in `folder` and, if it `is_locked`, all that this machine wrote.
pub(super) fn remove_abandoned(folder: &Path, is_locked: bool) {
    let machine = machine().filter(|_| is_locked);
    for path in list(folder) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let age = || fs::metadata(&path).ok()?.modified().ok()?.elapsed().ok();
        let is_local = machine.as_ref().is_some_and(|machine| name.contains(machine));
        if is_local || age() > Some(ABANDONED) {
            let _ = fs::remove_file(&path);
        }
    }
}

/// Linux's boot id for the running kernel. Processes with the same id see each other's locks.
fn machine() -> Option<String> {
    let id = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    Some(id.trim().to_owned()).filter(|id| !id.is_empty())
}
