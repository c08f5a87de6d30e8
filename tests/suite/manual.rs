//! The examples in the README and in `docs/` are run, and must print what they show.
//!
//! An example is a `console` block. A line that starts with `$ ` is a command, and the lines after
//! it are its output and its errors, in which `...` stands for anything. It must exit with 0,
//! unless it ends with a comment such as `# exits with 2`.

use std::{fs, path::Path};

use crate::{daemon::Daemon, support::program::*};

fn matches(pattern: &str, text: &str) -> bool {
    match pattern.split_once("...") {
        None => pattern == text,
        Some((start, rest)) => text.strip_prefix(start).is_some_and(|text| {
            (0..=text.len()).filter_map(|skip| text.get(skip..)).any(|text| matches(rest, text))
        }),
    }
}

fn squeezed(text: &str) -> String {
    text.trim()
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n")
        .collect()
}

#[test]
fn every_example_prints_what_it_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    crate::support::with_5x5_tables();
    let scratch = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(root.join("examples"), scratch.path().join("examples")).unwrap();
    fs::create_dir(scratch.path().join("target")).unwrap();
    let programs = Path::new(TAQUIN).parent().unwrap();
    std::os::unix::fs::symlink(programs, scratch.path().join("target/release")).unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let shell = |daemon: &Daemon, code: &str| {
        let mut shell = command("sh", &["-c", &format!("exec 2>&1; {code}")]);
        finish(
            shell
                .current_dir(scratch.path())
                .env("PATH", &path)
                .env("XDG_RUNTIME_DIR", daemon.site.0.path()),
            "",
        )
    };
    let pages = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    let (mut count, mut failures) = (0, String::new());
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        let (text, daemon) = (fs::read_to_string(&page).unwrap(), Daemon::start(&[]));
        let blocks =
            text.split("```console").skip(1).map(|block| block.split("```").next().unwrap());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (code, shown) = example.split_once('\n').unwrap_or((example, ""));
            let expected =
                code.split_once("# exits with ").map_or(0, |(_, status)| status.parse().unwrap());
            let Ran { status, out: printed, .. } = shell(&daemon, code);
            if status != expected || !matches(&squeezed(shown), &squeezed(&printed)) {
                failures +=
                    &format!("{}:\n$ {code}\n{printed}(exit status {status})\n", page.display());
            }
            count += 1;
        }
    }
    assert!(
        failures.is_empty() && count > 20,
        "of {count} examples, these print something else:\n{failures}"
    );
}

#[test]
fn the_protocol_page_shows_the_python_client_as_it_is() {
    assert!(
        include_str!("../../docs/protocol.md").contains(include_str!("../../examples/client.py"))
    );
}
