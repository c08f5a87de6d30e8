//! Every heuristic is admissible and consistent, and its incremental and full evaluations agree.

use std::{collections::HashMap, sync::Arc};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::{
    pdb::{Partition, tests::table_of},
    puzzle::{Goal, Shape},
};

const RULES: [Heuristic; 4] =
    [Heuristic::None, Heuristic::Misplaced, Heuristic::Manhattan, Heuristic::LinearConflict];

fn distances(goal: Board, depth: u8) -> HashMap<Board, u8> {
    let (mut distances, mut layer) = (HashMap::from([(goal, 0)]), vec![goal]);
    for distance in 1..=depth {
        let children =
            layer.iter().flat_map(|board| board.moves().iter().map(|step| board.slide(step)));
        let is_new = |&child: &Board| {
            !distances.contains_key(&child) && distances.insert(child, distance).is_none()
        };
        layer = children.filter(is_new).collect();
    }
    distances
}

/// Checks `heuristic` on `board`, at most `distance` from the goal, and on each move from there.
fn check<H: Estimator>(heuristic: &H, board: Board, distance: u8) {
    let memo = heuristic.evaluate(board).unwrap();
    assert!(memo.estimate() <= distance, "{board} is overestimated");
    for step in board.moves().iter() {
        let mut state = heuristic.restore(board, memo);
        heuristic.advance(&mut state, step);
        let kept_up = heuristic.memo(&state);
        assert_eq!(Some(kept_up), heuristic.evaluate(board.slide(step)), "{board} {step:?}");
        assert!(kept_up.estimate().abs_diff(memo.estimate()) <= 1, "{board} {step:?}");
    }
}

fn additive(goal: Board) -> Additive {
    let partition = Partition::of(goal.shape()).last().unwrap();
    let patterns = partition.patterns([goal.blank()]);
    let tables: Vec<_> = patterns.into_iter().map(table_of).map(Arc::new).collect();
    Additive::new(Arc::new(Splits::new(partition, goal.blank(), &tables)), goal)
}

#[test]
fn the_light_tables_hold_on_4x4_and_are_not_given_to_the_vector_kernel() {
    for goal in [Goal::Last, Goal::Snail].map(|goal| goal.board(Shape::FIFTEEN).unwrap()) {
        let light = additive(goal);
        for (board, distance) in distances(goal, 12) {
            check(&light, board, distance);
        }
        assert!(SevenEight::new(&light).is_none());
    }
}

#[test]
fn the_classic_heuristics_hold_on_4x4_to_depth_16() {
    let goal = Goal::Last.board(Shape::FIFTEEN).unwrap();
    let distances = distances(goal, 16);
    for heuristic in RULES.map(|rule| Classic::new(rule, goal)) {
        distances.iter().for_each(|(&board, &distance)| check(&heuristic, board, distance));
    }
}

#[test]
fn the_classic_heuristics_are_consistent_on_random_boards_and_goals() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for shape in Shape::all() {
        for _ in 0..20 {
            let goal = Goal::Last.board(shape).unwrap().shuffled(&mut rng);
            for heuristic in RULES.map(|rule| Classic::new(rule, goal)) {
                check(&heuristic, goal, 0);
                for steps in 0..60 {
                    check(&heuristic, goal.wandered(steps, &mut rng), steps as u8);
                    check(&heuristic, goal.shuffled(&mut rng), u8::MAX);
                }
            }
        }
    }
}

#[test]
fn every_heuristic_holds_on_every_board_of_the_small_shapes() {
    for (shape, goal) in [
        ("2x2", Goal::Last),
        ("3x2", Goal::Last),
        ("2x3", Goal::Snail),
        ("4x2", Goal::Last),
        ("3x3", Goal::Last),
        ("3x3", Goal::Snail),
    ] {
        let goal = goal.board(shape.parse().unwrap()).unwrap();
        let (tables, classics) = (additive(goal), RULES.map(|rule| Classic::new(rule, goal)));
        for (board, distance) in distances(goal, 40) {
            assert!(board.can_reach(goal));
            check(&tables, board, distance);
            classics.iter().for_each(|heuristic| check(heuristic, board, distance));
        }
    }
}

#[test]
fn the_known_traps_are_avoided() {
    let estimate = |rule, board: &str, goal: Goal<Board>| {
        let board: Board = board.parse().unwrap();
        Classic::new(rule, goal.board(board.shape()).unwrap()).evaluate(board).unwrap().estimate()
    };
    let conflicts = |board| {
        estimate(Heuristic::LinearConflict, board, Goal::Last)
            - estimate(Heuristic::Manhattan, board, Goal::Last)
    };
    assert_eq!(estimate(Heuristic::Misplaced, "1 0 2/3 4 5/6 7 8", Goal::First), 1);
    assert_eq!(conflicts("3 1 2/4 5 6/7 8 0"), 2);
    assert_eq!(conflicts("2 1 4 3/5 6 7 8/9 10 11 12/13 14 15 0"), 4);
    assert_eq!(conflicts("4 3 2 1/5 6 7 8/9 10 11 12/13 14 15 0"), 6);
}
