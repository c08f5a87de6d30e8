//! A static that is computed on first use, and that no thread ever waits for.

use std::ops::Deref;

use once_cell::race::OnceBox;

/// Like `LazyLock`, except that racing threads each compute the value, and one result is kept.
///
/// A child that is forked while a `LazyLock` is being set would wait for ever, since the thread that
/// is setting it does not exist in the child.
pub(crate) struct Lazy<T> {
    value: OnceBox<T>,
    compute: fn() -> T,
}

impl<T> Lazy<T> {
    pub const fn new(compute: fn() -> T) -> Lazy<T> {
        Lazy { value: OnceBox::new(), compute }
    }
}

impl<T> Deref for Lazy<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value.get_or_init(|| Box::new((self.compute)()))
    }
}

#[cfg(test)]
mod tests {
    use std::{sync::Barrier, thread};

    use super::*;

    #[test]
    fn a_thread_that_stops_in_the_computation_holds_up_no_other() {
        static BEGUN: Barrier = Barrier::new(2);
        static VALUE: Lazy<u8> = Lazy::new(|| {
            while thread::current().name() == Some("stuck") {
                BEGUN.wait();
                thread::park();
            }
            7
        });
        thread::Builder::new().name("stuck".into()).spawn(|| *VALUE).unwrap();
        BEGUN.wait();
        assert_eq!(*VALUE, 7);
    }
}
