//! The state of one node, which its scene sets first and its animations then change.

use super::{
    animated_sprite::AnimatedSprite,
    linked::{LinkedFiles, SectionRef},
    property::{Material, Property, Setting, Target},
    repeat::TextureRepeat,
    tree::{Node, NodeKind},
};
use crate::base::{Affine, Result, Vec2, sin_cos};

/// All that decides how a node and its children are drawn.
#[derive(Clone)]
pub(super) struct NodeState {
    pub is_visible: bool,
    pub position: [f64; 2],
    degrees: f64,
    scale: [f64; 2],
    skew_degrees: f64,
    pivot_offset: [f64; 2],
    pub modulate: [f64; 4],
    pub self_modulate: [f64; 4],
    pub z_index: f64,
    pub is_z_relative: bool,
    pub is_behind_parent: bool,
    pub is_top_level: bool,
    pub sorts_by_y: bool,
    pub material: Material,
    pub uses_parent_material: bool,
    /// Whether its textures are filtered; `None` leaves that to its parent.
    pub is_smooth: Option<bool>,
    /// `None` leaves that to its parent.
    pub repeat: Option<TextureRepeat>,
    pub is_centered: bool,
    pub offset: [f64; 2],
    pub flip: [bool; 2],
    texture: Option<SectionRef>,
    /// Columns and rows.
    grid: [u32; 2],
    frame: u32,
    has_region: bool,
    region: [f64; 4],
    pub animated: Option<AnimatedSprite>,
}

/// The part of a texture that a sprite shows.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SpriteFrame {
    pub texture: SectionRef,
    /// The x, y, width and height of the part that is divided into frames, if that is not all of it.
    pub region: Option<[i32; 4]>,
    /// How many columns and rows of frames there are.
    pub grid: [u32; 2],
    /// The column and row of the one that shows.
    pub place: [u32; 2],
    pub flip: [bool; 2],
}

impl NodeState {
    /// A node before any property is set.
    pub fn new(node: &Node) -> Self {
        Self {
            is_visible: true,
            position: [0.0; 2],
            degrees: 0.0,
            scale: [1.0; 2],
            skew_degrees: 0.0,
            pivot_offset: [0.0; 2],
            modulate: [1.0; 4],
            self_modulate: [1.0; 4],
            z_index: 0.0,
            is_z_relative: true,
            is_behind_parent: false,
            is_top_level: false,
            sorts_by_y: node.class == "YSort",
            material: Material::PLAIN,
            uses_parent_material: false,
            is_smooth: None,
            repeat: None,
            is_centered: true,
            offset: [0.0; 2],
            flip: [false; 2],
            texture: None,
            grid: [1; 2],
            frame: 0,
            has_region: false,
            region: [0.0; 4],
            animated: (node.kind() == NodeKind::AnimatedSprite).then(AnimatedSprite::default),
        }
    }

    /// Sets all that the scene says about a node.
    pub fn load(&mut self, node: &Node, linked: &mut LinkedFiles) -> Result<()> {
        for (key, value) in node.properties() {
            if let Some(target) = Target::of(key, node) {
                self.set(target, &target.property.setting(value, linked)?);
            }
        }
        if let (Some(sprite), Some(name)) =
            (&mut self.animated, node.get("autoplay").and_then(|name| name.value.word()))
        {
            sprite.play(name, 1.0);
        }
        Ok(())
    }

    pub fn set(&mut self, target: Target, setting: &Setting) {
        if self.animated.as_mut().is_some_and(|sprite| sprite.set(target.property, setting)) {
            return;
        }
        match setting {
            Setting::Numbers(numbers) if !numbers.is_empty() => self.set_numbers(target, numbers),
            Setting::Flag(flag) => self.set_flag(target.property, *flag),
            Setting::Texture(texture) => self.texture.clone_from(texture),
            Setting::Material(material) => self.material = *material,
            _ => {}
        }
    }

