//! Fills an outline without smoothing, by the rules of FreeType's monochrome rasteriser.
//!
//! A pixel is drawn if its centre is inside the outline. A stroke that passes between two centres would drop out, so it
//! gets one of the two.

use zeno::{Command, Point};

use crate::base::{Pixmap, Size, Vec2};

/// A pixel font has few curves, if any, so this many straight pieces are enough for each.
const PIECES_OF_A_CURVE: u32 = 8;

/// The coverage, 0 or 255, of each pixel of a picture whose top left corner is at `corner` of the outline.
pub(super) fn fill(outline: &[Command], corner: Vec2, size: Size) -> Vec<u8> {
    let edges: Vec<[Vec2; 2]> = edges(outline).into_iter().map(|ends| ends.map(|end| end - corner)).collect();
    let sides = [size.width, size.height];
    let mut mask = Pixmap::<u8>::blank(size);
    // Rows find the upright strokes that drop out, and then columns the level ones.
    for along in 0..2 {
        for line in 0..sides[1 - along] {
            let pixel = |place: u32| if along == 0 { (place, line) } else { (line, place) };
            let mut dropouts = Vec::new();
            for [start, end] in spans(&edges, along, f64::from(line) + 0.5) {
                // A centre on an edge counts for one side only, so that a stem half a pixel off keeps its width.
                let [first, after] = [start, end].map(|edge| ((edge - 0.5).ceil() as u32).min(sides[along]));
                if first == after {
                    dropouts.push([first.saturating_sub(1), first.min(sides[along] - 1)]);
                }
                for place in first..after {
                    mask[pixel(place)] = u8::MAX;
                }
            }
            for [before, after] in dropouts {
                if mask[pixel(before)] == 0 && mask[pixel(after)] == 0 {
                    // FreeType counts from the left and from the bottom.
                    mask[pixel(if along == 0 { before } else { after })] = u8::MAX;
                }
            }
        }
    }
    mask.pixels().to_vec()
}

/// The stretches that are inside the outline, of a line that runs `along` an axis at this `place` on the other.
fn spans(edges: &[[Vec2; 2]], along: usize, place: f64) -> Vec<[f64; 2]> {
    let other = 1 - along;
    let mut crossings = Vec::new();
    for [from, to] in edges.iter().filter(|[from, to]| (from[other] <= place) != (to[other] <= place)) {
        let share = (place - from[other]) / (to[other] - from[other]);
        let turn = if to[other] > from[other] { 1 } else { -1 };
        crossings.push((from[along] + (to[along] - from[along]) * share, turn));
    }
    crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut spans = Vec::new();
    let mut start = 0.0;
    let mut winding = 0;
    for (crossing, turn) in crossings {
        if winding == 0 {
            start = crossing;
        }
        winding += turn;
        if winding == 0 && crossing > start {
            spans.push([start, crossing]);
        }
    }
    spans
}

/// The ends of each straight piece of an outline.
fn edges(outline: &[Command]) -> Vec<[Vec2; 2]> {
    let point = |point: Point| Vec2::new(point.x.into(), point.y.into());
    let mut edges = Vec::new();
    let mut start = Vec2::ZERO;
    let mut pen = Vec2::ZERO;
    for &command in outline {
        let (controls, pieces) = match command {
            Command::MoveTo(to) => {
                start = point(to);
                pen = start;
                continue;
            }
            Command::Close => (vec![pen, start], 1),
            Command::LineTo(to) => (vec![pen, point(to)], 1),
            Command::QuadTo(control, to) => (vec![pen, point(control), point(to)], PIECES_OF_A_CURVE),
            Command::CurveTo(first, second, to) => {
                (vec![pen, point(first), point(second), point(to)], PIECES_OF_A_CURVE)
            }
        };
        for piece in 1..=pieces {
            let to = on_curve(&controls, f64::from(piece) / f64::from(pieces));
            edges.push([pen, to]);
            pen = to;
        }
    }
    edges
}

/// The point at a `share` of the way along a Bézier curve.
fn on_curve(controls: &[Vec2], share: f64) -> Vec2 {
    match controls {
        [only] => *only,
        _ => on_curve(&controls[..controls.len() - 1], share) * (1.0 - share) + on_curve(&controls[1..], share) * share,
    }
}
