//! The messages that one client has in flight, in order, and within a bound on their memory.

use std::collections::VecDeque;

use super::{Message, Request, Task};

/// The bytes that a small request and its answer take while they are in flight.
pub(crate) const REQUEST_BYTES: usize = 2 << 10;

pub(crate) struct Window<T> {
    /// The items, oldest first, each with the bytes that it takes.
    items: VecDeque<(T, usize)>,
    bytes: usize,
}

impl Message {
    /// The most bytes that the message and its answer take, apart from the search.
    pub(crate) fn memory_bytes(&self) -> usize {
        let (tag, more) = match self {
            Message::Request(request) => (&request.tag, request.result_bytes()),
            Message::Mistake(tag, error) => (tag, error.to_string().len()),
            Message::Status(tag) | Message::Watch(tag) | Message::Stop(tag) => (tag, 0),
        };
        more.saturating_add(REQUEST_BYTES + tag.id.as_ref().map_or(0, |id| id.get().len()))
    }

    /// How many moves the message asks to have reviewed.
    pub(crate) fn moves_to_check(&self) -> usize {
        match self {
            Message::Request(Request { task: Task::Check(_, moves), .. }) => moves.len(),
            _ => 0,
        }
    }
}

impl<T> Window<T> {
    pub fn new() -> Window<T> {
        Window { items: VecDeque::new(), bytes: 0 }
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether another item may be added: there are fewer than `least`, or they take less than
    /// `bytes`.
    pub fn has_room(&self, least: usize, bytes: usize) -> bool {
        self.items.len() < least || self.bytes < bytes
    }

    /// The oldest item.
    pub fn front(&self) -> Option<&T> {
        self.items.front().map(|(item, _)| item)
    }

    pub fn push(&mut self, item: T, bytes: usize) {
        self.items.push_back((item, bytes));
        self.bytes += bytes;
    }

    /// Removes the oldest item, if `is_done` is true of it.
    pub fn pop_if(&mut self, is_done: impl FnOnce(&T) -> bool) -> Option<T> {
        let (item, bytes) = self.items.pop_front_if(|(item, _)| is_done(item))?;
        self.bytes -= bytes;
        Some(item)
    }

    pub fn shrink_to_fit(&mut self) {
        self.items.shrink_to_fit();
    }
}
