//! Streaming questions to a solver or a daemon, and their answers back in order.
//!
//! One thread reads and asks while the caller's collects, so neither end can block the other.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Write},
    net::Shutdown,
    os::unix::net::UnixStream,
    sync::Arc,
    time::Duration,
};

use crossbeam::channel::{Receiver, Sender, unbounded};

use super::{Failure, input::Messages};
use crate::api::{Answer, Message, Request, Solver, Tag, Ticket};

/// No more is asked while the questions in flight weigh this much, about a thousand plain ones.
const WINDOW_BYTES: usize = 1 << 20;
/// With this many in flight, more answers are about to follow, and are collected together.
const STREAMING: usize = 32;
const COLLECTING: Duration = Duration::from_millis(1);

/// Who answers.
pub(super) enum Backend {
    Local(Arc<Solver>),
    Remote(UnixStream),
}

/// Who takes the answers.
pub(super) trait Sink {
    fn answer(&mut self, answer: Answer) -> Result<(), Failure>;
    /// No answer is ready just now.
    fn idle(&mut self) -> Result<(), Failure>;
    /// Waits for an answer that is not ready.
    fn wait(&mut self, ticket: Ticket) -> Answer {
        ticket.wait()
    }
}

enum Slot {
    Local(Ticket),
    /// The next line from the daemon.
    Remote(Tag),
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
    let (asker, _session, mut replies) = match backend {
        Backend::Local(solver) => {
            let (session, least) = (Arc::new(solver.session()), 2 * solver.usage().threads);
            let submitting = session.clone();
            let submit = move |request| Slot::Local(submitting.submit(request));
            (
                spawn(Box::new(move || ask(messages, least, &slots, &acknowledged, submit)))?,
                Some((session, solver)),
                None,
            )
        }
        Backend::Remote(stream) => {
            let mut writer = stream.try_clone().map_err(Failure::environment)?;
            let asker = spawn(Box::new(move || {
                ask(messages, 2, &slots, &acknowledged, |request| {
                    // If the daemon has gone, reading its reply says so, and it may have said why.
                    let _ = writer.write_all(request.to_line().unwrap_or_default().as_bytes());
                    Slot::Remote(request.tag)
                });
                let _ = writer.shutdown(Shutdown::Write);
            }))?;
            (asker, None, Some(BufReader::with_capacity(64 << 10, stream)))
        }
    };
    loop {
        if ordered.is_empty() {
            sink.idle()?;
        }
        let answer = match (ordered.recv(), &mut replies) {
            (Ok(Slot::Local(ticket)), _) => match ticket.poll() {
                Ok(answer) => answer,
                Err(ticket) => {
                    sink.idle()?;
                    if ordered.len() >= STREAMING {
                        std::thread::sleep(COLLECTING);
                    }
                    sink.wait(ticket)
                }
            },
            (Ok(Slot::Remote(tag)), Some(replies)) => {
                if !replies.buffer().contains(&b'\n') {
                    sink.idle()?;
                }
                read_reply::<Answer>(replies)?.tagged(tag)
            }
            (Ok(Slot::Failed(failure)), _) => return Err(failure),
            _ => {
                return asker
                    .join()
                    .map_err(|_| Failure::environment("the input could not be read to its end"));
            }
        };
        sink.answer(answer)?;
        let _ = acknowledge.send(());
    }
}

/// Asks in order, keeping what is in flight within the window, or else to `least` questions.
fn ask(
    messages: Messages,
    least: usize,
    slots: &Sender<Slot>,
    acknowledged: &Receiver<()>,
    mut submit: impl FnMut(Request) -> Slot,
) {
    let (mut weights, mut total) = (VecDeque::new(), 0);
    for message in messages {
        let ready = |answer, tag: Tag| (tag.weight(), Slot::Local(Ticket::ready(answer, tag)));
        let (weight, slot) = match message {
            Ok(Message::Request(request)) => (request.weight(), submit(request)),
            Ok(Message::Mistake(tag, error)) => ready(error.into(), tag),
            Ok(Message::Status(tag) | Message::Watch(tag) | Message::Stop(tag)) => ready(
                Answer::error(
                    "bad_request",
                    "status, watch and stop are commands of their own, or requests on the socket",
                ),
                tag,
            ),
            Err(failure) => (0, Slot::Failed(failure)),
        };
        weights.push_back(weight);
        total += weight;
        let _ = slots.send(slot);
        while total > WINDOW_BYTES && weights.len() >= least {
            if acknowledged.recv().is_err() {
                return;
            }
            total -= weights.pop_front().unwrap_or(0);
        }
    }
}

/// Reads the daemon's next line.
pub(super) fn read_reply<T: serde::de::DeserializeOwned>(
    replies: &mut impl BufRead,
) -> Result<T, Failure> {
    let mut line = String::new();
    if replies.read_line(&mut line).is_err() || !line.ends_with('\n') {
        return Err(Failure::environment("the daemon closed the connection"));
    }
    serde_json::from_str(&line).map_err(|error| match serde_json::from_str::<Answer>(&line) {
        Ok(refusal) if refusal.message.is_some() => refusal.into(),
        _ => Failure::environment(format!("the daemon's answer cannot be read: {error}")),
    })
}
