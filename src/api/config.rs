//! The settings that are fixed when a solver is made.

use std::{path::PathBuf, sync::Arc};

use super::{Device, Kernel};
use crate::{
    pdb::Partition,
    runtime::{IS_HOSTED, address_space, system_memory},
    store::{Event, Store, bytes_for_every_goal},
};

const DEFAULT_MEMORY: u64 = 1 << 30;
/// The memory that the process takes before it does anything: code, buffers and the allocator's
/// slack. Measured on a system that puts all of it on huge pages.
const BASE_BYTES: u64 = 20 << 20;
/// The memory that each search thread adds: its stack, a kernel's scratch space, one search's nodes
/// and its allocator's pages. Measured on a system that puts all of it on huge pages.
const THREAD_BYTES: u64 = 7 << 19;

/// How a [`Solver`](super::Solver) is set up.
#[derive(Clone)]
pub struct Config {
    /// The number of search threads. With 0, the solver starts none, and works on whichever thread
    /// waits for a result. By default, [`Config::default_threads`].
    pub threads: usize,
    /// The ceiling on resident memory in bytes, tables included. By default 1 GiB, or seven eighths
    /// of the machine's memory or a container's limit if that is less. It is lowered to fit what is
    /// left under a limit on address space.
    pub memory: u64,
    /// Where the stored tables are kept. By default, [`Store::default_folder`].
    pub pdb_dir: PathBuf,
    /// Whether to use only tables that are built in memory, even where stored ones would fit. No
    /// file is then touched. By default, only on WebAssembly.
    pub light_tables: bool,
    /// The IDA* kernel, which changes only the speed. By default, [`Kernel::from_env`]. If that
    /// fails, so does [`Solver::new`](super::Solver::new).
    pub kernel: Kernel,
    /// Where proofs of 17 to 25 cells run. By default, on the processor. A GPU has three threads of
    /// its own, and `memory` covers neither its memory nor its driver's.
    pub device: Device,
    /// Called with each event in the building of stored tables. By default, it does nothing.
    pub on_build: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Default for Config {
    fn default() -> Config {
        let memory = system_memory().map_or(u64::MAX, |limit| limit / 8 * 7).min(DEFAULT_MEMORY);
        Config {
            threads: Config::default_threads(memory),
            memory,
            pdb_dir: Store::default_folder(),
            light_tables: !IS_HOSTED,
            kernel: Kernel::from_env().unwrap_or(Kernel::Portable),
            device: Device::Cpu,
            on_build: Arc::new(|_| {}),
        }
    }
}

impl Config {
    /// One thread for each core that the process may use, unless that many would take more than
    /// half of the `memory` that the 7-8 tables leave. On WebAssembly, none.
    pub fn default_threads(memory: u64) -> usize {
        let taken = BASE_BYTES + bytes_for_every_goal(Partition::SEVEN_EIGHT) as u64;
        let fitting = (usable(memory).saturating_sub(taken) / (2 * THREAD_BYTES)).max(2);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if IS_HOSTED { fitting.min(cores as u64) as usize } else { 0 }
    }

    /// The memory ceiling in effect: `memory`, lowered to fit any limit on address space.
    pub(crate) fn ceiling(&self) -> u64 {
        usable(self.memory)
    }

    /// The bytes of the memory ceiling that the process and its threads take before any search.
    pub(crate) fn fixed_bytes(&self) -> u64 {
        (self.threads.max(1) as u64).saturating_mul(THREAD_BYTES).saturating_add(BASE_BYTES)
    }
}

fn usable(memory: u64) -> u64 {
    address_space().map_or(memory, |most| most.min(memory))
}
