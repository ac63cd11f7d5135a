//! Too much art is refused from headers alone. Nothing here can be decoded, so a later check would give another error.

use crate::{Folder, assert_refused, repeated};

const TOO_MUCH: &str = "2147483648 bytes of decoded art";

/// A folder in which `big.png` would decode to 256 MiB.
fn folder() -> Folder {
    Folder::new().with_hollow_png("big.png", 8192)
}

#[test]
fn the_images_of_a_scene_count_together() {
    for keys in ["", "grid = [2, 2]", "color_key = 'corner'"] {
        let shown = |n| format!("[sheets.s{n}]\nfile = 'big.png'\n{keys}\n[[sprites]]\nsheet = 's{n}'\n");
        assert_refused(folder().scene(&repeated(9, shown)), TOO_MUCH);
    }
}

#[test]
fn images_that_no_sprite_shows_do_not_count() {
    let sheets = repeated(20, |n| format!("sheets.s{n}.file = 'big.png'\n"));
    folder().scene(&(sheets + "sheets.page.file = 'page.png'\nsprites = [{ sheet = 'page' }]")).unwrap();
}

#[test]
fn overlapping_frames_of_an_atlas_each_count() {
    let atlas = format!("big.png\n{}", repeated(20, |x| format!("a\nindex:{x}\nbounds:{x},0,8000,8000\n")));
    assert_refused(folder().sheet("a.atlas", atlas).unwrap().lint(), TOO_MUCH);
}

#[test]
fn the_frames_of_an_aseprite_file_count_together() {
    let words = |words: &[u16]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let sized = |body: Vec<u8>| [&(body.len() as u32 + 4).to_le_bytes(), &body[..]].concat();
    let layer = sized(words(&[0x2004, 1, 0, 0, 0, 0, 0, 255, 0, 0]));
    let cel = sized(words(&[0x2005, 0, 0, 0, 255, 0, 0, 0, 0, 8192, 8192]));
    let frame = sized([words(&[0xF1FA, 2, 100, 0, 2, 0]), layer, cel].concat());
    let mut header = words(&[0xA5E0, 9, 8192, 8192, 32]);
    header.resize(124, 0);
    let file = sized([header, frame.repeat(9)].concat());
    assert_refused(folder().sheet("a.aseprite", file).unwrap().lint(), TOO_MUCH);
}

#[test]
fn text_counts() {
    let page = |n| format!("[[sprites]]\ntext = \"{n}{}{}x\"\n", "x".repeat(2600), "\\n".repeat(400));
    assert_refused(folder().scene(&repeated(9, page)), TOO_MUCH);
}

#[test]
fn a_padded_cell_is_a_picture_like_any_other() {
    let folder = Folder::new();
    image::GrayImage::new(4100, 4100).save(folder.path("square.png")).unwrap();
    assert_refused(folder.scene("sheets.s = { file = 'square.png', cell = 8200 }"), "67108864 pixels");
}

#[test]
fn cells_and_steps_count_across_sheets() {
    let folder = Folder::new().with_hollow_png("s.png", 600);
    let cells = repeated(500, |n| format!("sheets.s{n} = {{ file = 's.png', cell = 1 }}\n"));
    let error = folder.scene(&cells).err().unwrap();
    assert!(
        matches!(error.diagnostics(), [only] if only.message().starts_with("1080000 is over the limit")),
        "{error}"
    );

    let frames = "'0-9999',".repeat(60);
    let steps = |n| format!("sheets.s{n} = {{ file = 's.png', cell = 6, sequences.a.frames = [{frames}] }}\n");
    assert_refused(folder.scene(&repeated(500, steps)), "1000000 steps");
}
