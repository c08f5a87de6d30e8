//! Answers as text: one line for a pipe, or sentences for a terminal.

use std::{
    fmt::{Display, Write},
    time::Duration,
};

use super::review;
use crate::{
    picture::counted,
    protocol::{Answer, Status},
    puzzle::{Goal, Grid, Metric, Shape},
    text::printable,
};

/// Enough bytes for the plain line of any 4x4 board.
const USUAL_LINE_BYTES: usize = 96;

/// `answer` as text for a pipe: one line for a board, or one for each scramble.
pub(super) fn plain(answer: &Answer) -> String {
    let mut line = scrambles(answer);
    line.reserve(USUAL_LINE_BYTES);
    let mut add = |word: &dyn Display| _ = write!(line, "{word} ");
    match answer.status {
        Status::Solved | Status::Scrambled => {}
        Status::Estimated => answer.estimate.iter().for_each(|estimate| add(estimate)),
        status => add(&status.name()),
    }
    answer.length.filter(|_| answer.boards.is_none()).inspect(|length| add(length));
    if let Status::Finished | Status::Unfinished = answer.status {
        add(answer.optimal.as_ref().map_or(&"?", |optimal| optimal as &dyn Display));
        for (number, better) in review::mistakes(answer) {
            add(&format_args!("{number}:{}", better.unwrap_or("-")));
        }
        for stage in answer.splits.iter().flatten() {
            add(&format_args!("{}/{}", stage.length, stage.best));
        }
    } else {
        answer.lower_bound.inspect(|bound| add(bound));
        answer.count.inspect(|count| add(count));
        let moves = answer
            .solutions
            .as_deref()
            .or(answer.best.as_deref())
            .unwrap_or(answer.moves.as_slice());
        moves.iter().filter(|moves| !moves.is_empty()).for_each(|moves| add(moves));
    }
    if line.ends_with(' ') {
        line.pop();
        line.push('\n');
    }
    line
}

/// A scramble's line: its `moves`, or the `board` if there are none, since an empty line could not
/// be read back as a board.
pub(super) fn scramble(board: &Grid, moves: Option<&str>) -> String {
    match moves {
        None | Some("") => format!("{board}\n"),
        Some(moves) => format!("{moves}\n"),
    }
}

fn scrambles(answer: &Answer) -> String {
    let moves = |at: usize| Some(answer.scrambles.as_ref()?.get(at)?.as_str());
    answer
        .boards
        .iter()
        .flatten()
        .enumerate()
        .map(|(at, board)| scramble(board, moves(at)))
        .collect()
}

/// `answer` as sentences for a terminal, with a line that names the goal and the notation.
pub(super) fn friendly(answer: &Answer) -> String {
    let message = printable(answer.message.as_deref().unwrap_or_default());
    if answer.boards.is_some() {
        let stopped = answer.message.as_ref().map(|_| format!("Stopped: {message}.\n"));
        return scrambles(answer) + &stopped.unwrap_or_default();
    }
    let mut notes = Vec::new();
    notes.extend(answer.goal.as_ref().map(goal_note));
    notes.extend((answer.metric == Some(Metric::Multi)).then(|| "multi-tile metric".into()));
    notes.extend(answer.notation.map(|notation| notation.meaning().into()));
    let time = answer.seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    notes.extend(time.map(|time| format!("{time:.1?}")));
    let notes = (!notes.is_empty()).then(|| notes.join("; "));
    let mut lines = Vec::from_iter(answer.board.as_ref().map(|board| brief(board, board.shape())));
    match answer.status {
        // The notes go first, so that a review's summary is its last line.
        Status::Finished | Status::Unfinished => {
            lines.extend(notes.into_iter().chain(review::sentences(answer, &message)))
        }
        _ => lines.extend(sentences(answer, &message).into_iter().chain(notes)),
    }
    format!("{}{}\n", line_prefix(answer.line), lines.join("\n  "))
}

/// The goal's name if it has one, and its cells if they are few or it has none.
fn goal_note(goal: &Goal) -> String {
    match (goal.name(), goal.shape()) {
        (Some(name), Some(shape)) if shape.is_packable() => format!("goal {name} ({goal})"),
        (None, Some(shape)) => format!("goal {}", brief(goal, shape)),
        (name, _) => format!("goal {}", name.unwrap_or_default()),
    }
}

/// The `cells` of a board or a goal, or only its `shape` if they would fill the screen.
fn brief(cells: &impl Display, shape: Shape) -> String {
    if shape.cells() <= 100 { cells.to_string() } else { format!("({shape} board)") }
}

fn sentences(answer: &Answer, message: &str) -> Vec<String> {
    let length = counted(answer.length.unwrap_or_default(), "move");
    let moves = answer.moves.as_deref().unwrap_or_default();
    vec![match answer.status {
        Status::Solved if answer.length == Some(0) => "Already solved.".into(),
        Status::Solved if let Some(best) = &answer.best => {
            format!("{length} to go. Best next: {}", best.join(" or "))
        }
        Status::Solved
            if let Some((count, solutions)) = answer.count.zip(answer.solutions.as_ref()) =>
        {
            let (count, listed) = (count as usize, solutions.len());
            let cut = (listed < count).then(|| format!(", of which the first {listed}"));
            let heading = format!(
                "{} of {length}{}:",
                counted(count, "optimal solution"),
                cut.unwrap_or_default()
            );
            return [heading].into_iter().chain(solutions.iter().cloned()).collect();
        }
        Status::Solved => format!("Optimal in {length}: {moves}"),
        Status::Found => {
            return vec![format!("Found {length}: {moves}"), format!("This is {message}.")];
        }
        Status::Estimated
            if let Some((value, heuristic)) = answer.estimate.zip(answer.heuristic) =>
        {
            format!("At least {}, by the heuristic {}.", counted(value, "move"), heuristic.name())
        }
        Status::Unsolvable => format!("Unsolvable: {message}."),
        Status::Limit => format!("Stopped: {message}."),
        Status::Error => format!("Error: {message}."),
        _ => "Done.".into(),
    }]
}

/// A prefix such as `line 3: `, or nothing for an answer that has no `line` of the input.
pub(super) fn line_prefix(line: Option<u64>) -> String {
    line.map(|line| format!("line {line}: ")).unwrap_or_default()
}
