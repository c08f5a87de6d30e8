//! The event loop.

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    io::{self, ErrorKind},
    sync::Arc,
    time::{Duration, Instant},
};

use mio::{Events, Interest, Poll, Token, Waker, net::UnixListener};

use super::{
    Bell, Claim, Log, Shares,
    connection::{Connection, Next},
    context::{Context, stopping},
    listener::Capacity,
    shares::{GUESTS, RESTING_BYTES},
};
use crate::{
    api::Solver,
    runtime::{Budget, Lease, Purpose},
};

const BELL: Token = Token(0);
const LISTENER: Token = Token(1);
const SOON: Duration = Duration::from_millis(1);
/// After a stop, how long running requests get to finish, and then clients to read.
const GRACE: Duration = Duration::from_secs(1);
const LAST_WORDS: Duration = Duration::from_millis(500);
/// How long a guest may stay.
const VISIT: Duration = Duration::from_millis(500);
/// Clients let in before the others get attention again.
const ROUND: usize = 64;

pub(crate) struct Server {
    poll: Poll,
    context: Context,
    shares: Shares,
    /// The socket, until a stop.
    listener: Option<(UnixListener, Option<Claim>, Capacity)>,
    connections: HashMap<Token, Connection>,
    /// The connections that are past the limit, oldest first, and when each must leave.
    guests: VecDeque<(Token, Instant)>,
    /// What needs attention at once, and what after [`SOON`].
    now: BTreeSet<Token>,
    soon: BTreeSet<Token>,
    stopped_at: Option<Instant>,
    /// What every connection takes at rest.
    _resting: Lease,
}

impl Server {
    /// A server on which no request may take longer than `timeout`.
    pub fn new(
        solver: Arc<Solver>,
        shares: Shares,
        timeout: Duration,
        log: Log,
    ) -> io::Result<Server> {
        solver.budget().reserve(shares.reserve);
        let _resting =
            solver.budget().lease(Purpose::Fixed, (shares.connections + GUESTS) * RESTING_BYTES);
        let _resting = _resting.map_err(|_| ErrorKind::OutOfMemory)?;
        let poll = Poll::new()?;
        let context = Context {
            solver,
            bell: Arc::new(Bell::new(Waker::new(poll.registry(), BELL)?)),
            log,
            buffers: Budget::new(shares.buffers),
            totals: Default::default(),
            connections: 0,
            watchers: 0,
            timeout,
            began: Instant::now(),
        };
        let (listener, connections, guests, now, soon, stopped_at) = Default::default();
        Ok(Server {
            poll,
            context,
            shares,
            listener,
            connections,
            guests,
            now,
            soon,
            stopped_at,
            _resting,
        })
    }

    pub fn bell(&self) -> Arc<Bell> {
        self.context.bell.clone()
    }

    /// Serves until the bell says to stop.
    pub fn run(mut self, mut socket: UnixListener, claim: Option<Claim>) -> io::Result<()> {
        self.poll.registry().register(&mut socket, LISTENER, Interest::READABLE)?;
        self.listener = Some((socket, claim, Capacity::new(self.shares)));
        let mut events = Events::with_capacity(256);
        let mut last_soon = Instant::now();
        while self.goes_on() {
            let timeout = match self.guests.front() {
                _ if !self.now.is_empty() => Some(Duration::ZERO),
                _ if !self.soon.is_empty() || self.stopped_at.is_some() => Some(SOON),
                guest => guest.map(|(_, leaves)| leaves.saturating_duration_since(Instant::now())),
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
            while self.guests.front().is_some_and(|&(_, leaves)| leaves <= Instant::now()) {
                self.show_out_guest();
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
        for _ in 0..ROUND {
            let Some((socket, _, capacity)) = &self.listener else { return Next::OnEvent };
            let mut stream = match socket.accept() {
                Ok((stream, _)) => stream,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Next::OnEvent,
                Err(_) => return Next::Soon,
            };
            let is_guest = self.connections.len() - self.guests.len() >= capacity.most;
            let refusal = is_guest.then(|| capacity.why.clone());
            self.context.totals.connections += 1;
            let token = Token(LISTENER.0 + self.context.totals.connections as usize);
            let interest = Interest::READABLE | Interest::WRITABLE;
            if self.poll.registry().register(&mut stream, token, interest).is_err() {
                continue;
            }
            self.connections.insert(token, Connection::new(stream, token, refusal, &self.context));
            self.context.connections += 1;
            self.now.insert(token);
            self.guests.extend(is_guest.then(|| (token, Instant::now() + VISIT)));
            if self.guests.len() == GUESTS {
                self.show_out_guest();
            }
        }
        Next::Now
    }

    /// Closes the oldest guest's connection, after answering what it has asked by now.
    fn show_out_guest(&mut self) {
        let Some((token, _)) = self.guests.pop_front() else { return };
        if let Some(guest) = self.connections.get_mut(&token) {
            guest.attend(&mut self.context);
            guest.turn_away(&self.context);
            guest.attend(&mut self.context);
        }
        self.close(token);
    }

    fn broadcast(&mut self) -> Next {
        let news = self.context.bell.take_news();
        self.context.totals.add(news.totals);
        self.tell_watchers(&news.lines);
        Next::OnEvent
    }

    fn tell_watchers(&mut self, lines: &[u8]) {
        if lines.is_empty() || self.context.watchers == 0 {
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
        self.guests.retain(|&(guest, _)| guest != token);
        self.context.watchers -= usize::from(connection.is_watching());
        self.context.connections -= 1;
        drop(connection);
        // The allocator keeps what other threads have freed until it is asked.
        #[cfg(target_os = "linux")]
        if self.connections.is_empty() {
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
            self.context.bell.end_grace();
            self.broadcast();
            let mut farewell = Vec::new();
            stopping().write_line(&mut farewell);
            self.tell_watchers(&farewell);
            self.now.extend(self.connections.keys());
        }
        !self.context.bell.grace_is_over()
            || !self.connections.is_empty() && waited < GRACE + LAST_WORDS
    }
}
