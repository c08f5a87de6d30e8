//! Closing in on a board's length from both sides: with ever shorter solutions, and a rising bound.

use std::time::Duration;

use web_time::Instant;

use super::{
    Algorithm, Effort, Error, Heuristic, Limit, Options, Reason, Solution, Stats,
    job::{Job, packed, solvable},
    judge::first_moves,
};
use crate::{
    pdb::Partition,
    puzzle::{Metric, Move, Puzzle, Shape, Slide},
    runtime::{Lease, Purpose},
    search::{
        LinearConflictIda, Prover,
        beam::{BeamRun, BeamRuns},
    },
    text::{ErrorCode, InputError},
};

/// What is tried without tables, so that a shallow board builds none.
pub(super) const BEFORE_TABLES: Effort = Effort::new(5).expect("it is a level");

/// With a solution this near to the bound, a proof is worth more nodes than the beams take.
const PROMISING_GAP: usize = 12;
/// Enough nodes to prove a board that is a few moves deep, at any effort.
const LEAST_NODES: u64 = 2000;

pub(super) struct Bracket<'a> {
    job: &'a Job,
    pub puzzle: &'a Puzzle,
    pub proof: LinearConflictIda<'a>,
    /// The shortest solution so far.
    pub moves: Vec<Move>,
    pub lower_bound: usize,
    /// The highest effort that has been spent.
    pub effort: Effort,
    pub stats: Stats,
    began: Instant,
    lease: Lease,
}

/// The nodes that a promising proof is allowed.
fn proof_nodes(effort: Effort, shape: Shape) -> u64 {
    (4 * effort.nodes(shape)).max(LEAST_NODES)
}

/// Those that a hint or a review is allowed after that, since it takes one iteration more.
pub(super) fn review_nodes(effort: Effort, shape: Shape) -> u64 {
    8 * proof_nodes(effort, shape)
}

/// The memory for two solutions and a third that is growing, and for the tables of each cell.
fn own_bytes(shape: Shape) -> usize {
    3 * shape.most_moves() + 256 * shape.cells()
}

impl Job {
    /// Whether a puzzle is bracketed, and does not go straight to its proof.
    pub(super) fn brackets(&self, puzzle: &Puzzle) -> bool {
        self.options.effort.is_some() || !puzzle.shape().is_packable()
    }

    /// Refuses what the question called `what` cannot take, since it is only for packed boards and
    /// single tiles, and always goes on to its proof.
    pub(super) fn plain_only(&self, puzzle: &Puzzle, what: &str) -> Result<(), InputError> {
        packed(puzzle, what)?;
        self.options.single_tiles_only(what)?;
        let refusal = || ErrorCode::BadRequest.error(format!("{what} cannot be given an effort"));
        self.options.effort.map_or(Ok(()), |_| Err(refusal()))
    }

    /// The best solution that the options allow. If it is proven and its best first moves are
    /// wanted, those too.
    pub(super) async fn bracket(
        &self,
        puzzle: &Puzzle,
        are_wanted: bool,
    ) -> Result<(Solution, Vec<Slide>), Error> {
        if self.options.algorithm == Algorithm::Astar {
            self.plain_only(puzzle, "A*")?;
        }
        let (shape, mut bracket) = (puzzle.shape(), Bracket::new(self, puzzle).await?);
        let Options { effort, heuristic, .. } = self.options;
        let may_use_tables =
            effort.is_none() && heuristic == Heuristic::Pdb && !self.resources.light_tables;
        let partition = Partition::sixes(shape).filter(|_| may_use_tables);
        let effort = effort.unwrap_or(partition.map_or(Effort::usual(shape), |_| BEFORE_TABLES));
        let mut ending = bracket.narrow(effort).await.map(|()| Vec::new());
        if are_wanted && ending.is_ok() {
            bracket.proof.allowance = review_nodes(effort, shape);
            let (board, Bracket { proof, moves, .. }) = (puzzle.board(), &mut bracket);
            ending = first_moves(proof, Metric::Single, &board, moves, false).await;
        }
        let mut remedy = None;
        let needs_tables = match ending {
            Err(Reason::Effort) => true,
            Err(Reason::Memory) => !self.context.is_stopped(),
            _ => false,
        };
        if let Some(partition) = partition.filter(|_| needs_tables) {
            ending = match self.close(&mut bracket, partition, are_wanted).await {
                Err(Error::Limit(limit)) => {
                    remedy = limit.remedy();
                    Err(limit.reason)
                }
                closed => Ok(closed?),
            };
        }
        let solution = bracket.into_solution(ending.as_ref().err().copied())?;
        Ok((Solution { remedy, ..solution }, ending.unwrap_or_default()))
    }
}

