//! The pool that runs every search: on its own threads, or *inline* on the thread that waits.
//!
//! Clients get a millisecond each in rotation, so a slow board delays another client by no more
//! than that. Within a client the oldest task goes first, and no more tasks are started than there
//! are threads. A thread with nothing to run helps with another task's parallel work.

use std::{
    collections::{BTreeMap, VecDeque},
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
    },
    task::Context,
    thread::JoinHandle,
    time::Duration,
};

use web_time::Instant;

use super::{
    BoxFuture, NewTask, TaskContext,
    signal::Signal,
    spinner::Spinner,
    sync::{Mutex, MutexGuard},
};

const QUANTUM: Duration = Duration::from_millis(1);
/// A started task gets a turn this often even behind older ones, so that it can yield its memory.
const LONGEST_NEGLECT: Duration = Duration::from_millis(50);

pub(crate) struct Pool {
    shared: Arc<SharedPool>,
    workers: Vec<JoinHandle<()>>,
}

/// A source of tasks, which gets a fair share of the pool. Dropping it drops its unfinished tasks.
pub(crate) struct Client {
    shared: Arc<SharedPool>,
    id: u64,
}

/// A ticket's access to the pool, to hurry a task or run it inline. It keeps no thread alive.
pub(crate) struct PoolHandle(Arc<SharedPool>);

#[derive(Default)]
struct SharedPool {
    state: Mutex<PoolState>,
    signal: Arc<Signal>,
    /// The number of worker threads. With 0 the pool is inline: whoever waits for a task runs it.
    threads: usize,
    /// For the threads that wait for a task's result.
    result_spinner: Spinner,
    clients_made: AtomicU64,
    closed: AtomicBool,
}

#[derive(Default)]
struct PoolState {
    /// The queue of each client that has tasks, by the client's id.
    queues: BTreeMap<u64, ClientQueue>,
    last_served: u64,
    tasks_made: u64,
    /// Tasks that may have parallel work for idle threads, in the order in which they get help.
    sharing: VecDeque<TaskContext>,
    /// The number of threads that are asleep, or only helping with another task's parallel work.
    spare_threads: usize,
}

#[derive(Default)]
struct ClientQueue {
    fresh: VecDeque<PoolTask>,
    /// The tasks that have started and are between turns, oldest first.
    paused: VecDeque<PoolTask>,
    running: usize,
    /// Whether all the client's tasks are to stop.
    is_cancelled: bool,
}

struct PoolTask {
    /// The task's position in the queue, from 1. A cancelled task gets 0, to go first.
    serial: u64,
    future: BoxFuture<'static>,
    context: TaskContext,
}

impl Pool {
    pub fn new(threads: usize) -> io::Result<Pool> {
        let shared = Arc::new(SharedPool { threads, ..SharedPool::default() });
        let mut pool = Pool { shared, workers: Vec::new() };
        for _ in 0..threads {
            let shared = pool.shared.clone();
            let work = move || shared.work(|| shared.closed.load(SeqCst), None);
            pool.workers.push(std::thread::Builder::new().name("search".into()).spawn(work)?);
        }
        Ok(pool)
    }

    pub fn client(&self) -> Client {
        Client { shared: self.shared.clone(), id: self.shared.clients_made.fetch_add(1, SeqCst) }
    }

    /// How many tasks have started, and how many questions are in tasks that have not.
    pub fn load(&self) -> (usize, usize) {
        let state = self.shared.state.lock();
        state.queues.values().fold((0, 0), |(started, waiting), queue| {
            let questions = queue.fresh.iter().map(|it| it.context.task_state().questions.max(1));
            (started + queue.started(), waiting + questions.sum::<usize>())
        })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.closed.store(true, SeqCst);
        self.shared.signal.notify();
        for worker in self.workers.drain(..) {
            let _ = worker.join();
        }
    }
}

impl Client {
    pub fn pool(&self) -> PoolHandle {
        PoolHandle(self.shared.clone())
    }

    /// The context for a task that has yet to be queued.
    pub fn new_context(&self) -> TaskContext {
        TaskContext::new(self.shared.signal.clone(), self.shared.threads > 0, self.id)
    }

    /// Queues a task. If the task panics, it is dropped and nothing else is harmed.
    pub fn queue(&self, (context, future): NewTask) {
        let mut state = self.shared.state.lock();
        state.tasks_made += 1;
        let task = PoolTask { serial: state.tasks_made, future, context };
        state.queues.entry(self.id).or_default().fresh.push_back(task);
        drop(state);
        self.shared.signal.notify_one();
    }

