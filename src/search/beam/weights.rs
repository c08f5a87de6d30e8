//! The ranking's fitted weights. `make weights` fits them again, and writes `weights.json`.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use once_cell::race::OnceBox;
use serde::{Deserialize, Serialize};

use super::patterns::Patterns;
use crate::{puzzle::Shape, runtime::sync::Lazy};

/// The weights for boards of one thickness.
#[derive(Clone, Serialize, Deserialize)]
pub struct Weights {
    /// For a beam that goes to the goal.
    pub whole: Terms,
    /// For one that brings all tiles near their homes.
    pub gather: Terms,
    /// For one that finishes the top row.
    pub row: Terms,
    /// The cost of each local pattern.
    pub patterns: Vec<i16>,
}

/// What a board costs, apart from its patterns.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C)]
pub struct Terms {
    /// Each step between a tile and its home.
    pub step: i32,
    /// The same, for each edge of the board that the home is on.
    pub edge: i32,
    /// The same, in full for the home that is furthest from the blank's.
    pub far: i32,
    /// The square of a tile's distance on each axis.
    pub square: i32,
    /// Each axis on which a tile is out of place.
    pub axis: i32,
    /// What is taken off for each tile of the row that is placed.
    pub placed: i32,
    /// Each step from the blank to the row's next tile.
    pub fetch: i32,
    /// Each step from that tile to its home.
    pub carry: i32,
}

/// Weights, with their patterns' costs laid out for lookups when they are first needed.
pub(super) struct Model {
    pub weights: Weights,
    costs: OnceBox<Patterns<i16>>,
}

impl Model {
    pub fn new(weights: Weights) -> Arc<Model> {
        Arc::new(Model { weights, costs: OnceBox::new() })
    }

    /// The fitted one for `shape`. Boards two and three cells thick each have their own.
    pub fn of(shape: Shape) -> Arc<Model> {
        static FITTED: Lazy<[Arc<Model>; 3]> = Lazy::new(|| {
            let sets: [Weights; 3] =
                serde_json::from_str(include_str!("weights.json")).expect("the weights are valid");
            sets.map(Model::new)
        });
        FITTED[shape.width().min(shape.height()).min(4) - 2].clone()
    }

    pub fn costs(&self) -> &Patterns<i16> {
        self.costs.get_or_init(|| Box::new(Patterns::weighted(&self.weights.patterns)))
    }
}
