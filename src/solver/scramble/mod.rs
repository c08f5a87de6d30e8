//! Random boards: uniform ones, or ones at an exact distance from the goal.
//!
//! A run is a sequence of *slots*, which take the distances of a range in turn. Each slot gives a
//! board, unless its distance is used up. It has a stream of ChaCha8 to itself, under a key made of
//! the seed and its distance, so runs at different distances are independent. Its board is the first
//! that its stream gives and that no earlier slot gave. Only optimal solutions and the light tables
//! steer that, so it is the same on any kernel, number of threads or amount of memory.

mod distances;
mod draw;
mod large;
mod layers;
mod packed;
mod run;
mod walks;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

pub use self::distances::Distances;
use self::draw::{Sampler, from_list};
pub(crate) use self::{packed::batch_puzzle, run::ScrambleRun};
use super::{Error, Job, Limit, Scramble};
use crate::puzzle::{Board, Grid, Move};

/// Which scrambles to make.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scrambles {
    /// The board to scramble.
    pub goal: Grid,
    /// The same seed gives the same boards.
    pub seed: u64,
    /// How many boards to make. A larger count gives the same boards, and then more.
    pub count: usize,
    /// The boards' exact optimal lengths, taken in turn. No board is then given twice, and a distance
    /// whose boards are used up is passed over. With `None`, the boards are uniform over all solvable
    /// boards.
    pub distance: Option<Distances>,
    /// Whether to find the moves that set each board up.
    pub with_moves: bool,
}

impl Scrambles {
    /// One uniform scramble of `goal`.
    pub fn new(goal: impl Into<Grid>, seed: u64) -> Scrambles {
        Scrambles { goal: goal.into(), seed, count: 1, distance: None, with_moves: false }
    }

    /// A fresh seed, small enough for any reader of JSON to keep exact.
    pub fn random_seed() -> u64 {
        rand::random::<u64>() >> 11
    }

    fn distance_of(&self, slot: usize) -> Option<usize> {
        self.distance.map(|distances| distances.place(slot).0)
    }

    fn generator(&self, slot: usize) -> ChaCha8Rng {
        let (mut rng, stream) = match self.distance.map(|distances| distances.place(slot)) {
            None => (ChaCha8Rng::seed_from_u64(self.seed), slot),
            Some((distance, round)) => {
                let key = [self.seed, distance as u64, 0, 0].map(u64::to_le_bytes);
                (ChaCha8Rng::from_seed(bytemuck::cast(key)), round)
            }
        };
        rng.set_stream(stream as u64);
        rng
    }

    /// Whether a board has to be solved for each scramble.
    pub(crate) fn needs_search(&self) -> bool {
        self.distance.is_some() || self.with_moves
    }
}

/// All the scrambles that are `wanted`, one after another.
pub(crate) async fn scramble(job: &Job, wanted: Scrambles) -> Result<Vec<Scramble>, Error> {
    let (run, mut made) = (ScrambleRun::new(wanted, &job.options, job.budget())?, Vec::new());
    let (mut slot, mut bytes) = (0, 0);
    while made.len() < run.wanted.count {
        slot = run.next_slot(slot);
        let next = async {
            let scramble = match draw(job, &run, slot).await {
                Ok(scramble) => scramble,
                Err(error) => return run.pass_over(error),
            };
            bytes += scramble.bytes();
            job.grow_result(bytes).await?;
            run.add(&scramble);
            made.push(scramble);
            Ok(())
        };
        match next.await {
            Ok(()) => slot += 1,
            Err(Error::Limit(limit)) => return Err(Limit { scrambles: made, ..*limit }.into()),
            Err(error) => return Err(error),
        }
        job.context.report(|progress| progress.scrambles = made.len());
    }
    Ok(made)
}

/// The board of a run's `slot`: the first that its generator gives and that the run has not given.
pub(crate) async fn draw(job: &Job, run: &ScrambleRun, slot: usize) -> Result<Scramble, Error> {
    let wanted = &run.wanted;
    // A pause reads the clock, which costs a tenth of what a board with no search does.
    if wanted.needs_search() || slot.is_multiple_of(16) {
        job.context.pause().await?;
    }
    if !wanted.needs_search() {
        job.make_room_for_result().await?;
        let board = wanted.goal.shuffled(&mut wanted.generator(slot));
        return Ok(Scramble { board, moves: None, distance: None, is_uniform: true });
    }
    let solution = match Board::try_from(&wanted.goal) {
        Ok(goal) => packed::solution(job, run, goal, slot).await?,
        Err(_) => Box::pin(large::solution(job, run, slot)).await?,
    };
    let moves = Move::undoing(&match solution {
        Some(solution) => solution,
        None => Box::pin(from_list(job, run, slot)).await?,
    });
    let distance = wanted.distance_of(slot);
    Ok(Scramble {
        board: wanted.goal.replay(&moves).map_err(|_| Error::Internal)?,
        moves: wanted.with_moves.then_some(moves),
        distance,
        is_uniform: distance.is_none_or(|distance| Sampler::of(run, distance).is_uniform()),
    })
}
