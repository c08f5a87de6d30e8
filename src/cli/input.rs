//! Where boards come from: the arguments, a file or standard input.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use clap::Args;

use super::{Failure, failure::complain, stream::Stream};
use crate::{
    api::Defaults,
    protocol::Message,
    puzzle::Shape,
    text::{Content, InputError, Item, Reader, is_cell, is_move},
};

/// Questions in input order. A failure is about the input as a whole, and comes last.
pub(super) type Messages = Box<dyn Iterator<Item = Result<Message, Failure>> + Send>;

/// Any number of boards.
#[derive(Args, Default)]
#[command(next_help_heading = "Input")]
pub(super) struct Boards {
    /// Boards in any usual form, or one board's cells [default: standard input]
    #[arg(value_name = "BOARD", allow_negative_numbers = true, conflicts_with_all = ["file", "scramble"])]
    boards: Vec<String>,
    /// Read the boards from a file
    #[arg(long, value_name = "F", conflicts_with = "scramble")]
    file: Option<PathBuf>,
    /// In place of a board: the goal after these moves
    #[arg(long, value_name = "MOVES")]
    scramble: Option<String>,
    /// Skip the first line
    #[arg(long, conflicts_with_all = ["boards", "scramble"])]
    header: bool,
    /// Skip the first N boards, to resume a run
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    skip: usize,
}

impl Boards {
    /// Whether someone is typing the boards.
    pub fn is_interactive(&self) -> bool {
        self.boards.is_empty()
            && self.file.is_none()
            && self.scramble.is_none()
            && io::stdin().is_terminal()
    }

    pub fn messages(&self, defaults: Defaults) -> Result<Messages, Failure> {
        let items: Box<dyn Iterator<Item = Result<Item, Failure>> + Send> =
            match (&self.scramble, &self.file) {
                (Some(moves), _) => Box::new(
                    [Ok(Item {
                        line: 0,
                        serial: None,
                        content: Ok(Content::Scramble(moves.clone())),
                    })]
                    .into_iter(),
                ),
                _ if !self.boards.is_empty() => {
                    Box::new(read_arguments(&self.boards, defaults.shape()).into_iter().map(Ok))
                }
                (_, Some(path)) if path.as_os_str() != "-" => {
                    let file = File::open(path).map_err(|error| {
                        Failure::usage(format!("cannot read {}: {error}", path.display()))
                    })?;
                    Box::new(Stream::new(file, defaults.shape(), self.header))
                }
                _ => {
                    if self.is_interactive() {
                        complain("type or paste boards, and press Ctrl-D to finish");
                    }
                    Box::new(Stream::new(io::stdin(), defaults.shape(), self.header))
                }
            };
        let mut skip = self.skip;
        let skipped = move |item: &Result<Item, Failure>| {
            item.is_ok() && skip.checked_sub(1).map(|fewer| skip = fewer).is_some()
        };
        Ok(Box::new(
            items.skip_while(skipped).map(move |item| item.map(|item| defaults.read_item(item))),
        ))
    }
}

/// Reads each argument as a line, unless together they are one board that was not quoted.
fn read_arguments(arguments: &[String], size: Option<Shape>) -> Vec<Item> {
    let text = join(arguments);
    let mut items = Reader::read_all(&text, size);
    if let [only] = &mut items[..] {
        only.line = 0;
        if only.content.is_err() && Path::new(&text).is_file() {
            only.content = Err(InputError::new(
                "bad_cell",
                format!("{text} is not a board; to read the file, use --file"),
            ));
        }
    }
    items
}

/// Keeps a board that starts with the blank, as `-1 2 3 ...` does, from being read as an option.
pub(super) fn protect_blank(argument: OsString) -> OsString {
    let rest =
        argument.to_str().and_then(|text| text.strip_prefix("-1").or(text.strip_prefix('-')));
    match rest {
        Some(rest) if rest.len() > 4 && rest.starts_with([' ', ',', ';', '\t']) => {
            format!("0{rest}").into()
        }
        _ => argument,
    }
}

/// Arguments as lines, or as one line if they are the cells or the moves of one board.
pub(super) fn join(arguments: &[String]) -> String {
    let is_bare_cell =
        |argument: &String| is_cell(argument.trim_matches([',', ';', '[', ']', '{', '}']));
    let is_bare_move = |argument: &String| {
        is_move(argument) && argument.chars().filter(|letter| !letter.is_ascii_digit()).count() == 1
    };
    let unquoted = arguments.iter().any(is_bare_cell)
        && !arguments.iter().any(|argument| argument.contains(' '))
        || arguments.iter().all(is_bare_move);
    arguments.join(if unquoted { " " } else { "\n" })
}
