//! PNG's filters, which store a line as its difference from a guess.

use fearless_simd::{Level, dispatch};

/// By PNG's number for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Filter {
    None = 0,
    /// Makes zeros of a pixel like the last.
    Paeth = 4,
}

/// The number of the filter that makes zeros of a line like the last. Paeth would too, but is far slower to undo.
pub(super) const REPEAT: u8 = 2;

impl Filter {
    /// A row of pixels of `size` bytes as it is stored, which may be in `differences`.
    pub fn apply<'a>(self, size: usize, above: &[u8], row: &'a [u8], differences: &'a mut [u8]) -> &'a [u8] {
        match self {
            Self::None => return row,
            Self::Paeth => dispatch!(Level::new(), _ => {
                minus(&row[..size], above.iter().copied(), differences);
                let neighbours = row.iter().zip(&above[size..]).zip(above);
                let guesses = neighbours.map(|((&left, &up), &corner)| paeth(left, up, corner));
                minus(&row[size..], guesses, &mut differences[size..]);
            }),
        }
        differences
    }
}

#[inline(always)]
fn minus(row: &[u8], guesses: impl Iterator<Item = u8>, differences: &mut [u8]) {
    for ((difference, byte), guess) in differences.iter_mut().zip(row).zip(guesses) {
        *difference = byte.wrapping_sub(guess);
    }
}

/// The neighbour nearest to `left + up - corner`, worked out in bytes so that it vectorises.
#[inline(always)]
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let (low, high) = (left.min(up), left.max(up));
    // The estimate is `corner` mirrored between the two, so one of them wins when `corner` is in the other's third.
    let (under_high, over_low) = (high.saturating_sub(corner), corner.saturating_sub(low));
    let high_or_corner = if over_low <= under_high / 2 { high } else { corner };
    if under_high <= over_low / 2 { low } else { high_or_corner }
}

#[cfg(test)]
mod tests {
    #[test]
    fn paeth_is_as_specified() {
        for [left, up, corner, _] in (0..1u32 << 24).step_by(5).map(u32::to_le_bytes) {
            let estimate = i32::from(left) + i32::from(up) - i32::from(corner);
            let nearest = [left, up, corner].into_iter().min_by_key(|&byte| estimate.abs_diff(byte.into()));
            assert_eq!(Some(super::paeth(left, up, corner)), nearest);
        }
    }
}
