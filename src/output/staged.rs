//! Files that are written under a temporary name and then moved into place.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File, TryLockError},
    hash::{BuildHasher, RandomState},
    io,
    path::{Path, PathBuf},
    process::Child,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use rayon::prelude::*;

use super::{frames::FrameFileName, paths, signature};
use crate::base::{Diagnostic, Error, InFile, Result, lock};

/// Other threads may still be adding frames to a folder that is being removed, so it takes several tries.
const REMOVAL_TRIES: usize = 100;
/// How long a run waits for the lock on a folder. The lock may be that of a script which waits for us.
const LOCK_TIMEOUT: Duration = Duration::from_secs(5);
const LOCK_POLL: Duration = Duration::from_millis(10);

/// Every temporary file and folder of this process, and the program that writes it, if another does.
static UNFINISHED: Mutex<BTreeMap<PathBuf, Option<Program>>> = Mutex::new(BTreeMap::new());

/// Deletes every temporary file, and calls `exit` while no other can be made or moved. For a Ctrl-C handler.
pub fn discard_unfinished_files(exit: impl FnOnce()) {
    let paths = lock(&UNFINISHED);
    for (path, program) in paths.iter() {
        remove(path, program.as_ref());
    }
    exit();
}

fn remove(path: &Path, program: Option<&Program>) {
    // It could otherwise make the file again.
    if let Some(program) = program {
        program.kill();
    }
    for _ in 0..REMOVAL_TRIES {
        if fs::remove_file(path).is_ok() || fs::remove_dir_all(path).is_ok() || !path.exists() {
            return;
        }
    }
}

/// Another program that writes a temporary file, and is killed if that is discarded.
#[derive(Clone)]
pub(crate) struct Program(Arc<Mutex<Child>>);

