//! The folder's lock, which keeps two processes from building the same table.
//!
//! It only saves work. Files appear whole or not at all, so readers take no lock, and where the
//! file system has none, builders go on without.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use super::{
    TableFile,
    file::{PARTIAL, without_blocking},
};

/// Without a lock, a partial file is known to be a dead builder's only by its age.
const ABANDONED: Duration = Duration::from_secs(60 * 60);
/// The wait cannot block, or it could not be cancelled.
const RETRY: Duration = Duration::from_millis(50);

/// The lock, until this is dropped.
pub(super) struct Lock(File);

/// Closing the file would not do, if a child that was forked in the meantime has it open.
impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// Takes the lock, and removes what interrupted builds left behind. While another process holds
/// it, `keep_waiting` is asked, with the number of times that it has been asked before.
pub(super) fn lock(folder: &Path, keep_waiting: impl Fn(usize) -> bool) -> io::Result<Lock> {
    let lock = without_blocking().create(true).append(true).open(folder.join(".taquin-lock"))?;
    let mut attempts = 0;
    let is_held = loop {
        match lock.try_lock() {
            Ok(()) => break true,
            Err(TryLockError::Error(_)) => break false,
            Err(_) if keep_waiting(attempts) => std::thread::sleep(RETRY),
            Err(_) => return Err(io::ErrorKind::Interrupted.into()),
        }
        attempts += 1;
    };
    let age = |path: &Path| fs::metadata(path).ok()?.modified().ok()?.elapsed().ok();
    for path in partial_files(folder).filter(|path| is_held || age(path) > Some(ABANDONED)) {
        let _ = fs::remove_file(path);
    }
    Ok(Lock(lock))
}

/// The tables that are being written, or that were when their builder died.
pub(super) fn partial_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| TableFile::is_name(path, PARTIAL))
}
