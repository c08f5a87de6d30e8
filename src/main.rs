//! The `taquin` command.

#[cfg(target_os = "linux")]
mod allocator;

fn main() -> std::process::ExitCode {
    taquin::cli::main()
}
