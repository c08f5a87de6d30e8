//! Surviving a table that is truncated while it is mapped, as `cp new old` does.
//!
//! Reading past the end of a mapped file raises SIGBUS. The handler maps zeros over the whole table
//! and notes the fault, so the search goes on harmlessly until its answer is thrown away.
#![allow(unsafe_code)]

use std::sync::{
    OnceLock,
    atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
};

use libc::{c_int, c_void, siginfo_t};

#[derive(Default)]
struct Range {
    start: AtomicUsize,
    length: AtomicUsize,
    faulted: AtomicBool,
}

static RANGES: OnceLock<[Range; 32]> = OnceLock::new();
static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

/// Keeps a mapping known to the handler.
pub(super) struct Watched(Option<&'static Range>);

impl Watched {
    pub fn new(map: &[u8]) -> Watched {
        let claim = |range: &&Range| {
            range.start.compare_exchange(0, map.as_ptr().addr(), SeqCst, SeqCst).is_ok()
        };
        let range = RANGES.get().and_then(|ranges| ranges.iter().find(claim));
        Watched(range.inspect(|range| range.length.store(map.len(), SeqCst)))
    }

    pub fn has_faulted(&self) -> bool {
        self.0.is_some_and(|range| range.faulted.load(SeqCst))
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        if let Some(range) = self.0 {
            range.length.store(0, SeqCst);
            range.faulted.store(false, SeqCst);
            range.start.store(0, SeqCst);
        }
    }
}

/// Installs a SIGBUS handler, so that truncating a loaded table costs a reload and not the process.
///
/// The programs call this at start. A library leaves its host's signals alone unless asked.
pub fn survive_truncation() {
    RANGES.get_or_init(Default::default);
    // SAFETY: an all-zero `sigaction` is valid, and the handler is async-signal-safe.
    PREVIOUS.get_or_init(|| unsafe {
        let (mut action, mut previous): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        action.sa_sigaction = on_bus_error as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &action, &mut previous);
        previous
    });
}

extern "C" fn on_bus_error(_: c_int, info: *mut siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t` to an `SA_SIGINFO` handler.
    let address = unsafe { (*info).si_addr() }.addr();
    for range in RANGES.get().into_iter().flatten() {
        let (start, length) = (range.start.load(SeqCst), range.length.load(SeqCst));
        if address.wrapping_sub(start) < length {
            range.faulted.store(true, SeqCst);
            let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            // SAFETY: the range is a table's own mapping, which is only ever read as plain bytes.
            let zeros =
                unsafe { libc::mmap(start as *mut c_void, length, libc::PROT_READ, flags, -1, 0) };
            if zeros != libc::MAP_FAILED {
                return;
            }
        }
    }
    // Not ours: the access is tried again and meets whatever handled it before.
    if let Some(previous) = PREVIOUS.get() {
        // SAFETY: `previous` came from `sigaction` itself.
        unsafe { libc::sigaction(libc::SIGBUS, previous, std::ptr::null_mut()) };
    }
}
