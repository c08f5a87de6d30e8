//! The limit on connections, and the refusal of clients when the daemon cannot start.

use std::{
    io::{self, Write},
    os::unix::net::UnixListener,
};

use rustix::process::{Resource, getrlimit};

use super::{
    MemoryShares,
    shares::{MAX_CONNECTIONS, OVERFLOW_CONNECTIONS},
};
use crate::protocol::Answer;

/// File descriptors that are kept free for building tables and opening them again.
const SPARE_DESCRIPTORS: usize = 5;

/// The most connections at once, and the reason to give a client that is past that limit.
pub(super) struct Capacity {
    pub most: usize,
    pub why: String,
}

impl Capacity {
    pub fn new(shares: MemoryShares) -> Capacity {
        let open = std::fs::read_dir("/dev/fd").map_or(0, |open| open.count().saturating_sub(1));
        let allowed = getrlimit(Resource::Nofile).current.map_or(usize::MAX, |most| most as usize);
        let descriptors =
            allowed.saturating_sub(open + SPARE_DESCRIPTORS + OVERFLOW_CONNECTIONS).max(1);
        let most = descriptors.min(shares.connections);
        let why = match most {
            MAX_CONNECTIONS => format!("the daemon has its limit of {most} connections"),
            _ if most == descriptors => {
                "the daemon has no file descriptor left for another connection".into()
            }
            _ => format!("the daemon's --memory has no room for more than its {most} connections"),
        };
        Capacity { most, why }
    }
}

/// Gives `answer` to every client that is waiting at `socket`, which will not be served.
///
/// The socket belongs to systemd, which restarts the daemon for as long as any client is waiting.
pub(crate) fn refuse_all(socket: &UnixListener, answer: Answer) -> io::Result<()> {
    let mut line = Vec::new();
    answer.write_line(&mut line);
    socket.set_nonblocking(true)?;
    for mut client in socket.incoming().map_while(Result::ok) {
        // A new socket's buffer always has room for one line. The request is then read and
        // discarded, since closing with it unread would give the client a reset, not an end of
        // file.
        let _ = client.set_nonblocking(true).and_then(|()| client.write_all(&line));
        let _ = io::copy(&mut io::Read::take(&client, 1 << 20), &mut io::sink());
    }
    Ok(())
}
