//! Memory for a long result, which stays charged until its client has read it.
//!
//! A client reads its results in order. So they get their memory in that order too, or a later one
//! could sit unread in the memory that an earlier one is waiting for. A wait behind the client's own
//! earlier questions is off the clock, as a wait for a thread is.

use std::{collections::BTreeMap, sync::Arc};

use super::{Job, SessionState};
use crate::runtime::{Budget, Lease, Purpose, Reason, TaskClaim, sync::Mutex};

/// A session's unfinished questions that have long results. The key rises in the order of asking, and
/// the value says whether that question's result has its memory.
pub(crate) type ResultQueue = Mutex<BTreeMap<u64, bool>>;

/// A question's place in its session's [`ResultQueue`], which it leaves when this is dropped.
pub(super) struct QueuedResult {
    session: Arc<SessionState>,
    number: u64,
    bytes: usize,
    _claim: TaskClaim,
}

impl Drop for QueuedResult {
    fn drop(&mut self) {
        self.session.long_results.lock().remove(&self.number);
        self.session.resources.budget.changed.notify();
    }
}

impl Job {
    /// Puts the question last in its session's queue, if its result takes any `bytes`.
    pub fn expect_result(&mut self, bytes: usize) {
        if bytes > 0 {
            let mut queue = self.session.long_results.lock();
            let number = queue.last_key_value().map_or(0, |(last, _)| last + 1);
            queue.insert(number, false);
            let _claim = Budget::claim(&self.context, Purpose::Client, bytes);
            self.queued_result =
                Some(QueuedResult { session: self.session.clone(), number, bytes, _claim });
        }
    }

    /// Waits until the session's earlier results have their memory. Call it before taking tables.
    pub async fn wait_for_earlier_results(&self) -> Result<(), Reason> {
        loop {
            let seen = self.budget().changed.changes();
            if !self.is_behind(|has_memory| !has_memory) {
                return Ok(());
            }
            self.context.off_the_clock(self.budget().next_change(&self.context, seen)).await?;
        }
    }

    /// Waits for the lease of the expected result, unless there is none or it has its lease.
    pub(super) async fn make_room_for_result(&self) -> Result<(), Reason> {
        self.make_room_for_result_and(async { Ok(()) }).await
    }

    /// [`Job::make_room_for_result`], and then waits for `more` memory that the question cannot begin
    /// without. Later questions wait until it has both, so that they cannot take the room for `more`.
    pub(super) async fn make_room_for_result_and<T>(
        &self,
        more: impl Future<Output = Result<T, Reason>>,
    ) -> Result<T, Reason> {
        let Some(queued) =
            self.queued_result.as_ref().filter(|_| self.result_lease.lock().is_none())
        else {
            return more.await;
        };
        *self.result_lease.lock() = Some(self.lease_in_order(queued.bytes).await?);
        let more = more.await?;
        self.session.long_results.lock().insert(queued.number, true);
        self.budget().changed.notify();
        Ok(more)
    }

    /// Waits until the result's lease has at least `bytes`, for a list whose length was not foreseen.
    pub(super) async fn grow_result(&self, bytes: usize) -> Result<(), Reason> {
        let empty = || self.budget().empty(Purpose::Client);
        let grow = || self.result_lease.lock().get_or_insert_with(empty).grow_to(bytes);
        self.budget().wait_for(&self.context, grow).await
    }

    /// Waits for a lease that the question cannot begin without. Its clock runs only once the
    /// earlier questions in the queue have finished.
    pub(super) async fn lease_in_order(&self, bytes: usize) -> Result<Lease, Reason> {
        let (budget, context) = (self.budget(), &self.context);
        let while_behind = || match self.is_behind(|_| true) {
            true => budget.lease_in_turn(context, Purpose::Client, bytes).map(Some),
            false => Ok(None),
        };
        match context.off_the_clock(budget.wait_for(context, while_behind)).await? {
            Some(lease) => Ok(lease),
            None => budget.wait_for_lease(context, Purpose::Client, bytes).await,
        }
    }

    /// Whether an unfinished earlier question passes `counts`, which is told if it has its memory.
    fn is_behind(&self, counts: impl Fn(bool) -> bool) -> bool {
        self.queued_result.as_ref().is_some_and(|queued| {
            let queue = self.session.long_results.lock();
            queue.range(..queued.number).any(|(_, &has_memory)| counts(has_memory))
        })
    }
}
