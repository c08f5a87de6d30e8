//! The one pool of threads that runs every search.
//!
//! Clients get a millisecond each in rotation, so a slow board delays another client by no more
//! than that. Within a client the oldest task goes first, and no more tasks are started than there
//! are threads. A thread with nothing to run helps with a task that has work on offer.

use std::{
    collections::{BTreeMap, VecDeque},
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    task::{Context, Waker},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{Budget, Lease, Turn};

const QUANTUM: Duration = Duration::from_millis(1);
/// What a started task is charged, for its IDA* stack. A client's first is paid for by whoever
/// makes the client, so that every client can always run something.
pub(crate) const TASK_BYTES: usize = 320 << 10;

pub(crate) struct Pool {
    shared: Arc<Shared>,
    workers: Vec<JoinHandle<()>>,
}

/// A source of tasks. Dropping it cancels those that are unfinished.
pub(crate) struct Client {
    shared: Arc<Shared>,
    id: u64,
}

struct Shared {
    state: Mutex<State>,
    work_arrived: Condvar,
    budget: Arc<Budget>,
    threads: usize,
    clients_made: AtomicU64,
}

#[derive(Default)]
struct State {
    /// The clients that have tasks.
    queues: BTreeMap<u64, Queue>,
    last_served: u64,
    tasks_made: u64,
    /// Tasks that may have work on offer, oldest offer first.
    offers: VecDeque<Turn>,
    /// Threads that are asleep or only helping.
    spare_threads: usize,
    closed: bool,
}

#[derive(Default)]
struct Queue {
    fresh: VecDeque<Task>,
    /// Started and between turns, oldest first.
    paused: Vec<Task>,
    running: usize,
}

struct Task {
    serial: u64,
    future: Pin<Box<dyn Future<Output = ()> + Send>>,
    turn: Turn,
    asleep_until: Option<Instant>,
    _lease: Option<Lease>,
}

impl Pool {
    pub fn new(threads: usize, budget: Arc<Budget>) -> io::Result<Pool> {
        let shared = Arc::new(Shared {
            state: Mutex::default(),
            work_arrived: Condvar::new(),
            budget,
            threads,
            clients_made: AtomicU64::new(0),
        });
        let mut pool = Pool { shared, workers: Vec::new() };
        for _ in 0..threads {
            let shared = pool.shared.clone();
            let builder = std::thread::Builder::new().name("search".into());
            pool.workers.push(builder.spawn(move || shared.work())?);
        }
        Ok(pool)
    }

    pub fn client(&self) -> Client {
        let id = self.shared.clients_made.fetch_add(1, Ordering::Relaxed);
        Client { shared: self.shared.clone(), id }
    }

    /// How many tasks are started, and how many wait to be.
    pub fn load(&self) -> (usize, usize) {
        let state = self.shared.state.lock();
        state.queues.values().fold((0, 0), |(started, waiting), queue| {
            (started + queue.started(), waiting + queue.fresh.len())
        })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.state.lock().closed = true;
        self.shared.work_arrived.notify_all();
        for worker in self.workers.drain(..) {
            let _ = worker.join();
        }
    }
}

impl Client {
    /// Queues a task. If it panics, it is dropped and nothing else is harmed.
    pub fn spawn<F: Future<Output = ()> + Send + 'static>(&self, task: impl FnOnce(Turn) -> F) {
        let turn = Turn::default();
        let future = Box::pin(task(turn.clone()));
        let mut state = self.shared.state.lock();
        state.tasks_made += 1;
        let task =
            Task { serial: state.tasks_made, future, turn, asleep_until: None, _lease: None };
        state.queues.entry(self.id).or_default().fresh.push_back(task);
        drop(state);
        self.shared.work_arrived.notify_one();
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let cancelled = self.shared.state.lock().queues.remove(&self.id);
        drop(cancelled);
    }
}

impl Queue {
    fn started(&self) -> usize {
        self.paused.len() + self.running
    }

    fn next_task(&mut self, now: Instant, pool: &Shared) -> Option<Task> {
        let awake = |task: &Task| task.asleep_until.is_none_or(|until| until <= now);
        let task = match self.paused.iter().position(awake) {
            Some(oldest) => self.paused.remove(oldest),
            None if self.fresh.is_empty() || self.started() >= pool.threads => return None,
            None => {
                let _lease = match self.started() {
                    0 => None,
                    _ => Some(pool.budget.lease_if_plenty(TASK_BYTES)?),
                };
                Task { _lease, ..self.fresh.pop_front()? }
            }
        };
        self.running += 1;
        Some(task)
    }
}

