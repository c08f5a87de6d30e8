//! How other threads wake the server's event loop, and what they share with it.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crossbeam::queue::SegQueue;
use mio::{Token, Waker};

use super::status::Totals;
use crate::{
    protocol::Answer,
    runtime::sync::{Condvar, Mutex},
};

pub(crate) struct Notifier {
    waker: Waker,
    /// The connections to serve again, because an answer is ready or memory has been freed.
    pub(super) answered: SegQueue<Token>,
    /// The counts that `status` reports, which include the answers to the daemon's standard input.
    pub(super) totals: Mutex<Totals>,
    /// Answers to the daemon's standard input, as lines that the server has yet to pass to watchers.
    broadcasts: Mutex<Vec<u8>>,
    broadcasts_taken: Condvar,
    stopping: AtomicBool,
    grace_ended: AtomicBool,
}

impl Notifier {
    /// `broadcast` blocks while this many bytes wait for the server to take them.
    pub const BROADCAST_BYTES: usize = 64 << 10;

    pub(super) fn new(waker: Waker) -> Notifier {
        Notifier {
            waker,
            answered: SegQueue::new(),
            totals: Mutex::default(),
            broadcasts: Mutex::default(),
            broadcasts_taken: Condvar::default(),
            stopping: false.into(),
            grace_ended: false.into(),
        }
    }

    /// Counts `answer` and passes it to every watcher. This may wait for the server, but never for
    /// a watcher.
    pub fn broadcast(&self, answer: &Answer) {
        let mut broadcasts = self.broadcasts.lock();
        let is_full = |broadcasts: &mut Vec<u8>| {
            broadcasts.len() >= Notifier::BROADCAST_BYTES && !self.grace_is_over()
        };
        self.broadcasts_taken.wait_while(&mut broadcasts, is_full);
        if !self.grace_is_over() {
            if broadcasts.is_empty() {
                self.wake();
            }
            self.totals.lock().count(answer);
            answer.write_line(&mut broadcasts);
        }
    }

    /// Asks the server to stop.
    pub fn stop(&self) {
        self.stopping.store(true, SeqCst);
        self.wake();
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(SeqCst)
    }

    /// Whether a stopping server has given up on its unfinished requests.
    pub(super) fn grace_is_over(&self) -> bool {
        self.grace_ended.load(SeqCst)
    }

    pub(super) fn end_grace(&self) {
        self.grace_ended.store(true, SeqCst);
    }

    pub(super) fn take_broadcasts(&self) -> Vec<u8> {
        let broadcasts = std::mem::take(&mut *self.broadcasts.lock());
        self.broadcasts_taken.notify_all();
        broadcasts
    }

    pub(super) fn wake(&self) {
        let _ = self.waker.wake();
    }
}
