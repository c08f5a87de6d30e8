//! The event loop.

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    io::{self, ErrorKind},
    sync::Arc,
    time::{Duration, Instant},
};

use mio::{Events, Interest, Poll, Token, Waker, net::UnixListener};

use super::{
    Log, MemoryShares, Notifier, SocketLock,
    connection::{Connection, ServeAgain},
    listener::Capacity,
    shares::{CONNECTION_BYTES, OVERFLOW_CONNECTIONS},
    state::{ServerState, stopping},
};
use crate::{
    api::Solver,
    runtime::{Budget, Lease, Purpose},
};

const NOTIFIER: Token = Token(0);
const LISTENER: Token = Token(1);
/// How long a connection that is streaming answers, or a failed `accept`, waits to be served again.
const SOON: Duration = Duration::from_millis(1);
/// After a stop, how long running requests get to finish.
const GRACE: Duration = Duration::from_secs(1);
/// After the [`GRACE`] period, how long clients get to read their last answers.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(500);
/// How long a connection that is past the limit may stay open.
const OVERFLOW_TIMEOUT: Duration = Duration::from_millis(500);
/// The most clients that are accepted before the open connections are served again.
const ACCEPTS_AT_ONCE: usize = 64;

pub(crate) struct Server {
    poll: Poll,
    state: ServerState,
    shares: MemoryShares,
    /// The listening socket, with its lock and its limit on connections, until a stop.
    listener: Option<(UnixListener, Option<SocketLock>, Capacity)>,
    connections: HashMap<Token, Connection>,
    /// The connections past the limit, oldest first, each with the time at which it is closed.
    overflow: VecDeque<(Token, Instant)>,
    /// The tokens to serve in the next pass of the event loop.
    now: BTreeSet<Token>,
    /// The tokens to serve after [`SOON`].
    soon: BTreeSet<Token>,
    /// The token of the newest connection. Tokens are never reused.
    last_token: Token,
    stopped_at: Option<Instant>,
    /// The memory set aside for all the connections, apart from their buffers.
    _connections_lease: Lease,
}

impl Server {
    /// A server on which no request may take longer than `timeout`.
    pub fn new(
        solver: Arc<Solver>,
        shares: MemoryShares,
        timeout: Duration,
        log: Log,
    ) -> io::Result<Server> {
        solver.budget().reserve(shares.reserve);
        let bytes = (shares.connections + OVERFLOW_CONNECTIONS) * CONNECTION_BYTES;
        let lease =
            solver.budget().lease(Purpose::Fixed, bytes).map_err(|_| ErrorKind::OutOfMemory)?;
        let poll = Poll::new()?;
        let state = ServerState {
            solver,
            notifier: Arc::new(Notifier::new(Waker::new(poll.registry(), NOTIFIER)?)),
            log,
            buffers: Budget::new(shares.buffers),
            connections: 0,
            watchers: 0,
            timeout,
            began: Instant::now(),
        };
        Ok(Server {
            poll,
            state,
            shares,
            listener: None,
            connections: HashMap::new(),
            overflow: VecDeque::new(),
            now: BTreeSet::new(),
            soon: BTreeSet::new(),
            last_token: LISTENER,
            stopped_at: None,
            _connections_lease: lease,
        })
    }

    pub fn notifier(&self) -> Arc<Notifier> {
        self.state.notifier.clone()
    }

    /// Serves the clients of `socket` until a stop has been asked for and carried out. `lock` is
    /// released as soon as the stop begins.
    pub fn run(mut self, mut socket: UnixListener, lock: Option<SocketLock>) -> io::Result<()> {
        self.poll.registry().register(&mut socket, LISTENER, Interest::READABLE)?;
        self.listener = Some((socket, lock, Capacity::new(self.shares)));
        let mut events = Events::with_capacity(256);
        let mut last_soon = Instant::now();
        while self.keep_running() {
            let timeout = match self.overflow.front() {
                _ if !self.now.is_empty() => Some(Duration::ZERO),
                _ if !self.soon.is_empty() || self.stopped_at.is_some() => Some(SOON),
                oldest => {
                    oldest.map(|(_, deadline)| deadline.saturating_duration_since(Instant::now()))
                }
            };
            match self.poll.poll(&mut events, timeout) {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                result => result?,
            }
            for event in &events {
                self.now.insert(event.token());
                if let Some(connection) = self.connections.get_mut(&event.token()) {
                    connection.readable |= event.is_readable();
                    // A client that has only stopped writing still gets its answers. A closed write
                    // side means that the client has gone altogether.
                    if event.is_write_closed() {
                        connection.serve(&mut self.state);
                        self.close(event.token());
                    }
                }
            }
            self.now.extend(std::iter::from_fn(|| self.state.notifier.answered.pop()));
            if last_soon.elapsed() >= SOON {
                self.now.append(&mut self.soon);
                last_soon = Instant::now();
            }
            for token in std::mem::take(&mut self.now) {
                self.serve(token);
            }
            while self.overflow.front().is_some_and(|&(_, deadline)| deadline <= Instant::now()) {
                self.close_oldest_overflow();
            }
        }
        Ok(())
    }

