//! The back end that runs the large iterations of IDA* on a GPU, for two six-tile partitions.
//!
//! Every iteration starts on the CPU. One that outgrows its head start joins the GPU's [`queue`], and
//! the CPU goes on with it until the GPU has begun. So no iteration waits for the GPU, and it does
//! not matter which device ends one: both expand the same nodes, and give the same first solution.
//!
//! The GPU keeps only the first 16 moves of a path, and the CPU finds the rest of a solution. The
//! kernel is `step.wgsl`. [`steps`] drives it, [`tables`] uploads what it reads, and [`connection`]
//! holds the driver.

mod connection;
mod queue;
mod steps;
mod tables;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

pub(crate) use self::queue::Gpu;
use self::{queue::Request, steps::PREFIX_MOVES};
use super::{
    Backend, CpuBackend, Device, GpuError, Hardware, Iteration, IterationResult, Node, PathPrefix,
    Work,
};
use crate::{
    heuristic::{Incremental, PartitionPair, PartitionState},
    runtime::{Budget, Reason, TaskContext},
};

/// The nodes that an iteration generates on the CPU before it asks for the GPU: a few milliseconds'
/// worth. Most iterations of a race are smaller, and would not repay the upload of their tables.
const HEAD_START: u64 = 1 << 19;
/// A GPU's result is trusted only if it gets the CPU's node counts for a bound that is this much
/// lower. That iteration is some thousands of times smaller.
const CHECK_BELOW: u8 = 8;

type PairNode = Node<[PartitionState; 2]>;

/// The GPU back end for one pair of partitions.
pub(crate) struct GpuBackend {
    gpu: Arc<Gpu>,
    cpu: CpuBackend<[PartitionState; 2]>,
    heuristic: Arc<PartitionPair>,
    budget: Arc<Budget>,
    failure: Arc<OnceLock<GpuError>>,
}

impl GpuBackend {
    pub fn new(hardware: &Hardware, gpu: Arc<Gpu>, heuristic: Arc<PartitionPair>) -> GpuBackend {
        GpuBackend {
            gpu,
            cpu: hardware.cpu.partition_pair(heuristic.clone()),
            heuristic,
            budget: hardware.cpu.budget().clone(),
            failure: hardware.failure.clone(),
        }
    }

    /// The bound of the small iteration from `root` that both devices run.
    fn checking_bound(&self, root: PairNode) -> u8 {
        root.left.saturating_sub(CHECK_BELOW).max(self.heuristic.estimate(&root.state)).max(1)
    }

    /// Queues `iteration` for the GPU, together with the smaller iteration that checks it.
    fn request(&self, root: PairNode, iteration: &Iteration) -> Arc<Request> {
        let automaton = iteration.automaton.clone().expect("a race has an automaton");
        let bounds = [self.checking_bound(root), iteration.bound];
        self.gpu.queue(self.heuristic.clone(), automaton, root, bounds)
    }

    /// Awaits the GPU's result for `request`, checks it, and completes any solution.
    async fn finish(
        &self,
        request: &Request,
        iteration: Iteration,
        context: &TaskContext,
    ) -> Result<IterationResult, Reason> {
        let _running = self.budget.running();
        let bound = self.checking_bound(request.root);
        let root = Node { left: bound, ..request.root };
        let expected = self.on_cpu(root, Iteration { bound, ..iteration.clone() }, context).await?;
        let [check, outcome] = request.outcomes(context).await?.map_err(|it| self.fail(it))?;
        let agrees = match check.first_solution {
            Some(_) => expected.solutions > 0,
            None => expected.solutions == 0 && expected.work.counts == check.counts,
        };
        if !agrees {
            return Err(self.fail(GpuError::Failed("its node counts are wrong".into())));
        }

        let mut result = IterationResult::default();
        if let Some(prefix) = outcome.first_solution {
            let node = self.node_after(request.root, prefix, &iteration);
            if let Some(node) = node {
                result = self.on_cpu(node, iteration, context).await?;
            }
            if result.solutions == 0 {
                return Err(self.fail(GpuError::Failed("its solution is wrong".into())));
            }
        }
        result.work += outcome.counts.into();
        Ok(result)
    }

    async fn on_cpu(
        &self,
        root: PairNode,
        iteration: Iteration,
        context: &TaskContext,
    ) -> Result<IterationResult, Reason> {
        let result = self.cpu.run(&[root], iteration, context).await;
        result.stopped.map_or(Ok(result), Err)
    }

    /// The node that the GPU's `prefix` of a solution leads to, at least one move short of the goal.
    /// `None` if the search could not have gone there.
    fn node_after(
        &self,
        mut node: PairNode,
        prefix: PathPrefix,
        iteration: &Iteration,
    ) -> Option<PairNode> {
        for (depth, step) in (0..).zip(prefix.moves(PREFIX_MOVES.min(iteration.bound - 1))) {
            if !node.automaton_state.moves().contains(step) {
                return None;
            }
            self.heuristic.advance(&mut node.state, step);
            node.automaton_state = iteration.automaton().next(node.automaton_state, step);
            node.prefix = node.prefix.then(depth, step);
            node.left -= 1;
        }
        node.automaton_state.moves().iter().next().map(|_| node)
    }

    /// Records `error` for [`Hardware::failure`], and returns the reason that ends the search.
    fn fail(&self, error: GpuError) -> Reason {
        let _ = self.failure.set(error);
        Reason::Cancelled
    }
}

impl Backend<[PartitionState; 2]> for GpuBackend {
    async fn run(
        &self,
        roots: &[PairNode],
        iteration: Iteration,
        context: &TaskContext,
    ) -> IterationResult {
        let (&[root], None) = (roots, iteration.list) else {
            return self.cpu.run(roots, iteration, context).await;
        };
        let mut request = None;
        let gpu_has_begun = |generated| {
            generated >= HEAD_START
                && request.get_or_insert_with(|| self.request(root, &iteration)).has_begun()
        };
        let on_cpu = self.cpu.run_shared(roots, iteration.clone(), context, gpu_has_begun).await;
        if let Some(result) = on_cpu {
            return result;
        }
        let request = request.expect("the CPU gives an iteration up only to a request");
        let ending = self.finish(&request, iteration, context).await;
        let progress = request.progress();
        let mut result = ending.unwrap_or_else(|reason| IterationResult {
            work: progress.counts.into(),
            stopped: Some(reason),
            ..IterationResult::default()
        });
        result.work += Work { device: Device::Gpu, waited: progress.waited, ..Work::default() };
        result
    }
}
