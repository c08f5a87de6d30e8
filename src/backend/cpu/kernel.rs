//! The kernels that there are, and which one this processor gets.

use std::fmt;

use super::simd::{VectorKernel, VectorTables};
use crate::heuristic::PartitionPair;

/// The inner loop of IDA* on the stored tables. All kernels give the same answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Scalar code, for any processor. Tables and heuristics with no vector kernel always use it.
    Portable,
    /// AVX2 on x86-64: eight nodes a vector.
    Avx2,
    /// AVX-512 on x86-64: sixteen nodes a vector.
    Avx512,
    /// NEON on Arm: eight nodes in a pair of vectors.
    Neon,
}

impl Kernel {
    /// Every kernel. Of those that a processor can run, the last is the best.
    pub const ALL: [Kernel; 4] = [Kernel::Portable, Kernel::Avx2, Kernel::Avx512, Kernel::Neon];

    /// The kernels that this processor can run, the best last.
    pub fn available() -> Vec<Kernel> {
        let runs = |&kernel: &Kernel| {
            kernel == Kernel::Portable || kernel.detect::<PartitionPair>().is_some()
        };
        Kernel::ALL.into_iter().filter(runs).collect()
    }

    /// The kernel that `$TAQUIN_KERNEL` names, or else the best.
    pub fn from_env() -> Result<Kernel, String> {
        let available = Kernel::available();
        let name = std::env::var_os("TAQUIN_KERNEL").unwrap_or_default();
        let named =
            |kernel: &&Kernel| name.is_empty() || name.eq_ignore_ascii_case(kernel.to_string());
        available.iter().rfind(named).copied().ok_or_else(|| {
            let names: Vec<String> = available.iter().map(Kernel::to_string).collect();
            format!("TAQUIN_KERNEL is {name:?}, but this processor runs only: {}", names.join(", "))
        })
    }

    /// The kernel's code for tables of type `T`, if it is a vector kernel that this processor runs.
    pub(super) fn detect<T: VectorTables>(self) -> Option<VectorKernel<T>> {
        match self {
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2 => super::simd::avx2::detect(),
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512 => super::simd::avx512::detect(),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Kernel::Neon => super::simd::neon::detect(),
            _ => None,
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["portable", "avx2", "avx512", "neon"][*self as usize])
    }
}
