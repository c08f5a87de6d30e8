//! Goals that leave some cells open.

use std::collections::HashMap;

use rand::seq::SliceRandom;
use taquin::{Config, Error, Goal, Grid, Metric, Options, Puzzle, Shape, Solver};

use crate::support::{oracle::agrees, program::taquin, reference::*, *};

const OTHER: u8 = 99;

/// A board with every tile that the goal does not place made alike.
fn masked(tiles: &[u8], goal: &[Option<u32>]) -> Vec<u8> {
    let mask =
        |&tile: &u8| if tile == 0 || goal.contains(&Some(tile.into())) { tile } else { OTHER };
    tiles.iter().map(mask).collect()
}

/// The distance of every such board.
fn known(shape: Shape, goal: &[Option<u32>]) -> HashMap<Vec<u8>, usize> {
    let filled: Vec<u8> = goal.iter().map(|tile| tile.map_or(OTHER, |it| it as u8)).collect();
    let with_blank = |cell| [&filled[..cell], &[0], &filled[cell + 1..]].concat();
    let goals = match filled.contains(&0) {
        true => vec![filled.clone()],
        false => (0..goal.len()).filter(|&cell| goal[cell].is_none()).map(with_blank).collect(),
    };
    distances(goals, shape.width(), Metric::Single, 200)
}

/// Holds a solver to a breadth-first search, on a goal that places so many things anywhere.
fn agrees_with_breadth_first(solver: &Solver, shape: &str, placed: usize, seed: u64) {
    let (shape, mut rng) = (shape.parse::<Shape>().unwrap(), rng(seed));
    let mut is_placed: Vec<bool> = (0..shape.cells()).map(|cell| cell < placed).collect();
    is_placed.shuffle(&mut rng);
    let whole = any_goal(shape, &mut rng);
    let cells: Vec<_> =
        whole.tiles().zip(is_placed).map(|(it, is)| is.then_some(it as u32)).collect();
    let (goal, known) = (Goal::with_open_cells(shape, &cells).unwrap(), known(shape, &cells));
    let mut tiles: Vec<u32> = (0..shape.cells() as u32).collect();
    for _ in 0..8 {
        tiles.shuffle(&mut rng);
        let board = Grid::new(shape, &tiles).unwrap();
        let is_solvable = known.contains_key(&masked(&tiles_of(&board), &cells));
        let puzzle = Puzzle::on_grid(board, &goal).unwrap();
        if is_solvable {
            agrees(
                solver,
                &puzzle,
                Metric::Single,
                |tiles| known[&masked(tiles, &cells)],
                &mut rng,
            );
        } else {
            let refusal = solver.solve(puzzle.clone(), Options::default());
            assert!(matches!(refusal, Err(Error::Unsolvable(_))), "{puzzle:?}: {refusal:?}");
        }
    }
}

#[test]
fn small_shapes_get_the_lengths_of_a_breadth_first_search() {
    for (shape, cells, goals) in [("2x2", 4, 12), ("3x2", 6, 4), ("2x4", 8, 2), ("3x3", 9, 1)] {
        for (placed, seed) in (0..cells - 1).flat_map(|it| (0..goals).map(move |seed| (it, seed))) {
            agrees_with_breadth_first(solver(), shape, placed, 100 * seed + placed as u64);
        }
    }
}

#[test]
fn so_do_a_few_tiles_on_larger_shapes() {
    for (seed, shape) in (0..).zip(["4x3", "4x4", "2x8", "3x5"]) {
        agrees_with_breadth_first(solver(), shape, 3, seed);
    }
}

#[test]
fn a_first_row_on_5x5_is_as_far_as_a_breadth_first_search_says() {
    let (shape, mut rng) = ("5x5".parse::<Shape>().unwrap(), rng(5));
    let cells: Vec<_> = (1..=25).map(|tile| (tile <= 3).then_some(tile)).collect();
    let (goal, known) = (Goal::with_open_cells(shape, &cells).unwrap(), known(shape, &cells));
    for _ in 0..10 {
        let puzzle = Puzzle::on_grid(any_goal(shape, &mut rng), &goal).unwrap();
        agrees(solver(), &puzzle, Metric::Single, |tiles| known[&masked(tiles, &cells)], &mut rng);
    }
}

