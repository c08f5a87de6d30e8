//! Splits: a solve divided into the stages that players use, each beside the best that was found.
//!
//! A stage takes a row or a fringe off the rectangle that is still unsolved, on the side far from the
//! blank's goal cell. It ends with the last move that touches its cells or an earlier stage's. The
//! next stage's moves therefore stay inside the smaller rectangle, which is a puzzle of its own.

use std::ops::Range;

use super::{Error, Job, Options, Question, choose::proves_multi_tile, review::after, solve};
use crate::{
    backend::SearchMode,
    named::named_enum,
    puzzle::{Goal, Grid, Metric, Move, Puzzle, Shape},
    search::beam::Effort,
    text::ErrorCode,
};

/// Fringes are taken off until no side is longer than this. A rectangle as small is solved optimally.
const LAST_SIDE: usize = 4;
/// A longer rectangle is solved optimally too, if it has no more cells than this.
const MOST_OPTIMAL_CELLS: usize = 12;

named_enum! {
    /// What each stage of a solve finishes.
    pub enum StageKind {
        /// One row at a time, and then the last two together
        #[serde(alias = "rows")]
        #[cfg_attr(feature = "cli", value(alias = "rows"))]
        Row = "row",
        /// A row and a column at a time, and then the last 4x4
        #[serde(alias = "fringes")]
        #[cfg_attr(feature = "cli", value(alias = "fringes"))]
        Fringe = "fringe",
        /// By rows or by fringes, as the solve went. A board of up to 16 cells gets no splits
        Auto = "auto",
    }
}

/// One stage of a solve. Moves are counted in the metric that was asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stage {
    /// What the stage finished, such as `row 1`, `column 1`, `fringe 2` or `last 4x4`.
    pub name: String,
    /// The number of the stage's last move, from 1.
    pub last: usize,
    /// How many moves the stage took.
    pub length: usize,
    /// The board that the stage began from.
    pub board: Grid,
    /// The fewest moves that were found to finish the stage from `board`, leaving the earlier stages
    /// alone. They are the stage's own if no fewer were found.
    pub best: Vec<Move>,
    /// Whether `best` is proven to be the fewest such moves.
    pub is_optimal: bool,
}

/// The rectangle of a board that is unsolved when a stage begins.
#[derive(Clone, PartialEq)]
struct Area {
    rows: Range<usize>,
    columns: Range<usize>,
}

/// A stage that a solve has finished.
struct FinishedStage {
    name: String,
    last: usize,
    area: Area,
    /// The part of `area` that is left to later stages, if there are any.
    rest: Option<Area>,
}

/// The stages of `kind` that `moves` finish, in order.
pub(crate) async fn splits(
    job: &Job,
    puzzle: &Puzzle,
    moves: &[Move],
    kind: StageKind,
) -> Result<Vec<Stage>, Error> {
    let Goal::Board(goal) = puzzle.goal() else {
        return Err(ErrorCode::BadGoal
            .error("splits need a whole goal, with no open cells")
            .into());
    };
    after(&puzzle.board(), moves)?;
    if !puzzle.is_solvable() {
        return Err(Error::Unsolvable(puzzle.clone().into()));
    }
    let metric = job.options.metric;
    let (mut board, mut slides) = (puzzle.board(), metric.slides(moves));
    let mut stages: Vec<Stage> = Vec::new();
    for stage in finished_stages(&board, &goal, moves, metric, kind) {
        let length = stage.last - stages.last().map_or(0, |before| before.last);
        let played: Vec<Move> = slides.by_ref().take(length).flat_map(|it| it.moves()).collect();
        let (began, part) = (board.clone(), stage.puzzle(&board, &goal)?);
        board = after(&board, &played)?;
        let (best, is_optimal) = best_of_stage(job, &part, played, goal.shape()).await?;
        let FinishedStage { name, last, .. } = stage;
        stages.push(Stage { name, last, length, board: began, best, is_optimal });
    }
    Ok(stages)
}

/// The shorter of `played` and the solution that is found for `part` of a board of the shape `whole`,
/// and whether that is optimal. If a limit leaves no solution, the result is `played`.
async fn best_of_stage(
    job: &Job,
    part: &Puzzle,
    played: Vec<Move>,
    whole: Shape,
) -> Result<(Vec<Move>, bool), Error> {
    let (shape, Options { metric, effort, timeout, .. }) = (part.shape(), job.options);
    if played.is_empty() {
        return Ok((played, true));
    }
    let is_small =
        shape.cells() <= MOST_OPTIMAL_CELLS || shape.width().max(shape.height()) <= LAST_SIDE;
    let mut exact = Options { metric, timeout, ..Options::default() };
    if !proves_multi_tile(part, &exact, job.resources().light_tables) {
        exact.metric = Metric::Single;
    }
    let beams_effort = effort.or(Some(Effort::for_stages(whole)));
    let beams = Options { effort: beams_effort, metric: Metric::Single, ..exact };
    // Beams stand in for an exact search whose tables do not fit.
    let attempts = (is_small && effort.is_none()).then_some(exact).into_iter().chain([beams]);
    for options in attempts.take_while(|_| !job.context.is_stopped()) {
        let question = Question::Solve(SearchMode::FirstSolution);
        let found = match Box::pin(solve(job, part, question, options)).await {
            Err(Error::Limit(_)) => continue,
            found => found?,
        };
        let is_optimal = found.metric == metric && found.is_optimal();
        let is_shorter = metric.length(&found.moves) < metric.length(&played);
        return Ok((if is_shorter { found.moves } else { played }, is_optimal));
    }
    Ok((played, false))
}

