//! `taquin serve`: starting the daemon, and its signals.

use std::{
    io,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use clap::Args;
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    iterator::Signals,
};

use super::{
    Failure,
    arguments::{Conventions, Machine, Search},
    feed::Feed,
    progress,
};
use crate::{
    api::{Config, Defaults, Error, Solver},
    daemon::{Address, Bell, Log, Server},
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a cancelled build gets to wind down. It may be in a write that cannot be interrupted.
const CANCELLING: Duration = Duration::from_millis(700);

#[derive(Args)]
pub(super) struct Serve {
    /// Where to listen [default: $XDG_RUNTIME_DIR/taquin/socket]
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
    /// Also solve boards from standard input, answering on standard output and to every watcher.
    /// The conventions, --algorithm and --heuristic apply only to these.
    #[arg(long)]
    stdin: bool,
    /// Print those answers as JSON
    #[arg(long, requires = "stdin")]
    json: bool,
    #[command(flatten)]
    conventions: Conventions,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    machine: Machine,
}

impl Serve {
    pub fn run(self) -> Result<u8, Failure> {
        let defaults = self.conventions.defaults(self.search.options())?;
        let config = self.machine.config();
        let least = Solver::memory_with_tables(config.threads) + Server::LEAST_BYTES;
        if config.memory < least {
            return Err(Error::TooLittleMemory(least).into());
        }
        let log = Log::start().map_err(Failure::environment)?;
        let outcome = self.serve(config, defaults, &log);
        log.flush();
        outcome.map(|()| 0)
    }

    fn serve(&self, config: Config, defaults: Defaults, log: &Log) -> Result<(), Failure> {
        let failed = Failure::environment::<io::Error>;
        let inherited = listenfd::ListenFd::from_env().take_unix_listener(0).map_err(failed)?;
        let address = inherited
            .is_none()
            .then(|| Address::new(self.socket.clone()))
            .transpose()
            .map_err(failed)?;
        let mut claim = address.as_ref().map(Address::claim).transpose().map_err(failed)?;

        let build_log = log.clone();
        let on_build = Arc::new(progress::builds(move |line| build_log.line(line)));
        let solver = Arc::new(Solver::new(Config { on_build, ..config })?);
        let timeout = defaults.options.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let server = Server::new(solver.clone(), timeout, log.clone()).map_err(failed)?;
        let (bell, loaded) = (server.bell(), Arc::new(AtomicBool::new(false)));
        handle_signals(bell.clone(), solver.clone(), loaded.clone()).map_err(failed)?;

        let loading = solver.load_tables();
        loaded.store(true, SeqCst);
        if bell.is_stopping() {
            return Ok(());
        }
        loading?;
        let socket = match (inherited, &mut claim) {
            (Some(socket), _) => {
                socket.set_nonblocking(true).map(|()| mio::net::UnixListener::from_std(socket))
            }
            (None, claim) => claim.as_mut().expect("there is an address").listen(),
        };
        let (socket, usage) = (socket.map_err(failed)?, solver.usage());
        let place = address
            .map_or("the socket passed in".into(), |address| address.path.display().to_string());
        log.line(format_args!(
            "listening on {place}, with {} threads and the {} kernel",
            usage.threads, usage.kernel
        ));
        let feed = || Feed::start(solver, bell, defaults, timeout, self.json, log);
        let feed = self.stdin.then(feed).transpose()?;
        server.run(socket, claim).map_err(failed)?;
        feed.inspect(Feed::finish);
        Ok(())
    }
}

/// The first signal asks for a stop, and a second exits at once.
fn handle_signals(bell: Arc<Bell>, solver: Arc<Solver>, loaded: Arc<AtomicBool>) -> io::Result<()> {
    let signalled = Arc::new(AtomicBool::new(false));
    for signal in [SIGTERM, SIGINT] {
        signal_hook::flag::register_conditional_shutdown(signal, 128 + signal, signalled.clone())?;
        signal_hook::flag::register(signal, signalled.clone())?;
    }
    let mut signals = Signals::new([SIGTERM, SIGINT])?;
    let wait = move || {
        signals.forever().next();
        bell.stop();
        solver.store().cancel();
        thread::sleep(CANCELLING);
        if !loaded.load(SeqCst) {
            signal_hook::low_level::exit(0);
        }
    };
    thread::Builder::new().name("signals".into()).spawn(wait).map(drop)
}
