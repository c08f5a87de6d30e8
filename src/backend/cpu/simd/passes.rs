//! The passes that the vector kernel makes over a round's children, with one in each lane.
//!
//! Each loop is short. In a long one every step waits for the last, and the processor cannot see
//! far enough ahead to overlap two vectors. Every loop takes whole vectors. A lane that has no
//! child of its own holds a copy of another child, so it is safe to look up, and is then ignored.

use std::{cell::RefCell, ops::Range};

use super::{
    columns::*,
    heuristic::VectorHeuristic,
    lanes::{Lanes, first_lanes, lane_numbers, vectors},
    lookups::Lookups,
    stack::{ColumnStack, StackColumns},
};
use crate::{backend::PathPrefix, puzzle::ones};

/// The working memory of a round of the vector kernel, with a row for each child.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(in crate::backend) struct RoundBuffers {
    pub(super) children: NodeColumns<CHILDREN>,
    lookups: Lookups,
    /// Each child's `4 * parent's row + move`. Move ordering borrows this between rounds.
    pub(super) entries: [u32; CHILDREN],
    /// The fields of each surviving child's near view that its move and lookup have changed.
    near: [[u32; CHILDREN]; VIEW],
    /// Each child's automaton state. Until that is fetched, its index in the transition table.
    successors: [u32; CHILDREN],
    /// For each vector of children, a bit for each lane whose child has not been pruned.
    alive: [u32; CHILDREN / 8],
}

thread_local! {
    pub(in crate::backend) static BUFFERS: RefCell<Box<RoundBuffers>> = RefCell::new(bytemuck::zeroed_box());
}

impl RoundBuffers {
    /// Generates the children of `parents`, applying each move to the near view only. Returns the
    /// children's rows, which begin at `start`.
    #[inline(always)]
    pub(super) fn slide_near<V: Lanes, R: VectorHeuristic<V>>(
        &mut self,
        heuristic: &R,
        nodes: &StackColumns,
        parents: &Range<usize>,
        start: usize,
    ) -> Range<usize> {
        let RoundBuffers { children, lookups, entries, alive, .. } = self;
        let count = list_children::<V>(&nodes.0[CONTROL], parents, &mut entries[start..]);
        let rows = start..start + count;
        for row in vectors::<V>(&rows) {
            // Every parent has a child, so a vector of children needs one vector of parents.
            let mut child = child(heuristic, nodes, V::load(&entries[row..]), entries[row]);
            heuristic.slide(&mut child, NEAR, lookups, row);
            children.store_some(row, &child, R::NEAR_FIELDS.iter().copied());
            children.store_some(row, &child, CONTROL..CONTROL + 1);
            alive[row / V::WIDTH] = first_lanes::<V>(rows.end - row);
        }
        rows
    }

    /// Looks up `view` for the first `rows` children, and prunes those that are beyond the bound.
    /// `meanwhile` is called on their `successors` while the table entries are being prefetched.
    ///
    /// # Safety
    ///
    /// `rows` must be a multiple of the vector width. Since the last call, each of those rows must
    /// have been through [`VectorHeuristic::slide`], on a node that legal moves lead to from a
    /// board of the heuristic's shape.
    #[inline(always)]
    pub(super) unsafe fn prune<V: Lanes, R: VectorHeuristic<V>>(
        &mut self,
        heuristic: &R,
        view: usize,
        rows: usize,
        meanwhile: impl FnOnce(&mut [u32]),
    ) {
        let RoundBuffers { children, lookups, successors, alive, .. } = self;
        // SAFETY: the caller vouches for the rows.
        unsafe { heuristic.fetch(lookups, rows) };
        meanwhile(&mut successors[..rows]);
        // SAFETY: `fetch` has just located the table entries of these rows.
        unsafe { lookups.read::<V>(rows) };
        for row in (0..rows).step_by(V::WIDTH) {
            let mut child = children.load::<V>(row);
            heuristic.finish(&mut child, view, lookups, row);
            children.store_some(row, &child, R::FINISH_FIELDS.iter().map(|field| view + field));
            let left = child[CONTROL] >> V::splat(LEFT_SHIFT);
            alive[row / V::WIDTH] &= !V::bits(left.less_than(R::estimate(&child, view)));
        }
    }

