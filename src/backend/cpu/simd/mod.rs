//! The vector kernel, written once for any vector width.
//!
//! It keeps nodes in [`columns`], and expands them in [`round`]s. A sweep gives it one stack, and a
//! convoy one for each of its boards.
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
mod lanes;
mod lookups;
mod move_ordering;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
pub(super) mod neon;
mod passes;
mod round;
mod rules;
mod seven_eight;
mod six_tile;
mod stack;

use std::sync::Arc;

pub(super) use self::{
    columns::MOST_STACKS,
    passes::SCRATCH,
    stack::{ColumnStack, NodeBuffer, StackColumns},
};
use self::{columns::Packed, lanes::Lanes, passes::Scratch, rules::Rules};
use super::slice::{KernelFn, TimeSlice};

/// The vector kernel for tables of type `T`: [`round::run`], compiled for one instruction set.
pub(super) type VectorKernel<T> =
    fn(&T, &mut StackColumns, &mut [ColumnStack], &mut [TimeSlice], &mut Scratch);

/// Tables that the vector kernel can read.
pub(super) trait Vectorised: Send + Sync + 'static {
    /// The heuristic's state for one of a node's two views.
    type View: Packed;

    /// The tables' heuristic, for vectors of type `V`.
    fn rules<V: Lanes>(&self) -> impl Rules<V>;
}

/// The kernel as a sweep takes it.
pub(super) fn kernel<T: Vectorised>(
    run: VectorKernel<T>,
    tables: Arc<T>,
) -> KernelFn<[T::View; 2]> {
    Arc::new(move |nodes, slice| {
        let mut buffer = NodeBuffer::take();
        let mut stack = [ColumnStack::new(0, 1)];
        let columns = buffer.nodes();
        nodes.drain(..).for_each(|node| stack[0].push(columns, &node));
        let slices = std::slice::from_mut(slice);
        SCRATCH.with_borrow_mut(|scratch| run(&tables, columns, &mut stack, slices, scratch));
        nodes.extend(stack[0].rows.clone().map(|row| columns.get(row)));
    })
}
