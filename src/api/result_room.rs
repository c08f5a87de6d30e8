//! Memory for a long result, which stays charged until its client has read it.
//!
//! A client reads its results in order. So they get their memory in that order too, or a later one
//! could sit unread in the memory that an earlier one is waiting for.

use std::sync::{Arc, Weak};

use crate::runtime::{Budget, Lease, Purpose, Shortage, Stopped, Turn, sync::Mutex};

/// The default is for a result that needs none.
#[derive(Default)]
pub(crate) struct ResultRoom {
    pub(super) bytes: usize,
    earlier: Weak<Wanting>,
    wanting: Mutex<Option<Arc<Wanting>>>,
    /// The memory, from when the tables are ready.
    pub lease: Mutex<Option<Lease>>,
}

/// It lives for as long as a result has yet to get its memory.
pub(super) struct Wanting(Arc<Budget>);

impl Drop for Wanting {
    fn drop(&mut self) {
        self.0.changed.notify();
    }
}

impl ResultRoom {
    /// The place in line for so many bytes that comes after the `last`.
    pub(super) fn after(
        last: &Mutex<Weak<Wanting>>,
        bytes: usize,
        budget: &Arc<Budget>,
    ) -> ResultRoom {
        if bytes == 0 {
            return ResultRoom::default();
        }
        let wanting = Arc::new(Wanting(budget.clone()));
        let earlier = std::mem::replace(&mut *last.lock(), Arc::downgrade(&wanting));
        ResultRoom { bytes, earlier, wanting: Some(wanting).into(), lease: None.into() }
    }

    /// Waits until the earlier results have their memory.
    pub(super) async fn wait_in_line(&self, budget: &Budget, turn: &Turn) -> Result<(), Stopped> {
        loop {
            let seen = budget.changed.changes();
            if self.earlier.strong_count() == 0 {
                return Ok(());
            }
            turn.off_the_clock(budget.next_change(turn, seen)).await?;
        }
    }

    /// Takes the memory, if any is still wanted.
    pub(super) async fn take(&self, budget: &Arc<Budget>, turn: &Turn) -> Result<(), Shortage> {
        if self.wanting.lock().is_some() {
            let lease = budget.wait_for(turn, || budget.lease(Purpose::Client, self.bytes)).await?;
            *self.lease.lock() = Some(lease);
            self.wanting.lock().take();
        }
        Ok(())
    }
}
