//! Replies as text: one line for a pipe, or sentences for a terminal.

use std::time::Duration;

use super::review;
use crate::{
    picture::counted,
    protocol::{Outcome, Reply, ScrambleList, Tag},
    puzzle::{Goal, Grid, Metric},
    text::printable,
};

/// One line for a board, or one for each scramble.
pub(super) fn plain(reply: &Reply) -> String {
    let line = |first: String, rest: &[String]| {
        let rest = rest.iter().filter(|word| !word.is_empty());
        rest.fold(first, |line, word| line + " " + word) + "\n"
    };
    let verdict = reply.outcome.status().name();
    match &reply.outcome {
        Outcome::Solved { length, moves } => line(length.to_string(), std::slice::from_ref(moves)),
        Outcome::Found { length, moves, lower_bound, .. } => {
            line(format!("found {length} {lower_bound}"), std::slice::from_ref(moves))
        }
        Outcome::Listed { length, count, solutions, .. } => {
            line(format!("{length} {count}"), solutions)
        }
        Outcome::Hinted { length, best } => line(length.to_string(), best),
        Outcome::Replayed { length, lower_bound, upper_bound, .. } => {
            let optimal =
                if lower_bound == upper_bound { lower_bound.to_string() } else { "?".into() };
            format!("{verdict} {length} {optimal}\n")
        }
        Outcome::Reviewed { length, optimal, mistakes, .. } => {
            let word = |(at, better): &(usize, Option<String>)| {
                format!("{at}:{}", better.as_deref().unwrap_or("-"))
            };
            line(
                format!("{verdict} {length} {optimal}"),
                &mistakes.iter().map(word).collect::<Vec<_>>(),
            )
        }
        Outcome::Scrambled(list) => scrambles(list),
        Outcome::Limit { lower_bound, made, .. } => {
            let bound = lower_bound.map(|bound| bound.to_string());
            made.as_deref().map(scrambles).unwrap_or_default()
                + &line("limit".into(), bound.as_slice())
        }
        Outcome::Unsolvable => "unsolvable\n".into(),
        Outcome::Done => "ok\n".into(),
        Outcome::Failed { .. } => "error\n".into(),
    }
}

/// A scramble's line: its moves if it has any, since an empty line would be no board to a reader.
pub(super) fn scramble(board: &Grid, moves: Option<&str>) -> String {
    match moves {
        None | Some("") => format!("{board}\n"),
        Some(moves) => format!("{moves}\n"),
    }
}

fn scrambles(list: &ScrambleList) -> String {
    let moves = |at: usize| Some(list.moves.as_ref()?.get(at)?.as_str());
    list.boards.iter().enumerate().map(|(at, board)| scramble(board, moves(at))).collect()
}

/// A few lines that name the goal and the notation.
pub(super) fn friendly(reply: &Reply) -> String {
    let message = printable(reply.message.as_deref().unwrap_or_default());
    if let Some(list) = reply.scrambles() {
        let stopped = reply.message.as_ref().map(|_| format!("Stopped: {message}.\n"));
        return scrambles(list) + &stopped.unwrap_or_default();
    }
    let mut notes = Vec::new();
    notes.extend(reply.puzzle.as_ref().map(|puzzle| {
        match (puzzle.partial(), puzzle.completed_goal()) {
            (Some(partial), _) => format!("goal {partial}"),
            (_, goal) => match Goal::name_of(&goal) {
                Some(name) if goal.shape().is_packable() => format!("goal {name} ({goal})"),
                name => format!("goal {}", name.map_or_else(|| brief(&goal), String::from)),
            },
        }
    }));
    notes.extend((reply.metric == Some(Metric::Multi)).then(|| "multi-tile metric".into()));
    notes.extend(reply.notation.map(|notation| notation.meaning().into()));
    let time = reply.work.as_ref().and_then(|work| Duration::try_from_secs_f64(work.seconds).ok());
    notes.extend(time.map(|time| format!("{time:.1?}")));
    let notes = (!notes.is_empty()).then(|| notes.join("; ")).into_iter();
    // A review ends on its summary.
    let mut lines: Vec<String> = match review::sentences(reply, &message) {
        Some(review) => notes.chain(review).collect(),
        None => sentences(&reply.outcome, &message).into_iter().chain(notes).collect(),
    };
    lines.splice(..0, reply.puzzle.as_ref().map(|puzzle| brief(&puzzle.board())));
    format!("{}{}\n", place(&reply.tag), lines.join("\n  "))
}

/// A board, or only its shape if it would fill the screen.
fn brief(board: &Grid) -> String {
    if board.shape().cells() <= 100 {
        board.to_string()
    } else {
        format!("({} board)", board.shape())
    }
}

fn sentences(outcome: &Outcome, message: &str) -> Vec<String> {
    let moves = |length: &usize| counted(*length, "move");
    match outcome {
        Outcome::Solved { length: 0, .. }
        | Outcome::Listed { length: 0, .. }
        | Outcome::Hinted { length: 0, .. } => vec!["Already solved.".into()],
        Outcome::Solved { length, moves: written } => {
            vec![format!("Optimal in {}: {written}", moves(length))]
        }
        Outcome::Found { length, moves: written, .. } => {
            vec![format!("Found {}: {written}", moves(length)), format!("This is {message}.")]
        }
        Outcome::Hinted { length, best } => {
            vec![format!("{} to go. Best next: {}", moves(length), best.join(" or "))]
        }
        Outcome::Listed { length, count, solutions, .. } => {
            let (count, listed) = (*count as usize, solutions.len());
            let cut = if listed < count {
                format!(", of which the first {listed}")
            } else {
                String::new()
            };
            let heading =
                format!("{} of {}{cut}:", counted(count, "optimal solution"), moves(length));
            [heading].into_iter().chain(solutions.iter().cloned()).collect()
        }
        Outcome::Unsolvable => vec![format!("Unsolvable: {message}.")],
        Outcome::Limit { .. } => vec![format!("Stopped: {message}.")],
        Outcome::Failed { .. } => vec![format!("Error: {message}.")],
        _ => vec!["Done.".into()],
    }
}

/// `line 3: `, if the tag has a line.
pub(super) fn place(tag: &Tag) -> String {
    tag.line.map(|line| format!("line {line}: ")).unwrap_or_default()
}
