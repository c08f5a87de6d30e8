//! `taquin serve`: starting the daemon, and its signals.

use std::{
    io,
    os::unix::net::UnixListener,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread,
    time::{Duration, Instant},
};

use clap::Args;
use mio::net::UnixListener as Listener;
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    iterator::Signals,
    low_level::exit,
};

use super::{
    Failure,
    arguments::{Conventions, MachineAndDevice},
    failure::{ENVIRONMENT, complaint},
    feed::StdinFeed,
    interrupt::DUPLICATE_SIGNAL_TIME,
    progress,
};
use crate::{
    api::{Config, Error, Options, Solver},
    daemon::{Log, MemoryShares, Notifier, Server, SocketLock, refuse_all},
    protocol::Answer,
    runtime::Purpose,
    text::ErrorCode,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a cancelled table build gets to stop before the process exits anyway. The build may be
/// in a write that cannot be interrupted.
const CANCEL_TIMEOUT: Duration = Duration::from_millis(700);

#[derive(Args)]
pub(super) struct ServeCommand {
    /// Where to listen [default: $XDG_RUNTIME_DIR/taquin/socket]
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
    /// Also solve boards from standard input, answering on standard output and to every watcher.
    /// The goal, the notation and the search options other than --timeout apply only to those boards.
    #[arg(long)]
    stdin: bool,
    /// Print those answers as JSON
    #[arg(long, requires = "stdin")]
    json: bool,
    #[command(flatten)]
    conventions: Conventions,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    machine: MachineAndDevice,
}

impl ServeCommand {
    pub fn run(self) -> Result<u8, Failure> {
        let mut inherited =
            listenfd::ListenFd::from_env().take_unix_listener(0).map_err(Failure::environment)?;
        let log = Log::start().map_err(Failure::environment)?;
        let Failure { status, message } =
            self.serve(&mut inherited, &log).err().unwrap_or(Failure::QUIET);
        if let (Some(unserved), Some(message)) = (inherited, &message) {
            let code = if status == ENVIRONMENT { ErrorCode::Tables } else { ErrorCode::Internal };
            let answer = Answer::error(code, format!("the daemon cannot start: {message}"));
            let _ = refuse_all(&unserved, answer);
        }
        // Standard error may be blocked, so the last line also goes through the log.
        log.finish(message.map(complaint));
        Ok(status)
    }

    /// Runs the daemon until it is stopped. An `inherited` socket is taken only once the daemon is
    /// ready, so that after a failure to start the caller can still refuse its clients.
    fn serve(&self, inherited: &mut Option<UnixListener>, log: &Log) -> Result<(), Failure> {
        let failed = Failure::environment::<io::Error>;
        let defaults = self.conventions.defaults(self.options)?;
        let config = self.machine.config();
        let feed_bytes = if self.stdin { StdinFeed::BYTES } else { 0 };
        let shares = MemoryShares::new(&config, feed_bytes)?;
        let lock = inherited.is_none().then(|| SocketLock::take(self.socket.clone()));
        let mut lock = lock.transpose().map_err(failed)?;

        let build_log = log.clone();
        let on_build = Arc::new(progress::builds(move |line| build_log.line(line)));
        let solver = Arc::new(Solver::new(Config { on_build, ..config })?);
        let _feed =
            solver.budget().lease(Purpose::Fixed, feed_bytes).map_err(|_| Error::Internal)?;
        let timeout = self.options.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let server = Server::new(solver.clone(), shares, timeout, log.clone()).map_err(failed)?;
        let notifier = server.notifier();
        let loaded = Arc::new(AtomicBool::new(false));
        handle_signals(notifier.clone(), solver.clone(), loaded.clone()).map_err(failed)?;

        let loading = solver.load_tables();
        loaded.store(true, SeqCst);
        if notifier.is_stopping() {
            return Ok(());
        }
        loading?;
        let place = lock.as_ref().map(|lock| lock.path.display().to_string());
        let place = place.unwrap_or("the socket passed in".into());
        let socket = match inherited.take() {
            Some(socket) => socket.set_nonblocking(true).map(|()| Listener::from_std(socket)),
            None => lock.as_mut().expect("only an inherited socket has no lock").listen(),
        };
        let socket = socket.map_err(failed)?;
        let usage = solver.usage();
        log.line(format_args!(
            "listening on {place}, with {} threads, the {} kernel and the {} tables",
            usage.threads,
            usage.kernel,
            usage.tables.last().map_or("", |tables| tables.name),
        ));
        let feed = || StdinFeed::start(solver, notifier, defaults, timeout, self.json, log);
        let feed = self.stdin.then(feed).transpose()?;
        server.run(socket, lock).map_err(failed)?;
        feed.map_or(Ok(()), StdinFeed::finish)
    }
}

/// Starts a thread that handles SIGINT and SIGTERM: the first asks the server to stop, and a second
/// exits at once. `loaded` says whether the loading of tables has ended.
fn handle_signals(
    notifier: Arc<Notifier>,
    solver: Arc<Solver>,
    loaded: Arc<AtomicBool>,
) -> io::Result<()> {
    let mut signals = Signals::new([SIGTERM, SIGINT])?;
    let wait = move || {
        let mut signals = signals.forever();
        let first = signals.next();
        let began = Instant::now();
        notifier.stop();
        solver.store().cancel();
        let _ = thread::Builder::new().spawn(move || {
            thread::sleep(CANCEL_TIMEOUT);
            if !loaded.load(SeqCst) {
                exit(0);
            }
        });
        if let Some(second) =
            signals.find(|&next| Some(next) != first || began.elapsed() > DUPLICATE_SIGNAL_TIME)
        {
            exit(128 + second);
        }
    };
    thread::Builder::new().name("signals".into()).spawn(wait).map(drop)
}
