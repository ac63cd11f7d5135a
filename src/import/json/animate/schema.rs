//! `Animation.json` as it is written. Each key has a long spelling, and a short one for "optimised" exports.
//!
//! The BetterTextureAtlas extension adds a few keys, and may keep symbols and metadata in files of their own.

use serde::{Deserialize, de::IgnoredAny};

use crate::{
    base::{Affine, Vec2},
    import::json::{
        JsonPoint,
        syntax::{Entries, JsonBool, JsonNumber, JsonText},
    },
};

#[derive(Deserialize)]
pub struct AnimationJson {
    #[serde(rename = "ANIMATION", alias = "AN")]
    pub main: SymbolJson,
    #[serde(default, rename = "SYMBOL_DICTIONARY", alias = "SD")]
    pub dictionary: DictionaryJson,
    #[serde(alias = "MD")]
    pub metadata: Option<MetadataJson>,
}

#[derive(Default, Deserialize)]
pub struct DictionaryJson {
    #[serde(default, rename = "Symbols", alias = "S")]
    pub symbols: Vec<SymbolJson>,
}

#[derive(Deserialize)]
pub struct MetadataJson {
    #[serde(alias = "FRT")]
    pub framerate: Option<JsonNumber>,
}

#[derive(Deserialize)]
#[serde(expecting = "a symbol")]
pub struct SymbolJson {
    #[serde(default, rename = "SYMBOL_name", alias = "SN")]
    pub name: JsonText,
    #[serde(rename = "TIMELINE", alias = "TL")]
    pub timeline: TimelineJson,
}

#[derive(Deserialize)]
#[serde(expecting = "a timeline")]
pub struct TimelineJson {
    /// Top first.
    #[serde(default, rename = "LAYERS", alias = "L")]
    pub layers: Vec<LayerJson>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a layer")]
pub struct LayerJson {
    #[serde(rename = "Layer_name", alias = "LN")]
    pub name: JsonText,
    #[serde(rename = "Layer_type", alias = "LT")]
    pub kind: String,
    /// The name of the layer that masks it.
    #[serde(rename = "Clipped_by", alias = "Clpb")]
    pub mask: Option<JsonText>,
    #[serde(rename = "Frames", alias = "FR")]
    pub keyframes: Vec<KeyframeJson>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a keyframe")]
pub struct KeyframeJson {
    #[serde(rename = "name", alias = "N")]
    pub label: Option<JsonText>,
    #[serde(alias = "I")]
    pub index: JsonNumber,
    #[serde(alias = "DU")]
    pub duration: Option<JsonNumber>,
    /// Bottom first.
    #[serde(alias = "E")]
    pub elements: Vec<ElementJson>,
    #[serde(alias = "C")]
    pub color: Option<Box<ColorJson>>,
    #[serde(alias = "F")]
    pub filters: Option<Entries<FilterJson>>,
    #[serde(alias = "B")]
    pub blend: Option<JsonText>,
    /// The easing of a tween. Unless the keyframe lasts one frame, the frames in between were not exported.
    #[serde(alias = "TWN")]
    pub tween: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(expecting = "an element")]
pub struct ElementJson {
    #[serde(rename = "SYMBOL_Instance", alias = "SI")]
    pub symbol: Option<Box<InstanceJson>>,
    #[serde(rename = "ATLAS_SPRITE_instance", alias = "ASI")]
    pub sprite: Option<Box<InstanceJson>>,
    #[serde(rename = "textFIELD_Instance", alias = "TFI")]
    pub text: Option<IgnoredAny>,
}

/// A use of a symbol or of a sprite.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an instance")]
pub struct InstanceJson {
    #[serde(rename = "SYMBOL_name", alias = "SN")]
    pub symbol: JsonText,
    #[serde(rename = "name", alias = "N")]
    pub sprite: JsonText,
    #[serde(rename = "Instance_Name", alias = "IN")]
    pub instance_name: JsonText,
    #[serde(rename = "symbolType", alias = "ST")]
    pub kind: String,
    #[serde(rename = "firstFrame", alias = "FF")]
    pub first_frame: Option<JsonNumber>,
    #[serde(rename = "lastFrame", alias = "LF")]
    pub last_frame: Option<JsonNumber>,
    #[serde(rename = "loop", alias = "LP")]
    pub looping: Option<String>,
    #[serde(rename = "Matrix3D", alias = "M3D", alias = "Matrix", alias = "MX")]
    matrix: Option<MatrixJson>,
    /// Early exports place sprites with this, and no matrix.
    #[serde(rename = "Position", alias = "POS")]
    position: Option<JsonPoint>,
    /// Early exports put a symbol's sprite here, not in its timeline.
    #[serde(alias = "BM")]
    pub bitmap: Option<Box<InstanceJson>>,
    #[serde(alias = "C")]
    pub color: Option<Box<ColorJson>>,
    #[serde(alias = "F")]
    pub filters: Option<Entries<FilterJson>>,
    #[serde(alias = "B")]
    pub blend: Option<JsonText>,
}

impl InstanceJson {
    pub fn transform(&self) -> Affine {
        let position = self.position.map_or(Vec2::ZERO, |point| Vec2::new(point.x.0, point.y.0));
        self.matrix.as_ref().map_or(Affine::translation(position), |matrix| matrix.flat)
    }

