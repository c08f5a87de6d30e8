//! Submitting a request to a session, and waiting for its answer.

use super::{Answer, Request, Tag, Task, respond::respond};
use crate::{
    api::{Session, Solver, Ticket},
    solver::{Job, batch_puzzle},
};

/// A request that has been submitted, and whose answer can be waited for.
pub struct Pending {
    /// The ticket of the request's work, through which it can be watched or cancelled.
    pub ticket: Ticket<Box<Answer>>,
    /// The request's tag, which the answer will echo.
    pub tag: Tag,
}

impl Pending {
    /// Waits for the answer.
    pub fn wait(self) -> Answer {
        self.ticket.wait().map_or_else(Answer::from, |answer| *answer).tagged(self.tag)
    }
}

impl Session {
    /// Queues `request`, whatever its task, and returns at once.
    pub fn submit(&self, mut request: Request) -> Pending {
        let options = request.options;
        let tag = std::mem::take(&mut request.tag);
        let batched = match &request.task {
            Task::Solve(puzzle) | Task::Hint(puzzle) | Task::Estimate(puzzle) => {
                batch_puzzle(puzzle, &options)
            }
            _ => None,
        };
        let result_bytes = request.result_bytes();
        let work = move |job: Job| async move { Ok(respond(&job, &request).await) };
        Pending { ticket: self.queue(options, result_bytes, batched, work), tag }
    }
}

impl Solver {
    /// Answers `request`, whatever its task, as the command line and the daemon do.
    pub fn answer(&self, request: Request) -> Answer {
        self.session().submit(request).wait()
    }
}
