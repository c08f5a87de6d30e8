//! The tables of 17 to 25 cells, on boards that are so shallow that a solver would not use them.

use std::sync::{Arc, mpsc::channel};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::Race;
use crate::{
    backend::{Cpu, Kernel},
    heuristic::OrientedPartition,
    pdb::Partition,
    puzzle::{Goal, Grid, Move, MoveSet, Puzzle, Symmetry},
    runtime::{Budget, Pool},
    search::Search,
    store::{AdditiveKind, Store, TableCache},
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

#[test]
fn every_kernel_finds_a_plain_search_s_length_on_every_shape() {
    // The folder that the other tests keep their tables in.
    let folder = std::env::current_exe().unwrap().ancestors().nth(3).unwrap().join("tmp/pdb");
    let cache = TableCache::new(Store::new(folder, 2, Budget::new(1 << 30), Arc::new(|_| {})));
    let (pool, (done, finished)) = (Pool::new(2).unwrap(), channel());
    let client = pool.client();
    client.spawn(|context| async move {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for partition in Partition::stored().filter(|it| !it.shape.is_packable()) {
            let goal = Goal::<Grid>::Last.grid(partition.shape).unwrap().shuffled(&mut rng);
            let blank = partition.symmetries(partition.shape, goal.blank())[0].cell(goal.blank());
            let kind = AdditiveKind::new(partition, blank);
            let tables = cache.get([kind].into_iter(), &context).await.unwrap();
            for round in 0..24 {
                let goal = turned(&goal, round % 8);
                let mut board = goal.wandered(8 + round, &mut rng);
                let puzzle = Puzzle::on_grid(board.clone(), &Goal::Board(goal.clone())).unwrap();
                let optimal = (0..).find(|&left| is_within(&mut board, &goal.homes(), left, None));
                let mut signatures = Vec::new();
                for kernel in Kernel::available() {
                    let partitions =
                        OrientedPartition::all(&puzzle, partition, &tables.tables()).unwrap();
                    let cpu = Cpu::new(kernel, 2, Budget::new(1 << 30));
                    let mut race =
                        Race::new(&puzzle, partitions, tables.automaton(), &cpu, &context);
                    let mut bound = race.possible_length(race.estimate());
                    let moves = loop {
                        race.set_known_length(bound + 8);
                        match race.solution_of(MoveSet::ALL, bound).await.unwrap() {
                            Some(moves) => break moves,
                            None => bound += 2,
                        }
                    };
                    assert_eq!(
                        (Some(moves.len()), board.replay(&moves)),
                        (optimal, Ok(goal.clone()))
                    );
                    signatures.push((race.work().signature, moves));
                }
                assert!(signatures.iter().all(|it| *it == signatures[0]), "{puzzle:?}");
            }
        }
        done.send(()).unwrap();
    });
    finished.recv().expect("the task has failed");
}

/// The image of `grid` under symmetry `number` of eight. All the images use the same tables.
fn turned(grid: &Grid, number: usize) -> Grid {
    let symmetry = Symmetry::all(grid.shape()).nth(number).unwrap();
    let source = |cell| (0..).find(|&from| symmetry.cell(from) == cell).unwrap();
    Grid::from_fn(symmetry.shape(), |cell| grid.tile(source(cell)))
}
