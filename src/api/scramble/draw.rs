//! Finding one board at an exact distance.
//!
//! The last moves of an optimal solution are optimal for where they start. So a draw solves boards
//! until one is far enough away, and goes along its solution to the distance wanted. [`Source`]
//! says where those boards come from.

use rand::{
    RngExt,
    seq::{IndexedRandom, SliceRandom},
};
use rand_chacha::ChaCha8Rng;

use super::{Deck, Scramble};
use crate::{
    api::{Error, Heuristic, Limit, Reason, job::Job},
    puzzle::{Board, Move, MoveSet, Shape, hardest_boards},
    search::{Engine, Ida, Position, SearchMode, Space},
};

/// Walks this short are often optimal, and reach boards that seldom lie on a longer solution.
const LONGEST_WALK: usize = 20;
/// About 1 random 4x4 board in 200 is this far from the goal. Beyond it they are too rare.
const FURTHEST_BY_CHANCE: usize = 64;
/// Beyond this, fewer than 1 climb in 200 ends far enough away.
const FURTHEST_BY_CLIMBING: usize = 77;
/// A climb stops when its estimate is this near to the distance, or after so many steps.
const USUAL_SHORTFALL: usize = 10;
const CLIMBING_STEPS: usize = 3000;
/// Boards in a row that may turn out to have been given already.
const REPEATS: usize = 20_000;
/// Without a timeout, no more walks are tried for a board after so many nodes: some minutes' worth.
const WALK_NODES: u64 = 10_000_000_000;

/// Where the boards to solve come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// Random walks from the goal, a move longer after each that ends too near.
    Walks,
    Uniform,
    /// Uniform boards, with tiles exchanged for as long as that does not lower their estimate.
    Climbs,
    /// The 17 boards of 80 moves, from which it takes a random optimal move each time.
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

impl Job {
    /// Board `number` of a run: the first that its generator gives and that the deck has not.
    pub(super) async fn draw(&mut self, deck: &Deck, number: usize) -> Result<Scramble, Error> {
        (self.options.heuristic, self.options.at_most) = (Heuristic::Pdb, None);
        let wanted = &deck.wanted;
        if !wanted.needs_search() {
            self.make_room_for_result().await?;
            let board = wanted.goal.shuffled(&mut wanted.generator(number));
            return Ok(Scramble { board, moves: None });
        }
        let moves = Move::undoing(&match Board::try_from(&wanted.goal) {
            Ok(goal) => self.draw_small(deck, goal, number).await?,
            Err(_) => Box::pin(self.draw_large(deck, number)).await?,
        });
        let board = wanted.goal.replay(&moves).map_err(|_| Error::Internal)?;
        Ok(Scramble { board, moves: wanted.with_moves.then_some(moves) })
    }

    /// The solution of a board of up to 16 cells.
    async fn draw_small(
        &self,
        deck: &Deck,
        goal: Board,
        number: usize,
    ) -> Result<Vec<Move>, Error> {
        let (job, wanted) = (self, &deck.wanted);
        let target =
            wanted.distance_of(number).map(|distance| (distance, Source::of(goal, distance)));
        let light = match target {
            Some((_, Source::Climbs)) => Some(job.tables(goal, true, 0).await?),
            _ => None,
        };
        if let Some((_, source)) = target {
            let make_room = || deck.make_room(number, source == Source::Hardest);
            job.resources.budget.wait_for(&job.context, make_room).await?;
        }
        let guide = &light.as_ref().map(|light| job.engine_on(light, goal));
        let beside = light.as_ref().map_or(0, |light| light.bytes())
            + job.resources.budget.unreserved(deck.bytes());
        let search = |engine: Engine| async move {
            let (ida, rng) = (
                Ida::new(&engine, &job.context, SearchMode::FirstSolution),
                wanted.generator(number),
            );
            let guide = guide.as_ref().unwrap_or(&engine);
            let mut draw = Draw { job, deck, engine: &engine, guide, ida, rng };
            match target {
                Some((distance, source)) => draw.at(distance, source).await,
                None => draw.uniform().await,
            }
        };
        job.with_engine(goal, beside, search).await
    }
}

