//! `parking_lot`'s mutex, which spins a little longer before it gives up the processor.
//!
//! `parking_lot` yields after a few tries, sooner than most of our locks are released. With a
//! thread on every core, those yields make a batch of easy boards a quarter slower.

use parking_lot::MutexGuard;

/// How often a busy lock is tried before the thread sleeps: as often as the standard library's mutex.
const SPINS: usize = 100;

#[derive(Default)]
pub(crate) struct Mutex<T>(parking_lot::Mutex<T>);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Mutex<T> {
        Mutex(value.into())
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.try_lock().unwrap_or_else(|| self.lock_contended())
    }

    #[cold]
    fn lock_contended(&self) -> MutexGuard<'_, T> {
        let spin = |_| {
            std::hint::spin_loop();
            self.0.try_lock()
        };
        (0..SPINS).find_map(spin).unwrap_or_else(|| self.0.lock())
    }
}

impl<T> From<T> for Mutex<T> {
    fn from(value: T) -> Mutex<T> {
        Mutex::new(value)
    }
}
