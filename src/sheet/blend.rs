//! Blend modes for the layers within a cell.
//!
//! They are Aseprite's, rounded at every step as Aseprite rounds, so that the result equals its export.

use std::array::from_fn;

use crate::base::{Pixmap, Rect, Rgba, multiply};

/// How a layer's colours mix with those below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LayerBlend {
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
    Addition,
    Subtract,
    Divide,
}

/// Each mode's name in an export, in the order of their numbers in a file.
const MODES: [(&str, LayerBlend); 19] = [
    ("normal", LayerBlend::Normal),
    ("multiply", LayerBlend::Multiply),
    ("screen", LayerBlend::Screen),
    ("overlay", LayerBlend::Overlay),
    ("darken", LayerBlend::Darken),
    ("lighten", LayerBlend::Lighten),
    ("color_dodge", LayerBlend::ColorDodge),
    ("color_burn", LayerBlend::ColorBurn),
    ("hard_light", LayerBlend::HardLight),
    ("soft_light", LayerBlend::SoftLight),
    ("difference", LayerBlend::Difference),
    ("exclusion", LayerBlend::Exclusion),
    ("hsl_hue", LayerBlend::Hue),
    ("hsl_saturation", LayerBlend::Saturation),
    ("hsl_color", LayerBlend::Color),
    ("hsl_luminosity", LayerBlend::Luminosity),
    ("addition", LayerBlend::Addition),
    ("subtract", LayerBlend::Subtract),
    ("divide", LayerBlend::Divide),
];

impl LayerBlend {
    pub fn from_number(number: u16) -> Option<Self> {
        MODES.get(usize::from(number)).map(|&(_, mode)| mode)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        MODES.into_iter().find(|&(known, _)| known == name).map(|(_, mode)| mode)
    }

    /// Blends `pixels` into `rect` of the canvas.
    pub fn draw(self, canvas: &mut Pixmap, pixels: &Pixmap, rect: Rect, opacity: u8) {
        let replaces = self == Self::Normal && opacity == 255;
        for (from, to) in rect.rows().enumerate() {
            for (below, &above) in canvas.row_mut(to)[rect.columns()].iter_mut().zip(pixels.row(from)) {
                match above.a {
                    0 => {}
                    255 if replaces => *below = above,
                    _ => *below = self.apply(*below, above, opacity),
                }
            }
        }
    }

    /// `above` laid on `below`. The mode counts for less where `below` is translucent.
    fn apply(self, below: Rgba, above: Rgba, opacity: u8) -> Rgba {
        let alpha = multiply(above.a, opacity);
        if below.a == 0 {
            return Rgba { a: alpha, ..above };
        }
        let backdrop = [below.r, below.g, below.b];
        let source = [above.r, above.g, above.b];
        let covered = below.a + (alpha - multiply(below.a, alpha));
        let over = |color: [u8; 3]| -> [u8; 3] {
            from_fn(|i| {
                let from = i32::from(backdrop[i]);
                let to = i32::from(color[i]);
                (from + (to - from) * i32::from(alpha) / i32::from(covered)) as u8
            })
        };
        let mut color = over(source);
        if self != Self::Normal {
            let mixed = over(self.mix(backdrop, source));
            // Aseprite moves from the normal result toward the mixed one twice: by the alpha below, then by the
            // overlap.
            for weight in [below.a, multiply(below.a, alpha)] {
                color = from_fn(|i| toward(color[i], mixed[i], weight));
            }
        }
        Rgba::new(color[0], color[1], color[2], covered)
    }