    fn serve(&mut self, token: Token) {
        let next = match (token, self.connections.get_mut(&token)) {
            (NOTIFIER, _) => return self.broadcast(&self.state.notifier.take_broadcasts()),
            (LISTENER, _) => self.accept(),
            (_, Some(connection)) => connection.serve(&mut self.state),
            (_, None) => ServeAgain::OnEvent,
        };
        match next {
            ServeAgain::Now => drop(self.now.insert(token)),
            ServeAgain::Soon => drop(self.soon.insert(token)),
            ServeAgain::OnEvent => {}
            ServeAgain::Never => self.close(token),
        }
    }

    fn accept(&mut self) -> ServeAgain {
        for _ in 0..ACCEPTS_AT_ONCE {
            let Some((socket, _, capacity)) = &self.listener else { return ServeAgain::OnEvent };
            let mut stream = match socket.accept() {
                Ok((stream, _)) => stream,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return ServeAgain::OnEvent,
                Err(_) => return ServeAgain::Soon,
            };
            let is_overflow = self.connections.len() - self.overflow.len() >= capacity.most;
            let refusal = is_overflow.then(|| capacity.why.clone());
            self.last_token.0 += 1;
            self.state.notifier.totals.lock().connections += 1;
            let token = self.last_token;
            let interest = Interest::READABLE | Interest::WRITABLE;
            if self.poll.registry().register(&mut stream, token, interest).is_err() {
                continue;
            }
            self.connections.insert(token, Connection::new(stream, token, refusal, &self.state));
            self.state.connections += 1;
            self.now.insert(token);
            self.overflow.extend(is_overflow.then(|| (token, Instant::now() + OVERFLOW_TIMEOUT)));
            if self.overflow.len() == OVERFLOW_CONNECTIONS {
                self.close_oldest_overflow();
            }
        }
        ServeAgain::Now
    }

    /// Closes the oldest connection past the limit, after answering what it has asked so far.
    fn close_oldest_overflow(&mut self) {
        let Some((token, _)) = self.overflow.pop_front() else { return };
        if let Some(connection) = self.connections.get_mut(&token) {
            connection.serve(&mut self.state);
            connection.refuse(&self.state);
            connection.serve(&mut self.state);
        }
        self.close(token);
    }

    /// Passes `lines` to every watcher, and drops the watchers that have fallen too far behind.
    fn broadcast(&mut self, lines: &[u8]) {
        if lines.is_empty() || self.state.watchers == 0 {
            return;
        }
        let mut behind = Vec::new();
        for (&token, watcher) in self.connections.iter_mut().filter(|(_, it)| it.is_watching()) {
            if watcher.pass_on(lines) {
                self.now.insert(token);
            } else {
                behind.push(token);
            }
        }
        for token in behind {
            self.state.log.line("dropped a watcher that could not keep up");
            self.close(token);
        }
    }

    /// Closes a connection, which cancels its searches.
    fn close(&mut self, token: Token) {
        let Some(connection) = self.connections.remove(&token) else { return };
        self.overflow.retain(|&(other, _)| other != token);
        self.state.watchers -= usize::from(connection.is_watching());
        self.state.connections -= 1;
        drop(connection);
        // The allocator keeps memory that other threads have freed until it is told to collect.
        #[cfg(target_os = "linux")]
        if self.connections.is_empty() {
            mimalloc::collect(true);
        }
    }

    /// Moves a requested stop on through its stages: stop listening, give up on unfinished
    /// requests, and let clients read. Returns whether the event loop should go on.
    fn keep_running(&mut self) -> bool {
        if self.stopped_at.is_none() && self.state.notifier.is_stopping() {
            self.state.log.line("stopping");
            self.accept();
            (self.listener, self.stopped_at) = (None, Some(Instant::now()));
            self.connections.values_mut().for_each(|connection| connection.readable = true);
            self.now.extend(self.connections.keys());
        }
        let Some(waited) = self.stopped_at.map(|at| at.elapsed()) else { return true };
        let usage = self.state.solver.usage();
        let is_idle = usage.running + usage.waiting == 0 && waited > 20 * SOON;
        if !self.state.notifier.grace_is_over() && (waited > GRACE || is_idle) {
            self.state.notifier.end_grace();
            let mut lines = self.state.notifier.take_broadcasts();
            stopping().write_line(&mut lines);
            self.broadcast(&lines);
            self.now.extend(self.connections.keys());
        }
        !self.state.notifier.grace_is_over()
            || !self.connections.is_empty() && waited < GRACE + FLUSH_TIMEOUT
    }
}
