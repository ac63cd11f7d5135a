//! Cutting grids, and every key of a sequence.

use spriteanim::Scene;

use crate::stage::*;

/// The cells that these keys cut from `art`.
fn cut(art: &str, keys: &str) -> Vec<String> {
    let folder = Folder::new().with_picture("s.png", art);
    let scene = folder.load(&format!("size = [1, 1]\n[sheets.s]\nfile = 's.png'\n{keys}")).unwrap();
    scene.sheets().next().unwrap().1.cells().iter().map(|cell| letters(&cell.to_pixmap().unwrap())).collect()
}

fn playing(keys: &str) -> Scene {
    scene(&strip(&format!("run = {{ {keys} }}"), ""))
}

#[test]
fn cells_are_numbered_row_by_row() {
    assert_eq!(cut("rg by", ""), ["rg by"]);
    assert_eq!(cut("rg by", "cell = [1, 1]"), ["r", "g", "b", "y"]);
    assert_eq!(cut("rg by", "grid = [2, 1]"), ["r b", "g y"]);
}

#[test]
fn margin_and_spacing_are_skipped() {
    let art = "kkkkkkk krrkggk kkkkkkk kbbkyyk kkkkkkk";
    for keys in ["cell = [2, 1]", "grid = [2, 2]"] {
        assert_eq!(cut(art, &format!("{keys}\nmargin = 1\nspacing = 1")), ["rr", "gg", "bb", "yy"]);
    }
    assert_eq!(cut("krkkg", "cell = 1\nmargin = [1, 0]\nspacing = [2, 0]"), ["r", "g"]);
}

#[test]
fn an_uneven_grid_is_cut_at_the_nearest_pixel() {
    assert_eq!(cut("rrrggggbbb", "grid = [3, 1]"), ["rrr", "gggg", "bbb"]);
}

#[test]
fn a_last_line_of_half_a_cell_with_pixels_is_padded() {
    assert_eq!(cut("rrrrgg", "cell = [4, 1]"), ["rrrr", "gg.."]);
    assert_eq!(cut("r r g", "cell = [1, 2]"), ["r r", "g ."]);
    assert_eq!(cut("rrrrg", "cell = [4, 1]"), ["rrrr"]);
    assert_eq!(cut("rrrr..", "cell = [4, 1]"), ["rrrr"]);
}

#[test]
fn a_colour_key_makes_one_colour_transparent() {
    assert_eq!(cut("mr gm", "color_key = 'corner'"), [".r g."]);
    assert_eq!(cut("mr gm", "color_key = '#f00'\ncell = [2, 1]"), ["m.", "gm"]);
}

#[test]
fn frames_are_numbers_ranges_and_lists() {
    assert_eq!(cells(&playing("")), [0, 1, 2, 3, 4, 5, 6, 7, 0]);
    assert_eq!(cells(&playing("frames = 3")), [3, 3]);
    assert_eq!(cells(&playing("frames = '5-3'")), [5, 4, 3, 5]);
    assert_eq!(cells(&playing("frames = [7, '1-2', [4, 0]]")), [7, 1, 2, 4, 7]);
    assert_eq!(cells(&playing("frames = [4, 0]")), [4, 0, 4]);
}

#[test]
fn frames_are_names_and_globs_in_natural_order() {
    let names = ["idle", "run_10", "run_9"];
    let folder = names.iter().fold(Folder::new(), |folder, name| folder.with_picture(&format!("art/{name}.png"), "r"));
    let toml = "size = [1, 1]\nfps = 10\nsheets.s = { file = 'art', sequences.x.frames = ['run_*', 'idle'] }
                sprites = [{ name = 'a', sheet = 's', play = 'x' }]";
    let scene = folder.load(toml).unwrap();
    let sheet = scene.sheets().next().unwrap().1;
    assert_eq!(cells(&scene).map(|cell| &sheet.cells()[cell].name), ["run_9", "run_10", "idle"]);
}

#[test]
fn a_row_or_column_drops_its_empty_trailing_cells_and_frames_count_along_it() {
    let folder = Folder::new().with_picture("s.png", "rrrr g.g. bb..");
    let line = |keys| {
        let sheet = format!("sheets.s = {{ file = 's.png', cell = 1, sequences.x = {{ {keys} }} }}");
        cells(
            &folder
                .load(&format!("size = [1, 1]\nfps = 10\n{sheet}\nsprites = [{{ name = 'a', sheet = 's' }}]"))
                .unwrap(),
        )
    };
    assert_eq!(line("row = 1"), [4, 5, 6, 4]);
    assert_eq!(line("column = 2"), [2, 6, 2, 6]);
    assert_eq!(line("column = 1, frames = [2, 0]"), [9, 1, 9, 1]);
    assert_eq!(line("frames = [[1, 2], [3, 0]]"), [9, 3, 9, 3]);
}

