//! Ctrl-C and SIGTERM, which stop a running search so that its result so far can be printed.
//!
//! When no search is being waited for, a signal ends the program as usual. So does a second signal.

use std::{
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};

/// A second signal within this time counts as part of the first, because the `timeout` command
/// signals both a process and its group.
pub(super) const DUPLICATE_SIGNAL_TIME: Duration = Duration::from_millis(200);

#[derive(Default)]
struct SignalFlags {
    is_fatal: Arc<AtomicBool>,
    has_come: Arc<AtomicBool>,
}

static SIGNALS: LazyLock<SignalFlags> = LazyLock::new(|| {
    let flags = SignalFlags::default();
    for signal in [SIGINT, SIGTERM] {
        // If the handlers cannot be registered, the signal simply ends the program.
        let _ = flag::register(signal, flags.has_come.clone())
            .and_then(|_| flag::register_conditional_default(signal, flags.is_fatal.clone()));
    }
    flags
});

/// Runs `work`, during which a signal does not end the program. Returns the result, and whether a
/// signal has come. `work` should poll [`has_come`].
pub(super) fn catch<T>(work: impl FnOnce() -> T) -> (T, bool) {
    SIGNALS.is_fatal.store(false, SeqCst);
    let result = work();
    // A signal that comes after this line is fatal, and one that came before it is seen below.
    SIGNALS.is_fatal.store(!has_come(), SeqCst);
    let has_come = has_come();
    if has_come {
        let _ = thread::Builder::new().spawn(|| {
            thread::sleep(DUPLICATE_SIGNAL_TIME);
            SIGNALS.is_fatal.store(true, SeqCst);
        });
    }
    (result, has_come)
}

pub(super) fn has_come() -> bool {
    SIGNALS.has_come.load(SeqCst)
}
