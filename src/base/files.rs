//! The one place where input files are read.

use std::{
    collections::BTreeSet,
    fs,
    io::{self, Read},
    path::{Component, Path, PathBuf},
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicU64, Ordering},
    },
};

use super::{
    Diagnostic, Error, Result, Text,
    limits::{self, Limit},
    lock, words,
};

/// Reads the files of one load and remembers their paths, so that they can be watched and are never overwritten.
///
/// Clones share one record.
#[derive(Clone, Debug, Default)]
pub struct Files(Arc<Record>);

#[derive(Debug, Default)]
struct Record {
    paths: Mutex<BTreeSet<PathBuf>>,
    art_bytes: AtomicU64,
}

impl Files {
    /// An empty record.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every file that was read or looked for, and every folder that was listed.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.record().iter().cloned().collect()
    }

    /// Reads a binary file.
    pub(crate) fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.read_within(path, limits::FILE)
    }

    /// Reads a text file in UTF-8, or in UTF-16 with a byte-order mark.
    pub(crate) fn read_text(&self, path: &Path) -> Result<Text> {
        let bytes = self.read_within(path, limits::TEXT)?;
        let (body, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let text = Text { path: path.into(), body: Arc::new(body.into_owned()) };
        match text.body.find(char::REPLACEMENT_CHARACTER).filter(|_| malformed) {
            Some(at) => {
                Err(Diagnostic::new("this is not UTF-8").with_hint("save the file as UTF-8").at(&text, at..at).into())
            }
            None => Ok(text),
        }
    }

    /// Whether a file can be read and begins with `signature`.
    pub(crate) fn starts_with(&self, path: &Path, signature: &[u8]) -> bool {
        self.start(path, signature.len()).is_some_and(|start| start == signature)
    }

    /// The first `length` bytes of a file that has so many. A pipe has no length, and so loses none.
    pub(crate) fn start(&self, path: &Path, length: usize) -> Option<Vec<u8>> {
        self.record().insert(path.into());
        fs::metadata(path).ok().filter(|metadata| metadata.len() >= length as u64)?;
        let mut start = vec![0; length];
        fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).ok().map(|()| start)
    }

    /// The entries of a folder, in natural order.
    pub(crate) fn list(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        self.record().insert(or_here(folder).into());
        let mut names = names_in(folder).map_err(|error| unreadable(folder, error))?;
        names.sort_by(|a, b| words::natural_order(&a.to_string_lossy(), &b.to_string_lossy()));
        Ok(names.into_iter().map(|name| folder.join(name)).collect())
    }

    /// Whether a file is there. It is recorded either way, because its arrival would change the load.
    pub(crate) fn exists(&self, path: &Path) -> bool {
        self.record().insert(path.into());
        path.is_file()
    }

    /// Where a path written inside a file in `folder` leads.
    ///
    /// `\` and `/` both separate. A name that exists only in another letter case is found, as it is on the Windows or
    /// macOS machine where it was typed; if several differ only in case, that is an error.
    pub(crate) fn resolve(&self, folder: &Path, written: &str) -> Result<PathBuf> {
        let written = PathBuf::from(written.replace('\\', "/"));
        let mut path = folder.to_path_buf();
        for part in written.components().filter(|part| *part != Component::CurDir) {
            let exact = path.join(part);
            if exact.exists() {
                path = exact;
                continue;
            }
            let wanted = part.as_os_str().to_string_lossy().to_lowercase();
            let mut found = names_in(&path).unwrap_or_default();
            found.retain(|name| name.to_string_lossy().to_lowercase() == wanted);
            path = match &found[..] {
                [] => exact,
                [only] => path.join(only),
                _ => {
                    return Err(Error::new(format!(
                        "{} matches several names that differ in letter case",
                        exact.display()
                    )));
                }
            };
        }
        Ok(or_here(&path).into())
    }

    /// Counts `bytes` of pixels against the limit on decoded art. Call it before allocating them.
    pub(crate) fn reserve_art(&self, bytes: u64) -> Result<(), String> {
        limits::ART.check(bytes)?;
        limits::ART.check(self.0.art_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes)
    }

    fn read_within(&self, path: &Path, limit: Limit) -> Result<Vec<u8>> {
        self.record().insert(path.into());
        let file = fs::File::open(path).map_err(|error| unreadable(path, error))?;
        let too_large = |why| Error::new(why).in_file(path);
        let length = file.metadata().map_or(0, |metadata| metadata.len());
        limit.check(length).map_err(too_large)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize + 1).map_err(|error| unreadable(path, error.into()))?;
        // A pipe or a device has no length to check beforehand.
        file.take(limit.most + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?;
        limit.check(bytes.len() as u64).map_err(too_large)?;
        Ok(bytes)
    }

    fn record(&self) -> MutexGuard<'_, BTreeSet<PathBuf>> {
        lock(&self.0.paths)
    }
}

/// The parent of a bare file name is the empty path, which the operating system does not take for a folder.
fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

fn names_in(folder: &Path) -> io::Result<Vec<std::ffi::OsString>> {
    fs::read_dir(or_here(folder))?.map(|entry| Ok(entry?.file_name())).collect()
}

fn unreadable(path: &Path, error: io::Error) -> Error {
    let problem = Diagnostic::new(format!("cannot read {}: {error}", path.display()));
    let siblings = path.parent().filter(|_| error.kind() == io::ErrorKind::NotFound).and_then(|up| names_in(up).ok());
    let siblings = siblings.iter().flatten().filter_map(|name| name.to_str());
    match words::nearest(&path.file_name().unwrap_or_default().to_string_lossy(), siblings) {
        Some(name) => problem.with_hint(format!("did you mean `{name}`?")).into(),
        None => problem.into(),
    }
}
