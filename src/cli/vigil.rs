//! Waiting for a search that takes a while, in such a way that Ctrl-C asks it for what it knows.
//!
//! At any other time Ctrl-C ends the program as usual.

use std::{
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};

use signal_hook::{consts::SIGINT, flag};

use crate::api::{Progress, Ticket};

/// How often a wait looks up, to show progress and to notice Ctrl-C.
pub(super) const GLANCE: Duration = Duration::from_millis(50);

struct Flags {
    is_fatal: Arc<AtomicBool>,
    is_pressed: Arc<AtomicBool>,
}

static CTRL_C: LazyLock<Flags> = LazyLock::new(|| {
    let (is_fatal, is_pressed) = (Arc::new(AtomicBool::new(true)), Arc::<AtomicBool>::default());
    // If that fails, Ctrl-C is simply fatal.
    let _ = flag::register_conditional_default(SIGINT, is_fatal.clone())
        .and_then(|_| flag::register(SIGINT, is_pressed.clone()));
    Flags { is_fatal, is_pressed }
});

/// Waits until a ticket is ready or Ctrl-C is pressed, and returns whether it was.
pub(super) fn attend<T>(ticket: &Ticket<T>, mut show: impl FnMut(Progress)) -> bool {
    if ticket.wait_for(GLANCE) {
        return false;
    }
    CTRL_C.is_fatal.store(false, SeqCst);
    while !ticket.wait_for(GLANCE) && !CTRL_C.is_pressed.load(SeqCst) {
        show(ticket.progress());
    }
    CTRL_C.is_fatal.store(true, SeqCst);
    CTRL_C.is_pressed.load(SeqCst)
}
