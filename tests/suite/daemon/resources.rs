//! Memory, descriptors, and tables that change under a running daemon.

use std::{fs, os::unix::fs::FileExt};

use serde_json::json;

use super::*;
use crate::tables::{Folder, seven};

/// The least `--memory` that the daemon names.
fn least_memory() -> String {
    let refused = Site::new().run(&["serve", "--threads", "2", "--memory", "200MiB"], "");
    refused.complains(2, "--memory must be at least");
    refused.err.split_whitespace().last().unwrap().into()
}

/// Connects until the daemon refuses, and returns the clients and the refusal.
fn fill(daemon: &Daemon) -> (Vec<Client>, String) {
    let mut clients = Vec::new();
    loop {
        let mut client = daemon.connect();
        match client.ask(NINE) {
            refusal if refusal["code"] == "busy" => {
                return (clients, refusal["message"].to_string());
            }
            answer => assert_eq!(answer["length"], 9),
        }
        clients.push(client);
    }
}

#[test]
fn past_each_limit_on_connections_a_client_is_told_and_the_others_go_on() {
    for (setup, memory, cause) in [
        ("true", &*least_memory(), "--memory"),
        ("ulimit -n 40", "1GiB", "file descriptor"),
        ("true", "2GiB", "limit of 1000"),
    ] {
        // This process needs a descriptor for each client too.
        let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile);
        let raised = rustix::process::Rlimit {
            current: limit.maximum.map_or(4096, |most| most.min(4096)).into(),
            ..limit
        };
        rustix::process::setrlimit(rustix::process::Resource::Nofile, raised).unwrap();
        let daemon = Site::new().serve(after_shell(
            setup,
            TAQUIN,
            &["serve", "--threads", "2", "--memory", memory],
        ));
        let (mut clients, refusal) = fill(&daemon);
        assert!(refusal.contains(cause) && clients.len() >= 8, "{refusal}");
        daemon.site.run(&["status"], "").complains(4, cause);
        assert_eq!(clients[0].ask(ROSETTA)["length"], 52);
        clients.clear();
        eventually(|| daemon.connect().ask(NINE)["length"] == 9);
    }
}

#[test]
fn astar_searches_share_the_budget_and_make_room_for_connections() {
    let daemon = Daemon::start(&["--memory", &least_memory(), "--timeout", "10min"]);
    let mut searching = [(); 4].map(|()| daemon.connect());
    searching.iter_mut().for_each(|client| {
        client.send(&json!({"board": EIGHTY, "algorithm": "astar"}).to_string())
    });
    let mut late: Vec<Client> = (0..25).map(|_| daemon.connect()).collect();
    assert!(late.iter_mut().all(|client| client.ask(NINE)["length"] == 9));
    for answer in searching.iter_mut().map(Client::receive) {
        assert_eq!((&answer["length"], &answer["algorithm"]), (&json!(80), &json!("astar+ida")));
    }
}

#[test]
fn small_tables_are_dropped_when_their_memory_is_needed() {
    let daemon = Daemon::start(&["--memory", &least_memory()]);
    let mut client = daemon.connect();
    for shape in ["3x3", "8x2", "2x8", "5x3", "3x5", "7x2"] {
        assert_eq!(
            client.ask(&json!({"scramble": "UL", "size": shape}).to_string())["length"],
            2,
            "{shape}"
        );
        assert!(daemon.status()["tables"]["shapes"].as_array().unwrap().contains(&json!(shape)));
    }
    let clients = fill(&daemon).0;
    assert_eq!(client.ask(r#"{"op":"status"}"#)["tables"]["shapes"], json!(["4x4"]));
    drop(clients);
}

#[test]
fn a_table_that_changes_is_never_used_for_an_answer() {
    let folder = Folder::new(seven());
    folder.put(&folder.good);
    let daemon =
        Daemon::start(&["--pdb-dir", folder.name(), "--memory", "420MiB", "--timeout", "10min"]);
    let solution = daemon.connect().ask(EIGHTY)["moves"].clone();
    let writable = || {
        fs::set_permissions(&folder.victim, std::os::unix::fs::PermissionsExt::from_mode(0o644))
            .unwrap();
        fs::File::options().write(true).open(&folder.victim).unwrap()
    };
    let changes: [&dyn Fn(); 4] = [
        &|| writable().write_all_at(&vec![0x5a; 16 << 20], 4096).unwrap(),
        &|| writable().set_len(0).unwrap(),
        // Damage that hides its time, and is then repaired by rename.
        &|| {
            let (file, then) =
                (writable(), fs::metadata(&folder.victim).unwrap().modified().unwrap());
            file.write_all_at(&vec![0x5a; 16 << 20], 4096)
                .and_then(|()| file.set_modified(then))
                .unwrap();
            folder.put(&folder.good);
        },
        // As a rebuild does it, which leaves the mapped file as it was.
        &|| folder.put(&folder.good),
    ];
    for change in changes {
        let mut client = daemon.busy_client(&[EIGHTY; 6].join("\n"));
        change();
        assert!((0..6).all(|_| client.receive()["moves"] == solution));
        assert_eq!(client.ask(ROSETTA)["length"], 52);
        assert!(fs::read(&folder.victim).unwrap() == folder.good);
    }
}

#[test]
fn unread_lists_of_solutions_do_not_use_up_the_budget() {
    let daemon = Daemon::start(&["--memory", &least_memory()]);
    let mut deaf = daemon.connect();
    deaf.0.get_ref().set_write_timeout(Some(Duration::from_millis(500))).unwrap();
    let request = json!({"board": NINE, "all": true, "max_solutions": 10_000}).to_string();
    deaf.send(&[&*request; 20_000].join("\n"));
    let mut others = [(); 8].map(|()| daemon.connect());
    others.iter_mut().for_each(|client| client.send(&request));
    assert!(others.iter_mut().all(|client| client.receive()["count"] == 1));
    assert_eq!(deaf.receive()["count"], 1);
}
