//! What an instance or a keyframe does to its picture: a colour effect, filters and a blend mode.

use std::{array::from_fn, collections::BTreeSet};

use super::schema::{ColorJson, FilterJson};
use crate::{
    base::{Rgba, sin_cos},
    import::json::syntax::{Entries, JsonNumber},
    sheet::blend::LayerBlend,
};

/// Animate's own greatest blur, distance and strength.
const MOST_FILTER_VALUE: f64 = 255.0;
/// Animate's "high" quality blurs this many times.
const MOST_PASSES: f64 = 3.0;

/// Red, green, blue and alpha from 0 to 1, the first three multiplied by the last.
pub type FloatPixel = [f32; 4];

/// Where alpha is in a [`FloatPixel`].
pub const ALPHA: usize = 3;

/// The kinds of thing that a file uses and that are not drawn, in words for a note.
pub type Undrawn = BTreeSet<&'static str>;

#[derive(Clone, Debug, PartialEq)]
pub struct InstanceEffects {
    pub color: ColorTransform,
    /// In the order in which they apply, which is before the colour.
    pub filters: Vec<SymbolFilter>,
    pub blend: LayerBlend,
}

/// Multiplies each straight channel, from 0 to 1, and then adds to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColorTransform {
    multiply: [f32; 4],
    add: [f32; 4],
}

/// A blur, or a glow that is made from one. Its distances are in the finished picture's pixels, whatever the scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SymbolFilter {
    /// How far one pass of the box blur reaches, across and down.
    pub radius: [u32; 2],
    pub passes: u32,
    pub glow: Option<Glow>,
}

/// A coloured copy of a picture's blurred outline. A drop shadow is one that is moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glow {
    pub color: FloatPixel,
    /// What the blurred alpha is multiplied by.
    pub strength: f32,
    pub offset: [i32; 2],
    pub is_inner: bool,
    /// Whether the picture itself is left out, and leaves a hole in an outer glow.
    pub knocks_out: bool,
    /// Whether the picture itself is left out, and leaves no hole.
    pub hides_picture: bool,
}

impl InstanceEffects {
    pub fn new(
        color: Option<&ColorJson>,
        filters: Option<&Entries<FilterJson>>,
        blend: Option<&str>,
        undrawn: &mut Undrawn,
    ) -> Self {
        let filters = filters.iter().flat_map(|filters| &filters.0);
        Self {
            color: color.map_or(ColorTransform::IDENTITY, ColorTransform::new),
            filters: filters.filter_map(|(key, filter)| SymbolFilter::new(key, filter, undrawn)).collect(),
            blend: blend.map_or(LayerBlend::Normal, |blend| blend_mode(blend, undrawn)),
        }
    }

    /// Whether the parts must be put together before these apply.
    pub fn needs_group(&self) -> bool {
        !self.filters.is_empty() || self.blend != LayerBlend::Normal
    }
}

/// A mode by its name, or by its number in OpenFL, which is how the extension writes it.
fn blend_mode(written: &str, undrawn: &mut Undrawn) -> LayerBlend {
    match written.to_lowercase().as_str() {
        "" | "7" | "layer" | "10" | "normal" => LayerBlend::Normal,
        "0" | "add" => LayerBlend::Addition,
        "2" | "darken" => LayerBlend::Darken,
        "3" | "difference" => LayerBlend::Difference,
        "5" | "hardlight" => LayerBlend::HardLight,
        "8" | "lighten" => LayerBlend::Lighten,
        "9" | "multiply" => LayerBlend::Multiply,
        "11" | "overlay" => LayerBlend::Overlay,
        "12" | "screen" => LayerBlend::Screen,
        "14" | "subtract" => LayerBlend::Subtract,
        _ => {
            undrawn.insert("the alpha, erase and invert blend modes");
            LayerBlend::Normal
        }
    }
}

impl ColorTransform {
    pub const IDENTITY: Self = Self { multiply: [1.0; 4], add: [0.0; 4] };

    fn new(json: &ColorJson) -> Self {
        let factor = |number: Option<JsonNumber>| number.map_or(1.0, |number| number.0 as f32);
        match json.mode.as_str() {
            "Alpha" | "CA" => Self { multiply: [1.0, 1.0, 1.0, factor(json.alpha_multiplier)], ..Self::IDENTITY },
            "Tint" | "T" => Self::toward(opaque(&json.tint_color), json.tint_multiplier.0),
            "Brightness" | "CBRT" => {
                let level = if json.brightness.0 < 0.0 { 0.0 } else { 1.0 };
                Self::toward([level; 4], json.brightness.0.abs())
            }
            "Advanced" | "AD" => {
                let factors = [json.red_multiplier, json.green_multiplier, json.blue_multiplier, json.alpha_multiplier];
                let offsets = [json.red_offset, json.green_offset, json.blue_offset, json.alpha_offset];
                Self { multiply: factors.map(factor), add: offsets.map(|offset| offset.0 as f32 / 255.0) }
            }
            _ => Self::IDENTITY,
        }
    }

