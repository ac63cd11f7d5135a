//! Which files of a project a test takes, and why it leaves out the others.
//!
//! Whatever has a golden is tested, wherever it is. Being hidden or ignored only excuses a file from needing one.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use super::{Test, layout, stored};
use crate::{
    base::Files,
    compare::untested::{Omission, Untested},
    import::{Format, Kind},
    output::resolve,
    pipeline::Input,
    project::{Entry, Listed, NumberedImages, Project, SkipReason, Visibility, goldens},
};

/// What is in and below one folder, to a test.
pub(super) struct Inventory {
    pub project: Project,
    /// The scenes and sheets that have goldens.
    with_goldens: HashSet<PathBuf>,
    /// The PNG files in a golden's place that have no source. Some may be art, or another tool's.
    pub strays: Vec<PathBuf>,
    /// Those, and the goldens that have one.
    in_goldens_place: HashSet<PathBuf>,
}

/// What a test does about one file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Treatment {
    Tested,
    LeftOut(Omission),
    /// It is tested through other inputs, or is no art.
    Needless,
}

impl Inventory {
    pub fn of(root: &Path) -> Self {
        let is_in_place = |path: &Path| goldens::is_in_goldens_place_below(root, path);
        let mut project = Project::of(root, &Files::new(), |listed| skips(listed, is_in_place(listed.path)));
        let sources = project.entries().par_iter().filter(|entry| entry.is_beside_goldens && has_goldens(entry));
        let mut with_goldens: HashSet<PathBuf> = sources.map(|entry| entry.path.clone()).collect();
        let others = project.entries().iter().map(|entry| &entry.path).filter(|path| !with_goldens.contains(*path));
        let in_goldens_place: HashSet<PathBuf> = others.filter(|path| is_in_place(path)).cloned().collect();

        let has_goldens = |run: &NumberedImages<Entry>| {
            run.frames[0].is_beside_goldens && !goldens_of(&run.pattern).is_ok_and(|all| all.is_empty())
        };
        // Frames that have goldens of their own go on being tested one by one, and need no more.
        let is_free = |frame: &&Entry| !with_goldens.contains(&frame.path) && !in_goldens_place.contains(&frame.path);
        let is_new_animation = |run: &NumberedImages<Entry>| {
            run.frames.iter().all(is_free)
                && run.is_mostly(|frame| frame.visibility == Visibility::Visible)
                && project.is_animation(run)
        };
        let tested_patterns = project.patterns(has_goldens);
        let new_patterns = project.patterns(|run| !has_goldens(run) && is_new_animation(run));
        project.join_frames(&tested_patterns.iter().cloned().chain(new_patterns).collect());
        with_goldens.extend(tested_patterns);

        let strays = without_live_goldens(&in_goldens_place, &with_goldens);
        Self { project, with_goldens, strays, in_goldens_place }
    }

    /// Its entries that are neither goldens nor in the place of one.
    pub fn sources(&self) -> impl ParallelIterator<Item = &Entry> {
        self.project.entries().par_iter().filter(|entry| !self.in_goldens_place.contains(&entry.path))
    }

    pub fn has_goldens(&self, entry: &Entry) -> bool {
        self.with_goldens.contains(&entry.path)
    }

    /// Every pixel of an image is under a golden, or else the image is left out by name.
    pub fn treatment(&self, entry: &Entry, test: &Test) -> Treatment {
        use Treatment::{LeftOut, Needless, Tested};
        if self.has_goldens(entry) {
            return Tested;
        }
        match (entry.skip, entry.visibility) {
            (Some(SkipReason::Unread(_)), _) => LeftOut(Omission::NotDrawn),
            // Its owner is tested or named.
            _ if entry.format == Some(Format::UnityMeta) => Needless,
            (Some(SkipReason::Part), _) if self.project.inputs_using(entry).next().is_none() => {
                LeftOut(Omission::NotDrawn)
            }
            (Some(SkipReason::Frame), _) => Needless,
            _ if !entry.is_drawable() => Needless,
            (Some(SkipReason::Owned), _) if self.is_shown_whole(entry, test) => Needless,
            (_, Visibility::Ignored) => LeftOut(Omission::Ignored),
            (_, Visibility::Hidden | Visibility::Cached) => LeftOut(Omission::Hidden),
            (Some(SkipReason::EarlierOutput), _) => LeftOut(Omission::EarlierOutput),
            (None, _) if test.recursive || entry.kind() == Some(Kind::Scene) => Tested,
            // What is in use is tested through its users. The rest gets goldens, but does not fail without them.
            (Some(SkipReason::Owned), _) if test.recursive && test.update && !self.has_faulty_user(entry) => Tested,
            _ => LeftOut(Omission::NoGoldens),
        }
    }

