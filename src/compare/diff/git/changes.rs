//! Finds the scenes and sheets that a set of changed files can affect.

use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
};

use rayon::prelude::*;

use crate::{
    base::{Files, Sides},
    compare::outcome::path_order,
    golden::{layout, stored},
    import::FileClass,
    output::resolve_folders,
    pipeline::Input,
    project::{classify, is_scene_or_map},
    scene::Scene,
    sheet::{Sheet, SheetOptions},
};

/// The endings of source code, prose and sound, which are taken to hold no art. Any other file may be read.
const NEVER_READ: [&str; 20] = [
    "c", "cpp", "cs", "gd", "gml", "go", "h", "hpp", "java", "js", "kt", "lua", "md", "mp3", "ogg", "py", "rs",
    "swift", "ts", "wav",
];

/// An input's path in each revision that has it.
pub(super) type InputPaths = Sides<Option<PathBuf>>;

/// The files that differ between two revisions.
pub(super) struct ChangedFiles<'a> {
    pub revisions: Sides<&'a Files>,
    /// Absolute, as are all the paths that are kept here.
    paths: HashSet<PathBuf>,
    /// The folders that gained or lost one of them.
    folders: HashSet<PathBuf>,
    /// Their names and those of the folders, by which most other files are ruled out without asking the disk.
    names: HashSet<String>,
}

/// An input that a change reaches.
struct AffectedInput {
    paths: InputPaths,
    /// The changed images that it describes as a sheet. Repacking changes them, and nothing that the sheet shows.
    pages: Vec<PathBuf>,
}

impl<'a> ChangedFiles<'a> {
    /// `moved_in_or_out` are the changed files that only one revision has.
    pub fn new(revisions: Sides<&'a Files>, paths: HashSet<PathBuf>, moved_in_or_out: &[PathBuf]) -> Self {
        let folders: HashSet<PathBuf> =
            moved_in_or_out.iter().filter_map(|path| path.parent()).map(Into::into).collect();
        let names = paths.iter().chain(&folders).map(|path| folded_name(path)).collect();
        Self { revisions, paths, folders, names }
    }

    /// The inputs among `changed` files, and among `unchanged` ones those that read a changed file, in natural order.
    pub fn affected_inputs(&self, changed: &[PathBuf], unchanged: &[PathBuf]) -> Vec<InputPaths> {
        let direct = changed.par_iter().filter_map(|path| self.changed_input(path));
        let indirect = unchanged.par_iter().filter_map(|path| self.dependent_input(path));
        let affected: Vec<AffectedInput> = direct.chain(indirect).collect();
        let pages: BTreeSet<PathBuf> = affected.iter().flat_map(|input| input.pages.clone()).collect();
        let mut inputs: Vec<InputPaths> = affected.into_iter().map(|input| input.paths).collect();
        inputs.retain(|paths| !pages.contains(&resolve_folders(newest(paths))));
        inputs.sort_by(|a, b| path_order(newest(a), newest(b)));
        inputs
    }

    /// `None` unless a file that changed is itself a scene or a sheet.
    fn changed_input(&self, path: &Path) -> Option<AffectedInput> {
        let classes = self.revisions.map(|files| {
            let files = files.for_another_load();
            (may_be_input(path) && files.length(path).is_some()).then(|| classify(path, &files))
        });
        // A file that does not parse is reported, unless it is plainly something else in the other revision.
        let is_sheet = |class: &Option<_>| matches!(class, Some(Ok(FileClass::Sheet)));
        let is_other = |class: &Option<_>| matches!(class, Some(Ok(_))) && !is_sheet(class);
        let is_input =
            classes.any(is_sheet) || (matches!(classes.actual, Some(Err(_))) && !is_other(&classes.expected));
        if !is_input || stored::is_review_picture(path, &self.revisions.actual.for_another_load()) {
            return None;
        }
        let paths = classes.as_ref().map(|class| (class.is_some() && !is_other(class)).then(|| path.to_path_buf()));
        let mut pages = Vec::new();
        if !Sheet::is_picture_file(path) && !self.revisions.any(|files| is_scene_or_map(path, files)) {
            for files in [self.revisions.expected, self.revisions.actual] {
                pages.extend(self.changes_read_by(path, files).into_iter().filter(|read| Sheet::is_picture_file(read)));
            }
        }
        Some(AffectedInput { paths, pages })
    }

