//! What a label, a heading or a comment says of the board that follows it.

use crate::puzzle::Shape;

const GOAL: &str = "goal target";
const MAYBE_GOAL: &str = "end final output finish destination";
const START: &str = "start starting initial init";
const NAMED: &str = "input source from";
/// Words that say nothing more. So do single letters and numbers.
const FILLER: &str = "the is as and of our my your enter given desired state board puzzle grid tiles \
    position configuration config arrangement layout pattern matrix array arr list node int const \
    let var static private public self this std vector char uint np";
/// Chinese has no spaces, so its words are found wherever they stand.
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

/// The part that a board plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    #[default]
    None,
    /// There is some title or comment just above it.
    Titled,
    /// It has some label.
    Named,
    Start,
    /// It is a goal if it is one of a pair.
    MaybeGoal,
    Goal,
    /// Its label speaks of a goal, but says too much else to be sure.
    Unclear,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Label {
    pub role: Role,
    pub serial: Option<u32>,
    /// The shape that the text gives.
    pub size: Option<Shape>,
}

impl Label {
    /// This label, after an `earlier` one above the same board.
    pub fn after(self, earlier: Label) -> Label {
        Label {
            role: if self.role >= Role::Start { self.role } else { self.role.max(earlier.role) },
            serial: self.serial.or(earlier.serial),
            size: self.size.or(earlier.size),
        }
    }
}

impl Role {
    /// The role that the text before a `:` or an `=` gives.
    pub fn of_label(text: &str) -> Role {
        match weigh(text) {
            (role, 0 | 1) => role.max(Role::Named),
            (Role::Start, _) => Role::Start,
            (Role::Goal, others) if others == 2 || text.contains([':', '=']) => Role::Unclear,
            _ => Role::Named,
        }
    }

    /// The role that a line of its own gives, if it has a role's word and nothing else.
    pub fn of_heading(text: &str) -> Option<Role> {
        Some(weigh(text)).filter(|&(role, others)| role > Role::None && others == 0).map(|it| it.0)
    }
}

/// Whether a title is that of two columns, a start and its goal, and if so whether in that order.
pub(super) fn names_pairs(title: &str) -> Option<bool> {
    let roles = title.split([',', ';', '\t', '|', ' ']).filter_map(Role::of_heading);
    match roles.collect::<Vec<_>>()[..] {
        _ if weigh(title).1 > 1 => None,
        [Role::Start, Role::Goal | Role::MaybeGoal] => Some(true),
        [Role::Goal, Role::Start] => Some(false),
        _ => None,
    }
}

/// The role that some words name, and how many of them neither name one nor are filler.
fn weigh(text: &str) -> (Role, usize) {
    let words = words(text);
    let is_in = |list: &str, word: &str| list.split_whitespace().any(|known| known == word);
    let has = |list| words.split_whitespace().any(|word| is_in(list, word));
    let role = match (has(GOAL), has(START)) {
        (true, true) => Role::None,
        (true, false) => Role::Goal,
        (false, true) => Role::Start,
        // Java's `final int[]` says nothing of the board.
        _ if has(MAYBE_GOAL) && !(has("final") && has("int")) => Role::MaybeGoal,
        _ if words.trim() == "to" => return (Role::MaybeGoal, 0),
        _ if has(NAMED) => Role::Named,
        _ => Role::None,
    };
    let is_known = |word| [GOAL, MAYBE_GOAL, START, NAMED, FILLER].iter().any(|it| is_in(it, word));
    (role, words.split_whitespace().filter(|word| word.len() > 1 && !is_known(word)).count())
}

/// The letters in lower case, with spaces between words and at each change to upper case.
fn words(text: &str) -> String {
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
