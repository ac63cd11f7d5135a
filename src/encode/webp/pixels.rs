//! Compresses a patch as a lossless WebP (VP8L) image: chooses its transforms, and finds its literals and copies.

use bytemuck::cast_slice;
use fearless_simd::Level;

use super::symbols::{CACHE_BITS, PixelLiteral, WINDOW, distance_code, put_main_image, put_transform_image};
use crate::{
    base::{Palette, Raster, Rgba, Size},
    encode::{
        lz::{Bits, MatchRules, MatchSink, Matcher, TokenBuffer},
        patch::FramePatch,
    },
};

/// How many earlier positions the search tries: fewer among residuals, which seldom recur.
const WAYS: usize = 4;
const RESIDUAL_WAYS: usize = 2;
/// Residuals that recur are small, and cheap as literals. Copying fewer than this made smoke 12% larger and 80% slower.
const SHORTEST_RESIDUAL_COPY: usize = 4;

// Rough costs of literals, in bits, against which the search weighs a copy.
const INDEX_BITS: i32 = 5;
const RESIDUAL_BITS: i32 = 9;
const COLOR_BITS: i32 = 14;
/// What a zoomed literal costs besides, for its repeats.
const REPEAT_BITS: i32 = 4;

/// With fewer colours, several pixels would have to share a byte, and copies could not begin at any pixel.
const SHORTEST_PALETTE: usize = 17;
/// The specification's hash for the colour cache.
const CACHE_MULTIPLIER: u32 = 0x1e35_a7bd;

/// The transforms that we use, by the specification's numbers for them. A decoder undoes each.
enum WebpTransform {
    /// Pixels are stored as **residuals**: their differences from a prediction.
    Predictor = 0,
    /// Green is taken from red and from blue, since the three tend to move together.
    SubtractGreen = 2,
    /// Pixels are stored as indices into a palette.
    ColorIndexing = 3,
}

impl WebpTransform {
    fn put(self, bits: &mut Bits) {
        const TRANSFORM_FOLLOWS: u32 = 1;
        bits.put(TRANSFORM_FOLLOWS, 1);
        bits.put(self as u32, 2);
    }
}

/// The data of a `VP8L` chunk.
pub(super) fn compress(patch: &FramePatch, zoom: u32, has_alpha: bool, level: Level) -> Vec<u8> {
    const SIGNATURE: u32 = 0x2f;
    const VERSION: u32 = 0;
    const NO_MORE_TRANSFORMS: u32 = 0;
    let size = patch.rect.size().times(zoom);
    let mut bits = Bits::default();
    bits.put_all([(SIGNATURE, 8), (size.width - 1, 14), (size.height - 1, 14), (has_alpha.into(), 1), (VERSION, 3)]);

    let indexed = index_tokens(patch, zoom);
    let has_cache = indexed.is_none();
    let tokens = if let Some((mut tokens, palette)) = indexed {
        put_palette(&mut bits, &mut tokens, &palette, level);
        tokens
    } else if patch.is_smooth() {
        WebpTransform::SubtractGreen.put(&mut bits);
        put_predictor(&mut bits, size, level);
        residual_tokens(patch, zoom)
    } else {
        WebpTransform::SubtractGreen.put(&mut bits);
        RowTokenizer::<4>::tokenize::<WAYS>(patch, zoom, false, subtract_green)
    };
    bits.put(NO_MORE_TRANSFORMS, 1);
    put_main_image(&mut bits, &tokens, has_cache, level);
    bits.finish()
}

/// The patch as indices, and their palette; `None` if it has too many colours.
fn index_tokens(patch: &FramePatch, zoom: u32) -> Option<(TokenBuffer<PixelLiteral>, Palette)> {
    if let Raster::Indexed(_, palette) = patch.picture {
        let tokens = RowTokenizer::<1>::tokenize::<WAYS>(patch, zoom, false, |row, stored| stored.copy_from_slice(row));
        return Some((tokens, Palette::clone(palette)));
    }

    let mut palette = Palette::default();
    let mut indices = vec![0; patch.width()];
    let mut fits = true;
    patch.each_distinct_row(|_, row, _| {
        fits = fits && palette.index(cast_slice(row), &mut indices).is_some();
    });
    if !fits {
        return None;
    }
    let tokens = RowTokenizer::<1>::tokenize::<WAYS>(patch, zoom, false, |row, stored| {
        // This cannot fail, since every colour is in the palette by now.
        palette.index(cast_slice(row), stored);
    });
    Some((tokens, palette))
}

