//! A solve divided into rows or fringes, and the multi-tile metric where it has no exact search.

use taquin::{
    Error, Goal, Grid, Metric, Move, Notation, Options, Puzzle, Shape,
    api::{Stage, StageKind},
};

use crate::support::{program::taquin, reference::*, *};

/// Whether a cell is done after a stage, by the cell's row and column and the stage's number.
type IsDone = fn(usize, usize, usize) -> bool;

pub const BY_ROWS: IsDone = |row, _, stage| row < stage;
pub const BY_FRINGES: IsDone = |row, column, stage| row < stage || column < stage;

/// Whether `board` has the usual goal's tile in each cell that is done after `stage`.
fn has_done(board: &Grid, is_done: IsDone, stage: usize) -> bool {
    let width = board.shape().width();
    let mut tiles = board.tiles().enumerate();
    tiles.all(|(cell, tile)| !is_done(cell / width, cell % width, stage) || tile == cell + 1)
}

/// A player's solve of a random square board: `stages` rows or fringes with little thought, and then
/// the rest.
pub fn solve_in_stages(side: usize, is_done: IsDone, stages: usize) -> (Grid, Vec<Move>) {
    let goal = usual_grid(&format!("{side}x{side}"));
    let start = goal.shuffled(&mut rng(side as u64));
    let (mut board, mut moves) = (start.clone(), Vec::new());
    for stage in 1..=stages + 1 {
        let is_placed = |cell| stage > stages || is_done(cell / side, cell % side, stage);
        let tile = |(cell, tile)| is_placed(cell).then_some(tile as u32);
        let cells: Vec<_> = goal.tiles().enumerate().map(tile).collect();
        let part = Goal::with_open_cells(goal.shape(), &cells).unwrap();
        let found = solver().solve(Puzzle::on_grid(board.clone(), &part).unwrap(), effort(0));
        let found = found.unwrap().moves;
        board = replay_grid(&board, &found);
        moves.extend(found);
    }
    (start, moves)
}

fn names(stages: &[Stage]) -> String {
    stages.iter().map(|stage| stage.name.as_str()).collect::<Vec<_>>().join(", ")
}

#[test]
fn each_stage_ends_when_its_cells_are_right_for_good_and_its_best_finishes_it() {
    for (side, is_done, count, expected) in [
        (5, BY_ROWS, 3, "row 1, row 2, row 3, last 5x2"),
        (6, BY_FRINGES, 2, "fringe 1, fringe 2, last 4x4"),
    ] {
        let (start, moves) = solve_in_stages(side, is_done, count);
        let stages = solver().splits(start.clone(), &moves, StageKind::Auto, Options::default());
        let stages = stages.unwrap();
        assert_eq!(names(&stages), expected);
        assert_eq!(stages.iter().map(|stage| stage.length).sum::<usize>(), moves.len());
        let boards: Vec<_> =
            (0..=moves.len()).map(|at| replay_grid(&start, &moves[..at])).collect();
        for (number, stage) in (1..).zip(&stages[..count]) {
            let last_wrong = boards.iter().rposition(|board| !has_done(board, is_done, number));
            assert_eq!(stage.last, last_wrong.unwrap() + 1);
            assert_eq!(stage.board, boards[stage.last - stage.length]);
            assert!(has_done(&replay_grid(&stage.board, &stage.best), is_done, number));
            assert!(stage.best.len() < stage.length, "{stage:?}");
        }
        // The last stage is as long as the optimum of its rectangle, taken as a board of its own.
        let last = &stages[count];
        let is_left = |&cell: &usize| !is_done(cell / side, cell % side, count);
        let cells: Vec<usize> = (0..side * side).filter(is_left).collect();
        let number = |&cell| cells.iter().position(|it| it + 1 == last.board.tile(cell));
        let tiles: Vec<_> =
            cells.iter().map(|it| number(it).map_or(0, |at| at as u32 + 1)).collect();
        let shape: Shape = expected.rsplit(' ').next().unwrap().parse().unwrap();
        let optimal = solver().solve(Grid::new(shape, &tiles).unwrap(), Options::default());
        assert_eq!((last.best.len(), last.is_optimal), (optimal.unwrap().length(), true));
        assert_eq!(replay_grid(&last.board, &last.best), boards[moves.len()]);
    }
}

#[test]
fn stages_add_up_for_any_shape_goal_and_metric() {
    let mut rng = rng(1);
    for shape in ["2x2", "2x3", "3x2", "3x3", "4x4", "9x2", "2x9", "3x7", "8x5"] {
        let goal = any_goal(shape.parse().unwrap(), &mut rng);
        let puzzle = grid_puzzle(goal.shuffled(&mut rng), &goal);
        let moves = solver().solve(puzzle.clone(), effort(0)).unwrap().moves;
        for (kind, metric) in StageKind::ALL.into_iter().flat_map(|it| Metric::ALL.map(|m| (it, m)))
        {
            let options = Options { metric, ..effort(1) };
            let stages = solver().splits(puzzle.clone(), &moves, kind, options).unwrap();
            let mut last = 0;
            for stage in &stages {
                last += stage.length;
                assert!(stage.last == last && metric.length(&stage.best) <= stage.length);
            }
            assert_eq!(last, metric.length(&moves), "{puzzle:?}");
            let end = stages.last().unwrap();
            assert_eq!(replay_grid(&end.board, &end.best), goal);
        }
    }
}