impl Program {
    /// Waits for it to end. It polls, so that it can be killed meanwhile.
    #[cfg(feature = "video")]
    pub fn wait(&self) -> io::Result<std::process::ExitStatus> {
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

/// Lists the files that a commit deletes.
type ListStale = Box<dyn Fn() -> Result<Vec<PathBuf>> + Send + Sync>;

/// A temporary file, and the path that it is to have.
struct PendingMove {
    from: PathBuf,
    to: PathBuf,
    /// The frame's number, if its signature must give it.
    number_to_sign: Option<usize>,
}

impl PendingMove {
    /// Does all that can be done while the old file is still in place, such as taking its permissions.
    fn prepare(&mut self) -> io::Result<()> {
        if let Some(frame) = self.number_to_sign {
            signature::add_frame_number(&self.from, frame)?;
        }
        self.to = paths::link_target(&self.to);
        if self.to.is_symlink() {
            return Err(io::Error::other("this link leads back to itself"));
        }
        if let Ok(old) = self.to.metadata() {
            // Some file systems have no permissions to set.
            let _ = fs::set_permissions(&self.from, old.permissions());
        }
        Ok(())
    }

    fn finish(&self) -> io::Result<()> {
        match fs::rename(&self.from, &self.to) {
            // One frame of a folder may be a link to another disk.
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => fs::copy(&self.from, &self.to).map(drop),
            moved => moved,
        }
    }
}

/// A temporary file or folder, deleted when dropped, and what committing it does.
pub(crate) struct Staged {
    temporary: Option<PathBuf>,
    moves: Vec<PendingMove>,
    stale: Option<ListStale>,
}

impl Staged {
    /// Nothing to commit.
    pub fn none() -> Self {
        Self { temporary: None, moves: Vec::new(), stale: None }
    }

    /// A file that will replace `path`, or what `path` links to, keeping its permissions.
    pub fn file(path: &Path) -> Result<(Self, File)> {
        let target = paths::link_target(path);
        let (mut staged, file) = Self::make(target.parent().unwrap_or(Path::new("")), create_file).in_file(path)?;
        // A private file is private while it is written too. One that is read-only could not be written by ffmpeg.
        if let Some(old) = target.metadata().ok().filter(|old| !old.permissions().readonly()) {
            let _ = file.set_permissions(old.permissions());
        }
        staged.moves.push(PendingMove { from: staged.path().into(), to: target, number_to_sign: None });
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

    fn make<T>(folder: &Path, create: impl FnOnce(&Path) -> io::Result<T>) -> Result<(Self, T)> {
        let refusal = |error: io::Error| {
            let problem = Diagnostic::new(format!("cannot write in {}: {error}", super::resolve(folder).display()));
            Error::from(problem.with_hint("choose a folder that you may write in"))
        };
        fs::create_dir_all(folder).map_err(refusal)?;
        let mut paths = lock(&UNFINISHED);
        // Creating fails if the name is taken, so a clash, which 64 random bits rule out in practice, harms nothing.
        let random = RandomState::new().hash_one(folder);
        let path = std::path::absolute(folder.join(format!(".spriteanim-{random:016x}.tmp"))).map_err(refusal)?;
        let made = create(&path).map_err(refusal)?;
        paths.insert(path.clone(), None);
        Ok((Self { temporary: Some(path), moves: Vec::new(), stale: None }, made))
    }

    /// The temporary file or folder.
    pub fn path(&self) -> &Path {
        self.temporary.as_deref().unwrap_or(Path::new(""))
    }

    /// Starts a program that writes the temporary file.
    #[cfg(feature = "video")]
    pub fn spawn(&self, mut command: std::process::Command) -> io::Result<Program> {
        let mut paths = lock(&UNFINISHED);
        let program = Program(Arc::new(Mutex::new(command.spawn()?)));
        paths.insert(self.path().into(), Some(program.clone()));
        Ok(program)
    }

    /// Has committing move a frame in this folder to `target`, or to what that links to, keeping its permissions.
    pub fn then_move(&mut self, name: &FrameFileName, target: PathBuf) {
        self.moves.push(PendingMove { from: self.path().join(name), to: target, number_to_sign: name.number_to_sign });
    }

    /// Has committing delete the files that `stale` lists then, when no other run is adding to them.
    pub fn then_delete(&mut self, stale: impl Fn() -> Result<Vec<PathBuf>> + Send + Sync + 'static) {
        self.stale = Some(Box::new(stale));
    }

    /// Moves everything into place. Ctrl-C waits until all of it is there.
    pub fn commit_all(all: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut all: Vec<Self> = all.into_iter().collect();
        for staged in &mut all {
            staged.moves.par_iter_mut().try_for_each(|pending| pending.prepare().in_file(&pending.to))?;
        }
        let _uninterrupted = lock(&UNFINISHED);
        // One file is replaced by one rename, which needs no lock. Locking in sorted order avoids deadlock.
        let is_one_file = matches!(&all[..], [Self { stale: None, .. }]);
        let mut folders = BTreeSet::new();
        if !is_one_file {
            folders.extend(all.iter().filter_map(|staged| staged.path().parent()).map(super::resolve));
        }
        let _folder_locks: Vec<Option<File>> = folders.iter().map(|folder| lock_folder(folder)).collect();
        for staged in &all {
            let stale = match &staged.stale {
                Some(list_stale) => list_stale()?,
                None => Vec::new(),
            };
            for pending in &staged.moves {
                pending.finish().in_file(&pending.to)?;
            }
            for path in &stale {
                fs::remove_file(path).in_file(path)?;
            }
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

/// Keeps two runs from mixing their files in a folder, where the system can lock one.
fn lock_folder(folder: &Path) -> Option<File> {
    let folder = File::open(folder).ok()?;
    for _ in 0..LOCK_TIMEOUT.as_millis() / LOCK_POLL.as_millis() {
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) => thread::sleep(LOCK_POLL),
            _ => break,
        }
    }
    Some(folder)
}
