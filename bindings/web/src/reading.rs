//! `read`: the board and the goal in some text, with no search.

use serde::Deserialize;
use taquin::{
    Error, Notation, Shape,
    api::Defaults,
    protocol::{Answer, Status},
    text::{InputError, read_goal},
};

use crate::{Refusal, Work, bad_request, read_puzzle};

/// The arguments of `read`: the text, and the goal, size and notation to assume if the text gives
/// none.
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
    let (puzzle, _) = read_puzzle(&reading.defaults().map_err(Answer::from)?, &reading.text)?;
    let mut answer = match puzzle.is_solvable() {
        true => Answer::new(Status::Ok),
        false => Error::Unsolvable(puzzle.clone().into()).into(),
    };
    (answer.board, answer.goal) = (Some(puzzle.board()), Some(puzzle.goal()));
    Ok(Box::new(answer))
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
