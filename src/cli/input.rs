//! Where boards come from: the arguments, a file or standard input.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, IsTerminal},
    os::fd::AsFd,
    path::{Path, PathBuf},
};

use clap::{Args, ValueEnum};

use super::{
    Failure,
    failure::complain,
    line_memory::LineMemory,
    stream::{ItemStream, MessageStream, note_pair, unreadable},
};
use crate::{
    api::{Defaults, Operation},
    protocol::Message,
    puzzle::Grid,
    text::{ColumnRole, Content, ErrorCode, Item, Lines, Reader, is_cell, is_move},
};

/// The input's messages, in order. A `Failure` concerns the input as a whole, and is the last item.
pub(super) type Messages = Box<dyn Iterator<Item = Result<Message, Failure>> + Send>;

/// The arguments that give any number of boards.
#[derive(Args, Default)]
#[command(next_help_heading = "Input")]
pub(super) struct Boards {
    /// Boards such as '1 2 3/4 0 5/7 8 6', with 0 for the blank [default: standard input]
    #[arg(value_name = "BOARD", allow_negative_numbers = true, conflicts_with_all = ["file", "scramble"])]
    boards: Vec<String>,
    /// Read the boards from a file
    #[arg(long, value_name = "F", conflicts_with = "scramble")]
    file: Option<PathBuf>,
    /// In place of a board, moves that scramble the goal, such as 'U2 L'
    #[arg(long, value_name = "MOVES")]
    scramble: Option<String>,
    /// Read the boards in pairs: a start, and then its goal
    #[arg(long, conflicts_with = "scramble")]
    pairs: bool,
    #[command(flatten)]
    columns: ColumnArguments,
    /// Skip the first line. A header with known column names is still used
    #[arg(long, conflicts_with_all = ["boards", "scramble"])]
    header: bool,
    /// Skip the first N boards, to resume a run
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    skip: usize,
    /// Whether lines have the same length limit as on the daemon's socket.
    #[arg(skip)]
    has_short_lines: bool,
    /// For a file of solves whose lines have only moves, the board that they all start from.
    #[arg(skip)]
    solved: Option<Grid>,
}

#[derive(Args, Clone, Default)]
pub(super) struct ColumnArguments {
    /// Say which column or JSON key holds the board, goal, scramble, moves or id, as in board=puzzle
    #[arg(long, value_name = "ROLE=NAME", value_parser = role_and_name)]
    column: Vec<(ColumnRole, String)>,
}

fn role_and_name(argument: &str) -> Result<(ColumnRole, String), &'static str> {
    let advice = "write a role (board, goal, scramble, moves or id), =, and the column's name";
    let (role, name) = argument.split_once('=').ok_or(advice)?;
    Ok((ColumnRole::from_str(role.trim(), true).map_err(|_| advice)?, name.into()))
}

impl Boards {
    /// The boards on the daemon's own standard input.
    pub fn of_daemon() -> Boards {
        Boards { has_short_lines: true, ..Boards::default() }
    }

    /// The boards in `file`, or else on standard input.
    pub fn of_file(file: Option<PathBuf>) -> Boards {
        Boards { file, ..Boards::default() }
    }

    /// The solves in `file`, or else on standard input. `header` skips the first line. If `solved`
    /// is given, each line has only moves, which start from that board.
    pub fn of_solves(
        file: Option<PathBuf>,
        header: bool,
        columns: ColumnArguments,
        solved: Option<Grid>,
    ) -> Boards {
        Boards { file, header, columns, solved, ..Boards::default() }
    }

    /// Whether someone is typing the boards.
    pub fn is_interactive(&self) -> bool {
        self.boards.is_empty()
            && self.file.is_none()
            && self.scramble.is_none()
            && io::stdin().is_terminal()
    }

    pub fn messages(
        &self,
        mut defaults: Defaults,
        memory: LineMemory,
    ) -> Result<Messages, Failure> {
        self.columns.column.iter().for_each(|(role, name)| defaults.columns.choose(*role, name));
        let is_check = defaults.operation == Operation::Check;
        let reader = defaults.reader().in_pairs(self.pairs).skipping_first_line(self.header);
        let reader = if is_check { reader.of_solves(self.solved.as_ref()) } else { reader };
        // Of several arguments each is a board, and a resumed run has been read once already.
        let may_be_pair =
            !defaults.goal_is_given && !is_check && self.boards.len() <= 1 && self.skip == 0;
        let reader = reader.doubting_pairs(may_be_pair);
        let mut skip = self.skip;
        // The items that `--skip` passes over are not made into messages.
        let mut read = move |item| {
            let is_wanted = skip == 0;
            skip = skip.saturating_sub(1);
            is_wanted.then(|| Message::from_item(item, &defaults))
        };
        Ok(match &self.scramble {
            Some(moves) => {
                Box::new(read(Item::new(Ok(Content::Scramble(moves.clone())))).map(Ok).into_iter())
            }
            None if !self.boards.is_empty() => {
                let items = read_arguments(&self.boards, reader);
                Box::new(items.filter_map(move |item| item.map(&mut read).transpose()))
            }
            None => {
                let lines = if self.has_short_lines { Lines::default() } else { Lines::long() };
                let source = self.source()?;
                let items = ItemStream::new(source, lines, memory, reader);
                Box::new(MessageStream(items, read))
            }
        })
    }

    /// Opens `--file`, or else standard input without the standard library's buffer in front of it.
    fn source(&self) -> Result<File, Failure> {
        if let Some(path) = self.file.as_ref().filter(|path| path.as_os_str() != "-") {
            let unreadable =
                |error| Failure::usage(format!("cannot read {}: {error}", path.display()));
            return File::open(path).map_err(unreadable);
        } else if self.is_interactive() {
            complain("type or paste boards, and press Ctrl-D to finish");
        }
        io::stdin().as_fd().try_clone_to_owned().map(File::from).map_err(unreadable)
    }
}

/// Reads the boards in `arguments`. A single argument is read like a file. Several are read as one
/// line each, with none taken for a title, unless together they are one unquoted board.
fn read_arguments(
    arguments: &[String],
    reader: Reader,
) -> impl Iterator<Item = Result<Item, Failure>> + use<> {
    let text = join(arguments);
    let is_one = arguments.len() == 1;
    let mut reader = if is_one { reader } else { reader.without_titles() };
    let ending = reader.read_all(&text);
    note_pair(&reader);
    let mut items: Vec<Item> = std::iter::from_fn(|| reader.pop()).collect();
    if let [only] = &mut items[..] {
        only.line = 0;
        if only.content.is_err() && Path::new(&text).is_file() {
            let message = format!("{text} is not a board; to read the file, use --file");
            only.content = Err(ErrorCode::BadCell.error(message));
        }
    }
    items.into_iter().map(Ok).chain(ending.err().map(|error| Err(error.into())))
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

/// Joins `arguments` with newlines, or with spaces if they are the cells or the moves of one board.
pub(super) fn join(arguments: &[String]) -> String {
    let is_bare_cell =
        |argument: &String| is_cell(argument.trim_matches([',', ';', '[', ']', '{', '}']));
    let is_bare_move = |argument: &String| {
        let letters = argument.trim_end_matches(|letter: char| letter.is_ascii_digit());
        is_move(argument)
            && (letters.chars().count() == 1
                || !letters.chars().all(|it| is_move(&it.to_string()) || it.is_ascii_digit()))
    };
    let unquoted = arguments.iter().any(is_bare_cell)
        && !arguments.iter().any(|argument| argument.contains(' '))
        || arguments.iter().all(is_bare_move);
    arguments.join(if unquoted { " " } else { "\n" })
}
