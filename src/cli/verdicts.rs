//! What `test` and `diff` share: tolerances, reports, and telling the outcomes.

use std::{io::Write, path::PathBuf};

use indicatif::ProgressBar;
use spriteanim::{
    Claims, Error, Result,
    golden::{Outcome, Progress, Run, Tolerance, Verdict},
    write_whole,
};

use crate::terminal::{Status, Terminal};

#[derive(clap::Args)]
#[command(next_help_heading = "Tolerance")]
pub struct ToleranceArgs {
    /// Count a pixel as off only if a channel, alpha included, differs by more than this
    #[arg(long, value_name = "N", default_value_t = 0)]
    tolerance: u8,
    /// Allow this many pixels of each frame to be off
    #[arg(long, value_name = "N", default_value_t = 0)]
    max_pixels: u64,
}

impl ToleranceArgs {
    pub fn tolerance(&self) -> Tolerance {
        Tolerance { channel: self.tolerance, pixels: self.max_pixels }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportArgs {
    /// Write a page that plays the expected and actual frames, and their difference
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

struct Bar(ProgressBar);

impl Progress for Bar {
    fn expect(&self, frames: usize) {
        self.0.inc_length(frames as u64);
    }

    fn advance(&self, frames: usize) {
        self.0.inc(frames as u64);
    }
}

impl ReportArgs {
    /// Does the comparing, tells the outcomes and writes the reports.
    pub fn run(
        &self,
        named: &[PathBuf],
        terminal: &Terminal,
        compare: impl FnOnce(&dyn Progress) -> Run,
    ) -> Result<Status> {
        // The other files that the inputs read are known only afterwards.
        self.claim(named.iter().cloned())?;
        let run = compare(&Bar(terminal.progress(0)));
        let status = run.outcomes().iter().map(|outcome| tell(outcome, terminal)).fold(Status::Success, Status::max);
        terminal.say(&run);

        let mut text = if self.json { run.to_json() + "\n" } else { String::new() };
        if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            // The runner reads both streams, and JSON must have standard output to itself.
            if self.json {
                std::io::stderr().write_all(run.to_annotations().as_bytes())?
            } else {
                text = run.to_annotations()
            }
        }
        let printed = std::io::stdout().write_all(text.as_bytes());
        let status = printed.err().map_or(status, |error| terminal.fail(&Error::from(error)).max(status));

        self.claim(run.paths())?;
        let reports = [(&self.junit, Run::to_junit as fn(&Run) -> _), (&self.report, Run::to_html)];
        for (path, text) in reports.into_iter().filter_map(|(path, text)| Some((path.as_ref()?, text))) {
            write_whole(path, text(&run)?.as_bytes())?;
            terminal.say(format_args!("wrote {}", path.display()));
        }
        Ok(status)
    }

    fn claim(&self, inputs: impl Iterator<Item = PathBuf>) -> Result<()> {
        let mut claims = Claims::new(false);
        if self.report.is_some() || self.junit.is_some() {
            claims.protect(inputs);
        }
        if let Some(path) = &self.report {
            claims.claim_report(path, &["html", "htm"])?;
        }
        if let Some(path) = &self.junit {
            claims.claim_report(path, &["xml"])?;
        }
        Ok(())
    }
}

fn tell(outcome: &Outcome, terminal: &Terminal) -> Status {
    terminal.say_choices(&outcome.path, &outcome.notes);
    match (&outcome.error, outcome.verdict) {
        (Some(error), _) => terminal.fail(error).max(Status::Error),
        (_, Verdict::Passed) => Status::Success,
        (_, verdict) => {
            terminal.say_verdict(verdict, &outcome.name, &outcome.lines());
            if verdict.passes() { Status::Success } else { Status::Failure }
        }
    }
}
