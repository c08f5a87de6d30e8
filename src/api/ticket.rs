//! A result to come.

use std::{pin::pin, sync::Arc, time::Duration};

use web_time::Instant;

use super::{Error, Progress, Reason};
use crate::{
    runtime::{
        BoxFuture, TaskHandle,
        sync::{Condvar, Mutex},
        time_until,
    },
    solver::{Job, PendingQuestion, contained},
};

/// What a session calls whenever one of its tickets becomes ready.
pub(super) type OnAnswer = Option<Arc<dyn Fn() + Send + Sync>>;

/// A result to come. Dropping it does not stop the work: [`Ticket::cancel`] does.
///
/// A solver with no threads does its work inside the calls that wait or poll.
pub struct Ticket<T> {
    pub(super) task: TaskHandle,
    slot: Arc<ResultSlot<T>>,
}

struct ResultSlot<T> {
    result: Mutex<Option<Result<T, Error>>>,
    filled: Condvar,
}

/// A ticket's other end: the `work` that was asked for, and where its result goes.
pub(super) struct Asked<W, T> {
    work: W,
    /// The result of an attempt in a batch, until the batch knows that it can be trusted.
    attempted: Option<Result<T, Error>>,
    sender: ResultSender<T>,
}

/// Fills a ticket. If it is dropped without doing so, that is a cancellation.
struct ResultSender<T>(Option<Arc<ResultSlot<T>>>, OnAnswer);

impl<W, T> Asked<W, T> {
    pub fn new(task: TaskHandle, work: W, on_answer: OnAnswer) -> (Ticket<T>, Box<Self>) {
        let slot = Arc::new(ResultSlot { result: Mutex::new(None), filled: Condvar::default() });
        let sender = ResultSender(Some(slot.clone()), on_answer);
        (Ticket { task, slot }, Box::new(Asked { work, attempted: None, sender }))
    }
}

impl<W, T, F> PendingQuestion for Asked<W, T>
where
    W: FnOnce(Job) -> F + Clone + Send + 'static,
    T: Send + 'static,
    F: Future<Output = Result<T, Error>> + Send + 'static,
{
    fn attempt(&mut self, job: Job) -> BoxFuture<'_, bool> {
        Box::pin(async move {
            job.context.set_timeout(job.options.timeout);
            let result = contained(pin!(self.work.clone()(job))).await;
            matches!(self.attempted.insert(result), Err(Error::Internal))
        })
    }

    fn deliver(mut self: Box<Self>) {
        self.sender.send(self.attempted.take().unwrap_or(Err(Error::Internal)));
    }

    fn run(self: Box<Self>, job: Job) -> BoxFuture<'static> {
        let Asked { work, mut sender, .. } = *self;
        Box::pin(async move {
            job.context.set_timeout(job.options.timeout);
            // The work is boxed only now, so that a question is small while it waits. It is dropped
            // before the result is sent, so that its memory is free by then.
            let result = contained(Box::pin(work(job)).as_mut()).await;
            sender.send(result);
        })
    }
}

impl<T> ResultSender<T> {
    fn send(&mut self, result: Result<T, Error>) {
        let Some(slot) = self.0.take() else { return };
        *slot.result.lock() = Some(result);
        slot.filled.notify_all();
        self.1.iter().for_each(|call| call());
    }
}

impl<T> Drop for ResultSender<T> {
    fn drop(&mut self) {
        if self.0.is_some() {
            self.send(Err(Reason::Cancelled.into()));
        }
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