/// Writes the colours that `tokens` use, and renumbers the tokens to match.
fn put_palette(bits: &mut Bits, tokens: &mut TokenBuffer<PixelLiteral>, palette: &Palette, level: Level) {
    let mut is_used = [false; 256];
    for literal in &tokens.literals {
        is_used[literal.green()] = true;
    }
    let mut used: Vec<u8> = (0..=u8::MAX).filter(|&index| is_used[usize::from(index)]).collect();
    // Each colour is stored as its difference from the one before, which sorting keeps small.
    used.sort_by_key(|&index| palette.color(index).bits());

    let mut new_indices = [0; 256];
    let mut differences = TokenBuffer::default();
    let mut previous = Rgba::CLEAR;
    for (new_index, &index) in used.iter().enumerate() {
        new_indices[usize::from(index)] = new_index as u8;
        let color = palette.color(index);
        differences.literals.push(PixelLiteral::color(difference(color, previous)));
        previous = color;
    }
    differences.literals.resize(used.len().max(SHORTEST_PALETTE), PixelLiteral::color(Rgba::CLEAR));
    for literal in &mut tokens.literals {
        *literal = PixelLiteral::index(new_indices[literal.green()]);
    }

    WebpTransform::ColorIndexing.put(bits);
    bits.put(differences.literals.len() as u32 - 1, 8);
    put_transform_image(bits, &differences, level);
}

/// Writes a predictor transform in which every block is predicted by [`gradient`].
fn put_predictor(bits: &mut Bits, size: Size, level: Level) {
    /// A block's side is 2 to a power between these. The largest makes the fewest.
    const LEAST_BLOCK_BITS: u32 = 2;
    const BLOCK_BITS: u32 = 9;
    const GRADIENT_MODE: u8 = 12;
    let blocks = size.width.div_ceil(1 << BLOCK_BITS) * size.height.div_ceil(1 << BLOCK_BITS);
    let mut modes = TokenBuffer::default();
    modes.literals.resize(blocks as usize, PixelLiteral::index(GRADIENT_MODE));
    WebpTransform::Predictor.put(bits);
    bits.put(BLOCK_BITS - LEAST_BLOCK_BITS, 3);
    put_transform_image(bits, &modes, level);
}

/// The patch with green subtracted, and then as residuals.
fn residual_tokens(patch: &FramePatch, zoom: u32) -> TokenBuffer<PixelLiteral> {
    // The first pixel is predicted to be opaque black, and the rest of its row to be like the pixel to the left.
    // An opaque black row above gives both.
    let mut above = [0, 0, 0, u8::MAX].repeat(patch.width());
    let mut current = above.clone();
    RowTokenizer::<4>::tokenize::<RESIDUAL_WAYS>(patch, zoom, true, |row, residuals| {
        subtract_green(row, &mut current);
        // The first pixel of a row is predicted by the one above.
        for channel in 0..4 {
            residuals[channel] = current[channel].wrapping_sub(above[channel]);
        }
        let neighbours = current.iter().zip(&above[4..]).zip(&above);
        let predictions = neighbours.map(|((&left, &up), &corner)| gradient(left, up, corner));
        for ((residual, byte), prediction) in residuals[4..].iter_mut().zip(&current[4..]).zip(predictions) {
            *residual = byte.wrapping_sub(prediction);
        }
        std::mem::swap(&mut above, &mut current);
    })
}

/// Copies a row of RGBA, with each pixel's green taken from its red and blue.
#[inline(always)]
fn subtract_green(row: &[u8], target: &mut [u8]) {
    const GREEN_AND_ALPHA: u32 = 0xff00_ff00;
    for (target, pixel) in target.as_chunks_mut().0.iter_mut().zip(cast_slice::<u8, Rgba>(row)) {
        let pixel = pixel.bits();
        let green = pixel >> 8 & 0xff;
        // One subtraction does both channels, since the ones put above each absorb its borrow.
        let red_and_blue = (pixel | GREEN_AND_ALPHA).wrapping_sub(green << 16 | green) & !GREEN_AND_ALPHA;
        *target = (pixel & GREEN_AND_ALPHA | red_and_blue).to_le_bytes();
    }
}

/// `left + up - corner`, clamped to a byte.
#[inline(always)]
fn gradient(left: u8, up: u8, corner: u8) -> u8 {
    let rise = up.saturating_sub(corner);
    let fall = corner.saturating_sub(up);
    left.saturating_add(rise).saturating_sub(fall)
}

/// `a - b` in each channel, wrapping.
fn difference(a: Rgba, b: Rgba) -> Rgba {
    Rgba::new(a.r.wrapping_sub(b.r), a.g.wrapping_sub(b.g), a.b.wrapping_sub(b.b), a.a.wrapping_sub(b.a))
}

