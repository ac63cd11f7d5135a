//! Everything that goes to standard error, and the exit status.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    path::Path,
    process::ExitCode,
    time::Duration,
};

use clap::builder::styling::AnsiColor;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use spriteanim::{Diagnostic, Error, ErrorKind, Input, golden::Verdict};

/// How a command went. The worst of several is their maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success = 0,
    /// A difference, or a failed check.
    Failure = 1,
    Error = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

pub struct Terminal {
    quiet: bool,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        Self { quiet }
    }

    /// One line of news.
    pub fn say(&self, line: impl Display) {
        if !self.quiet {
            write_line(&printable(&line.to_string()));
        }
    }

    /// Says what was decided on the user's behalf in loading an input.
    pub fn say_choices(&self, path: &Path, notes: &[String]) {
        notes.iter().for_each(|choice| self.say(format_args!("{}: {choice}", path.display())));
    }

    /// How a comparison went, and why. A failure shows even when quiet.
    pub fn say_verdict(&self, verdict: Verdict, name: &str, reasons: &[String]) {
        let style = if verdict.passes() { AnsiColor::Green } else { AnsiColor::Red }.on_default().bold();
        if !(self.quiet && verdict.passes()) {
            let reasons: String = reasons.iter().map(|reason| format!("\n  - {}", printable(reason))).collect();
            write_line(&format!("{style}{verdict}{style:#} {}{reasons}", printable(name)));
        }
    }

    pub fn warn(&self, warning: &Diagnostic) {
        write_line(&format!("{}\n", warning.to_warning_text(true)));
    }

    /// Shows an error, unless it is only that the reader of our output has gone.
    pub fn fail(&self, error: &Error) -> Status {
        if error.kind() == ErrorKind::Io(io::ErrorKind::BrokenPipe) {
            return Status::Success;
        }
        write_line(&error.to_text(true));
        Status::Error
    }

    /// Shows each error, and gives the worst status; success if there are none.
    pub fn fail_each<'a>(&self, errors: impl IntoIterator<Item = &'a Error>) -> Status {
        errors.into_iter().map(|error| self.fail(error)).fold(Status::Success, Status::max)
    }

    /// A bar that appears on a terminal after half a second, and goes when dropped.
    pub fn progress(&self, frames: usize) -> ProgressBar {
        let bar = ProgressBar::with_draw_target(Some(frames as u64), ProgressDrawTarget::hidden())
            .with_finish(ProgressFinish::AndClear);
        if !self.quiet && std::io::stderr().is_terminal() {
            let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left");
            bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            let later = bar.downgrade();
            std::thread::spawn(move || {
                std::thread::sleep(Duration::from_millis(500));
                if let Some(bar) = later.upgrade() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.tick();
                }
            });
        }
        bar
    }
}

/// What was decided on the user's behalf in loading an input.
pub fn notes(input: &Input) -> Vec<String> {
    match input {
        Input::Sheet(sheet, _) => sheet.notes().to_vec(),
        Input::Scene(scene) => scene
            .sheets()
            .flat_map(|(name, sheet)| sheet.notes().iter().map(move |choice| format!("sheet {name}: {choice}")))
            .collect(),
    }
}

/// Keeps names from files from sending commands to the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// Colours are dropped unless this is a terminal and `NO_COLOR` is unset. A failure to write has nowhere to be told.
fn write_line(text: &str) {
    let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}