#[test]
fn a_row_that_is_broken_again_is_not_finished() {
    let (start, mut moves) = solve_in_stages(5, BY_ROWS, 3);
    let splits = |moves: &[Move]| solver().splits(start.clone(), moves, StageKind::Row, effort(0));
    let whole = splits(&moves).unwrap();
    assert_eq!(names(&splits(&moves[..whole[1].last]).unwrap()), "row 1, row 2");
    assert_eq!(names(&splits(&moves[..whole[1].last - 1]).unwrap()), "row 1");
    moves.extend([Move::Up; 3]);
    assert_eq!(names(&splits(&moves).unwrap()), "row 1");
    moves.extend([Move::Down; 3]);
    let lasts: Vec<_> = splits(&moves).unwrap().iter().map(|stage| stage.last).collect();
    assert_eq!(lasts, [whole[0].last, moves.len() - 2, moves.len() - 1, moves.len()]);
}

#[test]
fn check_gives_splits_and_the_solution_of_its_upper_bound() {
    let (start, moves) = solve_in_stages(6, BY_ROWS, 4);
    let (board, letters) = (start.to_string(), Notation::Blank.write(&start, &moves));
    let check =
        |more: &[&str]| taquin(&[&["check", &board, &letters, "--effort", "2"], more].concat(), "");
    let answer = &check(&["--json", "--splits", "row"]).answers()[0];
    let stages = answer.splits.as_ref().unwrap();
    assert_eq!((stages.len(), stages[4].last), (5, moves.len()));
    let shortest = Notation::Blank.read(&start, answer.shortest.as_ref().unwrap()).unwrap();
    assert_eq!(replay_grid(&start, &shortest), usual_grid("6x6"));
    assert_eq!(answer.upper_bound, Some(shortest.len()));

    let words: Vec<_> = stages.iter().map(|it| format!("{}/{}", it.length, it.best)).collect();
    let line = format!("finished {} ? {}\n", moves.len(), words.join(" "));
    assert_eq!(check(&["--splits", "ROWS"]).out, line);
    assert_eq!(check(&["--json"]).answers()[0].splits, None);
    check(&["--splits", "row", "--goal", "fringe"]).complains(2, "splits need a whole goal");
}

#[test]
fn a_narrow_board_is_solved_by_rows_and_a_flat_one_may_be_by_columns() {
    for (shape, kind, expected) in [
        ("4x6", StageKind::Auto, "row 1, row 2, row 3, row 4, last 4x2"),
        ("4x6", StageKind::Fringe, "row 1, row 2, last 4x4"),
        ("6x3", StageKind::Auto, "column 1, column 2, last 4x3"),
    ] {
        let board = usual_grid(shape).shuffled(&mut rng(3));
        let moves = solver().solve(board.clone(), effort(0)).unwrap().moves;
        assert_eq!(names(&solver().splits(board, &moves, kind, effort(0)).unwrap()), expected);
    }
}

#[test]
fn a_limit_leaves_every_stage_in_the_splits() {
    let (start, moves) = solve_in_stages(6, BY_FRINGES, 2);
    let (board, letters) = (start.to_string(), Notation::Blank.write(&start, &moves));
    let check = |more: &[&str]| {
        let arguments = [&["check", "--json", "--splits", "fringe", &board, &letters], more];
        taquin(&arguments.concat(), "").answers().remove(0)
    };
    let late = check(&["--timeout", "0s"]);
    assert!(late.message.unwrap().contains("cut short, since the time ran out"));
    let stages = late.splits.unwrap();
    assert!(stages.len() == 3 && stages.iter().all(|it| it.best == it.length && !it.proven));
    // The multi-tile table of the last 4x4 does not fit.
    let last = check(&["--metric", "multi", "--memory", "100MiB"]).splits.unwrap().remove(2);
    assert!(last.best < last.length && !last.proven, "{last:?}");
}

#[test]
fn slides_are_counted_at_any_size_between_true_bounds() {
    let (start, moves) = solve_in_stages(7, BY_ROWS, 5);
    let letters = Notation::Blank.write(&start, &moves);
    let ran =
        taquin(&["check", "--metric", "multi", "--effort", "1", &start.to_string(), &letters], "");
    assert_eq!(ran.out, format!("finished {} ?\n", moves.chunk_by(|a, b| a == b).count()));
    let two = taquin(
        &["check", "--metric", "multi", "--size", "9x9", "--scramble", "U8 L8", "R8 D8"],
        "",
    );
    assert_eq!(two.out, "finished 2 2\n");

    // An effort leaves 3x3 and 4x2 without their exact search, so the bounds can be checked there.
    for shape in ["3x3", "4x2"] {
        let (goal, mut rng) = (usual_grid(shape), rng(2));
        let known = distances(vec![tiles_of(&goal)], goal.shape().width(), Metric::Multi, 200);
        for steps in 0..60 {
            let board = goal.wandered(steps, &mut rng);
            let options = Options { metric: Metric::Multi, ..effort(1) };
            let Err(Error::Unproven(found)) = solver().check(board.clone(), &[], options) else {
                panic!("{board} was reviewed");
            };
            assert_eq!(replay_grid(&board, &found.moves), goal);
            assert!((found.lower_bound..=found.length()).contains(&known[&tiles_of(&board)]));
        }
    }
}
