//! An input of just two boards, which may be a start and its goal with no label that says so.

use super::{GoalMatcher, Pairing, RoleItem};
use crate::{
    puzzle::{Goal, Grid, Shape},
    remedy::Remedy,
    text::{ErrorCode, label::Role},
};

/// What is known of whether the input is two boards.
#[derive(Default)]
pub(in crate::text) struct PairDoubt {
    pub is_on: bool,
    /// Whether the boards have been released, because the input stayed open after them.
    is_released: bool,
    /// For each of the first three entries that are not mere words, its shape if it is a board.
    shapes: Vec<Option<Shape>>,
}

impl PairDoubt {
    /// Notes the next `entry`. A line of words may be a board's label, in any language.
    pub(super) fn note(&mut self, entry: &RoleItem) {
        if self.is_on && self.shapes.len() < 3 && !entry.is_words {
            self.shapes.push(entry.grid().map(Grid::shape));
        }
    }
}

impl GoalMatcher {
    /// Whether the input so far is two boards of one shape, with no goal.
    pub fn has_two_boards(&self) -> bool {
        matches!(self.doubt.shapes[..], [Some(one), Some(other)] if one == other)
            && matches!(self.pairing, Pairing::Undecided)
    }

    /// Whether two boards are held that are too much like a start and its goal to be answered: two
    /// grids with an empty line between, or a board and a standard goal that is not in force.
    pub fn holds_possible_pair(&self) -> bool {
        let boards = || self.held.iter().filter(|entry| !entry.is_words);
        let is_other_goal = |grid: &Grid| {
            let in_force = self.default_goal.grid(grid.shape());
            Goal::name_of(grid).is_some() && in_force.as_ref() != Ok(grid)
        };
        let has_gap = self.held.iter().skip(1).any(|entry| entry.follows_gap);
        (self.has_two_boards() && !self.doubt.is_released && boards().count() == 2)
            && !boards().all(|it| it.role == Role::Start || it.item.serial.is_some())
            && (has_gap && boards().all(|it| it.spans_lines)
                || boards().filter_map(RoleItem::grid).any(is_other_goal))
    }

    /// Answers the boards of a possible pair after all.
    pub fn release_pair(&mut self) {
        self.doubt.is_released = true;
        self.pause();
    }

    /// Replaces a possible pair with one error.
    pub(super) fn refuse_possible_pair(&mut self) {
        if self.holds_possible_pair() {
            let error = ErrorCode::Ambiguous.error("these two boards may be a start and its goal");
            self.held.truncate(1);
            self.held[0].item.content = Err(error.with(Remedy::Pairs));
            self.doubt = PairDoubt::default();
        }
    }
}
