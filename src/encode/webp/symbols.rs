//! Literals and copies as one of VP8L's entropy-coded images.

use crate::{
    base::Rgba,
    encode::lz::{Bits, Burst, Code, PackedLengths, Ranged, Script},
};

/// How many numbers are kept for the distances of nearby pixels.
const NEARBY: usize = 120;
pub(super) const WINDOW: usize = (1 << 20) - NEARBY;
const LONGEST_COPY: u32 = 4096;
pub(super) const CACHE_BITS: u32 = 10;

/// Green's alphabet goes on to the lengths of copies, and then to the slots of the colour cache.
const FIRST_LENGTH: usize = 256;
const FIRST_SLOT: usize = FIRST_LENGTH + 24;
const GREENS: usize = FIRST_SLOT + (1 << CACHE_BITS);
const LENGTH_ORDER: [u8; 19] = [17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// A pixel that is not copied: its green, or else the slot that has its whole colour, above its red, blue and alpha.
#[derive(Clone, Copy, Default)]
pub(super) struct Literal(u64);

impl Literal {
    #[inline(always)]
    pub fn color(color: Rgba) -> Self {
        Self(u64::from(color.g) << 32 | u64::from(color.bits()))
    }

    #[inline(always)]
    pub fn index(index: u8) -> Self {
        Self(u64::from(index) << 32)
    }

    #[inline(always)]
    pub fn cached(slot: usize) -> Self {
        Self(((FIRST_SLOT + slot) as u64) << 32)
    }

    /// Its symbol in green's alphabet, which for an index is that index.
    #[inline(always)]
    pub fn green(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline(always)]
    fn others(self) -> [u8; 3] {
        let Rgba { r, b, a, .. } = Rgba::from_bits(self.0 as u32);
        [r, b, a]
    }

    #[inline(always)]
    fn is_cached(self) -> bool {
        self.green() >= FIRST_SLOT
    }
}

/// The number that stands for a distance in an image of this width.
#[inline(always)]
pub(super) fn distance_number(distance: usize, width: usize) -> usize {
    // The first of the specification's list: above, left, above left, above right, two above, two left.
    let nearest = [width, 1, width + 1, width - 1, 2 * width, 2];
    nearest.iter().position(|&near| near == distance).map_or(distance + NEARBY, |index| index + 1)
}

/// Writes an image that only holds another's settings.
pub(super) fn put_side_image(bits: &mut Bits, script: &Script<Literal>) {
    const NO_CACHE: u32 = 0;
    bits.put(NO_CACHE, 1);
    put_coded(bits, script, FIRST_SLOT);
}

/// Writes the picture itself. The distances in `script` are [`distance_number`]s.
pub(super) fn put_main_image(bits: &mut Bits, script: &Script<Literal>, has_cache: bool) {
    const ONE_SET_OF_CODES: u32 = 0;
    bits.put(has_cache.into(), 1);
    if has_cache {
        bits.put(CACHE_BITS, 4);
    }
    bits.put(ONE_SET_OF_CODES, 1);
    put_coded(bits, script, if has_cache { GREENS } else { FIRST_SLOT });
}

fn put_coded(bits: &mut Bits, script: &Script<Literal>, green_symbols: usize) {
    let (mut greens, mut others, mut distances) = ([0; GREENS], [[0; 256]; 3], [0; 40]);
    for literal in &script.literals {
        greens[literal.green()] += 1;
        (0..3).for_each(|channel| others[channel][usize::from(literal.others()[channel])] += 1);
    }
    let cached: u32 = greens[FIRST_SLOT..].iter().sum();
    others.iter_mut().for_each(|counts| counts[0] -= cached);
    for step in &script.steps {
        for length in cut(step.length) {
            greens[FIRST_LENGTH + length.symbol] += 1;
            distances[Ranged::new(step.distance - 1, 1).symbol] += 1;
        }
    }
    let green = put_code(bits, &greens, green_symbols);
    let [red, blue, alpha] = others.map(|counts| put_code(bits, &counts, counts.len()));
    let distances = put_code(bits, &distances, distances.len());

    let copies: usize = script.steps.iter().map(|step| step.length.div_ceil(LONGEST_COPY) as usize).sum();
    let codes = Codes { green, red, blue, alpha, distances };
    bits.burst(
        fearless_simd::Level::new(),
        7 * (script.literals.len() + copies),
        #[inline(always)]
        |bits| codes.put_script(bits, script),
    );
}

struct Codes {
    green: Code<GREENS>,
    red: Code<256>,
    blue: Code<256>,
    alpha: Code<256>,
    distances: Code<40>,
}

impl Codes {
    #[inline(always)]
    fn put_script(&self, bits: &mut Burst, script: &Script<Literal>) {
        for (literals, length, distance) in script.parts() {
            for &literal in literals {
                // Whether a colour is cached is too hard to foresee for a branch.
                let ([r, b, a], mask) = (literal.others(), u32::from(literal.is_cached()).wrapping_sub(1));
                let word = |code: &Code<256>, symbol: u8| (code.word(symbol).0 & mask, code.word(symbol).1 & mask);
                let green = self.green.word(literal.green());
                bits.put_all([green, word(&self.red, r), word(&self.blue, b), word(&self.alpha, a)]);
            }
            for length in cut(length) {
                let (symbol, distance) = (FIRST_LENGTH + length.symbol, Ranged::new(distance - 1, 1));
                bits.put_all([
                    self.green.word(symbol),
                    length.extra,
                    self.distances.word(distance.symbol),
                    distance.extra,
                ]);
            }
        }
    }
}

/// Cuts a copy into lengths that VP8L has.
#[inline(always)]
fn cut(length: u32) -> impl Iterator<Item = Ranged> {
    (0..length.div_ceil(LONGEST_COPY))
        .map(move |piece| Ranged::new((length - piece * LONGEST_COPY).min(LONGEST_COPY) - 1, 1))
}

/// Makes and writes the code for an alphabet of so many symbols.
fn put_code<const N: usize>(bits: &mut Bits, counts: &[u32; N], symbols: usize) -> Code<N> {
    let mut used = (0..symbols).filter(|&symbol| counts[symbol] > 0);
    if let (only @ ..256, None) = (used.next().unwrap_or(0), used.next()) {
        // A simple code, of one symbol, in one bit or in eight.
        let is_wide = only > 1;
        bits.put_all([(1, 1), (0, 1), (is_wide.into(), 1), (only as u32, if is_wide { 8 } else { 1 })]);
        return Code::SILENT;
    }
    const NOT_SIMPLE: u32 = 0;
    const ALL_LENGTHS_FOLLOW: u32 = 0;
    let code = Code::new(counts);
    let packed = PackedLengths::new(&code.lengths()[..symbols]);
    bits.put(NOT_SIMPLE, 1);
    packed.put_code(bits, LENGTH_ORDER);
    bits.put(ALL_LENGTHS_FOLLOW, 1);
    packed.put_lengths(bits);
    code
}
