//! Pixels in, bytes out: no files, and none of the default features.
//!
//! `cargo run --example in_memory --no-default-features`

use spriteanim::{Animation, Format, Pixmap, Rgba, Settings, Size, Time, View};

const SIDE: u32 = 8;

/// A picture with one column lit.
fn frame(lit_column: u32) -> Pixmap {
    let gold = Rgba::new(255, 200, 0, 255);
    let pixels = (0..SIDE * SIDE).map(|index| if index % SIDE == lit_column { gold } else { Rgba::CLEAR });
    Pixmap::from_pixels(Size::new(SIDE, SIDE), pixels.collect()).expect("there is a pixel for each place")
}

fn main() -> spriteanim::Result<()> {
    let frames = (0..SIDE).map(|column| (frame(column), Time::from_millis(80)));
    let animation = Animation::of_frames(frames, &View { zoom: Some(4), ..View::default() })?;

    // One plan serves any number of formats and settings.
    let plan = animation.plan()?;
    for (format, signature) in [(Format::Gif, &b"GIF89a"[..]), (Format::Apng, b"\x89PNG"), (Format::Webp, b"RIFF")] {
        let mut bytes = Vec::new();
        let written = plan.write_to(&mut bytes, format, Settings::default())?;
        assert!(bytes.starts_with(signature) && written.exact);
        println!("{format}: {written}");
    }
    Ok(())
}
