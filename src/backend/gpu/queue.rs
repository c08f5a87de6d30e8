//! The GPU's queue of iterations, and the threads that drive them.
//!
//! The driver's calls block, so no task makes them. Each of a few threads takes the oldest request
//! and runs it to its end. Their submissions alternate on the GPU, so their iterations share it evenly.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Weak,
        atomic::{AtomicU32, Ordering::SeqCst},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crossbeam::channel::{Sender, unbounded};

use super::{
    PairNode,
    connection::{Connection, NodeRoom},
    steps::{Outcome, Steps},
};
use crate::{
    backend::{Counts, GpuError},
    heuristic::PartitionPair,
    pdb::Automaton,
    runtime::{OnDrop, Reason, Signal, TaskContext, sync::Mutex},
};

/// How many iterations run on the GPU at once. Each has a stack and two partitions' tables there.
pub(super) const AT_ONCE: usize = 3;

/// A solver's GPU.
pub(crate) struct Gpu {
    name: String,
    /// The queue. It is `None` only while the threads are being stopped.
    requests: Option<Sender<Weak<Request>>>,
    threads: Vec<JoinHandle<()>>,
    #[cfg(test)]
    pub(super) shared: Arc<SharedGpu>,
}

/// What the GPU's threads share.
pub(super) struct SharedGpu {
    /// The connection to the driver. After a failure, the next request opens another.
    pub connection: Mutex<Arc<Connection>>,
    room: Option<NodeRoom>,
    /// How many threads are running a request.
    busy: AtomicU32,
}

/// Two iterations from one root, which the GPU is asked to run. Dropping the request cancels them.
pub(super) struct Request {
    heuristic: Arc<PartitionPair>,
    automaton: Arc<Automaton>,
    pub root: PairNode,
    bounds: [u8; 2],
    queued_at: Instant,
    /// `None` until a thread has taken the request.
    progress: Mutex<Option<RequestProgress>>,
    outcomes: Mutex<Option<Result<[Outcome; 2], GpuError>>>,
    /// Notified when `progress` or `outcomes` changes.
    changed: Signal,
}

#[derive(Clone, Copy, Default)]
pub(super) struct RequestProgress {
    /// The nodes so far of the iteration that is running.
    pub counts: Counts,
    /// The time that the GPU has given to other requests since this one was queued.
    pub waited: Duration,
}

impl Gpu {
    /// Opens the best GPU, or the one that `WGPU_ADAPTER_NAME` names. Tests give a small `room`.
    pub(in crate::backend) fn open(room: Option<NodeRoom>) -> Result<Gpu, GpuError> {
        let connection = without_panics(|| Connection::open(room))?;
        let name = connection.name.clone();
        let connection = Mutex::new(Arc::new(connection));
        let shared = Arc::new(SharedGpu { connection, room, busy: AtomicU32::new(0) });
        let (requests, queued) = unbounded();
        let start_thread = |_| {
            let (shared, queued) = (shared.clone(), queued.clone());
            let serve = move || queued.iter().for_each(|request| shared.serve(&request));
            thread::Builder::new().name("gpu".into()).spawn(serve)
        };
        let threads = (0..AT_ONCE).map(start_thread).collect::<Result<_, _>>();
        Ok(Gpu {
            name,
            requests: Some(requests),
            threads: threads.map_err(GpuError::failed)?,
            #[cfg(test)]
            shared,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Queues an iteration from `root` for each of `bounds`.
    pub(super) fn queue(
        &self,
        heuristic: Arc<PartitionPair>,
        automaton: Arc<Automaton>,
        root: PairNode,
        bounds: [u8; 2],
    ) -> Arc<Request> {
        let request = Arc::new(Request {
            heuristic,
            automaton,
            root,
            bounds,
            queued_at: Instant::now(),
            progress: Mutex::default(),
            outcomes: Mutex::default(),
            changed: Signal::default(),
        });
        // The threads hold the other end for as long as this one exists, so sending cannot fail.
        self.requests.iter().for_each(|queue| drop(queue.send(Arc::downgrade(&request))));
        request
    }
}

/// Waits for the threads, since a driver may crash if the process exits while one is inside it.
impl Drop for Gpu {
    fn drop(&mut self) {
        self.requests = None;
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl SharedGpu {
    /// Runs `request`, and gives it the result unless it has been cancelled.
    fn serve(&self, request: &Weak<Request>) {
        self.busy.fetch_add(1, SeqCst);
        let outcomes = without_panics(|| self.run(request)).transpose();
        self.busy.fetch_sub(1, SeqCst);
        if let Some(request) = request.upgrade() {
            *request.outcomes.lock() = outcomes;
            request.changed.notify();
        }
    }

    /// The outcomes of `request`, or `None` as soon as it is cancelled.
    fn run(&self, request: &Weak<Request>) -> Result<Option<[Outcome; 2]>, GpuError> {
        // The request keeps its tables in memory, so this thread holds it only while it uploads them.
        let Some(held) = request.upgrade() else { return Ok(None) };
        let (mut waited, mut last_report) = (held.queued_at.elapsed(), Instant::now());
        let mut report = |counts| {
            let busy = self.busy.load(SeqCst);
            waited += last_report.elapsed() / busy * (busy - 1);
            last_report = Instant::now();
            let Some(request) = request.upgrade() else { return false };
            *request.progress.lock() = Some(RequestProgress { counts, waited });
            request.changed.notify();
            true
        };
        report(Counts::default());

        let connection = self.working_connection()?;
        let steps = Steps::new(&connection, &held.heuristic, &held.automaton)?;
        let (root, [lower, higher]) = (held.root, held.bounds);
        drop(held);
        let Some(first) = steps.run(root, lower, &mut report)? else { return Ok(None) };
        Ok(steps.run(root, higher, &mut report)?.map(|second| [first, second]))
    }

    fn working_connection(&self) -> Result<Arc<Connection>, GpuError> {
        let mut connection = self.connection.lock();
        if connection.check().is_err() {
            connection.free_memory();
            *connection = Arc::new(Connection::open(self.room)?);
        }
        Ok(connection.clone())
    }
}

impl Request {
    pub fn has_begun(&self) -> bool {
        self.progress.lock().is_some()
    }

    pub fn progress(&self) -> RequestProgress {
        self.progress.lock().unwrap_or_default()
    }

    /// Waits for the outcome of each bound. Meanwhile the task's progress includes the GPU's nodes.
    pub async fn outcomes(
        &self,
        context: &TaskContext,
    ) -> Result<Result<[Outcome; 2], GpuError>, Reason> {
        loop {
            let seen = self.changed.changes();
            if let Some(outcomes) = self.outcomes.lock().take() {
                return Ok(outcomes);
            }
            let shown = self.progress().counts.generated;
            context.report(|progress| progress.generated += shown);
            let _hide = OnDrop(|| context.report(|progress| progress.generated -= shown));
            context.wait(&self.changed, seen, None).await?;
        }
    }
}

/// The result of `work`, with an error in place of a panic. wgpu panics in some calls to a lost device.
fn without_panics<T>(work: impl FnOnce() -> Result<T, GpuError>) -> Result<T, GpuError> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(GpuError::failed("a call to its driver broke off")))
}
