//! What connections share.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    Bell, Log, Report,
    status::{Memory, Queue, TableStatus, Totals},
};
use crate::{
    api::{Defaults, Solver},
    protocol::{Answer, Message, Status, Tag},
    runtime::{Budget, Lease, Purpose},
    text::ErrorCode,
};

pub(super) struct Context {
    pub solver: Arc<Solver>,
    pub bell: Arc<Bell>,
    pub log: Log,
    /// The part of the clients' share that buffers may take.
    pub buffers: Arc<Budget>,
    pub totals: Totals,
    pub connections: usize,
    pub watchers: usize,
    /// No request may take longer.
    pub timeout: Duration,
    pub began: Instant,
}

/// Memory for a connection's buffers, counted in their part and in the whole.
pub(super) struct Buffers {
    _leases: [Lease; 2],
}

impl Context {
    /// Reads a request, and holds it to the daemon's time limit.
    pub fn read(&self, line: &str) -> Message {
        Message::from_line(line, &Defaults::default()).within(self.timeout)
    }

    pub fn buffers(&self, bytes: usize) -> Option<Buffers> {
        let lease = |budget: &Arc<Budget>| budget.lease(Purpose::Client, bytes).ok();
        Some(Buffers { _leases: [lease(&self.buffers)?, lease(self.solver.budget())?] })
    }

    /// Appends the answer to `status`.
    pub fn report(&self, tag: Tag, output: &mut Vec<u8>) {
        let usage = self.solver.usage();
        let report = Report {
            id: tag.id,
            status: Status::Ok,
            version: env!("CARGO_PKG_VERSION").into(),
            pid: std::process::id(),
            uptime: self.began.elapsed().as_millis() as f64 / 1e3,
            kernel: usage.kernel.to_string(),
            threads: usage.threads,
            tables: TableStatus::new(self.solver.store().folder(), usage.tables),
            memory: Memory { limit: usage.memory_limit, charged: usage.memory_charged },
            connections: self.connections,
            watchers: self.watchers,
            queue: Queue { running: usage.running, waiting: usage.waiting },
            totals: self.totals,
        };
        serde_json::to_writer(&mut *output, &report).expect("plain data can be written to memory");
        output.push(b'\n');
    }
}

/// The answer to whatever a stopping daemon will not get to.
pub(crate) fn stopping() -> Answer {
    Answer::error(ErrorCode::Stopping, "the daemon is stopping")
}

pub(super) fn busy(why: &str) -> Answer {
    Answer::error(ErrorCode::Busy, format!("{why}; try again later"))
}
