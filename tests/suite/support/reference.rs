//! Slow, plain solvers that share no logic with the library.

use std::collections::HashMap;

use taquin::{Board, Grid, Metric, Move};

/// The cell that the blank goes to, if it can.
fn beside(blank: usize, width: usize, cells: usize, direction: Move) -> Option<usize> {
    match direction {
        Move::Down => Some(blank + width).filter(|&cell| cell < cells),
        Move::Left => (!blank.is_multiple_of(width)).then(|| blank - 1),
        Move::Right => (blank % width + 1 < width).then_some(blank + 1),
        Move::Up => blank.checked_sub(width),
    }
}

/// The tiles after the blank takes a step, if it can.
pub fn step<T: Copy + Default + Eq>(tiles: &[T], width: usize, direction: Move) -> Option<Vec<T>> {
    let blank = tiles.iter().position(|&tile| tile == T::default())?;
    let mut after = tiles.to_vec();
    after.swap(blank, beside(blank, width, tiles.len(), direction)?);
    Some(after)
}

pub fn replay_grid(grid: &Grid, moves: &[Move]) -> Grid {
    let mut tiles: Vec<u32> = grid.tiles().map(|tile| tile as u32).collect();
    moves.iter().fold(grid.blank(), |blank, &direction| {
        let next = beside(blank, grid.shape().width(), tiles.len(), direction).unwrap();
        tiles.swap(blank, next);
        next
    });
    Grid::new(grid.shape(), &tiles).unwrap()
}

pub fn replay(board: Board, moves: &[Move]) -> Board {
    Board::try_from(&replay_grid(&board.into(), moves)).unwrap()
}

pub fn manhattan<T: Copy + Default + Eq>(tiles: &[T], goal: &[T], width: usize) -> usize {
    let distance = |(cell, tile): (usize, &T)| {
        let home = goal.iter().position(|other| other == tile).unwrap();
        (cell / width).abs_diff(home / width) + (cell % width).abs_diff(home % width)
    };
    let is_misplaced = |&(cell, &tile): &(usize, &T)| tile != T::default() && tile != goal[cell];
    tiles.iter().enumerate().filter(is_misplaced).map(distance).sum()
}

/// The alphabetically first optimal solution, by recursive IDA* with Manhattan distance.
pub fn first_solution(board: impl Into<Grid>, goal: impl Into<Grid>) -> Vec<Move> {
    fn search(
        tiles: &[usize],
        goal: &[usize],
        width: usize,
        left: usize,
        path: &mut Vec<Move>,
    ) -> bool {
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
    let (board, goal): (Grid, Grid) = (board.into(), goal.into());
    let (tiles, goal): (Vec<_>, Vec<_>) = (board.tiles().collect(), goal.tiles().collect());
    let mut path = Vec::new();
    (0..).find(|&bound| search(&tiles, &goal, board.shape().width(), bound, &mut path));
    path
}

pub fn distance(board: &Grid, goal: &Grid) -> usize {
    first_solution(board, goal).len()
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

/// Each board that one move makes, with that move's letters.
pub fn moves_from(tiles: &[u8], width: usize, metric: Metric) -> Vec<(Vec<Move>, Vec<u8>)> {
    let most = if metric == Metric::Multi { usize::MAX } else { 1 };
    let along = |direction| {
        let next = move |tiles: &Vec<u8>| step(tiles, width, direction);
        let boards = std::iter::successors(next(&tiles.to_vec()), next).take(most);
        boards.enumerate().map(move |(at, tiles)| (vec![direction; at + 1], tiles))
    };
    Move::ALL.into_iter().flat_map(along).collect()
}

/// The distance of every board up to `depth` moves from any of some goals, breadth first.
pub fn distances(
    goals: Vec<Vec<u8>>,
    width: usize,
    metric: Metric,
    depth: usize,
) -> HashMap<Vec<u8>, usize> {
    let mut known: HashMap<_, _> = goals.iter().map(|goal| (goal.clone(), 0)).collect();
    let mut layer = goals;
    for distance in 1..=depth {
        let next = layer.iter().flat_map(|tiles| moves_from(tiles, width, metric));
        let is_new = |tiles: &Vec<u8>| {
            !known.contains_key(tiles) && known.insert(tiles.clone(), distance).is_none()
        };
        layer = next.map(|(_, tiles)| tiles).filter(is_new).collect();
    }
    known
}

pub fn tiles_of(grid: &Grid) -> Vec<u8> {
    grid.tiles().map(|tile| tile as u8).collect()
}
