//! Finds the frames of an animated WebP.

use super::contents::{AnimationContents, Disposal, Subimage};
use crate::{
    base::{Result, Time},
    import::bytes::Bytes,
};

// In the flags of the file.
const IS_ANIMATED: u8 = 0x02;
const HAS_ALPHA: u8 = 0x10;
// In the flags of a frame.
const IS_CLEARED: u8 = 0x01;
const REPLACES: u8 = 0x02;

/// `None` for a WebP that is not animated.
pub(super) fn contents(file: &[u8]) -> Result<Option<AnimationContents>> {
    let (_, mut riff) = chunk(&mut Bytes::new(file))?;
    riff.skip(b"WEBP".len())?;
    let (kind, mut header) = chunk(&mut riff)?;
    if &kind != b"VP8X" {
        return Ok(None);
    }
    let [flags, _, _, _] = header.array()?;
    if flags & IS_ANIMATED == 0 {
        return Ok(None);
    }
    // Every size is stored less one.
    let mut contents = AnimationContents::new("animated WebP", header.u24()? + 1, header.u24()? + 1)?;
    while !riff.rest().is_empty() {
        let (kind, mut data) = chunk(&mut riff)?;
        match &kind {
            b"ANIM" => {
                let _background = data.u32()?;
                let plays = data.u16()?;
                contents.plays = (plays > 0).then_some(plays.into());
            }
            b"ANMF" => contents.push(subimage(&contents, data)?)?,
            _ => {}
        }
    }
    Ok(Some(contents))
}

fn subimage(contents: &AnimationContents, mut frame: Bytes) -> Result<Subimage> {
    // The corner is stored halved.
    let corner = [2 * frame.u24()?, 2 * frame.u24()?];
    let stored_size: [u8; 6] = frame.clone().array()?;
    let rect = contents.place(corner, [frame.u24()? + 1, frame.u24()? + 1])?;
    let millis = frame.u24()?;
    let flags = frame.u8()?;
    let data = frame.range();
    let is_opaque = frame.rest().starts_with(b"VP8 ");
    Ok(Subimage {
        rect,
        delay: Some(Time::from_millis(millis.into())),
        blends: flags & REPLACES == 0,
        disposal: if flags & IS_CLEARED == 0 { Disposal::Keep } else { Disposal::Clear },
        extract: Box::new(move |file| {
            let file_flags = [if is_opaque { 0 } else { HAS_ALPHA }, 0, 0, 0];
            let header_length = (file_flags.len() + stored_size.len()) as u32;
            let header = [b"WEBPVP8X", &header_length.to_le_bytes()[..], &file_flags, &stored_size].concat();
            let length = (header.len() + data.len()) as u32;
            let mut still = [b"RIFF", &length.to_le_bytes()[..], &header].concat();
            file.append(data.clone(), &mut still)?;
            Ok(still)
        }),
    })
}

/// The next chunk's kind and data.
fn chunk<'a>(bytes: &mut Bytes<'a>) -> Result<([u8; 4], Bytes<'a>)> {
    let kind = bytes.array()?;
    let length = bytes.u32()? as usize;
    let data = bytes.part(length)?;
    // A chunk is padded to an even length, but some writers leave that off the last.
    bytes.skip((length % 2).min(bytes.rest().len()))?;
    Ok((kind, data))
}