    /// The colour where both are opaque.
    fn mix(self, backdrop: [u8; 3], source: [u8; 3]) -> [u8; 3] {
        let by_channel = |mix: fn(u8, u8) -> u8| from_fn(|i| mix(backdrop[i], source[i]));
        let by_color = |mix: fn(Rgb, Rgb) -> Rgb| mix(backdrop.map(unit), source.map(unit)).map(|c| (255.0 * c) as u8);
        match self {
            Self::Normal => source,
            Self::Multiply => by_channel(multiply),
            Self::Screen => by_channel(screen),
            Self::Overlay => by_channel(|b, s| hard_light(s, b)),
            Self::Darken => by_channel(u8::min),
            Self::Lighten => by_channel(u8::max),
            Self::ColorDodge => by_channel(|b, s| divide(b, 255 - s)),
            Self::ColorBurn => by_channel(|b, s| 255 - divide(255 - b, s)),
            Self::HardLight => by_channel(hard_light),
            Self::SoftLight => by_channel(soft_light),
            Self::Difference => by_channel(u8::abs_diff),
            Self::Exclusion => by_channel(|b, s| screen(b, s) - multiply(b, s)),
            Self::Hue => by_color(|b, s| with_luminosity(with_saturation(s, saturation(b)), luminosity(b))),
            Self::Saturation => by_color(|b, s| with_luminosity(with_saturation(b, saturation(s)), luminosity(b))),
            Self::Color => by_color(|b, s| with_luminosity(s, luminosity(b))),
            Self::Luminosity => by_color(|b, s| with_luminosity(b, luminosity(s))),
            Self::Addition => by_channel(u8::saturating_add),
            Self::Subtract => by_channel(u8::saturating_sub),
            Self::Divide => by_channel(divide),
        }
    }
}

/// Moves `weight / 255` of the way. The shifts round a step down differently from a step up, so no division will do.
fn toward(from: u8, to: u8, weight: u8) -> u8 {
    let scaled = (i32::from(to) - i32::from(from)) * i32::from(weight) + 128;
    (i32::from(from) + (((scaled >> 8) + scaled) >> 8)) as u8
}

fn screen(backdrop: u8, source: u8) -> u8 {
    backdrop + (source - multiply(backdrop, source))
}

fn hard_light(backdrop: u8, source: u8) -> u8 {
    if source < 128 { multiply(backdrop, 2 * source) } else { screen(backdrop, source - (255 - source)) }
}

fn divide(backdrop: u8, source: u8) -> u8 {
    match (u32::from(backdrop), u32::from(source)) {
        (0, _) => 0,
        (backdrop, source) if backdrop >= source => 255,
        (backdrop, source) => ((backdrop * 255 + source / 2) / source) as u8,
    }
}

/// The formula of W3C Compositing and Blending, as are those below.
fn soft_light(backdrop: u8, source: u8) -> u8 {
    let b = unit(backdrop);
    let s = unit(source);
    let lit = if b <= 0.25 { ((16.0 * b - 12.0) * b + 4.0) * b } else { b.sqrt() };
    let mixed = if s <= 0.5 { b - (1.0 - 2.0 * s) * b * (1.0 - b) } else { b + (2.0 * s - 1.0) * (lit - b) };
    (mixed * 255.0 + 0.5) as u8
}

/// Channels from 0 to 1.
type Rgb = [f64; 3];

fn unit(level: u8) -> f64 {
    f64::from(level) / 255.0
}

fn least_and_most([r, g, b]: Rgb) -> (f64, f64) {
    (r.min(g).min(b), r.max(g).max(b))
}

/// The weights are the W3C's: those of Rec. 601, rounded.
fn luminosity([r, g, b]: Rgb) -> f64 {
    0.3 * r + 0.59 * g + 0.11 * b
}

fn saturation(color: Rgb) -> f64 {
    let (least, most) = least_and_most(color);
    most - least
}

fn with_luminosity(color: Rgb, wanted: f64) -> Rgb {
    let shift = wanted - luminosity(color);
    let mut color = color.map(|c| c + shift);
    let middle = luminosity(color);
    let (least, most) = least_and_most(color);
    if least < 0.0 {
        color = color.map(|c| middle + (c - middle) * middle / (middle - least));
    }
    if most > 1.0 {
        color = color.map(|c| middle + (c - middle) * (1.0 - middle) / (most - middle));
    }
    color
}

/// Stretches the channels to run from 0 to `wanted`. A grey has no hue to keep, and becomes black.
fn with_saturation(color: Rgb, wanted: f64) -> Rgb {
    let (least, most) = least_and_most(color);
    if most > least { color.map(|c| (c - least) * wanted / (most - least)) } else { [0.0; 3] }
}