    /// `None` unless a file that did not change is an input that reads one which did.
    ///
    /// Loading is the same in both revisions up to the first changed file, so trying one of them is enough.
    fn dependent_input(&self, path: &Path) -> Option<AffectedInput> {
        let files = self.revisions.actual;
        let mut read = self.changes_read_by(path, files);
        if read.is_empty() || !matches!(classify(path, &files.for_another_load()), Ok(FileClass::Sheet)) {
            return None;
        }
        read.extend(self.changes_read_by(path, self.revisions.expected));
        let has_pages = !is_scene_or_map(path, files);
        read.retain(|read| has_pages && Sheet::is_picture_file(read));
        Some(AffectedInput { paths: Sides::from_fn(|_| Some(path.into())), pages: read })
    }

    /// The changed files and folders that loading an input reads or looks for.
    fn changes_read_by(&self, path: &Path, files: &Files) -> Vec<PathBuf> {
        let files = files.for_another_load();
        // One that fails is reported when it is compared.
        if Input::is_scene(path) {
            Scene::record_paths(path, &files);
        } else {
            let _ = Sheet::open(path, &SheetOptions::default(), &files);
        }
        let mut changes = Vec::new();
        for read in files.paths() {
            // Each file is read through its folders, and one of those may be a link that now leads elsewhere.
            let folders = read.ancestors().skip(1).filter(|folder| self.names.contains(&folded_name(folder)));
            changes.extend(folders.map(resolve_folders).find(|folder| self.paths.contains(folder)));

            // A link, or a path that ends in `..`, leads to something of another name.
            let may_be_changed =
                self.names.contains(&folded_name(&read)) || read.file_name().is_none() || read.is_symlink();
            if !may_be_changed {
                continue;
            }
            let spellings = [resolve_folders(&read), files.identity(&read)];
            changes.extend(spellings.into_iter().find(|read| self.paths.contains(read) || self.folders.contains(read)));
        }
        changes
    }
}

/// Takes out the goldens whose sources are among the inputs, since each would repeat its source's change.
pub(super) fn take_goldens_of_inputs(inputs: &mut Vec<InputPaths>) -> Vec<PathBuf> {
    let all: HashSet<PathBuf> = inputs.iter().map(|paths| newest(paths).into()).collect();
    let is_golden = |path: &Path| layout::is_in_goldens_place(path) && all.contains(&layout::source_of(path));
    let goldens = inputs.extract_if(.., |paths| is_golden(newest(paths)));
    goldens.map(|paths| newest(&paths).into()).collect()
}

/// The path by which an input is reported.
pub(super) fn newest(paths: &InputPaths) -> &Path {
    paths.as_ref().map(Option::as_deref).newest().map_or(Path::new(""), |(_, path)| path)
}

/// Whether a change to a file of this name is a reason to load the project.
pub(super) fn may_affect_art(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    !NEVER_READ.iter().any(|never_read| extension.eq_ignore_ascii_case(never_read))
}

/// Whether a file's name is that of a scene or a sheet.
fn may_be_input(path: &Path) -> bool {
    Sheet::is_picture_file(path) || Sheet::is_aseprite_file(path) || may_read_others(path)
}

/// Whether a file's name is that of a scene, or of a sheet whose art is in other files.
pub(super) fn may_read_others(path: &Path) -> bool {
    Input::is_scene(path) || Sheet::is_descriptor_file(path)
}

/// A file name in lower case.
fn folded_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}