    /// Queues the future that `task` makes from a new context.
    pub fn spawn<F: Future<Output = ()> + Send + 'static>(
        &self,
        task: impl FnOnce(TaskContext) -> F,
    ) {
        let context = self.new_context();
        self.queue((context.clone(), Box::pin(task(context))));
    }

    /// Stops the client's tasks at their next pause, with any queued before they have all ended.
    pub fn cancel_all(&self) {
        if let Some(queue) = self.shared.state.lock().queues.get_mut(&self.id) {
            queue.is_cancelled = true;
        }
        self.shared.signal.notify();
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let unfinished = self.shared.state.lock().queues.remove(&self.id);
        drop(unfinished);
        self.shared.wake_drivers();
    }
}

impl PoolHandle {
    /// Starts the task that has this `context` ahead of its client's other tasks.
    pub fn start_now(&self, context: &TaskContext) {
        let mut state = self.0.state.lock();
        let Some(queue) = state.queues.get_mut(&context.client()) else { return };
        let take = |tasks: &mut VecDeque<PoolTask>| {
            tasks.remove(tasks.iter().position(|task| task.context.is(context))?)
        };
        if let Some(task) = take(&mut queue.paused).or_else(|| take(&mut queue.fresh)) {
            context.waker().wake();
            queue.pause(task);
        }
    }

    /// Runs an inline pool on this thread until `is_done`, or until the first turn that ends after
    /// `until`. Returns whether the pool is inline. If it is not, this only spins for a moment.
    pub fn drive(&self, is_done: impl Fn() -> bool, until: Option<Instant>) -> bool {
        let is_inline = self.0.threads == 0;
        if is_inline {
            self.0.work(is_done, until);
        } else {
            self.0.result_spinner.spin(is_done, until);
        }
        is_inline
    }
}

impl ClientQueue {
    fn started(&self) -> usize {
        self.paused.len() + self.running
    }

    fn pause(&mut self, mut task: PoolTask) {
        if task.context.task_state().is_cancelled {
            task.serial = 0;
        }
        let place = self.paused.partition_point(|other| other.serial < task.serial);
        self.paused.insert(place, task);
    }

    /// Queues a successor `task` at the position of its predecessor, whose `serial` it has.
    fn insert(&mut self, task: PoolTask) {
        if task.context.task_state().is_cancelled {
            return self.pause(task);
        }
        self.fresh.insert(self.fresh.partition_point(|other| other.serial <= task.serial), task);
    }

    fn next_task(&mut self, now: Instant, threads: usize) -> Option<PoolTask> {
        let is_due = |task: &PoolTask| {
            let task_state = task.context.task_state();
            task_state.is_awake || task_state.wakes_at.is_some_and(|time| time <= now)
        };
        // The task that has been neglected longest goes first, and otherwise the oldest.
        let urgency = |task: &PoolTask| {
            let turn_end = task.context.task_state().turn_end;
            let since = turn_end.filter(|&end| now >= end + LONGEST_NEGLECT);
            (since.is_none(), since)
        };
        let due = self.paused.iter().enumerate().filter(|(_, task)| is_due(task));
        let task = match due.min_by_key(|(_, task)| urgency(task)).map(|(at, _)| at) {
            _ if self.is_cancelled => {
                let task = self.paused.pop_front().or_else(|| self.fresh.pop_front())?;
                task.context.cancel();
                task
            }
            Some(at) => self.paused.remove(at)?,
            None if self.started() >= threads.max(1) => return None,
            None => self.fresh.pop_front()?,
        };
        self.running += 1;
        Some(task)
    }
}

impl PoolState {
    /// The next task to run and its client, trying the clients in rotation from the id `first`.
    fn next_task(&mut self, first: u64, now: Instant, threads: usize) -> Option<(u64, PoolTask)> {
        let take =
            |(&id, queue): (&u64, &mut ClientQueue)| Some((id, queue.next_task(now, threads)?));
        let later = self.queues.range_mut(first..).find_map(take);
        later.or_else(|| self.queues.range_mut(..first).find_map(take))
    }
}

impl SharedPool {
    fn work(&self, is_done: impl Fn() -> bool, limit: Option<Instant>) {
        let mut state = self.state.lock();
        let (mut serving, mut until) = (0, Instant::now());
        loop {
            let (seen, now) = (self.signal.changes(), Instant::now());
            if is_done() {
                return;
            }
            let first = if now < until { serving } else { state.last_served + 1 };
            if let Some((client, task)) = state.next_task(first, now, self.threads) {
                if client != serving || now >= until {
                    (serving, until, state.last_served) = (client, now + QUANTUM, client);
                }
                self.run(&mut state, client, task, until);
            } else {
                state.spare_threads += 1;
                self.help_or_sleep(&mut state, seen, limit);
                state.spare_threads -= 1;
            }
            if limit.is_some_and(|limit| Instant::now() >= limit) {
                return;
            }
        }
    }

