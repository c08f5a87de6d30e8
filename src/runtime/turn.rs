//! A task's side of the pool: how it takes turns.
//!
//! A task is a future that computes. It calls [`Turn::pause`] about every millisecond, which is
//! where it is stopped, dropped or made to wait for others. A task that waits for anything else
//! leaves its waker there, and gets no turn until that is woken.

use std::{
    future::poll_fn,
    io,
    sync::Arc,
    task::{Poll, Wake, Waker},
    time::Duration,
};

use web_time::Instant;

use super::{
    signal::{Alarm, Signal},
    sync::{Mutex, MutexGuard},
};

/// Work that any number of threads can do at once.
pub(crate) trait Divisible: Send + Sync {
    /// Works for about a millisecond. Returns whether the work is finished.
    fn work(&self, alone: bool) -> bool;
    /// The nodes that it has generated so far.
    fn generated(&self) -> u64;
}

/// Why a task should give up, and say what it has found so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stopped {
    Timeout,
    Cancelled,
}

/// How far a question has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// No solution is shorter than this, once a search has begun.
    pub lower_bound: Option<usize>,
    /// The length of the shortest solution in hand, for a search that finds some before its proof.
    pub length: Option<usize>,
    /// About how much longer the proof of that solution will take, once that can be told.
    pub time_left: Option<Duration>,
    /// Nodes generated.
    pub generated: u64,
    /// Scrambles made.
    pub scrambles: usize,
}

/// A task's handle on the pool that runs it.
#[derive(Clone)]
pub(crate) struct Turn(Arc<Inner>);

struct Inner {
    notes: Mutex<Notes>,
    alarm: Arc<Alarm>,
    /// Whether the task may start threads.
    has_threads: bool,
    /// The pool's number for the client whose task it is.
    client: u64,
}

/// What a task and the pool tell each other.
#[derive(Default)]
pub(super) struct Notes {
    deadline: Option<Instant>,
    pub is_cancelled: bool,
    progress: Progress,
    expected_end: Option<Instant>,
    /// When the present turn ends.
    pub ends: Option<Instant>,
    /// Whether some thread of the pool had nothing of its own to do when the turn began.
    pub has_company: bool,
    /// The task wants another turn.
    pub is_awake: bool,
    /// If it is not woken first, it wants one then.
    pub wakes_at: Option<Instant>,
    /// Work that idle threads may help with.
    pub offer: Option<Arc<dyn Divisible>>,
    /// An offer is waiting to be announced.
    pub offer_is_new: bool,
    /// How many times the task has had to give its memory to another.
    pub preemptions: u32,
}

impl Notes {
    fn check(&self, now: Instant) -> Result<(), Stopped> {
        match self.deadline {
            _ if self.is_cancelled => Err(Stopped::Cancelled),
            Some(deadline) if now >= deadline => Err(Stopped::Timeout),
            _ => Ok(()),
        }
    }
}

impl Wake for Inner {
    fn wake(self: Arc<Self>) {
        self.notes.lock().is_awake = true;
        self.alarm.ring_one();
    }
}

impl Turn {
    pub(super) fn new(alarm: Arc<Alarm>, has_threads: bool, client: u64) -> Turn {
        Turn(Arc::new(Inner { notes: Mutex::default(), alarm, has_threads, client }))
    }

    pub(super) fn client(&self) -> u64 {
        self.0.client
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.notes().deadline
    }

    /// Whether the task has run out of time, or been cancelled.
    pub fn is_stopped(&self) -> bool {
        self.notes().check(Instant::now()).is_err()
    }

