//! Plays an animated file one frame at a time.

use std::{io::Cursor, path::Path, sync::Arc};

use super::{
    apng,
    canvas::AnimationCanvas,
    contents::{AnimationContents, Subimage},
    cursor::FileCursor,
    read_ahead::ReadAhead,
    subimage_pixels::SubimagePixels,
};
use crate::{
    base::{Files, InFile, Pixmap, Raster, Rect, Result, Rgba, Size, Time, png_chunk::SIGNATURE},
    import::{Format, bytes::damaged, picture},
};

/// What the images that are decoded ahead may hold, unless one is larger.
const AHEAD_BYTES: usize = 32 << 20;
/// Enough that a thread which finishes one image finds another waiting.
const AHEAD_PER_THREAD: usize = 2;
/// A smaller image is decoded sooner than another thread could be woken.
const SHARED_AREA: usize = 1 << 14;

/// A GIF, APNG or WebP at one of its frames. Every fully transparent pixel is [`Rgba::CLEAR`].
///
/// It holds a few frames however many there are, and has idle threads decode them ahead of time.
pub(crate) struct FrameDecoder {
    path: Arc<Path>,
    file: FileCursor<'static>,
    size: Size,
    holds: Vec<Time>,
    plays: Option<u32>,
    /// The images that have not been read, and those that have but are not yet on the canvas.
    unread: std::vec::IntoIter<Subimage>,
    ahead: ReadAhead<Result<DecodedSubimage>>,
    /// The pixels in the largest image.
    largest_area: usize,
    canvas: AnimationCanvas,
}

/// An image with its pixels, of which it has none if it misses the canvas.
struct DecodedSubimage {
    subimage: Subimage,
    pixels: Option<SubimagePixels>,
}

impl FrameDecoder {
    /// Opens an animation before its first frame. A still picture is one frame of [`Time::DEFAULT_HOLD`].
    ///
    /// A PNG or an APNG is read from its file as it plays; any other file is held in memory.
    pub fn open(path: &Path, files: &Files) -> Result<Self> {
        if files.starts_with(path, SIGNATURE) {
            let mut file = FileCursor::new(files.open(path)?);
            let contents = apng::contents(&mut file).and_then(AnimationContents::unless_empty).in_file(path)?;
            return Ok(Self::new(path, file, contents));
        }
        let bytes = files.read(path)?;
        let contents = match AnimationContents::of(&bytes).in_file(path)? {
            Some(contents) => contents,
            None => still_contents(picture::size(path, &bytes)?, bytes.len()).in_file(path)?,
        };
        Ok(Self::new(path, FileCursor::new(Cursor::new(bytes)), contents))
    }

    pub(super) fn new(path: &Path, file: FileCursor<'static>, contents: AnimationContents) -> Self {
        let largest_area = contents.subimages.iter().map(|subimage| subimage.rect.size().area()).max().unwrap_or(0);
        Self {
            path: path.into(),
            file,
            size: contents.size,
            holds: contents.holds().collect(),
            plays: contents.plays,
            unread: contents.subimages.into_iter(),
            ahead: ReadAhead::new(),
            largest_area,
            canvas: AnimationCanvas::new(contents.size),
        }
    }

    /// How long each of its frames shows.
    pub fn holds(&self) -> &[Time] {
        &self.holds
    }

    /// How many times it plays, if it gives a number.
    pub fn plays(&self) -> Option<u32> {
        self.plays
    }

    /// The current frame; `None` before the first.
    pub fn canvas(&self) -> Option<&Raster> {
        self.canvas.picture()
    }

    /// Moves on one frame. Nothing changed outside the rectangle that it gives.
    pub fn step(&mut self) -> Result<Rect> {
        let mut changed = Rect::EMPTY;
        loop {
            let DecodedSubimage { subimage, pixels } = self.next_subimage().in_file(&self.path)?;
            changed = changed.union(self.canvas.lay(&subimage, pixels.as_ref()));
            if subimage.delay.is_some() {
                return Ok(changed);
            }
        }
    }

    /// Moves on one frame, and gives a copy of it in colour.
    pub fn next_pixmap(&mut self) -> Result<Pixmap> {
        self.step()?;
        Ok(match self.canvas() {
            Some(Raster::Rgba(pixels)) => pixels.clone(),
            Some(indexed) => indexed.to_pixmap(self.size.rect(), 1),
            None => Pixmap::blank(self.size),
        })
    }

    fn next_subimage(&mut self) -> Result<DecodedSubimage> {
        let is_indexed = matches!(self.canvas(), Some(Raster::Indexed(..)));
        let pixel_bytes = if is_indexed { 1 } else { size_of::<Rgba>() };
        let within_memory = AHEAD_BYTES / (pixel_bytes * self.largest_area).max(1);
        let most_ahead = within_memory.clamp(1, AHEAD_PER_THREAD * rayon::current_num_threads());
        while self.ahead.len() < most_ahead {
            let Some(subimage) = self.unread.next() else { break };
            self.queue(subimage);
        }
        self.ahead.pop().unwrap_or_else(|| Err(damaged("it is cut short")))
    }

    /// Reads an image's data, and leaves it to be decoded. An error waits until the image is wanted.
    fn queue(&mut self, subimage: Subimage) {
        let size = subimage.rect.size();
        let is_visible = !subimage.rect.intersection(self.size.rect()).is_empty();
        let still = is_visible.then(|| (subimage.extract)(&mut self.file));
        let path = self.path.clone();
        let decode = move || {
            let pixels = match still {
                Some(still) => Some(SubimagePixels::decode(&path, &still?, size)?),
                None => None,
            };
            Ok(DecodedSubimage { subimage, pixels })
        };
        let is_shared = self.ahead.len() > 0 && size.area() >= SHARED_AREA;
        self.ahead.push(decode, is_shared);
    }
}

/// A still picture in a file of so many bytes.
fn still_contents(size: Size, file_length: usize) -> Result<AnimationContents> {
    let mut contents = AnimationContents::new(Format::Image.name(), size.width, size.height)?;
    contents.push(Subimage::whole(size, Box::new(move |file| file.read(0..file_length))))?;
    Ok(contents)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::MemoryFiles;

    #[test]
    fn animations_and_stills_both_play() {
        for (frames, hold) in [(1, Time::DEFAULT_HOLD), (3, Time::new(1, 240))] {
            let mut file = Vec::new();
            let mut encoder = png::Encoder::new(&mut file, 2, 1);
            encoder.set_color(png::ColorType::Rgba);
            if frames > 1 {
                encoder.set_animated(frames.into(), 0).unwrap();
                encoder.set_frame_delay(1, 240).unwrap();
            }
            let mut writer = encoder.write_header().unwrap();
            for red in 0..frames {
                writer.write_image_data(&[red, 0, 0, 255, 9, 9, 9, 0]).unwrap();
            }
            writer.finish().unwrap();
            let mut memory = MemoryFiles::new();
            memory.insert("blink.png", file);

            let mut decoder = FrameDecoder::open("blink.png".as_ref(), &Files::from_source(memory)).unwrap();
            assert_eq!(decoder.holds(), vec![hold; frames.into()]);
            for red in 0..frames {
                assert_eq!(decoder.next_pixmap().unwrap().pixels(), [Rgba::new(red, 0, 0, 255), Rgba::CLEAR]);
            }
            assert!(decoder.step().is_err());
        }
    }
}
