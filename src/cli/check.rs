//! `taquin check`.

use std::io::{self, IsTerminal, Read};

use clap::{Args, builder::Resettable};

use super::{
    Failure,
    arguments::RequestArguments,
    input::{Boards, ColumnArguments, Messages},
    line_memory::LineMemory,
    one_board::OneBoard,
    output::{Printer, Style},
    pipeline,
    stream::{decoded, unreadable},
};
use crate::{
    api::{Defaults, Operation, StageKind},
    protocol::{Message, Tag},
    text::{ErrorCode, MAX_MOVES_BYTES, into_text},
};

const FILE_HELP: &str = "Score a file of solves. Each line has a board or a scramble, and then the \
moves. If BOARD is given, each line has only moves";

#[derive(Args)]
#[command(override_usage = "taquin check [OPTIONS] <BOARD> [MOVES]
       taquin check [OPTIONS] [BOARD] --file <F>")]
#[command(after_help = "Without MOVES, they are read from standard input. With no BOARD either, \
standard input is read as a file of solves.")]
#[command(mut_arg("file", |it| it.conflicts_with(Resettable::Reset).help(FILE_HELP)))]
#[command(mut_arg("algorithm", |it| it.hide(true)))]
pub(super) struct CheckCommand {
    /// With --json, list the detours: runs of moves that fewer moves could replace
    #[arg(long, requires = "json")]
    detours: bool,
    /// Divide the solve into stages, and compare each with the best that is found for it (default:
    /// auto on a terminal)
    #[arg(long, value_enum, ignore_case = true, value_name = "BY")]
    splits: Option<StageKind>,
    #[command(flatten)]
    board: OneBoard,
    #[command(flatten)]
    columns: ColumnArguments,
    /// Skip the file's first line. A header with known column names is still used
    #[arg(long, requires = "file")]
    header: bool,
    #[command(flatten)]
    request: RequestArguments,
}

impl CheckCommand {
    pub fn run(self) -> Result<u8, Failure> {
        let style = Style::new(self.request.json);
        let detours = self.detours || style == Style::Friendly;
        let splits = self.splits.or((style == Style::Friendly).then_some(StageKind::Auto));
        let defaults = Defaults { detours, splits, ..self.request.defaults()? };
        let service = self.request.service()?;
        let messages = self.messages(defaults, service.line_memory())?;
        let mut printer = Printer::new(style, self.board.file.is_some());
        let outcome = pipeline::run(service, messages, &mut printer);
        Ok(printer.finish(outcome))
    }

    fn messages(&self, defaults: Defaults, memory: LineMemory) -> Result<Messages, Failure> {
        let checking = Defaults { operation: Operation::Check, ..defaults.clone() };
        let solves = |board| {
            Boards::of_solves(self.board.file.clone(), self.header, self.columns.clone(), board)
        };
        if !self.board.is_given() {
            return solves(None).messages(checking, memory);
        }
        let task = match self.board.read(&defaults)? {
            Ok((_, Some(_))) if self.board.file.is_some() => {
                return Err(Failure::usage("give either moves or --file"));
            }
            Ok((puzzle, None)) if self.board.file.is_some() => {
                return solves(Some(puzzle.board()))
                    .messages(Defaults { goal: puzzle.goal(), ..checking }, memory);
            }
            Ok((puzzle, moves)) => {
                let moves =
                    moves.filter(|moves| moves != "-").map_or_else(|| piped_moves(memory), Ok)?;
                checking.task_for(puzzle, Some(&moves))
            }
            Err(error) => Err(error),
        };
        let message = match task {
            Ok(task) => Message::Request(defaults.request(task, Tag::default())),
            Err(error) => Message::Mistake(Tag::default(), error),
        };
        Ok(Box::new([Ok(message)].into_iter()))
    }
}

/// Reads the moves from standard input. A large board's solution is too long to be an argument.
fn piped_moves(mut memory: LineMemory) -> Result<String, Failure> {
    let mut text = Vec::new();
    if !io::stdin().is_terminal() {
        let most = memory.worth_reading(MAX_MOVES_BYTES) as u64 + 1;
        decoded(io::stdin()).take(most).read_to_end(&mut text).map_err(unreadable)?;
    }
    match text.len() {
        0 => Err(Failure::usage("give the moves to check after the board, or on standard input")),
        length @ 1..=MAX_MOVES_BYTES => {
            memory.parse(length)?;
            Ok(into_text(text, MAX_MOVES_BYTES)?)
        }
        _ => Err(ErrorCode::TooLarge
            .error(format!("the moves are over {MAX_MOVES_BYTES} bytes"))
            .into()),
    }
}
