//! From a reply to the fields of an answer, and back again for a client.

use super::{Answer, Commentary, Outcome, Reply, ScrambleList, Status, Tag, Work};
use crate::{
    api::Remedy,
    puzzle::{Goal, Puzzle},
};

impl Outcome {
    /// What kind of answer it makes.
    pub fn status(&self) -> Status {
        match self {
            Outcome::Solved { .. } | Outcome::Listed { .. } | Outcome::Hinted { .. } => {
                Status::Solved
            }
            Outcome::Found { .. } => Status::Found,
            Outcome::Reviewed { remaining: 0, .. }
            | Outcome::Replayed { is_finished: true, .. } => Status::Finished,
            Outcome::Reviewed { .. } | Outcome::Replayed { .. } => Status::Unfinished,
            Outcome::Scrambled(_) => Status::Scrambled,
            Outcome::Unsolvable => Status::Unsolvable,
            Outcome::Limit { .. } => Status::Limit,
            Outcome::Done => Status::Ok,
            Outcome::Failed { .. } => Status::Error,
        }
    }
}

impl From<Reply> for Answer {
    fn from(reply: Reply) -> Answer {
        let Reply { tag, puzzle, outcome, notation, metric, commentary, work, message, .. } =
            reply.advised(Remedy::to_string);
        let (board, goal) = puzzle.map(|puzzle| (puzzle.board(), puzzle.goal())).unzip();
        let (Tag { id, line }, status) = (tag, outcome.status());
        let mut answer = Answer {
            id,
            line,
            status,
            board,
            goal,
            notation,
            metric,
            message,
            ..Answer::default()
        };
        if let Some(Commentary { single_length, multi_length, detours }) = commentary.map(|it| *it)
        {
            (answer.single_length, answer.multi_length) = (Some(single_length), Some(multi_length));
            answer.detours = Some(detours);
        }
        answer.set_outcome(outcome);
        work.into_iter().for_each(|work| answer.set_work(work));
        answer
    }
}

impl Answer {
    /// The reply that this was made from, unless it lacks a field that its status needs.
    pub fn into_reply(mut self) -> Option<Reply> {
        let (outcome, work) = (self.take_outcome()?, self.take_work());
        let commentary = self.take_commentary();
        let on_grid = |(board, goal)| Puzzle::on_grid(board, &goal).ok();
        let Answer { id, line, board, goal, notation, metric, message, .. } = self;
        let (tag, puzzle) = (Tag { id, line }, board.zip(goal).and_then(on_grid));
        let reply = Reply::new(outcome);
        Some(Reply { tag, puzzle, notation, metric, commentary, work, message, ..reply })
    }

    fn take_commentary(&mut self) -> Option<Box<Commentary>> {
        let (single_length, multi_length) = self.single_length.zip(self.multi_length)?;
        Some(Box::new(Commentary { single_length, multi_length, detours: self.detours.take()? }))
    }

