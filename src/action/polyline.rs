//! A line through points, measured so that it can be followed at a constant speed.

use crate::base::Vec2;

/// How many straight pieces stand for the curve between two points. Users' goldens depend on this number.
const PIECES: u32 = 64;

/// Straight pieces, end to end. It has at least one vertex.
pub(super) struct Polyline(Vec<Vertex>);

/// An end of a straight piece.
#[derive(Clone, Copy)]
struct Vertex {
    point: Vec2,
    /// How far along the line it is.
    distance: f64,
}

impl Polyline {
    /// A line through one point or more, which curves if it is `smooth`.
    pub fn new(mut points: Vec<Vec2>, smooth: bool) -> Self {
        points.dedup();
        if smooth && points.len() > 2 {
            points = catmull_rom(&points);
        }
        let mut vertices = Vec::with_capacity(points.len());
        let mut last = Vertex { point: points[0], distance: 0.0 };
        for point in points {
            last = Vertex { point, distance: last.distance + (point - last.point).length() };
            vertices.push(last);
        }
        Self(vertices)
    }

    /// About the memory that a line through so many points takes.
    pub fn bytes(points: usize, smooth: bool) -> u64 {
        let vertices_per_point = if smooth { u64::from(PIECES) } else { 1 };
        points as u64 * vertices_per_point * size_of::<Vertex>() as u64
    }

    pub fn length(&self) -> f64 {
        self.0[self.0.len() - 1].distance
    }

    /// The point and the direction at a share of the length. Past either end the line runs straight on.
    pub fn at(&self, share: f64) -> (Vec2, Vec2) {
        let distance = share * self.length();
        let passed = self.0.partition_point(|vertex| vertex.distance < distance);
        // Not `clamp`, since there may be only one vertex.
        let end = passed.max(1).min(self.0.len() - 1);
        let from = self.0[end.saturating_sub(1)];
        let to = self.0[end];
        let heading = to.point - from.point;
        if distance == to.distance || from.distance == to.distance {
            return (to.point, heading);
        }
        let point = from.point + heading * (distance - from.distance) / (to.distance - from.distance);
        (point, heading)
    }
}

/// A Catmull-Rom spline through every point, as short straight pieces.
fn catmull_rom(points: &[Vec2]) -> Vec<Vec2> {
    let last = points.len() - 1;
    // Each span needs a point on either side. A closed curve wraps round for them, and an open one repeats its ends.
    let is_closed = points[0] == points[last];
    let before_first = if is_closed { points[last - 1] } else { points[0] };
    let after_last = if is_closed { points[1] } else { points[last] };

    let mut curve = Vec::with_capacity(last * PIECES as usize + 1);
    for span in 0..last {
        let before = if span == 0 { before_first } else { points[span - 1] };
        let from = points[span];
        let to = points[span + 1];
        let after = points.get(span + 2).copied().unwrap_or(after_last);
        // Twice the coefficients of the spline's cubic.
        let linear = to - before;
        let quadratic = before * 2.0 - from * 5.0 + to * 4.0 - after;
        let cubic = (from - to) * 3.0 + after - before;
        for piece in 0..PIECES {
            let t = f64::from(piece) / f64::from(PIECES);
            curve.push(from + (linear + (quadratic + cubic * t) * t) * t / 2.0);
        }
    }
    curve.push(points[last]);
    curve
}
