//! Goals that leave some cells open.

use std::collections::{HashMap, HashSet};

use rand::{
    RngExt,
    seq::{IndexedRandom, SliceRandom, index},
};
use rand_chacha::ChaCha8Rng;
use taquin::{Config, Error, Goal, Grid, Metric, Options, Puzzle, Shape, Solver, text::read_goal};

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

/// The cells of a goal that places this `share` of a random whole goal's tiles, the blank included.
fn some_cells(shape: Shape, share: f64, rng: &mut ChaCha8Rng) -> Vec<Option<u32>> {
    let whole = any_goal(shape, rng);
    let mut cells: Vec<_> =
        whole.tiles().map(|tile| rng.random_bool(share).then_some(tile as u32)).collect();
    // With three open cells, every board can meet the goal.
    index::sample(rng, shape.cells(), 3).into_iter().for_each(|cell| cells[cell] = None);
    cells
}

fn meets(board: &Grid, cells: &[Option<u32>]) -> bool {
    board.tiles().zip(cells).all(|(tile, cell)| cell.is_none_or(|it| it as usize == tile))
}

#[test]
fn any_goal_of_any_size_is_met_at_each_effort_and_no_sooner() {
    let mut rng = rng(3);
    for shape in ["2x2", "2x5", "3x3", "9x2", "4x4", "3x12", "6x6", "11x8", "14x15"] {
        let shape: Shape = shape.parse().unwrap();
        for share in [0.0, 0.03, 0.1, 0.3, 0.6, 0.9, 1.0] {
            let cells = some_cells(shape, share, &mut rng);
            let goal = Goal::with_open_cells(shape, &cells).unwrap();
            let puzzle = Puzzle::on_grid(any_goal(shape, &mut rng), &goal).unwrap();
            let found = [0, 1, 2].map(|it| solver().solve(puzzle.clone(), effort(it)).unwrap());
            assert!(found.is_sorted_by(|less, more| less.length() >= more.length()), "{puzzle:?}");
            for solution in &found {
                assert!(solution.lower_bound <= found[2].length(), "{puzzle:?}");
                let mut board = puzzle.board();
                for &step in &solution.moves {
                    assert!(!meets(&board, &cells), "{puzzle:?}");
                    board = replay_grid(&board, &[step]);
                }
                assert!(meets(&board, &cells), "{puzzle:?}");
            }
        }
    }
}

#[test]
fn an_effort_brackets_the_length_of_a_breadth_first_search_and_builds_no_tables() {
    let (solver, mut rng) = (Solver::new(config()).unwrap(), rng(4));
    let mut proven = 0;
    for (shape, share) in [("3x3", 0.8), ("3x3", 0.4), ("4x2", 0.9), ("4x4", 0.1), ("6x5", 0.04)] {
        let shape: Shape = shape.parse().unwrap();
        let cells = some_cells(shape, share, &mut rng);
        let (goal, known) = (Goal::with_open_cells(shape, &cells).unwrap(), known(shape, &cells));
        for level in (0..=4).cycle().take(20) {
            let board = any_goal(shape, &mut rng);
            let optimal = known[&masked(&tiles_of(&board), &cells)];
            let found =
                solver.solve(Puzzle::on_grid(board, &goal).unwrap(), effort(level)).unwrap();
            assert!((found.lower_bound..=found.length()).contains(&optimal), "{goal}: {found:?}");
            assert!(level < 4 || found.length() == optimal, "{goal}: {found:?}");
            proven += usize::from(found.is_optimal());
        }
    }
    assert!(proven > 20 && solver.usage().tables.is_empty(), "{proven}");
}

#[test]
fn an_effort_gives_the_same_moves_in_any_memory_and_on_any_threads() {
    let boards = taquin(&["scramble", "--size", "5x5", "--count", "3", "--seed", "1"], "").out;
    let [small, large] = [("100MiB", "1"), ("1GiB", "3")].map(|(memory, threads)| {
        let options = ["--effort", "5", "--memory", memory, "--threads", threads];
        taquin(&[&["solve", "--goal", "fringe"], &options[..]].concat(), &boards).out
    });
    assert!(small == large && small.lines().count() == 3, "{small} {large}");
}

