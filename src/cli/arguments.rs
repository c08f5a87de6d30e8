//! The groups of options that several commands share.

use std::{path::PathBuf, sync::Arc};

use bytesize::ByteSize;
use clap::{Args, ValueEnum, value_parser};

use super::{Failure, failure::complain, pipeline::Service, progress};
use crate::{
    api::{Config, Defaults, Device, Options, Solver},
    daemon::connect,
    puzzle::Shape,
    text::{Notation, read_goal},
};

/// The options that limit the solver's threads and memory, and say where its tables are.
#[derive(Args, Default)]
#[command(next_help_heading = "Resources", about = None, long_about = None)]
pub struct Machine {
    /// Threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The most memory to use, tables included [default: 1GiB, or less to fit the machine or container]
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,
    /// Folder of the tables [default: $TAQUIN_PDB_DIR, else ./pdb if it holds tables, else the cache folder]
    #[arg(long, value_name = "DIR")]
    pdb_dir: Option<PathBuf>,
}

impl Machine {
    /// A solver that reports its builds on standard error.
    pub fn solver(&self) -> Result<Solver, Failure> {
        solver_with(self.config())
    }

    fn config(&self) -> Config {
        let usual = Config::default();
        let memory = self.memory.map_or(usual.memory, |size| size.0);
        Config {
            threads: self.threads.map_or(Config::default_threads(memory), usize::from),
            memory,
            pdb_dir: self.pdb_dir.clone().unwrap_or(usual.pdb_dir),
            ..usual
        }
    }
}

/// [`Machine`], for the commands whose proofs can run on a GPU.
#[derive(Args)]
pub(super) struct MachineAndDevice {
    #[command(flatten)]
    machine: Machine,
    /// Where proofs of 17 to 25 cells run [default: cpu]
    #[arg(long, help_heading = "Resources", value_enum, ignore_case = true)]
    device: Option<Device>,
}

impl MachineAndDevice {
    /// A solver that reports its builds on standard error.
    pub fn solver(&self) -> Result<Solver, Failure> {
        solver_with(self.config())
    }

    pub fn config(&self) -> Config {
        Config { device: self.device.unwrap_or_default(), ..self.machine.config() }
    }
}

fn solver_with(config: Config) -> Result<Solver, Failure> {
    Ok(Solver::new(Config { on_build: Arc::new(progress::builds(complain)), ..config })?)
}

/// The options that say how boards and moves are read and written.
#[derive(Args)]
#[command(next_help_heading = "Goal and notation")]
pub(super) struct Conventions {
    /// The goal: last (the tiles in order, then the blank), first (the blank, then the tiles), snail,
    /// row, column, fringe (the first row and column), or a board, in which ? marks a cell that does
    /// not matter [default: the goal in the input, else last]
    #[arg(long, allow_hyphen_values = true)]
    goal: Option<String>,
    /// The width and height, such as 4x3, of boards that are not square
    #[arg(long, value_name = "WxH")]
    size: Option<Shape>,
    /// How moves are written and read [default: $TAQUIN_NOTATION, else blank]
    #[arg(long, value_enum, ignore_case = true)]
    notation: Option<Notation>,
    /// Write letters with counts, as in R3U2
    #[arg(long)]
    compact: bool,
}

impl Conventions {
    pub fn defaults(&self, options: Options) -> Result<Defaults, Failure> {
        let goal = self.goal.as_ref().map(|goal| read_goal(goal, self.size)).transpose()?;
        Ok(Defaults {
            goal_is_given: goal.is_some(),
            goal: goal.unwrap_or_default(),
            size: self.size,
            notation: self.notation.map_or_else(usual_notation, Ok)?,
            compact: self.compact,
            options,
            ..Defaults::default()
        })
    }
}

fn usual_notation() -> Result<Notation, Failure> {
    let name = std::env::var_os("TAQUIN_NOTATION").filter(|name| !name.is_empty());
    let Some(name) = name else { return Ok(Notation::default()) };
    Notation::from_str(name.to_string_lossy().trim(), true).map_err(|_| {
        Failure::usage(format!("TAQUIN_NOTATION is {name:?}, and not blank, tile or numbers"))
    })
}

/// The options of every command that sends requests, to a solver or a daemon, and prints answers.
#[derive(Args)]
pub(super) struct RequestArguments {
    /// Print one JSON object a line
    #[arg(long, help_heading = None)]
    pub json: bool,
    #[command(flatten)]
    conventions: Conventions,
    #[command(flatten)]
    options: Options,
    /// Ask the daemon at the default socket
    #[arg(long, help_heading = "Resources", conflicts_with_all = ["threads", "memory", "pdb_dir", "device"])]
    daemon: bool,
    /// Ask the daemon at this socket
    #[arg(long, help_heading = "Resources", value_name = "PATH", conflicts_with_all = ["threads", "memory", "pdb_dir", "device"])]
    socket: Option<PathBuf>,
    #[command(flatten)]
    pub machine: MachineAndDevice,
}

impl RequestArguments {
    pub fn defaults(&self) -> Result<Defaults, Failure> {
        self.conventions.defaults(self.options)
    }

    pub fn uses_daemon(&self) -> bool {
        self.daemon || self.socket.is_some()
    }

    /// Connects to the daemon if one was asked for, and otherwise starts a solver.
    pub fn service(&self) -> Result<Service, Failure> {
        if self.uses_daemon() {
            let stream = connect(self.socket.clone()).map_err(Failure::environment)?;
            return Ok(Service::Daemon(stream.into()));
        }
        let solver = self.machine.solver()?;
        Ok(Service::Local(Arc::new(solver.session()), Arc::new(solver)))
    }
}
