//! The table folder's lock, which keeps two builds from making the same table.
//!
//! The lock only saves work. Files appear whole or not at all, so readers take no lock, and on a
//! file system without locks, builders go on without one.
//!
//! On Unix it is a POSIX record lock, which belongs to a process, so a child forked during a build
//! does not inherit it. Within a process, [`ProcessLock`] makes builds take turns.

use std::{
    fs::{File, TryLockError},
    io,
    path::Path,
    sync::atomic::{AtomicU32, Ordering::SeqCst},
    time::Duration,
};

use super::{file::without_blocking, partial_file};

/// The pause between attempts to take the lock. A blocking wait could not be cancelled.
const RETRY: Duration = Duration::from_millis(50);

/// A guard that holds the table folder's lock until it is dropped.
pub(super) struct Lock {
    /// This field comes first, so that the file is closed before `_process` lets another thread in.
    /// Closing it later would release that thread's lock too: a POSIX lock belongs to the process.
    _file: File,
    _process: ProcessLock,
}

/// The right to have a lock file open, which only one thread of a process holds at a time.
struct ProcessLock;

/// The process id while a [`ProcessLock`] is held, or 0. A parent's id means free after a fork.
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

/// Locks `folder`, and removes what interrupted builds left. While another build holds the lock,
/// calls `keep_waiting` with the number of earlier calls, and gives up if that returns `false`.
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
