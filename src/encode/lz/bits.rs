//! A bit writer that fills each byte from its lowest bit, as deflate, WebP and GIF all do.

use fearless_simd::{Level, dispatch};

/// A value, and how many bits it is written in. The value has no bits above those.
pub(in crate::encode) type BitField = (u32, u32);

/// Every write stores a whole `u64`, so the buffer must reach this far past the byte that is being filled.
const WORD_BYTES: usize = size_of::<u64>();

/// A growing stream of bits.
#[derive(Default)]
pub(in crate::encode) struct Bits {
    /// The bits so far, and then spare bytes. The unwritten bits of a partly filled byte are zeros.
    bytes: Vec<u8>,
    /// How many bits are written.
    length: usize,
}

/// A writer into space that is already allocated. It never grows a buffer, so its state can stay in registers.
pub(in crate::encode) struct Burst<'a> {
    /// The space that is left, starting with the byte that is being filled.
    room: &'a mut [u8],
    /// The bits of that byte so far.
    pending: u64,
    /// How many bits `pending` holds: at most 7.
    pending_count: u32,
}

impl Bits {
    /// Writes `value` in `count` bits.
    pub fn put(&mut self, value: u32, count: u32) {
        self.put_all([(value, count)]);
    }

    /// Writes some fields, which total at most 56 bits.
    pub fn put_all<const N: usize>(&mut self, fields: [BitField; N]) {
        self.with_room(WORD_BYTES, |burst| burst.put_all(fields));
    }

    /// Runs [`with_room`](Self::with_room) with the instructions of `level`, since newer processors shift by a variable
    /// count in fewer steps.
    #[inline(always)]
    pub fn burst(&mut self, level: Level, most_bytes: usize, write: impl FnOnce(&mut Burst)) {
        dispatch!(level, _ => self.with_room(most_bytes, write));
    }

    /// Lets `write` add many bits quickly. They must come to no more than `most_bytes`.
    #[inline(always)]
    pub fn with_room(&mut self, most_bytes: usize, write: impl FnOnce(&mut Burst)) {
        let whole_bytes = self.length / 8;
        let needed = whole_bytes + 1 + most_bytes + WORD_BYTES;
        if self.bytes.len() < needed {
            self.bytes.resize(needed, 0);
        }
        let capacity = self.bytes.len();
        let mut burst = Burst {
            pending: self.bytes[whole_bytes].into(),
            pending_count: self.length as u32 % 8,
            room: &mut self.bytes[whole_bytes..],
        };
        write(&mut burst);
        self.length = (capacity - burst.room.len()) * 8 + burst.pending_count as usize;
    }

    /// The bytes, with the last one padded by zeros.
    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.truncate(self.length.div_ceil(8));
        self.bytes
    }
}

impl Burst<'_> {
    /// Writes some fields. They total at most 56 bits, so that they fit in a word with the pending bits.
    #[inline(always)]
    pub fn put_all<const N: usize>(&mut self, fields: [BitField; N]) {
        // The fields are joined first, since that need not wait for the previous write.
        let mut joined = 0;
        let mut joined_count = 0;
        for (value, count) in fields {
            joined |= u64::from(value) << joined_count;
            joined_count += count;
        }
        let word = self.pending | joined << self.pending_count;
        let count = self.pending_count + joined_count;

        // Storing the whole word, however much of it counts, needs no branch.
        let room = std::mem::take(&mut self.room);
        room[..WORD_BYTES].copy_from_slice(&word.to_le_bytes());
        // The remainder changes nothing, but it shows the compiler that no bounds check is needed.
        let filled_bytes = count as usize / 8 % WORD_BYTES;
        self.room = &mut room[filled_bytes..];
        self.pending = word >> (count / 8 * 8);
        self.pending_count = count % 8;
    }
}
