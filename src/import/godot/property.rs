//! The properties of a node that change what is drawn, and their values.

use std::rc::Rc;

use super::{
    linked::{LinkedFiles, SectionRef, ValueRef},
    sprite_frames::SpriteFrames,
    tree::{Node, NodeKind},
};
use crate::{base::Result, sheet::blend::LayerBlend};

/// A property, under any of the names that Godot 3 and 4 have for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Property {
    Visible,
    Position,
    Radians,
    Degrees,
    Scale,
    Skew,
    /// The point that a Control turns about.
    PivotOffset,
    Modulate,
    SelfModulate,
    ZIndex,
    ZAsRelative,
    BehindParent,
    TopLevel,
    YSort,
    Material,
    UseParentMaterial,
    TextureFilter,
    TextureRepeat,
    Texture,
    Centered,
    Offset,
    FlipH,
    FlipV,
    Columns,
    Rows,
    Frame,
    FrameCoords,
    RegionEnabled,
    RegionRect,
    SpriteFrames,
    Animation,
    Playing,
    SpeedScale,
}

/// A property, or one number of it.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub property: Property,
    /// The first of its numbers that is set.
    pub component: usize,
}

/// What a property is set to.
#[derive(Clone)]
pub(super) enum Setting {
    Numbers(Vec<f64>),
    Flag(bool),
    Name(String),
    Texture(Option<SectionRef>),
    SpriteFrames(Option<Rc<SpriteFrames>>),
    Material(Material),
}

/// What a material does to a sprite.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Material {
    Blend(LayerBlend),
    Shader,
}

impl Property {
    /// Whether it chooses a sprite's picture, as opposed to moving or colouring it.
    pub fn chooses_picture(self) -> bool {
        use Property::*;
        matches!(self, Frame | FrameCoords | Texture | RegionRect | Animation | FlipH | FlipV | Offset)
    }

    /// Whether it takes whole numbers.
    pub fn is_whole(self) -> bool {
        use Property::*;
        matches!(self, Frame | FrameCoords | Columns | Rows | ZIndex | TextureFilter | TextureRepeat)
    }

    fn named(name: &str, node: &Node) -> Option<Self> {
        use Property::*;
        let kind = node.kind();
        Some(match name {
            "centered" if kind.is_sprite() => Centered,
            "offset" if kind.is_sprite() => Offset,
            "flip_h" if kind.is_sprite() => FlipH,
            "flip_v" if kind.is_sprite() => FlipV,
            "frame" if kind.is_sprite() => Frame,
            "texture" if kind == NodeKind::Sprite => Texture,
            "hframes" if kind == NodeKind::Sprite => Columns,
            "vframes" if kind == NodeKind::Sprite => Rows,
            "frame_coords" if kind == NodeKind::Sprite => FrameCoords,
            "region_enabled" if kind == NodeKind::Sprite => RegionEnabled,
            "region_rect" if kind == NodeKind::Sprite => RegionRect,
            "frames" | "sprite_frames" if kind == NodeKind::AnimatedSprite => SpriteFrames,
            "animation" if kind == NodeKind::AnimatedSprite => Animation,
            "playing" if kind == NodeKind::AnimatedSprite => Playing,
            "speed_scale" if kind == NodeKind::AnimatedSprite => SpeedScale,
            "visible" => Visible,
            "modulate" => Modulate,
            _ if !node.is_canvas_item() => return None,
            "position" | "rect_position" => Position,
            "rotation" => Radians,
            "rotation_degrees" | "rect_rotation" => Degrees,
            "scale" | "rect_scale" => Scale,
            "skew" => Skew,
            "pivot_offset" | "rect_pivot_offset" => PivotOffset,
            "self_modulate" => SelfModulate,
            "z_index" => ZIndex,
            "z_as_relative" => ZAsRelative,
            "show_behind_parent" => BehindParent,
            "top_level" => TopLevel,
            "y_sort_enabled" | "sort_enabled" | "cell_y_sort" => YSort,
            "material" => Material,
            "use_parent_material" => UseParentMaterial,
            "texture_filter" => TextureFilter,
            "texture_repeat" => TextureRepeat,
            _ => return None,
        })
    }

    /// What a value means for it. One of the wrong type changes nothing, as in Godot.
    pub fn setting(self, value: ValueRef, linked: &mut LinkedFiles) -> Result<Setting> {
        Ok(match (self, value.value.word()) {
            (Self::Texture, _) => Setting::Texture(value.target()),
            (Self::SpriteFrames, _) => {
                Setting::SpriteFrames(linked.resource(value)?.map(|frames| linked.sprite_frames(frames)).transpose()?)
            }
            (Self::Material, _) => Setting::Material(Material::of(value, linked)),
            (Self::Animation, name) => Setting::Name(name.unwrap_or_default().into()),
            (_, Some(flag @ ("true" | "false"))) => Setting::Flag(flag == "true"),
            _ => Setting::Numbers(value.value.numbers().unwrap_or_default()),
        })
    }
}

impl Target {
    /// What a path such as `offset:y` means for a node; `None` if it is nothing that is drawn.
    pub fn of(path: &str, node: &Node) -> Option<Self> {
        let (name, component) = match path {
            // The edges of a Control, whose anchors are taken to be at its parent's corner.
            "margin_left" | "offset_left" => ("position", "x"),
            "margin_top" | "offset_top" => ("position", "y"),
            _ => path.split_once(':').unwrap_or((path, "")),
        };
        let component = match component {
            "" | "x" | "r" | "position" | "position:x" => 0,
            "y" | "g" | "position:y" => 1,
            "b" | "size" | "size:x" => 2,
            "a" | "size:y" => 3,
            _ => return None,
        };
        Some(Self { property: Property::named(name, node)?, component })
    }
}

impl From<Property> for Target {
    fn from(property: Property) -> Self {
        Self { property, component: 0 }
    }
}

impl Material {
    pub const PLAIN: Self = Self::Blend(LayerBlend::Normal);

    fn of(value: ValueRef, linked: &mut LinkedFiles) -> Self {
        // One that cannot be read is most likely a shader, and is then named in the same note.
        let Ok(Some(material)) = linked.resource(value) else {
            return if value.target().is_some() { Self::Shader } else { Self::PLAIN };
        };
        let shows_only_in_light = material.section().properties.word("light_mode") == Some("2");
        if shows_only_in_light || material.file.class_of(material.section()) != Some("CanvasItemMaterial") {
            return Self::Shader;
        }
        Self::Blend(match material.section().properties.word("blend_mode") {
            Some("1") => LayerBlend::Addition,
            Some("2") => LayerBlend::Subtract,
            Some("3") => LayerBlend::Multiply,
            _ => LayerBlend::Normal,
        })
    }
}
