//! PNG's filters, which store each byte as its difference from a prediction.

use fearless_simd::{Level, dispatch};

/// The filters that we write, by PNG's numbers for them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PngFilter {
    /// Stores bytes as they are.
    None = 0,
    /// Predicts from the left, from above or from between those. A pixel that repeats the one before becomes zeros.
    Paeth = 4,
}

/// PNG's number for the Up filter, which turns a repeated row into zeros. Paeth would too, but is far slower to undo.
pub(super) const UP_FILTER: u8 = 2;

impl PngFilter {
    /// Filters a `row` of pixels that have `pixel_bytes` each. `buffer` is as long as the row, and may hold the result.
    pub fn apply<'a>(
        self,
        level: Level,
        pixel_bytes: usize,
        above: &[u8],
        row: &'a [u8],
        buffer: &'a mut [u8],
    ) -> &'a [u8] {
        if self == Self::None {
            return row;
        }
        dispatch!(level, _ => {
            // With nothing to the left of the first pixel, Paeth predicts the one above.
            subtract(&row[..pixel_bytes], above.iter().copied(), buffer);
            let neighbours = row.iter().zip(&above[pixel_bytes..]).zip(above);
            let predictions = neighbours.map(|((&left, &up), &corner)| paeth(left, up, corner));
            subtract(&row[pixel_bytes..], predictions, &mut buffer[pixel_bytes..]);
        });
        buffer
    }
}

#[inline(always)]
fn subtract(row: &[u8], predictions: impl Iterator<Item = u8>, differences: &mut [u8]) {
    for ((difference, byte), prediction) in differences.iter_mut().zip(row).zip(predictions) {
        *difference = byte.wrapping_sub(prediction);
    }
}

/// The neighbour nearest to `left + up - corner`, worked out in bytes so that it vectorises.
#[inline(always)]
fn paeth(left: u8, up: u8, corner: u8) -> u8 {
    let low = left.min(up);
    let high = left.max(up);
    // That estimate is `corner` mirrored between `low` and `high`. So `low` is nearest when `corner` is in the top
    // third of their range, `high` when it is in the bottom third, and `corner` itself in the middle.
    let under_high = high.saturating_sub(corner);
    let over_low = corner.saturating_sub(low);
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
