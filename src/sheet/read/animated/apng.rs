//! Finds the frames of an animated PNG.

use std::ops::Range;

use super::{Disposal, Outline, Patch};
use crate::{
    base::{
        Error, Result, Time, limits,
        png_chunk::{self, SIGNATURE},
    },
    sheet::read::{
        bytes::{Bytes, damaged},
        png::Chunk,
    },
};

/// `None` for a PNG that is not animated.
pub(super) fn outline(file: &[u8]) -> Result<Option<Outline>> {
    let mut bytes = Bytes::new(file);
    bytes.skip(SIGNATURE.len())?;
    let first = Chunk::read(&mut bytes)?;
    let (mut outline, mut shared) = header(&first.kind, first.verified()?)?;

    let mut promised = None;
    // Each frame's control chunk, and where its data lies.
    let mut frames: Vec<(Bytes, Vec<Range<usize>>)> = Vec::new();
    let mut next_in_sequence = 0;
    loop {
        let chunk = Chunk::read(&mut bytes)?;
        match &chunk.kind {
            b"IDAT" | b"IEND" if promised.is_none() => return Ok(None),
            b"IEND" => break,
            b"PLTE" => shared.palette = chunk.whole,
            b"tRNS" => shared.transparency = chunk.whole,
            b"acTL" => promised = Some(chunk.verified()?.u32_big_endian()?),
            b"IDAT" | b"fcTL" | b"fdAT" => {
                let mut data = chunk.verified()?;
                if &chunk.kind != b"IDAT" {
                    if u64::from(data.u32_big_endian()?) != next_in_sequence {
                        return Err(damaged("its frames are out of order"));
                    }
                    next_in_sequence += 1;
                }
                // Data before the first control chunk is a picture for viewers that cannot animate.
                if &chunk.kind == b"fcTL" {
                    limits::FRAMES.check(frames.len() as u64 + 1)?;
                    frames.push((data, Vec::new()));
                } else if let Some((_, parts)) = frames.last_mut() {
                    parts.push(data.range());
                }
            }
            _ => {}
        }
    }
    if promised.map(|count| count as usize) != Some(frames.len()) {
        return Err(miscounted());
    }
    for (control, parts) in frames {
        outline.push(patch(&outline, control, parts, shared.clone())?)?;
    }
    Ok(Some(outline))
}

/// Reads the first chunk.
pub(super) fn header(kind: &[u8; 4], mut data: Bytes) -> Result<(Outline, Shared)> {
    match kind {
        b"IHDR" => {}
        b"CgBI" => return Err(Error::new("Xcode has rewritten this PNG for iOS alone; use the original image")),
        _ => return Err(damaged("it does not begin with a header")),
    }
    let outline = Outline::new("APNG", data.u32_big_endian()?, data.u32_big_endian()?)?;
    Ok((outline, Shared { coding: data.array()?, palette: 0..0, transparency: 0..0 }))
}

pub(super) fn miscounted() -> Error {
    damaged("it does not have the number of frames that its header says")
}

/// What every frame takes from the file's header.
#[derive(Clone)]
pub(super) struct Shared {
    /// The fields of `IHDR` after the size.
    coding: [u8; 5],
    pub palette: Range<usize>,
    pub transparency: Range<usize>,
}

pub(super) fn patch(outline: &Outline, mut control: Bytes, parts: Vec<Range<usize>>, shared: Shared) -> Result<Patch> {
    let size = [control.u32_big_endian()?, control.u32_big_endian()?];
    let rect = outline.place([control.u32_big_endian()?, control.u32_big_endian()?], size)?;
    let (ticks, per_second) = (control.u16_big_endian()?, control.u16_big_endian()?);
    let disposal = [Disposal::Keep, Disposal::Clear, Disposal::Restore].get(usize::from(control.u8()?));
    Ok(Patch {
        rect,
        delay: Some(delay(ticks, per_second)),
        disposal: *disposal.ok_or_else(|| damaged("a frame has an unknown disposal"))?,
        blends: control.u8()? != 0,
        still: Box::new(move |file| {
            let mut still = SIGNATURE.to_vec();
            png_chunk::push(&mut still, b"IHDR", &[size.map(u32::to_be_bytes).as_flattened(), &shared.coding]);
            still.extend(&file[shared.palette.clone()]);
            still.extend(&file[shared.transparency.clone()]);
            parts.iter().for_each(|part| png_chunk::push(&mut still, b"IDAT", &[&file[part.clone()]]));
            png_chunk::push(&mut still, b"IEND", &[]);
            still
        }),
    })
}

/// The delay that the two fields of a control chunk spell.
pub(super) fn delay(ticks: u16, per_second: u16) -> Time {
    Time::new(ticks.into(), if per_second == 0 { 100 } else { per_second.into() })
}
