//! Too much art is refused from headers alone. Nothing here can be decoded, so a later check would give another error.

use std::{fs::File, path::PathBuf};

use spriteanim::{Diagnostic, Files, Result, Sheet, SheetOptions, Size};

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
fn images_that_must_be_seen_to_be_cut_count_together() {
    for keys in ["cell = 5000", "cell = 4096, sequences.a.row = 0", "grid = [2, 2], sequences.a.column = 1"] {
        let sheets = repeated(9, |n| format!("sheets.s{n} = {{ file = 'big.png', {keys} }}\n"));
        assert_refused(folder().scene(&sheets), TOO_MUCH);
    }
}

#[test]
fn no_large_image_is_decoded_for_input_that_is_known_to_be_wrong() {
    let ragged = "sheets.a = { file = 'big.png', cell = 5000 }\n";
    for (keys, message) in [
        ("cell = 5000, sequences.a.row = 2", "there is no row 2"),
        ("cell = 4096, sequences = { a.row = 0, b.column = 7 }", "there is no column 7"),
        ("cell = 20000", "does not fit"),
    ] {
        assert_refused(folder().scene(&format!("{ragged}sheets.b = {{ file = 'big.png', {keys} }}")), message);
    }
    let options = SheetOptions { cell: Some(Size::new(5000, 5000)), row: Some(2), ..SheetOptions::default() };
    assert_refused(Sheet::open(&folder().path("big.png"), &options, &Files::new()), "there is no row 2");
}

/// Makes a file this long, without writing to the disk.
fn lengthen(path: PathBuf, bytes: u64) {
    File::options().append(true).open(path).unwrap().set_len(bytes).unwrap();
}

#[test]
fn long_files_are_not_read_for_their_headers() {
    let folder = folder();
    lengthen(folder.path("big.png"), 1 << 30);
    let shown = |n| format!("sheets.s{n}.file = 'big.png'\n");
    let sprites = repeated(100, |n| format!("{{ sheet = 's{n}' }},"));
    assert_refused(folder.scene(&format!("{}sprites = [{sprites}]", repeated(100, shown))), TOO_MUCH);
    lengthen(folder.path("page.png"), (2 << 30) + 1);
    assert_refused(folder.scene("sheets.s.file = 'page.png'\nsprites = [{ sheet = 's' }]"), "bytes in an art file");
}

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn sized(body: Vec<u8>) -> Vec<u8> {
    [&(body.len() as u32 + 4).to_le_bytes(), &body[..]].concat()
}

/// Lints an Aseprite file of 8192 by 8192 pixels that flattens groups, and has these chunks in every frame.
fn aseprite(frames: u16, chunks: &[&[u16]]) -> Result<Vec<Diagnostic>> {
    let start = words(&[0xF1FA, chunks.len() as u16, 100, 0, 0, 0]);
    let frame = sized(start.into_iter().chain(chunks.iter().flat_map(|chunk| sized(words(chunk)))).collect());
    let mut header = words(&[0xA5E0, frames, 8192, 8192, 32, 2]);
    header.resize(124, 0);
    folder().sheet("a.aseprite", sized([header, frame.repeat(frames.into())].concat()))?.lint()
}

fn layer(kind: u16, level: u16) -> [u16; 10] {
    [0x2004, 1, kind, level, 0, 0, 0, 255, 0, 0]
}

fn whole_cel(layer: u16) -> [u16; 11] {
    [0x2005, layer, 0, 0, 255, 0, 0, 0, 0, 8192, 8192]
}

#[test]
fn the_frames_of_an_aseprite_file_count_together() {
    assert_refused(aseprite(9, &[&layer(0, 0), &whole_cel(0)]), TOO_MUCH);
}

#[test]
fn so_do_groups_inside_groups() {
    let layers = Vec::from_iter((0..=8).map(|level| layer((level < 8).into(), level)));
    let (bottom, cels) = (layer(0, 0), [whole_cel(0), whole_cel(9)]);
    let chunks = [&bottom].into_iter().chain(&layers).map(|layer| &layer[..]).chain(cels.iter().map(|cel| &cel[..]));
    assert_refused(aseprite(1, &Vec::from_iter(chunks)), TOO_MUCH);
}

#[test]
fn the_records_of_an_aseprite_file_are_counted() {
    let slice = [0x2022, 0, 31, 2, 0, 0, 0, 0];
    assert_refused(aseprite(1, &[&slice]), "2000000 values");
    assert_refused(aseprite(2, &[&layer(0, 0)[..]; 40_000]), "more layers");
}

#[test]
fn pages_of_text_are_drawn_only_as_far_as_they_show() {
    let page = |n| format!("[[sprites]]\ntext = \"{n}{}{}x\"\n", "x".repeat(2600), "\\n".repeat(400));
    // Whole, their pictures would take over 2 GiB.
    let scene = folder().scene(&repeated(9, page)).unwrap();
    let animation = spriteanim::Animation::of_scene(&scene, &Default::default()).unwrap();
    assert!(animation.player().unwrap().frame(0).unwrap().pixels().contains(&spriteanim::Rgba::WHITE));
}

#[test]
fn a_padded_cell_is_a_picture_like_any_other() {
    assert_refused(folder().scene("sheets.s = { file = 'big.png', cell = 8200 }"), "67108864 pixels");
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
    assert_refused(folder.scene(&repeated(50, steps)), "1000000 steps");
}

#[test]
fn steps_count_even_in_sequences_that_fail() {
    let folder = Folder::new().with_hollow_png("s.png", 600);
    let frames = "'0-9999',".repeat(60);
    let sequences = repeated(50, |n| format!("sequences.s{n}.frames = [{frames} 10000]\n"));
    let error = folder.scene(&format!("[sheets.s]\nfile = 's.png'\ncell = 6\n{sequences}")).err().unwrap();
    assert!(matches!(error.diagnostics(), [_, last] if last.message().contains("1000000 steps")), "{error}");
}

#[test]
fn a_glob_that_is_too_much_to_compile_is_an_error() {
    for glob in ["?".repeat(400_000), "{a,".repeat(300) + &"}".repeat(300)] {
        let sheet = format!("sheets.s = {{ file = 'page.png', sequences.a.frames = '{glob}' }}");
        assert_refused(Folder::new().scene(&sheet), "unknown frame");
        assert!(Folder::new().scene(&format!("sheets.s.file = '{glob}'")).is_err());
    }
}
