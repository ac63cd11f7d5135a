//! Finds the files that need not be inputs: those that another input shows, and those that we wrote.

use std::path::Path;

use rayon::prelude::*;

use super::{Entry, Project, SkipReason, Visibility, goldens};
use crate::{
    base::file_names::extension,
    import::{Format, Kind},
    output::ours::Ours,
    sheet::Sheet,
};

/// The endings of images that are mostly animations.
const ANIMATED_ENDINGS: [&str; 3] = ["gif", "webp", "apng"];

impl Project {
    /// The inputs that read a file, and so may stand for it. One that is hidden cannot, unless the file is too.
    pub fn inputs_using<'a>(&'a self, file: &'a Entry) -> impl Iterator<Item = &'a Entry> {
        let furthest = file.visibility.max(Visibility::Ignored);
        self.users_of(&file.identity).filter(move |user| user.is_drawable() && user.visibility <= furthest)
    }

    /// Marks the images that other inputs show, and the atlases that are all in another sheet.
    pub(super) fn find_owned(&mut self) {
        let is_owned = |entry: &Entry| entry.format == Some(Format::Image) && self.is_owned_image(entry);
        let owned_images: Vec<bool> = self.entries.par_iter().map(is_owned).collect();
        // Backward, so that of packs that name each other, the first stays.
        for (number, is_owned_image) in owned_images.into_iter().enumerate().rev() {
            if is_owned_image || self.is_owned_atlas(&self.entries[number]) {
                self.entries[number].skip = Some(SkipReason::Owned);
            }
        }
    }

    fn is_owned_image(&self, image: &Entry) -> bool {
        let mut is_in_a_map = false;
        for user in self.inputs_using(image).filter(|user| !user.borrows.contains(&image.identity)) {
            match user.kind() {
                Some(Kind::Map) => is_in_a_map = true,
                Some(Kind::Scene) if is_animation_in(user, &image.identity) => {}
                _ => return true,
            }
        }
        // A map shows one frame of an object's strip, to mark where the game will play it.
        is_in_a_map && !Sheet::is_surely_a_strip(&image.path, &self.files.for_another_load())
    }

    /// Whether another sheet has all that an atlas has. Having read it is not enough: a reader may try many files.
    fn is_owned_atlas(&self, atlas: &Entry) -> bool {
        let has_all = |user: &Entry| match (atlas.format, user.kind()) {
            (Some(Format::AnimateSpritemap), _) => user.format == Some(Format::Animate),
            // A sheet file may replace the sequences of its `file`.
            (_, Some(Kind::Atlas | Kind::Engine)) => {
                user.cells >= atlas.cells && atlas.shows.keys().all(|image| user.shows.contains_key(image))
            }
            _ => false,
        };
        let loads = atlas.kind() == Some(Kind::Atlas) && atlas.skip.is_none() && !atlas.is_faulty;
        loads && self.inputs_using(atlas).any(|user| user.skip.is_none() && has_all(user))
    }

    /// Marks the images that an earlier run wrote, and that nobody has edited or used since.
    pub(super) fn find_earlier_outputs(&mut self, root: &Path) {
        let is_free = |entry: &&mut Entry| {
            entry.skip.is_none()
                && entry.visibility <= Visibility::Ignored
                && !goldens::is_in_goldens_place_below(root, &entry.path)
        };
        let free: Vec<&mut Entry> = self.entries.iter_mut().filter(is_free).collect();
        let is_output =
            |entry: &&mut Entry| entry.format == Some(Format::Image) && Ours::Output.is_at(&entry.path, &self.files);
        let (outputs, others): (Vec<_>, Vec<_>) = free.into_par_iter().partition(is_output);
        // Whoever searches a folder of nothing but outputs means those.
        if !others.is_empty() {
            for output in outputs {
                output.skip = Some(SkipReason::EarlierOutput);
            }
        }
    }
}

/// Whether a scene plays an image as an animation, or as a frame of one. Those stand by themselves too.
fn is_animation_in(scene: &Entry, image: &Path) -> bool {
    ANIMATED_ENDINGS.contains(&extension(image).as_str()) || image.parent().is_some_and(|folder| scene.has_read(folder))
}
