//! Finding one board at an exact distance.
//!
//! The last moves of an optimal solution are optimal for where they start. So a draw solves boards
//! until one is far enough away, and goes along its solution to the distance wanted. [`Source`]
//! says where those boards come from.

use std::sync::Arc;

use rand::{
    RngExt,
    seq::{IndexedRandom, SliceRandom},
};
use rand_chacha::ChaCha8Rng;

use super::{ScrambleRun, Scrambles};
use crate::{
    backend::Work,
    heuristic::{Additive, Estimator},
    puzzle::{Board, Move, MoveSet, Puzzle, Shape, hardest_boards},
    runtime::{Budget, Purpose, Reason},
    search::{Ida, Search, Space},
    solver::{
        self, Error, Job, Limit, Options,
        batch::{HeadStart, LONG_SEARCH},
        deepen::{Limits, optimal_solution},
        packed_kinds,
    },
};

/// Walks of up to this many moves are often optimal, and reach boards that seldom lie on a longer solution.
const LONGEST_WALK: usize = 20;
/// About 1 random 4x4 board in 200 is this far from the goal. Farther boards are too rare to draw.
const FURTHEST_BY_CHANCE: usize = 64;
/// Beyond this distance, fewer than 1 hill climb in 200 ends far enough away.
const FURTHEST_BY_CLIMBING: usize = 77;
/// A hill climb stops when its board's estimate is within this many moves of the distance wanted.
const USUAL_SHORTFALL: usize = 10;
/// The most exchanges of tiles that one hill climb tries.
const CLIMBING_STEPS: usize = 3000;
/// A draw gives up after finding this many boards that the run has already given.
const REPEATS: usize = 20_000;
/// Without a timeout, no more walks are tried for a board after this many nodes: some minutes' worth.
const WALK_NODES: u64 = 10_000_000_000;

/// A scramble leaves its batch after this many boards have been tried for it.
const TRIES_IN_BATCH: usize = 16;

/// Where the boards to solve come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// Random walks from the goal, a move longer after each that ends too near.
    Walks,
    Uniform,
    /// Uniform boards, with tiles exchanged for as long as that does not lower their estimate.
    Climbs,
    /// The 17 boards of 80 moves, and random optimal moves from there towards the goal.
    Hardest,
}

impl Source {
    fn of(goal: Board, distance: usize) -> Source {
        let shape = goal.shape();
        match distance {
            ..=LONGEST_WALK => Source::Walks,
            // Uniform boards of the large narrow shapes take too long to solve.
            _ if shape != Shape::FIFTEEN && shape.cells() > 12 => Source::Walks,
            _ if shape != Shape::FIFTEEN || distance <= FURTHEST_BY_CHANCE => Source::Uniform,
            _ if distance <= FURTHEST_BY_CLIMBING || hardest_boards(goal).is_none() => {
                Source::Climbs
            }
            _ => Source::Hardest,
        }
    }

    /// The most boards that are tried for one scramble: enough to meet the two hardest 3x3 boards,
    /// and otherwise some seconds' worth.
    fn tries(self, shape: Shape) -> usize {
        match self {
            Source::Climbs | Source::Hardest => 2000,
            _ if shape.cells() <= 10 => 2_000_000,
            _ => 20_000,
        }
    }
}

/// The puzzle by which scramble `number` is put in a batch, if it takes only short searches.
pub(crate) fn batch_puzzle(
    wanted: &Scrambles,
    number: usize,
    options: &Options,
) -> Option<Puzzle<Board>> {
    let is_short = match wanted.distance_of(number) {
        Some(distance) => distance <= LONGEST_WALK,
        None => wanted.with_moves && wanted.goal.shape().is_tiny(),
    };
    let solved = Puzzle::between(wanted.goal.clone(), wanted.goal.clone());
    solver::batch_puzzle(&solved, options).filter(|_| is_short)
}

/// The solution of board `number` of a run, on up to 16 cells.
pub(super) async fn packed_solution(
    job: &Job,
    run: &ScrambleRun,
    goal: Board,
    number: usize,
) -> Result<Vec<Move>, Error> {
    let target =
        run.wanted.distance_of(number).map(|distance| (distance, Source::of(goal, distance)));
    let make_room =
        || target.map_or(Ok(()), |(_, source)| run.make_room(number, source == Source::Hardest));
    let puzzle = &Puzzle::between(goal.into(), goal.into());
    let draw = |space: Arc<Space<Additive>>, guide: Option<Arc<Additive>>| {
        let guide = guide.unwrap_or_else(|| space.heuristic.clone());
        let (rng, work) = (run.wanted.generator(number), Work::default());
        Draw { job, run, goal, puzzle, space, guide, rng, work }.run(target)
    };
    if let Some(batch) = &job.batch {
        let drawn = if make_room().is_ok() {
            draw(batch.space.clone(), None).await
        } else {
            Err(Reason::Memory.into())
        };
        // Whatever stops a draw in a batch, it starts again alone, with its full time and memory.
        return drawn.inspect_err(|_| job.leave_batch(HeadStart::default()));
    }
    let light_tables = match target {
        Some((_, Source::Climbs)) => Some(job.tables(packed_kinds(goal, true)).await?),
        _ => None,
    };
    let guide = light_tables.as_ref().map(|tables| job.additive_space(tables, goal).heuristic);
    job.budget().wait_for(&job.context, make_room).await?;
    let _claim = Budget::claim(&job.context, Purpose::Client, run.bytes());
    loop {
        let tables = job.tables(packed_kinds(goal, job.resources().light_tables)).await?;
        let _running = job.budget().running();
        let drawing = draw(job.additive_space(&tables, goal).into(), guide.clone());
        if let Ok(drawn) = job.while_tables_last(&tables, Box::pin(drawing)).await {
            return drawn;
        }
    }
}

