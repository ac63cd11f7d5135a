//! A line through points, measured so that it can be followed at a constant speed.

use crate::base::Vec2;

/// How many straight pieces stand for the curve between two points. Users' goldens depend on this number.
const PIECES: usize = 64;

/// A curve through more points than this keeps one distance for each point, and not one for each piece. That takes a
/// twentieth of the memory, but makes it slower to follow.
const MOST_POINTS_KEPT_WHOLE: usize = 1024;

/// Straight pieces, end to end. It has at least one vertex.
pub(super) struct Polyline {
    /// What it passes through. No two neighbours are the same.
    points: Vec<Vec2>,
    /// How many pieces there are from each of `points` to the next.
    pieces: usize,
    /// How far along the line vertex 0 is, then vertex `stride`, and so on up to the last.
    distances: Vec<f64>,
    stride: usize,
}

/// An end of a straight piece.
#[derive(Clone, Copy)]
struct Vertex {
    point: Vec2,
    /// How far along the line it is.
    distance: f64,
}

impl Vertex {
    /// The far end of a piece from here to `point`.
    fn on_to(self, point: Vec2) -> Self {
        Self { point, distance: self.distance + (point - self.point).length() }
    }
}

impl Polyline {
    /// A line through one point or more, which curves if it is `smooth`.
    pub fn new(mut points: Vec<Vec2>, smooth: bool) -> Self {
        points.dedup();
        let (pieces, stride) = Self::pieces_and_stride(points.len(), smooth);
        let last = (points.len() - 1) * pieces;
        let mut line = Self { points, pieces, distances: Vec::with_capacity(last / stride + 1), stride };
        let mut vertex = Vertex { point: line.points[0], distance: 0.0 };
        for number in 0..=last {
            vertex = vertex.on_to(line.point(number));
            if number % stride == 0 {
                line.distances.push(vertex.distance);
            }
        }
        line
    }

    fn pieces_and_stride(points: usize, smooth: bool) -> (usize, usize) {
        let pieces = if smooth && points > 2 { PIECES } else { 1 };
        (pieces, if points > MOST_POINTS_KEPT_WHOLE { pieces } else { 1 })
    }

    /// About the memory that a line through so many points takes.
    pub fn bytes(points: usize, smooth: bool) -> u64 {
        let (pieces, stride) = Self::pieces_and_stride(points, smooth);
        (points * (size_of::<Vec2>() + pieces / stride * size_of::<f64>())) as u64
    }

    pub fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// The point and the direction at a share of the length. Past either end the line runs straight on.
    pub fn at(&self, share: f64) -> (Vec2, Vec2) {
        let distance = share * self.length();
        let (from, to) = self.piece_at(distance);
        let heading = to.point - from.point;
        if distance == to.distance || from.distance == to.distance {
            return (to.point, heading);
        }
        let point = from.point + heading * (distance - from.distance) / (to.distance - from.distance);
        (point, heading)
    }

    /// The ends of the first piece that reaches `distance`, or else of the last.
    fn piece_at(&self, distance: f64) -> (Vertex, Vertex) {
        let passed = self.distances.partition_point(|&known| known < distance);
        let known = passed.min(self.distances.len() - 1).saturating_sub(1);
        let first = known * self.stride;
        let last = (first + self.stride).min((self.points.len() - 1) * self.pieces);
        let mut from = Vertex { point: self.point(first), distance: self.distances[known] };
        let mut to = from;
        for number in first + 1..=last {
            from = to;
            to = from.on_to(self.point(number));
            if to.distance >= distance {
                break;
            }
        }
        (from, to)
    }

    /// Where the vertex with this number is: on a Catmull-Rom spline through every point.
    fn point(&self, number: usize) -> Vec2 {
        let points = &self.points;
        let span = number / self.pieces;
        let piece = number % self.pieces;
        if piece == 0 {
            return points[span];
        }
        // Each span needs a point on either side. A closed curve wraps round for them, and an open one repeats its
        // ends.
        let last = points.len() - 1;
        let is_closed = points[0] == points[last];
        let before_first = if is_closed { points[last - 1] } else { points[0] };
        let after_last = if is_closed { points[1] } else { points[last] };
        let before = if span == 0 { before_first } else { points[span - 1] };
        let from = points[span];
        let to = points[span + 1];
        let after = points.get(span + 2).copied().unwrap_or(after_last);

        // Twice the coefficients of the spline's cubic.
        let linear = to - before;
        let quadratic = before * 2.0 - from * 5.0 + to * 4.0 - after;
        let cubic = (from - to) * 3.0 + after - before;
        let t = piece as f64 / PIECES as f64;
        from + (linear + (quadratic + cubic * t) * t) * t / 2.0
    }
}
