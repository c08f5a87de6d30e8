//! Standard output behind a queue of bounded size, which counts the answers that really get out.

use std::{
    collections::VecDeque,
    io::{self, ErrorKind, Write},
    sync::Arc,
    thread,
    time::Duration,
};

use crate::{
    daemon::Log,
    runtime::sync::{Condvar, Mutex},
};

/// What may wait for a slow reader: over 10,000 ordinary answers. With more, a write blocks.
pub(super) const BACKLOG_BYTES: usize = 4 << 20;
/// What an answer takes beside its text.
const OVERHEAD: usize = 48;
/// A pipe takes this much whole or not at all, so no answer is left half written by a stop.
const ATOMIC_BYTES: usize = libc::PIPE_BUF;

/// Each write to it is one answer.
#[derive(Clone, Default)]
pub(super) struct Backlog(Arc<(Mutex<State>, Condvar)>);

#[derive(Default)]
struct State {
    waiting: VecDeque<Box<[u8]>>,
    bytes: usize,
    fates: Fates,
}

/// What has become of the answers that no longer wait.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Fates {
    /// Those that were written, or that came after the reader chose to leave.
    pub delivered: usize,
    /// Those that came after the output failed.
    pub failed: usize,
}

impl Backlog {
    pub fn start(log: Log) -> io::Result<Backlog> {
        let backlog = Backlog::default();
        let printing = backlog.clone();
        thread::Builder::new().name("stdout".into()).spawn(move || printing.print(&log))?;
        Ok(backlog)
    }

    /// The fates once they differ from `known`, or after `patience`.
    pub fn next_fates(&self, known: Fates, patience: Duration) -> Fates {
        let (state, changed) = &*self.0;
        let mut state = state.lock();
        changed.wait_while_for(&mut state, |state| state.fates == known, patience);
        state.fates
    }

    fn print(&self, log: &Log) {
        let ((state, changed), mut failure) = (&*self.0, None);
        loop {
            let answers = self.take_some();
            let (text, mut sent) = (answers.concat(), 0);
            while failure.is_none() && sent < text.len() {
                match rustix::io::retry_on_intr(|| rustix::io::write(io::stdout(), &text[sent..])) {
                    Ok(count) => sent += count,
                    Err(error) => {
                        log.line(format_args!("cannot write the answers: {error}"));
                        failure = Some(error.kind());
                    }
                }
            }
            let mut state = state.lock();
            for answer in &answers {
                let is_delivered = sent >= answer.len() || failure == Some(ErrorKind::BrokenPipe);
                *(if is_delivered {
                    &mut state.fates.delivered
                } else {
                    &mut state.fates.failed
                }) += 1;
                (sent, state.bytes) =
                    (sent.saturating_sub(answer.len()), state.bytes - answer.len() - OVERHEAD);
            }
            changed.notify_all();
        }
    }

    /// Waits for an answer, and takes those that fit with it in one write.
    fn take_some(&self) -> Vec<Box<[u8]>> {
        let (state, changed) = &*self.0;
        let (mut state, mut length) = (state.lock(), 0);
        changed.wait_while(&mut state, |state| state.waiting.is_empty());
        let mut fits = |answer: &mut Box<[u8]>| {
            length += answer.len();
            length == answer.len() || length <= ATOMIC_BYTES
        };
        std::iter::from_fn(|| state.waiting.pop_front_if(&mut fits)).collect()
    }
}

impl Write for Backlog {
    fn write(&mut self, answer: &[u8]) -> io::Result<usize> {
        let ((state, changed), bytes) = (&*self.0, answer.len() + OVERHEAD);
        let mut state = state.lock();
        changed
            .wait_while(&mut state, |state| state.bytes > 0 && state.bytes + bytes > BACKLOG_BYTES);
        state.waiting.push_back(answer.into());
        state.bytes += bytes;
        changed.notify_all();
        Ok(answer.len())
    }

    /// An empty answer counts too.
    fn write_all(&mut self, answer: &[u8]) -> io::Result<()> {
        self.write(answer).map(drop)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
