//! A comparison as a bar chart of nodes generated, on a log scale.

use super::{
    counted, ends,
    svg::{self, ACCENT, RULE, SECOND},
};
use crate::{
    api::{Algorithm, Reason},
    protocol::{Outcome, Reply},
};

const LEFT: usize = 170;
const PLOT: usize = 440;
const RIGHT: usize = 230;
const ROW: usize = 24;

/// Draws one panel for each board. A panel's rows are replies to
/// [`Task::Measure`](crate::protocol::Task::Measure); those with no counts are left out.
pub fn chart_svg(panels: &[Vec<Reply>]) -> String {
    let most = panels
        .iter()
        .flatten()
        .filter_map(|row| Some(row.work.as_ref()?.generated))
        .max()
        .unwrap_or(1);
    let decades = most.max(1).ilog10() + 1;
    let across =
        |nodes: u64| ((nodes.max(1) as f64).log10() / f64::from(decades) * PLOT as f64) as usize;
    let title = "Nodes generated, on a log scale";
    let (mut body, mut y) = (svg::text((16, 28), 16, "start", title), 34);
    for panel in panels {
        let rows: Vec<_> = panel
            .iter()
            .filter_map(|row| Some((&row.outcome, row.puzzle.as_ref()?, row.work.as_ref()?)))
            .collect();
        let Some((_, puzzle, _)) = rows.first() else { continue };
        let length = rows.iter().find_map(|(outcome, ..)| match outcome {
            Outcome::Solved { length, .. } => Some(format!(": {}", counted(*length, "move"))),
            _ => None,
        });
        let [from, to] = ends(puzzle);
        body += &svg::text(
            (16, y + 20),
            13,
            "start",
            format!("{from} {to}{}", length.unwrap_or_default()),
        );
        y += 32;
        for nodes in (0..=decades).map(|decade| 10u64.saturating_pow(decade)) {
            let label = svg::power_of_ten(nodes.ilog10());
            body += &svg::rect(
                (LEFT + across(nodes), y),
                (1, rows.len() * ROW),
                &format!("fill=\"{RULE}\""),
            );
            body +=
                &svg::text((LEFT + across(nodes), y + rows.len() * ROW + 17), 11, "middle", label);
        }
        for (outcome, _, work) in rows {
            let (heuristic, generated) = (work.heuristic, work.generated);
            let is_ida = work.algorithm == Algorithm::Ida.name();
            let (algorithm, colour) = if is_ida { ("IDA*", SECOND) } else { ("A*", ACCENT) };
            let (opacity, note) = match outcome {
                Outcome::Solved { .. } => (1.0, ""),
                Outcome::Limit { reason: Reason::Memory, .. } => (0.35, ", then out of memory"),
                _ => (0.35, ", then out of time"),
            };
            body += &svg::text(
                (LEFT - 8, y + 16),
                12,
                "end",
                format!("{algorithm}, {}", heuristic.name()),
            );
            body += &svg::rect(
                (LEFT, y + 4),
                (across(generated).max(1), ROW - 8),
                &format!("fill=\"{colour}\" opacity=\"{opacity}\""),
            );
            body += &svg::text(
                (LEFT + across(generated) + 6, y + 16),
                12,
                "start",
                format!("{generated}{note}"),
            );
            y += ROW;
        }
        y += 28;
    }
    svg::document((LEFT + PLOT + RIGHT, y + 4), title, "white", &body)
}
