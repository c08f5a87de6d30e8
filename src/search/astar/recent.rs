//! The heuristic's states for boards that have just been pushed.
//!
//! OPEN keeps only a memo, and making a state of that is a quarter of an expansion's work. But the
//! deepest go first, so most boards are expanded soon after they were made.

use super::states::Key;

const SLOTS: usize = 1024;

/// A cache with one place for each board. It stays empty until it is [`Recent::enable`]d.
pub(super) struct Recent<State>(Vec<(u64, State)>);

impl<State: Copy> Recent<State> {
    pub fn new() -> Recent<State> {
        Recent(Vec::new())
    }

    pub fn enable(&mut self, filler: State) {
        // No board packs to 0.
        self.0.resize(SLOTS, (0, filler));
    }

    #[inline]
    pub fn keep(&mut self, board: u64, state: &State) {
        if let Some(slot) = self.0.get_mut(Key::new(board).home(SLOTS)) {
            *slot = (board, *state);
        }
    }

    #[inline]
    pub fn get(&self, board: u64) -> Option<State> {
        self.0.get(Key::new(board).home(SLOTS)).filter(|slot| slot.0 == board).map(|slot| slot.1)
    }
}
