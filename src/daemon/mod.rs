//! The daemon: one thread that does all the socket's input and output, and never blocks.
//!
//! Requests go to the solver's pool, with one session for each connection. A search thread only
//! leaves its answer in a ticket and rings a bell. `docs/daemon.md` states the limits.

mod bell;
mod connection;
mod context;
mod listener;
mod log;
mod server;
mod shares;
mod socket;
mod status;

pub(crate) use bell::Bell;
pub(crate) use context::stopping;
pub(crate) use listener::turn_all_away;
pub(crate) use log::Log;
pub(crate) use server::Server;
pub(crate) use shares::Shares;
pub(crate) use socket::{Address, Claim};
pub(crate) use status::Report;
