//! What `test` and `diff` share: tolerances, reports, and printing the outcomes.

use std::{env, fs::OpenOptions, io::Write, path::PathBuf};

use indicatif::ProgressBar;
use spriteanim::{
    Note, Result,
    app::{Claims, write_whole},
    golden::{Outcome, Progress, Run, Tolerance},
};

use crate::{
    digest::Digest,
    terminal::{Status, Terminal},
};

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
        Tolerance { channel: self.tolerance, pixels: self.max_pixels, ..Tolerance::default() }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportArgs {
    /// Write a page that plays the expected and actual frames, and their difference
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write a table for a pull request, and beside it a small animation of each change
    #[arg(long, value_name = "FILE.md")]
    markdown: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

/// A progress bar that counts frames.
struct FrameBar(ProgressBar);

impl Progress for FrameBar {
    fn expect(&self, frames: usize) {
        self.0.inc_length(frames as u64);
    }

    fn advance(&self, frames: usize) {
        self.0.inc(frames as u64);
    }
}

impl ReportArgs {
    /// Does the comparing, prints the outcomes and writes the reports.
    pub fn run(
        &self,
        named: &[PathBuf],
        force: bool,
        terminal: &Terminal,
        compare: impl FnOnce(&dyn Progress) -> Result<Run>,
    ) -> Result<Status> {
        // The other files that the inputs read are known only afterwards.
        self.claim(named.iter().cloned(), force)?;
        let run = compare(&FrameBar(terminal.progress(0)))?;
        let notes: Vec<Note> = run.outcomes().iter().flat_map(|outcome| outcome.notes.clone()).collect();
        Digest::say_notes_together(&notes, terminal);
        let mut status = Status::Success;
        for (indices, shared) in run.grouped_by_cause() {
            for &index in &indices {
                let outcome = &run.outcomes()[index];
                let reasons = match shared {
                    None => outcome.lines(),
                    Some(_) if Some(&index) != indices.last() => Vec::new(),
                    Some(causes) => causes.iter().map(|cause| format!("all {}: {cause}", indices.len())).collect(),
                };
                status = status.max(print_outcome(outcome, &reasons, terminal));
            }
        }
        for finished in [self.print_for_programs(&run), self.write_reports(&run, force, terminal)] {
            if let Err(error) = finished {
                status = status.max(terminal.fail(&error));
            }
        }
        terminal.say(&run);
        Ok(status)
    }

    /// Prints the JSON, and the annotations for GitHub Actions.
    fn print_for_programs(&self, run: &Run) -> Result<()> {
        let mut annotations = String::new();
        if is_in_actions() {
            let workspace = env::var_os("GITHUB_WORKSPACE").unwrap_or(".".into());
            annotations = run.to_annotations(workspace.as_ref());
        }
        if self.json {
            // The runner reads both streams, and JSON must have standard output to itself.
            std::io::stderr().write_all(annotations.as_bytes())?;
            writeln!(std::io::stdout(), "{}", run.to_json())?;
        } else {
            std::io::stdout().write_all(annotations.as_bytes())?;
        }
        Ok(())
    }

    fn write_reports(&self, run: &Run, force: bool, terminal: &Terminal) -> Result<()> {
        self.claim(run.paths(), force)?;
        if let Some(path) = &self.junit {
            write_whole(path, run.to_junit()?.as_bytes())?;
            terminal.say(format_args!("wrote {}", path.display()));
        }
        if let Some(path) = &self.report {
            write_whole(path, run.to_html()?.as_bytes())?;
            terminal.say(format_args!("wrote {}", path.display()));
        }
        if let Some(path) = &self.markdown {
            run.write_markdown(path)?;
            terminal.say(format_args!("wrote {}", path.display()));
            // The job's summary cannot show files of the job, so it goes without the pictures.
            if let Some(summary) = env::var_os("GITHUB_STEP_SUMMARY").filter(|_| is_in_actions()) {
                let mut summary = OpenOptions::new().create(true).append(true).open(summary)?;
                writeln!(summary, "\n{}", run.to_markdown())?;
            }
        }
        Ok(())
    }

    /// Refuses a report that has the wrong ending, or would replace an input, another report or someone else's file.
    fn claim(&self, inputs: impl Iterator<Item = PathBuf>, force: bool) -> Result<()> {
        let mut claims = Claims::new(force);
        if self.report.is_some() || self.junit.is_some() || self.markdown.is_some() {
            claims.protect(inputs);
        }
        if let Some(path) = &self.report {
            claims.claim_report(path, &["html", "htm"])?;
        }
        if let Some(path) = &self.junit {
            claims.claim_report(path, &["xml"])?;
        }
        if let Some(path) = &self.markdown {
            claims.claim_report(path, &["md", "markdown"])?;
        }
        Ok(())
    }
}

fn is_in_actions() -> bool {
    env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// Prints an outcome, and gives the exit status that it calls for.
fn print_outcome(outcome: &Outcome, reasons: &[String], terminal: &Terminal) -> Status {
    match (&outcome.error, outcome.verdict) {
        (Some(error), _) => terminal.fail(error).max(Status::Error),
        (_, verdict) => {
            terminal.say_verdict(verdict, &outcome.name, reasons);
            if verdict.passes() { Status::Success } else { Status::Failure }
        }
    }
}
