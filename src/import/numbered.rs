//! Images that are numbered at the end of their names, and the path that stands for them all: `run_%d.png`.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    base::{EntryKind, Files, Result},
    import::Format,
    infer::names::split_off_digits,
};

/// Stands for a number with any padding.
const NUMBER: &str = "%d";

/// The name of a numbered image, in parts.
pub(crate) struct NumberedName<'a> {
    whole: &'a str,
    pub prefix: &'a str,
    pub number: u64,
    /// The extension, after any `)` or `@2x`.
    ending: &'a str,
}

impl<'a> NumberedName<'a> {
    pub fn of(path: &'a Path) -> Option<Self> {
        let name = path.file_name()?.to_str().filter(|_| Format::Image.matches(path))?;
        let (stem, _) = name.rsplit_once('.')?;
        let unscaled = stem.strip_suffix("@2x").or(stem.strip_suffix("@3x")).unwrap_or(stem);
        let numbered = unscaled.strip_suffix(')').unwrap_or(unscaled);
        let (prefix, digits) = split_off_digits(numbered);
        let number = digits.parse().ok()?;
        Some(Self { whole: name, prefix, number, ending: &name[numbered.len()..] })
    }

    /// The name with `%d` in place of its number.
    pub fn pattern(&self) -> String {
        format!("{}{NUMBER}{}", self.prefix, self.ending)
    }
}

/// What the frames are called, if this is spelt as a pattern: `run` for `run_%d.png`, and nothing for `%d.png`.
pub(crate) fn pattern_stem(path: &Path) -> Option<&str> {
    let (prefix, _) = path.file_name()?.to_str()?.rsplit_once(NUMBER)?;
    Format::Image.matches(path).then(|| prefix.trim_end_matches(['_', '-', '.', ' ', '(', '#']))
}

/// The images that a pattern stands for, in order of number; at least one.
pub(super) fn images(pattern: &Path, files: &Files) -> Result<Vec<PathBuf>> {
    let folder = pattern.with_file_name(".");
    // A new frame changes the load, so a watcher must know the folder.
    files.record(&folder);
    // One folder may hold a thousand animations, and is listed once for them all.
    let by_pattern = files.shared(&folder, "numbered images", |files| Arc::new(images_by_pattern(&folder, files)));
    let wanted = pattern.file_name().unwrap_or_default().to_string_lossy();
    let matches = by_pattern.get(&wanted.to_lowercase()).into_iter().flatten();
    let mut names: Vec<NumberedName> = matches.filter_map(|path| NumberedName::of(path)).collect();
    names.sort_by_key(|name| name.number);
    // Letter case matters only where it tells two runs apart.
    if names.windows(2).any(|pair| pair[0].number == pair[1].number) {
        names.retain(|name| name.pattern() == wanted);
    }
    if names.is_empty() {
        return Err(format!("no image matches `{wanted}`").into());
    }
    Ok(names.iter().map(|name| pattern.with_file_name(name.whole)).collect())
}

/// A folder's numbered images, by their patterns in lower case.
fn images_by_pattern(folder: &Path, files: &Files) -> HashMap<String, Vec<PathBuf>> {
    let mut by_pattern: HashMap<String, Vec<PathBuf>> = HashMap::new();
    for (name, kind) in files.entries(folder).unwrap_or_default() {
        let entry = folder.join(name);
        if let Some(name) = NumberedName::of(&entry)
            && (kind == EntryKind::File || files.length(&entry).is_some())
        {
            by_pattern.entry(name.pattern().to_lowercase()).or_default().push(entry);
        }
    }
    by_pattern
}
