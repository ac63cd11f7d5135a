//! Makes a part from a sprite: cuts its picture, once, and places it as Godot would.

use std::{collections::HashMap, path::Path, rc::Rc};

use super::{
    canvas::CanvasItem,
    linked::LinkedFiles,
    node::{NodeState, SpriteFrame},
    property::Material,
    textures::{Textures, is_unread_kind},
    tree::{Node, NodeKind},
};
use crate::{
    base::{Affine, Area, Files, Vec2},
    import::{Refusal, UnreadFormat, atlas::Atlas, region::AtlasRegion, text::Place},
    sheet::{
        Sheet,
        blend::LayerBlend,
        parts::{ColorTransform, Part, Picture, Sampling, snapped},
    },
};

const UNREAD_TEXTURES: UnreadFormat = UnreadFormat {
    name: "non-image Godot animation",
    advice: "its textures are vector, binary or generated; give its sprites image files such as PNG, or AtlasTextures",
};

/// The pictures of a scene's sprites.
pub(super) struct Pictures<'a> {
    /// Holds them as its cells.
    atlas: Atlas<'a>,
    textures: Textures,
    cut: HashMap<SpriteFrame, Result<CutFrame, Refusal>>,
    is_godot_4: bool,
}

struct CutFrame {
    picture: Picture,
    image: Rc<Path>,
    /// That of the frame.
    size: Vec2,
    /// Where its picture begins in the frame, which is before its corner if the art overhangs it.
    corner: Vec2,
}

/// A sprite, ready to draw.
pub(super) struct SpritePart {
    pub part: Part,
    /// How far it has been moved to bring it onto whole pixels.
    pub slip: Vec2,
    /// The name of its image, if it shows all of one.
    pub name: String,
}

impl<'a> Pictures<'a> {
    pub fn new(files: &'a Files, is_godot_4: bool) -> Self {
        Self { atlas: Atlas::new(files), textures: Textures::default(), cut: HashMap::new(), is_godot_4 }
    }

    /// A sheet with what there is to say about the pictures.
    pub fn finish(self) -> Sheet {
        self.atlas.finish()
    }

    /// What a sprite draws, if it has a texture. `transform` takes its node's pixels to the scene's.
    pub fn part(
        &mut self,
        item: &CanvasItem,
        (node, state): (&Node, &NodeState),
        transform: Affine,
        linked: &mut LinkedFiles,
    ) -> Result<Option<SpritePart>, Refusal> {
        let Some(frame) = state.sprite_frame() else { return Ok(None) };
        if !self.cut.contains_key(&frame) {
            let cut = self.cut_frame(&frame, linked);
            self.cut.insert(frame.clone(), cut);
        }
        let cut = self.cut[&frame].as_ref().map_err(Refusal::clone)?;
        let [x, y] = state.offset;
        let offset = Vec2::new(x, if node.is_3d() { -y } else { y });
        let half = if state.is_centered { cut.size / 2.0 } else { Vec2::ZERO };
        let exact = Affine::IDENTITY.shifted(offset - half).then(&transform);

        let is_sharp = exact.keeps_sharp();
        let mut is_smooth =
            || item.is_smooth.unwrap_or_else(|| linked.is_filtered(&cut.image, &frame.texture.file, self.is_godot_4));
        let (mut placed, sampling) = if !is_sharp && is_smooth() {
            (exact, Sampling::Smooth)
        } else if self.is_godot_4 {
            (exact, Sampling::Nearest)
        } else {
            // Godot 3's pixel snap rounds the offset down, after an AnimatedSprite has halved its size as an integer.
            let half = if node.kind() == NodeKind::AnimatedSprite { half.map(f64::floor) } else { half };
            (Affine::IDENTITY.shifted((offset - half).map(f64::floor)).then(&transform), Sampling::Snapped)
        };
        if is_sharp {
            // Without that snap, a pixel whose centre is on a sprite's left or top edge is inside the sprite.
            placed.shift = placed.shift.map(|at| if self.is_godot_4 { -snapped(-at) } else { snapped(at) });
        }
        let blend = if let Material::Blend(blend) = item.material { blend } else { LayerBlend::Normal };
        let part = Part {
            color: ColorTransform::tint(item.color),
            blend,
            ..Part::of(cut.picture.clone(), Affine::IDENTITY.shifted(cut.corner).then(&placed), sampling)
        };
        Ok(Some(SpritePart { part, slip: placed.shift - exact.shift, name: cut.picture.name.clone() }))
    }

    fn cut_frame(&mut self, frame: &SpriteFrame, linked: &mut LinkedFiles) -> Result<CutFrame, Refusal> {
        if is_unread_kind(&frame.texture) {
            return Err(Refusal::unread(UNREAD_TEXTURES));
        }
        let mut texture = self.textures.get(&frame.texture, linked, &mut self.atlas)?;
        if frame.region.is_some() || frame.grid != [1; 2] {
            let [width, height] = texture.region.untrimmed_size();
            let [left, top, width, height] =
                frame.region.map_or([0.0, 0.0, width, height], |region| region.map(f64::from));
            let width = width / f64::from(frame.grid[0]);
            let height = height / f64::from(frame.grid[1]);
            let [column, row] = frame.place.map(f64::from);
            let rect = [left + column * width, top + row * height, width, height].map(|side| (side + 0.5).floor());
            // A grid that does not divide its image evenly may round past the edge, which is no fault of the file. So it
            // is clipped like an AtlasTexture, and only a region that the file gives is reported for lying off its image.
            texture.is_whole &= frame.region.is_some();
            texture = texture.part(rect, [0.0; 4]);
        }
        let region = AtlasRegion { mirror: frame.flip, ..texture.region.clone() };
        let place = Place::Span(&frame.texture.file.text, frame.texture.section().span.clone());
        let image_name = self.atlas.pages.image(texture.page).name.clone();
        let number = self.atlas.sheet.cells.len();
        let label = if texture.is_whole { image_name.clone() } else { number.to_string() };
        let mut cell = self.atlas.add(&label, texture.page, &region, &place)?.clone();
        cell.name = if texture.is_whole { image_name } else { String::new() };
        let corner = Area::from(self.atlas.cell_box(number)).low;
        Ok(CutFrame {
            picture: Picture::new(cell),
            size: region.cutout()?.size.to_vec2(),
            corner,
            image: texture.image,
        })
    }
}
