//! Writes small Aseprite files.

use std::io::Write;

use crate::drawing;

pub const VISIBLE: u16 = 1;
pub const BACKGROUND: u16 = 8;
pub const REFERENCE: u16 = 64;

pub const FLIP_X: u32 = 1 << 31;
pub const FLIP_Y: u32 = 1 << 30;
pub const FLIP_DIAGONAL: u32 = 1 << 29;

pub struct File {
    pub size: [u16; 2],
    pub depth: u16,
    pub flags: u16,
    pub transparent: u8,
    pub pixel_ratio: [u8; 2],
    /// Each frame's milliseconds and chunks.
    pub frames: Vec<(u16, Vec<Chunk>)>,
}

pub type Chunk = Vec<u8>;

impl File {
    /// An RGBA file of one frame.
    pub fn new(size: [u16; 2], chunks: impl Into<Vec<Chunk>>) -> Self {
        Self { size, depth: 32, flags: 1, transparent: 0, pixel_ratio: [0; 2], frames: vec![(100, chunks.into())] }
    }

    pub fn then(mut self, millis: u16, chunks: impl Into<Vec<Chunk>>) -> Self {
        self.frames.push((millis, chunks.into()));
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let [width, height] = self.size;
        let mut file =
            words(&[0xA5E0, self.frames.len() as u16, width, height, self.depth, self.flags, 0, 70, 0, 0, 0, 0]);
        file.extend([self.transparent, 0, 0, 0, 0, 0, self.pixel_ratio[0], self.pixel_ratio[1]]);
        file.resize(124, 0);
        for (millis, chunks) in &self.frames {
            let count = chunks.len() as u16;
            file.extend(sized(&[&words(&[0xF1FA, count, *millis, 0, count, 0]), &chunks.concat()]));
        }
        sized(&[&file])
    }
}

#[derive(Clone, Copy)]
pub struct Layer {
    pub flags: u16,
    pub kind: u16,
    pub level: u16,
    pub blend: u16,
    pub opacity: u8,
}

pub const IMAGE: Layer = Layer { flags: VISIBLE, kind: 0, level: 0, blend: 0, opacity: 255 };
pub const CHILD: Layer = Layer { level: 1, ..IMAGE };
pub const GROUP: Layer = Layer { kind: 1, ..IMAGE };
pub const TILEMAP: Layer = Layer { kind: 2, ..IMAGE };

impl Layer {
    pub fn named(self, name: &str) -> Chunk {
        let fields = words(&[0x2004, self.flags, self.kind, self.level, 0, 0, self.blend, self.opacity.into(), 0]);
        sized(&[&fields, &string(name), if self.kind == 2 { &[0; 4] } else { &[] }])
    }
}

#[derive(Clone, Copy)]
pub struct Cel {
    pub layer: u16,
    pub corner: [i16; 2],
    pub opacity: u8,
    pub z_index: i16,
}

pub fn on(layer: u16) -> Cel {
    Cel { layer, corner: [0; 2], opacity: 255, z_index: 0 }
}

impl Cel {
    pub fn at(self, x: i16, y: i16) -> Self {
        Self { corner: [x, y], ..self }
    }

    pub fn draw(self, text: &str) -> Chunk {
        let (width, height, pixels) = drawing(text);
        self.packed([width, height], &pixels.concat())
    }

    pub fn packed(self, size: [u16; 2], data: &[u8]) -> Chunk {
        self.chunk(2, &[words(&size), zlib(data)].concat())
    }

    pub fn raw(self, size: [u16; 2], data: &[u8]) -> Chunk {
        self.chunk(0, &[&words(&size), data].concat())
    }

    pub fn link(self, frame: u16) -> Chunk {
        self.chunk(1, &words(&[frame]))
    }

    pub fn tiles(self, entries: &[u32]) -> Chunk {
        let masks = longs(&[FLIP_DIAGONAL - 1, FLIP_X, FLIP_Y, FLIP_DIAGONAL]);
        self.chunk(3, &[words(&[entries.len() as u16, 1, 32]), masks, vec![0; 10], zlib(&longs(entries))].concat())
    }

    pub fn chunk(self, kind: u16, body: &[u8]) -> Chunk {
        let place = words(&[0x2005, self.layer, self.corner[0] as u16, self.corner[1] as u16]);
        sized(&[&place, &[self.opacity], &words(&[kind, self.z_index as u16]), &[0; 5], body])
    }
}

pub fn palette(text: &str) -> Chunk {
    let colors = drawing(text).2;
    let entries: Vec<u8> = colors.iter().flat_map(|&[r, g, b, a]| [0, 0, r, g, b, a]).collect();
    sized(&[&words(&[0x2019]), &longs(&[colors.len() as u32, 0, colors.len() as u32 - 1, 0, 0]), &entries])
}

/// Each is a name, the first and last frames, and a direction. All loop.
pub fn tags(tags: &[(&str, u16, u16, u8)]) -> Chunk {
    let looping = tags.iter().map(|&(name, first, last, direction)| (name, first, last, direction, 0));
    repeating_tags(&Vec::from_iter(looping))
}

/// The same, each with a repeat count.
pub fn repeating_tags(tags: &[(&str, u16, u16, u8, u16)]) -> Chunk {
    let entry = |&(name, first, last, direction, repeat): &(&str, u16, u16, u8, u16)| {
        [words(&[first, last]), vec![direction], words(&[repeat, 0, 0, 0, 0, 0]), string(name)].concat()
    };
    sized(&[&words(&[0x2018, tags.len() as u16, 0, 0, 0, 0]), &tags.iter().flat_map(entry).collect::<Vec<u8>>()])
}

/// Each key is a frame, x, y, width, height, and the pivot's x and y.
pub fn slice(keys: &[[u32; 7]]) -> Chunk {
    sized(&[&words(&[0x2022]), &longs(&[keys.len() as u32, 2, 0]), &string("feet"), &longs(keys.as_flattened())])
}

/// Tiles of 2x2, drawn one under another.
pub fn tileset(text: &str) -> Chunk {
    let (_, height, pixels) = drawing(text);
    let data = zlib(&pixels.concat());
    let fields = [words(&[0x2023]), longs(&[0, 6, u32::from(height) / 2]), words(&[2, 2, 1]), vec![0; 14]].concat();
    sized(&[&fields, &string("tiles"), &longs(&[data.len() as u32]), &data])
}

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn longs(longs: &[u32]) -> Vec<u8> {
    longs.iter().flat_map(|long| long.to_le_bytes()).collect()
}

fn string(text: &str) -> Vec<u8> {
    [&words(&[text.len() as u16]), text.as_bytes()].concat()
}

/// The parts, after a length that counts itself.
fn sized(parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [longs(&[body.len() as u32 + 4]), body].concat()
}

fn zlib(data: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}
