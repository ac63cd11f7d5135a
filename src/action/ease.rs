//! Easing curves.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::{
    base::{Vec2, bezier_y},
    keys::{At, Key, Node, Reader, Schema, json},
};

/// Turns the share of an action's time that has passed into the share of its change that is made.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Ease {
    #[default]
    Linear,
    /// One of Robert Penner's curves, which most tweening libraries offer.
    Penner(Ends, Curve),
    /// This whole number of equal jumps.
    Steps(f64),
    /// The handles x1, y1, x2 and y2 of a CSS `cubic-bezier`.
    Bezier([f64; 4]),
}

/// Which ends are slow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ends {
    In,
    Out,
    InOut,
}

/// A family of Penner's curves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Curve {
    Power(u8),
    Sine,
    Expo,
    Circ,
    Back,
    Elastic,
    Bounce,
}

/// Keeps a time such as 0.3 × 10, which is a hair under 3, from falling short of its step.
const STEP_TOLERANCE: f64 = 1e-9;
/// The largest argument of a curve, as for any other number in a scene.
const LARGEST_ARGUMENT: f64 = 1e9;

const ENDS: [(&str, Ends); 3] = [("in", Ends::In), ("out", Ends::Out), ("in-out", Ends::InOut)];

const CURVES: [(&str, Curve); 10] = [
    ("quad", Curve::Power(2)),
    ("cubic", Curve::Power(3)),
    ("quart", Curve::Power(4)),
    ("quint", Curve::Power(5)),
    ("sine", Curve::Sine),
    ("expo", Curve::Expo),
    ("circ", Curve::Circ),
    ("back", Curve::Back),
    ("elastic", Curve::Elastic),
    ("bounce", Curve::Bounce),
];

/// The curves that CSS names.
const CSS: [(&str, Ease); 5] = [
    ("linear", Ease::Linear),
    ("ease", Ease::Bezier([0.25, 0.1, 0.25, 1.0])),
    ("ease-in", Ease::Bezier([0.42, 0.0, 1.0, 1.0])),
    ("ease-out", Ease::Bezier([0.0, 0.0, 0.58, 1.0])),
    ("ease-in-out", Ease::Bezier([0.42, 0.0, 0.58, 1.0])),
];

impl Ease {
    /// How far along it is at `time`, which runs from 0 to 1. The ends are exact.
    pub fn at(self, time: f64) -> f64 {
        if time <= 0.0 || time >= 1.0 {
            return time;
        }
        match self {
            Self::Linear => time,
            Self::Steps(count) => (time * count + STEP_TOLERANCE).floor() / count,
            Self::Bezier(handles) => bezier(handles, time),
            Self::Penner(Ends::In, curve) => curve.slow_start(time, false),
            Self::Penner(Ends::Out, curve) => 1.0 - curve.slow_start(1.0 - time, false),
            Self::Penner(Ends::InOut, curve) if time < 0.5 => curve.slow_start(2.0 * time, true) / 2.0,
            Self::Penner(Ends::InOut, curve) => 1.0 - curve.slow_start(2.0 - 2.0 * time, true) / 2.0,
        }
    }

    /// Libraries spell one curve `out-quad`, `easeOutQuad` and `quad_out`; all are taken.
    fn named(text: &str) -> Option<Self> {
        let letters = |text: &str| text.to_lowercase().replace(['-', '_', ' ', '.'], "");
        let text = letters(text);
        if let Some((_, ease)) = CSS.iter().find(|(name, _)| letters(name) == text) {
            return Some(*ease);
        }
        let text = text.replace("ease", "");
        for (name, curve) in CURVES {
            if let Some(rest) = text.strip_prefix(name).or(text.strip_suffix(name)) {
                let &(_, ends) = ENDS.iter().find(|(name, _)| letters(name) == rest)?;
                return Some(Self::Penner(ends, curve));
            }
        }
        None
    }

    /// Reads `steps(4)` or `cubic-bezier(0, 0, 1, 1)`, from the text before and after its opening bracket.
    fn called(function: &str, arguments: &str) -> Option<Self> {
        let mut numbers = Vec::new();
        for argument in arguments.trim_end().strip_suffix(')')?.split(',') {
            let number: f64 = argument.trim().parse().ok()?;
            if !(-LARGEST_ARGUMENT..=LARGEST_ARGUMENT).contains(&number) {
                return None;
            }
            numbers.push(number);
        }
        match (function.trim().to_lowercase().as_str(), &numbers[..]) {
            ("steps", &[count]) if count >= 1.0 && count.fract() == 0.0 => Some(Self::Steps(count)),
            ("cubic-bezier", &[x1 @ 0.0..=1.0, y1, x2 @ 0.0..=1.0, y2]) => Some(Self::Bezier([x1, y1, x2, y2])),
            _ => None,
        }
    }

