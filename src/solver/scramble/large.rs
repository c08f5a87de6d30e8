//! Scrambles of more than 16 cells that need a search.

use rand_chacha::ChaCha8Rng;

use super::{
    ScrambleRun,
    draw::{Candidates, Sampler, first_new},
};
use crate::{
    puzzle::{Grid, Move, Puzzle},
    runtime::Reason,
    search::{LinearConflictIda, Search, beam::Effort},
    solver::{
        Error, Job, Options, Question,
        deepen::{Limits, optimal_solution},
        solve,
    },
};

/// The effort for finding the moves that set a uniform board up, unless the shape's usual effort is less.
const SETUP: Effort = Effort::new(3).expect("it is a level");
/// The effort of the first look at a walk, which shows that most walks end too near to the goal.
const FIRST_LOOK: Effort = Effort::new(2).expect("it is a level");
/// A scramble is given up once this many random walks have ended on a board that may be far enough
/// from the goal, but whose solution could not be proven optimal.
const UNPROVEN_WALKS: usize = 5;

/// The solution of the board for a run's `slot`, or `None` if that is to come from a list.
pub(super) async fn solution(
    job: &Job,
    run: &ScrambleRun,
    slot: usize,
) -> Result<Option<Vec<Move>>, Error> {
    let (goal, mut rng) = (&run.wanted.goal, run.wanted.generator(slot));
    let Some(distance) = run.wanted.distance_of(slot) else {
        let effort = job.options.effort.unwrap_or(Effort::usual(goal.shape()).min(SETUP));
        let puzzle = Puzzle::between(goal.shuffled(&mut rng), goal.clone());
        return Ok(Some(solve_at(job, &puzzle, 0, Some(effort)).await?.0));
    };
    job.budget().wait_for(&job.context, || run.make_room(slot, false)).await?;
    let candidates =
        LargeCandidates { job, run, distance, rng, nodes: 0, steps: distance, unproven: 0 };
    first_new(job, run, distance, candidates).await
}

struct LargeCandidates<'a> {
    job: &'a Job,
    run: &'a ScrambleRun,
    distance: usize,
    rng: ChaCha8Rng,
    /// The nodes that uniform walks have taken.
    nodes: u64,
    /// For [`Sampler::LongerWalks`], the length of the next walk, and how many could not be proven.
    steps: usize,
    unproven: usize,
}

impl Candidates for LargeCandidates<'_> {
    async fn next(&mut self) -> Result<Option<Vec<Move>>, Error> {
        match Sampler::of(self.run, self.distance) {
            Sampler::Walks => self.uniform_walk().await,
            _ => self.longer_walk().await,
        }
    }

    fn nodes(&self) -> Option<u64> {
        let longest = self.run.wanted.goal.shape().most_moves();
        (self.unproven < UNPROVEN_WALKS && self.steps <= longest).then_some(self.nodes)
    }
}

impl LargeCandidates<'_> {
    /// A uniform walk, reversed, if that is its board's first optimal solution.
    async fn uniform_walk(&mut self) -> Result<Option<Vec<Move>>, Error> {
        let walk = self.run.walks().draw(self.distance, &mut self.rng);
        let board = self.run.wanted.goal.replay(&walk).map_err(|_| Error::Internal)?;
        let mut search = LinearConflictIda::new(&self.puzzle(board), &self.job.context);
        search.allowance = u64::MAX;
        let first = optimal_solution(&mut search, Limits::NONE).await?;
        self.nodes += search.work().counts.generated;
        Ok((first == Move::undoing(&walk)).then_some(first))
    }

    /// The optimal solution of the end of a random walk, if that is proven and far enough away.
    async fn longer_walk(&mut self) -> Result<Option<Vec<Move>>, Error> {
        let (job, distance) = (self.job, self.distance);
        let board = self.run.wanted.goal.wandered(self.steps, &mut self.rng);
        let puzzle = self.puzzle(board);
        let mut found = solve_at(job, &puzzle, distance, Some(FIRST_LOOK)).await?;
        if found.0.len() >= distance {
            found = solve_at(job, &puzzle, distance, job.options.effort).await?;
        }
        match found {
            (moves, _) if moves.len() < distance => self.steps += distance - moves.len(),
            (moves, true) => return Ok(Some(moves)),
            (_, false) => self.unproven += 1,
        }
        Ok(None)
    }

    fn puzzle(&self, board: Grid) -> Puzzle {
        Puzzle::between(board, self.run.wanted.goal.clone())
    }
}

/// A solution of `puzzle`, which is of use only if it is `at_least` so long, and whether it is optimal.
/// One that a lack of time or memory cut short is an error, since the seed alone must decide a scramble.
async fn solve_at(
    job: &Job,
    puzzle: &Puzzle,
    at_least: usize,
    effort: Option<Effort>,
) -> Result<(Vec<Move>, bool), Error> {
    let options = Options { effort, timeout: job.options.timeout, ..Options::default() };
    let solution = solve(job, puzzle, Question::Scramble(at_least), options).await?;
    job.context.expect_end(None);
    match solution.reason {
        None | Some(Reason::Effort) => Ok((solution.moves, solution.reason.is_none())),
        Some(reason) => Err(reason.into()),
    }
}
