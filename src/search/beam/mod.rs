//! Short solutions at any size, and what can be proven of them without tables.
//!
//! Placing the tiles one by one always gives a solution. Beams of growing width then look for
//! shorter ones, each from the start, and between them IDA* raises a lower bound. Work is counted in
//! nodes and never by the clock, so an [`Effort`] gives one answer on any machine.

mod aim;
mod effort;
mod heading;
mod layer;
mod node;
mod patterns;
mod place;
mod plan;
mod potential;
mod ranking;
mod region;
mod search;
mod shard;
#[cfg(test)]
mod tests;
mod trail;
#[doc(hidden)]
pub mod training;
mod view;
mod weights;

pub use effort::Effort;
pub(crate) use plan::{BeamRun, BeamRuns};
