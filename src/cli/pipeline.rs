//! Streaming questions to a solver or a daemon, and their answers back in order.
//!
//! A second thread reads the input and asks the questions, while the calling thread collects the
//! answers, so neither can block the other.

use std::{
    io::{BufRead, BufReader, Write},
    net::Shutdown,
    os::unix::net::UnixStream,
    sync::Arc,
    time::Duration,
};

use crossbeam::channel::{Receiver, Sender, unbounded};

use super::{Failure, failure::STOPPED, input::Messages, line_memory::LineMemory, output::Printer};
use crate::{
    api::{Session, Solver},
    protocol::{Answer, Message, Pending, REQUEST_BYTES, Status, Tag, Window},
};

/// No more questions are asked while those in flight take this many bytes.
pub(super) const WINDOW_BYTES: usize = 1024 * REQUEST_BYTES;
/// How many moves to check may be in flight, for each question that is needed to keep the threads
/// busy. A move takes a byte, which is charged to the solver only once its review begins.
const MOVES_FOR_A_QUESTION: usize = 1 << 19;
/// With this many questions in flight, more answers are about to follow, so the collecting thread
/// sleeps for [`STREAMING_PAUSE`] and then takes them together. The answers of a batch arrive
/// together anyway, and need no pause.
const STREAMING_QUESTIONS: usize = 32;
const STREAMING_PAUSE: Duration = Duration::from_millis(1);
/// The asking thread is told of this many written answers at a time, unless no more are ready.
const ACKNOWLEDGED_TOGETHER: usize = 64;

/// Who answers the questions: a solver in this process, or a daemon.
#[derive(Clone)]
pub(super) enum Service {
    Local(Arc<Session>, Arc<Solver>),
    Daemon(Arc<UnixStream>),
}

impl Service {
    /// Where the memory for long lines of input comes from.
    pub fn line_memory(&self) -> LineMemory {
        match self {
            Service::Local(_, solver) => LineMemory::of(solver),
            Service::Daemon(_) => LineMemory::default(),
        }
    }
}

/// What will give the answer to one message of the input.
enum InFlight {
    Local(Pending),
    /// The answer will be the daemon's next line, and is to be given this tag.
    Daemon(Tag),
    Ready(Box<Answer>),
    Failed(Failure),
}

/// Asks `service` each of `messages`, and gives `printer` the answers in the same order.
pub(super) fn run(
    service: Service,
    messages: Messages,
    printer: &mut Printer,
) -> Result<(), Failure> {
    let (asked, in_flight) = unbounded();
    let (acknowledge, acknowledged) = unbounded();
    // This thread keeps the service too, since dropping a session would cancel what is in flight.
    let asked_of = service.clone();
    let asker = std::thread::Builder::new().name("input".into());
    let asker = asker.spawn(move || ask(&asked_of, messages, &asked, &acknowledged));
    let asker = asker.map_err(Failure::environment)?;
    let mut lines = match &service {
        Service::Local(..) => None,
        Service::Daemon(stream) => Some(BufReader::with_capacity(64 << 10, &**stream)),
    };
    let mut written = 0;
    loop {
        let mut idle = |printer: &mut Printer| {
            let _ = acknowledge.send(std::mem::take(&mut written));
            printer.flush()
        };
        if in_flight.is_empty() {
            idle(printer)?;
        }
        let answer = match (in_flight.recv(), &mut lines) {
            (Ok(InFlight::Local(pending)), _) => {
                if !pending.ticket.is_ready() {
                    idle(printer)?;
                    let is_streaming =
                        in_flight.len() >= STREAMING_QUESTIONS && !pending.ticket.is_in_batch();
                    let pause = if is_streaming { STREAMING_PAUSE } else { Duration::ZERO };
                    if printer.wait_with_progress(&pending, pause) {
                        return cancel_run(pending, in_flight.try_iter().collect(), printer);
                    }
                }
                pending.wait()
            }
            (Ok(InFlight::Daemon(tag)), Some(lines)) => {
                if !lines.buffer().contains(&b'\n') {
                    idle(printer)?;
                }
                read_answer(lines)?.tagged(tag)
            }
            (Ok(InFlight::Ready(answer)), _) => *answer,
            (Ok(InFlight::Failed(failure)), _) => return Err(failure),
            _ => {
                let failed = |_| Failure::environment("the input could not be read to its end");
                return asker.join().map_err(failed);
            }
        };
        printer.answer(answer)?;
        written += 1;
        if written == ACKNOWLEDGED_TOGETHER {
            let _ = acknowledge.send(std::mem::take(&mut written));
        }
    }
}

