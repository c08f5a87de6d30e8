//! The one pool that runs every search: on threads of its own, or inline on whichever waits for it.
//!
//! Clients get a millisecond each in rotation, so a slow board delays another client by no more
//! than that. Within a client the oldest task goes first, and no more tasks are started than there
//! are threads. A thread with nothing to run helps with a task that has work on offer.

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
    sync::{Mutex, MutexGuard},
};

const QUANTUM: Duration = Duration::from_millis(1);
/// A started task gets a turn this often even behind older ones, so it notices a press for memory.
const LONGEST_NEGLECT: Duration = Duration::from_millis(50);

pub(crate) struct Pool {
    shared: Arc<Shared>,
    workers: Vec<JoinHandle<()>>,
}

/// A source of tasks. Dropping it drops those that are unfinished.
pub(crate) struct Client {
    shared: Arc<Shared>,
    id: u64,
}

/// What a ticket needs of the pool. It does not keep the threads going.
pub(crate) struct PoolHandle(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    signal: Arc<Signal>,
    /// With none, the pool is inline.
    threads: usize,
    clients_made: AtomicU64,
    closed: AtomicBool,
}

#[derive(Default)]
struct State {
    /// The clients that have tasks.
    queues: BTreeMap<u64, Queue>,
    last_served: u64,
    tasks_made: u64,
    /// Tasks that may have work on offer, oldest offer first.
    offers: VecDeque<TaskContext>,
    /// Threads that are asleep or only helping.
    spare_threads: usize,
}

#[derive(Default)]
struct Queue {
    fresh: VecDeque<Task>,
    /// Started and between turns, oldest first.
    paused: VecDeque<Task>,
    running: usize,
    /// All its tasks are to stop.
    is_cancelled: bool,
}

struct Task {
    /// Its place in the queue, from 1. A task that is cancelled goes first, as 0.
    serial: u64,
    future: BoxFuture<'static>,
    context: TaskContext,
}

impl Pool {
    pub fn new(threads: usize) -> io::Result<Pool> {
        let shared = Arc::new(Shared { threads, ..Shared::default() });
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

    /// How many tasks are started, and how many questions wait for theirs to be.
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

    /// Queues a task. If it panics, it is dropped and nothing else is harmed.
    pub fn queue(&self, (context, future): NewTask) {
        let mut state = self.shared.state.lock();
        state.tasks_made += 1;
        let task = Task { serial: state.tasks_made, future, context };
        state.queues.entry(self.id).or_default().fresh.push_back(task);
        drop(state);
        self.shared.signal.notify_one();
    }

    /// Makes a task and queues it.
    pub fn spawn<F: Future<Output = ()> + Send + 'static>(
        &self,
        task: impl FnOnce(TaskContext) -> F,
    ) {
        let context = self.new_context();
        self.queue((context.clone(), Box::pin(task(context))));
    }

    /// Has every task stop at its next pause, and any that is queued before they all have.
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
        self.shared.tell_drivers();
    }
}

impl PoolHandle {
    /// Starts the task that has this `context` ahead of its client's other tasks.
    pub fn start_now(&self, context: &TaskContext) {
        let mut state = self.0.state.lock();
        let Some(queue) = state.queues.get_mut(&context.client()) else { return };
        let take = |tasks: &mut VecDeque<Task>| {
            tasks.remove(tasks.iter().position(|task| task.context.is(context))?)
        };
        if let Some(task) = take(&mut queue.paused).or_else(|| take(&mut queue.fresh)) {
            context.waker().wake();
            queue.pause(task);
        }
    }

    /// Runs an inline pool on this thread, for one turn and then until `is_done` or `until`.
    /// Returns whether the pool is inline.
    pub fn drive(&self, is_done: impl Fn() -> bool, until: Option<Instant>) -> bool {
        let is_inline = self.0.threads == 0;
        if is_inline {
            self.0.work(is_done, until);
        }
        is_inline
    }
}

impl Queue {
    fn started(&self) -> usize {
        self.paused.len() + self.running
    }

