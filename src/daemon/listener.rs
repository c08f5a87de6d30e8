//! How many clients can be let in, and telling the others why not.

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

/// Descriptors that are kept for building tables and opening them again.
const SPARE_DESCRIPTORS: usize = 5;

/// The most connections at once, and what sets that limit.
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

/// Gives `answer` to every client that is waiting at a socket which will not be served.
///
/// The socket is systemd's, which starts the daemon again for as long as any is left.
pub(crate) fn refuse_all(socket: &UnixListener, answer: Answer) -> io::Result<()> {
    let mut line = Vec::new();
    answer.write_line(&mut line);
    socket.set_nonblocking(true)?;
    for mut client in socket.incoming().map_while(Result::ok) {
        // A new socket's buffer always has room for one line. Closing it with the request unread
        // would give the client a reset in place of the end.
        let _ = client.set_nonblocking(true).and_then(|()| client.write_all(&line));
        let _ = io::copy(&mut io::Read::take(&client, 1 << 20), &mut io::sink());
    }
    Ok(())
}
