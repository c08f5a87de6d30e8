//! Running the real programs.

use std::{
    io::{Read, Write},
    process::{Child, Command, Stdio},
    sync::{Arc, Once, atomic::AtomicBool},
};

use signal_hook::{consts::SIGINT, flag};
use taquin::protocol::Answer;

pub const TAQUIN: &str = env!("CARGO_BIN_EXE_taquin");
pub const TAQUIN_PDB: &str = env!("CARGO_BIN_EXE_taquin-pdb");

#[derive(Debug, PartialEq, Eq)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// A command with pipes, the tests' tables, and no way to reach the user's own daemon.
pub fn command(program: &str, arguments: &[&str]) -> Command {
    give_children_default_sigint();
    let mut command = Command::new(program);
    command
        .args(arguments)
        .env("TAQUIN_PDB_DIR", super::tables())
        .env("XDG_RUNTIME_DIR", env!("CARGO_TARGET_TMPDIR"))
        .env_remove("TAQUIN_NOTATION");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Makes SIGINT fatal to child processes, even if the tests were started with SIGINT ignored, as a
/// shell script's background jobs are.
///
/// A child inherits an ignored signal, but `exec` resets a handled one to its default action. So the
/// test process installs a handler, which only carries out the default action.
fn give_children_default_sigint() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        flag::register_conditional_default(SIGINT, Arc::new(AtomicBool::new(true))).unwrap();
    });
}

/// A command that runs after some shell code, such as a `ulimit`.
pub fn after_shell(code: &str, program: &str, arguments: &[&str]) -> Command {
    command("sh", &[&["-c", &format!("{code}; exec \"$0\" \"$@\""), program], arguments].concat())
}

pub fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command.spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    std::thread::spawn(move || stdin.write_all(&input));
    let [out, err] = [
        Box::new(child.stdout.take().unwrap()) as Box<dyn Read + Send>,
        Box::new(child.stderr.take().unwrap()),
    ]
    .map(|stream| std::thread::spawn(|| std::io::read_to_string(stream).unwrap()));
    let status = Running(child).exit_status().unwrap_or(-1);
    Ran { status, out: out.join().unwrap(), err: err.join().unwrap() }
}

pub fn taquin(arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
    finish(&mut command(TAQUIN, arguments), input)
}

impl Ran {
    /// The first word of each line, with spaces between.
    pub fn first_words(&self) -> String {
        self.out.lines().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>().join(" ")
    }

    pub fn answers(&self) -> Vec<Answer> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn complains(&self, status: i32, words: &str) {
        assert!(
            self.status == status && self.err.contains(words),
            "expected {status} and {words:?}: {self:?}"
        );
    }
}

/// A child that does not outlive its test.
pub struct Running(pub Child);

impl Running {
    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{name} {}", self.0.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    /// The most resident memory that it has had, in MiB.
    pub fn peak_mib(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        let kib = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
        kib.parse::<f64>().unwrap() / 1024.0
    }

    /// All that it writes to standard error.
    pub fn complaints(&mut self) -> String {
        std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap()
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        super::eventually(|| self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
