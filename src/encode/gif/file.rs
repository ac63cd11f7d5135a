//! The container: puts finished images in order, and merges those that repeat.

use std::borrow::Cow;

use gif::{DisposalMethod, Encoder, Repeat};

use super::{clock::SHORTEST_DELAY, image::GifImage};
use crate::{
    base::{Error, InFile, Result, Rgba},
    encode::{Finished, Setup},
    output::{Sink, signature},
};

/// What begins an extension block that is a comment.
const COMMENT: [u8; 2] = [0x21, 0xfe];
/// A comment ends with an empty block, and the file with a trailer.
const BYTES_AFTER_SIGNATURE: usize = 2;

pub(super) struct GifFile {
    encoder: Encoder<Sink>,
    merges: bool,
    /// The last image and its delay, which grows for as long as repeats follow.
    held: Option<(GifImage, u64)>,
    /// Centiseconds that the image before that one took from it.
    borrowed: u64,
    /// How many images are written.
    images: usize,
    any_reduced: bool,
    any_soft_alpha: bool,
}

impl GifFile {
    pub fn new(sink: Sink, setup: &Setup, palette: &[Rgba]) -> Result<Self> {
        let name = sink.name().to_owned();
        // The limit on a picture's size keeps its sides within 16 bits.
        let size = setup.size();
        let encoder = Encoder::new(sink, size.width as u16, size.height as u16, &rgb(palette));
        let mut encoder = encoder.map_err(plain).in_file(&name)?;
        // The stored count is of repeats, and there is no way to store none.
        let repeat = match setup.settings.plays.map(|plays| plays.get() - 1) {
            None => Some(Repeat::Infinite),
            Some(0) => None,
            Some(repeats) => Some(Repeat::Finite(repeats)),
        };
        if let Some(repeat) = repeat {
            encoder.set_repeat(repeat).map_err(plain).in_file(&name)?;
        }
        let merges = !setup.settings.keep_duplicates;
        Ok(Self { encoder, merges, held: None, borrowed: 0, images: 0, any_reduced: false, any_soft_alpha: false })
    }

    pub fn push(&mut self, image: GifImage, delay: u64) -> Result<()> {
        self.any_reduced |= image.palette.is_reduced;
        self.any_soft_alpha |= image.had_soft_alpha;
        match &mut self.held {
            Some((_, held_for)) if image.repeats && self.merges => *held_for += delay,
            _ => {
                self.write_held()?;
                self.held = Some((image, delay));
            }
        }
        Ok(())
    }

    fn write_held(&mut self) -> Result<()> {
        let Some((image, delay)) = self.held.take() else { return Ok(()) };
        let delay = delay - std::mem::take(&mut self.borrowed);
        let Some(eraser) = &image.eraser else { return self.write(&image, delay) };
        self.borrowed = (2 * SHORTEST_DELAY).saturating_sub(delay);
        self.write(&image, delay + self.borrowed - SHORTEST_DELAY)?;
        self.write(eraser, SHORTEST_DELAY)
    }

    fn write(&mut self, image: &GifImage, mut delay: u64) -> Result<()> {
        // A delay too long to store is shared among copies.
        for copies_left in (1..=delay.div_ceil(u16::MAX.into())).rev() {
            let share = delay / copies_left;
            delay -= share;
            let clears = image.clears && copies_left == 1;
            let frame = gif::Frame {
                delay: share as u16,
                dispose: if clears { DisposalMethod::Background } else { DisposalMethod::Keep },
                transparent: (!image.palette.no_transparent).then_some(0),
                palette: image.palette.local.as_deref().map(rgb),
                interlaced: image.is_interlaced,
                buffer: Cow::Borrowed(&image.data),
                left: image.rect.left as u16,
                top: image.rect.top as u16,
                width: image.rect.size().width as u16,
                height: image.rect.size().height as u16,
                ..gif::Frame::default()
            };
            self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(plain).in_file(self.encoder.get_ref().name())?;
            self.images += 1;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Finished> {
        self.write_held()?;
        let sink = self.encoder.get_mut();
        sink.put(&COMMENT)?;
        sink.put(&[signature::LENGTH as u8])?;
        let signature = sink.signature(BYTES_AFTER_SIGNATURE)?;
        sink.put(signature.as_bytes())?;
        sink.put(&[0])?;
        let name = sink.name().to_owned();
        let sink = self.encoder.into_inner().map_err(plain).in_file(&name)?;

        let mut losses = Vec::new();
        if self.any_reduced {
            losses.push("colours reduced to fit GIF's 256".into());
        }
        if self.any_soft_alpha {
            losses.push("soft alpha cut at 128".into());
        }
        let bytes = sink.length();
        let exact = !self.any_reduced && !self.any_soft_alpha;
        Ok(Finished { frames: self.images, bytes, files: vec![sink.finish()?], exact, losses })
    }
}

fn rgb(colors: &[Rgba]) -> Vec<u8> {
    colors.iter().flat_map(|color| [color.r, color.g, color.b]).collect()
}

/// Keeps the kind of an I/O error, by which a closed pipe is known.
fn plain(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(error) => error.into(),
        other => Error::new(other),
    }
}
