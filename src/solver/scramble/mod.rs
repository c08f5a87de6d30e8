//! Random boards: uniform ones, or ones at an exact distance from the goal.
//!
//! Each board of a run has a stream of ChaCha8 to itself, under a key made of the seed and its
//! distance, so runs at different distances are independent. A board at a distance is the first
//! that its stream gives and that no earlier board of the run was. Only optimal solutions and the
//! light tables steer that, so it is the same on any kernel, number of threads or amount of memory.

mod distances;
mod draw;
mod large;
mod run;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

pub use self::distances::Distances;
pub(crate) use self::{draw::batch_puzzle, run::ScrambleRun};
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
    /// The boards' exact optimal lengths, taken in turn. No board is then given twice. With `None`,
    /// the boards are uniform over all solvable boards.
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

    /// The distance of board `number`, counting from 0.
    pub fn distance_of(&self, number: usize) -> Option<usize> {
        self.distance.map(|distances| distances.place(number).0)
    }

    fn generator(&self, number: usize) -> ChaCha8Rng {
        let (mut rng, stream) = match self.distance.map(|distances| distances.place(number)) {
            None => (ChaCha8Rng::seed_from_u64(self.seed), number),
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
    let mut bytes = 0;
    while made.len() < run.wanted.count {
        let next = async {
            let scramble = draw(job, &run, made.len()).await?;
            bytes += scramble.bytes();
            job.grow_result(bytes).await?;
            Ok(scramble)
        };
        match next.await {
            Ok(scramble) => {
                run.add(&scramble.board);
                made.push(scramble);
            }
            Err(Error::Limit(limit)) => return Err(Limit { scrambles: made, ..*limit }.into()),
            Err(error) => return Err(error),
        }
        job.context.report(|progress| progress.scrambles = made.len());
    }
    Ok(made)
}

/// Board `number` of a run: the first that its generator gives and that the run has not given.
pub(crate) async fn draw(job: &Job, run: &ScrambleRun, number: usize) -> Result<Scramble, Error> {
    let wanted = &run.wanted;
    // A pause reads the clock, which costs a tenth of what a board with no search does.
    if wanted.needs_search() || number.is_multiple_of(16) {
        job.context.pause().await?;
    }
    if !wanted.needs_search() {
        job.make_room_for_result().await?;
        return Ok(Scramble {
            board: wanted.goal.shuffled(&mut wanted.generator(number)),
            moves: None,
        });
    }
    let moves = Move::undoing(&match Board::try_from(&wanted.goal) {
        Ok(goal) => draw::packed_solution(job, run, goal, number).await?,
        Err(_) => Box::pin(large::solution(job, run, number)).await?,
    });
    let board = wanted.goal.replay(&moves).map_err(|_| Error::Internal)?;
    Ok(Scramble { board, moves: wanted.with_moves.then_some(moves) })
}
