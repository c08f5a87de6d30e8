//! One shard's nodes at one level of a beam, and their scored children, in an *outbox* per shard.

use std::{io, ops::Range};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut, from_bytes, from_bytes_mut};

use super::{
    aim::Guide,
    heading::HomeOffset,
    history::{MOST_SHARDS, SEGMENT_LEN, Segment},
    neighbourhood::Neighbourhood,
    node::BeamNode,
    partial::{PartialChild, PartialRanking},
    ranking::{OffsetBoard, Ranking},
};
use crate::{
    puzzle::{Move, MoveSet, Shape},
    runtime::Arena,
};

/// A beam gets one shard per this many boards of its width, up to [`MOST_SHARDS`].
const SHARD_WIDTH: usize = 1024;
/// The depth limit of one beam. It bounds the move history, and keeps scores well inside 32 bits.
pub(super) const MOST_LEVELS: usize = 8192;
/// How many nodes are expanded together. A batch is scored one direction at a time, so that no
/// branch depends on which moves a node has.
pub(super) const BATCH: usize = 32;

/// The sizes of a beam's arrays, which depend only on the board's shape and the beam width.
#[derive(Clone, Copy)]
pub(super) struct BeamLayout {
    pub shards: usize,
    /// The most nodes in a shard.
    pub width: usize,
    /// The 32-bit words in one record: a node and its board.
    pub stride: usize,
    /// The most children that one shard passes to another. Any more, which is rare, are dropped.
    pub outbox: usize,
    /// The slots in a shard's table of the hashes of boards that it has seen.
    pub seen: usize,
    /// The most move segments in a shard's history. A beam that needs more stops.
    pub segments: usize,
}

/// A child that has been scored, but whose board has not been built.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BeamChild {
    /// The sort key by which the beam keeps children: the score plus [`Guide::steering`].
    pub key: i32,
    pub score: i32,
    pub hash: u32,
    /// The parent's index in the layer of `shard`. `step` is the move from the parent.
    pub parent: u16,
    pub shard: u8,
    pub step: u8,
}

pub(super) struct ShardLayer {
    layout: BeamLayout,
    shard: usize,
    /// The layer's records, each a node followed by its board.
    pub records: Arena<u32>,
    pub count: usize,
    outboxes: Arena<BeamChild>,
    filled: [usize; MOST_SHARDS],
}

impl BeamLayout {
    pub fn new(shape: Shape, width: usize) -> BeamLayout {
        let shards = (width / SHARD_WIDTH).clamp(1, MOST_SHARDS);
        let (width, levels) = (width / shards, shape.most_moves().min(MOST_LEVELS));
        assert!(width <= 1 << u16::BITS, "a parent's place has 16 bits");
        let board_bytes = size_of::<HomeOffset>() * OffsetBoard::len(shape);
        BeamLayout {
            shards,
            width,
            stride: (size_of::<BeamNode>() + board_bytes).div_ceil(4),
            outbox: 3 * width / shards + 16,
            seen: (4 * width).next_power_of_two().max(4096),
            segments: levels.div_ceil(SEGMENT_LEN) * (width / 16).max(16),
        }
    }

    /// Allocates one of a shard's arrays. A narrow beam is short-lived, so small ones use the heap.
    pub fn array<T: Pod>(self, len: usize) -> io::Result<Arena<T>> {
        let is_small = self.shards == 1 && len * size_of::<T>() <= 256 << 10;
        if is_small { Arena::on_heap(len) } else { Arena::new(len) }
    }

    /// The memory that all the beam's shards take together.
    pub fn bytes(self) -> usize {
        let children = self.shards * self.outbox * size_of::<BeamChild>();
        let layer = 4 * self.width * self.stride + children;
        self.shards * (2 * layer + children + 4 * self.seen + self.segments * size_of::<Segment>())
    }
}

impl ShardLayer {
    pub fn new(layout: BeamLayout, shard: usize) -> io::Result<ShardLayer> {
        let records = layout.array(layout.width * layout.stride)?;
        let outboxes = layout.array(layout.shards * layout.outbox)?;
        Ok(ShardLayer { layout, shard, records, count: 0, outboxes, filled: [0; _] })
    }

    /// Empties the outboxes of scored children, before `count` new nodes are written.
    pub fn reset(&mut self, count: usize) {
        (self.count, self.filled) = (count, [0; _]);
    }

    /// Makes this layer a beam's first level: stores `root` and its board, and scores its children.
    pub fn set_root(&mut self, root: BeamNode, offsets: &[HomeOffset], guide: &Guide) {
        self.reset(1);
        let (node, board) = split_mut(&mut self.records[..self.layout.stride]);
        *node = BeamNode { onward: MoveSet::ALL.0.into(), ..root };
        board[..offsets.len()].copy_from_slice(offsets);
        self.expand(0..1, &mut Zeroable::zeroed(), guide);
    }

    #[inline]
    pub fn get(&self, place: usize) -> (&BeamNode, OffsetBoard<'_>) {
        split(&self.records[place * self.layout.stride..][..self.layout.stride])
    }

    /// The scored children whose hash assigns them to `shard`.
    pub fn children(&self, shard: usize) -> &[BeamChild] {
        &self.outboxes[shard * self.layout.outbox..][..self.filled[shard]]
    }

