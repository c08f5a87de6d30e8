//! A *shard* is the part of a beam that one thread advances from one level to the next.
//!
//! A board's hash chooses its shard, so each shard gets a fair sample of the children, and every
//! copy of a given board. A shard can thus keep its best and drop duplicates without communication.

use std::{io, ops::Deref};

use smallvec::SmallVec;

use super::{
    aim::Guide,
    heading::HomeOffset,
    history::{History, MOST_SHARDS},
    layer::{BATCH, BeamChild, BeamLayout, ShardLayer, split, split_mut},
    neighbourhood::Neighbourhood,
    node::BeamNode,
    partial::{PartialChild, PartialRanking},
    ranking::OffsetBoard,
};
use crate::{
    puzzle::{Move, MoveSet},
    runtime::{Arena, prefetch},
    search::Counts,
};

/// The most cache lines of a parent's record to prefetch. The hardware prefetches any more.
const FETCH_LINES: usize = 4;
/// The most buckets in the histogram by which children are chosen.
const MOST_BUCKETS: usize = 2048;

/// The state that one part of a beam keeps from level to level.
pub(super) struct BeamShard {
    layout: BeamLayout,
    number: usize,
    inbox: Arena<BeamChild>,
    /// A direct-mapped table of the hashes of boards already built, for dropping duplicates.
    seen: Arena<u32>,
    pub history: History,
    /// Scratch space for scoring one batch of nodes.
    nearby: Box<[Neighbourhood; BATCH]>,
}

/// The result of advancing one shard by one level.
pub(super) struct ShardReport {
    pub counts: Counts,
    /// The least [`Guide::remaining`], with the shard and the index of the node that has it.
    pub furthest: (i32, usize, usize),
    /// The least sort key, with the shard and the index of the node that has it.
    pub leader: (i32, usize, usize),
    pub is_history_full: bool,
}

impl BeamShard {
    pub fn new(layout: BeamLayout, number: usize) -> io::Result<BeamShard> {
        let inbox = layout.array(layout.shards * layout.outbox)?;
        let seen = layout.array(layout.seen)?;
        let history = History::new(number, layout.array(layout.segments)?);
        Ok(BeamShard { layout, number, inbox, seen, history, nearby: bytemuck::zeroed_box() })
    }

    /// Builds `next`, this shard's layer of `level`, from `parents`, the previous level's layers.
    pub fn step(
        &mut self,
        parents: &[impl Deref<Target = ShardLayer>],
        next: &mut ShardLayer,
        level: usize,
        guide: &Guide,
    ) -> ShardReport {
        let (received, count) = self.choose(parents, guide.partial.is_some());
        let (stride, chosen) = (self.layout.stride, &self.inbox[..count]);
        let records: SmallVec<[&[u32]; MOST_SHARDS]> =
            parents.iter().map(|it| &*it.records).collect();
        let records = &records[..];
        let parent = |child: &BeamChild| {
            &records[usize::from(child.shard)][usize::from(child.parent) * stride..][..stride]
        };
        // Both minima pack a value above a node's index, so that one comparison tracks the two.
        let (mut furthest, mut leader) = (i64::MAX, i64::MAX);
        next.reset(count);
        for (first, batch) in (0..).step_by(BATCH).zip(chosen.chunks(BATCH)) {
            let made = next.records[first * stride..].chunks_exact_mut(stride);
            for (place, (child, record)) in (first as i64..).zip(batch.iter().zip(made)) {
                let node = make(child, parent(child), record, guide);
                furthest = furthest.min(i64::from(guide.remaining(node, child.key)) << 32 | place);
                leader = leader.min(i64::from(child.key) << 32 | place);
            }
            if parents.len() > 1 {
                for record in chosen.iter().skip(first + BATCH).take(BATCH).map(parent) {
                    (0..FETCH_LINES)
                        .for_each(|line| prefetch(&record[(16 * line).min(stride - 1)]));
                }
            }
            next.expand(first..first + batch.len(), &mut self.nearby, guide);
        }
        let made = next.records.chunks_exact_mut(stride).take(count);
        let has_room = self.history.record(level, made.map(|it| &mut split_mut(it).0.recent));
        let unpack = |both: i64| ((both >> 32) as i32, self.number, both as u32 as usize);
        ShardReport {
            counts: Counts { generated: received as u64, expanded: count as u64 },
            furthest: unpack(furthest),
            leader: unpack(leader),
            is_history_full: !has_room,
        }
    }