#[test]
fn a_few_open_cells_on_4x4_get_the_first_solution_of_any_completion() {
    let mut rng = rng(6);
    for open in [&[10, 11, 14, 15][..], &[0, 5, 15], &[1, 6, 7, 12], &[3, 4, 8, 9, 15]] {
        let mut tiles: Vec<u32> = usual_grid("4x4").tiles().map(|tile| tile as u32).collect();
        let cells: Vec<_> = (0..16).map(|it| (!open.contains(&it)).then(|| tiles[it])).collect();
        let goal = Goal::with_open_cells(Shape::FIFTEEN, &cells).unwrap();
        let mut completions = HashSet::new();
        for _ in 0..2000 {
            tiles.swap(open[0], *open.choose(&mut rng).unwrap());
            completions.insert(Grid::new(Shape::FIFTEEN, &tiles).unwrap());
        }
        assert_eq!(completions.len(), (1..=open.len()).product::<usize>());
        let first = |board: &Grid| {
            let solve =
                |whole| solver().solve(grid_puzzle(board.clone(), whole), Options::default());
            let solutions = completions.iter().flat_map(solve).map(|solution| solution.moves);
            solutions.min_by_key(|moves| (moves.len(), moves.clone())).unwrap()
        };
        let distance = |tiles: &[u8]| {
            let tiles: Vec<u32> = tiles.iter().map(|&tile| tile.into()).collect();
            first(&Grid::new(Shape::FIFTEEN, &tiles).unwrap()).len()
        };
        let board = any_goal(Shape::FIFTEEN, &mut rng);
        let puzzle = Puzzle::on_grid(board.clone(), &goal).unwrap();
        assert_eq!(
            solver().solve(puzzle.clone(), Options::default()).unwrap().moves,
            first(&board)
        );
        agrees(solver(), &puzzle, Metric::Single, distance, &mut rng);
    }
}

#[test]
fn the_named_parts_fit_every_shape() {
    for (name, size, cells) in [
        ("row", "3x2", "1 2 3/? ? ?"),
        ("Column", "3x3", "1 ? ?/4 ? ?/7 ? ?"),
        ("fringe", "4x3", "1 2 3 4/5 ? ? ?/9 ? ? ?"),
        ("fringe", "2x2", "1 2/3 0"),
    ] {
        let arguments = ["solve", "--json", "--goal", name, "--size", size, "--scramble", "ULD"];
        let answer = &taquin(&arguments, "").answers()[0];
        assert_eq!(answer.goal.as_ref().unwrap().to_string(), cells);
        assert!(replayed_length(answer) <= 3);
        let labelled = format!(
            "Goal: {cells}
{}
",
            answer.board.as_ref().unwrap()
        );
        let again = taquin(&["solve", "--json", "--goal", name], labelled).answers();
        assert_eq!(again[0].moves, answer.moves);
    }
}

#[test]
fn a_large_partial_goal_reads_back_as_it_is_written() {
    let squares = (6..=17).chain([25, 64]).map(|side| (side, side));
    for (width, height) in squares.chain([(9, 3), (3, 9), (16, 2), (2, 16), (9, 4), (32, 128)]) {
        for (_, named) in Goal::NAMED_PARTS {
            let goal = named.on(Shape::new(width, height).unwrap()).unwrap();
            for between in ["/", "\n"] {
                // Plain lines make a square, unless a size is given.
                let size = goal.shape().filter(|_| between == "\n" && width != height);
                let read = read_goal(&goal.to_string().replace('/', between), size);
                assert_eq!(read.as_ref(), Ok(&goal), "{named} on {width}x{height}");
            }
        }
    }
}

#[test]
fn a_line_of_open_cells_costs_no_board_its_answer() {
    let (flat, marked) = ("1 2 3 4 0 5 7 8 6", "1 2 3/4 0 5/7 8 6");
    for (input, words) in [
        (format!("{flat}\n?\n{flat}\n"), "2 error 2"),
        (format!("{flat}\n?,?,?,?,?,?,?,?,?\n{flat}\n"), "2 error 2"),
        (format!("? ? ?\n{marked}\n{marked}\n"), "error 2 2"),
        (format!("Goal: ? ? ?/? ? ?/? ? ?\n{marked}\n"), "0"),
        (format!("Goal: ? ? ? ? ? ? ? ? ?\n{flat}\n"), "0"),
    ] {
        assert_eq!(taquin(&["solve"], &input).first_words(), words, "{input}");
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
    for (arguments, words) in [
        (&["solve", "1 2 ?/? 0 5"][..], "goal"),
        (&["scramble", "--goal", "row"], "must be whole"),
        (&["solve", "123405786", "--goal", "1 1 ?/? ? ?/? ? ?"], "appears twice"),
        (&["solve", "123405786", "--goal", "123??????", "--all"], "needs a whole goal"),
        (&["trace", "123405786", "--goal", "123??????"], "needs a whole goal"),
    ] {
        taquin(arguments, "").complains(2, words);
    }
}
