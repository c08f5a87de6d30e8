//! Beam search, which finds short but possibly suboptimal solutions at any size, without tables.
//!
//! Placing the tiles one by one always gives a solution. Beams of growing width then look for
//! shorter ones, each from the start, and between them IDA* raises a lower bound. Work is counted
//! in nodes, never in time, so an [`Effort`] gives the same answer on any machine. A tile's *home*
//! is its goal cell, and a *level* is one depth of a beam.

mod aim;
mod effort;
mod heading;
mod history;
mod layer;
mod neighbourhood;
mod node;
mod open_homes;
mod partial;
mod patterns;
mod place;
mod potential;
mod ranking;
mod region;
mod run;
mod search;
mod shard;
#[cfg(test)]
mod tests;
#[doc(hidden)]
pub mod training;
mod weights;

pub use effort::Effort;
pub(crate) use run::{BeamRun, BeamRuns};
