//! GIF, APNG and WebP.

use gif::DisposalMethod::{self, Background, Keep, Previous};
use png::{BlendOp, DisposeOp};
use spriteanim::{Animation, Rect, Sheet, View};

use crate::{INKS, assert_refused, cycles, drawing, drawings, encoded, millis, open, pixels};

/// Each image is its left edge, drawing, centiseconds and disposal.
pub fn gif(size: [u16; 2], loops: bool, images: &[(u16, &str, u16, DisposalMethod)]) -> Vec<u8> {
    let palette: Vec<u8> = INKS.iter().flat_map(|ink| ink.1[..3].to_vec()).collect();
    let mut encoder = gif::Encoder::new(Vec::new(), size[0], size[1], &palette).unwrap();
    if loops {
        encoder.set_repeat(gif::Repeat::Infinite).unwrap();
    }
    for &(left, text, delay, dispose) in images {
        let (width, height, pixels) = drawing(text);
        let indices: Vec<u8> =
            pixels.iter().map(|pixel| INKS.iter().position(|ink| ink.1 == *pixel).unwrap() as u8).collect();
        let frame = gif::Frame::from_indexed_pixels(width, height, indices, Some(0));
        encoder.write_frame(&gif::Frame { left, delay, dispose, ..frame }).unwrap();
    }
    encoder.into_inner().unwrap()
}

/// Each frame is its left edge, drawing, delay as a fraction, disposal and blending. The first fills the canvas.
pub fn apng(first_is_fallback: bool, frames: &[(u32, &str, [u16; 2], DisposeOp, BlendOp)]) -> Vec<u8> {
    let (width, height, _) = drawing(frames[0].1);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width.into(), height.into());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(frames.len() as u32 - u32::from(first_is_fallback), 0).unwrap();
    encoder.set_sep_def_img(first_is_fallback).unwrap();
    let mut writer = encoder.write_header().unwrap();
    for &(left, text, [ticks, per_second], dispose, blend) in frames {
        let (width, height, pixels) = drawing(text);
        writer.reset_frame_position().unwrap();
        writer
            .set_frame_dimension(width.into(), height.into())
            .and_then(|()| writer.set_frame_position(left, 0))
            .unwrap();
        writer.set_frame_delay(ticks, per_second).unwrap();
        writer.set_dispose_op(dispose).and_then(|()| writer.set_blend_op(blend)).unwrap();
        writer.write_image_data(&pixels.concat()).unwrap();
    }
    writer.finish().unwrap();
    file
}

pub const DISPOSE: u8 = 1;
pub const REPLACE: u8 = 2;

/// One row high. Each frame is its left edge, pixels, milliseconds and flags.
pub fn webp(width: u32, frames: &[(u32, Vec<crate::Pixel>, u32, u8)]) -> Vec<u8> {
    let chunk =
        |kind: &[u8], data: &[u8]| [kind, &(data.len() as u32).to_le_bytes(), data, &[0][..data.len() % 2]].concat();
    let fields =
        |fields: &[u32]| fields.iter().flat_map(|field| field.to_le_bytes()[..3].to_vec()).collect::<Vec<u8>>();
    let mut body = b"WEBP".to_vec();
    body.extend(chunk(b"VP8X", &[vec![0x12, 0, 0, 0], fields(&[width - 1, 0])].concat()));
    body.extend(chunk(b"ANIM", &[255, 255, 255, 255, 0, 0]));
    for (left, pixels, millis, flags) in frames {
        let still = encoded(pixels.len() as u32, pixels, image::ImageFormat::WebP);
        let header = fields(&[left / 2, 0, pixels.len() as u32 - 1, 0, *millis]);
        body.extend(chunk(b"ANMF", &[&header, &[*flags][..], &still[12..]].concat()));
    }
    chunk(b"RIFF", &body)
}

