//! Finds the file that a Godot resource names, by its uid or its path.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use super::{resources::Resources, syntax::Section};
use crate::{
    base::{
        Files, Note, NoteKind, Result,
        file_names::{extension, file_name_in, folder_of},
    },
    import::{Format, ids::IdScheme, locate, text},
};

pub(super) const PROJECT_FILE: &str = "project.godot";
const UID_PREFIX: &str = "uid://";
/// A uid comes in the first few lines of its file.
const HEADER_BYTES: usize = 1024;

const UIDS: IdScheme = IdScheme {
    name: "uid",
    hides_its_folder: |entry| entry.ends_with(".gdignore") || entry.ends_with(PROJECT_FILE),
    declared_in: declared_uid,
};

/// Where the paths of one sheet lead.
pub(super) struct ResourcePaths<'a> {
    files: &'a Files,
    /// What was decided on the way, each said once.
    pub notes: Vec<Note>,
    /// The folder of `project.godot`, once that has been found.
    project: Option<PathBuf>,
    /// What `res://` is taken for where there is no project.
    guessed_root: Option<PathBuf>,
}

impl<'a> ResourcePaths<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, notes: Vec::new(), project: None, guessed_root: None }
    }

    #[track_caller]
    fn add_guess(&mut self, message: impl Display) {
        let note = Note::new(NoteKind::Guessed, message);
        if self.notes.last() != Some(&note) {
            self.notes.push(note);
        }
    }

    /// The folder of the project that a file is in.
    pub fn project_of(&mut self, file: &Resources) -> Option<&Path> {
        if self.project.is_none() && self.guessed_root.is_none() {
            self.project = nearest_holding(PROJECT_FILE, folder_of(&file.text.path), self.files);
        }
        self.project.as_deref()
    }

    /// The file that an `[ext_resource]` names. As in Godot, its uid wins over its path.
    pub fn locate(&mut self, file: &Resources, section: &Section) -> Result<PathBuf> {
        let files = self.files;
        let folder = folder_of(&file.text.path);
        let written = section.attributes.word("path").unwrap_or_default();
        let uid = section.attributes.word("uid").or(written.starts_with(UID_PREFIX).then_some(written));
        let from_root = written.strip_prefix("res://");
        if uid.is_some() || from_root.is_some() {
            self.project_of(file);
        }
        let (root, inside) = match from_root {
            Some(inside) => (self.root(folder, inside), inside),
            None => (Some(folder), written),
        };
        let by_path = root.map_or(Ok(None), |root| locate::at(root, inside, files))?;

        // Nearly always the two agree, which takes no search to see.
        if let (Some(uid), Some(project)) = (uid, &self.project)
            && !by_path.as_ref().is_some_and(|path| has_uid(path, uid, files))
            && let Some(by_uid) = UIDS.find(uid, project, files)
        {
            if uid != written {
                let moved = by_uid.strip_prefix(project).unwrap_or(&by_uid).display();
                self.add_guess(format!("using `{moved}`, which has the uid given for `{written}`"));
            }
            return Ok(by_uid);
        }
        if let Some(path) = by_path {
            return Ok(path);
        }
        // Outside a project, a resource has often been copied together with its images.
        let beside = files.resolve(folder, file_name_in(written))?;
        if self.project.is_none() && self.guessed_root.is_none() && files.exists(&beside) {
            self.add_guess("there is no project.godot above this file, so its images are taken from beside it");
            return Ok(beside);
        }
        let problem = file.problem(&section.span, format!("cannot find `{written}`"));
        Err(problem.with_hint("`res://` is the nearest folder above this file that holds project.godot").into())
    }

    /// What `res://` means: the project, or else the nearest folder upward that holds the path `inside`.
    fn root(&mut self, folder: &Path, inside: &str) -> Option<&Path> {
        if self.project.is_none() && self.guessed_root.is_none() {
            let root = nearest_holding(inside, folder, self.files)?;
            self.add_guess(format!("there is no project.godot above this file, so `res://` is {}", root.display()));
            self.guessed_root = Some(root);
        }
        self.project.as_deref().or(self.guessed_root.as_deref())
    }
}

/// The nearest folder from `folder` upward that holds the file `name`.
fn nearest_holding(name: &str, folder: &Path, files: &Files) -> Option<PathBuf> {
    locate::in_first_of(files.identity(folder).ancestors(), name, files).map(|(holder, _)| holder.into())
}

fn has_uid(path: &Path, uid: &str, files: &Files) -> bool {
    let declaring = if Format::Godot.matches(path) { path.into() } else { path.with_added_extension("import") };
    declared_uid(&declaring, files).is_some_and(|(declared, _)| declared == uid)
}

/// A text resource or scene has its uid in its first line, and an image in `NAME.import`.
fn declared_uid(path: &Path, files: &Files) -> Option<(String, PathBuf)> {
    let is_sidecar = extension(path) == "import";
    if !is_sidecar && !Format::Godot.matches(path) {
        return None;
    }
    let start = text::start(path, HEADER_BYTES, files)?;
    // Later lines of a resource have the uids of the files that it uses.
    let header = if is_sidecar { &start } else { start.split(']').next()? };
    let (uid, _) = header[header.find(UID_PREFIX)?..].split_once('"')?;
    let owner = if is_sidecar { path.with_extension("") } else { path.into() };
    Some((uid.into(), owner))
}
