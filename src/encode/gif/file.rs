//! The container: puts finished images in order, and merges those that repeat.

use std::borrow::Cow;

use gif::{DisposalMethod, Encoder, Repeat};

use super::{colors::Coloring, lzw::Lzw, sides};
use crate::{
    base::{Error, InFile, Rect, Result, Rgba},
    encode::{Finished, Setup},
    output::{Sink, mark},
};

/// One frame, compressed.
pub(super) struct Image {
    pub rect: Rect,
    pub data: Vec<u8>,
    pub coloring: Coloring,
    pub interlaced: bool,
    /// Its rectangle is made transparent after it has shown.
    pub clears: bool,
    /// It looks the same as the frame before.
    pub repeats: bool,
}

impl Image {
    /// One transparent pixel.
    pub fn nothing() -> Self {
        Self {
            rect: Rect::new(0, 0, 1, 1),
            data: Lzw::ONE_ZERO.into(),
            coloring: Coloring::default(),
            interlaced: false,
            clears: false,
            repeats: false,
        }
    }
}

pub(super) struct GifFile {
    encoder: Encoder<Sink>,
    merges: bool,
    /// The last image and its delay, which grows for as long as repeats follow.
    held: Option<(Image, u64)>,
    frames: usize,
    reduced: bool,
    cut_alpha: bool,
}

impl GifFile {
    pub fn new(sink: Sink, setup: &Setup, palette: &[Rgba]) -> Result<Self> {
        let ([.., width, height], name) = (sides(setup.size().rect()), sink.name().to_owned());
        let mut encoder = Encoder::new(sink, width, height, &rgb(palette)).map_err(plain).in_file(&name)?;
        // The stored count is of repeats, and there is no way to store none.
        match setup.settings.plays.map(|plays| plays.get() - 1) {
            Some(0) => {}
            repeats => {
                encoder.set_repeat(repeats.map_or(Repeat::Infinite, Repeat::Finite)).map_err(plain).in_file(&name)?
            }
        }
        Ok(Self {
            encoder,
            merges: !setup.settings.keep_duplicates,
            held: None,
            frames: 0,
            reduced: false,
            cut_alpha: false,
        })
    }

    pub fn push(&mut self, image: Image, delay: u64) -> Result<()> {
        self.reduced |= image.coloring.reduced;
        self.cut_alpha |= image.coloring.cut_alpha;
        match &mut self.held {
            Some((held, total)) if image.repeats && self.merges => {
                *total += delay;
                // A repeat that clears is the whole picture, so it can stand in for the one that it repeats.
                if image.clears {
                    *held = image;
                }
                Ok(())
            }
            held => held.replace((image, delay)).map_or(Ok(()), |(image, delay)| self.write(&image, delay)),
        }
    }

    fn write(&mut self, image: &Image, mut delay: u64) -> Result<()> {
        let [left, top, width, height] = sides(image.rect);
        // A delay too long to store is shared among copies.
        for copies_left in (1..=delay.div_ceil(u16::MAX.into())).rev() {
            let share = delay / copies_left;
            delay -= share;
            let frame = gif::Frame {
                delay: share as u16,
                dispose: if image.clears && copies_left == 1 {
                    DisposalMethod::Background
                } else {
                    DisposalMethod::Keep
                },
                transparent: (!image.coloring.no_transparent).then_some(0),
                palette: image.coloring.local.as_deref().map(rgb),
                interlaced: image.interlaced,
                buffer: Cow::Borrowed(&image.data),
                left,
                top,
                width,
                height,
                ..gif::Frame::default()
            };
            self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(plain).in_file(self.encoder.get_ref().name())?;
            self.frames += 1;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Finished> {
        self.held.take().map_or(Ok(()), |(image, delay)| self.write(&image, delay))?;
        // A comment, and then the trailer that the encoder adds.
        let sink = self.encoder.get_mut();
        sink.put(&[0x21, 0xfe, mark::LENGTH as u8])?;
        let mark = sink.mark(2)?;
        sink.put(&[mark.as_bytes(), &[0]].concat())?;
        let name = sink.name().to_owned();
        let sink = self.encoder.into_inner().map_err(plain).in_file(&name)?;
        let losses = [(self.reduced, "colours reduced to fit GIF's 256"), (self.cut_alpha, "soft alpha cut at 128")];
        let losses: Vec<String> = losses.into_iter().filter(|(paid, _)| *paid).map(|(_, cost)| cost.into()).collect();
        Ok(Finished {
            frames: self.frames,
            bytes: sink.length(),
            files: vec![sink.finish()?],
            exact: !self.reduced,
            losses,
        })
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
