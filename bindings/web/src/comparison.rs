//! `compare`: the rows of a comparison, and their chart.

use std::{task::Poll, time::Duration};

use serde_json::json;
use taquin::{
    api::{Defaults, Progress, Session},
    picture::{chart_svg, why_tied},
    protocol::{Answer, Comparison},
};

use crate::{Refusal, Work, read, written};

struct Comparing {
    comparison: Comparison,
    rows: Vec<Answer>,
}

pub fn start(request: &str) -> Result<Box<dyn Work>, Refusal> {
    let comparison = Comparison::new(&read(&Defaults::default(), request)?, &[], &[]);
    Ok(Box::new(Comparing { comparison: comparison.map_err(Answer::from)?, rows: Vec::new() }))
}

impl Work for Comparing {
    fn advance(&mut self, session: &Session, patience: Duration) -> Poll<String> {
        match self.comparison.next_within(session, patience) {
            Poll::Ready(Some(row)) if row.algorithm.is_none() => return Poll::Ready(written(&row)),
            Poll::Ready(Some(row)) => self.rows.push(row),
            Poll::Ready(None) => {
                let svg = chart_svg(std::slice::from_ref(&self.rows));
                let mut answer = json!({"status": "ok", "rows": self.rows, "svg": svg});
                if let Some(why) = why_tied(&self.rows) {
                    answer["tie"] = why.into();
                }
                return Poll::Ready(answer.to_string());
            }
            Poll::Pending => {}
        }
        Poll::Pending
    }

    fn progress(&self) -> Option<Progress> {
        self.comparison.progress()
    }
}
