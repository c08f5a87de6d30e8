//! A file of solves with no header: each is a board or a scramble, and then its moves.
//!
//! The moves are split off their line, and the rest goes through the reader as usual, so titles,
//! labels, serial numbers and goals still work. The moves then join the board that came last.

use super::{
    ColumnRole, ErrorCode, InputError, MAX_LINE_BYTES,
    cells::DELIMITERS,
    label::Role,
    moves::{is_mostly_moves, is_move, words},
    read_grid,
    row::{TileSet, number},
    scan::{LineKind, has_request, scan},
};
use crate::puzzle::Shape;

/// How many candidate starts of the moves are tried. The first is wrong only if the line has a
/// label or a serial number.
const MAX_STARTS: usize = 4;
/// The bytes at the start of a line that are enough to tell what kind of line it is.
const TELLING_BYTES: usize = 1024;

/// The part of a line that comes before its moves, and the moves. Either may be missing.
type Solve<'a> = (Option<&'a str>, Option<&'a str>);

/// Splits the moves off `line`. `size` is the shape of boards that do not show theirs, and `board` is
/// the board that all lines share, if they hold only moves.
pub(super) fn split_solve<'a>(
    line: &'a str,
    size: Option<Shape>,
    board: Option<&'a str>,
) -> Result<Solve<'a>, InputError> {
    let kind = scan(&line[..line.floor_char_boundary(TELLING_BYTES)], false);
    let is_board = |text: &str| text.len() <= MAX_LINE_BYTES && read_grid(text, size).is_ok();
    if has_request(line)
        || matches!(kind, LineKind::Empty | LineKind::Comment(_))
        || is_moves_label(line)
    {
        return Ok((Some(line), None));
    } else if let Some((before, moves)) = at_moves_label(line).filter(|(_, it)| !is_board(it)) {
        let has_board =
            before.contains(char::is_numeric) || before.contains(':') || is_mostly_moves(before);
        return Ok((has_board.then_some(before).or(board), Some(trim(moves))));
    } else if board.is_some() {
        return Ok((board, Some(trim(line))));
    }
    let uncommented = line.split(" #").next().unwrap_or(line);
    let board_before =
        |at: usize| line[..at].trim_end_matches(|it| is_separator(it) || "[(\"'".contains(it));
    let starts = Vec::from_iter(move_starts(uncommented).take(MAX_STARTS));
    let sure = starts.iter().find(|&&(at, _)| is_board(board_before(at)));
    let row =
        DELIMITERS.into_iter().map(|mark| parts(trim(uncommented), mark)).find(|it| it.len() > 1);
    let row = row.as_deref().unwrap_or_default();
    // Strip move letters even after an invalid board or a start-goal pair, which is then read.
    let likely = || {
        let likely = starts.iter().find(|&&(at, is_letters)| is_letters && has_cells(&line[..at]));
        likely.filter(|_| !row.iter().any(|part| is_board(part)))
    };
    if let Some(&(at, _)) = sure.or_else(likely) {
        let (board, rest) = uncommented.split_at(board_before(at).len());
        let rest = rest.strip_prefix(['"', '\'']).unwrap_or(rest);
        // A comma may stand between moves, unless one also parts them from the board.
        let is_column_mark = |&mark: &u8| {
            let is_after_board = uncommented.as_bytes()[board.len()..at].contains(&mark);
            (is_after_board || mark != b',')
                && parts(rest, mark).len() > 1 + usize::from(is_after_board)
        };
        return match DELIMITERS.iter().any(is_column_mark) {
            true => Err(unclear_row()),
            false => Ok((Some(board), Some(trim(rest)))),
        };
    }
    let is_moves = |part: &&str| is_mostly_moves(part.rsplit(':').next().unwrap_or_default());
    match (kind, row) {
        (_, [start, moves]) if is_moves(start) || is_board(start) && !is_board(moves) => {
            Ok((Some(start), Some(trim(moves))))
        }
        (LineKind::Moves(..), [scramble, moves]) if number(scramble).is_none() => {
            Ok((Some(scramble), Some(trim(moves))))
        }
        (_, [serial, scramble, moves]) if number(trim(serial)).is_some() && is_moves(scramble) => {
            let numbered = &trim(uncommented)[..serial.len() + 1 + scramble.len()];
            Ok((Some(numbered), Some(trim(moves))))
        }
        (_, [_, _, _, ..]) if row.iter().any(|part| is_board(part)) => Err(unclear_row()),
        (LineKind::Moves(label, _), _) => {
            Ok(match label.role < Role::Named && label.size.is_none() {
                true => (None, Some(trim(line))),
                false => (Some(line), None),
            })
        }
        // Report such a row here, since the reader could skip it as a title.
        _ if row.iter().any(is_moves) => Err(unclear_row()),
        _ => Ok((Some(line), None)),
    }
}

