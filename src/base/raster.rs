//! A drawn frame, in whichever pixel type its render settled on.

use std::{ops::Range, sync::Arc};

use super::{Palette, Pixmap, Rect, Rgba, Size};

/// The pixels of a frame, before the zoom.
#[derive(Clone)]
pub(crate) enum Raster {
    /// Index 0 is transparent, and as drawn every other colour is opaque. All frames of a render share one palette.
    Indexed(Pixmap<u8>, Arc<Palette>),
    /// For a render that blends, or that has too many colours for a palette.
    Rgba(Pixmap),
}

impl Raster {
    pub fn size(&self) -> Size {
        match self {
            Self::Indexed(indices, _) => indices.size(),
            Self::Rgba(pixels) => pixels.size(),
        }
    }

    /// Its pixels, if they are indices.
    pub fn indices(&self) -> Option<&Pixmap<u8>> {
        if let Self::Indexed(indices, _) = self { Some(indices) } else { None }
    }

    /// Its pixels, if they are colours.
    pub fn rgba(&self) -> Option<&Pixmap> {
        if let Self::Rgba(pixels) = self { Some(pixels) } else { None }
    }

    /// The smallest rectangle that holds every pixel of `within` that is not transparent.
    pub fn content(&self, within: Rect) -> Rect {
        match self {
            Self::Indexed(indices, _) => indices.content(within),
            Self::Rgba(pixels) => pixels.content(within),
        }
    }

    /// The colours of part of a row. Indices are looked up into `buffer`.
    #[inline]
    pub fn colors<'a>(&'a self, y: usize, columns: Range<usize>, buffer: &'a mut Vec<Rgba>) -> &'a [Rgba] {
        match self {
            Self::Rgba(pixels) => &pixels.row(y)[columns],
            Self::Indexed(indices, palette) => {
                buffer.clear();
                buffer.extend(indices.row(y)[columns].iter().map(|&index| palette.color(index)));
                buffer
            }
        }
    }

    /// A rectangle of it in colour, enlarged.
    pub fn to_pixmap(&self, rect: Rect, zoom: u32) -> Pixmap {
        let size = rect.size().times(zoom);
        let mut pixels = Vec::with_capacity(size.area());
        let mut buffer = Vec::new();
        for y in rect.rows() {
            push_zoomed(&mut pixels, self.colors(y, rect.columns(), &mut buffer), zoom);
        }
        Pixmap::from_pixels(size, pixels).unwrap_or_default()
    }
}

/// Appends a row enlarged `zoom` times: that many rows, each that many times as long.
#[inline]
pub(crate) fn push_zoomed<P: Copy>(out: &mut Vec<P>, row: &[P], zoom: u32) {
    let start = out.len();
    push_widened(out, row, zoom);
    let end = out.len();
    for _ in 1..zoom {
        out.extend_from_within(start..end);
    }
}

/// Appends a row with each pixel `zoom` times over.
#[inline]
pub(crate) fn push_widened<P: Copy>(out: &mut Vec<P>, row: &[P], zoom: u32) {
    /// With the count known, the repeats become one store.
    fn widen<P: Copy, const ZOOM: usize>(out: &mut Vec<P>, row: &[P]) {
        out.extend(row.iter().flat_map(|&pixel| [pixel; ZOOM]));
    }
    match zoom {
        1 => out.extend_from_slice(row),
        2 => widen::<P, 2>(out, row),
        3 => widen::<P, 3>(out, row),
        4 => widen::<P, 4>(out, row),
        8 => widen::<P, 8>(out, row),
        _ => {
            for &pixel in row {
                out.resize(out.len() + zoom as usize, pixel);
            }
        }
    }
}