#[test]
fn a_row_and_a_column_get_the_same_moves_from_smaller_tables() {
    let goal = "1 2 3 4/5 ? ? ?/9 ? ? ?/13 ? ? ?";
    let boards = taquin(&["scramble", "--distance", "30", "--count", "8", "--seed", "1"], "").out;
    let solve = |memory| {
        taquin(&["solve", "--goal", goal, "--memory", memory, "--threads", "2", "--json"], &boards)
    };
    let [usual, small] = ["1GiB", "40MiB"].map(|memory| solve(memory).answers());
    assert!(usual.len() == 8 && usual.iter().all(|answer| replayed_length(answer) <= 30));
    assert!(usual.iter().map(|it| &it.moves).eq(small.iter().map(|it| &it.moves)));
    assert!(usual.iter().map(|it| it.generated).ne(small.iter().map(|it| it.generated)));
}

#[test]
fn a_partial_goal_of_over_25_cells_is_refused_as_that() {
    for (side, between) in (6..=17).flat_map(|side| [(side, "/"), (side, "\n")]) {
        let first: Vec<_> = (1..=side).map(|tile| tile.to_string()).collect();
        let rest = format!("{between}{}", vec!["?"; side].join(" ")).repeat(side - 1);
        let error = (first.join(" ") + &rest).parse::<Goal>().unwrap_err();
        assert!(
            error.code().name() == "too_large" && error.to_string().contains("at most 25"),
            "{error}"
        );
    }
}

#[test]
fn a_goal_too_large_to_prove_gets_what_was_found() {
    let shape = "5x5".parse::<Shape>().unwrap();
    let cells: Vec<_> = (1..=25).map(|tile| (tile <= 15).then_some(tile)).collect();
    let goal = Goal::with_open_cells(shape, &cells).unwrap();
    let puzzle = Puzzle::on_grid(any_goal(shape, &mut rng(1)), &goal).unwrap();
    let solver = Solver::new(Config { threads: 2, ..config() }).unwrap();
    let found = solver.solve(puzzle.clone(), effort(1)).unwrap();
    assert!(!found.is_optimal() && found.lower_bound > 30);
    assert!(replay_grid(&puzzle.board(), &found.moves).tiles().take(15).eq(1..=15));
}

#[test]
fn what_is_found_for_a_row_and_a_column_is_no_longer_than_one_after_the_other() {
    let board = usual_grid("5x5").shuffled(&mut rng(2));
    let solve = |board: &Grid, is_placed: fn(u32) -> bool, options| {
        let cells: Vec<_> = (1..=25).map(|tile| is_placed(tile).then_some(tile)).collect();
        let goal = Goal::with_open_cells(board.shape(), &cells).unwrap();
        solver().solve(Puzzle::on_grid(board.clone(), &goal).unwrap(), options).unwrap().moves
    };
    let both = |tile| tile <= 5 || tile % 5 == 1;
    let row = solve(&board, |tile| tile <= 5, Options::default());
    let column = solve(&replay_grid(&board, &row), both, Options::default());
    assert!(solve(&board, both, effort(5)).len() <= row.len() + column.len());
}

#[test]
fn they_are_read_wherever_a_goal_is() {
    for (arguments, input) in [
        (&["--goal", "1 2 3/? ? ?/? ? ?"][..], "1 2 5/4 3 0/7 8 6"),
        (&["--goal", "123??????"], "125430786"),
        (&["--goal", "[[1,2,3],[?,?,?],[?,?,?]]"], "125430786"),
        (&[], "Start:\n1 2 5\n4 3 0\n7 8 6\nGoal:\n1 2 3\n? ? ?\n? ? ?\n"),
        (&[], r#"{"board":"125430786","goal":"1 2 3/? ? ?/? ? ?"}"#),
    ] {
        let ran = taquin(&[&["solve", "--json"], arguments].concat(), input);
        let answer = &ran.answers()[0];
        assert_eq!(answer.goal.as_ref().unwrap().to_string(), "1 2 3/? ? ?/? ? ?", "{ran:?}");
        assert!(replayed_length(answer) > 0);
    }
    let six = format!("1 2 3 4 5 6{}", "/? ? ? ? ? ?".repeat(5));
    for (arguments, words) in [
        (&["solve", "1 2 ?/? 0 5"][..], "goal"),
        (&["solve", "--scramble", "U", "--goal", &six], "25 cells"),
        (&["solve", "123405786", "--goal", "1 1 ?/? ? ?/? ? ?"], "appears twice"),
        (&["solve", "123405786", "--goal", "123??????", "--all"], "needs a whole goal"),
        (&["trace", "123405786", "--goal", "123??????"], "needs a whole goal"),
    ] {
        taquin(arguments, "").complains(2, words);
    }
}
