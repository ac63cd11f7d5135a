//! Lossless WebP: the RIFF container, and its chunks (RFC 9649).

mod pixels;
mod symbols;

use fearless_simd::Level;

use super::{
    Setup, Writer,
    animated::{CompressedPatch, Container, Delay, DelayClock, PatchEncoder},
    patch::FramePatch,
};
use crate::{
    base::{Diagnostic, Result, words},
    output::{Sink, Target, signature},
};

/// libwebp, which nearly every viewer uses, is made for no more.
const LONGEST_SIDE: u32 = 16_383;
/// The header has 32 bits for the length of a file, and the specification keeps two back.
const LONGEST_FILE: u64 = (1 << 32) - 2;
/// A chunk begins with its name and then its length, in four bytes each. The whole file is a `RIFF` chunk.
const LENGTH_OFFSET: u64 = 4;
const CHUNK_HEADER: u64 = 8;
/// The chunk that holds our signature. No viewer knows it, and so each skips it.
const SIGNATURE_CHUNK: &[u8; 4] = b"spAN";
const SIGNATURE_PADDING: usize = signature::LENGTH % 2;
const SIGNATURE_CHUNK_LENGTH: u64 = CHUNK_HEADER + (signature::LENGTH + SIGNATURE_PADDING) as u64;

/// Begins a WebP, which is a still picture if there is one frame.
pub(super) fn webp(target: &Target, setup: &Setup) -> Result<Box<dyn Writer>> {
    const HAS_ALPHA: u8 = 0x10;
    const IS_ANIMATED: u8 = 0x02;
    let size = setup.size();
    if size.width.max(size.height) > LONGEST_SIDE {
        let problem = Diagnostic::new(format!("{size} is over WebP's limit of {LONGEST_SIDE} pixels a side"))
            .with_hint("use a smaller size or zoom, or write .apng");
        return Err(match target {
            Target::File { path, .. } => problem.in_file(path).into(),
            _ => problem.into(),
        });
    }

    let is_animated = setup.timeline.extent.range.len() > 1;
    let mut flags = 0;
    if is_animated {
        flags |= IS_ANIMATED;
    }
    // A patch has alpha even where the picture has none.
    if is_animated || setup.has_alpha {
        flags |= HAS_ALPHA;
    }
    // The file's length is filled in at the end.
    let mut start = b"RIFF\0\0\0\0WEBP".to_vec();
    start.extend(chunk(b"VP8X", &[&[flags, 0, 0, 0], &u24(size.width - 1), &u24(size.height - 1)]));
    if is_animated {
        const TRANSPARENT_BACKGROUND: [u8; 4] = [0; 4];
        let plays = setup.settings.plays.map_or(0, |plays| plays.get());
        start.extend(chunk(b"ANIM", &[&TRANSPARENT_BACKGROUND, &plays.to_le_bytes()]));
    }
    let mut sink = Sink::open(target, true)?;
    sink.put(&start)?;
    Ok(Box::new(PatchEncoder::new(WebpContainer { sink, is_animated }, setup)))
}

/// A WebP file that is being written.
pub(super) struct WebpContainer {
    sink: Sink,
    /// If not, its one image is stored bare, with no position or delay.
    is_animated: bool,
}

impl Container for WebpContainer {
    /// A delay is whole milliseconds, in 24 bits.
    const CLOCK: DelayClock = DelayClock::new(|rate| rate == 1000, 1000, (1 << 24) - 1);
    const EVEN_CORNERS: bool = true;

    fn compress(patch: &FramePatch, zoom: u32, has_alpha: bool, level: Level) -> Vec<u8> {
        chunk(b"VP8L", &[&pixels::compress(patch, zoom, has_alpha || patch.blends(), level)])
    }

    fn is_timed(&self) -> bool {
        self.is_animated
    }

    fn put(&mut self, patch: &CompressedPatch, delay: Delay) -> Result<()> {
        let bytes = if self.is_animated { &animation_frame(patch, delay) } else { &patch.data };
        if self.sink.length() + bytes.len() as u64 + SIGNATURE_CHUNK_LENGTH > LONGEST_FILE {
            let problem = Diagnostic::new("this animation is over WebP's limit of 4 GiB").in_file(self.sink.name());
            let hint = format!("write part of it with {}, or write .apng or .webm", words::option("range"));
            return Err(problem.with_hint(hint).into());
        }
        self.sink.put(bytes)
    }

    fn finish(mut self, _frames: usize) -> Result<Sink> {
        let after_header = self.sink.length() + SIGNATURE_CHUNK_LENGTH - CHUNK_HEADER;
        self.sink.patch(LENGTH_OFFSET, &(after_header as u32).to_le_bytes())?;
        self.sink.put(&[*SIGNATURE_CHUNK, (signature::LENGTH as u32).to_le_bytes()].concat())?;
        let signature = self.sink.signature(SIGNATURE_PADDING)?;
        self.sink.put(&[signature.as_bytes(), &[0; SIGNATURE_PADDING]].concat())?;
        Ok(self.sink)
    }
}

/// The `ANMF` chunk.
fn animation_frame(patch: &CompressedPatch, delay: Delay) -> Vec<u8> {
    const BLENDS: u8 = 0;
    const REPLACES: u8 = 0x02;
    let CompressedPatch { rect, blends, data } = patch;
    let fields: [&[u8]; _] = [
        &u24(rect.left as u32 / 2),
        &u24(rect.top as u32 / 2),
        &u24(rect.size().width - 1),
        &u24(rect.size().height - 1),
        &u24(delay.ticks as u32),
        &[if *blends { BLENDS } else { REPLACES }],
        data,
    ];
    chunk(b"ANMF", &fields)
}

/// A chunk whose data is `parts` end to end, padded to an even length.
fn chunk(kind: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    let padded_length = CHUNK_HEADER as usize + length.next_multiple_of(2);
    let mut chunk = Vec::with_capacity(padded_length);
    chunk.extend(kind);
    chunk.extend((length as u32).to_le_bytes());
    for part in parts {
        chunk.extend_from_slice(part);
    }
    chunk.resize(padded_length, 0);
    chunk
}

/// A number in three bytes, lowest first.
fn u24(number: u32) -> [u8; 3] {
    let [low, middle, high, _] = number.to_le_bytes();
    [low, middle, high]
}
