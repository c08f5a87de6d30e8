//! The standard library's locks, with the part of `parking_lot`'s interface that this crate uses.
//!
//! These locks ignore poisoning, since a panic here costs only its own task.

use std::{
    ops::{Deref, DerefMut},
    sync::{
        self, PoisonError, WaitTimeoutResult,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

#[derive(Default)]
pub(crate) struct Mutex<T>(sync::Mutex<T>);

pub(crate) struct MutexGuard<'a, T> {
    mutex: &'a Mutex<T>,
    /// The underlying guard. It is `None` only while `unlocked` or a wait has released the lock.
    held: Option<sync::MutexGuard<'a, T>>,
}

impl<T> Mutex<T> {
    pub fn new(value: T) -> Mutex<T> {
        Mutex(value.into())
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        let held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        MutexGuard { mutex: self, held: Some(held) }
    }
}

impl<T> From<T> for Mutex<T> {
    fn from(value: T) -> Mutex<T> {
        Mutex::new(value)
    }
}

impl<T> MutexGuard<'_, T> {
    /// Releases the lock of `guard` while `work` runs, and then takes it again.
    pub fn unlocked<R>(guard: &mut Self, work: impl FnOnce() -> R) -> R {
        guard.held = None;
        let result = work();
        *guard = guard.mutex.lock();
        result
    }
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.held.as_ref().expect("the lock is held")
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.held.as_mut().expect("the lock is held")
    }
}

/// A condition variable. A notifier must have held the waiters' lock during or after its change.
#[derive(Default)]
pub(crate) struct Condvar {
    inner: sync::Condvar,
    /// The number of sleeping threads. When it is 0, notifying skips the system call.
    waiters: AtomicUsize,
}

impl Condvar {
    pub fn notify_one(&self) {
        if self.waiters.load(Relaxed) > 0 {
            self.inner.notify_one();
        }
    }

    pub fn notify_all(&self) {
        if self.waiters.load(Relaxed) > 0 {
            self.inner.notify_all();
        }
    }

    /// Sleeps until notified or for `timeout`. The thread may also wake spuriously.
    pub fn wait_for<T>(&self, guard: &mut MutexGuard<T>, timeout: Duration) -> WaitTimeoutResult {
        let held = guard.held.take().expect("the lock is held");
        self.waiters.fetch_add(1, Relaxed);
        let waited = self.inner.wait_timeout(held, timeout);
        self.waiters.fetch_sub(1, Relaxed);
        let (held, waited) = waited.unwrap_or_else(PoisonError::into_inner);
        guard.held = Some(held);
        waited
    }

    /// Sleeps for as long as `condition` holds.
    #[cfg(feature = "cli")]
    pub fn wait_while<T>(&self, guard: &mut MutexGuard<T>, condition: impl Fn(&mut T) -> bool) {
        self.wait_while_for(guard, condition, Duration::MAX);
    }

    /// Sleeps for as long as `condition` holds, up to the `timeout`.
    pub fn wait_while_for<T>(
        &self,
        guard: &mut MutexGuard<T>,
        condition: impl Fn(&mut T) -> bool,
        timeout: Duration,
    ) {
        let began = web_time::Instant::now();
        while condition(guard) && began.elapsed() < timeout {
            self.wait_for(guard, timeout.saturating_sub(began.elapsed()));
        }
    }
}

pub(crate) struct RwLock<T>(sync::RwLock<T>);

impl<T> RwLock<T> {
    pub fn new(value: T) -> RwLock<T> {
        RwLock(value.into())
    }

    pub fn read(&self) -> sync::RwLockReadGuard<'_, T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> sync::RwLockWriteGuard<'_, T> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}
