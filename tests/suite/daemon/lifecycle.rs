//! Starting and stopping, and the socket's file.

use std::{
    fs,
    os::{
        fd::OwnedFd,
        unix::{
            fs::{MetadataExt, PermissionsExt, symlink},
            net::UnixListener,
        },
    },
};

use super::*;

#[test]
fn the_socket_and_its_folder_are_private() {
    let daemon = Site::new().serve(after_shell("umask 0", TAQUIN, &["serve"]));
    let (socket, folder) = (daemon.site.socket(), daemon.site.0.path().join("taquin"));
    assert_eq!(
        [&socket, &folder].map(|path| fs::metadata(path).unwrap().mode() & 0o777),
        [0o600, 0o700]
    );
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    for command in ["serve", "status"] {
        daemon.site.run(&[command], "").complains(4, "chmod 700");
        let linked = Site::new();
        symlink(&folder, linked.0.path().join("taquin")).unwrap();
        linked.run(&[command], "").complains(4, "not a folder that you own");
        // Only root can give a folder away.
        let foreign = Site::new();
        fs::create_dir(foreign.0.path().join("taquin")).unwrap();
        if std::os::unix::fs::chown(foreign.0.path().join("taquin"), Some(54_321), None).is_ok() {
            foreign.run(&[command], "").complains(4, "not a folder that you own");
        }
    }
}

#[test]
fn without_a_runtime_folder_the_socket_is_in_a_private_temporary_one() {
    let temporary = tempfile::tempdir().unwrap();
    let without = |mut command: Command| {
        command.env_remove("XDG_RUNTIME_DIR").env("TMPDIR", temporary.path());
        command
    };
    let _daemon = Running(without(serve(&[])).spawn().unwrap());
    eventually(|| finish(&mut without(command(TAQUIN, &["status"])), "").status == 0);
    let folder = temporary.path().read_dir().unwrap().next().unwrap().unwrap();
    assert_eq!(folder.metadata().unwrap().mode() & 0o777, 0o700);
}

#[test]
fn of_two_daemons_started_at_once_one_is_refused() {
    let site = Site::new();
    let mut both = [(); 2].map(|()| site.spawn(serve(&[])));
    let mut statuses = || {
        both.iter_mut()
            .filter_map(|daemon| daemon.0.try_wait().unwrap()?.code())
            .collect::<Vec<_>>()
    };
    eventually(|| !statuses().is_empty() && site.run(&["status"], "").status == 0);
    assert_eq!(statuses(), [4]);
    site.run(&["serve"], "").complains(4, "already running");
}

#[test]
fn a_killed_daemon_s_socket_is_replaced() {
    let Daemon { site, process } = Daemon::start(&[]);
    drop(process);
    assert!(site.socket().exists());
    assert_eq!(site.serve(serve(&[])).connect().ask(NINE)["length"], 9);
}

#[test]
fn nothing_but_a_dead_socket_is_ever_removed() {
    let site = Site::new();
    let [file, link, live] = ["file", "link", "live"].map(|name| site.0.path().join(name));
    fs::write(&file, "precious").unwrap();
    symlink("nowhere", &link).unwrap();
    let _another_program = UnixListener::bind(&live).unwrap();
    for (path, cause) in
        [(&file, "not a socket"), (&link, "not a socket"), (&live, "already running")]
    {
        site.run(&["serve", "--socket", path.to_str().unwrap()], "").complains(4, cause);
        assert!(fs::symlink_metadata(path).is_ok());
    }
    let long = site.0.path().join("s".repeat(120));
    site.run(&["serve", "--socket", long.to_str().unwrap()], "").complains(4, "at most 10");
}

#[test]
fn stopping_answers_everything_and_removes_the_socket() {
    for by_signal in [false, true] {
        let mut daemon = Daemon::start(&[]);
        let mut client = daemon.busy_client(&[NINE, ENDLESS, ENDLESS, ENDLESS].join("\n"));
        assert_eq!(client.receive()["length"], 9);
        if by_signal {
            daemon.process.signal("TERM")
        } else {
            assert_eq!(daemon.site.run(&["stop"], "").status, 0)
        }
        assert!((0..3).all(|_| client.receive()["code"] == "stopping"));
        assert_eq!((client.receive(), daemon.process.exit_status()), (Value::Null, Some(0)));
        assert!(!daemon.site.socket().exists());
    }
}

#[test]
fn a_second_signal_exits_at_once() {
    let mut daemon = Daemon::start(&[]);
    let _client = daemon.busy_client(ENDLESS);
    daemon.process.signal(&format!("TERM {}; kill -INT", daemon.process.0.id()));
    assert!(matches!(daemon.process.exit_status(), Some(130 | 143)));
}

#[test]
fn there_is_no_socket_during_a_build_and_a_signal_cancels_it() {
    let (site, empty) = (Site::new(), tempfile::tempdir().unwrap());
    let mut building = site.spawn(serve(&["--pdb-dir", empty.path().to_str().unwrap()]));
    assert!(
        BufReader::new(building.0.stderr.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap()
            .contains("building")
    );
    assert!(!site.socket().exists());
    building.signal("TERM");
    assert_eq!(building.exit_status(), Some(0));
    assert!(!empty.path().join(taquin::pdb::Item::all()[4].file_name()).exists());
}

#[test]
fn an_activated_daemon_serves_the_socket_that_it_is_given_and_leaves_it() {
    let site = Site::new();
    let path = site.0.path().join("activated");
    let mut activated =
        after_shell("exec 3<&0 </dev/null; export LISTEN_FDS=1 LISTEN_PID=$$", TAQUIN, &["serve"]);
    activated.stdin(OwnedFd::from(UnixListener::bind(&path).unwrap()));
    let mut daemon = site.spawn(activated);
    assert_eq!(taquin(&["solve", NINE, "--socket", path.to_str().unwrap()], "").first_words(), "9");
    daemon.signal("TERM");
    assert!(daemon.exit_status() == Some(0) && path.exists() && !site.socket().exists());
}
