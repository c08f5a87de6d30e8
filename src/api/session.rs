//! Questions in flight, from one client. `Session::submit`, which takes a request of the protocol in
//! place of a typed question, is in `protocol/pending.rs`.

use std::{any::Any, sync::Arc};

use super::{
    AllSolutions, Detour, Estimate, Hint, Options, Review, Scramble, Scrambles, Solution, Stage,
    StageKind, Ticket, Trace,
};
use crate::{
    backend::SearchMode,
    puzzle::{Board, Grid, Move, MoveSet, Puzzle},
    runtime::{Client, NewTask, Pool, sync::Mutex},
    solver::{
        self, Answerer, Job, Mailbox, Member, OnAnswer, OpenBatch, Question, Resources,
        SessionState, batch_puzzle,
    },
};

/// One client of a solver. A session's questions run on all threads, taking turns with those of
/// other sessions. The caller decides how many to have in flight: 4x4 boards go fastest with
/// hundreds. Dropping a session cancels its unfinished questions.
///
/// Each method queues the question that [`Solver`](super::Solver)'s method of that name answers.
pub struct Session {
    pub(super) state: Arc<SessionState>,
    client: Client,
    batching: Mutex<Batching>,
    on_answer: OnAnswer,
    // Keeps the threads going for as long as there is a session.
    _pool: Arc<Pool>,
}

#[derive(Default)]
struct Batching {
    /// The [`OpenBatch`] that the last question was put in, if it was put in one.
    open: Option<Box<dyn Any + Send>>,
    /// The task of the `open` batch, while it is kept out of the queue so that more questions can
    /// join.
    held: Option<NewTask>,
    /// Whether `Session::ask_together` is running.
    expects_more: bool,
}

// The inner functions are not generic, so the searches are compiled once, and not again in each crate
// that asks a question.
#[expect(missing_docs, reason = "the solver's methods of the same names say it")]
impl Session {
    pub fn solve(&self, puzzle: impl Into<Puzzle>, options: Options) -> Ticket<Solution> {
        self.solve_in(SearchMode::FirstSolution, puzzle.into(), options)
    }

    /// [`Session::solve`], for when only the length matters. This is faster, but which optimal
    /// solution it gives may differ from run to run.
    pub fn solve_any(&self, puzzle: impl Into<Puzzle>, options: Options) -> Ticket<Solution> {
        self.solve_in(SearchMode::AnySolution, puzzle.into(), options)
    }

    /// [`Session::solve`], leaving out the solutions that start by undoing the move `last`. This
    /// serves a proof that is split by its opening moves: `puzzle` is the board after an opening
    /// that ended with `last`, and the solutions left out belong to other openings. So the lower
    /// bound, and any claim to be optimal, hold only if no optimal solution starts by undoing
    /// `last`. None does if the opening is the start of an optimal solution.
    pub fn solve_onward(
        &self,
        puzzle: impl Into<Puzzle>,
        last: Move,
        options: Options,
    ) -> Ticket<Solution> {
        fn queue(
            session: &Session,
            puzzle: Puzzle,
            last: Move,
            options: Options,
        ) -> Ticket<Solution> {
            let question = Question::SolveStartingWith(MoveSet::ALL.without(last.opposite()));
            session.spawn(options, move |job: Job| async move {
                solver::solve(&job, &puzzle, question, options).await
            })
        }
        queue(self, puzzle.into(), last, options)
    }

    pub fn solve_all(
        &self,
        puzzle: impl Into<Puzzle>,
        most: usize,
        options: Options,
    ) -> Ticket<AllSolutions> {
        fn queue(
            session: &Session,
            puzzle: Puzzle,
            most: usize,
            options: Options,
        ) -> Ticket<AllSolutions> {
            let work = move |job: Job| async move { solver::solve_all(&job, &puzzle, most).await };
            session.spawn(options, work)
        }
        queue(self, puzzle.into(), most, options)
    }

