//! A log on standard error that never makes its caller wait.

use std::{
    io::{self, Write},
    time::{Duration, Instant, SystemTime},
};

use crossbeam::channel::{Sender, bounded};

use crate::text::printable;

/// How long the exiting program waits for the last lines to be written.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(500);
/// The most lines that may wait for a slow reader. Further lines are dropped.
const BACKLOG: usize = 256;

/// A line to write, and perhaps a sender that is dropped once the line has been written.
type LogEntry = (String, Option<Sender<()>>);

#[derive(Clone)]
pub(crate) struct Log(Sender<LogEntry>);

impl Log {
    pub fn start() -> io::Result<Log> {
        let (sender, entries) = bounded::<LogEntry>(BACKLOG);
        std::thread::Builder::new().name("log".into()).spawn(move || {
            for (line, _written) in entries {
                let _ = io::stderr().write_all(line.as_bytes());
            }
        })?;
        Ok(Log(sender))
    }

    pub fn line(&self, message: impl std::fmt::Display) {
        let time = humantime::format_rfc3339_seconds(SystemTime::now());
        let line = format!("{time} {}\n", printable(message));
        let _ = self.0.try_send((line, None));
    }

    /// Logs `last`, if it is given, and waits up to [`FLUSH_TIMEOUT`] for every line to be written.
    pub fn finish(&self, last: Option<String>) {
        let (written, wait) = bounded(0);
        let deadline = Instant::now() + FLUSH_TIMEOUT;
        if self.0.send_deadline((last.unwrap_or_default(), Some(written)), deadline).is_ok() {
            let _ = wait.recv_deadline(deadline);
        }
    }
}
