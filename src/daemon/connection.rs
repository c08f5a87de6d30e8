//! One client: its bytes in, its requests in flight, and its answers out, each of bounded size.
//!
//! When any of the three is full the one before it stops, so a client that does not read is in the
//! end not read from.

use std::{
    collections::VecDeque,
    io::{self, ErrorKind, Read, Write},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use mio::{Token, net::UnixStream};

use super::server::Context;
use crate::{
    api::{Answer, Message, Session, Status, Tag, Ticket},
    runtime::{Lease, TASK_BYTES},
    text::{InputError, Lines, MAX_LINE_BYTES},
};

const READ_BYTES: usize = 16 << 10;
const MAX_IN_FLIGHT: usize = 128;
/// No request is taken in while those in flight weigh this much.
const IN_FLIGHT_BYTES: usize = 128 << 10;
/// No answer is written out while this much is unsent.
const OUTPUT_BYTES: usize = 32 << 10;
/// A watcher that falls this far behind is dropped.
const WATCH_BYTES: usize = 2 << 20;
/// What a connection is charged. Each bound can be overshot by one line, which may be all `id`.
pub(super) const CONNECTION_BYTES: usize =
    READ_BYTES + IN_FLIGHT_BYTES + OUTPUT_BYTES + 4 * MAX_LINE_BYTES + TASK_BYTES;

enum Pending {
    Answer(Ticket),
    Status(Tag),
    Watch(Tag),
}

/// When a connection next needs attention.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Next {
    Now,
    /// In a millisecond: more answers are on their way, and can be sent together.
    Soon,
    /// When its socket or its session says so.
    OnEvent,
    Never,
}

pub(super) struct Connection {
    stream: UnixStream,
    /// The socket may have bytes to read.
    pub readable: bool,
    input_ended: bool,
    input: Vec<u8>,
    parsed: usize,
    lines: Lines,
    /// In the order of the requests, with their weights.
    pending: VecDeque<(Pending, usize)>,
    weight: usize,
    session: Session,
    /// While this is set, the session does not ring the bell.
    muted: Arc<AtomicBool>,
    output: Vec<u8>,
    sent: usize,
    /// The budget's shares for the large answers in `output`.
    held: Vec<Arc<Lease>>,
    watching: Option<Lease>,
    _lease: Lease,
}

impl Connection {
    pub fn new(stream: UnixStream, token: Token, _lease: Lease, context: &Context) -> Connection {
        let muted = Arc::new(AtomicBool::new(false));
        let (bell, flag) = (context.bell.clone(), muted.clone());
        let session = context.solver.session().on_answer(move || {
            if !flag.swap(true, SeqCst) {
                bell.answered.push(token);
                bell.ring();
            }
        });
        Connection {
            stream,
            readable: true,
            input_ended: false,
            input: Vec::new(),
            parsed: 0,
            lines: Lines::default(),
            pending: VecDeque::new(),
            weight: 0,
            session,
            muted,
            output: Vec::new(),
            sent: 0,
            held: Vec::new(),
            watching: None,
            _lease,
        }
    }

    pub fn is_watching(&self) -> bool {
        self.watching.is_some()
    }

    /// Does a bounded amount of reading, answering and writing.
    pub fn attend(&mut self, context: &mut Context) -> Next {
        let mut round = || -> io::Result<Next> {
            self.muted.store(true, SeqCst);
            self.take_requests(context)?;
            let mut collected = self.collect_answers(context);
            let is_streaming = collected && self.pending.len() >= MAX_IN_FLIGHT / 4;
            if !is_streaming {
                // An answer that came while the bell was muted must not be missed.
                self.muted.store(false, SeqCst);
                collected |= self.collect_answers(context);
            }
            let was_full = self.output.len() >= OUTPUT_BYTES;
            self.send()?;
            let has_input = self.parsed < self.input.len() || self.readable && !self.input_ended;
            let is_done = !has_input && self.pending.is_empty() && self.output.is_empty();
            Ok(match () {
                () if is_done && self.input_ended && !self.is_watching() => Next::Never,
                () if is_done
                    && context.bell.is_stopping()
                    && (!self.is_watching() || context.bell.grace_is_over()) =>
                {
                    Next::Never
                }
                () if has_input && self.has_room() || was_full && self.output.is_empty() => {
                    Next::Now
                }
                () if is_streaming && collected => Next::Soon,
                () => Next::OnEvent,
            })
        };
        round().unwrap_or(Next::Never)
    }

