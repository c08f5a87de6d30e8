//! Waiting without the interpreter's lock, and coming back for Ctrl-C and to show progress.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

use pyo3::{call::PyCallArgs, prelude::*};
use taquin::{Error, api::Ticket, store::Event};

/// The longest time between checks of Python's signals.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// The Python function to call with progress, if the caller gave one.
pub type ProgressCallback<'py> = Option<Bound<'py, PyAny>>;

/// The table build that a solver is busy with, if any: what it is doing, and what share is done.
#[derive(Clone, Default)]
pub struct CurrentBuild(Arc<Mutex<Option<(String, f64)>>>);

/// What one call does between its waits.
pub struct Watcher<'py> {
    py: Python<'py>,
    progress: ProgressCallback<'py>,
    build: CurrentBuild,
    /// The `_progress.BuildBar` that shows the build, while there is one.
    build_bar: Option<Bound<'py, PyAny>>,
}

impl CurrentBuild {
    /// Notes an event of the solver's builds. They come from threads that cannot call Python.
    pub fn note(&self, event: Event) {
        let mut build = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            Event::Waiting(_) => *build = Some(("waiting for another build of tables".into(), 0.0)),
            Event::Building(path, _) => {
                let name = path.file_name().unwrap_or_default().display();
                *build = Some((format!("building {name}"), 0.0));
            }
            Event::Progress(done, total) if let Some((_, share)) = &mut *build => {
                *share = done as f64 / total.max(1) as f64;
            }
            _ => *build = None,
        }
    }

    fn get(&self) -> Option<(String, f64)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl<'py> Watcher<'py> {
    pub fn new(py: Python<'py>, progress: ProgressCallback<'py>, build: CurrentBuild) -> Self {
        Watcher { py, progress, build, build_bar: None }
    }

    /// Calls `work` without the interpreter's lock, giving it a time at which to return, until it
    /// gives a result. Between calls, signals are checked, any table build is shown, and the progress
    /// callback is called with the arguments that `work` gave.
    pub fn run<T: Send, Arguments: PyCallArgs<'py> + Send>(
        &mut self,
        mut work: impl FnMut(Instant) -> (Option<T>, Arguments) + Send,
    ) -> PyResult<T> {
        loop {
            let (result, arguments) = self.py.detach(|| work(Instant::now() + POLL_INTERVAL));
            self.py.check_signals()?;
            self.progress.as_ref().map(|progress| progress.call1(arguments)).transpose()?;
            match result {
                Some(result) => return Ok(result),
                None => self.show_build()?,
            }
        }
    }

    /// Waits for the result of `ticket`. The progress callback gets the lower bound and the best
    /// length so far.
    pub fn result<T: Send>(&mut self, ticket: Ticket<T>) -> PyResult<Result<T, Error>> {
        self.run(|until| {
            let (is_ready, known) = (ticket.wait_for(time_to(until)), ticket.progress());
            (is_ready.then_some(()), (known.lower_bound, known.length))
        })?;
        Ok(ticket.wait())
    }

    fn show_build(&mut self) -> PyResult<()> {
        let Some(build) = self.build.get() else { return self.close_build_bar() };
        let bar = match self.build_bar.take() {
            Some(bar) => bar,
            None => self.py.import("taquin._progress")?.call_method0("BuildBar")?,
        };
        self.build_bar.insert(bar).call_method1("show", build).map(drop)
    }

    fn close_build_bar(&mut self) -> PyResult<()> {
        self.build_bar.take().map_or(Ok(()), |bar| bar.call_method0("close").map(drop))
    }
}

impl Drop for Watcher<'_> {
    fn drop(&mut self) {
        let _ = self.close_build_bar();
    }
}

pub fn time_to(then: Instant) -> Duration {
    then.saturating_duration_since(Instant::now())
}