    /// The usual spelling of each named curve.
    fn names() -> Vec<String> {
        let penner = CURVES.iter().flat_map(|(curve, _)| ENDS.map(|(ends, _)| format!("{ends}-{curve}")));
        CSS.iter().map(|(name, _)| name.to_string()).chain(penner).collect()
    }
}

impl Curve {
    /// The "in" form. Penner widens `back` and `elastic` when they are one half of an "in-out".
    fn slow_start(self, t: f64, half: bool) -> f64 {
        // Penner's constants. This strength makes `back` overshoot by a tenth, and the factor keeps that in an
        // "in-out".
        const BACK_STRENGTH: f64 = 1.70158;
        const BACK_HALF_FACTOR: f64 = 1.525;
        const ELASTIC_PERIOD: f64 = 0.3;
        const ELASTIC_HALF_PERIOD: f64 = 0.45;
        // `expo` and `elastic` double this many times, so they start within a thousandth of zero.
        const DOUBLINGS: f64 = 10.0;

        let exponential = || libm::exp2(DOUBLINGS * (t - 1.0));
        match self {
            // Unlike `powi`, plain multiplication gives the same bits on every machine.
            Self::Power(power) => (0..power).fold(1.0, |product, _| product * t),
            Self::Sine => 1.0 - libm::cos(t * FRAC_PI_2),
            Self::Expo => exponential(),
            Self::Circ => 1.0 - (1.0 - t * t).sqrt(),
            Self::Back => {
                let strength = if half { BACK_STRENGTH * BACK_HALF_FACTOR } else { BACK_STRENGTH };
                t * t * ((strength + 1.0) * t - strength)
            }
            Self::Elastic => {
                let period = if half { ELASTIC_HALF_PERIOD } else { ELASTIC_PERIOD };
                exponential() * libm::cos((t - 1.0) * TAU / period)
            }
            Self::Bounce => bounce_height(1.0 - t),
        }
    }
}

/// The height of a ball that is dropped from 1 at time 0, and comes to rest at time 1.
fn bounce_height(time: f64) -> f64 {
    // The middle and the half width of four parabolas, each a quarter as high as the last.
    const ARCS: [(f64, f64); 4] = [(0.0, 1.0), (1.5, 0.5), (2.25, 0.25), (2.625, 0.125)];
    // Where the last of them ends.
    const SPAN: f64 = 2.75;

    let x = time * SPAN;
    let current = ARCS.into_iter().find(|(middle, half_width)| x < middle + half_width);
    let (middle, half_width) = current.unwrap_or(ARCS[ARCS.len() - 1]);
    half_width * half_width - (x - middle) * (x - middle)
}

/// The y at `x` of a cubic Bézier curve from (0, 0) to (1, 1).
fn bezier([x1, y1, x2, y2]: [f64; 4], x: f64) -> f64 {
    bezier_y([Vec2::ZERO, Vec2::new(x1, y1), Vec2::new(x2, y2), Vec2::ONE], x)
}

impl Key for Ease {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let text = String::read(node, reader)?;
        if let Some((function, arguments)) = text.split_once('(') {
            let expected = "expected \"steps(n)\", or \"cubic-bezier(x1, y1, x2, y2)\" with each x from 0 to 1";
            return Self::called(function, arguments).or_else(|| reader.refuse(node.span(), expected));
        }
        let name = At { value: text.as_str(), span: node.span() };
        Self::named(&text).or_else(|| reader.unknown("easing", name, Self::names().iter().map(String::as_str)))
    }

    fn schema() -> Schema {
        json!({ "type": "string", "examples": Self::names() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn curves_have_their_published_values() {
        let cases = [
            ("in-quad", 0.5, 0.25),
            ("easeOutCubic", 0.5, 0.875),
            ("quart_in_out", 0.25, 0.03125),
            ("in-out-sine", 1.0 / 3.0, 0.25),
            ("in-expo", 0.5, 0.03125),
            ("out-circ", 0.4, 0.8),
            ("in-back", 0.5, -0.0876975),
            ("in-out-back", 0.25, -0.0996818),
            ("out-elastic", 0.5, 1.015625),
            ("in-out-elastic", 0.25, 0.0119694),
            ("out-bounce", 0.5, 0.765625),
            ("out-bounce", 0.95, 0.9845313),
            ("ease", 0.5, 0.8024034),
        ];
        for (name, time, expected) in cases {
            let found = Ease::named(name).unwrap().at(time);
            assert!((found - expected).abs() < 1e-6, "{name} gave {found}");
        }
        assert_eq!(Ease::called("steps", "4)").unwrap().at(0.74), 0.5);
    }
}
