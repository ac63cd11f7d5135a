//! Whatever a user points at: a scene, or a sheet to show by itself.

use std::path::{Path, PathBuf};

use super::{Animation, View};
use crate::{
    base::{Files, Note, NoteKind, Result},
    import::{Format, pattern_stem},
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
    /// Loads a scene or a sheet, recording in `files` every path that it reads or misses. `options` are for sheets,
    /// but for their `settings`.
    pub fn open(path: &Path, options: &SheetOptions, files: &Files) -> Result<Self> {
        if Self::is_scene(path) {
            Scene::open_with_settings(path, &options.settings, files).map(Self::Scene)
        } else {
            Ok(Self::Sheet(Sheet::open(path, options, files)?, options.clone()))
        }
    }

    /// Whether this is the name of a scene.
    pub fn is_scene(path: &Path) -> bool {
        Format::Scene.matches(path)
    }

    /// What to call the outputs of an input: `hero` for `hero.sheet.toml`, `run` for `run/` or `art/run_*.png`.
    pub fn stem(path: &Path) -> PathBuf {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_folder = path.is_dir();
        let stem = if is_folder { &name } else { file_stem(path, &name) };
        if !stem.is_empty() {
            return stem.into();
        }
        let folder = if is_folder { path } else { path.parent().unwrap_or(path) };
        let folder = dunce::canonicalize(folder.join(".")).unwrap_or_default();
        folder.file_name().unwrap_or("animation".as_ref()).into()
    }

    /// What was decided on the user's behalf in loading it.
    pub fn notes(&self) -> Vec<Note> {
        let scene = match self {
            Self::Sheet(sheet, _) => return sheet.notes().to_vec(),
            Self::Scene(scene) => scene,
        };
        let mut notes = Vec::new();
        for (name, sheet) in scene.sheets() {
            let of_scene = |note: &Note| note.clone().about(format!("sheet {name}")).in_file(&scene.0.source.path);
            // A map's loop is cut only in a scene that gives no length of its own.
            let applies = |note: &&Note| note.kind() != NoteKind::Lost || scene.0.frames.is_none();
            notes.extend(sheet.notes().iter().filter(applies).map(of_scene));
        }
        notes
    }

    /// Whether it is a sheet of one picture, and no map.
    pub fn is_still(&self) -> bool {
        matches!(self, Self::Sheet(sheet, _) if sheet.cells().len() == 1 && sheet.map().is_none())
    }

    /// The scene, or the sequence of the sheet that its options choose.
    pub fn animation(&self, view: &View) -> Result<Animation> {
        match self {
            Self::Scene(scene) => Animation::of_scene(scene, view),
            Self::Sheet(sheet, options) => Animation::of_sequence(sheet, &sheet.choose(options)?, view),
        }
    }

    /// Each sequence or row of a sheet, or just those that its options choose; for a scene, the scene.
    pub fn animations(&self, view: &View) -> Result<Vec<Animation>> {
        let Self::Sheet(sheet, options) = self else { return Ok(vec![self.animation(view)?]) };
        let sequences = sheet.choose_each_or_rows(options)?;
        sequences.iter().map(|sequence| Animation::of_sequence(sheet, sequence, view)).collect()
    }

    /// The [`animations`](Self::animations), less the one that is just [`animation`](Self::animation) again.
    pub fn other_animations(&self, view: &View) -> Result<Vec<Animation>> {
        let Self::Sheet(sheet, options) = self else { return Ok(Vec::new()) };
        let whole = sheet.choose(options)?;
        let mut sequences = sheet.choose_each_or_rows(options)?;
        let is_alone = sequences.len() == 1;
        sequences.retain(|sequence| sequence.steps != whole.steps || !(is_alone || sequence.name == whole.name));
        sequences.iter().map(|sequence| Animation::of_sequence(sheet, sequence, view)).collect()
    }

    /// A sheet's sequences side by side, labelled; for a scene, the scene.
    pub fn board(&self, view: &View) -> Result<Animation> {
        match self {
            Self::Scene(_) => self.animation(view),
            Self::Sheet(sheet, options) => Animation::of_board(sheet, &sheet.choose_each_or_rows(options)?, view),
        }
    }
}

/// A file's `name` without its ending; of a glob or a numbered pattern, the part before that.
fn file_stem<'a>(path: &'a Path, name: &'a str) -> &'a str {
    let has_two_endings = Format::ending_of(path).is_some_and(|ending| ending.contains('.'));
    let stem = name.rsplitn(if has_two_endings { 3 } else { 2 }, '.').last().unwrap_or(name);
    if path.exists() {
        return stem;
    }
    let before_glob = stem.split(['*', '?', '[', '{']).next().unwrap_or(stem);
    pattern_stem(path).unwrap_or(before_glob.trim_end_matches(['_', '-', '.', ' ']))
}

impl Animation {
    /// Loads a scene, or a sheet with all its frames in order.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Input::open(path.as_ref(), &SheetOptions::default(), &Files::new())?.animation(&View::default())
    }
}
