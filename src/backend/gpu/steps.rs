//! Running one iteration on the GPU: a dispatch of `step.wgsl` for each step, until no node is left.
//!
//! Steps are submitted some milliseconds' worth at a time, and the next submission is queued while
//! one runs. The counters are read back after each, which is when an iteration can end or be cancelled.

use std::{
    array::from_fn,
    sync::Arc,
    time::{Duration, Instant},
};

use bytemuck::{Pod, Zeroable};
use crossbeam::channel::{Receiver, bounded};
use wgpu::{BindGroup, Buffer, BufferAsyncError, BufferUsages, SubmissionIndex};

use super::{
    PairNode,
    connection::Connection,
    tables::{HIGH_START, Numbering, RANKS_START, UploadedPartition, table_starts},
};
use crate::{
    backend::{Counts, GpuError, PathPrefix},
    heuristic::{PartitionPair, PartitionState},
    pdb::{Automaton, CELLS_IN_WORD, HIGH_CELLS, LOW_CELLS, MOST_PATTERN_TILES},
    puzzle::MoveSet,
};

/// A node is five columns of two words: two for each partition's state, and one for the rest.
const COLUMNS: usize = 5;
const COLUMN_BYTES: u64 = 8;
pub(super) const NODE_BYTES: u64 = COLUMNS as u64 * COLUMN_BYTES;
/// The moves of its path that a node keeps, at two bits each.
pub(super) const PREFIX_MOVES: u8 = 16;
/// The prefix that stands for no solution. It would mean 16 moves up, which no board allows.
const NO_SOLUTION: u32 = u32::MAX;
const WORKGROUP_SIZE: u32 = 256;
/// Three sets of counters take turns, so a submission is a whole number of rounds of three steps.
const ROUND: usize = 3;
const MOST_ROUNDS: u32 = 32;
/// How long a submission is meant to take. A cancelled iteration leaves the GPU after two.
const SUBMISSION_TIME: Duration = Duration::from_millis(10);

/// What an iteration on the GPU found, and what that took.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Outcome {
    /// The first [`PREFIX_MOVES`] moves of the alphabetically first solution.
    pub first_solution: Option<PathPrefix>,
    pub counts: Counts,
}

/// The buffers with which one pair of partitions runs iterations.
pub(super) struct Steps<'a> {
    connection: &'a Connection,
    parameters: Parameters,
    nodes: Buffer,
    tables: [Arc<UploadedPartition>; 2],
    numbering: Buffer,
}

/// `Parameters` in `step.wgsl`, which describes the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Parameters {
    partitions: [PartitionLayout; 2],
    bound: u32,
    batch: u32,
    stack_room: u32,
    column_length: u32,
    cells: u32,
    records_start: u32,
    automaton_start: u32,
    _padding: u32,
}

/// `PartitionLayout` in `step.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PartitionLayout {
    cell_offsets: [i32; 4],
    tile_counts: [u32; 4],
    table_starts: [u32; 4],
    row_words: [u32; 4],
}

/// `Counters` in `step.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Counters {
    children: u32,
    children_moves: u32,
    first_solution: u32,
    has_overflowed: u32,
    stacked: u32,
    steps: u32,
    expanded: u64,
    generated: u64,
}

/// Steps that the GPU has been given, and the buffer that will hold the counters after them.
struct Submission {
    index: Option<SubmissionIndex>,
    counters: Buffer,
    is_readable: Receiver<Result<(), BufferAsyncError>>,
}

