//! Asking a session a request.

use super::{Reply, Request, Tag, Task, respond::respond};
use crate::{
    api::{Job, Session, Solver, Ticket},
    search::SearchMode,
};

/// A reply to come.
pub struct Pending {
    /// The work, which can be watched and cancelled.
    pub ticket: Ticket<Reply>,
    /// What the reply will echo.
    pub tag: Tag,
}

impl Pending {
    /// Waits for the reply.
    pub fn wait(self) -> Reply {
        self.ticket.wait().unwrap_or_else(Reply::from).tagged(self.tag)
    }
}

impl Session {
    /// Queues any request.
    pub fn submit(&self, mut request: Request) -> Pending {
        let result = self.result_room(request.result_bytes());
        let (options, tag) = (request.options, std::mem::take(&mut request.tag));
        let place = match &request.task {
            Task::Solve(puzzle) | Task::Hint(puzzle) => {
                self.lineup.join(puzzle, options, SearchMode::FirstSolution)
            }
            _ => None,
        };
        let work = move |mut job: Job| async move {
            (job.result, job.place) = (result, place);
            Ok(respond(&mut job, &request).await)
        };
        Pending { ticket: self.spawn(options, work), tag }
    }
}

impl Solver {
    /// Answers any request, as the command line and the daemon do.
    pub fn answer(&self, request: Request) -> Reply {
        let session = self.session();
        session.submit(request).wait()
    }
}
