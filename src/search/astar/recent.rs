//! A cache of the heuristic's states for boards that have just been pushed on OPEN.
//!
//! OPEN keeps only a memo, and restoring a state from it is a quarter of an expansion's work. The
//! deepest boards go first, so most are expanded soon after they are generated, while still cached.

use super::states::Key;

const SLOTS: usize = 1024;

/// A direct-mapped cache from packed boards to heuristic states, off until [`StateCache::enable`].
pub(super) struct StateCache<State>(Vec<(u64, State)>);

impl<State: Copy> StateCache<State> {
    pub fn new() -> StateCache<State> {
        StateCache(Vec::new())
    }

    pub fn enable(&mut self, filler: State) {
        // No board packs to 0, so 0 marks an empty slot.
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
