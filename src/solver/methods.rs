//! How each [`Method`](super::choose::Method) sets up its search, and what it does before deepening.

use std::{sync::Arc, time::Duration};

use super::{
    Algorithm, Error, Question, Stats,
    batch::{HeadStart, LONG_SEARCH, Seat},
    beams::Beams,
    deepen::{Bounds, Limits, deepen, optimal_solution},
    proof::Proof,
    solve::list_solutions,
};
use crate::{
    backend::{SearchMode, Work},
    heuristic::{Classic, Estimator, Heuristic, OrientedPartition, PartialHeuristic},
    pdb::{Partition, partial::Selection},
    puzzle::{Board, Move, MoveSet, PartialGoal, Puzzle},
    runtime::Reason,
    search::{Ida, LinearConflictIda, Race, Search, Space, beam::Effort},
    store::{AdditiveKind, AdditiveSet, PartialSet},
};

/// With a solution this near to the bound, a proof is worth more nodes than the beams take.
const PROMISING_GAP: usize = 12;
/// Enough nodes to prove a board that is a few moves deep, at any effort.
const LEAST_NODES: u64 = 2000;
/// The widest beams beside tables. The next would take nearly as much memory as the 5x5 tables.
const WIDEST: Effort = Effort::new(8).expect("it is a level");
/// The nodes that a review above 16 cells may take on tables, if it has no timeout: a few seconds.
const REVIEW_NODES: u64 = 1_500_000_000;
/// A partial goal is allowed 1 in this many of the nodes that a whole goal is. Its nodes are slow,
/// and its last iteration may be ten times the allowance.
const PARTIAL_SHARE: u64 = 32;
/// The most effort for a partial goal's fallback. More would only shorten the way to a whole goal.
const PARTIAL_FALLBACK: Effort = Effort::new(3).expect("it is a level");
/// The nodes that are allowed for finishing a partial goal after one table's tiles are home.
const SECOND_STAGE_NODES: u64 = 1 << 20;

impl<'a> Proof<'a> {
    /// A packed board, on tables or with a textbook heuristic. A* goes first if it was asked for.
    pub async fn packed<H: Estimator>(
        &mut self,
        packed: Puzzle<Board>,
        space: Arc<Space<H>>,
    ) -> Result<(), Error> {
        let memo = space.heuristic.evaluate(packed.board()).ok_or(Error::Internal)?;
        let (heuristic, start) =
            (space.heuristic.clone(), space.heuristic.restore(packed.board(), memo));
        let mut ida = self.packed_ida(packed, space, start);
        let wants_astar = self.options.algorithm == Algorithm::Astar
            && !matches!(self.question, Question::Check(_));
        if wants_astar || matches!(self.question, Question::Trace(_)) {
            Box::pin(self.astar(heuristic, packed, memo, &ida)).await?;
        } else {
            // The size of the kernel's batches goes by the nodes so far, also after a head start.
            ida.work = std::mem::take(&mut self.work);
        }
        let ending = async {
            self.answer(&mut ida).await?;
            if let Question::All(most) = self.question {
                self.findings.all =
                    list_solutions(self.job, &mut ida, self.bounds.lower, most).await?;
            }
            Ok::<(), Reason>(())
        };
        let ending = ending.await;
        self.work += ida.work;
        Ok(ending?)
    }

    pub async fn without_tables(&mut self, packed: Puzzle<Board>) -> Result<(), Error> {
        self.job.make_room_for_result().await?;
        let heuristic = Arc::new(Classic::new(self.options.heuristic, packed.goal()));
        let backend = self.job.cpu().portable(heuristic.clone());
        self.packed(packed, Arc::new(Space::new(heuristic, backend, None))).await
    }

    /// A packed board on its batch's tables. If its search turns out to be long, it leaves the batch.
    pub async fn in_batch(&mut self, packed: Puzzle<Board>, seat: &Seat) -> Result<(), Error> {
        let start = seat.space().heuristic.restore(packed.board(), seat.memo);
        let mut ida = self.packed_ida(packed, seat.space().clone(), start);
        ida.allowance = LONG_SEARCH;
        let mut ending = deepen(&mut ida, &mut self.bounds, None, self.limits).await;
        self.work = ida.work;
        if ending.is_ok() && self.question == Question::Hint {
            ida.allowance = u64::MAX;
            ending = self.answer(&mut ida).await;
        }
        if ending == Err(Reason::Effort) {
            let (bounds, elapsed) = (std::mem::take(&mut self.bounds), self.stats().elapsed);
            seat.leave(HeadStart {
                bounds,
                work: Work { waited: Duration::ZERO, ..self.work },
                elapsed,
            });
        }
        self.work = ida.work;
        Ok(ending?)
    }

