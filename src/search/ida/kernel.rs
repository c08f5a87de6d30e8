//! What a kernel is, and which one this processor gets.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use super::{Plan, Trail, portable};
use crate::{
    heuristic::{Additive, Planes, SevenEight, Sixes, View},
    pdb::Handle,
    search::{Counts, Pace},
};

/// A batch is one node for each so many generated so far, within these limits.
const BATCH_SHARE: u64 = 768;
const MIN_BATCH: usize = 32;
pub(in crate::search) const MAX_BATCH: usize = 96;
/// A smaller stack is not given up to another thread.
const WORTH_SHARING: usize = 128;
/// The most nodes that a kernel's stack holds.
pub(super) const MAX_STACK: usize = 4096;
/// Room for going on one node at a time, which leaves up to two more at each depth.
const STACK_RESERVE: usize = 2 * 256 + 4;

/// The inner loop of IDA* on the stored tables. All of them give the same answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// One node at a time, on any processor. Other tables and heuristics always use it.
    Portable,
    /// Eight nodes a vector.
    Avx2,
    /// Sixteen nodes a vector.
    Avx512,
}

impl Kernel {
    /// Every kernel, the fastest last.
    pub const ALL: [Kernel; 3] = [Kernel::Portable, Kernel::Avx2, Kernel::Avx512];

    /// The kernels that this processor can run, the fastest last.
    pub fn available() -> Vec<Kernel> {
        let runs =
            |&kernel: &Kernel| kernel == Kernel::Portable || kernel.detect::<Sixes>().is_some();
        Kernel::ALL.into_iter().filter(runs).collect()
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

    /// This kernel on some tables, or the portable one if it cannot run on them or here.
    pub(in crate::search) fn on(self, heuristic: Arc<Additive>) -> Expander<[View; 2]> {
        match self.detect().and_then(|run| Some((run, SevenEight::new(&heuristic)?))) {
            Some((run, tables)) => Arc::new(move |stack, slice| run(&tables, stack, slice)),
            None => portable::on(heuristic),
        }
    }

    /// The same on the tables of a larger shape.
    pub(in crate::search) fn on_sixes(self, heuristic: Arc<Sixes>) -> Expander<[Planes; 2]> {
        match self.detect() {
            Some(run) => Arc::new(move |stack, slice| run(heuristic.as_ref(), stack, slice)),
            None => portable::on(heuristic),
        }
    }

    fn detect<T: Vectorised>(self) -> Option<VectorKernel<T>> {
        match self {
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2 => super::simd::avx2(),
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512 => super::simd::avx512(),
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
pub(in crate::search) type Expander<State> =
    Arc<dyn Fn(&mut Vec<Node<State>>, &mut Slice) + Send + Sync>;

/// The same, before it is given its tables.
pub(super) type VectorKernel<T> = fn(&T, &mut Vec<Node<<T as Vectorised>::State>>, &mut Slice);

/// Tables that the vector kernel can read.
pub(super) trait Vectorised {
    type State: Copy;

    /// Compiles the kernel for one kind of vector.
    #[cfg(target_arch = "x86_64")]
    fn run<V: super::simd::Lanes>(
        &self,
        stack: &mut Vec<Node<Self::State>>,
        slice: &mut Slice,
        scratch: &mut super::simd::Scratch,
    );
}

macro_rules! vectorised {
    ($tables:ty, $state:ty, $rules:ident) => {
        impl Vectorised for $tables {
            type State = $state;

            #[cfg(target_arch = "x86_64")]
            #[inline(always)]
            fn run<V: super::simd::Lanes>(
                &self,
                stack: &mut Vec<Node<$state>>,
                slice: &mut Slice,
                scratch: &mut super::simd::Scratch,
            ) {
                super::simd::run(&super::simd::$rules::<V>::new(self), stack, slice, scratch);
            }
        }
    };
}
vectorised!(SevenEight, [View; 2], SevenEightRules);
vectorised!(Sixes, [Planes; 2], SixesRules);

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

/// Writes `4 * parent + move` for each move in each parent's set, the alphabetically first last,
/// and counts them. It may scribble on four entries more.
#[inline(always)]
pub(super) fn list_children(sets: impl Iterator<Item = u8>, entries: &mut [u16]) -> usize {
    /// For each set, its moves as four 16-bit fields, and their number.
    const LISTS: [(u64, usize); 16] = {
        let mut lists = [(0, 0); 16];
        let mut at = 0;
        while at < 64 {
            let (set, step) = (at / 4, at % 4);
            if set >> step & 1 == 1 {
                lists[set] = (lists[set].0 << 16 | step as u64, lists[set].1 + 1);
            }
            at += 1;
        }
        lists
    };
    let (mut count, mut parent) = (0, 0);
    for set in sets {
        let (moves, length) = LISTS[usize::from(set & 15)];
        let fields: [u16; 4] = std::array::from_fn(|at| ((moves + parent) >> (16 * at)) as u16);
        entries[count..count + 4].copy_from_slice(&fields);
        count += length;
        parent += 0x0004_0004_0004_0004;
    }
    count
}