/// Asks `service` each of `messages` in order, and sends `asked` the means to get each answer.
/// While too much is in flight, waits for `acknowledged` to give counts of written answers.
fn ask(
    service: &Service,
    mut messages: Messages,
    asked: &Sender<InFlight>,
    acknowledged: &Receiver<usize>,
) {
    // `least` questions may be in flight whatever their size, so that the threads stay busy.
    let least =
        if let Service::Local(_, solver) = service { 2 * solver.usage().threads } else { 2 };
    let mut window = Window::new();
    let mut moves = Window::new();
    let has_room = |window: &Window<()>, moves: &Window<()>, bytes| {
        window.has_room(least, bytes) && moves.has_room(2, least * MOVES_FOR_A_QUESTION)
    };
    while let Some(first) = messages.next() {
        let ask_available = || {
            let (mut next, mut lines) = (Some(first), String::new());
            while let Some(message) = next {
                moves.push((), message.as_ref().map_or(0, Message::moves_to_check));
                window.push((), message.as_ref().map_or(0, Message::memory_bytes));
                let _ = asked.send(match (message.map(Message::into_request), service) {
                    (Ok(Ok(request)), Service::Local(session, _)) => {
                        InFlight::Local(session.submit(request))
                    }
                    (Ok(Ok(request)), Service::Daemon(_)) => {
                        lines += &request.to_line().unwrap_or_default();
                        InFlight::Daemon(request.tag)
                    }
                    (Ok(Err(refusal)), _) => InFlight::Ready(refusal),
                    (Err(failure), _) => InFlight::Failed(failure),
                });
                let goes_on = messages.size_hint().0 > 0 && has_room(&window, &moves, WINDOW_BYTES);
                next = if goes_on { messages.next() } else { None };
            }
            lines
        };
        match service {
            Service::Local(session, _) => drop(session.ask_together(ask_available)),
            // A failed write is ignored: if the daemon has gone, reading its answer reports that,
            // with any reason that it gave.
            Service::Daemon(stream) => drop((&**stream).write_all(ask_available().as_bytes())),
        }
        // A full window is refilled only once an eighth of it is free, so that batches are large.
        let is_full = !has_room(&window, &moves, WINDOW_BYTES);
        while is_full && !has_room(&window, &moves, WINDOW_BYTES / 8 * 7) {
            let Ok(count) = acknowledged.recv() else { return };
            for _ in 0..count {
                window.pop_if(|()| true);
                moves.pop_if(|()| true);
            }
        }
    }
    if let Service::Daemon(stream) = service {
        let _ = stream.shutdown(Shutdown::Write);
    }
}

/// Cancels the questions in flight, which are `first` and `rest`, and prints what is known of each,
/// up to the last one that had been started.
fn cancel_run(first: Pending, rest: Vec<InFlight>, printer: &mut Printer) -> Result<(), Failure> {
    let is_finished = |it: &InFlight| matches!(it, InFlight::Local(it) if it.ticket.is_ready());
    let last_finished = rest.iter().rposition(is_finished);
    // Cancel from the back, so that no later question starts on the thread that an earlier one
    // frees.
    for question in rest.iter().rev() {
        if let InFlight::Local(pending) = question {
            pending.ticket.cancel();
        }
    }
    first.ticket.cancel();
    printer.answer(first.wait())?;
    for (at, question) in rest.into_iter().enumerate() {
        let answer = match question {
            InFlight::Local(pending) => pending.wait(),
            InFlight::Ready(answer) => *answer,
            InFlight::Daemon(_) | InFlight::Failed(_) => break,
        };
        if answer.is_cancelled() && answer.generated.unwrap_or(0) == 0 && Some(at) > last_finished {
            break;
        }
        printer.answer(answer)?;
    }
    // The answers go out before the solver is dropped, which may wait for a GPU.
    printer.flush()?;
    Err(Failure { status: STOPPED, message: None })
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

/// Reads the daemon's next line as a `T`. If the daemon sent a refusal instead, the failure carries
/// the refusal's message.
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
