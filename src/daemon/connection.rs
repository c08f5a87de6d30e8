//! One client: its bytes in, its requests in flight, and its answers out, each of bounded size.
//!
//! When one of these three stages is full, the stage before it stops, so a client that does not
//! read its answers is in the end not read from. A connection starts without buffers, and with
//! small limits. A client that pipelines or sends a long line gets buffers while it needs them, and
//! goes on one request at a time if there is no memory for any.

use std::{
    io::{self, ErrorKind, Read, Write},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    task::Wake,
};

use mio::{Token, net::UnixStream};

use super::{
    Notifier,
    state::{Buffers, ServerState, busy, stopping},
};
use crate::{
    api::{Defaults, Session},
    flags,
    protocol::{Answer, Message, Pending, REQUEST_BYTES, Status, Tag, Window},
    runtime::Lease,
    text::{InputError, Lines, MAX_LINE_BYTES},
};

/// The limits on one connection's memory. Each can be exceeded by one line, which may be long,
/// since an answer echoes its request's `id`.
struct ConnectionLimits {
    /// The most bytes that are read from the socket at a time.
    read: usize,
    /// This many requests may be in flight, whatever their size.
    in_flight: usize,
    /// More than `in_flight` requests may be in flight while together they take fewer bytes than
    /// this.
    in_flight_bytes: usize,
    /// No answer is added to the output while it holds this many bytes.
    output: usize,
}

const UNBUFFERED: ConnectionLimits =
    ConnectionLimits { read: 1 << 10, in_flight: 1, in_flight_bytes: 0, output: 1 };
/// The most bytes of an unfinished line that a connection may hold without buffers.
const UNBUFFERED_LINE_BYTES: usize = 2 << 10;
/// A connection keeps its buffers while the requests in flight take more bytes than this.
const UNBUFFERED_REQUEST_BYTES: usize = 8 << 10;

const MAX_IN_FLIGHT: usize = 128;
/// The limits of a connection that has buffers. Two requests may always be in flight, so that large
/// ones also keep two threads busy.
const BUFFERED: ConnectionLimits = ConnectionLimits {
    read: 16 << 10,
    in_flight: 2,
    in_flight_bytes: MAX_IN_FLIGHT * REQUEST_BYTES,
    output: 32 << 10,
};
/// The memory to lease for a connection's buffers. The unfinished line and the output count more
/// than once, because their buffers grow by doubling.
const BUFFER_BYTES: usize =
    BUFFERED.read + BUFFERED.in_flight_bytes + 2 * BUFFERED.output + 5 * MAX_LINE_BYTES;
/// A watcher that falls this many bytes behind is dropped.
const WATCH_BYTES: usize = 2 << 20;

/// The reply to one line from the client, which is sent after the replies to all earlier lines.
enum Reply {
    Pending(Pending),
    Ready(Box<Answer>),
    Status(Tag),
    Watch(Tag),
}

/// When the server should next serve a connection.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ServeAgain {
    Now,
    /// Serve in a millisecond: more answers are on their way, and can be sent together.
    Soon,
    /// Serve when the connection's socket is ready, or its waker is woken.
    OnEvent,
    Never,
}

/// Makes the server serve one connection, when an answer is ready or memory has been freed.
struct ConnectionWaker {
    notifier: Arc<Notifier>,
    token: Token,
    /// Set while the server will serve the connection anyway, so that waking it is needless.
    muted: AtomicBool,
}

impl Wake for ConnectionWaker {
    fn wake(self: Arc<Self>) {
        if !self.muted.swap(true, SeqCst) {
            self.notifier.answered.push(self.token);
            self.notifier.wake();
        }
    }
}

pub(super) struct Connection {
    stream: UnixStream,
    /// Whether the socket may have bytes to read.
    pub readable: bool,
    /// For a connection past the limit, the reason why anything but `status` and `stop` is refused.
    refusal: Option<String>,
    input_ended: bool,
    input: Vec<u8>,
    parsed: usize,
    lines: Lines,
    window: Window<Reply>,
    session: Arc<Session>,
    waker: Arc<ConnectionWaker>,
    output: Vec<u8>,
    sent: usize,
    /// The memory leases of the large answers in `output`, which are held until those are sent.
    held: Vec<Arc<Lease>>,
    buffers: Option<Buffers>,
    watching: Option<Buffers>,
}

impl Connection {
    pub fn new(
        stream: UnixStream,
        token: Token,
        refusal: Option<String>,
        state: &ServerState,
    ) -> Connection {
        let waker = Arc::new(ConnectionWaker {
            notifier: state.notifier.clone(),
            token,
            muted: false.into(),
        });
        let on_answer = waker.clone();
        let session = state.solver.session().on_answer(move || on_answer.wake_by_ref());
        Connection {
            stream,
            readable: true,
            refusal,
            input_ended: false,
            input: Vec::new(),
            parsed: 0,
            lines: Lines::default(),
            window: Window::new(),
            session: Arc::new(session),
            waker,
            output: Vec::new(),
            sent: 0,
            held: Vec::new(),
            buffers: None,
            watching: None,
        }
    }

