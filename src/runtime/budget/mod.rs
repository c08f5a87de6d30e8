//! The memory ceiling. Whatever is large takes a [`Lease`] first, and names its [`Purpose`].
//!
//! When a lease does not fit, room is made in two ways: tables that nobody is using are unloaded,
//! and A* is *pressed*: asked to give all its memory back and let IDA* finish. A task then waits
//! for a change, and asks again. If that goes on for long, [`queue`] gives the task its turn.

mod permits;
mod queue;

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

pub(crate) use self::permits::{Permit, Permits};
use self::queue::{Holder, Waiter};
use super::{OnDrop, Reason, TaskContext, signal::Signal, sync::Mutex};

/// How long a task waits for memory while no search is running that could give some back.
const PATIENCE: Duration = Duration::from_secs(5);
/// A* leaves 1 part in this many of the ceiling free, so that it seldom has to give memory back.
const HEADROOM_SHARE: usize = 64;

/// What memory is leased for, which determines when it is returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The process itself and its threads. Never returned.
    Fixed,
    /// A client's buffers, requests and unread answers. Returned when the client chooses.
    Client,
    /// Beams, and any tables but the usual ones of up to 16 cells. Returned when a search ends or
    /// is preempted.
    Large,
    /// The usual tables of up to 16 cells. Returned when they are idle and the room is needed.
    Tables,
    /// The working memory of a search or a build. Returned when that ends.
    Work,
    /// A*'s lists. Returned as soon as another request needs the memory.
    Elastic,
}

const PURPOSES: usize = Purpose::Elastic as usize + 1;

impl Purpose {
    /// Whether memory for this purpose comes out of the clients' share, and so leaves the reserve free.
    fn is_in_share(self) -> bool {
        matches!(self, Purpose::Client | Purpose::Large)
    }
}

pub(crate) struct Budget {
    limit: usize,
    ledger: Mutex<Ledger>,
    /// Notified whenever memory is released, or anything else happens that may end a wait for it.
    pub changed: Signal,
    unload_one: OnceLock<Box<Unloader>>,
}

type Unloader = dyn Fn(Option<Purpose>) -> bool + Send + Sync;

#[derive(Default)]
struct Ledger {
    limit: usize,
    taken: [usize; PURPOSES],
    /// How many [`Running`] guards there are.
    running: usize,
    /// The bytes kept for tables and searches, however much clients hold. Only the daemon sets it.
    reserve: Option<usize>,
    is_pressed: bool,
    queue: Vec<Waiter>,
    holders: Vec<Holder>,
}

impl Ledger {
    fn used(&self) -> usize {
        self.taken.iter().sum()
    }

    fn of(&self, purpose: Purpose) -> usize {
        self.taken[purpose as usize]
    }

    /// Whether a search or a build is under way, which will give memory back.
    fn is_busy(&self) -> bool {
        self.running > 0 || self.of(Purpose::Work) > 0
    }

    /// The most that the clients' share can hold.
    fn share(&self) -> usize {
        (self.limit - self.of(Purpose::Fixed)).saturating_sub(self.reserve.unwrap_or(0))
    }

    fn free_in_share(&self) -> usize {
        self.share().saturating_sub(self.of(Purpose::Client) + self.of(Purpose::Large))
    }

    /// The bytes available for `purpose` now, or as soon as A* has given its memory back.
    fn available(&self, purpose: Purpose) -> usize {
        let free = self.limit - self.used() + self.of(Purpose::Elastic);
        if purpose.is_in_share() { free.min(self.free_in_share()) } else { free }
    }
}

/// Why a lease was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    /// The lease may fit once other memory has been released.
    NotYet,
    /// The lease would not fit even if nothing else were running.
    Never,
}

/// A request that could never fit, with a ceiling under which it would, if one is known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TooLarge(pub Option<u64>);

impl Budget {
    pub fn new(limit: usize) -> Arc<Budget> {
        let ledger = Mutex::new(Ledger { limit, ..Ledger::default() });
        Arc::new(Budget { limit, ledger, changed: Signal::default(), unload_one: OnceLock::new() })
    }

    /// Sets the callback that unloads one set of idle tables, of the given purpose or of any, and
    /// returns whether there was one.
    pub fn on_shortage(
        &self,
        unload_one: impl Fn(Option<Purpose>) -> bool + Send + Sync + 'static,
    ) {
        let _ = self.unload_one.set(Box::new(unload_one));
    }

