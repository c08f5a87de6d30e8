//! A counting semaphore, which limits how many tasks have some resource at once.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::Budget;

/// How many permits of one kind are out.
#[derive(Default)]
pub(crate) struct Permits(AtomicUsize);

/// A permit from [`Permits`]. Dropping it gives it back, and wakes the tasks waiting on the budget.
pub(crate) struct Permit<'a>(&'a Permits, &'a Budget);

impl Permits {
    /// Takes a permit, unless `most` are out already.
    pub fn take<'a>(&'a self, most: usize, budget: &'a Budget) -> Option<Permit<'a>> {
        let one_more = |taken| (taken < most).then_some(taken + 1);
        self.0.try_update(SeqCst, SeqCst, one_more).ok().map(|_| Permit(self, budget))
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, SeqCst);
        self.1.changed.notify();
    }
}
