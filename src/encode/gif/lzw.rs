//! LZW that knows sprites: long runs, and pixels that may be spelt two ways.

const CODES: usize = 4096;
const SLOT_BITS: u32 = 15;

/// The dictionary, kept between frames to save allocating it.
pub(super) struct Lzw {
    /// An open hash table of `prefix << 20 | pixel << 12 | code`.
    ///
    /// A string's slot comes from a hash of its pixels, not from its prefix's code, so the processor can fetch the
    /// slots of the next pixels without waiting for this one's.
    slots: Box<[u32; 1 << SLOT_BITS]>,
    /// For each index, the code and hash of each run of it, from two pixels up.
    runs: Box<[Vec<(u32, u32)>; 256]>,
    /// For each index, the code of its longest run.
    longest: [u32; 256],
}

impl Default for Lzw {
    fn default() -> Self {
        Self { slots: bytemuck::zeroed_box(), runs: Box::new([const { Vec::new() }; 256]), longest: [0; 256] }
    }
}

#[inline(always)]
fn hashed(so_far: u32, pixel: u8) -> u32 {
    so_far.wrapping_mul(5).wrapping_add(SCRAMBLE[usize::from(pixel)])
}

static SCRAMBLE: [u32; 256] = {
    let (mut table, mut state, mut index) = ([0; 256], 1u64, 0);
    while index < 256 {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        table[index] = (state >> 32) as u32 | 1;
        index += 1;
    }
    table
};

impl Lzw {
    /// The data of an image that is one pixel of index 0.
    pub const ONE_ZERO: [u8; 3] = [2, 0x44, 0x01];

    /// The minimum code size, then the codes. Any pixel may be taken from `alternative` in place of `pixels`.
    pub fn compress(&mut self, pixels: &[u8], alternative: Option<&[u8]>) -> Vec<u8> {
        match alternative {
            Some(alternative) => self.compress_with::<true>(pixels, alternative),
            None => self.compress_with::<false>(pixels, pixels),
        }
    }

    fn compress_with<const EITHER: bool>(&mut self, pixels: &[u8], alternative: &[u8]) -> Vec<u8> {
        let alternative = &alternative[..pixels.len()];
        let size = (pixels.iter().fold(3, |all, pixel| all | pixel).ilog2() + 1) as usize;
        let clear = 1u32 << size;
        let mut out = Bits::new(size as u8);
        let (mut at, mut width) = (0, size as u32 + 1);
        while at < pixels.len() {
            out.put(clear, width);
            self.reset();
            let mut next = clear + 2;
            width = size as u32 + 1;
            let (cycle_began, cycle_bits) = (at, out.bits());
            let mut window = (at, 0usize);
            out.reserve(CODES * 2);
            while at < pixels.len() {
                let found = self.longest_match::<EITHER>(pixels, alternative, at);
                out.put(found.code, width);
                at = found.end;
                if next < CODES as u32 {
                    width += u32::from(next == 1 << width);
                    if let Some(&pixel) = pixels.get(at) {
                        self.slots[found.slot] = found.code << 20 | u32::from(pixel) << 12 | next;
                        if self.longest[usize::from(pixel)] == found.code {
                            self.longest[usize::from(pixel)] = next;
                            self.runs[usize::from(pixel)].push((next, found.hash));
                        }
                    }
                    next += 1;
                    window = (at, 0);
                } else {
                    window.1 += 1;
                    if window.1 == tune(0) {
                        // Keep a full table while it does better than this table has done on average, learning included.
                        if (at - window.0) * (out.bits() - cycle_bits) * 100
                            < (at - cycle_began) * window.1 * 12 * tune(1)
                        {
                            break;
                        }
                        window = (at, 0);
                        out.reserve(CODES * 2);
                    }
                }
            }
        }
        out.put(clear + 1, width);
        out.finish()
    }

    fn reset(&mut self) {
        self.slots.fill(0);
        self.runs.iter_mut().for_each(Vec::clear);
        self.longest = std::array::from_fn(|index| index as u32);
    }

