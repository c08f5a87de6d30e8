//! Stage 5: matches each board with the goal that the text gives for it.
//!
//! A goal applies to the labelled board next to it. `Start:` and `Goal:` may come in either order,
//! but the whole file must keep to the order of its first pair. A goal at the top applies to every
//! board, unless it begins a series of pairs. A goal anywhere else is an error, and so is every
//! board that it may have been meant for.

mod pair;

use std::{collections::VecDeque, mem::take};

use super::{
    Content, ErrorCode, InputError, Item,
    label::{Label, Role},
    layout::into_grid,
    solves::stray_moves,
};
use crate::puzzle::{Goal, Grid};
use pair::PairDoubt;

/// How many leading boards are held back, while input keeps coming, in case a goal follows them.
const MAX_HELD_BOARDS: u64 = 256;

/// A board, goal, scramble, request or error, with the role that its label gives it.
pub(super) struct RoleItem {
    pub item: Item,
    pub role: Role,
    pub spans_lines: bool,
    pub follows_gap: bool,
    /// Whether the item is a line of words, and so more likely a heading than a mistyped board.
    pub is_words: bool,
}

/// A goal, or the error from reading it, and its line number.
#[derive(Clone)]
struct GoalLine(Result<Goal, InputError>, u64);

/// How goals and boards are arranged in the text so far.
#[derive(Default)]
enum Pairing {
    #[default]
    Undecided,
    StartFirst,
    /// Each goal comes before its board. Holds the goal whose board has yet to come.
    GoalFirst(Option<GoalLine>),
    /// The text began with this goal. The flag is set once one labelled board has used it.
    Top(GoalLine, bool),
    ForAll(GoalLine),
    /// The boards' goals cannot be determined, so each board gets this error.
    Ambiguous(InputError),
}

#[derive(Default)]
pub(super) struct GoalMatcher {
    /// Whether unlabelled boards alternate between a start and its goal.
    pub in_pairs: bool,
    /// Whether to treat a board labelled as a goal like any other board.
    pub ignores_roles: bool,
    /// The goal of boards for which the text has none.
    pub default_goal: Goal,
    pairing: Pairing,
    /// Boards held back because their goal may still follow.
    held: VecDeque<RoleItem>,
    /// Whether a board with a label or a title has been emitted without a goal.
    has_emitted_labelled: bool,
    pub doubt: PairDoubt,
    /// In a file of solves, whether the latest board has yet to get its moves.
    awaits_moves: bool,
    /// The number of entries pushed so far.
    pub entries: u64,
    is_after_error: bool,
    /// The number of items emitted so far.
    pub items: u64,
    pub ready: VecDeque<Item>,
}

impl RoleItem {
    pub fn new(line: u64, label: Label, content: Result<Content, InputError>) -> RoleItem {
        let item = Item { line, serial: label.serial, content, goal: None, moves: None };
        RoleItem {
            item,
            role: label.role,
            spans_lines: false,
            follows_gap: label.follows_gap,
            is_words: false,
        }
    }

    pub fn error(line: u64, error: InputError) -> RoleItem {
        RoleItem::new(line, Label::default(), Err(error))
    }

    /// Wraps parsed `cells`. A partial goal goes in `item.goal`, with an error as the content.
    pub fn of_cells(line: u64, label: Label, cells: Result<Goal, InputError>) -> RoleItem {
        let partial = cells.as_ref().ok().filter(|it| matches!(it, Goal::Partial(_))).cloned();
        let mut entry = RoleItem::new(line, label, cells.and_then(into_grid).map(Content::Board));
        entry.item.goal = partial;
        entry
    }

    /// Wraps a line such as `Goal: first`. The goal goes in `item.goal`, with an error as content.
    pub fn named_goal(line: u64, goal: Result<Goal, InputError>) -> RoleItem {
        let mut entry =
            RoleItem::error(line, goal.clone().err().unwrap_or_else(|| misplaced(line)));
        entry.item.goal = goal.ok();
        RoleItem { role: Role::Goal, ..entry }
    }

    fn grid(&self) -> Option<&Grid> {
        if let Ok(Content::Board(grid)) = &self.item.content { Some(grid) } else { None }
    }

    fn is_labelled(&self) -> bool {
        matches!(self.role, Role::Named | Role::Start)
    }

    /// Whether the item is a board with a label or a title, so that a goal could be meant for it.
    fn may_be_start(&self) -> bool {
        self.role > Role::None && self.grid().is_some()
    }

    fn into_goal(self) -> GoalLine {
        let goal = match (self.item.goal, self.item.content) {
            _ if self.role == Role::Unclear => Err(ErrorCode::Ambiguous
                .error("its label may or may not name it as a goal; make that just \"goal\"")),
            (Some(named), _) => Ok(named),
            (_, Ok(Content::Board(grid))) => Ok(Goal::Board(grid)),
            (_, Ok(_)) => Err(ErrorCode::BadGoal.error("it is not a board")),
            (_, Err(error)) => Err(error),
        };
        GoalLine(goal, self.item.line)
    }
}

