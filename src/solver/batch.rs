//! Short questions with one goal, answered together by one task.
//!
//! An easy board costs less to solve than to queue and to find its tables. So a session gathers such
//! questions into a batch, which gets the tables once, and on 4x4 interleaves the searches. Questions
//! join a batch until it starts, and none waits for others that have yet to arrive.
//!
//! A batch waits for nothing. A question that needs tables that are not loaded, or a long search,
//! *leaves* it, and becomes a task of its own in the batch's place in the queue.

use std::{mem::take, pin::pin, sync::Arc, time::Duration};

use super::{
    Error, Job, Options, SessionState, Ticket,
    deepen::Bounds,
    job::contained,
    packed_kinds,
    ticket::{Answerer, Mailbox, ResultSender},
};
use crate::{
    backend::{Work, cpu::interleaved::Interleaver},
    heuristic::{Additive, Memo},
    puzzle::{Board, Puzzle},
    runtime::{BoxFuture, TaskContext, sync::Mutex},
    search::Space,
    store::{AdditiveSet, InUse},
};

/// The most questions in a batch of boards of up to 9 cells.
const MOST_MEMBERS: usize = 64;
/// The most questions in a batch of 4x4 boards. With more, one thread finishes a short file alone.
const MOST_4X4_MEMBERS: usize = 32;
/// A batch of at least this many 4x4 boards gives half of them to an idle thread.
const WORTH_SPLITTING: usize = 8;
/// A search leaves its batch after this many nodes, since its next iteration is worth sharing out.
pub(super) const LONG_SEARCH: u64 = 40_000;

/// A batch as its session sees it, while questions can still join.
pub(crate) struct OpenBatch<W, T> {
    context: TaskContext,
    goal: Board,
    mailbox: Arc<Mailbox<T>>,
    /// The questions so far. The batch's task empties the list when it starts, which closes it.
    members: Arc<Mutex<Vec<Member<W>>>>,
}

/// One question in a batch.
pub(crate) struct Member<W> {
    /// The question starts by solving this puzzle's board.
    pub puzzle: Puzzle<Board>,
    pub options: Options,
    pub work: W,
}

/// A batch as its task sees it.
struct RunningBatch<W, T> {
    session: Arc<SessionState>,
    members: Vec<Member<W>>,
    /// The slots of the members' results, in the same order.
    sender: ResultSender<T>,
}

/// What a batch gives each of its questions.
pub(super) struct InBatch {
    pub space: Arc<Space<Additive>>,
    /// The heuristic's memo for the question's board.
    pub memo: Memo,
}

/// How far a question had got when it left its batch.
#[derive(Default)]
pub(super) struct HeadStart {
    pub bounds: Bounds,
    pub work: Work,
    pub elapsed: Duration,
}

/// A question's result from its attempt in a batch, and its head start if it has left instead.
type Attempt<T> = (Result<T, Error>, Arc<Mutex<Option<HeadStart>>>);

impl<W: Answerer<T>, T: Send + 'static> OpenBatch<W, T> {
    /// A batch that has a `first` question, and the work of its task, which has this `context`.
    pub fn new(
        session: Arc<SessionState>,
        mailbox: Arc<Mailbox<T>>,
        first: Member<W>,
        context: TaskContext,
    ) -> (Self, BoxFuture<'static>) {
        let (goal, members) = (first.puzzle.goal(), Arc::new(Mutex::new(vec![first])));
        let open = OpenBatch {
            context: context.clone(),
            goal,
            mailbox: mailbox.clone(),
            members: members.clone(),
        };
        // Until the members are counted, any slot may belong to one.
        let sender = ResultSender { mailbox, indices: 0..MOST_MEMBERS };
        let task = async move {
            let mut sender = sender;
            let members = take(&mut *members.lock());
            sender.indices.end = members.len();
            RunningBatch { session, members, sender }.run(context).await
        };
        (open, Box::pin(task))
    }

    /// Adds a question, or gives it back if the batch is full, has started or has another goal.
    pub fn join(&self, member: Member<W>) -> Result<Ticket<T>, Member<W>> {
        let mut members = self.members.lock();
        let most = if self.goal.shape().is_tiny() { MOST_MEMBERS } else { MOST_4X4_MEMBERS };
        if member.puzzle.goal() != self.goal || !(1..most).contains(&members.len()) {
            return Err(member);
        }
        members.push(member);
        self.context.set_questions(members.len());
        Ok(self.mailbox.ticket(members.len() - 1))
    }
}

