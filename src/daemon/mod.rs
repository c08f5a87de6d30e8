//! The daemon: one thread that does all the socket's input and output, and never blocks.
//!
//! Requests go to the solver's pool, with one session for each connection. A search thread only
//! leaves its answer in a ticket and wakes the server. `docs/daemon.md` states the limits.

mod connection;
mod listener;
mod log;
mod notifier;
mod server;
mod shares;
mod socket;
mod state;
mod status;

pub(crate) use listener::refuse_all;
pub(crate) use log::Log;
pub(crate) use notifier::Notifier;
pub(crate) use server::Server;
pub(crate) use shares::MemoryShares;
pub(crate) use socket::{SocketLock, connect};
pub(crate) use state::stopping;
pub(crate) use status::{StatusReport, Totals};
