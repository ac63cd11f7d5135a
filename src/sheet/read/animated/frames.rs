//! Plays an animated file, one frame at a time.

use std::path::{Path, PathBuf};

use super::{Disposal, Outline, Patch, canvas, hold};
use crate::{
    base::{Files, InFile, Pixmap, Rect, Result, Size, Time},
    sheet::read::picture,
};

/// The frames of a GIF, APNG or WebP: each a whole canvas, with how long it shows. It ends after an error.
///
/// Only the packed file and one canvas are kept. Every fully transparent pixel is all zeros.
pub(crate) struct Frames {
    path: PathBuf,
    file: Vec<u8>,
    size: Size,
    patches: std::vec::IntoIter<Patch>,
    /// Allocated for the first frame.
    canvas: Option<Pixmap>,
    /// What the last patch leaves in its place, unless it stays.
    leftover: Option<(Rect, Pixmap)>,
}

impl Frames {
    /// Opens an animation, or a still picture as one frame of [`Time::DEFAULT_HOLD`].
    pub fn open(path: &Path, files: &Files) -> Result<Self> {
        let file = files.read(path)?;
        let outline = match Outline::of(&file).in_file(path)? {
            Some(outline) => outline,
            None => {
                let (size, still) = (picture::size(path, &file)?, Box::new(<[u8]>::to_vec));
                let patch = Patch {
                    rect: size.rect(),
                    delay: Some(Time::ZERO),
                    blends: false,
                    disposal: Disposal::Keep,
                    still,
                };
                Outline { format: super::IMAGE, size, patches: vec![patch] }
            }
        };
        Ok(Self::new(path, file, outline))
    }

    pub(super) fn new(path: &Path, file: Vec<u8>, Outline { size, patches, .. }: Outline) -> Self {
        Self { path: path.into(), file, size, patches: patches.into_iter(), canvas: None, leftover: None }
    }

    /// How long each frame that is still to come shows.
    pub fn holds(&self) -> impl Iterator<Item = Time> {
        self.patches.as_slice().iter().filter_map(|patch| patch.delay.map(hold))
    }

    fn lay(&mut self, patch: &Patch) -> Result<&Pixmap> {
        let canvas = self.canvas.get_or_insert_with(|| Pixmap::blank(self.size));
        let (shown, leftover) = (patch.rect.intersection(self.size.rect()), self.leftover.take());
        let undo = leftover.as_ref().map(|(rect, pixels)| (*rect, pixels));
        self.leftover = canvas::dispose(canvas, undo, shown, patch.disposal).map(|kept| (shown, kept));
        if shown.is_empty() {
            return Ok(canvas);
        }
        let pixels = picture::decode(&self.path, &(patch.still)(&self.file), patch.rect.size())?;
        // No format lets a patch begin left of the canvas or above it.
        for (from, to) in shown.rows().enumerate() {
            canvas::lay(&mut canvas.row_mut(to)[shown.columns()], pixels.row(from), patch.blends);
        }
        Ok(canvas)
    }
}

impl Iterator for Frames {
    type Item = Result<(Pixmap, Time)>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let patch = self.patches.next()?;
            match (self.lay(&patch), patch.delay) {
                (Ok(_), None) => {}
                (Ok(canvas), Some(delay)) => return Some(Ok((canvas.clone(), hold(delay)))),
                (Err(error), _) => {
                    self.patches = Default::default();
                    return Some(Err(error));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Rgba;

    #[test]
    fn animations_and_stills_both_play() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("blink.png");
        for (frames, hold) in [(1, Time::DEFAULT_HOLD), (3, Time::new(1, 240))] {
            let mut encoder = png::Encoder::new(std::fs::File::create(&path).unwrap(), 2, 1);
            encoder.set_color(png::ColorType::Rgba);
            if frames > 1 {
                encoder.set_animated(frames.into(), 0).and_then(|()| encoder.set_frame_delay(1, 240)).unwrap();
            }
            let mut writer = encoder.write_header().unwrap();
            (0..frames).for_each(|red| writer.write_image_data(&[red, 0, 0, 255, 9, 9, 9, 0]).unwrap());
            writer.finish().unwrap();

            let played = Frames::open(&path, &Files::new()).unwrap();
            assert!(played.holds().eq((0..frames).map(|_| hold)));
            let played = played.map(Result::unwrap).map(|(pixels, hold)| (pixels.pixels().to_vec(), hold));
            assert!(played.eq((0..frames).map(|red| (vec![Rgba::new(red, 0, 0, 255), Rgba::CLEAR], hold))));
        }
    }
}
