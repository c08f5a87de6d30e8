//! The server's state that all connections share.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    Log, Notifier, StatusReport,
    status::{MemoryStatus, QueueStatus, SetStatus, TableStatus},
};
use crate::{
    api::Solver,
    protocol::{Answer, Status, Tag},
    puzzle::Shape,
    runtime::{Budget, Lease, Purpose},
    text::ErrorCode,
};

pub(super) struct ServerState {
    pub solver: Arc<Solver>,
    pub notifier: Arc<Notifier>,
    pub log: Log,
    /// The budget for connections' buffers, which is part of the clients' share of memory.
    pub buffers: Arc<Budget>,
    pub connections: usize,
    pub watchers: usize,
    /// The longest time that any request may take.
    pub timeout: Duration,
    pub began: Instant,
}

/// MemoryStatus for a connection's buffers: a lease on the budget for buffers, and one on the solver's.
pub(super) type Buffers = [Lease; 2];

impl ServerState {
    pub fn buffers(&self, bytes: usize) -> Option<Buffers> {
        let lease = |budget: &Arc<Budget>| budget.lease(Purpose::Client, bytes).ok();
        Some([lease(&self.buffers)?, lease(self.solver.budget())?])
    }

    /// Appends to `output` the answer to the `status` request that has `tag`.
    pub fn report(&self, tag: Tag, output: &mut Vec<u8>) {
        let mut usage = self.solver.usage();
        usage.tables.sort_by_key(|set| set.shape != Shape::FIFTEEN);
        let sets = usage.tables.iter().map(|set| SetStatus {
            shape: set.shape.to_string(),
            name: set.name.into(),
            stored: set.is_stored,
        });
        let folder = self.solver.store().folder().display().to_string();
        let report = StatusReport {
            id: tag.id,
            status: Status::Ok,
            version: env!("CARGO_PKG_VERSION").into(),
            pid: std::process::id(),
            uptime: self.began.elapsed().as_millis() as f64 / 1e3,
            kernel: usage.kernel.to_string(),
            gpu: usage.gpu,
            threads: usage.threads,
            tables: TableStatus { folder, sets: sets.collect() },
            memory: MemoryStatus { limit: usage.memory_limit, charged: usage.memory_charged },
            connections: self.connections,
            watchers: self.watchers,
            queue: QueueStatus { running: usage.running, waiting: usage.waiting },
            totals: *self.notifier.totals.lock(),
        };
        serde_json::to_writer(&mut *output, &report).expect("plain data can be written to memory");
        output.push(b'\n');
    }
}

/// The answer to a request that the daemon will not finish, because it is stopping.
pub(crate) fn stopping() -> Answer {
    Answer::error(ErrorCode::Stopping, "the daemon is stopping")
}

pub(super) fn busy(why: &str) -> Answer {
    Answer::error(ErrorCode::Busy, format!("{why}; try again later"))
}
