//! Printing answers, and keeping the exit status.

use std::{
    io::{self, BufWriter, IsTerminal, Write},
    time::Duration,
};

use super::{
    Failure,
    failure::{ENVIRONMENT, complain, exit_status},
    input::Messages,
    interrupt,
    pipeline::{self, Service, Sink},
    progress::{Tally, beneath},
    screen::Screen,
    wording,
};
use crate::{
    api::{Progress, Remedy},
    flags,
    protocol::{Answer, Pending},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Json,
    /// One line a board, for a pipe.
    Plain,
    /// Sentences, for a terminal.
    Friendly,
}

pub(super) struct Printer {
    /// Each answer goes to it in one write.
    out: Box<dyn Write + Send>,
    style: Style,
    pub screen: Screen,
    status: u8,
    tally: Tally,
    /// Where reasons go.
    complain: Box<dyn Fn(String) + Send>,
    /// A failure of the tables is the same for every board, and is told once.
    last_failure: Option<String>,
}

impl Printer {
    pub fn new(json: bool) -> Printer {
        let style = match (json, io::stdout().is_terminal()) {
            (true, _) => Style::Json,
            (false, true) => Style::Friendly,
            (false, false) => Style::Plain,
        };
        let out = Box::new(BufWriter::with_capacity(64 << 10, io::stdout()));
        Printer {
            out,
            style,
            screen: Screen::of(io::stdout()),
            status: 0,
            tally: Tally::new(false),
            complain: Box::new(complain),
            last_failure: None,
        }
    }

    /// Shows a count on the terminal once the batch has gone on for a while.
    pub fn with_progress(self, shown: bool) -> Printer {
        Printer { tally: Tally::new(shown), ..self }
    }

    /// Gives reasons on standard error even on a terminal, for output that has no room for them.
    pub fn always_complaining(self) -> Printer {
        Printer {
            style: if self.style == Style::Friendly { Style::Plain } else { self.style },
            ..self
        }
    }

    /// Sends answers and reasons elsewhere than straight to the standard streams.
    pub fn diverted(
        self,
        out: impl Write + Send + 'static,
        complain: impl Fn(String) + Send + 'static,
    ) -> Printer {
        Printer { out: Box::new(out), complain: Box::new(complain), ..self }
    }

    /// Prints the answers to all of `messages`, and returns the exit status.
    pub fn print_all(mut self, service: Service, messages: Messages) -> u8 {
        let outcome = pipeline::run(service, messages, &mut self);
        self.finish(outcome)
    }

    /// Flushes the answers, reports how the run ended, and returns the exit status.
    pub fn finish(mut self, outcome: Result<(), Failure>) -> u8 {
        let flushed = self.idle();
        self.tally.clear();
        self.status.max(outcome.and(flushed).map_or_else(Failure::report, |()| 0))
    }

    /// Counts an answer towards the exit status, and gives its reason on standard error.
    pub fn note(&mut self, answer: &Answer) {
        let status = exit_status(answer);
        self.status = self.status.max(status);
        let is_failure = status == ENVIRONMENT;
        // A proof that was given up is no failure, but a plain line cannot say how to go on.
        let is_untold =
            self.style == Style::Plain && (status != 0 || answer.remedy == Some(Remedy::Timeout));
        let Some(message) = answer.message.as_ref().filter(|_| is_untold || is_failure) else {
            return;
        };
        if !is_failure || self.last_failure.replace(message.clone()).as_ref() != Some(message) {
            beneath(|| (self.complain)(format!("{}{message}", wording::place(answer.line))));
        }
    }

    /// Adds to the count that is shown on the terminal.
    pub fn count(&mut self, boards: usize) {
        self.tally.add(boards);
    }

    /// Shows how far the search for the next board has got.
    pub fn follow(&mut self, progress: Progress) {
        self.tally.follow(progress, "");
    }

    /// Whether it prints sentences for a person.
    pub fn is_friendly(&self) -> bool {
        self.style == Style::Friendly
    }

    /// Prints text for people in the answers' place, fitted to a terminal.
    pub fn say(&mut self, text: &str) -> Result<(), Failure> {
        self.write(self.screen.fit(text).as_bytes())
    }

    /// Prints any bytes in the answers' place.
    pub fn write(&mut self, text: &[u8]) -> Result<(), Failure> {
        // The buffer is only ever flushed between whole answers.
        if self.tally.is_shown() && io::stdout().is_terminal() {
            beneath(|| self.out.write_all(text).and_then(|()| self.out.flush()))?;
        } else {
            self.out.write_all(text)?;
        }
        Ok(())
    }
}

impl Sink for Printer {
    fn answer(&mut self, mut answer: Answer) -> Result<(), Failure> {
        answer.reword_remedy(flags::words);
        self.note(&answer);
        self.count(answer.boards.as_ref().map_or(1, Vec::len));
        match self.style {
            Style::Json => {
                let mut text = Vec::with_capacity(512);
                answer.write_line(&mut text);
                self.write(&text)
            }
            Style::Friendly => self.say(&wording::friendly(&answer)),
            Style::Plain => self.say(&wording::plain(&answer)),
        }
    }

    fn idle(&mut self) -> Result<(), Failure> {
        Ok(self.out.flush()?)
    }

    fn attend(&mut self, pending: &Pending, pause: Duration) -> bool {
        let ((), is_interrupted) = interrupt::catch(|| std::thread::sleep(pause));
        is_interrupted || self.tally.attend(&pending.ticket, &wording::place(pending.tag.line))
    }
}
