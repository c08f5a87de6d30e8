//! One question about one puzzle, from the choice of its method to its result.

use web_time::Instant;

use super::{
    Error, Job, Limit, Options, Question, Review, Solution, Stats,
    beams::Beams,
    choose::{Method, choose},
    deepen::{Bounds, Limits, deepen},
    hint::best_moves,
    job::{TablesLost, packed_kinds},
    review::review,
};
use crate::{
    backend::Work,
    heuristic::Heuristic,
    puzzle::{Move, MoveSet, Puzzle, Slide},
    remedy::Remedy,
    runtime::{BoxFuture, Reason},
    search::{BidirectionalBfs, MultiSearch, Search, Step},
    store::{MultiKind, TableKind},
};

/// A question that is being answered. It keeps what is known, while searches come and go.
pub(super) struct Proof<'a> {
    pub job: &'a Job,
    pub puzzle: &'a Puzzle,
    pub question: Question<'a>,
    pub options: Options,
    pub limits: Limits<'a>,
    pub bounds: Bounds,
    /// The beams that widen beside the search, if the method has any.
    pub beams: Option<Beams<'a>>,
    /// Whether a solution was found before the proof began, which is then the answer if it is stopped.
    pub has_fallback: bool,
    /// What the searches were, once one has begun. Their counts are in `work`.
    pub stats: Option<Stats>,
    pub work: Work,
    /// When the searches began, moved on by the time that they have waited for tables.
    pub began: Instant,
    pub findings: Findings,
}

/// What the questions other than [`Question::Solve`] find out.
#[derive(Default)]
pub(super) struct Findings {
    pub best_moves: Vec<Slide>,
    pub review: Option<Review>,
    /// The number of optimal solutions, and the first of them.
    pub all: (u64, Vec<Vec<Move>>),
    pub steps: Vec<Step>,
}

impl<'a> Proof<'a> {
    pub fn new(job: &'a Job, puzzle: &'a Puzzle, question: Question<'a>, options: Options) -> Self {
        let limits = Limits {
            first: if let Question::SolveStartingWith(first) = question {
                first
            } else {
                MoveSet::ALL
            },
            at_most: options.at_most.filter(|_| !matches!(question, Question::Check(_))),
            at_least: if let Question::Scramble(distance) = question { distance } else { 0 },
            may_give_up: options.timeout.is_none() && options.effort.is_none(),
            shown_in: Some(&job.context),
        };
        Proof {
            job,
            puzzle,
            question,
            options,
            limits,
            bounds: Bounds::default(),
            beams: None,
            has_fallback: false,
            stats: None,
            work: Work::default(),
            began: Instant::now(),
            findings: Findings::default(),
        }
    }

    /// Answers the question, into `bounds` and `findings`. If that is stopped with a solution in hand,
    /// the error is [`Error::Unproven`].
    pub async fn run(&mut self) -> Result<(), Error> {
        let (job, light_tables) = (self.job, self.job.resources().light_tables);
        // The less common methods are boxed, so that the usual question's future stays small.
        let ending = match choose(self.puzzle, self.question, &self.options, light_tables)? {
            Method::Packed(packed) if let Some(seat) = &job.batch => {
                self.in_batch(packed, seat).await
            }
            Method::Packed(packed) if self.options.heuristic == Heuristic::Pdb => {
                let kinds = packed_kinds(packed.goal(), light_tables);
                Box::pin(self.on_tables(kinds, |proof, tables| {
                    Box::pin(proof.packed(packed, job.additive_space(tables, packed.goal()).into()))
                }))
                .await
            }
            Method::Packed(packed) => Box::pin(self.without_tables(packed)).await,
            Method::Beams(effort, partition) => Box::pin(self.with_beams(effort, partition)).await,
            Method::Partial(goal) => Box::pin(self.towards_partial(goal)).await,
            Method::MultiTile(packed) => {
                Box::pin(self.on_tables([MultiKind].into_iter(), |proof, tables| {
                    let search =
                        MultiSearch::new(packed, tables.table.clone(), job.cpu(), &job.context);
                    Box::pin(proof.answer_with(search, Heuristic::Pdb))
                }))
                .await
            }
            Method::BreadthFirst(packed) => {
                job.make_room_for_result().await?;
                let search = BidirectionalBfs::new(packed, job.budget(), &job.context);
                Box::pin(self.answer_with(search, Heuristic::None)).await
            }
        };
        match ending {
            Err(Error::Limit(limit)) => Err(self.stopped(*limit)),
            ending => ending,
        }
    }

