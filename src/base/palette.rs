//! Up to 256 colours, numbered.

use super::Rgba;

/// The hash table has 2 to this power slots. It is never over a quarter full, so searches are short.
const TABLE_BITS: u32 = 10;
const SLOTS: usize = 1 << TABLE_BITS;
/// Sprite art is mostly runs, so pixels are indexed in groups of this many, with one search if all are alike.
const GROUP: usize = 16;

/// A list of distinct colours, in which a colour's index can be found quickly.
#[derive(Clone)]
pub(crate) struct Palette {
    /// Always 256 long, so that looking up a `u8` needs no check.
    colors: [Rgba; 256],
    /// How many of `colors` are in use.
    len: usize,
    /// A hash table with linear probing. Each slot holds an index plus one, or 0 if it is free.
    slots: [u16; SLOTS],
}

impl Default for Palette {
    fn default() -> Self {
        Self { colors: [Rgba::CLEAR; 256], len: 0, slots: [0; SLOTS] }
    }
}

impl Palette {
    /// A palette whose index 0 is transparent.
    pub fn with_clear() -> Self {
        let mut palette = Self::default();
        palette.add(Rgba::CLEAR);
        palette
    }

    /// The colours, in the order of their indices.
    pub fn colors(&self) -> &[Rgba] {
        &self.colors[..self.len]
    }

    /// The colour of an index; transparent, for one that is not in use.
    #[inline(always)]
    pub fn color(&self, index: u8) -> Rgba {
        self.colors[usize::from(index)]
    }

    /// The index of a colour, or else the free slot where it would go.
    #[inline(always)]
    fn search(&self, color: Rgba) -> Result<u8, usize> {
        let mut slot = color.hash_slot(TABLE_BITS);
        loop {
            match self.slots[slot].checked_sub(1) {
                None => return Err(slot),
                Some(index) if self.color(index as u8) == color => return Ok(index as u8),
                Some(_) => slot = (slot + 1) % SLOTS,
            }
        }
    }

    /// The index of a colour, if it has one.
    #[inline(always)]
    pub fn find(&self, color: Rgba) -> Option<u8> {
        self.search(color).ok()
    }

    /// The index of a colour, which is added if it is new; `None` if there is no room.
    #[inline(always)]
    pub fn add(&mut self, color: Rgba) -> Option<u8> {
        match self.search(color) {
            Ok(index) => Some(index),
            Err(free_slot) => self.insert(color, free_slot),
        }
    }

    #[cold]
    fn insert(&mut self, color: Rgba, slot: usize) -> Option<u8> {
        let index = u8::try_from(self.len).ok()?;
        self.colors[usize::from(index)] = color;
        self.slots[slot] = u16::from(index) + 1;
        self.len += 1;
        Some(index)
    }

    /// Writes the index of each pixel, adding colours as it meets them; `None` if they do not fit.
    pub fn index(&mut self, pixels: &[Rgba], indices: &mut [u8]) -> Option<()> {
        for (pixels, indices) in pixels.chunks(GROUP).zip(indices.chunks_mut(GROUP)) {
            let mut is_run = true;
            for pixel in pixels {
                is_run &= *pixel == pixels[0];
            }
            if is_run {
                indices.fill(self.add(pixels[0])?);
            } else {
                for (pixel, index) in pixels.iter().zip(indices) {
                    *index = self.add(*pixel)?;
                }
            }
        }
        Some(())
    }
}
