//! The folder's lock, which keeps two builds from making the same table.
//!
//! It only saves work. Files appear whole or not at all, so readers take no lock, and where the
//! file system has none, builders go on without.
//!
//! On Unix it is a POSIX record lock. That belongs to a process, so a child that is forked during a
//! build does not inherit it. Within a process, [`ProcessLock`] makes builds take turns.

use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
    sync::atomic::{AtomicU32, Ordering::SeqCst},
    time::Duration,
};

use super::{file::without_blocking, partial_file};

/// The wait cannot block, or it could not be cancelled.
const RETRY: Duration = Duration::from_millis(50);

/// The lock, until this is dropped.
pub(super) struct Lock {
    /// Closing the file lets go of its lock. That must come before another thread opens it.
    _file: File,
    _process: ProcessLock,
}

/// The right to have a lock file open, which one thread of a process has at a time.
struct ProcessLock;

/// The id of the process while it has a [`ProcessLock`]. To a forked child, its parent's means free.
static HOLDER: AtomicU32 = AtomicU32::new(0);

impl ProcessLock {
    fn try_take() -> Option<ProcessLock> {
        let process = std::process::id();
        if HOLDER.swap(process, SeqCst) == process { None } else { Some(ProcessLock) }
    }
}

impl Drop for ProcessLock {
    fn drop(&mut self) {
        HOLDER.store(0, SeqCst);
    }
}

/// Takes the lock, and removes what interrupted builds left behind. While another build holds it,
/// `keep_waiting` is asked, with the number of times that it has been asked before.
pub(super) fn lock(folder: &Path, keep_waiting: impl Fn(usize) -> bool) -> io::Result<Lock> {
    // Windows cannot lock a file that is open only to append.
    let mut options = without_blocking();
    options.write(true).create(true).truncate(false);
    let mut attempts = 0;
    loop {
        if let Some(process) = ProcessLock::try_take() {
            let file = options.open(folder.join(".taquin-lock"))?;
            let locked = try_lock(&file);
            if !matches!(locked, Err(TryLockError::WouldBlock)) {
                partial_file::remove_abandoned(folder, locked.is_ok());
                return Ok(Lock { _file: file, _process: process });
            }
        }
        if !keep_waiting(attempts) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        std::thread::sleep(RETRY);
        attempts += 1;
    }
}

#[cfg(unix)]
fn try_lock(file: &File) -> Result<(), TryLockError> {
    use rustix::{fs::FlockOperation::NonBlockingLockExclusive, io::Errno};
    rustix::fs::fcntl_lock(file, NonBlockingLockExclusive).map_err(|error| match error {
        Errno::AGAIN | Errno::ACCESS => TryLockError::WouldBlock,
        _ => TryLockError::Error(error.into()),
    })
}

#[cfg(not(unix))]
fn try_lock(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}
