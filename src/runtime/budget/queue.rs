//! The queue for memory, which keeps a request from waiting for ever while others hold theirs.
//!
//! A request that is refused joins a queue, and is *overdue* once it has waited for its grace
//! period, or for half of the time that it has left. Then:
//!
//! 1. Nobody else starts on large tables or beams until it has its memory.
//! 2. Other clients' searches that are past their grace period are *preempted*, until it fits. They drop
//!    their tables or beams, wait for them again, and repeat the work that they were in the middle of.
//!
//! A task's grace period doubles each time that it is preempted, so two long searches that do not
//! fit together take ever longer turns. A client's searches are never preempted for its own
//! requests, so while one of them holds memory, its requests hold up no other client.

use std::{sync::Arc, time::Duration};

use web_time::Instant;

use super::{Budget, Lease, Ledger, Purpose, Refusal};
use crate::runtime::{OnDrop, TaskContext, time_until, unless};

/// The grace period of a task that has not been preempted: how long it waits before it is overdue,
/// and how long it runs before it can be preempted.
const GRACE: Duration = Duration::from_secs(1);
/// A lease of up to 1 part in this many of the ceiling is small. A small lease bypasses the queue
/// if it fits, and is never preempted.
const SMALL_SHARE: usize = 64;

/// A task that is waiting for memory.
pub(super) struct Waiter {
    context: TaskContext,
    purpose: Purpose,
    /// The bytes requested, or 0 if the task only wants its turn at tables that may be loaded.
    bytes: usize,
    overdue_at: Instant,
}

/// A task that is using large tables or beams.
pub(super) struct Holder {
    context: TaskContext,
    purpose: Purpose,
}

impl Budget {
    /// Leases `bytes` unless another request is overdue, and joins the queue if refused. Call it
    /// from the `attempt` of [`Budget::wait_for`], which leaves the queue afterwards.
    pub fn lease_in_turn(
        self: &Arc<Self>,
        context: &TaskContext,
        purpose: Purpose,
        bytes: usize,
    ) -> Result<Lease, Refusal> {
        let lease =
            self.check_turn(context, purpose, bytes).and_then(|()| self.lease(purpose, bytes));
        lease.inspect_err(|_| self.join_queue(context, purpose, bytes))
    }

    /// Lets a task start to use `bytes` of tables unless another request is overdue, and joins the
    /// queue if refused. Call it from the `attempt` of [`Budget::wait_for`].
    pub fn admit(
        &self,
        context: &TaskContext,
        purpose: Purpose,
        bytes: usize,
    ) -> Result<(), Refusal> {
        self.check_turn(context, purpose, bytes)
            .inspect_err(|_| self.join_queue(context, purpose, 0))
    }

    /// Awaits `work`, which uses `bytes` of tables or beams. Returns `None` if it is preempted.
    pub async fn unless_preempted<T>(
        &self,
        context: &TaskContext,
        (purpose, bytes): (Purpose, usize),
        work: impl Future<Output = T>,
    ) -> Option<T> {
        // A task that is a holder already, for its tables, has its beams preempted along with them.
        if !self.is_large(bytes) || !self.add_holder(context, purpose) {
            return Some(work.await);
        }
        let _holding = OnDrop(|| self.ledger.lock().holders.retain(|it| !it.context.is(context)));
        let began = Instant::now();
        let ending =
            unless(|| began.elapsed() > grace(context) && self.is_needed(purpose), work).await;
        context.task_state().preemptions += u32::from(ending.is_none());
        ending
    }

    /// Lists a task among the holders of memory. Returns `false` if it was listed already.
    fn add_holder(&self, context: &TaskContext, purpose: Purpose) -> bool {
        let holders = &mut self.ledger.lock().holders;
        let is_new = !holders.iter().any(|holder| holder.context.is(context));
        holders.extend(is_new.then(|| Holder { context: context.clone(), purpose }));
        is_new
    }

