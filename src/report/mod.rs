//! A run as JSON, JUnit XML, GitHub annotations, Markdown or a page.

mod clip;
pub(crate) mod gallery;
mod html;
mod markdown;
mod review_picture;

use std::path::{Component, Path};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde_json_lenient::{Value, json};

use crate::{
    base::{Diagnostic, Error, Note, Pixmap, Raster, Rect, Result, Rgba, Sides, Size},
    compare::{
        mismatch::Mismatch,
        outcome::{Outcome, Verdict},
        pixels::{OffPixels, PixelRules},
        run::Run,
    },
    output::{resolve, resolve_folders},
    project::slashed,
};

/// The colour of a pixel that is off.
const OFF_COLOR: Rgba = Rgba::new(255, 45, 110, 255);

impl Run {
    /// The outcomes that did not simply pass, each with its index, the worst first.
    fn notable_outcomes(&self) -> Vec<(usize, &Outcome)> {
        let mut outcomes: Vec<(usize, &Outcome)> = self.outcomes().iter().enumerate().collect();
        outcomes.retain(|(_, outcome)| outcome.verdict != Verdict::Passed);
        outcomes.sort_by_key(|(_, outcome)| outcome.verdict);
        outcomes
    }

    /// Where the sides of an outcome's replay differ. Changed cells and one-sided replays have yet to be compared.
    fn mismatch_of(&self, index: usize) -> Option<Mismatch> {
        let replay = self.replays.get(&index)?;
        self.outcomes()[index].mismatch.clone().or_else(|| replay.compare(&()).ok()?)
    }

    /// One JSON object: whether it `passed`, a list of `results`, and a list of what was `untested`.
    pub fn to_json(&self) -> String {
        let results: Vec<Value> = self.outcomes().iter().map(outcome_json).collect();
        let mut untested = Vec::new();
        for each in self.untested() {
            untested.push(json!({ "path": slashed(&each.path), "reason": each.reason.key() }));
        }
        format!("{:#}", json!({ "passed": self.passed(), "results": results, "untested": untested }))
    }

    /// JUnit XML, with a test case for each outcome.
    pub fn to_junit(&self) -> Result<String> {
        let name = format!("spriteanim {}", self.command);
        let case = |outcome: &Outcome| {
            let mut status = match outcome.verdict {
                verdict if verdict.passes() => TestCaseStatus::success(),
                Verdict::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
                _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
            };
            status.set_type(outcome.verdict.to_string()).set_message(legible(&outcome.lines().join("; ")));
            status.set_description(legible(&details(outcome)));
            let mut case = TestCase::new(legible(&outcome.name), status);
            case.set_classname(legible(&class_name(&outcome.path)));
            case
        };
        let mut suite = TestSuite::new(&name);
        suite.add_test_cases(self.outcomes().iter().map(case));
        Report::new(&name).add_test_suite(suite).to_string().map_err(Error::new)
    }

    /// The workflow commands that make GitHub Actions annotate the files that failed, one to a line.
    ///
    /// GitHub counts paths from `workspace`, the top of the checkout, whatever the current folder is.
    pub fn to_annotations(&self, workspace: &Path) -> String {
        let workspace = resolve(workspace);
        let escaped = |text: &str| legible(text).replace('%', "%25").replace('\n', "%0A");
        let property = |text: &str| escaped(text).replace(':', "%3A").replace(',', "%2C");
        let annotation = |outcome: &Outcome| {
            let problem = outcome.error.as_ref().and_then(|error| error.diagnostics().first());
            let path = problem.and_then(Diagnostic::path).unwrap_or(&outcome.path);
            let file = slashed(resolve_folders(path).strip_prefix(&workspace).unwrap_or(path));
            let position = problem.and_then(Diagnostic::line_and_column);
            let position = position.map_or(String::new(), |(line, column)| format!(",line={line},col={column}"));
            let title = format!("{} ({})", outcome.name, outcome.verdict);
            let message = outcome.lines().join("\n");
            format!("::error file={}{position},title={}::{}\n", property(&file), property(&title), escaped(&message))
        };
        self.outcomes().iter().filter(|outcome| !outcome.verdict.passes()).map(annotation).collect()
    }
}

/// A picture that is [`OFF_COLOR`] where the two differ or only one reaches, and what is off where both do.
fn off_mask(pictures: Sides<&Raster>, rules: &PixelRules) -> (Pixmap, OffPixels) {
    let Sides { expected, actual } = pictures.map(|picture| picture.size().rect());
    let shared = expected.intersection(actual);
    let is_shared = |x, y| x < shared.size().width && y < shared.size().height;
    let mut mask =
        Pixmap::from_fn(expected.union(actual).size(), |x, y| if is_shared(x, y) { Rgba::CLEAR } else { OFF_COLOR });
    let off = rules.compare_rows(pictures, shared, |y, distances| {
        for (pixel, &distance) in mask.row_mut(y).iter_mut().zip(distances) {
            if distance > 0 {
                *pixel = OFF_COLOR;
            }
        }
    });
    (mask, off)
}

/// `art.hero_json` for `art/hero.json`. JUnit's readers take what follows the last dot for a class, and the rest for
/// its package.
fn class_name(path: &Path) -> String {
    let mut parts = Vec::new();
    for part in path.components() {
        if let Component::Normal(part) = part {
            parts.push(part.to_string_lossy().replace('.', "_"));
        }
    }
    if parts.is_empty() { "spriteanim".into() } else { parts.join(".") }
}

/// Without the characters that XML forbids, or that would command a terminal.
fn legible(text: &str) -> String {
    let is_forbidden =
        |letter: char| (letter.is_control() && letter != '\n') || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace(is_forbidden, "\u{fffd}")
}

fn details(outcome: &Outcome) -> String {
    outcome.error.as_ref().map_or_else(|| outcome.lines().join("\n"), Error::to_string)
}

fn outcome_json(outcome: &Outcome) -> Value {
    json!({
        "name": outcome.name,
        "path": slashed(&outcome.path),
        "expected": outcome.expected.as_deref().map(slashed),
        "verdict": outcome.verdict.to_string(),
        "causes": outcome.causes,
        "mismatch": outcome.mismatch.as_ref().map(mismatch_json),
        "error": outcome.error.as_ref().map(Error::to_string),
        "notes": Value::from_iter(outcome.notes.iter().map(Note::message)),
    })
}

fn mismatch_json(mismatch: &Mismatch) -> Value {
    json!({
        "first_frame": mismatch.first_frame(),
        "bad_frames": mismatch.bad_frames(),
        "frames": mismatch.frames.len(),
        "region": rect_json(mismatch.region),
        "most_pixels": mismatch.most_pixels,
        "largest_difference": mismatch.furthest,
    })
}

fn rect_json(rect: Rect) -> Option<Value> {
    let Size { width, height } = rect.size();
    (!rect.is_empty()).then(|| json!({ "x": rect.left, "y": rect.top, "width": width, "height": height }))
}
