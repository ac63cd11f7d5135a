//! The options that cut a sheet and choose what it plays.

use super::*;

/// Three columns and two rows of 2x2 cells, with a margin of 1 and a spacing of 2. A cell's red is its number.
fn grid() -> Folder {
    let folder = Folder::new();
    let pixel = |x: u32, y: u32| match [x, y].map(|at| (1..3).contains(&(at % 4)).then_some(at as u8 / 4)) {
        [Some(column), Some(row)] => image::Rgba([3 * row + column, 0, 0, 255]),
        _ => image::Rgba([255; 4]),
    };
    image::RgbaImage::from_fn(12, 8, pixel).save(folder.path("grid.png")).unwrap();
    folder
}

const CUT: &str = "grid.png --cell 2x2 --margin 1 --spacing 2";

#[test]
fn they_choose_the_cells_and_their_order() {
    let folder = grid();
    for (options, cells) in [
        ("--frames 4,2-0", &[4, 2, 1, 0][..]),
        ("--row 1", &[3, 4, 5]),
        ("--row 1 --frames 2,0", &[5, 3]),
        ("--column 2", &[2, 5]),
        ("--row 0 --direction pingpong", &[0, 1, 2, 1]),
    ] {
        let expected: Vec<u8> = cells.iter().flat_map(|&cell| [cell, 0, 0, 255].repeat(4)).collect();
        assert_eq!(folder.stdout(&format!("{CUT} {options} -o - --format rgba")), expected, "{options}");
    }
}

#[test]
fn fps_replaces_the_timing() {
    assert_has(&grid().render(&format!("{CUT} --fps 4 -o a.gif")), "6 frames, 2x2, 1.5 s");
}

#[test]
fn layer_options_mean_what_the_keys_mean() {
    let folder = Folder::new();
    folder.write("a.aseprite", include_bytes!("layers.aseprite"));
    let pixels = |input: &str| folder.stdout(&format!("{input} -o - --format rgba"));
    let mut seen = vec![pixels("a.aseprite")];
    for (option, key) in [("--layer a", "layers = ['a']"), ("--hide-layer a", "hide_layers = ['a']")] {
        folder.write("a.sheet.toml", format!("file = 'a.aseprite'\n{key}"));
        let chosen = pixels(&format!("a.aseprite {option}"));
        assert!(chosen == pixels("a.sheet.toml") && !seen.contains(&chosen), "{option}");
        seen.push(chosen);
    }
}

#[test]
fn sequences_are_chosen_by_name_or_glob_and_play_in_turn() {
    let folder = grid();
    let sequences =
        "a1 = { frames = [0] }\na2 = { frames = [1, 2, 3], direction = 'pingpong' }\n'a?' = { frames = [5] }";
    folder.write(
        "a.sheet.toml",
        format!("file = 'grid.png'\ncell = 2\nmargin = 1\nspacing = 2\n[sequences]\n{sequences}"),
    );
    for (arguments, cells) in [
        (&*format!("{CUT} --sequence row1"), &[3, 4, 5][..]),
        (&format!("{CUT} --sequence row1 --sequence row*"), &[3, 4, 5, 0, 1, 2]),
        ("a.sheet.toml --sequence a[12]", &[0, 1, 2, 3, 2]),
        ("a.sheet.toml --sequence a?", &[5]),
    ] {
        let expected: Vec<u8> = cells.iter().flat_map(|&cell| [cell, 0, 0, 255].repeat(4)).collect();
        assert_eq!(folder.stdout(&format!("{arguments} -o - --format rgba")), expected, "{arguments}");
    }
}
