//! Requests that take microseconds, answered together as one task.
//!
//! Each would otherwise cost more to queue, and to find its tables, than to answer. A chunk is queued
//! with its first request, and others join it until its turn comes, so none ever waits for company.

use std::{pin::pin, sync::Arc};

use super::{Reply, Request, Task, respond::respond};
use crate::{
    api::{Job, Options, Session, Ticket, contained},
    puzzle::Board,
    runtime::sync::Mutex,
};

/// So many take well under a turn.
const MOST: usize = 64;

/// Requests with one goal. Once they have been taken up, there are none.
pub(crate) struct Chunk {
    goal: Board,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Request {
    /// Its goal, if it can be in a chunk.
    pub(crate) fn tiny_goal(&self) -> Option<Board> {
        let (Task::Solve(puzzle) | Task::Hint(puzzle)) = &self.task else { return None };
        let is_plain =
            Options { timeout: None, at_most: None, ..self.options } == Options::default();
        (is_plain && puzzle.shape().is_tiny()).then(|| Some(puzzle.packed().ok()?.goal()))?
    }
}

impl Chunk {
    /// Queues a chunk for a request that has this [`Request::tiny_goal`].
    pub fn new(session: &Session, goal: Board, first: Request) -> (Chunk, Ticket<Vec<Reply>>) {
        let options = first.options;
        let chunk = Chunk { goal, requests: Arc::new(vec![first].into()) };
        let requests = chunk.requests.clone();
        let work = move |mut job: Job| async move {
            let requests = std::mem::take(&mut *requests.lock());
            // Without the tables, each request finds out why for itself.
            let tables = job.tables(goal, true, 0).await.ok();
            job.engine = tables.as_ref().map(|tables| job.engine_on(tables, goal));
            let mut replies = Vec::with_capacity(requests.len());
            for request in requests {
                job.restart(request.options);
                let reply = contained(pin!(respond(&mut job, &request))).await;
                replies.push(reply.unwrap_or_else(Reply::from).tagged(request.tag));
            }
            Ok(replies)
        };
        (chunk, session.spawn(options, work))
    }

    /// Adds a request, or gives it back.
    pub fn join(&self, request: Request) -> Option<Request> {
        let (fits, mut requests) = (request.tiny_goal() == Some(self.goal), self.requests.lock());
        if !fits || !(1..MOST).contains(&requests.len()) {
            return Some(request);
        }
        requests.push(request);
        None
    }
}
