//! Suggested fixes for errors. An error's message speaks only of the puzzle, and each front end
//! words the fix in its own terms: as flags, as fields or as arguments.

use std::fmt;

/// A suggested fix for an error. `Display` gives wording that suits any front end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Say what shape the boards have.
    Size,
    /// Skip the input's first line, which may be a header.
    Header,
    /// Give the goal either as an option or in the input, since the two disagree.
    Goal,
    /// Say which column has the role of this name.
    Column(&'static str),
    /// Say that a column holds the goal, or else what the goal is.
    GoalColumn,
    /// Say that boards come in pairs of a start and its goal, or else what their goal is.
    Pairs,
    /// The board can reach the standard goals of these names.
    OtherGoals(Vec<&'static str>),
    /// The moves are legal in the notation of this name.
    ReadsIn(&'static str),
    /// The moves solve the board in the notation of this name.
    SolvesIn(&'static str),
    /// Raise the memory limit, to this number of bytes if the need is known.
    Memory(Option<u64>),
    /// Give a timeout, so that the search for an optimal solution runs even if it looks too long.
    Timeout,
    /// Build the stored tables.
    Build,
    /// Keep the tables in another folder.
    Folder,
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Remedy::Size => write!(f, "a board that is not square needs its size, such as 4x3"),
            Remedy::Header => write!(f, "leave it out, or write it with spaces"),
            Remedy::Goal => write!(f, "leave one of them out"),
            Remedy::Column(role) => write!(f, "give the name \"{role}\" to just one column"),
            Remedy::GoalColumn => write!(f, "call it \"goal\" if it does, or else give the goal"),
            Remedy::Pairs => write!(f, "label them \"start\" and \"goal\", or else give the goal"),
            Remedy::OtherGoals(names) => {
                write!(f, "if not, it could reach the goal \"{}\"", names.join("\" or \""))
            }
            Remedy::ReadsIn(name) => write!(f, "it can be read in the {name} notation"),
            Remedy::SolvesIn(name) => {
                write!(f, "these moves do solve the board in the {name} notation")
            }
            Remedy::Memory(None) => write!(f, "allow more memory"),
            Remedy::Memory(Some(bytes)) => write!(f, "allow {}MiB", bytes.div_ceil(1 << 20)),
            Remedy::Timeout => {
                write!(f, "the proof would take very long, but a timeout makes it go on")
            }
            Remedy::Build => write!(f, "build the tables again"),
            Remedy::Folder => write!(f, "choose another folder for the tables"),
        }
    }
}
