//! Writes literals and copies as one of lossless WebP's entropy-coded images (RFC 9649, section 3.6).

use fearless_simd::Level;

use crate::{
    base::Rgba,
    encode::lz::{BitField, Bits, Burst, HuffmanCode, LENGTH_SYMBOLS, PackedLengths, RangeSymbol, TokenBuffer},
};

/// The first distance codes stand for nearby pixels in two dimensions. The rest are plain distances, plus this.
const NEARBY_CODES: usize = 120;
/// WebP's limits on a copy, in pixels.
pub(super) const WINDOW: usize = (1 << 20) - NEARBY_CODES;
const LONGEST_COPY: u32 = 4096;
/// The colour cache, in which a decoder keeps recent colours by their hash, has 2 to this power slots.
pub(super) const CACHE_BITS: u32 = 10;

/// Green's alphabet has its 256 values, then 24 symbols for the lengths of copies, and then the slots of the cache.
const FIRST_LENGTH_SYMBOL: usize = 256;
const FIRST_CACHE_SYMBOL: usize = FIRST_LENGTH_SYMBOL + 24;
const GREEN_SYMBOLS: usize = FIRST_CACHE_SYMBOL + (1 << CACHE_BITS);
const DISTANCE_SYMBOLS: usize = 40;
/// The order in which the code for codeword lengths is stored.
const LENGTH_ORDER: [u8; LENGTH_SYMBOLS] = [17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// A pixel that is not copied: a colour, a palette index or a slot of the colour cache.
///
/// The high half is its symbol in green's alphabet. The low half is the colour, or zeros for the other two. One number
/// lets the choice between them be made without a branch.
#[derive(Clone, Copy, Default)]
pub(super) struct PixelLiteral(u64);

impl PixelLiteral {
    #[inline(always)]
    pub fn color(color: Rgba) -> Self {
        Self(u64::from(color.g) << 32 | u64::from(color.bits()))
    }

    /// WebP stores an index as a pixel's green.
    #[inline(always)]
    pub fn index(index: u8) -> Self {
        Self(u64::from(index) << 32)
    }

    #[inline(always)]
    pub fn cached(slot: usize) -> Self {
        Self(((FIRST_CACHE_SYMBOL + slot) as u64) << 32)
    }

    /// Its symbol in green's alphabet, which for an index is that index.
    #[inline(always)]
    pub fn green(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline(always)]
    fn other_channels(self) -> Rgba {
        Rgba::from_bits(self.0 as u32)
    }

    #[inline(always)]
    fn is_cached(self) -> bool {
        self.green() >= FIRST_CACHE_SYMBOL
    }
}

/// The code that stands for a distance in an image of this width.
#[inline(always)]
pub(super) fn distance_code(distance: usize, width: usize) -> usize {
    // The first six nearby codes: above, left, above left, above right, two above and two left.
    let nearest = [width, 1, width + 1, width - 1, 2 * width, 2];
    match nearest.iter().position(|&near| near == distance) {
        Some(index) => index + 1,
        None => distance + NEARBY_CODES,
    }
}

/// Writes a small image that holds a transform's data.
pub(super) fn put_transform_image(bits: &mut Bits, tokens: &TokenBuffer<PixelLiteral>, level: Level) {
    const NO_CACHE: u32 = 0;
    bits.put(NO_CACHE, 1);
    put_codes_and_tokens(bits, tokens, FIRST_CACHE_SYMBOL, level);
}

/// Writes the picture itself. The distances in `tokens` are [`distance_code`]s.
pub(super) fn put_main_image(bits: &mut Bits, tokens: &TokenBuffer<PixelLiteral>, has_cache: bool, level: Level) {
    const ONE_SET_OF_CODES: u32 = 0;
    bits.put(has_cache.into(), 1);
    if has_cache {
        bits.put(CACHE_BITS, 4);
    }
    bits.put(ONE_SET_OF_CODES, 1);
    let green_symbols = if has_cache { GREEN_SYMBOLS } else { FIRST_CACHE_SYMBOL };
    put_codes_and_tokens(bits, tokens, green_symbols, level);
}

fn put_codes_and_tokens(bits: &mut Bits, tokens: &TokenBuffer<PixelLiteral>, green_symbols: usize, level: Level) {
    let mut greens = [0; GREEN_SYMBOLS];
    let mut reds = [0; 256];
    let mut blues = [0; 256];
    let mut alphas = [0; 256];
    for literal in &tokens.literals {
        let color = literal.other_channels();
        greens[literal.green()] += 1;
        reds[usize::from(color.r)] += 1;
        blues[usize::from(color.b)] += 1;
        alphas[usize::from(color.a)] += 1;
    }
    // A cached colour writes no other channels. Counting its zeros and taking them off here saves a branch above.
    let cached: u32 = greens[FIRST_CACHE_SYMBOL..].iter().sum();
    reds[0] -= cached;
    blues[0] -= cached;
    alphas[0] -= cached;

    let mut distances = [0; DISTANCE_SYMBOLS];
    let mut copies = 0;
    for copy in &tokens.copies {
        for length in split_copy(copy.length) {
            greens[FIRST_LENGTH_SYMBOL + length.symbol] += 1;
            distances[range_symbol(copy.distance).symbol] += 1;
            copies += 1;
        }
    }

    let codes = PixelCodes {
        green: put_code(bits, &greens, green_symbols),
        red: put_code(bits, &reds, reds.len()),
        blue: put_code(bits, &blues, blues.len()),
        alpha: put_code(bits, &alphas, alphas.len()),
        distance: put_code(bits, &distances, distances.len()),
    };
    // A literal or a copy takes at most 56 bits.
    let most_bytes = 7 * (tokens.literals.len() + copies);
    bits.burst(
        level,
        most_bytes,
        #[inline(always)]
        |bits| codes.put_tokens(bits, tokens),
    );
}

/// The five Huffman codes of an image, in the order that they are stored.
struct PixelCodes {
    green: HuffmanCode<GREEN_SYMBOLS>,
    red: HuffmanCode<256>,
    blue: HuffmanCode<256>,
    alpha: HuffmanCode<256>,
    distance: HuffmanCode<DISTANCE_SYMBOLS>,
}

impl PixelCodes {
    #[inline(always)]
    fn put_tokens(&self, bits: &mut Burst, tokens: &TokenBuffer<PixelLiteral>) {
        for (literals, length, distance) in tokens.sequences() {
            for &literal in literals {
                // A cached colour has only its first field. A branch on that would often be mispredicted.
                let mask = u32::from(literal.is_cached()).wrapping_sub(1);
                let unless_cached = |(value, count): BitField| (value & mask, count & mask);
                let color = literal.other_channels();
                bits.put_all([
                    self.green.codeword(literal.green()),
                    unless_cached(self.red.codeword(color.r)),
                    unless_cached(self.blue.codeword(color.b)),
                    unless_cached(self.alpha.codeword(color.a)),
                ]);
            }
            for length in split_copy(length) {
                let distance = range_symbol(distance);
                bits.put_all([
                    self.green.codeword(FIRST_LENGTH_SYMBOL + length.symbol),
                    length.extra,
                    self.distance.codeword(distance.symbol),
                    distance.extra,
                ]);
            }
        }
    }
}

/// Lengths and distance codes both count from 1, and have two symbols to each doubling.
#[inline(always)]
fn range_symbol(number: u32) -> RangeSymbol {
    RangeSymbol::new(number - 1, 1)
}

/// Splits a copy into lengths that WebP has.
#[inline(always)]
fn split_copy(length: u32) -> impl Iterator<Item = RangeSymbol> {
    (0..length.div_ceil(LONGEST_COPY)).map(move |piece| {
        let remaining = length - piece * LONGEST_COPY;
        range_symbol(remaining.min(LONGEST_COPY))
    })
}

/// Makes and writes the code for an alphabet, which is the first `symbols` of `counts`.
fn put_code<const N: usize>(bits: &mut Bits, counts: &[u32; N], symbols: usize) -> HuffmanCode<N> {
    const ALL_LENGTHS_FOLLOW: u32 = 0;
    let mut used = (0..symbols).filter(|&symbol| counts[symbol] > 0);
    let first = used.next().unwrap_or(0);
    // A "simple" code just names its symbol, which must fit in a byte.
    let is_simple = used.next().is_none() && first < 256;
    bits.put(is_simple.into(), 1);
    if is_simple {
        const ONE_SYMBOL: u32 = 0;
        let needs_byte = first > 1;
        bits.put(ONE_SYMBOL, 1);
        bits.put(needs_byte.into(), 1);
        bits.put(first as u32, if needs_byte { 8 } else { 1 });
        return HuffmanCode::EMPTY;
    }

    let code = HuffmanCode::new(counts);
    let packed = PackedLengths::new(&code.lengths()[..symbols]);
    packed.put_code(bits, LENGTH_ORDER);
    bits.put(ALL_LENGTHS_FOLLOW, 1);
    packed.put_lengths(bits);
    code
}
