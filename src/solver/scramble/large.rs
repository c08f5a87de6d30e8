//! Scrambles of more than 16 cells that need a search.

use super::ScrambleRun;
use crate::{
    puzzle::{Grid, Move, Puzzle},
    runtime::Reason,
    search::beam::Effort,
    solver::{Error, Job, Limit, Options, Question, solve},
};

/// The effort for finding the moves that set a uniform board up, unless the shape's usual effort is less.
const SETUP: Effort = Effort::new(3).expect("it is a level");
/// The effort of the first look at a walk, which shows that most walks end too near to the goal.
const FIRST_LOOK: Effort = Effort::new(2).expect("it is a level");
/// The most random walks that are tried for one scramble.
const WALKS: usize = 2000;
/// A scramble is given up once this many random walks have ended on a board that may be far enough
/// from the goal, but whose solution could not be proven optimal.
const UNPROVEN_WALKS: usize = 5;

/// The solution of board `number` of a run.
pub(super) async fn solution(
    job: &Job,
    run: &ScrambleRun,
    number: usize,
) -> Result<Vec<Move>, Error> {
    let (goal, mut rng) = (&run.wanted.goal, run.wanted.generator(number));
    let Options { effort, timeout, .. } = job.options;
    let distance = run.wanted.distance_of(number);
    // Gives a board's solution and whether it is optimal. One that a lack of time or memory cut short
    // is an error, since the seed alone must decide the scramble.
    let solve_at = |effort: Option<Effort>, board: Grid| async move {
        let (puzzle, question) =
            (Puzzle::between(board, goal.clone()), Question::Scramble(distance.unwrap_or(0)));
        let solution =
            solve(job, &puzzle, question, Options { effort, timeout, ..Options::default() })
                .await?;
        job.context.expect_end(None);
        match solution.reason {
            None | Some(Reason::Effort) => Ok((solution.moves, solution.reason.is_none())),
            Some(reason) => Err(Error::from(reason)),
        }
    };
    let Some(distance) = distance else {
        let effort = effort.unwrap_or(Effort::usual(goal.shape()).min(SETUP));
        return Ok(solve_at(Some(effort), goal.shuffled(&mut rng)).await?.0);
    };
    job.budget().wait_for(&job.context, || run.make_room(number, false)).await?;
    let (mut steps, mut unproven) = (distance, 0);
    for _ in 0..WALKS {
        let board = goal.wandered(steps, &mut rng);
        let mut found = solve_at(Some(FIRST_LOOK), board.clone()).await?;
        if found.0.len() >= distance {
            found = solve_at(effort, board).await?;
        }
        match found {
            (moves, _) if moves.len() < distance => steps += distance - moves.len(),
            (moves, true) if let Some(last) = run.unless_given(&moves, distance) => {
                return Ok(last);
            }
            (_, is_optimal) => unproven += usize::from(!is_optimal),
        }
        if unproven == UNPROVEN_WALKS || steps > goal.shape().most_moves() {
            break;
        }
    }
    Err(Limit { distance: Some(distance), ..Limit::new(Reason::Effort) }.into())
}
