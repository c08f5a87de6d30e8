//! The tables of 17 to 25 cells, on boards that are so shallow that a solver would not use them.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::Race;
use crate::{
    backend::{Cpu, Kernel},
    fixtures::{random_goals, with_tables},
    heuristic::OrientedPartition,
    pdb::Partition,
    puzzle::{Goal, Grid, Move, MoveSet, Puzzle},
    runtime::Budget,
    search::Search,
    store::AdditiveKind,
};

/// Whether `board` is within `left` moves of the goal, by IDA* with Manhattan distance.
fn is_within(board: &mut Grid, homes: &[usize], left: usize, last: Option<Move>) -> bool {
    let tiles = board.tiles().enumerate().filter(|&(_, tile)| tile != 0);
    let distance: usize = tiles.map(|(cell, tile)| board.shape().distance(cell, homes[tile])).sum();
    distance <= left
        && (distance == 0
            || board.moves().iter().filter(|step| Some(step.opposite()) != last).any(|step| {
                board.slide(step);
                let is_found = is_within(board, homes, left - 1, Some(step));
                board.slide(step.opposite());
                is_found
            }))
}

/// Raises the bound until `race` finds a solution.
async fn first_solution(race: &mut Race<'_>) -> Vec<Move> {
    let mut bound = race.possible_length(race.estimate());
    loop {
        race.set_known_length(bound + 8);
        match race.solution_of(MoveSet::ALL, bound).await.unwrap() {
            Some(moves) => return moves,
            None => bound += 2,
        }
    }
}

#[test]
fn every_kernel_finds_a_plain_search_s_length_on_every_shape() {
    with_tables(|cache, context| async move {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for partition in Partition::stored().filter(|it| !it.shape.is_packable()) {
            let goals = random_goals(partition.shape);
            let (shape, blank) = (goals[0].shape(), goals[0].blank());
            let blank = partition.symmetries(shape, blank)[0].cell(blank);
            let kind = AdditiveKind::new(partition, blank);
            let tables = cache.get([kind].into_iter(), &context).await.unwrap();
            for round in 0..24 {
                let goal = &goals[round % 8];
                let mut board = goal.wandered(8 + round, &mut rng);
                let puzzle = Puzzle::on_grid(board.clone(), &Goal::Board(goal.clone())).unwrap();
                let optimal = (0..).find(|&left| is_within(&mut board, &goal.homes(), left, None));
                let mut signatures = Vec::new();
                for kernel in Kernel::available() {
                    let partitions =
                        OrientedPartition::all(&puzzle, partition, &tables.tables()).unwrap();
                    let cpu = Cpu::new(kernel, 2, Budget::new(1 << 30)).into();
                    let mut race =
                        Race::new(&puzzle, partitions, tables.automaton(), &cpu, &context);
                    let moves = first_solution(&mut race).await;
                    assert_eq!(
                        (Some(moves.len()), board.replay(&moves)),
                        (optimal, Ok(goal.clone()))
                    );
                    signatures.push((race.work().signature, moves));
                }
                assert!(signatures.iter().all(|it| *it == signatures[0]), "{puzzle:?}");
            }
        }
    });
}

#[test]
fn a_race_from_both_ends_is_optimal_and_can_follow_a_move() {
    with_tables(|cache, context| async move {
        let mut rng = ChaCha8Rng::seed_from_u64(2);
        let shape = "6x3".parse().unwrap();
        let partition = Partition::six_tile(shape).unwrap();
        let table_blank =
            |end: &Grid| partition.symmetries(shape, end.blank())[0].cell(end.blank());
        let cpu = Cpu::new(Kernel::Portable, 2, Budget::new(1 << 30)).into();
        let mut found_backward = 0;
        for _ in 0..40 {
            let goal = Goal::<Grid>::Last.grid(shape).unwrap().shuffled(&mut rng);
            let mut board = goal.wandered(40, &mut rng);
            let optimal = (0..).find(|&left| is_within(&mut board, &goal.homes(), left, None));
            let forward = AdditiveKind::new(partition, table_blank(&goal));
            let kind = AdditiveKind { other_blanks: 1 << table_blank(&board), ..forward };
            let tables = cache.get([kind].into_iter(), &context).await.unwrap();
            let puzzles = [(&board, &goal), (&goal, &board)]
                .map(|(from, to)| Puzzle::between(from.clone(), to.clone()));
            let [mut race, backward] = puzzles.each_ref().map(|puzzle| {
                let partitions = OrientedPartition::all(puzzle, partition, &tables.tables());
                Race::new(puzzle, partitions.unwrap(), tables.automaton(), &cpu, &context)
            });
            race.join(backward);
            let moves = first_solution(&mut race).await;
            assert_eq!((Some(moves.len()), board.replay(&moves)), (optimal, Ok(goal.clone())));
            found_backward += usize::from(!race.is_alphabetical());

            race.play(moves[0]);
            let rest = race.solution_of(MoveSet::ALL, moves.len() - 1).await.unwrap().unwrap();
            assert_eq!(board.replay(&[&moves[..1], &rest].concat()), Ok(goal));
        }
        assert!((5..35).contains(&found_backward), "{found_backward} of 40 were found backward");
    });
}
