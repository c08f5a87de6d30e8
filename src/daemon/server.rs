//! The event loop.

use std::{
    collections::{BTreeSet, HashMap},
    io::{self, ErrorKind},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, atomic::Ordering::SeqCst},
    time::{Duration, Instant},
};

use mio::{Events, Interest, Poll, Token, Waker, net::UnixListener};

use super::{
    Bell, Claim, Log, Report,
    connection::{CONNECTION_BYTES, Connection, Next, stopping},
    listener::{Arrival, Listener},
    status::{Memory, Queue, Tables, Totals},
};
use crate::{
    api::{Defaults, Message, Solver, Status, Tag},
    puzzle::Shape,
    text::InputError,
};

const BELL: Token = Token(0);
const LISTENER: Token = Token(1);
const SOON: Duration = Duration::from_millis(1);
/// After a stop, how long running requests get to finish, and then clients to read.
const GRACE: Duration = Duration::from_secs(1);
const LAST_WORDS: Duration = Duration::from_millis(500);
/// Clients let in, or answers passed to watchers, before the others get attention again.
const ROUND: usize = 64;

/// What connections share.
pub(super) struct Context {
    pub solver: Arc<Solver>,
    pub bell: Arc<Bell>,
    pub totals: Totals,
    pub watchers: usize,
    connections: usize,
    timeout: Duration,
    began: Instant,
    log: Log,
}

pub(crate) struct Server {
    poll: Poll,
    context: Context,
    listener: Option<Listener>,
    connections: HashMap<Token, Connection>,
    /// What needs attention at once, and what after [`SOON`].
    now: BTreeSet<Token>,
    soon: BTreeSet<Token>,
    stopped_at: Option<Instant>,
}

impl Server {
    /// The memory that a daemon needs beyond its solver's and the tables': room for a few
    /// connections, and for building another shape's tables.
    pub const LEAST_BYTES: u64 = (8 * CONNECTION_BYTES + (24 << 20)) as u64;

    /// A server on which no request may take longer than `timeout`.
    pub fn new(solver: Arc<Solver>, timeout: Duration, log: Log) -> io::Result<Server> {
        let poll = Poll::new()?;
        let bell = Arc::new(Bell::new(Waker::new(poll.registry(), BELL)?));
        let context = Context {
            solver,
            bell,
            totals: Totals::default(),
            watchers: 0,
            connections: 0,
            timeout,
            began: Instant::now(),
            log,
        };
        let (now, soon) = Default::default();
        Ok(Server {
            poll,
            context,
            listener: None,
            connections: HashMap::new(),
            now,
            soon,
            stopped_at: None,
        })
    }

    pub fn bell(&self) -> Arc<Bell> {
        self.context.bell.clone()
    }

