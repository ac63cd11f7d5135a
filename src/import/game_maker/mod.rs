//! GameMaker's sprites, which keep each frame in an image of its own.

pub(super) mod gmx;
pub(super) mod yy;

use std::path::{Path, PathBuf};

use super::atlas::Atlas;
use crate::{
    base::{Files, Note, Result, Time},
    sheet::{Cell, Sequence, Sheet, Step, notes::listed, order::CellOrder},
};

/// A sprite, in terms common to all versions.
struct GameMakerSprite {
    name: String,
    /// The image of each frame, by `image_index`.
    images: Vec<PathBuf>,
    /// In pixels from the top-left corner.
    origin: [f64; 2],
    /// Their cells are places in `images`.
    steps: Vec<Step>,
    notes: Vec<Note>,
}

impl GameMakerSprite {
    /// A cell for each frame, and one sequence. It loops, as every sprite does in a game until code stops it.
    fn into_sheet(self, path: &Path, files: &Files) -> Result<Sheet> {
        // This also records every frame as the sprite's, before any can fail to open.
        let exists: Vec<bool> = self.images.iter().map(|image| files.exists(image)).collect();
        let first_existing = exists.iter().position(|&exists| exists).unwrap_or(0);
        let mut atlas = Atlas::new(files);
        atlas.sheet.notes = self.notes;
        let mut missing = Vec::new();
        for (number, image) in self.images.iter().enumerate() {
            // A blank takes the size of the other frames.
            let page = atlas.pages.at(if exists[number] { image } else { &self.images[first_existing] })?;
            let mut cell = atlas.pages.image(page).clone();
            if !exists[number] {
                missing.push(number);
                cell = Cell::blank("", cell.size);
            }
            atlas.push("", cell)?.pivot = Some(self.origin);
        }
        if !missing.is_empty() {
            let message = format!("frames whose images are missing are blank: {}", listed(missing));
            atlas.sheet.add_warning(path, message, "restore the images, or delete the frames in GameMaker");
        }
        atlas.sheet.order = CellOrder::Listed(self.steps.iter().map(|step| step.cell).collect());
        atlas.add_sequence(Sequence::new(&self.name, self.steps))?;
        Ok(atlas.finish())
    }
}

/// Each of so many frames in turn.
fn even_steps(frames: usize, hold: Time) -> Vec<Step> {
    (0..frames).map(|cell| Step { cell, hold }).collect()
}
