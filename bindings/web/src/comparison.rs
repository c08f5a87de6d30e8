//! `compare`: both algorithms with each heuristic, one at a time.

use std::{task::Poll, time::Duration};

use serde_json::json;
use taquin::{
    Algorithm, Heuristic, Options,
    api::{Defaults, Progress, Session},
    picture::chart_svg,
    protocol::{Answer, Pending, Reply, Request, Task},
};

use crate::{Refusal, Work, read_puzzle, reply_within, written};

struct Comparison {
    request: Request,
    rows: Vec<Reply>,
    row: Option<Pending>,
}

pub fn start(request: &str) -> Result<Box<dyn Work>, Refusal> {
    let options = Options { timeout: Some(Duration::from_secs(2)), ..Options::default() };
    let (puzzle, request) = read_puzzle(&Defaults { options, ..Defaults::default() }, request)?;
    let request = Request { task: Task::Measure(puzzle), ..request };
    Ok(Box::new(Comparison { request, rows: Vec::new(), row: None }))
}

impl Work for Comparison {
    fn advance(&mut self, session: &Session, patience: Duration) -> Poll<String> {
        let (done, each) = (self.rows.len(), Heuristic::ALL.len());
        let Some(&algorithm) = Algorithm::ALL.get(done / each) else {
            let svg = chart_svg(std::slice::from_ref(&self.rows));
            let rows: Vec<Answer> = self.rows.drain(..).map(Answer::from).collect();
            return Poll::Ready(json!({"status": "ok", "rows": rows, "svg": svg}).to_string());
        };
        self.row.get_or_insert_with(|| {
            let heuristic = Heuristic::ALL[done % each];
            let options = Options { algorithm, heuristic, ..self.request.options };
            session.submit(Request { options, ..self.request.clone() })
        });
        match reply_within(&mut self.row, patience) {
            // What keeps one row from searching keeps them all.
            Poll::Ready(row) if row.work.is_none() => return Poll::Ready(written(row)),
            Poll::Ready(row) => self.rows.push(row),
            Poll::Pending => {}
        }
        Poll::Pending
    }

    fn progress(&self) -> Option<Progress> {
        self.row.progress()
    }
}