struct Draw<'a> {
    job: &'a Job,
    deck: &'a Deck,
    engine: &'a Engine,
    /// The estimate that is climbed. It is always the light tables', which every solver has.
    guide: &'a Engine,
    ida: Ida<'a>,
    rng: ChaCha8Rng,
}

impl Draw<'_> {
    /// An optimal solution of `distance` moves, from a board that has not been given.
    async fn at(&mut self, distance: usize, source: Source) -> Result<Vec<Move>, Error> {
        let (goal, mut misses, mut repeats) = (self.engine.goal, 0, 0);
        for _ in 0..source.tries(goal.shape()) {
            self.job.context.pause().await?;
            let has_node_limit = source == Source::Walks && self.job.options.timeout.is_none();
            if has_node_limit && self.ida.signature > WALK_NODES {
                break;
            }
            let solution = match source {
                Source::Walks => {
                    let end = goal.wandered(distance + misses.min(2000), &mut self.rng);
                    self.solve(end).await?
                }
                Source::Uniform => self.uniform().await?,
                Source::Climbs => self.climb(distance - USUAL_SHORTFALL).await?,
                Source::Hardest => self.descend(distance).await?,
            };
            if solution.len() < distance {
                misses += 1;
                continue;
            } else if let Some(last) = self.deck.unless_given(&solution, distance) {
                return Ok(last);
            }
            (misses, repeats) = (0, repeats + 1);
            if repeats == REPEATS {
                break;
            }
        }
        Err(Limit { distance: Some(distance), ..Limit::new(Reason::Effort) }.into())
    }

    async fn uniform(&mut self) -> Result<Vec<Move>, Error> {
        let board = self.engine.goal.shuffled(&mut self.rng);
        self.solve(board).await
    }

    async fn climb(&mut self, enough: usize) -> Result<Vec<Move>, Error> {
        let (goal, guide) = (self.engine.goal, self.guide);
        let mut best = position(guide, goal.shuffled(&mut self.rng))?;
        for _ in 0..CLIMBING_STEPS {
            if usize::from(best.estimate()) >= enough {
                break;
            }
            let mut tiles: Vec<u8> = best.board.tiles().collect();
            for _ in 0..2 {
                let [a, b] = [(); 2].map(|()| self.rng.random_range(0..16u32) as usize);
                tiles.swap(a, b);
            }
            let board = Board::from_fn(goal.shape(), |cell| tiles[cell]);
            if board.can_reach(goal) {
                best = std::cmp::max_by_key(best, position(guide, board)?, |it| it.estimate());
            }
            self.job.context.pause().await?;
        }
        self.solve(best.board).await
    }

    async fn descend(&mut self, distance: usize) -> Result<Vec<Move>, Error> {
        let hardest = hardest_boards(self.engine.goal).ok_or(Error::Internal)?;
        let top = *hardest.choose(&mut self.rng).expect("there are 17");
        let mut position = position(self.engine, top)?;
        let mut solution =
            self.solution_of(position, MoveSet::ALL, 80).await?.ok_or(Error::Internal)?;
        let mut onward = MoveSet::ALL;
        while solution.len() > distance {
            let mut steps: Vec<Move> =
                position.board.moves().iter().filter(|&step| onward.contains(step)).collect();
            steps.shuffle(&mut self.rng);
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
        Ok(solution)
    }

    async fn solution_of(
        &mut self,
        position: Position,
        first: MoveSet,
        length: usize,
    ) -> Result<Option<Vec<Move>>, Reason> {
        if let Some(known) = self.deck.recall(position.board, length) {
            return Ok(known);
        }
        let solution = self.ida.first_solution(position, first, length as u8).await?;
        self.deck.remember(position.board, length, solution.clone());
        Ok(solution)
    }

    async fn solve(&mut self, board: Board) -> Result<Vec<Move>, Error> {
        Ok(self.ida.solve(position(self.engine, board)?).await?)
    }
}

fn position(engine: &Engine, board: Board) -> Result<Position, Error> {
    engine.position(board).ok_or(Error::Internal)
}
