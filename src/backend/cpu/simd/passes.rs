//! The passes that the vector kernel makes over a round's children, with one in each lane.
//!
//! Each loop is short. In a long one every step waits for the last, and the processor cannot see far
//! enough ahead to overlap two vectors. Every loop takes whole vectors. A lane that has no child of its
//! own holds a copy of another, so it is as safe to look up, and is then passed over.

use std::{cell::RefCell, ops::Range};

use super::{
    columns::*,
    lanes::{Lanes, first_lanes, lane_numbers, vectors},
    lookups::Lookups,
    rules::Rules,
    stack::{ColumnStack, StackColumns},
};
use crate::{backend::PathPrefix, puzzle::ones};

/// A row for each child of a round.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(in crate::backend) struct Scratch {
    pub(super) children: Columns<CHILDREN>,
    lookups: Lookups,
    /// Its move, and above that its parent's row. Between rounds, these and the children are spare.
    pub(super) entries: [u32; CHILDREN],
    /// What has changed in its near view, once that has been settled.
    near: [[u32; CHILDREN]; VIEW],
    /// Its handle. Until that is fetched, its index.
    successors: [u32; CHILDREN],
    /// For each vector, the lanes whose children are still in the running.
    alive: [u32; CHILDREN / 8],
}

thread_local! {
    pub(in crate::backend) static SCRATCH: RefCell<Box<Scratch>> = RefCell::new(bytemuck::zeroed_box());
}

impl Scratch {
    /// Moves the children of some `parents` in their near view alone, and returns their rows, which
    /// begin at `start`.
    #[inline(always)]
    pub(super) fn slide_near<V: Lanes, R: Rules<V>>(
        &mut self,
        rules: &R,
        nodes: &StackColumns,
        parents: &Range<usize>,
        start: usize,
    ) -> Range<usize> {
        let Scratch { children, lookups, entries, alive, .. } = self;
        let count = list_children::<V>(&nodes.0[CONTROL], parents, &mut entries[start..]);
        let rows = start..start + count;
        for row in vectors::<V>(&rows) {
            // Every parent has a child, so a vector of children needs one vector of parents.
            let mut child = child(rules, nodes, V::load(&entries[row..]), entries[row]);
            rules.slide(&mut child, NEAR, lookups, row);
            children.store_some(row, &child, R::ALONG.iter().copied());
            children.store_some(row, &child, CONTROL..CONTROL + 1);
            alive[row / V::WIDTH] = first_lanes::<V>(rows.end - row);
        }
        rows
    }

    /// Looks up one view of the first so many `rows`, and rules out those that it puts beyond the
    /// bound. `meanwhile` is given their successors, while the tables' bits are on their way.
    ///
    /// # Safety
    ///
    /// As for [`Rules::fetch`].
    #[inline(always)]
    pub(super) unsafe fn sift<V: Lanes, R: Rules<V>>(
        &mut self,
        rules: &R,
        view: usize,
        rows: usize,
        meanwhile: impl FnOnce(&mut [u32]),
    ) {
        let Scratch { children, lookups, successors, alive, .. } = self;
        // SAFETY: the caller vouches for the rows.
        unsafe { rules.fetch(lookups, rows) };
        meanwhile(&mut successors[..rows]);
        // SAFETY: they have just been fetched.
        unsafe { lookups.read::<V>(rows) };
        for row in (0..rows).step_by(V::WIDTH) {
            let mut child = children.load::<V>(row);
            rules.settle(&mut child, view, lookups, row);
            children.store_some(row, &child, R::SETTLED.iter().map(|field| view + field));
            let left = child[CONTROL] >> V::splat(LEFT_SHIFT);
            alive[row / V::WIDTH] &= !V::bits(left.less_than(R::estimate(&child, view)));
        }
    }

    /// Makes in full the children in `rows` that are alive, and returns their new rows. Those are
    /// whole vectors from `start`. Each takes at least the rest of an old one, whose parents were all
    /// within reach, so they are no more than before.
    #[inline(always)]
    pub(super) fn complete<V: Lanes, R: Rules<V>>(
        &mut self,
        rules: &R,
        nodes: &StackColumns,
        rows: &Range<usize>,
        (start, bound): (usize, u8),
    ) -> Range<usize> {
        let Scratch { children, entries, near, alive, .. } = self;
        let (n, mut kept) = (V::splat, rows.start..rows.start);
        for row in vectors::<V>(rows) {
            let (child, lanes) = (children.load::<V>(row), alive[row / V::WIDTH]);
            let packing = V::packing(lanes);
            V::load(&entries[row..]).permute(packing).store(&mut entries[kept.end..]);
            for &field in R::ALONG {
                child[field].permute(packing).store(&mut near[field][kept.end..]);
            }
            kept.end += lanes.count_ones() as usize;
        }

        let mut rows = start..start;
        while !kept.is_empty() {
            // A vector is left part empty if its parents would lie further apart than one is wide.
            let (entry, first) = (V::load(&entries[kept.start..]), entries[kept.start]);
            let in_reach = (entry >> n(2)).less_than(n((first >> 2) + V::WIDTH as u32));
            let (mut lanes, mut count) = (V::bits(in_reach), V::WIDTH);
            let mut sources = lane_numbers::<V>();
            if lanes != first_lanes::<V>(V::WIDTH) || kept.len() < V::WIDTH {
                std::hint::cold_path();
                lanes &= first_lanes::<V>(kept.len());
                count = lanes.count_ones() as usize;
                sources = V::select(sources.less_than(n(count as u32)), sources, n(0));
            }
            let mut child = child(rules, nodes, entry.permute(sources), first);
            for &field in R::ALONG {
                child[field] = V::load(&near[field][kept.start..]).permute(sources);
            }
            extend_trail(&mut child, bound);
            children.store(rows.end, &child);
            alive[rows.end / V::WIDTH] = lanes;
            (kept.start, rows.end) = (kept.start + count, rows.end + V::WIDTH);
        }
        rows
    }

