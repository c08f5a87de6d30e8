//! The answer to `status`.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::api::{Answer, Status};

#[derive(Serialize, Deserialize)]
pub(crate) struct Report {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Box<RawValue>>,
    pub status: Status,
    pub version: String,
    pub pid: u32,
    /// In seconds.
    pub uptime: f64,
    pub kernel: String,
    pub threads: usize,
    pub tables: Tables,
    pub memory: Memory,
    pub connections: usize,
    pub watchers: usize,
    pub queue: Queue,
    pub totals: Totals,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tables {
    pub folder: String,
    pub shapes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Memory {
    pub limit: u64,
    pub charged: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Queue {
    pub running: usize,
    pub waiting: usize,
}

/// Counts since the daemon started.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub connections: u64,
    pub answers: u64,
    pub solved: u64,
    pub unsolvable: u64,
    pub limits: u64,
    pub errors: u64,
    pub generated: u64,
}

impl Totals {
    pub fn count(&mut self, answer: &Answer) {
        self.answers += 1;
        self.solved += u64::from(answer.status == Status::Solved);
        self.unsolvable += u64::from(answer.status == Status::Unsolvable);
        self.limits += u64::from(answer.status == Status::Limit);
        self.errors += u64::from(answer.status == Status::Error);
        self.generated += answer.generated.unwrap_or(0);
    }
}