/// Makes the tokens of a zoomed image from its unzoomed rows, whose pixels have `N` bytes: 1 for indices, or else 4.
struct RowTokenizer<const N: usize> {
    tokens: TokenBuffer<PixelLiteral>,
    /// The pixels in a row, after the zoom.
    width: usize,
    zoom: usize,
    /// Whether pixels are residuals. The zoom then follows each with zeros, where it would otherwise repeat it.
    is_predicted: bool,
    /// The colour cache, as a decoder will have it at this point.
    cache: [Rgba; 1 << CACHE_BITS],
}

impl<const N: usize> RowTokenizer<N> {
    /// `transform` turns a row of the patch into the pixels that are stored. The search tries `W` earlier positions.
    fn tokenize<const W: usize>(
        patch: &FramePatch,
        zoom: u32,
        is_predicted: bool,
        mut transform: impl FnMut(&[u8], &mut [u8]),
    ) -> TokenBuffer<PixelLiteral> {
        let zoom = zoom as usize;
        let width = patch.width() * zoom;
        let pixel_bits = match N {
            1 => INDEX_BITS,
            _ if is_predicted => RESIDUAL_BITS,
            _ => COLOR_BITS,
        };
        let rules = MatchRules {
            stride: zoom,
            columns_per_pixel: 1,
            window: WINDOW,
            shortest: if is_predicted { SHORTEST_RESIDUAL_COPY } else { 1 },
            literal_bits: if zoom > 1 { pixel_bits + REPEAT_BITS } else { pixel_bits },
            above_is_cheap: true,
        };
        let mut matcher = Matcher::<N, W>::new(patch.width(), patch.height(), rules);
        let mut tokenizer = Self { tokens: TokenBuffer::default(), width, zoom, is_predicted, cache: [Rgba::CLEAR; _] };

        let mut stored = vec![0; patch.width() * N];
        let mut stream_offset = 0;
        patch.each_distinct_row(|_, row, times| {
            transform(row, &mut stored);
            matcher.add_row(&stored, stream_offset, &mut tokenizer);
            let repeated_pixels = (times * zoom - 1) * width;
            if is_predicted {
                tokenizer.push_zeros(repeated_pixels);
            } else if repeated_pixels > 0 {
                tokenizer.push_copy(repeated_pixels, width);
                matcher.repeat_row(stream_offset + repeated_pixels);
            }
            stream_offset += width + repeated_pixels;
        });
        tokenizer.tokens
    }

    #[inline(always)]
    fn push_copy(&mut self, length: usize, distance: usize) {
        self.tokens.push_copy(length, distance_code(distance, self.width));
    }

    fn push_zeros(&mut self, count: usize) {
        if count > 0 {
            let zero = self.cache_pixel(&[0; N]);
            self.tokens.literals.push(zero);
        }
        if count > 1 {
            self.push_copy(count - 1, 1);
        }
    }

    /// Puts a pixel in the cache, if it is a colour, and gives the shortest way to store it.
    #[inline(always)]
    fn cache_pixel(&mut self, pixel: &[u8; N]) -> PixelLiteral {
        let &[r, g, b, a] = &pixel[..] else {
            return PixelLiteral::index(pixel[0]);
        };
        let color = Rgba::new(r, g, b, a);
        let argb = u32::from_le_bytes([b, g, r, a]);
        let slot = (argb.wrapping_mul(CACHE_MULTIPLIER) >> (u32::BITS - CACHE_BITS)) as usize;
        let was_cached = self.cache[slot] == color;
        self.cache[slot] = color;
        std::hint::select_unpredictable(was_cached, PixelLiteral::cached(slot), PixelLiteral::color(color))
    }
}

impl<const N: usize> MatchSink for RowTokenizer<N> {
    #[inline(always)]
    fn literals(&mut self, bytes: &[u8]) {
        let pixels = bytes.as_chunks().0;
        if self.zoom == 1 {
            // The list is taken out so that it can be extended in one step, with one check for room.
            let mut literals = std::mem::take(&mut self.tokens.literals);
            literals.extend(pixels.iter().map(|pixel| self.cache_pixel(pixel)));
            self.tokens.literals = literals;
            return;
        }
        for pixel in pixels {
            let literal = self.cache_pixel(pixel);
            self.tokens.literals.push(literal);
            if self.is_predicted {
                self.push_zeros(self.zoom - 1);
            } else {
                self.push_copy(self.zoom - 1, 1);
            }
        }
    }

    #[inline(always)]
    fn copy(&mut self, bytes: &[u8], distance: usize) {
        // A run of one colour can be copied from the zoomed pixel just before, which has a shorter code.
        let is_run = distance == self.zoom && !self.is_predicted;
        let distance = if is_run { 1 } else { distance };
        self.push_copy(bytes.len() / N * self.zoom, distance);
        // A decoder caches copied colours too, but a run adds no new one.
        if N > 1 && distance != 1 {
            for pixel in bytes.as_chunks().0 {
                self.cache_pixel(pixel);
            }
        }
    }
}
