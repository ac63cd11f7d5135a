//! A short table for a pull request, with a picture of each change beside it.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;

use super::{legible, review_picture};
use crate::{
    base::{Diagnostic, Files, InFile, Result, words},
    compare::run::Run,
    output::{ours::Ours, write_whole},
};

/// GitHub refuses a comment of over 65,536 characters. Rows stop before this many bytes.
const MOST_BYTES: usize = 60_000;
/// A longer name or cause is cut short.
const LONGEST_TEXT: usize = 300;
/// What is escaped in the address of a picture.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

impl Run {
    /// A Markdown table of all that did not simply pass, without pictures.
    pub fn to_markdown(&self) -> String {
        self.markdown(&BTreeMap::new())
    }

    /// Writes that table, and beside `summary.md` the animations `summary-1.png` and so on, which it shows.
    ///
    /// It replaces or deletes such pictures from an earlier run, and fails rather than replace any other.
    pub fn write_markdown(&self, path: &Path) -> Result<()> {
        // A pipe or a device has no folder to put pictures in.
        let has_folder = path.is_file() || !path.exists();
        let pictures = if has_folder { self.write_pictures(path)? } else { BTreeMap::new() };
        write_whole(path, self.markdown(&pictures).as_bytes())
    }

    /// Writes the pictures of a summary, and gives their paths by the indices of their outcomes.
    fn write_pictures(&self, summary: &Path) -> Result<BTreeMap<usize, PathBuf>> {
        let picture_path = |number: usize| {
            let mut name = summary.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{number}.png"));
            summary.with_file_name(name)
        };
        let is_ours = |picture: &Path| Ours::ReviewPicture.is_at(picture, &Files::new());
        let with_mismatch = |(&index, comparison)| Some((index, comparison, self.mismatch_of(index)?));
        let shown: Vec<_> = self.replays.par_iter().filter_map(with_mismatch).collect();

        let mut pictures = BTreeMap::new();
        for &(index, ..) in &shown {
            let path = picture_path(pictures.len() + 1);
            if path.symlink_metadata().is_ok() && !is_ours(&path) {
                let problem = format!("{} would be lost: it is not a picture of a change", path.display());
                let hint = "give the summary another name, or a folder of its own";
                return Err(Diagnostic::new(problem).with_hint(hint).into());
            }
            pictures.insert(index, path);
        }
        shown.par_iter().with_max_len(1).try_for_each(|(index, comparison, mismatch)| {
            review_picture::write(comparison, mismatch, &pictures[index])
        })?;
        for stale in (pictures.len() + 1..).map(picture_path).take_while(|picture| is_ours(picture)) {
            fs::remove_file(&stale).in_file(&stale)?;
        }
        Ok(pictures)
    }

    /// `pictures` are by the indices of their outcomes.
    fn markdown(&self, pictures: &BTreeMap<usize, PathBuf>) -> String {
        let mut text = format!("**spriteanim {}:** {self}\n", self.command);
        let mut groups = self.grouped_by_cause();
        groups.sort_by_key(|(indices, _)| self.outcomes()[indices[0]].verdict);
        let mut rows = Vec::new();
        for (indices, shared) in &groups {
            for (place, &index) in indices.iter().enumerate() {
                let outcome = &self.outcomes()[index];
                let mut parts: Vec<String> = match shared {
                    Some(_) if place > 0 => vec!["the same".into()],
                    Some(causes) => causes.iter().map(|cause| code(cause)).collect(),
                    // The figures say little once there is a cause.
                    None if outcome.causes.is_empty() || outcome.error.is_some() => {
                        outcome.lines().iter().map(|line| code(line)).collect()
                    }
                    None => outcome.causes.iter().map(|cause| code(cause)).collect(),
                };
                if let Some(name) = pictures.get(&index).and_then(|picture| picture.file_name()) {
                    let address = utf8_percent_encode(&name.to_string_lossy(), ESCAPED).to_string();
                    parts.push(format!("![before, after and difference]({address})"));
                }
                rows.push(format!("| {} | {} | {} |\n", outcome.verdict, code(&outcome.name), parts.join("<br>")));
            }
        }
        if !rows.is_empty() {
            text.push_str("\n| Verdict | Input | What changed |\n|---|---|---|\n");
        }
        for (written, row) in rows.iter().enumerate() {
            if text.len() + row.len() > MOST_BYTES {
                text.push_str(&format!("\nThis leaves out {}.\n", words::count(rows.len() - written, "more row")));
                break;
            }
            text.push_str(row);
        }
        text
    }
}

/// Text that stays text in a table's cell. Inside `<code>`, GitHub makes no mention of `@name` and no link of `#12`.
fn code(text: &str) -> String {
    let mut escaped = String::new();
    for letter in legible(text).chars().take(LONGEST_TEXT) {
        // `www.` would begin a link.
        let is_plain = " -,/#();%".contains(letter) || (letter == '.' && !escaped.to_lowercase().ends_with("www"));
        match letter {
            '\n' => escaped.push(' '),
            _ if letter.is_ascii_punctuation() && !is_plain => escaped.push_str(&format!("&#{};", u32::from(letter))),
            _ => escaped.push(letter),
        }
    }
    let rest = if text.chars().count() > LONGEST_TEXT { "…" } else { "" };
    format!("<code>{escaped}{rest}</code>")
}
