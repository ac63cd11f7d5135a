//! Finds the images of a GIF, and which of them make one frame together.

use std::sync::Arc;

use super::contents::{AnimationContents, Disposal, Subimage};
use crate::{
    base::{Rect, Result, Time, limits},
    import::bytes::{Bytes, damaged},
};

const SIGNATURE: &[u8] = b"GIF89a";

// The first byte of each kind of block.
const EXTENSION: u8 = 0x21;
const IMAGE: u8 = 0x2C;
const TRAILER: u8 = 0x3B;

// The second byte of each kind of extension.
const PLAIN_TEXT: u8 = 0x01;
const CONTROL: u8 = 0xF9;
const APPLICATION: u8 = 0xFF;

/// The length of a control extension's data.
const CONTROL_LENGTH: u8 = 4;
/// The length of an application's name and version.
const APPLICATION_LENGTH: u8 = 11;

/// In the flags of a control extension.
const HAS_TRANSPARENCY: u8 = 0x01;
const DISPOSAL_BITS: u8 = 0x1C;
/// In the flags of the screen or an image.
const HAS_PALETTE: u8 = 0x80;
const PALETTE_SIZE_BITS: u8 = 0x07;

/// The extension that may come before an image.
#[derive(Clone, Copy, Default)]
struct GraphicControl {
    flags: u8,
    centiseconds: u16,
    transparent_index: u8,
}