    /// Moves every colour a `share` of the way to this one.
    fn toward([red, green, blue, _]: FloatPixel, share: f64) -> Self {
        let share = share as f32;
        let kept = 1.0 - share;
        Self { multiply: [kept, kept, kept, 1.0], add: [red * share, green * share, blue * share, 0.0] }
    }

    /// This transform, followed by `outer`.
    pub fn then(&self, outer: &Self) -> Self {
        Self {
            multiply: from_fn(|i| self.multiply[i] * outer.multiply[i]),
            add: from_fn(|i| self.add[i] * outer.multiply[i] + outer.add[i]),
        }
    }

    /// Whether it leaves nothing to see.
    pub fn hides(&self) -> bool {
        self.multiply[ALPHA] <= 0.0 && self.add[ALPHA] <= 0.0
    }

    /// The new colour of a pixel that is not transparent.
    #[inline]
    pub fn apply(&self, pixel: FloatPixel) -> FloatPixel {
        let old_alpha = pixel[ALPHA];
        let alpha = (old_alpha * self.multiply[ALPHA] + self.add[ALPHA]).clamp(0.0, 1.0);
        let channel = |i: usize| (pixel[i] / old_alpha * self.multiply[i] + self.add[i]).clamp(0.0, 1.0) * alpha;
        [channel(0), channel(1), channel(2), alpha]
    }

    /// Its numbers, to be hashed.
    pub fn bits(&self) -> [[u32; 4]; 2] {
        [self.multiply.map(f32::to_bits), self.add.map(f32::to_bits)]
    }
}

impl SymbolFilter {
    /// The filter that is listed under `key`, which is empty in the extension's exports.
    fn new(key: &str, json: &FilterJson, undrawn: &mut Undrawn) -> Option<Self> {
        let name = if key.is_empty() { &json.name } else { key };
        // The extension writes strength as a percentage.
        let full_strength = if key.is_empty() { 100.0 } else { 1.0 };
        let glow = match name.to_lowercase().as_str() {
            "blurfilter" | "blf" => None,
            "glowfilter" | "gf" | "dropshadowfilter" | "dsf" => Some(Glow::new(json, full_strength)),
            other => {
                undrawn.insert(match other {
                    "adjustcolorfilter" | "acf" => "Adjust Color filters",
                    "bevelfilter" | "bf" => "bevel filters",
                    _ => "gradient filters",
                });
                return None;
            }
        };
        let radius = [json.blur_x, json.blur_y].map(|width| (width.0.clamp(0.0, MOST_FILTER_VALUE) / 2.0) as u32);
        Some(Self { radius, passes: json.quality.0.clamp(1.0, MOST_PASSES) as u32, glow })
    }

    /// How far beyond a picture it may draw, across and down.
    pub fn reach(&self) -> [i32; 2] {
        let offset = self.glow.map_or([0; 2], |glow| glow.offset);
        from_fn(|axis| (self.radius[axis] * self.passes) as i32 + offset[axis].abs())
    }
}

impl Glow {
    fn new(json: &FilterJson, full_strength: f64) -> Self {
        let alpha = json.alpha.map_or(1.0, |alpha| alpha.0.clamp(0.0, 1.0)) as f32;
        let strength = json.strength.map_or(1.0, |strength| strength.0 / full_strength);
        let distance = json.distance.0.clamp(-MOST_FILTER_VALUE, MOST_FILTER_VALUE);
        let (sin, cos) = sin_cos(json.angle.0);
        Self {
            color: opaque(&json.color.0).map(|channel| channel * alpha),
            strength: strength.clamp(0.0, MOST_FILTER_VALUE) as f32,
            offset: [cos, sin].map(|share| (share * distance).round() as i32),
            is_inner: json.inner.0,
            knocks_out: json.knockout.0,
            hides_picture: json.hide_object.0,
        }
    }
}

/// A colour such as `#66CCFF`. Players take any other text for black.
fn opaque(written: &str) -> FloatPixel {
    let color = csscolorparser::parse(written).map_or(Rgba::CLEAR, |color| color.to_rgba8().into());
    premultiplied(Rgba { a: 255, ..color })
}

#[inline(always)]
pub fn premultiplied(pixel: Rgba) -> FloatPixel {
    let alpha = f32::from(pixel.a) / 255.0;
    let scale = alpha * (1.0 / 255.0);
    [f32::from(pixel.r) * scale, f32::from(pixel.g) * scale, f32::from(pixel.b) * scale, alpha]
}

#[inline(always)]
pub fn straight([red, green, blue, alpha]: FloatPixel) -> Rgba {
    let level = (alpha * 255.0 + 0.5) as u8;
    if level == 0 {
        return Rgba::CLEAR;
    }
    let scale = 255.0 / alpha;
    Rgba::new((red * scale + 0.5) as u8, (green * scale + 0.5) as u8, (blue * scale + 0.5) as u8, level)
}
