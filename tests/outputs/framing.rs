//! The options that frame a picture and limit a file's size, as the program takes them.

use super::*;

/// The first frame of an output.
fn picture(folder: &Folder, options: &str) -> image::RgbaImage {
    folder.render(&format!("scene.toml -o x.png {options}"));
    image::open(folder.path("x.png")).unwrap().into_rgba8()
}

#[test]
fn each_option_gives_the_size_that_it_says() {
    let folder = Folder::new();
    let sizes = [
        ("--crop 1,0,4,2", (4, 2)),
        // The block, 2 wide, moves 5 to the right.
        ("--trim", (7, 2)),
        ("--trim --pad 1 --zoom 2", (18, 8)),
        ("--zoom 0.5", (4, 1)),
        ("--size 20x20", (20, 20)),
    ];
    for (options, size) in sizes {
        assert_eq!(picture(&folder, options).dimensions(), size, "{options}");
    }
}

#[test]
fn a_size_centres_the_art_at_a_whole_zoom() {
    let picture = picture(&Folder::new(), "--size 20x20");
    for (x, y, pixel) in picture.enumerate_pixels() {
        let is_block = (2..6).contains(&x) && (8..12).contains(&y);
        assert_eq!(pixel.0, if is_block { COLORS[0] } else { [0; 4] }, "at {x},{y}");
    }
}

#[test]
fn a_scene_is_sampled_at_another_rate() {
    let folder = Folder::new();
    let all = folder.stdout("scene.toml --format rgba -o -");
    let every_other: Vec<u8> = all.chunks(8 * 2 * 4).step_by(2).flatten().copied().collect();
    assert_eq!(folder.stdout("scene.toml --format rgba -o - --fps 5"), every_other);
}

#[test]
fn what_cannot_be_done_is_refused_and_writes_nothing() {
    let folder = Folder::new();
    folder.refuse("scene.toml --crop 4,0,8,2", "not within the 8x2 canvas");
    folder.refuse("scene.toml --zoom 2 --size 16x16", "--size");
    folder.refuse("scene.toml --quality 0", "--quality");
    folder.refuse("scene.toml --max-size 20", "no file worth watching fits");
    folder.refuse("scene.toml -o x.rgba --max-size 20", "lossless");
}
