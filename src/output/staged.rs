//! Files that are written under a temporary name and then moved into place.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use crate::base::{Diagnostic, Error, InFile, Result, lock};

/// Every temporary file and folder of this process, and the program that writes it, if another does.
static UNFINISHED: Mutex<BTreeMap<PathBuf, Option<Program>>> = Mutex::new(BTreeMap::new());

/// Deletes every temporary file, and calls `exit` while no other can be made or moved. For a Ctrl-C handler.
pub fn discard_unfinished_files(exit: impl FnOnce()) {
    let paths = lock(&UNFINISHED);
    paths.iter().for_each(|(path, program)| remove(path, program.as_ref()));
    exit();
}

fn remove(path: &Path, program: Option<&Program>) {
    // It could otherwise make the file again.
    program.inspect(|program| program.kill());
    // Other threads may still be adding frames to a folder.
    let _ = (0..100).find(|_| fs::remove_file(path).is_ok() || fs::remove_dir_all(path).is_ok() || !path.exists());
}

/// Another program that writes a temporary file, and is killed if that is discarded.
#[derive(Clone)]
pub(crate) struct Program(Arc<Mutex<Child>>);

impl Program {
    /// Waits for it to end. It polls, so that it can be killed meanwhile.
    pub fn wait(&self) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = lock(&self.0).try_wait()? {
                return Ok(status);
            }
            thread::sleep(Duration::from_millis(1));
        }
    }

    fn kill(&self) {
        let mut child = lock(&self.0);
        let _ = child.kill().and_then(|()| child.wait());
    }
}

type Stale = Box<dyn Fn() -> Result<Vec<PathBuf>> + Send + Sync>;

/// A temporary file or folder, deleted when dropped, and what committing it does.
pub(crate) struct Staged {
    temporary: Option<PathBuf>,
    moves: Vec<(PathBuf, PathBuf)>,
    stale: Option<Stale>,
}

impl Staged {
    /// Nothing to commit.
    pub fn none() -> Self {
        Self { temporary: None, moves: Vec::new(), stale: None }
    }

    /// A file that will replace `path`, or what `path` links to, keeping its permissions.
    pub fn file(path: &Path) -> Result<(Self, File)> {
        let target = if path.is_symlink() { super::resolve(path) } else { path.into() };
        let (mut staged, file) = Self::make(target.parent().unwrap_or(Path::new("")), create_file).in_file(path)?;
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
        let folder = std::env::temp_dir();
        Self::make(&folder, create_file).in_file(&folder)
    }

    fn make<T>(folder: &Path, create: impl FnMut(&Path) -> io::Result<T>) -> Result<(Self, T)> {
        let refusal = |error: io::Error| {
            let problem = Diagnostic::new(format!("cannot write in {}: {error}", super::resolve(folder).display()));
            Error::from(problem.with_hint("choose a folder that you may write in"))
        };
        fs::create_dir_all(folder).map_err(refusal)?;
        let mut paths = lock(&UNFINISHED);
        let made = tempfile::Builder::new().prefix(".spriteanim-").suffix(".tmp").make_in(folder, create);
        let (made, path) = made.and_then(|made| made.keep().map_err(|error| error.error)).map_err(refusal)?;
        paths.insert(path.clone(), None);
        Ok((Self { temporary: Some(path), moves: Vec::new(), stale: None }, made))
    }

    /// The temporary file or folder.
    pub fn path(&self) -> &Path {
        self.temporary.as_deref().unwrap_or(Path::new(""))
    }

    /// Starts a program that writes the temporary file.
    pub fn spawn(&self, mut command: Command) -> io::Result<Program> {
        let mut paths = lock(&UNFINISHED);
        let program = Program(Arc::new(Mutex::new(command.spawn()?)));
        paths.insert(self.path().into(), Some(program.clone()));
        Ok(program)
    }

    /// Has committing move a file of this folder to `target`.
    pub fn then_move(&mut self, name: &str, target: PathBuf) {
        self.moves.push((self.path().join(name), target));
    }

    /// Has committing delete the files that `stale` lists then, when no other run is adding to them.
    pub fn then_delete(&mut self, stale: impl Fn() -> Result<Vec<PathBuf>> + Send + Sync + 'static) {
        self.stale = Some(Box::new(stale));
    }

    /// Moves everything into place. Ctrl-C waits until all of it is there.
    pub fn commit_all(all: impl IntoIterator<Item = Self>) -> Result<()> {
        let all: Vec<Self> = all.into_iter().collect();
        let _uninterrupted = lock(&UNFINISHED);
        let is_one_step = matches!(&all[..], [Self { stale: None, .. }]);
        let folders = all.iter().filter(|_| !is_one_step).filter_map(|staged| staged.path().parent());
        let folders: BTreeSet<PathBuf> = folders.map(super::resolve).collect();
        let _turns: Vec<Option<File>> = folders.iter().map(|folder| take_turn(folder)).collect();
        for staged in &all {
            let stale = staged.stale.as_ref().map_or(Ok(Vec::new()), |stale| stale())?;
            staged.moves.iter().try_for_each(|(from, to)| fs::rename(from, to).in_file(to))?;
            stale.iter().try_for_each(|path| fs::remove_file(path).in_file(path))?;
        }
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if let Some(path) = &self.temporary {
            let mut paths = lock(&UNFINISHED);
            remove(path, paths.remove(path).flatten().as_ref());
        }
    }
}

fn create_file(name: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create_new(true).open(name)
}

/// Keeps two runs from mixing their files in a folder, where the system can lock one. It gives up after five seconds,
/// since the lock may be that of a script which waits for us.
fn take_turn(folder: &Path) -> Option<File> {
    let folder = File::open(folder).ok()?;
    for _ in 0..500 {
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(10)),
            _ => break,
        }
    }
    Some(folder)
}
