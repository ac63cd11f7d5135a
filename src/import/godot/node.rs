//! How an AnimatedSprite node shows its frames.

use super::{
    resources::Resources,
    syntax::{Section, Value},
};
use crate::{
    base::{Result, Size, Time},
    import::text,
};

/// Properties that change a node's picture in Godot, and that a sheet cannot hold.
pub(super) const NOT_APPLIED: [&str; 7] =
    ["scale", "rotation", "rotation_degrees", "skew", "modulate", "self_modulate", "material"];

/// Where a node draws a texture.
#[derive(Clone, Copy)]
pub(super) struct NodePlacement {
    pub centered: bool,
    /// In pixels, rightward and downward. A flip does not mirror it.
    pub offset: [f64; 2],
    /// In x and in y.
    pub flip: [bool; 2],
}

/// A [`NodePlacement`] that can be hashed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PlacementKey {
    centered: bool,
    offset_bits: [u64; 2],
    flip: [bool; 2],
}

impl NodePlacement {
    /// The placement of a node of this `class`, given its `offset` and the means to read its flags.
    pub fn new(class: &str, [x, y]: [f64; 2], flag: impl Fn(&str) -> Option<bool>) -> Self {
        let y_grows_upward = class.ends_with("3D");
        Self {
            centered: flag("centered").unwrap_or(true),
            // Unlike `-y`, this never gives a negative zero, whose bits would make another key.
            offset: [x, if y_grows_upward { 0.0 - y } else { y }],
            flip: ["flip_h", "flip_v"].map(|key| flag(key).unwrap_or(false)),
        }
    }

    pub fn key(self) -> PlacementKey {
        PlacementKey { centered: self.centered, offset_bits: self.offset.map(f64::to_bits), flip: self.flip }
    }

    /// The node's origin in a cell of this size; `None` if that is just the top-left corner.
    pub fn pivot(self, size: Size) -> Option<[f64; 2]> {
        let [x, y] = self.offset;
        if self.centered {
            Some([f64::from(size.width) / 2.0 - x, f64::from(size.height) / 2.0 - y])
        } else {
            (self.offset != [0.0; 2]).then_some([0.0 - x, 0.0 - y])
        }
    }
}

/// What a node adds to its SpriteFrames. The default is for those of no node.
pub(super) struct SpriteNode<'a> {
    pub name: Option<&'a str>,
    pub placement: NodePlacement,
    /// Without its sign.
    pub speed_scale: Time,
    /// Whether the speed scale is negative.
    pub is_backward: bool,
    /// Those of [`NOT_APPLIED`] that it sets.
    pub not_applied: Vec<&'static str>,
}

impl Default for SpriteNode<'_> {
    fn default() -> Self {
        let placement = NodePlacement { centered: true, offset: [0.0; 2], flip: [false; 2] };
        Self { name: None, placement, speed_scale: Time::new(1, 1), is_backward: false, not_applied: Vec::new() }
    }
}

impl<'a> SpriteNode<'a> {
    pub fn read(file: &Resources, node: &'a Section) -> Result<Self> {
        let properties = &node.properties;
        let class = node.attributes.word("type").unwrap_or_default();
        let flag = |key: &str| properties.word(key).map(|word| word == "true");
        let placement = NodePlacement::new(class, file.vector(properties, "offset")?, flag);
        let (speed_scale, is_backward) = match properties.get("speed_scale") {
            Some(value) => signed(file, value)?,
            None => (Time::new(1, 1), false),
        };
        let not_applied = NOT_APPLIED.into_iter().filter(|key| properties.get(key).is_some()).collect();
        Ok(Self { name: node.attributes.word("name"), placement, speed_scale, is_backward, not_applied })
    }
}

/// A number as the exact decimal that is written, and whether it is negative.
pub(super) fn signed(file: &Resources, value: &Value) -> Result<(Time, bool)> {
    let not_a_number = || file.problem(&value.span, "expected a number");
    let number = value.number().ok_or_else(not_a_number)?;
    let exact = text::decimal(number.abs()).ok_or_else(not_a_number)?;
    Ok((exact, number < 0.0))
}
