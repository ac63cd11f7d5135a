//! The choices that make a GIF smaller, none of which may change what it shows.

use image::RgbaImage;
use spriteanim::Settings;

use crate::{Rendered, render};

/// Runs of a few pixels, in four colours that change every `band` rows.
fn speckled(width: u32, height: u32, band: u32) -> RgbaImage {
    let (mut random, mut shade) = (fastrand::Rng::with_seed(4), 0);
    RgbaImage::from_fn(width, height, |_, y| {
        shade = if random.u8(..3) == 0 { random.u8(..4) } else { shade };
        [60 * shade, (y / band * 20) as u8, 99, 255].into()
    })
}

fn rendered_exactly(sprites: &str) -> Rendered {
    let hero = concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/art/hero.png");
    let sheets = format!("sheets = {{ hero = {{ file = '{hero}', cell = 32 }}, land.file = 'land.png' }}");
    let toml = format!("size = [640, 480]\nfps = 25\nframes = 12\nbackground = 'navy'\n{sheets}\n{sprites}");
    let rendered = render(&toml, &[("land.png", &speckled(640, 480, 40))], Settings::default());
    assert!(rendered.shown() == rendered.drawn);
    rendered
}

fn heroes(count: u32) -> String {
    let position = "position = [{ min = 0, max = 620 }, { min = 0, max = 460 }]";
    format!(
        "[[sprites]]\nsheet = 'hero'\ncount = {count}\n{position}\nactions = [{{ type = 'move', velocity = [1, 2] }}]"
    )
}

/// For each stored frame, whether it is interlaced, and the bytes of its image data.
fn stored(rendered: &Rendered) -> Vec<(bool, usize)> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let frames = options.read_info(&rendered.gif[..]).unwrap().into_iter().map(Result::unwrap);
    frames.map(|frame| (frame.interlaced, frame.buffer.len())).collect()
}

#[test]
fn a_crowd_is_interlaced_and_bands_of_scenery_are_not() {
    let crowd = stored(&rendered_exactly(&heroes(400)));
    assert!(crowd[1..].iter().all(|&(interlaced, _)| interlaced));
    let pan = "[[sprites]]\nsheet = 'land'\ntile = 'x'\nactions = [{ type = 'move', velocity = [3, 0] }]";
    assert!(stored(&rendered_exactly(pan)).iter().all(|&(interlaced, _)| !interlaced));
}

#[test]
fn still_scenery_between_sprites_is_not_stored_again() {
    let frames = stored(&rendered_exactly(&format!("[[sprites]]\nsheet = 'land'\n{}", heroes(6))));
    assert!(frames[1..].iter().all(|&(_, bytes)| bytes * 8 < frames[0].1), "{frames:?}");
}
