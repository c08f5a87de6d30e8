//! Questions and results as they cross to another program. `docs/protocol.md` is the reference.
//!
//! A line becomes a [`Request`], which a session turns into a [`Reply`]: the typed result with its
//! moves written out. An [`Answer`] is that as the flat object that JSON carries, and is made last.

mod answer;
mod fields;
mod flatten;
mod message;
mod pending;
mod reply;
mod request;
mod respond;
#[cfg(feature = "cli")]
mod window;

pub use answer::{Answer, Status};
pub use fields::MAX_COUNT;
pub use message::Message;
pub use pending::Pending;
pub use reply::{Commentary, Outcome, Reply, ScrambleList, Work, WrittenDetour};
#[cfg(feature = "cli")]
pub(crate) use request::{LISTED_BYTES, scramble_bytes};
pub use request::{Request, Tag, Task};
#[cfg(feature = "cli")]
pub(crate) use window::Window;
