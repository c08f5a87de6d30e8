//! Memory for reading a long line, which comes out of the solver's `--memory`.
//!
//! A line that is still arriving holds only its own length, so that it leaves room for the searches
//! that it may have to wait for.

use crate::{
    api::{Options, Remedy, Session, Solver},
    runtime::{Lease, Purpose},
    solver::Job,
    text::{ErrorCode, InputError, LONG_TEXT_BYTES},
};

/// How many times its length a whole line takes while it is parsed: as text, as the moves that are
/// cut out of that, and as those with their characters normalised.
const COPIES: usize = 3;
/// A line that is arriving gets its memory so many bytes at a time. Each time it waits for a thread.
const STEP: usize = 1 << 20;

/// The memory of the line that is being read. A default `LineMemory` has no ceiling to keep to, for a
/// command whose searches run in the daemon.
#[derive(Default)]
pub(super) struct LineMemory {
    session: Option<Session>,
    /// The longest line that could be parsed if nothing else were going on.
    longest: usize,
    leases: Vec<Lease>,
}

impl LineMemory {
    pub fn of(solver: &Solver) -> LineMemory {
        let longest = solver.budget().most_for(Purpose::Client) / COPIES;
        LineMemory { session: Some(solver.session()), longest, leases: Vec::new() }
    }

    /// Waits for the memory to hold the first `length` bytes of a line.
    pub fn hold(&mut self, length: usize) -> Result<(), InputError> {
        self.take(length, length.next_multiple_of(STEP))
    }

    /// Waits for the memory to parse a whole line.
    pub fn parse(&mut self, length: usize) -> Result<(), InputError> {
        self.take(length, COPIES * length)
    }

    /// The most bytes that are worth reading of a text that may have `most`.
    pub fn worth_reading(&self, most: usize) -> usize {
        if self.session.is_some() { most.min(self.longest.max(LONG_TEXT_BYTES)) } else { most }
    }

    pub fn release(&mut self) {
        self.leases.clear();
    }

    /// Raises what is held to `bytes`, for a line of this `length`. A short line needs nothing.
    fn take(&mut self, length: usize, bytes: usize) -> Result<(), InputError> {
        let Some(session) = self.session.as_ref().filter(|_| length > LONG_TEXT_BYTES) else {
            return Ok(());
        };
        let refusal = || {
            ErrorCode::LineTooLong
                .error("there is not enough memory to read this line")
                .with(Remedy::Memory(None))
        };
        let more = bytes.saturating_sub(self.leases.iter().map(Lease::bytes).sum());
        if length > self.longest {
            return Err(refusal());
        } else if more > 0 {
            let wait = move |job: Job| async move {
                Ok(job.budget().wait_for_lease(&job.context, Purpose::Client, more).await?)
            };
            let lease = session.spawn(Options::default(), wait).wait();
            self.leases.push(lease.map_err(|_| refusal())?);
        }
        Ok(())
    }
}
