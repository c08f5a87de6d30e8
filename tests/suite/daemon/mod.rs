//! The real daemon, over a real socket.

mod clients;
mod feed;
mod lifecycle;
mod protocol;
mod resources;
mod turns;

use std::{
    io::{BufRead, BufReader, Write},
    os::unix::net::UnixStream,
    path::PathBuf,
    process::Command,
    time::Duration,
};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{program::*, *};

/// A request that runs until it is stopped.
const ENDLESS: &str =
    r#"{"board":"0 12 9 13/15 11 10 14/3 7 2 5/4 8 6 1","heuristic":"misplaced"}"#;

/// A private runtime folder, and so a default socket of one's own.
pub struct Site(pub TempDir);

pub struct Daemon {
    pub site: Site,
    process: Running,
}

struct Client(BufReader<UnixStream>);

impl Site {
    fn new() -> Site {
        Site(tempfile::tempdir().unwrap())
    }

    fn socket(&self) -> PathBuf {
        self.0.path().join("taquin/socket")
    }

    fn spawn(&self, mut command: Command) -> Running {
        Running(command.env("XDG_RUNTIME_DIR", self.0.path()).spawn().unwrap())
    }

    fn run(&self, arguments: &[&str], input: &str) -> Ran {
        finish(command(TAQUIN, arguments).env("XDG_RUNTIME_DIR", self.0.path()), input)
    }

    fn serve(self, command: Command) -> Daemon {
        let mut process = self.spawn(command);
        eventually(|| {
            assert_eq!(process.0.try_wait().unwrap(), None, "the daemon has exited");
            UnixStream::connect(self.socket()).is_ok()
        });
        Daemon { site: self, process }
    }
}

fn serve(options: &[&str]) -> Command {
    command(TAQUIN, &[&["serve", "--threads", "2"], options].concat())
}

impl Daemon {
    pub fn start(options: &[&str]) -> Daemon {
        Site::new().serve(serve(options))
    }

    fn connect(&self) -> Client {
        let stream = UnixStream::connect(self.site.socket()).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(180))).unwrap();
        Client(BufReader::new(stream))
    }

    fn status(&self) -> Value {
        self.connect().ask(r#"{"op":"status"}"#)
    }

    /// The sets of tables that are in memory, as `taquin status` lists them.
    fn sets(&self) -> String {
        let status = self.site.run(&["status"], "").out;
        status.lines().find_map(|line| line.strip_prefix("tables")).unwrap().trim().into()
    }

    /// A client whose endless request has been started.
    fn busy_client(&self, request: &str) -> Client {
        let running = || self.status()["queue"]["running"].as_u64();
        let (mut client, before) = (self.connect(), running());
        client.send(request);
        eventually(|| running() > before);
        client
    }
}

impl Client {
    fn send(&mut self, line: &str) {
        // A refused client finds out by reading.
        let _ = self.0.get_mut().write_all(format!("{line}\n").as_bytes());
    }

    /// The next answer, or null at the end.
    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_default()
    }

    fn ask(&mut self, line: &str) -> Value {
        self.send(line);
        self.receive()
    }
}