    /// Gives `task` one turn.
    fn run(
        &self,
        state: &mut MutexGuard<PoolState>,
        client: u64,
        mut task: PoolTask,
        until: Instant,
    ) {
        {
            let mut task_state = task.context.task_state();
            task_state.turn_end = Some(until);
            task_state.has_idle_threads = state.spare_threads > 0;
            task_state.is_awake = false;
            task_state.wakes_at = None;
        }
        let serial = task.serial;
        let (unfinished, successors) = MutexGuard::unlocked(state, || {
            let waker = task.context.waker();
            let poll = || task.future.as_mut().poll(&mut Context::from_waker(&waker));
            let is_pending = catch_unwind(AssertUnwindSafe(poll)).is_ok_and(|it| it.is_pending());
            let successors = std::mem::take(&mut task.context.task_state().successors);
            (is_pending.then_some(task), successors)
        });
        let PoolState { queues, sharing, spare_threads, .. } = &mut **state;
        let Some(queue) = queues.get_mut(&client) else {
            MutexGuard::unlocked(state, || drop((unfinished, successors)));
            return self.wake_drivers();
        };
        queue.running -= 1;
        if !successors.is_empty() && *spare_threads > 0 {
            self.signal.notify();
        }
        for (context, future) in successors {
            queue.insert(PoolTask { serial, future, context });
        }
        if let Some(task) = unfinished {
            if std::mem::take(&mut task.context.task_state().has_new_work) {
                sharing.retain(|context| {
                    !context.is(&task.context) && !context.task_state().parallel_work.is_empty()
                });
                sharing.push_back(task.context.clone());
                self.signal.notify();
            }
            queue.pause(task);
        } else if queue.started() + queue.fresh.len() == 0 {
            queues.remove(&client);
        }
        // This thread may move on to another client, so wake a sleeping thread for this client.
        if queues.len() > 1 && *spare_threads > 0 {
            self.signal.notify_one();
        }
        self.wake_drivers();
    }

    fn help_or_sleep(&self, state: &mut MutexGuard<PoolState>, seen: u64, limit: Option<Instant>) {
        let Some(context) = state.sharing.pop_front() else {
            let paused = state.queues.values().flat_map(|queue| &queue.paused);
            let wake_times = paused.filter_map(|task| task.context.task_state().wakes_at);
            let until = wake_times.chain(limit).min();
            return MutexGuard::unlocked(state, || self.signal.sleep(seen, until));
        };
        let Some(work) = context.task_state().parallel_work.last().cloned() else { return };
        state.sharing.push_back(context.clone());
        MutexGuard::unlocked(state, move || {
            // The work itself reports a helper's panic to the task that owns it.
            if catch_unwind(AssertUnwindSafe(|| work.work(false))).unwrap_or(true) {
                context.withdraw(&work);
            }
        });
    }

    /// Wakes all threads that are driving an inline pool, since one may just have got its answer.
    fn wake_drivers(&self) {
        if self.threads == 0 {
            self.signal.notify();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crossbeam::channel::unbounded;

    #[test]
    fn endless_and_panicking_tasks_cost_other_clients_nothing() {
        let pool = Pool::new(1).unwrap();
        let (endless, other) = (pool.client(), pool.client());
        let (alive, dropped) = unbounded::<()>();
        endless.spawn(|context| async move {
            let _alive = alive;
            while context.pause().await.is_ok() {}
        });
        let (send, receive) = unbounded();
        other.spawn(|_| async { panic!("on purpose") });
        other.spawn(|_| async move { send.send(7).unwrap() });
        assert_eq!(receive.recv(), Ok(7));
        drop(endless);
        assert!(dropped.recv().is_err());
    }

    #[test]
    fn a_started_task_is_not_starved_by_an_older_one() {
        let (now, signal) = (Instant::now(), Arc::<Signal>::default());
        let mut queue = ClientQueue::default();
        for (serial, last_turn) in [(1, now + LONGEST_NEGLECT), (2, now)] {
            let context = TaskContext::new(signal.clone(), true, 0);
            context.task_state().turn_end = Some(last_turn);
            context.waker().wake();
            queue.pause(PoolTask { serial, future: Box::pin(async {}), context });
        }
        assert_eq!(queue.next_task(now + LONGEST_NEGLECT, 2).unwrap().serial, 2);
    }
}
