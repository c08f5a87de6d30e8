//! Short questions with one goal, answered together by one task.
//!
//! An easy board costs less to solve than to queue and to find its tables. So a session gathers such
//! questions into a batch, which gets the tables once, and on 4x4 interleaves the searches. A batch is
//! queued with its first question, and others join until it starts, so none ever waits for company.
//!
//! A batch waits for nothing. A question that needs tables that are not loaded, or a long search,
//! *leaves* it, and becomes a task of its own in the batch's place in the queue.

use std::{mem::take, sync::Arc, time::Duration};

use super::{Error, Job, deepen::Bounds, packed_kinds};
use crate::{
    backend::{Work, cpu::interleaved::Interleaver},
    heuristic::{Additive, Memo},
    puzzle::{Board, Puzzle},
    runtime::{BoxFuture, TaskContext, sync::Mutex},
    search::Space,
    store::{AdditiveSet, InUse},
};

/// The most questions in a batch. So many random 4x4 boards take under 10 ms.
const MOST_MEMBERS: usize = 64;
/// A batch of at least this many 4x4 boards gives half of them to an idle thread.
const WORTH_SPLITTING: usize = 8;
/// A search leaves its batch after this many nodes, since its next iteration is worth sharing out.
pub(super) const LONG_SEARCH: u64 = 40_000;

/// A question that has been asked, with the ticket that its result is to go to.
pub(crate) trait PendingQuestion: Send {
    /// Works out a result, and keeps it back. It returns whether the work failed unexpectedly.
    fn attempt(&mut self, job: Job) -> BoxFuture<'_, bool>;
    /// Gives the ticket the result that was kept back.
    fn deliver(self: Box<Self>);
    /// Works out a result afresh, and gives it to the ticket.
    fn run(self: Box<Self>, job: Job) -> BoxFuture<'static>;
}

/// One question in a batch.
pub(crate) struct Member {
    pub job: Job,
    /// The board that the question starts by solving.
    pub board: Board,
    pub question: Box<dyn PendingQuestion>,
}

/// A batch as its session sees it, while questions can still join.
pub(crate) struct Batch {
    pub context: TaskContext,
    goal: Board,
    /// The batch's task takes all of these when it starts.
    members: Arc<Mutex<Vec<Member>>>,
}

/// What one question has while it is tried in a batch.
pub(super) struct Seat {
    shared: Arc<RunningBatch>,
    index: usize,
    /// The heuristic's memo for the question's board.
    pub memo: Memo,
}

struct RunningBatch {
    space: Arc<Space<Additive>>,
    /// The questions that have left, by their index.
    leavers: Mutex<Vec<(usize, HeadStart)>>,
}

/// How far a question had got when it left its batch.
#[derive(Default)]
pub(super) struct HeadStart {
    pub bounds: Bounds,
    pub work: Work,
    pub elapsed: Duration,
}

impl Seat {
    pub fn space(&self) -> &Arc<Space<Additive>> {
        &self.shared.space
    }

    /// Has the present attempt's result thrown away, and the question answered by a task of its own.
    pub fn leave(&self, head_start: HeadStart) {
        self.shared.leavers.lock().push((self.index, head_start));
    }
}

impl Batch {
    /// A batch for the goal of `puzzle`, and the work of its task.
    pub fn new(puzzle: Puzzle<Board>, first: Member) -> (Batch, BoxFuture<'static>) {
        let (context, goal) = (first.job.context.sibling(), puzzle.goal());
        let members = Arc::new(Mutex::new(vec![first]));
        let (joined, own_context) = (members.clone(), context.clone());
        let task = async move {
            let members = take(&mut *joined.lock());
            run(members, goal, own_context).await
        };
        (Batch { context, goal, members }, Box::pin(task))
    }

    /// Adds a question about `puzzle`, or gives it back if the batch is full, started or not for it.
    pub fn join(&self, puzzle: Puzzle<Board>, member: Member) -> Option<Member> {
        let mut members = self.members.lock();
        if puzzle.goal() != self.goal || !(1..MOST_MEMBERS).contains(&members.len()) {
            return Some(member);
        }
        members.push(member);
        self.context.set_questions(members.len());
        None
    }
}

/// The task of a batch.
fn run(mut members: Vec<Member>, goal: Board, context: TaskContext) -> BoxFuture<'static> {
    let requeue = move |members: Vec<Member>, context: &TaskContext| {
        let successor = context.sibling();
        successor.set_questions(members.len());
        context.queue_successor(successor.clone(), run(members, goal, successor));
    };
    Box::pin(async move {
        if members.len() >= WORTH_SPLITTING && !goal.shape().is_tiny() && context.has_idle_threads()
        {
            requeue(members.split_off(members.len() / 2), &context);
            return requeue(members, &context);
        }
        let job = Job::new(members[0].job.session.clone(), context.clone(), Default::default());
        let kinds = packed_kinds(goal, job.resources().light_tables);
        let Some(tables) = job.resources().cache.get_if_loaded(kinds, &context) else {
            // The first question waits for the tables, under its own timeout, and the rest behind it.
            members.remove(0).run_alone(&context);
            return if !members.is_empty() {
                requeue(members, &context)
            };
        };
        let Some(leavers) = attempt_all(&job, &tables, goal, &mut members).await else {
            return members.into_iter().for_each(|member| member.run_alone(&context));
        };
        leavers
            .into_iter()
            .for_each(|(at, it)| *members[at].job.head_start.lock() = Some(it.into()));
        for member in members.extract_if(.., |member| member.job.head_start.lock().is_some()) {
            member.run_alone(&context);
        }
        // The last result goes first, so that whoever waits for the first wakes to find them all.
        members.into_iter().rev().for_each(|member| member.question.deliver());
    })
}

/// Attempts every member's question, and returns those that left. With `None`, no result is to be
/// used: the tables suit no batch or were lost, or the batch was cancelled.
async fn attempt_all(
    job: &Job,
    tables: &InUse<AdditiveSet>,
    goal: Board,
    members: &mut [Member],
) -> Option<Vec<(usize, HeadStart)>> {
    let mut space = job.additive_space(tables, goal);
    let interleaver = Interleaver::attach(&mut space.backend, &space.heuristic);
    (interleaver.is_some() || goal.shape().is_tiny()).then_some(())?;
    let _stack = job.cpu().try_stack()?;
    let shared = Arc::new(RunningBatch { space: Arc::new(space), leavers: Mutex::default() });
    let attempts = async {
        // The boards are looked up together, so that they wait for memory together.
        let boards: Vec<Board> = members.iter().map(|member| member.board).collect();
        let memos = shared.space.heuristic.evaluate_all(&boards).ok_or(Error::Internal)?;
        let attempts = members.iter_mut().zip(memos).enumerate().map(|(index, (member, memo))| {
            let Job { session, context, options, .. } = &member.job;
            let mut job = Job::new(session.clone(), context.clone(), *options);
            job.batch = Some(Seat { shared: shared.clone(), index, memo });
            member.question.attempt(job)
        });
        let mut has_failed = false;
        match &interleaver {
            Some(interleaver) => {
                interleaver.run(attempts, &job.context, |it| has_failed |= it).await?
            }
            None => {
                for attempt in attempts {
                    has_failed |= attempt.await;
                }
            }
        }
        if has_failed { Err(Error::Internal) } else { Ok(()) }
    };
    job.while_tables_last(tables, attempts).await.ok()?.ok()?;
    Some(take(&mut *shared.leavers.lock()))
}

impl Member {
    fn run_alone(self, batch: &TaskContext) {
        batch.queue_successor(self.job.context.clone(), self.question.run(self.job));
    }
}