impl<'a> Bracket<'a> {
    /// Places the tiles one by one. That is off the clock, so once there is memory for it, a timeout
    /// always leaves a solution.
    pub async fn new(job: &'a Job, puzzle: &'a Puzzle) -> Result<Bracket<'a>, Error> {
        solvable(puzzle)?;
        let (budget, own) = (&job.resources.budget, own_bytes(puzzle.shape()));
        if let Some(short @ 1..) =
            job.result.bytes.saturating_add(own).checked_sub(budget.most_for(Purpose::Client))
        {
            let memory_needed = Some((budget.limit() + short) as u64);
            return Err(Limit { memory_needed, ..Limit::new(Reason::Memory) }.into());
        }
        job.make_room_for_result().await?;
        let lease = job.result.lease_in_order(budget, &job.context, own).await?;
        let began = Instant::now();
        let moves =
            job.context.off_the_clock(BeamRun::placing(puzzle, &job.context).carry_out()).await?;
        let proof = LinearConflictIda::new(puzzle, &job.context);
        let (lower_bound, heuristic) = (proof.estimate(), Heuristic::LinearConflict);
        let stats = Stats { heuristic, estimate: lower_bound, has_beams: true, ..Stats::default() };
        let effort = Effort::MIN;
        Ok(Bracket { job, puzzle, proof, moves, lower_bound, effort, stats, began, lease })
    }

    /// Keeps a solution if it is the shortest yet, and returns whether the bracket is then closed.
    pub fn offer(&mut self, moves: Vec<Move>) -> bool {
        // The bound says nothing of a solution whose first move the proof leaves out.
        if moves.first().is_some_and(|&step| !self.job.first.contains(step)) {
            self.lower_bound = self.lower_bound.min(moves.len());
        }
        if moves.len() < self.moves.len() {
            self.moves = moves;
        }
        self.lower_bound == self.moves.len()
    }

    /// Spends each effort up to `most` in turn, until the bracket is closed.
    pub async fn narrow(&mut self, most: Effort) -> Result<(), Reason> {
        loop {
            let (shape, gap) = (self.puzzle.shape(), self.moves.len() - self.lower_bound);
            let share = if gap <= PROMISING_GAP { 1 } else { 32 };
            self.proof.allowance = (proof_nodes(self.effort, shape) / share).max(LEAST_NODES);
            match self.prove().await {
                Err(Reason::Effort) if self.effort < most => self.widen(0).await?,
                ending => return ending,
            }
        }
    }

    /// Raises the bound for as long as the proof has nodes left.
    async fn prove(&mut self) -> Result<(), Reason> {
        while self.is_open()? {
            match self.proof.first_solution(self.job.first, self.lower_bound).await? {
                Some(moves) => self.moves = moves,
                None => self.lower_bound += 2,
            }
        }
        Ok(())
    }

    /// Reports the bracket, and returns whether there is more to prove.
    pub fn is_open(&self) -> Result<bool, Reason> {
        self.job.context.report(|progress| {
            (progress.lower_bound, progress.length) =
                (Some(self.lower_bound), Some(self.moves.len()))
        });
        let is_wanted = self.job.options.allows(self.lower_bound);
        if is_wanted { Ok(self.lower_bound < self.moves.len()) } else { Err(Reason::Length) }
    }

    /// Runs the beams of the next effort, if there is one, `beside` so many bytes of tables.
    pub async fn widen(&mut self, beside: usize) -> Result<(), Reason> {
        let Some(effort) = self.effort.next() else { return Ok(()) };
        let (context, budget) = (&self.job.context, &self.job.resources.budget);
        loop {
            let mut plans = BeamRuns::new(self.puzzle, effort, context);
            let bytes = plans.bytes();
            if bytes.saturating_add(beside + self.bytes()) > budget.most_for(Purpose::Large) {
                return Err(Reason::Memory);
            }
            let _lease = budget.wait_for_lease(context, Purpose::Large, bytes).await?;
            // Counts the beams as running work, so that those who wait for memory do not give up.
            let _running = budget.empty(Purpose::Work);
            let beams = plans.carry_out(|moves| self.offer(moves));
            let ending = budget.unless_preempted(context, (Purpose::Large, bytes), beams).await;
            plans.counts().for_each(|counts| self.stats.counts += counts);
            self.stats.peak_bytes = bytes as u64;
            if let Some(ending) = ending {
                ending?;
                self.effort = effort;
                return Ok(());
            }
        }
    }

    /// The memory that it holds throughout, with its result's.
    pub fn bytes(&self) -> usize {
        self.lease.bytes().saturating_add(self.job.result.bytes)
    }

    /// Takes some time, which went into tables, out of that which it reports.
    pub fn leave_out(&mut self, time: Duration) {
        self.began += time;
    }

    pub fn stats(&self) -> Stats {
        let mut stats = Stats { elapsed: self.began.elapsed(), ..self.stats };
        stats.counts += self.proof.counts;
        stats
    }

    /// The error for a question that was stopped, and has no use for a solution.
    pub fn limit(&self, reason: Reason) -> Error {
        let (lower_bound, stats) = (Some(self.lower_bound), Some(self.stats()));
        Limit { lower_bound, stats, ..Limit::new(reason) }.into()
    }

    /// The shortest solution, once it has been played on the board itself.
    pub fn into_solution(self, reason: Option<Reason>) -> Result<Solution, Error> {
        if reason == Some(Reason::Length) {
            return Err(self.limit(Reason::Length));
        } else if self.puzzle.board().replay(&self.moves) != Ok(self.puzzle.completed_goal()) {
            return Err(Error::Internal);
        }
        Ok(Solution {
            metric: Metric::Single,
            remedy: None,
            stats: self.stats(),
            lower_bound: self.lower_bound,
            moves: self.moves,
            reason,
        })
    }
}
