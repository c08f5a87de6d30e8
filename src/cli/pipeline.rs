//! Streaming questions to a solver or a daemon, and their answers back in order.
//!
//! One thread reads and asks while the caller's collects, so neither end can block the other.

use std::{
    io::{BufRead, BufReader, Write},
    net::Shutdown,
    os::unix::net::UnixStream,
    sync::Arc,
    time::Duration,
};

use crossbeam::channel::{Receiver, Sender, unbounded};

use super::{Failure, failure::STOPPED, input::Messages, line_room::LineRoom};
use crate::{
    api::{Reason, Session, Solver},
    protocol::{Answer, Message, Pending, Request, Status, Tag, Window},
};

/// No more is asked while the questions in flight weigh this much.
pub(super) const WINDOW_BYTES: usize = Window::<()>::bytes_of(1024);
/// The moves to check that may be in flight, for each of the questions that the threads need to
/// stay busy. Each takes a byte, which is charged to the solver only once its review has begun.
const MOVES_FOR_A_QUESTION: usize = 1 << 19;
/// With this many in flight, more answers are about to follow, and are collected together.
const STREAMING: usize = 32;
const COLLECTING: Duration = Duration::from_millis(1);

/// The asking thread is told of this many answers at a time, unless no more are ready.
const ACKNOWLEDGED_TOGETHER: usize = 64;

/// Who answers.
pub(super) enum Backend {
    Local(Arc<Session>, Arc<Solver>),
    Remote(UnixStream),
}

impl Backend {
    /// Where the memory for long lines of input comes from.
    pub fn line_room(&self) -> LineRoom {
        match self {
            Backend::Local(_, solver) => LineRoom::of(solver),
            Backend::Remote(_) => LineRoom::default(),
        }
    }
}

/// Who takes the answers.
pub(super) trait Sink {
    fn answer(&mut self, answer: Answer) -> Result<(), Failure>;
    /// No answer is ready just now.
    fn idle(&mut self) -> Result<(), Failure>;
    /// Sleeps for a `pause`, and then sees a search to its end, if it cares to. Returns whether the
    /// user has called off the run.
    fn attend(&mut self, _: &Pending, pause: Duration) -> bool {
        std::thread::sleep(pause);
        false
    }
}

enum Slot {
    Local(Pending),
    /// The next line from the daemon.
    Remote(Tag),
    Ready(Box<Answer>),
    Failed(Failure),
}

/// Asks every question, and gives `sink` the answers in the same order.
pub(super) fn run(
    backend: Backend,
    messages: Messages,
    sink: &mut impl Sink,
) -> Result<(), Failure> {
    let ((slots, ordered), (acknowledge, acknowledged)) = (unbounded(), unbounded());
    let spawn = |ask: Box<dyn FnOnce() + Send>| {
        std::thread::Builder::new().name("input".into()).spawn(ask).map_err(Failure::environment)
    };
    // The session outlives the asking thread: dropping it would cancel what is still in flight.
    let (asker, mut answers) = match &backend {
        Backend::Local(session, solver) => {
            let (session, least) = (session.clone(), 2 * solver.usage().threads);
            let submit = move |request| Slot::Local(session.submit(request));
            (spawn(Box::new(move || ask(messages, least, &slots, &acknowledged, submit)))?, None)
        }
        Backend::Remote(stream) => {
            let mut writer = stream.try_clone().map_err(Failure::environment)?;
            let asker = spawn(Box::new(move || {
                ask(messages, 2, &slots, &acknowledged, |request| {
                    // If the daemon has gone, reading its answer says so, and it may have said why.
                    let _ = writer.write_all(request.to_line().unwrap_or_default().as_bytes());
                    Slot::Remote(request.tag)
                });
                let _ = writer.shutdown(Shutdown::Write);
            }))?;
            (asker, Some(BufReader::with_capacity(64 << 10, stream)))
        }
    };
    let mut written = 0;
    loop {
        let mut idle = |sink: &mut _| {
            let _ = acknowledge.send(std::mem::take(&mut written));
            Sink::idle(sink)
        };
        if ordered.is_empty() {
            idle(sink)?;
        }
        let answer = match (ordered.recv(), &mut answers) {
            (Ok(Slot::Local(pending)), _) => {
                if !pending.ticket.is_ready() {
                    idle(sink)?;
                    let pause =
                        if ordered.len() >= STREAMING { COLLECTING } else { Duration::ZERO };
                    if sink.attend(&pending, pause) {
                        return call_off(pending, ordered.try_iter().collect(), sink);
                    }
                }
                pending.wait()
            }
            (Ok(Slot::Remote(tag)), Some(answers)) => {
                if !answers.buffer().contains(&b'\n') {
                    idle(sink)?;
                }
                read_answer(answers)?.tagged(tag)
            }
            (Ok(Slot::Ready(answer)), _) => *answer,
            (Ok(Slot::Failed(failure)), _) => return Err(failure),
            _ => {
                let failed = |_| Failure::environment("the input could not be read to its end");
                return asker.join().map_err(failed);
            }
        };
        sink.answer(answer)?;
        written += 1;
        if written == ACKNOWLEDGED_TOGETHER {
            let _ = acknowledge.send(std::mem::take(&mut written));
        }
    }
}

