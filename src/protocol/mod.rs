//! Questions and results in the form that other programs see. `docs/protocol.md` is the reference.
//!
//! A line becomes a [`Request`], and a session turns that into an [`Answer`]: the typed result with
//! its moves written out, as the flat object that JSON carries.

mod answer;
mod comparison;
mod fields;
mod message;
mod pending;
mod record;
mod request;
mod respond;
mod review;
mod unused;
mod value;
#[cfg(feature = "cli")]
mod window;

pub use answer::{Answer, Status, WrittenDetour, WrittenStage};
pub use comparison::Comparison;
pub use fields::MAX_COUNT;
pub use message::Message;
pub use pending::Pending;
#[cfg(feature = "cli")]
pub(crate) use request::{LISTED_BYTES, scramble_bytes};
pub use request::{Request, Tag, Task};
#[cfg(feature = "cli")]
pub(crate) use window::{REQUEST_BYTES, Window};
