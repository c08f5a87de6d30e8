//! The solver: threads, a memory budget and tables, ready for questions.

use std::sync::Arc;

use super::{
    AllSolutions, Config, Detour, Error, Estimate, Hint, Kernel, Options, Review, Scramble,
    ScrambleStream, Scrambles, Session, Solution, Stage, StageKind, Trace,
};
use crate::{
    backend::{Cpu, Hardware},
    puzzle::{Board, Grid, Move, Puzzle, Shape},
    runtime::{Budget, Lease, Pool, Purpose, conserve_address_space},
    solver::{Job, Resources, packed_kinds},
    store::{LoadedTables, Store, TableCache},
    text::ErrorCode,
};

/// Answers questions about boards. A solver can be shared among threads, which it serves in turn.
///
/// A puzzle is a [`Puzzle`], or a [`Board`] or a [`Grid`] alone, which means the usual goal. Up to 16
/// cells, every result is proven unless [`Options::effort`] is set. `docs/large.md` says what each
/// question does above that.
pub struct Solver {
    resources: Arc<Resources>,
    pool: Arc<Pool>,
    _fixed: Lease,
}

/// What a solver has and is doing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Usage {
    /// The IDA* kernel.
    pub kernel: Kernel,
    /// The name of the GPU, if the solver has one.
    pub gpu: Option<String>,
    /// The number of search threads.
    pub threads: usize,
    /// The ceiling on memory, in bytes.
    pub memory_limit: u64,
    /// How many bytes of `memory_limit` are in use or set aside.
    pub memory_charged: u64,
    /// How many questions have been started and are unfinished.
    pub running: usize,
    /// How many questions are waiting to start.
    pub waiting: usize,
    /// The tables that are in memory.
    pub tables: Vec<LoadedTables>,
}

impl Solver {
    /// Starts the threads, and opens the GPU if one is asked for. Tables are loaded, or built, when a question first needs them.
    pub fn new(config: Config) -> Result<Solver, Error> {
        Kernel::from_env().map_err(|message| ErrorCode::BadOption.error(message))?;
        conserve_address_space();
        let to_usize = |bytes| usize::try_from(bytes).unwrap_or(usize::MAX);
        let budget = Budget::new(to_usize(config.ceiling()));
        let fixed = config.fixed_bytes();
        let _fixed = budget.lease(Purpose::Fixed, to_usize(fixed));
        let _fixed = _fixed.map_err(|_| Error::TooLittleMemory(fixed))?;
        let Config { threads, pdb_dir, light_tables, kernel, device, on_build, .. } = config;
        let cache = TableCache::new(Store::new(pdb_dir, threads, budget.clone(), on_build));
        let pool = Pool::new(threads).map_err(|error| Error::Threads(error.into()))?;
        let hardware = Hardware::open(Cpu::new(kernel, threads, budget.clone()), device)?;
        let resources = Resources { cache, budget, hardware, light_tables };
        Ok(Solver { resources: Arc::new(resources), pool: Arc::new(pool), _fixed })
    }

    /// Loads the 4x4 tables for every goal now, building any that are missing or faulty.
    pub fn load_tables(&self) -> Result<(), Error> {
        let session = self.session();
        let loading = session.spawn(Options::default(), |job: Job| async move {
            for blank in 0..Shape::FIFTEEN.cells() {
                let goal = Board::from_fn(Shape::FIFTEEN, |cell| (cell ^ blank) as u8);
                job.tables(packed_kinds(goal, job.resources().light_tables)).await?;
            }
            Ok(())
        });
        loading.wait()
    }

    /// The folder of stored tables.
    pub fn store(&self) -> &Store {
        &self.resources.cache.store
    }

    /// An optimal solution, or else the shortest that was found: see [`Solution::is_optimal`].
    pub fn solve(&self, puzzle: impl Into<Puzzle>, options: Options) -> Result<Solution, Error> {
        self.session().solve(puzzle, options).wait()
    }

    /// The number of optimal solutions, and the first `most` of them.
    pub fn solve_all(
        &self,
        puzzle: impl Into<Puzzle>,
        most: usize,
        options: Options,
    ) -> Result<AllSolutions, Error> {
        self.session().solve_all(puzzle, most, options).wait()
    }

