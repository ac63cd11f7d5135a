//! All that an animated file says, short of its pixels.

use std::io::Cursor;

use image::ImageFormat;

use super::{apng, cursor::FileCursor, gif, webp};
use crate::{
    base::{Note, NoteKind, Rect, Result, Size, Time, limits, words},
    import::bytes::damaged,
};

/// A canvas, and the images that are laid on it in turn.
pub(super) struct AnimationContents {
    pub format: &'static str,
    pub size: Size,
    /// At least one, and the last has a delay.
    pub subimages: Vec<Subimage>,
    /// How many times it plays, if it gives a number.
    pub plays: Option<u32>,
    /// Whether the file stops after an image, with nothing to mark its end.
    pub lacks_end: bool,
    /// How many images with no delay are taken for part of the next frame.
    pub layers: usize,
}

/// One image of a file, laid on those before it.
pub(super) struct Subimage {
    /// It may reach past the right and bottom edges of the canvas, but not the other two.
    pub rect: Rect,
    /// How long the canvas then shows; `None` if the next image belongs to the same frame.
    pub delay: Option<Time>,
    /// Whether it is blended with what is there, rather than replacing it.
    pub blends: bool,
    pub disposal: Disposal,
    pub extract: Extract,
}

/// Reads one image's data from the file, and wraps it as a still file of the same format.
pub(super) type Extract = Box<dyn Fn(&mut FileCursor) -> Result<Vec<u8>> + Send>;

/// What becomes of an image's rectangle before the next image is laid.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Disposal {
    Keep,
    Clear,
    Restore,
}

impl Subimage {
    /// The only image of a still picture.
    pub fn whole(size: Size, extract: Extract) -> Self {
        Self { rect: size.rect(), delay: Some(Time::ZERO), blends: false, disposal: Disposal::Keep, extract }
    }
}

impl AnimationContents {
    /// `None` unless the file is a GIF, or a PNG or WebP that says it is animated.
    pub fn of(file: &[u8]) -> Result<Option<Self>> {
        let contents = match image::guess_format(file) {
            Ok(ImageFormat::Gif) => Some(gif::contents(file)?),
            Ok(ImageFormat::Png) => apng::contents_if_animated(&mut FileCursor::new(Cursor::new(file)))?,
            Ok(ImageFormat::WebP) => webp::contents(file)?,
            _ => None,
        };
        contents.map(Self::unless_empty).transpose()
    }

    /// A canvas with no images yet.
    pub fn new(format: &'static str, width: u32, height: u32) -> Result<Self> {
        let size = limits::picture(width.into(), height.into())?;
        Ok(Self { format, size, subimages: Vec::new(), plays: None, lacks_end: false, layers: 0 })
    }

    pub fn unless_empty(self) -> Result<Self> {
        if self.subimages.is_empty() || self.size.area() == 0 { Err(damaged("it has no pixels")) } else { Ok(self) }
    }

    pub fn push(&mut self, subimage: Subimage) -> Result<()> {
        limits::FRAMES.check(self.subimages.len() as u64 + 1)?;
        self.subimages.push(subimage);
        Ok(())
    }

    /// The rectangle of the next image, in a format that keeps images within the canvas.
    pub fn place(&self, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> Result<Rect> {
        let fits = |start: u32, length: u32, room: u32| length > 0 && start.saturating_add(length) <= room;
        if fits(x, width, self.size.width) && fits(y, height, self.size.height) {
            Ok(Rect::new(x as i32, y as i32, width, height))
        } else {
            Err(damaged(format!("frame {} does not fit the {} canvas", self.subimages.len(), self.size)))
        }
    }

    /// How long each frame shows. Viewers give 100 ms to one that asks for no time.
    pub fn holds(&self) -> impl Iterator<Item = Time> {
        let delays = self.subimages.iter().filter_map(|subimage| subimage.delay);
        delays.map(|delay| if delay == Time::ZERO { Time::DEFAULT_HOLD } else { delay })
    }

    /// What had to be decided to make frames of it.
    pub fn notes(&self) -> Vec<Note> {
        let count = |delay| self.subimages.iter().filter(|subimage| subimage.delay == delay).count();
        let instant = count(Some(Time::ZERO));
        let mut notes = Vec::new();
        if self.lacks_end {
            notes
                .push(Note::new(NoteKind::Broken, "nothing marks the end of this file, so it may have been cut short"));
        }
        if self.layers > 0 {
            notes.push(Note::new(
                NoteKind::Guessed,
                format!("drawing {} with no delay as part of the next frame", words::count(self.layers, "image")),
            ));
        }
        if instant > 0 && self.subimages.len() - count(None) > 1 {
            let frames = words::count(instant, "frame");
            notes.push(Note::new(
                NoteKind::Guessed,
                format!("the delay is too short on {frames}; using {}, as browsers do", Time::DEFAULT_HOLD),
            ));
        }
        notes
    }
}
