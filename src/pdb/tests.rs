//! Tests of the table generator and the move automaton against naive searches.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
};

use super::*;
use crate::puzzle::{Move, Shape, ones};

/// The cell of each pattern tile, and the blank's.
type Placing = (Vec<usize>, usize);

/// Every placing's value, by a breadth-first search in which only moves of pattern tiles count.
fn naive_values(pattern: Pattern) -> HashMap<Placing, u8> {
    let mut values = HashMap::new();
    let goal: Placing = (ones(pattern.cells).collect(), pattern.blank.into());
    let mut queue = VecDeque::from([(goal, 0)]);
    while let Some(((cells, blank), value)) = queue.pop_front() {
        if values.contains_key(&(cells.clone(), blank)) {
            continue;
        }
        for next in Move::ALL.into_iter().filter_map(|step| pattern.shape.neighbour(blank, step)) {
            let moved = cells.iter().map(|&cell| if cell == next { blank } else { cell }).collect();
            if cells.contains(&next) {
                queue.push_back(((moved, next), value + 1));
            } else {
                queue.push_front(((moved, next), value));
            }
        }
        values.insert((cells, blank), value);
    }
    values
}

fn entry_of((cells, blank): &Placing) -> Entry {
    let smaller_after =
        |tile: usize| cells[..tile].iter().filter(|&&cell| cell > cells[tile]).count();
    let term = |tile| smaller_after(tile) * (1..=tile).product::<usize>();
    let rank = (0..cells.len()).map(term).sum::<usize>() as u16;
    Entry { occupied: cells.iter().map(|cell| 1 << cell).sum(), blank: *blank as u8, rank }
}

fn cohorts_of(pattern: Pattern) -> Arc<Cohorts> {
    Arc::new(Cohorts::new(pattern.shape, &[pattern.tiles()]))
}

fn build(pattern: Pattern, threads: usize) -> (Vec<u8>, Vec<u64>) {
    let build = BuildContext { threads, cancelled: &false.into(), progress: &|_, _| {} };
    let (image, histogram) = generate(pattern, &cohorts_of(pattern), 0, build).unwrap();
    (image.to_vec(), histogram)
}

pub(crate) fn table_of(pattern: Pattern) -> Table {
    Table::new(pattern, cohorts_of(pattern), build(pattern, 1).0.into()).unwrap()
}

fn covers_each_cell_once(patterns: &[Pattern], blank: usize, shape: Shape) -> bool {
    let mut cells: Vec<_> = patterns.iter().flat_map(|it| ones(it.cells)).chain([blank]).collect();
    cells.sort_unstable();
    cells.into_iter().eq(0..shape.cells())
}

#[test]
fn every_partition_gives_each_tile_to_one_pattern() {
    for partition in Shape::all().flat_map(Partition::of) {
        let shape = partition.shape;
        for blank in 0..shape.cells() {
            let patterns = &partition.pattern_sets(shape, blank)[0];
            assert!(covers_each_cell_once(patterns, blank, shape), "{partition:?}");
            assert!(patterns.len() <= 3 && patterns.iter().all(|one| one.tiles() <= 8));
        }
    }
}

#[test]
fn each_shape_of_14_to_25_cells_but_4x4_has_drawings_for_every_goal() {
    let shapes =
        (2..13).flat_map(|width| (2..13).flat_map(move |height| Shape::new(width, height)));
    for shape in
        shapes.filter(|shape| (14..=25).contains(&shape.cells()) && *shape != Shape::FIFTEEN)
    {
        let partition = Partition::six_tile(shape).unwrap();
        for blank in 0..shape.cells() {
            let symmetry = partition.symmetries(shape, blank)[0];
            let blank = symmetry.cell(blank);
            let pattern_sets = partition.pattern_sets(symmetry.shape(), blank);
            assert!(pattern_sets.len() >= 2);
            for patterns in pattern_sets {
                assert!(covers_each_cell_once(&patterns, blank, shape), "{partition:?}");
                assert!(
                    patterns.len() <= 4
                        && patterns.iter().all(|one| one.tiles() <= MOST_PATTERN_TILES)
                );
            }
        }
    }
}

#[test]
fn a_walk_through_a_table_with_wrong_bits_fails() {
    let pattern = Pattern::new(Shape::FIFTEEN, 0xf800, 0);
    let mut rows = build(pattern, 1).0;
    assert!(verify_samples(&table_of(pattern), 200));
    rows.iter_mut().step_by(50).for_each(|byte| *byte ^= 0x10);
    assert!(!verify_samples(&Table::new(pattern, cohorts_of(pattern), rows.into()).unwrap(), 200));
}

