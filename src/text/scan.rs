//! Stage 1: classifies one line, without looking at its neighbours.

use super::{
    ErrorCode, InputError,
    label::{Label, Role, size_in, split_size},
    letters::normalise,
    lines::{MAX_LINE_BYTES, too_long},
    moves::{is_mostly_moves, is_move},
    row::{self, is_blank, looks_packed},
    tokens::{BRACKETS, OPENING},
};
use crate::puzzle::{Goal, Shape};

pub(super) enum LineKind {
    /// An empty line, which ends a grid.
    Empty,
    /// A line with only the sides of a drawn box, such as `|   |   |`, which is ignored.
    BoxSides,
    /// A horizontal line such as `+---+`. `bottom` is set if it has a corner such as `└`.
    Border {
        bottom: bool,
    },
    Comment(Role),
    /// A label on a line of its own.
    Heading(Label),
    Cells(CellText),
    /// A scramble, such as `U2 L`.
    Moves(Label, String),
    /// A goal given by name, such as `Goal: first`.
    NamedGoal(Result<Goal, InputError>),
    Request(String),
    Invalid(InputError),
}

/// A line's cells as text, with brackets and separators but without surrounding code or label.
#[derive(Default)]
pub(super) struct CellText {
    pub label: Option<Label>,
    /// How many numbers the label holds.
    pub label_numbers: usize,
    pub text: String,
    /// The role that a comment at the right gives the board, as `// final state` does.
    pub comment: Role,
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

/// [`is_request`], for a line that may be part of an array of requests.
pub(super) fn has_request(line: &str) -> bool {
    is_request(line.trim_start_matches(is_array_mark))
}

/// Whether `letter` may stand between the objects of a JSON array, or around them.
pub(super) fn is_array_mark(letter: char) -> bool {
    letter.is_whitespace() || "[],\u{feff}".contains(letter)
}

/// Classifies `line`. `is_inside` is true if an earlier line has left a bracket open.
pub(super) fn scan(line: &str, is_inside: bool) -> LineKind {
    if has_request(line) {
        return LineKind::Request(line.trim_start_matches(is_array_mark).into());
    } else if line.len() > MAX_LINE_BYTES {
        return match is_move(line.trim()) {
            true => LineKind::Moves(Label::default(), line.into()),
            false => LineKind::Invalid(too_long(MAX_LINE_BYTES)),
        };
    }
    // Most lines are bare numbers, which need none of the tests below.
    let is_bare = line.bytes().all(|byte| byte.is_ascii_digit() || b" ,/\t".contains(&byte));
    if is_bare && line.starts_with(|it: char| it.is_ascii_digit()) && !line.contains("//") {
        return LineKind::Cells(CellText { text: line.into(), ..CellText::default() });
    }
    let line = normalise(line);
    let (text, comment) = line.split_at(comment_start(&line).unwrap_or(line.len()));
    if text.chars().all(is_filler) || is_fence(text) {
        return match comment {
            "" => LineKind::Empty,
            _ => LineKind::Comment(heading(comment).unwrap_or(Role::Titled)),
        };
    }
    let sized = match split_size(text) {
        (Some(size), rest) => Some(format!("{size}:{rest}")),
        _ => None,
    };
    let text = sized.as_deref().unwrap_or(text);
    if let Some(line) =
        border(text).filter(|_| !is_inside).or_else(|| moves(text, Label::default()))
    {
        return line;
    }
    if let Some(role) = heading(text).filter(|_| !text.contains(BRACKETS)) {
        return LineKind::Heading(Label { role, ..Label::default() });
    }
    let (text, shape) = without_code(text);
    let (name, rest) = split_label(&text, is_inside);
    let label_numbers = name.map_or(0, count_numbers);
    if label_numbers >= 4 || label_numbers == 3 && name.is_some_and(|it| it.contains([':', '='])) {
        let message = "there are numbers before the = or :, where only a label can stand; put one board on a line";
        return LineKind::Invalid(ErrorCode::Ambiguous.error(message));
    }
    let label = name.map(label).or(shape.map(|_| Label::default()));
    let label = label.map(|label| Label { size: label.size.or(shape), ..label });
    if let Some(line) = label.and_then(|label| after_label(label, name.unwrap_or_default(), rest)) {
        return line;
    }
    // Keep brackets opened in the label, as in `Puzzle(start=[...])`, so that they still match.
    let opened = name.map(unclosed).unwrap_or_default();
    let inside_box = rest.trim().strip_prefix('|').and_then(|rest| rest.strip_suffix('|'));
    let (boxed, text) = (inside_box.is_some(), opened + inside_box.unwrap_or(rest));
    let comment = heading(comment).filter(|_| count_numbers(comment) == 0).unwrap_or_default();
    // A remark such as `# solved` makes a goal only of a board that is beside a start.
    let comment = if comment == Role::Solved { Role::MaybeGoal } else { comment };
    LineKind::Cells(CellText { label, label_numbers, text, comment, boxed })
}

/// Classifies a labelled line as a heading, a scramble or a named goal. `None` if `rest` is cells.
fn after_label(label: Label, name: &str, rest: &str) -> Option<LineKind> {
    let words = rest.trim_matches(|letter| is_filler(letter) || letter == '.');
    if words.is_empty() {
        return Some(LineKind::Heading(label));
    }
    let label = Label { size: label.size.or_else(|| size_in(name)), ..label };
    // After `Scramble:`, moves with many typos are still no title.
    if name.trim().eq_ignore_ascii_case("scramble") && words.split(' ').any(is_move) {
        return Some(LineKind::Moves(label, words.into()));
    }
    let is_name = words.chars().all(|it| it.is_alphabetic() || " -_".contains(it));
    moves(rest, label).or_else(|| {
        (label.role == Role::Goal && is_name).then(|| LineKind::NamedGoal(named_goal(words)))
    })
}

pub(super) fn named_goal(name: &str) -> Result<Goal, InputError> {
    let known = Goal::named().find(|(known, _)| name.eq_ignore_ascii_case(known));
    known.map(|(_, goal)| goal).ok_or_else(|| {
        ErrorCode::BadGoal.error(format!(
            "the goal is last, first, snail, row, column, fringe or a board, not \"{name}\""
        ))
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
    let are_cells = |rest: &str| count_numbers(rest) > 0 || rest.matches('?').count() >= 4;
    let has_cells = || text.split_once([':', '=']).is_some_and(|(_, rest)| are_cells(rest));
    (text.contains(char::is_alphabetic) && count_numbers(text) <= 1 && !has_cells())
        .then(|| Role::of_heading(text))?
}

/// Counts the numbers in `text`. A packed board counts as one number per character.
fn count_numbers(text: &str) -> usize {
    let count =
        |word: &str| if looks_packed(word) { word.len() } else { row::number(word).iter().len() };
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '-').map(count).sum()
}

/// The offset of the comment in `line`. The `#` of `Puzzle #1:` or of a spreadsheet's `#VALUE!`
/// does not start a comment, nor does a `//` before a number, which may separate rows.
pub(super) fn comment_start(line: &str) -> Option<usize> {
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

fn border(text: &str) -> Option<LineKind> {
    let is_rule =
        |letter: char| "-=_+".contains(letter) || ('\u{2500}'..='\u{257f}').contains(&letter);
    let is_part =
        |letter: char| is_rule(letter) || letter.is_whitespace() || "|:,;".contains(letter);
    let is_cell = || ["| _ |", "| __ |"].contains(&text.trim());
    (text.chars().all(is_part) && !is_cell()).then(|| match text.contains(is_rule) {
        true => LineKind::Border { bottom: text.contains(['└', '╚', '╰', '┗']) },
        false => LineKind::BoxSides,
    })
}

/// Reads `text` as a scramble, with an optional serial number in front: `7. U2 L`.
fn moves(text: &str, label: Label) -> Option<LineKind> {
    let text = text.trim_matches(|letter: char| letter.is_whitespace() || ",;".contains(letter));
    let after = text.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let serial = row::number(&text[..text.len() - after.len()]);
    let (serial, moves) = match serial {
        Some(_) if after.starts_with(char::is_alphabetic) => return None,
        Some(_) => (serial, after.trim_start_matches(['.', ')', ':'])),
        None => (label.serial, text),
    };
    // A label such as `mix:` is not part of the moves, but numbering such as `U 2: L` is.
    let has_label = moves.split_once([':', '=']).is_some_and(|(name, _)| {
        !name.trim_end().ends_with(|it: char| it.is_ascii_digit()) || !is_mostly_moves(name)
    });
    (!has_label && is_mostly_moves(moves))
        .then(|| LineKind::Moves(Label { serial, ..label }, moves.into()))
}

/// Strips quotes, Markdown marks and NumPy wrappers, and returns the shape of any `.reshape(3, 4)`.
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
    // Unwrap scalars: `np.int64(3)` becomes `3`.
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

/// Splits `text` into its label, if any, and the rest.
fn split_label(text: &str, is_inside: bool) -> (Option<&str>, &str) {
    // A keyword after the cells, such as `dtype=uint8`, is no label.
    let before_keyword = text.find("dtype=").unwrap_or(text.len());
    if let Some(at) = text[..before_keyword].rfind(['=', ':']) {
        return (Some(&text[..at]), &text[at + 1..]);
    } else if is_inside {
        return (None, text);
    }
    // Without `:` or `=`, a label is a serial number as in `7)` or `7 [`, or words such as `goal`.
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
    let size = last.parse().ok();
    let name = if size.is_some() { others } else { name };
    let size = size.or_else(|| split_size(&name[name.rfind('(')?..]).0);
    let role = if size.is_some() && name.is_empty() { Role::None } else { Role::of_label(name) };
    Label { role, serial: row::number(name.trim()), size, follows_gap: false }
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