    /// Moves the shard's best children, less duplicates, to the front of its inbox. Returns how
    /// many children it received and how many it kept.
    ///
    /// Towards a partial goal most children are duplicates, which would leave the beam half empty. So
    /// if `is_partial` they are dropped first, although that takes longer.
    #[inline(never)]
    fn choose(
        &mut self,
        parents: &[impl Deref<Target = ShardLayer>],
        is_partial: bool,
    ) -> (usize, usize) {
        let (inbox, seen, width) = (&mut *self.inbox, &mut *self.seen, self.layout.width);
        let mut received = 0;
        for children in parents.iter().map(|layer| layer.children(self.number)) {
            inbox[received..][..children.len()].copy_from_slice(children);
            received += children.len();
        }
        let kept = if is_partial {
            let unseen = keep_unseen(&mut inbox[..received], seen);
            keep_least(&mut inbox[..unseen], width, MOST_BUCKETS)
        } else {
            let buckets = (4 * width).next_power_of_two().min(MOST_BUCKETS);
            let best = keep_least(&mut inbox[..received], width, buckets);
            keep_unseen(&mut inbox[..best], seen)
        };
        (received, kept)
    }
}

/// Moves to the front the children whose hashes are not in `seen`, and adds those hashes to it.
/// Returns how many it kept. The length of `seen` is a power of two.
fn keep_unseen(children: &mut [BeamChild], seen: &mut [u32]) -> usize {
    let (mask, mut kept) = (seen.len() - 1, 0);
    for at in 0..children.len() {
        let child = children[at];
        let slot = &mut seen[(child.hash >> 6) as usize & mask];
        children[kept] = child;
        kept += usize::from(std::mem::replace(slot, child.hash) != child.hash);
    }
    kept
}

/// Builds the node and board of `child` in the record `into`, from the record `parent`.
#[inline(always)]
fn make<'a>(child: &BeamChild, parent: &[u32], into: &'a mut [u32], guide: &Guide) -> &'a BeamNode {
    into.copy_from_slice(parent);
    let ((old, old_offsets), (node, offsets)) = (split(parent), split_mut(into));
    let step = Move::from_bits(child.step.into());
    let (recent, onward) = (old.recent.then(step), MoveSet::ALL.without(step.opposite()).0.into());
    if guide.partial.is_some() {
        let PartialChild { blank, score, hash, manhattan, offset } =
            PartialRanking::child(&guide.ranking, old, old_offsets, step);
        OffsetBoard::slide(offsets, old.blank.into(), blank, offset);
        *node = BeamNode { recent, score, hash, manhattan, blank: blank as u16, onward, ..*old };
        return node;
    }
    let slide = guide.ranking.slide(old_offsets, old.blank.into(), step);
    OffsetBoard::slide(offsets, old.blank.into(), slide.from, HomeOffset::new(slide.offset));
    *node = BeamNode {
        recent,
        score: child.score,
        hash: child.hash,
        manhattan: old.manhattan + slide.manhattan(),
        blank: slide.from as u16,
        onward,
        row: guide.row_after(old, old_offsets, &slide),
    };
    node
}

/// Moves to the front the `most` children with the least keys, as judged by one histogram of so
/// many `buckets`, and keeps their order. Returns how many it kept.
fn keep_least(children: &mut [BeamChild], most: usize, buckets: usize) -> usize {
    if children.len() <= most {
        return children.len();
    }
    let range = |(low, high): (i32, i32), it: &BeamChild| (low.min(it.key), high.max(it.key));
    let (low, high) = children.iter().fold((i32::MAX, i32::MIN), range);
    let mut sizes = vec![0; buckets];
    let shift =
        (high.abs_diff(low) / sizes.len() as u32).checked_ilog2().map_or(0, |bits| bits + 1);
    let bucket = |child: BeamChild| (child.key.wrapping_sub(low) as u32 >> shift) as usize;
    children.iter().for_each(|&child| sizes[bucket(child)] += 1);
    let (mut last, mut room, mut kept) = (0, most as u32, 0);
    while sizes[last] <= room {
        (room, last) = (room - sizes[last], last + 1);
    }
    for at in 0..children.len() {
        // The first children in the bucket at the cutoff fill the room that is left.
        let (child, end) = (children[at], last + usize::from(room > 0));
        children[kept] = child;
        kept += usize::from(bucket(child) < end);
        room = room.saturating_sub((bucket(child) == last).into());
    }
    kept
}
