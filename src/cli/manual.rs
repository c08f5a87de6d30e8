//! Writing man pages and shell completions, for `make install`.

use std::{fs, path::PathBuf};

use clap::{Args, CommandFactory};
use clap_complete::{Generator, Shell};

use super::Failure;

/// Write man pages and shell completions under a `share` folder
#[derive(Args)]
pub struct Manual {
    share: PathBuf,
}

impl Manual {
    /// Writes the files for the program whose arguments are `A`.
    pub fn write<A: CommandFactory>(&self) -> Result<u8, Failure> {
        let mut command = A::command().version(env!("CARGO_PKG_VERSION"));
        let name = command.get_name().to_owned();
        let folder =
            |path: &str| fs::create_dir_all(self.share.join(path)).map(|()| self.share.join(path));
        clap_mangen::generate_to(command.clone(), folder("man/man1")?)?;
        let shells = [
            (Shell::Bash, "bash-completion/completions", name.clone()),
            (Shell::Zsh, "zsh/site-functions", Shell::Zsh.file_name(&name)),
            (Shell::Fish, "fish/vendor_completions.d", Shell::Fish.file_name(&name)),
        ];
        for (shell, path, file) in shells {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command, &name, &mut script);
            fs::write(folder(path)?.join(file), script)?;
        }
        Ok(0)
    }
}
