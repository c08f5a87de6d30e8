//! Scrambles made on all threads, and handed over in order.
//!
//! Boards are drawn ahead of time, each avoiding the boards that had been handed over when its draw
//! started. A board that repeats one handed over since then is drawn again, so the sequence is the
//! one that a single thread would have made.

use std::{collections::VecDeque, ops::Range, sync::Arc, task::Poll, time::Duration};

use super::{Error, Options, Progress, Scramble, Scrambles, Session, Ticket};
use crate::{
    puzzle::{Board, Puzzle},
    solver::{
        Job,
        scramble::{ScrambleRun, batch_puzzle, draw},
    },
};

/// This number divided by a board's cells is how many draws are in flight for each thread: 64 up to
/// 4x4, and never under 2. A slow draw then leaves no other thread idle. Where boards need no
/// search, each draw also makes that many boards.
const AHEAD: usize = 1024;

/// The boards of [`Solver::scramble_stream`](crate::Solver::scramble_stream). An error is the last
/// item. Dropping the stream cancels the boards that are still being made.
pub struct ScrambleStream {
    session: Session,
    run: Arc<ScrambleRun>,
    options: Options,
    /// The draws in flight, in order, each with its slots.
    drawn: VecDeque<(Range<usize>, Ticket<Vec<Scramble>>)>,
    /// The first slot that has not been drawn.
    next_slot: usize,
    /// How many boards are wanted beyond those that have been given or are in flight.
    lacking: usize,
    ready: std::vec::IntoIter<Scramble>,
}

impl ScrambleStream {
    pub(super) fn new(
        session: Session,
        wanted: Scrambles,
        options: Options,
    ) -> Result<Self, Error> {
        let run = Arc::new(ScrambleRun::new(wanted, &options, &session.state.resources.budget)?);
        let (drawn, ready, lacking) = (VecDeque::new(), Vec::new().into_iter(), run.wanted.count);
        Ok(ScrambleStream { session, run, options, drawn, next_slot: 0, lacking, ready })
    }

    /// The next item, or `None` at the end, if either comes within `patience`.
    pub fn next_within(&mut self, patience: Duration) -> Poll<Option<Result<Scramble, Error>>> {
        while self.ready.len() == 0 {
            self.draw_ahead();
            let Some((slots, ticket)) = self.drawn.pop_front_if(|(_, it)| it.wait_for(patience))
            else {
                return if self.drawn.is_empty() { Poll::Ready(None) } else { Poll::Pending };
            };
            match ticket.wait() {
                _ if self.run.passes_over(slots.start) => self.lacking += 1,
                Ok(made) if self.run.add(&made[0]) => self.ready = made.into_iter(),
                Ok(_) => {
                    // The repeated draw must not queue behind all the draws that were started
                    // ahead.
                    let again = self.draw(slots.clone(), None);
                    again.start_now();
                    self.drawn.push_front((slots, again));
                }
                Err(error) => match self.run.pass_over(error) {
                    Ok(()) => self.lacking += 1,
                    Err(error) => {
                        (self.lacking, self.drawn) = (0, VecDeque::new());
                        self.session.cancel_all();
                        return Poll::Ready(Some(Err(error)));
                    }
                },
            }
        }
        Poll::Ready(self.ready.next().map(Ok))
    }

    /// How far the search for the next board has got.
    pub fn progress(&self) -> Progress {
        self.drawn.front().map(|(_, ticket)| ticket.progress()).unwrap_or_default()
    }

    fn draw_ahead(&mut self) {
        let wanted = &self.run.wanted;
        let threads = self.session.state.resources.hardware.cpu.threads.max(1);
        let ahead = (AHEAD / wanted.goal.shape().cells().max(16)).max(2);
        let part = if wanted.needs_search() { 1 } else { ahead };
        while self.drawn.len() < ahead * threads && self.lacking > 0 {
            let first = self.run.next_slot(self.next_slot);
            let slots = first..first + part.min(self.lacking);
            (self.next_slot, self.lacking) = (slots.end, self.lacking - slots.len());
            let batched = batch_puzzle(wanted, first, &self.options);
            self.drawn.push_back((slots.clone(), self.draw(slots, batched)));
        }
    }

    fn draw(&self, slots: Range<usize>, batched: Option<Puzzle<Board>>) -> Ticket<Vec<Scramble>> {
        let run = self.run.clone();
        self.session.queue(self.options, 0, batched, move |job: Job| async move {
            let mut made = Vec::with_capacity(slots.len());
            for slot in slots {
                made.push(draw(&job, &run, slot).await?);
            }
            Ok(made)
        })
    }
}

impl Iterator for ScrambleStream {
    type Item = Result<Scramble, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.next_within(Duration::MAX) {
            Poll::Ready(next) => next,
            Poll::Pending => unreachable!("the wait has no limit"),
        }
    }
}