#[test]
fn gif_images_are_laid_clipped_and_disposed_of() {
    let images = [(0, "rrr", 5, Keep), (1, "g.", 7, Previous), (2, "bw", 2, Background), (0, "w", 300, Keep)];
    let sheet = open("misnamed.png", &gif([3, 1], true, &images)).unwrap();
    assert_eq!(pixels(&sheet.cells()[2]), drawing("rrb").2, "cells can be asked for in any order");
    assert_eq!(drawings(&sheet), ["rrr", "rgr", "rrb", "wr."]);
    assert_eq!((millis(&sheet), cycles(&sheet)), (vec![50.0, 70.0, 20.0, 3000.0], vec!["default [0, 1, 2, 3]".into()]));
    assert!(sheet.notes().is_empty());
}

#[test]
fn short_gif_delays_play_as_in_a_browser() {
    let sheet = open("a.gif", &gif([1, 1], true, &[(0, "r", 0, Keep), (0, "g", 1, Keep), (0, "b", 2, Keep)])).unwrap();
    assert_eq!(millis(&sheet), [100.0, 100.0, 20.0]);
    assert!(sheet.notes()[0].contains("2 frames"));
}

#[test]
fn gif_images_that_are_layers_make_one_frame() {
    let frames = |loops, images| drawings(&open("a.gif", &gif([2, 1], loops, images)).unwrap());
    assert_eq!(frames(false, &[(0, "r", 0, Keep), (1, "g", 0, Keep)]), ["rg"]);
    assert_eq!(frames(true, &[(0, "r", 0, Keep), (1, "g", 0, Keep)]), ["r.", "rg"]);
    assert_eq!(frames(false, &[(0, "rr", 0, Keep), (1, "g", 0, Keep)]), ["rr", "rg"]);
    assert_eq!(frames(true, &[(0, "ww", 9, Keep), (0, "r", 0, Keep), (1, "g", 9, Keep)]), ["ww", "rg"]);
}

#[test]
fn apng_frames_keep_exact_times() {
    let frames = [
        (0, "rrr", [1, 240], DisposeOp::None, BlendOp::Source),
        (1, "g.", [10, 1000], DisposeOp::Previous, BlendOp::Source),
        (1, ".b", [5, 0], DisposeOp::Background, BlendOp::Over),
        (0, "w", [0, 1], DisposeOp::None, BlendOp::Over),
    ];
    let sheet = open("a.png", &apng(false, &frames)).unwrap();
    assert_eq!(drawings(&sheet), ["rrr", "rg.", "rrb", "w.."]);
    let times: Vec<_> = sheet.cells().iter().map(|cell| cell.duration.unwrap().fraction()).collect();
    assert_eq!(times, [(1, 240), (1, 100), (1, 20), (1, 10)]);
}

#[test]
fn an_apngs_fallback_picture_is_no_frame() {
    let frames = ["w", "r", "g"].map(|text| (0, text, [1, 10], DisposeOp::None, BlendOp::Source));
    assert_eq!(drawings(&open("a.apng", &apng(true, &frames)).unwrap()), ["r", "g"]);
}

#[test]
fn webp_frames_clear_only_their_own_rectangle() {
    let frames = [(0, "rrrr", 1, REPLACE), (2, "g.", 10, DISPOSE), (0, ".b..", 0, 0), (0, ".w", 83, REPLACE)];
    let file = webp(4, &frames.map(|(left, text, millis, flags)| (left, drawing(text).2, millis, flags)));
    let sheet = open("a.webp", &file).unwrap();
    assert_eq!(drawings(&sheet), ["rrrr", "rrgr", "rb..", ".w.."]);
    assert_eq!(millis(&sheet), [1.0, 10.0, 100.0, 83.0]);
}

#[test]
fn translucent_frames_blend_with_straight_alpha() {
    let below = vec![[255, 0, 0, 255], [255, 0, 0, 51], [0; 4]];
    let sheet = open("a.webp", &webp(3, &[(0, below, 9, 0), (0, vec![[0, 0, 255, 51]; 3], 9, 0)])).unwrap();
    assert_eq!(pixels(&sheet.cells()[1]), [[204, 0, 51, 255], [113, 0, 142, 92], [0, 0, 255, 51]]);
}

