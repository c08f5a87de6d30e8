//! Random boards: uniform ones, or ones at an exact distance from the goal.
//!
//! Board number `n` of a seed is drawn from stream `n` of ChaCha8, and from optimal solutions that
//! no kernel or thread count changes. So it is the same everywhere, whatever else is asked for.

use std::collections::HashMap;

use rand::{
    SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};
use rand_chacha::ChaCha8Rng;

use super::{Error, Reason, job::Job};
use crate::{
    puzzle::{Board, Move, MoveSet, Shape, Symmetry, hardest_boards},
    runtime::TimedOut,
    search::{Engine, Ida, Pace, Position},
};

/// About 1 random 4x4 board in 200 is this far from the goal. Beyond it they are too rare.
const FURTHEST_BY_CHANCE: usize = 64;
/// Random boards that are tried for each scramble: enough to meet the two hardest 3x3 boards, and
/// a few seconds' worth on larger shapes.
const TRIES_UP_TO_10_CELLS: usize = 2_000_000;
const TRIES: usize = 20_000;
/// The most solutions remembered on the way down from the hardest boards.
const REMEMBERED: usize = 1000;

/// Which scrambles to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scrambles {
    /// The board to scramble.
    pub goal: Board,
    /// The same seed gives the same boards.
    pub seed: u64,
    /// How many of the seed's boards to pass over.
    pub skip: u64,
    /// How many to make.
    pub count: usize,
    /// Their exact optimal length. Without it, they are uniform over all solvable boards.
    pub distance: Option<usize>,
    /// Whether to find the moves that set each one up.
    pub with_moves: bool,
}

/// A scrambled board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scramble {
    /// The board.
    pub board: Board,
    /// If they were asked for, the fewest moves that lead to it from the goal.
    pub moves: Option<Vec<Move>>,
}

impl Scrambles {
    /// One uniform scramble of `goal`.
    pub fn new(goal: Board, seed: u64) -> Scrambles {
        Scrambles { goal, seed, skip: 0, count: 1, distance: None, with_moves: false }
    }

    /// A fresh seed, small enough for any reader of JSON to keep exact.
    pub fn random_seed() -> u64 {
        rand::random::<u64>() >> 11
    }

    fn generators(self) -> impl Iterator<Item = ChaCha8Rng> {
        (0..self.count as u64).map(move |number| {
            let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
            rng.set_stream(self.skip.wrapping_add(number));
            rng
        })
    }
}

impl Job {
    pub async fn scramble(&self, wanted: Scrambles) -> Result<Vec<Scramble>, Error> {
        if wanted.distance.is_some_and(|distance| distance > diameter(wanted.goal)) {
            return Err(Reason::Effort.into());
        }
        if wanted.distance.is_none() && !wanted.with_moves {
            let mut scrambles = Vec::new();
            for mut rng in wanted.generators() {
                scrambles.push(Scramble { board: wanted.goal.shuffled(&mut rng), moves: None });
                self.turn.pause().await?;
            }
            return Ok(scrambles);
        }
        self.with_engine(wanted.goal, |engine| async move {
            let ida = Ida::new(&engine, &self.turn, Pace::Batched);
            let mut scrambler = Scrambler { engine: &engine, ida, known: HashMap::new() };
            let mut scrambles = Vec::new();
            for mut rng in wanted.generators() {
                let solution = scrambler.draw(wanted.distance, &mut rng).await?;
                let moves: Vec<Move> = solution.iter().rev().map(|step| step.opposite()).collect();
                let board = wanted.goal.replay(&moves).map_err(|_| Error::Internal)?;
                scrambles.push(Scramble { board, moves: wanted.with_moves.then_some(moves) });
                self.turn.pause().await?;
            }
            Ok(scrambles)
        })
        .await
    }
}

impl From<TimedOut> for Error {
    fn from(TimedOut: TimedOut) -> Error {
        Reason::Timeout.into()
    }
}

