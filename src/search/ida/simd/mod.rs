//! The vector kernel, written once for any vector width.
//!
//! It does what the portable kernel and a heuristic do together, with one node in each lane. A node
//! has two views, and [`Rules`] say what a move does to one. A batch goes through four passes, with
//! all its lookups started together before the second and the fourth:
//!
//! 1. make the children, and move each in its near view;
//! 2. keep the children that this view leaves within the bound;
//! 3. move them in the far view;
//! 4. push those that are still within the bound.
//!
//! Every loop takes whole vectors. The lanes after the last child hold copies of other children, so
//! they are as safe to look up, and are then passed over.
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
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
pub(super) mod neon;
mod promise;
mod rules;
mod seven_eight;
mod sixes;

use std::cell::RefCell;

use self::{
    columns::*,
    lanes::{Lanes, first_lanes, lane_numbers},
    lookups::Lookups,
    rules::Rules,
    seven_eight::SevenEightRules,
    sixes::SixesRules,
};
use super::slice::{Gait, MAX_STACK, Node, Slice};
use crate::{
    heuristic::{Planes, SevenEight, Sixes, View},
    search::Pace,
};

/// The kernel, before it is given its tables.
pub(super) type VectorKernel<T> = fn(&T, &mut Vec<Node<<T as Vectorised>::State>>, &mut Slice);

/// Tables that the vector kernel can read.
pub(super) trait Vectorised {
    type State: Copy;

    /// Compiles the kernel for one kind of vector.
    fn run<V: Lanes>(
        &self,
        stack: &mut Vec<Node<Self::State>>,
        slice: &mut Slice,
        scratch: &mut Scratch,
    );
}

macro_rules! vectorised {
    ($tables:ty, $state:ty, $rules:ident) => {
        impl Vectorised for $tables {
            type State = $state;

            #[inline(always)]
            fn run<V: Lanes>(
                &self,
                stack: &mut Vec<Node<$state>>,
                slice: &mut Slice,
                scratch: &mut Scratch,
            ) {
                run(&$rules::<V>::new(self), stack, slice, scratch);
            }
        }
    };
}
vectorised!(SevenEight, [View; 2], SevenEightRules);
vectorised!(Sixes, [Planes; 2], SixesRules);

#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(super) struct Scratch {
    stack: Columns<{ MAX_STACK + 80 }>,
    children: Columns<CHILDREN>,
    lookups: Lookups,
    /// For each child, its move and above that its parent.
    entries: [u32; CHILDREN],
    /// For each child, its handle. Until that is fetched, its index.
    successors: [u32; CHILDREN],
}

thread_local! {
    static SCRATCH: RefCell<Box<Scratch>> = RefCell::new(bytemuck::zeroed_box());
}

