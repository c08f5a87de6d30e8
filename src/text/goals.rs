//! Stage 5: each board gets the goal that the text has for it.
//!
//! A goal belongs to the labelled board beside it, on the side that the first pair settles. One at
//! the top that is not the first of several pairs is for all the boards. Any other goal is an
//! error, and so is every board that it may have been meant for.

use std::collections::{BTreeSet, VecDeque};

use super::{
    Content, ErrorCode, InputError, Item,
    label::{Label, Role},
    layout::whole,
};
use crate::puzzle::{Goal, Shape};

/// The first boards are held back, where that delays nothing, in case a goal comes after them all.
const FIRST_BOARDS: u64 = 256;

/// A board, or whatever else stands in a board's place.
pub(super) struct Entry {
    pub item: Item,
    pub role: Role,
    pub spans_lines: bool,
    /// It is a line of words, and likelier a heading than a mistyped board.
    pub is_words: bool,
}

/// A goal, or why it could not be read, and its line.
#[derive(Clone)]
struct Stated(Result<Goal, InputError>, u64);

#[derive(Default)]
enum Plan {
    #[default]
    Undecided,
    StartFirst,
    /// With the goal that waits for its board.
    GoalFirst(Option<Stated>),
    /// A goal at the top, and whether one labelled board has had it.
    Top(Stated, bool),
    ForAll(Stated),
    /// Nobody can tell which goal the boards have.
    Lost(InputError),
}

#[derive(Default)]
pub(super) struct Goals {
    /// Whether boards with no labels are a start, its goal, a start, and so on.
    pub in_pairs: bool,
    /// The goal of boards for which the text has none.
    pub usual: Goal,
    plan: Plan,
    /// Boards whose goal may yet come.
    held: VecDeque<Entry>,
    /// The shape and the form of each of the first three entries that is a plain board.
    firsts: Vec<Option<(Shape, bool)>>,
    entries: u64,
    is_after_error: bool,
    /// How many items there have been.
    pub items: u64,
    pub ready: VecDeque<Item>,
}

impl Entry {
    pub fn new(line: u64, label: Label, content: Result<Content, InputError>) -> Entry {
        let item = Item { line, serial: label.serial, content, goal: None, moves: None };
        Entry { item, role: label.role, spans_lines: false, is_words: false }
    }

    /// A partial goal is in the item's `goal`, and is an error in a board's place.
    pub fn of_cells(line: u64, label: Label, cells: Result<Goal, InputError>) -> Entry {
        let partial = cells.as_ref().ok().filter(|it| matches!(it, Goal::Partial(_))).cloned();
        let mut entry = Entry::new(line, label, cells.and_then(whole).map(Content::Board));
        entry.item.goal = partial;
        entry
    }

    /// The name is in the item's `goal`.
    pub fn named_goal(line: u64, goal: Result<Goal, InputError>) -> Entry {
        let error = goal.clone().err().unwrap_or_else(|| misplaced(line));
        let mut entry =
            Entry::new(line, Label { role: Role::Goal, ..Label::default() }, Err(error));
        entry.item.goal = goal.ok();
        entry
    }

    fn is_labelled(&self) -> bool {
        matches!(self.role, Role::Named | Role::Start)
    }

    fn into_goal(self) -> Stated {
        let goal = match (self.item.goal, self.item.content) {
            _ if self.role == Role::Unclear => Err(ErrorCode::Ambiguous
                .error("its label may or may not name it as a goal; make that just \"goal\"")),
            (Some(named), _) => Ok(named),
            (_, Ok(Content::Board(grid))) => Ok(Goal::Board(grid)),
            (_, Ok(_)) => Err(ErrorCode::BadGoal.error("it is not a board")),
            (_, Err(error)) => Err(error),
        };
        Stated(goal, self.item.line)
    }
}

impl Goals {
    pub fn push(&mut self, mut entry: Entry) {
        if self.firsts.len() < 3 {
            let is_plain = entry.role <= Role::Titled;
            self.firsts.push(match &entry.item.content {
                Ok(Content::Board(grid)) if is_plain => Some((grid.shape(), entry.spans_lines)),
                _ => None,
            });
        }
        let (line, code) =
            (entry.item.line, entry.item.content.as_ref().err().map(InputError::code));
        let last = self.held.back();
        if self.in_pairs {
            if let Plan::Undecided = self.plan {
                self.plan = Plan::StartFirst;
            }
            let (wants_goal, is_request) = (
                last.is_some_and(Entry::is_labelled),
                matches!(entry.item.content, Ok(Content::Request(_))),
            );
            entry.role = match entry.role {
                role @ (Role::Start | Role::Goal) => role,
                _ if is_request || entry.is_words && !wants_goal => Role::None,
                _ if wants_goal => Role::Goal,
                _ => Role::Start,
            };
        }
        let is_goal = match (entry.role, &self.plan) {
            (Role::Goal | Role::Unclear, _) => true,
            (Role::MaybeGoal, Plan::Undecided | Plan::StartFirst) => {
                last.is_some_and(Entry::is_labelled)
            }
            (Role::MaybeGoal, Plan::GoalFirst(None) | Plan::Top(_, true)) => true,
            _ => false,
        };
        if is_goal {
            self.push_goal(entry.into_goal())
        } else {
            self.push_board(entry)
        }
        self.entries += 1;
        // The errors may be pieces of one board, and then the pairs would have slipped by one.
        if std::mem::replace(&mut self.is_after_error, code.is_some())
            && self.in_pairs
            && code == Some(ErrorCode::Unclosed)
        {
            let message =
                format!("the pairs cannot be told apart after the broken board on line {line}");
            self.plan = Plan::Lost(ErrorCode::Ambiguous.error(message));
        }
    }