impl GoalMatcher {
    pub fn push(&mut self, mut entry: RoleItem) {
        if self.ignores_roles {
            entry.role = Role::None;
        }
        self.doubt.note(&entry);
        let line = entry.item.line;
        let code = entry.item.content.as_ref().err().map(InputError::code);
        let last = self.held.back();
        if entry.role == Role::Solved {
            let is_mistyped = matches!(code, Some(ErrorCode::DuplicateTile | ErrorCode::BadTile));
            let has_tiles = entry.grid().is_some() || entry.item.goal.is_some() || is_mistyped;
            let as_goal = if self.entries > 0 { Role::Goal } else { Role::MaybeGoal };
            entry.role = if has_tiles { as_goal } else { Role::Named };
        }
        if self.in_pairs {
            if let Pairing::Undecided = self.pairing {
                self.pairing = Pairing::StartFirst;
            }
            let wants_goal = last.is_some_and(RoleItem::is_labelled);
            let is_request =
                matches!(entry.item.content, Ok(Content::Request(_) | Content::Row(_)));
            entry.role = match entry.role {
                role @ (Role::Start | Role::Goal) => role,
                _ if is_request || entry.is_words && !wants_goal => Role::None,
                _ if wants_goal => Role::Goal,
                _ => Role::Start,
            };
        }
        let is_goal = match (entry.role, &self.pairing) {
            (Role::Goal | Role::Unclear, _) => true,
            (Role::MaybeGoal, Pairing::Undecided | Pairing::StartFirst) => {
                last.is_some_and(RoleItem::is_labelled)
            }
            (Role::MaybeGoal, Pairing::GoalFirst(None) | Pairing::Top(_, true)) => true,
            _ => false,
        };
        if is_goal {
            self.push_goal(entry.into_goal())
        } else {
            self.push_board(entry)
        }
        self.entries += 1;
        // Two errors in a row may be halves of one board, which would shift all later pairs by one.
        if std::mem::replace(&mut self.is_after_error, code.is_some())
            && self.in_pairs
            && code == Some(ErrorCode::Unclosed)
        {
            let message =
                format!("the pairs cannot be told apart after the broken board on line {line}");
            self.pairing = Pairing::Ambiguous(ErrorCode::Ambiguous.error(message));
        }
    }

    /// Gives the latest board the `moves` on this `line`.
    pub fn push_moves(&mut self, line: u64, moves: &str) {
        let held = self.held.back_mut().map(|entry| &mut entry.item);
        match held.or(self.ready.back_mut()) {
            _ if !self.awaits_moves => self.push(RoleItem::error(line, stray_moves())),
            Some(item) => item.moves = Some(moves.into()),
            // The board was an error, which has not waited for its moves.
            None => {}
        }
        self.awaits_moves = false;
    }

    /// Whether the last of the ready items is a board whose moves may still follow.
    pub fn last_awaits_moves(&self) -> bool {
        self.awaits_moves
            && self.held.is_empty()
            && self.ready.back().is_some_and(|it| it.content.is_ok())
    }

    /// Forgets the errors down to a table's header on `line`, as titles, if there was nothing else.
    pub fn forget_titles(&mut self, line: u64) {
        if self.held.iter().all(|entry| entry.item.content.is_err()) && self.items == 0 {
            self.held.retain(|entry| entry.item.line > line);
        }
    }

    /// Emits the held boards when input pauses. A last board labelled as a start keeps waiting, and
    /// so does a possible pair.
    pub fn pause(&mut self) {
        let is_waiting = self.held.back().is_some_and(|last| last.role == Role::Start);
        if !self.holds_possible_pair() {
            self.release(is_waiting.into());
        }
    }

    /// Emits the held boards to free memory, except a last one whose goal could come next.
    pub fn release_early(&mut self) {
        let is_waiting = self.held.back().is_some_and(|last| last.role > Role::None);
        self.release(is_waiting.into());
    }

    /// Emits all that is left. `is_counted` says that a count of the boards stands above them.
    pub fn finish(&mut self, is_counted: bool) {
        if !is_counted {
            self.refuse_possible_pair();
        }
        self.awaits_moves = false;
        self.release(0);
        if let Pairing::Top(GoalLine(_, line), false)
        | Pairing::GoalFirst(Some(GoalLine(_, line))) = self.pairing
        {
            self.refuse_goal(line);
        }
    }

