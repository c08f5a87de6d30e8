//! Memory for a long result, which stays charged until its client has read it.
//!
//! A client reads its results in order. So they get their memory in that order too, or a later one
//! could sit unread in the memory that an earlier one is waiting for. A wait behind the client's own
//! earlier questions is off the clock, as a wait for a thread is.

use std::{collections::BTreeMap, sync::Arc};

use crate::runtime::{
    Budget, Lease, Purpose, Reason, Refusal, TaskClaim, TaskContext, sync::Mutex,
};

/// A session's unfinished questions that have long results. The key rises in the order of asking, and
/// the value says whether that question's result has its memory.
pub(crate) type ResultQueue = Mutex<BTreeMap<u64, bool>>;

/// The memory of one question's result. The default is for a small result, which needs none.
#[derive(Default)]
pub(crate) struct ResultRoom {
    bytes: usize,
    place: Option<PlaceInLine>,
    /// The result's lease, which is taken once the question has its tables.
    pub lease: Mutex<Option<Lease>>,
}

struct PlaceInLine {
    line: Arc<ResultQueue>,
    number: u64,
    budget: Arc<Budget>,
    _claim: TaskClaim,
}

impl Drop for PlaceInLine {
    fn drop(&mut self) {
        self.line.lock().remove(&self.number);
        self.budget.changed.notify();
    }
}

impl ResultRoom {
    /// The next place in a session's `line`, for a task whose result takes up to `bytes`.
    pub fn join(
        line: &Arc<ResultQueue>,
        bytes: usize,
        budget: &Arc<Budget>,
        context: &TaskContext,
    ) -> ResultRoom {
        if bytes == 0 {
            return ResultRoom::default();
        }
        let mut places = line.lock();
        let number = places.last_key_value().map_or(0, |(last, _)| last + 1);
        places.insert(number, false);
        let _claim = Budget::claim(context, Purpose::Client, bytes);
        let place = PlaceInLine { line: line.clone(), number, budget: budget.clone(), _claim };
        ResultRoom { bytes, place: Some(place), lease: None.into() }
    }

    /// Waits until the earlier results have their memory.
    pub(super) async fn wait_in_line(
        &self,
        budget: &Budget,
        context: &TaskContext,
    ) -> Result<(), Reason> {
        loop {
            let seen = budget.changed.changes();
            if !self.is_behind(|has_memory| !has_memory) {
                return Ok(());
            }
            context.off_the_clock(budget.next_change(context, seen)).await?;
        }
    }

    /// Waits for the result's lease, unless it needs none or has it.
    pub(super) async fn take(
        &self,
        budget: &Arc<Budget>,
        context: &TaskContext,
    ) -> Result<(), Reason> {
        if let Some(place) = &self.place
            && self.lease.lock().is_none()
        {
            let lease = self.lease_in_order(budget, context, self.bytes).await?;
            *self.lease.lock() = Some(lease);
            place.line.lock().insert(place.number, true);
            budget.changed.notify();
        }
        Ok(())
    }

    /// Raises the memory that is held for the result to at least `bytes`.
    pub(super) fn grow_to(&self, budget: &Arc<Budget>, bytes: usize) -> Result<(), Refusal> {
        self.lease.lock().get_or_insert_with(|| budget.empty(Purpose::Client)).grow_to(bytes)
    }

    /// Waits for a lease that the question cannot begin without. Its clock runs only once the
    /// earlier questions in its line have finished.
    pub(super) async fn lease_in_order(
        &self,
        budget: &Arc<Budget>,
        context: &TaskContext,
        bytes: usize,
    ) -> Result<Lease, Reason> {
        let while_behind = || match self.is_behind(|_| true) {
            true => budget.lease_in_turn(context, Purpose::Client, bytes).map(Some),
            false => Ok(None),
        };
        match context.off_the_clock(budget.wait_for(context, while_behind)).await? {
            Some(lease) => Ok(lease),
            None => budget.wait_for_lease(context, Purpose::Client, bytes).await,
        }
    }

    /// Whether an unfinished earlier question passes `counts`, which is told if it has its memory.
    fn is_behind(&self, counts: impl Fn(bool) -> bool) -> bool {
        self.place.as_ref().is_some_and(|place| {
            place.line.lock().range(..place.number).any(|(_, &has_memory)| counts(has_memory))
        })
    }
}
