//! Stage 1: what one line is, going by that line alone.

use super::{
    ErrorCode, InputError,
    label::{Label, Role},
    letters::normalise,
    lines::{MAX_LINE_BYTES, too_long},
    moves::{is_mostly_moves, is_move},
    row::{self, is_blank, looks_packed},
    tokens::{BRACKETS, OPENING},
};
use crate::puzzle::{Goal, Shape};

pub(super) enum Line {
    /// It ends a grid.
    Empty,
    /// The sides of a tall box.
    Nothing,
    /// A rule, which may be the bottom of a box.
    Border {
        bottom: bool,
    },
    Comment(Role),
    /// A label on a line of its own.
    Heading(Label),
    Cells(Cells),
    /// A scramble.
    Moves(Label, String),
    /// Such as `Goal: first`.
    NamedGoal(Result<Goal, InputError>),
    Request(String),
    Mistake(InputError),
}

/// Cells, with their brackets and separators but without the code or the label around them.
pub(super) struct Cells {
    pub label: Option<Label>,
    /// How many numbers the label holds.
    pub label_numbers: usize,
    pub text: String,
    /// Whether the line has a bar at each end.
    pub boxed: bool,
}

/// Whether a line is, or starts, a JSON request, and not a board in braces.
pub(crate) fn is_request(line: &str) -> bool {
    let inside =
        line.trim_start_matches([' ', '\t', '\u{feff}']).strip_prefix('{').map(str::trim_start);
    inside.is_some_and(|inside| {
        inside.starts_with('}') || inside.starts_with('"') && inside.contains(':')
    })
}

/// `is_inside` tells whether an earlier line has left a bracket open.
pub(super) fn scan(line: &str, is_inside: bool) -> Line {
    if is_request(line) {
        return Line::Request(line.trim_start_matches('\u{feff}').into());
    } else if line.len() > MAX_LINE_BYTES {
        return match is_move(line.trim()) {
            true => Line::Moves(Label::default(), line.into()),
            false => Line::Mistake(too_long(MAX_LINE_BYTES)),
        };
    }
    let line = normalise(line);
    let (text, comment) = line.split_at(comment_start(&line).unwrap_or(line.len()));
    if text.chars().all(is_filler) || is_fence(text) {
        return match comment {
            "" => Line::Empty,
            _ => Line::Comment(heading(comment).unwrap_or(Role::Titled)),
        };
    }
    if let Some(line) =
        border(text).filter(|_| !is_inside).or_else(|| moves(text, Label::default()))
    {
        return line;
    }
    if let Some(role) = heading(text).filter(|_| !text.contains(BRACKETS)) {
        return Line::Heading(Label { role, ..Label::default() });
    }
    let (text, shape) = without_code(text);
    let (name, rest) = split_label(&text, is_inside);
    let label_numbers = name.map_or(0, count_numbers);
    if label_numbers >= 4 || label_numbers == 3 && name.is_some_and(|it| it.contains([':', '='])) {
        let message = "there are numbers before the = or :, where only a label can stand; put one board on a line";
        return Line::Mistake(ErrorCode::Ambiguous.error(message));
    }
    let label = name.map(label).or(shape.map(|_| Label::default()));
    let label = label.map(|label| Label { size: label.size.or(shape), ..label });
    if let Some(line) = label.and_then(|label| after_label(label, rest)) {
        return line;
    }
    // A call's bracket, as in `Puzzle(start=[...])`, is in the label.
    let opened = name.map(unclosed).unwrap_or_default();
    let inside_box = rest.trim().strip_prefix('|').and_then(|rest| rest.strip_suffix('|'));
    let (boxed, text) = (inside_box.is_some(), opened + inside_box.unwrap_or(rest));
    Line::Cells(Cells { label, label_numbers, text, boxed })
}

/// What follows a label, if that is not cells.
fn after_label(label: Label, rest: &str) -> Option<Line> {
    let words = rest.trim_matches(|letter| is_filler(letter) || letter == '.');
    if words.is_empty() {
        return Some(Line::Heading(label));
    }
    let is_name = words.chars().all(|it| it.is_alphabetic() || " -_".contains(it));
    moves(rest, label).or_else(|| {
        (label.role == Role::Goal && is_name).then(|| Line::NamedGoal(named_goal(words)))
    })
}

