//! Plays a PNG or an APNG straight from its file, in palette indices where it can.
//!
//! [`Frames`](super::Frames) holds the whole file and gives copies in colour. This holds neither, so a file of any
//! length takes the memory of two frames.

use std::{
    fs::File,
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use bytemuck::Pod;
use png::{BitDepth, BlendOp, ColorType, DisposeOp, FrameControl, Transformations};

use super::{apng, frames::over, hold};
use crate::{
    base::{Error, Files, InFile, Palette, Pixmap, Raster, Rect, Result, Rgba, Size, Time, limits},
    sheet::read::bytes::damaged,
};

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// A longer private chunk is taken for damage.
const LONGEST_EXTRA: u32 = 4 << 20;

/// What a PNG says outside its pixels.
#[derive(Default)]
pub(crate) struct PngIndex {
    /// How long each frame shows; none for a still picture.
    pub holds: Vec<Time>,
    /// The data of the chunk that was asked for, unchecked.
    pub extra: Option<Vec<u8>>,
}

impl PngIndex {
    /// `None` unless the file is a PNG.
    pub fn read(path: &Path, extra: [u8; 4], files: &Files) -> Result<Option<Self>> {
        if !files.starts_with(path, SIGNATURE) {
            return Ok(None);
        }
        let index = File::open(path).and_then(|file| Self::scan(BufReader::new(file), extra));
        index.map(Some).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => damaged("it is cut short").in_file(path),
            _ => Error::new(error).in_file(path),
        })
    }

    fn scan(mut file: BufReader<File>, extra: [u8; 4]) -> io::Result<Self> {
        let (mut index, mut animated) = (Self::default(), false);
        file.seek_relative(SIGNATURE.len() as i64)?;
        loop {
            let (mut length, mut kind, mut data) = ([0; 4], [0; 4], Vec::new());
            file.read_exact(&mut length).and_then(|()| file.read_exact(&mut kind))?;
            let length = u32::from_be_bytes(length);
            if (&kind == b"fcTL" || kind == extra) && length <= LONGEST_EXTRA {
                file.by_ref().take(length.into()).read_to_end(&mut data)?;
            }
            file.seek_relative(i64::from(length) - data.len() as i64 + 4)?;
            match (&kind, data.get(20..24)) {
                (b"IEND", _) => return Ok(index),
                (b"acTL", _) => animated = true,
                (b"fcTL", Some(&[a, b, c, d])) if animated => {
                    limits::FRAMES.check(index.holds.len() as u64 + 1).map_err(io::Error::other)?;
                    index.holds.push(hold(apng::delay(u16::from_be_bytes([a, b]), u16::from_be_bytes([c, d]))));
                }
                _ if kind == extra => index.extra = Some(data),
                _ => {}
            }
        }
    }
}

/// A PNG at one of its frames. Every fully transparent pixel is [`Rgba::CLEAR`].
pub(crate) struct PngStream {
    path: PathBuf,
    reader: png::Reader<BufReader<File>>,
    patch: Vec<u8>,
    canvas: Raster,
    /// What the last patch leaves in its place, unless it stays.
    leftover: Option<(Rect, Raster)>,
}

impl PngStream {
    /// Opens it before its first frame.
    pub fn open(path: &Path) -> Result<Self> {
        let open = |transformations| {
            let mut decoder = png::Decoder::new(BufReader::with_capacity(1 << 16, File::open(path)?));
            decoder.set_transformations(transformations);
            decoder.set_ignore_text_chunk(true);
            decoder.set_ignore_iccp_chunk(true);
            decoder.read_info().map_err(damaged)
        };
        let mut reader = open(Transformations::IDENTITY).in_file(path)?;
        let size = limits::picture(reader.info().width.into(), reader.info().height.into()).in_file(path)?;
        let canvas = match plain_palette(reader.info()) {
            Some(palette) => Raster::Indexed(Pixmap::blank(size), Arc::new(palette)),
            None => {
                reader = open(Transformations::normalize_to_color8()).in_file(path)?;
                Raster::Rgba(Pixmap::blank(size))
            }
        };
        let patch = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let mut stream = Self { path: path.into(), reader, patch, canvas, leftover: None };
        if stream.reader.info().animation_control.is_some() && stream.reader.info().frame_control.is_none() {
            // This picture is only for viewers that cannot animate.
            stream.decode()?;
        }
        Ok(stream)
    }

    /// The size of every frame.
    pub fn size(&self) -> Size {
        self.canvas.size()
    }

    /// The current frame.
    pub fn canvas(&self) -> &Raster {
        &self.canvas
    }

