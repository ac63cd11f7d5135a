//! Lossless WebP.

mod pixels;
mod symbols;

use super::{
    Setup, Writer,
    animated::{Animated, Clock, Container, Delay, Image},
    patch::Patch,
};
use crate::{
    base::{Diagnostic, Result, words},
    output::{Sink, Target, mark},
};

/// libwebp, which nearly every viewer uses, is made for no more.
const LONGEST_SIDE: u32 = 16_383;
/// The header has 32 bits for the length of a file, and the specification keeps two back.
const LONGEST_FILE: u64 = (1 << 32) - 2;
/// A chunk that no viewer knows, and so each skips.
const MARK_CHUNK: &[u8; 4] = b"spAN";
const MARK_PADDING: usize = mark::LENGTH % 2;
const MARK_CHUNK_LENGTH: u64 = (8 + mark::LENGTH + MARK_PADDING) as u64;

/// Begins a WebP, which is a still picture if there is one frame.
pub(super) fn webp(target: &Target, setup: &Setup) -> Result<Box<dyn Writer>> {
    const HAS_ALPHA: u8 = 0x10;
    const IS_ANIMATED: u8 = 0x02;
    let size = setup.size();
    if size.width.max(size.height) > LONGEST_SIDE {
        let problem = Diagnostic::new(format!("{size} is over WebP's limit of {LONGEST_SIDE} pixels a side"))
            .with_hint("use a smaller size or zoom, or write .apng");
        return Err(if let Target::File { path, .. } = target { problem.in_file(path) } else { problem }.into());
    }
    let is_animated = setup.timeline.extent.range.len() > 1;
    // A patch has alpha even where the picture has none.
    let flags = if is_animated { IS_ANIMATED | HAS_ALPHA } else { u8::from(setup.has_alpha) * HAS_ALPHA };
    let mut start = b"RIFF\0\0\0\0WEBP".to_vec();
    start.extend(chunk(b"VP8X", &[&[flags, 0, 0, 0], &u24(size.width - 1), &u24(size.height - 1)]));
    if is_animated {
        let (background, plays) = ([0; 4], setup.settings.plays.map_or(0, |plays| plays.get()));
        start.extend(chunk(b"ANIM", &[&background, &plays.to_le_bytes()]));
    }
    let mut sink = Sink::open(target, true)?;
    sink.put(&start)?;
    Ok(Box::new(Animated::new(Webp { sink, is_animated }, setup)))
}

struct Webp {
    sink: Sink,
    is_animated: bool,
}

impl Container for Webp {
    const CLOCK: Clock = Clock::new(|rate| rate == 1000, 1000, (1 << 24) - 1);
    const EVEN_CORNERS: bool = true;

    fn compress(patch: &Patch, zoom: u32, has_alpha: bool) -> Vec<u8> {
        chunk(b"VP8L", &[&pixels::compress(patch, zoom, has_alpha || patch.blends())])
    }

    fn is_timed(&self) -> bool {
        self.is_animated
    }

    fn put(&mut self, Image { rect, blends, data }: &Image, delay: Delay) -> Result<()> {
        const REPLACES: u8 = 0x02;
        let size = rect.size();
        let fields = [rect.left as u32 / 2, rect.top as u32 / 2, size.width - 1, size.height - 1, delay.ticks as u32];
        let frame = chunk(b"ANMF", &[fields.map(u24).as_flattened(), &[if *blends { 0 } else { REPLACES }], data]);
        let bytes = if self.is_animated { &frame } else { data };
        if self.sink.length() + bytes.len() as u64 + MARK_CHUNK_LENGTH > LONGEST_FILE {
            let problem = Diagnostic::new("this animation is over WebP's limit of 4 GiB").in_file(self.sink.name());
            return Err(problem
                .with_hint(format!("write part of it with {}, or write .apng or .webm", words::option("range")))
                .into());
        }
        self.sink.put(bytes)
    }

    fn finish(mut self, _: usize) -> Result<Sink> {
        let after_header = self.sink.length() + MARK_CHUNK_LENGTH - 8;
        self.sink.patch(4, &(after_header as u32).to_le_bytes())?;
        self.sink.put(&[*MARK_CHUNK, (mark::LENGTH as u32).to_le_bytes()].concat())?;
        let mark = self.sink.mark(MARK_PADDING)?;
        self.sink.put(&[mark.as_bytes(), &[0; MARK_PADDING]].concat())?;
        Ok(self.sink)
    }
}

/// A chunk whose data is `parts` end to end, padded to an even length.
fn chunk(kind: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    [&[kind, &(length as u32).to_le_bytes()[..]], parts, &[&[0][..length % 2]]].concat().concat()
}

fn u24(number: u32) -> [u8; 3] {
    let [low, middle, high, _] = number.to_le_bytes();
    [low, middle, high]
}
