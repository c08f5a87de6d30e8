//! A task's side of the pool.
//!
//! A task is a future that computes. It calls [`TaskContext::pause`] about every millisecond, and
//! there it can be stopped, dropped or made to wait. What it runs between two waits is a *turn*. A
//! task that waits for tables or memory registers its waker, and gets no turn until it is woken.

use std::{
    future::poll_fn,
    io,
    pin::{Pin, pin},
    sync::Arc,
    task::{Poll, Wake, Waker},
    time::Duration,
};

use web_time::Instant;

use super::{
    OnDrop, Reason,
    signal::Signal,
    sync::{Mutex, MutexGuard},
};

/// A future on the heap, which can move between threads.
pub(crate) type BoxFuture<'a, T = ()> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// A task that is ready to be queued.
pub(crate) type NewTask = (TaskContext, BoxFuture<'static>);

/// Work that any number of threads can do at once.
pub(crate) trait ParallelWork: Send + Sync {
    /// Works for about a millisecond. Returns whether the work is finished.
    fn work(&self, alone: bool) -> bool;
    /// The number of nodes that the work has generated so far.
    fn generated(&self) -> u64;
}

/// How far a question has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// No solution is shorter than this, once a search has begun.
    pub lower_bound: Option<usize>,
    /// The length of the shortest solution in hand, for a search that finds some before its proof.
    pub length: Option<usize>,
    /// About how long it will take to prove the best solution so far optimal, if that is known.
    pub time_left: Option<Duration>,
    /// The number of nodes generated so far.
    pub generated: u64,
    /// The number of scrambles made so far.
    pub scrambles: usize,
}

/// A task's handle on the pool that runs it.
#[derive(Clone)]
pub(crate) struct TaskContext(Arc<SharedContext>);

struct SharedContext {
    task_state: Mutex<TaskState>,
    /// The signal that the pool's idle threads sleep on.
    signal: Arc<Signal>,
    /// Whether the task may start threads.
    has_threads: bool,
    /// The id of the client that owns the task.
    client: u64,
}

/// The state that a task shares with the pool and with the memory budget.
#[derive(Default)]
pub(super) struct TaskState {
    pub deadline: Option<Instant>,
    pub is_cancelled: bool,
    progress: Progress,
    expected_end: Option<Instant>,
    /// When the task's current or latest turn ends.
    pub turn_end: Option<Instant>,
    /// Whether some thread of the pool had nothing of its own to do when the turn began.
    pub has_idle_threads: bool,
    /// Whether the task is ready for another turn.
    pub is_awake: bool,
    /// When a waiting task gets its next turn, if nothing wakes it earlier.
    pub wakes_at: Option<Instant>,
    /// How many questions a batch's task answers. Any other task has 0.
    pub questions: usize,
    /// Tasks to be queued at this task's position, when its current turn ends.
    pub successors: Vec<NewTask>,
    /// The bytes that the task is counting on, outside the clients' share of memory and inside it.
    pub claimed: [usize; 2],
    /// The task's parallel work, the newest of which idle threads may help with. There are two pieces
    /// only when beams run beside an iteration.
    pub parallel_work: Vec<Arc<dyn ParallelWork>>,
    /// Whether the pool has yet to tell idle threads about `parallel_work`.
    pub has_new_work: bool,
    /// How many times the task has had to give its memory to another.
    pub preemptions: u32,
}

impl TaskState {
    fn check(&self, now: Instant) -> Result<(), Reason> {
        match self.deadline {
            _ if self.is_cancelled => Err(Reason::Cancelled),
            Some(deadline) if now >= deadline => Err(Reason::Timeout),
            _ => Ok(()),
        }
    }
}

impl Wake for SharedContext {
    fn wake(self: Arc<Self>) {
        self.task_state.lock().is_awake = true;
        self.signal.notify_one();
    }
}

impl TaskContext {
    pub(super) fn new(signal: Arc<Signal>, has_threads: bool, client: u64) -> TaskContext {
        let task_state = Mutex::default();
        TaskContext(Arc::new(SharedContext { task_state, signal, has_threads, client }))
    }

    pub(super) fn client(&self) -> u64 {
        self.0.client
    }

    /// Whether the task has run out of time, or been cancelled.
    pub fn is_stopped(&self) -> bool {
        self.task_state().check(Instant::now()).is_err()
    }