    /// Builds in full the unpruned children in `rows`, and returns their new rows, which are whole
    /// vectors from `start`. Each new vector takes at least the rest of an old one, whose parents
    /// all lay within one vector's width, so the number of vectors does not grow.
    #[inline(always)]
    pub(super) fn complete<V: Lanes, R: VectorHeuristic<V>>(
        &mut self,
        heuristic: &R,
        nodes: &StackColumns,
        rows: &Range<usize>,
        (start, bound): (usize, u8),
    ) -> Range<usize> {
        let RoundBuffers { children, entries, near, alive, .. } = self;
        let (n, mut kept) = (V::splat, rows.start..rows.start);
        for row in vectors::<V>(rows) {
            let (child, lanes) = (children.load::<V>(row), alive[row / V::WIDTH]);
            let packing = V::packing(lanes);
            V::load(&entries[row..]).permute(packing).store(&mut entries[kept.end..]);
            for &field in R::NEAR_FIELDS {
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
            let mut child = child(heuristic, nodes, entry.permute(sources), first);
            for &field in R::NEAR_FIELDS {
                child[field] = V::load(&near[field][kept.start..]).permute(sources);
            }
            extend_prefix(&mut child, bound);
            children.store(rows.end, &child);
            alive[rows.end / V::WIDTH] = lanes;
            (kept.start, rows.end) = (kept.start + count, rows.end + V::WIDTH);
        }
        rows
    }

    /// Applies the moves of the first `rows` children to their far views.
    #[inline(always)]
    pub(super) fn slide_far<V: Lanes, R: VectorHeuristic<V>>(
        &mut self,
        heuristic: &R,
        rows: usize,
    ) {
        let (n, RoundBuffers { children, lookups, successors, .. }) = (V::splat, self);
        for row in (0..rows).step_by(V::WIDTH) {
            let mut child = children.load(row);
            heuristic.slide(&mut child, FAR, lookups, row);
            children.store_some(row, &child, FAR..CONTROL + 1);
            ((child[CONTROL] & n(SWAPPED - 1)) >> n(2)).store(&mut successors[row..]);
        }
    }

    /// Pushes the unpruned children in `rows` on `stack`. Goals are added to `solutions` instead.
    #[inline(always)]
    pub(super) fn push<V: Lanes>(
        &mut self,
        rows: &Range<usize>,
        nodes: &mut StackColumns,
        stack: &mut ColumnStack,
        solutions: &mut Vec<PathPrefix>,
    ) {
        let RoundBuffers { children, successors, alive, .. } = self;
        let (n, mut top, mut any_solved) = (V::splat, stack.rows.end, 0);
        for row in vectors::<V>(rows) {
            let mut child = children.load::<V>(row);
            let automaton_state = V::load(&successors[row..]);
            let (control, lanes) = (child[CONTROL], &mut alive[row / V::WIDTH]);
            child[CONTROL] = control & n(!(SWAPPED - 1)) | automaton_state;
            let solved = V::bits((control >> n(LEFT_SHIFT)).equals(n(0)));
            let open = *lanes & !solved & !V::bits((automaton_state & n(15)).equals(n(0)));
            nodes.store(top, &permuted(child, V::packing(open)));
            top += open.count_ones() as usize;
            *lanes &= solved;
            any_solved |= *lanes;
        }
        stack.rows.end = top;
        for row in vectors::<V>(rows).take_while(|_| any_solved != 0) {
            solutions.extend(ones(alive[row / V::WIDTH]).map(|lane| children.prefix(row + lane)));
        }
    }
}

/// Writes `4 * parent + move` to `entries` for each move that `parents` allow, each parent's moves
/// in reverse alphabetical order, and returns the count. A vector of copies of the last follows.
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

/// Starts a vector of children as copies of their parents, with the move recorded and the near view
/// first. The parents of all `entries` must lie within one vector's width from that of `first`.
#[inline(always)]
fn child<V: Lanes>(
    heuristic: &impl VectorHeuristic<V>,
    parents: &StackColumns,
    entries: V,
    first: u32,
) -> [V; FIELDS] {
    let (n, first) = (V::splat, first >> 2);
    let mut nodes = permuted(parents.load(first as usize), (entries >> n(2)) - n(first));
    let (control, step) = (nodes[CONTROL], entries & n(3));
    let swapped = heuristic.swapped(&nodes, step);
    let same = (control & n(SWAPPED)).equals(swapped);
    for field in 0..VIEW {
        let (near, far) = (nodes[NEAR + field], nodes[FAR + field]);
        (nodes[NEAR + field], nodes[FAR + field]) =
            (V::select(same, near, far), V::select(same, far, near));
    }
    nodes[CONTROL] = (control & n(!(SWAPPED | 15)) | swapped | step << n(2)) - n(1 << LEFT_SHIFT);
    nodes
}

/// Appends each child's move to its path prefix.
#[inline(always)]
fn extend_prefix<V: Lanes>(nodes: &mut [V; FIELDS], bound: u8) {
    let (n, control) = (V::splat, nodes[CONTROL]);
    let (step, depth) = (control >> n(2) & n(3), n(bound.into()) - (control >> n(LEFT_SHIFT)));
    nodes[PREFIX_HIGH] = nodes[PREFIX_HIGH] | step << (n(32) - depth - depth);
    nodes[PREFIX_LOW] = nodes[PREFIX_LOW] | step << (n(64) - depth - depth);
}
