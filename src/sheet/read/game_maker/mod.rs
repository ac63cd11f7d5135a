//! GameMaker's sprites, which keep each frame in an image of its own.

pub(super) mod gmx;
pub(super) mod yy;

use std::path::PathBuf;

use super::atlas::{Atlas, MOST_NAMED};
use crate::{
    base::{Files, Result, Time, words},
    sheet::{Art, Cell, Sequence, Sheet, Step, order::CellOrder},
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
    notes: Vec<String>,
}

impl GameMakerSprite {
    /// A cell for each frame, and one sequence. It loops, as every sprite does in a game until code stops it.
    fn into_sheet(self, files: &Files) -> Result<Sheet> {
        // This also records every frame as the sprite's, before any can fail to open.
        let are_there: Vec<bool> = self.images.iter().map(|image| files.exists(image)).collect();
        let first_there = are_there.iter().position(|&is_there| is_there).unwrap_or(0);
        let mut atlas = Atlas::new("a GameMaker sprite", files);
        atlas.sheet.notes = self.notes;
        let mut missing = Vec::new();
        for (number, image) in self.images.iter().enumerate() {
            let page = atlas.pages.at(if are_there[number] { image } else { &self.images[first_there] })?;
            let mut cell = atlas.pages.image(page).clone();
            if !are_there[number] {
                missing.push(number);
                cell = Cell::new("", cell.size, || Ok(Art::default()));
            }
            atlas.push("", cell)?.pivot = Some(self.origin);
        }
        if !missing.is_empty() {
            let message = format!("frames whose images are missing are blank: {}", words::list(missing, MOST_NAMED));
            atlas.warn(&message, "restore the images, or delete the frames in GameMaker");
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