impl State {
    /// The next task of the first client from `first` on, going round, that has one to run.
    fn next_task(&mut self, first: u64, now: Instant, pool: &Shared) -> Option<(u64, Task)> {
        let take = |(&id, queue): (&u64, &mut Queue)| Some((id, queue.next_task(now, pool)?));
        let later = self.queues.range_mut(first..).find_map(take);
        later.or_else(|| self.queues.range_mut(..first).find_map(take))
    }

    fn earliest_waking(&self) -> Option<Instant> {
        let paused = self.queues.values().flat_map(|queue| &queue.paused);
        paused.filter_map(|task| task.asleep_until).min()
    }
}

impl Shared {
    fn work(&self) {
        let mut state = self.state.lock();
        let (mut serving, mut until) = (0, Instant::now());
        while !state.closed {
            let now = Instant::now();
            let first = if now < until { serving } else { state.last_served + 1 };
            let Some((client, task)) = state.next_task(first, now, self) else {
                state.spare_threads += 1;
                self.help_or_sleep(&mut state);
                state.spare_threads -= 1;
                continue;
            };
            if client != serving || now >= until {
                (serving, until, state.last_served) = (client, now + QUANTUM, client);
            }
            self.run(&mut state, client, task, until);
        }
    }

    /// Gives `task` one turn.
    fn run(&self, state: &mut MutexGuard<State>, client: u64, mut task: Task, until: Instant) {
        {
            let mut notes = task.turn.0.lock();
            (notes.ends, notes.has_company) = (Some(until), state.spare_threads > 0);
        }
        let unfinished = MutexGuard::unlocked(state, || {
            let poll = || task.future.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            catch_unwind(AssertUnwindSafe(poll)).is_ok_and(|poll| poll.is_pending()).then_some(task)
        });
        let State { queues, offers, .. } = &mut **state;
        let Some(queue) = queues.get_mut(&client) else {
            return MutexGuard::unlocked(state, || drop(unfinished));
        };
        queue.running -= 1;
        if let Some(mut task) = unfinished {
            let mut notes = task.turn.0.lock();
            task.asleep_until = notes.asleep_until.take();
            let announce = std::mem::take(&mut notes.offer_is_new);
            drop(notes);
            if announce {
                offers.retain(|turn| {
                    !Arc::ptr_eq(&turn.0, &task.turn.0) && turn.0.lock().offer.is_some()
                });
                offers.push_back(task.turn.clone());
                self.work_arrived.notify_all();
            }
            let place = queue.paused.partition_point(|other| other.serial < task.serial);
            queue.paused.insert(place, task);
        } else if queue.started() + queue.fresh.len() == 0 {
            queues.remove(&client);
        }
        // This thread may turn to another client, so a sleeping one should look at this one.
        if queues.len() > 1 {
            self.work_arrived.notify_one();
        }
    }

    fn help_or_sleep(&self, state: &mut MutexGuard<State>) {
        let Some(turn) = state.offers.pop_front() else {
            match state.earliest_waking() {
                Some(waking) => drop(self.work_arrived.wait_until(state, waking)),
                None => self.work_arrived.wait(state),
            }
            return;
        };
        let Some(work) = turn.0.lock().offer.clone() else { return };
        state.offers.push_back(turn.clone());
        MutexGuard::unlocked(state, || {
            // The work itself reports a helper's panic to the task that owns it.
            if catch_unwind(AssertUnwindSafe(|| work.work(false))).unwrap_or(true) {
                turn.0.lock().offer.take_if(|offer| Arc::ptr_eq(offer, &work));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crossbeam::channel::unbounded;

    #[test]
    fn endless_and_panicking_tasks_cost_other_clients_nothing() {
        let pool = Pool::new(1, Budget::new(1 << 30)).unwrap();
        let (endless, other) = (pool.client(), pool.client());
        let (alive, cancelled) = unbounded::<()>();
        endless.spawn(|turn| async move {
            let _alive = alive;
            while turn.pause().await.is_ok() {}
        });
        let (send, receive) = unbounded();
        other.spawn(|_| async { panic!("on purpose") });
        other.spawn(|_| async move { send.send(7).unwrap() });
        assert_eq!(receive.recv(), Ok(7));
        drop(endless);
        assert!(cancelled.recv().is_err());
    }
}