    /// Whether its matrix tilts it out of the plane.
    pub fn is_3d(&self) -> bool {
        self.matrix.as_ref().is_some_and(|matrix| matrix.is_3d)
    }
}

/// Six numbers, or sixteen as a list or as `m00` to `m33`.
#[derive(Deserialize)]
#[serde(try_from = "Entries<JsonNumber>")]
struct MatrixJson {
    flat: Affine,
    is_3d: bool,
}

impl TryFrom<Entries<JsonNumber>> for MatrixJson {
    type Error = String;

    fn try_from(Entries(mut items): Entries<JsonNumber>) -> Result<Self, String> {
        // The keys of an object sort into the order of a list, whose own keys are all empty.
        items.sort_by(|a, b| a.0.cmp(&b.0));
        let item = |index: usize| items[index].1.0;
        let pair = |index: usize| Vec2::new(item(index), item(index + 1));
        match items.len() {
            6 => Ok(Self { flat: Affine { x: pair(0), y: pair(2), shift: pair(4) }, is_3d: false }),
            16 => {
                // Each four are one of the x, y and z axes, or the shift. A flat matrix gives x and y no depth.
                let is_3d = item(2) != 0.0 || item(6) != 0.0;
                Ok(Self { flat: Affine { x: pair(0), y: pair(4), shift: pair(12) }, is_3d })
            }
            count => Err(format!("a matrix has 6 or 16 numbers, not {count}")),
        }
    }
}

/// A colour effect. Its `mode` tells which of the other keys count.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ColorJson {
    #[serde(alias = "M")]
    pub mode: String,
    #[serde(alias = "BRT", alias = "Brightness")]
    pub brightness: JsonNumber,
    #[serde(alias = "TC")]
    pub tint_color: String,
    #[serde(alias = "TM")]
    pub tint_multiplier: JsonNumber,
    #[serde(alias = "RM", alias = "RedMultiplier")]
    pub red_multiplier: Option<JsonNumber>,
    #[serde(alias = "GM")]
    pub green_multiplier: Option<JsonNumber>,
    #[serde(alias = "BM")]
    pub blue_multiplier: Option<JsonNumber>,
    #[serde(alias = "AM")]
    pub alpha_multiplier: Option<JsonNumber>,
    #[serde(alias = "RO")]
    pub red_offset: JsonNumber,
    #[serde(alias = "GO")]
    pub green_offset: JsonNumber,
    #[serde(alias = "BO")]
    pub blue_offset: JsonNumber,
    #[serde(alias = "AO", alias = "AlphaOffset")]
    pub alpha_offset: JsonNumber,
}

/// A filter. Animate lists them by name; the extension puts each one's `name` inside it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a filter")]
pub struct FilterJson {
    #[serde(alias = "N")]
    pub name: String,
    #[serde(alias = "BLX")]
    pub blur_x: JsonNumber,
    #[serde(alias = "BLY")]
    pub blur_y: JsonNumber,
    #[serde(alias = "Q")]
    pub quality: JsonNumber,
    #[serde(alias = "C")]
    pub color: JsonText,
    #[serde(alias = "A")]
    pub alpha: Option<JsonNumber>,
    #[serde(alias = "STR")]
    pub strength: Option<JsonNumber>,
    #[serde(alias = "AL")]
    pub angle: JsonNumber,
    #[serde(alias = "DST", alias = "D")]
    pub distance: JsonNumber,
    #[serde(alias = "IN")]
    pub inner: JsonBool,
    #[serde(alias = "KK")]
    pub knockout: JsonBool,
    #[serde(alias = "HO")]
    pub hide_object: JsonBool,
}
