//! The temporary folder of every suite. Each adds what only it needs in an `impl Folder` of its own.

#![allow(dead_code, reason = "each suite compiles this file, and uses only a part of it")]

use std::{
    fs,
    path::{Path, PathBuf},
};

use image::RgbaImage;
use tempfile::TempDir;

/// A temporary folder to write files into, and to run the program in.
pub struct Folder(pub TempDir);

impl Folder {
    /// `new` is left to the suites, because some start with files in the folder.
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    /// The path of a file that is about to be written, with the folders on the way to it made.
    fn destination(&self, name: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.destination(name), contents).unwrap();
        self
    }

    pub fn image(&self, name: &str, image: &RgbaImage) -> &Self {
        image.save(self.destination(name)).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn replace(&self, name: &str, old: &str, new: &str) -> &Self {
        assert!(self.text(name).contains(old), "{name} has no {old}");
        self.write(name, self.text(name).replace(old, new))
    }

    pub fn remove(&self, name: &str) -> &Self {
        fs::remove_file(self.path(name)).unwrap();
        self
    }

    pub fn rename(&self, from: &str, to: &str) -> &Self {
        fs::rename(self.path(from), self.destination(to)).unwrap();
        self
    }
}

// The library alone has neither the program nor the `ignore` crate.
#[cfg(feature = "cli")]
impl Folder {
    /// A folder and all that is below it, hidden or not.
    pub fn walk(&self, folder: &str) -> impl Iterator<Item = Result<PathBuf, ignore::Error>> {
        let entries = ignore::WalkBuilder::new(self.path(folder)).standard_filters(false).build();
        entries.map(|entry| entry.map(ignore::DirEntry::into_path))
    }

    /// The program, which prints the same whether or not the tests run in GitHub Actions.
    pub fn program<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_spriteanim"));
        command.args(arguments).current_dir(self.root()).env("NO_COLOR", "1");
        command.env_remove("GITHUB_ACTIONS").env_remove("GITHUB_WORKSPACE").env_remove("GITHUB_STEP_SUMMARY");
        command
    }
}
