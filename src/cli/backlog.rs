//! Standard output behind a queue of bounded size, which counts the answers that really get out.

use std::{
    collections::VecDeque,
    io::{self, ErrorKind},
    sync::Arc,
    thread,
    time::Duration,
};

use crate::{
    daemon::Log,
    runtime::sync::{Condvar, Mutex},
};

/// The most bytes that may wait for a slow reader: over 10,000 ordinary answers. Beyond this,
/// `Backlog::push` blocks.
pub(super) const BACKLOG_BYTES: usize = 4 << 20;
/// The bytes that a queued answer takes in addition to its text.
const OVERHEAD: usize = 48;
/// The longest write that a pipe takes whole or not at all. Answers are grouped up to this size, so
/// that stopping the daemon leaves none half written.
const ATOMIC_BYTES: usize = libc::PIPE_BUF;

/// A queue of answers, which a thread of its own writes to standard output.
#[derive(Clone, Default)]
pub(super) struct Backlog(Arc<(Mutex<BacklogState>, Condvar)>);

#[derive(Default)]
struct BacklogState {
    waiting: VecDeque<Box<[u8]>>,
    bytes: usize,
    /// How many answers have left the queue, delivered or not.
    finished: usize,
    /// How many answers were written, or were dropped because the reader closed the pipe.
    delivered: usize,
}

impl Backlog {
    pub fn start(log: Log) -> io::Result<Backlog> {
        let backlog = Backlog::default();
        let printing = backlog.clone();
        thread::Builder::new().name("stdout".into()).spawn(move || printing.print(&log))?;
        Ok(backlog)
    }

    /// Queues one answer, even an empty one. This blocks while the queue is full.
    pub fn push(&self, answer: &[u8]) {
        let (state, changed) = &*self.0;
        let bytes = answer.len() + OVERHEAD;
        let mut state = state.lock();
        changed
            .wait_while(&mut state, |state| state.bytes > 0 && state.bytes + bytes > BACKLOG_BYTES);
        state.waiting.push_back(answer.into());
        state.bytes += bytes;
        changed.notify_all();
    }

    /// Waits until `expected` answers in all have left the queue, or none has for `patience`.
    /// Returns how many were delivered.
    pub fn drain(&self, expected: usize, patience: Duration) -> usize {
        let (state, changed) = &*self.0;
        let mut state = state.lock();
        let mut before = None;
        while state.finished < expected && before != Some(state.finished) {
            before = Some(state.finished);
            changed.wait_while_for(&mut state, |state| before == Some(state.finished), patience);
        }
        state.delivered
    }

    fn print(&self, log: &Log) {
        let (state, changed) = &*self.0;
        let mut failure = None;
        loop {
            let answers = self.take_some();
            let text = answers.concat();
            let mut sent = 0;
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
                state.delivered += usize::from(is_delivered);
                state.finished += 1;
                state.bytes -= answer.len() + OVERHEAD;
                sent = sent.saturating_sub(answer.len());
            }
            changed.notify_all();
        }
    }

    /// Waits for an answer, and takes it with as many later answers as fit in one atomic write.
    fn take_some(&self) -> Vec<Box<[u8]>> {
        let (state, changed) = &*self.0;
        let mut state = state.lock();
        let mut length = 0;
        changed.wait_while(&mut state, |state| state.waiting.is_empty());
        let mut fits = |answer: &mut Box<[u8]>| {
            length += answer.len();
            length == answer.len() || length <= ATOMIC_BYTES
        };
        std::iter::from_fn(|| state.waiting.pop_front_if(&mut fits)).collect()
    }
}
