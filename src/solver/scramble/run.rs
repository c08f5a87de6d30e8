//! What the draws of one run share: the boards that it has given, the distances that are used
//! up, and what has been worked out for the samplers.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::{Arc, OnceLock},
};

use super::{
    Scrambles,
    draw::{LONGEST_LARGE_WALK, no_new_board},
    layers::Layers,
    walks::Walks,
};
use crate::{
    puzzle::{Board, Grid, Move},
    runtime::{Budget, Lease, Purpose, Refusal, sync::Mutex},
    solver::{Error, Options, Scramble, UsedUp, choose::check_scrambles},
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
    given: Mutex<Given>,
    walks: OnceLock<Walks>,
    /// The lists of boards, once a draw has needed them, and their memory.
    layers: Mutex<(Option<Layers>, Lease)>,
    solutions: Mutex<Solutions>,
}

/// The boards at a distance that a run has given.
struct Given {
    fingerprints: HashSet<u64>,
    /// How many have been given at each distance.
    counts: HashMap<usize, usize>,
    /// The distances that are passed over, each with whether it is certain to have no more boards.
    used_up: HashMap<usize, bool>,
    lease: Lease,
}

impl ScrambleRun {
    pub fn new(
        wanted: Scrambles,
        options: &Options,
        budget: &Arc<Budget>,
    ) -> Result<ScrambleRun, Error> {
        check_scrambles(&wanted, options)?;
        let (fingerprints, counts, used_up, walks, solutions) = Default::default();
        let given = Given { fingerprints, counts, used_up, lease: budget.empty(Purpose::Client) };
        let layers = Mutex::new((None, budget.empty(Purpose::Client)));
        Ok(ScrambleRun { wanted, given: given.into(), walks, layers, solutions })
    }

    /// Makes sure of the memory for the boards of all slots up to `slot`, and for solutions if the
    /// draw `remembers` them.
    pub fn make_room(&self, slot: usize, remembers: bool) -> Result<(), Refusal> {
        let boards = (slot + 1).next_multiple_of(LEASED_TOGETHER).min(self.wanted.count);
        let walks = Walks::bytes(self.wanted.goal.shape(), self.longest_walk());
        let bytes = boards * GIVEN_BYTES + walks + if remembers { REMEMBERED_BYTES } else { 0 };
        self.given.lock().lease.grow_to(bytes)
    }

    /// The memory that the run's given boards hold so far.
    pub fn bytes(&self) -> usize {
        self.given.lock().lease.bytes()
    }

    /// Whether the board that `solution` solves has yet to be given.
    pub fn is_new(&self, solution: &[Move]) -> bool {
        let board = self.wanted.goal.replay(&Move::undoing(solution));
        board.is_ok_and(|board| !self.given.lock().fingerprints.contains(&fingerprint(&board)))
    }

    /// How many boards have been given at `distance`.
    pub fn given_at(&self, distance: usize) -> usize {
        self.given.lock().counts.get(&distance).copied().unwrap_or(0)
    }

    /// Notes the run's next board, and returns whether it may be given. Boards with no distance may
    /// repeat.
    pub fn add(&self, scramble: &Scramble) -> bool {
        let Some(distance) = scramble.distance else { return true };
        let mut given = self.given.lock();
        let is_new = given.fingerprints.insert(fingerprint(&scramble.board));
        *given.counts.entry(distance).or_default() += usize::from(is_new);
        is_new
    }

    /// Notes the `error` of the run's next draw. If that only says that a distance is used up, and
    /// another is not, the run goes on. Otherwise the result is the error that ends it.
    pub fn pass_over(&self, error: Error) -> Result<(), Error> {
        let (Error::Limit(limit), Some(distances)) = (&error, self.wanted.distance) else {
            return Err(error);
        };
        let Some((distance, found)) = limit.distance.zip(limit.used_up) else { return Err(error) };
        let used_up = &mut self.given.lock().used_up;
        used_up.insert(distance, found.is_certain);
        if used_up.len() <= distances.most() - distances.least() {
            return Ok(());
        }
        let is_certain = used_up.values().all(|&is_certain| is_certain);
        Err(no_new_board(distance, Some(UsedUp { distances, is_certain })))
    }

    /// Whether the distance of `slot` is passed over.
    pub fn passes_over(&self, slot: usize) -> bool {
        let distance = self.wanted.distance_of(slot);
        distance.is_some_and(|distance| self.given.lock().used_up.contains_key(&distance))
    }

    /// The first slot from `slot` on that is not passed over. The run must not have ended.
    pub fn next_slot(&self, slot: usize) -> usize {
        (slot..).find(|&slot| !self.passes_over(slot)).expect("some distance is not used up")
    }

    /// The walks from the goal, as long as any that the run may draw.
    pub(super) fn walks(&self) -> &Walks {
        self.walks.get_or_init(|| Walks::new(&self.wanted.goal, self.longest_walk()))
    }

    fn longest_walk(&self) -> usize {
        let most = self.wanted.distance.map_or(0, |distances| distances.most());
        if self.wanted.goal.shape().is_packable() { most } else { most.min(LONGEST_LARGE_WALK) }
    }

    /// Lists some more boards, unless those at `distance` are all listed. Then it gives their number.
    pub(super) fn list_more(&self, distance: usize) -> Result<Option<usize>, Refusal> {
        let (layers, lease) = &mut *self.layers.lock();
        let layers = layers.get_or_insert_with(|| Layers::new(&self.wanted.goal));
        if layers.count(distance).is_none() {
            lease.grow_to(layers.bytes())?;
            layers.grow();
        }
        Ok(layers.count(distance))
    }

    /// The moves from the goal to board `number` of those that are listed at `distance`.
    pub(super) fn listed_moves(&self, distance: usize, number: usize) -> Vec<Move> {
        self.layers.lock().0.as_ref().expect("the boards are listed").moves_to(distance, number)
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
pub(super) fn fingerprint(board: &Grid) -> u64 {
    let hash = |_| BuildHasherDefault::<DefaultHasher>::new().hash_one(board);
    Board::try_from(board).map_or_else(hash, Board::packed)
}
