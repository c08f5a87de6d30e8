//! Random boards: uniform ones, or ones at an exact distance from the goal.
//!
//! Each board of a run has a stream of ChaCha8 to itself, under a key made of the seed and its
//! distance, so runs at different distances are independent. A board at a distance is the first
//! that its stream gives and that no earlier board of the run was. Only optimal solutions and the
//! light tables steer that, so it is the same on any kernel, number of threads or amount of memory.

mod deck;
mod distances;
mod draw;
mod large;
mod stream;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use self::deck::Deck;
pub use self::{distances::Distances, stream::ScrambleStream};
use super::{Error, Scramble, job::Job};
use crate::{
    puzzle::{Grid, diameter},
    text::{ErrorCode, InputError},
};

/// Which scrambles to make.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scrambles {
    /// The board to scramble.
    pub goal: Grid,
    /// The same seed gives the same boards.
    pub seed: u64,
    /// How many to make. A larger count only adds more after them.
    pub count: usize,
    /// Their exact optimal lengths, which they take in turn. No board is then given twice. Without
    /// it, they are uniform over all solvable boards.
    pub distance: Option<Distances>,
    /// Whether to find the moves that set each one up.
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

    /// Refuses a distance that no board has.
    fn check(&self) -> Result<(), InputError> {
        let (most, shape) = (diameter(&self.goal), self.goal.shape());
        match self.distance {
            Some(distances) if distances.most() > most => Err(ErrorCode::TooLarge
                .error(format!("no {shape} board is more than {most} moves from this goal"))),
            _ => Ok(()),
        }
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

    fn needs_search(&self) -> bool {
        self.distance.is_some() || self.with_moves
    }
}

impl Job {
    pub async fn scramble(&mut self, wanted: Scrambles) -> Result<Vec<Scramble>, Error> {
        self.options.single_tiles_only("a scramble")?;
        let (deck, mut made) = (Deck::new(wanted, &self.resources.budget)?, Vec::new());
        while made.len() < deck.wanted.count {
            match self.deal(&deck, made.len()).await {
                Ok(scramble) => made.push(scramble),
                Err(Error::Limit(mut limit)) => {
                    limit.scrambles = made;
                    return Err(Error::Limit(limit));
                }
                Err(error) => return Err(error),
            }
            self.context.report(|progress| progress.scrambles = made.len());
        }
        Ok(made)
    }

    async fn deal(&mut self, deck: &Deck, number: usize) -> Result<Scramble, Error> {
        self.context.pause().await?;
        let scramble = self.draw(deck, number).await?;
        deck.add(&scramble.board);
        Ok(scramble)
    }
}