#[test]
fn hold_and_fps_time_the_steps() {
    assert_eq!(cells(&playing("hold = '2f'")), [0, 0, 1, 1, 2]);
    assert_eq!(cells(&playing("frames = '0-1', hold = ['1f', '300ms']")), [0, 1, 1, 1, 0]);
    assert_eq!(cells(&playing("fps = 4")), [0, 0, 0, 1, 1, 2, 2, 2, 3]);
    assert_eq!(cells(&playing("fps = 30")), [0, 3, 6, 1]);
}

#[test]
fn steps_of_83_ms_at_60_fps_never_drift() {
    let toml = format!("size = [1, 1]\nfps = 60\n{}", strip("run = { hold = '83ms' }", ""));
    let scene = Folder::new().with_picture("strip.png", "rgbycmwk").load(&toml).unwrap();
    let expected: Vec<usize> = (0..20_000).map(|frame| frame * 1000 / (60 * 83) % 8).collect();
    assert!(track(&scene, "a", 20_000, |a| a.cell.unwrap()) == expected);
}

#[test]
fn direction_and_loop_order_the_steps() {
    for (keys, expected) in [
        ("direction = 'reverse'", [2, 1, 0, 2, 1, 0, 2, 1, 0, 2]),
        ("direction = 'pingpong'", [0, 1, 2, 1, 0, 1, 2, 1, 0, 1]),
        ("direction = 'pingpong-reverse'", [2, 1, 0, 1, 2, 1, 0, 1, 2, 1]),
        ("loop = false", [0, 1, 2, 2, 2, 2, 2, 2, 2, 2]),
        ("loop = 2", [0, 1, 2, 0, 1, 2, 2, 2, 2, 2]),
        ("loop = false, direction = 'pingpong'", [0, 1, 2, 1, 0, 0, 0, 0, 0, 0]),
        ("loop = 2, direction = 'pingpong'", [0, 1, 2, 1, 0, 1, 2, 1, 0, 0]),
    ] {
        assert_eq!(cells(&playing(&format!("frames = '0-2', {keys}"))), expected, "{keys}");
    }
}

#[test]
fn next_begins_at_the_exact_end_of_the_last_play() {
    // `y` begins at 1.5 frames, so its steps change at 3 and 4.5.
    let sequences = "x = { frames = 0, hold = '150ms', next = 'y' }\ny = { frames = '4-6', hold = '150ms' }";
    assert_eq!(cells(&scene(&strip(sequences, "play = 'x'"))), [0, 0, 4, 5, 5, 6]);
    let sequences = "x = { frames = '0-1', loop = 2, next = 'y' }\ny = { frames = 7 }";
    assert_eq!(cells(&scene(&strip(sequences, "play = 'x'"))), [0, 1, 0, 1, 7, 7]);
}

#[test]
fn first_step_counts_in_playing_order() {
    let sequences = "run = { frames = '0-2', direction = 'pingpong' }";
    assert_eq!(cells(&scene(&strip(sequences, "first_step = 3"))), [1, 0, 1, 2]);
}

#[test]
fn a_sprite_shows_its_frame_or_the_only_sequence_or_cell_0() {
    assert_eq!(cells(&scene(&strip("x.frames = '4-5'", "frame = 2"))), [2, 2]);
    assert_eq!(cells(&scene(&strip("x.frames = '4-5'", ""))), [4, 5]);
    assert_eq!(cells(&scene(&strip("x.frames = '4-5'\ny.frames = 6", ""))), [0, 0]);
    assert_eq!(cells(&scene(&strip("", ""))), [0, 0]);
}

#[test]
fn a_scene_overrides_only_the_keys_that_it_gives() {
    let shared = "file = 's.png'\ncell = 1\nsequences.run = { frames = '1-2', hold = '200ms' }";
    let folder = Folder::new().with_picture("art/s.png", "rgb").with("art/s.sheet.toml", shared);
    let toml = "size = [1, 1]\nfps = 10\nsprites = [{ name = 'a', sheet = 's' }]
                sheets.s = { file = 'art/s.sheet.toml', sequences.run.direction = 'reverse' }";
    assert_eq!(cells(&folder.load(toml).unwrap()), [2, 2, 1, 1, 2]);
}
