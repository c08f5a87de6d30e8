//! A result to come, and the task that works it out.

use std::{ops::Range, sync::Arc, time::Duration};

use smallvec::SmallVec;
use web_time::Instant;

use super::{Error, Job, job::contained};
use crate::runtime::{
    NewTask, PoolHandle, Progress, Reason, TaskContext,
    sync::{Condvar, Mutex},
    time_until,
};

/// What a session calls whenever one of its tickets becomes ready.
pub(crate) type OnAnswer = Option<Arc<dyn Fn() + Send + Sync>>;

/// The work of one question: an async function of its [`Job`]. A batch tries a copy of it first.
pub(crate) trait Answerer<T>: FnOnce(Job) -> Self::Future + Clone + Send + 'static {
    type Future: Future<Output = Result<T, Error>> + Send + 'static;
}

impl<T, W, F> Answerer<T> for W
where
    W: FnOnce(Job) -> F + Clone + Send + 'static,
    F: Future<Output = Result<T, Error>> + Send + 'static,
{
    type Future = F;
}

/// A result to come. Dropping it does not stop the work: [`Ticket::cancel`] does.
///
/// A solver with no threads does its work inside the calls that wait or poll.
pub struct Ticket<T> {
    mailbox: Arc<Mailbox<T>>,
    index: usize,
}

/// Where results are left for their tickets. The questions of a batch share one.
pub(crate) struct Mailbox<T> {
    pool: PoolHandle,
    /// A slot for each question. The list grows only when a slot is first used.
    slots: Mutex<SmallVec<[ResultSlot<T>; 1]>>,
    filled: Condvar,
    on_answer: OnAnswer,
}

struct ResultSlot<T> {
    /// The question's own task. It has none while it is in a batch.
    task: Option<TaskContext>,
    is_answered: bool,
    /// The result, until the ticket takes it.
    result: Option<Result<T, Error>>,
}

/// Owes a result to each of some slots. Dropping it cancels those that have none.
pub(super) struct ResultSender<T> {
    pub mailbox: Arc<Mailbox<T>>,
    pub indices: Range<usize>,
}

impl<T> Mailbox<T> {
    pub fn new(pool: PoolHandle, on_answer: OnAnswer) -> Arc<Mailbox<T>> {
        Arc::new(Mailbox { pool, slots: Mutex::default(), filled: Condvar::default(), on_answer })
    }

    pub fn ticket(self: &Arc<Self>, index: usize) -> Ticket<T> {
        Ticket { mailbox: self.clone(), index }
    }

    /// Leaves each result in the slot of its index, unless that has been answered already.
    pub(super) fn send(&self, results: impl IntoIterator<Item = (usize, Result<T, Error>)>) {
        let (mut slots, mut sent) = (self.slots.lock(), 0);
        for (index, result) in results {
            let slot = slot(&mut slots, index);
            if !std::mem::replace(&mut slot.is_answered, true) {
                slot.result = Some(result);
                sent += 1;
            }
        }
        drop(slots);
        self.filled.notify_all();
        self.on_answer.iter().for_each(|call| (0..sent).for_each(|_| call()));
    }
}

impl<T: Send + 'static> Mailbox<T> {
    /// The task that answers question `index` alone. Its clock starts when it does, and a panic costs
    /// only its result.
    pub fn task(self: &Arc<Self>, index: usize, job: Job, work: impl Answerer<T>) -> NewTask {
        let mut slots = self.slots.lock();
        let slot = slot(&mut slots, index);
        slot.task = Some(job.context.clone());
        if slot.is_answered {
            job.context.cancel();
        }
        let (context, sender) = (
            job.context.clone(),
            ResultSender { mailbox: self.clone(), indices: index..index + 1 },
        );
        let task = async move {
            let mut sender = sender;
            job.context.set_timeout(job.options.timeout);
            // The work is boxed only now, so that a question is small while it waits. It is dropped
            // before the result is sent, so that its memory is free by then.
            let result = contained(Box::pin(work(job)).as_mut()).await;
            sender.mailbox.send(sender.indices.next().map(|index| (index, result)));
        };
        (context, Box::pin(task))
    }
}

impl<T> Drop for ResultSender<T> {
    fn drop(&mut self) {
        if !self.indices.is_empty() {
            self.mailbox
                .send(self.indices.clone().map(|index| (index, Err(Reason::Cancelled.into()))));
        }
    }
}

fn slot<T>(slots: &mut SmallVec<[ResultSlot<T>; 1]>, index: usize) -> &mut ResultSlot<T> {
    slots.resize_with(slots.len().max(index + 1), || ResultSlot {
        task: None,
        is_answered: false,
        result: None,
    });
    &mut slots[index]
}

impl<T> Ticket<T> {
    /// Waits for the result.
    pub fn wait(self) -> Result<T, Error> {
        self.wait_for(Duration::MAX);
        self.mailbox.slots.lock()[self.index].result.take().expect("the wait has no limit")
    }

    /// Waits for up to `patience`, and says whether [`Ticket::wait`] would now return at once.
    pub fn wait_for(&self, patience: Duration) -> bool {
        self.is_done(&self.mailbox.slots.lock())
            || self.wait_until(Instant::now().checked_add(patience))
    }

    /// Whether [`Ticket::wait`] would return at once.
    pub fn is_ready(&self) -> bool {
        self.wait_for(Duration::ZERO)
    }

    /// Stops the work within about a millisecond. Unless it was finished, the result is a
    /// [`Limit`](super::Limit) that holds what had been proven or made, or a solution in hand.
    pub fn cancel(&self) {
        if self.task().is_none() {
            // A question that is still in its batch has nothing to report.
            self.mailbox.send([(self.index, Err(Reason::Cancelled.into()))]);
        }
        // The question may have left its batch just now, so its task is looked for again.
        self.task().inspect(TaskContext::cancel);
        self.start_now();
    }

    /// How far the work has got.
    pub fn progress(&self) -> Progress {
        self.task().map(|context| context.progress()).unwrap_or_default()
    }

    /// Starts the question's task ahead of its session's others.
    pub(crate) fn start_now(&self) {
        self.task().inspect(|context| self.mailbox.pool.start_now(context));
    }

    /// Whether the question is in a batch, and has no task of its own.
    #[cfg(feature = "cli")]
    pub(crate) fn is_in_batch(&self) -> bool {
        self.task().is_none()
    }

    fn task(&self) -> Option<TaskContext> {
        self.mailbox.slots.lock().get(self.index)?.task.clone()
    }

    fn is_done(&self, slots: &[ResultSlot<T>]) -> bool {
        slots.get(self.index).is_some_and(|slot| slot.is_answered)
    }

    fn wait_until(&self, limit: Option<Instant>) -> bool {
        let Mailbox { pool, slots, filled, .. } = &*self.mailbox;
        if !pool.drive(|| self.is_done(&slots.lock()), limit) {
            filled.wait_while_for(
                &mut slots.lock(),
                |slots| !self.is_done(slots),
                time_until(limit),
            );
        }
        self.is_done(&slots.lock())
    }
}
