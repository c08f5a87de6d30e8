//! Answers as text: one line for a pipe, or sentences for a terminal.

use std::time::Duration;

use crate::{
    api::{Answer, Status},
    picture::counted,
    puzzle::{Board, Goal},
    text::Notation,
};

/// One line for a board, or one for each scramble.
pub(super) fn plain(answer: &Answer) -> String {
    let number = |number: Option<usize>| number.unwrap_or(0).to_string();
    let mut words = Vec::new();
    match answer.status {
        Status::Solved => {
            words.push(number(answer.length));
            words.extend(answer.count.map(|count| count.to_string()));
            let listed = answer.solutions.as_ref().or(answer.best.as_ref());
            words.extend(
                listed
                    .map_or(answer.moves.as_slice(), Vec::as_slice)
                    .iter()
                    .filter(|moves| !moves.is_empty())
                    .cloned(),
            );
        }
        Status::Finished | Status::Unfinished => {
            let verdict = if answer.status == Status::Finished { "finished" } else { "unfinished" };
            words.extend([verdict.into(), number(answer.length), number(answer.optimal)]);
            words.extend(
                mistakes(answer).map(|(at, better)| format!("{at}:{}", better.unwrap_or("-"))),
            );
        }
        Status::Scrambled => {
            let boards = || answer.boards.iter().flatten().map(Board::to_string).collect();
            return answer
                .scrambles
                .clone()
                .unwrap_or_else(boards)
                .into_iter()
                .map(|line| line + "\n")
                .collect();
        }
        Status::Limit => words.extend(
            ["limit".into()].into_iter().chain(answer.lower_bound.map(|bound| bound.to_string())),
        ),
        Status::Unsolvable => words.push("unsolvable".into()),
        Status::Ok => words.push("ok".into()),
        Status::Error => words.push("error".into()),
    }
    words.join(" ") + "\n"
}

/// A few lines that name the goal and the notation.
pub(super) fn friendly(answer: &Answer) -> String {
    let moves = |length: Option<usize>| counted(length.unwrap_or(0), "move");
    let message = answer.message.as_deref().unwrap_or_default();
    let mut lines = match (answer.status, &answer.best, &answer.solutions) {
        (Status::Solved, ..) if answer.length == Some(0) => vec!["Already solved.".into()],
        (Status::Solved, Some(best), _) => {
            vec![format!("{} to go. Best next: {}", moves(answer.length), best.join(" or "))]
        }
        (Status::Solved, _, Some(solutions)) => {
            let count = answer.count.unwrap_or(0) as usize;
            let cut = if solutions.len() < count {
                format!(", of which the first {}", solutions.len())
            } else {
                String::new()
            };
            let heading =
                format!("{} of {}{cut}:", counted(count, "optimal solution"), moves(answer.length));
            [heading].into_iter().chain(solutions.iter().cloned()).collect()
        }
        (Status::Solved, ..) => vec![format!(
            "Optimal in {}: {}",
            moves(answer.length),
            answer.moves.as_deref().unwrap_or_default()
        )],
        (Status::Finished | Status::Unfinished, ..) => {
            let verdict = match (answer.status, answer.excess) {
                (Status::Finished, Some(0)) => {
                    format!("Solved in {}, which is optimal.", moves(answer.length))
                }
                (Status::Finished, excess) => format!(
                    "Solved in {}, {} more than the optimal {}.",
                    moves(answer.length),
                    excess.unwrap_or(0),
                    answer.optimal.unwrap_or(0)
                ),
                _ => format!("Not solved: {message}. The board needs {}.", moves(answer.optimal)),
            };
            let advice = mistakes(answer).map(|(at, better)| match better {
                Some(better) => format!("Move {at} led away from the goal; {better} was better."),
                None => format!("Move {at} left the solved board."),
            });
            [verdict].into_iter().chain(advice).collect()
        }
        (Status::Unsolvable, ..) => vec![format!("Unsolvable: {message}.")],
        (Status::Limit, ..) => vec![format!("Stopped: {message}.")],
        _ => vec![format!("Error: {message}.")],
    };
    let mut notes = Vec::new();
    notes.extend(answer.goal.map(|goal| {
        Goal::name_of(goal).map_or(format!("goal {goal}"), |name| format!("goal {name} ({goal})"))
    }));
    notes.extend(answer.notation.map(|notation| match notation {
        Notation::Blank => "letters move the blank".into(),
        Notation::Tile => "letters move a tile".into(),
        Notation::Numbers => "numbers are the tiles moved".into(),
    }));
    notes.extend(
        answer
            .seconds
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
            .map(|time| format!("{time:.1?}")),
    );
    lines.extend((!notes.is_empty()).then(|| notes.join("; ")));
    lines.splice(..0, answer.board.map(|board| board.to_string()));
    format!("{}{}\n", place(answer), lines.join("\n  "))
}

/// `line 3: `, if the answer has a line.
pub(super) fn place(answer: &Answer) -> String {
    answer.line.map(|line| format!("line {line}: ")).unwrap_or_default()
}

fn mistakes(answer: &Answer) -> impl Iterator<Item = (usize, Option<&str>)> {
    answer
        .mistakes
        .iter()
        .flatten()
        .copied()
        .zip(answer.better.iter().flatten().map(Option::as_deref))
}