    fn pause(&mut self, mut task: Task) {
        if task.context.task_state().is_cancelled {
            task.serial = 0;
        }
        let place = self.paused.partition_point(|other| other.serial < task.serial);
        self.paused.insert(place, task);
    }

    /// Queues a task in the place of the one whose `serial` it has.
    fn insert(&mut self, task: Task) {
        if task.context.task_state().is_cancelled {
            return self.pause(task);
        }
        self.fresh.insert(self.fresh.partition_point(|other| other.serial <= task.serial), task);
    }

    fn next_task(&mut self, now: Instant, threads: usize) -> Option<Task> {
        let is_due = |task: &Task| {
            let task_state = task.context.task_state();
            task_state.is_awake || task_state.wakes_at.is_some_and(|time| time <= now)
        };
        // The one that has been neglected longest goes first, and otherwise the oldest.
        let urgency = |task: &Task| {
            let since =
                task.context.task_state().ends.filter(|&ends| now >= ends + LONGEST_NEGLECT);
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

impl State {
    /// The next task of the first client from `first` on, going round, that has one to run.
    fn next_task(&mut self, first: u64, now: Instant, threads: usize) -> Option<(u64, Task)> {
        let take = |(&id, queue): (&u64, &mut Queue)| Some((id, queue.next_task(now, threads)?));
        let later = self.queues.range_mut(first..).find_map(take);
        later.or_else(|| self.queues.range_mut(..first).find_map(take))
    }
}

impl Shared {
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
    fn run(&self, state: &mut MutexGuard<State>, client: u64, mut task: Task, until: Instant) {
        {
            let mut task_state = task.context.task_state();
            task_state.ends = Some(until);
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
        let State { queues, offers, spare_threads, .. } = &mut **state;
        let Some(queue) = queues.get_mut(&client) else {
            MutexGuard::unlocked(state, || drop((unfinished, successors)));
            return self.tell_drivers();
        };
        queue.running -= 1;
        if !successors.is_empty() && *spare_threads > 0 {
            self.signal.notify();
        }
        for (context, future) in successors {
            queue.insert(Task { serial, future, context });
        }
        if let Some(task) = unfinished {
            if std::mem::take(&mut task.context.task_state().offer_is_new) {
                offers.retain(|context| {
                    !context.is(&task.context) && context.task_state().offer.is_some()
                });
                offers.push_back(task.context.clone());
                self.signal.notify();
            }
            queue.pause(task);
        } else if queue.started() + queue.fresh.len() == 0 {
            queues.remove(&client);
        }
        // This thread may turn to another client, so a sleeping one should look at this one.
        if queues.len() > 1 && *spare_threads > 0 {
            self.signal.notify_one();
        }
        self.tell_drivers();
    }

    fn help_or_sleep(&self, state: &mut MutexGuard<State>, seen: u64, limit: Option<Instant>) {
        let Some(context) = state.offers.pop_front() else {
            let paused = state.queues.values().flat_map(|queue| &queue.paused);
            let wake_times = paused.filter_map(|task| task.context.task_state().wakes_at);
            let until = wake_times.chain(limit).min();
            return MutexGuard::unlocked(state, || self.signal.sleep(seen, until));
        };
        let Some(work) = context.task_state().offer.clone() else { return };
        state.offers.push_back(context.clone());
        MutexGuard::unlocked(state, move || {
            // The work itself reports a helper's panic to the task that owns it.
            if catch_unwind(AssertUnwindSafe(|| work.work(false))).unwrap_or(true) {
                context.task_state().offer.take_if(|offer| Arc::ptr_eq(offer, &work));
            }
        });
    }

    /// Several threads may be driving an inline pool, and one may just have got its answer.
    fn tell_drivers(&self) {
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
        let mut queue = Queue::default();
        for (serial, last_turn) in [(1, now + LONGEST_NEGLECT), (2, now)] {
            let context = TaskContext::new(signal.clone(), true, 0);
            context.task_state().ends = Some(last_turn);
            context.waker().wake();
            queue.pause(Task { serial, future: Box::pin(async {}), context });
        }
        assert_eq!(queue.next_task(now + LONGEST_NEGLECT, 2).unwrap().serial, 2);
    }
}