pub(super) fn contents(file: &[u8]) -> Result<AnimationContents> {
    let mut bytes = Bytes::new(file);
    bytes.skip(SIGNATURE.len())?;
    let mut contents = AnimationContents::new("GIF", bytes.u16()?.into(), bytes.u16()?.into())?;
    let screen_start = bytes.range().start;
    let [flags, _background, _aspect] = bytes.array()?;
    bytes.skip(palette_length(flags))?;
    // The screen's flags and palette, which every image needs.
    let screen: Arc<[u8]> = file[screen_start..bytes.range().start].into();

    // Each image's control, and the one for the next image.
    let mut controls = Vec::new();
    let mut control = None;
    let mut has_loop_count = false;
    let mut blank_images = Vec::new();
    loop {
        // Browsers need no trailer. A control with no image is a sure sign of damage, though.
        if bytes.rest().is_empty() && control.is_none() {
            contents.lacks_end = true;
            break;
        }
        match bytes.u8()? {
            TRAILER => break,
            IMAGE => {
                let (image, is_blank) = subimage(&mut bytes, screen.clone(), control.unwrap_or_default())?;
                if is_blank {
                    blank_images.push(controls.len());
                }
                contents.push(image)?;
                controls.push(control.take());
            }
            EXTENSION => {
                match (bytes.u8()?, bytes.rest()) {
                    (CONTROL, &[CONTROL_LENGTH, flags, low, high, transparent_index, ..]) => {
                        let centiseconds = u16::from_le_bytes([low, high]);
                        control = Some(GraphicControl { flags, centiseconds, transparent_index });
                    }
                    (APPLICATION, [APPLICATION_LENGTH, data @ ..])
                        if data.starts_with(b"NETSCAPE") || data.starts_with(b"ANIMEXTS") =>
                    {
                        has_loop_count = true;
                        contents.plays = plays(data).or(contents.plays);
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
    if !has_loop_count {
        contents.plays = Some(1);
    }
    fit_first_image(&mut contents)?;
    join_images(&mut contents, &controls, has_loop_count);
    join_erasers(&mut contents.subimages, &blank_images);
    Ok(contents)
}

/// The plays that the data of a looping extension asks for; `None` if they never end.
fn plays(data: &[u8]) -> Option<u32> {
    // After the name comes a block of 3 bytes: a 1, and how often to repeat.
    let &[3, 1, low, high, ..] = data.get(APPLICATION_LENGTH.into()..)? else { return None };
    let repeats = u16::from_le_bytes([low, high]);
    (repeats > 0).then(|| u32::from(repeats) + 1)
}

/// Also says whether the image is sure to paint nothing.
fn subimage(bytes: &mut Bytes, screen: Arc<[u8]>, control: GraphicControl) -> Result<(Subimage, bool)> {
    let left = bytes.u16()?;
    let top = bytes.u16()?;
    let width = bytes.u16()?;
    let height = bytes.u16()?;
    limits::picture(width.into(), height.into())?;
    let start = bytes.range().start;
    let flags = bytes.u8()?;
    bytes.skip(palette_length(flags))?;
    let code_size = bytes.u8()?;
    let blocks = bytes.rest();
    skip_blocks(bytes)?;
    let is_blank = control.flags & HAS_TRANSPARENCY != 0 && has_only(control.transparent_index, code_size, blocks);
    let data = start..bytes.range().start;
    let image = Subimage {
        rect: Rect::new(left.into(), top.into(), width.into(), height.into()),
        // Browsers treat one centisecond as they treat none.
        delay: Some(if control.centiseconds > 1 { Time::new(control.centiseconds.into(), 100) } else { Time::ZERO }),
        blends: true,
        disposal: match (control.flags & DISPOSAL_BITS) >> DISPOSAL_BITS.trailing_zeros() {
            2 => Disposal::Clear,
            // Browsers take 4 for 3, which some early writers mixed up.
            3 | 4 => Disposal::Restore,
            _ => Disposal::Keep,
        },
        extract: Box::new(move |file| {
            let size = [width.to_le_bytes(), height.to_le_bytes()];
            let flags = control.flags & HAS_TRANSPARENCY;
            let untimed_control = [EXTENSION, CONTROL, CONTROL_LENGTH, flags, 0, 0, control.transparent_index, 0];
            let at_origin = [IMAGE, 0, 0, 0, 0];
            let size = size.as_flattened();
            let mut still = [SIGNATURE, size, &screen, &untimed_control, &at_origin, size].concat();
            file.append(data.clone(), &mut still)?;
            still.push(TRAILER);
            Ok(still)
        }),
    };
    Ok((image, is_blank))
}

/// Whether an image's data names no other index. It reads LZW's codes without expanding them, and so is quick.
fn has_only(index: u8, code_size: u8, blocks: &[u8]) -> bool {
    const WIDEST_CODE: u32 = 12;
    if code_size > 8 {
        return false;
    }
    let clear = 1u32 << code_size;
    let end = clear + 1;
    // The decoder defines a string for each code, and widens its codes as those outgrow them.
    let mut highest_code = end;
    let mut bits = 0;
    let mut bit_count = 0;
    let mut blocks = Bytes::new(blocks);
    let data = std::iter::from_fn(|| blocks.u8().and_then(|length| blocks.part(length.into())).ok());
    for &byte in data.map(|block| block.rest()).take_while(|block| !block.is_empty()).flatten() {
        bits |= u32::from(byte) << bit_count;
        bit_count += 8;
        while let width = (highest_code.ilog2() + 1).min(WIDEST_CODE)
            && bit_count >= width
        {
            let code = bits % (1 << width);
            bits >>= width;
            bit_count -= width;
            if code == end || (code < clear && code != u32::from(index)) {
                return code == end;
            }
            highest_code = if code == clear { end } else { highest_code.saturating_add(1) };
        }
    }
    false
}

/// A blank image that shows as briefly as can be, and then clears its rectangle, only ends the frame before it.
fn join_erasers(images: &mut [Subimage], blank_images: &[usize]) {
    let briefest = Time::new(2, 100);
    for &blank in blank_images {
        if let [.., frame, eraser] = &mut images[..=blank]
            && (frame.disposal, eraser.disposal) == (Disposal::Keep, Disposal::Clear)
            && eraser.delay == Some(briefest)
            && let Some(delay) = frame.delay.take_if(|delay| *delay != Time::ZERO)
        {
            eraser.delay = Some(delay + briefest);
        }
    }
}

/// Browsers enlarge a screen that is smaller than the first image. They clip later images.
fn fit_first_image(contents: &mut AnimationContents) -> Result<()> {
    let Some(first) = contents.subimages.first().map(|subimage| subimage.rect) else { return Ok(()) };
    let screen = contents.size;
    if first.size().width > screen.width || first.size().height > screen.height {
        let width = screen.width.max(first.right as u32);
        let height = screen.height.max(first.bottom as u32);
        contents.size = limits::picture(width.into(), height.into())?;
    }
    Ok(())
}

/// By the standard, an image with no delay is one layer of a frame; to artists' tools and browsers it is a frame.
///
/// It is taken for a layer only where the file gives a sign of meaning that.
fn join_images(contents: &mut AnimationContents, controls: &[Option<GraphicControl>], has_loop_count: bool) {
    let canvas = contents.size.rect();
    let has_delay = |control: &Option<GraphicControl>| control.is_some_and(|control| control.centiseconds > 0);
    let is_timed = controls.iter().any(has_delay);
    let total_area: usize = contents.subimages.iter().map(|subimage| subimage.rect.size().area()).sum();
    let is_tiled = total_area == contents.size.area();
    // Played once, with no times, two images are seen as the second laid on the first.
    let is_overlay = matches!(controls, [None, None]) && contents.subimages.iter().all(|each| each.rect == canvas);
    let Some((_, earlier)) = contents.subimages.split_last_mut() else { return };
    for (subimage, control) in earlier.iter_mut().zip(controls) {
        let is_layer = if is_timed {
            control.is_none() || (!has_delay(control) && subimage.rect != canvas)
        } else {
            !has_loop_count && (is_tiled || is_overlay)
        };
        if is_layer && subimage.disposal == Disposal::Keep {
            subimage.delay = None;
            contents.layers += 1;
        }
    }
}

/// In bytes, of which a colour takes three.
fn palette_length(flags: u8) -> usize {
    let colors = if flags & HAS_PALETTE == 0 { 0 } else { 2 << (flags & PALETTE_SIZE_BITS) };
    3 * colors
}

/// Passes over data, which comes in blocks that each begin with their length, up to an empty one.
fn skip_blocks(bytes: &mut Bytes) -> Result<()> {
    while let length @ 1.. = bytes.u8()? {
        bytes.skip(length.into())?;
    }
    Ok(())
}
