//! Plays frame sources forward, holding one picture of each at a time.

use std::{
    path::PathBuf,
    sync::{Arc, LazyLock},
};

use bytemuck::Pod;

use super::source::{FrameSource, PixelSource};
use crate::{
    base::{Error, Files, Pixmap, Raster, Rect, Result, Side, Sides, limits, push_zoomed},
    import::FrameDecoder,
    pipeline::Player,
};

/// Below this many pixels, handing one side to another thread costs more than it saves.
const SHARED_AREA: usize = 1 << 15;

/// A [`FrameSource`] at one of its pictures.
pub(crate) struct FrameReader {
    stream: PixelStream,
    zoom: u32,
    /// The current picture after the zoom, unless that is 1.
    enlarged: Option<Raster>,
    /// The picture after the current one.
    next: usize,
}

/// A [`PixelSource`] and its current picture, which is `None` before the first.
enum PixelStream {
    Drawn { player: Box<Player>, picture: Option<Arc<Raster>> },
    Stored { paths: Arc<[PathBuf]>, files: Files, decoder: Option<Box<FrameDecoder>> },
}

impl FrameReader {
    pub fn new(source: &FrameSource) -> Result<Self> {
        let stream = match &source.pixels {
            PixelSource::Drawn(animation) => {
                PixelStream::Drawn { player: Box::new(animation.player()?.forward_only()), picture: None }
            }
            PixelSource::Stored(paths, files) => {
                PixelStream::Stored { paths: paths.clone(), files: files.clone(), decoder: None }
            }
        };
        Ok(Self { stream, zoom: source.zoom, enlarged: None, next: 0 })
    }

    /// Whether going to this picture is work enough for a thread. An animated file is decoded ahead by others.
    pub fn needs_thread_for(&self, picture: usize) -> bool {
        let is_one_file = matches!(&self.stream, PixelStream::Stored { paths, .. } if paths.len() == 1);
        self.next <= picture && self.picture().size().area() >= SHARED_AREA && !is_one_file
    }

    /// Goes forward to a picture. Nothing changed outside the rectangle that it gives.
    pub fn advance_to(&mut self, picture: usize) -> Result<Rect> {
        if picture < self.next {
            return Ok(Rect::EMPTY);
        }
        let changed = self.stream.advance(picture, picture + 1 - self.next)?;
        self.next = picture + 1;
        if self.zoom > 1
            && let Some(small) = self.stream.picture()
        {
            enlarge(small, changed, self.zoom, &mut self.enlarged)?;
        }
        Ok(changed.times(self.zoom))
    }

    /// The current picture, which is empty before the first.
    pub fn picture(&self) -> &Raster {
        static NONE_YET: LazyLock<Raster> = LazyLock::new(|| Raster::Rgba(Pixmap::default()));
        self.enlarged.as_ref().or(self.stream.picture()).unwrap_or(&NONE_YET)
    }
}

impl PixelStream {
    /// Goes to the picture `target`, which is `steps` on from the current one.
    fn advance(&mut self, target: usize, steps: usize) -> Result<Rect> {
        match self {
            Self::Drawn { player, picture } => {
                // Letting go of the last picture lets the player paint over it.
                *picture = None;
                let (drawn, changed) = player.show(target)?;
                *picture = Some(drawn);
                Ok(changed)
            }
            Self::Stored { paths, files, decoder } if paths.len() > 1 => {
                let still = FrameDecoder::open(&paths[target], files)?;
                decoder.insert(Box::new(still)).step()
            }
            Self::Stored { paths, files, decoder } => {
                let decoder = match decoder {
                    Some(decoder) => decoder,
                    None => decoder.insert(Box::new(FrameDecoder::open(&paths[0], files)?)),
                };
                let mut changed = Rect::EMPTY;
                for _ in 0..steps {
                    changed = changed.union(decoder.step()?);
                }
                Ok(changed)
            }
        }
    }

    fn picture(&self) -> Option<&Raster> {
        match self {
            Self::Drawn { picture, .. } => picture.as_deref(),
            Self::Stored { decoder, .. } => decoder.as_ref()?.canvas(),
        }
    }
}

