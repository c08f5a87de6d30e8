//! The solver as the npm package's worker sees it: JSON goes in, and JSON comes out.
//!
//! There are no threads, so a question is worked on a few milliseconds at a time. In between, the
//! worker takes new questions and drops those that were aborted.

mod comparison;
mod reading;
mod tracing;

use std::{task::Poll, time::Duration};

use serde_json::json;
use taquin::{
    Config, Error, Puzzle, Solver,
    api::{Defaults, Progress, Session},
    protocol::{Answer, Message, Pending, Request, Task},
    text::ErrorCode,
};
use wasm_bindgen::prelude::*;

/// A solver, with the light tables for the usual 4x4 goal built.
#[wasm_bindgen]
pub struct Engine(Solver);

/// A question in flight. Freeing the question stops its work.
#[wasm_bindgen]
pub struct Question {
    session: Session,
    work: Box<dyn Work>,
}

/// The error answer to a question that is rejected before any search.
type Refusal = Box<Answer>;

/// The work that remains on a question.
trait Work {
    /// Works for about `patience`, and gives the answer as JSON if there is one by then.
    fn advance(&mut self, session: &Session, patience: Duration) -> Poll<String>;
    fn progress(&self) -> Option<Progress>;
}

#[wasm_bindgen]
impl Engine {
    /// An engine with a ceiling on `memory`, in bytes.
    #[wasm_bindgen(constructor)]
    pub fn new(memory: f64) -> Result<Engine, JsError> {
        let explained =
            |error: Error| JsError::new(&Answer::from(error).message.unwrap_or_default());
        let config = Config { memory: memory as u64, ..Config::default() };
        let solver = Solver::new(config).map_err(explained)?;
        solver.solve(Defaults::default().goal_board()?, Default::default()).map_err(explained)?;
        Ok(Engine(solver))
    }

    /// Starts work on `request`, the JSON that was given to the npm package's `method`.
    pub fn ask(&self, method: &str, request: &str) -> Question {
        let session = self.0.session();
        let work = match method {
            "read" => reading::start(request),
            "compare" => comparison::start(request),
            "trace" => tracing::start(&session, request),
            _ => read(&Defaults::default(), request)
                .map(|request| Box::new(Some(session.submit(request))) as _),
        };
        Question { session, work: work.unwrap_or_else(|refusal| refusal) }
    }
}

#[wasm_bindgen]
impl Question {
    /// Works on all of the engine's questions in turn for about `milliseconds`, and gives this
    /// question's answer as soon as there is one.
    pub fn advance(&mut self, milliseconds: u32) -> Option<String> {
        match self.work.advance(&self.session, Duration::from_millis(milliseconds.into())) {
            Poll::Ready(answer) => Some(answer),
            Poll::Pending => None,
        }
    }

    /// The question's progress, as JSON.
    pub fn progress(&self) -> String {
        let Progress { lower_bound, length, generated, .. } =
            self.work.progress().unwrap_or_default();
        json!({"lower_bound": lower_bound, "length": length, "generated": generated}).to_string()
    }
}

/// The work of a question that needed no search: its answer is ready at once.
impl Work for Answer {
    fn advance(&mut self, _: &Session, _: Duration) -> Poll<String> {
        Poll::Ready(written(self))
    }

    fn progress(&self) -> Option<Progress> {
        None
    }
}

/// The work of a request of the protocol, which becomes `None` once it has been answered.
impl Work for Option<Pending> {
    fn advance(&mut self, _: &Session, patience: Duration) -> Poll<String> {
        let answered = self.take_if(|pending| pending.ticket.wait_for(patience));
        answered.map_or(Poll::Pending, |pending| Poll::Ready(written(&pending.wait())))
    }

    fn progress(&self) -> Option<Progress> {
        self.as_ref().map(|pending| pending.ticket.progress())
    }
}

fn read(defaults: &Defaults, text: &str) -> Result<Request, Refusal> {
    Message::from_line(text, defaults).into_request()
}

/// Reads `text` as a request that gives only a board and its goal, and returns it with its puzzle.
fn read_puzzle(defaults: &Defaults, text: &str) -> Result<(Puzzle, Request), Refusal> {
    let request = read(defaults, text)?;
    match &request.task {
        Task::Solve(puzzle) => Ok((puzzle.clone(), request)),
        _ => Err(bad_request("this takes only a board and its goal")),
    }
}

fn bad_request(message: impl ToString) -> Refusal {
    Answer::error(ErrorCode::BadRequest, message).into()
}

fn written(answer: &Answer) -> String {
    serde_json::to_string(answer).expect("an answer is plain data")
}
