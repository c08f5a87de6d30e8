//! Drawing one board at an exact distance: the first of a sampler's candidates that is at that
//! distance, and that the run has not given.
//!
//! The [`Sampler`] is chosen before the draw, and no candidate is dropped for being slow to prove. So a
//! uniform sampler makes every board at the distance equally likely.

use rand::RngExt;

use super::ScrambleRun;
use crate::{
    puzzle::{Board, Move, Shape, hardest_boards},
    runtime::Reason,
    solver::{Error, Job, Limit, UsedUp},
};

/// Above 16 cells, the farthest distance that is drawn uniformly. Up to here the number of walks fits
/// in 64 bits on any shape, and a walk is soon proven without tables.
pub(super) const LONGEST_LARGE_WALK: usize = 40;
/// One uniform 4x4 board in 1000 of the right parity is this far from the goal. Farther ones are too
/// rare to draw.
const FURTHEST_BY_CHANCE: usize = 68;
/// Beyond this distance, fewer than 1 hill climb in 200 ends far enough away.
const FURTHEST_BY_CLIMBING: usize = 77;
/// The boards at a distance can be listed if the shape has at most this many cells, or if there are
/// at most this many walks of that length. Either way they are a few million at most.
const MOST_LISTED_CELLS: usize = 10;
const MOST_LISTED_WALKS: u64 = 1 << 22;
/// A draw that has tried this many candidates goes on from a list of the boards, if they can be listed.
const TRIES_BEFORE_LIST: usize = 500;
/// A draw leaves its batch after this many candidates. It makes no list there, since that may wait for
/// memory.
const TRIES_IN_BATCH: usize = TRIES_BEFORE_LIST / 2;
/// A distance counts as used up if a draw finds no new board there, but at least this many given ones.
const REPEATS_IF_USED_UP: usize = 20;
/// Without a timeout, a draw gives up after this many nodes: some minutes' worth.
const MOST_NODES: u64 = 10_000_000_000;

/// A way to make candidates for a distance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sampler {
    /// A uniform walk of that many moves, which is kept if it is its board's first optimal solution
    /// reversed. Each board at the distance has exactly one such walk.
    Walks,
    /// A uniform board of the right parity, which is kept if it is at the distance.
    Boards,
    /// A uniform board, with tiles exchanged for as long as that does not lower its estimate.
    Climbs,
    /// One of the 17 boards of 80 moves, after random optimal moves towards the goal.
    Hardest,
    /// Ever longer random walks, until one ends far enough away.
    LongerWalks,
}

/// A draw's candidates, which its generator alone decides.
pub(super) trait Candidates {
    /// The next candidate's optimal solution, unless the sampler rejects it. The solution may be longer
    /// than the distance, since its last moves are optimal for where they start.
    async fn next(&mut self) -> Result<Option<Vec<Move>>, Error>;
    /// The nodes that the candidates have taken so far, or `None` if there can be no more of them.
    fn nodes(&self) -> Option<u64>;
}

impl Sampler {
    /// The sampler for `distance`. Of the two uniform ones, that is the one with fewer possible
    /// candidates, since each keeps exactly one candidate for each board.
    pub fn of(run: &ScrambleRun, distance: usize) -> Sampler {
        let Ok(goal) = Board::try_from(&run.wanted.goal) else {
            return if distance <= LONGEST_LARGE_WALK {
                Sampler::Walks
            } else {
                Sampler::LongerWalks
            };
        };
        // Half of all arrangements are solvable, and half of those have the right parity.
        let boards = (1..=goal.shape().cells() as u64).product::<u64>() / 4;
        match distance {
            _ if run.walks().count(distance) <= boards => Sampler::Walks,
            _ if goal.shape() != Shape::FIFTEEN || distance <= FURTHEST_BY_CHANCE => {
                Sampler::Boards
            }
            _ if distance <= FURTHEST_BY_CLIMBING || hardest_boards(goal).is_none() => {
                Sampler::Climbs
            }
            _ => Sampler::Hardest,
        }
    }

    pub fn is_uniform(self) -> bool {
        matches!(self, Sampler::Walks | Sampler::Boards)
    }

    /// The most candidates for one board: up to a minute's worth.
    fn tries(self) -> usize {
        if self.is_uniform() { 2_000_000 } else { 2000 }
    }
}

/// An optimal solution of the first of `candidates` that is at `distance`, and that has not been given.
/// `None` means that the draw is to go on with [`from_list`], once it has let go of its tables.
pub(super) async fn first_new(
    job: &Job,
    run: &ScrambleRun,
    distance: usize,
    mut candidates: impl Candidates,
) -> Result<Option<Vec<Move>>, Error> {
    let sampler = Sampler::of(run, distance);
    let can_list = run.wanted.goal.shape().cells() <= MOST_LISTED_CELLS
        || sampler == Sampler::Walks && run.walks().count(distance) <= MOST_LISTED_WALKS;
    let tries = match () {
        _ if job.batch.is_some() => TRIES_IN_BATCH,
        _ if can_list => TRIES_BEFORE_LIST,
        _ => sampler.tries(),
    };
    let mut repeats = 0;
    for _ in 0..tries {
        job.context.pause().await?;
        if candidates.nodes().is_none_or(|it| it > MOST_NODES && job.options.timeout.is_none()) {
            break;
        } else if let Some(solution) = candidates.next().await? {
            let last = &solution[solution.len() - distance..];
            if run.is_new(last) {
                return Ok(Some(last.to_vec()));
            }
            repeats += 1;
        }
    }
    if can_list && job.batch.is_none() {
        return Ok(None);
    }
    let used_up = UsedUp { distances: distance.into(), is_certain: false };
    Err(no_new_board(distance, (repeats >= REPEATS_IF_USED_UP).then_some(used_up)))
}

/// An optimal solution of a uniform board among those at the distance of `slot` that have not been given.
pub(super) async fn from_list(
    job: &Job,
    run: &ScrambleRun,
    slot: usize,
) -> Result<Vec<Move>, Error> {
    let distance = run.wanted.distance_of(slot).ok_or(Error::Internal)?;
    // The slot's candidates used the start of its stream, and came nowhere near this far.
    let mut rng = run.wanted.generator(slot);
    rng.set_word_pos(1 << 64);
    let count = loop {
        job.context.pause().await?;
        if let Some(count) = job.budget().wait_for(&job.context, || run.list_more(distance)).await?
        {
            break count;
        }
    };
    while run.given_at(distance) < count {
        job.context.pause().await?;
        let number = rng.random_range(0..count as u64) as usize;
        let solution = Move::undoing(&run.listed_moves(distance, number));
        if run.is_new(&solution) {
            return Ok(solution);
        }
    }
    Err(no_new_board(distance, Some(UsedUp { distances: distance.into(), is_certain: true })))
}

pub(super) fn no_new_board(distance: usize, used_up: Option<UsedUp>) -> Error {
    Limit { distance: Some(distance), used_up, ..Limit::new(Reason::Effort) }.into()
}
