//! What a label, a heading or a comment says of the board that follows it.

use super::moves::is_move;
use crate::puzzle::Shape;

const GOAL: &str = "goal target";
const MAYBE_GOAL: &str = "end ending final output finish destination dest";
const SOLVED: &str = "solution solved finished desired expected wanted objective result winning";
const START: &str = "start starting initial init begin beginning";
const NAMED: &str = "input source from";
/// Words that do not affect a label's role. Single letters and numbers are ignored too.
const FILLER: &str = "the is as and of our my your we to up with below following enter given state \
    board puzzle grid tiles position configuration config arrangement layout pattern matrix array \
    arr list node int const let var static private public self this std vector char uint np";
/// Chinese label words and their English equivalents. With no spaces, they match as substrings.
const CHINESE: [(&str, &str); 14] = [
    ("目标", "goal"),
    ("目標", "goal"),
    ("最终", "final"),
    ("终止", "final"),
    ("结束", "end"),
    ("输出", "output"),
    ("输入", "input"),
    ("初始", "start"),
    ("起始", "start"),
    ("状态", "state"),
    ("狀態", "state"),
    ("棋盘", "board"),
    ("为", "is"),
    ("如下", "is"),
];

/// What a label says a board is, such as a start or a goal. The order of variants is compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    #[default]
    None,
    /// The board has a title or a comment just above it, but no label.
    Titled,
    /// The board has a label that names neither a start nor a goal, such as `a =`.
    Named,
    Start,
    /// The label is a word such as `end` or `final`, which means a goal only within a pair.
    MaybeGoal,
    /// The label is a word such as `solution`, which means a goal for tiles that follow a board.
    Solved,
    Goal,
    /// The label mentions a goal, but has too many other words to be sure.
    Unclear,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Label {
    pub role: Role,
    pub serial: Option<u32>,
    /// The shape that the label gives, as in `4x3:`.
    pub size: Option<Shape>,
    /// Whether an empty line parts the board from what came before it.
    pub follows_gap: bool,
}

impl Label {
    /// Merges this label with an `earlier` one above the same board. This label takes priority.
    pub fn after(self, earlier: Label) -> Label {
        Label {
            role: if self.role >= Role::Start { self.role } else { self.role.max(earlier.role) },
            serial: self.serial.or(earlier.serial),
            size: self.size.or(earlier.size),
            follows_gap: earlier.follows_gap,
        }
    }
}

impl Role {
    /// The role given by a label, which is the `text` before a `:` or an `=`.
    pub fn of_label(text: &str) -> Role {
        match find_role(text) {
            (role, 0 | 1) => role.max(Role::Named),
            (Role::Start, _) => Role::Start,
            (Role::Goal, others) if others == 2 || text.contains([':', '=']) => Role::Unclear,
            _ => Role::Named,
        }
    }

    /// The role given by a heading such as `Goal state`: a role word, and otherwise only filler.
    pub fn of_heading(text: &str) -> Option<Role> {
        let (role, others) = find_role(text);
        (role > Role::None && others == 0).then_some(role)
    }
}

/// For boards in columns with spaces between: `Some(true)` if their `title` is such as `start goal`,
/// and `Some(false)` if it is `goal start`.
pub(super) fn pair_column_order(title: &str) -> Option<bool> {
    let roles = title.split([' ', ',']).filter_map(Role::of_heading);
    match roles.collect::<Vec<_>>()[..] {
        _ if find_role(title).1 > 1 => None,
        [Role::Start, Role::Goal | Role::MaybeGoal] => Some(true),
        [Role::Goal, Role::Start] => Some(false),
        _ => None,
    }
}

/// Splits off a size in front of `text`: `4x2:`, `(4x2)`, or `4x2` if moves follow. Before tiles that
/// last form could be a packed row, with `x` as the blank.
pub(crate) fn split_size(text: &str) -> (Option<Shape>, &str) {
    let split = || {
        let (size, rest) = match text.trim_start().strip_prefix('(') {
            Some(rest) => rest.split_once(')')?,
            None => text.split_once(':').or_else(|| {
                let is_before_moves =
                    |(_, rest): &(_, &str)| rest.split_whitespace().take(1).any(is_move);
                text.trim_start().split_once(char::is_whitespace).filter(is_before_moves)
            })?,
        };
        Some((Some(size.parse().ok()?), rest.trim_start_matches([':', ' '])))
    };
    split().unwrap_or((None, text))
}

/// The size that a label or a title mentions, as `5x5 scrambles` does, if it mentions only one.
pub(super) fn size_in(text: &str) -> Option<Shape> {
    let mut sizes =
        text.split(|it: char| !it.is_alphanumeric()).filter_map(|word| word.parse().ok());
    sizes.next().filter(|_| sizes.next().is_none())
}

/// The role that `text` names, and the count of its words that are neither role words nor filler.
fn find_role(text: &str) -> (Role, usize) {
    let words = words(text);
    let is_in = |list: &str, word: &str| list.split_whitespace().any(|known| known == word);
    let has = |list| words.split_whitespace().any(|word| is_in(list, word));
    let role = match (has(GOAL), has(START)) {
        (true, true) => Role::None,
        (true, false) => Role::Goal,
        (false, true) => Role::Start,
        _ if has(SOLVED) => Role::Solved,
        // In Java's `final int[]`, `final` is a keyword and does not mean a goal.
        _ if has(MAYBE_GOAL) && !(has("final") && has("int")) => Role::MaybeGoal,
        _ if words.trim() == "to" => return (Role::MaybeGoal, 0),
        _ if has(NAMED) => Role::Named,
        _ => Role::None,
    };
    let is_known =
        |word| [GOAL, MAYBE_GOAL, SOLVED, START, NAMED, FILLER].iter().any(|it| is_in(it, word));
    (role, words.split_whitespace().filter(|word| word.len() > 1 && !is_known(word)).count())
}

/// The words of `text` in lower case, with camelCase split and known Chinese words translated.
pub(super) fn words(text: &str) -> String {
    let (mut words, mut before) = (String::new(), ' ');
    for letter in text.chars() {
        if letter.is_uppercase() && before.is_lowercase() || letter.is_ascii() != before.is_ascii()
        {
            words.push(' ');
        }
        words.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        before = letter;
    }
    if words.is_ascii() {
        return words;
    }
    CHINESE
        .iter()
        .fold(words, |words, (word, english)| words.replace(word, &format!(" {english} ")))
}
