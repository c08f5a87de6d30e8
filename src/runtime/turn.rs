//! A task's side of the pool: how it takes turns.
//!
//! A task is a future that computes. It calls [`Turn::pause`] about every millisecond, which is the
//! one place where it is timed out, cancelled (by being dropped) or made to wait for others.

use std::{
    future::poll_fn,
    sync::Arc,
    task::Poll,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

/// How long a task sleeps before it looks again for something that it is waiting on.
const NAP: Duration = Duration::from_millis(1);

/// Work that any number of threads can do at once.
pub(crate) trait Divisible: Send + Sync {
    /// Works for about a millisecond. Returns whether the work is finished.
    fn work(&self, alone: bool) -> bool;
}

/// The task's deadline has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TimedOut;

/// A task's handle on the pool that runs it.
#[derive(Clone, Default)]
pub(crate) struct Turn(pub(super) Arc<Mutex<Notes>>);

/// What a task and the pool tell each other.
#[derive(Default)]
pub(super) struct Notes {
    deadline: Option<Instant>,
    /// When the present turn ends.
    pub ends: Option<Instant>,
    /// Whether some thread of the pool had nothing of its own to do when the turn began.
    pub has_company: bool,
    /// The task needs no turn before this.
    pub asleep_until: Option<Instant>,
    /// Work that idle threads may help with.
    pub offer: Option<Arc<dyn Divisible>>,
    /// An offer is waiting to be announced.
    pub offer_is_new: bool,
}

impl Turn {
    /// Starts the task's clock.
    pub fn set_timeout(&self, timeout: Option<Duration>) {
        self.0.lock().deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    }

    /// Lets others run if this turn is used up.
    pub async fn pause(&self) -> Result<(), TimedOut> {
        let now = Instant::now();
        let (deadline, ends) = {
            let notes = self.0.lock();
            (notes.deadline, notes.ends)
        };
        if deadline.is_some_and(|deadline| now >= deadline) {
            return Err(TimedOut);
        }
        if ends.is_some_and(|ends| now >= ends) {
            give_way().await;
        }
        Ok(())
    }

    /// Sleeps briefly, without holding a thread, and with the task's clock stopped.
    pub async fn nap(&self) {
        let began = Instant::now();
        self.0.lock().asleep_until = Some(began + NAP);
        give_way().await;
        let mut notes = self.0.lock();
        notes.deadline = notes.deadline.and_then(|deadline| deadline.checked_add(began.elapsed()));
    }

    /// Does `work` to its end, on one thread at a time.
    pub async fn finish_alone(&self, work: &dyn Divisible) -> Result<(), TimedOut> {
        while !work.work(true) {
            self.pause().await?;
        }
        Ok(())
    }

    /// Does `work` to its end, with the help of any idle threads.
    pub async fn share(&self, work: Arc<dyn Divisible>) -> Result<(), TimedOut> {
        // Most work is over before another thread could wake up.
        if !work.work(true) {
            let _offer = Offer::new(self, work.clone());
            give_way().await;
            loop {
                self.pause().await?;
                let alone = !self.0.lock().has_company;
                if work.work(alone) {
                    break;
                }
            }
        }
        Ok(())
    }
}

/// Withdraws an offer when the task finishes with it, times out or is cancelled.
struct Offer<'a>(&'a Turn);

impl<'a> Offer<'a> {
    fn new(turn: &'a Turn, work: Arc<dyn Divisible>) -> Offer<'a> {
        let mut notes = turn.0.lock();
        (notes.offer, notes.offer_is_new) = (Some(work), true);
        Offer(turn)
    }
}

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        self.0.0.lock().offer = None;
    }
}

/// Returns to the pool once. The pool polls every task that is awake, so no waker is needed.
fn give_way() -> impl Future<Output = ()> {
    let mut given = false;
    poll_fn(
        move |_| if std::mem::replace(&mut given, true) { Poll::Ready(()) } else { Poll::Pending },
    )
}
