//! Plays a PNG or an APNG straight from its file, in palette indices where it can.
//!
//! [`Frames`](super::Frames) holds the whole file and gives copies in colour. This holds a few frames however long the
//! file is, and has idle threads unpack them ahead of time.

use std::{
    io::Cursor,
    path::{Path, PathBuf},
    sync::Arc,
};

use png::{BitDepth, ColorType, Transformations};

use super::{
    Patch,
    canvas::{dispose, lay},
    png_file::PngPatches,
    read_ahead::ReadAhead,
};
use crate::{
    base::{Files, InFile, Palette, Pixmap, Raster, Rect, Result, Rgba},
    sheet::read::bytes::damaged,
};

/// What the frames that are unpacked ahead may hold, unless one is larger.
const AHEAD_BYTES: usize = 32 << 20;
/// A smaller patch is unpacked sooner than another thread could be woken.
const SHARED_AREA: usize = 1 << 14;

/// A PNG at one of its frames. Every fully transparent pixel is [`Rgba::CLEAR`].
pub(crate) struct PngStream {
    path: PathBuf,
    packed: PngPatches,
    ahead: ReadAhead<Result<Unpacked>>,
    /// Allocated for the first frame.
    canvas: Option<Raster>,
    /// What the last patch leaves in its place, unless it stays.
    leftover: Option<(Rect, Raster)>,
}

struct Unpacked {
    patch: Patch,
    /// Eight bits a sample.
    bytes: Vec<u8>,
    kind: ColorType,
    /// If the bytes are indices.
    palette: Option<Palette>,
}

impl Unpacked {
    fn new(patch: Patch, file: &[u8]) -> Result<Self> {
        let still = (patch.still)(file);
        let open = |transformations| {
            let mut decoder = png::Decoder::new(Cursor::new(&still));
            decoder.set_transformations(transformations);
            // They were checked as the chunks were read.
            decoder.ignore_checksums(true);
            decoder.read_info().map_err(damaged)
        };
        let mut reader = open(Transformations::IDENTITY)?;
        let palette = plain_palette(reader.info());
        if palette.is_none() && reader.output_color_type() != (ColorType::Rgba, BitDepth::Eight) {
            reader = open(Transformations::normalize_to_color8())?;
        }
        let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let kind = reader.next_frame(&mut bytes).map_err(damaged)?.color_type;
        Ok(Self { patch, bytes, kind, palette })
    }
}

impl PngStream {
    /// Opens it before its first frame.
    pub fn open(path: &Path) -> Result<Self> {
        let packed = PngPatches::open(path, &Files::new()).in_file(path)?;
        Ok(Self { path: path.into(), packed, ahead: ReadAhead::new(), canvas: None, leftover: None })
    }

    /// The current frame.
    pub fn canvas(&self) -> Option<&Raster> {
        self.canvas.as_ref()
    }

    /// Moves on one frame. Nothing changed outside the rectangle that it gives.
    pub fn step(&mut self) -> Result<Rect> {
        let Unpacked { patch, bytes, kind, palette } = self.next().in_file(&self.path)?;
        let (Patch { rect, blends, disposal, .. }, size) = (patch, self.packed.size());
        let rows = rect.rows().zip(bytes.chunks_exact(rect.columns().len() * kind.samples()));
        let leftover = self.leftover.take();
        let changed = leftover.as_ref().map_or(rect, |(undone, _)| undone.union(rect));
        let changed = if self.canvas.is_some() { changed } else { size.rect() };
        let blank = || match palette {
            Some(palette) => Raster::Indexed(Pixmap::blank(size), Arc::new(palette)),
            None => Raster::Rgba(Pixmap::blank(size)),
        };
        match self.canvas.get_or_insert_with(blank) {
            Raster::Indexed(canvas, palette) => {
                let undo = leftover.as_ref().and_then(|(rect, pixels)| Some((*rect, pixels.indices()?)));
                self.leftover =
                    dispose(canvas, undo, rect, disposal).map(|kept| (rect, Raster::Indexed(kept, palette.clone())));
                for (y, above) in rows {
                    for (below, &above) in canvas.row_mut(y)[rect.columns()].iter_mut().zip(above) {
                        *below = if blends && above == 0 { *below } else { above };
                    }
                }
            }
            Raster::Rgba(canvas) => {
                let undo = leftover.as_ref().and_then(|(rect, pixels)| Some((*rect, pixels.rgba()?)));
                self.leftover = dispose(canvas, undo, rect, disposal).map(|kept| (rect, Raster::Rgba(kept)));
                let mut buffer = Vec::new();
                rows.for_each(|(y, row)| {
                    lay(&mut canvas.row_mut(y)[rect.columns()], colors(row, kind, &mut buffer), blends)
                });
            }
        }
        Ok(changed)
    }

    fn next(&mut self) -> Result<Unpacked> {
        let depth = if self.canvas.as_ref().is_some_and(|canvas| canvas.indices().is_some()) { 1 } else { 4 };
        let most =
            (AHEAD_BYTES / (depth * self.packed.size().area()).max(1)).clamp(1, 2 * rayon::current_num_threads());
        while self.ahead.len() < most {
            let Some((patch, file)) = self.packed.next()? else { break };
            let shared = self.ahead.len() > 0 && patch.rect.size().area() >= SHARED_AREA;
            self.ahead.push(move || Unpacked::new(patch, &file), shared);
        }
        self.ahead.pop().unwrap_or_else(|| Err(damaged("it is cut short")))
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
