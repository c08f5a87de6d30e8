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
    backlog::{BACKLOG_BYTES, Backlog},
    input::Boards,
    line_memory::LineMemory,
    output::{DaemonOutput, Printer, Style},
    pipeline::{self, Service, WINDOW_BYTES},
};
use crate::{
    api::{Defaults, Session, Solver},
    daemon::{Log, Notifier},
    picture::counted,
};

/// After a stop, the unwritten answers are given up once standard output has taken none for this
/// long.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct StdinFeed {
    session: Arc<Session>,
    backlog: Backlog,
    /// How many boards have been read, and so how many answers are due.
    asked: Arc<AtomicUsize>,
    log: Log,
}

impl StdinFeed {
    /// The memory needed to answer standard input. The lines for watchers count several times over:
    /// their buffer grows by doubling, and one buffer fills while another is sent.
    pub const BYTES: usize = BACKLOG_BYTES + WINDOW_BYTES + 8 * Notifier::BROADCAST_BYTES;

    /// Starts answering, with no request allowed more than `timeout`.
    pub fn start(
        solver: Arc<Solver>,
        notifier: Arc<Notifier>,
        defaults: Defaults,
        timeout: Duration,
        json: bool,
        log: &Log,
    ) -> Result<StdinFeed, Failure> {
        let asked = Arc::new(AtomicUsize::new(0));
        let session = Arc::new(solver.session());
        let service = Service::Local(session.clone(), solver);
        let messages = Boards::of_daemon().messages(defaults, LineMemory::default())?;
        let (counter, server) = (asked.clone(), notifier.clone());
        let messages = messages.take_while(move |_| !server.is_stopping()).map(move |message| {
            counter.fetch_add(message.is_ok().into(), SeqCst);
            message.map(|message| message.within(timeout))
        });
        let backlog = Backlog::start(log.clone()).map_err(Failure::environment)?;
        let mut printer = Printer::new(Style::new(json), false);
        printer.daemon = Some(DaemonOutput {
            backlog: backlog.clone(),
            notifier: notifier.clone(),
            log: log.clone(),
        });
        let thread_log = log.clone();
        let answer = move || match pipeline::run(service, Box::new(messages), &mut printer) {
            Err(Failure { message: Some(message), .. }) => thread_log.line(message),
            _ if notifier.is_stopping() => {}
            _ => thread_log.line("standard input has ended"),
        };
        thread::Builder::new().name("stdin".into()).spawn(answer).map_err(Failure::environment)?;
        Ok(StdinFeed { session, backlog, asked, log: log.clone() })
    }

    /// Cancels unfinished searches, and waits for as long as standard output keeps taking the
    /// remaining answers. Fails if any is lost. Call this once the server has stopped.
    pub fn finish(self) -> Result<(), Failure> {
        self.session.cancel_all();
        let asked = self.asked.load(SeqCst);
        let delivered = self.backlog.drain(asked, PATIENCE);
        self.log.line(format_args!("read {} from standard input", counted(asked, "board")));
        match asked.saturating_sub(delivered) {
            0 => Ok(()),
            lost => Err(Failure::environment(format!(
                "{lost} of {} could not be written to standard output, and {} lost",
                counted(asked, "answer"),
                if lost == 1 { "is" } else { "are" }
            ))),
        }
    }
}
