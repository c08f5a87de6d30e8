//! `taquin status`, `taquin stop` and `taquin watch`.

use std::{
    io::{self, BufReader, Write},
    os::unix::net::UnixStream,
    path::PathBuf,
    time::Duration,
};

use bytesize::ByteSize;
use clap::Args;

use super::{
    Failure,
    output::Printer,
    pipeline::{Sink, read_answer, read_json},
    print,
};
use crate::{
    daemon::{Address, Report},
    protocol::{Answer, Status},
    text::{ErrorCode, printable},
};

#[derive(Args)]
pub(super) struct Control {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The daemon's socket [default: $XDG_RUNTIME_DIR/taquin/socket]
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
    /// Use the default socket, as these commands do anyway
    #[arg(long, hide = true)]
    daemon: bool,
}

impl Control {
    pub fn status(self) -> Result<u8, Failure> {
        let report: Report = read_json(&mut self.send("status")?)?;
        if self.json {
            let line = serde_json::to_string(&report).map_err(Failure::environment)?;
            writeln!(io::stdout(), "{line}")?;
        } else {
            print(&(describe(&report) + "\n"))?;
        }
        Ok(0)
    }

    /// Returns once the daemon has given up its socket.
    pub fn stop(self) -> Result<u8, Failure> {
        let (answer, mut answers) = self.order("stop")?;
        let _ = io::copy(&mut answers, &mut io::sink());
        if self.json {
            writeln!(io::stdout(), "{answer:?}")?;
        }
        Ok(0)
    }

    pub fn watch(self) -> Result<u8, Failure> {
        let (_, mut answers) = self.order("watch")?;
        let mut printer = Printer::new(self.json);
        let mut relay = || loop {
            if !answers.buffer().contains(&b'\n') {
                printer.idle()?;
            }
            let answer = read_answer(&mut answers)?;
            if answer.code == Some(ErrorCode::Stopping) {
                return printer.idle();
            }
            printer.answer(answer)?;
        };
        relay().map(|()| 0)
    }

    fn order(&self, op: &str) -> Result<(Answer, BufReader<UnixStream>), Failure> {
        let mut answers = self.send(op)?;
        let answer = read_answer(&mut answers)?;
        if answer.status == Status::Ok { Ok((answer, answers)) } else { Err(answer.into()) }
    }

    fn send(&self, op: &str) -> Result<BufReader<UnixStream>, Failure> {
        let mut stream = Address::new(self.socket.clone())
            .and_then(|address| address.connect())
            .map_err(Failure::environment)?;
        // A daemon that has refused the connection has said why, so read on whatever happens.
        let _ = stream.write_all(format!("{{\"op\":\"{op}\"}}\n").as_bytes());
        Ok(BufReader::new(stream))
    }
}

fn describe(report: &Report) -> String {
    let Report {
        version,
        pid,
        kernel,
        threads,
        tables,
        memory,
        connections,
        watchers,
        queue,
        totals,
        ..
    } = report;
    let sets: Vec<_> =
        tables.sets.iter().map(|set| format!("{} {}", set.shape, set.name)).collect();
    [
        format!("version      {version}, process {pid}"),
        format!(
            "uptime       {}",
            humantime::format_duration(Duration::from_secs(report.uptime as u64))
        ),
        format!("kernel       {kernel}, {threads} threads"),
        format!(
            "tables       {}",
            if sets.is_empty() { "none loaded".into() } else { sets.join(", ") }
        ),
        format!("folder       {}", tables.folder),
        format!("memory       {} charged, of {}", ByteSize(memory.charged), ByteSize(memory.limit)),
        format!(
            "connections  {connections} open, {watchers} watching, {} in all",
            totals.connections
        ),
        format!("queue        {} running, {} waiting", queue.running, queue.waiting),
        format!(
            "totals       {} answers: {} solved, {} found, {} unsolvable, {} at a limit, {} errors; {} nodes",
            totals.answers,
            totals.solved,
            totals.found,
            totals.unsolvable,
            totals.limits,
            totals.errors,
            totals.generated
        ),
    ]
    .map(printable)
    .join("\n")
}
