//! The multi-tile metric.

use rand::seq::IndexedRandom;
use taquin::{Config, Grid, Metric, Shape, Solver, protocol::Task};

use crate::support::{oracle::agrees, program::taquin, reference::*, *};

/// Holds the solver to a breadth-first search of some depth, from a goal of its own.
fn agrees_with_breadth_first(shape: &str, depth: usize, seed: u64) {
    let (shape, mut rng) = (shape.parse::<Shape>().unwrap(), rng(seed));
    let goal = any_goal(shape, &mut rng);
    let known = distances(vec![tiles_of(&goal)], shape.width(), Metric::Multi, depth);
    let mut near: Vec<_> = known.keys().filter(|&tiles| known[tiles] + 3 <= depth).collect();
    near.sort();
    let own = tiles_of(&goal);
    for tiles in near.sample(&mut rng, 25).copied().chain([&own]) {
        let board = Grid::new(shape, &tiles.iter().map(|&it| it.into()).collect::<Vec<_>>());
        let puzzle = grid_puzzle(board.unwrap(), &goal);
        agrees(solver(), &puzzle, Metric::Multi, |tiles| known[tiles], &mut rng);
    }
}

#[test]
fn small_shapes_get_the_lengths_of_a_breadth_first_search() {
    for (seed, shape) in (0..).zip(["2x2", "3x2", "2x3", "4x2", "2x4", "3x3"]) {
        agrees_with_breadth_first(shape, 40, seed);
    }
    for (seed, shape) in (0..).zip(["5x2", "2x6", "4x3", "3x4"]) {
        agrees_with_breadth_first(shape, 12, seed);
    }
}

#[test]
fn so_does_4x4_near_any_goal() {
    (0..12).for_each(|seed| agrees_with_breadth_first("4x4", 9, seed));
}

#[test]
fn the_moves_are_the_same_on_every_kernel_and_any_threads() {
    let mut rng = rng(3);
    let pairs: Vec<_> = (0..60).map(|_| any_goal(Shape::FIFTEEN, &mut rng)).collect::<Vec<_>>();
    let pairs: Vec<_> = pairs.into_iter().map(|goal| (goal.shuffled(&mut rng), goal)).collect();
    let solve = |solver: &Solver, (board, goal): &(Grid, Grid)| {
        solver.solve(grid_puzzle(board.clone(), goal), multi()).unwrap().moves
    };
    let expected: Vec<_> = pairs.iter().map(|pair| solve(solver(), pair)).collect();
    let threaded = [0, 5].map(|threads| Solver::new(Config { threads, ..config() }).unwrap());
    for solver in each_kernel().chain(threaded) {
        assert!(pairs.iter().map(|pair| solve(&solver, pair)).eq(expected.iter().cloned()));
    }
    let back = pairs.iter().map(|(board, goal)| Task::Solve(grid_puzzle(goal.clone(), board)));
    let lengths = expected.iter().map(|moves| moves.chunk_by(PartialEq::eq).count());
    assert!(answers(solver(), multi(), back).iter().map(replayed_length).eq(lengths));
}

#[test]
fn small_shapes_get_the_same_moves_with_too_little_memory_for_their_table() {
    for (size, little) in [("3x3", "29MiB"), ("5x2", "36MiB"), ("3x4", "40MiB")] {
        let boards = taquin(&["scramble", "--size", size, "--count", "5", "--seed", "1"], "").out;
        let solve = |memory| {
            let ran =
                ["solve", "--metric", "multi", "--json", "--threads", "2", "--memory", memory];
            taquin(&ran, &boards).answers()
        };
        let [ample, tight] = ["1GiB", little].map(solve);
        for (ample, tight) in ample.iter().zip(&tight) {
            assert_eq!(replayed_length(ample), replayed_length(tight));
            assert_eq!(ample.moves, tight.moves);
        }
        assert!(ample[0].generated < tight[0].generated, "{size} had its whole table");
    }
}

#[test]
fn moves_are_written_with_counts_and_read_in_runs() {
    for (arguments, expected) in [
        (&["solve", "0 1 2 3/4 5 6 7", "--goal", "1 2 3 7/4 5 6 0"][..], "2 R3D"),
        (&["solve", "0 2 3 4/1 5 6 7", "--notation", "numbers"], "2 1,7"),
        (&["hint", "--scramble", "L3U"], "2 D"),
        (&["hint", "--scramble", "UL3"], "2 R3"),
        (&["check", "1 2 3 4/0 5 6 7", "RRR"], "finished 1 1"),
        (&["check", "1 2 3 4/0 5 6 7", "R2R"], "finished 1 1"),
        (&["check", "1 2 3 4/0 5 6 7", "7", "--notation", "numbers"], "finished 1 1"),
        (&["check", "1 2 3 4/0 5 6 7", "R2 L R2"], "finished 3 1 1:R3 2:R"),
    ] {
        let ran = taquin(&[arguments, &["--metric", "MTM"]].concat(), "");
        assert_eq!((ran.status, ran.out.trim_end()), (0, expected), "{arguments:?}: {ran:?}");
    }
}

#[test]
fn answers_in_json_can_be_checked() {
    let solved = taquin(&["solve", "--metric", "multi", "--json", "0 2 3 4/1 5 6 7"], "").out;
    assert_eq!(taquin(&["check"], solved).out, "finished 2 2\n");
}

#[test]
fn what_does_not_apply_is_refused_by_name() {
    for (arguments, words) in [
        (&["solve", "--size", "5x3", "--scramble", "U"][..], "4x4 and boards of up to 12 cells"),
        (&["solve", "--size", "5x5", "--scramble", "U"], "not 5x5"),
        (&["solve", NINE, "--algorithm", "astar"], "cannot be given to A*"),
        (&["solve", NINE, "--heuristic", "manhattan"], "no choice of heuristic"),
        (&["solve", NINE, "--effort", "2"], "cannot be given an effort"),
        (&["solve", NINE, "--all"], "only for the single-tile metric"),
        (&["solve", "123405786", "--goal", "1 2 3/? ? ?/? ? ?"], "only for the single-tile metric"),
        (&["scramble", "--distance", "5"], "only for the single-tile metric"),
    ] {
        taquin(&[arguments, &["--metric", "multi"]].concat(), "").complains(2, words);
    }
}

#[test]
fn limits_give_a_proven_bound() {
    let solve = |more: &[&str]| taquin(&[&["solve", "--metric", "multi"], more].concat(), "");
    let optimal = solve(&[ROSETTA]).first_words().parse::<usize>().unwrap();
    let short = solve(&[ROSETTA, "--at-most", &(optimal - 1).to_string()]);
    assert_eq!((short.status, short.out), (3, format!("limit {optimal}\n")));
    solve(&[ROSETTA, "--memory", "64MiB"]).complains(3, "not enough memory");
}
