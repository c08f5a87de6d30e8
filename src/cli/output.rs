//! Printing answers, and keeping the exit status.

use std::{
    io::{self, BufWriter, IsTerminal, Stdout, Write},
    sync::Arc,
    time::Duration,
};

use super::{
    Failure,
    backlog::Backlog,
    csv::{self, SOLVE_COLUMNS},
    failure::{ENVIRONMENT, complain, exit_status},
    interrupt,
    progress::{ProgressLine, with_progress_hidden},
    screen::Screen,
    wording,
};
use crate::{
    api::{Remedy, Scramble},
    daemon::{Log, Notifier, stopping},
    flags,
    protocol::{Answer, Pending},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Json,
    /// A row of CSV for each board.
    Csv,
    /// One line for each board, for a pipe.
    Plain,
    /// Sentences, for a terminal.
    Friendly,
}

impl Style {
    /// JSON if `json` is set, and otherwise the style that suits standard output.
    pub fn new(json: bool) -> Style {
        match (json, io::stdout().is_terminal()) {
            (true, _) => Style::Json,
            (false, true) => Style::Friendly,
            (false, false) => Style::Plain,
        }
    }
}

/// Where the daemon sends the answers to its own standard input, in place of the standard streams.
pub(super) struct DaemonOutput {
    /// The queue in front of standard output.
    pub backlog: Backlog,
    /// Passes each answer on to the watchers.
    pub notifier: Arc<Notifier>,
    /// Takes the messages that a command would write to standard error.
    pub log: Log,
}

pub(super) struct Printer {
    out: BufWriter<Stdout>,
    /// Set only when the daemon is answering its own standard input.
    pub daemon: Option<DaemonOutput>,
    style: Style,
    pub screen: Screen,
    status: u8,
    pub progress: ProgressLine,
    /// The last failure of the environment that was reported. A failure of the tables is the same
    /// for every board, so repeats are left out.
    last_failure: Option<String>,
    has_said_not_uniform: bool,
}

impl Printer {
    /// With `shows_count`, a terminal is shown a count of boards once the run has lasted a while.
    pub fn new(style: Style, shows_count: bool) -> Printer {
        Printer {
            out: BufWriter::with_capacity(64 << 10, io::stdout()),
            daemon: None,
            style,
            screen: Screen::of(io::stdout()),
            status: 0,
            progress: ProgressLine::new(shows_count),
            last_failure: None,
            has_said_not_uniform: false,
        }
    }

    /// Prints `answer`, and counts it towards the progress and the exit status.
    pub fn answer(&mut self, mut answer: Answer) -> Result<(), Failure> {
        answer.reword_remedy(flags::words);
        if let Some(daemon) = &self.daemon {
            if answer.is_cancelled() {
                answer = Answer { id: answer.id, line: answer.line, ..stopping() };
            }
            daemon.notifier.broadcast(&answer);
        }
        self.note(&answer);
        self.note_uniformity(answer.uniform != Some(false));
        self.progress.add(answer.boards.as_ref().map_or(1, Vec::len));
        match self.style {
            Style::Json => {
                let mut text = Vec::with_capacity(512);
                answer.write_line(&mut text);
                self.write(&text)
            }
            Style::Csv => self.write(&csv::row(SOLVE_COLUMNS, &answer)),
            Style::Friendly => self.say(&wording::friendly(&answer)),
            Style::Plain => self.say(&wording::plain(&answer)),
        }
    }

    /// Flushes the answers, reports any failure in `outcome`, and returns the exit status.
    pub fn finish(mut self, outcome: Result<(), Failure>) -> u8 {
        let flushed = self.flush();
        drop(self.progress);
        self.status.max(outcome.and(flushed).map_or_else(Failure::report, |()| 0))
    }

    /// Counts `answer` towards the exit status. Its message goes to standard error if the
    /// environment failed, or if a plain line or a row would leave a problem unexplained.
    pub fn note(&mut self, answer: &Answer) {
        let status = exit_status(answer);
        self.status = self.status.max(status);
        let is_failure = status == ENVIRONMENT;
        // Giving up a proof is not a failure, but a plain line has no room to say that a timeout
        // would continue it, so that goes to standard error too.
        let is_untold = matches!(self.style, Style::Plain | Style::Csv)
            && (status != 0 || answer.remedy == Some(Remedy::Timeout));
        let Some(message) = answer.message.as_ref().filter(|_| is_untold || is_failure) else {
            return;
        };
        if !is_failure || self.last_failure.replace(message.clone()).as_ref() != Some(message) {
            self.complain(format!("{}{message}", wording::line_prefix(answer.line)));
        }
    }

    /// Warns on standard error of the first scramble that is not uniform.
    pub fn note_uniformity(&mut self, is_uniform: bool) {
        if !is_uniform && !std::mem::replace(&mut self.has_said_not_uniform, true) {
            self.complain(Scramble::NOT_UNIFORM.into());
        }
    }

    fn complain(&self, line: String) {
        match &self.daemon {
            Some(daemon) => daemon.log.line(line),
            None => with_progress_hidden(|| complain(line)),
        }
    }

    /// Prints `text` that is meant for people, wrapped to the terminal's width.
    pub fn say(&mut self, text: &str) -> Result<(), Failure> {
        self.write(self.screen.fit(text).as_bytes())
    }

    /// Prints `text` as it is. The output is only ever flushed between calls, so an answer that is
    /// given in one call is never split.
    pub fn write(&mut self, text: &[u8]) -> Result<(), Failure> {
        if let Some(daemon) = &self.daemon {
            daemon.backlog.push(text);
        } else if self.progress.is_shown() && io::stdout().is_terminal() {
            with_progress_hidden(|| self.out.write_all(text).and_then(|()| self.out.flush()))?;
        } else {
            self.out.write_all(text)?;
        }
        Ok(())
    }

    /// Writes out what is buffered. Call this before waiting for the next answer.
    pub fn flush(&mut self) -> Result<(), Failure> {
        Ok(self.out.flush()?)
    }

    /// Sleeps for `pause`, and then shows the progress of `pending` until its search ends. Returns
    /// whether the user interrupted the run. The daemon handles its own signals, and only sleeps.
    pub fn wait_with_progress(&mut self, pending: &Pending, pause: Duration) -> bool {
        if self.daemon.is_some() {
            std::thread::sleep(pause);
            return false;
        }
        let ((), is_interrupted) = interrupt::catch(|| std::thread::sleep(pause));
        is_interrupted
            || self.progress.follow(&pending.ticket, &wording::line_prefix(pending.tag.line))
    }
}
