//! A log on standard error that never makes its caller wait.

use std::{
    io::{self, Write},
    time::{Duration, SystemTime},
};

use crossbeam::channel::{Sender, bounded};

/// Lines that may wait for a slow reader. More are dropped.
const BACKLOG: usize = 256;

enum Note {
    Line(String),
    Flushed(Sender<()>),
}

#[derive(Clone)]
pub(crate) struct Log(Sender<Note>);

impl Log {
    pub fn start() -> io::Result<Log> {
        let (sender, notes) = bounded(BACKLOG);
        std::thread::Builder::new().name("log".into()).spawn(move || {
            for note in notes {
                match note {
                    Note::Line(line) => drop(io::stderr().write_all(line.as_bytes())),
                    Note::Flushed(done) => drop(done),
                }
            }
        })?;
        Ok(Log(sender))
    }

    pub fn line(&self, message: impl std::fmt::Display) {
        let line = format!("{} {message}\n", humantime::format_rfc3339_seconds(SystemTime::now()));
        let _ = self.0.try_send(Note::Line(line));
    }

    /// Gives the lines so far a moment to be written.
    pub fn flush(&self) {
        let (done, flushed) = bounded(0);
        if self.0.try_send(Note::Flushed(done)).is_ok() {
            let _ = flushed.recv_timeout(Duration::from_millis(100));
        }
    }
}
