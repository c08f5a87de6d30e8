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

/// The room in `sockaddr_un`, less the closing zero.
const LONGEST_PATH: usize =
    size_of::<libc::sockaddr_un>() - std::mem::offset_of!(libc::sockaddr_un, sun_path) - 1;

/// Where a daemon listens.
pub(crate) struct Address {
    pub path: PathBuf,
    /// The folder of the default socket, which must be the user's alone.
    private_folder: Option<PathBuf>,
}

/// The sole right to listen at an address. Dropping it removes the socket that it made.
pub(crate) struct Claim {
    path: PathBuf,
    /// The device and inode of the socket.
    bound: Option<(u64, u64)>,
    _lock: File,
}

fn refusal(path: &Path, why: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("{}: {why}", path.display()))
}

impl Address {
    /// The given path, or the default one.
    pub fn new(path: Option<PathBuf>) -> io::Result<Address> {
        let private_folder = path.is_none().then(|| {
            let runtime =
                env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from).filter(|dir| dir.is_absolute());
            runtime.map_or_else(
                || env::temp_dir().join(format!("taquin-{}", geteuid().as_raw())),
                |dir| dir.join("taquin"),
            )
        });
        let path = path
            .or(private_folder.as_ref().map(|folder| folder.join("socket")))
            .unwrap_or_default();
        match path.as_os_str().len() {
            ..=LONGEST_PATH => Ok(Address { path, private_folder }),
            length => Err(refusal(
                &path,
                format!(
                    "a socket's path is at most {LONGEST_PATH} bytes, and this has {length}; choose a shorter one with --socket"
                ),
            )),
        }
    }

    pub fn connect(&self) -> io::Result<UnixStream> {
        self.check_folder().and_then(|()| UnixStream::connect(&self.path)).map_err(|error| {
            match error.kind() {
                ErrorKind::NotFound | ErrorKind::ConnectionRefused => {
                    let option = if self.private_folder.is_some() {
                        String::new()
                    } else {
                        format!(" --socket {}", self.path.display())
                    };
                    refusal(
                        &self.path,
                        format!("no daemon is listening; start one with `taquin serve{option}`"),
                    )
                }
                ErrorKind::Other => error,
                _ => refusal(&self.path, error),
            }
        })
    }

    /// Makes sure that no other daemon is listening here, or is about to.
    pub fn claim(&self) -> io::Result<Claim> {
        if let Some(folder) = &self.private_folder {
            DirBuilder::new()
                .mode(0o700)
                .recursive(true)
                .create(folder)
                .map_err(|error| refusal(folder, error))?;
            self.check_folder()?;
        }
        let lock_path = self.path.with_added_extension("lock");
        if !lock_path.exists() {
            // No lock is left beside what could never be taken.
            is_dead_socket(&self.path)?;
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
            return Err(refusal(
                &self.path,
                "a daemon is already running here; `taquin stop` stops it",
            ));
        }
        is_dead_socket(&self.path)?;
        Ok(Claim { path: self.path.clone(), bound: None, _lock: lock })
    }

    fn check_folder(&self) -> io::Result<()> {
        let Some(folder) = &self.private_folder else { return Ok(()) };
        let found = fs::symlink_metadata(folder)?;
        if !found.is_dir() || found.uid() != geteuid().as_raw() {
            Err(refusal(
                folder,
                "this is not a folder that you own, so a socket in it is not safe; choose another with --socket",
            ))
        } else if found.mode() & 0o077 != 0 {
            Err(refusal(folder, "others have access to this folder; run `chmod 700` on it"))
        } else {
            Ok(())
        }
    }
}

impl Claim {
    /// Starts listening, in place of any dead daemon's socket.
    pub fn listen(&mut self) -> io::Result<UnixListener> {
        if is_dead_socket(&self.path)? {
            fs::remove_file(&self.path).map_err(|error| refusal(&self.path, error))?;
        }
        // The mode must be right from the start. No other thread is making files now.
        let usual = umask(Mode::from_raw_mode(0o177));
        let listener = UnixListener::bind(&self.path);
        umask(usual);
        let listener = listener.map_err(|error| refusal(&self.path, error))?;
        self.bound = identity(&self.path);
        Ok(listener)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.bound.is_some() && identity(&self.path) == self.bound {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// The device and inode of the socket at `path`, if it is one.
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
            // A daemon that was started by hand holds the lock, so this is most likely systemd.
            _ => Err(refusal(
                path,
                "a daemon is already running here, or systemd holds the socket for one; free it \
                 with `systemctl --user stop taquin.socket taquin.service`, or choose another with --socket",
            )),
        },
    }
}
