//! How the daemon's memory is divided, so that nothing that clients hold can starve a search.
//!
//! Searches are guaranteed a *reserve*: the 4x4 tables, and room for another shape's. The rest is
//! the clients' share. An eighth of that share is set aside for connections without buffers.
//! Buffers may take most of what is left, but never the room for the longest answer. Searches may
//! also use whatever the clients are not using.

use crate::{
    api::{Config, Error},
    pdb::Partition,
    protocol::{LISTED_BYTES, MAX_COUNT},
    store::bytes_for_every_goal,
};

/// The most connections at once. This number leaves room under the usual limit of 1024 descriptors.
pub(super) const MAX_CONNECTIONS: usize = 1000;
/// How many connections are accepted past the limit, only to ask for `status` or `stop`.
pub(super) const OVERFLOW_CONNECTIONS: usize = 4;
/// The memory of a connection without buffers: one short request at a time, and its answer.
pub(super) const CONNECTION_BYTES: usize = 24 << 10;

/// The reserve for searches when the 7-8 tables do not fit: enough for any shape's tables that are
/// built in memory.
const SEARCH_BYTES: usize = 20 << 20;
/// The reserve for searches in addition to the 7-8 tables. It can be less than [`SEARCH_BYTES`],
/// because those tables can be unloaded to make room.
const SMALL_SEARCH_BYTES: usize = 12 << 20;
const LONGEST_ANSWER: usize = MAX_COUNT * LISTED_BYTES;
/// The least memory for buffers: enough for one watcher and one client that pipelines.
const LEAST_BUFFERS: usize = 3 << 20;
/// The least memory for clients: enough for [`LEAST_BUFFERS`], [`LONGEST_ANSWER`] and some
/// connections without buffers.
const LEAST_SHARE: usize = 15 << 20;

#[derive(Clone, Copy)]
pub(crate) struct MemoryShares {
    pub(super) reserve: usize,
    pub(super) connections: usize,
    pub(super) buffers: usize,
}

impl MemoryShares {
    /// Divides the memory ceiling of `config`. `feed` is the bytes that the daemon's own standard
    /// input takes out of the clients' share.
    pub fn new(config: &Config, feed: usize) -> Result<MemoryShares, Error> {
        let fixed = config.fixed_bytes();
        let room = usize::try_from(config.ceiling().saturating_sub(fixed)).unwrap_or(usize::MAX);
        let seven_eight = bytes_for_every_goal(Partition::SEVEN_EIGHT) + SMALL_SEARCH_BYTES;
        let reserve = if seven_eight + feed + LEAST_SHARE <= room {
            seven_eight
        } else if SEARCH_BYTES + LEAST_SHARE <= room {
            SEARCH_BYTES
        } else {
            return Err(Error::TooLittleMemory(fixed + (SEARCH_BYTES + LEAST_SHARE) as u64));
        };
        let share = room - reserve - feed;
        let connections =
            (share / 8 / CONNECTION_BYTES - OVERFLOW_CONNECTIONS).min(MAX_CONNECTIONS);
        let buffers = (share / 8 * 7).saturating_sub(LONGEST_ANSWER).min(share / 8 * 5);
        Ok(MemoryShares { reserve, connections, buffers: buffers.max(LEAST_BUFFERS) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{puzzle::Shape, store::bytes_for_one_goal};

    #[test]
    fn connections_and_buffers_leave_room_for_the_longest_answer() {
        for mib in 64..600 {
            let config = Config { memory: mib << 20, threads: 2, ..Config::default() };
            let MemoryShares { reserve, connections, buffers } =
                MemoryShares::new(&config, 0).unwrap();
            let taken = reserve
                + (connections + OVERFLOW_CONNECTIONS) * CONNECTION_BYTES
                + buffers
                + LONGEST_ANSWER;
            assert!(config.fixed_bytes() + taken as u64 <= config.ceiling(), "{mib} MiB");
        }
    }

    #[test]
    fn the_reserve_holds_any_tables_that_are_built_in_memory() {
        for partition in Shape::all().filter_map(|shape| Partition::of(shape).last()) {
            for blank in 0..partition.shape.cells() {
                let bytes = bytes_for_one_goal(partition, blank);
                assert!(bytes <= SEARCH_BYTES, "{} takes {bytes}", partition.shape);
            }
        }
    }
}
