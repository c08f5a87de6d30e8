//! The memory ceiling. Whatever is large takes a [`Lease`] first.
//!
//! A *firm* lease is for something that cannot do without: a table, a connection. An *elastic* one
//! is for A*, which can give all its memory back and let IDA* finish. When a firm lease is refused,
//! elastic holders see [`Budget::is_pressed`] at their next turn and let go.

use std::{
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

/// How long a refusal presses on elastic holders. Whoever was refused asks again well within it.
const PRESSURE: Duration = Duration::from_millis(50);
/// Optional uses leave this share of the ceiling free, so that firm leases are seldom refused.
const HEADROOM_SHARE: usize = 64;

pub(crate) struct Budget {
    limit: usize,
    ledger: Mutex<Ledger>,
    drop_caches: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

#[derive(Default)]
struct Ledger {
    used: usize,
    elastic: usize,
    refused_at: Option<Instant>,
}

impl Ledger {
    fn is_pressed(&self) -> bool {
        self.refused_at.is_some_and(|at| at.elapsed() < PRESSURE)
    }
}

/// Why a firm lease was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    /// Elastic holders have been asked to make room. Ask again shortly.
    NotYet,
    /// It would not fit even without them.
    NoRoom,
}

impl Budget {
    pub fn new(limit: usize) -> Arc<Budget> {
        Arc::new(Budget { limit, ledger: Mutex::default(), drop_caches: OnceLock::new() })
    }

    /// Sets what to call before refusing a lease.
    pub fn on_shortage(&self, drop_caches: impl Fn() + Send + Sync + 'static) {
        let _ = self.drop_caches.set(Box::new(drop_caches));
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn headroom(&self) -> usize {
        self.limit / HEADROOM_SHARE
    }

    pub fn used(&self) -> usize {
        self.ledger.lock().used
    }

    /// What is left once firm leases are met.
    pub fn spare(&self) -> usize {
        let ledger = self.ledger.lock();
        self.limit - (ledger.used - ledger.elastic)
    }

    pub fn is_pressed(&self) -> bool {
        self.ledger.lock().is_pressed()
    }

    /// Takes a firm lease.
    pub fn lease(self: &Arc<Self>, bytes: usize) -> Result<Lease, Refusal> {
        if self.take(bytes, 0, false) || self.take_after_shortage(bytes, 0, false) {
            return Ok(self.granted(bytes, false));
        }
        if bytes > self.spare() {
            return Err(Refusal::NoRoom);
        }
        self.ledger.lock().refused_at = Some(Instant::now());
        Err(Refusal::NotYet)
    }

    /// Takes a firm lease, blocking while elastic holders make room.
    pub fn wait_for(self: &Arc<Self>, bytes: usize) -> Option<Lease> {
        loop {
            match self.lease(bytes) {
                Err(Refusal::NotYet) => std::thread::sleep(Duration::from_millis(1)),
                result => return result.ok(),
            }
        }
    }

    /// Takes a firm lease only if there is plenty of room, and disturbs nobody for it.
    pub fn lease_if_plenty(self: &Arc<Self>, bytes: usize) -> Option<Lease> {
        let granted = self.take(bytes, self.headroom(), false);
        granted.then(|| self.granted(bytes, false))
    }

    /// An empty elastic lease, to be grown.
    pub fn elastic(self: &Arc<Self>) -> Lease {
        self.granted(0, true)
    }

    fn granted(self: &Arc<Self>, bytes: usize, elastic: bool) -> Lease {
        Lease { budget: self.clone(), bytes, peak: bytes, elastic }
    }

    fn take(&self, bytes: usize, headroom: usize, elastic: bool) -> bool {
        let mut ledger = self.ledger.lock();
        let fits = bytes.saturating_add(headroom) <= self.limit - ledger.used;
        let granted = fits && !(elastic && ledger.is_pressed());
        if granted {
            ledger.used += bytes;
            ledger.elastic += if elastic { bytes } else { 0 };
        }
        granted
    }

    fn take_after_shortage(&self, bytes: usize, headroom: usize, elastic: bool) -> bool {
        self.drop_caches.get().inspect(|drop_caches| drop_caches());
        self.take(bytes, headroom, elastic)
    }
}

/// A share of the budget, returned when dropped.
pub(crate) struct Lease {
    budget: Arc<Budget>,
    bytes: usize,
    peak: usize,
    elastic: bool,
}

impl Lease {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The most that the lease has held.
    pub fn peak(&self) -> usize {
        self.peak
    }

    /// Adds `bytes` if the budget can spare them.
    #[must_use]
    pub fn grow(&mut self, bytes: usize) -> bool {
        let (budget, headroom) = (&self.budget, self.budget.headroom());
        let granted = budget.take(bytes, headroom, self.elastic)
            || budget.take_after_shortage(bytes, headroom, self.elastic);
        self.bytes += if granted { bytes } else { 0 };
        self.peak = self.peak.max(self.bytes);
        granted
    }

    pub fn shrink(&mut self, bytes: usize) {
        self.bytes -= bytes;
        let mut ledger = self.budget.ledger.lock();
        ledger.used -= bytes;
        ledger.elastic -= if self.elastic { bytes } else { 0 };
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.shrink(self.bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_firm_lease_presses_on_elastic_ones() {
        let budget = Budget::new(6400);
        let mut elastic = budget.elastic();
        assert!(!elastic.grow(6400), "the headroom stays free");
        assert!(elastic.grow(6000));
        assert_eq!(budget.lease(7000).err(), Some(Refusal::NoRoom));
        assert!(!budget.is_pressed());
        assert_eq!(budget.lease(1000).err(), Some(Refusal::NotYet));
        assert!(budget.ledger.lock().refused_at.is_some());
        drop(elastic);
        let firm = budget.lease(1000).unwrap();
        assert_eq!(budget.used(), 1000);
        drop(firm);
        assert_eq!(budget.used(), 0);
    }
}