#[test]
fn small_tables_equal_a_naive_search_entry_by_entry() {
    let patterns = [
        ("4x4", 0xf000, 0),
        ("4x4", 0x0013, 5),
        ("3x3", 0x1f8, 0),
        ("3x3", 0x1fc, 1),
        ("5x3", 0x4401, 7),
        ("2x8", 0xe000, 0),
        ("8x2", 0x0106, 0),
        ("2x2", 0x8, 0),
        ("5x5", 0x188_0000, 0),
        ("5x5", 0x000_1022, 0),
        ("5x4", 0x0_4211, 7),
        ("4x5", 0xc_c000, 0),
        ("2x12", 0x1004, 3),
    ];
    for (shape, cells, blank) in patterns {
        let pattern = Pattern::new(shape.parse().unwrap(), cells, blank);
        let table = table_of(pattern);
        let mut distinct = HashMap::new();
        for (placing, value) in naive_values(pattern) {
            let entry = entry_of(&placing);
            assert_eq!(entry, Entry::new(&placing.0, placing.1));
            assert_eq!(table.probe(entry).read(), value >> 1 & 1, "{shape} {placing:?}");
            let entries = [(&table, entry)].into_iter();
            let found = [values(entries.clone()), walk::walk(entries)];
            assert_eq!(found, [Some(vec![value]), Some(vec![value])], "{shape} {placing:?}");
            assert_eq!(*distinct.entry((table.cohort(entry), entry.rank)).or_insert(value), value);
        }
        let histogram = build(pattern, 1).1;
        for (depth, &count) in histogram.iter().enumerate() {
            let at_depth = distinct.values().filter(|&&value| usize::from(value) == depth);
            assert_eq!(at_depth.count() as u64, count);
        }
        assert_eq!(histogram.iter().sum::<u64>(), distinct.len() as u64);
    }
}

#[test]
fn any_number_of_threads_builds_the_same_bytes() {
    let pattern = Pattern::new(Shape::FIFTEEN, 0xfc00, 0);
    let alone = build(pattern, 1);
    assert!([2, 7].into_iter().all(|threads| build(pattern, threads) == alone));
}

#[test]
fn every_shape_numbers_each_of_its_cohorts_once() {
    let larger =
        six_tile::SIX_TILE_PARTITIONS.map(|(_, width, height, _)| Shape::known(width, height));
    for shape in Shape::all().chain(larger) {
        let sizes = Vec::from_iter(1..=if shape == Shape::FIFTEEN { 8 } else { 6 });
        let (cohorts, geometry) = (Cohorts::new(shape, &sizes), geometry::Geometry::new(shape));
        for tiles in sizes {
            assert_eq!(cohorts.count(tiles), Cohorts::count_for(shape, tiles));
            for (number, &(occupied, blank)) in cohorts.members(tiles).iter().enumerate() {
                let region = geometry.region(occupied, blank.into());
                assert!(ones(region).all(|cell| cohorts.number(occupied, cell) == number));
            }
        }
    }
}

#[test]
fn the_automaton_keeps_the_first_shortest_path_to_every_board() {
    for (shape, blank) in [("4x4", 0), ("4x4", 6), ("3x3", 4), ("2x5", 3), ("2x2", 0)] {
        let shape: Shape = shape.parse().unwrap();
        let automaton =
            Automaton::from_bytes(shape, &Automaton::new(shape, 10).to_bytes()).unwrap();
        let cells = shape.cells() as u32;
        let tiles: Vec<u32> = (0..cells).map(|cell| (cell + cells - blank) % cells).collect();
        let start = crate::Board::new(shape, &tiles).unwrap();
        // Breadth-first search in move order reaches each board by its first shortest path.
        let mut seen = HashSet::from([start]);
        let mut layer = vec![(start, automaton.start(shape, start.blank()))];
        for depth in 1..=14 {
            let mut next = Vec::new();
            for (board, state) in layer {
                for step in Move::ALL {
                    let is_first = board.after(step).is_some_and(|after| seen.insert(after));
                    let is_allowed = state.moves().contains(step);
                    assert!(is_allowed == is_first || depth > 10 && is_allowed);
                    next.extend(is_first.then(|| (board.slide(step), automaton.next(state, step))));
                }
            }
            layer = next;
        }
    }
}

#[test]
fn an_automaton_that_could_leave_the_board_is_refused() {
    let shape = Shape::FIFTEEN;
    let good = Automaton::new(shape, 6).to_bytes();
    let with = |at: usize, state: u32| {
        let mut bytes = good.clone();
        bytes[4 * at..][..4].copy_from_slice(&state.to_le_bytes());
        Automaton::from_bytes(shape, &bytes).is_some()
    };
    let word = |at: usize| u32::from_le_bytes(good.as_chunks().0[at]);
    let down_from_corner = 4 * (word(0) as usize >> 4) + Move::Down as usize;
    assert!(with(0, word(0)));
    assert!(!with(0, word(0) | 1 << Move::Up as u32), "a first move");
    assert!(!with(down_from_corner, word(down_from_corner) | 1 << Move::Left as u32), "a second");
    let foreign = word(5) & !15 | 1 << Move::Down as u32;
    assert!(!with(down_from_corner, foreign), "another cell's state");
    assert!(!with(0, 1 << 20), "no such state");
    assert!(Automaton::from_bytes("8x2".parse().unwrap(), &good).is_none());
    assert!(Automaton::from_bytes(shape, &good[..20]).is_none());
}
