//! A connection to a GPU's driver, through wgpu: choosing the GPU, its buffers, and its errors.

use std::{
    fmt::Display,
    sync::{Arc, OnceLock},
};

use wgpu::{Adapter, AdapterInfo, Buffer, BufferUsages, DeviceType, SubmissionIndex};

use super::{
    steps::{self, NODE_BYTES},
    tables::UploadedTables,
};
use crate::{backend::GpuError, runtime::sync::Mutex};

/// The device memory for one iteration's nodes. With `AT_ONCE` of those and `MOST_PARTITIONS`
/// partitions' tables, the total is 1.65 GB.
const NODES_BYTES: u64 = 360_000_000;
/// The memory for one iteration's nodes on a software adapter. It is small, because there even an
/// empty step takes time in proportion to the batch.
const SOFTWARE_NODES_BYTES: u64 = 10_000_000;
/// A hard board's stack reaches about this many batches.
const BATCHES_IN_STACK: u32 = 20;

pub(super) struct Connection {
    pub name: String,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub pipeline: wgpu::ComputePipeline,
    pub room: NodeRoom,
    pub tables: UploadedTables,
    /// Buffers for nodes that no iteration is using.
    pub spare_nodes: Mutex<Vec<Buffer>>,
    /// The first error that wgpu reported. Nothing that the device has done since can be trusted.
    failure: Arc<OnceLock<GpuError>>,
}

/// The sizes of the parts of one iteration's buffer, in nodes.
#[derive(Clone, Copy, Debug)]
pub(in crate::backend) struct NodeRoom {
    /// The most nodes that one step expands.
    pub batch: u32,
    pub stack: u32,
}

impl NodeRoom {
    /// The batches of room that the two lists of children take: three children a node in each.
    const BATCHES_IN_LISTS: u32 = 6;

    fn within(bytes: u64) -> NodeRoom {
        let batch = (bytes / NODE_BYTES) as u32 / (NodeRoom::BATCHES_IN_LISTS + BATCHES_IN_STACK);
        NodeRoom { batch, stack: BATCHES_IN_STACK * batch }
    }

    /// The nodes that the whole buffer holds.
    pub fn nodes(self) -> u32 {
        NodeRoom::BATCHES_IN_LISTS * self.batch + self.stack
    }
}

impl GpuError {
    /// A failure with the message `cause`, put on one line.
    pub(super) fn failed(cause: impl Display) -> GpuError {
        GpuError::Failed(cause.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

impl Connection {
    pub fn open(room: Option<NodeRoom>) -> Result<Connection, GpuError> {
        let adapter = choose_adapter()?;
        let (info, limits) = (adapter.get_info(), adapter.limits());
        let wanted_bytes =
            if info.device_type == DeviceType::Cpu { SOFTWARE_NODES_BYTES } else { NODES_BYTES };
        let largest_buffer = limits.max_buffer_size.min(limits.max_storage_buffer_binding_size);
        let room = room.unwrap_or(NodeRoom::within(wanted_bytes.min(largest_buffer)));

        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_limits: limits,
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).map_err(GpuError::failed)?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device
            .on_uncaptured_error(Arc::new(move |error| _ = on_error.set(GpuError::failed(error))));
        device.set_device_lost_callback(move |_, cause| {
            let _ = on_loss.set(GpuError::failed(format_args!("the device was lost. {cause}")));
        });
        let connection = Connection {
            name: info.name,
            pipeline: steps::pipeline(&device),
            device,
            queue,
            room,
            tables: UploadedTables::default(),
            spare_nodes: Mutex::default(),
            failure,
        };
        connection.check().map(|()| connection)
    }

    /// Fails if any call has failed, or the device is lost.
    pub fn check(&self) -> Result<(), GpuError> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// Marks the connection as failed, and returns its first error.
    pub fn fail(&self, cause: impl Display) -> GpuError {
        self.failure.get_or_init(|| GpuError::failed(cause)).clone()
    }

    /// A buffer of zeros.
    pub fn buffer(&self, size: u64, usage: BufferUsages) -> Buffer {
        let usage = usage | BufferUsages::COPY_DST;
        let mapped_at_creation = false;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation,
        })
    }

    /// A buffer that holds `contents`.
    pub fn buffer_of(&self, contents: &[u8], usage: BufferUsages) -> Buffer {
        let buffer = self.buffer(contents.len() as u64, usage);
        self.queue.write_buffer(&buffer, 0, contents);
        buffer
    }

    /// Blocks until the GPU has finished `submission`, which is `None` if wgpu refused it.
    pub fn wait(&self, submission: Option<SubmissionIndex>) -> Result<(), GpuError> {
        let submission = submission.ok_or_else(|| self.fail("it takes no more work"))?;
        let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        self.device.poll(wait).map_err(|error| self.fail(error))?;
        self.check()
    }

    /// Frees the buffers that are kept between iterations.
    pub fn free_memory(&self) {
        self.spare_nodes.lock().clear();
        self.tables.clear();
    }
}

/// The best adapter that the environment allows. `docs/gpu.md` describes the variables.
fn choose_adapter() -> Result<Adapter, GpuError> {
    // The default flags turn the driver's validation layers on in a debug build.
    let flags = wgpu::InstanceFlags::empty();
    let settings = wgpu::InstanceDescriptor::new_without_display_handle();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { flags, ..settings }.with_env());
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    let variable = |name| std::env::var(name).unwrap_or_default();
    let infos: Vec<_> = adapters.iter().map(Adapter::get_info).collect();
    let chosen = choose(&infos, variable("WGPU_ADAPTER_NAME"), &variable("CUDA_VISIBLE_DEVICES"))?;
    Ok(adapters[chosen].clone())
}

/// The index of the best of `adapters` whose name contains `wanted`. `visible` is a list such as
/// `2,3`, whose first number picks among them. Vulkan itself ignores the GPUs that a job was given.
pub(super) fn choose(
    adapters: &[AdapterInfo],
    wanted: String,
    visible: &str,
) -> Result<usize, GpuError> {
    let is_allowed = |info: &AdapterInfo| match wanted.is_empty() {
        true => info.device_type != DeviceType::Cpu,
        false => info.name.to_lowercase().contains(&wanted.to_lowercase()),
    };
    let mut allowed: Vec<_> = (0..adapters.len()).filter(|&at| is_allowed(&adapters[at])).collect();
    allowed.sort_by_key(|&at| {
        let info = &adapters[at];
        (info.device_type != DeviceType::DiscreteGpu, info.backend as u8, &info.device_pci_bus_id)
    });
    let number = visible.split(',').next().and_then(|it| it.trim().parse().ok()).unwrap_or(0);
    match allowed.get(number).or(allowed.first()) {
        Some(&chosen) => Ok(chosen),
        None if wanted.is_empty() => Err(GpuError::NotFound),
        None => {
            let found = adapters.iter().map(|info| info.name.clone()).collect();
            Err(GpuError::UnknownName { wanted, found })
        }
    }
}