    /// Whether all that is drawn in an image is in the cells of tested sheets. Without `recursive`, it is enough that
    /// those are counted as having no goldens.
    pub fn is_shown_whole(&self, image: &Entry, test: &Test) -> bool {
        let counts = |user: &Entry| !test.recursive || self.treatment(user, test) == Treatment::Tested;
        let unshown = || self.project.unshown_art(image, counts);
        image.format == Some(Format::Image) && unshown().is_some_and(|art| art.rect().is_empty())
    }

    /// Once its atlas is mended, a page needs no goldens.
    fn has_faulty_user(&self, entry: &Entry) -> bool {
        self.project.inputs_using(entry).any(|user| user.is_faulty)
    }

    /// The folders that were not searched.
    pub fn untested_folders(&self) -> impl Iterator<Item = Untested> {
        Untested::folders(&self.project.passed_over)
    }
}

/// A test writes goldens beside their sources, so it follows a link out of the project only to goldens that are there.
fn skips(listed: &Listed, is_in_goldens_place: bool) -> Option<SkipReason> {
    let path = listed.path;
    let leads_to_goldens = || path.ends_with(goldens::FOLDER) || path.join(goldens::FOLDER).is_dir();
    let is_elsewhere = listed.is_other_checkout() || (listed.is_folder && listed.is_link && !leads_to_goldens());
    let may_have_goldens = || listed.is_beside_goldens && goldens::golden_of(path).symlink_metadata().is_ok();
    match listed.visibility {
        // The walk has named the cache itself.
        Visibility::Cached if is_elsewhere => Some(SkipReason::Unrelated),
        Visibility::Cached if !listed.is_folder && !is_in_goldens_place && !may_have_goldens() => {
            Some(SkipReason::Unrelated)
        }
        _ => is_elsewhere.then_some(SkipReason::NotSearched),
    }
}

/// A source that is damaged past recognition still has its goldens, and must not drop out of the test.
fn has_goldens(source: &Entry) -> bool {
    // Testing it reports why its goldens cannot be listed.
    let Ok(goldens) = goldens_of(&source.path) else { return true };
    // A link that leads nowhere is a source that cannot be read, but a pipe must never be opened.
    let is_special = || source.path.exists() && !source.path.is_file();
    !goldens.is_empty()
        && !is_special()
        && (source.is_drawable() || goldens.iter().any(|golden| stored::may_be_golden(golden)))
}

/// The files at the paths that a source's goldens have.
fn goldens_of(source: &Path) -> crate::Result<Vec<PathBuf>> {
    let path = goldens::golden_of(source);
    if !Input::is_scene(source) {
        return layout::images_in(&path);
    }
    let exists = path.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir());
    Ok(Vec::from_iter(exists.then_some(path)))
}

/// The `images` that are no goldens of the `sources`. Paths are resolved, for links and letter case.
fn without_live_goldens(images: &HashSet<PathBuf>, sources: &HashSet<PathBuf>) -> Vec<PathBuf> {
    // Nearly all are spelt as their sources are, which spares asking the disk.
    let as_spelt: HashSet<PathBuf> = sources.iter().map(|source| goldens::golden_of(source)).collect();
    let is_spelt_so = |golden: &&PathBuf| golden.ancestors().take(2).any(|path| as_spelt.contains(path));
    let others: Vec<&PathBuf> = images.iter().filter(|golden| !is_spelt_so(golden)).collect();
    if others.is_empty() {
        return Vec::new();
    }
    let live_paths = |source: &PathBuf| {
        let path = goldens::golden_of(source);
        let links = layout::images_in(&path).unwrap_or_default().into_iter().filter(|golden| golden.is_symlink());
        links.chain([path]).map(|path| resolve(&path))
    };
    let live: HashSet<PathBuf> = sources.par_iter().flat_map_iter(live_paths).collect();
    // A scene's golden is itself live, and a sheet's is in a folder that is.
    let is_live = |golden: &PathBuf| golden.ancestors().take(2).any(|path| live.contains(&resolve(path)));
    others.into_par_iter().filter(|golden| !is_live(golden)).cloned().collect()
}
