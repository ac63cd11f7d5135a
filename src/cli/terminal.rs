//! Everything that goes to standard error, and the exit status.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    process::ExitCode,
    time::Duration,
};

use clap::builder::styling::AnsiColor;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use spriteanim::{Diagnostic, Error, ErrorKind, Note, golden::Verdict};

/// Quicker work shows no progress bar, which would only flash.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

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

/// Standard error.
pub struct Terminal {
    quiet: bool,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        Self { quiet }
    }

    /// Prints a line, unless quiet.
    pub fn say(&self, line: impl Display) {
        if !self.quiet {
            write_line(&printable(&line.to_string()));
        }
    }

    /// Says what was decided on the user's behalf in loading an input.
    pub fn say_notes(&self, notes: &[Note]) {
        for note in notes {
            self.say(format_args!("{}: {note}", note.file().display()));
        }
    }

    /// How a comparison went, and why. A failure shows even when quiet.
    pub fn say_verdict(&self, verdict: Verdict, name: &str, reasons: &[String]) {
        let style = if verdict.passes() { AnsiColor::Green } else { AnsiColor::Red }.on_default().bold();
        if !(self.quiet && verdict.passes()) {
            let reasons: String = reasons.iter().map(|reason| format!("\n  - {}", printable(reason))).collect();
            write_line(&format!("{style}{verdict}{style:#} {}{reasons}", printable(name)));
        }
    }

    /// Shows a warning, and below it a line for each that is like it.
    pub fn warn(&self, warning: &Diagnostic, alike: &[String]) {
        write_problem(warning.to_warning_text(true), alike);
    }

    /// As [`fail`](Self::fail), for one problem and a line for each that is like it.
    pub fn fail_with(&self, problem: &Diagnostic, alike: &[String]) -> Status {
        if is_closed_pipe(&problem.clone().into()) {
            return Status::Success;
        }
        write_problem(problem.to_error_text(true), alike);
        Status::Error
    }

    /// Shows an error, unless it is only that the reader of our output has gone.
    pub fn fail(&self, error: &Error) -> Status {
        if is_closed_pipe(error) {
            return Status::Success;
        }
        write_line(&error.to_text(true));
        Status::Error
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
                std::thread::sleep(PROGRESS_DELAY);
                if let Some(bar) = later.upgrade() {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.tick();
                }
            });
        }
        bar
    }
}

/// Keeps names from files from sending commands to the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

fn is_closed_pipe(error: &Error) -> bool {
    error.kind() == ErrorKind::Io(io::ErrorKind::BrokenPipe)
}

fn write_problem(mut text: String, alike: &[String]) {
    for line in alike {
        text.push('\n');
        text.push_str(&printable(line));
    }
    write_line(&format!("{text}\n"));
}

/// Colours are dropped unless this is a terminal and `NO_COLOR` is unset. A failed write cannot be reported.
fn write_line(text: &str) {
    let _ = anstream::stderr().write_all(format!("{}\n", without_commands(text)).as_bytes());
}

/// Keeps a file's name from being a command to GitHub Actions, which takes `::` at the start of a line for one, and
/// `##[` anywhere. With `./` before it, a path is still the same.
pub fn without_commands(text: &str) -> String {
    let harmless = |line: &str| {
        let is_command = anstream::adapter::strip_str(line).to_string().trim_start().starts_with("::");
        format!("{}{}", if is_command { "./" } else { "" }, line.replace("##[", "## ["))
    };
    text.split_inclusive(['\n', '\r']).map(harmless).collect()
}