/// Compiles the kernel, with the constants that it shares with the rest of the crate.
pub(super) fn pipeline(device: &wgpu::Device) -> wgpu::ComputePipeline {
    let constants = [
        ("WORKGROUP_SIZE", WORKGROUP_SIZE),
        ("COLUMNS", COLUMNS as u32),
        ("PREFIX_MOVES", PREFIX_MOVES.into()),
        ("BLANK_SHIFT", PartitionState::BLANK_SHIFT),
        ("PATTERN_BITS", PartitionState::PATTERN_BITS),
        ("TOTAL_SHIFT", PartitionState::TOTAL_SHIFT),
        ("MOST_PATTERN_TILES", MOST_PATTERN_TILES as u32),
        ("LOW_CELLS", LOW_CELLS),
        ("HIGH_CELLS", HIGH_CELLS),
        ("CELLS_IN_WORD", CELLS_IN_WORD as u32),
        ("HIGH_START", HIGH_START),
        ("RANKS_START", RANKS_START),
    ];
    let constants = constants.map(|(name, value)| format!("const {name} = {value}u;\n")).concat();
    let source = wgpu::ShaderSource::Wgsl((constants + include_str!("step.wgsl")).into());
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: wgpu::PipelineCompilationOptions {
            // The kernel clears its own, since Mesa 22's software driver fails to.
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    })
}

