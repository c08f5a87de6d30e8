//! Advice on errors, worded with the programs' options. The command line prints it and the daemon
//! sends it.

use crate::{
    remedy::Remedy,
    runtime::{UNCHARGED_ADDRESSES, address_limit},
};

/// `remedy` as advice that names the programs' options.
pub(crate) fn words(remedy: &Remedy) -> String {
    match *remedy {
        Remedy::Size => "boards are square unless --size WxH gives their shape".into(),
        Remedy::Header => "pass --header to skip it, or write it with spaces".into(),
        Remedy::Goal => "leave out --goal, or that goal".into(),
        Remedy::Column(role) => format!("choose one with --column {role}=NAME"),
        Remedy::GoalColumn => "pass --column goal=NAME if it does, or else --goal".into(),
        Remedy::Pairs => "pass --pairs if they are, or --goal last to solve both".into(),
        Remedy::OtherGoals(ref names) => {
            format!("if not, it could reach --goal {}", names.join(" or --goal "))
        }
        Remedy::ReadsIn(name) => format!("it can be read with --notation {name}"),
        Remedy::SolvesIn(name) => format!("these moves do solve the board with --notation {name}"),
        Remedy::Memory(None) => "raise --memory".into(),
        Remedy::Memory(Some(needed)) => match needed.saturating_add(UNCHARGED_ADDRESSES) {
            addresses if address_limit().is_some_and(|limit| limit < addresses) => {
                format!("`ulimit -v` must be at least {}", addresses.div_ceil(1 << 10))
            }
            _ => format!("--memory must be at least {}MiB", needed.div_ceil(1 << 20)),
        },
        Remedy::Timeout => "the proof would take very long, but a --timeout makes it go on".into(),
        Remedy::Build => "run `taquin-pdb build` to make it again".into(),
        Remedy::Folder => "choose another folder with --pdb-dir".into(),
    }
}
