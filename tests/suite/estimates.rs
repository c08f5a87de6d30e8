//! A heuristic's value, with no search.

use taquin::{
    Error, Goal, Grid, Heuristic, Options, Puzzle,
    protocol::{Status, Task},
};

use crate::{
    daemon::Daemon,
    support::{program::*, *},
};

fn estimates(puzzles: &[Puzzle], options: Options) -> Vec<usize> {
    let estimates = solver().estimates(puzzles.to_vec(), options).unwrap();
    estimates.into_iter().map(|estimate| estimate.unwrap().value).collect()
}

#[test]
fn the_textbook_heuristics_have_their_values_at_any_size_and_for_any_goal() {
    let mut rng = rng(1);
    let mut puzzles = Vec::new();
    for shape in ["2x2", "3x3", "4x4", "2x8", "5x5", "7x4", "20x20"] {
        let goal = any_goal(shape.parse().unwrap(), &mut rng);
        puzzles.extend((0..40).map(|steps| grid_puzzle(goal.wandered(steps, &mut rng), &goal)));
    }
    let [none, misplaced, manhattan, conflict] =
        [Heuristic::None, Heuristic::Misplaced, Heuristic::Manhattan, Heuristic::LinearConflict]
            .map(|heuristic| estimates(&puzzles, Options { heuristic, ..Options::default() }));
    for (at, puzzle) in puzzles.iter().enumerate() {
        let goal: Vec<_> = puzzle.goal().grid(puzzle.shape()).unwrap().tiles().collect();
        let tiles: Vec<_> = puzzle.board().tiles().collect();
        let out_of_place =
            tiles.iter().zip(&goal).filter(|(tile, home)| tile != home && **tile != 0);
        let expected =
            [0, out_of_place.count(), reference::manhattan(&tiles, &goal, puzzle.shape().width())];
        assert_eq!([none[at], misplaced[at], manhattan[at]], expected, "{puzzle:?}");
        assert!((manhattan[at]..=at % 40).contains(&conflict[at]), "{puzzle:?}");
    }
    assert!(conflict.iter().sum::<usize>() > manhattan.iter().sum());
}

#[test]
fn the_tables_give_the_estimate_that_a_search_starts_from() {
    with_5x5_tables();
    with_multi_table();
    let mut rng = rng(2);
    let first_row: Goal = "1 2 3 4/? ? ? ?/? ? ? ?/? ? ? ?".parse().unwrap();
    let mut random = |shape| usual_grid(shape).shuffled(&mut rng);
    let mut cases: Vec<(Puzzle, Options)> = vec![(deep(0), Options::default())];
    for _ in 0..10 {
        cases.extend(["3x3", "4x4", "5x3"].map(|shape| (random(shape).into(), Options::default())));
        cases.push((Puzzle::on_grid(random("4x4"), &first_row).unwrap(), Options::default()));
        cases.push((random("4x4").into(), multi()));
    }
    for (puzzle, options) in cases {
        let solution = solver().solve(puzzle.clone(), options).unwrap();
        assert_eq!(
            estimates(std::slice::from_ref(&puzzle), options),
            [solution.stats.estimate],
            "{puzzle:?}"
        );
    }
}

#[test]
fn an_unsolvable_board_costs_no_other_its_estimate() {
    let puzzles =
        [NINE, "2 1 3/4 5 6/7 8 0", "123405786"].map(|it| it.parse::<Grid>().unwrap().into());
    let found = solver().estimates(puzzles.to_vec(), Options::default()).unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| it.map(|it| it.value))),
        [Some(9), None, Some(2)]
    );
    let refused = solver().estimates(vec![deep(0)], multi());
    assert!(matches!(refused, Err(Error::Input(_))));

    let large =
        answers(solver(), Options::default(), [Task::Estimate(usual_grid("6x6").into())]).remove(0);
    assert_eq!((large.status, large.estimate), (Status::Estimated, Some(0)));
    assert_eq!(large.heuristic, Some(Heuristic::LinearConflict));
}

#[test]
fn a_pipe_gets_one_number_a_line_here_and_from_the_daemon() {
    let (daemon, input) =
        (Daemon::start(&[]), format!("{EIGHTY}\n2 1 3/4 5 6/7 8 0\n1 1/2 0\n123456780\n"));
    for place in [&[][..], &["--daemon"]] {
        let mut command =
            command(TAQUIN, &[&["estimate", "--heuristic", "manhattan"], place].concat());
        let ran = finish(command.env("XDG_RUNTIME_DIR", daemon.site.0.path()), &input);
        assert_eq!((ran.status, ran.out.as_str()), (2, "58\nunsolvable\nerror\n0\n"));
    }
}
