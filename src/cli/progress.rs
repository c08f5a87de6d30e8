//! Progress on a terminal: of a table build, and of a long batch.

use std::{
    io::{self, IsTerminal},
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use super::Failure;
use crate::{protocol::Reply, store::Event};

/// A batch that takes longer than this shows its count.
const QUIET: Duration = Duration::from_secs(1);

fn styled(bar: ProgressBar, template: &str) -> ProgressBar {
    bar.with_style(ProgressStyle::with_template(template).expect("the template is valid"))
}

/// Tells of each build in a line, and draws a bar if standard error is a terminal.
pub(super) fn builds(say: impl Fn(String) + Send + Sync) -> impl Fn(Event) + Send + Sync {
    let bar = Mutex::new(None::<ProgressBar>);
    move |event| match event {
        Event::Waiting(folder) => say(format!(
            "waiting for another process that is building tables in {}",
            folder.display()
        )),
        Event::Building(path, fault) => say(format!("{} is {fault}; building it", path.display())),
        Event::Progress(done, total) => {
            let new = || styled(ProgressBar::new(total), "{wide_bar} {percent:>3}% {elapsed}");
            bar.lock().get_or_insert_with(new).set_position(done);
        }
        Event::GivenUp(why) => {
            let reply = Reply::error("tables", format!("the light tables are used, since {why}"));
            Failure::from(Reply { remedy: why.remedy(), ..reply })
                .message
                .into_iter()
                .for_each(&say)
        }
        Event::Finished => bar.lock().take().iter().for_each(ProgressBar::finish_and_clear),
    }
}

/// A running count of boards.
pub(super) struct Tally {
    began: Instant,
    count: u64,
    spinner: Option<ProgressBar>,
}

impl Tally {
    /// A tally, if there is a terminal to show it on.
    pub fn new() -> Option<Tally> {
        io::stderr().is_terminal().then(|| Tally { began: Instant::now(), count: 0, spinner: None })
    }

    pub fn add(&mut self, boards: usize) {
        // The clock starts at the first answer, so that building tables does not count.
        if self.count == 0 {
            self.began = Instant::now();
        }
        self.count += boards as u64;
        if self.spinner.is_none() && self.began.elapsed() > QUIET {
            let spinner =
                styled(ProgressBar::new_spinner(), "{spinner} {human_pos} boards in {elapsed}");
            self.spinner = Some(spinner.with_elapsed(self.began.elapsed()));
        }
        self.spinner.iter().for_each(|spinner| spinner.set_position(self.count));
    }

    /// Runs `print` with any count out of its way.
    pub fn beneath<T>(tally: Option<&Tally>, print: impl FnOnce() -> T) -> T {
        match tally.and_then(|tally| tally.spinner.as_ref()) {
            Some(spinner) => spinner.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        self.spinner.iter().for_each(ProgressBar::finish_and_clear);
    }
}