    pub fn measure(&self, puzzle: impl Into<Puzzle>, options: Options) -> Ticket<Solution> {
        self.solve_in(SearchMode::Textbook, puzzle.into(), options)
    }

    pub fn trace(
        &self,
        puzzle: impl Into<Puzzle>,
        most_steps: usize,
        options: Options,
    ) -> Ticket<Trace> {
        fn queue(
            session: &Session,
            puzzle: Puzzle,
            most_steps: usize,
            options: Options,
        ) -> Ticket<Trace> {
            session.spawn(options, move |job: Job| async move {
                solver::trace(&job, &puzzle, most_steps).await
            })
        }
        queue(self, puzzle.into(), most_steps, options)
    }

    pub fn hint(&self, puzzle: impl Into<Puzzle>, options: Options) -> Ticket<Hint> {
        fn queue(session: &Session, puzzle: Puzzle, options: Options) -> Ticket<Hint> {
            let batched = batch_puzzle(&puzzle, &options);
            let work = move |job: Job| async move { solver::hint(&job, &puzzle).await };
            session.queue(options, 0, batched, work)
        }
        queue(self, puzzle.into(), options)
    }

    pub fn estimates(
        &self,
        puzzles: Vec<Puzzle>,
        options: Options,
    ) -> Ticket<Vec<Option<Estimate>>> {
        self.spawn(options, move |job: Job| async move { solver::estimates(&job, &puzzles).await })
    }

    pub fn check(
        &self,
        puzzle: impl Into<Puzzle>,
        moves: &[Move],
        options: Options,
    ) -> Ticket<Review> {
        fn queue(
            session: &Session,
            puzzle: Puzzle,
            moves: &[Move],
            options: Options,
        ) -> Ticket<Review> {
            let moves = moves.to_vec();
            let work = move |job: Job| async move { solver::check(&job, &puzzle, &moves).await };
            session.spawn(options, work)
        }
        queue(self, puzzle.into(), moves, options)
    }

    pub fn detours(
        &self,
        board: impl Into<Grid>,
        moves: &[Move],
        options: Options,
    ) -> Ticket<Vec<Detour>> {
        fn queue(
            session: &Session,
            board: Grid,
            moves: &[Move],
            options: Options,
        ) -> Ticket<Vec<Detour>> {
            let moves = moves.to_vec();
            let work = move |job: Job| async move { solver::detours(&job, &board, &moves).await };
            session.spawn(options, work)
        }
        queue(self, board.into(), moves, options)
    }

    pub fn splits(
        &self,
        puzzle: impl Into<Puzzle>,
        moves: &[Move],
        kind: StageKind,
        options: Options,
    ) -> Ticket<Vec<Stage>> {
        fn queue(
            session: &Session,
            puzzle: Puzzle,
            moves: &[Move],
            kind: StageKind,
            options: Options,
        ) -> Ticket<Vec<Stage>> {
            let moves = moves.to_vec();
            let work =
                move |job: Job| async move { solver::splits(&job, &puzzle, &moves, kind).await };
            session.spawn(options, work)
        }
        queue(self, puzzle.into(), moves, kind, options)
    }

    pub fn scramble(&self, wanted: Scrambles, options: Options) -> Ticket<Vec<Scramble>> {
        self.spawn(options, move |job: Job| async move {
            solver::scramble::scramble(&job, wanted).await
        })
    }
}

impl Session {
    pub(super) fn new(resources: Arc<Resources>, pool: Arc<Pool>) -> Session {
        let (large_searches, long_results, batching) = Default::default();
        let state = Arc::new(SessionState { resources, large_searches, long_results });
        Session { state, client: pool.client(), batching, on_answer: None, _pool: pool }
    }

    /// Makes the session run `call` whenever a ticket becomes ready. `call` runs on a search
    /// thread, so it must not block.
    pub fn on_answer(self, call: impl Fn() + Send + Sync + 'static) -> Session {
        Session { on_answer: Some(Arc::new(call)), ..self }
    }

