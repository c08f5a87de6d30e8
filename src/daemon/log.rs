//! A log on standard error that never makes its caller wait.

use std::{
    io::{self, Write},
    time::{Duration, Instant, SystemTime},
};

use crossbeam::channel::{Sender, bounded};

use crate::text::printable;

/// How long the end of the program waits for a slow reader.
const LAST_WORDS: Duration = Duration::from_millis(500);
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
        let time = humantime::format_rfc3339_seconds(SystemTime::now());
        let line = format!("{time} {}\n", printable(message));
        let _ = self.0.try_send(Note::Line(line));
    }

    /// Gives the lines so far, and a last one, a moment to be written.
    pub fn finish(&self, last: Option<String>) {
        let ((done, flushed), limit) = (bounded(0), Instant::now() + LAST_WORDS);
        let mut notes = last.map(Note::Line).into_iter().chain([Note::Flushed(done)]);
        if notes.all(|note| self.0.send_deadline(note, limit).is_ok()) {
            let _ = flushed.recv_deadline(limit);
        }
    }
}
