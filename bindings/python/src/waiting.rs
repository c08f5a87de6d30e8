//! Waiting without the interpreter's lock, and coming back for Ctrl-C and to show progress.

use std::time::{Duration, Instant};

use pyo3::{call::PyCallArgs, prelude::*};
use taquin::{Error, api::Ticket};

/// The longest time between checks of Python's signals.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The Python function to call with progress, if the caller gave one.
pub type ProgressCallback<'py> = Option<Bound<'py, PyAny>>;

/// Calls `work` without the interpreter's lock, giving it a time at which to return, until it gives
/// a result. Between calls, signals are checked and `progress` is called with the arguments that
/// `work` gave.
pub fn run_interruptibly<'py, T: Send, Arguments: PyCallArgs<'py> + Send>(
    py: Python<'py>,
    progress: &ProgressCallback<'py>,
    mut work: impl FnMut(Instant) -> (Option<T>, Arguments) + Send,
) -> PyResult<T> {
    loop {
        let (result, arguments) = py.detach(|| work(Instant::now() + POLL_INTERVAL));
        py.check_signals()?;
        progress.as_ref().map(|progress| progress.call1(arguments)).transpose()?;
        if let Some(result) = result {
            return Ok(result);
        }
    }
}

/// Waits for the result of `ticket`, calling `progress` with the lower bound and the best length so
/// far.
pub fn result<'py, T: Send>(
    py: Python<'py>,
    progress: &ProgressCallback<'py>,
    ticket: Ticket<T>,
) -> PyResult<Result<T, Error>> {
    run_interruptibly(py, progress, |until| {
        let (is_ready, known) = (ticket.wait_for(time_to(until)), ticket.progress());
        (is_ready.then_some(()), (known.lower_bound, known.length))
    })?;
    Ok(ticket.wait())
}

pub fn time_to(then: Instant) -> Duration {
    then.saturating_duration_since(Instant::now())
}
