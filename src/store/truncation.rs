//! Surviving a table that is truncated while it is mapped, as `cp new old` does.
//!
//! Reading past the end of a mapped file raises SIGBUS. The handler maps zeros over the whole table
//! and records the fault, so the search goes on harmlessly until its answer is thrown away. Any
//! other SIGBUS goes to the previous handler.
#![allow(unsafe_code)]

use std::{
    ptr::null_mut,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
};

use libc::{SIGBUS, c_int, c_void, siginfo_t};
use once_cell::race::OnceBox;

/// The unit in bytes of a watched range's start and length. Every page size is a multiple of it.
const UNIT: usize = 4096;
const LENGTH_BITS: u32 = 27;

/// A mapping's address range, in a list that only grows so that the handler can read it lock-free.
struct WatchedRange {
    /// The start above the length, in one word so that they are read together. 0 marks a free node.
    span: AtomicU64,
    faulted: AtomicBool,
    next: OnceBox<WatchedRange>,
}

static FIRST: WatchedRange = WatchedRange::vacant();
static PREVIOUS: OnceBox<libc::sigaction> = OnceBox::new();

impl WatchedRange {
    const fn vacant() -> WatchedRange {
        Self { span: AtomicU64::new(0), faulted: AtomicBool::new(false), next: OnceBox::new() }
    }
}

/// A guard that keeps a mapping registered with the SIGBUS handler.
pub(super) struct MappingGuard(&'static WatchedRange);

impl MappingGuard {
    /// Registers `map`. Returns `None` if it is 512 GiB or more, which no table is.
    pub fn new(map: &[u8]) -> Option<MappingGuard> {
        let start = (map.as_ptr().addr() / UNIT) as u64;
        let length = map.len().div_ceil(UNIT) as u64;
        let span =
            start.checked_mul(1 << LENGTH_BITS).filter(|_| length < 1 << LENGTH_BITS)? | length;
        let mut range = &FIRST;
        while range.span.compare_exchange(0, span, SeqCst, SeqCst).is_err() {
            range = range.next.get_or_init(|| Box::new(WatchedRange::vacant()));
        }
        Some(MappingGuard(range))
    }

    pub fn has_faulted(&self) -> bool {
        self.0.faulted.load(SeqCst)
    }
}

impl Drop for MappingGuard {
    fn drop(&mut self) {
        self.0.faulted.store(false, SeqCst);
        self.0.span.store(0, SeqCst);
    }
}

/// Installs a SIGBUS handler, so that truncating a loaded table causes a reload instead of a crash.
///
/// The programs and the Python package call this. The library never touches signals unasked.
pub fn survive_truncation() {
    // SAFETY: an all-zero `sigaction` is valid, and with no new action the call only reads.
    let previous = unsafe {
        let mut previous = std::mem::zeroed();
        libc::sigaction(SIGBUS, std::ptr::null(), &mut previous);
        previous
    };
    if PREVIOUS.set(Box::new(previous)).is_ok() {
        install();
    }
}

fn install() {
    // SAFETY: an all-zero `sigaction` is valid, and the handler is async-signal-safe.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = on_bus_error as *const () as usize;
        // With `SA_NODEFER`, an earlier handler that raises the signal again ends the process at
        // once, as Python's `faulthandler` intends.
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART | libc::SA_NODEFER;
        libc::sigaction(SIGBUS, &action, null_mut());
    }
}

extern "C" fn on_bus_error(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `siginfo_t` to an `SA_SIGINFO` handler.
    let code = unsafe { (*info).si_code };
    // A signal sent by a process has no address, and a code of at most 0 (0x10001 up on macOS).
    let is_fault = (1..0x10000).contains(&code);
    // SAFETY: the kernel passes a valid `siginfo_t`, and a fault's has an address.
    if is_fault && zero_table_at(unsafe { (*info).si_addr() }.addr()) {
        return;
    }
    let Some(previous) = PREVIOUS.get() else { return };
    // SAFETY: `previous` came from `sigaction` itself, and its flags give its handler's type.
    unsafe {
        match previous.sa_sigaction {
            libc::SIG_IGN if !is_fault => {}
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::signal(SIGBUS, libc::SIG_DFL);
                libc::raise(SIGBUS);
                return;
            }
            handler if previous.sa_flags & libc::SA_SIGINFO != 0 => {
                type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
                std::mem::transmute::<usize, Handler>(handler)(signal, info, context);
            }
            handler => std::mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
    }
    // Rust's own handler restores the default action, so that a fault is fatal when it recurs. A
    // signal sent by a process does not recur, so this handler must be installed again.
    if !is_fault {
        install();
    }
}

/// Maps zeros over the table that contains `address`, and returns whether that succeeded.
fn zero_table_at(address: usize) -> bool {
    let mut ranges = std::iter::successors(Some(&FIRST), |range| range.next.get());
    ranges.any(|range| {
        let span = range.span.load(SeqCst);
        let [start, length] =
            [span >> LENGTH_BITS, span % (1 << LENGTH_BITS)].map(|units| units as usize * UNIT);
        address.wrapping_sub(start) < length && {
            range.faulted.store(true, SeqCst);
            let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            let place = null_mut::<c_void>().wrapping_byte_add(start);
            // SAFETY: the range is a table's own mapping, which is only ever read as plain bytes.
            // The thread that faulted holds the table, so it is still mapped.
            unsafe { libc::mmap(place, length, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_truncated_mappings_read_as_zeros_even_after_a_foreign_signal() {
        survive_truncation();
        let file = tempfile::tempfile().unwrap();
        std::io::Write::write_all(&mut &file, &[7; 3 * UNIT]).unwrap();
        // SAFETY: the file is this test's own, and truncating it is what is being tested.
        let maps: Vec<_> = (0..40).map(|_| unsafe { memmap2::Mmap::map(&file) }.unwrap()).collect();
        let watched: Vec<_> = maps.iter().map(|map| MappingGuard::new(map).unwrap()).collect();
        for _ in 0..2 {
            // SAFETY: the signal is handled.
            assert_eq!(unsafe { libc::raise(SIGBUS) }, 0);
        }
        file.set_len(0).unwrap();
        for (map, watched) in maps.iter().zip(&watched) {
            assert!(!watched.has_faulted());
            // SAFETY: the byte is inside the mapping.
            assert_eq!(unsafe { map.as_ptr().add(UNIT).read_volatile() }, 0);
            assert!(watched.has_faulted());
        }
    }
}
