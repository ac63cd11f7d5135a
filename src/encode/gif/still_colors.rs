//! The colours that stay on screen through a disposal, which the next image's palette must hold.
//!
//! Discord's resizer (lilliput) then maps the whole screen onto that palette, so art that it lacks would change colour.
//! It does the same for an image with no transparent index.

use fearless_simd::Level;

use super::colors::one_bit_alpha;
use crate::{
    base::{Palette, Raster, Rect, Rgba},
    encode::quantize::{PaletteRequest, quantize, scattered_pixels},
};

/// Where the colours are too many to list, this many pixels stand for them.
const SAMPLED_PIXELS: usize = 4096;

/// The opaque colours of a picture outside the rectangle that was `cleared`, or a sample of all of its colours if
/// those are too many. None if nothing was cleared, or if the picture is in indices, whose one palette has them all.
pub(super) fn still_colors(raster: &Raster, cleared: Rect) -> Vec<Rgba> {
    let Some(picture) = raster.rgba().filter(|_| !cleared.is_empty()) else { return Vec::new() };
    let mut palette = Palette::with_clear();
    let mut indices = vec![0; picture.size().width as usize];
    let fits = picture.size().rect().rows().all(|y| {
        let row = picture.row(y);
        let gone = if cleared.rows().contains(&y) { cleared.columns() } else { 0..0 };
        [&row[..gone.start], &row[gone.end..]].iter().all(|part| palette.index(part, &mut indices).is_some())
    });
    let colors = if fits { palette.colors().into() } else { scattered_pixels(raster, SAMPLED_PIXELS) };
    colors.into_iter().map(one_bit_alpha).filter(|&color| color != Rgba::CLEAR).collect()
}

/// Fills the rest of an image's own palette, whose entry 0 is transparent, with the `still` colours or near ones.
pub(super) fn add_still_colors(colors: &mut Vec<Rgba>, still: &[Rgba], level: Level) {
    const MOST_COLORS: usize = 255;
    if still.is_empty() || colors.len() > MOST_COLORS {
        return;
    }
    let mut missing = Palette::default();
    let is_listed = still.iter().all(|&color| colors.contains(&color) || missing.add(color).is_some());
    if is_listed && colors.len() - 1 + missing.colors().len() <= MOST_COLORS {
        return colors.extend(missing.colors());
    }
    let given = &colors[1..];
    let request = PaletteRequest { pixels: still, flat: &[], given, size: MOST_COLORS, in_parallel: false, level };
    *colors = [vec![Rgba::CLEAR], quantize::<3>(&request).colors].concat();
}