    /// An optimal solution found one node at a time, so that the counts are the textbook's. If A*
    /// runs out of memory, the result is an error: IDA* does not take over.
    pub fn measure(&self, puzzle: impl Into<Puzzle>, options: Options) -> Result<Solution, Error> {
        self.session().measure(puzzle, options).wait()
    }

    /// The first steps of A*, up to `most_steps`.
    pub fn trace(
        &self,
        puzzle: impl Into<Puzzle>,
        most_steps: usize,
        options: Options,
    ) -> Result<Trace, Error> {
        self.session().trace(puzzle, most_steps, options).wait()
    }

    /// The distance from the goal, and every move that shortens it. If the distance and the moves
    /// cannot be proven, the result is [`Error::Unproven`], which holds a whole solution.
    pub fn hint(&self, puzzle: impl Into<Puzzle>, options: Options) -> Result<Hint, Error> {
        self.session().hint(puzzle, options).wait()
    }

    /// The value of [`Options::heuristic`] for each of `puzzles`, with no search, or `None` for one
    /// that is unsolvable. This uses one thread. For more, give a [`Session`] several lists.
    pub fn estimates(
        &self,
        puzzles: Vec<Puzzle>,
        options: Options,
    ) -> Result<Vec<Option<Estimate>>, Error> {
        self.session().estimates(puzzles, options).wait()
    }

    /// Where `moves` fall short of an optimal solution. This never uses A*. Above 16 cells it
    /// works to a fixed effort, and if that proves too little the result is [`Error::Unproven`].
    pub fn check(
        &self,
        puzzle: impl Into<Puzzle>,
        moves: &[Move],
        options: Options,
    ) -> Result<Review, Error> {
        self.session().check(puzzle, moves, options).wait()
    }

    /// The stretches of `moves` that a shorter sequence of at most 16 moves could replace, and the
    /// loops. The stretches do not overlap, and are chosen to save the most moves in all. This
    /// needs no goal and no tables, at any size. The number of moves examined is at most a million
    /// divided by the number of cells in `board`.
    pub fn detours(
        &self,
        board: impl Into<Grid>,
        moves: &[Move],
        options: Options,
    ) -> Result<Vec<Detour>, Error> {
        self.session().detours(board, moves, options).wait()
    }

    /// The stages of `kind` that `moves` finish for good, each with the fewest moves that are found
    /// for it. The goal must be whole. A stage of up to 4x4 is solved optimally unless there is an
    /// effort, and a larger one by beams. Once the time has run out, a stage's best is its own moves.
    pub fn splits(
        &self,
        puzzle: impl Into<Puzzle>,
        moves: &[Move],
        kind: StageKind,
        options: Options,
    ) -> Result<Vec<Stage>, Error> {
        self.session().splits(puzzle, moves, kind, options).wait()
    }

    /// Random solvable boards, within one timeout. This always uses IDA* and the tables. If it is
    /// stopped, the [`Limit`](super::Limit) holds the boards made so far.
    pub fn scramble(&self, wanted: Scrambles, options: Options) -> Result<Vec<Scramble>, Error> {
        self.session().scramble(wanted, options).wait()
    }

    /// The boards of [`Solver::scramble`] one by one, made on all threads. The timeout in `options`
    /// applies to each board.
    pub fn scramble_stream(
        &self,
        wanted: Scrambles,
        options: Options,
    ) -> Result<ScrambleStream, Error> {
        ScrambleStream::new(self.session(), wanted, options)
    }

    /// Opens a session, which can have many questions in flight. Use one to keep all threads busy
    /// on easy boards, or to watch or cancel a hard one.
    pub fn session(&self) -> Session {
        Session::new(self.resources.clone(), self.pool.clone())
    }

    /// What the solver has and is doing just now.
    pub fn usage(&self) -> Usage {
        let Resources { cache, budget, hardware, .. } = &*self.resources;
        let (running, waiting) = self.pool.load();
        Usage {
            kernel: hardware.cpu.kernel,
            gpu: hardware.gpu_name().map(String::from),
            threads: hardware.cpu.threads,
            memory_limit: budget.limit() as u64,
            memory_charged: budget.used() as u64,
            running,
            waiting,
            tables: cache.loaded(),
        }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn budget(&self) -> &Arc<Budget> {
        &self.resources.budget
    }
}
