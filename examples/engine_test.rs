//! Tests an engine's own frames against a golden, without writing a screenshot.
//!
//! In a real project the golden is committed, and the test is the one line that calls `check_frames`.

use spriteanim::{
    ErrorKind, Pixmap, Result, Rgba, Size, Time,
    golden::{self, Test},
};

const SCREEN: Size = Size::new(32, 16);
const SKY: Rgba = Rgba::new(90, 160, 220, 255);
const WOOD: Rgba = Rgba::new(128, 77, 54, 255);

/// Stands in for an engine: a box slides to the right, with its top at row `top`.
fn capture(top: u32) -> Vec<(Pixmap, Time)> {
    let mut frames = Vec::new();
    for left in 0..8 {
        let mut screen = Pixmap::from_pixels(SCREEN, vec![SKY; SCREEN.area()]).expect("each pixel has a colour");
        for y in top..top + 4 {
            for x in left..left + 4 {
                screen[(x, y)] = WOOD;
            }
        }
        frames.push((screen, Time::new(1, 60)));
    }
    frames
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("golden/slide.png");

    // Write the golden once, and again whenever a change is meant.
    Test { update: true, ..Test::default() }.run_frames(&path, capture(10)).to_result()?;

    golden::check_frames(&path, capture(10))?;

    let error = golden::check_frames(&path, capture(8)).expect_err("the box is in the wrong place");
    assert_eq!(error.kind(), ErrorKind::Mismatch);

    // A `Run` has the causes, and writes the same reports as the command line.
    let run = Test::default().run_frames(&path, capture(8));
    assert_eq!(run.outcomes()[0].causes, ["frames 0-7 are 2 px higher"]);
    println!("{}: {}", run.outcomes()[0].verdict, run.outcomes()[0].lines().join("; "));
    Ok(())
}
