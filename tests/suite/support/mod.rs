//! What the tests share: tables, solvers, seeded boards, and ways to run the programs.

pub mod oracle;
#[cfg(feature = "cli")]
pub mod program;
pub mod reference;

use std::{
    io::Write,
    path::{Path, PathBuf},
    sync::{LazyLock, Once},
    time::{Duration, Instant},
};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use taquin::{
    Board, Config, Effort, Goal, Grid, Metric, Notation, Options, Puzzle, Shape, Solver,
    api::Kernel,
    protocol::{Answer, Request, Task},
    store::TableFile,
};

/// The board of the two course reports that the project began from, 9 moves from the usual goal.
pub const NINE: &str = "5 1 2 4/9 6 3 8/13 10 7 11/0 14 15 12";
/// Rosetta Code's task, which has exactly two solutions of 52 moves.
pub const ROSETTA: &str = "15 14 1 6/9 11 4 12/0 10 7 3/13 8 5 2";
/// One of Korf and Schultze's 80-move boards.
pub const EIGHTY: &str = "0 12 9 13/15 11 10 14/3 7 2 5/4 8 6 1";

/// The 8-tile table, the four 7-tile ones with the usual goal's first, and the automaton.
pub fn files() -> Vec<TableFile> {
    TableFile::of_set("7-8")
}

/// A folder of good tables, built once.
pub fn tables() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let pdb_dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pdb");
        let solver = Solver::new(Config { pdb_dir: pdb_dir.clone(), ..Config::default() }).unwrap();
        solver.store().build(&files()).unwrap();
        pdb_dir
    });
    &FOLDER
}

pub fn config() -> Config {
    Config { pdb_dir: tables().into(), ..Config::default() }
}

pub fn solver() -> &'static Solver {
    static SOLVER: LazyLock<Solver> = LazyLock::new(|| Solver::new(config()).unwrap());
    &SOLVER
}

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub fn board(text: &str) -> Board {
    text.parse().unwrap()
}

pub fn usual_goal(shape: &str) -> Board {
    Goal::Last.board(shape.parse::<Shape>().unwrap()).unwrap()
}

pub fn puzzle(board: Board, goal: Board) -> Puzzle {
    Puzzle::new(board, Goal::Board(goal)).unwrap().into()
}

pub fn usual_grid(shape: &str) -> Grid {
    Goal::<Grid>::Last.grid(shape.parse().unwrap()).unwrap()
}

/// A goal with its tiles and its blank anywhere.
pub fn any_goal(shape: Shape, rng: &mut ChaCha8Rng) -> Grid {
    Goal::<Grid>::Last.grid(shape).unwrap().shuffled(rng)
}

pub fn grid_puzzle(board: Grid, goal: &Grid) -> Puzzle {
    Puzzle::on_grid(board, &Goal::Board(goal.clone())).unwrap()
}

pub fn multi() -> Options {
    Options { metric: Metric::Multi, ..Options::default() }
}

pub fn effort(level: u8) -> Options {
    Options { effort: Effort::new(level), ..Options::default() }
}

/// The answers to many tasks, using every thread.
pub fn answers(
    solver: &Solver,
    options: Options,
    tasks: impl IntoIterator<Item = Task>,
) -> Vec<Answer> {
    let session = solver.session();
    let submit = |task| session.submit(Request { options, ..Request::new(task) });
    let tickets: Vec<_> = tasks.into_iter().map(submit).collect();
    tickets.into_iter().map(|ticket| ticket.wait()).collect()
}

/// The length of an answer whose moves do lead to its goal.
#[track_caller]
pub fn replayed_length(answer: &Answer) -> usize {
    let moves = answer.moves.as_ref().unwrap_or_else(|| panic!("{answer:?}"));
    let (board, goal) = (answer.board.as_ref().unwrap(), answer.goal.as_ref().unwrap());
    let moves = answer.notation.unwrap_or(Notation::Blank).read(board, moves).unwrap();
    let (end, goal) = (reference::replay_grid(board, &moves).to_string(), goal.to_string());
    let mut cells = end.split([' ', '/']).zip(goal.split([' ', '/']));
    assert!(cells.all(|(tile, wanted)| [tile, "?"].contains(&wanted)), "{answer:?}");
    let is_one_move = |one: &_, next: &_| answer.metric == Some(Metric::Multi) && one == next;
    let length = moves.chunk_by(is_one_move).count();
    assert_eq!(answer.length, Some(length));
    length
}

/// The kernels that this processor runs. Each that it does not is named, past the test runner.
pub fn kernels() -> Vec<Kernel> {
    static NAMED: Once = Once::new();
    let available = Kernel::available();
    NAMED.call_once(|| {
        let is_for_arm = |kernel| kernel == Kernel::Neon;
        let is_native = |&kernel: &Kernel| is_for_arm(kernel) == cfg!(target_arch = "aarch64");
        for kernel in Kernel::ALL.into_iter().filter(is_native).filter(|it| !available.contains(it))
        {
            let _ =
                writeln!(std::io::stderr(), "not tested: this processor lacks the {kernel} kernel");
        }
    });
    available
}

/// Waits for something that must happen. The limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(180), "it never happened");
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub fn each_kernel() -> impl Iterator<Item = Solver> {
    kernels().into_iter().map(|kernel| Solver::new(Config { kernel, ..config() }).unwrap())
}

/// Builds the 5x5 tables of the usual goal, once.
pub fn with_5x5_tables() {
    static BUILT: Once = Once::new();
    BUILT.call_once(|| _ = solver().store().build(&TableFile::of_set("5x5")).unwrap());
}

/// Builds the table of the multi-tile metric, once.
pub fn with_multi_table() {
    static BUILT: Once = Once::new();
    BUILT.call_once(|| _ = solver().store().build(&TableFile::of_set("multi")).unwrap());
}

/// The first number of MiB that a page of the manual gives after some words.
#[track_caller]
pub fn stated_mib(page: &str, after: &str) -> u32 {
    let page = page.replace('\n', " ");
    let before_unit = page.split_once(after).unwrap().1.split_once(" MiB").unwrap().0;
    before_unit.rsplit(' ').next().unwrap().parse().unwrap()
}

/// Asserts that so many MiB are enough for something, and that one fewer is not.
#[track_caller]
pub fn is_least(mib: u32, is_enough: impl Fn(u32) -> bool) {
    assert_eq!([is_enough(mib - 1), is_enough(mib)], [false, true], "{mib} MiB");
}

/// Scrambles at distance 76, which is too deep to prove without tables.
pub const DEEP: [&str; 4] = [
    "10 4 15 5 8/17 16 1 13 2/3 9 24 7 20/6 21 11 0 12/22 18 23 19 14",
    "11 3 2 5 6/12 0 24 9 13/7 4 16 23 18/1 22 8 10 19/21 15 17 20 14",
    "1 4 9 12 10/7 0 2 3 6/16 8 18 24 5/19 14 21 13 11/20 22 17 23 15",
    "2 7 0 8 22/13 15 4 5 20/1 12 18 19 23/11 17 24 6 10/21 16 9 3 14",
];

pub fn deep(number: usize) -> Puzzle {
    DEEP[number].parse::<Grid>().unwrap().into()
}
