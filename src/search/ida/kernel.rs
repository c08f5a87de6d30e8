//! What a kernel is, and which one this processor gets.

use std::{
    fmt,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use super::{Plan, Trail, portable};
use crate::{
    heuristic::{Additive, Estimator},
    pdb::Handle,
    search::{Counts, Pace},
};

/// A batch is one node for each so many generated so far, within these limits.
const BATCH_SHARE: u64 = 768;
const MIN_BATCH: usize = 32;
pub(super) const MAX_BATCH: usize = 96;
/// A smaller stack is not given up to another thread.
const WORTH_SHARING: usize = 128;
/// The most nodes that a kernel's stack holds.
pub(super) const MAX_STACK: usize = 4096;
/// Room for going on one node at a time, which leaves up to two more at each depth.
const STACK_RESERVE: usize = 2 * 256 + 4;

/// The inner loop of IDA* on the 4x4 tables. All of them give the same answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// One node at a time, on any processor. Other shapes and heuristics always use it.
    Portable,
    /// Eight nodes a vector.
    Avx2,
    /// Sixteen nodes a vector.
    Avx512,
}

impl Kernel {
    /// The kernels that this processor can run, the fastest last.
    pub fn available() -> Vec<Kernel> {
        let all = [Kernel::Portable, Kernel::Avx2, Kernel::Avx512];
        all.into_iter().filter(|kernel| kernel.detect().is_some()).collect()
    }

    /// The kernel that `$TAQUIN_KERNEL` names, or else the fastest.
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

    pub(in crate::search) fn function(self) -> KernelFn<Additive> {
        self.detect().unwrap_or(portable::run)
    }

    fn detect(self) -> Option<KernelFn<Additive>> {
        match self {
            Kernel::Portable => Some(portable::run),
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2 => super::simd::avx2(),
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512 => super::simd::avx512(),
            #[cfg(not(target_arch = "x86_64"))]
            _ => None,
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["portable", "avx2", "avx512"][*self as usize])
    }
}

/// Expands nodes from the top of the stack for as long as the slice gives it batches.
pub(in crate::search) type KernelFn<H> =
    fn(&H, &mut Vec<Node<<H as Estimator>::State>>, &mut Slice);

/// A board that is within the bound and has yet to be expanded. It allows at least one move.
#[derive(Clone, Copy)]
pub(in crate::search) struct Node<State> {
    pub state: State,
    pub trail: Trail,
    pub handle: Handle,
    /// The bound less the node's depth. It is never 0.
    pub left: u8,
}

/// One stretch of a kernel's work: when to stop, and what came of it.
pub(in crate::search) struct Slice<'a> {
    pub plan: &'a Plan,
    /// Nodes generated before this slice, by this search.
    pub spent: u64,
    /// Stop after generating this many.
    pub fuel: u64,
    /// This thread's share of the nodes that wait outside its stack.
    pub waiting: usize,
    /// Another thread has run out of nodes.
    pub wanted: &'a AtomicBool,
    pub counts: Counts,
    pub peak_stack: usize,
    /// The trail of each solution found.
    pub finds: Vec<Trail>,
}

impl Slice<'_> {
    /// How many of the `stacked` nodes to expand next, or `None` to stop.
    #[inline]
    pub fn next_batch(&mut self, stacked: usize) -> Option<usize> {
        self.peak_stack = self.peak_stack.max(stacked);
        // Whatever a batch holds beyond the solution is wasted, so batches grow with the search.
        let spent = self.spent + self.counts.generated;
        let width = match self.plan.pace {
            Pace::Batched => {
                (spent / BATCH_SHARE).clamp(MIN_BATCH as u64, MAX_BATCH as u64) as usize
            }
            Pace::Textbook | Pace::Traced(_) => 1,
        };
        let should_stop = self.counts.generated >= self.fuel
            || self.finds.len() > self.plan.all.map_or(0, |_| MAX_BATCH)
            || stacked < width / 2 && self.waiting > stacked
            || stacked >= WORTH_SHARING && self.wanted.load(Relaxed);
        if stacked == 0 || should_stop && self.counts.generated > 0 {
            return None;
        }
        let room = (MAX_STACK - STACK_RESERVE).saturating_sub(stacked + self.waiting / 2) / 3;
        Some(width.min(stacked).min(room.max(1)))
    }
}
