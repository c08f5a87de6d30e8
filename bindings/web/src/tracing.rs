//! `trace`: the graph of A*'s first steps.

use std::{task::Poll, time::Duration};

use serde_json::{Map, Value, json};
use taquin::{
    Options, Spelling,
    api::{Defaults, Progress, Session, Ticket, Trace},
    picture::trace_svg,
};

use crate::{Refusal, Work, bad_request, read_puzzle, written};

struct Tracing {
    ticket: Option<Ticket<Trace>>,
    spelling: Spelling,
}

pub fn start(session: &Session, request: &str) -> Result<Box<dyn Work>, Refusal> {
    let mut fields: Map<String, Value> = serde_json::from_str(request).map_err(bad_request)?;
    let steps = fields.remove("steps").map_or(Some(Trace::STEPS.into()), |steps| steps.as_u64());
    let steps = steps.filter(|steps| (1..=Trace::MOST_STEPS.into()).contains(steps));
    let rule = || bad_request(format!("steps is a whole number from 1 to {}", Trace::MOST_STEPS));
    let steps = steps.ok_or_else(rule)?;

    let options = Options { heuristic: Trace::HEURISTIC, ..Options::default() };
    let defaults = Defaults { options, ..Defaults::default() };
    let (puzzle, request) = read_puzzle(&defaults, &Value::Object(fields).to_string())?;
    Ok(Box::new(Tracing {
        ticket: Some(session.trace(puzzle, steps as usize, request.options)),
        spelling: request.spelling(),
    }))
}

impl Work for Tracing {
    fn advance(&mut self, _: &Session, patience: Duration) -> Poll<String> {
        match self.ticket.take_if(|ticket| ticket.wait_for(patience)).map(Ticket::wait) {
            None => Poll::Pending,
            Some(Err(error)) => Poll::Ready(written(&error.into())),
            Some(Ok(trace)) => {
                let svg = trace_svg(&trace, self.spelling);
                let mut answer = json!({"status": "ok", "steps": trace.steps.len(), "svg": svg});
                if let Some(moves) = trace.solution {
                    answer["length"] = moves.len().into();
                }
                Poll::Ready(answer.to_string())
            }
        }
    }

    fn progress(&self) -> Option<Progress> {
        self.ticket.as_ref().map(Ticket::progress)
    }
}
