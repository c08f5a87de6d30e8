//! Questions in flight, from one client.

use std::sync::{Arc, atomic::AtomicUsize};

use super::{
    AllSolutions, Detour, Error, Hint, Options, Review, Scramble, Scrambles, Solution, Ticket,
    Trace,
    job::{Job, Resources, contained},
    lineup::Lineup,
    result_room::{Line, ResultRoom},
    ticket::Outbox,
};
use crate::{
    puzzle::{Grid, Move, MoveSet, Puzzle},
    runtime::{Client, Pool},
    search::SearchMode,
};

/// One client of a solver. Its questions run on all threads, taking turns with other sessions'.
/// The caller decides how many to have in flight, and 4x4 boards go fastest in hundreds. Dropping it
/// cancels those that are unfinished.
///
/// Each method queues the question that [`Solver`](super::Solver)'s method of that name answers.
pub struct Session {
    pub(super) resources: Arc<Resources>,
    client: Client,
    pub(crate) lineup: Arc<Lineup>,
    large_searches: Arc<AtomicUsize>,
    long_results: Arc<Line>,
    on_answer: Option<Arc<dyn Fn() + Send + Sync>>,
    // Keeps the threads going for as long as there is a session.
    _pool: Arc<Pool>,
}

#[expect(missing_docs, reason = "the solver's methods of the same names say it")]
impl Session {
    pub fn solve(&self, puzzle: impl Into<Puzzle>, options: Options) -> Ticket<Solution> {
        self.solve_at(SearchMode::FirstSolution, puzzle.into(), options)
    }

    /// [`Session::solve`], for when only the length matters. It is faster, but which of the optimal
    /// solutions it gives may differ from run to run.
    pub fn solve_any(&self, puzzle: impl Into<Puzzle>, options: Options) -> Ticket<Solution> {
        self.solve_at(SearchMode::AnySolution, puzzle.into(), options)
    }

    /// One part of a proof that is split by its opening moves: [`Session::solve`], for the board that
    /// an opening has led to with its `last` move. Solutions that start by undoing that belong to
    /// other parts. So the bound, and any claim to be optimal, hold only if no optimal solution starts
    /// that way, as none does after an opening of an optimal solution.
    pub fn solve_onward(
        &self,
        puzzle: impl Into<Puzzle>,
        last: Move,
        options: Options,
    ) -> Ticket<Solution> {
        let (puzzle, first) = (puzzle.into(), MoveSet::ALL.without(last.opposite()));
        self.spawn(options, move |job| async move {
            Job { first, ..job }.solve(&puzzle, SearchMode::FirstSolution).await
        })
    }

    pub fn solve_all(
        &self,
        puzzle: impl Into<Puzzle>,
        most: usize,
        options: Options,
    ) -> Ticket<AllSolutions> {
        let puzzle = puzzle.into();
        self.spawn(options, move |job| async move { job.solve_all(&puzzle, most).await })
    }

    pub fn measure(&self, puzzle: impl Into<Puzzle>, options: Options) -> Ticket<Solution> {
        let puzzle = puzzle.into();
        self.spawn(options, |job| async move { job.solve(&puzzle, SearchMode::Textbook).await })
    }

    pub fn trace(
        &self,
        puzzle: impl Into<Puzzle>,
        most_steps: usize,
        options: Options,
    ) -> Ticket<Trace> {
        let puzzle = puzzle.into();
        self.spawn(options, move |job| async move { job.trace(&puzzle, most_steps).await })
    }

    pub fn hint(&self, puzzle: impl Into<Puzzle>, options: Options) -> Ticket<Hint> {
        let puzzle = puzzle.into();
        let place = self.lineup.join(&puzzle, options, SearchMode::FirstSolution);
        self.spawn(options, |job| async move { Job { place, ..job }.hint(&puzzle).await })
    }

