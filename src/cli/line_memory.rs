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

/// The copies of a line that exist while it is parsed: the text, the moves cut out of the text, and
/// the moves with their characters normalised.
const COPIES: usize = 3;
/// Memory for a line that is still arriving is leased in steps of this many bytes, because each
/// lease waits for a solver thread.
const LEASE_STEP: usize = 1 << 20;

/// The memory leased for the line that is being read. The default value leases nothing and has no
/// limit, for a command whose searches run in the daemon.
#[derive(Default)]
pub(super) struct LineMemory {
    session: Option<Session>,
    /// The length of the longest line that could be parsed while the solver is idle.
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
        self.take(length, length.next_multiple_of(LEASE_STEP))
    }

    /// Waits for the memory to parse a whole line of `length` bytes.
    pub fn parse(&mut self, length: usize) -> Result<(), InputError> {
        self.take(length, COPIES * length)
    }

    /// How many bytes of a text are worth reading: `most`, or fewer if there could never be enough
    /// memory to parse that many.
    pub fn worth_reading(&self, most: usize) -> usize {
        if self.session.is_some() { most.min(self.longest.max(LONG_TEXT_BYTES)) } else { most }
    }

    pub fn release(&mut self) {
        self.leases.clear();
    }

    /// Raises the leased memory to `bytes`, for a line of `length` bytes. A short line needs no
    /// lease.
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
