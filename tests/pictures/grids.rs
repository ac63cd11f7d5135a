//! Plain images that nobody described.

use spriteanim::{Files, Result, Sheet, SheetOptions};

use crate::{Folder, Pixel, assert_refused, encoded, open};

const MAGENTA: Pixel = [255, 0, 255, 255];

fn image(name: &str, [width, height]: [u32; 2], back: Pixel, is_drawn: impl Fn(u32, u32) -> bool) -> Result<Sheet> {
    open(name, &png([width, height], back, is_drawn))
}

fn png([width, height]: [u32; 2], back: Pixel, is_drawn: impl Fn(u32, u32) -> bool) -> Vec<u8> {
    let pixel = |i| if is_drawn(i % width, i / width) { [i as u8, 99, 0, 255] } else { back };
    encoded(width, &(0..width * height).map(pixel).collect::<Vec<_>>(), image::ImageFormat::Png)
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
    assert_chosen(image("Run_Strip3.png", [30, 7], MAGENTA, |_, _| true), 3, "`cell` 10x7");
    assert_refused(image("run_strip4.png", [30, 7], MAGENTA, |_, _| true), "`grid` 4x1");
}

#[test]
fn gutters_that_allow_one_grid_give_it() {
    assert_chosen(image("a.png", [96, 48], [0; 4], |x, y| inside(x, 16, 2) && inside(y, 24, 1)), 12, "`cell` 16x24");
    assert_chosen(image("a.png", [64, 16], [0; 4], |x, _| x < 48 && inside(x, 16, 1)), 4, "`cell` 16x16");
    assert_chosen(
        image("a.png", [64, 16], [0; 4], |x, y| inside(y, 16, 6) && (2..6).contains(&(x % 18))),
        4,
        "`cell` 16x16",
    );
}

#[test]
fn a_colour_that_is_off_by_one_leaves_the_grid_as_it_was() {
    let mut hero = image::open(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/art/hero.png")).unwrap().into_rgba8();
    let cells = |hero: &image::RgbaImage| {
        let pixels: Vec<Pixel> = hero.pixels().map(|pixel| pixel.0).collect();
        open("hero.png", &encoded(hero.width(), &pixels, image::ImageFormat::Png)).unwrap().cells().len()
    };
    let before = cells(&hero);
    hero.pixels_mut().find(|pixel| pixel[3] == 255).unwrap()[0] ^= 1;
    assert!(before > 1);
    assert_eq!(cells(&hero), before);
}

#[test]
fn doubt_lists_the_likely_sizes_and_the_whole() {
    let touching_rows = || image("a.png", [64, 64], [0; 4], |x, _| inside(x, 16, 1));
    assert_refused(touching_rows(), "pass `cell` 16x");
    assert_refused(touching_rows(), "`cell` 64x64 to show it as one picture");
    assert_refused(image("a.png", [128, 90], [0; 4], |x, y| inside(x, 32, 8) && inside(y, 32, 8)), "pass `cell` 32x32");
    assert_refused(
        image("a.png", [67, 33], [0; 4], |x, y| x % 17 < 16 && y % 17 < 16),
        "pass `cell` 16x16 `spacing` 1",
    );
    assert_refused(image("a.png", [102, 20], [0; 4], |x, _| inside(x * 5, 102, 25)), "pass `grid` 5x1");
}

#[test]
fn blank_cells_are_not_taken_for_wide_gutters() {
    let sheet = image("a.png", [96, 16], [0; 4], |x, y| x % 32 < 16 && inside(x, 16, 2) && inside(y, 16, 2));
    assert_refused(sheet, "cannot tell");
}

#[test]
fn a_figure_and_its_shadow_are_not_two_frames() {
    assert_refused(image("a.png", [20, 32], [0; 4], |x, y| inside(x, 20, 2) && (y < 15 || y == 30)), "cannot tell");
}

#[test]
fn a_flat_background_is_offered_as_a_key() {
    assert_refused(
        image("a.png", [48, 48], MAGENTA, |x, y| inside(x, 16, 2) && inside(y, 16, 2)),
        "`color_key` \"#ff00ff\"",
    );
}

#[test]
fn one_drawing_or_an_opaque_picture_is_shown_whole() {
    let disc = |x: u32, y: u32| x.abs_diff(16).pow(2) + y.abs_diff(16).pow(2) < 150;
    assert_chosen(image("a.png", [32, 32], [0; 4], disc), 1, "`cell`");
    assert_chosen(image("a.png", [64, 32], MAGENTA, disc), 1, "`cell`");
    assert_chosen(image("a.png", [64, 16], [0; 4], |_, _| false), 1, "`cell`");
}

#[test]
fn a_size_in_the_name_is_the_cell_unless_the_picture_is_one_piece() {
    let name = "the image's name";
    assert_chosen(image("Run (20x28).png", [80, 28], MAGENTA, |_, _| true), 4, name);
    assert_chosen(image("hero_16x24.png", [32, 48], [0; 4], |x, y| inside(x, 16, 2) && inside(y, 24, 2)), 4, name);
    assert_chosen(
        image("cursor_16x16.png", [32, 32], [0; 4], |x, y| inside(x, 32, 2) && inside(y, 32, 2)),
        1,
        "no grid",
    );
    assert_chosen(image("sky_32x18.png", [64, 36], MAGENTA, |_, _| true), 1, "no grid");
    assert_chosen(image("tiles_16x16.png", [64, 16], MAGENTA, |_, _| true), 1, "no grid");
}

#[test]
fn cells_that_are_alike_are_frames_though_their_art_is_in_pieces() {
    let figure_and_staff = |x: u32, y: u32| inside(y, 32, 6) && matches!(x % 32, 6..20 | 22..24);
    assert_chosen(image("a.png", [128, 32], [0; 4], figure_and_staff), 4, "32x32 (4 cells), going by how alike");
}

#[test]
fn the_images_beside_it_settle_a_doubt() {
    let folder = Folder::empty();
    let path = folder.path("hit.png");
    let two_pieces = |x: u32, y: u32| inside(y, 32, 6) && matches!(x % 24, 4..14 | 16..18);
    folder.write("hit.png", png([48, 32], [0; 4], two_pieces));
    let files = Files::new();
    assert_refused(Sheet::open(&path, &SheetOptions::default(), &files), "pass `cell` 24x32");
    let options = SheetOptions { still_if_unsure: true, ..SheetOptions::default() };
    assert_chosen(Sheet::open(&path, &options, &files), 1, "in doubt");

    for name in ["idle.png", "run.png"] {
        let strip = png([96, 32], [0; 4], |x, y| inside(x, 24, 3) && inside(y, 32, 3));
        folder.write(name, strip);
    }
    assert_chosen(Sheet::open(&path, &options, &files), 2, "the images beside it");
    assert!(!files.paths().iter().any(|read| read.ends_with("run.png")));
}

#[test]
fn rows_lose_their_trailing_blanks_and_are_not_the_sheets_own_sequences() {
    let is_drawn = |x, y| inside(x, 16, 2) && inside(y, 16, 2) && (y < 16 || x < 32);
    let sheet = image("a.png", [48, 32], [0; 4], is_drawn).unwrap();
    let offered = sheet.choose_each_or_rows(&SheetOptions::default()).unwrap();
    let offered: Vec<_> = offered.iter().map(|sequence| (sequence.name.as_str(), sequence.steps.len())).collect();
    assert_eq!(offered, [("default", 6), ("row0", 3), ("row1", 2)]);
    assert_eq!(sheet.choose_each(&SheetOptions::default()).unwrap().len(), 1);
}
