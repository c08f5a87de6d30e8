//! A comparison over many boards, as means by solution length: the table that textbooks print.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{counted, display_name};
use crate::{
    api::{Algorithm, Heuristic},
    protocol::Answer,
    puzzle::{Goal, Grid},
};

/// One algorithm with one heuristic.
pub(super) type Series = (Algorithm, Heuristic);

/// Running sums over the boards of a comparison. Memory use does not grow with the board count.
#[derive(Default)]
pub struct Means {
    /// The algorithm and heuristic pairs, in order of first appearance.
    pub(super) series: Vec<Series>,
    /// The totals, keyed by solution length and by index into `series`.
    sums: BTreeMap<(usize, usize), SeriesSums>,
    /// The number of boards of each solution length.
    boards: BTreeMap<usize, usize>,
    unsolved: usize,
    /// The first board's goal, and whether any later board had a different goal.
    pub(super) goal: Option<(Grid, bool)>,
}

#[derive(Default)]
struct SeriesSums {
    boards: usize,
    stopped: usize,
    expanded: u64,
    generated: u64,
    branching_factor: f64,
}

/// The means of one algorithm with one heuristic, on the boards of one length.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mean {
    /// The length of the boards' optimal solutions.
    pub length: usize,
    /// The search algorithm that was measured.
    pub algorithm: Algorithm,
    /// The heuristic that guided the search.
    pub heuristic: Heuristic,
    /// The number of boards that the means are taken over.
    pub boards: usize,
    /// The number of searches that ran out of time or memory. If not 0, the true means are higher.
    pub stopped: usize,
    /// The mean number of nodes expanded.
    pub expanded: f64,
    /// The mean number of nodes generated.
    pub generated: f64,
    /// The mean effective branching factor, unless a search was stopped or the length is 0.
    pub branching_factor: Option<f64>,
}

impl Means {
    /// Adds one board's answers to [`Task::Measure`](crate::protocol::Task::Measure).
    pub fn add(&mut self, rows: &[Answer]) {
        let Some(length) = rows.iter().find_map(|row| row.length) else {
            return self.unsolved += usize::from(rows.iter().any(|row| row.heuristic.is_some()));
        };
        *self.boards.entry(length).or_default() += 1;
        for row in rows {
            let (Some(Goal::Board(goal)), Some(heuristic)) = (&row.goal, row.heuristic) else {
                continue;
            };
            let (first, has_others) = self.goal.get_or_insert_with(|| (goal.clone(), false));
            *has_others |= first != goal;
            let algorithm = if row.peak_open.is_some() { Algorithm::Astar } else { Algorithm::Ida };
            let known = self.series.iter().position(|&it| it == (algorithm, heuristic));
            let number = known.unwrap_or(self.series.len());
            self.series.extend(known.is_none().then_some((algorithm, heuristic)));
            let sums = self.sums.entry((length, number)).or_default();
            sums.boards += 1;
            sums.stopped += usize::from(row.length.is_none());
            sums.expanded += row.expanded.unwrap_or(0);
            sums.generated += row.generated.unwrap_or(0);
            sums.branching_factor += row.branching_factor.unwrap_or(0.0);
        }
    }

    /// How many boards have been measured.
    pub fn boards(&self) -> usize {
        self.boards.values().sum::<usize>() + self.unsolved
    }

    /// The means of each algorithm and heuristic, in order of solution length.
    pub fn all(&self) -> impl Iterator<Item = Mean> {
        self.sums.iter().map(|(&(length, number), sums)| {
            let (algorithm, heuristic) = self.series[number];
            let SeriesSums { boards, stopped, .. } = *sums;
            let mean = |sum: f64| (sum / boards as f64 * 1e4).round() / 1e4;
            Mean {
                length,
                algorithm,
                heuristic,
                boards,
                stopped,
                expanded: mean(sums.expanded as f64),
                generated: mean(sums.generated as f64),
                branching_factor: (stopped == 0 && length > 0).then(|| mean(sums.branching_factor)),
            }
        })
    }

    /// For each algorithm, a table of nodes generated and one of branching factors.
    pub fn text(&self) -> String {
        let generated =
            |it: &Mean| format!("{}{:.0}", if it.stopped > 0 { ">" } else { "" }, it.generated);
        let factor = |it: &Mean| it.branching_factor.map_or("-".into(), |it| format!("{it:.2}"));
        let is_used = |algorithm: &Algorithm| self.series.iter().any(|it| it.0 == *algorithm);
        let tables = Algorithm::ALL.into_iter().filter(is_used).flat_map(|algorithm| {
            [
                self.table(algorithm, "nodes generated", generated),
                self.table(algorithm, "b*", factor),
            ]
        });
        let notes =
            self.notes(">").into_iter().map(|note| note + "\n").reduce(|all, note| all + &note);
        tables.chain(notes).collect::<Vec<_>>().join("\n")
    }

    /// Footnotes on stopped searches and unsolved boards. `mark` is what flags an underestimate.
    pub(super) fn notes(&self, mark: &str) -> Vec<String> {
        let is_low = self.sums.values().any(|sums| sums.stopped > 0);
        let low = is_low
            .then(|| format!("{mark} marks a mean that is too low, since a search was stopped."));
        let left_out = (self.unsolved > 0).then(|| {
            format!("Left out: {} that no search solved.", counted(self.unsolved, "board"))
        });
        low.into_iter().chain(left_out).collect()
    }

    fn table(&self, algorithm: Algorithm, name: &str, cell: impl Fn(&Mean) -> String) -> String {
        let column = |heading: &str, cell: &dyn Fn(usize, usize) -> String| -> Vec<String> {
            let cells = self.boards.iter().map(|(&length, &boards)| cell(length, boards));
            let cells: Vec<String> = [heading.into()].into_iter().chain(cells).collect();
            let width = cells.iter().map(String::len).max().unwrap_or(0);
            cells.iter().map(|cell| format!("{cell:>width$}")).collect()
        };
        let mut columns = vec![
            column("length", &|it, _| it.to_string()),
            column("boards", &|_, it| it.to_string()),
        ];
        for &(_, heuristic) in self.series.iter().filter(|series| series.0 == algorithm) {
            columns.push(column(heuristic.name(), &|length, _| {
                let is_it = |it: &Mean| {
                    (it.length, it.algorithm, it.heuristic) == (length, algorithm, heuristic)
                };
                self.all().find(is_it).map_or("-".into(), |mean| cell(&mean))
            }));
        }
        let line =
            |at: usize| columns.iter().map(|it| &it[at][..]).collect::<Vec<_>>().join("  ") + "\n";
        let lines: String = (0..=self.boards.len()).map(line).collect();
        format!("{}: mean {name}, by solution length\n{lines}", display_name(algorithm))
    }
}