#[test]
fn too_much_art_is_refused_before_any_is_decoded() {
    let error = open("a.gif", &gif([8000, 8000], true, &[(0, "r", 9, Keep); 9])).unwrap().cells()[0].art().unwrap_err();
    assert!(error.to_string().contains("bytes of decoded art"), "{error}");
    assert_refused(open("a.gif", &gif([65535, 65535], true, &[(0, "r", 9, Keep)])), "too large");
}

#[test]
fn a_long_animation_has_the_frames_of_a_short_one() {
    let images = [(0, "rg/bb/bb", 9, Keep), (1, "b/r", 9, Previous), (3, "g", 9, Background), (2, "r", 9, Keep)];
    let short = open("a.gif", &gif([8, 4], true, &images)).unwrap();
    // Over 64 million pixels in all, from which frames share their rows.
    let long = open("a.gif", &gif([4100, 4100], true, &images)).unwrap();
    let corner = View { crop: Some(Rect::new(0, 0, 8, 4)), ..View::default() };
    let frames = |sheet: &Sheet| {
        let animation = Animation::of_sequence(sheet, &sheet.sequences()[0], &corner).unwrap();
        let mut player = animation.player().unwrap();
        Vec::from_iter((0..images.len()).map(|frame| player.frame(frame).unwrap()))
    };
    assert!(frames(&long) == frames(&short));
    assert!(frames(&short)[1] != frames(&short)[2]);
}

#[test]
fn a_photograph_is_turned_upright() {
    let plain = encoded(16, &[[[0, 0, 0, 255]; 8], [[255; 4]; 8]].concat().repeat(8), image::ImageFormat::Jpeg);
    let quarter_turn = b"\xFF\xE1\0\x22Exif\0\0MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let sheet = open("a.jpg", &[&plain[..2], quarter_turn, &plain[2..]].concat()).unwrap();
    let found = pixels(&sheet.cells()[0]);
    assert_eq!((sheet.cells()[0].size.to_string(), found[7][0] < 9, found[120][0] > 246), ("8x16".into(), true, true));
}

#[test]
fn odd_gifs_play_as_in_a_browser() {
    let images = [(0, "rg", 10, Keep), (0, "bw", 10, Keep)];
    let whole = gif([2, 1], true, &images);
    let without_trailer = whole[..whole.len() - 1].to_vec();
    for file in [gif([1, 1], true, &images), gif([0, 0], true, &images), without_trailer] {
        assert_eq!(drawings(&open("a.gif", &file).unwrap()), ["rg", "bw"]);
    }
}

#[test]
fn a_count_of_plays_is_kept() {
    let plays = |name, file: &[u8]| open(name, file).unwrap().sequences()[0].plays;
    let after = |file: &[u8], mark: &[u8]| file.windows(mark.len()).position(|at| at == mark).unwrap() + mark.len();

    let mut file = gif([1, 1], true, &[(0, "r", 9, Keep); 2]);
    assert_eq!(plays("a.gif", &file), None);
    let repeats = after(&file, b"NETSCAPE2.0\x03\x01");
    file[repeats] = 2;
    assert_eq!(plays("a.gif", &file), Some(3));

    let mut file = webp(1, &[(0, drawing("r").2, 9, 0), (0, drawing("g").2, 9, 0)]);
    assert_eq!(plays("a.webp", &file), None);
    let count = after(&file, b"ANIM\x06\0\0\0\xFF\xFF\xFF\xFF");
    file[count] = 2;
    assert_eq!(plays("a.webp", &file), Some(2));

    let mut file = apng(false, &["r", "g"].map(|text| (0, text, [1, 10], DisposeOp::None, BlendOp::Source)));
    assert_eq!(plays("a.png", &file), None);
    let data = after(&file, b"acTL");
    file[data + 7] = 2;
    let checksum = crc32fast::hash(&file[data - 4..data + 8]);
    file[data + 8..data + 12].copy_from_slice(&checksum.to_be_bytes());
    assert_eq!(plays("a.png", &file), Some(2));
}
