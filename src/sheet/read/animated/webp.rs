//! Finds the frames of an animated WebP.

use super::{Disposal, Outline, Patch};
use crate::{
    base::{Result, Time},
    sheet::read::bytes::Bytes,
};

const IS_ANIMATED: u8 = 0x02;
const HAS_ALPHA: u8 = 0x10;

/// `None` for a WebP that is not animated.
pub(super) fn outline(file: &[u8]) -> Result<Option<Outline>> {
    let (_, mut riff) = chunk(&mut Bytes::new(file))?;
    riff.skip(4)?;
    let (kind, mut header) = chunk(&mut riff)?;
    if &kind != b"VP8X" || header.array::<4>()?[0] & IS_ANIMATED == 0 {
        return Ok(None);
    }
    let mut outline = Outline::new("animated WebP", header.u24()? + 1, header.u24()? + 1)?;
    while !riff.rest().is_empty() {
        if let ([b'A', b'N', b'M', b'F'], frame) = chunk(&mut riff)? {
            outline.push(patch(&outline, frame)?)?;
        }
    }
    Ok(Some(outline))
}

fn patch(outline: &Outline, mut frame: Bytes) -> Result<Patch> {
    let corner = [2 * frame.u24()?, 2 * frame.u24()?];
    let size_field: [u8; 6] = frame.clone().array()?;
    let rect = outline.place(corner, [frame.u24()? + 1, frame.u24()? + 1])?;
    let (millis, flags) = (frame.u24()?, frame.u8()?);
    let (data, is_opaque) = (frame.range(), frame.rest().starts_with(b"VP8 "));
    Ok(Patch {
        rect,
        delay: Some(Time::from_millis(millis.into())),
        blends: flags & 2 == 0,
        disposal: if flags & 1 == 0 { Disposal::Keep } else { Disposal::Clear },
        still: Box::new(move |file| {
            let features = [if is_opaque { 0 } else { HAS_ALPHA }, 0, 0, 0];
            let header = [b"WEBPVP8X", &10u32.to_le_bytes()[..], &features, &size_field].concat();
            let length = (header.len() + data.len()) as u32;
            [b"RIFF", &length.to_le_bytes()[..], &header, &file[data.clone()]].concat()
        }),
    })
}

fn chunk<'a>(bytes: &mut Bytes<'a>) -> Result<([u8; 4], Bytes<'a>)> {
    let (kind, length) = (bytes.array()?, bytes.u32()? as usize);
    let data = bytes.part(length)?;
    // Some writers leave the padding off the last chunk.
    bytes.skip((length % 2).min(bytes.rest().len()))?;
    Ok((kind, data))
}
