//! One file of a project, and what is known of it.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use super::NumberedImages;
use crate::{
    base::Rect,
    import::{Format, Kind, UnreadFormat},
};

/// A file, or the frames that have been joined under a pattern such as `run_%d.png`.
pub(crate) struct Entry {
    /// As the user would type it.
    pub path: PathBuf,
    /// The path that all its spellings share.
    pub identity: PathBuf,
    pub format: Option<Format>,
    pub visibility: Visibility,
    /// Whether there is a folder of goldens beside it.
    pub is_beside_goldens: bool,
    /// `None` for an input that stands by itself.
    pub skip: Option<SkipReason>,
    /// Whether it fails to load. It is an input all the same, so that the fault is reported.
    pub is_faulty: bool,
    /// The identities of the files that loading it reads or misses, and of the folders that it lists, in order.
    pub reads: Vec<PathBuf>,
    /// The parts of each image that are cells of its own, by the image's identity. Comparing it compares all of those.
    pub shows: HashMap<PathBuf, Vec<Rect>>,
    /// The identities of the images that it reads but does not stand for.
    pub(super) borrows: Vec<PathBuf>,
    pub(super) cells: usize,
}

/// How far out of the way a file is. One in a folder is at least as far as the folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Visibility {
    Visible,
    /// A `.gitignore` matches it.
    Ignored,
    /// Its name begins with a dot.
    Hidden,
    /// An engine or a build tool fills its folder with copies.
    Cached,
}

/// Why a file or a folder is not an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SkipReason {
    /// Another input shows it, as an atlas shows its image.
    Owned,
    /// It is one of the frames that a pattern stands for.
    Frame,
    /// It is no input by itself, but inputs read it, as a map reads its tileset.
    Part,
    /// We wrote it, and it has not been edited.
    EarlierOutput,
    /// Its name, or that of a folder above it, begins with a dot.
    Hidden,
    /// It is a folder of goldens.
    Goldens,
    /// An engine or a build tool fills this folder with copies.
    Cache,
    /// It is a link to a folder that is searched already, or that holds the one being searched.
    RepeatedFolder,
    /// It is a link to a folder elsewhere, or another checkout.
    NotSearched,
    /// It is named as JSON, but is empty or plainly other text, and no image has its name.
    NotJson,
    /// It is art or animation that cannot be drawn as it is.
    Unread(UnreadFormat),
    /// It has nothing to do with sprites.
    Unrelated,
}

impl Entry {
    /// An entry that has yet to be loaded.
    pub(super) fn new(path: PathBuf, identity: PathBuf, visibility: Visibility, is_beside_goldens: bool) -> Self {
        Self {
            format: Format::of_name(&path),
            path,
            identity,
            visibility,
            is_beside_goldens,
            skip: None,
            is_faulty: false,
            reads: Vec::new(),
            shows: HashMap::new(),
            borrows: Vec::new(),
            cells: 0,
        }
    }

    pub(super) fn of_frames(run: &NumberedImages<Self>) -> Self {
        let first = run.frames[0];
        let identity = first.identity.with_file_name(run.pattern.file_name().unwrap_or_default());
        let visibility = run.frames.iter().map(|frame| frame.visibility).fold(first.visibility, Ord::min);
        let mut reads: Vec<PathBuf> = run.frames.iter().map(|frame| frame.identity.clone()).collect();
        reads.sort();
        let entry = Self::new(run.pattern.clone(), identity, visibility, first.is_beside_goldens);
        Self { format: Some(Format::Frames), reads, ..entry }
    }

    pub fn kind(&self) -> Option<Kind> {
        self.format.map(Format::kind)
    }

    /// Whether it can be opened as a scene or a sheet, even if there is no need to.
    pub fn is_drawable(&self) -> bool {
        matches!(self.skip, None | Some(SkipReason::Owned | SkipReason::Frame | SkipReason::EarlierOutput))
    }

    /// Whether it read the file, or listed the folder, that has this identity.
    pub fn has_read(&self, identity: &Path) -> bool {
        self.reads.binary_search_by(|read| read.as_path().cmp(identity)).is_ok()
    }
}

impl NumberedImages<'_, Entry> {
    /// Whether most of them are no inputs, as when a clip shows them.
    pub fn is_skipped(&self) -> bool {
        self.is_mostly(|frame| frame.skip.is_some())
    }
}

impl AsRef<Path> for Entry {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}
