//! Copying to the GPU what the kernel reads: the tables, as they are on disk, and their numbering.

use std::sync::{Arc, Weak};

use wgpu::{Buffer, BufferUsages};

use super::{connection::Connection, queue::AT_ONCE};
use crate::{
    backend::GpuError,
    heuristic::PartitionPair,
    pdb::{Automaton, HIGH_CELLS, LOW_CELLS, MOST_PATTERN_TILES, RANK_AFTER_MOVE, Table},
    runtime::sync::Mutex,
};

/// How many partitions' tables stay on the GPU. Those of one take up to 91 MB.
const MOST_PARTITIONS: usize = 2 * AT_ONCE;

/// The first word of `CohortDirectory::high` in the numbering. `low` comes before it.
pub(super) const HIGH_START: u32 = 1 << LOW_CELLS;
/// The first word of [`RANK_AFTER_MOVE`] in the numbering.
pub(super) const RANKS_START: u32 = HIGH_START + ((MOST_PATTERN_TILES as u32 + 1) << HIGH_CELLS);

/// The partitions whose tables are on the GPU, the most recently used last.
#[derive(Default)]
pub(super) struct UploadedTables(Mutex<Vec<Arc<UploadedPartition>>>);

/// One partition's four tables, one after another in a buffer. Some drivers allow a buffer only
/// 128 MiB, which holds one partition but not two.
pub(super) struct UploadedPartition {
    pub buffer: Buffer,
    /// The tables that were copied. A table that is loaded again, as after damage to its file, is
    /// another table, and is copied again.
    sources: [Weak<Table>; 4],
}

/// The small tables that lead from a node to its children's entries, as one array of words.
pub(super) struct Numbering {
    pub buffer: Buffer,
    /// The first word of `CohortDirectory::records`.
    pub records_start: u32,
    pub automaton_start: u32,
}

impl UploadedTables {
    /// The GPU's copy of a partition's `tables`, which is made now if there is none.
    pub fn get(
        &self,
        connection: &Connection,
        tables: &[Arc<Table>; 4],
    ) -> Result<Arc<UploadedPartition>, GpuError> {
        let sources = tables.each_ref().map(Arc::downgrade);
        let mut partitions = self.0.lock();
        let is_copy = |it: &Arc<UploadedPartition>| {
            it.sources.iter().zip(&sources).all(|(one, other)| one.ptr_eq(other))
        };
        let partition = match partitions.iter().position(is_copy) {
            Some(at) => partitions.remove(at),
            None => {
                let unused = partitions.iter().position(|it| Arc::strong_count(it) == 1);
                if let Some(at) = unused.filter(|_| partitions.len() >= MOST_PARTITIONS) {
                    partitions.remove(at);
                }
                Arc::new(UploadedPartition { buffer: upload(connection, tables)?, sources })
            }
        };
        partitions.push(partition.clone());
        Ok(partition)
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}

/// The byte at which each of `tables` starts in its partition's buffer, and then the buffer's size.
pub(super) fn table_starts(tables: &[Arc<Table>; 4]) -> [u64; 5] {
    std::array::from_fn(|count| tables[..count].iter().map(|it| it.rows().len() as u64).sum())
}

fn upload(connection: &Connection, tables: &[Arc<Table>; 4]) -> Result<Buffer, GpuError> {
    let starts = table_starts(tables);
    let buffer = connection.buffer(starts[4], BufferUsages::STORAGE);
    for (table, start) in tables.iter().zip(starts) {
        connection.queue.write_buffer(&buffer, start, table.rows());
    }
    // wgpu keeps its own copy of the rows until they have arrived. This waits for that, so that main
    // memory never holds more than one partition's copy.
    connection.wait(connection.queue.submit([])).map(|()| buffer)
}

impl Numbering {
    pub fn new(connection: &Connection, pair: &PartitionPair, automaton: &Automaton) -> Numbering {
        let directory = pair.directory();
        let mut words: Vec<u32> = directory.low.iter().map(|&it| it.into()).collect();
        words.extend(directory.high.iter());
        words.extend(RANK_AFTER_MOVE.iter().map(|&rank| u32::from(rank)));
        let records_start = words.len() as u32;
        words.extend(directory.records.as_flattened());
        let automaton_start = words.len() as u32;
        words.extend(automaton.handles(pair.shape()).iter().map(|state| state.0));
        let buffer = connection.buffer_of(bytemuck::cast_slice(&words), BufferUsages::STORAGE);
        Numbering { buffer, records_start, automaton_start }
    }
}
