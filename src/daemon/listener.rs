//! Letting clients in, or telling them why not.

use std::{
    fs::File,
    io::{ErrorKind, Write},
    sync::Arc,
};

use mio::net::{UnixListener, UnixStream};

use super::{Claim, Log, connection::CONNECTION_BYTES};
use crate::{
    api::Answer,
    runtime::{Budget, Lease, Refusal},
};

/// The most connections at once. It leaves room under the usual limit of 1024 descriptors.
const MAX_CONNECTIONS: usize = 1000;

pub(super) struct Listener {
    pub socket: UnixListener,
    /// A descriptor to give up when there are no more, so that a client can be told.
    spare: Option<File>,
    /// A client that waits for A* to make room.
    waiting: Option<UnixStream>,
    _claim: Option<Claim>,
}

pub(super) enum Arrival {
    Client(UnixStream, Lease),
    Refused,
    /// Ask again in a moment.
    Later,
    Nobody,
}

impl Listener {
    pub fn new(socket: UnixListener, claim: Option<Claim>) -> Listener {
        Listener { socket, spare: spare(), waiting: None, _claim: claim }
    }

    pub fn accept(&mut self, connections: usize, budget: &Arc<Budget>, log: &Log) -> Arrival {
        let accepted =
            self.waiting.take().map_or_else(|| self.socket.accept().map(|(stream, _)| stream), Ok);
        let stream = match accepted {
            Ok(stream) => stream,
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Arrival::Nobody,
            Err(error) if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) => {
                self.spare = None;
                let arrival = match self.socket.accept() {
                    Ok((stream, _)) => refuse(
                        stream,
                        "the daemon has no file descriptor left for another connection",
                        log,
                    ),
                    Err(error) if error.kind() == ErrorKind::WouldBlock => Arrival::Nobody,
                    Err(_) => Arrival::Later,
                };
                self.spare = spare();
                return arrival;
            }
            Err(_) => return Arrival::Later,
        };
        if connections >= MAX_CONNECTIONS {
            return refuse(
                stream,
                &format!("the daemon has its limit of {MAX_CONNECTIONS} connections"),
                log,
            );
        }
        match budget.lease(CONNECTION_BYTES) {
            Ok(lease) => Arrival::Client(stream, lease),
            Err(Refusal::NoRoom) => refuse(
                stream,
                &format!(
                    "the daemon's --memory has no room for more than its {connections} connections"
                ),
                log,
            ),
            Err(Refusal::NotYet) => {
                self.waiting = Some(stream);
                Arrival::Later
            }
        }
    }
}

fn spare() -> Option<File> {
    File::open("/dev/null").ok()
}

fn refuse(mut stream: UnixStream, why: &str, log: &Log) -> Arrival {
    log.line(format_args!("refused a client: {why}"));
    let mut line = Vec::new();
    Answer::error("busy", format!("{why}; try again later")).write_line(&mut line);
    // A new socket's buffer always has room for one line.
    let _ = stream.write(&line);
    Arrival::Refused
}