impl<W: Answerer<T>, T: Send + 'static> RunningBatch<W, T> {
    fn run(mut self, context: TaskContext) -> BoxFuture<'static> {
        Box::pin(async move {
            let (goal, count) = (self.members[0].puzzle.goal(), self.members.len());
            let job = Job::new(self.session.clone(), context.clone(), Options::default());
            let kinds = packed_kinds(goal, job.resources().light_tables);
            let Some(tables) = job.resources().cache.get_if_loaded(kinds, &context) else {
                // The first question waits for the tables, under its own timeout, and the rest behind it.
                let [first, rest] = self.split(1);
                first.finish(Vec::new(), &context);
                return rest.requeue(&context);
            };
            if count >= WORTH_SPLITTING && !goal.shape().is_tiny() && context.has_idle_threads() {
                return self.split(count / 2).into_iter().for_each(|half| half.requeue(&context));
            }
            let attempts = self.attempt_all(&job, &tables).await;
            self.finish(attempts.unwrap_or_default(), &context);
        })
    }

    /// Attempts every question. With `None`, no result is to be used: the tables suit no batch or were
    /// lost, or the batch was cancelled.
    async fn attempt_all(
        &mut self,
        job: &Job,
        tables: &InUse<AdditiveSet>,
    ) -> Option<Vec<Attempt<T>>> {
        let goal = self.members[0].puzzle.goal();
        let mut space = job.additive_space(tables, goal);
        let interleaver = Interleaver::attach(&mut space.backend, &space.heuristic);
        (interleaver.is_some() || goal.shape().is_tiny()).then_some(())?;
        let _stack = job.cpu().try_stack()?;
        let space = Arc::new(space);
        // The attempts share a context that has no clock, and never makes them wait.
        let context = job.context.sibling();
        let attempts = async {
            // The boards are looked up together, so that they wait for memory together.
            let boards = Vec::from_iter(self.members.iter().map(|it| it.puzzle.board()));
            let memos = space.heuristic.evaluate_all(&boards).ok_or(Error::Internal)?;
            let members = self.members.iter_mut().zip(memos).enumerate();
            let attempts = members.map(|(index, (member, memo))| {
                let mut job = Job::new(job.session.clone(), context.clone(), member.options);
                job.batch = Some(InBatch { space: space.clone(), memo });
                let head_start = job.head_start.clone();
                async move { (index, (contained(pin!(member.work.clone()(job))).await, head_start)) }
            });
            let mut results = Vec::with_capacity(boards.len());
            if let Some(interleaver) = &interleaver {
                results = interleaver.run(attempts, &job.context).await?;
                results.sort_by_key(|&(index, _)| index);
            } else {
                for attempt in attempts {
                    results.push(attempt.await);
                }
            }
            // An unexpected failure has the tables checked, and every question run again alone.
            let trusted = |(_, attempt): (_, Attempt<T>)| match attempt {
                (Err(Error::Internal), _) => Err(Error::Internal),
                attempt => Ok(attempt),
            };
            results.into_iter().map(trusted).collect()
        };
        job.while_tables_last(tables, attempts).await.ok()?.ok()
    }

    /// Sends the results of the `attempts` that stayed, and gives every other question its own task.
    fn finish(mut self, attempts: Vec<Attempt<T>>, context: &TaskContext) {
        let mut results = Vec::with_capacity(attempts.len());
        let mut attempts = attempts.into_iter();
        for (index, member) in take(&mut self.sender.indices).zip(self.members) {
            let head_start = match attempts.next() {
                Some((result, head_start)) if head_start.lock().is_none() => {
                    results.push((index, result));
                    continue;
                }
                attempt => attempt.map(|(_, head_start)| head_start).unwrap_or_default(),
            };
            let job = Job::new(self.session.clone(), context.sibling(), member.options);
            let job = Job { head_start, ..job };
            context.queue_successor(self.sender.mailbox.task(index, job, member.work));
        }
        self.sender.mailbox.send(results);
    }

    /// The batch's first `count` questions, and the rest.
    fn split(mut self, count: usize) -> [Self; 2] {
        let (members, middle) = (self.members.split_off(count), self.sender.indices.start + count);
        let end = std::mem::replace(&mut self.sender.indices.end, middle);
        let sender = ResultSender { mailbox: self.sender.mailbox.clone(), indices: middle..end };
        let rest = RunningBatch { session: self.session.clone(), members, sender };
        [self, rest]
    }

    /// Has the batch run by a new task, in the place of the one that has this `context`.
    fn requeue(self, context: &TaskContext) {
        if !self.members.is_empty() {
            let successor = context.sibling();
            successor.set_questions(self.members.len());
            context.queue_successor((successor.clone(), self.run(successor)));
        }
    }
}
