//! Up to 256 colours, numbered.

use super::Rgba;

/// A list of distinct colours that can also be searched.
#[derive(Clone)]
pub(crate) struct Palette {
    /// Always 256 long, so that looking up a `u8` needs no check.
    colors: [Rgba; 256],
    len: usize,
    /// An open hash table of indices, each plus one.
    slots: [u16; 1024],
}

impl Default for Palette {
    fn default() -> Self {
        Self { colors: [Rgba::CLEAR; 256], len: 0, slots: [0; 1024] }
    }
}

impl Palette {
    /// A palette whose index 0 is transparent.
    pub fn with_clear() -> Self {
        let mut palette = Self::default();
        palette.add(Rgba::CLEAR);
        palette
    }

    pub fn colors(&self) -> &[Rgba] {
        &self.colors[..self.len]
    }

    #[inline(always)]
    pub fn color(&self, index: u8) -> Rgba {
        self.colors[usize::from(index)]
    }

    /// The index of a colour, or else the free slot where it would go.
    #[inline(always)]
    fn search(&self, color: Rgba) -> Result<u8, usize> {
        let mut slot = (color.bits().wrapping_mul(0x9e37_79b1) >> 22) as usize;
        loop {
            match self.slots[slot].checked_sub(1) {
                None => return Err(slot),
                Some(index) if self.color(index as u8) == color => return Ok(index as u8),
                Some(_) => slot = (slot + 1) % self.slots.len(),
            }
        }
    }

    #[inline(always)]
    pub fn find(&self, color: Rgba) -> Option<u8> {
        self.search(color).ok()
    }

    /// The index of a colour, which is added if it is new; `None` if there is no room.
    #[inline(always)]
    pub fn add(&mut self, color: Rgba) -> Option<u8> {
        self.search(color).map_or_else(|slot| self.insert(color, slot), Some)
    }

    #[cold]
    fn insert(&mut self, color: Rgba, slot: usize) -> Option<u8> {
        *self.colors.get_mut(self.len)? = color;
        self.len += 1;
        self.slots[slot] = self.len as u16;
        Some((self.len - 1) as u8)
    }

    /// Writes the index of each pixel, adding colours as it meets them; `None` if they do not fit.
    pub fn index(&mut self, pixels: &[Rgba], indices: &mut [u8]) -> Option<()> {
        for (pixels, indices) in pixels.chunks(16).zip(indices.chunks_mut(16)) {
            // Sprite art is mostly runs.
            if pixels.iter().fold(true, |same, pixel| same & (*pixel == pixels[0])) {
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
