//! A comparison: one board, measured with each algorithm and each heuristic.

use std::{collections::VecDeque, task::Poll, time::Duration};

use super::{Answer, Pending, Request, Status, Task};
use crate::{
    api::{Algorithm, Heuristic, Options, Progress, Session},
    text::{ErrorCode, InputError},
};

/// The rows of a comparison. The rows run one at a time, so that each has the machine and the
/// memory to itself.
pub struct Comparison {
    waiting: VecDeque<Request>,
    running: Option<Pending>,
}

impl Comparison {
    /// The time allowed for each row, unless the request has a timeout of its own.
    pub const TIMEOUT: Duration = Duration::from_secs(2);

    /// A row for each of `algorithms` with each of `heuristics`, on the board that `request` asks to
    /// have solved. An empty list means all of them.
    pub fn new(
        request: &Request,
        algorithms: &[Algorithm],
        heuristics: &[Heuristic],
    ) -> Result<Comparison, InputError> {
        let Task::Solve(puzzle) = &request.task else {
            return Err(ErrorCode::BadRequest.error("compare takes only boards"));
        };
        let timeout = request.options.timeout.or(Some(Comparison::TIMEOUT));
        let mut waiting = VecDeque::new();
        for &algorithm in if algorithms.is_empty() { &Algorithm::ALL } else { algorithms } {
            for &heuristic in if heuristics.is_empty() { &Heuristic::ALL } else { heuristics } {
                let options = Options { algorithm, heuristic, timeout, ..request.options };
                waiting.push_back(Request {
                    task: Task::Measure(puzzle.clone()),
                    options,
                    ..request.clone()
                });
            }
        }
        Ok(Comparison { waiting, running: None })
    }

    /// The next row, or `None` at the end, if either comes within `patience`. A row that refuses
    /// the board is the last, since every other row would refuse it too.
    pub fn next_within(&mut self, session: &Session, patience: Duration) -> Poll<Option<Answer>> {
        if self.running.is_none() {
            let Some(request) = self.waiting.pop_front() else { return Poll::Ready(None) };
            self.running = Some(session.submit(request));
        }
        let Some(finished) = self.running.take_if(|it| it.ticket.wait_for(patience)) else {
            return Poll::Pending;
        };
        let row = finished.wait();
        if row.status == Status::Unsolvable
            || row.code.is_some_and(|code| code != ErrorCode::Tables)
        {
            self.waiting.clear();
        }
        Poll::Ready(Some(row))
    }

    /// How far the row that is running has got.
    pub fn progress(&self) -> Option<Progress> {
        self.running.as_ref().map(|it| it.ticket.progress())
    }
}
