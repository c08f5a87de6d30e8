//! The daemon's own standard input, whose answers go to every watcher and to standard output.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crossbeam::channel::{Sender, bounded};

use super::{
    Failure,
    input::Boards,
    output::Printer,
    pipeline::{self, Backend, Sink},
};
use crate::{
    api::{Answer, Defaults, Error, Message, Reason, Solver, Ticket},
    daemon::{Bell, Log, stopping},
};

/// Answers that may wait for a slow standard output, and what each is charged. With more, the
/// input is no longer read, so that none is lost.
const BACKLOG: usize = 10_000;
const ANSWER_BYTES: usize = 1 << 10;
/// How often a waiting answer looks to see whether the daemon has stopped.
const GLANCE: Duration = Duration::from_millis(20);

pub(super) struct Feed {
    printing: JoinHandle<()>,
}

impl Feed {
    /// Starts answering, with no request allowed more than `timeout`.
    pub fn start(
        solver: Arc<Solver>,
        bell: Arc<Bell>,
        defaults: Defaults,
        timeout: Duration,
        json: bool,
        log: &Log,
    ) -> Result<Feed, Failure> {
        let lease =
            solver.budget().wait_for(BACKLOG * ANSWER_BYTES).ok_or(Error::from(Reason::Memory))?;
        let limit = move |message| match message {
            Message::Request(request) => Message::Request(request.within(timeout)),
            other => other,
        };
        let messages =
            Box::new(Boards::default().messages(defaults)?.map(move |message| message.map(limit)));
        let ((to_print, answers), log, reasons) =
            (bounded::<Box<Answer>>(BACKLOG), log.clone(), log.clone());
        let answer = move || {
            let outcome =
                pipeline::run(Backend::Local(solver), messages, &mut Relay { bell, to_print });
            log.line(
                outcome
                    .err()
                    .and_then(Failure::into_message)
                    .unwrap_or("standard input has ended".into()),
            );
        };
        let print = move || {
            let (mut printer, _lease) =
                (Printer::new(json).complaining_to(move |reason| reasons.line(reason)), lease);
            // If standard output is closed, the watchers go on without it.
            let _ = answers.iter().try_for_each(|answer| {
                printer.answer(*answer)?;
                if answers.is_empty() { printer.idle() } else { Ok(()) }
            });
        };
        let named = |name: &str| thread::Builder::new().name(name.into());
        named("stdin").spawn(answer).map_err(Failure::environment)?;
        Ok(Feed { printing: named("stdout").spawn(print).map_err(Failure::environment)? })
    }

    /// Gives the last answers a moment to be printed. Either end may be blocked for good.
    pub fn finish(&self) {
        let began = Instant::now();
        while !self.printing.is_finished() && began.elapsed() < 15 * GLANCE {
            thread::sleep(GLANCE / 4);
        }
    }
}

struct Relay {
    bell: Arc<Bell>,
    to_print: Sender<Box<Answer>>,
}

impl Sink for Relay {
    fn answer(&mut self, answer: Answer) -> Result<(), Failure> {
        self.bell.broadcast(answer.clone());
        let _ = self.to_print.send(Box::new(answer));
        Ok(())
    }

    fn idle(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    fn wait(&mut self, mut ticket: Ticket) -> Answer {
        while !self.bell.grace_is_over() {
            match ticket.wait_for(GLANCE) {
                Ok(answer) => return answer,
                Err(still) => ticket = still,
            }
        }
        ticket.or(stopping)
    }
}
