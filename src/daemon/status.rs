//! The answer to `status`.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::protocol::{Answer, Status};

#[derive(Serialize, Deserialize)]
pub(crate) struct StatusReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Box<RawValue>>,
    pub status: Status,
    pub version: String,
    pub pid: u32,
    /// Seconds since the daemon started.
    pub uptime: f64,
    pub kernel: String,
    /// The name of the GPU, if the daemon has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpu: Option<String>,
    pub threads: usize,
    pub tables: TableStatus,
    pub memory: MemoryStatus,
    pub connections: usize,
    pub watchers: usize,
    pub queue: QueueStatus,
    pub totals: Totals,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct TableStatus {
    pub folder: String,
    /// The sets of tables that are in memory, with the 4x4 sets first.
    pub sets: Vec<SetStatus>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SetStatus {
    pub shape: String,
    pub name: String,
    pub stored: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MemoryStatus {
    pub limit: u64,
    pub charged: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct QueueStatus {
    pub running: usize,
    pub waiting: usize,
}

/// Counts since the daemon started.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub connections: u64,
    pub answers: u64,
    pub solved: u64,
    pub found: u64,
    pub unsolvable: u64,
    pub limits: u64,
    pub errors: u64,
    pub generated: u64,
}

impl Totals {
    pub fn count(&mut self, answer: &Answer) {
        let is = |status| u64::from(answer.status == status);
        self.answers += 1;
        self.solved += is(Status::Solved);
        self.found += is(Status::Found);
        self.unsolvable += is(Status::Unsolvable);
        self.limits += is(Status::Limit);
        self.errors += is(Status::Error);
        self.generated += answer.generated.unwrap_or(0);
    }
}