    /// Moves the first so many `rows` in their far view.
    #[inline(always)]
    pub(super) fn slide_far<V: Lanes, R: Rules<V>>(&mut self, rules: &R, rows: usize) {
        let (n, Scratch { children, lookups, successors, .. }) = (V::splat, self);
        for row in (0..rows).step_by(V::WIDTH) {
            let mut child = children.load(row);
            rules.slide(&mut child, FAR, lookups, row);
            children.store_some(row, &child, FAR..CONTROL + 1);
            ((child[CONTROL] & n(SWAPPED - 1)) >> n(2)).store(&mut successors[row..]);
        }
    }

    /// Pushes the children in `rows` that are alive, but for those that are `finds`.
    #[inline(always)]
    pub(super) fn push<V: Lanes>(
        &mut self,
        rows: &Range<usize>,
        nodes: &mut StackColumns,
        stack: &mut ColumnStack,
        finds: &mut Vec<PathPrefix>,
    ) {
        let Scratch { children, successors, alive, .. } = self;
        let (n, mut top, mut any_solved) = (V::splat, stack.rows.end, 0);
        for row in vectors::<V>(rows) {
            let (mut child, handle) = (children.load::<V>(row), V::load(&successors[row..]));
            let (control, lanes) = (child[CONTROL], &mut alive[row / V::WIDTH]);
            child[CONTROL] = control & n(!(SWAPPED - 1)) | handle;
            let solved = V::bits((control >> n(LEFT_SHIFT)).equals(n(0)));
            let open = *lanes & !solved & !V::bits((handle & n(15)).equals(n(0)));
            nodes.store(top, &permuted(child, V::packing(open)));
            top += open.count_ones() as usize;
            *lanes &= solved;
            any_solved |= *lanes;
        }
        stack.rows.end = top;
        for row in vectors::<V>(rows).take_while(|_| any_solved != 0) {
            finds.extend(ones(alive[row / V::WIDTH]).map(|lane| children.prefix(row + lane)));
        }
    }
}

/// Writes `4 * parent + move` for each move that some parents allow, the alphabetically first last,
/// and counts them. A vector of copies of the last one follows.
#[inline(always)]
fn list_children<V: Lanes>(controls: &[u32], parents: &Range<usize>, entries: &mut [u32]) -> usize {
    let (n, lanes, mut count) = (V::splat, lane_numbers::<V>(), 0);
    for first in vectors::<V>(parents) {
        let is_parent = (lanes + n(first as u32)).less_than(n(parents.end as u32));
        let controls = V::select(is_parent, V::load(&controls[first..]), n(0));
        let (room, mut listed) = (&mut entries[count..][..4 * V::WIDTH], 0);
        for quarter in 0..4 {
            let offset = n((quarter * V::WIDTH / 4) as u32);
            let moves = controls.permute((lanes >> n(2)) + offset) & n(8) >> (lanes & n(3));
            let allowed = !V::bits(moves.equals(n(0))) & first_lanes::<V>(V::WIDTH);
            let entries = (V::packing(allowed) ^ n(3)) + ((offset + n(first as u32)) << n(2));
            entries.store(&mut room[listed..]);
            listed += allowed.count_ones() as usize;
        }
        count += listed;
    }
    n(entries[count.saturating_sub(1)]).store(&mut entries[count..]);
    count
}

/// Starts children from copies of their parents: notes the move, and puts the near view first. All the
/// `entries` have their parents in the vector that begins with that of the `first`.
#[inline(always)]
fn child<V: Lanes>(
    rules: &impl Rules<V>,
    parents: &StackColumns,
    entries: V,
    first: u32,
) -> [V; FIELDS] {
    let (n, first) = (V::splat, first >> 2);
    let mut nodes = permuted(parents.load(first as usize), (entries >> n(2)) - n(first));
    let (control, step) = (nodes[CONTROL], entries & n(3));
    let swapped = rules.swapped(&nodes, step);
    let same = (control & n(SWAPPED)).equals(swapped);
    for field in 0..VIEW {
        let (near, far) = (nodes[NEAR + field], nodes[FAR + field]);
        (nodes[NEAR + field], nodes[FAR + field]) =
            (V::select(same, near, far), V::select(same, far, near));
    }
    nodes[CONTROL] = (control & n(!(SWAPPED | 15)) | swapped | step << n(2)) - n(1 << LEFT_SHIFT);
    nodes
}

/// Adds the children's moves to their trails.
#[inline(always)]
fn extend_trail<V: Lanes>(nodes: &mut [V; FIELDS], bound: u8) {
    let (n, control) = (V::splat, nodes[CONTROL]);
    let (step, depth) = (control >> n(2) & n(3), n(bound.into()) - (control >> n(LEFT_SHIFT)));
    nodes[PREFIX_HIGH] = nodes[PREFIX_HIGH] | step << (n(32) - depth - depth);
    nodes[PREFIX_LOW] = nodes[PREFIX_LOW] | step << (n(64) - depth - depth);
}
