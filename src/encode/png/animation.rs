//! APNG.

use super::{AFTER_MARK, Effort, Layout, before_mark, compress, ending, head};
use crate::{
    base::{Result, png_chunk},
    encode::{
        Setup, Writer,
        animated::{Animated, Clock, Container, Delay, Image},
        patch::Patch,
    },
    output::{Sink, Target},
};

/// Begins an APNG, which carries its timing even if it has one frame. `extra_chunks` go before the first image.
pub(crate) fn apng(target: &Target, setup: &Setup, extra_chunks: Vec<([u8; 4], Vec<u8>)>) -> Result<Box<dyn Writer>> {
    let mut start = head(setup.size(), layout(setup.palette.is_some()), setup.palette.as_deref());
    let (control_at, plays) = (start.len() as u64, setup.settings.plays.map_or(0, |plays| plays.get().into()));
    start.extend(control(0, plays));
    extra_chunks.iter().for_each(|(kind, data)| png_chunk::push(&mut start, kind, &[data]));
    let mut sink = Sink::open(target, true)?;
    sink.put(&start)?;
    Ok(Box::new(Animated::new(Apng { sink, control_at, plays, sequence: 0 }, setup)))
}

/// Even an opaque animation has alpha, by which a patch leaves pixels unchanged.
fn layout(indexed: bool) -> Layout {
    if indexed { Layout::Indexed } else { Layout::Rgba }
}

/// The `acTL` chunk.
fn control(images: usize, plays: u32) -> Vec<u8> {
    let mut chunk = Vec::new();
    png_chunk::push(&mut chunk, b"acTL", &[&(images as u32).to_be_bytes(), &plays.to_be_bytes()]);
    chunk
}

struct Apng {
    sink: Sink,
    /// Where `acTL` is, whose count is known only at the end.
    control_at: u64,
    /// 0 is endless.
    plays: u32,
    /// The number of the next `fcTL` or `fdAT`.
    sequence: u32,
}

impl Apng {
    fn next_number(&mut self) -> [u8; 4] {
        self.sequence += 1;
        (self.sequence - 1).to_be_bytes()
    }
}

impl Container for Apng {
    const CLOCK: Clock = Clock::new(|rate| rate <= u16::MAX as u64, 60_000, u16::MAX as u64);
    const EVEN_CORNERS: bool = false;

    fn compress(patch: &Patch, zoom: u32, _: bool) -> Vec<u8> {
        compress(patch, layout(patch.picture.indices().is_some()), zoom, Effort::Thorough)
    }

    fn put(&mut self, Image { rect, blends, data }: &Image, delay: Delay) -> Result<()> {
        const NO_DISPOSAL: u8 = 0;
        let (mut chunks, is_first) = (Vec::with_capacity(data.len() + 64), self.sequence == 0);
        let place = [rect.size().width, rect.size().height, rect.left as u32, rect.top as u32].map(u32::to_be_bytes);
        let delay = [delay.ticks as u16, delay.per_second as u16].map(u16::to_be_bytes);
        let manner = [NO_DISPOSAL, u8::from(*blends)];
        png_chunk::push(
            &mut chunks,
            b"fcTL",
            &[&self.next_number(), place.as_flattened(), delay.as_flattened(), &manner],
        );
        if is_first {
            png_chunk::push(&mut chunks, b"IDAT", &[data]);
        } else {
            png_chunk::push(&mut chunks, b"fdAT", &[&self.next_number(), data]);
        }
        self.sink.put(&chunks)
    }

    fn finish(mut self, images: usize) -> Result<Sink> {
        self.sink.patch(self.control_at, &control(images, self.plays))?;
        self.sink.put(&before_mark())?;
        let mark = self.sink.mark(AFTER_MARK)?;
        self.sink.put(&ending(mark))?;
        Ok(self.sink)
    }
}
