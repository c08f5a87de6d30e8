//! A review as sentences: the few things that cost most, and then the summary.

use std::cmp::Reverse;

use crate::{
    picture::counted,
    protocol::{Answer, Status, WrittenDetour},
    puzzle::Metric,
};

/// How many detours get a line of their own.
const DETOURS: usize = 5;
/// The most loops, or mistakes, that are named apart from the detours with their own lines.
const OTHERS: usize = 3;

/// The move number of each mistake in the review `answer`, with the better move if there was one.
pub(super) fn mistakes(answer: &Answer) -> impl Iterator<Item = (usize, Option<&str>)> {
    let better = answer.better.iter().flatten().map(Option::as_deref);
    answer.mistakes.iter().flatten().copied().zip(better)
}

/// The lines that describe the review `answer`. `message` is the answer's message, made printable.
pub(super) fn sentences(answer: &Answer, message: &str) -> Vec<String> {
    let detours = answer.detours.as_deref().unwrap_or_default();
    let mut lines = detour_lines(detours);
    lines.extend(mistake_lines(answer, detours));

    let length = answer.length.unwrap_or_default();
    let is_finished = answer.status == Status::Finished;
    let bound = |bound: Option<usize>| answer.optimal.or(bound).unwrap_or_default();
    let bounds = (bound(answer.lower_bound), bound(answer.upper_bound));
    let other_length = match answer.metric.unwrap_or_default() {
        Metric::Single => answer.multi_length.map(|length| format!(" ({length} multi-tile)")),
        Metric::Multi => answer.single_length.map(|length| format!(" ({length} single-tile)")),
    };
    let played = counted(length, "move") + &other_length.unwrap_or_default();
    let needs = match bounds {
        (least, most) if least == most => format!("The board needs {}.", counted(most, "move")),
        (least, most) => format!("The board needs {least} to {most} moves."),
    };
    lines.push(match bounds {
        _ if !is_finished => format!("Not solved in {played}: {message}. {needs}"),
        _ if !message.is_empty() => format!("Solved in {played}; {message}. {needs}"),
        (least, _) if least == length => format!("Solved in {played}, which is optimal."),
        (least, most) if least == most => {
            format!("Solved in {played}, {} more than the optimal {least}.", length - least)
        }
        _ => format!("Solved in {played}. {needs}"),
    });
    lines
}

fn detour_lines(detours: &[WrittenDetour]) -> Vec<String> {
    let mut by_cost: Vec<&WrittenDetour> = detours.iter().collect();
    by_cost.sort_by_key(|detour| Reverse(detour.saved));
    let (costly, rest) = by_cost.split_at_mut(detours.len().min(DETOURS));
    costly.sort_by_key(|detour| detour.first);
    let line = |WrittenDetour { first, last, better, saved, inner_loop }: &WrittenDetour| {
        let inner =
            inner_loop.map(|[first, last]| format!(", with a loop from {first} to {last},"));
        match &better[..] {
            "" => format!("Moves {first} to {last} are a loop: {saved} saved without them."),
            _ => format!(
                "Moves {first} to {last}{} could be {better}: {saved} saved.",
                inner.unwrap_or_default()
            ),
        }
    };
    let mut lines: Vec<String> = costly.iter().copied().map(line).collect();
    if !rest.is_empty() {
        let saved: usize = rest.iter().map(|detour| detour.saved).sum();
        let loops = rest.iter().filter_map(|detour| {
            detour.inner_loop.or(detour.better.is_empty().then_some([detour.first, detour.last]))
        });
        let mut loops: Vec<String> =
            loops.map(|[first, last]| format!("{first} to {last}")).collect();
        if loops.len() > OTHERS {
            let more = format!("and {} more", loops.len() - OTHERS);
            loops.splice(OTHERS.., [more]);
        }
        let loops = (!loops.is_empty()).then(|| format!(" (loops: moves {})", loops.join(", ")));
        let others = counted(rest.len(), "other detour");
        lines.push(format!("{others}: {saved} saved{}.", loops.unwrap_or_default()));
    }
    lines
}

/// Lines about the mistakes in `answer` that lie outside all of `detours`.
fn mistake_lines(answer: &Answer, detours: &[WrittenDetour]) -> Vec<String> {
    let is_outside = |(number, _): &(usize, _)| {
        let next = detours.get(detours.partition_point(|detour| detour.last < *number));
        next.is_none_or(|detour| detour.first > *number)
    };
    let mistakes: Vec<_> = mistakes(answer).filter(is_outside).collect();
    let line = |(number, better): (usize, Option<&str>)| match better {
        Some(better) => format!("Move {number} led no nearer to the goal; {better} was better."),
        None => format!("Move {number} came after the board was solved."),
    };
    if mistakes.len() <= OTHERS {
        return mistakes.into_iter().map(line).collect();
    }
    let later = format!("{} later moves, in no short detour, led no nearer.", mistakes.len() - 1);
    vec![line(mistakes[0]), later]
}
