//! Progress of a table build, a long batch and a long search, on standard error.

use std::{
    io::{self, IsTerminal},
    sync::LazyLock,
    time::{Duration, Instant},
};

use indicatif::{HumanCount, HumanDuration, MultiProgress, ProgressBar, ProgressStyle};

use super::{failure::complain, interrupt};
use crate::{
    api::{Progress, Ticket},
    flags,
    runtime::sync::Mutex,
    store::Event,
};

/// Progress is shown once a batch or a search has taken this long.
const SHOW_AFTER: Duration = Duration::from_secs(1);
/// With no terminal, a search that is expected to take longer than this is mentioned once.
const LONG_SEARCH: Duration = Duration::from_secs(60);
/// How often a waiting thread wakes, to show progress and to notice Ctrl-C.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The progress bars and spinners at the bottom of the terminal.
static LINES: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Runs `print` with the progress bars erased, and then draws them again.
pub(super) fn with_progress_hidden<T>(print: impl FnOnce() -> T) -> T {
    LINES.suspend(print)
}

fn styled(bar: ProgressBar, template: &str) -> ProgressBar {
    LINES
        .add(bar.with_style(ProgressStyle::with_template(template).expect("the template is valid")))
}

/// A handler for the events of table builds. It reports each build in a line through `say`, and
/// draws a bar if standard error is a terminal.
pub(super) fn builds(say: impl Fn(String) + Send + Sync) -> impl Fn(Event) + Send + Sync {
    let bar = Mutex::new(None::<ProgressBar>);
    let say = move |line| with_progress_hidden(|| say(line));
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
            let advice = why.remedy().map(|remedy| format!("; {}", flags::words(&remedy)));
            say(format!("the light tables are used, since {why}{}", advice.unwrap_or_default()))
        }
        // Dropping a bar erases it.
        Event::Finished => *bar.lock() = None,
    }
}

/// A line on the terminal that counts the finished boards, and shows the progress of the search
/// that is being waited for.
#[derive(Default)]
pub(super) struct ProgressLine {
    has_terminal: bool,
    shows_count: bool,
    /// When the first board was done, so that building tables does not count.
    began: Option<Instant>,
    count: u64,
    /// The line on the terminal, which is erased when it is dropped.
    spinner: Option<ProgressBar>,
    /// When the awaited search was first seen to have started.
    search_began: Option<Instant>,
    /// Whether standard error has been told that the awaited search is a long one.
    is_mentioned: bool,
}

impl ProgressLine {
    pub fn new(shows_count: bool) -> ProgressLine {
        ProgressLine {
            has_terminal: io::stderr().is_terminal(),
            shows_count,
            ..ProgressLine::default()
        }
    }

    pub fn add(&mut self, boards: usize) {
        if self.count == 0 && boards > 0 {
            self.began = Some(Instant::now());
        }
        self.count += boards as u64;
        self.end_search();
    }

    /// Shows the progress of `ticket` until its search ends or a signal comes, and returns whether
    /// a signal came. `prefix` names the search's line of the input.
    pub fn follow<T>(&mut self, ticket: &Ticket<T>, prefix: &str) -> bool {
        let ((), is_interrupted) = interrupt::catch(|| {
            while !ticket.wait_for(POLL_INTERVAL) && !interrupt::has_come() {
                self.update(ticket.progress(), prefix);
            }
        });
        self.end_search();
        is_interrupted
    }

    /// Shows the `progress` of the awaited search. Without a terminal, a long search is mentioned
    /// once, in a message that starts with `prefix`.
    pub fn update(&mut self, progress: Progress, prefix: &str) {
        let has_begun = progress.lower_bound.is_some() || progress.generated > 0;
        let began = has_begun.then(|| self.search_began.get_or_insert_with(Instant::now));
        let elapsed = began.map(|began| began.elapsed());
        let Some(elapsed) = elapsed.filter(|&elapsed| elapsed > SHOW_AFTER) else {
            return self.show(None);
        };
        let is_long = elapsed.saturating_add(progress.time_left.unwrap_or_default()) > LONG_SEARCH;
        if is_long && !self.has_terminal && !std::mem::replace(&mut self.is_mentioned, true) {
            complain(format!("{prefix}a long search, after {}", search_line(progress, elapsed)));
        }
        self.show(Some(search_line(progress, elapsed)));
    }

    fn end_search(&mut self) {
        (self.search_began, self.is_mentioned) = (None, false);
        self.show(None);
    }

    pub fn is_shown(&self) -> bool {
        self.spinner.is_some()
    }

    fn show(&mut self, search: Option<String>) {
        if !self.has_terminal {
            return;
        }
        let elapsed = self.began.filter(|_| self.shows_count).map(|began| began.elapsed());
        let count = HumanCount(self.count);
        let line = match (search, elapsed.filter(|&elapsed| elapsed > SHOW_AFTER)) {
            (Some(search), Some(_)) => format!("{count} done; {search}"),
            (Some(search), None) => search,
            (None, Some(elapsed)) => format!("{count} done in {:#}", HumanDuration(elapsed)),
            (None, None) => return drop(self.spinner.take()),
        };
        let new = || styled(ProgressBar::new_spinner(), "{spinner} {wide_msg}");
        let spinner = self.spinner.get_or_insert_with(new);
        spinner.set_message(line);
        spinner.tick();
    }
}

fn search_line(progress: Progress, elapsed: Duration) -> String {
    let mut line = format!("{:#}: ", HumanDuration(elapsed));
    line.extend(progress.length.map(|length| format!("best {length} moves, ")));
    line += &match progress.lower_bound {
        Some(bound) => format!("at least {bound} needed"),
        None => format!("{} nodes", HumanCount(progress.generated)),
    };
    line.extend(progress.time_left.map(|left| format!(", proof in about {}", HumanDuration(left))));
    line
}
