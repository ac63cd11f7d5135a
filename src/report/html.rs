//! The HTML report.

use std::collections::BTreeMap;

use askama::Template;
use rayon::prelude::*;

use super::clip;
use crate::{
    base::{Error, Result},
    compare::{
        outcome::{Outcome, Verdict},
        run::Run,
    },
    project::slashed,
};

/// About the most that the pictures of a page take, and those of one failure.
const PAGE_BYTES: usize = 16 << 20;
const CLIP_BYTES: usize = 4 << 20;

/// Not a template, whose syntax its type comments would clash with.
const SCRIPT: &str = include_str!("page.js");

#[derive(Template)]
#[template(path = "report/page.html", config = "src/askama.toml")]
struct ReportPage<'a> {
    run: &'a Run,
    counts: BTreeMap<Verdict, usize>,
    cases: Vec<Case<'a>>,
    passed: Vec<&'a Outcome>,
}

/// An outcome that did not simply pass.
struct Case<'a> {
    outcome: &'a Outcome,
    expected: Option<String>,
    clip: Option<String>,
}

impl Run {
    /// One HTML page that needs no other file, and plays the failures. It reads their files again.
    pub fn to_html(&self) -> Result<String> {
        let budget = (PAGE_BYTES / self.replays.len().max(1)).min(CLIP_BYTES);
        let cases = self.notable_outcomes().into_par_iter().with_max_len(1).map(|(index, outcome)| {
            let replay = self.replays.get(&index).zip(self.mismatch_of(index));
            // A frame that no comparison needed may not decode, and that must not cost the whole page.
            let clip = replay.and_then(|(comparison, mismatch)| clip::json(comparison, &mismatch, budget).ok());
            Case { outcome, expected: outcome.expected.as_deref().map(slashed), clip }
        });
        let passed = self.outcomes().iter().filter(|outcome| outcome.verdict == Verdict::Passed).collect();
        ReportPage { run: self, counts: self.counts(), cases: cases.collect(), passed }.render().map_err(Error::new)
    }
}