    pub(super) fn notes(&self) -> MutexGuard<'_, Notes> {
        self.0.notes.lock()
    }

    pub(super) fn waker(&self) -> Waker {
        self.0.clone().into()
    }

    pub(super) fn is(&self, other: &Turn) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn cancel(&self) {
        self.notes().is_cancelled = true;
        self.waker().wake();
    }

    pub(super) fn progress(&self) -> Progress {
        let notes = self.notes();
        let (mut progress, offer) = (notes.progress, notes.offer.clone());
        progress.time_left =
            notes.expected_end.and_then(|end| end.checked_duration_since(Instant::now()));
        drop(notes);
        progress.generated += offer.map_or(0, |work| work.generated());
        progress
    }

    /// Tells whoever waits for the task how far it has got.
    pub fn report(&self, change: impl FnOnce(&mut Progress)) {
        change(&mut self.notes().progress);
    }

    /// Tells them in about how many seconds it will be done.
    pub fn expect_end(&self, seconds: Option<f64>) {
        let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        self.notes().expected_end = time.and_then(|time| Instant::now().checked_add(time));
    }

    /// Starts the task's clock.
    pub fn set_timeout(&self, timeout: Option<Duration>) {
        self.notes().deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    }

    /// Awaits something with the task's clock stopped.
    pub async fn off_the_clock<T>(&self, waiting: impl Future<Output = T>) -> T {
        let deadline = self.notes().deadline.take();
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let result = waiting.await;
        self.set_timeout(left);
        result
    }

    /// Lets others run if this turn is used up.
    pub async fn pause(&self) -> Result<(), Stopped> {
        let now = Instant::now();
        let ends = {
            let notes = self.notes();
            notes.check(now).map(|()| notes.ends)?
        };
        if ends.is_some_and(|ends| now >= ends) {
            self.give_way().await;
        }
        Ok(())
    }

    /// Waits, without holding a thread, until `signal` has changed since its count was `seen`.
    /// Returns whether that was within `patience`.
    pub(super) async fn wait(
        &self,
        signal: &Signal,
        seen: u64,
        patience: Option<Duration>,
    ) -> Result<bool, Stopped> {
        let until = patience.map(|patience| Instant::now() + patience);
        poll_fn(|context| {
            let (has_changed, now) = (signal.has_changed(seen, context.waker()), Instant::now());
            let mut notes = self.notes();
            notes.check(now)?;
            if has_changed || until.is_some_and(|until| now >= until) {
                return Poll::Ready(Ok(has_changed));
            }
            notes.wakes_at = notes.deadline.into_iter().chain(until).min();
            Poll::Pending
        })
        .await
    }

    /// Starts `work` that blocks, on a thread of its own. Where there are none, it is done at once.
    pub fn detach(&self, name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
        if self.0.has_threads {
            return std::thread::Builder::new().name(name.into()).spawn(work).map(drop);
        }
        work();
        Ok(())
    }

    /// Does `work` to its end, on one thread at a time.
    pub async fn finish_alone(&self, work: &dyn Divisible) -> Result<(), Stopped> {
        while !work.work(true) {
            self.pause().await?;
        }
        Ok(())
    }

    /// Does `work` to its end, with the help of any idle threads.
    pub async fn share(&self, work: Arc<dyn Divisible>) -> Result<(), Stopped> {
        // Most work is over before another thread could wake up.
        if !work.work(true) {
            let _offer = Offer::new(self, work.clone());
            self.give_way().await;
            loop {
                self.pause().await?;
                let alone = !self.notes().has_company;
                if work.work(alone) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Returns to the pool once, and asks for another turn.
    fn give_way(&self) -> impl Future<Output = ()> {
        let mut given = false;
        poll_fn(move |_| {
            if std::mem::replace(&mut given, true) {
                return Poll::Ready(());
            }
            self.notes().is_awake = true;
            Poll::Pending
        })
    }
}

/// Withdraws an offer when the task finishes with it, is stopped or is dropped.
struct Offer<'a>(&'a Turn);

impl<'a> Offer<'a> {
    fn new(turn: &'a Turn, work: Arc<dyn Divisible>) -> Offer<'a> {
        let mut notes = turn.notes();
        (notes.offer, notes.offer_is_new) = (Some(work), true);
        Offer(turn)
    }
}

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        // Dropping the work can wake this very task, so the notes are unlocked first.
        let work = self.0.notes().offer.take();
        drop(work);
    }
}
