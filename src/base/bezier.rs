//! Cubic Bézier curves, as easings and as an engine's animation curves.

use super::Vec2;

/// The y at `x` of the curve through these control points, whose x must not turn back. It is found by bisection.
pub(crate) fn bezier_y(points: [Vec2; 4], x: f64) -> f64 {
    // Enough to come within 1e-12.
    const BISECTIONS: usize = 40;

    let [start, a, b, end] = points;
    let along = |axis: usize, t: f64| {
        let rest = 1.0 - t;
        rest * rest * rest * start[axis] + 3.0 * rest * t * (rest * a[axis] + t * b[axis]) + t * t * t * end[axis]
    };
    let mut low = 0.0;
    let mut high = 1.0;
    for _ in 0..BISECTIONS {
        let middle = (low + high) / 2.0;
        if along(0, middle) < x {
            low = middle;
        } else {
            high = middle;
        }
    }
    along(1, high)
}