pub(super) fn named_goal(name: &str) -> Result<Goal, InputError> {
    let known = Goal::STANDARD.into_iter().find(|(known, _)| name.eq_ignore_ascii_case(known));
    known.map(|(_, goal)| goal).ok_or_else(|| {
        ErrorCode::BadGoal
            .error(format!("the goal is last, first, snail or a board, not \"{name}\""))
    })
}

fn is_filler(letter: char) -> bool {
    letter.is_whitespace() || ",;\"".contains(letter)
}

/// Whether a line opens or closes a block of code in Markdown.
fn is_fence(text: &str) -> bool {
    text.trim().strip_prefix("```").is_some_and(|language| !language.contains(['`', ' ']))
}

fn heading(text: &str) -> Option<Role> {
    let has_cells = text.split_once([':', '=']).is_some_and(|(_, rest)| count_numbers(rest) > 0);
    (text.contains(char::is_alphabetic) && count_numbers(text) <= 1 && !has_cells)
        .then(|| Role::of_heading(text))?
}

/// A packed board counts as many.
fn count_numbers(text: &str) -> usize {
    let count =
        |word: &str| if looks_packed(word) { word.len() } else { row::number(word).iter().len() };
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '-').map(count).sum()
}

/// Where a comment starts. The `#` of `Puzzle #1:` or of a spreadsheet's `#VALUE!` starts none, nor
/// does a `//` before a number, which may part rows.
fn comment_start(line: &str) -> Option<usize> {
    const SPREADSHEET_ERRORS: [&str; 6] = ["VALUE!", "REF!", "NUM!", "NAME?", "DIV/0!", "N/A"];
    let mut marks = line.match_indices(['#', '/']).peekable();
    marks.peek()?;
    let is_digit = |letter: char| letter.is_ascii_digit();
    let first_letter = line.find(char::is_alphabetic).unwrap_or(line.len());
    let (first_digit, first) = (line.find(is_digit), line.len() - line.trim_start().len());
    let starts_comment = |&(at, mark): &(usize, &str)| match (mark, &line[at + 1..]) {
        ("#", after) => {
            let is_label = first_letter < at && first_digit == Some(at + 1);
            !is_label && !SPREADSHEET_ERRORS.iter().any(|error| after.starts_with(error))
        }
        (_, after) => after.strip_prefix('/').is_some_and(|after| {
            let word = after.trim_start().split([' ', ',', '/', '#']).next().unwrap_or_default();
            at == first || word.is_empty() || !word.starts_with(is_digit) && !is_blank(word)
        }),
    };
    marks.find(starts_comment).map(|(at, _)| at)
}

fn border(text: &str) -> Option<Line> {
    let is_rule =
        |letter: char| "-=_+".contains(letter) || ('\u{2500}'..='\u{257f}').contains(&letter);
    let is_part =
        |letter: char| is_rule(letter) || letter.is_whitespace() || "|:,;".contains(letter);
    let is_cell = || ["| _ |", "| __ |"].contains(&text.trim());
    (text.chars().all(is_part) && !is_cell()).then(|| match text.contains(is_rule) {
        true => Line::Border { bottom: text.contains(['└', '╚', '╰', '┗']) },
        false => Line::Nothing,
    })
}

/// A scramble, which may have a serial number in front.
fn moves(text: &str, label: Label) -> Option<Line> {
    let text = text.trim_matches(|letter: char| letter.is_whitespace() || ",;".contains(letter));
    let after = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let serial = row::number(&text[..text.len() - after.len()]);
    let (serial, moves) = match serial {
        Some(_) if after.starts_with(char::is_alphabetic) => return None,
        Some(_) => (serial, after.trim_start_matches(['.', ')', ':'])),
        None => (label.serial, text),
    };
    // A label is not part of the moves, though numbering is.
    let has_label = moves.split_once([':', '=']).is_some_and(|(name, _)| {
        !name.trim_end().ends_with(|it: char| it.is_ascii_digit()) || !is_mostly_moves(name)
    });
    (!has_label && is_mostly_moves(moves))
        .then(|| Line::Moves(Label { serial, ..label }, moves.into()))
}

