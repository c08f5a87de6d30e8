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
    heading::Way,
    layer::{Layer, Layout, MOST_LEVELS},
    ranking::Ways,
    region::Region,
    shard::{Report, Shard},
    trail::RecentMoves,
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
const NODES_PER_TURN: u64 = 16 << 20;
/// The cost of scoring one node, as the number of bytes that take as long to copy.
const SCORING_BYTES: u64 = 2 << 10;
/// How long an idle thread waits for other threads to finish a level.
const PATIENCE: Duration = Duration::from_millis(1);

pub(super) struct Beam {
    guide: RwLock<Guide>,
    shards: Vec<Mutex<Shard>>,
    /// Each shard's layers for the even levels, and for the odd ones.
    layers: [Vec<RwLock<Layer>>; 2],
    /// How many nodes one call of `work` builds before it returns.
    node_budget: u64,
    front: Mutex<Front>,
    changed: Condvar,
}

#[derive(Default)]
struct Front {
    /// The last level that every shard has finished.
    level: usize,
    /// How many shards of the next level threads have taken. `reports` has the finished ones.
    taken: usize,
    reports: Vec<Report>,
    /// The node nearest to the aim so far: its [`Guide::remaining`], its level and its moves.
    furthest: (i32, usize, RecentMoves),
    counts: Counts,
    is_over: bool,
    /// Whether a thread panicked while building a shard.
    is_broken: bool,
}

impl Beam {
    pub fn new(region: &Region, aim: Aim, width: usize, model: Arc<Model>) -> io::Result<Beam> {
        let (layout, mut guide) =
            (Layout::new(region.shape, width), Guide::new(region, aim, model));
        let (root, ways) = (guide.root(region), Ways::of(region));
        let shards = (0..layout.shards).map(|number| Shard::new(layout, number).map(Mutex::new));
        let layers =
            || (0..layout.shards).map(|number| Layer::new(layout, number).map(RwLock::new));
        let layers =
            [layers().collect::<io::Result<Vec<_>>>()?, layers().collect::<io::Result<_>>()?];
        guide.follow(0, Ways(&ways));
        layers[0][0].write().plant(root, &ways, &guide);
        let is_over = guide.measure(&root, 0) == REACHED;
        let furthest = (if is_over { REACHED } else { i32::MAX }, 0, root.trail);
        Ok(Beam {
            guide: RwLock::new(guide),
            shards: shards.collect::<io::Result<_>>()?,
            layers,
            node_budget: NODES_PER_TURN / (SCORING_BYTES + size_of_val(&ways[..]) as u64),
            front: Front { is_over, furthest, ..Front::default() }.into(),
            changed: Condvar::default(),
        })
    }

    /// The moves to the node that came nearest to the beam's aim, and whether it reached the aim.
    pub fn outcome(&self) -> (Vec<Move>, bool) {
        let Front { furthest: (measure, level, trail), is_broken, .. } = *self.front.lock();
        assert!(!is_broken, "a search thread panicked");
        let shards: Vec<_> = self.shards.iter().map(Mutex::lock).collect();
        let histories: Vec<_> = shards.iter().map(|shard| &shard.history).collect();
        (trail.moves(level, &histories), measure == REACHED)
    }

    pub fn counts(&self) -> Counts {
        self.front.lock().counts
    }

    /// Runs a one-shard beam to its end, passing `look` the boards of each level after the root.
    pub fn watch(&self, mut look: impl FnMut(&Guide, &dyn Fn(usize) -> Vec<Way>)) {
        let mut front = self.front.lock();
        while !front.is_over {
            self.step(&mut front);
            let layer = self.layers[front.level % 2][0].read();
            look(&self.guide.read(), &|place| layer.get(place % layer.count.max(1)).1.0.to_vec());
        }
    }

    /// Builds the next untaken shard of the next level, and returns how many nodes it has.
    fn step(&self, front: &mut MutexGuard<Front>) -> u64 {
        let (number, level) = (front.taken, front.level + 1);
        front.taken += 1;
        let step = || {
            let parents: SmallVec<[_; 4]> =
                self.layers[1 - level % 2].iter().map(RwLock::read).collect();
            let (mut next, guide) = (self.layers[level % 2][number].write(), self.guide.read());
            self.shards[number].lock().step(&parents, &mut next, level, &guide)
        };
        let Ok(report) = MutexGuard::unlocked(front, || catch_unwind(AssertUnwindSafe(step)))
        else {
            (front.is_broken, front.is_over) = (true, true);
            return 0;
        };
        let made = report.counts.expanded;
        front.counts += report.counts;
        front.reports.push(report);
        if front.reports.len() == self.shards.len() {
            self.close_level(front);
            self.changed.notify_all();
        }
        made
    }

    fn close_level(&self, front: &mut Front) {
        (front.level, front.taken) = (front.level + 1, 0);
        let reports = || front.reports.iter().filter(|report| report.counts.expanded > 0);
        let (Some((measure, shard, place)), Some(leader), false) = (
            reports().map(|report| report.furthest).min(),
            reports().map(|report| report.leader).min(),
            reports().any(|report| report.is_history_full),
        ) else {
            front.is_over = true;
            return;
        };
        let (layers, mut guide) = (&self.layers[front.level % 2], self.guide.write());
        if measure < front.furthest.0 {
            front.furthest = (measure, front.level, layers[shard].read().get(place).0.trail);
        }
        guide.follow(front.level, layers[leader.1].read().get(leader.2).1);
        front.is_over |= measure == REACHED
            || front.level >= MOST_LEVELS.min(front.furthest.1 + guide.patience());
        front.reports.clear();
    }
}

impl ParallelWork for Beam {
    fn work(&self, _: bool) -> bool {
        let (mut front, mut node_budget) = (self.front.lock(), self.node_budget);
        while !front.is_over && node_budget > 0 {
            if front.taken < self.shards.len() {
                node_budget = node_budget.saturating_sub(self.step(&mut front));
            } else if self.changed.wait_for(&mut front, PATIENCE).timed_out() {
                break;
            }
        }
        front.is_over
    }

    fn generated(&self) -> u64 {
        self.counts().generated
    }
}
