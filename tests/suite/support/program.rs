//! Running the real programs.

use std::{
    io::Write,
    process::{Child, Command, Stdio},
};

use taquin::api::Answer;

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
    let mut command = Command::new(program);
    command
        .args(arguments)
        .env("TAQUIN_PDB_DIR", super::tables())
        .env("XDG_RUNTIME_DIR", env!("CARGO_TARGET_TMPDIR"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// A command that runs after some shell code, such as a `ulimit`.
pub fn after_shell(code: &str, program: &str, arguments: &[&str]) -> Command {
    command("sh", &[&["-c", &format!("{code}; exec \"$0\" \"$@\""), program], arguments].concat())
}

pub fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command.spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().unwrap_or(-1),
        out: text(output.stdout),
        err: text(output.stderr),
    }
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
