//! Questions in the multi-tile metric, or with a partial goal.
//!
//! Each has a search of its own, which only says whether a board has a solution of some length. The
//! rest is the same for all: raising that length, and then the hint or the review.

use web_time::Instant;

use super::{
    Algorithm, Effort, Error, Heuristic, Limit, Options, Reason, Remedy, Review, Solution, Stats,
    bracket::{Bracket, review_nodes},
    job::{Job, solvable},
    judge::{first_moves, most_reviewed, review},
    tabled::MOST_NODES,
};
use crate::{
    heuristic::Partial,
    pdb::partial::Selection,
    puzzle::{Grid, Metric, Move, MoveSet, PartialGoal, Puzzle, Shape, Slide},
    search::{BidirectionalBfs, MultiSearch, PartialSearch, Variant},
    store::{Recipe, TableSet},
    text::{ErrorCode, InputError},
};

/// The most effort for the solution that stands in if a proof is stopped. More would only shorten
/// the way to a whole goal.
const STAND_IN: Effort = Effort::new(3).expect("it is a level");

/// Whether a proof is hopeless is judged once, when it has taken so many nodes.
const TELLING_NODES: u64 = 1 << 27;

#[derive(Clone, Copy)]
pub(super) enum Question<'a> {
    Solve,
    Hint,
    /// Some moves, and the board after them.
    Check(&'a [Move], &'a Grid),
}

/// A solution and, unless that has a reason, what else was asked.
pub(super) struct Findings {
    pub solution: Solution,
    pub best: Vec<Slide>,
    pub review: Option<Review>,
}

impl Job {
    pub(super) fn is_variant(&self, puzzle: &Puzzle) -> bool {
        self.options.metric == Metric::Multi || puzzle.partial().is_some()
    }

    pub(super) async fn variant(
        &self,
        puzzle: &Puzzle,
        question: Question<'_>,
    ) -> Result<Findings, Error> {
        self.refuse_the_rest(puzzle)?;
        solvable(puzzle)?;
        if let Some(goal) = puzzle.partial() {
            return self.towards_partial(puzzle, goal, question).await;
        }
        let (packed, Job { resources, context, .. }) = (puzzle.packed()?, self);
        if puzzle.shape() != Shape::FIFTEEN {
            self.make_room_for_result().await?;
            let search = BidirectionalBfs::new(packed, &resources.budget, context);
            return self.ask(Some(search), puzzle, question, None).await;
        }
        self.with_tables(Some([Recipe::Multi].into_iter()), 0, |tables| {
            let search = match tables {
                Some(TableSet::Multi(set)) => {
                    Some(MultiSearch::new(packed, set.table.clone(), resources.kernel, context))
                }
                _ => None,
            };
            self.ask(search, puzzle, question, None)
        })
        .await
    }

    /// Refuses the shapes and the options that these searches cannot take.
    fn refuse_the_rest(&self, puzzle: &Puzzle) -> Result<(), InputError> {
        let Options { algorithm, heuristic, effort, .. } = self.options;
        let (shape, is_partial) = (puzzle.shape(), puzzle.partial().is_some());
        let what = if is_partial { "a partial goal" } else { "the multi-tile metric" };
        let refusal = |code: ErrorCode, why: &str| Err(code.error(format!("{what} {why}")));
        match () {
            () if algorithm != Algorithm::Ida => {
                refusal(ErrorCode::BadRequest, "cannot be given to A*")
            }
            () if heuristic != Heuristic::Pdb => {
                refusal(ErrorCode::BadRequest, "has no choice of heuristic")
            }
            () if is_partial => self.options.single_tiles_only(what),
            () if effort.is_some() => refusal(ErrorCode::BadRequest, "cannot be given an effort"),
            () if shape.cells() <= BidirectionalBfs::MAX_CELLS => Ok(()),
            () if shape != Shape::FIFTEEN => refusal(
                ErrorCode::TooLarge,
                &format!("is for 4x4 and boards of up to 12 cells, not {shape}"),
            ),
            () if self.resources.light_tables => {
                refusal(ErrorCode::BadRequest, "needs a stored table on 4x4")
            }
            () => Ok(()),
        }
    }

