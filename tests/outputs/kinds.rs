//! Each kind of output that `-o` can name.

use std::{io::Cursor, process::Stdio};

use image::{
    AnimationDecoder,
    codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder},
};

use super::*;

fn pixels<'a>(decoder: impl AnimationDecoder<'a>) -> Vec<u8> {
    let frames = decoder.into_frames().flat_map(|frame| frame.unwrap().into_buffer().into_raw());
    frames
        .collect::<Vec<_>>()
        .chunks(4)
        .flat_map(|pixel| if pixel[3] == 0 { &[0; 4] } else { pixel })
        .copied()
        .collect()
}

/// The frames of `SCENE`.
fn expected() -> Vec<u8> {
    let pixel = |frame: usize, x: usize| if (frame..frame + 2).contains(&x) { [255, 0, 0, 255] } else { [0; 4] };
    (0..6).flat_map(|frame| (0..16).flat_map(move |index| pixel(frame, index % 8))).collect()
}

#[test]
fn every_kind_holds_the_same_frames_and_missing_folders_are_made() {
    let folder = Folder::new();
    fs::create_dir(folder.path("there")).unwrap();
    let lines = folder.render("scene.toml -o a/b/x.GIF -o x.png -o x.apng -o x.rgba -o new/ -o there -o p/x_%03d.png");
    assert_eq!(lines.matches("6 frames, 8x2, 600 ms").count(), 7, "{lines}");
    assert_eq!(folder.read("x.rgba"), expected());
    assert_eq!(pixels(GifDecoder::new(Cursor::new(folder.read("a/b/x.GIF"))).unwrap()), expected());
    for name in ["x.png", "x.apng"] {
        assert_eq!(pixels(PngDecoder::new(Cursor::new(folder.read(name))).unwrap().apng().unwrap()), expected());
    }
    for start in ["new/000", "there/000", "p/x_00"] {
        let frame = |n| image::open(folder.path(&format!("{start}{n}.png"))).unwrap().into_rgba8().into_raw();
        assert_eq!((0..6).flat_map(frame).collect::<Vec<_>>(), expected());
    }
    assert_eq!(folder.files("").len(), 1 + 4 + 3 * 6);
}

#[test]
fn webp_holds_the_same_frames() {
    let folder = Folder::new();
    folder.render("scene.toml -o x.webp");
    assert_eq!(pixels(WebPDecoder::new(Cursor::new(folder.read("x.webp"))).unwrap()), expected());
}

#[test]
fn one_frame_is_a_plain_png() {
    let folder = Folder::new();
    folder.render("scene.toml --range 2 -o x.png");
    assert!(!PngDecoder::new(Cursor::new(folder.read("x.png"))).unwrap().is_apng().unwrap());
}

#[test]
fn the_default_is_a_gif_of_the_stem_in_the_current_folder() {
    let folder = Folder::new();
    folder.write("deep/walk.v2.toml", SCENE);
    assert_has(&folder.render("deep/walk.v2.toml"), "wrote walk.v2.gif: 6 frames");
    assert!(folder.read("walk.v2.gif").starts_with(b"GIF89a"));
    assert_eq!(folder.render("scene.toml --quiet"), "");
}

#[test]
fn format_overrides_the_extension_and_is_needed_where_there_is_none() {
    let folder = Folder::new();
    folder.render("scene.toml -o x.png --format gif");
    assert!(folder.read("x.png").starts_with(b"GIF89a"));
    folder.refuse("scene.toml -o x.avi", "does not say what format");
    folder.refuse("scene.toml -o -", "needs a format");
    folder.refuse("scene.toml -o frames/ --format gif", "one file");
}

#[test]
fn standard_output_has_the_bytes_of_the_file() {
    let folder = Folder::new();
    for format in ["gif", "apng", "rgba"] {
        assert_eq!(folder.stdout(&format!("scene.toml -o - -o file --format {format}")), folder.read("file"));
    }
    folder.refuse("scene.toml -o - -o - --format gif", "standard output would be written twice");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::new();
    for format in ["gif", "apng", "png", "rgba"] {
        let writer = std::io::pipe().unwrap().1;
        let mut command = folder.command(&format!("scene.toml --zoom 20 -o - --format {format}"));
        assert_eq!(said(command.stdout(writer).stderr(Stdio::piped()).output().unwrap(), 0), "");
    }
}
