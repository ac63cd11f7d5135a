//! Whatever a user points at: a scene, or a sheet to show by itself.

use std::path::{Path, PathBuf};

use super::{Animation, View};
use crate::{
    base::{Files, Result},
    scene::Scene,
    sheet::{Sheet, SheetOptions},
};

/// A loaded input.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is one for each file, so a box would save nothing")]
pub enum Input {
    /// A `.toml` file other than a `.sheet.toml`.
    Scene(Scene),
    /// Anything else, with the options that choose what to play.
    Sheet(Sheet, SheetOptions),
}

impl Input {
    /// Loads a scene or a sheet, recording in `files` every path that it reads or misses. `options` are for sheets.
    pub fn open(path: &Path, options: &SheetOptions, files: &Files) -> Result<Self> {
        if Self::is_scene(path) {
            Scene::open_with(path, files).map(Self::Scene)
        } else {
            Ok(Self::Sheet(Sheet::open(path, options, files)?, options.clone()))
        }
    }

    /// Whether this is the name of a scene.
    pub fn is_scene(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) && !Sheet::is_keys_file(path)
    }

    /// What to call the outputs of an input: `hero` for `hero.sheet.toml`, `run` for `run/` or `art/run_*.png`.
    pub fn stem(path: &Path) -> PathBuf {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = if path.is_dir() {
            &name
        } else {
            let second = [".sheet.toml", ".atlas.txt"].into_iter().any(|ending| name.to_lowercase().ends_with(ending));
            let stem = name.rsplitn(if second { 3 } else { 2 }, '.').last().unwrap_or(&name);
            if path.exists() {
                stem
            } else {
                stem.split(['*', '?', '[', '{']).next().unwrap_or(stem).trim_end_matches(['_', '-', '.', ' '])
            }
        };
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        let folder_name = || Some(dunce::canonicalize(folder.join(".")).ok()?.file_name()?.into());
        Some(stem)
            .filter(|stem| !stem.is_empty())
            .map(PathBuf::from)
            .or_else(folder_name)
            .unwrap_or_else(|| "animation".into())
    }

    /// The scene, or the sequence of the sheet that its options choose.
    pub fn animation(&self, view: &View) -> Result<Animation> {
        match self {
            Self::Scene(scene) => Animation::of_scene(scene, view),
            Self::Sheet(sheet, options) => Animation::of_sequence(sheet, &sheet.choose(options)?, view),
        }
    }

    /// Each sequence of a sheet, or just the one that its options choose; for a scene, the scene.
    pub fn animations(&self, view: &View) -> Result<Vec<Animation>> {
        match self {
            Self::Scene(_) => Ok(vec![self.animation(view)?]),
            Self::Sheet(sheet, options) => sheet
                .choose_each(options)?
                .iter()
                .map(|sequence| Animation::of_sequence(sheet, sequence, view))
                .collect(),
        }
    }

    /// A sheet's sequences side by side, labelled; for a scene, the scene.
    pub fn board(&self, view: &View) -> Result<Animation> {
        match self {
            Self::Scene(_) => self.animation(view),
            Self::Sheet(sheet, options) => Animation::of_board(sheet, &sheet.choose_each(options)?, view),
        }
    }
}

impl Animation {
    /// Loads a scene, or a sheet with all its frames in order.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Input::open(path.as_ref(), &SheetOptions::default(), &Files::new())?.animation(&View::default())
    }
}