    #[inline(always)]
    fn longest_match<const EITHER: bool>(&self, pixels: &[u8], alternative: &[u8], start: usize) -> Match {
        let first = pixels[start];
        let (mut code, mut hash, mut end) = (u32::from(first), hashed(0, first), start + 1);
        if pixels.get(start..start + 4) == Some(&[first; 4]) {
            let runs = &self.runs[usize::from(first)];
            let extra = run_length(&pixels[end..], first, runs.len());
            if extra > 0 {
                (code, hash) = runs[extra - 1];
                end += extra;
            }
        }
        while end < pixels.len() {
            let longer = hashed(hash, pixels[end]);
            (code, hash) = match self.find(code, pixels[end], longer) {
                Ok(code) => (code, longer),
                Err(slot) => {
                    let other = (EITHER && alternative[end] != pixels[end]).then(|| hashed(hash, alternative[end]));
                    match other.and_then(|other| Some((self.find(code, alternative[end], other).ok()?, other))) {
                        Some(found) => found,
                        None => return Match { code, end, slot, hash: longer },
                    }
                }
            };
            end += 1;
        }
        Match { code, end, slot: 0, hash }
    }

    /// The code of a string, or else the free slot where it would go.
    #[inline(always)]
    fn find(&self, prefix: u32, pixel: u8, hash: u32) -> Result<u32, usize> {
        let (key, mut slot) = (prefix << 8 | u32::from(pixel), (hash >> (32 - SLOT_BITS)) as usize);
        loop {
            let entry = self.slots[slot];
            if entry == 0 {
                return Err(slot);
            }
            if entry >> 12 == key {
                return Ok(entry & 0xfff);
            }
            slot = (slot + 1) % self.slots.len();
        }
    }
}

pub fn tune(n: usize) -> usize {
    static T: std::sync::LazyLock<Vec<usize>> = std::sync::LazyLock::new(|| {
        std::env::var("TUNE").unwrap_or("256,100,100,0,0".into()).split(',').map(|x| x.parse().unwrap()).collect()
    });
    T[n]
}

struct Match {
    code: u32,
    /// The first pixel after it.
    end: usize,
    /// The slot and the hash for the string that is one pixel longer.
    slot: usize,
    hash: u32,
}

/// How many pixels at the start are `index`, up to `most`.
#[inline(always)]
fn run_length(pixels: &[u8], index: u8, most: usize) -> usize {
    let (words, rest) = pixels.as_chunks::<16>();
    let mut length = 0;
    for word in words {
        let differences = u128::from_le_bytes(*word) ^ u128::from_le_bytes([index; 16]);
        length += differences.trailing_zeros() as usize / 8;
        if differences != 0 || length >= most {
            return length.min(most);
        }
    }
    (length + rest.iter().take_while(|&&pixel| pixel == index).count()).min(most)
}

/// Codes packed lowest bit first.
struct Bits {
    bytes: Vec<u8>,
    length: usize,
    pending: u64,
    pending_bits: u32,
}

impl Bits {
    fn new(first_byte: u8) -> Self {
        let mut bytes = vec![0; 32];
        bytes[0] = first_byte;
        Self { bytes, length: 1, pending: 0, pending_bits: 0 }
    }

    fn reserve(&mut self, bytes: usize) {
        self.bytes.resize(self.bytes.len().max(self.length + bytes), 0);
    }

    /// Stores a whole word every time, which is quicker than asking whether a byte is ready.
    #[inline(always)]
    fn put(&mut self, code: u32, width: u32) {
        self.pending |= u64::from(code) << self.pending_bits;
        self.pending_bits += width;
        self.bytes[self.length..self.length + 8].copy_from_slice(&self.pending.to_le_bytes());
        self.length += self.pending_bits as usize / 8;
        self.pending >>= self.pending_bits & !7;
        self.pending_bits &= 7;
    }

    fn bits(&self) -> usize {
        self.length * 8
    }

    fn finish(mut self) -> Vec<u8> {
        self.bytes.truncate(self.length + usize::from(self.pending_bits > 0));
        self.bytes
    }
}
