//! Threads and memory, shared fairly among everything that the process is asked to do.

mod arena;
mod budget;
mod ceiling;
mod pool;
mod reason;
mod signal;
mod spinner;
pub(crate) mod sync;
mod task;

use std::time::Duration;

use web_time::Instant;

pub(crate) use arena::{Arena, HUGE_PAGE};
pub(crate) use budget::{
    Budget, Lease, Permit, Permits, Purpose, Refusal, Running, TaskClaim, TooLarge,
};
#[cfg(feature = "cli")]
pub(crate) use ceiling::{UNCHARGED_ADDRESSES, address_limit};
pub(crate) use ceiling::{address_space, conserve_address_space, system_memory};
pub(crate) use pool::{Client, Pool, PoolHandle};
pub use reason::Reason;
#[cfg(feature = "gpu")]
pub(crate) use signal::Signal;
pub use task::Progress;
pub(crate) use task::{BoxFuture, NewTask, ParallelWork, TaskContext, unless};

/// Whether this platform can start threads, and has files.
pub(crate) const IS_HOSTED: bool = !cfg!(target_family = "wasm");

/// The time from now until `deadline`, or [`Duration::MAX`] if there is none.
pub(crate) fn time_until(deadline: Option<Instant>) -> Duration {
    deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
}

/// A guard that calls its function when it is dropped.
pub(crate) struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

/// Asks the processor to start loading the cache line at `address`, which need not be valid.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults, and changes no register or memory.
    unsafe {
        std::arch::asm!(
            "prfm pldl1keep, [{0}]",
            in(reg) address,
            options(nostack, readonly, preserves_flags)
        );
    }
    let _ = address;
}

/// Runs `work` on every item, on up to `threads` threads, the caller's among them.
pub(crate) fn for_each_parallel<T: Send>(
    threads: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) + Sync,
) {
    let items = sync::Mutex::new(items);
    let drain = || std::iter::from_fn(|| items.lock().next()).for_each(&work);
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // A thread that cannot be started leaves its share to the others.
            let _ = std::thread::Builder::new().spawn_scoped(scope, drain);
        }
        drain();
    });
}