    fn set_outcome(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Solved { length, moves } => {
                (self.length, self.moves) = (Some(length), Some(moves))
            }
            Outcome::Found { length, moves, lower_bound, reason } => {
                (self.length, self.moves) = (Some(length), Some(moves));
                (self.lower_bound, self.reason) = (Some(lower_bound), Some(reason));
            }
            Outcome::Listed { length, moves, count, solutions } => {
                (self.length, self.moves) = (Some(length), Some(moves));
                (self.count, self.solutions) = (Some(count), Some(solutions));
            }
            Outcome::Hinted { length, best } => {
                (self.length, self.best) = (Some(length), Some(best))
            }
            Outcome::Reviewed { length, optimal, remaining, mistakes } => {
                (self.length, self.optimal) = (Some(length), Some(optimal));
                (self.excess, self.remaining) =
                    (Some(length + remaining - optimal), Some(remaining));
                let (numbers, better) = mistakes.into_iter().unzip();
                (self.mistakes, self.better) = (Some(numbers), Some(better));
            }
            Outcome::Replayed { length, is_finished, lower_bound, upper_bound, reason } => {
                self.reason = Some(reason);
                (self.length, self.remaining) = (Some(length), is_finished.then_some(0));
                if lower_bound == upper_bound {
                    self.optimal = Some(lower_bound);
                    self.excess = is_finished.then(|| length - lower_bound);
                } else {
                    (self.lower_bound, self.upper_bound) = (Some(lower_bound), Some(upper_bound));
                }
            }
            Outcome::Scrambled(list) => {
                let ScrambleList { goal, seed, boards, moves, length, lengths } = *list;
                (self.goal, self.seed, self.boards) =
                    (Some(Goal::Board(goal)), Some(seed), Some(boards));
                (self.scrambles, self.length, self.lengths) = (moves, length, lengths);
            }
            Outcome::Limit { reason, lower_bound, made } => {
                (self.reason, self.lower_bound) = (Some(reason), lower_bound);
                made.into_iter().for_each(|list| self.set_outcome(Outcome::Scrambled(list)));
            }
            Outcome::Failed { code } => self.code = Some(code),
            Outcome::Unsolvable | Outcome::Done => {}
        }
    }

    fn take_outcome(&mut self) -> Option<Outcome> {
        Some(match self.status {
            Status::Solved => match (self.length?, self.moves.take(), self.solutions.take()) {
                (length, None, _) => Outcome::Hinted { length, best: self.best.take()? },
                (length, Some(moves), None) => Outcome::Solved { length, moves },
                (length, Some(moves), Some(solutions)) => {
                    Outcome::Listed { length, moves, count: self.count?, solutions }
                }
            },
            Status::Found => Outcome::Found {
                length: self.length?,
                moves: self.moves.take()?,
                lower_bound: self.lower_bound?,
                reason: self.reason?,
            },
            Status::Finished | Status::Unfinished if self.mistakes.is_none() => Outcome::Replayed {
                length: self.length?,
                is_finished: self.status == Status::Finished,
                lower_bound: self.optimal.or(self.lower_bound)?,
                upper_bound: self.optimal.or(self.upper_bound)?,
                reason: self.reason?,
            },
            Status::Finished | Status::Unfinished => Outcome::Reviewed {
                length: self.length?,
                optimal: self.optimal?,
                remaining: self.remaining?,
                mistakes: self.mistakes.take()?.into_iter().zip(self.better.take()?).collect(),
            },
            Status::Scrambled => Outcome::Scrambled(self.take_scrambles()?),
            Status::Unsolvable => Outcome::Unsolvable,
            Status::Limit => Outcome::Limit {
                reason: self.reason?,
                lower_bound: self.lower_bound,
                made: self.take_scrambles(),
            },
            Status::Ok => Outcome::Done,
            Status::Error => Outcome::Failed { code: self.code.take()? },
        })
    }

    fn take_scrambles(&mut self) -> Option<Box<ScrambleList>> {
        Some(Box::new(ScrambleList {
            boards: self.boards.take()?,
            goal: self.goal.as_ref().and_then(|goal| goal.grid(goal.shape()?).ok())?,
            seed: self.seed?,
            moves: self.scrambles.take(),
            length: self.length,
            lengths: self.lengths.take(),
        }))
    }

    fn set_work(&mut self, work: Work) {
        (self.algorithm, self.heuristic) = (Some(work.algorithm), Some(work.heuristic));
        (self.generated, self.expanded) = (Some(work.generated), Some(work.expanded));
        (self.peak_open, self.peak_closed) = (work.peak_open, work.peak_closed);
        (self.estimate, self.branching_factor) = (work.estimate, work.branching_factor);
        (self.memory, self.seconds) = (work.memory, Some(work.seconds));
    }

    fn take_work(&mut self) -> Option<Work> {
        let Answer { estimate, peak_open, peak_closed, branching_factor, memory, .. } = *self;
        Some(Work {
            algorithm: self.algorithm.take()?,
            heuristic: self.heuristic?,
            generated: self.generated?,
            expanded: self.expanded?,
            seconds: self.seconds?,
            estimate,
            peak_open,
            peak_closed,
            branching_factor,
            memory,
        })
    }
}
