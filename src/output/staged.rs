//! Files that are written under a temporary name and then moved into place.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use crate::base::{InFile, Result};

/// Every temporary file and folder of this process.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes every temporary file, and calls `exit` while no other can be made or moved. For a Ctrl-C handler.
pub fn discard_unfinished_files(exit: impl FnOnce()) {
    let paths = unfinished();
    paths.iter().for_each(|path| remove(path));
    exit();
}

fn remove(path: &Path) {
    // Other threads may still be adding frames to a folder.
    let _ = (0..100).find(|_| fs::remove_file(path).is_ok() || fs::remove_dir_all(path).is_ok() || !path.exists());
}

/// Writes a file, and any missing folders above it. It appears whole or not at all.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let (staged, mut file) = Staged::file(path)?;
    file.write_all(bytes).in_file(path)?;
    drop(file);
    Staged::commit_all([staged])
}

/// A temporary file or folder, deleted when dropped, and what committing it does.
pub(crate) struct Staged {
    temporary: Option<PathBuf>,
    moves: Vec<(PathBuf, PathBuf)>,
    deletions: Vec<PathBuf>,
}

impl Staged {
    /// Nothing to commit.
    pub fn none() -> Self {
        Self { temporary: None, moves: Vec::new(), deletions: Vec::new() }
    }

    /// A file that will replace `path`, or what `path` links to, keeping its permissions.
    pub fn file(path: &Path) -> Result<(Self, File)> {
        let target = dunce::canonicalize(path).unwrap_or_else(|_| path.into());
        let create = |name: &Path| File::options().read(true).write(true).create_new(true).open(name);
        let (mut staged, file) = Self::make(target.parent().unwrap_or(Path::new("")), create).in_file(path)?;
        if let Ok(old) = target.metadata() {
            // Some file systems have no permissions to set.
            let _ = file.set_permissions(old.permissions());
        }
        staged.moves.push((staged.path().into(), target));
        Ok((staged, file))
    }

    /// A folder inside `folder`, for files that will be moved out into it.
    pub fn folder(folder: &Path) -> Result<Self> {
        Ok(Self::make(folder, |name| fs::create_dir(name)).in_file(folder)?.0)
    }

    /// A file that is only ever temporary.
    pub fn scratch() -> Result<(Self, File)> {
        let (mut staged, file) = Self::file(&std::env::temp_dir().join("spriteanim"))?;
        staged.moves.clear();
        Ok((staged, file))
    }

    fn make<T>(folder: &Path, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(Self, T)> {
        fs::create_dir_all(folder)?;
        let mut paths = unfinished();
        let made = tempfile::Builder::new().prefix(".spriteanim-").suffix(".tmp").make_in(folder, create)?;
        let (made, path) = made.keep().map_err(|error| error.error)?;
        paths.insert(path.clone());
        Ok((Self { temporary: Some(path), moves: Vec::new(), deletions: Vec::new() }, made))
    }

    /// The temporary file or folder.
    pub fn path(&self) -> &Path {
        self.temporary.as_deref().unwrap_or(Path::new(""))
    }

    /// Has committing move a file of this folder to `target`.
    pub fn then_move(&mut self, name: &str, target: PathBuf) {
        self.moves.push((self.path().join(name), target));
    }

    /// Has committing delete these files.
    pub fn then_delete(&mut self, paths: Vec<PathBuf>) {
        self.deletions.extend(paths);
    }

    /// Moves everything into place. Ctrl-C waits until all of it is there.
    pub fn commit_all(all: impl IntoIterator<Item = Self>) -> Result<()> {
        let all: Vec<Self> = all.into_iter().collect();
        let _uninterrupted = unfinished();
        for staged in &all {
            staged.moves.iter().try_for_each(|(from, to)| fs::rename(from, to).in_file(to))?;
            staged
                .deletions
                .iter()
                .filter(|path| path.exists())
                .try_for_each(|path| fs::remove_file(path).in_file(path))?;
        }
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if let Some(path) = &self.temporary {
            remove(path);
            unfinished().remove(path);
        }
    }
}
