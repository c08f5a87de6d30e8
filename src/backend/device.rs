//! The hardware that runs a proof on six-tile tables: the CPU, or a GPU beside it.

use std::sync::{Arc, OnceLock};

#[cfg(feature = "gpu")]
use super::gpu::{Gpu, GpuBackend};
use super::{Backend, Cpu, CpuBackend, Iteration, IterationResult, Node};
use crate::{
    heuristic::{PartitionPair, PartitionState},
    named::named_enum,
    runtime::TaskContext,
};

named_enum! {
    /// Where proofs of 17 to 25 cells run. All other work is done on the processor.
    #[derive(Default, PartialOrd, Ord)]
    pub enum Device {
        /// The processor
        #[default]
        Cpu = "cpu",
        /// A graphics processor, in a build with the feature `gpu`
        Gpu = "gpu",
    }
}

/// Why the GPU could not be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// The crate was built without the feature `gpu`.
    #[error("this build cannot use a GPU; build taquin with the cargo feature \"gpu\"")]
    NotBuiltIn,
    /// The system has no GPU with a driver. Software that imitates one does not count.
    #[error("no GPU with a Vulkan, Metal or DirectX 12 driver was found")]
    NotFound,
    /// No GPU has the name that the environment asks for.
    #[error("WGPU_ADAPTER_NAME is {wanted:?}, but the GPUs here are {found:?}")]
    UnknownName {
        /// The value of `WGPU_ADAPTER_NAME`.
        wanted: String,
        /// The names of the system's GPUs.
        found: Vec<String>,
    },
    /// The GPU was lost, ran out of memory or gave a wrong result.
    #[error("the GPU failed: {0}")]
    Failed(String),
}

/// A solver's processors.
#[derive(Clone)]
pub(crate) struct Hardware {
    pub cpu: Arc<Cpu>,
    #[cfg(feature = "gpu")]
    pub(super) gpu: Option<Arc<Gpu>>,
    /// The failure that has stopped an iteration on the GPU, if one has.
    pub(super) failure: Arc<OnceLock<GpuError>>,
}

/// The back end for two six-tile partitions, on either device.
pub(crate) enum PairBackend {
    Cpu(CpuBackend<[PartitionState; 2]>),
    #[cfg(feature = "gpu")]
    Gpu(GpuBackend),
}

impl Device {
    /// The factor on every node count that stands for a length of time, such as "a few seconds".
    /// It is the same for all GPUs, so that they all give the same answers.
    pub(crate) fn nominal_speed(self) -> u64 {
        match self {
            Device::Cpu => 1,
            Device::Gpu => 20,
        }
    }
}

impl Hardware {
    /// The `cpu`, with a GPU if that is the `device`. Only then is a driver loaded.
    pub fn open(cpu: Arc<Cpu>, device: Device) -> Result<Hardware, GpuError> {
        let hardware = Hardware::from(cpu);
        match device {
            Device::Cpu => Ok(hardware),
            #[cfg(feature = "gpu")]
            Device::Gpu => Ok(Hardware { gpu: Some(Arc::new(Gpu::open(None)?)), ..hardware }),
            #[cfg(not(feature = "gpu"))]
            Device::Gpu => Err(GpuError::NotBuiltIn),
        }
    }

    /// The GPU's name, as its driver gives it, if there is a GPU.
    pub fn gpu_name(&self) -> Option<&str> {
        #[cfg(feature = "gpu")]
        return self.gpu.as_ref().map(|gpu| gpu.name());
        #[cfg(not(feature = "gpu"))]
        None
    }

    /// [`Device::Gpu`] if there is a GPU.
    pub fn device(&self) -> Device {
        self.gpu_name().map_or(Device::Cpu, |_| Device::Gpu)
    }

    /// The hardware for one proof on `device`, with a [`Hardware::failure`] of its own.
    pub fn for_proof(&self, device: Device) -> Hardware {
        match device {
            Device::Cpu => self.cpu.clone().into(),
            Device::Gpu => Hardware { failure: Arc::default(), ..self.clone() },
        }
    }

    /// Why the GPU stopped an iteration, if it did. The search itself only sees a cancellation.
    pub fn failure(&self) -> Option<GpuError> {
        self.failure.get().cloned()
    }

    pub fn partition_pair(&self, heuristic: Arc<PartitionPair>) -> PairBackend {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = &self.gpu {
            return PairBackend::Gpu(GpuBackend::new(self, gpu.clone(), heuristic));
        }
        PairBackend::Cpu(self.cpu.partition_pair(heuristic))
    }
}

impl From<Arc<Cpu>> for Hardware {
    fn from(cpu: Arc<Cpu>) -> Hardware {
        Hardware {
            cpu,
            #[cfg(feature = "gpu")]
            gpu: None,
            failure: Arc::default(),
        }
    }
}

impl Backend<[PartitionState; 2]> for PairBackend {
    async fn run(
        &self,
        roots: &[Node<[PartitionState; 2]>],
        iteration: Iteration,
        context: &TaskContext,
    ) -> IterationResult {
        match self {
            PairBackend::Cpu(backend) => backend.run(roots, iteration, context).await,
            #[cfg(feature = "gpu")]
            PairBackend::Gpu(backend) => Box::pin(backend.run(roots, iteration, context)).await,
        }
    }
}