    /// Scores the children of the range `nodes`, whose length is at most [`BATCH`].
    #[inline(never)]
    pub fn expand(
        &mut self,
        nodes: Range<usize>,
        nearby: &mut [Neighbourhood; BATCH],
        guide: &Guide,
    ) {
        let (ranking, stride) = (&guide.ranking, self.layout.stride);
        if let Some(partial) = &guide.partial {
            return self.expand_partial(nodes, ranking, partial);
        }
        let records = self.records[nodes.start * stride..nodes.end * stride].chunks_exact(stride);
        // For each move, a bit for each node of the batch that can make it.
        let mut movers = [0u32; 4];
        for (at, (near, (node, board))) in nearby.iter_mut().zip(records.map(split)).enumerate() {
            let blank = usize::from(node.blank);
            near.load(board.0, &ranking.windows[blank]);
            let moves = u32::from(node.onward) & u32::from(ranking.cells[blank].moves.0);
            movers = std::array::from_fn(|step| movers[step] | (moves >> step & 1) << at);
        }
        nearby[..nodes.len()].iter_mut().for_each(Neighbourhood::index_squares);
        self.score::<0>(nodes.start, nearby, movers[0], guide);
        self.score::<1>(nodes.start, nearby, movers[1], guide);
        self.score::<2>(nodes.start, nearby, movers[2], guide);
        self.score::<3>(nodes.start, nearby, movers[3], guide);
    }

    /// [`ShardLayer::expand`] for a partial goal.
    #[inline(never)]
    fn expand_partial(&mut self, nodes: Range<usize>, ranking: &Ranking, partial: &PartialRanking) {
        let (stride, shard) = (self.layout.stride, self.shard as u8);
        for parent in nodes {
            let (node, board) = split(&self.records[parent * stride..][..stride]);
            let moves = MoveSet(node.onward as u8 & ranking.cells[usize::from(node.blank)].moves.0);
            for step in moves.iter() {
                let child @ PartialChild { score, hash, .. } =
                    PartialRanking::child(ranking, node, board, step);
                let key = score + partial.steering(ranking, &child, board);
                let (parent, step) = (parent as u16, step as u8);
                let child = BeamChild { key, score, hash, parent, shard, step };
                post(child, self.layout, &mut self.outboxes, &mut self.filled);
            }
        }
    }

    /// Scores the move `STEP` for the nodes in the mask `movers`, whose bit 0 is node `first`.
    #[inline(never)]
    fn score<const STEP: usize>(
        &mut self,
        first: usize,
        nearby: &[Neighbourhood; BATCH],
        movers: u32,
        guide: &Guide,
    ) {
        let (layout @ BeamLayout { stride, .. }, ranking) = (self.layout, &guide.ranking);
        let (records, outboxes, costs) =
            (&*self.records, &mut *self.outboxes, &ranking.model.costs);
        for at in crate::puzzle::ones(movers) {
            let (node, offsets) = split(&records[(first + at) * stride..][..stride]);
            let slide = ranking.slide(offsets, node.blank.into(), Move::ALL[STEP]);
            let steering = guide.steering(node, offsets, &slide);
            let hash = ranking.hash(node.hash, &slide, node.blank.into());
            let score = node.score
                + ranking.cost(&slide)
                + i32::from(nearby[at].change::<STEP>(costs, slide.along));
            let (key, parent) = (score + steering, (first + at) as u16);
            let (shard, step) = (self.shard as u8, STEP as u8);
            let child = BeamChild { key, score, hash, parent, shard, step };
            post(child, layout, outboxes, &mut self.filled);
        }
    }
}

/// Puts `child` in the outbox for its shard, unless that is full. `filled` has the outboxes' sizes.
#[inline(always)]
fn post(
    child: BeamChild,
    layout: BeamLayout,
    outboxes: &mut [BeamChild],
    filled: &mut [usize; MOST_SHARDS],
) {
    let to = shard_of(child.hash, layout.shards);
    if filled[to] < layout.outbox {
        outboxes[to * layout.outbox + filled[to]] = child;
        filled[to] += 1;
    }
}

/// The shard that owns the board with `hash`. A move adds a constant to a hash, so without mixing,
/// the many nodes of a shard that make the same move would all crowd one outbox.
#[inline(always)]
pub(super) fn shard_of(hash: u32, shards: usize) -> usize {
    let mixed = (hash ^ hash >> 15).wrapping_mul(0x9e37_79b9);
    ((u64::from(mixed) * shards as u64) >> 32) as usize % MOST_SHARDS
}

#[inline(always)]
pub(super) fn split(record: &[u32]) -> (&BeamNode, OffsetBoard<'_>) {
    let (node, offsets) = record.split_at(size_of::<BeamNode>() / 4);
    (from_bytes(cast_slice(node)), OffsetBoard(cast_slice(offsets)))
}

#[inline(always)]
pub(super) fn split_mut(record: &mut [u32]) -> (&mut BeamNode, &mut [HomeOffset]) {
    let (node, offsets) = record.split_at_mut(size_of::<BeamNode>() / 4);
    (from_bytes_mut(cast_slice_mut(node)), cast_slice_mut(offsets))
}
