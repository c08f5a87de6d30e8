//! How far from a goal a board can be.

use super::{Grid, Symmetry};

/// A number of moves that no board needs more than to reach `goal`.
///
/// Some board needs that many, if the shape has up to 10 cells, or has up to 16 and the goal's blank
/// is in a corner. The figures for corners are from published complete searches. Any other goal is a
/// few moves from one with its blank in a corner.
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
