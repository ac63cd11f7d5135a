//! Where input files come from: the disk, memory, or whatever a program supplies.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    fs,
    io::{self, Cursor, Read, Seek},
    path::{Component, Path, PathBuf},
    sync::Arc,
};

/// A tree of files that [`Files`](super::Files) can read.
///
/// Paths may be relative and may hold `.` and `..`. The current folder is `.`, never the empty path.
pub trait FileSource: Send + Sync {
    /// Opens a file at its first byte.
    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek>>;

    /// What is at this path, after any links; `None` if nothing is.
    fn kind(&self, path: &Path) -> Option<FileKind>;

    /// The names in a folder, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>>;

    /// The same names, each with what it is, for a source that can tell more cheaply than by [`kind`](Self::kind).
    #[doc(hidden)]
    fn entries(&self, folder: &Path) -> io::Result<Vec<(OsString, EntryKind)>> {
        Ok(self.list(folder)?.into_iter().map(|name| (name, EntryKind::Other)).collect())
    }

    /// The one absolute path that all spellings of this one share. It fails if nothing is there.
    fn canonical(&self, path: &Path) -> io::Result<PathBuf>;
}

/// An open file.
pub trait ReadSeek: Read + Seek + Send {}

impl<T: Read + Seek + Send> ReadSeek for T {}

/// What a path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// An ordinary file of so many bytes.
    File(u64),
    /// A folder.
    Folder,
    /// A pipe or a device, which has no length and can be read only once.
    Stream,
}

/// What an entry of a folder is, before any link is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    /// It may be a link, or anything else.
    Other,
}

/// The machine's own files.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl FileSource for Disk {
    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek>> {
        Ok(Box::new(fs::File::open(path)?))
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        let metadata = fs::metadata(path).ok()?;
        Some(if metadata.is_file() {
            FileKind::File(metadata.len())
        } else if metadata.is_dir() {
            FileKind::Folder
        } else {
            FileKind::Stream
        })
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
    }

    fn entries(&self, folder: &Path) -> io::Result<Vec<(OsString, EntryKind)>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let kind = match entry.file_type()? {
                kind if kind.is_file() => EntryKind::File,
                kind if kind.is_dir() => EntryKind::Folder,
                _ => EntryKind::Other,
            };
            entries.push((entry.file_name(), kind));
        }
        Ok(entries)
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        dunce::canonicalize(path)
    }
}

/// Files held in memory. A folder exists if a file is in it, and relative paths start at the root.
///
/// ```
/// use spriteanim::{Files, MemoryFiles, Sheet, SheetOptions};
///
/// # let mut png = std::io::Cursor::new(Vec::new());
/// # image::RgbaImage::new(8, 4).write_to(&mut png, image::ImageFormat::Png).unwrap();
/// # let png = png.into_inner();
/// let mut memory = MemoryFiles::new();
/// memory.insert("art/hero.png", png);
///
/// let files = Files::from_source(memory);
/// let sheet = Sheet::open("art/hero.png".as_ref(), &SheetOptions::default(), &files)?;
/// assert_eq!(sheet.cells()[0].size.width, 8);
/// # Ok::<(), spriteanim::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles {
    /// By absolute path, with no `.` or `..` in it.
    files: BTreeMap<PathBuf, Arc<[u8]>>,
}

impl MemoryFiles {
    /// No files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or replaces the one at this path.
    pub fn insert(&mut self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) {
        self.files.insert(from_root(path.as_ref()), contents.into().into());
    }

    /// The files at or below `path`, each as the rest of its path.
    fn below(&self, path: &Path) -> impl Iterator<Item = &Path> {
        let path = from_root(path);
        self.files.range(path.clone()..).map_while(move |(file, _)| file.strip_prefix(&path).ok())
    }
}

impl FileSource for MemoryFiles {
    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek>> {
        let contents = self.files.get(&from_root(path)).ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(Cursor::new(contents.clone())))
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        match self.files.get(&from_root(path)) {
            Some(contents) => Some(FileKind::File(contents.len() as u64)),
            None => self.below(path).next().map(|_| FileKind::Folder),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let names: BTreeSet<_> = self.below(folder).filter_map(|rest| rest.iter().next()).collect();
        if names.is_empty() {
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(names.into_iter().map(OsString::from).collect())
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        self.kind(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(from_root(path))
    }
}

/// The absolute form of a path in a tree that has no links.
fn from_root(path: &Path) -> PathBuf {
    let mut absolute = PathBuf::from("/");
    for part in path.components() {
        match part {
            Component::Normal(name) => absolute.push(name),
            Component::ParentDir => _ = absolute.pop(),
            Component::CurDir | Component::RootDir | Component::Prefix(_) => {}
        }
    }
    absolute
}
