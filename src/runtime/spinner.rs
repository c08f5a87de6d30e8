//! Spinning for a moment before a thread sleeps.
//!
//! To wake a thread on another core takes longer than to solve an easy board. A program that asks
//! one question at a time would pay that twice for each: for the search thread, and for its own.
//!
//! The spin does not yield the processor, since on a busy machine that costs a whole time slice.

use std::{
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    time::Duration,
};

use web_time::Instant;

const LONGEST_SPIN: Duration = Duration::from_micros(50);
/// After a spin in vain, as when the two threads share a core, this many waits go without one.
const WAITS_TO_SKIP: u32 = 64;

/// Spins at the start of one kind of wait, for as long as that keeps paying.
#[derive(Default)]
pub(super) struct Spinner {
    waits_to_skip: AtomicU32,
}

impl Spinner {
    /// Spins until `is_done`, but only briefly, and not at all if the `deadline` is that near.
    pub fn spin(&self, is_done: impl Fn() -> bool, deadline: Option<Instant>) {
        let end = Instant::now() + LONGEST_SPIN;
        let skip = || self.waits_to_skip.fetch_update(Relaxed, Relaxed, |it| it.checked_sub(1));
        if !super::IS_HOSTED || deadline.is_some_and(|it| it < end) || skip().is_ok() {
            return;
        }
        while !is_done() {
            if Instant::now() >= end {
                return self.waits_to_skip.store(WAITS_TO_SKIP, Relaxed);
            }
            std::hint::spin_loop();
        }
    }
}
