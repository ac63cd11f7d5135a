//! Compares two pictures.

use crate::base::{Raster, Rect, Rgba};

/// How far two frames may differ and still match. The default allows nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tolerance {
    /// A pixel is off if red, green, blue or alpha differs by more than this.
    pub channel: u8,
    /// How many pixels of each frame may be off.
    pub pixels: u64,
}

#[derive(Clone, Default)]
pub(super) struct Rules {
    pub tolerance: Tolerance,
    /// Pixels in these are never off.
    pub ignore: Vec<Rect>,
}

/// The pixels that are off.
#[derive(Clone, Copy, Default)]
pub(super) struct Off {
    pub count: u64,
    pub region: Rect,
    /// The largest difference on any channel.
    pub furthest: u8,
}

impl Rules {
    /// Compares a rectangle that lies within both pictures.
    pub fn compare(&self, pictures: [&Raster; 2], within: Rect) -> Off {
        self.compare_each(pictures, within, |_, _| {})
    }

    pub fn allows(&self, off: Off) -> bool {
        off.count <= self.tolerance.pixels
    }

    /// Compares, and gives `found` the place of each pixel that is off.
    pub fn compare_each(&self, [old, new]: [&Raster; 2], within: Rect, mut found: impl FnMut(usize, usize)) -> Off {
        let indices = match (old, new) {
            (Raster::Indexed(old, ours), Raster::Indexed(new, theirs)) if ours.colors() == theirs.colors() => {
                Some((old, new))
            }
            _ => None,
        };
        let (mut off, mut old_buffer, mut new_buffer) = (Off::default(), Vec::new(), Vec::new());
        for y in within.rows() {
            if indices.is_some_and(|(old, new)| old.row(y)[within.columns()] == new.row(y)[within.columns()]) {
                continue;
            }
            let old = old.colors(y, within.columns(), &mut old_buffer);
            let new = new.colors(y, within.columns(), &mut new_buffer);
            if bytemuck::cast_slice::<Rgba, u8>(old) == bytemuck::cast_slice::<Rgba, u8>(new) {
                continue;
            }
            for (x, (old, new)) in within.columns().zip(old.iter().zip(new)).filter(|(_, (old, new))| old != new) {
                let distance =
                    old.channels().into_iter().zip(new.channels()).map(|(a, b)| a.abs_diff(b)).fold(0, u8::max);
                let pixel = Rect::new(x as i32, y as i32, 1, 1);
                if distance > self.tolerance.channel && !self.ignore.iter().any(|ignored| ignored.contains(pixel)) {
                    off = Off {
                        count: off.count + 1,
                        region: off.region.union(pixel),
                        furthest: off.furthest.max(distance),
                    };
                    found(x, y);
                }
            }
        }
        off
    }

    /// The same for pictures that are the same outside what is ignored, and almost never otherwise.
    pub fn fingerprint(&self, picture: &Raster) -> u32 {
        let (whole, mut checksum) = (picture.size().rect(), crc32fast::Hasher::new());
        let (mut buffer, mut row) = (Vec::new(), Vec::new());
        for y in whole.rows() {
            picture.colors(y, whole.columns(), &mut buffer).clone_into(&mut row);
            for ignored in &self.ignore {
                row[ignored.intersection(Rect { top: y as i32, bottom: y as i32 + 1, ..whole }).columns()]
                    .fill(Rgba::CLEAR);
            }
            checksum.update(bytemuck::cast_slice(&row));
        }
        checksum.finalize()
    }
}
