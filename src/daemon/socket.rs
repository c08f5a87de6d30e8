//! The socket's place in the file system, and the checks that keep it private.

use std::{
    env,
    fs::{self, DirBuilder, File, TryLockError},
    io::{self, ErrorKind},
    os::unix::{
        fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt},
        net::UnixStream,
    },
    path::{Path, PathBuf},
};

use mio::net::UnixListener;
use rustix::{
    fs::Mode,
    process::{geteuid, umask},
};

/// The longest path of a socket: the room in `sockaddr_un`, less the terminating zero.
const LONGEST_PATH: usize =
    size_of::<libc::sockaddr_un>() - std::mem::offset_of!(libc::sockaddr_un, sun_path) - 1;

/// The sole right to listen at a socket's path. Dropping the lock removes the socket that it made.
pub(crate) struct SocketLock {
    pub path: PathBuf,
    /// The device and inode of the socket, once `listen` has made it.
    bound: Option<(u64, u64)>,
    _lock: File,
}

fn refusal(path: &Path, why: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("{}: {why}", path.display()))
}

/// The socket's path: the `given` one, or else the default.
fn socket_path(given: Option<PathBuf>) -> io::Result<PathBuf> {
    let path = given.unwrap_or_else(|| default_folder().join("socket"));
    let length = path.as_os_str().len();
    if length <= LONGEST_PATH {
        return Ok(path);
    }
    let why = format!("a socket's path is at most {LONGEST_PATH} bytes, and this has {length}");
    Err(refusal(&path, why + "; choose a shorter one with --socket"))
}

/// The folder of the default socket, which must be the user's alone.
fn default_folder() -> PathBuf {
    match env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from) {
        Some(runtime) if runtime.is_absolute() => runtime.join("taquin"),
        _ => env::temp_dir().join(format!("taquin-{}", geteuid().as_raw())),
    }
}

/// Fails unless `folder` belongs to the user, and nobody else has access to it.
fn check_private(folder: &Path) -> io::Result<()> {
    let found = fs::symlink_metadata(folder)?;
    let why = if !found.is_dir() || found.uid() != geteuid().as_raw() {
        "this is not a folder that you own, so a socket in it is not safe; choose another with --socket"
    } else if found.mode() & 0o077 != 0 {
        "others have access to this folder; run `chmod 700` on it"
    } else {
        return Ok(());
    };
    Err(refusal(folder, why))
}

/// Connects to the daemon at the `given` socket, or else at the default one.
pub(crate) fn connect(given: Option<PathBuf>) -> io::Result<UnixStream> {
    let checked = if given.is_none() { check_private(&default_folder()) } else { Ok(()) };
    let option = given.as_ref().map_or(String::new(), |it| format!(" --socket {}", it.display()));
    let path = socket_path(given)?;
    checked.and_then(|()| UnixStream::connect(&path)).map_err(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::ConnectionRefused => {
            refusal(&path, format!("no daemon is listening; start one with `taquin serve{option}`"))
        }
        ErrorKind::Other => error,
        _ => refusal(&path, error),
    })
}

impl SocketLock {
    /// Locks the `given` socket's path, or else the default one. Fails if another daemon is
    /// listening there, or is about to.
    pub fn take(given: Option<PathBuf>) -> io::Result<SocketLock> {
        let private_folder = given.is_none().then(default_folder);
        let path = socket_path(given)?;
        if let Some(folder) = &private_folder {
            let created = DirBuilder::new().mode(0o700).recursive(true).create(folder);
            created.map_err(|error| refusal(folder, error))?;
            check_private(folder)?;
        }
        let lock_path = path.with_added_extension("lock");
        if !lock_path.exists() {
            // Fail before making a lock file, so that none is left beside a path that cannot be
            // used.
            is_dead_socket(&path)?;
        }
        let lock = File::options()
            .create(true)
            .append(true)
            .mode(0o600)
            .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
            .open(&lock_path);
        let lock = lock.map_err(|error| refusal(&lock_path, error))?;
        // Where the file system has no locks, the socket itself still keeps out a second daemon.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(refusal(&path, "a daemon is already running here; `taquin stop` stops it"));
        }
        is_dead_socket(&path)?;
        Ok(SocketLock { path, bound: None, _lock: lock })
    }

    /// Starts listening, in place of any dead daemon's socket.
    pub fn listen(&mut self) -> io::Result<UnixListener> {
        if is_dead_socket(&self.path)? {
            fs::remove_file(&self.path).map_err(|error| refusal(&self.path, error))?;
        }
        // Use the umask, so that the socket is private from the moment it exists. That affects the
        // whole process, but no other thread is making files now.
        let usual = umask(Mode::from_raw_mode(0o177));
        let listener = UnixListener::bind(&self.path);
        umask(usual);
        let listener = listener.map_err(|error| refusal(&self.path, error))?;
        self.bound = identity(&self.path);
        Ok(listener)
    }
}

impl Drop for SocketLock {
    fn drop(&mut self) {
        if self.bound.is_some() && identity(&self.path) == self.bound {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// The device and inode of the file at `path`, if that file is a socket.
fn identity(path: &Path) -> Option<(u64, u64)> {
    let found = fs::symlink_metadata(path).ok().filter(|found| found.file_type().is_socket())?;
    Some((found.dev(), found.ino()))
}

/// Whether `path` holds a socket that nobody listens on. Anything else there is an error.
fn is_dead_socket(path: &Path) -> io::Result<bool> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(refusal(path, error)),
        Ok(found) if !found.file_type().is_socket() => Err(refusal(
            path,
            "this exists and is not a socket; move it, or choose another path with --socket",
        )),
        Ok(_) => match mio::net::UnixStream::connect(path) {
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => Ok(true),
            Err(error) if error.kind() != ErrorKind::WouldBlock => Err(refusal(path, error)),
            // A daemon that was started by hand would hold the lock, so this listener is most
            // likely systemd.
            _ => Err(refusal(
                path,
                "a daemon is already running here, or systemd holds the socket for one; free it \
                 with `systemctl --user stop taquin.socket taquin.service`, or choose another with --socket",
            )),
        },
    }
}