impl<'a> Steps<'a> {
    /// Uploads what the GPU lacks of `pair` and `automaton`.
    pub fn new(
        connection: &'a Connection,
        pair: &PartitionPair,
        automaton: &Automaton,
    ) -> Result<Steps<'a>, GpuError> {
        let (room, partitions) = (connection.room, pair.partitions());
        let [first, second] = partitions.map(|it| connection.tables.get(connection, &it.tables));
        let tables = [first?, second?];
        let numbering = Numbering::new(connection, pair, automaton);
        let parameters = Parameters {
            partitions: partitions.map(|partition| PartitionLayout {
                cell_offsets: partition.steps.map(|offset| offset as i32),
                tile_counts: from_fn(|at| partition.tables[at].pattern.tiles() as u32),
                table_starts: from_fn(|at| table_starts(&partition.tables)[at] as u32 / 4),
                row_words: from_fn(|at| partition.tables[at].row_bytes() as u32 / 4),
            }),
            batch: room.batch,
            stack_room: room.stack,
            column_length: room.nodes(),
            cells: (1 << pair.shape().cells()) - 1,
            records_start: numbering.records_start,
            automaton_start: numbering.automaton_start,
            ..Parameters::zeroed()
        };
        let bytes = u64::from(room.nodes()) * NODE_BYTES;
        let spare = connection.spare_nodes.lock().pop();
        let nodes = spare.unwrap_or_else(|| connection.buffer(bytes, BufferUsages::STORAGE));
        connection.check()?;
        Ok(Steps { connection, parameters, nodes, tables, numbering: numbering.buffer })
    }

    /// Runs the iteration from `root` with this `bound`, and calls `goes_on` with the counts after
    /// each submission. Returns `None` once that is false.
    pub fn run(
        &self,
        root: PairNode,
        bound: u8,
        mut goes_on: impl FnMut(Counts) -> bool,
    ) -> Result<Option<Outcome>, GpuError> {
        let start = self.write_root(root, bound);
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let counters: [Buffer; ROUND] = from_fn(|at| {
            let empty = Counters { children: 0, children_moves: 0, ..start };
            self.connection
                .buffer_of(bytemuck::bytes_of(if at == 0 { &start } else { &empty }), usage)
        });
        let bindings = self.bindings(bound, &counters);

        let mut rounds = 2;
        let mut running = self.submit(&bindings, &counters[0], rounds);
        let mut steps_submitted = rounds * ROUND as u32;
        loop {
            let began = Instant::now();
            let next = self.submit(&bindings, &counters[0], rounds);
            let now = self.read(std::mem::replace(&mut running, next))?;
            // Counters that the GPU never wrote would look like the end of an iteration.
            if now.steps != steps_submitted || now.has_overflowed != 0 {
                return Err(self.connection.fail("it lost some nodes"));
            }
            steps_submitted = steps_submitted.wrapping_add(rounds * ROUND as u32);
            // The root was written as one node for each of its moves, but counts as one.
            let expanded = now.expanded + 1 - u64::from(start.children);
            let counts = Counts { generated: now.generated, expanded };
            if now.children == 0 && now.stacked == 0 {
                let prefix = (now.first_solution != NO_SOLUTION).then_some(now.first_solution);
                let first_solution = prefix.map(|moves| PathPrefix(u64::from(moves) << 32));
                return Ok(Some(Outcome { first_solution, counts }));
            } else if !goes_on(counts) {
                return Ok(None);
            }
            // Growing by a sum and shrinking by a factor brings iterations that share the GPU to the
            // same size of submission.
            let is_short = began.elapsed() < SUBMISSION_TIME;
            rounds = if is_short { rounds + 2 } else { rounds * 3 / 4 }.clamp(1, MOST_ROUNDS);
        }
    }

    /// Writes `root` to the first list of children, and returns the counters that go with that. The
    /// kernel allows a node three moves and a root may have four, so each move gets a node.
    fn write_root(&self, root: PairNode, bound: u8) -> Counters {
        let [first, second] = root.state;
        let node = |step| -> [[u32; 2]; COLUMNS] {
            let automaton_state = root.automaton_state.restricted(MoveSet::from_iter([step]));
            let control = automaton_state.0 << 8 | u32::from(bound);
            [first.bits, first.patterns, second.bits, second.patterns, [control, 0]]
        };
        let nodes: Vec<_> = root.automaton_state.moves().iter().map(node).collect();
        for column in 0..COLUMNS {
            let words: Vec<[u32; 2]> = nodes.iter().map(|node| node[column]).collect();
            let start = column as u64 * u64::from(self.parameters.column_length) * COLUMN_BYTES;
            self.connection.queue.write_buffer(&self.nodes, start, bytemuck::cast_slice(&words));
        }
        let count = nodes.len() as u32;
        let first_solution = NO_SOLUTION;
        Counters { children: count, children_moves: count, first_solution, ..Counters::zeroed() }
    }

    /// The kernel's bindings for each step of a round.
    fn bindings(&self, bound: u8, counters: &[Buffer; ROUND]) -> [BindGroup; ROUND] {
        let Connection { device, pipeline, .. } = self.connection;
        let parameters = Parameters { bound: bound.into(), ..self.parameters };
        let parameters =
            self.connection.buffer_of(bytemuck::bytes_of(&parameters), BufferUsages::UNIFORM);
        let [first_tables, second_tables] = self.tables.each_ref().map(|it| &it.buffer);
        from_fn(|step| {
            let fixed = [&parameters, first_tables, second_tables, &self.numbering, &self.nodes];
            let buffers = fixed.into_iter().chain(counters.iter().cycle().skip(step).take(ROUND));
            let entry = |(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: Buffer::as_entire_binding(buffer),
            };
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &(0..).zip(buffers).map(entry).collect::<Vec<_>>(),
            })
        })
    }

    /// Submits some `rounds` of steps, and then a copy of `counters` for the CPU to read.
    fn submit(&self, bindings: &[BindGroup; ROUND], counters: &Buffer, rounds: u32) -> Submission {
        let Connection { device, queue, pipeline, room, .. } = self.connection;
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        for step_bindings in (0..rounds).flat_map(|_| bindings) {
            pass.set_bind_group(0, step_bindings, &[]);
            pass.dispatch_workgroups((3 * room.batch).div_ceil(WORKGROUP_SIZE), 1, 1);
        }
        drop(pass);
        let copy = self.connection.buffer(counters.size(), BufferUsages::MAP_READ);
        encoder.copy_buffer_to_buffer(counters, 0, &copy, 0, counters.size());
        let (on_mapped, is_readable) = bounded(1);
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |result| {
            let _ = on_mapped.send(result);
        });
        Submission { index: queue.submit([encoder.finish()]), counters: copy, is_readable }
    }

    /// Waits for `submission`, and returns the counters after its last step.
    fn read(&self, submission: Submission) -> Result<Counters, GpuError> {
        let connection = self.connection;
        connection.wait(submission.index)?;
        let mapping = submission.is_readable.recv().unwrap_or(Err(BufferAsyncError));
        mapping.map_err(|error| connection.fail(error))?;
        let bytes = submission.counters.get_mapped_range(..).map_err(|it| connection.fail(it))?;
        Ok(bytemuck::pod_read_unaligned(&bytes))
    }
}

impl Drop for Steps<'_> {
    fn drop(&mut self) {
        self.connection.spare_nodes.lock().push(self.nodes.clone());
    }
}
