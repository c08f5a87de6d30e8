//! Waiting for a change, for both tasks and the threads that run them.
//!
//! A signal counts its changes. A waiter reads the count, checks whatever it is waiting for, and
//! sleeps only if the count is still the same, so no change is missed in between.

use std::{
    sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
    task::Waker,
};

use web_time::Instant;

use super::{
    spinner::Spinner,
    sync::{Condvar, Mutex},
};

/// A count of changes, which tasks and threads can wait on. The signal takes no other lock while
/// it holds its own, so it can be notified under the pool's.
#[derive(Default)]
pub(crate) struct Signal {
    /// Raised only while `wakers` is locked, so that a waiter cannot miss a change.
    changes: AtomicU64,
    wakers: Mutex<Vec<Waker>>,
    sleepers: Condvar,
    spinner: Spinner,
    /// Whether a thread is spinning on `changes`, so that the next change need not wake another.
    has_spinning_thread: AtomicBool,
}

impl Signal {
    pub fn changes(&self) -> u64 {
        self.changes.load(SeqCst)
    }

    /// Whether the count has changed since it was `seen`. If not, the next change wakes `waker`.
    pub fn has_changed(&self, seen: u64, waker: &Waker) -> bool {
        let mut wakers = self.wakers.lock();
        let has_changed = self.changes() != seen;
        if !has_changed && !wakers.iter().any(|known| known.will_wake(waker)) {
            wakers.push(waker.clone());
        }
        has_changed
    }

    /// Blocks the thread until a change wakes it or `until`, unless the count is no longer `seen`.
    pub(super) fn sleep(&self, seen: u64, until: Option<Instant>) {
        if !self.has_spinning_thread.swap(true, SeqCst) {
            self.spinner.spin(|| self.changes() != seen, until);
            self.has_spinning_thread.store(false, SeqCst);
        }
        let mut wakers = self.wakers.lock();
        // Without threads nobody could notify, so the caller loops until the time has come.
        if self.changes() == seen && super::IS_HOSTED {
            self.sleepers.wait_for(&mut wakers, super::time_until(until));
        }
    }

    /// Records a change, and wakes every waiting task and every sleeping thread.
    pub fn notify(&self) {
        self.record_change();
        self.sleepers.notify_all();
    }

    /// Records a change, and wakes every waiting task but only one thread.
    pub(super) fn notify_one(&self) {
        self.record_change();
        if !self.has_spinning_thread.swap(false, SeqCst) {
            self.sleepers.notify_one();
        }
    }

    fn record_change(&self) {
        let mut wakers = self.wakers.lock();
        self.changes.fetch_add(1, SeqCst);
        let woken = std::mem::take(&mut *wakers);
        drop(wakers);
        woken.into_iter().for_each(Waker::wake);
    }
}
