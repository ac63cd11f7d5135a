//! The inputs that the page may ask for: the one that was named, or what a search of a folder finds.

use std::{
    convert::Infallible,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{PreviewEvent, PreviewSetup, Watcher, loaded::new_pool, state::SharedState};
use crate::{
    base::{Files, Result},
    import::{Format, images, open_still},
    project::{Found, Search, frame_runs, without_dot},
};

/// What may be shown, as of one search.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Catalog {
    /// The path that the user gave is first, if it is an input itself. It is shown until another is chosen.
    pub entries: Vec<Found>,
    /// Whether the page lists the entries.
    pub is_listed: bool,
}

impl Catalog {
    /// One input, with nothing to choose.
    pub fn of_input(path: &Path) -> Self {
        Self { entries: vec![Found::named(path)], is_listed: false }
    }

    /// A folder of frames is one sheet, and any other is a list. One that may be either lists itself first.
    fn of_folder(setup: &PreviewSetup, found: &[Found], files: &Files) -> Self {
        let folder = &setup.path;
        let mut entries = found.to_vec();
        if !setup.is_recursive {
            let images = images(folder, files).unwrap_or_default();
            let sizes: Vec<_> = images.iter().filter_map(|image| Some(open_still(image, files)?.size)).collect();
            let is_own_image =
                |found: &Found| Format::Image.matches(&found.path) && found.path.parent() == Some(without_dot(folder));
            let has_only_images = !sizes.is_empty() && found.iter().all(is_own_image);
            let has_one_size = sizes.first().is_some_and(|first| sizes.iter().all(|size| size == first));
            let has_frames = are_mostly_numbered(&images);
            let is_animate_export = files.resolve(folder, "Animation.json").is_ok_and(|path| files.exists(&path));

            if is_animate_export || (has_only_images && (has_frames || has_one_size)) {
                return Self::of_input(folder);
            }
            if has_only_images || has_frames || (has_one_size && sizes.len() > 1) {
                entries.insert(0, Found::named(folder));
            }
        }
        Self { entries, is_listed: true }
    }
}

fn are_mostly_numbered(images: &[PathBuf]) -> bool {
    let runs = frame_runs(images.iter());
    let numbered: usize = runs.iter().map(|run| run.frames.len()).filter(|&frames| frames > 1).sum();
    2 * numbered > images.len()
}

/// Searches the folder now, and again after each change that may add or remove an input.
pub(super) fn follow_folder(state: &Arc<SharedState>) -> Result<Infallible> {
    let setup = &state.setup;
    // Threads of its own, so that no frame waits for a search.
    let pool = new_pool(state.pool.current_num_threads())?;
    let mut watcher = Watcher::new()?;
    let mut published = None;
    loop {
        let folders = Search::folders(&setup.path);
        watcher.follow(folders.iter().cloned(), |_| false)?;
        // What a text file holds decides whether it is an input, and which images it owns.
        watcher.follow_saves(|path| Format::of_name(path).is_some_and(Format::reads_others));

        let files = Files::new();
        let search = pool.install(|| Search::of(&setup.path, &setup.options, &files));
        let catalog = Catalog::of_folder(setup, &search.found, &files);
        if published.as_ref() != Some(&catalog) {
            if catalog.is_listed {
                state.send(PreviewEvent::Searched(search));
            }
            state.publish_catalog(&catalog)?;
            published = Some(catalog);
        }
        // A folder that came meanwhile is not watched yet.
        if Search::folders(&setup.path) == folders {
            watcher.wait()?;
        }
    }
}
