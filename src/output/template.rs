//! Output paths with `{name}`, `{path}`, `{ext}` and `{sequence}` in them.

use std::path::{Component, Path, PathBuf};

use super::{Format, FramePattern, Output, Target, ours::Ours};
use crate::base::{Diagnostic, Files, Result, words};

const FIELDS: [&str; 4] = ["name", "path", "ext", "sequence"];
/// File systems allow 255 bytes in a name, which may hold two fields and an ending.
const LONGEST_NAME: usize = 120;
/// Names that Windows keeps for devices, whatever their extension. The second kind end in a digit.
const DEVICES: [&str; 4] = ["con", "prn", "aux", "nul"];
const NUMBERED_DEVICES: [&str; 2] = ["com", "lpt"];

/// An output path as the user wrote it.
#[derive(Clone)]
pub struct Template {
    path: PathBuf,
    /// The output at that path, with its fields still in it. It settles the format, and whether there are frames.
    unfilled: Output,
}

/// What fills a [`Template`].
#[derive(Clone, Copy, Debug)]
pub struct Names<'a> {
    /// The input's path below the folder that was searched, without its extension. Its last part is `{name}`.
    pub path: &'a Path,
    /// The input's extension, which tells `hero.aseprite` from `hero.json`.
    pub extension: &'a str,
    /// The sequence that is played.
    pub sequence: &'a str,
}

impl Template {
    /// Checks the fields in `path`, and that its format is known.
    pub fn new(path: impl Into<PathBuf>, format: Option<Format>) -> Result<Self> {
        let path = path.into();
        let text = path.to_string_lossy();
        let fields = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        for field in fields.filter(|field| !FIELDS.contains(field) && field.chars().all(char::is_alphabetic)) {
            let braced = format!("{{{field}}}");
            let mut folders = path.ancestors().filter(|folder| folder.is_dir());
            let is_part_of_a_real_name = folders.any(|folder| folder.to_string_lossy().contains(&braced));
            if !is_part_of_a_real_name {
                let problem = Diagnostic::new(format!("unknown field `{{{field}}}` in the output path"));
                return Err(problem.with_hint(words::advice(field, FIELDS)).into());
            }
        }
        let unfilled = Output::new(&path, format)?;
        Ok(Self { path, unfilled })
    }

    /// Whether it gives one output for each sequence.
    pub fn is_per_sequence(&self) -> bool {
        self.path.to_string_lossy().contains("{sequence}")
    }

    /// Whether it gives each input its own outputs.
    pub fn is_per_input(&self) -> bool {
        let text = self.path.to_string_lossy();
        text.contains("{name}") || text.contains("{path}")
    }

    /// Whether `path` is an unedited output of ours, of the kind and in the folder that this writes, and so no input
    /// for a search.
    pub fn wrote(&self, path: &Path) -> bool {
        let extension = path.extension();
        let is_our_kind = match &self.unfilled.target {
            Target::Frames(_) => extension.is_some_and(|extension| extension.eq_ignore_ascii_case("png")),
            _ if self.path.extension() == extension => true,
            _ => self.unfilled.companion().is_some_and(|companion| companion.extension() == extension),
        };
        if !is_our_kind {
            return false;
        }
        let Ok(folder) = dunce::canonicalize(self.fixed_folder().join(".")) else { return false };
        dunce::canonicalize(path).is_ok_and(|file| file.starts_with(&folder)) && Ours::Output.is_at(path, &Files::new())
    }

    /// The deepest folder of the path that has no field in it.
    fn fixed_folder(&self) -> &Path {
        let deepest = if self.path.is_dir() { &self.path } else { self.path.parent().unwrap_or(Path::new("")) };
        deepest.ancestors().find(|folder| !folder.to_string_lossy().contains('{')).unwrap_or(Path::new(""))
    }

    /// The output for one input and sequence. A name fills one part of the path, and cannot leave its folder.
    pub fn output(&self, names: Names) -> Output {
        let text = self.path.to_string_lossy();
        if !FIELDS.iter().any(|field| text.contains(&format!("{{{field}}}"))) {
            return self.unfilled.clone();
        }
        let mut parts = Vec::new();
        for part in names.path.components() {
            if let Component::Normal(part) = part {
                parts.push(safe(&part.to_string_lossy()));
            }
        }
        let values = [
            parts.last().cloned().unwrap_or_else(|| safe("")),
            parts.join("/"),
            safe(names.extension),
            safe(names.sequence),
        ];
        let filled = PathBuf::from(fill(&text, &values));
        // The template decides the kind of output: a sequence named `a.gif` in `out/{sequence}` must not.
        let target = match self.unfilled.target {
            Target::Frames(_) => {
                Target::Frames(FramePattern::parse(&filled).unwrap_or_else(|| FramePattern::in_folder(&filled)))
            }
            _ => Target::File { path: filled, chosen: true },
        };
        Output { format: self.unfilled.format, target }
    }
}

/// Replaces each of [`FIELDS`] with its value, in one pass so that a value is never searched for fields itself.
fn fill(template: &str, values: &[String]) -> String {
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_string();
    for piece in pieces {
        let (name, after) = piece.split_once('}').unwrap_or_default();
        match FIELDS.iter().position(|field| *field == name) {
            Some(field) => filled.extend([&values[field], after]),
            None => filled.extend(["{", piece]),
        }
    }
    filled
}

/// A name made fit to be one part of a path on any system.
pub(crate) fn safe(name: &str) -> String {
    let unfit = |letter: char| letter.is_control() || r#"/\:*?"<>|%"#.contains(letter);
    let mut name = name[..name.floor_char_boundary(LONGEST_NAME)].replace(unfit, "_");
    if name.starts_with('.') {
        name.replace_range(..1, "_");
    }
    let stem = name.split('.').next().unwrap_or_default().to_lowercase();
    let numbered = stem.strip_suffix(|digit: char| digit.is_ascii_digit());
    if DEVICES.contains(&stem.as_str()) || numbered.is_some_and(|stem| NUMBERED_DEVICES.contains(&stem)) {
        name.insert(0, '_');
    }
    if name.is_empty() || name.ends_with(['.', ' ']) {
        name.push('_');
    }
    name
}
