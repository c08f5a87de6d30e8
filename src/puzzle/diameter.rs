//! How far from a goal a board can be.

use super::{Grid, Symmetry};

/// An upper bound on the number of moves that any solvable board needs to reach `goal`.
///
/// The bound is exact for shapes of up to 10 cells, and for up to 16 cells if the goal's blank is
/// in a corner. The figures for corners come from published exhaustive searches. Other goals add
/// the moves that take their blank to the nearest corner.
pub fn diameter(goal: impl Into<Grid>) -> usize {
    let goal = goal.into();
    let shape = goal.shape();
    let nearest = Symmetry::towards_origin(shape, goal.blank(), false).cell(goal.blank());
    let from_corner = shape.distance(nearest, 0);
    match (shape.width().min(shape.height()), shape.width().max(shape.height())) {
        (2, 2) => 6,
        (2, 3) => 21,
        (2, 4) => [36, 35][from_corner],
        (2, 5) => [55, 55, 54][from_corner],
        (3, 3) => [31, 31, 30][from_corner],
        (2, 6) => 80 + from_corner,
        (2, 7) => 108 + from_corner,
        (2, 8) => 140 + from_corner,
        (3, 4) => 53 + from_corner,
        (3, 5) => 84 + from_corner,
        (4, 4) => 80 + from_corner,
        _ => shape.most_moves(),
    }
}
