//! `read`: the board and the goal in some text, with no search.

use serde::Deserialize;
use taquin::{
    Error, Notation, Shape,
    api::Defaults,
    protocol::{Outcome, Reply},
    text::{InputError, read_goal},
};

use crate::{Refusal, Work, bad_request, read_puzzle};

/// The text, and what holds where it does not say.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reading {
    text: String,
    goal: Option<String>,
    size: Option<String>,
    notation: Option<Notation>,
}

pub fn start(request: &str) -> Result<Box<dyn Work>, Refusal> {
    let reading: Reading = serde_json::from_str(request).map_err(bad_request)?;
    let (puzzle, _) = read_puzzle(&reading.defaults().map_err(Reply::from)?, &reading.text)?;
    let mut reply = match puzzle.is_solvable() {
        true => Reply::new(Outcome::Done),
        false => Error::Unsolvable(puzzle.clone().into()).into(),
    };
    reply.puzzle = Some(puzzle);
    Ok(Box::new(reply))
}

impl Reading {
    fn defaults(&self) -> Result<Defaults, InputError> {
        let size = self.size.as_deref().map(str::parse::<Shape>).transpose()?;
        let goal = read_goal(self.goal.as_deref().unwrap_or("last"), size)?;
        Ok(Defaults {
            goal,
            size,
            notation: self.notation.unwrap_or_default(),
            ..Defaults::default()
        })
    }
}