    fn packed_ida<H: Estimator>(
        &mut self,
        packed: Puzzle<Board>,
        space: Arc<Space<H>>,
        start: H::State,
    ) -> Ida<'a, H> {
        let mut ida = Ida::new(space, self.puzzle, (self.puzzle.board(), start), &self.job.context);
        ida.mode = if let Question::Solve(mode) = self.question {
            mode
        } else {
            SearchMode::FirstSolution
        };
        self.limits.first = openings(packed);
        self.begin(self.options.heuristic, ida.estimate());
        ida
    }

    /// Any whole goal, up to an `effort` without tables, and after that on those of `partition`.
    pub async fn with_beams(
        &mut self,
        effort: Effort,
        partition: Option<Partition>,
    ) -> Result<(), Error> {
        self.beams =
            Some(Beams::new(self.job, self.puzzle, self.limits.first, &mut self.bounds).await?);
        self.take_fallback();
        let mut search = LinearConflictIda::new(self.puzzle, &self.job.context);
        self.begin(Heuristic::LinearConflict, search.estimate());
        let ending = self.up_to_effort(&mut search, effort).await;
        self.work += search.work();
        let tables_may_help = match ending {
            Err(Reason::Effort) => true,
            Err(Reason::Memory) => !self.job.context.is_stopped(),
            _ => false,
        };
        let Some(partition) = partition.filter(|_| tables_may_help) else { return Ok(ending?) };
        let blank = self.puzzle.completed_goal().blank();
        let blank = partition.symmetries(self.puzzle.shape(), blank)[0].cell(blank);
        let kind = AdditiveKind { partition, blank };
        self.on_tables([kind].into_iter(), |proof, tables| Box::pin(proof.race(partition, tables)))
            .await
    }

    /// Spends each effort up to `most` in turn: some nodes on the proof, and then wider beams.
    async fn up_to_effort(
        &mut self,
        search: &mut LinearConflictIda<'_>,
        most: Effort,
    ) -> Result<(), Reason> {
        self.bounds.lower = search.estimate();
        while let Some(beams) = &mut self.beams {
            let gap = self.bounds.upper().unwrap_or(usize::MAX) - self.bounds.lower;
            let share = if gap <= PROMISING_GAP { 1 } else { 32 };
            search.allowance = (proof_nodes(beams.effort, self.puzzle) / share).max(LEAST_NODES);
            match deepen(search, &mut self.bounds, Some(beams), self.limits).await {
                Err(Reason::Effort) if beams.effort < most => beams.widen(&mut self.bounds).await?,
                Err(reason) => return Err(reason),
                Ok(()) => break,
            }
        }
        search.allowance = follow_up_nodes(most, self.puzzle);
        self.answer(search).await
    }

    async fn race(&mut self, partition: Partition, tables: &AdditiveSet) -> Result<(), Error> {
        let (job, puzzle) = (self.job, self.puzzle);
        let partitions =
            OrientedPartition::all(puzzle, partition, &tables.tables()).ok_or(Error::Internal)?;
        let mut race = Race::new(puzzle, partitions, tables.automaton(), job.cpu(), &job.context);
        let mut widest = WIDEST;
        if self.is_brief_review() {
            race.allowance = REVIEW_NODES;
            widest = widest.min(Effort::usual(puzzle.shape()));
        }
        self.beams.iter_mut().for_each(|beams| beams.widest = widest);
        self.answer_with(race, Heuristic::Pdb).await
    }

    /// A partial goal. Above 16 cells or with an effort, beams give it a fallback first.
    pub async fn towards_partial(&mut self, goal: PartialGoal) -> Result<(), Error> {
        self.limits.first = MoveSet::ALL;
        if self.options.effort.is_some() || !self.puzzle.shape().is_packable() {
            let is_exact = Selection::of(&goal).next().is_some_and(Selection::is_exact);
            let most = if is_exact { Effort::MIN } else { PARTIAL_FALLBACK };
            self.partial_fallback(self.options.effort.map_or(most, |it| it.min(most))).await?;
            self.take_fallback();
            self.bounds.lower = goal.manhattan(&self.puzzle.board());
            let (heuristic, estimate) = (Heuristic::Manhattan, self.bounds.lower);
            self.stats = Some(Stats { heuristic, estimate, has_beams: true, ..Default::default() });
        }
        self.on_tables(Selection::of(&goal), |proof, tables| Box::pin(proof.partial(goal, tables)))
            .await
    }

    /// Solves towards a whole goal that meets the partial one, and stops at the first board that does.
    async fn partial_fallback(&mut self, effort: Effort) -> Result<(), Error> {
        let whole = Puzzle::between(self.puzzle.board(), self.puzzle.completed_goal());
        let mut bounds = Bounds::default();
        let mut beams = Beams::new(self.job, &whole, MoveSet::ALL, &mut bounds).await?;
        loop {
            let mut board = self.puzzle.board();
            let is_needed =
                |step: &Move| !self.puzzle.is_goal(&board) && board.slide(*step).is_some();
            self.bounds
                .offer(bounds.best.iter().flatten().copied().take_while(is_needed).collect());
            if beams.effort == effort || beams.widen(&mut bounds).await.is_err() {
                return Ok(());
            }
        }
    }

    async fn partial(&mut self, goal: PartialGoal, tables: &PartialSet) -> Result<(), Error> {
        let heuristic = Arc::new(
            PartialHeuristic::new(goal, tables.selection, &tables.tables).ok_or(Error::Internal)?,
        );
        let start = heuristic.evaluate(&self.puzzle.board()).ok_or(Error::Internal)?;
        let backend = self.job.cpu().portable(heuristic.clone());
        let mut space = Space::new(heuristic.clone(), backend, Some(tables.automaton.clone()));
        space.read_solution = PartialHeuristic::solution;
        let allowance = match self.options.effort {
            Some(effort) => follow_up_nodes(effort, self.puzzle) / PARTIAL_SHARE,
            None if self.is_brief_review() => REVIEW_NODES / PARTIAL_SHARE,
            None => u64::MAX,
        };
        let (space, puzzle, context) = (Arc::new(space), self.puzzle, &self.job.context);
        let search = |allowance| {
            let mut ida = Ida::new(space.clone(), puzzle, (puzzle.board(), start), context);
            ida.allowance = allowance;
            ida
        };
        // A person's way may beat the fallback: one table's tiles first, such as a row, then the rest.
        for opening in if self.has_fallback { heuristic.openings(&start) } else { Vec::new() } {
            let room = self.bounds.upper().and_then(|upper| upper.checked_sub(opening.len() + 1));
            let mut ida = search(allowance.min(SECOND_STAGE_NODES));
            opening.iter().for_each(|&step| ida.play(step));
            let limits = Limits { at_most: room, ..Limits::NONE };
            if room.is_some()
                && let Ok(rest) = optimal_solution(&mut ida, limits).await
            {
                self.bounds.offer([opening, rest].concat());
            }
            self.work += ida.work;
        }
        self.answer_with(search(allowance), Heuristic::Pdb).await
    }

    /// Makes the solution in hand the fallback, or the moves under review if they are a shorter one.
    fn take_fallback(&mut self) {
        self.has_fallback = true;
        if let Question::Check(moves) = self.question
            && self.puzzle.is_solved_by(moves)
        {
            self.bounds.offer(moves.to_vec());
        }
    }

    /// Whether the question is a review above 16 cells that no timeout limits, so that nodes must.
    fn is_brief_review(&self) -> bool {
        let is_large = !self.puzzle.shape().is_packable();
        matches!(self.question, Question::Check(_)) && is_large && self.options.timeout.is_none()
    }
}

/// The moves that a solution may begin with. A board that is its own mirror image has its solutions
/// in pairs, and only the earlier of each is wanted.
pub(super) fn openings(puzzle: Puzzle<Board>) -> MoveSet {
    let twins = puzzle.board().mirrored_moves(puzzle.goal()).unwrap_or(Move::ALL);
    Move::ALL.into_iter().filter(|&step| step <= twins[step as usize]).collect()
}

/// The nodes that a promising proof without tables is allowed at an `effort`.
fn proof_nodes(effort: Effort, puzzle: &Puzzle) -> u64 {
    (4 * effort.nodes(puzzle.shape())).max(LEAST_NODES)
}

/// The nodes that a hint or a review is allowed after such a proof, since it takes an iteration more.
fn follow_up_nodes(effort: Effort, puzzle: &Puzzle) -> u64 {
    8 * proof_nodes(effort, puzzle)
}