    /// Passes on all but a board that is labelled as a start.
    pub fn pause(&mut self) {
        let is_waiting = self.held.back().is_some_and(|last| last.role == Role::Start);
        self.release(is_waiting.into());
    }

    /// Passes on all but a last board that the next entry could be the goal of.
    pub fn hurry(&mut self) {
        let is_waiting = self.held.back().is_some_and(|last| last.role > Role::None);
        self.release(is_waiting.into());
    }

    pub fn finish(&mut self) {
        self.release(0);
        if let Plan::Top(Stated(_, line), false) | Plan::GoalFirst(Some(Stated(_, line))) =
            self.plan
        {
            self.refuse_goal(line);
        }
    }

    /// The first lines of the items that have yet to be taken.
    pub fn pending_lines(&self) -> BTreeSet<u64> {
        let held = self.held.iter().map(|entry| &entry.item);
        self.ready.iter().chain(held).map(|item| item.line).collect()
    }

    /// Whether all the input was two boards that may have been meant as a start and its goal.
    pub fn looks_like_a_pair(&self) -> bool {
        !self.in_pairs && matches!(self.firsts[..], [Some(first), Some(second)] if first == second)
    }

    fn push_goal(&mut self, goal: Stated) {
        let (line, is_paired) =
            (goal.1, self.held.back().is_some_and(|last| last.role > Role::None));
        self.plan = match std::mem::take(&mut self.plan) {
            Plan::Undecided if self.entries == 0 => Plan::Top(goal, false),
            plan @ (Plan::Undecided | Plan::StartFirst) if is_paired => {
                self.plan = plan;
                self.release(1);
                self.held.pop_back().into_iter().for_each(|start| self.emit(start, Some(&goal)));
                Plan::StartFirst
            }
            Plan::Top(_, true) | Plan::GoalFirst(None) => Plan::GoalFirst(Some(goal)),
            Plan::GoalFirst(Some(Stated(_, unused))) => {
                self.refuse_goal(unused);
                Plan::GoalFirst(Some(goal))
            }
            // A goal that changes nothing puts no board in doubt.
            plan if self.is_in_force(&plan, &goal) => {
                self.release(0);
                self.refuse_goal(line);
                plan
            }
            plan => {
                if self.held.is_empty() {
                    self.refuse_goal(line);
                }
                self.plan = Plan::Lost(misplaced(line));
                self.release(0);
                if let Plan::StartFirst = plan { plan } else { std::mem::take(&mut self.plan) }
            }
        };
    }

    fn push_board(&mut self, entry: Entry) {
        let follows_end = self.held.back().is_some_and(|last| last.role == Role::MaybeGoal);
        if let (Plan::Undecided, true) = (&self.plan, follows_end && entry.is_labelled()) {
            self.release(1);
            self.plan = Plan::GoalFirst(self.held.pop_back().map(Entry::into_goal));
        }
        self.plan = match std::mem::take(&mut self.plan) {
            Plan::Top(goal, has_served) => {
                let may_be_partner = !has_served && entry.role > Role::None;
                self.emit(entry, Some(&goal));
                if may_be_partner { Plan::Top(goal, true) } else { Plan::ForAll(goal) }
            }
            Plan::ForAll(goal) => {
                self.emit(entry, Some(&goal));
                Plan::ForAll(goal)
            }
            Plan::GoalFirst(Some(Stated(goal, line))) => {
                let goal = if entry.role > Role::None { goal } else { Err(misplaced(line)) };
                self.emit(entry, Some(&Stated(goal, line)));
                Plan::GoalFirst(None)
            }
            plan => {
                self.held.push_back(entry);
                plan
            }
        };
        match self.plan {
            Plan::Undecided if self.entries < FIRST_BOARDS => {}
            Plan::Undecided | Plan::StartFirst => self.release(1),
            _ => self.release(0),
        }
    }

    fn is_in_force(&self, plan: &Plan, Stated(goal, _): &Stated) -> bool {
        let in_force = match plan {
            Plan::Undecided => &self.usual,
            Plan::ForAll(Stated(Ok(goal), _)) => goal,
            _ => return false,
        };
        goal.as_ref().is_ok_and(|goal| goal.agrees_with(in_force))
    }

    /// Passes on all but the last `keep` held boards, with no goal.
    fn release(&mut self, keep: usize) {
        while self.held.len() > keep
            && let Some(mut entry) = self.held.pop_front()
        {
            let error = match &self.plan {
                Plan::Lost(error) => Some(error.clone()),
                Plan::StartFirst | Plan::GoalFirst(_) if entry.is_labelled() => Some(
                    ErrorCode::BadGoal.error("the boards come in pairs, but this one has no goal"),
                ),
                _ => None,
            };
            entry.item.content =
                entry.item.content.and_then(|content| error.map_or(Ok(content), Err));
            self.emit(entry, None);
        }
    }

    fn emit(&mut self, Entry { mut item, .. }: Entry, goal: Option<&Stated>) {
        match goal {
            Some(Stated(Ok(goal), _)) => item.goal = Some(goal.clone()),
            Some(Stated(Err(error), line)) => {
                item.content =
                    item.content.and(Err(error.clone().about(&format!("the goal on line {line}"))));
            }
            None => {}
        }
        self.items += 1;
        self.ready.push_back(item);
    }

    fn refuse_goal(&mut self, line: u64) {
        self.emit(Entry::new(line, Label::default(), Err(misplaced(line))), None);
    }
}

fn misplaced(line: u64) -> InputError {
    let message = format!(
        "the goal on line {line} has no board of its own; put it above all the boards, or beside one that is labelled as a start"
    );
    ErrorCode::BadGoal.error(message)
}
