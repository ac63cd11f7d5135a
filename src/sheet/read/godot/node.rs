//! How an AnimatedSprite node shows its frames.

use super::{
    resources::Resources,
    syntax::{Section, Value},
};
use crate::base::{Result, Size, Time};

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

impl NodePlacement {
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
        let [x, y] = file.vector(properties, "offset")?;
        let y_grows_upward = node.attributes.word("type").is_some_and(|class| class.ends_with("3D"));
        let placement = NodePlacement {
            centered: properties.word("centered") != Some("false"),
            offset: [x, if y_grows_upward { 0.0 - y } else { y }],
            flip: ["flip_h", "flip_v"].map(|key| properties.word(key) == Some("true")),
        };
        let (speed_scale, is_backward) =
            signed(file, properties.get("speed_scale"))?.unwrap_or((Time::new(1, 1), false));
        let not_applied = NOT_APPLIED.into_iter().filter(|key| properties.get(key).is_some()).collect();
        Ok(Self { name: node.attributes.word("name"), placement, speed_scale, is_backward, not_applied })
    }
}

/// A number as the exact decimal that is written, and whether it is negative.
pub(super) fn signed(file: &Resources, value: Option<&Value>) -> Result<Option<(Time, bool)>> {
    let Some(value) = value else { return Ok(None) };
    let not_a_number = || file.problem(&value.span, "expected a number");
    let number = value.number().ok_or_else(not_a_number)?;
    let exact = Time::from_decimal(&number.abs().to_string()).ok_or_else(not_a_number)?;
    Ok(Some((exact, number < 0.0)))
}