    /// Cancels every ticket that is unfinished. Questions asked before they have all stopped are
    /// cancelled with them.
    pub fn cancel_all(&self) {
        self.client.cancel_all();
    }

    /// Runs `ask`, which queues several questions at once and must not wait for any of them. Until
    /// `ask` returns, a batch is held back while more questions can join it, since an idle thread
    /// would otherwise take the questions one by one.
    #[cfg(feature = "cli")]
    pub(crate) fn ask_together<T>(&self, ask: impl FnOnce() -> T) -> T {
        self.batching.lock().expects_more = true;
        let asked = ask();
        let mut batching = self.batching.lock();
        batching.expects_more = false;
        batching.held.take().into_iter().for_each(|task| self.client.queue(task));
        asked
    }

    fn solve_in(&self, mode: SearchMode, puzzle: Puzzle, options: Options) -> Ticket<Solution> {
        let batched = batch_puzzle(&puzzle, &options).filter(|_| mode != SearchMode::Textbook);
        let question = Question::Solve(mode);
        self.queue(options, 0, batched, move |job: Job| async move {
            solver::solve(&job, &puzzle, question, options).await
        })
    }

    /// Queues `work` that has a small result, as a task of its own.
    pub(crate) fn spawn<T: Send + 'static>(
        &self,
        options: Options,
        work: impl Answerer<T>,
    ) -> Ticket<T> {
        self.queue(options, 0, None, work)
    }

    /// Queues `work` whose result takes up to `result_bytes`. If `batched` is given, `work` starts
    /// by solving that puzzle, and is put in a batch with similar questions.
    pub(crate) fn queue<T: Send + 'static, W: Answerer<T>>(
        &self,
        options: Options,
        result_bytes: usize,
        batched: Option<Puzzle<Board>>,
        work: W,
    ) -> Ticket<T> {
        let mut batching = self.batching.lock();
        let new_mailbox = || Mailbox::new(self.client.pool(), self.on_answer.clone());
        let Some(puzzle) = batched else {
            batching.open = None;
            batching.held.take().into_iter().for_each(|task| self.client.queue(task));
            let mut job = Job::new(self.state.clone(), self.client.new_context(), options);
            let mailbox = new_mailbox();
            job.expect_result(result_bytes);
            self.client.queue(mailbox.task(0, job, work));
            return mailbox.ticket(0);
        };
        let member = Member { puzzle, options, work };
        let joined =
            match batching.open.as_ref().and_then(|it| it.downcast_ref::<OpenBatch<W, T>>()) {
                Some(batch) => batch.join(member),
                None => Err(member),
            };
        joined.unwrap_or_else(|first| {
            let context = self.client.new_context();
            let mailbox = new_mailbox();
            let (batch, task) =
                OpenBatch::new(self.state.clone(), mailbox.clone(), first, context.clone());
            batching.open = Some(Box::new(batch));
            let due = if batching.expects_more {
                batching.held.replace((context, task))
            } else {
                Some((context, task))
            };
            due.into_iter().for_each(|task| self.client.queue(task));
            mailbox.ticket(0)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{Config, Error, Solver};

    #[test]
    fn a_panic_costs_only_its_own_question() {
        let solver = Solver::new(Config { threads: 1, ..Config::default() }).unwrap();
        let (notify, notified) = std::sync::mpsc::channel();
        let session = solver.session().on_answer(move || notify.send(()).unwrap());
        let doomed: Ticket<()> =
            session.spawn(Options::default(), |_: Job| async { panic!("on purpose") });
        let next = session.solve("123405786".parse::<Grid>().unwrap(), Options::default());
        assert!(matches!(doomed.wait(), Err(Error::Internal)));
        assert_eq!(next.wait().unwrap().moves.len(), 2);
        assert_eq!(notified.iter().take(2).count(), 2);
    }
}
