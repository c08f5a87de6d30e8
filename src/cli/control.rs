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
    output::{Printer, Style},
    pipeline::{read_answer, read_json},
    print,
};
use crate::{
    daemon::{StatusReport, Totals, connect},
    protocol::{Answer, Status},
    text::{ErrorCode, printable},
};

#[derive(Args)]
pub(super) struct ControlCommand {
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

impl ControlCommand {
    pub fn status(self) -> Result<u8, Failure> {
        let report: StatusReport = read_json(&mut self.send("status")?)?;
        if self.json {
            let line = serde_json::to_string(&report).map_err(Failure::environment)?;
            writeln!(io::stdout(), "{line}")?;
        } else {
            print(&describe(&report))?;
        }
        Ok(0)
    }

    /// Stops the daemon, and returns once it has given up its socket.
    pub fn stop(self) -> Result<u8, Failure> {
        let (answer, mut answers) = self.send_expecting_ok("stop")?;
        let _ = io::copy(&mut answers, &mut io::sink());
        if self.json {
            writeln!(io::stdout(), "{answer:?}")?;
        }
        Ok(0)
    }

    pub fn watch(self) -> Result<u8, Failure> {
        let (_, mut answers) = self.send_expecting_ok("watch")?;
        let mut printer = Printer::new(Style::new(self.json), false);
        loop {
            if !answers.buffer().contains(&b'\n') {
                printer.flush()?;
            }
            let answer = read_answer(&mut answers)?;
            if answer.code == Some(ErrorCode::Stopping) {
                return printer.flush().map(|()| 0);
            }
            printer.answer(answer)?;
        }
    }

    fn send_expecting_ok(&self, op: &str) -> Result<(Answer, BufReader<UnixStream>), Failure> {
        let mut answers = self.send(op)?;
        let answer = read_answer(&mut answers)?;
        if answer.status == Status::Ok { Ok((answer, answers)) } else { Err(answer.into()) }
    }

    fn send(&self, op: &str) -> Result<BufReader<UnixStream>, Failure> {
        let mut stream = connect(self.socket.clone()).map_err(Failure::environment)?;
        // A failed write is ignored: a daemon that refused the connection has sent its reason,
        // which can still be read.
        let _ = stream.write_all(format!("{{\"op\":\"{op}\"}}\n").as_bytes());
        Ok(BufReader::new(stream))
    }
}

fn describe(report: &StatusReport) -> String {
    let StatusReport { version, pid, kernel, threads, connections, watchers, .. } = report;
    let StatusReport { tables, memory, queue, totals, .. } = report;
    let Totals { answers, solved, found, unsolvable, limits, errors, generated, .. } = totals;
    let uptime = humantime::format_duration(Duration::from_secs(report.uptime as u64));
    let sets: Vec<_> =
        tables.sets.iter().map(|set| format!("{} {}", set.shape, set.name)).collect();
    let sets = if sets.is_empty() { "none loaded".into() } else { sets.join(", ") };
    let gpu = report.gpu.as_ref().map(|name| format!(", and the GPU {name}")).unwrap_or_default();
    let accepted = totals.connections;
    let lines = [
        format!("version      {version}, process {pid}"),
        format!("uptime       {uptime}"),
        format!("kernel       {kernel}, {threads} threads{gpu}"),
        format!("tables       {sets}"),
        format!("folder       {}", tables.folder),
        format!("memory       {} charged, of {}", ByteSize(memory.charged), ByteSize(memory.limit)),
        format!("connections  {connections} open, {watchers} watching, {accepted} in all"),
        format!("queue        {} running, {} waiting", queue.running, queue.waiting),
        format!(
            "totals       {answers} answers: {solved} solved, {found} found, {unsolvable} unsolvable, \
             {limits} at a limit, {errors} errors; {generated} nodes"
        ),
    ];
    lines.map(|line| printable(line) + "\n").concat()
}
