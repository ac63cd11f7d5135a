//! Images that are numbered at the end of their names, and the path that stands for them all: `run_%d.png`.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use crate::{
    base::{Files, IdIndex, Result},
    sheet::Sheet,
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
        let name = path.file_name()?.to_str().filter(|_| Sheet::is_picture_file(path))?;
        let (stem, _) = name.rsplit_once('.')?;
        let unscaled = stem.strip_suffix("@2x").or(stem.strip_suffix("@3x")).unwrap_or(stem);
        let numbered = unscaled.strip_suffix(')').unwrap_or(unscaled);
        let prefix = numbered.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let number = numbered[prefix.len()..].parse().ok()?;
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
    Sheet::is_picture_file(path).then(|| prefix.trim_end_matches(['_', '-', '.', ' ', '(', '#']))
}

/// The images that a pattern stands for, in order of number; at least one.
pub(super) fn images(pattern: &Path, files: &Files) -> Result<Vec<PathBuf>> {
    let folder = pattern.with_file_name(".");
    // A new frame changes the load.
    files.exists(&folder);
    // One folder may hold a thousand animations, and is listed once for them all.
    let index = files.id_index(&folder, "numbered images", |files| index_folder(&folder, files));
    let wanted = pattern.file_name().unwrap_or_default().to_string_lossy();
    let names = (0..).map_while(|place| index.get(&index_key(&wanted, place)));
    let mut names: Vec<NumberedName> = names.filter_map(|name| NumberedName::of(name)).collect();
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

/// The names of a folder's numbered images, by [`index_key`].
fn index_folder(folder: &Path, files: &Files) -> IdIndex {
    let mut index = IdIndex::new();
    let mut counts: HashMap<String, usize> = HashMap::new();
    for entry in files.list(folder).unwrap_or_default() {
        let Some(name) = NumberedName::of(&entry).filter(|_| files.length(&entry).is_some()) else { continue };
        let count = counts.entry(name.pattern().to_lowercase()).or_default();
        index.insert(index_key(&name.pattern(), *count), name.whole.into());
        *count += 1;
    }
    index
}

/// `place` counts the images that match one pattern, from 0.
fn index_key(pattern: &str, place: usize) -> String {
    format!("{}/{place}", pattern.to_lowercase())
}
