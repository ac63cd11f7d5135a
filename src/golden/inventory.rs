//! The scenes, sheets and goldens below a folder. `test` and `diff` both search with this.
//!
//! Whatever has something to be compared with is compared, wherever it is. `.gitignore` only excuses a file from
//! needing a golden or a counterpart.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{
    layout,
    listing::{ListedFile, Listing, Visibility},
    stored,
};
use crate::{
    base::{Error, Files},
    compare::outcome::path_order,
    output::{resolve, signature},
    pipeline::Input,
    project::{NumberedImages, frame_runs, is_input, is_scene_or_map, parts_of, without_dot},
    sheet::Sheet,
};

/// A scene or a sheet that a search found.
pub(crate) struct FoundSource {
    pub path: PathBuf,
    pub has_goldens: bool,
    pub role: SourceRole,
}

/// How a source stands to the others, which decides whether it needs goldens of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SourceRole {
    /// It stands by itself.
    Standalone,
    /// An image that a scene or a map cuts, and may not show all of.
    SceneArt,
    /// An image that an atlas or a sheet file describes, and which is compared through that.
    AtlasPage,
    /// A loose frame, which is tested through the pattern that stands for its animation.
    Frame,
    /// What an earlier run wrote, such as a preview or a picture for a review.
    EarlierOutput,
    /// Hidden, or matched by a `.gitignore`.
    Ignored,
}

/// Which of the files that `.gitignore` matches are opened, to see whether they are inputs. There may be very many.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OpenIgnored {
    Scenes,
    All,
}

/// What is in and below one folder.
#[derive(Default)]
pub(crate) struct Inventory {
    /// In natural order.
    pub sources: Vec<FoundSource>,
    /// The PNG files in a golden's place that have no source. Some may be art, or another tool's.
    pub strays: Vec<PathBuf>,
    /// Hidden and ignored files that have no goldens, and were not opened.
    pub unopened: Vec<PathBuf>,
    /// The images that the sources name.
    pub art: Vec<PathBuf>,
    /// Links to folders elsewhere, and hidden or ignored checkouts.
    pub unsearched: Vec<PathBuf>,
    /// One for each folder that could not be listed.
    pub errors: Vec<Error>,
}

/// What one file turns out to be.
enum FileRole {
    Source { has_goldens: bool },
    InGoldensPlace,
    Unopened,
    Unrelated,
}

impl Inventory {
    pub fn of(root: &Path, open_ignored: OpenIgnored) -> Self {
        let Listing { files, unsearched, errors } = Listing::of(root);
        let shared = Files::new();
        let roles: Vec<FileRole> = files.par_iter().map(|file| role_of(file, root, open_ignored, &shared)).collect();
        let unsearched = unsearched.iter().map(|folder| without_dot(folder).into()).collect();
        let mut inventory = Self { unsearched, errors, ..Self::default() };
        for (file, role) in files.iter().zip(roles) {
            let path = without_dot(&file.path).to_path_buf();
            match role {
                FileRole::Source { has_goldens } => {
                    let is_visible = file.visibility == Visibility::Visible;
                    let role = if is_visible { SourceRole::Standalone } else { SourceRole::Ignored };
                    inventory.sources.push(FoundSource { path, has_goldens, role });
                }
                FileRole::InGoldensPlace => inventory.strays.push(path),
                FileRole::Unopened => inventory.unopened.push(path),
                FileRole::Unrelated => {}
            }
        }
        inventory.sort_sources();
        inventory.drop_live_goldens();
        inventory.assign_image_roles();
        inventory.find_earlier_outputs();
        inventory
    }

    /// Adds a source such as `run_%d.png` for each animation that is in loose frames.
    ///
    /// Frames that have goldens of their own go on being tested one by one, and need no more.
    pub fn with_loose_frames(mut self) -> Self {
        let files = Files::new();
        let by_path: HashMap<&Path, &FoundSource> = self.sources.iter().map(|source| (&*source.path, source)).collect();
        let source_of = |run: &NumberedImages| {
            let has_goldens = has_goldens(&run.pattern);
            let is_tested_by_frame = run.frames.iter().any(|frame| by_path[frame].has_goldens);
            let belongs_to_others = run.is_mostly(|frame| by_path[frame].role != SourceRole::Standalone);
            let is_one_source = has_goldens || (!is_tested_by_frame && !belongs_to_others && run.is_animation(&files));
            is_one_source.then(|| FoundSource { path: run.pattern.clone(), has_goldens, role: SourceRole::Standalone })
        };
        let runs = frame_runs(self.sources.iter().map(|source| &*source.path));
        let patterns: Vec<Option<FoundSource>> = runs.par_iter().map(source_of).collect();
        let mut frames: HashSet<PathBuf> = HashSet::new();
        for (run, pattern) in runs.iter().zip(&patterns) {
            if pattern.is_some() {
                frames.extend(run.frames.iter().map(PathBuf::from));
            }
        }
        for source in self.sources.iter_mut().filter(|source| frames.contains(&source.path)) {
            source.role = SourceRole::Frame;
        }
        self.sources.extend(patterns.into_iter().flatten());
        self.sort_sources();
        self.drop_live_goldens();
        self
    }