/// Ends a run early, with what is known of the boards up to the last that had been begun.
fn call_off(first: Pending, rest: Vec<Slot>, sink: &mut impl Sink) -> Result<(), Failure> {
    let is_finished = |slot: &Slot| matches!(slot, Slot::Local(it) if it.ticket.is_ready());
    let last_finished = rest.iter().rposition(is_finished);
    // The last go first, so that none is begun in the place of an earlier one.
    for slot in rest.iter().rev() {
        if let Slot::Local(pending) = slot {
            pending.ticket.cancel();
        }
    }
    first.ticket.cancel();
    let answers = rest.into_iter().map_while(|slot| match slot {
        Slot::Local(pending) => Some(pending.wait()),
        Slot::Ready(answer) => Some(*answer),
        Slot::Remote(_) | Slot::Failed(_) => None,
    });
    let was_begun = |answer: &Answer| {
        answer.reason != Some(Reason::Cancelled)
            || answer.status != Status::Limit
            || answer.generated > Some(0)
    };
    let mut answers = answers
        .enumerate()
        .take_while(|(at, answer)| Some(*at) <= last_finished || was_begun(answer));
    sink.answer(first.wait())?;
    answers.try_for_each(|(_, answer)| sink.answer(answer))?;
    Err(Failure { status: STOPPED, message: None })
}

/// Asks in order, keeping what is in flight within the window, or else to `least` questions.
fn ask(
    messages: Messages,
    least: usize,
    slots: &Sender<Slot>,
    acknowledged: &Receiver<usize>,
    mut submit: impl FnMut(Request) -> Slot,
) {
    let (mut window, mut moves) = (Window::new(), Window::new());
    for message in messages {
        moves.push((), message.as_ref().map_or(0, Message::moves_to_check));
        window.push((), message.as_ref().map_or(0, Message::weight));
        let _ = slots.send(match message.map(Message::into_request) {
            Ok(Ok(request)) => submit(request),
            Ok(Err(refusal)) => Slot::Ready(refusal),
            Err(failure) => Slot::Failed(failure),
        });
        while !window.has_room(least, WINDOW_BYTES)
            || !moves.has_room(2, least * MOVES_FOR_A_QUESTION)
        {
            let Ok(count) = acknowledged.recv() else { return };
            for _ in 0..count {
                window.pop_if(|()| true);
                moves.pop_if(|()| true);
            }
        }
    }
}

/// Reads the daemon's next line as an answer.
pub(super) fn read_answer(answers: &mut impl BufRead) -> Result<Answer, Failure> {
    let answer: Answer = read_json(answers)?;
    let has_length = matches!(
        answer.status,
        Status::Solved | Status::Found | Status::Finished | Status::Unfinished
    );
    if has_length && answer.length.is_none() {
        Err(unreadable("it lacks a field"))
    } else {
        Ok(answer)
    }
}

/// Reads the daemon's next line. If it is a refusal and not what was expected, that is the failure.
pub(super) fn read_json<T: serde::de::DeserializeOwned>(
    answers: &mut impl BufRead,
) -> Result<T, Failure> {
    let mut line = String::new();
    if answers.read_line(&mut line).is_err() || !line.ends_with('\n') {
        return Err(Failure::environment("the daemon closed the connection"));
    }
    serde_json::from_str(&line).map_err(|error| match serde_json::from_str::<Answer>(&line).ok() {
        Some(refusal) if refusal.message.is_some() => refusal.into(),
        _ => unreadable(error),
    })
}

fn unreadable(why: impl std::fmt::Display) -> Failure {
    Failure::environment(format!("the daemon's answer cannot be read: {why}"))
}