#[inline(always)]
fn run<V: Lanes, R: Rules<V>>(
    rules: &R,
    nodes: &mut Vec<Node<[R::View; 2]>>,
    slice: &mut Slice,
    scratch: &mut Scratch,
) {
    let Scratch { stack, children, lookups, entries, successors } = scratch;
    let (n, handles) = (V::splat, slice.plan.automaton().handles(rules.shape()));
    let (bound, mut top) = (n(slice.plan.bound.into()), nodes.len());
    for (row, node) in nodes.iter().enumerate() {
        stack.set(row, node, R::pack);
    }

    while let Some(batch) = slice.next_batch(top, Gait::WIDE) {
        top -= batch;
        let bottom = top;
        let count = list_children::<V>(&stack.0[CONTROL][top..], batch, entries);
        slice.counts.expanded += batch as u64;
        slice.counts.generated += count as u64;

        let rows = count.next_multiple_of(V::WIDTH);
        for row in (0..rows).step_by(V::WIDTH) {
            // Every parent has a child, so a vector of children needs one vector of parents.
            let (entry, first) = (V::load(&entries[row..]), entries[row] >> 2);
            let parents = permuted(stack.load(top + first as usize), (entry >> n(2)) - n(first));
            let mut child =
                child(parents, entry & n(3), rules.swapped(&parents, entry & n(3)), bound);
            rules.slide(&mut child, NEAR, lookups, row);
            children.store(row, &child);
        }

        // SAFETY: `slide` has just been given these rows. Each is one move from a node of a sweep,
        // whose automaton is for this shape and allows only legal moves.
        unsafe { rules.fetch(lookups, rows) };
        let mut kept = 0;
        for row in (0..rows).step_by(V::WIDTH) {
            // SAFETY: this is one of the vectors that were fetched.
            let (bits, mut child) = (unsafe { lookups.bits(row) }, children.load::<V>(row));
            rules.settle(&mut child, NEAR, bits, lookups, row);
            let estimate = R::estimate(&child, NEAR);
            let within = lanes_within(&child, estimate, count - row);
            children.store(kept, &permuted(child, V::packing(within)));
            kept += within.count_ones() as usize;
        }

        let rows = kept.next_multiple_of(V::WIDTH);
        for row in (0..rows).step_by(V::WIDTH) {
            let mut child = children.load(row);
            rules.slide(&mut child, FAR, lookups, row);
            children.store_some(row, &child, FAR..CONTROL + 1);
            ((child[CONTROL] & n(SWAPPED - 1)) >> n(2)).store(&mut successors[row..]);
        }

        // SAFETY: these are no more rows than before, and each still holds one of those children.
        unsafe { rules.fetch(lookups, rows) };
        for successor in &mut successors[..rows] {
            // SAFETY: it is a state of this automaton and a move, and each such pair has a handle.
            *successor = unsafe { handles.as_ptr().add(*successor as usize).read_volatile() }.0;
        }
        for row in (0..rows).step_by(V::WIDTH) {
            // SAFETY: this is one of the vectors that were fetched.
            let (bits, mut child) = (unsafe { lookups.bits(row) }, children.load::<V>(row));
            rules.settle(&mut child, FAR, bits, lookups, row);
            let estimate = R::estimate(&child, FAR);
            let within = lanes_within(&child, estimate, kept - row);
            let control = child[CONTROL];
            let handle = V::load(&successors[row..]);
            child[CONTROL] = control & n(!(SWAPPED - 1)) | handle;
            let solved = V::bits((control >> n(LEFT_SHIFT)).equals(n(0)));
            if within & solved != 0 {
                let lanes = crate::puzzle::ones(within & solved);
                slice.finds.extend(lanes.map(|lane| children.trail(row + lane)));
            }
            let open = within & !solved & !V::bits((handle & n(15)).equals(n(0)));
            stack.store(top, &permuted(child, V::packing(open)));
            top += open.count_ones() as usize;
        }
        // If they are no more than a batch, the next takes them all in any case.
        if slice.plan.pace == Pace::Hasty && top - bottom > batch {
            promise::raise::<V, R, _>(stack, bottom..top, children);
        }
    }
    nodes.clear();
    nodes.extend((0..top).map(|row| stack.get(row, R::unpack)));
}

/// Writes `4 * parent + move` for each move that the first so many `parents` allow, the
/// alphabetically first last, and counts them. A vector of copies of the last one follows.
#[inline(always)]
fn list_children<V: Lanes>(controls: &[u32], parents: usize, entries: &mut [u32]) -> usize {
    let (n, lanes, mut count) = (V::splat, lane_numbers::<V>(), 0);
    for parent in (0..parents).step_by(V::WIDTH / 4) {
        let moves = V::load(&controls[parent..]).permute(lanes >> n(2)) & n(8) >> (lanes & n(3));
        let allowed = !V::bits(moves.equals(n(0))) & first_lanes::<V>(4 * (parents - parent));
        ((V::packing(allowed) ^ n(3)) + n(4 * parent as u32)).store(&mut entries[count..]);
        count += allowed.count_ones() as usize;
    }
    n(entries[count - 1]).store(&mut entries[count..]);
    count
}

/// Starts children from copies of their parents: notes the move, and puts the near view first.
#[inline(always)]
fn child<V: Lanes>(mut nodes: [V; FIELDS], step: V, swapped: V, bound: V) -> [V; FIELDS] {
    let (n, control) = (V::splat, nodes[CONTROL]);
    let same = (control & n(SWAPPED)).equals(swapped);
    for field in 0..VIEW {
        let (near, far) = (nodes[NEAR + field], nodes[FAR + field]);
        (nodes[NEAR + field], nodes[FAR + field]) =
            (V::select(same, near, far), V::select(same, far, near));
    }
    nodes[CONTROL] = (control & n(!(SWAPPED | 15)) | swapped | step << n(2)) - n(1 << LEFT_SHIFT);
    let place = (bound - (control >> n(LEFT_SHIFT))) << n(1);
    nodes[TRAIL_HIGH] = nodes[TRAIL_HIGH] | step << (n(30) - place);
    nodes[TRAIL_LOW] = nodes[TRAIL_LOW] | step << (n(62) - place);
    nodes
}

/// A bit for each of the first `count` lanes whose `estimate` is within its moves left.
#[inline(always)]
fn lanes_within<V: Lanes>(nodes: &[V; FIELDS], estimate: V, count: usize) -> u32 {
    let beyond = (nodes[CONTROL] >> V::splat(LEFT_SHIFT)).less_than(estimate);
    !V::bits(beyond) & first_lanes::<V>(count)
}