/// Brings the enlargement of a picture up to date, given what `changed` in it.
fn enlarge(small: &Raster, changed: Rect, zoom: u32, large: &mut Option<Raster>) -> Result<()> {
    let zoomed = |side: u32| u64::from(side) * u64::from(zoom);
    let size = limits::picture(zoomed(small.size().width), zoomed(small.size().height))?;
    match (small, large.as_mut().filter(|large| large.size() == size)) {
        (Raster::Indexed(small, palette), Some(Raster::Indexed(large, large_palette))) => {
            large_palette.clone_from(palette);
            copy_zoomed(small, changed, zoom, large);
        }
        (Raster::Rgba(small), Some(Raster::Rgba(large))) => copy_zoomed(small, changed, zoom, large),
        // The first picture, or a still that is unlike the one before.
        _ => {
            *large = Some(match small {
                Raster::Indexed(_, palette) => Raster::Indexed(Pixmap::blank(size), palette.clone()),
                Raster::Rgba(_) => Raster::Rgba(Pixmap::blank(size)),
            });
            return enlarge(small, small.size().rect(), zoom, large);
        }
    }
    Ok(())
}

fn copy_zoomed<P: Pod + PartialEq>(small: &Pixmap<P>, rect: Rect, zoom: u32, large: &mut Pixmap<P>) {
    let target = rect.times(zoom);
    let mut rows = Vec::new();
    for (y, top) in rect.rows().zip(target.rows().step_by(zoom as usize)) {
        rows.clear();
        push_zoomed(&mut rows, &small.row(y)[rect.columns()], zoom);
        for (y, row) in (top..).zip(rows.chunks(target.columns().len())) {
            large.row_mut(y)[target.columns()].copy_from_slice(row);
        }
    }
}

/// The two sides, playing in step.
pub(crate) struct ReaderPair {
    readers: Sides<FrameReader>,
    shift: Option<[i32; 2]>,
    /// With a shift: the actual picture, moved back onto the expected one, which fills in where it does not reach.
    moved_back: Option<Raster>,
}

impl ReaderPair {
    pub fn new(sources: &Sides<FrameSource>, shift: Option<[i32; 2]>) -> Result<Self> {
        let readers = sources.as_ref().map(FrameReader::new).transpose()?;
        Ok(Self { readers, shift, moved_back: None })
    }

    /// Goes forward to a picture on each side that has one. Nothing changed outside the rectangle that it gives.
    pub fn show(&mut self, pictures: Sides<Option<usize>>) -> Result<Rect> {
        let is_busy = |side| pictures[side].is_some_and(|picture| self.readers[side].needs_thread_for(picture));
        let are_both_busy = Side::BOTH.into_iter().all(is_busy);
        let advance = |reader: &mut FrameReader, side| match pictures[side] {
            Some(picture) => reader.advance_to(picture),
            None => Ok(Rect::EMPTY),
        };
        let Sides { expected, actual } = &mut self.readers;
        let changed = if are_both_busy {
            let (expected, actual) =
                rayon::join(|| advance(expected, Side::Expected), || advance(actual, Side::Actual));
            expected?.union(actual?)
        } else {
            advance(expected, Side::Expected)?.union(advance(actual, Side::Actual)?)
        };
        match self.shift {
            Some(shift) if !changed.is_empty() => self.move_back(shift),
            _ => Ok(changed),
        }
    }

    fn move_back(&mut self, [x, y]: [i32; 2]) -> Result<Rect> {
        let Sides { expected, actual } = self.readers.as_ref().map(FrameReader::picture);
        let whole = expected.size().rect();
        let overlap = whole.shifted(x, y).intersection(actual.size().rect());
        if overlap.is_empty() {
            return Err(Error::new(format!("a shift of {x},{y} leaves no pixels to compare")));
        }
        let mut picture = expected.to_pixmap(whole, 1);
        picture.paste(&actual.to_pixmap(overlap, 1), overlap.left - x, overlap.top - y);
        self.moved_back = Some(Raster::Rgba(picture));
        Ok(whole)
    }

    pub fn pictures(&self) -> Sides<&Raster> {
        let pictures = self.readers.as_ref().map(FrameReader::picture);
        Sides { actual: self.moved_back.as_ref().unwrap_or(pictures.actual), ..pictures }
    }
}