    fn push_goal(&mut self, goal: GoalLine) {
        let line = goal.1;
        let is_paired = self.held.back().is_some_and(|last| last.role > Role::None);
        self.pairing = match take(&mut self.pairing) {
            Pairing::Undecided if self.entries == 0 => Pairing::Top(goal, false),
            pairing @ (Pairing::Undecided | Pairing::StartFirst) if is_paired => {
                let start = self.held.pop_back();
                if matches!(pairing, Pairing::Undecided) && !self.is_in_force(&pairing, &goal) {
                    self.refuse_earlier_starts(line);
                }
                self.pairing = pairing;
                self.release(0);
                start.into_iter().for_each(|start| self.emit(start, Some(&goal)));
                Pairing::StartFirst
            }
            Pairing::Top(_, true) | Pairing::GoalFirst(None) => Pairing::GoalFirst(Some(goal)),
            Pairing::GoalFirst(Some(GoalLine(_, unused))) => {
                self.refuse_goal(unused);
                Pairing::GoalFirst(Some(goal))
            }
            // A misplaced goal equal to the current one is an error, but the boards stay valid.
            pairing if self.is_in_force(&pairing, &goal) => {
                self.release(0);
                self.refuse_goal(line);
                pairing
            }
            pairing => {
                if self.held.is_empty() {
                    self.refuse_goal(line);
                }
                self.pairing = Pairing::Ambiguous(misplaced(line));
                self.release(0);
                if let Pairing::StartFirst = pairing { pairing } else { take(&mut self.pairing) }
            }
        };
    }

    /// Refuses the labelled boards above the text's first pair, whose goal is on `line`: that goal
    /// may be meant for them too. If some have been emitted already, one more error says so.
    fn refuse_earlier_starts(&mut self, line: u64) {
        let error = ErrorCode::Ambiguous.error(format!(
            "the goal on line {line} may be meant for several boards above it; put it at the top, or give each board its own"
        ));
        if self.has_emitted_labelled {
            self.emit(RoleItem::error(line, error.clone()), None);
        }
        for entry in self.held.iter_mut().filter(|it| it.may_be_start()) {
            entry.item.content = Err(error.clone());
        }
    }

    fn push_board(&mut self, entry: RoleItem) {
        self.awaits_moves =
            !matches!(entry.item.content, Ok(Content::Request(_) | Content::Row(_)));
        let follows_end = self.held.back().is_some_and(|last| last.role == Role::MaybeGoal);
        if let (Pairing::Undecided, true) = (&self.pairing, follows_end && entry.is_labelled()) {
            self.release(1);
            self.pairing = Pairing::GoalFirst(self.held.pop_back().map(RoleItem::into_goal));
        }
        self.pairing = match take(&mut self.pairing) {
            Pairing::Top(goal, has_served) => {
                let may_be_partner = !has_served && entry.role > Role::None;
                self.emit(entry, Some(&goal));
                if may_be_partner { Pairing::Top(goal, true) } else { Pairing::ForAll(goal) }
            }
            Pairing::ForAll(goal) => {
                self.emit(entry, Some(&goal));
                Pairing::ForAll(goal)
            }
            Pairing::GoalFirst(Some(GoalLine(goal, line))) => {
                let goal = if entry.role > Role::None { goal } else { Err(misplaced(line)) };
                self.emit(entry, Some(&GoalLine(goal, line)));
                Pairing::GoalFirst(None)
            }
            pairing => {
                self.held.push_back(entry);
                pairing
            }
        };
        match self.pairing {
            Pairing::Undecided if self.entries < MAX_HELD_BOARDS => {}
            Pairing::Undecided | Pairing::StartFirst => self.release(1),
            _ => self.release(0),
        }
    }

    fn is_in_force(&self, pairing: &Pairing, GoalLine(goal, _): &GoalLine) -> bool {
        let in_force = match pairing {
            Pairing::Undecided => &self.default_goal,
            Pairing::ForAll(GoalLine(Ok(goal), _)) => goal,
            _ => return false,
        };
        goal.as_ref().is_ok_and(|goal| goal.agrees_with(in_force))
    }

    /// Emits all but the last `keep` held boards without a goal, as errors if they needed one.
    fn release(&mut self, keep: usize) {
        while self.held.len() > keep
            && let Some(mut entry) = self.held.pop_front()
        {
            let error = match &self.pairing {
                Pairing::Ambiguous(error) => Some(error.clone()),
                Pairing::StartFirst | Pairing::GoalFirst(_) if entry.is_labelled() => Some(
                    ErrorCode::BadGoal.error("the boards come in pairs, but this one has no goal"),
                ),
                _ => None,
            };
            self.has_emitted_labelled |= entry.may_be_start();
            entry.item.content =
                entry.item.content.and_then(|content| error.map_or(Ok(content), Err));
            self.emit(entry, None);
        }
    }

    fn emit(&mut self, RoleItem { mut item, .. }: RoleItem, goal: Option<&GoalLine>) {
        match goal {
            Some(GoalLine(Ok(goal), _)) => item.goal = Some(goal.clone()),
            Some(GoalLine(Err(error), line)) => {
                item.content =
                    item.content.and(Err(error.clone().about(&format!("the goal on line {line}"))));
            }
            None => {}
        }
        self.items += 1;
        self.ready.push_back(item);
    }

    fn refuse_goal(&mut self, line: u64) {
        self.emit(RoleItem::error(line, misplaced(line)), None);
    }
}

fn misplaced(line: u64) -> InputError {
    let message = format!(
        "the goal on line {line} has no board of its own; put it above all the boards, or beside one that is labelled as a start"
    );
    ErrorCode::BadGoal.error(message)
}
