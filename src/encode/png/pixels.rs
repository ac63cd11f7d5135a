//! A patch as PNG's image data.

use std::io::Write;

use crate::encode::patch::Patch;

/// How a pixel is stored, by PNG's number for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Rgb = 2,
    Indexed = 3,
    Rgba = 6,
}

pub(super) fn compress(patch: &Patch, layout: Layout, zoom: u32) -> Vec<u8> {
    let (drawn, stored) = match layout {
        Layout::Indexed => (1, 1),
        Layout::Rgb => (4, 3),
        Layout::Rgba => (4, 4),
    };
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::new(6));
    let (mut buffer, mut line) = (Vec::new(), Vec::with_capacity(patch.width()));
    for y in 0..patch.height() {
        line.clear();
        line.push(0);
        for pixel in patch.row(y, &mut buffer).chunks(drawn) {
            (0..zoom).for_each(|_| line.extend(&pixel[..stored]));
        }
        (0..zoom).for_each(|_| encoder.write_all(&line).expect("a Vec takes any bytes"));
    }
    encoder.finish().expect("a Vec takes any bytes")
}
