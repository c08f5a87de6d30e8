//! The ranking's fitted weights. `make weights` fits them again, and writes `weights.json`.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use once_cell::race::OnceBox;
use serde::{Deserialize, Serialize};

use super::patterns::Patterns;
use crate::puzzle::Shape;

/// The beam ranking's weights for boards whose shorter side is 2, is 3, or is longer.
#[derive(Clone, Serialize, Deserialize)]
pub struct Weights {
    /// The terms for a beam that solves the whole board.
    pub whole: Terms,
    /// The terms for a beam that brings all tiles near their goal cells.
    pub gather: Terms,
    /// The terms for a beam that solves the top row.
    pub row: Terms,
    /// The cost of each local pattern.
    pub patterns: Vec<i16>,
}

/// The weights in a board's sort key, other than those of local patterns.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C)]
pub struct Terms {
    /// The cost of each step between a tile and its goal cell.
    pub step: i32,
    /// The extra cost of each step of a tile, for each board edge that its goal cell lies on.
    pub edge: i32,
    /// The extra cost of each step of a tile, scaled by its goal cell's distance from the blank's.
    pub far: i32,
    /// The weight of the square of a tile's distance from its goal cell, on each axis.
    pub square: i32,
    /// The cost of each axis on which a tile is out of place.
    pub axis: i32,
    /// The bonus for each tile of the top row that is in place.
    pub placed: i32,
    /// The cost of each step from the blank to the top row's next tile.
    pub fetch: i32,
    /// The cost of each step from the top row's next tile to its goal cell.
    pub carry: i32,
}

/// The ranking's weights, with the lookup table of pattern costs that they give.
pub(super) struct Model {
    pub weights: Weights,
    pub costs: Patterns<i16>,
}

impl Model {
    pub fn new(weights: Weights) -> Arc<Model> {
        Arc::new(Model { costs: Patterns::weighted(&weights.patterns), weights })
    }

    /// The fitted model for `shape`. Boards with a side of two or three cells have their own.
    pub fn of(shape: Shape) -> Arc<Model> {
        static FITTED: [OnceBox<Arc<Model>>; 3] = [const { OnceBox::new() }; 3];
        let set = shape.width().min(shape.height()).min(4) - 2;
        let build = || {
            let sets: [Weights; 3] =
                serde_json::from_str(include_str!("weights.json")).expect("the weights are valid");
            Box::new(Model::new(sets[set].clone()))
        };
        FITTED[set].get_or_init(build).clone()
    }
}