    /// Takes a task out of the queue, if it is there.
    pub fn leave_queue(&self, context: &TaskContext) {
        let mut ledger = self.ledger.lock();
        let place = ledger.queue.iter().position(|waiter| waiter.context.is(context));
        let waiter = place.map(|place| ledger.queue.swap_remove(place));
        drop(ledger);
        if waiter.is_some() {
            self.changed.notify();
        }
    }

    /// Refuses a large request while another is overdue.
    fn check_turn(
        &self,
        context: &TaskContext,
        purpose: Purpose,
        bytes: usize,
    ) -> Result<(), Refusal> {
        if !self.is_large(bytes) {
            return Ok(());
        }
        let ledger = self.ledger.lock();
        let first = ledger.most_overdue(purpose, Some(context.client()));
        let is_behind = first.is_some_and(|first| !first.context.is(context));
        if is_behind && !ledger.is_exempt(context, purpose) { Err(Refusal::NotYet) } else { Ok(()) }
    }

    fn join_queue(&self, context: &TaskContext, purpose: Purpose, bytes: usize) {
        let time_left = time_until(context.task_state().deadline);
        let overdue_at = Instant::now() + grace(context).min(time_left / 2);
        let mut ledger = self.ledger.lock();
        if let Some(waiter) = ledger.queue.iter_mut().find(|waiter| waiter.context.is(context)) {
            (waiter.purpose, waiter.bytes) = (purpose, bytes);
        } else if !ledger.is_exempt(context, purpose) {
            ledger.queue.push(Waiter { context: context.clone(), purpose, bytes, overdue_at });
        }
    }

    /// Whether an overdue request needs the memory that other clients hold for `purpose`, once
    /// all idle tables have been unloaded.
    fn is_needed(&self, purpose: Purpose) -> bool {
        loop {
            let ledger = self.ledger.lock();
            let first = ledger.most_overdue(purpose, None);
            let is_short = first.is_some_and(|first| first.bytes > ledger.available(first.purpose));
            let only = ledger.reserve.and(Some(purpose));
            drop(ledger);
            if !is_short || self.unload(only).is_err() {
                return is_short;
            }
        }
    }

    fn is_large(&self, bytes: usize) -> bool {
        bytes > self.limit / SMALL_SHARE
    }
}

impl Ledger {
    /// The first overdue request that memory for `purpose` could go to.
    ///
    /// A request is skipped if it would not fit even with every search ended. It is also skipped if
    /// its own client is among the holders, except when that client is the one `asking`.
    fn most_overdue(&self, purpose: Purpose, asking: Option<u64>) -> Option<&Waiter> {
        let searches = [Purpose::Large, Purpose::Tables, Purpose::Work].into_iter();
        let held_by_searches: usize =
            searches.filter(|&other| self.compete(purpose, other)).map(|it| self.of(it)).sum();
        let is_holder = |client| self.holders_against(purpose).any(|it| it.client() == client);
        let waiters = self.queue.iter().filter(|waiter| {
            let client = waiter.context.client();
            self.compete(purpose, waiter.purpose)
                && waiter.bytes <= self.available(waiter.purpose) + held_by_searches
                && (asking == Some(client) || !is_holder(client))
        });
        let first = waiters.min_by_key(|waiter| waiter.overdue_at);
        first.filter(|first| first.overdue_at <= Instant::now())
    }

    /// Whether two purposes draw on the same memory. The reserve and the clients' share are apart.
    fn compete(&self, one: Purpose, other: Purpose) -> bool {
        self.reserve.is_none() || one.is_in_share() == other.is_in_share()
    }

    /// The tasks that hold memory which a request for `purpose` could use.
    fn holders_against(&self, purpose: Purpose) -> impl Iterator<Item = &TaskContext> {
        let holders = self.holders.iter().filter(move |it| self.compete(it.purpose, purpose));
        holders.map(|holder| &holder.context)
    }

    /// Whether a task bypasses the queue: it holds memory that the queued tasks may be waiting for.
    fn is_exempt(&self, context: &TaskContext, purpose: Purpose) -> bool {
        self.holders_against(purpose).any(|holder| holder.is(context))
    }
}

fn grace(context: &TaskContext) -> Duration {
    GRACE * 2u32.saturating_pow(context.task_state().preemptions)
}
