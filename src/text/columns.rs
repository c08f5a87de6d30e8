//! What the name of a table's column, or of a JSON record's key, says that it holds.

use super::{
    ErrorCode, InputError,
    label::{Role, words},
};
use crate::{named::named_enum, remedy::Remedy};

named_enum! {
    /// What a column holds. Each role has the name of the request's field that it fills.
    #[non_exhaustive]
    pub enum ColumnRole {
        /// The board to start from
        Board = "board",
        /// The board's goal
        Goal = "goal",
        /// Moves that scramble the goal
        Scramble = "scramble",
        /// The moves to check
        Moves = "moves",
        /// A value for the answer to echo
        Id = "id",
    }
}

/// Names that give a column its role only if no other column has that role.
const SECOND_CHOICES: [(ColumnRole, &[&str]); 2] = [
    (ColumnRole::Board, &["tiles", "cells", "grid"]),
    (ColumnRole::Id, &["no", "nr", "number", "index"]),
];

impl ColumnRole {
    /// The role of a column called `name`, such as `goal`, `Start State` or `final_board`.
    pub(crate) fn of(name: &str) -> Option<ColumnRole> {
        // The start of a labelled board, such as `start = [1 2` or `start: 1`, is no name.
        (!name.trim_end_matches(':').contains([':', '=', '[', '{'])).then_some(())?;
        match plain_name(name).as_str() {
            "board" | "puzzle" | "state" | "board_state" | "puzzle_state" => Some(Self::Board),
            "scramble" => Some(Self::Scramble),
            "moves" | "solution" | "attempt" => Some(Self::Moves),
            "id" => Some(Self::Id),
            plain => match Role::of_heading(name)? {
                Role::Start => Some(Self::Board),
                Role::Goal => Some(Self::Goal),
                Role::MaybeGoal if plain.starts_with("end") || plain.starts_with("final") => {
                    Some(Self::Goal)
                }
                _ => None,
            },
        }
    }

    /// Whether a column with this role gives the board, as its tiles or as a scramble.
    pub(super) fn gives_board(self) -> bool {
        matches!(self, ColumnRole::Board | ColumnRole::Scramble)
    }
}

/// A column's `name` as a request's field is written: `At most` gives `at_most`.
pub(crate) fn plain_name(name: &str) -> String {
    Vec::from_iter(words(name).split_whitespace()).join("_")
}

/// The columns that the user has chosen by name. Every other role goes by the usual names.
#[derive(Clone, Debug, Default)]
pub struct Columns(Vec<(ColumnRole, String)>);

impl Columns {
    /// Reads `role` from the column called `name`, or from no column if `name` is empty.
    pub fn choose(&mut self, role: ColumnRole, name: &str) {
        self.0.retain(|&(chosen, _)| chosen != role);
        self.0.push((role, name.trim().to_lowercase()));
    }

    /// Whether the user has said which column, if any, has `role`.
    pub(crate) fn settles(&self, role: ColumnRole) -> bool {
        self.0.iter().any(|(chosen, name)| {
            *chosen == role || chosen.gives_board() && role.gives_board() && !name.is_empty()
        })
    }

    /// The names of the chosen columns.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(_, name)| name.as_str()).filter(|name| !name.is_empty())
    }

    /// Whether some columns are chosen, and `names` has them all.
    pub(super) fn are_among(&self, names: &[String]) -> bool {
        self.names().next().is_some()
            && self.names().all(|chosen| names.iter().any(|name| is_named(name, chosen)))
    }

    /// The role of the column called `name`, whatever the other columns are.
    pub(super) fn role_of(&self, name: &str) -> Option<ColumnRole> {
        let chosen = self.0.iter().find(|(_, chosen)| !chosen.is_empty() && is_named(name, chosen));
        let usual = || ColumnRole::of(name).filter(|&role| !self.settles(role));
        chosen.map(|&(role, _)| role).or_else(usual)
    }

    /// The role of each of the columns called `names`. Each of the `needed` roles must have a column,
    /// but a scramble will do for a board. Moves get no role unless they are needed, or the column
    /// `op` may ask for them.
    pub(crate) fn assign(
        &self,
        names: &[impl AsRef<str>],
        needed: &[ColumnRole],
    ) -> Result<Vec<Option<ColumnRole>>, InputError> {
        let names = || names.iter().map(AsRef::as_ref);
        let mistake = |code: ErrorCode, role: ColumnRole, problem: String| {
            let listed = Vec::from_iter(names().map(|name| format!("\"{name}\""))).join(", ");
            let message = format!("{problem}; the columns are {listed}");
            Err(code.error(message).with(Remedy::Column(role.name())))
        };
        let is_missing = |chosen: &str| !names().any(|name| is_named(name, chosen));
        if let Some((role, name)) = self.0.iter().find(|it| !it.1.is_empty() && is_missing(&it.1)) {
            let problem = format!("no column is called \"{name}\"");
            return mistake(ErrorCode::BadRequest, *role, problem);
        }
        let uses_moves =
            needed.contains(&ColumnRole::Moves) || names().any(|name| is_named(name, "op"));
        let is_used = |&role: &ColumnRole| uses_moves || role != ColumnRole::Moves;
        let mut roles = Vec::from_iter(names().map(|name| self.role_of(name).filter(is_used)));
        for role in ColumnRole::ALL {
            let count = roles.iter().filter(|&&it| it == Some(role)).count();
            let has_scramble = role.gives_board() && roles.contains(&Some(ColumnRole::Scramble));
            if count > 1 {
                let problem = format!("{count} columns could hold the {}", role.name());
                return mistake(ErrorCode::Ambiguous, role, problem);
            } else if count == 1 || has_scramble {
                continue;
            }
            let is_second_choice = |(name, taken): &(&str, &mut Option<ColumnRole>)| {
                let mut lists = SECOND_CHOICES.iter().filter(|it| it.0 == role && taken.is_none());
                lists.any(|(_, list)| list.contains(&plain_name(name).as_str()))
            };
            match names().zip(&mut roles).find(is_second_choice) {
                Some((_, taken)) if !self.settles(role) => *taken = Some(role),
                _ if needed.contains(&role) => {
                    let problem = format!("no column is known to hold the {}", role.name());
                    return mistake(ErrorCode::BadRequest, role, problem);
                }
                _ => {}
            }
        }
        Ok(roles)
    }
}

fn is_named(name: &str, lower_case: &str) -> bool {
    name.trim().chars().flat_map(char::to_lowercase).eq(lower_case.chars())
}
