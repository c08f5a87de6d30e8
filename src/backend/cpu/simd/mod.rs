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
    stack::{ColumnStack, NodeBuffer, StackColumns},
};
use self::{
    columns::Packed, lanes::Lanes, passes::Scratch, seven_eight::SevenEightRules,
    six_tile::PartitionPairRules,
};
use super::slice::{KernelFn, TimeSlice};
use crate::heuristic::{PartitionPair, PartitionState, SevenEight, SplitState};

/// The kernel, before it is given its tables. Each stack has a slice, and all have one automaton.
pub(super) type VectorKernel<T> = fn(&T, &mut StackColumns, &mut [ColumnStack], &mut [TimeSlice]);

/// Tables that the vector kernel can read.
pub(super) trait Vectorised: Send + Sync + 'static {
    type View: Packed;

    /// Compiles the kernel for one kind of vector.
    fn run<V: Lanes>(
        &self,
        _: &mut StackColumns,
        _: &mut [ColumnStack],
        _: &mut [TimeSlice],
        _: &mut Scratch,
    );
}

macro_rules! vectorised {
    ($tables:ty, $view:ty, $rules:ident) => {
        impl Vectorised for $tables {
            type View = $view;

            #[inline(always)]
            fn run<V: Lanes>(
                &self,
                nodes: &mut StackColumns,
                stacks: &mut [ColumnStack],
                slices: &mut [TimeSlice],
                scratch: &mut Scratch,
            ) {
                round::run(&$rules::<V>::new(self), nodes, stacks, slices, scratch);
            }
        }
    };
}
vectorised!(SevenEight, SplitState, SevenEightRules);
vectorised!(PartitionPair, PartitionState, PartitionPairRules);

/// The kernel as a sweep takes it.
pub(super) fn kernel<T: Vectorised>(
    run: VectorKernel<T>,
    tables: Arc<T>,
) -> KernelFn<[T::View; 2]> {
    Arc::new(move |nodes, slice| {
        let (mut room, mut stack) = (NodeBuffer::take(), [ColumnStack::new(0, 1)]);
        let columns = room.nodes();
        nodes.drain(..).for_each(|node| stack[0].push(columns, &node));
        run(&tables, columns, &mut stack, std::slice::from_mut(slice));
        nodes.extend(stack[0].rows.clone().map(|row| columns.get(row)));
    })
}
