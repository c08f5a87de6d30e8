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
fn one_signal_that_comes_twice_is_still_one() {
    let mut daemon = Daemon::start(&[]);
    let mut client = daemon.busy_client(ENDLESS);
    let process = rustix::process::Pid::from_child(&daemon.process.0);
    for _ in 0..2 {
        rustix::process::kill_process(process, rustix::process::Signal::TERM).unwrap();
        std::thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(
        (&client.receive()["code"], daemon.process.exit_status()),
        (&"stopping".into(), Some(0))
    );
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
    assert!(!empty.path().join(files()[0].name()).exists());
}

/// `taquin serve`, as systemd starts it.
fn activated(socket: &UnixListener, options: &[&str]) -> Command {
    let passing = "exec 3<&0 </dev/null; export LISTEN_FDS=1 LISTEN_PID=$$";
    let mut command = after_shell(passing, TAQUIN, &[&["serve"], options].concat());
    command.stdin(OwnedFd::from(socket.try_clone().unwrap()));
    command
}

#[test]
fn an_activated_daemon_serves_the_socket_that_it_is_given_and_leaves_it() {
    let site = Site::new();
    let path = site.0.path().join("activated");
    let mut daemon = site.spawn(activated(&UnixListener::bind(&path).unwrap(), &[]));
    assert_eq!(taquin(&["solve", NINE, "--socket", path.to_str().unwrap()], "").first_words(), "9");
    site.run(&["serve", "--socket", path.to_str().unwrap()], "")
        .complains(4, "systemctl --user stop taquin.socket");
    daemon.signal("TERM");
    assert!(daemon.exit_status() == Some(0) && path.exists() && !site.socket().exists());
}

#[test]
fn an_activated_daemon_that_cannot_start_tells_its_clients_and_is_not_started_again() {
    let site = Site::new();
    let path = site.0.path().join("activated");
    let socket = UnixListener::bind(&path).unwrap();
    for (options, status, cause) in [
        (["--pdb-dir", "/dev/null/none"], 4, "cannot be built"),
        (["--memory", "1MiB"], 2, "--memory"),
    ] {
        let mut waiting =
            [(); 3].map(|()| Client(BufReader::new(UnixStream::connect(&path).unwrap())));
        waiting.iter_mut().for_each(|client| client.send(NINE));
        assert_eq!(site.spawn(activated(&socket, &options)).exit_status(), Some(status));
        socket.set_nonblocking(true).unwrap();
        assert!(socket.accept().is_err(), "a client that is left would start it again");
        for client in &mut waiting {
            assert!(
                client.receive()["message"].as_str().unwrap().contains(cause)
                    && client.receive().is_null()
            );
        }
    }
    let unit = include_str!("../../../build-tools/systemd/taquin.service.in");
    assert!(unit.contains("\nRestartPreventExitStatus=2 4\n"));
}
