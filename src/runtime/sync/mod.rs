//! Locks, and statics that are computed on first use.
//!
//! The locks are `parking_lot`'s. A process that forks needs the feature `std-locks`, which gives the
//! standard library's under the same names. `parking_lot` queues sleeping threads in one table for
//! the whole process, and a forked child inherits the entries of threads that it does not have.

mod lazy;
#[cfg(not(feature = "std-locks"))]
mod spinning;
#[cfg(feature = "std-locks")]
mod standard;

pub(crate) use lazy::Lazy;
#[cfg(not(feature = "std-locks"))]
pub(crate) use parking_lot::{Condvar, MutexGuard, RwLock};
#[cfg(not(feature = "std-locks"))]
pub(crate) use spinning::Mutex;
#[cfg(feature = "std-locks")]
pub(crate) use standard::{Condvar, Mutex, MutexGuard, RwLock};
