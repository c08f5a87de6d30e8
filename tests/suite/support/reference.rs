//! Slow, plain solvers that share no logic with the library.

use std::collections::HashMap;

use taquin::{Board, Move};

/// The tiles after the blank takes a step, if it can.
pub fn step(tiles: &[u8], width: usize, direction: Move) -> Option<Vec<u8>> {
    let blank = tiles.iter().position(|&tile| tile == 0)?;
    let other = match direction {
        Move::Down => Some(blank + width).filter(|&cell| cell < tiles.len()),
        Move::Left => (blank % width > 0).then(|| blank - 1),
        Move::Right => (blank % width + 1 < width).then_some(blank + 1),
        Move::Up => blank.checked_sub(width),
    }?;
    let mut tiles = tiles.to_vec();
    tiles.swap(blank, other);
    Some(tiles)
}

pub fn replay(board: Board, moves: &[Move]) -> Board {
    let play =
        |tiles: Vec<u8>, &direction: &Move| step(&tiles, board.shape().width(), direction).unwrap();
    let tiles = moves.iter().fold(board.tiles().collect(), play);
    Board::new(board.shape(), &tiles.into_iter().map(u32::from).collect::<Vec<_>>()).unwrap()
}

pub fn manhattan(tiles: &[u8], goal: &[u8], width: usize) -> usize {
    let distance = |(cell, tile): (usize, &u8)| {
        let home = goal.iter().position(|other| other == tile).unwrap();
        (cell / width).abs_diff(home / width) + (cell % width).abs_diff(home % width)
    };
    tiles.iter().enumerate().filter(|&(_, &tile)| tile != 0).map(distance).sum()
}

/// The alphabetically first optimal solution, by recursive IDA* with Manhattan distance.
pub fn first_solution(board: Board, goal: Board) -> Vec<Move> {
    fn search(tiles: &[u8], goal: &[u8], width: usize, left: usize, path: &mut Vec<Move>) -> bool {
        if manhattan(tiles, goal, width) > left || tiles == goal {
            return tiles == goal;
        }
        let undo = path.last().map(|last| last.opposite());
        Move::ALL.into_iter().filter(|&direction| Some(direction) != undo).any(|direction| {
            path.push(direction);
            let found = step(tiles, width, direction)
                .is_some_and(|next| search(&next, goal, width, left - 1, path));
            path.truncate(path.len() - usize::from(!found));
            found
        })
    }
    let (tiles, goal): (Vec<u8>, Vec<u8>) = (board.tiles().collect(), goal.tiles().collect());
    let mut path = Vec::new();
    (0..).find(|&bound| search(&tiles, &goal, board.shape().width(), bound, &mut path));
    path
}

/// Breadth-first search from a goal.
pub struct Census {
    /// The boards at each distance.
    pub layers: Vec<Vec<Board>>,
    /// Each board's distance, and its number of shortest paths.
    pub paths: HashMap<Board, (usize, u64)>,
}

pub fn census(goal: Board, depth: usize) -> Census {
    let mut census = Census { layers: vec![vec![goal]], paths: HashMap::from([(goal, (0, 1))]) };
    for distance in 1..=depth {
        let mut layer = Vec::new();
        for &board in &census.layers[distance - 1] {
            let count = census.paths[&board].1;
            for next in Move::ALL.into_iter().filter_map(|direction| board.after(direction)) {
                let known = census.paths.entry(next).or_insert_with(|| {
                    layer.push(next);
                    (distance, 0)
                });
                known.1 += if known.0 == distance { count } else { 0 };
            }
        }
        if layer.is_empty() {
            break;
        }
        census.layers.push(layer);
    }
    census
}
