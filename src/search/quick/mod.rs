//! Short solutions at any size, and what can be proven of them without tables.
//!
//! Placing the tiles one by one always gives a solution. Beams of growing width then look for
//! shorter ones, each from the start, and between them IDA* raises a lower bound. Work is counted in
//! nodes and never by the clock, so an [`Effort`] gives one answer on any machine.

mod aim;
mod beam;
mod effort;
mod heading;
mod layer;
#[doc(hidden)]
pub mod lesson;
mod node;
mod patterns;
mod place;
mod plan;
mod potential;
mod proof;
mod ranking;
mod region;
mod shard;
#[cfg(test)]
mod tests;
mod trail;
mod view;
mod weights;

pub use effort::Effort;
pub(crate) use plan::{Plan, Plans};
pub(crate) use proof::Proof;
