//! A comparison as a bar chart of nodes generated, on a log scale, and words that explain its rows.

use super::{
    counted, end_captions,
    svg::{self, BLUE, GRIDLINE, ORANGE},
};
use crate::{
    api::{Heuristic, Reason},
    protocol::Answer,
};

const LEFT: usize = 170;
const PLOT: usize = 440;
const RIGHT: usize = 230;
const ROW: usize = 24;

/// Draws an SVG bar chart with one panel per board. A panel's rows are answers to
/// [`Task::Measure`](crate::protocol::Task::Measure); answers with no node counts are left out.
pub fn chart_svg(panels: &[Vec<Answer>]) -> String {
    let most = panels.iter().flatten().filter_map(|row| row.generated).max().unwrap_or(1);
    let decades = most.max(1).ilog10() + 1;
    let across =
        |nodes: u64| ((nodes.max(1) as f64).log10() / f64::from(decades) * PLOT as f64) as usize;
    let title = "Nodes generated, on a log scale";
    let (mut body, mut y) = (svg::text((16, 28), 16, "start", title), 34);
    for panel in panels {
        let rows: Vec<_> =
            panel.iter().filter_map(|row| Some((row, row.heuristic?, row.generated?))).collect();
        let Some(puzzle) = rows.first().and_then(|(row, ..)| row.puzzle()) else { continue };
        let length =
            panel.iter().find_map(|row| Some(format!(": {}", counted(row.length?, "move"))));
        let [from, to] = end_captions(&puzzle);
        let heading = format!("{from} {to}{}", length.unwrap_or_default());
        body += &svg::text((16, y + 20), 13, "start", heading);
        y += 32;
        let height = rows.len() * ROW;
        for nodes in (0..=decades).map(|decade| 10u64.saturating_pow(decade)) {
            let x = LEFT + across(nodes);
            body += &svg::rect((x, y), (1, height), &format!("fill=\"{GRIDLINE}\""));
            body +=
                &svg::text((x, y + height + 17), 11, "middle", svg::power_of_ten(nodes.ilog10()));
        }
        for (row, heuristic, generated) in rows {
            let (algorithm, colour) =
                if row.peak_open.is_none() { ("IDA*", BLUE) } else { ("A*", ORANGE) };
            let note = row.reason.map(|reason| format!(", then {}", why_stopped(reason)));
            let opacity = if note.is_some() { 0.35 } else { 1.0 };
            let name = format!("{algorithm}, {}", heuristic.name());
            let bar = across(generated);
            let fill = format!("fill=\"{colour}\" opacity=\"{opacity}\"");
            let count = format!("{generated}{}", note.unwrap_or_default());
            body += &svg::text((LEFT - 8, y + 16), 12, "end", name);
            body += &svg::rect((LEFT, y + 4), (bar.max(1), ROW - 8), &fill);
            body += &svg::text((LEFT + bar + 6, y + 16), 12, "start", count);
            y += ROW;
        }
        y += 28;
    }
    svg::document((LEFT + PLOT + RIGHT, y + 4), title, "white", &body)
}

/// Why a row of a comparison has no length, in a few words.
pub(crate) fn why_stopped(reason: Reason) -> &'static str {
    match reason {
        Reason::Memory => "out of memory",
        Reason::Length => "past the length wanted",
        _ => "out of time",
    }
}

/// Says why the heuristics in one board's `rows` tie, if they do: if all but `none` gave the
/// same estimate, and made the first algorithm expand as many boards.
pub fn why_tied(rows: &[Answer]) -> Option<String> {
    let mut informed = rows
        .iter()
        .filter(|row| row.algorithm == rows[0].algorithm && row.heuristic != Some(Heuristic::None));
    let (first, outcome) = (informed.next()?, |row: &Answer| (row.estimate, row.expanded));
    let others: Vec<_> = informed.map(outcome).collect();
    if others.is_empty() || others.iter().any(|&other| other != outcome(first)) {
        return None;
    }
    let (estimate, length) = first.estimate.zip(first.length)?;
    let moves = counted(estimate, "move");
    Some(if estimate == length {
        format!("the heuristics tie, since each gives the exact distance of {moves}")
    } else {
        format!("the heuristics tie, since each gives the same estimate of {moves}")
    })
}