fn unclear_row() -> InputError {
    let advice =
        "name the columns in a header such as name,board,moves, or put the moves in quotes";
    ErrorCode::Ambiguous.error(format!("this row is not just a board and its moves; {advice}"))
}

/// The error for moves that follow no board, or one that already has its moves.
pub(super) fn stray_moves() -> InputError {
    ErrorCode::Ambiguous.error(
        "these moves have no board of their own; put a tab, |, ; or a comma between a scramble and \
         its solution, and name any other columns in a header",
    )
}

fn is_moves_label(text: &str) -> bool {
    text.len() <= TELLING_BYTES
        && !text.contains(char::is_numeric)
        && ColumnRole::of(text) == Some(ColumnRole::Moves)
}

/// The text before and after a label such as `Moves:` or `Solution:` in `line`.
fn at_moves_label(line: &str) -> Option<(&str, &str)> {
    line.match_indices([':', '=']).take(MAX_STARTS).find_map(|(at, _)| {
        let name = line[..at].trim_end_matches([' ', '*', '"']);
        let before = name.trim_end_matches(char::is_alphabetic);
        is_moves_label(&name[before.len()..])
            .then(|| (trim(before), line[at + 1..].trim_start_matches('*')))
    })
}

/// The first four parts of `text` between the `mark`s that are outside quotes and brackets.
fn parts(text: &str, mark: u8) -> Vec<&str> {
    let (mut is_quoted, mut depth) = (false, 0_i64);
    let is_boundary = |letter: char| {
        is_quoted ^= letter == '"';
        depth += i64::from("[(".contains(letter)) - i64::from(")]".contains(letter));
        letter == char::from(mark) && !is_quoted && depth <= 0
    };
    text.trim_end_matches(is_separator).splitn(4, is_boundary).collect()
}

fn is_separator(letter: char) -> bool {
    letter.is_whitespace() || "|;,:".contains(letter)
}

/// `text` without separators at its ends, or the closing quote of a cell that it is the end of.
fn trim(text: &str) -> &str {
    let text = text.trim_matches(is_separator);
    text.strip_suffix('"').filter(|rest| !rest.contains('"')).unwrap_or(text)
}

fn has_cells(text: &str) -> bool {
    let numbers = || words(text).map(|(_, word)| word).filter(|word| number(word).is_some());
    numbers().count() > 2 || numbers().any(|word| word.len() >= 6)
}

/// Each offset at which the moves could start, and whether valid move letters are there. Moves
/// written as tile numbers are recognised by repeating a tile of the board.
fn move_starts(line: &str) -> impl Iterator<Item = (usize, bool)> {
    let (mut seen, mut has_digits) = (TileSet::default(), false);
    words(line).filter_map(move |(at, word)| {
        if is_move(word) {
            return has_digits.then_some((at, true));
        } else if has_digits
            && word.get(..1).is_some_and(is_move)
            && !word.ends_with(char::is_numeric)
        {
            // A word that only starts like a move, such as `RUX`, may be moves with a typo.
            return Some((at, false));
        }
        let is_repeat = number(word).is_some_and(|tile| seen.contains(tile));
        match number(word).filter(|_| word.len() <= 4) {
            Some(tile) => seen.insert(tile),
            None => word.chars().filter_map(|it| it.to_digit(16)).for_each(|it| seen.insert(it)),
        }
        has_digits |= word.contains(|it: char| it.is_ascii_digit());
        is_repeat.then_some((at, false))
    })
}
