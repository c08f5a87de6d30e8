//! One question about one puzzle, from the choice of its method to its result.

use std::sync::Arc;

use web_time::Instant;

use super::{
    Error, Job, Limit, Options, Question, Review, Solution, Stats,
    beams::Beams,
    choose::{Method, choose},
    completions,
    deepen::{Bounds, Limits, deepen},
    hint::best_moves,
    job::{TablesLost, packed_kinds},
    large, packed, partial, race,
    review::review,
};
use crate::{
    backend::Work,
    heuristic::{Classic, Heuristic},
    puzzle::{Metric, Move, MoveSet, Puzzle, Slide},
    remedy::Remedy,
    runtime::{BoxFuture, Reason},
    search::{BidirectionalBfs, MultiSearch, Search, Space, Step},
    store::{LayersKind, MultiKind, TableKind},
};

/// The nodes that a review above 16 cells may take on tables, if it has no timeout: a few seconds.
const REVIEW_NODES: u64 = 1_500_000_000;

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
    /// The heuristic and the kind of search, once one has begun. The counts are kept in `work`.
    pub stats: Option<Stats>,
    pub work: Work,
    /// When the searches began, moved on by the time that they have waited for tables.
    pub began: Instant,
    pub findings: Findings,
}

/// What a proof finds out besides its bounds.
#[derive(Default)]
pub(super) struct Findings {
    pub best_moves: Vec<Slide>,
    pub review: Option<Review>,
    /// The number of optimal solutions, and the first of them.
    pub all: (u64, Vec<Vec<Move>>),
    pub steps: Vec<Step>,
    /// Whether a race has stopped, in order to start again from both ends.
    pub wants_both_ends: bool,
}

impl<'a> Proof<'a> {
    pub fn new(job: &'a Job, puzzle: &'a Puzzle, question: Question<'a>, options: Options) -> Self {
        let first = if let Question::SolveStartingWith(it) = question { it } else { MoveSet::ALL };
        let limits = Limits {
            first,
            at_most: options.at_most.filter(|_| !matches!(question, Question::Check(_))),
            at_least: if let Question::Scramble(distance) = question { distance } else { 0 },
            may_give_up: options.timeout.is_none() && options.effort.is_none(),
            shown_in: Some(&job.context),
            ..Limits::NONE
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
            Method::Packed(packed) if let Some(batch) = &job.batch => {
                packed::prove(self, packed, batch.space.clone()).await
            }
            Method::Packed(packed) if self.options.heuristic == Heuristic::Pdb => {
                Box::pin(self.on_tables(
                    packed_kinds(packed.goal(), light_tables),
                    |proof, tables| {
                        let space = Arc::new(job.additive_space(tables, packed.goal()));
                        Box::pin(packed::prove(proof, packed, space))
                    },
                ))
                .await
            }
            Method::Packed(packed) => {
                job.make_room_for_result().await?;
                let heuristic = Arc::new(Classic::new(self.options.heuristic, packed.goal()));
                let space = Space::new(heuristic.clone(), job.cpu().portable(heuristic), None);
                Box::pin(packed::prove(self, packed, Arc::new(space))).await
            }
            Method::Large(effort, tables) => Box::pin(large::prove(self, effort, tables)).await,
            Method::Narrow(partition) => Box::pin(race::prove(self, partition)).await,
            Method::Partial(goal) => Box::pin(partial::prove(self, goal)).await,
            Method::Completions(goal) => Box::pin(completions::prove(self, goal)).await,
            Method::MultiTile(packed) => {
                Box::pin(self.on_tables([MultiKind].into_iter(), |proof, tables| {
                    let search =
                        MultiSearch::new(packed, tables.table.clone(), job.cpu(), &job.context);
                    Box::pin(proof.answer_with(search, Heuristic::Pdb))
                }))
                .await
            }
            Method::BreadthFirst(packed) => {
                let kinds = LayersKind::of(packed.goal()).into_iter();
                Box::pin(self.on_tables(kinds, |proof, table| {
                    let search =
                        BidirectionalBfs::new(packed, &table.layers, job.budget(), &job.context);
                    Box::pin(proof.answer_with(search, Heuristic::None))
                }))
                .await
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
            // A proof with beams may itself wait for memory, so it does not count as running work.
            let _running = self.beams.is_none().then(|| job.budget().running());
            match job.while_tables_last(&tables, async { attempt(self, &tables).await }).await {
                Ok(ending) => break ending,
                Err(TablesLost::Changed) => (proven, self.bounds.is_exact) = (first_bound, false),
                Err(TablesLost::Preempted) => proven = proven.max(self.bounds.lower),
            }
            // A race starts again from its small iterations, which choose its partitions.
            let starts_again = self.beams.is_some() && !self.bounds.is_exact;
            self.bounds.lower = if starts_again { first_bound } else { proven };
            job.context.expect_end(None);
        };
        self.bounds.lower =
            self.bounds.lower.max(proven).min(self.bounds.upper().unwrap_or(usize::MAX));
        ending
    }

    /// Notes that a search has begun, whose `heuristic` has this `estimate` for the board.
    pub fn begin(&mut self, heuristic: Heuristic, estimate: usize) -> &mut Stats {
        let has_beams = self.beams.is_some();
        self.stats.insert(Stats { heuristic, estimate, has_beams, ..Stats::default() })
    }

    /// Makes the solution in hand the fallback, or the moves under review if they are a shorter one.
    pub fn keep_fallback(&mut self) {
        self.has_fallback = true;
        if let Question::Check(moves) = self.question
            && self.puzzle.is_solved_by(moves)
        {
            self.bounds.offer(moves.to_vec());
        }
    }

    /// The limit on nodes, if the question is a review above 16 cells that no timeout limits.
    pub fn review_nodes(&self) -> Option<u64> {
        let is_large_review =
            matches!(self.question, Question::Check(_)) && !self.puzzle.shape().is_packable();
        (is_large_review && self.options.timeout.is_none()).then_some(REVIEW_NODES)
    }

    /// Answers the question with `search` alone, whose bounds come from `heuristic`.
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
            device: work.device,
            elapsed: self.began.elapsed().saturating_sub(work.waited),
            is_breadth_first: self.options.metric == Metric::Multi
                && stats.heuristic == Heuristic::None,
            ..stats
        }
    }

    /// Takes the shortest solution out of the bounds, and replays it unless an exact search has.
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
        let unproven = |found| Solution { reason: Some(limit.reason), remedy, ..found };
        self.solution().map_or_else(|error| error, |found| Error::Unproven(unproven(found).into()))
    }
}
