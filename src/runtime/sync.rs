//! The standard library's locks, without poisoning, since a panic here costs only its own task.
//!
//! Those of `parking_lot` would do, but for `fork`. They queue sleeping threads in one table for the
//! whole process, and a child's new threads get the very addresses of the dead ones that are in it.

use std::{
    ops::{Deref, DerefMut},
    sync::{
        self, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

#[derive(Default)]
pub(crate) struct Mutex<T>(sync::Mutex<T>);

pub(crate) struct MutexGuard<'a, T> {
    mutex: &'a Mutex<T>,
    /// `None` only while the guard is lent to something that lets go of the lock.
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
    /// Lets go of the lock for as long as `work` takes.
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

/// Whoever notifies it must have held the waiters' lock since making the change that they wait for.
#[derive(Default)]
pub(crate) struct Condvar {
    inner: sync::Condvar,
    /// With none, a notice saves its system call.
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

    /// Sleeps until a notice, or for no reason, and returns whether its `patience` ran out first.
    pub fn wait<T>(&self, guard: &mut MutexGuard<T>, patience: Option<Duration>) -> bool {
        let held = guard.held.take().expect("the lock is held");
        self.waiters.fetch_add(1, Relaxed);
        let waited = self.inner.wait_timeout(held, patience.unwrap_or(Duration::MAX));
        self.waiters.fetch_sub(1, Relaxed);
        let (held, waited) = waited.unwrap_or_else(PoisonError::into_inner);
        guard.held = Some(held);
        waited.timed_out()
    }

    /// Sleeps while `holds`, for up to `patience`.
    pub fn wait_while<T>(
        &self,
        guard: &mut MutexGuard<T>,
        patience: Option<Duration>,
        holds: impl Fn(&T) -> bool,
    ) {
        let began = web_time::Instant::now();
        let left = || patience.map(|patience| patience.saturating_sub(began.elapsed()));
        while holds(guard) && left() != Some(Duration::ZERO) {
            self.wait(guard, left());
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
