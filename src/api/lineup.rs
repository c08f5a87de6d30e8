//! The 4x4 boards that a session has queued, so that they can be searched in convoys.
//!
//! Each is still a question of its own. When one's turn comes and it has no head start, it leads the
//! next boards in line through a convoy, and leaves each a head start. For most, that is the solution.
//! Its own board is among them, unless another thread has that in hand. No question ever waits for a
//! head start, since it would find the same without one.

use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
    time::Duration,
};

use super::Options;
use crate::{
    heuristic::Splits,
    puzzle::{Board, Puzzle, Shape},
    runtime::{TaskContext, sync::Mutex},
    search::{Engine, HeadStart, SearchMode},
};

/// The most boards that a question leads. It is delayed by their searches, which for random boards
/// take under 10 ms.
const MOST_LED: usize = 64;
/// No question's clock runs during a convoy, so one with less time than this keeps out of them.
const LEAST_TIMEOUT: Duration = Duration::from_secs(1);

/// The places of the boards that have yet to be in a convoy, the oldest first.
#[derive(Default)]
pub(crate) struct Lineup(Mutex<VecDeque<Weak<Place>>>);

/// A question's place in line, for as long as the question lasts.
pub(crate) struct Place {
    lineup: Arc<Lineup>,
    puzzle: Puzzle<Board>,
    mode: SearchMode,
    /// With the tables that it rests on.
    head_start: Mutex<Option<(HeadStart, Weak<Splits>)>>,
}

impl Lineup {
    /// A place for a question that begins by solving `puzzle`, if a convoy can do that for it.
    pub fn join(
        self: &Arc<Self>,
        puzzle: &Puzzle,
        options: Options,
        mode: SearchMode,
    ) -> Option<Arc<Place>> {
        let is_suited = puzzle.shape() == Shape::FIFTEEN
            && Options { timeout: None, ..options } == Options::default()
            && options.timeout.is_none_or(|timeout| timeout >= LEAST_TIMEOUT);
        let puzzle =
            is_suited.then(|| puzzle.packed())?.ok().filter(|it| it.board() != it.goal())?;
        let place = Arc::new(Place { lineup: self.clone(), puzzle, mode, head_start: None.into() });
        let mut places = self.0.lock();
        while places.pop_front_if(|place| place.strong_count() == 0).is_some() {}
        places.push_back(Arc::downgrade(&place));
        Some(place)
    }

    /// Takes the first places that are like `leader`'s, and leaves the other threads their share.
    fn take(&self, leader: &Place, threads: usize) -> Vec<Arc<Place>> {
        let (mut places, mut taken) = (self.0.lock(), Vec::new());
        let most = places.len().div_ceil(threads.max(1)).min(MOST_LED);
        let kind = |place: &Place| (place.puzzle.goal(), place.mode);
        while taken.len() < most
            && let Some(place) = places.front().map(Weak::upgrade)
            && place.as_ref().is_none_or(|place| kind(place) == kind(leader))
        {
            places.pop_front();
            taken.extend(place);
        }
        // Checking parity takes longer than all the rest, and the thread that asks needs this lock.
        drop(places);
        taken.retain(|place| place.puzzle.is_solvable());
        taken
    }
}

impl Place {
    /// What a convoy has found out about the board, on `engine`'s very tables. So if those are still
    /// intact afterwards, it can be trusted.
    pub(super) async fn head_start(
        &self,
        engine: &Engine,
        context: &TaskContext,
        threads: usize,
    ) -> Option<HeadStart> {
        context.pause().await.ok()?;
        if self.head_start.lock().is_none() {
            let places = self.lineup.take(self, threads);
            let convoy = engine.convoy(self.mode).filter(|_| places.len() > 1)?;
            let boards: Vec<_> = places.iter().map(|place| place.puzzle.board()).collect();
            let leave = |at: usize, head_start| {
                *places[at].head_start.lock() = Some((head_start, engine.tables()));
            };
            context.off_the_clock(convoy.run(&boards, context, leave)).await.ok()?;
        }
        let (head_start, tables) = self.head_start.lock().take()?;
        tables.ptr_eq(&engine.tables()).then_some(head_start)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::{
        api::{Config, Kernel, Solver},
        puzzle::Board,
    };

    #[test]
    fn a_leader_leaves_head_starts_that_hold_only_on_its_own_tables() {
        let (folder, mut rng) =
            (tempfile::tempdir().unwrap(), rand_chacha::ChaCha8Rng::seed_from_u64(1));
        let config = Config { threads: 2, pdb_dir: folder.path().into(), ..Config::default() };
        let goal = Board::from_fn(Shape::FIFTEEN, |cell| cell as u8);
        let (lineup, options) = (Arc::<Lineup>::default(), Options::default());
        let mut join = |options| {
            let puzzle = Puzzle::between(goal.wandered(30, &mut rng).into(), goal.into());
            lineup.join(&puzzle, options, SearchMode::FirstSolution)
        };
        assert!(join(Options { at_most: Some(20), ..options }).is_none());
        assert!(join(Options { timeout: Some(LEAST_TIMEOUT / 2), ..options }).is_none());
        let places: Vec<_> = (0..2 * MOST_LED).map(|_| join(options).unwrap()).collect();
        let claim = |place: &Arc<Place>, solver: &Solver| {
            let (place, session) = (place.clone(), solver.session());
            let ticket = session.spawn(options, move |job| async move {
                let engine = job.engine_on(&*job.tables(goal, false, 0).await?, goal);
                Ok(place
                    .head_start(&engine, &job.context, 1)
                    .await
                    .is_some_and(|it| it.moves.is_some()))
            });
            ticket.wait().unwrap()
        };
        let [solver, other] = [config.clone(), config].map(|it| Solver::new(it).unwrap());
        let has_convoys = solver.usage().kernel != Kernel::Portable;
        assert_eq!(claim(&places[0], &solver), has_convoys);
        let led = places.iter().filter(|place| place.head_start.lock().is_some()).count();
        assert_eq!(led, if has_convoys { MOST_LED - 1 } else { 0 });
        assert_eq!([claim(&places[1], &solver), claim(&places[2], &other)], [has_convoys, false]);
    }
}
