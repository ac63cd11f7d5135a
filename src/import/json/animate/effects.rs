//! What an instance or a keyframe does to its picture: a colour effect, filters and a blend mode.

use std::collections::BTreeSet;

use super::schema::{ColorJson, FilterJson};
use crate::{
    base::{Affine, sin_cos},
    import::json::syntax::{Entries, JsonNumber},
    sheet::{
        blend::LayerBlend,
        parts::{ColorTransform, Content, Glow, Part, PartFilter},
    },
};

/// Animate's own greatest blur, distance and strength.
const MOST_FILTER_VALUE: f64 = 255.0;
/// Animate's "high" quality blurs this many times.
const MOST_PASSES: f64 = 3.0;

/// The kinds of thing that a file uses and that are not drawn, in words for a note.
pub type Undrawn = BTreeSet<&'static str>;

#[derive(Clone, Debug, PartialEq)]
pub struct InstanceEffects {
    pub color: ColorTransform,
    /// In the order in which they apply, which is before the colour.
    pub filters: Vec<PartFilter>,
    pub blend: LayerBlend,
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
            color: color.map_or(ColorTransform::IDENTITY, color_transform),
            filters: filters.filter_map(|(key, json)| filter(key, json, undrawn)).collect(),
            blend: blend.map_or(LayerBlend::Normal, |blend| blend_mode(blend, undrawn)),
        }
    }

    /// Some parts with these effects, moved by `transform`.
    pub fn applied_to(&self, mut parts: Vec<Part>, transform: Affine) -> Vec<Part> {
        let is_plain =
            self.color == ColorTransform::IDENTITY && self.filters.is_empty() && self.blend == LayerBlend::Normal;
        // Most symbols only move what they hold, and a group for each would double the size of a tree.
        if is_plain || parts.is_empty() {
            for part in &mut parts {
                part.transform = part.transform.then(&transform);
            }
            return parts;
        }
        let content = Content::Group { parts, filters: self.filters.clone() };
        vec![Part { transform, color: self.color, blend: self.blend, content }]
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

fn color_transform(json: &ColorJson) -> ColorTransform {
    let factor = |number: Option<JsonNumber>| number.map_or(1.0, |number| number.0);
    match json.mode.as_str() {
        "Alpha" | "CA" => ColorTransform::tint([1.0, 1.0, 1.0, factor(json.alpha_multiplier)]),
        "Tint" | "T" => toward(opaque(&json.tint_color), json.tint_multiplier.0),
        "Brightness" | "CBRT" => {
            let level = if json.brightness.0 < 0.0 { 0.0 } else { 1.0 };
            toward([level; 4], json.brightness.0.abs())
        }
        "Advanced" | "AD" => {
            let factors = [json.red_multiplier, json.green_multiplier, json.blue_multiplier, json.alpha_multiplier];
            let offsets = [json.red_offset, json.green_offset, json.blue_offset, json.alpha_offset];
            let add = offsets.map(|offset| offset.0 as f32 / 255.0);
            ColorTransform { add, ..ColorTransform::tint(factors.map(factor)) }
        }
        _ => ColorTransform::IDENTITY,
    }
}

/// Moves every colour a `share` of the way to this one.
fn toward([red, green, blue, _]: [f32; 4], share: f64) -> ColorTransform {
    let share = share as f32;
    let kept = 1.0 - share;
    ColorTransform { multiply: [kept, kept, kept, 1.0], add: [red * share, green * share, blue * share, 0.0] }
}

/// The filter that is listed under `key`, which is empty in the extension's exports.
fn filter(key: &str, json: &FilterJson, undrawn: &mut Undrawn) -> Option<PartFilter> {
    let name = if key.is_empty() { &json.name } else { key };
    // The extension writes strength as a percentage.
    let full_strength = if key.is_empty() { 100.0 } else { 1.0 };
    let glow = match name.to_lowercase().as_str() {
        "blurfilter" | "blf" => None,
        "glowfilter" | "gf" | "dropshadowfilter" | "dsf" => Some(glow(json, full_strength)),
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
    Some(PartFilter { radius, passes: json.quality.0.clamp(1.0, MOST_PASSES) as u32, glow })
}

fn glow(json: &FilterJson, full_strength: f64) -> Glow {
    let alpha = json.alpha.map_or(1.0, |alpha| alpha.0.clamp(0.0, 1.0)) as f32;
    let strength = json.strength.map_or(1.0, |strength| strength.0 / full_strength);
    let distance = json.distance.0.clamp(-MOST_FILTER_VALUE, MOST_FILTER_VALUE);
    let (sin, cos) = sin_cos(json.angle.0);
    Glow {
        color: opaque(&json.color.0).map(|channel| channel * alpha),
        strength: strength.clamp(0.0, MOST_FILTER_VALUE) as f32,
        offset: [cos, sin].map(|share| (share * distance).round() as i32),
        is_inner: json.inner.0,
        knocks_out: json.knockout.0,
        hides_picture: json.hide_object.0,
    }
}

/// The channels of a colour such as `#66CCFF`, from 0 to 1. Players take any other text for black.
fn opaque(written: &str) -> [f32; 4] {
    let [red, green, blue, _] = csscolorparser::parse(written).map_or([0.0; 4], |color| color.to_array());
    [red, green, blue, 1.0]
}
