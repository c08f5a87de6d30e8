//! The short searches of several 4x4 boards, side by side on one thread.
//!
//! A short search has small batches of nodes, so it spends much of its time waiting for memory. Here
//! each board has a stack of its own, and each round of the vector kernel takes a batch from every
//! stack, so that they wait together. Unless any solution will do, a board gets the very batches that
//! it would get alone, so its moves and its counts do not depend on the other boards.
//!
//! Each search is an ordinary future. Its back end leaves an iteration in the [`Exchange`] and
//! suspends it, and the [`Interleaver`] polls it again once that iteration has ended.

use std::{
    future::poll_fn,
    pin::Pin,
    sync::{Arc, atomic::AtomicBool},
    task::{Context, Poll, Waker},
    time::Duration,
};

use web_time::Instant;

use super::{
    CpuBackend, TimeSlice,
    shared::NODES_PER_TURN,
    simd::{BUFFERS, ColumnStack, MOST_STACKS, NodeBuffer, StackColumns, VectorKernel},
};
use crate::{
    backend::{Iteration, IterationResult, Node},
    heuristic::{Additive, SevenEight, SplitState},
    runtime::{Reason, TaskContext, sync::Mutex},
};

/// Passes an iteration from a search to the [`Interleaver`], and its result back. One slot each way
/// is enough, since only one search is polled at a time.
pub(super) struct Exchange<State> {
    wanted: Mutex<Option<(Node<State>, Iteration)>>,
    result: Mutex<Option<IterationResult>>,
}

impl<State> Exchange<State> {
    pub async fn run(&self, root: Node<State>, iteration: Iteration) -> IterationResult {
        *self.wanted.lock() = Some((root, iteration));
        poll_fn(|_| self.result.lock().take().map_or(Poll::Pending, Poll::Ready)).await
    }
}

pub(crate) struct Interleaver {
    tables: SevenEight,
    kernel: VectorKernel<SevenEight>,
    exchange: Arc<Exchange<[SplitState; 2]>>,
}

/// A search that is suspended, with the iteration that it waits for.
struct Suspended<F> {
    search: Pin<Box<F>>,
    iteration: Iteration,
    result: IterationResult,
    began: Instant,
    /// The iteration's share of the kernel's time so far, in proportion to its nodes.
    own_time: Duration,
}

impl Interleaver {
    /// An interleaver for the searches on `backend`, if there is a vector kernel for `heuristic`.
    pub fn attach(
        backend: &mut CpuBackend<[SplitState; 2]>,
        heuristic: &Additive,
    ) -> Option<Interleaver> {
        let (kernel, tables) = backend.cpu.kernel.detect().zip(SevenEight::new(heuristic))?;
        let exchange = Arc::new(Exchange { wanted: Mutex::default(), result: Mutex::default() });
        backend.exchange = Some(exchange.clone());
        Some(Interleaver { tables, kernel, exchange })
    }

    /// Runs each of `searches`, which may await nothing but their own iterations. Returns their
    /// outputs in the order in which the searches end.
    pub async fn run<F: Future>(
        &self,
        searches: impl Iterator<Item = F>,
        context: &TaskContext,
    ) -> Result<Vec<F::Output>, Reason> {
        let (mut searches, mut outputs) = (searches.map(Box::pin), Vec::new());
        let mut buffer = NodeBuffer::take();
        let nodes = buffer.nodes();
        // Polls the `resumed` search, and then new ones, until one has an iteration for `stack`.
        let mut next = |resumed: Option<_>, nodes: &mut StackColumns, stack: &mut ColumnStack| {
            let mut candidates = resumed.into_iter().chain(&mut searches);
            candidates.find_map(|search| {
                self.resume(search, nodes, stack).map_err(|output| outputs.push(output)).ok()
            })
        };
        let (mut suspended, mut stacks) = (Vec::new(), Vec::new());
        for mut stack in (0..MOST_STACKS).map(|part| ColumnStack::new(part, MOST_STACKS)) {
            let Some(search) = next(None, nodes, &mut stack) else { break };
            suspended.push(search);
            stacks.push(stack);
        }
        while !suspended.is_empty() {
            context.pause().await?;
            self.run_kernel(&mut suspended, nodes, &mut stacks);
            for at in (0..suspended.len()).rev() {
                if !suspended[at].has_ended(nodes, &mut stacks[at]) {
                    continue;
                }
                let Suspended { search, mut result, began, own_time, .. } =
                    suspended.swap_remove(at);
                let mut stack = stacks.swap_remove(at);
                result.work.waited = began.elapsed().saturating_sub(own_time);
                *self.exchange.result.lock() = Some(result);
                if let Some(search) = next(Some(search), nodes, &mut stack) {
                    suspended.push(search);
                    stacks.push(stack);
                }
            }
        }
        Ok(outputs)
    }

    /// Polls `search`, and puts its next root on `stack`. If it ends instead, `Err` is its output.
    fn resume<F: Future>(
        &self,
        mut search: Pin<Box<F>>,
        nodes: &mut StackColumns,
        stack: &mut ColumnStack,
    ) -> Result<Suspended<F>, F::Output> {
        if let Poll::Ready(output) = search.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return Err(output);
        }
        let (root, iteration) =
            self.exchange.wanted.lock().take().expect("it waits for an iteration");
        stack.clear();
        stack.push(nodes, &root);
        let result = IterationResult::default();
        Ok(Suspended { search, iteration, result, began: Instant::now(), own_time: Duration::ZERO })
    }

    /// Runs the kernel until some iteration has ended, or for about one turn.
    fn run_kernel<F>(
        &self,
        suspended: &mut [Suspended<F>],
        nodes: &mut StackColumns,
        stacks: &mut [ColumnStack],
    ) {
        let (began, wanted) = (Instant::now(), AtomicBool::new(false));
        let node_budget = NODES_PER_TURN / suspended.len() as u64;
        let (mut slices, totals): (Vec<_>, Vec<_>) = suspended
            .iter_mut()
            .map(|Suspended { iteration, result, own_time, .. }| {
                let slice = TimeSlice::new(iteration, result.work.counts, node_budget, 0, &wanted);
                (slice, (result, own_time))
            })
            .unzip();
        let run = self.kernel;
        BUFFERS.with_borrow_mut(|buffers| run(&self.tables, nodes, stacks, &mut slices, buffers));
        let generated = slices.iter().map(|slice| slice.counts.generated as u32).sum::<u32>();
        let time = began.elapsed();
        for (slice, (result, own_time)) in slices.iter().zip(totals) {
            result.add(slice, size_of::<Node<[SplitState; 2]>>());
            *own_time += time * slice.counts.generated as u32 / generated.max(1);
        }
    }
}

impl<F> Suspended<F> {
    /// Whether the search's iteration is over. An iteration that outgrows `stack` is stopped with
    /// [`Reason::Effort`] and counts for nothing, so that it can be run again alone.
    fn has_ended(&mut self, nodes: &StackColumns, stack: &mut ColumnStack) -> bool {
        if let Some(cutoff) = self.result.cutoff(&self.iteration) {
            stack.cut(nodes, cutoff);
        }
        let is_full = !stack.rows.is_empty() && stack.room(self.iteration.mode) == 0;
        if is_full {
            self.result = IterationResult { stopped: Some(Reason::Effort), ..Default::default() };
        }
        is_full || stack.rows.is_empty()
    }
}