    /// Adds a line for a watcher, and returns whether it has kept up.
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

    fn has_room(&self) -> bool {
        // Two requests may always be in flight, so that large ones also keep two threads busy.
        self.pending.len() < 2
            || self.pending.len() < MAX_IN_FLIGHT && self.weight < IN_FLIGHT_BYTES
    }

    fn take_requests(&mut self, context: &mut Context) -> io::Result<()> {
        if self.parsed == self.input.len() && self.readable && !self.input_ended && self.has_room()
        {
            self.input.resize(READ_BYTES, 0);
            let count = unless_blocked(self.stream.read(&mut self.input))?;
            (self.readable, self.input_ended) = (count.is_some(), count == Some(0));
            self.input.truncate(count.unwrap_or(0));
            self.parsed = 0;
            if let Some(last) = self.input_ended.then(|| self.lines.finish()).flatten() {
                self.admit(last, context);
            }
        }
        while self.has_room() {
            let mut rest = &self.input[self.parsed..];
            let line = self.lines.next_line(&mut rest);
            self.parsed = self.input.len() - rest.len();
            let Some(line) = line else { break };
            self.admit(line, context);
        }
        Ok(())
    }

    fn admit(&mut self, line: Result<String, InputError>, context: &mut Context) {
        let ready = |answer, tag| Pending::Answer(Ticket::ready(answer, tag));
        let mut weight = (1 << 10) + line.as_ref().map_or(0, String::len);
        let message = match line {
            Ok(line) if line.trim().is_empty() => return,
            Ok(line) => context.read(&line),
            Err(error) => Message::Mistake(Tag::default(), error),
        };
        let pending = match message {
            Message::Request(request) if context.bell.is_stopping() => {
                ready(stopping(), request.tag)
            }
            Message::Request(request) => {
                weight = request.weight();
                Pending::Answer(self.session.submit(request))
            }
            Message::Mistake(tag, error) => ready(error.into(), tag),
            Message::Status(tag) => Pending::Status(tag),
            Message::Watch(tag) => Pending::Watch(tag),
            Message::Stop(tag) => {
                context.bell.stop();
                ready(Answer::new(Status::Ok), tag)
            }
        };
        self.weight += weight;
        self.pending.push_back((pending, weight));
    }

    /// Writes out the answers that are ready, and returns whether there were any.
    fn collect_answers(&mut self, context: &mut Context) -> bool {
        let before = self.pending.len();
        while self.output.len() < OUTPUT_BYTES
            && let Some((pending, weight)) = self.pending.pop_front()
        {
            let answer = match pending {
                Pending::Answer(ticket) if context.bell.grace_is_over() => {
                    Some(ticket.or(stopping))
                }
                Pending::Answer(ticket) => match ticket.poll() {
                    Ok(answer) => Some(answer),
                    Err(ticket) => {
                        self.pending.push_front((Pending::Answer(ticket), weight));
                        break;
                    }
                },
                Pending::Watch(tag) => Some(self.start_watching(context).tagged(tag)),
                Pending::Status(tag) => {
                    context.report(tag, &mut self.output);
                    None
                }
            };
            if let Some(answer) = answer {
                context.totals.count(&answer);
                answer.write_line(&mut self.output);
                // The connection's own charge covers ordinary lines.
                self.held.extend(answer.lease.filter(|_| self.output.len() > 2 * OUTPUT_BYTES));
            }
            self.weight -= weight;
        }
        self.pending.len() < before
    }

    fn start_watching(&mut self, context: &mut Context) -> Answer {
        if !self.is_watching() {
            self.watching = context.solver.budget().lease(WATCH_BYTES).ok();
            context.watchers += usize::from(self.is_watching());
        }
        if self.is_watching() {
            Answer::new(Status::Ok)
        } else {
            Answer::error("busy", "the daemon's --memory has no room for another watcher")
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
        self.output.shrink_to(2 * OUTPUT_BYTES);
        self.held.clear();
        Ok(())
    }
}

/// The answer to whatever a stopping daemon will not get to.
pub(crate) fn stopping() -> Answer {
    Answer::error("stopping", "the daemon is stopping")
}

fn unless_blocked(result: io::Result<usize>) -> io::Result<Option<usize>> {
    match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
        result => result.map(Some),
    }
}
