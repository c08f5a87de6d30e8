//! Turns at memory, so that no request waits for ever while others keep theirs.
//!
//! A request that is refused joins a queue, and is *overdue* once it has waited for [`GRACE`], or for
//! half of the time that it has left. Then:
//!
//! 1. Nobody else starts on large tables or beams until it has its memory.
//! 2. Other clients' searches are *preempted* until it fits. They drop their tables or beams, wait
//!    for them again, and repeat the work that they were in the middle of.
//!
//! A search that has been preempted preempts nobody, and next time it keeps its memory for twice as
//! long. So two long searches that do not fit together cannot keep each other from finishing.

use std::{future::poll_fn, pin::pin, sync::Arc, task::Poll, time::Duration};

use web_time::Instant;

use super::{Budget, Lease, Ledger, Purpose, Refusal};
use crate::runtime::{Turn, time_until};

/// How long a request waits before it is overdue, and a search runs before it can be preempted.
const GRACE: Duration = Duration::from_secs(1);
/// A lease of up to this share of the ceiling is small. It goes past the queue if it fits, and is
/// never preempted.
const SMALL_SHARE: usize = 64;

/// A task that is waiting for memory.
pub(super) struct Waiter {
    turn: Turn,
    purpose: Purpose,
    /// With 0, it only wants its turn to use tables that may be loaded already.
    bytes: usize,
    overdue_at: Instant,
    may_preempt: bool,
}

/// What the queue knows of one task.
#[derive(Clone, Copy, Default)]
pub(in crate::runtime) struct Tenure {
    /// The purpose of the large tables or beams that it is using.
    holds: Option<Purpose>,
    /// How long it had been using them when it was last preempted.
    preempted_after: Option<Duration>,
}

impl Budget {
    /// [`Budget::lease`], for an attempt of [`Budget::wait_for`] that keeps to the queue.
    pub fn lease_in_turn(
        self: &Arc<Self>,
        turn: &Turn,
        purpose: Purpose,
        bytes: usize,
    ) -> Result<Lease, Refusal> {
        let lease = self.check_turn(turn, purpose, bytes).and_then(|()| self.lease(purpose, bytes));
        lease.inspect_err(|_| self.join_queue(turn, purpose, bytes))
    }

    /// Whether a task may start to use tables of so many bytes, for an attempt of [`Budget::wait_for`].
    pub fn admit(&self, turn: &Turn, purpose: Purpose, bytes: usize) -> Result<(), Refusal> {
        self.check_turn(turn, purpose, bytes).inspect_err(|_| self.join_queue(turn, purpose, 0))
    }

    /// The result of `work`, which uses so many bytes of tables or beams, or `None` if it is preempted.
    pub async fn unless_preempted<T>(
        &self,
        turn: &Turn,
        (purpose, bytes): (Purpose, usize),
        work: impl Future<Output = T>,
    ) -> Option<T> {
        // Beams that run beside tables are preempted with those.
        let Some(_holding) = self.is_large(bytes).then(|| Holding::new(turn, purpose)).flatten()
        else {
            return Some(work.await);
        };
        let began = Instant::now();
        let protected = turn.notes().tenure.preempted_after.map_or(GRACE, |before| 2 * before);
        let mut work = pin!(work);
        poll_fn(|context| match work.as_mut().poll(context) {
            Poll::Pending if began.elapsed() > protected && self.is_needed(turn, purpose) => {
                turn.notes().tenure.preempted_after = Some(began.elapsed());
                Poll::Ready(None)
            }
            poll => poll.map(Some),
        })
        .await
    }

    pub(super) fn leave_queue(&self, turn: &Turn) {
        let mut ledger = self.ledger.lock();
        let place = ledger.queue.iter().position(|waiter| waiter.turn.is(turn));
        let waiter = place.map(|place| ledger.queue.swap_remove(place));
        drop(ledger);
        if waiter.is_some() {
            self.changed.notify();
        }
    }

    /// Refuses a large request while another is overdue.
    fn check_turn(&self, turn: &Turn, purpose: Purpose, bytes: usize) -> Result<(), Refusal> {
        if !self.is_large(bytes) {
            return Ok(());
        }
        let holds = turn.notes().tenure.holds;
        let ledger = self.ledger.lock();
        let is_behind = ledger.most_overdue(purpose).is_some_and(|first| !first.turn.is(turn));
        if is_behind && !ledger.holds_back(holds, purpose) { Err(Refusal::NotYet) } else { Ok(()) }
    }

    fn join_queue(&self, turn: &Turn, purpose: Purpose, bytes: usize) {
        let Tenure { holds, preempted_after } = turn.notes().tenure;
        let overdue_at = Instant::now() + GRACE.min(time_until(turn.deadline()) / 2);
        let mut ledger = self.ledger.lock();
        if let Some(waiter) = ledger.queue.iter_mut().find(|waiter| waiter.turn.is(turn)) {
            (waiter.purpose, waiter.bytes) = (purpose, bytes);
        } else if !ledger.holds_back(holds, purpose) {
            let may_preempt = preempted_after.is_none();
            ledger.queue.push(Waiter {
                turn: turn.clone(),
                purpose,
                bytes,
                overdue_at,
                may_preempt,
            });
        }
    }

    /// Whether another client's overdue request needs the memory that a task holds for `purpose`,
    /// once all idle tables have been unloaded.
    fn is_needed(&self, turn: &Turn, purpose: Purpose) -> bool {
        loop {
            let ledger = self.ledger.lock();
            let is_short = ledger.most_overdue(purpose).is_some_and(|first| {
                first.may_preempt
                    && first.turn.client() != turn.client()
                    && first.bytes > ledger.available(first.purpose)
            });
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
    /// The first overdue request that memory for `purpose` could go to. One that would not fit even
    /// if every search ended is passed over, since holding others up would not help it.
    fn most_overdue(&self, purpose: Purpose) -> Option<&Waiter> {
        let searches = [Purpose::Large, Purpose::Tables, Purpose::Work].into_iter();
        let held_by_searches: usize =
            searches.filter(|&other| self.compete(purpose, other)).map(|it| self.of(it)).sum();
        let waiters = self.queue.iter().filter(|waiter| {
            self.compete(purpose, waiter.purpose)
                && waiter.bytes <= self.available(waiter.purpose) + held_by_searches
        });
        let first = waiters.min_by_key(|waiter| waiter.overdue_at);
        first.filter(|first| first.overdue_at <= Instant::now())
    }

    /// Whether two purposes draw on the same memory. The reserve and the clients' share are apart.
    fn compete(&self, one: Purpose, other: Purpose) -> bool {
        self.reserve.is_none() || one.is_in_share() == other.is_in_share()
    }

    /// Whether a task `holds` memory that those who wait for `purpose` could use. It then stays out of
    /// the queue, since the request ahead of it might be waiting for it to finish.
    fn holds_back(&self, holds: Option<Purpose>, purpose: Purpose) -> bool {
        holds.is_some_and(|held| self.compete(held, purpose))
    }
}

/// Marks a task as using large tables or beams, until this is dropped.
struct Holding<'a>(&'a Turn);

impl<'a> Holding<'a> {
    /// Gives `None` if the task is marked already.
    fn new(turn: &'a Turn, purpose: Purpose) -> Option<Holding<'a>> {
        let holds = &mut turn.notes().tenure.holds;
        if holds.is_some() {
            return None;
        }
        *holds = Some(purpose);
        Some(Holding(turn))
    }
}

impl Drop for Holding<'_> {
    fn drop(&mut self) {
        self.0.notes().tenure.holds = None;
    }
}
