//! Colours.

use std::{fmt, str::FromStr};

use bytemuck::{Pod, Zeroable};

use super::color_names::COLOR_NAMES;

/// An sRGB colour with straight (not premultiplied) alpha.
#[derive(Clone, Copy, Debug, Default, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Rgba {
    /// Red.
    pub r: u8,
    /// Green.
    pub g: u8,
    /// Blue.
    pub b: u8,
    /// Alpha: 0 is transparent and 255 opaque.
    pub a: u8,
}

impl Rgba {
    /// The one value that a fully transparent pixel has.
    pub const CLEAR: Self = Self::new(0, 0, 0, 0);
    /// Opaque white.
    pub const WHITE: Self = Self::new(255, 255, 255, 255);

    /// A colour from its channels.
    pub const fn new(r: u8, g: u8, b: u8, a: u8) -> Self {
        Self { r, g, b, a }
    }

    /// The channels, in the order red, green, blue, alpha.
    #[inline(always)]
    pub const fn channels(self) -> [u8; 4] {
        [self.r, self.g, self.b, self.a]
    }

    /// The channels as one number, red lowest.
    #[inline(always)]
    pub(crate) const fn bits(self) -> u32 {
        u32::from_le_bytes(self.channels())
    }

    /// The reverse of [`bits`](Self::bits).
    #[inline(always)]
    pub(crate) fn from_bits(bits: u32) -> Self {
        bits.to_le_bytes().into()
    }

    /// Its alpha. Unlike the field, this reads the pixel as one word, which lets a loop over pixels vectorise.
    #[inline(always)]
    pub(crate) const fn alpha(self) -> u32 {
        self.bits() >> 24
    }

    /// Its slot in a hash table of 2^`table_bits`.
    #[inline(always)]
    pub(crate) const fn hash_slot(self, table_bits: u32) -> usize {
        /// A prime near 2^32 over the golden ratio, which spreads similar colours apart (Fibonacci hashing).
        const MULTIPLIER: u32 = 0x9e37_79b1;
        (self.bits().wrapping_mul(MULTIPLIER) >> (u32::BITS - table_bits)) as usize
    }

    /// Drops colour hidden under alpha 0, so that pixels which look equal are equal.
    #[inline(always)]
    pub(crate) fn normalized(self) -> Self {
        Self::from_bits(if self.alpha() == 0 { 0 } else { self.bits() })
    }

    /// Multiplies channel by channel.
    pub(crate) fn times(self, other: Self) -> Self {
        Self::new(
            multiply(self.r, other.r),
            multiply(self.g, other.g),
            multiply(self.b, other.b),
            multiply(self.a, other.a),
        )
    }
}

/// `a × b / 255`, rounded.
#[inline(always)]
pub(crate) fn multiply(a: u8, b: u8) -> u8 {
    ((u32::from(a) * u32::from(b) + 127) / 255) as u8
}

/// Whether any pixel is neither transparent nor opaque. It looks at them all, so that it vectorises.
#[inline]
pub(crate) fn any_soft(pixels: &[Rgba]) -> bool {
    let mut any = false;
    for pixel in pixels {
        any |= !matches!(pixel.alpha(), 0 | 255);
    }
    any
}

// One comparison, not four, so that loops over pixels vectorise.
impl PartialEq for Rgba {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl std::hash::Hash for Rgba {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u32(self.bits());
    }
}

impl From<[u8; 4]> for Rgba {
    #[inline(always)]
    fn from([r, g, b, a]: [u8; 4]) -> Self {
        Self { r, g, b, a }
    }
}

/// Parses a CSS colour.
impl FromStr for Rgba {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim().to_ascii_lowercase();
        if let Ok(position) = COLOR_NAMES.binary_search_by_key(&name.as_str(), |&(name, _)| name) {
            let [_, r, g, b] = COLOR_NAMES[position].1.to_be_bytes();
            return Ok(Self::new(r, g, b, 255));
        }
        if let Ok(color) = csscolorparser::parse(text) {
            return Ok(color.to_rgba8().into());
        }
        let names = COLOR_NAMES.iter().map(|&(name, _)| name);
        let advice = match super::words::nearest(text, names.chain(["transparent"])) {
            Some(name) => format!("did you mean \"{name}\"?"),
            None => "write it like \"#f80\", \"#ff880080\" or \"black\"".into(),
        };
        Err(format!("\"{text}\" is not a CSS colour; {advice}"))
    }
}

/// Writes `#rrggbb`, or `#rrggbbaa` unless opaque.
impl fmt::Display for Rgba {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.r, self.g, self.b)?;
        if self.a == 255 { Ok(()) } else { write!(f, "{:02x}", self.a) }
    }
}
