//! What APNG and WebP share: each frame is stored as a patch on the one before, and repeats only lengthen its delay.

mod clock;
mod fewer_colors;

use std::sync::Mutex;

pub(super) use clock::{Delay, DelayClock};
use fearless_simd::Level;

use self::fewer_colors::{OpenLossless, PatchSource};
use super::{Commit, Encoder, Finished, Frame, FrameSupply, Needs, Setup, Writer, fit, patch::FramePatch};
use crate::{
    base::{Pixmap, Raster, Rect, Result, Size, Time, lock, unlock, words},
    output::{Output, Sink},
};

/// Browsers show a frame that is no longer than this for 100 ms.
const TOO_BRIEF_MILLIS: u64 = 10;

/// Begins a file, which loses nothing unless it must to fit a size.
pub(super) fn open<C: Container>(
    output: &Output,
    setup: &Setup,
    supply: &dyn FrameSupply,
    open_lossless: OpenLossless,
) -> Result<Box<dyn Writer>> {
    let Some(limit) = setup.settings.max_size else { return open_lossless(&output.target, setup) };
    fit::within(limit, &PatchSource::new(setup, supply, open_lossless, C::compress)?, output, setup, supply)
}

/// The type of [`Container::compress`].
type CompressPatch = fn(&FramePatch, u32, bool, Level) -> Vec<u8>;

/// A file format whose frames are patches.
pub(super) trait Container: Send {
    /// The delays that it can store.
    const CLOCK: DelayClock;
    /// Whether a patch must begin at an even row and column.
    const EVEN_CORNERS: bool;

    /// The [`CompressedPatch::data`] of a patch. It runs on any thread.
    fn compress(patch: &FramePatch, zoom: u32, has_alpha: bool, level: Level) -> Vec<u8>;

    /// Whether it stores delays at all.
    fn is_timed(&self) -> bool {
        true
    }

    /// Writes the next frame.
    fn put(&mut self, patch: &CompressedPatch, delay: Delay) -> Result<()>;

    /// Ends the file, which was given so many frames.
    fn finish(self, frames: usize) -> Result<Sink>;
}

/// A patch that is ready to be written.
#[derive(Clone)]
pub(super) struct CompressedPatch {
    /// Where it goes, after the zoom.
    pub rect: Rect,
    /// Whether it is drawn over the frame before, rather than replacing its rectangle.
    pub blends: bool,
    /// Its pixels, in the container's own form.
    pub data: Vec<u8>,
}

/// Compresses patches on many threads, and writes them in order to a container.
pub(super) struct PatchEncoder<C> {
    setup: Setup,
    writer: Mutex<PatchWriter<C>>,
}

/// The part of a [`PatchEncoder`] that takes frames in order.
struct PatchWriter<C> {
    container: C,
    clock: DelayClock,
    /// One transparent pixel, for a frame that only passes time.
    empty_patch: CompressedPatch,
    /// The latest patch and how long it shows. It waits to be written, since repeats may yet lengthen it.
    pending: Option<(CompressedPatch, Time)>,
    /// How many frames are written, and how many of those a browser would slow down.
    frames: usize,
    too_brief: usize,
}

impl<C: Container> PatchEncoder<C> {
    pub fn new(container: C, setup: &Setup) -> Self {
        let one_pixel = Size::new(1, 1);
        let transparent = match &setup.palette {
            Some(palette) => Raster::Indexed(Pixmap::blank(one_pixel), palette.clone()),
            None => Raster::Rgba(Pixmap::blank(one_pixel)),
        };
        let data = C::compress(&FramePatch::whole(&transparent), 1, true, setup.level);
        let empty_patch = CompressedPatch { rect: one_pixel.rect(), blends: true, data };
        let writer = PatchWriter { container, clock: C::CLOCK, empty_patch, pending: None, frames: 0, too_brief: 0 };
        Self { setup: setup.clone(), writer: Mutex::new(writer) }
    }
}

impl<C: Container> Encoder for PatchEncoder<C> {
    fn needs(&self) -> Needs {
        Needs::Previous
    }

    fn bytes_per_pixel(&self) -> usize {
        if self.setup.palette.is_some() { 1 } else { 2 }
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        let Setup { zoom, has_alpha, settings, level, .. } = self.setup;
        // An even zoom makes every corner even by itself.
        let alignment = if C::EVEN_CORNERS && zoom % 2 == 1 { 2 } else { 1 };
        let patch = FramePatch::of(frame, alignment, has_alpha).map(|patch| CompressedPatch {
            rect: patch.rect.times(zoom),
            blends: patch.blends(),
            data: C::compress(&patch, zoom, has_alpha, level),
        });
        let duration = frame.slot.end - frame.slot.start;
        Ok(Box::new(move || lock(&self.writer).push(patch, duration, settings.keep_duplicates)))
    }
}

impl<C: Container> Writer for PatchEncoder<C> {
    fn finish(self: Box<Self>) -> Result<Finished> {
        let mut writer = unlock(self.writer);
        writer.write_pending()?;
        let mut losses = Vec::new();
        if writer.too_brief > 0 && writer.frames > 1 {
            let frames = words::count(writer.too_brief, "frame");
            losses.push(format!(
                "browsers slow {frames} of {TOO_BRIEF_MILLIS} ms or less to 100 ms (.mp4 and .webm keep the pace)"
            ));
        }
        let sink = writer.container.finish(writer.frames)?;
        Ok(Finished { frames: writer.frames, bytes: sink.length(), files: vec![sink.finish()?], exact: true, losses })
    }
}

impl<C: Container> PatchWriter<C> {
    /// Takes the next frame, which has no patch if it repeats the last.
    fn push(&mut self, patch: Option<CompressedPatch>, duration: Time, keep_duplicates: bool) -> Result<()> {
        let merges = patch.is_none() && !keep_duplicates;
        if merges && let Some((_, pending_duration)) = &mut self.pending {
            *pending_duration = *pending_duration + duration;
            return Ok(());
        }
        self.write_pending()?;
        let patch = patch.unwrap_or_else(|| self.empty_patch.clone());
        self.pending = Some((patch, duration));
        Ok(())
    }

    fn write_pending(&mut self) -> Result<()> {
        let Some((patch, duration)) = self.pending.take() else {
            return Ok(());
        };
        let duration = if self.container.is_timed() { duration } else { Time::ZERO };
        // A duration too long for one delay goes on in empty frames.
        for (index, delay) in self.clock.delays(duration).enumerate() {
            self.container.put(if index == 0 { &patch } else { &self.empty_patch }, delay)?;
            self.frames += 1;
            if delay.ticks * 1000 <= TOO_BRIEF_MILLIS * delay.per_second {
                self.too_brief += 1;
            }
        }
        Ok(())
    }
}
