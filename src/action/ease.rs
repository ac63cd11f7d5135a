//! Easing curves.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::keys::{At, Key, Node, Reader, Schema, json};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Ease {
    #[default]
    Linear,
    Penner(Ends, Curve),
    Steps(f64),
    Bezier([f64; 4]),
}

/// Which ends are slow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ends {
    In,
    Out,
    InOut,
}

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
            Self::Steps(count) => (time * count + 1e-9).floor() / count,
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
        let (rest, curve) = CURVES
            .iter()
            .find_map(|&(name, curve)| Some((text.strip_prefix(name).or(text.strip_suffix(name))?, curve)))?;
        ENDS.iter().find(|(name, _)| letters(name) == rest).map(|&(_, ends)| Self::Penner(ends, curve))
    }

    fn called(function: &str, arguments: &str) -> Option<Self> {
        let numbers = arguments.trim_end().strip_suffix(')')?.split(',').map(|number| number.trim().parse().ok());
        let numbers: Vec<f64> =
            numbers.map(|number| number.filter(|number: &f64| number.abs() <= 1e9)).collect::<Option<_>>()?;
        match (function.trim().to_lowercase().as_str(), &numbers[..]) {
            ("steps", &[count]) if count >= 1.0 && count.fract() == 0.0 => Some(Self::Steps(count)),
            ("cubic-bezier", &[x1 @ 0.0..=1.0, y1, x2 @ 0.0..=1.0, y2]) => Some(Self::Bezier([x1, y1, x2, y2])),
            _ => None,
        }
    }

    fn names() -> Vec<String> {
        let penner = CURVES.iter().flat_map(|(curve, _)| ENDS.map(|(ends, _)| format!("{ends}-{curve}")));
        CSS.iter().map(|(name, _)| name.to_string()).chain(penner).collect()
    }
}

impl Curve {
    /// The "in" form. Penner widens `back` and `elastic` when they are one half of an "in-out".
    fn slow_start(self, t: f64, half: bool) -> f64 {
        match self {
            Self::Power(power) => (0..power).fold(1.0, |product, _| product * t),
            Self::Sine => 1.0 - libm::cos(t * FRAC_PI_2),
            Self::Expo => libm::exp2(10.0 * (t - 1.0)),
            Self::Circ => 1.0 - (1.0 - t * t).sqrt(),
            Self::Back => {
                let overshoot = 1.70158 * if half { 1.525 } else { 1.0 };
                t * t * ((overshoot + 1.0) * t - overshoot)
            }
            Self::Elastic => libm::exp2(10.0 * (t - 1.0)) * libm::cos((t - 1.0) * TAU / if half { 0.45 } else { 0.3 }),
            Self::Bounce => {
                // Four parabolas, each a quarter as high as the last, over a span of 2.75.
                let x = (1.0 - t) * 2.75;
                let (middle, reach) = [(0.0, 1.0), (1.5, 0.5), (2.25, 0.25)]
                    .into_iter()
                    .find(|(m, r)| x < m + r)
                    .unwrap_or((2.625, 0.125));
                reach * reach - (x - middle) * (x - middle)
            }
        }
    }
}

fn bezier([x1, y1, x2, y2]: [f64; 4], x: f64) -> f64 {
    let curve = |a: f64, b: f64, t: f64| 3.0 * (1.0 - t) * t * ((1.0 - t) * a + t * b) + t * t * t;
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        if curve(x1, x2, middle) < x { low = middle } else { high = middle }
    }
    curve(y1, y2, high)
}

impl Key for Ease {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let text = String::read(node, reader)?;
        match text.split_once('(') {
            Some((function, arguments)) => Self::called(function, arguments).or_else(|| {
                reader.refuse(
                    node.span(),
                    "expected \"steps(n)\", or \"cubic-bezier(x1, y1, x2, y2)\" with each x from 0 to 1",
                )
            }),
            None => Self::named(&text).or_else(|| {
                reader.unknown(
                    "easing",
                    At { value: &text, span: node.span() },
                    Self::names().iter().map(String::as_str),
                )
            }),
        }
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
