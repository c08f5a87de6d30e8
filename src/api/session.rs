//! A stream of requests from one client.

use std::{
    sync::{Arc, atomic::AtomicUsize},
    time::Duration,
};

use crossbeam::channel::{Receiver, Sender, TryRecvError, bounded};

use super::{
    Answer, Error, Options, Request, Tag,
    job::{Job, Resources},
};
use crate::runtime::{Client, Pool};

/// One client of a solver. Its requests run on all threads, taking turns with other sessions'.
/// Dropping it cancels those that are unfinished.
pub struct Session {
    resources: Arc<Resources>,
    client: Client,
    large_searches: Arc<AtomicUsize>,
    on_answer: Option<Arc<dyn Fn() + Send + Sync>>,
    // Keeps the threads going for as long as there is a session.
    _pool: Arc<Pool>,
}

/// An answer to come.
pub struct Ticket {
    result: Receiver<Answer>,
    tag: Tag,
}

/// Where a task leaves its result. It calls back even if the task panics.
struct Outbox<T> {
    sender: Option<Sender<T>>,
    on_answer: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl<T> Drop for Outbox<T> {
    fn drop(&mut self) {
        self.sender = None;
        self.on_answer.iter().for_each(|call| call());
    }
}

impl Session {
    pub(super) fn new(resources: Arc<Resources>, pool: Arc<Pool>) -> Session {
        Session {
            resources,
            client: pool.client(),
            large_searches: Arc::default(),
            on_answer: None,
            _pool: pool,
        }
    }

    /// Has `call` called whenever a ticket becomes ready. It runs on a search thread, so it must
    /// not block.
    pub fn on_answer(self, call: impl Fn() + Send + Sync + 'static) -> Session {
        Session { on_answer: Some(Arc::new(call)), ..self }
    }

    /// Queues a request. The caller decides how many to have in flight.
    pub fn submit(&self, Request { task, options, notation, tag }: Request) -> Ticket {
        Ticket {
            result: self.spawn(options, move |job| async move { job.answer(task, notation).await }),
            tag,
        }
    }

    pub(super) fn spawn<T, F>(
        &self,
        options: Options,
        work: impl FnOnce(Job) -> F + Send + 'static,
    ) -> Receiver<T>
    where
        T: Send + 'static,
        F: Future<Output = T> + Send + 'static,
    {
        let (sender, receiver) = bounded(1);
        let outbox = Outbox { sender: Some(sender), on_answer: self.on_answer.clone() };
        let (resources, large_searches) = (self.resources.clone(), self.large_searches.clone());
        self.client.spawn(|turn| async move {
            // Boxed only now, so that a request is small while it waits.
            let result = Box::pin(work(Job { resources, turn, options, large_searches })).await;
            let _ = outbox.sender.as_ref().map(|sender| sender.send(result));
            drop(outbox);
        });
        receiver
    }
}

impl Ticket {
    /// A ticket for an answer that is already known.
    pub fn ready(answer: Answer, tag: Tag) -> Ticket {
        let (sender, result) = bounded(1);
        let _ = sender.send(answer);
        Ticket { result, tag }
    }

    /// Waits for the answer.
    pub fn wait(self) -> Answer {
        self.result.recv().unwrap_or_else(|_| Error::Internal.into()).tagged(self.tag)
    }

    /// The answer if it is ready, or else the ticket back.
    pub fn poll(self) -> Result<Answer, Ticket> {
        match self.result.try_recv() {
            Ok(answer) => Ok(answer.tagged(self.tag)),
            Err(TryRecvError::Empty) => Err(self),
            Err(TryRecvError::Disconnected) => Ok(self.wait()),
        }
    }

    /// The answer if it is ready within `patience`, or else the ticket back.
    pub fn wait_for(self, patience: Duration) -> Result<Answer, Ticket> {
        match self.result.recv_timeout(patience) {
            Ok(answer) => Ok(answer.tagged(self.tag)),
            Err(_) => self.poll(),
        }
    }

    /// The answer if it is ready, or else `instead`.
    pub fn or(self, instead: impl FnOnce() -> Answer) -> Answer {
        self.poll().unwrap_or_else(|ticket| instead().tagged(ticket.tag))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{Config, Solver, Status, Task};

    #[test]
    fn a_panic_costs_only_its_own_request() {
        let solver = Solver::new(Config { threads: 1, ..Config::default() }).unwrap();
        let (ring, rung) = bounded(2);
        let session = solver.session().on_answer(move || ring.send(()).unwrap());
        let result = session.spawn(Options::default(), |_| async { panic!("on purpose") });
        let doomed = Ticket { result, tag: Tag { id: None, line: Some(3) } };
        let board: crate::Board = "123405786".parse().unwrap();
        let next = session.submit(Request::new(Task::Solve(board.into())));
        let failed = doomed.wait();
        assert_eq!(
            (failed.status, failed.code.as_deref(), failed.line),
            (Status::Error, Some("internal"), Some(3))
        );
        assert_eq!(next.wait().length, Some(2));
        assert_eq!(rung.iter().take(2).count(), 2);
    }
}