    /// Runs `attempt` on the first of `kinds` that fits, and again whenever it loses its tables.
    pub async fn on_tables<K: TableKind>(
        &mut self,
        kinds: impl Iterator<Item = K> + Clone,
        attempt: impl for<'p> Fn(&'p mut Self, &'p K::Tables) -> BoxFuture<'p, Result<(), Error>>,
    ) -> Result<(), Error> {
        let job = self.job;
        if let Some(head_start) = job.head_start.lock().take() {
            (self.bounds, self.work) = (head_start.bounds, head_start.work);
            self.began -= head_start.elapsed;
        }
        let first_bound = self.bounds.lower;
        let mut proven = first_bound;
        let ending = loop {
            let waiting_since = Instant::now();
            let tables = job.tables(kinds.clone()).await;
            self.began += waiting_since.elapsed();
            let tables = match tables {
                Ok(tables) => tables,
                Err(error) => break Err(error),
            };
            // A proof that may wait for its beams' memory must not keep others waiting in hope.
            let _running = self.beams.is_none().then(|| job.budget().running());
            match job.while_tables_last(&tables, async { attempt(self, &tables).await }).await {
                Ok(ending) => break ending,
                Err(TablesLost::Changed) => (proven, self.bounds.is_exact) = (first_bound, false),
                Err(TablesLost::Preempted) => proven = proven.max(self.bounds.lower),
            }
            // A race starts again from its small iterations, which choose its partitions.
            self.bounds.lower = if self.beams.is_some() { first_bound } else { proven };
            job.context.expect_end(None);
        };
        self.bounds.lower =
            self.bounds.lower.max(proven).min(self.bounds.upper().unwrap_or(usize::MAX));
        ending
    }

    /// Notes that a search has begun, whose `heuristic` has this `estimate` for the board.
    pub fn begin(&mut self, heuristic: Heuristic, estimate: usize) {
        let has_beams = self.beams.is_some();
        self.stats = Some(Stats { heuristic, estimate, has_beams, ..Stats::default() });
    }

    /// Begins `search`, and answers the question with nothing else.
    pub async fn answer_with(
        &mut self,
        mut search: impl Search,
        heuristic: Heuristic,
    ) -> Result<(), Error> {
        self.begin(heuristic, search.estimate());
        let ending = self.answer(&mut search).await;
        self.work += search.work();
        Ok(ending?)
    }

    /// Proves the board with `search`, and finds out what else was asked.
    pub async fn answer(&mut self, search: &mut impl Search) -> Result<(), Reason> {
        // A review needs no solution of the board. But one in hand is proven first, so that its
        // length can be given even if the review cannot be finished.
        if self.has_fallback || !matches!(self.question, Question::Check(_)) {
            deepen(search, &mut self.bounds, self.beams.as_mut(), self.limits).await?;
        }
        match self.question {
            Question::Hint => self.findings.best_moves = best_moves(search, self).await?,
            Question::Check(moves) => {
                self.findings.review = Some(Box::pin(review(search, self, moves)).await?)
            }
            _ => {}
        }
        Ok(())
    }

    /// The work that has been done, and the time that it took.
    pub fn stats(&self) -> Stats {
        let (mut work, stats) = (self.work, self.stats.unwrap_or_default());
        work += self.beams.as_ref().map(|beams| beams.work).unwrap_or_default();
        Stats {
            counts: work.counts,
            signature: work.signature,
            peak_bytes: work.peak_bytes as u64,
            elapsed: self.began.elapsed().saturating_sub(work.waited),
            is_breadth_first: stats.heuristic == Heuristic::None
                && self.options.heuristic != Heuristic::None,
            ..stats
        }
    }

    /// Takes the shortest solution. One that no exact search has replayed is played on the board now.
    pub fn solution(&mut self) -> Result<Solution, Error> {
        let is_right = |moves: &Vec<Move>| self.bounds.is_exact || self.puzzle.is_solved_by(moves);
        let moves = self.bounds.best.take().filter(is_right).ok_or(Error::Internal)?;
        let (metric, lower_bound) = (self.options.metric, self.bounds.lower);
        Ok(Solution { moves, metric, lower_bound, reason: None, stats: self.stats(), remedy: None })
    }

    /// The error for a question that `limit` has stopped, with all that is known of the board.
    fn stopped(&mut self, mut limit: Limit) -> Error {
        if self.stats.is_none() {
            return limit.into();
        } else if self.limits.at_most.is_some_and(|most| self.bounds.lower > most) {
            limit = Limit::new(Reason::Length);
        }
        if !self.has_fallback || limit.reason == Reason::Length {
            let (lower_bound, stats) = (Some(self.bounds.lower), Some(self.stats()));
            return Limit { lower_bound, stats, ..limit }.into();
        }
        let remedy = if self.bounds.is_hopeless { Some(Remedy::Timeout) } else { limit.remedy() };
        match self.solution() {
            Ok(solution) => Error::Unproven(Box::new(Solution {
                reason: Some(limit.reason),
                remedy,
                ..solution
            })),
            Err(error) => error,
        }
    }
}
