//! Memory for a long result, which stays charged until its client has read it.
//!
//! A client reads its results in order. So they get their memory in that order too, or a later one
//! could sit unread in the memory that an earlier one is waiting for.

use std::sync::{Arc, Weak};

use super::{Error, Job, Session};
use crate::runtime::{Budget, Lease, Purpose, Shortage, sync::Mutex};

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

impl Session {
    /// The next place in line for so many bytes.
    pub(crate) fn result_room(&self, bytes: usize) -> ResultRoom {
        if bytes == 0 {
            return ResultRoom::default();
        }
        let wanting = Arc::new(Wanting(self.resources.budget.clone()));
        let earlier = std::mem::replace(&mut *self.last_wanting.lock(), Arc::downgrade(&wanting));
        ResultRoom { bytes, earlier, wanting: Some(wanting).into(), lease: None.into() }
    }
}

impl Job {
    /// Waits until the earlier results have their memory. It comes before any tables are taken.
    pub async fn wait_in_line(&self) -> Result<(), Error> {
        let budget = &self.resources.budget;
        loop {
            let seen = budget.changed.changes();
            if self.result.earlier.strong_count() == 0 {
                return Ok(());
            }
            let change = budget.next_change(&self.turn, seen);
            self.turn.off_the_clock(change).await.map_err(Shortage::Stopped)?;
        }
    }

    pub(super) async fn make_room_for_result(&self) -> Result<(), Error> {
        if self.result.wanting.lock().is_some() {
            let lease = self.lease(Purpose::Client, self.result.bytes).await?;
            *self.result.lease.lock() = Some(lease);
            self.result.wanting.lock().take();
        }
        Ok(())
    }
}
