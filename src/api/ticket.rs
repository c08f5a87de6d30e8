//! A result to come.

use std::{sync::Arc, time::Duration};

use web_time::Instant;

use super::{Error, Progress, Reason};
use crate::runtime::{
    TaskHandle,
    sync::{Condvar, Mutex},
    time_until,
};

/// A result to come. Dropping it does not stop the work: [`Ticket::cancel`] does.
///
/// A solver with no threads does its work inside the calls that wait or poll.
pub struct Ticket<T> {
    pub(super) task: TaskHandle,
    pub(super) slot: Arc<Slot<T>>,
}

pub(super) struct Slot<T> {
    result: Mutex<Option<Result<T, Error>>>,
    filled: Condvar,
}

/// Where a task leaves its result. If it is dropped without one, that is a cancellation.
pub(super) struct Outbox<T> {
    pub slot: Arc<Slot<T>>,
    pub on_result: Option<Arc<dyn Fn() + Send + Sync>>,
    pub result: Option<Result<T, Error>>,
}

impl<T> Default for Slot<T> {
    fn default() -> Slot<T> {
        Slot { result: Mutex::new(None), filled: Condvar::default() }
    }
}

impl<T> Drop for Outbox<T> {
    fn drop(&mut self) {
        let result = self.result.take().unwrap_or_else(|| Err(Reason::Cancelled.into()));
        *self.slot.result.lock() = Some(result);
        self.slot.filled.notify_all();
        self.on_result.iter().for_each(|call| call());
    }
}

impl<T> Ticket<T> {
    /// Waits for the result.
    pub fn wait(self) -> Result<T, Error> {
        self.wait_until(None);
        self.slot.result.lock().take().expect("the wait has no limit")
    }

    /// Waits for up to `patience`, and says whether [`Ticket::wait`] would now return at once.
    pub fn wait_for(&self, patience: Duration) -> bool {
        self.is_filled() || self.wait_until(Instant::now().checked_add(patience))
    }

    /// The same, with no patience.
    pub fn is_ready(&self) -> bool {
        self.wait_for(Duration::ZERO)
    }

    /// Stops the work within about a millisecond. Unless it was finished, the result is a
    /// [`Limit`](super::Limit) that holds what had been proven or made, or a solution in hand.
    pub fn cancel(&self) {
        self.task.cancel();
    }

    /// How far the work has got.
    pub fn progress(&self) -> Progress {
        self.task.progress()
    }

    fn is_filled(&self) -> bool {
        self.slot.result.lock().is_some()
    }

    fn wait_until(&self, limit: Option<Instant>) -> bool {
        if !self.task.drive(|| self.is_filled(), limit) {
            let is_empty = |result: &mut Option<_>| result.is_none();
            self.slot.filled.wait_while_for(
                &mut self.slot.result.lock(),
                is_empty,
                time_until(limit),
            );
        }
        self.is_filled()
    }
}
