//! What the draws of one run share: the boards that it has given, and some long solutions.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
};

use super::Scrambles;
use crate::{
    puzzle::{Board, Grid, Move},
    runtime::{Budget, Lease, Purpose, Refusal, sync::Mutex},
    solver::{Error, Options, choose::check_scrambles},
};

/// The bytes that one board takes in the set of given boards, while that set is being doubled.
const GIVEN_BYTES: usize = 32;
/// The set of given boards gets its memory for this many boards at a time.
const LEASED_TOGETHER: usize = 4096;
/// The most solutions remembered on the way down from the hardest boards.
const REMEMBERED: usize = 1000;
const REMEMBERED_BYTES: usize = 256 * REMEMBERED;

/// For a board and a length, its first solution of that length, if it has one.
type Solutions = HashMap<(Board, usize), Option<Vec<Move>>>;

pub(crate) struct ScrambleRun {
    pub wanted: Scrambles,
    given: Mutex<(HashSet<u64>, Lease)>,
    solutions: Mutex<Solutions>,
}

impl ScrambleRun {
    pub fn new(
        wanted: Scrambles,
        options: &Options,
        budget: &Arc<Budget>,
    ) -> Result<ScrambleRun, Error> {
        check_scrambles(&wanted, options)?;
        let given = Mutex::new((HashSet::new(), budget.empty(Purpose::Client)));
        Ok(ScrambleRun { wanted, given, solutions: Mutex::default() })
    }

    /// Makes sure of the memory for all boards up to `number`, and for solutions if it `remembers`.
    pub fn make_room(&self, number: usize, remembers: bool) -> Result<(), Refusal> {
        let boards = (number + 1).next_multiple_of(LEASED_TOGETHER).min(self.wanted.count);
        let bytes = boards * GIVEN_BYTES + if remembers { REMEMBERED_BYTES } else { 0 };
        self.given.lock().1.grow_to(bytes)
    }

    /// The memory that the run holds so far.
    pub fn bytes(&self) -> usize {
        self.given.lock().1.bytes()
    }

    /// The last `distance` moves of an optimal solution, unless the run has given their board.
    pub fn unless_given(&self, solution: &[Move], distance: usize) -> Option<Vec<Move>> {
        let last = &solution[solution.len() - distance..];
        let board = self.wanted.goal.replay(&Move::undoing(last)).ok()?;
        (!self.has(&board)).then(|| last.to_vec())
    }

    fn has(&self, board: &Grid) -> bool {
        self.given.lock().0.contains(&fingerprint(board))
    }

    /// Notes the run's next board, and returns whether it may be given. Uniform boards may repeat.
    pub fn add(&self, board: &Grid) -> bool {
        self.wanted.distance.is_none() || self.given.lock().0.insert(fingerprint(board))
    }

    pub fn recall(&self, board: Board, length: usize) -> Option<Option<Vec<Move>>> {
        self.solutions.lock().get(&(board, length)).cloned()
    }

    pub fn remember(&self, board: Board, length: usize, solution: Option<Vec<Move>>) {
        let mut solutions = self.solutions.lock();
        if solutions.len() < REMEMBERED {
            solutions.insert((board, length), solution);
        }
    }
}

/// A number for a board: its packed form, or above 16 cells a hash. A collision only skips a board.
fn fingerprint(board: &Grid) -> u64 {
    let hash = |_| BuildHasherDefault::<DefaultHasher>::new().hash_one(board);
    Board::try_from(board).map_or_else(hash, Board::packed)
}