    fn set_numbers(&mut self, target: Target, numbers: &[f64]) {
        let fill = |own: &mut [f64]| {
            for (own, &number) in own.iter_mut().skip(target.component).zip(numbers) {
                *own = number;
            }
        };
        let number = numbers[0];
        match target.property {
            Property::Position => fill(&mut self.position),
            Property::Radians => self.degrees = typed_degrees(number),
            Property::Degrees => self.degrees = number,
            Property::Scale => fill(&mut self.scale),
            Property::Skew => self.skew_degrees = typed_degrees(number),
            Property::PivotOffset => fill(&mut self.pivot_offset),
            Property::Modulate => fill(&mut self.modulate),
            Property::SelfModulate => fill(&mut self.self_modulate),
            Property::ZIndex => self.z_index = number,
            // 0 is the parent's. The odd ones are the nearest filter, with and without mipmaps.
            Property::TextureFilter => self.is_smooth = (number != 0.0).then_some(number % 2.0 == 0.0),
            Property::TextureRepeat => {
                let modes =
                    [None, Some(TextureRepeat::Clamp), Some(TextureRepeat::Repeat), Some(TextureRepeat::Mirror)];
                self.repeat = modes.get(number as usize).copied().flatten();
            }
            Property::Offset => fill(&mut self.offset),
            Property::Columns => self.grid[0] = (number as u32).max(1),
            Property::Rows => self.grid[1] = (number as u32).max(1),
            Property::Frame => self.set_frame(number),
            Property::FrameCoords => {
                let mut place = self.place().map(f64::from);
                fill(&mut place);
                self.set_frame(place[1].floor() * f64::from(self.grid[0]) + place[0].floor());
            }
            Property::RegionRect => fill(&mut self.region),
            _ => {}
        }
    }

    fn set_flag(&mut self, property: Property, flag: bool) {
        match property {
            Property::Visible => self.is_visible = flag,
            Property::ZAsRelative => self.is_z_relative = flag,
            Property::BehindParent => self.is_behind_parent = flag,
            Property::TopLevel => self.is_top_level = flag,
            Property::YSort => self.sorts_by_y = flag,
            Property::UseParentMaterial => self.uses_parent_material = flag,
            Property::Centered => self.is_centered = flag,
            Property::FlipH => self.flip[0] = flag,
            Property::FlipV => self.flip[1] = flag,
            Property::RegionEnabled => self.has_region = flag,
            _ => {}
        }
    }

    /// Godot keeps its frame when told to show one that does not exist.
    fn set_frame(&mut self, frame: f64) {
        let [columns, rows] = self.grid.map(f64::from);
        if (0.0..columns * rows).contains(&frame) {
            self.frame = frame as u32;
        }
    }

    /// The value of a property that a capture track may start from.
    pub fn numbers(&self, target: Target) -> Option<Vec<f64>> {
        let numbers: &[f64] = match target.property {
            Property::Position => &self.position,
            Property::Radians => &[self.degrees.to_radians()],
            Property::Degrees => &[self.degrees],
            Property::Scale => &self.scale,
            Property::Modulate => &self.modulate,
            Property::SelfModulate => &self.self_modulate,
            Property::Offset => &self.offset,
            _ => return None,
        };
        numbers.get(target.component..).map(Vec::from)
    }

    fn place(&self) -> [u32; 2] {
        [self.frame % self.grid[0], self.frame / self.grid[0] % self.grid[1]]
    }

    /// Undoes each way of hiding it, as a script would when its turn comes.
    pub fn reveal(&mut self) {
        self.is_visible = true;
        let [scale_x, scale_y] = &mut self.scale;
        for factor in [&mut self.modulate[3], &mut self.self_modulate[3], scale_x, scale_y] {
            if *factor == 0.0 {
                *factor = 1.0;
            }
        }
    }

    /// Takes its pixels to its parent's.
    pub fn transform(&self) -> Affine {
        let (sin, cos) = sin_cos(self.degrees);
        let (skewed_sin, skewed_cos) = sin_cos(self.degrees + self.skew_degrees);
        let x = Vec2::new(cos, sin) * self.scale[0];
        let y = Vec2::new(-skewed_sin, skewed_cos) * self.scale[1];
        let about_origin = Affine { x, y, shift: Vec2::ZERO };
        let pivot = Vec2::from(self.pivot_offset);
        about_origin.shifted(pivot - about_origin.apply(pivot) + self.position.into())
    }

    /// What it shows, if it is a sprite with a texture.
    pub fn sprite_frame(&self) -> Option<SpriteFrame> {
        let flip = self.flip;
        if let Some(sprite) = &self.animated {
            return Some(SpriteFrame {
                texture: sprite.texture()?.clone(),
                region: None,
                grid: [1; 2],
                place: [0; 2],
                flip,
            });
        }
        let region = self.has_region.then(|| self.region.map(|side| (side + 0.5).floor() as i32));
        if region.is_some_and(|[_, _, width, height]| width <= 0 || height <= 0) {
            return None;
        }
        Some(SpriteFrame { texture: self.texture.clone()?, region, grid: self.grid, place: self.place(), flip })
    }
}

/// The degrees that were typed. A file has only six digits of their radians, which must not spoil a quarter turn.
fn typed_degrees(radians: f64) -> f64 {
    const STEPS_PER_DEGREE: f64 = 1000.0;
    (radians.to_degrees() * STEPS_PER_DEGREE).round() / STEPS_PER_DEGREE
}