    fn sort_sources(&mut self) {
        self.sources.sort_by(|a, b| path_order(&a.path, &b.path));
    }

    /// Takes the goldens that have a source out of the strays. Paths are resolved, for links and letter case.
    fn drop_live_goldens(&mut self) {
        let mut live = HashSet::new();
        for source in self.sources.iter().filter(|source| source.has_goldens) {
            let golden_path = layout::golden_of(&source.path);
            live.insert(resolve(&golden_path));
            for golden in layout::images_in(&golden_path).unwrap_or_default() {
                if golden.is_symlink() {
                    live.insert(resolve(&golden));
                }
            }
        }
        // A scene's golden is itself live, and a sheet's is in a folder that is.
        let is_live = |golden: &PathBuf| golden.ancestors().take(2).any(|path| live.contains(&resolve(path)));
        self.strays = std::mem::take(&mut self.strays).into_par_iter().filter(|golden| !is_live(golden)).collect();
    }

    /// Finds the images that belong to another source.
    fn assign_image_roles(&mut self) {
        let files = Files::new();
        let parts_and_their_role = |source: &FoundSource| {
            let role = if is_scene_or_map(&source.path, &files) { SourceRole::SceneArt } else { SourceRole::AtlasPage };
            (parts_of(&source.path, &files), role)
        };
        let all_parts: Vec<_> = self.sources.par_iter().map(parts_and_their_role).collect();
        let mut roles = HashMap::new();
        for (parts, role) in all_parts {
            for part in parts {
                let known = roles.entry(part).or_insert(role);
                if role == SourceRole::AtlasPage {
                    *known = role;
                }
            }
        }
        for source in self.sources.iter_mut().filter(|source| Sheet::is_picture_file(&source.path)) {
            // A folder of thousands of frames has no parts, and is spared resolving each.
            let role = if roles.is_empty() { None } else { roles.get(&resolve(&source.path)) };
            match role {
                Some(SourceRole::SceneArt) if source.role == SourceRole::Ignored => {}
                Some(&role) => source.role = role,
                None => {}
            }
        }
        self.art = roles.into_keys().collect();
    }

    /// Finds the images that an earlier run wrote, and that nobody has edited or used since.
    fn find_earlier_outputs(&mut self) {
        let is_output = |source: &FoundSource| {
            source.role == SourceRole::Standalone
                && Sheet::is_picture_file(&source.path)
                && signature::is_ours(&source.path)
        };
        let are_outputs: Vec<bool> = self.sources.par_iter().map(is_output).collect();
        // Whoever tests a folder of nothing but outputs means those.
        if !are_outputs.contains(&false) {
            return;
        }
        for (source, is_output) in self.sources.iter_mut().zip(are_outputs) {
            if is_output {
                source.role = SourceRole::EarlierOutput;
            }
        }
    }
}

fn role_of(file: &ListedFile, root: &Path, open_ignored: OpenIgnored, files: &Files) -> FileRole {
    let path = &file.path;
    // A link that leads nowhere is a source that cannot be read, but a pipe must never be opened.
    let is_special = path.exists() && !path.is_file();
    if file.is_beside_goldens && !is_special && has_goldens(path) {
        return FileRole::Source { has_goldens: true };
    }
    if layout::is_in_goldens_place(path.strip_prefix(root).unwrap_or(path)) {
        return FileRole::InGoldensPlace;
    }
    let is_opened = match file.visibility {
        Visibility::Visible => true,
        Visibility::Ignored => open_ignored == OpenIgnored::All || Input::is_scene(path),
        Visibility::Hidden => false,
    };
    if !is_opened {
        return FileRole::Unopened;
    }
    // A file that does not parse is kept, so that it is reported.
    if path.is_file() && is_input(path, files).unwrap_or(file.visibility == Visibility::Visible) {
        FileRole::Source { has_goldens: false }
    } else {
        FileRole::Unrelated
    }
}

/// A source that is damaged past recognition still has its goldens, and must not drop out of the test.
fn has_goldens(source: &Path) -> bool {
    let golden_path = layout::golden_of(source);
    let goldens = if Input::is_scene(source) {
        let exists = golden_path.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir());
        if exists { vec![golden_path] } else { Vec::new() }
    } else {
        match layout::images_in(&golden_path) {
            Ok(goldens) => goldens,
            // Testing it reports why.
            Err(_) => return true,
        }
    };
    if goldens.is_empty() {
        return false;
    }
    goldens.iter().any(|golden| stored::may_be_golden(golden)) || is_input(source, &Files::new()).unwrap_or(true)
}