    pub fn is_watching(&self) -> bool {
        self.watching.is_some()
    }

    /// Does a bounded amount of reading, answering and writing.
    pub fn serve(&mut self, state: &mut ServerState) -> ServeAgain {
        self.round(state).unwrap_or(ServeAgain::Never)
    }

    /// If the connection is past the limit, queues the reason for refusing it, and reads no more
    /// from it.
    pub fn refuse(&mut self, state: &ServerState) {
        let Some(why) = self.refusal.take() else { return };
        state.log.line(format_args!("refused a client: {why}"));
        (self.input_ended, self.parsed, self.lines) = (true, self.input.len(), Lines::default());
        self.window.push(Reply::Ready(Box::new(busy(&why))), 0);
    }

    /// Adds `line` to a watcher's output. Returns false if the watcher is too far behind to take
    /// it.
    pub fn pass_on(&mut self, line: &[u8]) -> bool {
        if self.output.len() + line.len() > WATCH_BYTES {
            self.output.drain(..std::mem::take(&mut self.sent));
        }
        let fits = self.output.len() + line.len() <= WATCH_BYTES;
        if fits {
            self.output.extend(line);
        }
        fits
    }

    fn round(&mut self, state: &mut ServerState) -> io::Result<ServeAgain> {
        self.waker.muted.store(true, SeqCst);
        self.read()?;
        self.take_requests(state);
        let seen = state.solver.budget().changed.changes();
        let waits_for_buffers =
            self.buffers.is_none() && self.has_input() && self.acquire_buffers(state);
        let mut collected = self.collect_answers(state);
        // The answers of a batch arrive together anyway, and are sent as soon as they do.
        let is_in_batch =
            matches!(self.window.front(), Some(Reply::Pending(it)) if it.ticket.is_in_batch());
        let is_streaming = collected && self.window.len() >= MAX_IN_FLIGHT / 4 && !is_in_batch;
        if !is_streaming {
            // Collect again after unmuting, or an answer that came while the waker was muted would
            // be missed.
            self.waker.muted.store(false, SeqCst);
            collected |= self.collect_answers(state);
        }
        let was_full = self.output.len() >= self.limits().output;
        self.send()?;
        self.release_idle_buffers();
        let has_input = self.has_input();
        let notifier = &state.notifier;
        let is_done =
            !has_input && !self.can_read() && self.window.len() == 0 && self.output.is_empty();
        let may_close = match self.is_watching() {
            true => notifier.is_stopping() && notifier.grace_is_over(),
            false => notifier.is_stopping() || self.input_ended,
        };
        let budget = state.solver.budget();
        let memory_has_changed = || budget.changed.has_changed(seen, &self.waker.clone().into());
        Ok(match () {
            () if is_done && may_close => ServeAgain::Never,
            () if !waits_for_buffers && (self.can_read() || has_input && self.has_room()) => {
                ServeAgain::Now
            }
            () if was_full && self.output.is_empty() && self.window.len() > 0 => ServeAgain::Now,
            () if is_streaming && collected => ServeAgain::Soon,
            () if waits_for_buffers && memory_has_changed() => ServeAgain::Now,
            () => ServeAgain::OnEvent,
        })
    }

