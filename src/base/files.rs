//! The one place where input files are read.

use std::{
    any::Any,
    collections::{BTreeSet, HashMap},
    ffi::{OsStr, OsString},
    fmt,
    io::{self, Read},
    path::{Component, Path, PathBuf},
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};

use super::{
    Diagnostic, Disk, EntryKind, Error, ErrorKind, FileKind, FileSource, ReadSeek, Result, Text,
    limits::{self, Limit},
    lock, words,
};

/// How the text begins that Git leaves in place of a large file that it has not fetched.
const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// The files of a game project, by the ids that its engine gives them.
pub(crate) type IdIndex = HashMap<String, PathBuf>;

/// Reads the files of one load from a [`FileSource`], and remembers their paths, so that they can be watched and are
/// never overwritten.
///
/// Clones share one record.
#[derive(Clone)]
pub struct Files {
    tree: Arc<FileTree>,
    load: Arc<LoadRecord>,
}

/// What the loads of one run share.
struct FileTree {
    source: Box<dyn FileSource>,
    /// By the file or folder that each was made from, and its kind.
    shared: Mutex<HashMap<(PathBuf, &'static str), LazyShared>>,
}

/// A `OnceLock` of any type, which is filled by the first load that needs it.
type LazyShared = Arc<dyn Any + Send + Sync>;

/// What one load has used.
#[derive(Default)]
struct LoadRecord {
    paths: Mutex<BTreeSet<PathBuf>>,
    /// Those of `paths` that were read as text, and so may name other files.
    texts: Mutex<BTreeSet<PathBuf>>,
    /// Whether it looked something up in a whole project and missed it, so that a file anywhere could change it.
    has_missed_lookup: AtomicBool,
    art_bytes: AtomicU64,
    /// The sum of its live [`TomlReservation`]s.
    toml_bytes: AtomicU64,
}

/// Memory that counts against a load's limit on TOML, until this is dropped.
pub(crate) struct TomlReservation {
    load: Arc<LoadRecord>,
    bytes: u64,
}

impl Drop for TomlReservation {
    fn drop(&mut self) {
        self.load.toml_bytes.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

impl Files {
    /// Reads from the disk.
    pub fn new() -> Self {
        Self::from_source(Disk)
    }

    /// Reads from `source`, such as [`MemoryFiles`](super::MemoryFiles).
    pub fn from_source(source: impl FileSource + 'static) -> Self {
        let tree = FileTree { source: Box::new(source), shared: Mutex::default() };
        Self { tree: Arc::new(tree), load: Arc::default() }
    }

    /// The same source, with an empty record.
    ///
    /// The two share their indexes of folders and game projects, so use this for each input of a run, but not after
    /// files change.
    pub fn for_another_load(&self) -> Self {
        Self { tree: self.tree.clone(), load: Arc::default() }
    }

    /// Every file that was read or looked for, and every folder that was listed.
    pub fn paths(&self) -> Vec<PathBuf> {
        lock(&self.load.paths).iter().cloned().collect()
    }

    /// Opens a file, to be read a part at a time.
    pub(crate) fn open(&self, path: &Path) -> Result<Box<dyn ReadSeek>> {
        self.record(path);
        self.tree.source.open(path).map_err(|error| self.unreadable(path, error))
    }

    /// Reads a binary file.
    pub(crate) fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_within(path, limits::FILE)
    }

    /// Reads a text file in UTF-8, or in UTF-16 with a byte-order mark.
    pub(crate) fn read_text(&self, path: &Path) -> Result<Text> {
        let bytes = self.read_within(path, limits::TEXT)?;
        lock(&self.load.texts).insert(path.into());
        let (body, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let text = Text { path: path.into(), body: Arc::new(body.into_owned()) };
        if malformed && let Some(at) = text.body.find(char::REPLACEMENT_CHARACTER) {
            let problem = Diagnostic::new("this is not UTF-8").with_hint("save the file as UTF-8");
            return Err(problem.at(&text, at..at).into());
        }
        Ok(text)
    }

    /// Whether a file can be read and begins with `signature`.
    pub(crate) fn starts_with(&self, path: &Path, signature: &[u8]) -> bool {
        self.start(path, signature.len()).is_some_and(|start| start == signature)
    }

    /// The first `length` bytes of a file, or all of a shorter one. A pipe gives `None`, and so loses nothing.
    pub(crate) fn start(&self, path: &Path, length: usize) -> Option<Vec<u8>> {
        self.record(path);
        let mut start = Vec::with_capacity(self.length(path)?.min(length as u64) as usize);
        let file = self.tree.source.open(path).ok()?;
        file.take(length as u64).read_to_end(&mut start).ok()?;
        Some(start)
    }

    /// The entries of a folder, in natural order.
    pub(crate) fn list(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        self.record(or_here(folder));
        let mut names = self.names_in(folder).map_err(|error| self.unreadable(folder, error))?;
        names.sort_by(|a, b| words::natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
        Ok(names.into_iter().map(|name| folder.join(name)).collect())
    }

    /// The names in a folder and what each is, in order of name. It is not recorded.
    pub(crate) fn entries(&self, folder: &Path) -> Result<Vec<(OsString, EntryKind)>> {
        let mut entries = self.tree.source.entries(or_here(folder)).map_err(|error| self.unreadable(folder, error))?;
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(entries)
    }

    /// Whether a file is there. It is recorded either way, because its arrival would change the load.
    pub(crate) fn exists(&self, path: &Path) -> bool {
        self.record(path);
        self.length(path).is_some()
    }

    /// What is at this path, if anything. It is not recorded.
    pub(crate) fn kind(&self, path: &Path) -> Option<FileKind> {
        self.tree.source.kind(or_here(path))
    }

    /// Whether a folder is there. It is not recorded.
    pub(crate) fn is_folder(&self, path: &Path) -> bool {
        self.kind(path) == Some(FileKind::Folder)
    }

    /// How many bytes an ordinary file has. It is not recorded.
    pub(crate) fn length(&self, path: &Path) -> Option<u64> {
        match self.kind(path)? {
            FileKind::File(length) => Some(length),
            FileKind::Folder | FileKind::Stream => None,
        }
    }

    /// The path that all spellings of this one share; the path itself if nothing is there.
    pub(crate) fn identity(&self, path: &Path) -> PathBuf {
        self.tree.source.canonical(or_here(path)).unwrap_or_else(|_| path.into())
    }

    /// Where a path written inside a file in `folder` leads.
    ///
    /// `\` and `/` both separate. A name that exists only in another letter case is found, as it is on the Windows or
    /// macOS machine where it was typed; if several differ only in case, that is an error.
    pub(crate) fn resolve(&self, folder: &Path, written: &str) -> Result<PathBuf> {
        let written = PathBuf::from(written.replace('\\', "/"));
        let parts = written.components().filter(|part| *part != Component::CurDir);
        let mut path = folder.to_path_buf();
        path.extend(parts.clone());
        if self.kind(&path).is_none() {
            path = folder.to_path_buf();
            for part in parts {
                path = self.join_in_any_case(&path, part.as_os_str())?;
            }
        }
        Ok(or_here(&path).into())
    }

    /// The entry of a folder that has this name, or else the same in another letter case. It need not exist.
    fn join_in_any_case(&self, folder: &Path, name: &OsStr) -> Result<PathBuf> {
        let exact = folder.join(name);
        if self.kind(&exact).is_some() {
            return Ok(exact);
        }
        // Thousands of names may be looked for in a folder of thousands, so it is listed once.
        let spellings = self.shared(folder, "spellings", |files| Arc::new(files.spellings_in(folder)));
        match spellings.get(&name.to_string_lossy().to_lowercase()).map(Vec::as_slice) {
            None => Ok(exact),
            Some([only]) => Ok(folder.join(only)),
            Some(_) => Err(Error::new(format!("{} matches several names that differ in letter case", exact.display()))),
        }
    }

    /// The names in a folder, by their lower case.
    fn spellings_in(&self, folder: &Path) -> HashMap<String, Vec<OsString>> {
        let mut spellings: HashMap<_, Vec<_>> = HashMap::new();
        for name in self.names_in(folder).unwrap_or_default() {
            spellings.entry(name.to_string_lossy().to_lowercase()).or_default().push(name);
        }
        spellings
    }

    /// The index of one `kind` of id in the project at `folder`, which `build` makes if no load has yet.
    pub(crate) fn id_index(
        &self,
        folder: &Path,
        kind: &'static str,
        build: impl FnOnce(&Self) -> IdIndex,
    ) -> Arc<IdIndex> {
        self.shared(folder, kind, |files| Arc::new(build(files)))
    }

    /// What `build` makes of the file or folder at `path`, made once for all loads. Each `kind` has one type.
    ///
    /// What `build` reads is not recorded, since that may be a whole project. It must not use rayon: other loads wait.
    pub(crate) fn shared<T: Clone + Send + Sync + 'static>(
        &self,
        path: &Path,
        kind: &'static str,
        build: impl FnOnce(&Self) -> T,
    ) -> T {
        let key = (self.identity(path), kind);
        let slot = lock(&self.tree.shared).entry(key).or_insert_with(|| Arc::new(OnceLock::<T>::new())).clone();
        let slot: &OnceLock<T> = slot.downcast_ref().expect("each kind has one type");
        slot.get_or_init(|| build(&self.for_another_load())).clone()
    }

    /// Counts `bytes` of pixels against the limit on decoded art. Call it before allocating them.
    pub(crate) fn reserve_art(&self, bytes: u64) -> Result<(), String> {
        limits::ART.check(bytes)?;
        limits::ART.check(self.load.art_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes)
    }

    /// Counts `bytes` against the limit on the memory for TOML, which a scene shares with the files that it names.
    pub(crate) fn reserve_toml(&self, bytes: u64) -> Result<TomlReservation, String> {
        let total = self.load.toml_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes;
        let reservation = TomlReservation { load: self.load.clone(), bytes };
        limits::PARSED.check(total)?;
        Ok(reservation)
    }

    fn read_within(&self, path: &Path, limit: Limit) -> Result<Vec<u8>> {
        let file = self.open(path)?;
        let too_large = |why| Diagnostic::new(why).in_file(path);
        let length = self.length(path).unwrap_or(0);
        limit.check(length).map_err(too_large)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize + 1).map_err(|error| self.unreadable(path, error.into()))?;
        // A pipe or a device has no length to check beforehand.
        file.take(limit.most + 1).read_to_end(&mut bytes).map_err(|error| self.unreadable(path, error))?;
        limit.check(bytes.len() as u64).map_err(too_large)?;
        if bytes.starts_with(LFS_POINTER) {
            let problem = Diagnostic::new("this is a Git LFS pointer, not the file that it stands for");
            return Err(problem.with_hint("run `git lfs pull`, or check out with `lfs: true`").in_file(path).into());
        }
        Ok(bytes)
    }

    /// Counts a file among those that the load uses.
    pub(crate) fn record(&self, path: &Path) {
        lock(&self.load.paths).insert(path.into());
    }

    /// Records that the index of a project lacked something. No path says where that would have been.
    pub(crate) fn record_missed_lookup(&self) {
        self.load.has_missed_lookup.store(true, Ordering::Relaxed);
    }

    #[cfg(feature = "golden")]
    pub(crate) fn has_missed_lookup(&self) -> bool {
        self.load.has_missed_lookup.load(Ordering::Relaxed)
    }

    fn names_in(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.tree.source.list(or_here(folder))
    }

    fn unreadable(&self, path: &Path, error: io::Error) -> Error {
        let message = format!("cannot read {}: {error}", path.display());
        let problem = Diagnostic::new(message).with_kind(ErrorKind::Io(error.kind()));
        let nearest = if error.kind() == io::ErrorKind::NotFound { self.nearest_name(path) } else { None };
        match nearest {
            Some(name) => problem.with_hint(format!("did you mean `{name}`?")).into(),
            None => problem.into(),
        }
    }

    /// The name in its folder that a missing file is most likely a misspelling of.
    fn nearest_name(&self, missing: &Path) -> Option<String> {
        let mut siblings = self.names_in(missing.parent()?).ok()?;
        // A text that has been read may be the one that names the missing file, and no file means itself.
        let texts = lock(&self.load.texts);
        siblings.retain(|name| !texts.contains(&missing.with_file_name(name)));
        let names = siblings.iter().filter_map(|name| name.to_str());
        words::nearest(&missing.file_name()?.to_string_lossy(), names).map(String::from)
    }
}

impl Default for Files {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Files").field(&self.paths()).finish()
    }
}

/// The parent of a bare file name is the empty path, which the operating system does not take for a folder.
fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}
