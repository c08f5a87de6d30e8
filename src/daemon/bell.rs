//! How other threads get the server's attention.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crossbeam::queue::SegQueue;
use mio::{Token, Waker};

use super::status::Totals;
use crate::{
    protocol::Answer,
    runtime::sync::{Condvar, Mutex},
};

pub(crate) struct Bell {
    waker: Waker,
    /// Connections with an answer ready.
    pub(super) answered: SegQueue<Token>,
    news: Mutex<News>,
    news_taken: Condvar,
    stopping: AtomicBool,
    grace_ended: AtomicBool,
}

/// Answers to the daemon's own standard input, which the server has yet to count and pass on.
#[derive(Default)]
pub(super) struct News {
    pub lines: Vec<u8>,
    pub totals: Totals,
}

impl Bell {
    /// No more is added to the news while it is this long.
    pub const NEWS_BYTES: usize = 64 << 10;

    pub(super) fn new(waker: Waker) -> Bell {
        let (answered, news, news_taken, stopping, grace_ended) = Default::default();
        Bell { waker, answered, news, news_taken, stopping, grace_ended }
    }

    /// Passes an answer to every watcher. This waits for the server, but never for a watcher.
    pub fn broadcast(&self, answer: &Answer) {
        let mut news = self.news.lock();
        let is_full =
            |news: &mut News| news.lines.len() >= Bell::NEWS_BYTES && !self.grace_is_over();
        self.news_taken.wait_while(&mut news, is_full);
        if !self.grace_is_over() {
            if news.lines.is_empty() {
                self.ring();
            }
            news.totals.count(answer);
            answer.write_line(&mut news.lines);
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
    pub(super) fn grace_is_over(&self) -> bool {
        self.grace_ended.load(SeqCst)
    }

    pub(super) fn end_grace(&self) {
        self.grace_ended.store(true, SeqCst);
    }

    pub(super) fn take_news(&self) -> News {
        let news = std::mem::take(&mut *self.news.lock());
        self.news_taken.notify_all();
        news
    }

    pub(super) fn ring(&self) {
        let _ = self.waker.wake();
    }
}
