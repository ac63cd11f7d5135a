//! The outline of a frame that was packed as a polygon, whose rectangle may hold parts of its neighbours.

use std::{ops::Range, sync::Arc};

use num_integer::Integer;

use crate::base::{Pixmap, Rect, Rgba, limits};

/// Vertices are kept in these fractions of a pixel, as on a GPU, so that the test of an edge is exact.
const SUBPIXELS: i64 = 256;
/// From a pixel's corner to its centre.
const HALF_PIXEL: i64 = SUBPIXELS / 2;

/// Three `[x, y]` vertices on the page, in subpixels.
type Triangle = [[i64; 2]; 3];

/// Triangles on a page. A pixel belongs to the frame if its centre is inside one of them, or on its edge.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Mask(Arc<[Triangle]>);

impl Mask {
    /// Takes vertices in pixels of the page (TexturePacker's `verticesUV`), and three vertex numbers for each triangle.
    ///
    /// With no triangles there is no mask, and the frame is its whole rectangle.
    pub fn new(vertices: &[[f64; 2]], triangles: &[[usize; 3]]) -> Result<Option<Self>, String> {
        limits::TRIANGLES.check(triangles.len() as u64)?;
        let vertex = |number: usize| {
            let missing = || format!("a triangle uses vertex {number}, but `verticesUV` has only {}", vertices.len());
            let &[x, y] = vertices.get(number).ok_or_else(missing)?;
            Ok::<_, String>([in_subpixels(x)?, in_subpixels(y)?])
        };
        let mut checked = Vec::with_capacity(triangles.len());
        for &[first, second, third] in triangles {
            checked.push([vertex(first)?, vertex(second)?, vertex(third)?]);
        }
        Ok((!checked.is_empty()).then(|| Self(checked.into())))
    }

    /// The same from text, as XML and property lists have it: two lists of numbers between spaces or commas.
    pub fn parse(vertices: &str, triangles: &str) -> Result<Option<Self>, String> {
        let vertices = groups(vertices).ok_or("`verticesUV` must hold pairs of numbers")?;
        let triangles = groups(triangles).ok_or("`triangles` must hold three vertex numbers for each triangle")?;
        Self::new(&vertices, &triangles)
    }

    /// Clears whatever is outside every triangle. `pixels` are those of `rect` on the page.
    pub fn apply(&self, pixels: &mut Pixmap, rect: Rect) {
        let width = pixels.size().width as usize;
        let column = |x: i64| (x - i64::from(rect.left)).clamp(0, width as i64) as usize;
        let mut spans = Vec::new();
        for y in 0..pixels.size().height as usize {
            let page_y = i64::from(rect.top) + y as i64;
            spans.clear();
            spans.extend(self.0.iter().filter_map(|triangle| span_in_row(triangle, page_y)));
            spans.sort_unstable_by_key(|span| span.start);

            let row = pixels.row_mut(y);
            let mut done = 0;
            for span in &spans {
                let start = column(span.start).max(done);
                row[done..start].fill(Rgba::CLEAR);
                done = column(span.end).max(start);
            }
            row[done..].fill(Rgba::CLEAR);
        }
    }
}

fn in_subpixels(coordinate: f64) -> Result<i64, String> {
    if coordinate.abs() <= limits::IMAGE_SIDE.most as f64 {
        Ok((coordinate * SUBPIXELS as f64).round() as i64)
    } else {
        Err(limits::IMAGE_SIDE.refusal(format!("a vertex at {coordinate}")))
    }
}

/// Numbers in groups of `N`; `None` if one is not a number or the last group is short.
fn groups<T: std::str::FromStr + Copy, const N: usize>(text: &str) -> Option<Vec<[T; N]>> {
    let words = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
    let numbers: Vec<T> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let (groups, rest) = numbers.as_chunks();
    rest.is_empty().then(|| groups.to_vec())
}

/// The columns of row `y` whose centres are in the triangle; `None` if the row misses it.
fn span_in_row(&[a, b, c]: &Triangle, y: i64) -> Option<Range<i64>> {
    let center_y = y * SUBPIXELS + HALF_PIXEL;
    let mut first = i64::MAX;
    let mut last = i64::MIN;
    for [from, to] in [[a, b], [b, c], [c, a]] {
        let goes_down = from[1] <= to[1];
        let [top_x, top_y] = if goes_down { from } else { to };
        let [bottom_x, bottom_y] = if goes_down { to } else { from };
        // A horizontal edge can be skipped, since its ends are also those of the other two.
        if top_y == bottom_y || !(top_y..=bottom_y).contains(&center_y) {
            continue;
        }
        // The edge crosses the row at this fraction, counted in columns from the centre of column 0.
        let height = bottom_y - top_y;
        let numerator = (top_x - HALF_PIXEL) * height + (bottom_x - top_x) * (center_y - top_y);
        let denominator = height * SUBPIXELS;
        first = first.min(Integer::div_ceil(&numerator, &denominator));
        last = last.max(Integer::div_floor(&numerator, &denominator));
    }
    (first <= last).then(|| first..last + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the point is on the same side of all three edges.
    fn holds(corners: [[f64; 2]; 3], [x, y]: [f64; 2]) -> bool {
        let sides = [0, 1, 2].map(|edge| {
            let [from_x, from_y] = corners[edge];
            let [to_x, to_y] = corners[(edge + 1) % 3];
            (to_x - from_x) * (y - from_y) - (to_y - from_y) * (x - from_x)
        });
        sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0)
    }

    #[test]
    fn a_mask_keeps_the_pixels_whose_centres_it_holds() {
        let mut random = fastrand::Rng::with_seed(1);
        let rect = Rect::new(3, 2, 9, 8);
        for _ in 0..500 {
            let vertices = [(); 6].map(|()| [(); 2].map(|()| f64::from(random.i32(-4..30)) / 2.0));
            let triangles = [[0, 1, 2], [3, 4, 5]];
            let corners = triangles.map(|triangle| triangle.map(|number| vertices[number]));
            // The slow test takes a triangle with no area for a whole line.
            if corners.iter().any(|&[a, b, c]| (b[0] - a[0]) * (c[1] - a[1]) == (b[1] - a[1]) * (c[0] - a[0])) {
                continue;
            }
            let white = Rgba::new(255, 255, 255, 255);
            let mut pixels = Pixmap::from_fn(rect.size(), |_, _| white);
            Mask::new(&vertices, &triangles).unwrap().unwrap().apply(&mut pixels, rect);
            let expected = Pixmap::from_fn(rect.size(), |x, y| {
                let center = [f64::from(x) + 3.5, f64::from(y) + 2.5];
                if corners.iter().any(|&triangle| holds(triangle, center)) { white } else { Rgba::CLEAR }
            });
            assert_eq!(pixels, expected, "{vertices:?}");
        }
    }
}
