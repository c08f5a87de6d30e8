//! Being told that something has changed: for tasks, and for the threads that run them.
//!
//! Both count their changes. A waiter reads the count, looks at whatever it is waiting for, and
//! sleeps only if the count is still the same, so no change is missed in between.

use std::{
    sync::atomic::{AtomicU64, Ordering::SeqCst},
    task::Waker,
};

use web_time::Instant;

use super::sync::{Condvar, Mutex};

/// What tasks wait on.
#[derive(Default)]
pub(crate) struct Signal {
    changes: AtomicU64,
    wakers: Mutex<Vec<Waker>>,
}

impl Signal {
    pub fn changes(&self) -> u64 {
        self.changes.load(SeqCst)
    }

    /// Whether there has been a change since the count was `seen`. If not, the next wakes `waker`.
    pub fn has_changed(&self, seen: u64, waker: &Waker) -> bool {
        let mut wakers = self.wakers.lock();
        let has_changed = self.changes() != seen;
        if !has_changed && !wakers.iter().any(|known| known.will_wake(waker)) {
            wakers.push(waker.clone());
        }
        has_changed
    }

    pub fn notify(&self) {
        self.changes.fetch_add(1, SeqCst);
        let wakers = std::mem::take(&mut *self.wakers.lock());
        wakers.into_iter().for_each(Waker::wake);
    }
}

/// What idle threads sleep on. It has a lock of its own, so it can be rung while any other is held.
#[derive(Default)]
pub(super) struct Alarm {
    rings: AtomicU64,
    lock: Mutex<()>,
    rung: Condvar,
}

impl Alarm {
    pub fn rings(&self) -> u64 {
        self.rings.load(SeqCst)
    }

    pub fn ring_one(&self) {
        self.count();
        self.rung.notify_one();
    }

    pub fn ring_all(&self) {
        self.count();
        self.rung.notify_all();
    }

    /// Sleeps until it is rung, unless it has been since the count was `seen`, or else `until`.
    pub fn sleep(&self, seen: u64, until: Option<Instant>) {
        let mut lock = self.lock.lock();
        // Without threads nobody could ring, and the caller goes round until the time has come.
        if self.rings() == seen && super::IS_HOSTED {
            let patience = super::time_until(until);
            self.rung.wait_for(&mut lock, patience);
        }
    }

    fn count(&self) {
        let _lock = self.lock.lock();
        self.rings.fetch_add(1, SeqCst);
    }
}