/// The search for one scramble.
struct Draw<'a> {
    job: &'a Job,
    run: &'a ScrambleRun,
    goal: Board,
    /// A puzzle that has the run's goal. Its board is not used.
    puzzle: &'a Puzzle,
    space: Arc<Space<Additive>>,
    /// The heuristic that hill climbs raise. It is always on the light tables, which every solver has.
    guide: Arc<Additive>,
    rng: ChaCha8Rng,
    work: Work,
}

impl<'a> Draw<'a> {
    /// An optimal solution from a uniform board, or for a `target` one of that distance from a board
    /// that has not been given.
    async fn run(mut self, target: Option<(usize, Source)>) -> Result<Vec<Move>, Error> {
        let Some((distance, source)) = target else { return self.uniform().await };
        let tries =
            if self.job.batch.is_some() { TRIES_IN_BATCH } else { source.tries(self.goal.shape()) };
        let has_node_limit = source == Source::Walks && self.job.options.timeout.is_none();
        let (mut misses, mut repeats) = (0, 0);
        for _ in 0..tries {
            self.job.context.pause().await?;
            if repeats == REPEATS || has_node_limit && self.work.signature > WALK_NODES {
                break;
            }
            let solution = match source {
                Source::Walks => {
                    let end = self.goal.wandered(distance + misses.min(2000), &mut self.rng);
                    self.solve(end).await?
                }
                Source::Uniform => self.uniform().await?,
                Source::Climbs => self.climb(distance - USUAL_SHORTFALL).await?,
                Source::Hardest => self.descend(distance).await?,
            };
            if solution.len() < distance {
                misses += 1;
            } else if let Some(last) = self.run.unless_given(&solution, distance) {
                return Ok(last);
            } else {
                (misses, repeats) = (0, repeats + 1);
            }
        }
        Err(Limit { distance: Some(distance), ..Limit::new(Reason::Effort) }.into())
    }

    async fn uniform(&mut self) -> Result<Vec<Move>, Error> {
        let board = self.goal.shuffled(&mut self.rng);
        self.solve(board).await
    }

    /// The solution of a board whose estimate has been raised until it is `enough`.
    async fn climb(&mut self, enough: usize) -> Result<Vec<Move>, Error> {
        let guide = self.guide.clone();
        let scored = |board| {
            guide.evaluate(board).map(|memo| (board, memo.estimate())).ok_or(Error::Internal)
        };
        let mut best = scored(self.goal.shuffled(&mut self.rng))?;
        for _ in 0..CLIMBING_STEPS {
            if usize::from(best.1) >= enough {
                break;
            }
            let mut tiles: Vec<u8> = best.0.tiles().collect();
            for _ in 0..2 {
                let [a, b] = [(); 2].map(|()| self.rng.random_range(0..16u32) as usize);
                tiles.swap(a, b);
            }
            let board = Board::from_fn(self.goal.shape(), |cell| tiles[cell]);
            if board.can_reach(self.goal) {
                best = std::cmp::max_by_key(best, scored(board)?, |&(_, estimate)| estimate);
            }
            self.job.context.pause().await?;
        }
        self.solve(best.0).await
    }

    /// The solution of a board that random optimal moves have brought from 80 moves to `distance`.
    async fn descend(&mut self, distance: usize) -> Result<Vec<Move>, Error> {
        let hardest = hardest_boards(self.goal).ok_or(Error::Internal)?;
        let mut board = *hardest.choose(&mut self.rng).expect("there are 17");
        let mut solution =
            self.solution_of(board, MoveSet::ALL, 80).await?.ok_or(Error::Internal)?;
        let mut onward = MoveSet::ALL;
        while solution.len() > distance {
            let mut steps: Vec<Move> =
                board.moves().iter().filter(|&step| onward.contains(step)).collect();
            steps.shuffle(&mut self.rng);
            for step in steps {
                let (next, after_next) = (board.slide(step), MoveSet::ALL.without(step.opposite()));
                let rest = if step == solution[0] {
                    Some(solution[1..].to_vec())
                } else {
                    self.solution_of(next, after_next, solution.len() - 1).await?
                };
                if let Some(rest) = rest {
                    (board, solution, onward) = (next, rest, after_next);
                    break;
                }
            }
        }
        Ok(solution)
    }

    /// [`Search::solution_of`] for `board`, which the run remembers for later draws.
    async fn solution_of(
        &self,
        board: Board,
        first: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Error> {
        if let Some(known) = self.run.recall(board, length) {
            return Ok(known);
        }
        let solution = self.search(board)?.solution_of(first, length).await?;
        self.run.remember(board, length, solution.clone());
        Ok(solution)
    }

    async fn solve(&mut self, board: Board) -> Result<Vec<Move>, Error> {
        let mut search = self.search(board)?;
        let solution = optimal_solution(&mut search, Limits::NONE).await?;
        self.work = search.work;
        Ok(solution)
    }

    fn search(&self, board: Board) -> Result<Ida<'a, Additive>, Error> {
        let heuristic = &self.space.heuristic;
        let state = heuristic.restore(board, heuristic.evaluate(board).ok_or(Error::Internal)?);
        let mut ida =
            Ida::new(self.space.clone(), self.puzzle, (board.into(), state), &self.job.context);
        ida.work = self.work;
        ida.allowance = if self.job.batch.is_some() { LONG_SEARCH } else { u64::MAX };
        Ok(ida)
    }
}