    /// Keeps `bytes` out of the clients' share, for tables and searches.
    #[cfg(feature = "cli")]
    pub fn reserve(&self, bytes: usize) {
        self.ledger.lock().reserve = Some(bytes);
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn used(&self) -> usize {
        self.ledger.lock().used()
    }

    /// The bytes that are free when nothing is running: the ceiling less the fixed memory.
    pub fn room(&self) -> usize {
        self.limit - self.ledger.lock().of(Purpose::Fixed)
    }

    /// The bytes that `purpose` can count on: the clients' share, or the reserve if it is not in
    /// that share. With no reserve, all of [`Budget::room`].
    pub fn most_for(&self, purpose: Purpose) -> usize {
        let ledger = self.ledger.lock();
        match ledger.reserve {
            Some(reserve) if !purpose.is_in_share() => reserve,
            _ => ledger.share(),
        }
    }

    /// Records that a task holds `bytes`, or is going to, until the result is dropped. A claim
    /// takes no lease. It only lets [`Budget::check_room`] tell what could never fit beside it.
    pub fn claim(context: &TaskContext, purpose: Purpose, bytes: usize) -> TaskClaim {
        let side = usize::from(purpose.is_in_share());
        let claimed = &mut context.task_state().claimed[side];
        let bytes = bytes.min(usize::MAX / 2 - *claimed);
        *claimed += bytes;
        TaskClaim { context: context.clone(), side, bytes }
    }

    /// Refuses `bytes` that could never fit beside what the task has claimed.
    pub fn check_room(
        &self,
        context: &TaskContext,
        purpose: Purpose,
        bytes: usize,
    ) -> Result<(), TooLarge> {
        let claimed = context.task_state().claimed;
        let has_reserve = self.ledger.lock().reserve.is_some();
        let side = usize::from(purpose.is_in_share());
        let beside = claimed[side] + if has_reserve { 0 } else { claimed[1 - side] };
        match bytes.saturating_add(beside).saturating_sub(self.most_for(purpose)) {
            0 => Ok(()),
            // The reserve grows with the ceiling, so no particular ceiling is sure to be enough.
            _ if has_reserve => Err(TooLarge(None)),
            short => Err(TooLarge(Some(self.limit.saturating_add(short) as u64))),
        }
    }

    /// Counts some work as running until the result is dropped. While any is, a task that waits for
    /// memory does not give up, since that work will give some back.
    pub fn running(self: &Arc<Self>) -> Running {
        self.ledger.lock().running += 1;
        Running(self.clone())
    }

    /// The bytes available to A*, including what it holds already.
    pub fn spare(&self) -> usize {
        self.ledger.lock().available(Purpose::Elastic)
    }

    /// Whether A* should give its memory back.
    pub fn is_pressed(&self) -> bool {
        self.ledger.lock().is_pressed
    }

    /// A lease of 0 bytes, which can be grown later.
    pub fn empty(self: &Arc<Self>, purpose: Purpose) -> Lease {
        Lease { budget: self.clone(), bytes: 0, peak: 0, purpose }
    }

    pub fn lease(self: &Arc<Self>, purpose: Purpose, bytes: usize) -> Result<Lease, Refusal> {
        self.take(purpose, bytes)?;
        Ok(Lease { budget: self.clone(), bytes, peak: bytes, purpose })
    }

    /// Waits for a lease of `bytes`, taking its turn in the queue for memory.
    pub async fn wait_for_lease(
        self: &Arc<Self>,
        context: &TaskContext,
        purpose: Purpose,
        bytes: usize,
    ) -> Result<Lease, Reason> {
        self.wait_for(context, || self.lease_in_turn(context, purpose, bytes)).await
    }

    /// Retries `attempt` after each change to the budget. Fails with [`Reason::Memory`] if it can
    /// never fit, if the task times out, or after [`PATIENCE`] with no change and no work running.
    pub async fn wait_for<T>(
        &self,
        context: &TaskContext,
        mut attempt: impl FnMut() -> Result<T, Refusal>,
    ) -> Result<T, Reason> {
        let mut queued = None;
        loop {
            let seen = self.changed.changes();
            let refusal = match attempt() {
                Ok(granted) => return Ok(granted),
                Err(refusal) => refusal,
            };
            queued.get_or_insert_with(|| OnDrop(|| self.leave_queue(context)));
            if refusal == Refusal::Never {
                return Err(Reason::Memory);
            }
            let is_busy = self.ledger.lock().is_busy();
            match context.wait(&self.changed, seen, (!is_busy).then_some(PATIENCE)).await {
                Ok(true) => {}
                Ok(false) | Err(Reason::Timeout) => return Err(Reason::Memory),
                Err(stopped) => return Err(stopped),
            }
        }
    }

    /// Waits until the count of [`Budget::changed`] is no longer `seen`, or the task is stopped.
    pub async fn next_change(&self, context: &TaskContext, seen: u64) -> Result<(), Reason> {
        context.wait(&self.changed, seen, None).await.map(drop)
    }

    fn take(&self, purpose: Purpose, bytes: usize) -> Result<(), Refusal> {
        loop {
            let mut ledger = self.ledger.lock();
            let (free, elastic) = (self.limit - ledger.used(), ledger.of(Purpose::Elastic));
            let room = match purpose.is_in_share() {
                true => ledger.share(),
                false => self.limit - ledger.of(Purpose::Fixed),
            };
            let fits = match purpose {
                _ if bytes > room => return Err(Refusal::Never),
                _ if purpose.is_in_share() && bytes > ledger.free_in_share() => {
                    drop(ledger);
                    self.unload(Some(Purpose::Large))?;
                    continue;
                }
                Purpose::Elastic => {
                    !ledger.is_pressed && bytes.saturating_add(self.limit / HEADROOM_SHARE) <= free
                }
                _ => bytes <= free,
            };
            if fits {
                ledger.taken[purpose as usize] += bytes;
                return Ok(());
            } else if purpose == Purpose::Elastic {
                return Err(Refusal::NotYet);
            }
            if bytes <= free + elastic {
                let was_pressed = std::mem::replace(&mut ledger.is_pressed, true);
                drop(ledger);
                if !was_pressed {
                    self.changed.notify();
                }
                return Err(Refusal::NotYet);
            }
            drop(ledger);
            self.unload(None)?;
        }
    }

    fn unload(&self, only: Option<Purpose>) -> Result<(), Refusal> {
        let has_unloaded = self.unload_one.get().is_some_and(|unload_one| unload_one(only));
        has_unloaded.then_some(()).ok_or(Refusal::NotYet)
    }
}

/// A guard for bytes that a task has claimed with [`Budget::claim`]. Dropping it ends the claim.
pub(crate) struct TaskClaim {
    context: TaskContext,
    side: usize,
    bytes: usize,
}

impl Drop for TaskClaim {
    fn drop(&mut self) {
        self.context.task_state().claimed[self.side] -= self.bytes;
    }
}

/// A guard from [`Budget::running`]. While one exists, tasks that wait for memory do not give up.
pub(crate) struct Running(Arc<Budget>);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.ledger.lock().running -= 1;
        self.0.changed.notify();
    }
}