    fn limits(&self) -> &'static ConnectionLimits {
        if self.buffers.is_some() { &BUFFERED } else { &UNBUFFERED }
    }

    fn has_room(&self) -> bool {
        self.window.has_room(self.limits().in_flight, self.limits().in_flight_bytes)
    }

    /// Whether input has been read from the socket but not yet made into requests.
    fn has_lines(&self) -> bool {
        self.parsed < self.input.len() || self.input_ended && self.lines.held_bytes() > 0
    }

    fn can_read(&self) -> bool {
        self.readable && !self.input_ended && !self.has_input()
    }

    fn line_is_too_long(&self) -> bool {
        self.buffers.is_none() && self.lines.held_bytes() > UNBUFFERED_LINE_BYTES
    }

    /// Whether input waits to be parsed, or a line has grown too long to hold without buffers.
    fn has_input(&self) -> bool {
        self.has_lines() || self.line_is_too_long()
    }

    /// Leases buffers, or else refuses a line that is too long without them. Returns true if memory
    /// is about to be freed, so that the connection should wait and try again.
    fn acquire_buffers(&mut self, state: &mut ServerState) -> bool {
        self.buffers = self.refusal.is_none().then(|| state.buffers(BUFFER_BYTES)).flatten();
        if self.buffers.is_some() {
            self.take_requests(state);
        } else if state.solver.budget().is_pressed() {
            return true;
        } else if self.line_is_too_long() && self.has_room() {
            self.lines.refuse();
            let refusal = busy("the daemon's --memory has no room for a long line just now");
            self.window.push(Reply::Ready(Box::new(refusal)), 0);
        }
        false
    }

    fn release_idle_buffers(&mut self) {
        let holds_little = self.lines.held_bytes() <= UNBUFFERED_LINE_BYTES
            && self.window.len() <= UNBUFFERED.in_flight
            && self.window.bytes() <= UNBUFFERED_REQUEST_BYTES;
        if holds_little
            && !self.has_lines()
            && !self.can_read()
            && self.output.is_empty()
            && self.buffers.is_some()
        {
            (self.input, self.parsed, self.output) = Default::default();
            self.window.shrink_to_fit();
            self.buffers = None;
        }
    }

    fn read(&mut self) -> io::Result<()> {
        if self.can_read() {
            self.input.resize(self.limits().read, 0);
            let count = unless_blocked(self.stream.read(&mut self.input))?;
            (self.readable, self.input_ended) = (count.is_some(), count == Some(0));
            self.input.truncate(count.unwrap_or(0));
            self.parsed = 0;
        }
        Ok(())
    }

    fn take_requests(&mut self, state: &mut ServerState) {
        self.session.clone().ask_together(|| {
            while self.has_room() {
                let mut rest = &self.input[self.parsed..];
                let line = self.lines.next_line(&mut rest);
                self.parsed = self.input.len() - rest.len();
                match line.or_else(|| self.input_ended.then(|| self.lines.finish())?) {
                    Some(line) => self.take_request(line, state),
                    None => break,
                }
            }
        })
    }

    fn take_request(&mut self, line: Result<String, InputError>, state: &mut ServerState) {
        let message = match line {
            Ok(line) if line.trim().is_empty() => return,
            Ok(line) => Message::from_line(&line, &Defaults::default()).within(state.timeout),
            Err(error) => Message::Mistake(Tag::default(), error),
        };
        let bytes = message.memory_bytes();
        let ready = |answer: Answer, tag| Reply::Ready(Box::new(answer.tagged(tag)));
        let reply = match message {
            Message::Status(tag) => Reply::Status(tag),
            Message::Stop(tag) => {
                state.notifier.stop();
                ready(Answer::new(Status::Ok), tag)
            }
            _ if self.refusal.is_some() => return self.refuse(state),
            Message::Request(request) if state.notifier.is_stopping() => {
                ready(stopping(), request.tag)
            }
            Message::Request(request) => Reply::Pending(self.session.submit(request)),
            Message::Mistake(tag, error) => ready(error.into(), tag),
            Message::Watch(tag) => Reply::Watch(tag),
        };
        self.window.push(reply, bytes);
    }

    /// Appends the answers that are ready to the output, and returns whether there were any.
    fn collect_answers(&mut self, state: &mut ServerState) -> bool {
        let before = self.window.len();
        let is_late = state.notifier.grace_is_over();
        let is_ready =
            |reply: &Reply| !matches!(reply, Reply::Pending(it) if !it.ticket.is_ready());
        while self.output.len() < self.limits().output
            && let Some(reply) = self.window.pop_if(|reply| is_late || is_ready(reply))
        {
            let mut answer = match reply {
                Reply::Pending(pending) if pending.ticket.is_ready() => pending.wait(),
                Reply::Pending(pending) => stopping().tagged(pending.tag),
                Reply::Ready(answer) => *answer,
                Reply::Watch(tag) => self.start_watching(state).tagged(tag),
                Reply::Status(tag) => {
                    state.report(tag, &mut self.output);
                    continue;
                }
            };
            state.notifier.totals.lock().count(&answer);
            self.held.extend(answer.lease.take());
            answer.reword_remedy(flags::words);
            answer.write_line(&mut self.output);
        }
        self.window.len() < before
    }

    fn start_watching(&mut self, state: &mut ServerState) -> Answer {
        if !self.is_watching() {
            self.watching = state.buffers(WATCH_BYTES);
            state.watchers += usize::from(self.is_watching());
        }
        match self.watching {
            Some(_) => Answer::new(Status::Ok),
            None => busy("the daemon's --memory has no room for another watcher"),
        }
    }

    fn send(&mut self) -> io::Result<()> {
        while self.sent < self.output.len() {
            let Some(count) = unless_blocked(self.stream.write(&self.output[self.sent..]))? else {
                return Ok(());
            };
            self.sent += count;
        }
        self.sent = 0;
        self.output.clear();
        self.output.shrink_to(2 * self.limits().output.max(self.limits().read));
        self.held = Vec::new();
        Ok(())
    }
}

fn unless_blocked(result: io::Result<usize>) -> io::Result<Option<usize>> {
    match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        result => result.map(Some),
    }
}