    async fn towards_partial(
        &self,
        puzzle: &Puzzle,
        goal: PartialGoal,
        question: Question<'_>,
    ) -> Result<Findings, Error> {
        let shape = puzzle.shape();
        let is_bounded = matches!(question, Question::Check(..)) && !shape.is_packable();
        let effort = self.options.effort.or(is_bounded.then(|| Effort::usual(shape)));
        // Its nodes are slow, and its last iteration may be ten times the allowance.
        let allowance = effort.map_or(u64::MAX, |effort| review_nodes(effort, shape) / 32);
        let mut stand_in = None;
        if self.brackets(puzzle) {
            let is_exact = Selection::of(&goal).next().is_some_and(Selection::is_exact);
            let most = if is_exact { Effort::MIN } else { STAND_IN };
            stand_in = Some(self.stand_in(puzzle, effort.map_or(most, |it| it.min(most))).await?);
        }
        if let (Question::Check(moves, end), Some(stand_in)) = (question, &mut stand_in)
            && puzzle.is_goal(end)
            && moves.len() < stand_in.len()
        {
            *stand_in = moves.to_vec();
        }
        let recipes = Selection::of(&goal).map(Recipe::Partial);
        let findings = self.with_tables(Some(recipes), 0, |tables| {
            let search = || {
                let TableSet::Partial(set) = tables? else { return None };
                let heuristic = Partial::new(goal, set.selection, &set.tables)?;
                let (start, automaton) =
                    (heuristic.evaluate(&puzzle.board())?, set.automaton.clone());
                Some(PartialSearch::new((heuristic, start), automaton, allowance, &self.context))
            };
            let (mut search, mut stand_in) = (search(), stand_in.clone());
            async move {
                if let Some((search, stand_in)) = search.as_mut().zip(stand_in.as_mut()) {
                    search.shorten(stand_in).await;
                }
                self.ask(search, puzzle, question, stand_in.as_deref()).await
            }
        });
        match (findings.await, stand_in) {
            (Err(Error::Limit(limit)), Some(moves)) if limit.reason != Reason::Length => {
                self.without_tables(puzzle, goal, question, moves, &limit)
            }
            (findings, _) => findings,
        }
    }

    /// What is known of a partial goal whose tables a `limit` has kept away: the `moves` in hand, and
    /// the Manhattan distance as a bound.
    fn without_tables(
        &self,
        puzzle: &Puzzle,
        goal: PartialGoal,
        question: Question,
        moves: Vec<Move>,
        limit: &Limit,
    ) -> Result<Findings, Error> {
        let lower_bound = goal.manhattan(&puzzle.board());
        if !self.options.allows(lower_bound) {
            return Err(
                Limit { lower_bound: Some(lower_bound), ..Limit::new(Reason::Length) }.into()
            );
        }
        let is_settled = self.is_settled(puzzle, question, &moves, lower_bound)?;
        let limit = Some(limit).filter(|_| !is_settled);
        let heuristic = Heuristic::Manhattan;
        let solution = Solution {
            moves,
            metric: Metric::Single,
            lower_bound,
            reason: limit.map(|limit| limit.reason),
            stats: Stats { heuristic, estimate: lower_bound, has_beams: true, ..Stats::default() },
            remedy: limit.and_then(Limit::remedy),
        };
        Ok(Findings { solution, best: Vec::new(), review: None })
    }

    /// A quick solution to a board that meets a partial goal, as far as the first that does.
    async fn stand_in(&self, puzzle: &Puzzle, effort: Effort) -> Result<Vec<Move>, Error> {
        let whole = Puzzle::between(puzzle.board(), puzzle.completed_goal());
        let (mut bracket, mut shortest) = (Bracket::new(self, &whole).await?, None::<Vec<Move>>);
        loop {
            let mut board = puzzle.board();
            let is_needed = |step: &Move| !puzzle.is_goal(&board) && board.slide(*step).is_some();
            let moves: Vec<Move> = bracket.moves.iter().copied().take_while(is_needed).collect();
            let moves = shortest.filter(|it| it.len() <= moves.len()).unwrap_or(moves);
            if bracket.effort == effort || bracket.widen(0).await.is_err() {
                return Ok(moves);
            }
            shortest = Some(moves);
        }
    }

