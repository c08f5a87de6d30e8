//! The memory ceiling. Whatever is large takes a [`Lease`] first, and names its [`Purpose`].
//!
//! When a lease does not fit, room is made in two ways: tables that nobody is using are unloaded,
//! and A* is pressed to give all its memory back and let IDA* finish. A task then waits for a
//! change, and asks again.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use super::{Stopped, Turn, signal::Signal, sync::Mutex};

/// How long a task waits for memory while no search is running that could give some back.
const PATIENCE: Duration = Duration::from_secs(5);
/// A* leaves this share of the ceiling free, so that it is seldom pressed.
const HEADROOM_SHARE: usize = 64;

/// What memory is for, which says when it comes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Never: the process itself, and its threads.
    Fixed,
    /// When a client chooses: its buffers, its unread answers, and the beams and tables of its large
    /// boards. These leave the reserve free.
    Client,
    /// When they are idle and the room is needed.
    Tables,
    /// When a search or a build ends.
    Work,
    /// When it is pressed.
    Elastic,
}

const PURPOSES: usize = Purpose::Elastic as usize + 1;

pub(crate) struct Budget {
    limit: usize,
    ledger: Mutex<Ledger>,
    /// Told of every release, and of whatever else a task that waits for memory should look at.
    pub changed: Signal,
    unload_one: OnceLock<Box<Unloader>>,
}

type Unloader = dyn Fn(Option<Purpose>) -> bool + Send + Sync;

#[derive(Default)]
struct Ledger {
    taken: [usize; PURPOSES],
    /// How many leases there are of each purpose.
    leases: [usize; PURPOSES],
    /// What searches are sure of, whatever clients hold.
    reserve: Option<usize>,
    is_pressed: bool,
}

impl Ledger {
    fn used(&self) -> usize {
        self.taken.iter().sum()
    }

    fn of(&self, purpose: Purpose) -> usize {
        self.taken[purpose as usize]
    }
}

/// Why a lease was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    /// It may fit after a change.
    NotYet,
    /// It would not fit if nothing else were going on.
    Never,
}

/// Why a wait for memory ended without any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shortage {
    NoRoom,
    Stopped(Stopped),
}

impl Budget {
    pub fn new(limit: usize) -> Arc<Budget> {
        let (ledger, changed, unload_one) = Default::default();
        Arc::new(Budget { limit, ledger, changed, unload_one })
    }

    /// Sets how to unload some idle tables, of one purpose or of any. It returns whether there were any.
    pub fn on_shortage(
        &self,
        unload_one: impl Fn(Option<Purpose>) -> bool + Send + Sync + 'static,
    ) {
        let _ = self.unload_one.set(Box::new(unload_one));
    }

    /// Keeps so much from clients, for tables and searches.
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

    /// What is left when nothing is going on.
    pub fn room(&self) -> usize {
        self.limit - self.ledger.lock().of(Purpose::Fixed)
    }

    /// How much of that can be had for a purpose: by clients, or else whatever they hold.
    pub fn most_for(&self, purpose: Purpose) -> usize {
        let room = self.room();
        let reserve = self.ledger.lock().reserve;
        match purpose {
            Purpose::Client => room.saturating_sub(reserve.unwrap_or(0)),
            _ => reserve.unwrap_or(room),
        }
    }

    /// How much of a client's `bytes` comes out of what a search can have: all, unless there is a reserve.
    pub fn unreserved(&self, bytes: usize) -> usize {
        if self.ledger.lock().reserve.is_some() { 0 } else { bytes }
    }

    /// What is left for A*.
    pub fn spare(&self) -> usize {
        let ledger = self.ledger.lock();
        self.limit - (ledger.used() - ledger.of(Purpose::Elastic))
    }

    /// Whether A* should give its memory back.
    pub fn is_pressed(&self) -> bool {
        self.ledger.lock().is_pressed
    }

    /// A lease of nothing, to be grown.
    pub fn empty(self: &Arc<Self>, purpose: Purpose) -> Lease {
        self.ledger.lock().leases[purpose as usize] += 1;
        Lease { budget: self.clone(), bytes: 0, peak: 0, purpose }
    }

    pub fn lease(self: &Arc<Self>, purpose: Purpose, bytes: usize) -> Result<Lease, Refusal> {
        self.take(purpose, bytes)?;
        let mut lease = self.empty(purpose);
        (lease.bytes, lease.peak) = (bytes, bytes);
        Ok(lease)
    }

    /// Repeats `attempt` after each change, for as long as it is refused and there is hope.
    pub async fn wait_for<T>(
        &self,
        turn: &Turn,
        mut attempt: impl FnMut() -> Result<T, Refusal>,
    ) -> Result<T, Shortage> {
        loop {
            let seen = self.changed.changes();
            let is_busy = match attempt() {
                Ok(granted) => return Ok(granted),
                Err(Refusal::Never) => return Err(Shortage::NoRoom),
                Err(Refusal::NotYet) => self.ledger.lock().leases[Purpose::Work as usize] > 0,
            };
            let changed = turn.wait(&self.changed, seen, (!is_busy).then_some(PATIENCE));
            if !changed.await.map_err(Shortage::Stopped)? {
                return Err(Shortage::NoRoom);
            }
        }
    }

    /// Waits for a change since the count was `seen`, however long that takes.
    pub async fn next_change(&self, turn: &Turn, seen: u64) -> Result<(), Stopped> {
        turn.wait(&self.changed, seen, None).await.map(drop)
    }

    fn take(&self, purpose: Purpose, bytes: usize) -> Result<(), Refusal> {
        loop {
            let mut ledger = self.ledger.lock();
            let (free, elastic) = (self.limit - ledger.used(), ledger.of(Purpose::Elastic));
            let mut room = self.limit - ledger.of(Purpose::Fixed);
            if purpose == Purpose::Client {
                room = room.saturating_sub(ledger.reserve.unwrap_or(0));
            }
            let fits = match purpose {
                _ if bytes > room => return Err(Refusal::Never),
                Purpose::Client if bytes + ledger.of(purpose) > room => {
                    drop(ledger);
                    self.unload(Some(purpose))?;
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
            let presses = bytes <= free + elastic;
            let is_news = presses && !std::mem::replace(&mut ledger.is_pressed, true);
            drop(ledger);
            if is_news {
                self.changed.notify();
            }
            if presses {
                return Err(Refusal::NotYet);
            }
            self.unload(None)?;
        }
    }

    fn unload(&self, only: Option<Purpose>) -> Result<(), Refusal> {
        let has_unloaded = self.unload_one.get().is_some_and(|unload_one| unload_one(only));
        has_unloaded.then_some(()).ok_or(Refusal::NotYet)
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

    /// The most that the lease has held.
    pub fn peak(&self) -> usize {
        self.peak
    }

    pub fn grow(&mut self, bytes: usize) -> Result<(), Refusal> {
        self.budget.take(self.purpose, bytes)?;
        self.bytes += bytes;
        self.peak = self.peak.max(self.bytes);
        Ok(())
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

    /// Makes a lease for tables of up to so many of these bytes. A client's stay a client's.
    pub fn split_for_tables(&mut self, bytes: usize) -> Lease {
        let purpose = if self.purpose == Purpose::Client { self.purpose } else { Purpose::Tables };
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
        self.budget.ledger.lock().leases[self.purpose as usize] -= 1;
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
