//! Players that follow the specifications. Other crates decompress the patches.

use std::io::Cursor;

use image::RgbaImage;
use spriteanim::Time;

use crate::Film;

pub struct Played {
    pub film: Film,
    /// Each patch's left, top, width and height.
    pub rects: Vec<[u32; 4]>,
    /// 0 is endless; `None` is a still picture.
    pub plays: Option<u32>,
    canvas: RgbaImage,
}

impl Played {
    fn new(width: u32, height: u32, plays: Option<u32>) -> Self {
        Self { film: Film::new(), rects: Vec::new(), plays, canvas: RgbaImage::new(width, height) }
    }

    fn show(&mut self, patch: RgbaImage, [left, top]: [u32; 2], blends: bool, delay: Time) {
        for (x, y, pixel) in patch.enumerate_pixels() {
            match pixel[3] {
                0 if blends => {}
                1..=254 if blends => panic!("viewers differ on how soft alpha blends"),
                _ => self.canvas.put_pixel(left + x, top + y, *pixel),
            }
        }
        self.rects.push([left, top, patch.width(), patch.height()]);
        self.film.push((self.canvas.to_vec(), delay));
    }
}

pub fn png(file: &[u8]) -> Played {
    let mut options = png::DecodeOptions::default();
    options.set_ignore_adler32(false);
    options.set_skip_ancillary_crc_failures(false);
    let mut decoder = png::Decoder::new_with_options(Cursor::new(file), options);
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().unwrap();
    let (info, animation) = (reader.info(), reader.info().animation_control);
    let mut played = Played::new(info.width, info.height, animation.map(|animation| animation.num_plays));
    for _ in 0..animation.map_or(1, |animation| animation.num_frames) {
        let mut bytes = vec![0; played.canvas.len()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        let control = reader.info().frame_control.unwrap_or_default();
        assert_eq!(control.dispose_op, png::DisposeOp::None);
        played.show(
            RgbaImage::from_raw(frame.width, frame.height, bytes).unwrap(),
            [control.x_offset, control.y_offset],
            control.blend_op == png::BlendOp::Over,
            Time::new(control.delay_num.into(), control.delay_den.into()),
        );
    }
    reader.finish().unwrap();
    played
}

pub fn webp(file: &[u8]) -> Played {
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte));
    let still = |file: &[u8]| image::load_from_memory(file).unwrap().into_rgba8();
    assert_eq!(number(&file[4..8]) as usize, file.len() - 8);
    let mut played = Played::new(number(&file[24..27]) + 1, number(&file[27..30]) + 1, None);
    let mut rest = &file[12..];
    while !rest.is_empty() {
        let length = number(&rest[4..8]) as usize;
        let data = &rest[8..][..length];
        match &rest[..4] {
            b"VP8L" => played.show(still(file), [0, 0], false, Time::ZERO),
            b"ANIM" => played.plays = Some(number(&data[4..])),
            b"ANMF" => {
                let [left, top, width, height, millis] = std::array::from_fn(|field| number(&data[3 * field..][..3]));
                let patch = still(&[b"RIFF", &(length as u32 - 12).to_le_bytes(), b"WEBP", &data[16..]].concat());
                assert_eq!((patch.dimensions(), data[15] & !2), ((width + 1, height + 1), 0));
                played.show(patch, [2 * left, 2 * top], data[15] == 0, Time::from_millis(millis.into()));
            }
            _ => {}
        }
        rest = &rest[8 + length.next_multiple_of(2)..];
    }
    played
}