    /// Puts a question to a search. If that is stopped, any `stand_in` is the solution.
    async fn ask<V: Variant>(
        &self,
        search: Option<V>,
        puzzle: &Puzzle,
        question: Question<'_>,
        stand_in: Option<&[Move]>,
    ) -> Result<Findings, Error> {
        let (mut search, began) = (search.ok_or(Error::Internal)?, Instant::now());
        let (metric, estimate) = (self.options.metric, search.estimate());
        let (mut lower_bound, mut optimal, mut best, mut reviewed) = (estimate, None, vec![], None);
        let mut remedy = None;
        let work = async {
            let has_no_limit = self.options.timeout.is_none() && self.options.effort.is_none();
            let in_hand = stand_in.filter(|_| has_no_limit).map(<[_]>::len);
            let Some(moves) = self.deepen(&mut search, &mut lower_bound, in_hand).await? else {
                remedy = Some(Remedy::Timeout);
                return Err(Reason::Effort);
            };
            let moves = optimal.insert(moves);
            match question {
                Question::Solve => {}
                Question::Hint => {
                    let (board, is_first) = (puzzle.board(), metric == Metric::Single);
                    best = first_moves(&mut search, metric, &board, moves, is_first).await?;
                }
                Question::Check(moves, _) if moves.len() > most_reviewed(puzzle.shape()) => {
                    return Err(Reason::Effort);
                }
                Question::Check(moves, end) => {
                    moves.iter().for_each(|&step| search.slide(step));
                    let mut remaining = search.estimate();
                    self.deepen(&mut search, &mut remaining, None).await?;
                    reviewed = Some(review(&mut search, metric, end, moves, remaining).await?);
                }
            }
            Ok(())
        };
        let reason = work.await.err();
        let (counts, elapsed, heuristic) = (search.counts(), began.elapsed(), V::HEURISTIC);
        let is_breadth_first = heuristic == Heuristic::None;
        let stats =
            Stats { heuristic, estimate, counts, elapsed, is_breadth_first, ..Stats::default() };
        let moves = match (reason, stand_in) {
            (Some(reason @ Reason::Length), _) | (Some(reason), None) => {
                let (lower_bound, stats) = (Some(lower_bound), Some(stats));
                return Err(Limit { lower_bound, stats, ..Limit::new(reason) }.into());
            }
            _ => optimal.or(stand_in.map(<[_]>::to_vec)).ok_or(Error::Internal)?,
        };
        let is_settled = self.is_settled(puzzle, question, &moves, lower_bound)?;
        let reason = reason.filter(|_| !is_settled);
        let solution = Solution { moves, metric, lower_bound, reason, stats, remedy };
        Ok(Findings { solution, best, review: reviewed })
    }

    /// Whether `moves` answer a question in full: it asks only for a solution, and they are as short
    /// as a proven `lower_bound`. Moves that do not solve the puzzle are an error.
    fn is_settled(
        &self,
        puzzle: &Puzzle,
        question: Question,
        moves: &[Move],
        lower_bound: usize,
    ) -> Result<bool, Error> {
        if !puzzle.is_solved_by(moves) {
            return Err(Error::Internal);
        }
        Ok(matches!(question, Question::Solve) && self.options.metric.length(moves) == lower_bound)
    }

    /// Raises a proven `bound` until it is the length of a solution. Given the length of one
    /// `in_hand`, it gives up a proof that looks hopeless, with `None`.
    async fn deepen(
        &self,
        search: &mut impl Variant,
        bound: &mut usize,
        mut in_hand: Option<usize>,
    ) -> Result<Option<Vec<Move>>, Reason> {
        // The nodes that had been generated two bounds ago, and one bound ago.
        let mut earlier = [0; 2];
        loop {
            self.context.report(|progress| progress.lower_bound = Some(*bound));
            if !self.options.allows(*bound) {
                return Err(Reason::Length);
            } else if let Some(moves) = search.first_solution(MoveSet::ALL, *bound).await? {
                return Ok(Some(moves));
            }
            *bound += 1;
            let nodes = search.counts().generated;
            if let Some(length) = in_hand.take_if(|_| nodes > TELLING_NODES) {
                // The solution in hand is often far too long, so only a third of the gap is counted.
                let gap = length.saturating_sub(*bound) / 3;
                let moves =
                    self.options.at_most.map_or(gap, |most| gap.min(most.saturating_sub(*bound)));
                let growth_in_two = nodes as f64 / earlier[0].max(1) as f64;
                if nodes as f64 * growth_in_two.powf(moves as f64 / 2.0) > MOST_NODES {
                    return Ok(None);
                }
            }
            earlier = [earlier[1], nodes];
        }
    }
}
