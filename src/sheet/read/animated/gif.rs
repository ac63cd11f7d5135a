//! Finds the images of a GIF, and which of them make one frame together.

use std::ops::Range;

use super::{Disposal, Outline, Patch};
use crate::{
    base::{Rect, Result, Time, limits},
    sheet::read::bytes::{Bytes, damaged},
};

const EXTENSION: u8 = 0x21;
const IMAGE: u8 = 0x2C;
const TRAILER: u8 = 0x3B;

const PLAIN_TEXT: u8 = 0x01;
const CONTROL: u8 = 0xF9;
const APPLICATION: u8 = 0xFF;

/// The block that may come before an image.
#[derive(Clone, Copy, Default)]
struct Control {
    flags: u8,
    centiseconds: u16,
    transparent: u8,
}

pub(super) fn outline(file: &[u8]) -> Result<Outline> {
    let mut bytes = Bytes::new(file);
    bytes.skip(6)?;
    let mut outline = Outline::new("GIF", bytes.u16()?.into(), bytes.u16()?.into())?;
    let [flags, _, _] = bytes.array()?;
    bytes.skip(palette_length(flags))?;
    // The screen's flags and palette, which every image needs.
    let screen = 10..bytes.range().start;

    let (mut controls, mut control, mut loops) = (Vec::new(), None, false);
    loop {
        match bytes.u8()? {
            TRAILER => break,
            IMAGE => {
                outline.push(image(&mut bytes, screen.clone(), control.unwrap_or_default())?)?;
                controls.push(control.take());
            }
            EXTENSION => {
                match (bytes.u8()?, bytes.rest()) {
                    (CONTROL, &[4, flags, low, high, transparent, ..]) => {
                        control = Some(Control { flags, centiseconds: u16::from_le_bytes([low, high]), transparent });
                    }
                    (APPLICATION, [11, name @ ..]) => {
                        loops |= name.starts_with(b"NETSCAPE") || name.starts_with(b"ANIMEXTS")
                    }
                    (PLAIN_TEXT, _) => control = None,
                    _ => {}
                }
                skip_blocks(&mut bytes)?;
            }
            // Some writers end an image's blocks twice.
            0 => {}
            _ => return Err(damaged(format!("no GIF block begins as byte {} does", bytes.range().start - 1))),
        }
    }
    join_images(&mut outline, &controls, loops);
    Ok(outline)
}

fn image(bytes: &mut Bytes, screen: Range<usize>, control: Control) -> Result<Patch> {
    let (left, top, width, height) = (bytes.u16()?, bytes.u16()?, bytes.u16()?, bytes.u16()?);
    limits::picture(width.into(), height.into())?;
    let (start, flags) = (bytes.range().start, bytes.u8()?);
    bytes.skip(palette_length(flags) + 1)?;
    skip_blocks(bytes)?;
    let data = start..bytes.range().start;
    Ok(Patch {
        rect: Rect::new(left.into(), top.into(), width.into(), height.into()),
        // Browsers treat one centisecond as they treat none.
        delay: Some(if control.centiseconds > 1 { Time::new(control.centiseconds.into(), 100) } else { Time::ZERO }),
        blends: true,
        disposal: match control.flags >> 2 & 7 {
            2 => Disposal::Clear,
            // Browsers take 4 for 3, which some early writers mixed up.
            3 | 4 => Disposal::Restore,
            _ => Disposal::Keep,
        },
        still: Box::new(move |file| {
            let size = [width.to_le_bytes(), height.to_le_bytes()].concat();
            let lead = [EXTENSION, CONTROL, 4, control.flags & 1, 0, 0, control.transparent, 0, IMAGE, 0, 0, 0, 0];
            [b"GIF89a", &size[..], &file[screen.clone()], &lead, &size, &file[data.clone()], &[TRAILER]].concat()
        }),
    })
}

/// By the standard, an image with no delay is one layer of a frame; to artists' tools and browsers it is a frame.
///
/// It is taken for a layer only where the file gives a sign of meaning that.
fn join_images(outline: &mut Outline, controls: &[Option<Control>], loops: bool) {
    let canvas = outline.size.rect();
    let has_delay = |control: &Option<Control>| control.is_some_and(|control| control.centiseconds > 0);
    let is_timed = controls.iter().any(has_delay);
    let is_tiled = outline.patches.iter().map(|patch| patch.rect.size().area()).sum::<usize>() == outline.size.area();
    // Played once, with no times, two images are seen as the second laid on the first.
    let is_overlay = matches!(controls, [None, None]) && outline.patches.iter().all(|patch| patch.rect == canvas);
    let Some((_, earlier)) = outline.patches.split_last_mut() else { return };
    for (patch, control) in earlier.iter_mut().zip(controls) {
        let is_layer = if is_timed {
            control.is_none() || (!has_delay(control) && patch.rect != canvas)
        } else {
            !loops && (is_tiled || is_overlay)
        };
        if is_layer && patch.disposal == Disposal::Keep {
            patch.delay = None;
        }
    }
}

fn palette_length(flags: u8) -> usize {
    if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) }
}

fn skip_blocks(bytes: &mut Bytes) -> Result<()> {
    while let length @ 1.. = bytes.u8()? {
        bytes.skip(length.into())?;
    }
    Ok(())
}
