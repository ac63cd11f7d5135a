//! Input that once crashed a reader, was misread, or took much time or memory before it was refused.

mod art;
mod atlases;
mod crowds;
mod maps;

#[path = "../common/folder.rs"]
mod folder;

use spriteanim::{Files, Result, Scene, Sheet, SheetOptions};

use crate::folder::Folder;

impl Folder {
    /// One that holds `page.png`, 16 by 8 pixels.
    fn new() -> Self {
        let folder = Self::empty();
        folder.image("page.png", &image::RgbaImage::from_pixel(16, 8, [255; 4].into()));
        folder
    }

    /// Adds a PNG that claims to be a square of this side. Decoding it fails, with an error that names no limit.
    fn with_hollow_png(self, name: &str, side: u32) -> Self {
        let mut png = self.read("page.png");
        png[16..24].copy_from_slice(&[side.to_be_bytes(); 2].concat());
        let checksum = crc32fast::hash(&png[12..29]);
        png[29..33].copy_from_slice(&checksum.to_be_bytes());
        self.write(name, png);
        self
    }

    fn sheet(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<Sheet> {
        self.write(name, contents);
        Sheet::open(&self.path(name), &SheetOptions::default(), &Files::new())
    }

    fn scene(&self, toml: &str) -> Result<Scene> {
        Scene::parse(&format!("size = [8, 8]\n{toml}"), self.path("scene.toml"))
    }
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &str) {
    let error = result.err().expect("it was accepted");
    assert!(error.diagnostics()[0].message().contains(words), "{error}");
}

/// The text that `each` makes of the numbers up to `count`.
fn repeated(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}