/// The stages of `kind` that the legal `moves` from `start` finish for good.
fn finished_stages(
    start: &Grid,
    goal: &Grid,
    moves: &[Move],
    metric: Metric,
    kind: StageKind,
) -> Vec<FinishedStage> {
    let (shape, mut board) = (goal.shape(), start.clone());
    // The number of the last move that changed each cell.
    let mut last_moves = vec![0; shape.cells()];
    for (number, slide) in (1..).zip(metric.slides(moves)) {
        for step in slide.moves() {
            last_moves[board.blank()] = number;
            board.slide(step);
            last_moves[board.blank()] = number;
        }
    }
    let stages_of = |kind: StageKind| -> Vec<FinishedStage> {
        let areas = Area::all(goal, kind);
        let stage = |(index, area): (usize, &Area)| {
            let rest = areas.get(index + 1).cloned();
            let is_done = |&cell: &usize| rest.as_ref().is_none_or(|it| !it.has(shape, cell));
            let last = (0..shape.cells()).filter(is_done).try_fold(0, |last, cell| {
                (board.tile(cell) == goal.tile(cell)).then(|| last_moves[cell].max(last))
            })?;
            let name = match &rest {
                Some(rest) if rest.columns == area.columns => format!("row {}", index + 1),
                Some(rest) if rest.rows == area.rows => format!("column {}", index + 1),
                Some(_) => format!("fringe {}", index + 1),
                None => format!("last {}x{}", area.columns.len(), area.rows.len()),
            };
            Some(FinishedStage { name, last, area: area.clone(), rest })
        };
        areas.iter().enumerate().map_while(stage).collect()
    };
    if kind != StageKind::Auto {
        return stages_of(kind);
    }
    // A solve by fringes finishes its first column before its second row. A narrow board's fringes
    // have no column, and it is solved by rows.
    let [rows, fringes] = [StageKind::Row, StageKind::Fringe].map(stages_of);
    let second_row = rows.get(1).map_or(usize::MAX, |stage| stage.last);
    let is_fringe = |first: &FinishedStage| shape.width() > LAST_SIDE && first.last < second_row;
    if fringes.first().is_some_and(is_fringe) { fringes } else { rows }
}

impl Area {
    /// The area of each stage of `kind` towards `goal`, from the whole board down.
    fn all(goal: &Grid, kind: StageKind) -> Vec<Area> {
        let shape = goal.shape();
        let (blank_row, blank_column) = shape.place(goal.blank());
        // A board that is no larger than 4x4 still has one fringe.
        let last_side = LAST_SIDE.min(shape.width().max(shape.height()) - 1).max(2);
        let (last_height, last_width) = match kind {
            StageKind::Row => (2, shape.width()),
            _ => (last_side, last_side),
        };
        let shorter = |lines: &Range<usize>, blank: usize, least: usize| match lines.len() {
            length if length <= least => lines.clone(),
            length if 2 * (blank - lines.start) + 1 < length => lines.start..lines.end - 1,
            _ => lines.start + 1..lines.end,
        };
        let next = |area: &Area| {
            let rows = shorter(&area.rows, blank_row, last_height);
            let columns = shorter(&area.columns, blank_column, last_width);
            Some(Area { rows, columns }).filter(|smaller| smaller != area)
        };
        let whole = Area { rows: 0..shape.height(), columns: 0..shape.width() };
        std::iter::successors(Some(whole), next).collect()
    }

    /// Whether `cell`, of a board of `shape`, is in the area.
    fn has(&self, shape: Shape, cell: usize) -> bool {
        let (row, column) = shape.place(cell);
        self.rows.contains(&row) && self.columns.contains(&column)
    }
}

impl FinishedStage {
    /// The stage as a puzzle on its own area, from `board`. The tiles are numbered afresh.
    fn puzzle(&self, board: &Grid, goal: &Grid) -> Result<Puzzle, Error> {
        let whole = goal.shape();
        let shape = Shape::new(self.area.columns.len(), self.area.rows.len())?;
        let cells: Vec<_> = (0..whole.cells()).filter(|&it| self.area.has(whole, it)).collect();
        let mut numbers = vec![0; whole.cells()];
        let tiles = cells.iter().map(|&cell| goal.tile(cell)).filter(|&tile| tile != 0);
        (1..).zip(tiles).for_each(|(number, tile)| numbers[tile] = number);
        let start: Vec<u32> = cells.iter().map(|&cell| numbers[board.tile(cell)]).collect();
        let is_placed = |cell| self.rest.as_ref().is_none_or(|rest| !rest.has(whole, cell));
        let placed = cells.iter().map(|&cell| is_placed(cell).then(|| numbers[goal.tile(cell)]));
        let goal = Goal::with_open_cells(shape, &Vec::from_iter(placed))?;
        Ok(Puzzle::on_grid(Grid::new(shape, &start)?, &goal)?)
    }
}
