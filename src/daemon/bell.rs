//! How other threads get the server's attention.

use std::{
    sync::atomic::{AtomicBool, Ordering::SeqCst},
    time::Duration,
};

use crossbeam::{
    channel::{Receiver, Sender, bounded},
    queue::SegQueue,
};
use mio::{Token, Waker};

use crate::api::Answer;

/// Answers that may wait to be passed on to watchers.
const BROADCASTS: usize = 256;

pub(crate) struct Bell {
    waker: Waker,
    /// Connections with an answer ready.
    pub(super) answered: SegQueue<Token>,
    pub(super) broadcasts: (Sender<Answer>, Receiver<Answer>),
    stopping: AtomicBool,
    pub(super) grace_ended: AtomicBool,
}

impl Bell {
    pub(super) fn new(waker: Waker) -> Bell {
        Bell {
            waker,
            answered: SegQueue::new(),
            broadcasts: bounded(BROADCASTS),
            stopping: false.into(),
            grace_ended: false.into(),
        }
    }

    /// Passes an answer to every watcher. This waits for the server, but never for a watcher.
    pub fn broadcast(&self, mut answer: Answer) {
        while !self.grace_is_over() {
            let Err(full) = self.broadcasts.0.send_timeout(answer, Duration::from_millis(20))
            else {
                return self.ring();
            };
            answer = full.into_inner();
        }
    }

    /// Asks the server to stop.
    pub fn stop(&self) {
        self.stopping.store(true, SeqCst);
        self.ring();
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(SeqCst)
    }

    /// Whether a stopping server has given up on what is unfinished.
    pub fn grace_is_over(&self) -> bool {
        self.grace_ended.load(SeqCst)
    }

    pub(super) fn ring(&self) {
        let _ = self.waker.wake();
    }
}
