//! Scrambles of more than 16 cells that need a search.

use super::Deck;
use crate::{
    api::{Algorithm, Effort, Error, Limit, Reason, job::Job},
    puzzle::{Grid, Move, Puzzle},
    search::SearchMode,
};

/// The effort for the moves that set a uniform board up, unless the usual one is less.
const SETUP: Effort = Effort::new(3).expect("it is a level");
const GLANCE: Effort = Effort::new(2).expect("it is a level");
/// The walks that are tried for one board, and how many of them may end beyond the proof's reach.
const WALKS: usize = 2000;
const UNPROVEN_WALKS: usize = 5;

impl Job {
    /// The solution of board `number` of a run.
    pub(super) async fn draw_large(
        &mut self,
        deck: &Deck,
        number: usize,
    ) -> Result<Vec<Move>, Error> {
        let (goal, mut rng) = (&deck.wanted.goal, deck.wanted.generator(number));
        self.options.algorithm = Algorithm::Ida;
        let Some(distance) = deck.wanted.distance_of(number) else {
            self.options.effort.get_or_insert(Effort::usual(goal.shape()).min(SETUP));
            return Ok(self.solve_draw(goal.shuffled(&mut rng), goal).await?.0);
        };
        self.resources.budget.wait_for(&self.context, || deck.make_room(number, false)).await?;
        self.shortest_wanted = distance;
        let (mut steps, mut unproven, effort) = (distance, 0, self.options.effort);
        for _ in 0..WALKS {
            // Most walks end too near, and a glance shows that.
            let board = goal.wandered(steps, &mut rng);
            self.options.effort = Some(GLANCE);
            let mut found = self.solve_draw(board.clone(), goal).await;
            self.options.effort = effort;
            if found.as_ref().is_ok_and(|(moves, _)| moves.len() >= distance) {
                found = self.solve_draw(board, goal).await;
            }
            match found? {
                (moves, _) if moves.len() < distance => steps += distance - moves.len(),
                (moves, true) if let Some(last) = deck.unless_given(&moves, distance) => {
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

    /// A solution that depends on no clock or memory, and whether it is optimal.
    async fn solve_draw(&self, board: Grid, goal: &Grid) -> Result<(Vec<Move>, bool), Error> {
        let puzzle = Puzzle::between(board, goal.clone());
        let solution = self.solve(&puzzle, SearchMode::FirstSolution).await?;
        self.context.expect_end(None);
        match solution.reason {
            None | Some(Reason::Effort) => Ok((solution.moves, solution.reason.is_none())),
            Some(reason) => Err(reason.into()),
        }
    }
}
