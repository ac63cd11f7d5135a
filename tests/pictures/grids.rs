//! Plain images that nobody described.

use spriteanim::{Result, Sheet};

use crate::{Pixel, assert_refused, encoded, open};

const MAGENTA: Pixel = [255, 0, 255, 255];

fn image(name: &str, [width, height]: [u32; 2], back: Pixel, is_drawn: impl Fn(u32, u32) -> bool) -> Result<Sheet> {
    let pixel = |i| if is_drawn(i % width, i / width) { [i as u8, 99, 0, 255] } else { back };
    open(name, &encoded(width, &(0..width * height).map(pixel).collect::<Vec<_>>(), image::ImageFormat::Png))
}

/// Whether a pixel is inside its cell's border of `inset`.
fn inside(position: u32, side: u32, inset: u32) -> bool {
    (inset..side - inset).contains(&(position % side))
}

#[track_caller]
fn assert_chosen(sheet: Result<Sheet>, cells: usize, words: &str) {
    let sheet = sheet.unwrap();
    assert!(sheet.cells().len() == cells && sheet.notes()[0].contains(words), "{:?}", sheet.notes());
}

#[test]
fn a_strip_name_gives_the_count() {
    assert_chosen(image("Run_Strip3.png", [30, 7], MAGENTA, |_, _| true), 3, "--cell 10x7");
    assert_refused(image("run_strip4.png", [30, 7], MAGENTA, |_, _| true), "--grid 4x1");
}

#[test]
fn gutters_that_allow_one_grid_give_it() {
    assert_chosen(image("a.png", [96, 48], [0; 4], |x, y| inside(x, 16, 2) && inside(y, 24, 1)), 12, "--cell 16x24");
    assert_chosen(image("a.png", [64, 16], [0; 4], |x, _| x < 48 && inside(x, 16, 1)), 4, "--cell 16x16");
    assert_chosen(
        image("a.png", [64, 16], [0; 4], |x, y| inside(y, 16, 6) && (2..6).contains(&(x % 18))),
        4,
        "--cell 16x16",
    );
}

#[test]
fn doubt_lists_the_likely_sizes_and_the_whole() {
    let touching_rows = || image("a.png", [64, 64], [0; 4], |x, _| inside(x, 16, 1));
    assert_refused(touching_rows(), "pass --cell 16x16");
    assert_refused(touching_rows(), "--cell 64x64 to show it as one picture");
    assert_refused(image("a.png", [128, 90], [0; 4], |x, y| inside(x, 32, 8) && inside(y, 32, 8)), "pass --cell 32x32");
    assert_refused(
        image("a.png", [67, 33], [0; 4], |x, y| x % 17 < 16 && y % 17 < 16),
        "pass --cell 16x16 --spacing 1",
    );
    assert_refused(image("a.png", [102, 20], [0; 4], |x, _| inside(x * 5, 102, 25)), "pass --grid 5x1");
}

#[test]
fn blank_cells_are_not_taken_for_wide_gutters() {
    assert_refused(
        image("a.png", [96, 16], [0; 4], |x, y| x % 32 < 16 && inside(x, 16, 2) && inside(y, 16, 2)),
        "--cell 16x16",
    );
}

#[test]
fn a_figure_and_its_shadow_are_not_two_frames() {
    assert_refused(image("a.png", [20, 32], [0; 4], |x, y| inside(x, 20, 2) && (y < 15 || y == 30)), "cannot tell");
}

#[test]
fn a_flat_background_is_offered_as_a_key() {
    assert_refused(
        image("a.png", [48, 48], MAGENTA, |x, y| inside(x, 16, 2) && inside(y, 16, 2)),
        "--color-key \"#ff00ff\"",
    );
}

#[test]
fn one_drawing_or_an_opaque_picture_is_shown_whole() {
    let disc = |x: u32, y: u32| x.abs_diff(16).pow(2) + y.abs_diff(16).pow(2) < 150;
    assert_chosen(image("a.png", [32, 32], [0; 4], disc), 1, "--cell");
    assert_chosen(image("a.png", [64, 32], MAGENTA, disc), 1, "--cell");
    assert_chosen(image("a.png", [64, 16], [0; 4], |_, _| false), 1, "--cell");
}
