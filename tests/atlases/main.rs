//! Atlases of every format, and the lints, through `Sheet::open`.

mod corpus;
mod faults;
mod formats;
mod game_maker;
mod godot;
mod images;
mod lints;
mod packer;
mod pages;
mod sources;
mod tolerance;
mod unity;
mod unread;
mod whole_frames;

#[path = "../common/folder.rs"]
mod folder;

use std::path::Path;

use image::RgbaImage;
use spriteanim::{Files, Result, Sheet, SheetOptions};

use crate::folder::Folder;

impl Folder {
    fn new() -> Self {
        Self::empty()
    }

    fn open(&self, name: &str) -> Result<Sheet> {
        open(&self.path(name))
    }

    /// The text of the error that opening `name` must give.
    fn error(&self, name: &str) -> String {
        self.open(name).unwrap_err().to_string()
    }
}

fn open(path: &Path) -> Result<Sheet> {
    Sheet::open(path, &SheetOptions::default(), &Files::new())
}

fn pictures(sheet: &Sheet) -> Vec<RgbaImage> {
    let pixmaps = sheet.cells().iter().map(|cell| cell.to_pixmap().unwrap());
    pixmaps
        .map(|each| RgbaImage::from_raw(each.size().width, each.size().height, each.bytes().into()).unwrap())
        .collect()
}

fn names(sheet: &Sheet) -> Vec<&str> {
    sheet.cells().iter().map(|cell| cell.name.as_str()).collect()
}

/// `run: 0 1 2` for each sequence, in playing order.
fn sequences(sheet: &Sheet) -> Vec<String> {
    let describe = |sequence: &spriteanim::Sequence| {
        let cells: String = sequence.cycle().iter().map(|step| format!(" {}", step.cell)).collect();
        format!("{}:{cells}", sequence.name)
    };
    sheet.sequences().iter().map(describe).collect()
}

/// The messages of the lints, each of which must have a hint.
fn lints(sheet: &Sheet) -> Vec<String> {
    let found = sheet.lint().unwrap();
    assert!(found.iter().all(|lint| lint.hint().is_some()));
    found.iter().map(|lint| lint.message().into()).collect()
}

/// The cell and the seconds, as a fraction, of each step of a sheet's first sequence.
fn timed_steps(sheet: &Sheet) -> Vec<(usize, (u64, u64))> {
    sheet.sequences()[0].steps.iter().map(|step| (step.cell, step.hold.fraction())).collect()
}
