//! Asks the user's `git`, with commands that only read.

use std::{
    collections::{BTreeMap, HashSet},
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use rayon::prelude::*;

use crate::{
    base::{Diagnostic, Error, ErrorKind, Result, Sides},
    output::resolve,
};

/// Overrides a user's setting that hides changes in submodules.
const ALL_SUBMODULES: &str = "--ignore-submodules=none";
/// Git sets these for its hooks. They would lead a command that is meant for a submodule to the outer repository.
const REPOSITORY_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// What a revision has at a path.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum TreeEntry {
    Absent,
    /// With the id of its blob.
    File(String),
    /// With the id of the blob that holds its target.
    Link(String),
    /// With the id of its commit.
    Submodule(String),
    /// Another checkout, which this one does not track.
    Checkout,
}

impl TreeEntry {
    fn new(mode: &str, id: &str) -> Self {
        match mode {
            "000000" => Self::Absent,
            "120000" => Self::Link(id.into()),
            "160000" => Self::Submodule(id.into()),
            _ => Self::File(id.into()),
        }
    }
}

/// The checkout that holds the current folder. The paths that it takes and gives are absolute.
#[derive(Clone)]
pub(super) struct Repository {
    /// Without links.
    pub root: PathBuf,
    is_submodule: bool,
}

/// What Git's index has at a path.
pub(super) struct TrackedFile {
    pub path: PathBuf,
    pub entry: TreeEntry,
    /// Whether a sparse checkout leaves it out of the working tree.
    pub is_left_out: bool,
}

impl Repository {
    /// The one that holds the current folder, for commands that print no paths.
    pub fn here() -> Self {
        Self { root: ".".into(), is_submodule: false }
    }

    /// The same, with its root.
    pub fn find() -> Result<Self> {
        let printed = Self::here().run(&["rev-parse", "--show-toplevel"])?;
        Ok(Self { root: resolve(&printed_path(printed.trim_ascii_end())), is_submodule: false })
    }

    /// The submodule at this path, if it is checked out.
    pub fn submodule(path: &Path) -> Option<Self> {
        path.join(".git").exists().then(|| Self { root: path.into(), is_submodule: true })
    }

    /// The id of a revision that has no files.
    pub fn empty_tree(&self) -> Result<String> {
        self.id(&["hash-object", "-t", "tree", "--stdin"])
    }

    /// The id of the commit or the tree that a user's name stands for.
    pub fn id_of(&self, revision: &str) -> Result<String> {
        self.id(&["rev-parse", "--verify", "--quiet", "--end-of-options", revision]).map_err(|_| {
            let hint = "name a branch, a tag or a commit; a shallow clone may have to fetch it first";
            Diagnostic::new(format!("Git knows no revision `{revision}`")).with_hint(hint).into()
        })
    }

    /// The last commit that two have in common.
    pub fn merge_base(&self, first: &str, second: &str) -> Result<String> {
        self.id(&["merge-base", first, second]).map_err(|_| {
            let hint = "a shallow clone may have to fetch more history";
            Diagnostic::new("the two revisions have no commit in common").with_hint(hint).into()
        })
    }

    /// What a revision has wherever the working tree has something else. Files that Git ignores are not counted.
    pub fn differences_from_disk(&self, id: &str) -> Result<BTreeMap<PathBuf, TreeEntry>> {
        // `git diff` would write the index. Without that, `diff-index` also lists each file that has only a new
        // timestamp, as all do in a copied checkout. So a file must also be staged, or modified by its contents.
        let commands: [&[&str]; _] = [
            &["diff-index", "-z", "--raw", "--no-renames", ALL_SUBMODULES, id, "--"],
            &["ls-files", "-z", "--modified"],
            &["ls-files", "-z", "--others", "--exclude-standard"],
        ];
        let printed: Vec<Vec<u8>> = commands.par_iter().map(|arguments| self.run(arguments)).collect::<Result<_>>()?;
        let [suspected, modified, untracked] = std::array::from_fn(|index| &printed[index]);

        let mut differences = BTreeMap::new();
        for name in records(untracked) {
            // Git lists another checkout as a folder.
            let entry = if name.ends_with(b"/") { TreeEntry::Checkout } else { TreeEntry::Absent };
            differences.insert(self.path_of(name), entry);
        }
        let suspected = self.parse_raw_diff(suspected);
        let mut changed: HashSet<PathBuf> = records(modified).map(|name| self.path_of(name)).collect();
        if suspected.iter().any(|(path, _)| !changed.contains(path)) {
            let staged = self.run(&["diff-index", "-z", "--name-only", "--no-renames", "--cached", id, "--"])?;
            changed.extend(records(&staged).map(|name| self.path_of(name)));
        }
        for (path, entries) in suspected {
            if matches!(entries.actual, TreeEntry::Submodule(_)) || changed.contains(&path) {
                differences.insert(path, entries.expected);
            }
        }
        Ok(differences)
    }

