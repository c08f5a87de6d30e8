//! The vector kernel, written once for any vector width.
//!
//! The kernel keeps nodes in [`columns`], and expands them in [`round`]s. A shared iteration gives
//! it one stack, and an interleaved search one stack for each board.
#![allow(unsafe_code)]
#![cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64")),
    allow(dead_code, unused_imports, unused_macros, reason = "there are no lanes for it")
)]

#[cfg(target_arch = "x86_64")]
pub(super) mod avx2;
#[cfg(target_arch = "x86_64")]
pub(super) mod avx512;
mod columns;
mod heuristic;
mod lanes;
mod lookups;
mod move_ordering;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
pub(super) mod neon;
mod passes;
mod round;
mod seven_eight;
mod six_tile;
mod stack;

use std::sync::Arc;

pub(super) use self::{
    columns::MOST_STACKS,
    passes::BUFFERS,
    stack::{ColumnStack, NodeBuffer, StackColumns},
};
use self::{columns::PackedState, heuristic::VectorHeuristic, lanes::Lanes, passes::RoundBuffers};
use super::slice::{KernelFn, TimeSlice};

/// The vector kernel for tables of type `T`: [`round::run`], compiled for one instruction set.
pub(super) type VectorKernel<T> =
    fn(&T, &mut StackColumns, &mut [ColumnStack], &mut [TimeSlice], &mut RoundBuffers);

/// Tables that the vector kernel can read.
pub(super) trait VectorTables: Send + Sync + 'static {
    /// The heuristic's state for one of a node's two views.
    type ViewState: PackedState;

    /// The tables' heuristic, for vectors of type `V`.
    fn heuristic<V: Lanes>(&self) -> impl VectorHeuristic<V>;
}

/// Wraps the vector kernel `run` as a [`KernelFn`], copying the stack into columns and back.
pub(super) fn kernel<T: VectorTables>(
    run: VectorKernel<T>,
    tables: Arc<T>,
) -> KernelFn<[T::ViewState; 2]> {
    Arc::new(move |nodes, slice| {
        let mut buffer = NodeBuffer::take();
        let mut stack = [ColumnStack::new(0, 1)];
        let columns = buffer.nodes();
        nodes.drain(..).for_each(|node| stack[0].push(columns, &node));
        let slices = std::slice::from_mut(slice);
        BUFFERS.with_borrow_mut(|buffers| run(&tables, columns, &mut stack, slices, buffers));
        nodes.extend(stack[0].rows.clone().map(|row| columns.get(row)));
    })
}