    pub fn check(
        &self,
        puzzle: impl Into<Puzzle>,
        moves: &[Move],
        options: Options,
    ) -> Ticket<Review> {
        let (puzzle, moves) = (puzzle.into(), moves.to_vec());
        self.spawn(options, |mut job| async move { job.check(&puzzle, &moves).await })
    }

    pub fn detours(
        &self,
        board: impl Into<Grid>,
        moves: &[Move],
        options: Options,
    ) -> Ticket<Vec<Detour>> {
        let (board, moves) = (board.into(), moves.to_vec());
        self.spawn(options, |job| async move { job.detours(&board, &moves).await })
    }

    pub fn scramble(&self, wanted: Scrambles, options: Options) -> Ticket<Vec<Scramble>> {
        self.spawn(options, move |mut job| async move { job.scramble(wanted).await })
    }
}

impl Session {
    pub(super) fn new(resources: Arc<Resources>, pool: Arc<Pool>) -> Session {
        let (lineup, large_searches, long_results, on_answer) = Default::default();
        Session {
            resources,
            client: pool.client(),
            lineup,
            large_searches,
            long_results,
            on_answer,
            _pool: pool,
        }
    }

    /// Has `call` called whenever a ticket becomes ready. It runs on a search thread, so it must
    /// not block.
    pub fn on_answer(self, call: impl Fn() + Send + Sync + 'static) -> Session {
        Session { on_answer: Some(Arc::new(call)), ..self }
    }

    /// Cancels every ticket that is unfinished. Questions asked before they have all stopped are
    /// cancelled with them.
    pub fn cancel_all(&self) {
        self.client.cancel_all();
    }

    /// The next place in line for a result of so many bytes.
    pub(crate) fn result_room(&self, bytes: usize) -> ResultRoom {
        ResultRoom::join(&self.long_results, bytes, &self.resources.budget)
    }

    fn solve_at(&self, mode: SearchMode, puzzle: Puzzle, options: Options) -> Ticket<Solution> {
        let place = self.lineup.join(&puzzle, options, mode);
        self.spawn(
            options,
            move |job| async move { Job { place, ..job }.solve(&puzzle, mode).await },
        )
    }

    /// Queues any work. Its clock starts with its first turn, and a panic costs only its result.
    pub(crate) fn spawn<T, F>(
        &self,
        options: Options,
        work: impl FnOnce(Job) -> F + Send + 'static,
    ) -> Ticket<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Error>> + Send + 'static,
    {
        let slot = Arc::default();
        let mut outbox =
            Outbox { slot: Arc::clone(&slot), on_result: self.on_answer.clone(), result: None };
        let (resources, large_searches) = (self.resources.clone(), self.large_searches.clone());
        let task = self.client.spawn(|context| async move {
            context.set_timeout(options.timeout);
            // Boxed only now, so that a question is small while it waits.
            let mut work = Box::pin(work(Job {
                resources,
                context,
                options,
                first: MoveSet::ALL,
                shortest_wanted: 0,
                large_searches,
                result: ResultRoom::default(),
                place: None,
                engine: None,
            }));
            outbox.result = Some(contained(work.as_mut()).await.flatten());
            drop(work);
            drop(outbox);
        });
        Ticket { task, slot }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{Config, Solver};

    #[test]
    fn a_panic_costs_only_its_own_question() {
        let solver = Solver::new(Config { threads: 1, ..Config::default() }).unwrap();
        let (ring, rung) = std::sync::mpsc::channel();
        let session = solver.session().on_answer(move || ring.send(()).unwrap());
        let doomed: Ticket<()> =
            session.spawn(Options::default(), |_| async { panic!("on purpose") });
        let next = session.solve("123405786".parse::<Grid>().unwrap(), Options::default());
        assert!(matches!(doomed.wait(), Err(Error::Internal)));
        assert_eq!(next.wait().unwrap().moves.len(), 2);
        assert_eq!(rung.iter().take(2).count(), 2);
    }
}
