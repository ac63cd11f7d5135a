//! Parses with a table that no longer changes, which needs no branches.
//!
//! Ordinary LZW mispredicts a branch at the end of every string. Here each pixel is one look-up, and several parts of
//! the picture are parsed side by side so that look-ups overlap: three times as quick where strings are short.

/// Parts parsed side by side. Each cut between two costs at most one extra code.
const LANES: usize = 4;
const LANE_PIXELS: usize = 4096;
/// The pixels that one call takes.
pub(super) const BATCH: usize = LANES * LANE_PIXELS;
/// With more indices than this, the transitions outgrow the processor's cache.
pub(super) const MOST_INDICES: usize = 64;

/// Marks a transition that ends a string.
const ENDS: u16 = 1 << 15;

pub(super) struct Automaton {
    /// For each pixel and symbol, the symbol that follows.
    transitions: Box<[[u16; 4096]; MOST_INDICES]>,
    lanes: Box<[[u16; LANE_PIXELS]; LANES]>,
}

impl Default for Automaton {
    fn default() -> Self {
        Self { transitions: bytemuck::zeroed_box(), lanes: bytemuck::zeroed_box() }
    }
}

impl Automaton {
    /// Takes a table of `indices` colours, and each string in it as its prefix, last pixel and symbol.
    pub fn learn(&mut self, indices: usize, strings: impl Iterator<Item = (usize, usize, u16)>) {
        self.transitions.iter_mut().zip(0..).take(indices).for_each(|(row, pixel)| row.fill(ENDS | pixel));
        strings.for_each(|(prefix, pixel, symbol)| self.transitions[pixel][prefix] = symbol);
    }

    pub fn parse(&mut self, pixels: &[u8; BATCH], symbols: &mut Vec<u16>) {
        let (parts, _) = pixels.as_chunks::<LANE_PIXELS>();
        let mut current: [u16; LANES] = std::array::from_fn(|lane| parts[lane][0].into());
        let mut counts = [0; LANES];
        #[expect(clippy::needless_range_loop, reason = "the lanes must advance together")]
        for at in 1..LANE_PIXELS {
            for lane in 0..LANES {
                let next = self.transitions[usize::from(parts[lane][at]) % MOST_INDICES][usize::from(current[lane])];
                self.lanes[lane][counts[lane] % LANE_PIXELS] = current[lane];
                counts[lane] += usize::from(next >> 15);
                current[lane] = next % 4096;
            }
        }
        for lane in 0..LANES {
            symbols.extend_from_slice(&self.lanes[lane][..counts[lane]]);
            symbols.push(current[lane]);
        }
    }
}
