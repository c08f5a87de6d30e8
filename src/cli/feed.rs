//! The daemon's own standard input, whose answers go to every watcher and to standard output.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use super::{
    Failure,
    backlog::{BACKLOG_BYTES, Backlog, Fates},
    input::Boards,
    line_room::LineRoom,
    output::Printer,
    pipeline::{self, Service, Sink, WINDOW_BYTES},
};
use crate::{
    api::{Defaults, Reason, Session, Solver},
    daemon::{Bell, Log, stopping},
    flags,
    picture::counted,
    protocol::{Answer, Status},
};

/// After a stop, the answers that are left are lost once none has been taken for this long.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Feed {
    session: Arc<Session>,
    backlog: Backlog,
    /// How many boards have been read. Each is owed one answer.
    asked: Arc<AtomicUsize>,
    log: Log,
}

impl Feed {
    /// The memory that a feed takes. The news is in a buffer that doubles, and is being sent too.
    pub const BYTES: usize = BACKLOG_BYTES + WINDOW_BYTES + 8 * Bell::NEWS_BYTES;

    /// Starts answering, with no request allowed more than `timeout`.
    pub fn start(
        solver: Arc<Solver>,
        bell: Arc<Bell>,
        defaults: Defaults,
        timeout: Duration,
        json: bool,
        log: &Log,
    ) -> Result<Feed, Failure> {
        let (asked, session) = (Arc::new(AtomicUsize::new(0)), Arc::new(solver.session()));
        let (counter, gate) = (asked.clone(), bell.clone());
        let messages = Boards::of_daemon()
            .messages(defaults, LineRoom::default())?
            .take_while(move |_| !gate.is_stopping());
        let messages = messages.map(move |message| {
            counter.fetch_add(message.is_ok().into(), SeqCst);
            message.map(|message| message.within(timeout))
        });
        let backlog = Backlog::start(log.clone()).map_err(Failure::environment)?;
        let (service, reasons, ending) =
            (Service::Local(session.clone(), solver), log.clone(), log.clone());
        let printer =
            Printer::new(json).diverted(backlog.clone(), move |reason| reasons.line(reason));
        let answer = move || {
            let mut relay = Relay { bell, printer };
            match pipeline::run(service, Box::new(messages), &mut relay) {
                Err(Failure { message: Some(message), .. }) => ending.line(message),
                _ if relay.bell.is_stopping() => {}
                _ => ending.line("standard input has ended"),
            }
        };
        thread::Builder::new().name("stdin".into()).spawn(answer).map_err(Failure::environment)?;
        Ok(Feed { session, backlog, asked, log: log.clone() })
    }

    /// Once the server has stopped, writes what is left for as long as the output takes it.
    pub fn finish(self) -> Result<(), Failure> {
        self.session.cancel_all();
        let (mut fates, asked) = (Fates::default(), self.asked.load(SeqCst));
        while fates.delivered + fates.failed < asked {
            let known = fates;
            fates = self.backlog.next_fates(known, PATIENCE);
            if fates == known {
                break;
            }
        }
        self.log.line(format_args!("read {} from standard input", counted(asked, "board")));
        match asked.saturating_sub(fates.delivered) {
            0 => Ok(()),
            lost => Err(Failure::environment(format!(
                "{lost} of {} could not be written to standard output, and {} lost",
                counted(asked, "answer"),
                if lost == 1 { "is" } else { "are" }
            ))),
        }
    }
}

struct Relay {
    bell: Arc<Bell>,
    printer: Printer,
}

impl Sink for Relay {
    fn answer(&mut self, mut answer: Answer) -> Result<(), Failure> {
        if answer.status == Status::Limit && answer.reason == Some(Reason::Cancelled) {
            answer = Answer { id: answer.id, line: answer.line, ..stopping() };
        }
        answer.reword_remedy(flags::words);
        self.bell.broadcast(&answer);
        self.printer.answer(answer)
    }

    fn idle(&mut self) -> Result<(), Failure> {
        Ok(())
    }
}