    pub(super) fn task_state(&self) -> MutexGuard<'_, TaskState> {
        self.0.task_state.lock()
    }

    pub(super) fn waker(&self) -> Waker {
        self.0.clone().into()
    }

    pub(super) fn is(&self, other: &TaskContext) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Makes the task stop at its next pause.
    pub fn cancel(&self) {
        self.task_state().is_cancelled = true;
        self.waker().wake();
    }

    pub fn progress(&self) -> Progress {
        let task_state = self.task_state();
        let (mut progress, parallel_work) = (task_state.progress, task_state.parallel_work.clone());
        progress.time_left =
            task_state.expected_end.and_then(|end| end.checked_duration_since(Instant::now()));
        drop(task_state);
        progress.generated += parallel_work.iter().map(|work| work.generated()).sum::<u64>();
        progress
    }

    /// Applies `change` to the progress that the task's ticket shows.
    pub fn report(&self, change: impl FnOnce(&mut Progress)) {
        change(&mut self.task_state().progress);
    }

    /// Publishes an estimate of the `seconds` until the task ends, or withdraws it with `None`.
    pub fn expect_end(&self, seconds: Option<f64>) {
        let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        self.task_state().expected_end = time.and_then(|time| Instant::now().checked_add(time));
    }

    /// Sets the task's deadline to `timeout` from now, or removes it.
    pub fn set_timeout(&self, timeout: Option<Duration>) {
        self.task_state().deadline =
            timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    }

    /// Awaits `waiting`, without counting that time towards the task's timeout.
    pub async fn off_the_clock<T>(&self, waiting: impl Future<Output = T>) -> T {
        let deadline = self.task_state().deadline.take();
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let result = waiting.await;
        self.set_timeout(left);
        result
    }

    /// Yields to other tasks if this turn is used up. Fails on cancellation or timeout.
    pub async fn pause(&self) -> Result<(), Reason> {
        let (now, turn_end) = {
            let state = self.task_state();
            // The attempts in a batch have neither turns nor a timeout, and need not read the clock.
            if state.turn_end.is_none() && state.deadline.is_none() {
                return Ok(());
            }
            let now = Instant::now();
            state.check(now).map(|()| (now, state.turn_end))?
        };
        if turn_end.is_some_and(|turn_end| now >= turn_end) {
            self.yield_turn().await;
        }
        Ok(())
    }

    /// Waits, without holding a thread, until `signal` has changed since its count was `seen`.
    /// Returns `false` if `patience` ran out first.
    pub async fn wait(
        &self,
        signal: &Signal,
        seen: u64,
        patience: Option<Duration>,
    ) -> Result<bool, Reason> {
        let until = patience.map(|patience| Instant::now() + patience);
        poll_fn(|polling| {
            let (has_changed, now) = (signal.has_changed(seen, polling.waker()), Instant::now());
            let mut task_state = self.task_state();
            task_state.check(now)?;
            if has_changed || until.is_some_and(|until| now >= until) {
                return Poll::Ready(Ok(has_changed));
            }
            task_state.wakes_at = task_state.deadline.into_iter().chain(until).min();
            Poll::Pending
        })
        .await
    }

    /// Runs blocking `work` on a new thread called `name`. An inline pool runs it at once instead.
    pub fn detach(&self, name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
        if self.0.has_threads {
            return std::thread::Builder::new().name(name.into()).spawn(work).map(drop);
        }
        work();
        Ok(())
    }

    /// Queues `task` at this task's position when this turn ends, ahead of all tasks queued later.
    pub fn queue_successor(&self, task: NewTask) {
        self.task_state().successors.push(task);
    }

    /// A context for another task of the same client.
    pub fn sibling(&self) -> TaskContext {
        TaskContext::new(self.0.signal.clone(), self.0.has_threads, self.0.client)
    }

    /// Records that the task is a batch that answers `count` questions.
    pub fn set_questions(&self, count: usize) {
        self.task_state().questions = count;
    }

    /// Whether some thread of the pool had nothing of its own to do when this turn began.
    pub fn has_idle_threads(&self) -> bool {
        self.task_state().has_idle_threads
    }

    /// Does `work` to its end, with the help of any idle threads.
    pub async fn share(&self, work: Arc<dyn ParallelWork>) -> Result<(), Reason> {
        // Most work is over before another thread could wake up.
        if work.work(true) { Ok(()) } else { self.share_at_once(work).await }
    }

    /// [`TaskContext::share`], for `work` that is known to take more than one turn.
    pub async fn share_at_once(&self, work: Arc<dyn ParallelWork>) -> Result<(), Reason> {
        self.task_state().parallel_work.push(work.clone());
        self.task_state().has_new_work = true;
        let _withdraw = OnDrop(|| self.withdraw(&work));
        self.yield_turn().await;
        loop {
            self.pause().await?;
            if work.work(!self.has_idle_threads()) {
                return Ok(());
            }
        }
    }

    /// Stops offering `work` to idle threads. The caller's reference keeps it from being dropped under
    /// the task state's lock, which matters since dropping it can wake this very task.
    pub(super) fn withdraw(&self, work: &Arc<dyn ParallelWork>) {
        self.task_state().parallel_work.retain(|shared| !Arc::ptr_eq(shared, work));
    }

    /// Yields to the pool once, and asks for another turn.
    fn yield_turn(&self) -> impl Future<Output = ()> {
        let mut given = false;
        poll_fn(move |_| {
            if std::mem::replace(&mut given, true) {
                return Poll::Ready(());
            }
            self.task_state().is_awake = true;
            Poll::Pending
        })
    }
}

/// Awaits `work`, and asks `gives_up` after each turn that leaves it unfinished. If that is true,
/// `work` is dropped and the result is `None`.
pub(crate) async fn unless<T>(
    mut gives_up: impl FnMut() -> bool,
    work: impl Future<Output = T>,
) -> Option<T> {
    let mut work = pin!(work);
    poll_fn(|polling| match work.as_mut().poll(polling) {
        Poll::Pending if gives_up() => Poll::Ready(None),
        poll => poll.map(Some),
    })
    .await
}