/// No board is further than this from `goal`. The greatest distances from a corner
/// blank come from published complete searches, and another goal is a few moves from one with a corner blank.
fn diameter(goal: Board) -> usize {
    let shape = goal.shape();
    let nearest = Symmetry::towards_origin(shape, goal.blank(), false).cell(goal.blank());
    let (short, long) = (shape.width().min(shape.height()), shape.width().max(shape.height()));
    let from_corner = match short {
        2 => [6, 21, 36, 55, 80, 108, 140][long - 2],
        3 => [31, 53, 84][long - 3],
        _ => 80,
    };
    from_corner + shape.distance(nearest, 0)
}

struct Scrambler<'a> {
    engine: &'a Engine,
    ida: Ida<'a>,
    /// For a board and a length, its first solution of that length, if it has one.
    known: HashMap<(Board, usize), Option<Vec<Move>>>,
}

impl Scrambler<'_> {
    /// An optimal solution of a random board. Its last moves are optimal for where they start.
    async fn draw(
        &mut self,
        distance: Option<usize>,
        rng: &mut ChaCha8Rng,
    ) -> Result<Vec<Move>, Error> {
        let goal = self.engine.goal;
        let Some(distance) = distance else {
            return Ok(self.ida.solve(self.position(goal.shuffled(rng))?, 0).await?);
        };
        if let Some(hardest) = hardest_boards(goal).filter(|_| distance > FURTHEST_BY_CHANCE) {
            return self.descend(*hardest.choose(rng).expect("there are 17"), distance, rng).await;
        }
        let cells = goal.shape().cells();
        for attempt in 0..if cells <= 10 { TRIES_UP_TO_10_CELLS } else { TRIES } {
            // Uniform boards of the large narrow shapes take too long to solve for a short scramble.
            let is_slow = cells > 12 && goal.shape() != Shape::FIFTEEN;
            let board = if is_slow {
                goal.wandered(distance + attempt.min(2000), rng)
            } else {
                goal.shuffled(rng)
            };
            let mut solution = self.ida.solve(self.position(board)?, 0).await?;
            if let Some(surplus) = solution.len().checked_sub(distance) {
                return Ok(solution.split_off(surplus));
            }
        }
        Err(Reason::Effort.into())
    }

    /// Walks down from one of the hardest boards, by a random optimal move each time.
    async fn descend(
        &mut self,
        top: Board,
        distance: usize,
        rng: &mut ChaCha8Rng,
    ) -> Result<Vec<Move>, Error> {
        let mut position = self.position(top)?;
        let mut solution = match self.known.get(&(top, 80)) {
            Some(Some(solution)) => solution.clone(),
            _ => self.ida.solve(position, 0).await?,
        };
        self.known.insert((top, solution.len()), Some(solution.clone()));
        let mut onward = MoveSet::ALL;
        while solution.len() > distance {
            let mut steps: Vec<Move> =
                position.board.moves().iter().filter(|&step| onward.contains(step)).collect();
            steps.shuffle(rng);
            for step in steps {
                let (next, back) =
                    (self.engine.after(position, &[step]), MoveSet::ALL.without(step.opposite()));
                let rest = if step == solution[0] {
                    Some(solution[1..].to_vec())
                } else {
                    self.solution_of(next, back, solution.len() - 1).await?
                };
                if let Some(rest) = rest {
                    (position, solution, onward) = (next, rest, back);
                    break;
                }
            }
        }
        if solution.len() == distance { Ok(solution) } else { Err(Reason::Effort.into()) }
    }

    async fn solution_of(
        &mut self,
        position: Position,
        first: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, TimedOut> {
        if let Some(known) = self.known.get(&(position.board, length)) {
            return Ok(known.clone());
        }
        let solution = self.ida.first_solution(position, first, length as u8).await?;
        if self.known.len() < REMEMBERED {
            self.known.insert((position.board, length), solution.clone());
        }
        Ok(solution)
    }

    fn position(&self, board: Board) -> Result<Position, Error> {
        self.engine.position(board).ok_or(Error::Internal)
    }
}