    /// Moves on one frame. Nothing changed outside the rectangle that it gives.
    pub fn step(&mut self) -> Result<Rect> {
        let output = self.decode()?;
        let control = self.reader.info().frame_control.unwrap_or_default();
        let rect = Rect::new(control.x_offset as i32, control.y_offset as i32, output.width, output.height);
        if rect.is_empty() || !self.size().rect().contains(rect) {
            return Err(damaged("a frame does not fit the canvas").in_file(&self.path));
        }
        let (rows, blends) = (self.patch.chunks_exact(output.line_size), control.blend_op == BlendOp::Over);
        let leftover = self.leftover.take();
        let changed = leftover.as_ref().map_or(rect, |(undone, _)| undone.union(rect));
        match &mut self.canvas {
            Raster::Indexed(canvas, palette) => {
                let undo = leftover.as_ref().and_then(|(rect, pixels)| Some((*rect, pixels.indices()?)));
                self.leftover =
                    dispose(canvas, undo, rect, &control).map(|kept| (rect, Raster::Indexed(kept, palette.clone())));
                for (y, above) in rect.rows().zip(rows) {
                    for (below, &above) in canvas.row_mut(y)[rect.columns()].iter_mut().zip(above) {
                        *below = if blends && above == 0 { *below } else { above };
                    }
                }
            }
            Raster::Rgba(canvas) => {
                let undo = leftover.as_ref().and_then(|(rect, pixels)| Some((*rect, pixels.rgba()?)));
                self.leftover = dispose(canvas, undo, rect, &control).map(|kept| (rect, Raster::Rgba(kept)));
                let mut buffer = Vec::new();
                for (y, row) in rect.rows().zip(rows) {
                    lay(&mut canvas.row_mut(y)[rect.columns()], colors(row, output.color_type, &mut buffer), blends);
                }
            }
        }
        Ok(changed)
    }

    fn decode(&mut self) -> Result<png::OutputInfo> {
        self.reader.next_frame(&mut self.patch).map_err(|error| damaged(error).in_file(&self.path))
    }
}

/// The palette of a file whose indices can be used as they are: 0 is transparent, and the rest opaque and distinct.
fn plain_palette(info: &png::Info) -> Option<Palette> {
    let (&first, others) = info.trns.as_deref()?.split_first()?;
    let is_indexed = info.color_type == ColorType::Indexed && info.bit_depth == BitDepth::Eight;
    if !is_indexed || first != 0 || others.iter().any(|&alpha| alpha != 255) {
        return None;
    }
    let mut palette = Palette::with_clear();
    let mut entries = info.palette.as_deref()?.as_chunks().0.iter().enumerate().skip(1);
    entries
        .all(|(index, &[r, g, b])| palette.add(Rgba::new(r, g, b, 255)).map(usize::from) == Some(index))
        .then_some(palette)
}

/// Undoes the last patch, and gives what will undo the one that is about to cover `rect`.
fn dispose<P: Pod + PartialEq>(
    canvas: &mut Pixmap<P>,
    undo: Option<(Rect, &Pixmap<P>)>,
    rect: Rect,
    control: &FrameControl,
) -> Option<Pixmap<P>> {
    if let Some((rect, pixels)) = undo {
        canvas.paste(pixels, rect.left, rect.top);
    }
    match control.dispose_op {
        DisposeOp::None => None,
        DisposeOp::Background => Some(Pixmap::blank(rect.size())),
        DisposeOp::Previous => Some(canvas.cropped(rect)),
    }
}

fn colors<'a>(row: &'a [u8], kind: ColorType, buffer: &'a mut Vec<Rgba>) -> &'a [Rgba] {
    buffer.clear();
    match kind {
        ColorType::Rgba => return bytemuck::cast_slice(row),
        ColorType::Rgb => buffer.extend(row.as_chunks().0.iter().map(|&[r, g, b]| Rgba::new(r, g, b, 255))),
        ColorType::GrayscaleAlpha => buffer.extend(row.as_chunks().0.iter().map(|&[v, a]| Rgba::new(v, v, v, a))),
        ColorType::Grayscale | ColorType::Indexed => buffer.extend(row.iter().map(|&v| Rgba::new(v, v, v, 255))),
    }
    buffer
}

fn lay(below: &mut [Rgba], above: &[Rgba], blends: bool) {
    let is_soft = || above.iter().fold(false, |any, pixel| any | !matches!(pixel.bits() >> 24, 0 | 255));
    let pairs = below.iter_mut().zip(above);
    if !blends {
        pairs.for_each(|(below, above)| *below = above.normalized());
    } else if is_soft() {
        pairs.for_each(|(below, &above)| *below = over(*below, above));
    } else {
        // Without a branch for each pixel, this vectorises.
        pairs.for_each(|(below, above)| {
            *below = Rgba::from_bits(if above.bits() >> 24 == 0 { below.bits() } else { above.bits() });
        });
    }
}