    /// Serves until the bell says to stop.
    pub fn run(mut self, mut socket: UnixListener, claim: Option<Claim>) -> io::Result<()> {
        self.poll.registry().register(&mut socket, LISTENER, Interest::READABLE)?;
        self.listener = Some(Listener::new(socket, claim));
        let mut events = Events::with_capacity(256);
        let mut last_soon = Instant::now();
        while self.goes_on() {
            let timeout = match () {
                () if !self.now.is_empty() => Some(Duration::ZERO),
                () => (!self.soon.is_empty() || self.stopped_at.is_some()).then_some(SOON),
            };
            match self.poll.poll(&mut events, timeout) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                result => result?,
            }
            for event in &events {
                self.now.insert(event.token());
                if let Some(connection) = self.connections.get_mut(&event.token()) {
                    connection.readable |= event.is_readable();
                    // A client that has only stopped writing still gets its answers. This one has gone.
                    if event.is_write_closed() {
                        connection.attend(&mut self.context);
                        self.close(event.token());
                    }
                }
            }
            self.now.extend(std::iter::from_fn(|| self.context.bell.answered.pop()));
            if last_soon.elapsed() >= SOON {
                self.now.append(&mut self.soon);
                last_soon = Instant::now();
            }
            for token in std::mem::take(&mut self.now) {
                self.attend(token);
            }
        }
        Ok(())
    }

    fn attend(&mut self, token: Token) {
        let next = match (token, self.connections.get_mut(&token)) {
            (BELL, _) => self.broadcast(),
            (LISTENER, _) => self.accept(),
            (_, Some(connection)) => connection.attend(&mut self.context),
            (_, None) => Next::OnEvent,
        };
        match next {
            Next::Now => drop(self.now.insert(token)),
            Next::Soon => drop(self.soon.insert(token)),
            Next::OnEvent => {}
            Next::Never => self.close(token),
        }
    }

    fn accept(&mut self) -> Next {
        let Server { listener: Some(listener), context, .. } = self else { return Next::OnEvent };
        for _ in 0..ROUND {
            match listener.accept(self.connections.len(), context.solver.budget(), &context.log) {
                Arrival::Client(mut stream, lease) => {
                    context.totals.connections += 1;
                    let token = Token(LISTENER.0 + context.totals.connections as usize);
                    if self
                        .poll
                        .registry()
                        .register(&mut stream, token, Interest::READABLE | Interest::WRITABLE)
                        .is_ok()
                    {
                        self.connections
                            .insert(token, Connection::new(stream, token, lease, context));
                        context.connections += 1;
                        self.now.insert(token);
                    }
                }
                Arrival::Refused => {}
                Arrival::Later => return Next::Soon,
                Arrival::Nobody => return Next::OnEvent,
            }
        }
        Next::Now
    }

    fn broadcast(&mut self) -> Next {
        let (bell, mut lines) = (self.bell(), Vec::new());
        for answer in bell.broadcasts.1.try_iter().take(ROUND) {
            self.context.totals.count(&answer);
            if self.context.watchers > 0 {
                answer.write_line(&mut lines);
            }
            if answer.lease.is_some() {
                break;
            }
        }
        self.tell_watchers(&lines);
        if bell.broadcasts.1.is_empty() { Next::OnEvent } else { Next::Now }
    }

    fn tell_watchers(&mut self, lines: &[u8]) {
        if lines.is_empty() {
            return;
        }
        let watchers =
            self.connections.iter_mut().filter(|(_, connection)| connection.is_watching());
        for (token, kept_up) in
            watchers.map(|(&token, watcher)| (token, watcher.pass_on(lines))).collect::<Vec<_>>()
        {
            if kept_up {
                self.now.insert(token);
            } else {
                self.context.log.line("dropped a watcher that could not keep up");
                self.close(token);
            }
        }
    }

    /// Closes a connection, which cancels its searches.
    fn close(&mut self, token: Token) {
        let Some(connection) = self.connections.remove(&token) else { return };
        self.context.watchers -= usize::from(connection.is_watching());
        self.context.connections -= 1;
        if self.connections.is_empty() {
            drop(connection);
            // The allocator keeps what other threads have freed until it is asked.
            mimalloc::collect(true);
        }
    }

    /// Takes a stop through its stages, and returns whether there is more to do.
    fn goes_on(&mut self) -> bool {
        if self.stopped_at.is_none() && self.context.bell.is_stopping() {
            self.context.log.line("stopping");
            self.accept();
            (self.listener, self.stopped_at) = (None, Some(Instant::now()));
            self.connections.values_mut().for_each(|connection| connection.readable = true);
            self.now.extend(self.connections.keys());
        }
        let Some(waited) = self.stopped_at.map(|at| at.elapsed()) else { return true };
        let usage = self.context.solver.usage();
        let is_idle = usage.running + usage.waiting == 0 && waited > 20 * SOON;
        if !self.context.bell.grace_is_over() && (waited > GRACE || is_idle) {
            self.broadcast();
            self.context.bell.grace_ended.store(true, SeqCst);
            let mut farewell = Vec::new();
            stopping().write_line(&mut farewell);
            self.tell_watchers(&farewell);
            self.now.extend(self.connections.keys());
        }
        !self.context.bell.grace_is_over()
            || !self.connections.is_empty() && waited < GRACE + LAST_WORDS
    }
}

impl Context {
    /// Reads a request, and holds it to the daemon's time limit.
    pub fn read(&self, line: &str) -> Message {
        let failed = |_| {
            Message::Mistake(
                Tag::default(),
                InputError::new("internal", "this line could not be read"),
            )
        };
        match catch_unwind(AssertUnwindSafe(|| Defaults::default().read_line(line)))
            .unwrap_or_else(failed)
        {
            Message::Request(request) => Message::Request(request.within(self.timeout)),
            other => other,
        }
    }

    /// Appends the answer to `status`.
    pub fn report(&self, tag: Tag, output: &mut Vec<u8>) {
        let usage = self.solver.usage();
        let shapes =
            [Shape::FIFTEEN].iter().chain(&usage.small_tables).map(Shape::to_string).collect();
        let report = Report {
            id: tag.id,
            status: Status::Ok,
            version: env!("CARGO_PKG_VERSION").into(),
            pid: std::process::id(),
            uptime: self.began.elapsed().as_millis() as f64 / 1e3,
            kernel: usage.kernel.to_string(),
            threads: usage.threads,
            tables: Tables { folder: self.solver.store().folder().display().to_string(), shapes },
            memory: Memory { limit: usage.memory_limit, charged: usage.memory_charged },
            connections: self.connections,
            watchers: self.watchers,
            queue: Queue { running: usage.running, waiting: usage.waiting },
            totals: self.totals,
        };
        serde_json::to_writer(&mut *output, &report).expect("plain data can be written to memory");
        output.push(b'\n');
    }
}