/// A share of the budget, returned when dropped.
pub(crate) struct Lease {
    budget: Arc<Budget>,
    bytes: usize,
    peak: usize,
    purpose: Purpose,
}

impl Lease {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The most bytes that the lease has held.
    pub fn peak(&self) -> usize {
        self.peak
    }

    pub fn grow(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.budget.take(self.purpose, bytes)?;
        self.bytes += bytes;
        self.peak = self.peak.max(self.bytes);
        Ok(())
    }

    /// Grows the lease to `bytes`, unless it has that many already.
    pub fn grow_to(&mut self, bytes: usize) -> Result<(), Refusal> {
        if bytes > self.bytes { self.grow(bytes - self.bytes) } else { Ok(()) }
    }

    /// Gives back all but `bytes`.
    pub fn shrink_to(&mut self, bytes: usize) {
        let surplus = self.bytes.saturating_sub(bytes);
        self.bytes -= surplus;
        let mut ledger = self.budget.ledger.lock();
        ledger.taken[self.purpose as usize] -= surplus;
        ledger.is_pressed &= ledger.of(Purpose::Elastic) > 0;
        drop(ledger);
        self.budget.changed.notify();
    }

    /// Moves up to `bytes` to a new lease for tables. Bytes in the clients' share stay in it.
    pub fn split_for_tables(&mut self, bytes: usize) -> Lease {
        let purpose = if self.purpose.is_in_share() { self.purpose } else { Purpose::Tables };
        let mut part = self.budget.empty(purpose);
        part.bytes = bytes.min(self.bytes);
        self.bytes -= part.bytes;
        let mut ledger = self.budget.ledger.lock();
        ledger.taken[self.purpose as usize] -= part.bytes;
        ledger.taken[purpose as usize] += part.bytes;
        drop(ledger);
        part
    }
}

impl std::fmt::Debug for Lease {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} bytes for {:?}", self.bytes, self.purpose)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

#[cfg(test)]
mod tests {
    use super::{Purpose::*, *};

    #[test]
    fn a_refused_lease_presses_on_elastic_ones() {
        let budget = Budget::new(6400);
        let mut elastic = budget.empty(Elastic);
        assert!(elastic.grow(6400).is_err(), "the headroom stays free");
        assert!(elastic.grow(6000).is_ok());
        assert_eq!(budget.lease(Work, 7000).err(), Some(Refusal::Never));
        assert!(!budget.is_pressed());
        assert_eq!(budget.lease(Work, 1000).err(), Some(Refusal::NotYet));
        assert!(budget.is_pressed() && elastic.grow(1).is_err());
        drop(elastic);
        let firm = budget.lease(Work, 1000).unwrap();
        assert_eq!((budget.used(), budget.is_pressed()), (1000, false));
        drop(firm);
        assert_eq!(budget.used(), 0);
    }

    #[test]
    fn clients_leave_the_reserve_to_searches() {
        let budget = Budget::new(1000);
        let _process = budget.lease(Fixed, 100).unwrap();
        budget.ledger.lock().reserve = Some(600);
        assert_eq!(budget.lease(Client, 301).err(), Some(Refusal::Never));
        let _clients = budget.lease(Client, 300).unwrap();
        assert_eq!(budget.lease(Client, 1).err(), Some(Refusal::NotYet));
        assert!(budget.lease(Work, budget.most_for(Work)).is_ok());
    }
}
