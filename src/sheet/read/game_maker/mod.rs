//! GameMaker's sprites, which keep each frame in an image of its own.

pub(super) mod gmx;
pub(super) mod yy;

use std::path::PathBuf;

use super::atlas::Atlas;
use crate::{
    base::{Files, Result, Time},
    sheet::{Sequence, Sheet, Step, order::CellOrder},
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
        // A search must know that all the frames are this sprite's, even if one of them cannot be read.
        for image in &self.images {
            files.record(image);
        }
        let mut atlas = Atlas::new("a GameMaker sprite", files);
        for image in &self.images {
            let page = atlas.pages.at(image)?;
            let whole = atlas.pages.image(page).clone();
            atlas.push("", whole)?.pivot = Some(self.origin);
        }
        atlas.sheet.order = CellOrder::Listed(self.steps.iter().map(|step| step.cell).collect());
        atlas.sheet.notes = self.notes;
        atlas.add_sequence(Sequence::new(&self.name, self.steps))?;
        Ok(atlas.finish())
    }
}

/// Each of so many frames in turn.
fn even_steps(frames: usize, hold: Time) -> Vec<Step> {
    (0..frames).map(|cell| Step { cell, hold }).collect()
}
