//! Asks the user's `git`, with commands that only read.

use std::{
    collections::{BTreeMap, HashSet},
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use crate::{
    base::{Diagnostic, Error, ErrorKind, Result},
    golden::sides::Sides,
    output::resolve,
};

/// What a revision has at a path.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum TreeEntry {
    Absent,
    /// With the id of its blob.
    File(String),
    /// With the id of the blob that holds its target.
    Link(String),
    Submodule,
}

impl TreeEntry {
    fn new(mode: &str, id: &str) -> Self {
        match mode {
            "000000" => Self::Absent,
            "120000" => Self::Link(id.into()),
            "160000" => Self::Submodule,
            _ => Self::File(id.into()),
        }
    }
}

/// The checkout that holds the current folder. The paths that it takes and gives are absolute.
#[derive(Clone)]
pub(super) struct Repository {
    /// Without links.
    pub root: PathBuf,
}

impl Repository {
    pub fn find() -> Result<Self> {
        let printed = Self { root: ".".into() }.run(&["rev-parse", "--show-toplevel"])?;
        Ok(Self { root: resolve(&path_of(printed.trim_ascii_end())) })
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
        // `git diff` would refresh the index. Here the counts of lines tell real changes from new timestamps.
        let (changed, untracked) = rayon::join(
            || {
                self.run(&[
                    "diff-index",
                    "-z",
                    "--raw",
                    "--numstat",
                    "--no-renames",
                    "--no-ext-diff",
                    "--no-textconv",
                    id,
                    "--",
                ])
            },
            || self.run(&["ls-files", "-z", "--others", "--exclude-standard"]),
        );
        let RawDiff { entries, counted } = self.parse_diff(&changed?);
        let mut differences = BTreeMap::new();
        for name in untracked?.split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
            // Git lists another checkout as a folder.
            let entry = if name.ends_with(b"/") { TreeEntry::Submodule } else { TreeEntry::Absent };
            differences.insert(self.root.join(path_of(name)), entry);
        }
        for (path, entries) in entries.into_iter().filter(|(path, _)| counted.contains(path)) {
            let is_submodule = entries.actual == TreeEntry::Submodule;
            differences.insert(path, if is_submodule { TreeEntry::Submodule } else { entries.expected });
        }
        Ok(differences)
    }

    pub fn tracked_files(&self) -> Result<Vec<PathBuf>> {
        let printed = self.run(&["ls-files", "-z"])?;
        Ok(printed.split(|&byte| byte == 0).map(|name| self.root.join(path_of(name))).collect())
    }

    /// What two revisions have wherever they differ.
    pub fn differences(&self, ids: Sides<&str>) -> Result<Vec<(PathBuf, Sides<TreeEntry>)>> {
        let printed = self.run(&["diff-tree", "-r", "-z", "--raw", "--no-renames", ids.expected, ids.actual, "--"])?;
        Ok(self.parse_diff(&printed).entries)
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
        Ok(path_of(&self.run(&["cat-file", "blob", id])?))
    }

    fn parse_diff(&self, printed: &[u8]) -> RawDiff {
        let mut diff = RawDiff { entries: Vec::new(), counted: HashSet::new() };
        let mut records = printed.split(|&byte| byte == 0);
        while let Some(record) = records.next() {
            if let Some(header) = record.strip_prefix(b":") {
                let header = String::from_utf8_lossy(header);
                let path = self.root.join(path_of(records.next().unwrap_or_default()));
                if let [old_mode, new_mode, old_id, new_id, _status] = header.split(' ').collect::<Vec<_>>()[..] {
                    let expected = TreeEntry::new(old_mode, old_id);
                    diff.entries.push((path, Sides { expected, actual: TreeEntry::new(new_mode, new_id) }));
                }
            } else if let Some(name) = record.splitn(3, |&byte| byte == b'\t').nth(2) {
                diff.counted.insert(self.root.join(path_of(name)));
            }
        }
        diff
    }

    fn id(&self, arguments: &[&str]) -> Result<String> {
        let id = String::from_utf8_lossy(self.run(arguments)?.trim_ascii_end()).into_owned();
        // `^HEAD` gives an id with a sign before it.
        if id.bytes().all(|digit| digit.is_ascii_hexdigit()) { Ok(id) } else { Err(Error::new("this is not an id")) }
    }

    fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        command.args(arguments).current_dir(&self.root).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
        let output = command.output().map_err(|error| {
            Diagnostic::new(format!("cannot run git: {error}")).with_kind(ErrorKind::Io(error.kind()))
        })?;
        if !output.status.success() {
            return Err(Error::new(format!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim())));
        }
        Ok(output.stdout)
    }
}

/// What `--raw` lists, and the paths for which `--numstat` has counts.
struct RawDiff {
    entries: Vec<(PathBuf, Sides<TreeEntry>)>,
    counted: HashSet<PathBuf>,
}

#[cfg(unix)]
fn path_of(printed: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(printed).into()
}

/// Git for Windows prints names in UTF-8.
#[cfg(not(unix))]
fn path_of(printed: &[u8]) -> PathBuf {
    String::from_utf8_lossy(printed).into_owned().into()
}
