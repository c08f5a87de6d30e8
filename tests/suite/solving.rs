//! Optimal lengths and canonical solutions, on every kernel, goal and shape.

use std::time::Duration;

use taquin::{
    Board, Error, Goal, Heuristic, Move, Options, Puzzle, Shape, Solver, api::Reason,
    protocol::Task, puzzle::hardest_boards,
};

use crate::support::{
    reference::{census, first_solution},
    *,
};

pub fn lengths(solver: &Solver, puzzles: impl IntoIterator<Item = Puzzle>) -> Vec<usize> {
    answers(solver, Options::default(), puzzles.into_iter().map(Task::Solve))
        .iter()
        .map(replayed_length)
        .collect()
}

#[test]
fn breadth_first_counts_are_the_published_ones() {
    // The number of boards at each distance from the goal. Those of 4x4 are from Korf and Schultze
    // 2005 (OEIS A089484), and those of the smaller shapes from benwh1/eggbot.
    let published: [(&str, &[usize]); 5] = [
        (
            "4x4",
            &[
                1, 2, 4, 10, 24, 54, 107, 212, 446, 946, 1948, 3938, 7808, 15544, 30821, 60842,
                119000, 231844, 447342,
            ],
        ),
        (
            "3x3",
            &[
                1, 2, 4, 8, 16, 20, 39, 62, 116, 152, 286, 396, 748, 1024, 1893, 2512, 4485, 5638,
                9529, 10878, 16993, 17110, 23952, 20224, 24047, 15578, 14560, 6274, 3910, 760, 221,
                2,
            ],
        ),
        ("2x2", &[1, 2, 2, 2, 2, 2, 1]),
        ("3x2", &[1, 2, 3, 5, 6, 7, 10, 12, 12, 16, 23, 25, 28, 39, 44, 40, 29, 21, 18, 12, 6, 1]),
        (
            "4x2",
            &[
                1, 2, 3, 6, 10, 14, 19, 28, 42, 61, 85, 119, 161, 215, 293, 396, 506, 632, 788,
                985, 1194, 1414, 1664, 1884, 1999, 1958, 1770, 1463, 1076, 667, 361, 190, 88, 39,
                19, 7, 1,
            ],
        ),
    ];
    for (shape, counts) in published {
        let layers = census(usual_goal(shape), counts.len() - 1).layers;
        assert_eq!(layers.iter().map(Vec::len).collect::<Vec<_>>(), counts, "{shape}");
    }
}

#[test]
fn every_kernel_solves_the_17_hardest_boards_in_80_moves() {
    let hardest = hardest_boards(usual_goal("4x4")).unwrap();
    assert_eq!(hardest[0], board(EIGHTY));
    for solver in each_kernel() {
        assert_eq!(lengths(&solver, hardest.map(Puzzle::from)), [80; 17]);
    }
}

#[test]
fn a_board_is_as_far_from_its_goal_as_the_goal_is_from_it() {
    let (goal, mut rng) = (usual_goal("4x4"), rng(2));
    let seeded: Vec<Board> = (0..200).map(|_| goal.shuffled(&mut rng)).collect();
    let forwards = lengths(solver(), seeded.iter().map(|&board| board.into()));
    for solver in each_kernel() {
        assert_eq!(lengths(&solver, seeded.iter().map(|&board| puzzle(goal, board))), forwards);
    }
}

#[test]
fn mirror_image_boards_keep_their_first_solution() {
    // In both diagonals: the usual goal's blank is on one, and this other goal's on the other.
    for goal in [usual_goal("4x4"), board("1 2 3 0/4 5 6 7/8 9 10 11/12 13 14 15")] {
        let census = census(goal, 16);
        let several: Vec<Board> =
            census.paths.iter().filter(|(_, paths)| paths.1 > 1).map(|(&board, _)| board).collect();
        let found = answers(
            solver(),
            Options::default(),
            several.iter().map(|&board| Task::Solve(puzzle(board, goal))),
        );
        for (mut board, answer) in several.into_iter().zip(found) {
            for letter in answer.moves.unwrap().chars() {
                let is_nearer = |next: &Board| {
                    census.paths.get(next).is_some_and(|paths| paths.0 < census.paths[&board].0)
                };
                let first = Move::ALL
                    .into_iter()
                    .find(|&step| board.after(step).filter(is_nearer).is_some())
                    .unwrap();
                assert_eq!(letter, first.letter());
                board = board.after(first).unwrap();
            }
        }
    }
}

#[test]
fn solving_every_small_board_gives_its_true_distance() {
    for shape in ["2x2", "3x2", "2x3", "4x2", "3x3"] {
        let goal = usual_goal(shape);
        let layers = census(goal, 40).layers;
        for (distance, layer) in layers.iter().enumerate() {
            assert_eq!(
                lengths(solver(), layer.iter().map(|&board| board.into())),
                vec![distance; layer.len()]
            );
        }
        let counts: Vec<usize> = layers.iter().map(Vec::len).collect();
        assert_eq!(2 * counts.iter().sum::<usize>(), (1..=goal.shape().cells()).product::<usize>());
    }
}

#[test]
fn every_shape_agrees_with_plain_ida_star() {
    let mut rng = rng(5);
    for shape in Shape::all() {
        let [usual, snail] = [Goal::Last, Goal::Snail].map(|goal| goal.board(shape).unwrap());
        for goal in [usual, snail, usual.shuffled(&mut rng)] {
            for steps in [1, 13, 26, 33, 40] {
                let start = goal.wandered(steps, &mut rng);
                let found = solver().solve(puzzle(start, goal), Options::default()).unwrap();
                assert_eq!(found.moves, first_solution(start, goal), "{start} to {goal}");
            }
        }
    }
}

#[test]
fn the_standard_goals_are_as_people_draw_them() {
    let drawn =
        |goal: Goal<Board>, shape: &str| goal.board(shape.parse().unwrap()).unwrap().to_string();
    assert_eq!(drawn(Goal::Snail, "3x3"), "1 2 3/8 0 4/7 6 5");
    assert_eq!(drawn(Goal::Snail, "4x4"), "1 2 3 4/12 13 14 5/11 0 15 6/10 9 8 7");
    assert_eq!(drawn(Goal::Snail, "2x3"), "1 2/0 3/5 4");
    assert_eq!(drawn(Goal::First, "3x2"), "0 1 2/3 4 5");
}

#[test]
fn a_timeout_gives_a_bound_that_is_true() {
    for (heuristic, timeout) in [(Heuristic::Pdb, 0), (Heuristic::Manhattan, 50)] {
        let options = Options {
            heuristic,
            timeout: Some(Duration::from_millis(timeout)),
            ..Options::default()
        };
        let Err(Error::Limit(limit)) = solver().solve(board(EIGHTY), options) else { panic!() };
        let bound = limit.lower_bound.unwrap();
        assert!(
            limit.reason == Reason::Timeout
                && (limit.stats.unwrap().estimate..=80).contains(&bound)
                && bound % 2 == 0
        );
    }
}
