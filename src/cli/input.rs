//! Where boards come from: the arguments, a file or standard input.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, BufRead, BufReader, IsTerminal, Read},
    path::{Path, PathBuf},
};

use clap::Args;

use super::{Failure, failure::complain};
use crate::{
    api::{Defaults, Message},
    puzzle::{Puzzle, Shape},
    text::{Content, InputError, Item, Lines, Reader, is_cell, is_move, read_board},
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
    let mut reader = Reader::without_titles(size);
    text.lines().for_each(|line| reader.push(Ok(line)));
    let whole =
        reader.finish().err().map(|error| Item { line: 0, serial: None, content: Err(error) });
    let mut items: Vec<Item> = std::iter::from_fn(|| reader.pop()).chain(whole).collect();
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

fn join(arguments: &[String]) -> String {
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

/// Exactly one board, and perhaps moves after it.
#[derive(Args)]
#[command(next_help_heading = "Input")]
pub(super) struct OneBoard {
    /// The board in any usual form, as one argument or as its cells
    #[arg(value_name = "BOARD", allow_negative_numbers = true)]
    words: Vec<String>,
    /// In place of the board: the goal after these moves
    #[arg(long, value_name = "MOVES")]
    scramble: Option<String>,
}

impl OneBoard {
    /// The board is the longest run of arguments that reads as one. The rest are the moves.
    /// With no arguments at all, the board comes from standard input.
    pub fn read(
        &self,
        defaults: Defaults,
    ) -> Result<Result<(Puzzle, Option<String>), InputError>, Failure> {
        let words = &self.words;
        let board_of = |count: usize| {
            read_board(&join(&words[..count]), defaults.shape()).map(|board| (board, count))
        };
        let found = match &self.scramble {
            Some(moves) => defaults.scrambled(moves).map(|board| (board, 0)),
            None if words.is_empty() => {
                return Ok(only_puzzle(Boards::default().messages(defaults)?)?
                    .map(|puzzle| (puzzle, None)));
            }
            None if is_move(words[0].split(' ').next().unwrap_or_default())
                && read_board(&words[0], defaults.shape()).is_err() =>
            {
                defaults.scrambled(&words[0]).map(|board| (board, 1))
            }
            None => {
                // Unquoted, a board is its bare cells. Trying no other run keeps a serial number out.
                let unquoted = words
                    .iter()
                    .take_while(|word| {
                        !word.contains(' ') && !word.starts_with(|c: char| "UDLRudlr".contains(c))
                    })
                    .count();
                let likely = if words.len() <= 2 || unquoted == 0 {
                    1
                } else {
                    unquoted.min(Shape::MAX_CELLS)
                };
                board_of(likely).or_else(|error| {
                    (1..=words.len().min(Shape::MAX_CELLS))
                        .rev()
                        .find_map(|count| board_of(count).ok())
                        .ok_or(error)
                })
            }
        };
        Ok(found.and_then(|(board, count)| {
            Ok((
                Puzzle::new(board, defaults.goal)?,
                (count < words.len()).then(|| words[count..].join(" ")),
            ))
        }))
    }
}

fn only_puzzle(messages: Messages) -> Result<Result<Puzzle, InputError>, Failure> {
    match &messages.take(2).collect::<Result<Vec<_>, _>>()?[..] {
        [Message::Mistake(_, error), ..] => Ok(Err(error.clone())),
        [Message::Request(request)] if let Some(puzzle) = request.task.puzzle() => Ok(Ok(puzzle)),
        _ => Err(Failure::usage("this command takes exactly one board")),
    }
}

/// The items of a file or a pipe, each as soon as its last line has come.
struct Stream {
    bytes: Box<dyn BufRead + Send>,
    lines: Lines,
    reader: Reader,
    skip_line: bool,
    /// Set at the end of the input, to what is wrong with it as a whole.
    ending: Option<Option<Failure>>,
}

impl Stream {
    fn new(source: impl Read + Send + 'static, size: Option<Shape>, header: bool) -> Stream {
        // A byte-order mark is dropped, and may announce UTF-16, as Windows tools write it.
        let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(source);
        Stream {
            bytes: Box::new(BufReader::with_capacity(64 << 10, decoded)),
            lines: Lines::default(),
            reader: Reader::new(size),
            skip_line: header,
            ending: None,
        }
    }

    fn read_line(&mut self) -> Result<(), Failure> {
        let mut bytes = self
            .bytes
            .fill_buf()
            .map_err(|error| Failure::usage(format!("cannot read the input: {error}")))?;
        let available = bytes.len();
        let line =
            if available == 0 { self.lines.finish() } else { self.lines.next_line(&mut bytes) };
        let used = available - bytes.len();
        self.bytes.consume(used);
        match line {
            Some(_) if std::mem::take(&mut self.skip_line) => self.reader.skip_line(),
            Some(line) => self.reader.push(line.as_deref().map_err(Clone::clone)),
            None => {}
        }
        if available == 0 {
            self.ending = Some(self.reader.finish().err().map(Failure::from));
        }
        Ok(())
    }
}

impl Iterator for Stream {
    type Item = Result<Item, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(item) = self.reader.pop() {
                return Some(Ok(item));
            } else if let Some(ending) = &mut self.ending {
                return ending.take().map(Err);
            } else if let Err(failure) = self.read_line() {
                self.ending = Some(Some(failure));
            }
        }
    }
}
