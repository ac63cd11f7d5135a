//! The chunks of an animated PNG.

use std::path::Path;

use fearless_simd::Level;

use super::{
    AFTER_SIGNATURE, Effort, FRAMING_BYTES, PngColorType, PngFrames, compress, ending, header, signature_chunk_start,
};
use crate::{
    base::{Result, png_chunk},
    encode::{
        Setup, Writer,
        animated::{CompressedPatch, Container, Delay, DelayClock, PatchEncoder},
        patch::FramePatch,
    },
    output::{Sink, Target},
};

/// A chunk's name and data.
pub(super) type ExtraChunk = ([u8; 4], Vec<u8>);

/// Makes a chunk to follow the last frame, given the file as it is up to there.
type LastChunk = Box<dyn FnOnce(&Path) -> Result<Vec<u8>> + Send>;

/// Begins an APNG, or a plain PNG if there is one frame.
pub(in crate::encode) fn still_or_animated(target: &Target, setup: &Setup) -> Result<Box<dyn Writer>> {
    match setup.timeline.extent.range.len() {
        1 => Ok(Box::new(PngFrames::new(target, setup, Effort::Thorough)?)),
        _ => apng(target, setup, Vec::new()),
    }
}

/// Begins an APNG, which carries its timing even if it has one frame. `extra_chunks` go before the first image.
pub(crate) fn apng(target: &Target, setup: &Setup, extra_chunks: Vec<ExtraChunk>) -> Result<Box<dyn Writer>> {
    open(target, setup, extra_chunks, None)
}

pub(super) fn open(
    target: &Target,
    setup: &Setup,
    extra_chunks: Vec<ExtraChunk>,
    last_chunk: Option<LastChunk>,
) -> Result<Box<dyn Writer>> {
    let plays = setup.settings.plays.map_or(0, |plays| plays.get().into());
    let mut start = header(setup.size(), color_type(setup.palette.is_some()), setup.palette.as_deref());
    let control_offset = start.len() as u64;
    start.extend(animation_control(0, plays));
    for (kind, data) in &extra_chunks {
        png_chunk::push(&mut start, kind, &[data]);
    }
    let mut sink = Sink::open(target, true)?;
    sink.put(&start)?;
    let container = ApngContainer { sink, control_offset, plays, sequence_number: 0, last_chunk };
    Ok(Box::new(PatchEncoder::new(container, setup)))
}

/// Even an opaque animation has alpha, by which a patch leaves pixels unchanged.
fn color_type(is_indexed: bool) -> PngColorType {
    if is_indexed { PngColorType::Indexed } else { PngColorType::Rgba }
}

/// The `acTL` chunk.
fn animation_control(frames: usize, plays: u32) -> Vec<u8> {
    let mut chunk = Vec::new();
    png_chunk::push(&mut chunk, b"acTL", &[&(frames as u32).to_be_bytes(), &plays.to_be_bytes()]);
    chunk
}

/// An APNG file that is being written.
pub(in crate::encode) struct ApngContainer {
    sink: Sink,
    /// Where `acTL` is in the file. It is rewritten at the end, when the number of frames is known.
    control_offset: u64,
    /// How many times the animation plays; 0 is endless.
    plays: u32,
    /// The number of the next `fcTL` or `fdAT` chunk.
    sequence_number: u32,
    last_chunk: Option<LastChunk>,
}

impl ApngContainer {
    fn next_sequence_number(&mut self) -> [u8; 4] {
        let number = self.sequence_number;
        self.sequence_number += 1;
        number.to_be_bytes()
    }
}

impl Container for ApngContainer {
    /// A delay is a fraction of two 16-bit numbers. The common frame rates all divide 60,000.
    const CLOCK: DelayClock = DelayClock::new(|rate| rate <= u16::MAX as u64, 60_000, u16::MAX as u64);
    const EVEN_CORNERS: bool = false;

    fn compress(patch: &FramePatch, zoom: u32, _has_alpha: bool, level: Level) -> Vec<u8> {
        compress(patch, color_type(patch.picture.indices().is_some()), zoom, Effort::Thorough, level)
    }

    fn put(&mut self, patch: &CompressedPatch, delay: Delay) -> Result<()> {
        const NO_DISPOSAL: u8 = 0;
        let CompressedPatch { rect, blends, data } = patch;
        let is_first = self.sequence_number == 0;
        let frame_control: [&[u8]; _] = [
            &self.next_sequence_number(),
            &rect.size().width.to_be_bytes(),
            &rect.size().height.to_be_bytes(),
            &rect.left.to_be_bytes(),
            &rect.top.to_be_bytes(),
            &(delay.ticks as u16).to_be_bytes(),
            &(delay.per_second as u16).to_be_bytes(),
            &[NO_DISPOSAL, u8::from(*blends)],
        ];
        let mut chunks = Vec::with_capacity(data.len() + FRAMING_BYTES);
        png_chunk::push(&mut chunks, b"fcTL", &frame_control);
        // The first frame is also the picture that a viewer without APNG shows.
        if is_first {
            png_chunk::push(&mut chunks, b"IDAT", &[data]);
        } else {
            png_chunk::push(&mut chunks, b"fdAT", &[&self.next_sequence_number(), data]);
        }
        self.sink.put(&chunks)
    }

    fn finish(mut self, frames: usize) -> Result<Sink> {
        self.sink.patch(self.control_offset, &animation_control(frames, self.plays))?;
        if let Some(last_chunk) = self.last_chunk {
            // Patching has flushed the sink, so its file has every byte.
            let chunk = last_chunk(self.sink.temporary_path())?;
            self.sink.put(&chunk)?;
        }
        self.sink.put(&signature_chunk_start())?;
        let signature = self.sink.signature(AFTER_SIGNATURE)?;
        self.sink.put(&ending(signature))?;
        Ok(self.sink)
    }
}
