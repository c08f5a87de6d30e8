//! A beam search: breadth first, keeping only the best boards of each level.
//!
//! Any thread can take the next shard of the level being built, and the thread that finishes the
//! last shard starts the next level. The result does not depend on which thread takes which shard.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use smallvec::SmallVec;

use super::{
    aim::{Aim, Guide, REACHED},
    history::RecentMoves,
    layer::{BeamLayout, MOST_LEVELS, ShardLayer},
    ranking::OffsetBoard,
    region::Region,
    shard::{BeamShard, ShardReport},
    weights::Model,
};
use crate::{
    puzzle::Move,
    runtime::{
        ParallelWork,
        sync::{Condvar, Mutex, MutexGuard, RwLock},
    },
    search::Counts,
};

/// The bytes of boards that one call of `work` builds: about a millisecond's worth.
const BYTES_PER_TURN: u64 = 16 << 20;
/// The cost of scoring one node, as the number of bytes that take as long to copy.
const SCORING_BYTES: u64 = 2 << 10;
/// How long an idle thread waits for other threads to finish a level.
const LEVEL_WAIT: Duration = Duration::from_millis(1);

pub(super) struct Beam {
    guide: RwLock<Guide>,
    shards: Vec<Mutex<BeamShard>>,
    /// Each shard's layers for the even levels, and for the odd ones.
    layers: [Vec<RwLock<ShardLayer>>; 2],
    /// How many nodes one call of `work` builds before it returns.
    node_budget: u64,
    state: Mutex<BeamState>,
    changed: Condvar,
}

#[derive(Default)]
struct BeamState {
    /// The last level that every shard has finished.
    level: usize,
    /// How many shards of the next level threads have taken. `reports` has the finished ones.
    taken: usize,
    reports: Vec<ShardReport>,
    /// The node nearest to the aim so far: its [`Guide::remaining`], its level and its moves.
    furthest: (i32, usize, RecentMoves),
    counts: Counts,
    is_over: bool,
    /// Whether a thread panicked while building a shard.
    is_broken: bool,
}

impl Beam {
    pub fn new(region: &Region, aim: Aim, width: usize, model: Arc<Model>) -> io::Result<Beam> {
        let layout = BeamLayout::new(region.shape, width);
        let mut guide = Guide::new(region, aim, model);
        let (root, board) = (guide.root(region), guide.board(region));
        let shards = (0..layout.shards).map(|at| BeamShard::new(layout, at).map(Mutex::new));
        let layer = |number| ShardLayer::new(layout, number).map(RwLock::new);
        let level = || (0..layout.shards).map(layer).collect::<io::Result<Vec<_>>>();
        let layers = [level()?, level()?];
        guide.refit_potential(0, OffsetBoard(&board));
        layers[0][0].write().set_root(root, &board, &guide);
        let is_over = guide.remaining(&root, 0) == REACHED;
        let furthest = (if is_over { REACHED } else { i32::MAX }, 0, root.recent);
        Ok(Beam {
            guide: RwLock::new(guide),
            shards: shards.collect::<io::Result<_>>()?,
            layers,
            node_budget: BYTES_PER_TURN / (SCORING_BYTES + size_of_val(&board[..]) as u64),
            state: BeamState { is_over, furthest, ..BeamState::default() }.into(),
            changed: Condvar::default(),
        })
    }

    /// The moves to the node that came nearest to the beam's aim, and whether it reached the aim.
    pub fn outcome(&self) -> (Vec<Move>, bool) {
        let BeamState { furthest: (remaining, level, recent), is_broken, .. } = *self.state.lock();
        assert!(!is_broken, "a search thread panicked");
        let shards: Vec<_> = self.shards.iter().map(Mutex::lock).collect();
        let histories: Vec<_> = shards.iter().map(|shard| &shard.history).collect();
        (recent.moves(level, &histories), remaining == REACHED)
    }

    pub fn counts(&self) -> Counts {
        self.state.lock().counts
    }

    /// Runs a one-shard beam to its end, passing `look` the layer of each level after the root.
    pub fn watch(&self, mut look: impl FnMut(&Guide, &ShardLayer)) {
        let mut state = self.state.lock();
        while !state.is_over {
            self.step(&mut state);
            look(&self.guide.read(), &self.layers[state.level % 2][0].read());
        }
    }

    /// Builds the next untaken shard of the next level, and returns how many nodes it has.
    fn step(&self, state: &mut MutexGuard<BeamState>) -> u64 {
        let (number, level) = (state.taken, state.level + 1);
        state.taken += 1;
        let step = || {
            let parents: SmallVec<[_; 4]> =
                self.layers[1 - level % 2].iter().map(RwLock::read).collect();
            let (mut next, guide) = (self.layers[level % 2][number].write(), self.guide.read());
            self.shards[number].lock().step(&parents, &mut next, level, &guide)
        };
        let Ok(report) = MutexGuard::unlocked(state, || catch_unwind(AssertUnwindSafe(step)))
        else {
            (state.is_broken, state.is_over) = (true, true);
            return 0;
        };
        let made = report.counts.expanded;
        state.counts += report.counts;
        state.reports.push(report);
        if state.reports.len() == self.shards.len() {
            self.close_level(state);
            self.changed.notify_all();
        }
        made
    }

    fn close_level(&self, state: &mut BeamState) {
        (state.level, state.taken) = (state.level + 1, 0);
        let reports = || state.reports.iter().filter(|report| report.counts.expanded > 0);
        let (Some((remaining, shard, place)), Some(leader), false) = (
            reports().map(|report| report.furthest).min(),
            reports().map(|report| report.leader).min(),
            reports().any(|report| report.is_history_full),
        ) else {
            state.is_over = true;
            return;
        };
        let (layers, mut guide) = (&self.layers[state.level % 2], self.guide.write());
        if remaining < state.furthest.0 {
            state.furthest = (remaining, state.level, layers[shard].read().get(place).0.recent);
        }
        guide.refit_potential(state.level, layers[leader.1].read().get(leader.2).1);
        state.is_over |= remaining == REACHED
            || state.level >= MOST_LEVELS.min(state.furthest.1 + guide.patience());
        state.reports.clear();
    }
}

impl ParallelWork for Beam {
    fn work(&self, _: bool) -> bool {
        let (mut state, mut node_budget) = (self.state.lock(), self.node_budget);
        while !state.is_over && node_budget > 0 {
            if state.taken < self.shards.len() {
                node_budget = node_budget.saturating_sub(self.step(&mut state));
            } else if self.changed.wait_for(&mut state, LEVEL_WAIT).timed_out() {
                break;
            }
        }
        state.is_over
    }

    fn generated(&self) -> u64 {
        self.counts().generated
    }
}