/// The text less quotes, Markdown's marks and NumPy's additions, and the shape that a `reshape` gives.
fn without_code(text: &str) -> (String, Option<Shape>) {
    let mut plain = text.replace(['`', '"', '\''], " ");
    if plain.contains("**") {
        plain = plain.replace("**", " ");
    }
    if !plain.contains('(') {
        return (plain, None);
    }
    let reshaped = plain.split_once(".reshape(").and_then(|(array, sides)| {
        let (rows, columns) =
            sides.trim_matches(|letter| " ();".contains(letter)).split_once(',')?;
        Some((array.len(), Shape::new(columns.trim().parse().ok()?, rows.parse().ok()?).ok()?))
    });
    plain.truncate(reshaped.map_or(plain.len(), |(end, _)| end));
    // `np.int64(3)` is 3.
    let (mut unwrapped, mut is_scalar) = (String::new(), false);
    for part in plain.split_inclusive(['(', ')']) {
        let Some(call) = part.strip_suffix('(') else {
            unwrapped += part.strip_suffix(')').filter(|_| is_scalar).unwrap_or(part);
            is_scalar = false;
            continue;
        };
        let before = call.trim_end_matches(|letter: char| {
            letter.is_ascii_alphanumeric() || "._".contains(letter)
        });
        let name = call[before.len()..].rsplit('.').next().unwrap_or_default();
        is_scalar = ["int", "uint", "float"]
            .contains(&name.trim_end_matches(|it: char| it.is_ascii_digit()));
        unwrapped += if is_scalar { before } else { part };
    }
    (unwrapped, reshaped.map(|(_, shape)| shape))
}

/// Parts a line's label, if it has one, from the rest.
fn split_label(text: &str, is_inside: bool) -> (Option<&str>, &str) {
    // A keyword after the cells, such as `dtype=uint8`, is no label.
    let before_keyword = text.find("dtype=").unwrap_or(text.len());
    if let Some(at) = text[..before_keyword].rfind(['=', ':']) {
        return (Some(&text[..at]), &text[at + 1..]);
    } else if is_inside {
        return (None, text);
    }
    // With no mark, it is a serial number that is set off, or words that name a role or a call.
    let after = text.trim_start().trim_start_matches(|letter: char| letter.is_ascii_digit());
    let (serial, rest) =
        (&text[..text.len() - after.len()], after.trim_start_matches([' ', '\t', '.', ',', ';']));
    if row::number(serial.trim()).is_some() {
        let rest = after.strip_prefix(')').or(Some(rest).filter(|rest| rest.starts_with(OPENING)));
        return rest.map_or((None, text), |rest| (Some(serial), rest));
    }
    let is_name = |word: &&str| {
        word.chars().nth(1).is_some() && word.starts_with(char::is_alphabetic) && !is_blank(word)
    };
    let (mut end, mut cursor) = (0, 0);
    for part in text.split_inclusive(|letter: char| !letter.is_alphabetic() && letter != '_') {
        let word = part.trim_end_matches(|letter: char| !letter.is_alphabetic() && letter != '_');
        if is_name(&word) {
            end = cursor + word.len();
        } else if !word.is_empty() || !part.trim().is_empty() {
            break;
        }
        cursor += part.len();
    }
    let (name, rest) = text.split_at(end);
    match Role::of_heading(name) {
        Some(_) => (
            Some(name),
            rest.trim_start_matches(' ').strip_prefix([',', ';', '\t']).unwrap_or(rest),
        ),
        None => (None, text),
    }
}

fn label(name: &str) -> Label {
    let (others, last) = name.rsplit_once([':', '=']).unwrap_or(("", name));
    match last.parse() {
        Ok(size) if others.is_empty() => Label { size: Some(size), ..Label::default() },
        Ok(size) => Label {
            role: Role::of_label(others),
            serial: row::number(others.trim()),
            size: Some(size),
        },
        Err(_) => {
            Label { role: Role::of_label(name), serial: row::number(name.trim()), size: None }
        }
    }
}

/// The brackets that `name` opens and does not close.
fn unclosed(name: &str) -> String {
    let mut opened = String::new();
    for bracket in name.matches(BRACKETS) {
        if bracket.starts_with(OPENING) {
            opened += bracket
        } else {
            opened.pop();
        }
    }
    opened
}
