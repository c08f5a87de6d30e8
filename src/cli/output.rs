//! Printing answers, and keeping the exit status.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use super::{
    Failure,
    failure::complain,
    input::Messages,
    pipeline::{self, Backend, Sink},
    progress::Tally,
    wording,
};
use crate::api::{Answer, Status};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Json,
    /// One line a board, for a pipe.
    Plain,
    /// Sentences, for a terminal.
    Friendly,
}

pub(super) struct Printer {
    out: BufWriter<Stdout>,
    style: Style,
    status: u8,
    tally: Option<Tally>,
    /// Where reasons go.
    complain: Box<dyn Fn(String) + Send>,
    /// A failure of the tables is the same for every board, and is told once.
    last_failure: Option<String>,
    text: Vec<u8>,
}

impl Printer {
    pub fn new(json: bool) -> Printer {
        let style = match (json, io::stdout().is_terminal()) {
            (true, _) => Style::Json,
            (false, true) => Style::Friendly,
            (false, false) => Style::Plain,
        };
        let out = BufWriter::with_capacity(64 << 10, io::stdout());
        Printer {
            out,
            style,
            status: 0,
            tally: None,
            complain: Box::new(complain),
            last_failure: None,
            text: Vec::new(),
        }
    }

    /// Shows a count on the terminal once the batch has gone on for a while.
    pub fn with_progress(self, shown: bool) -> Printer {
        Printer { tally: shown.then(Tally::new).flatten(), ..self }
    }

    /// Gives reasons on standard error even on a terminal, for output that has no room for them.
    pub fn always_complaining(self) -> Printer {
        Printer {
            style: if self.style == Style::Friendly { Style::Plain } else { self.style },
            ..self
        }
    }

    pub fn complaining_to(self, complain: impl Fn(String) + Send + 'static) -> Printer {
        Printer { complain: Box::new(complain), ..self }
    }

    /// Prints the answers to all of `messages`, and returns the exit status.
    pub fn print_all(mut self, backend: Backend, messages: Messages) -> u8 {
        let outcome = pipeline::run(backend, messages, &mut self);
        self.finish(outcome)
    }

    /// Flushes the answers, reports how the run ended, and returns the exit status.
    pub fn finish(mut self, outcome: Result<(), Failure>) -> u8 {
        let flushed = self.idle();
        self.tally = None;
        self.status.max(outcome.and(flushed).map_or_else(Failure::report, |()| 0))
    }

    /// Counts an answer towards the exit status, and gives its reason on standard error.
    pub fn note(&mut self, answer: &Answer) {
        self.status = self.status.max(answer.exit_status());
        let is_failure = answer.exit_status() == 4;
        let is_told = self.style != Style::Plain && !is_failure;
        let Some(message) = answer.message.as_ref().filter(|_| !is_told) else { return };
        if !is_failure || self.last_failure.replace(message.clone()).as_ref() != Some(message) {
            let complaint = || (self.complain)(format!("{}{message}", wording::place(answer)));
            Tally::beneath(self.tally.as_ref(), complaint);
        }
    }

    /// Prints any text in the answers' place.
    pub fn write(&mut self, text: &[u8]) -> Result<(), Failure> {
        // The buffer is only ever flushed between whole answers.
        match &self.tally {
            Some(tally) if io::stdout().is_terminal() => Tally::beneath(Some(tally), || {
                self.out.write_all(text).and_then(|()| self.out.flush())
            })?,
            _ => self.out.write_all(text)?,
        }
        Ok(())
    }
}

impl Sink for Printer {
    fn answer(&mut self, answer: Answer) -> Result<(), Failure> {
        let mut text = std::mem::take(&mut self.text);
        text.clear();
        match self.style {
            Style::Json => answer.write_line(&mut text),
            Style::Friendly if answer.status != Status::Scrambled => {
                text.extend(wording::friendly(&answer).bytes())
            }
            Style::Plain | Style::Friendly => text.extend(wording::plain(&answer).bytes()),
        }
        self.write(&text)?;
        self.text = text;
        self.note(&answer);
        self.tally
            .iter_mut()
            .for_each(|tally| tally.add(answer.boards.as_ref().map_or(1, Vec::len)));
        Ok(())
    }

    fn idle(&mut self) -> Result<(), Failure> {
        Ok(self.out.flush()?)
    }
}
