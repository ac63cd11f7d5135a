//! Bits packed into bytes, lowest first.

use fearless_simd::{Level, dispatch};

#[derive(Default)]
pub(in crate::encode) struct Bits {
    /// The last holds the bits that do not yet make a byte, if there are any.
    bytes: Vec<u8>,
    /// How many bits are written.
    length: usize,
}

/// Writes into room that is already there, which keeps all of its state in registers.
pub(in crate::encode) struct Burst<'a> {
    /// From the byte that is being filled.
    room: &'a mut [u8],
    pending: u64,
    count: u32,
}

impl Bits {
    pub fn put(&mut self, bits: u32, count: u32) {
        self.put_all([(bits, count)]);
    }

    /// As [`Burst::put_all`].
    pub fn put_all<const N: usize>(&mut self, fields: [(u32, u32); N]) {
        self.with_room(8, |burst| burst.put_all(fields));
    }

    /// Lets `write` add many bits, which come to no more than `most_bytes`.
    #[inline(always)]
    pub fn burst(&mut self, level: Level, most_bytes: usize, write: impl FnOnce(&mut Burst)) {
        // Newer processors shift by a variable count in fewer steps.
        dispatch!(level, _ => self.with_room(most_bytes, write));
    }

    /// The same, for a caller that has chosen its instruction set.
    #[inline(always)]
    pub fn with_room(&mut self, most_bytes: usize, write: impl FnOnce(&mut Burst)) {
        let written = self.length / 8;
        self.bytes.resize(self.bytes.len().max(written + most_bytes + 9), 0);
        let (pending, count) = (self.bytes[written].into(), self.length as u32 % 8);
        let mut burst = Burst { room: &mut self.bytes[written..], pending, count };
        write(&mut burst);
        let (unused, count) = (burst.room.len(), burst.count as usize);
        self.length = (self.bytes.len() - unused) * 8 + count;
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.truncate(self.length.div_ceil(8));
        self.bytes
    }
}

impl Burst<'_> {
    /// Adds some numbers, each with its count of bits. They total at most 56 bits.
    #[inline(always)]
    pub fn put_all<const N: usize>(&mut self, fields: [(u32, u32); N]) {
        let (mut all, mut total) = (0, 0);
        for (bits, count) in fields {
            all |= u64::from(bits) << total;
            total += count;
        }
        let (all, total) = (self.pending | all << self.count, self.count + total);
        // Writing a whole word, however much of it counts, needs no branch.
        let room = std::mem::take(&mut self.room);
        room[..8].copy_from_slice(&all.to_le_bytes());
        self.room = &mut room[total as usize / 8 % 8..];
        (self.pending, self.count) = (all >> (total & !7), total % 8);
    }
}
