//! A review as sentences: the few things that cost most, and then the summary.

use std::{cmp::Reverse, fmt::Display};

use crate::{
    picture::counted,
    protocol::{Answer, Status, WrittenDetour, WrittenStage},
    puzzle::Metric,
};

/// How many detours get a line of their own.
const DETOURS: usize = 5;
/// The most loops, or mistakes, that are named apart from the detours with their own lines.
const OTHERS: usize = 3;
/// The most characters of moves that are quoted in a detour's line, and in that of a whole solution.
const QUOTED_DETOUR: usize = 160;
const QUOTED_SOLUTION: usize = 1600;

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
    lines.extend(stage_lines(answer.splits.as_deref().unwrap_or_default(), length));
    lines.extend(shortest_line(answer));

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
    let mut lines: Vec<String> = costly.iter().copied().map(detour_line).collect();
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

fn detour_line(detour: &WrittenDetour) -> String {
    let WrittenDetour { first, last, moves, better, saved, inner_loop } = detour;
    let quote = if moves.len() <= QUOTED_DETOUR { format!(" ({moves})") } else { String::new() };
    let inner = inner_loop.map(|[first, last]| format!(", with a loop from {first} to {last},"));
    let subject = format!("Moves {first} to {last}{quote}{}", inner.unwrap_or_default());
    match &better[..] {
        "" => format!("{subject} are a loop: {saved} saved without them."),
        _ => format!("{subject} could be {better}: {saved} saved."),
    }
}

/// A table of `stages`, which adds up to the `length` of the whole solve.
fn stage_lines(stages: &[WrittenStage], length: usize) -> Vec<String> {
    let Some(final_stage) = stages.last() else { return Vec::new() };
    let row = |name: &str, cells: [&dyn Display; 4], note: &str| {
        let [last, took, best, lost] = cells;
        format!("{name:<12}{last:>8}{took:>7}{best:>7}{lost:>7}  {note}").trim_end().to_string()
    };
    let mut lines = vec![row("Stage", [&"Ends at", &"Moves", &"Best", &"Lost"], "")];
    for WrittenStage { stage, last, length, best, proven, .. } in stages {
        let note = if *proven { "best is optimal" } else { "" };
        lines.push(row(stage, [last, length, best, &(length - best)], note));
    }
    if final_stage.last < length {
        lines.push(row("unfinished", [&"", &(length - final_stage.last), &"", &""], ""));
    }
    let lost: usize = stages.iter().map(|stage| stage.length - stage.best).sum();
    lines.push(row("in all", [&"", &length, &"", &lost], ""));
    lines
}

/// The solution that the upper bound of the review `answer` rests on, unless that is the player's own.
fn shortest_line(answer: &Answer) -> Option<String> {
    let (moves, length) = answer.shortest.as_ref().zip(answer.upper_bound)?;
    let is_own = answer.status == Status::Finished && answer.length == Some(length);
    let subject = format!("A solution of {}", counted(length, "move"));
    (!is_own).then(|| match moves.len() <= QUOTED_SOLUTION {
        true => format!("{subject}: {moves}"),
        false => format!("{subject} is too long to show; --json gives it."),
    })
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
