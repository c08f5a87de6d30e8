//! The solver: threads, a memory budget and tables, ready for questions.

use std::sync::Arc;

use super::{
    AllSolutions, Answer, Config, Error, Hint, Kernel, Options, Request, Review, Scramble,
    Scrambles, Session, Solution, Trace,
    job::{Job, Resources},
    tables::Tables,
};
use crate::{
    pdb::Store,
    puzzle::{Move, Puzzle, Shape},
    runtime::{Budget, Pool},
    search::Pace,
};

/// What the process takes before it does anything: its code, its buffers, its allocator's slack.
const BASE_BYTES: usize = 20 << 20;
/// What each search thread adds: its stack, a kernel's scratch space, its allocator's pages.
/// Both are measured where the system puts all of that on huge pages.
const THREAD_BYTES: usize = 7 << 19;

/// Answers questions about boards. It can be shared among threads, and they are served in turn.
pub struct Solver {
    resources: Arc<Resources>,
    pool: Arc<Pool>,
    _base: crate::runtime::Lease,
}

/// What a solver has and is doing.
#[derive(Clone, Debug)]
pub struct Usage {
    /// The IDA* kernel.
    pub kernel: Kernel,
    /// Search threads.
    pub threads: usize,
    /// The ceiling on memory, in bytes.
    pub memory_limit: u64,
    /// How much of it is spoken for.
    pub memory_charged: u64,
    /// Requests that have been started.
    pub running: usize,
    /// Requests that wait to be.
    pub waiting: usize,
    /// Shapes other than 4x4 whose tables are in memory.
    pub small_tables: Vec<Shape>,
}

impl Solver {
    /// Starts the threads. Tables are loaded, or built, when a question first needs them.
    pub fn new(config: Config) -> Result<Solver, Error> {
        let threads = config.threads.max(1);
        let budget = Budget::new(usize::try_from(config.memory).unwrap_or(usize::MAX));
        let base = Solver::base_bytes(threads);
        let _base = budget.lease(base).map_err(|_| Error::TooLittleMemory(base as u64))?;
        let store = Store::new(config.pdb_dir, threads, budget.clone(), config.on_build);
        let pool =
            Pool::new(threads, budget.clone()).map_err(|error| Error::Threads(error.into()))?;
        let resources = Resources {
            tables: Tables::new(store, budget.clone()),
            budget,
            kernel: config.kernel,
            threads,
        };
        Ok(Solver { resources: Arc::new(resources), pool: Arc::new(pool), _base })
    }

    /// Loads all the 4x4 tables now, building any that are missing or faulty.
    pub fn load_tables(&self) -> Result<(), Error> {
        self.resources.tables.load_all()
    }

    /// The least ceiling on memory that holds so many threads and all the 4x4 tables.
    pub fn memory_with_tables(threads: usize) -> u64 {
        (Solver::base_bytes(threads) + Store::loaded_bytes()) as u64
    }

    /// One thread for each core that the process may use, unless that many would take more than
    /// half of the `memory` that the tables leave.
    pub fn default_threads(memory: u64) -> usize {
        let fitting =
            memory.saturating_sub(Solver::memory_with_tables(0)) / (2 * THREAD_BYTES as u64);
        std::thread::available_parallelism().map_or(1, usize::from).min(fitting.max(2) as usize)
    }

    /// The folder of stored tables.
    pub fn store(&self) -> &Store {
        &self.resources.tables.store
    }

    /// An optimal solution. A [`Board`](crate::Board) alone means the usual goal.
    pub fn solve(&self, puzzle: impl Into<Puzzle>, options: Options) -> Result<Solution, Error> {
        let puzzle = puzzle.into();
        self.run(options, move |job| async move { job.solve(puzzle, Pace::Batched).await })
    }

    /// The number of optimal solutions, and the first `most` of them.
    pub fn solve_all(
        &self,
        puzzle: impl Into<Puzzle>,
        most: usize,
        options: Options,
    ) -> Result<AllSolutions, Error> {
        let puzzle = puzzle.into();
        self.run(options, move |job| async move { job.solve_all(puzzle, most).await })
    }

    /// An optimal solution found one node at a time, so that the counts are the textbook's. If A*
    /// runs out of memory, that is the result.
    pub fn measure(&self, puzzle: impl Into<Puzzle>, options: Options) -> Result<Solution, Error> {
        let puzzle = puzzle.into();
        self.run(options, move |job| async move { job.solve(puzzle, Pace::Textbook).await })
    }

    /// The first steps of A*, up to `most_steps`.
    pub fn trace(
        &self,
        puzzle: impl Into<Puzzle>,
        most_steps: usize,
        options: Options,
    ) -> Result<Trace, Error> {
        let puzzle = puzzle.into();
        self.run(options, move |job| async move { job.trace(puzzle, most_steps).await })
    }

    /// The distance from the goal, and every move that shortens it.
    pub fn hint(&self, puzzle: impl Into<Puzzle>, options: Options) -> Result<Hint, Error> {
        let puzzle = puzzle.into();
        self.run(options, move |job| async move { job.hint(puzzle).await })
    }

    /// Where `moves` fall short of an optimal solution. This always uses IDA*.
    pub fn check(
        &self,
        puzzle: impl Into<Puzzle>,
        moves: &[Move],
        options: Options,
    ) -> Result<Review, Error> {
        let (puzzle, moves) = (puzzle.into(), moves.to_vec());
        self.run(options, move |job| async move { job.check(puzzle, &moves).await })
    }

    /// Random solvable boards. This always uses IDA*.
    pub fn scramble(&self, wanted: Scrambles, options: Options) -> Result<Vec<Scramble>, Error> {
        self.run(options, move |job| async move { job.scramble(wanted).await })
    }

    /// Answers any request, as the command line and the daemon do.
    pub fn answer(&self, request: Request) -> Answer {
        let session = self.session();
        session.submit(request).wait()
    }

    /// A way to have many requests in flight, which is how to keep all threads busy on easy boards.
    pub fn session(&self) -> Session {
        Session::new(self.resources.clone(), self.pool.clone())
    }

    /// What the solver has and is doing just now.
    pub fn usage(&self) -> Usage {
        let (Resources { tables, budget, kernel, threads }, (running, waiting)) =
            (&*self.resources, self.pool.load());
        Usage {
            kernel: *kernel,
            threads: *threads,
            memory_limit: budget.limit() as u64,
            memory_charged: budget.used() as u64,
            running,
            waiting,
            small_tables: tables.small_shapes(),
        }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn budget(&self) -> &Arc<Budget> {
        &self.resources.budget
    }

    fn base_bytes(threads: usize) -> usize {
        threads.saturating_mul(THREAD_BYTES).saturating_add(BASE_BYTES)
    }

    fn run<T, F>(
        &self,
        options: Options,
        work: impl FnOnce(Job) -> F + Send + 'static,
    ) -> Result<T, Error>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Error>> + Send + 'static,
    {
        let session = self.session();
        session.spawn(options, work).recv().unwrap_or(Err(Error::Internal))
    }
}
