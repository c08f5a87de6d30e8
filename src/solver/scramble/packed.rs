//! Scrambles of up to 16 cells that need a search: their tables, and each sampler's candidates.

use std::sync::Arc;

use rand::{
    RngExt,
    seq::{IndexedRandom, SliceRandom},
};
use rand_chacha::ChaCha8Rng;

use super::{
    ScrambleRun, Scrambles,
    draw::{Candidates, Sampler, first_new},
};
use crate::{
    backend::Work,
    heuristic::{Additive, Classic, Estimator, Heuristic},
    puzzle::{Board, Move, MoveSet, Puzzle, hardest_boards},
    runtime::{Budget, Purpose, Reason},
    search::{Ida, Search, Space},
    solver::{
        self, Error, Job, Options,
        batch::{HeadStart, LONG_SEARCH},
        deepen::{Limits, optimal_solution},
        packed_kinds,
    },
};

/// Boards that are up to this far from the goal are drawn in batches.
const FURTHEST_IN_BATCH: usize = 30;
/// A hill climb stops when its board's estimate is within this many moves of the distance wanted.
const USUAL_SHORTFALL: usize = 10;
/// The most exchanges of tiles that one hill climb tries.
const CLIMBING_STEPS: usize = 3000;

/// The puzzle by which the scramble of `slot` is put in a batch, if it takes only short searches.
pub(crate) fn batch_puzzle(
    wanted: &Scrambles,
    slot: usize,
    options: &Options,
) -> Option<Puzzle<Board>> {
    let is_short = match wanted.distance_of(slot) {
        Some(distance) => distance <= FURTHEST_IN_BATCH,
        None => wanted.with_moves && wanted.goal.shape().is_tiny(),
    };
    let solved = Puzzle::between(wanted.goal.clone(), wanted.goal.clone());
    solver::batch_puzzle(&solved, options).filter(|_| is_short)
}

/// The solution of the board for a run's `slot`, or `None` if that is to come from a list.
pub(super) async fn solution(
    job: &Job,
    run: &ScrambleRun,
    goal: Board,
    slot: usize,
) -> Result<Option<Vec<Move>>, Error> {
    let distance = run.wanted.distance_of(slot);
    let sampler = distance.map(|distance| Sampler::of(run, distance));
    let make_room = || sampler.map_or(Ok(()), |it| run.make_room(slot, it == Sampler::Hardest));
    let puzzle = &Puzzle::between(goal.into(), goal.into());
    let draw = |space: Arc<Space<Additive>>, guide: Option<Arc<Additive>>| async move {
        let guide = guide.unwrap_or_else(|| space.heuristic.clone());
        let (rng, work) = (run.wanted.generator(slot), Work::default());
        let mut draw = Draw { job, run, goal, puzzle, space, guide, rng, work };
        let Some((distance, sampler)) = distance.zip(sampler) else {
            let board = goal.shuffled(&mut draw.rng);
            return draw.solve_within(board, None).await;
        };
        let manhattan =
            (sampler == Sampler::Boards).then(|| Classic::new(Heuristic::Manhattan, goal));
        first_new(job, run, distance, PackedCandidates { draw, distance, sampler, manhattan }).await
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
    let light_tables = match sampler {
        Some(Sampler::Climbs) => Some(job.tables(packed_kinds(goal, true)).await?),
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

struct PackedCandidates<'a> {
    draw: Draw<'a>,
    distance: usize,
    sampler: Sampler,
    /// For [`Sampler::Boards`], the heuristic that rejects most boards without reading a table.
    manhattan: Option<Classic>,
}

impl Candidates for PackedCandidates<'_> {
    async fn next(&mut self) -> Result<Option<Vec<Move>>, Error> {
        let (draw, distance) = (&mut self.draw, self.distance);
        Ok(match (self.sampler, &self.manhattan) {
            (Sampler::Walks, _) => draw.walk(distance).await?,
            (_, Some(manhattan)) => draw.uniform_board(distance, manhattan).await?,
            (Sampler::Hardest, _) => Some(draw.descend(distance).await?),
            _ => Some(draw.climb(distance - USUAL_SHORTFALL).await?),
        }
        .filter(|solution| solution.len() >= distance))
    }

    fn nodes(&self) -> Option<u64> {
        Some(if self.sampler.is_uniform() { self.draw.work.signature } else { 0 })
    }
}

impl<'a> Draw<'a> {
    /// A uniform walk of `distance` moves, reversed, if that is its board's first optimal solution.
    async fn walk(&mut self, distance: usize) -> Result<Option<Vec<Move>>, Error> {
        let walk = self.run.walks().draw(distance, &mut self.rng);
        let board = walk.iter().fold(self.goal, |board, &step| board.slide(step));
        let solution = Move::undoing(&walk);
        // The automaton never prunes a first solution, so most other walks need no search.
        if self.space.prunes(board, &solution) {
            return Ok(None);
        }
        Ok((self.solve(board).await? == solution).then_some(solution))
    }

    /// The solution of a uniform board of the parity of `distance`, unless it is longer than that.
    async fn uniform_board(
        &mut self,
        distance: usize,
        manhattan: &Classic,
    ) -> Result<Option<Vec<Move>>, Error> {
        let (board, bound) = loop {
            let board = self.goal.shuffled(&mut self.rng);
            let bound = usize::from(manhattan.evaluate(board).ok_or(Error::Internal)?.estimate());
            if bound % 2 == distance % 2 {
                break (board, bound);
            }
        };
        if bound > distance { Ok(None) } else { self.solve_within(board, Some(distance)).await }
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
        self.solve_within(board, None).await?.ok_or(Error::Internal)
    }

    /// The first optimal solution of `board`, unless it needs more moves than `at_most`.
    async fn solve_within(
        &mut self,
        board: Board,
        at_most: Option<usize>,
    ) -> Result<Option<Vec<Move>>, Error> {
        let mut search = self.search(board)?;
        let solution = optimal_solution(&mut search, Limits { at_most, ..Limits::NONE }).await;
        self.work += search.work;
        match solution {
            Err(Reason::Length) => Ok(None),
            solution => Ok(Some(solution?)),
        }
    }

    fn search(&self, board: Board) -> Result<Ida<'a, Additive>, Error> {
        let heuristic = &self.space.heuristic;
        let state = heuristic.restore(board, heuristic.evaluate(board).ok_or(Error::Internal)?);
        let mut ida =
            Ida::new(self.space.clone(), self.puzzle, (board.into(), state), &self.job.context);
        if self.job.batch.is_some() {
            ida.allowance = LONG_SEARCH.saturating_sub(self.work.signature);
        }
        Ok(ida)
    }
}