    pub fn tracked_files(&self) -> Result<Vec<TrackedFile>> {
        let printed = self.run(&["ls-files", "-z", "-t", "--stage"])?;
        let mut tracked = Vec::new();
        for record in records(&printed) {
            let Some(tab) = record.iter().position(|&byte| byte == b'\t') else { continue };
            let header = String::from_utf8_lossy(&record[..tab]);
            if let [tag, mode, id, _stage] = header.split(' ').collect::<Vec<_>>()[..] {
                let path = self.path_of(&record[tab + 1..]);
                let is_left_out = tag == "S" && path.symlink_metadata().is_err();
                tracked.push(TrackedFile { path, entry: TreeEntry::new(mode, id), is_left_out });
            }
        }
        Ok(tracked)
    }

    /// What two revisions have wherever they differ.
    pub fn differences(&self, ids: Sides<&str>) -> Result<Vec<(PathBuf, Sides<TreeEntry>)>> {
        let Sides { expected, actual } = ids;
        let printed =
            self.run(&["diff-tree", "-r", "-z", "--raw", "--no-renames", ALL_SUBMODULES, expected, actual, "--"])?;
        Ok(self.parse_raw_diff(&printed))
    }

    /// A blob as a checkout would write it at `path`, which fetches it from LFS and converts its line endings.
    pub fn checked_out(&self, id: &str, path: &Path) -> Result<Vec<u8>> {
        let mut option = OsString::from("--path=");
        for (index, part) in path.strip_prefix(&self.root).unwrap_or(path).iter().enumerate() {
            option.push(if index > 0 { "/" } else { "" });
            option.push(part);
        }
        self.run(&["cat-file".as_ref(), "--filters".as_ref(), option.as_os_str(), id.as_ref()])
    }

    pub fn link_target(&self, id: &str) -> Result<PathBuf> {
        Ok(printed_path(&self.run(&["cat-file", "blob", id])?))
    }

    /// Reads what `--raw -z` prints: for each file, a record of its modes and ids, and then one of its name.
    fn parse_raw_diff(&self, printed: &[u8]) -> Vec<(PathBuf, Sides<TreeEntry>)> {
        let mut entries = Vec::new();
        let mut records = records(printed);
        while let Some(header) = records.next()
            && let Some(name) = records.next()
        {
            let header = String::from_utf8_lossy(header);
            let fields: Vec<&str> = header.trim_start_matches(':').split(' ').collect();
            if let [old_mode, new_mode, old_id, new_id, _status] = fields[..] {
                let expected = TreeEntry::new(old_mode, old_id);
                let actual = TreeEntry::new(new_mode, new_id);
                entries.push((self.path_of(name), Sides { expected, actual }));
            }
        }
        entries
    }

    /// The absolute path of a name that Git printed.
    fn path_of(&self, name: &[u8]) -> PathBuf {
        self.root.join(printed_path(name))
    }

    /// Runs a command that prints one id.
    fn id(&self, arguments: &[&str]) -> Result<String> {
        let id = String::from_utf8_lossy(self.run(arguments)?.trim_ascii_end()).into_owned();
        // `^HEAD` gives an id with a sign before it.
        if id.bytes().all(|digit| digit.is_ascii_hexdigit()) { Ok(id) } else { Err(Error::new("this is not an id")) }
    }

    fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        command.args(arguments).current_dir(&self.root).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
        for variable in REPOSITORY_VARIABLES.iter().filter(|_| self.is_submodule) {
            command.env_remove(variable);
        }
        let output = command.output().map_err(|error| {
            Diagnostic::new(format!("cannot run git: {error}")).with_kind(ErrorKind::Io(error.kind()))
        })?;
        if !output.status.success() {
            return Err(Error::new(format!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim())));
        }
        Ok(output.stdout)
    }
}

/// The records that a command prints with `-z`, each of which ends in a zero byte.
fn records(printed: &[u8]) -> impl Iterator<Item = &[u8]> {
    printed.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

#[cfg(unix)]
fn printed_path(printed: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(printed).into()
}

/// Git for Windows prints names in UTF-8.
#[cfg(not(unix))]
fn printed_path(printed: &[u8]) -> PathBuf {
    String::from_utf8_lossy(printed).into_owned().into()
}
