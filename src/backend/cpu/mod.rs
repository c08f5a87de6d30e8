//! The back end that runs iterations of IDA* on the CPU.
//!
//! A read from a table costs ten times more when the next one waits for it than when it was
//! prefetched. So a *kernel* takes a batch of nodes off the top of one stack, whatever their depths,
//! starts all their children's lookups, and then pushes the survivors. The stack stays in
//! alphabetical order of paths, and a solution cancels only the nodes after it. The answer is
//! therefore the same for any kernel, batch size or number of threads.
//!
//! An iteration is [`shared`] among idle threads. The short ones of several boards are
//! [`interleaved`] on one thread instead, and those of tiny shapes go [`depth_first`].

mod depth_first;
pub(crate) mod interleaved;
mod kernel;
mod portable;
mod shared;
mod simd;
mod slice;

use std::sync::Arc;

pub use kernel::Kernel;
pub(crate) use slice::{BatchSizes, KernelFn, TimeSlice};

use self::{interleaved::Exchange, shared::SharedIteration};
use super::{Backend, Iteration, IterationResult, Node, SearchMode};
use crate::{
    heuristic::{Additive, Incremental, PartitionPair, PartitionState, SevenEight, SplitState},
    puzzle::Shape,
    runtime::{
        Budget, Lease, ParallelWork, Permit, Permits, Purpose, Reason, Refusal, Running,
        TaskContext, unless,
    },
};

/// The memory for one search's node stack. The fixed charge for each thread includes one stack.
const STACK_BYTES: usize = 576 << 10;

/// A solver's threads, and the kernel that they run.
pub(crate) struct Cpu {
    pub kernel: Kernel,
    pub threads: usize,
    budget: Arc<Budget>,
    /// Counts how many of the prepaid stacks, one for each thread, are in use.
    stacks: Permits,
}

/// The memory for one search's nodes: a permit for a thread's prepaid stack, or else a lease.
pub(crate) type StackMemory<'a> = (Running, Result<Permit<'a>, Lease>);

/// Runs a whole iteration from one root, in a single call.
type DepthFirstFn<State> = dyn Fn(&Node<State>, &Iteration) -> IterationResult + Send + Sync;

/// The CPU back end for one heuristic, which keeps a `State` for each node.
pub(crate) struct CpuBackend<State> {
    cpu: Arc<Cpu>,
    kernel: KernelFn<State>,
    depth_first: Option<Box<DepthFirstFn<State>>>,
    /// If set, iterations are handed to an interleaved search instead of being run here.
    exchange: Option<Arc<Exchange<State>>>,
}

impl Cpu {
    pub fn new(kernel: Kernel, threads: usize, budget: Arc<Budget>) -> Arc<Cpu> {
        Arc::new(Cpu { kernel, threads, budget, stacks: Permits::default() })
    }

    #[cfg(feature = "gpu")]
    pub fn budget(&self) -> &Arc<Budget> {
        &self.budget
    }

    /// A back end that runs `kernel`.
    pub fn with_kernel<State>(self: &Arc<Self>, kernel: KernelFn<State>) -> CpuBackend<State> {
        CpuBackend { cpu: self.clone(), kernel, depth_first: None, exchange: None }
    }

    /// A back end for a heuristic that has no vector kernel.
    pub fn portable<H: Incremental>(self: &Arc<Self>, heuristic: Arc<H>) -> CpuBackend<H::State> {
        self.with_kernel(Arc::new(move |stack, slice| portable::run(&*heuristic, stack, slice)))
    }

    /// A back end for the additive tables of up to 16 cells.
    pub fn additive(
        self: &Arc<Self>,
        heuristic: Arc<Additive>,
        shape: Shape,
    ) -> CpuBackend<[SplitState; 2]> {
        if let Some((run, tables)) = self.kernel.detect().zip(SevenEight::new(&heuristic)) {
            return self.with_kernel(simd::kernel(run, Arc::new(tables)));
        }
        let mut backend = self.portable(heuristic.clone());
        if shape.is_tiny() {
            backend.depth_first = Some(Box::new(move |root, iteration| {
                depth_first::run(&*heuristic, root, iteration)
            }));
        }
        backend
    }

    /// A back end for two six-tile partitions.
    pub fn partition_pair(
        self: &Arc<Self>,
        heuristic: Arc<PartitionPair>,
    ) -> CpuBackend<[PartitionState; 2]> {
        match self.kernel.detect() {
            Some(run) => self.with_kernel(simd::kernel(run, heuristic)),
            None => self.portable(heuristic),
        }
    }

    /// Waits for the memory that a search's nodes need between turns.
    pub async fn stack(&self, context: &TaskContext) -> Result<StackMemory<'_>, Reason> {
        self.budget.wait_for(context, || self.try_stack().ok_or(Refusal::NotYet)).await
    }

    /// The memory for a search's nodes, if it can be had at once.
    pub fn try_stack(&self) -> Option<StackMemory<'_>> {
        let memory = match self.stacks.take(self.threads.max(1), &self.budget) {
            Some(permit) => Ok(permit),
            None => Err(self.budget.lease(Purpose::Work, STACK_BYTES).ok()?),
        };
        Some((self.budget.running(), memory))
    }
}

impl<State: Copy + Send + 'static> Backend<State> for CpuBackend<State> {
    async fn run(
        &self,
        roots: &[Node<State>],
        iteration: Iteration,
        context: &TaskContext,
    ) -> IterationResult {
        // `depth_first` skips the children after a solution, which textbook mode counts. It also
        // cannot pause, and listing all solutions may take more than a turn.
        let is_plain = iteration.mode != SearchMode::Textbook && iteration.list.is_none();
        match (roots, &self.depth_first, &self.exchange) {
            ([root], Some(run), _) if is_plain => run(root, &iteration),
            ([root], _, Some(exchange)) if is_plain => exchange.run(*root, iteration).await,
            _ => {
                let running = Box::pin(self.run_shared(roots, iteration, context, |_| false));
                running.await.expect("the iteration is never given up")
            }
        }
    }
}

impl<State: Copy + Send + 'static> CpuBackend<State> {
    /// Runs `iteration` on all idle threads. Between turns `gives_up` is told the nodes generated so
    /// far, and if it is true the result is `None`.
    pub(super) async fn run_shared(
        &self,
        roots: &[Node<State>],
        iteration: Iteration,
        context: &TaskContext,
        mut gives_up: impl FnMut(u64) -> bool,
    ) -> Option<IterationResult> {
        let begin =
            || Arc::new(SharedIteration::new(self.kernel.clone(), roots, iteration.clone()));
        let mut shared = begin();
        let ending = async {
            // Most iterations end in their first turn, so they need no memory between turns.
            if shared.work(true) {
                return Ok(Some(()));
            }
            let _stack = match self.cpu.try_stack() {
                Some(stack) => stack,
                None => {
                    // No nodes may be held during the wait, so the iteration starts again.
                    shared = begin();
                    self.cpu.stack(context).await?
                }
            };
            if iteration.mode != SearchMode::Textbook {
                let sharing = context.share_at_once(shared.clone());
                return unless(|| gives_up(shared.generated()), sharing).await.transpose();
            }
            while !shared.work(true) {
                context.pause().await?;
            }
            Ok(Some(()))
        };
        let stopped = ending.await.transpose()?.err();
        Some(IterationResult { stopped, ..shared.result() })
    }
}
