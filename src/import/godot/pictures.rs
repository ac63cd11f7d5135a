//! Makes a part from a sprite: cuts its picture, once, and places it as Godot would.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    rc::Rc,
};

use rustc_hash::FxHashMap;

use super::{
    canvas::CanvasItem,
    linked::LinkedFiles,
    node::{NodeState, SpriteFrame},
    property::Material,
    repeat::TextureRepeat,
    resources::Resources,
    textures::{Texture, Textures, is_unread_kind},
    tree::{Node, NodeKind},
};
use crate::{
    base::{Affine, Area, Error, Files, NoteKind, Rgba, Vec2, limits},
    import::{FileClass, Refusal, UnreadFormat, atlas::Atlas, region::AtlasRegion, text::Place},
    sheet::{
        Sheet,
        blend::LayerBlend,
        cost::Cost,
        parts::{ColorTransform, Part, Picture, Sampling, snapped},
    },
};

const UNREAD_TEXTURES: UnreadFormat = UnreadFormat {
    name: "non-image Godot animation",
    advice: "its textures are vector, binary or generated; give its sprites image files such as PNG, or AtlasTextures",
};
const TOO_LARGE: UnreadFormat =
    UnreadFormat { name: "very large Godot animation", advice: "choose some of its nodes as layers" };
/// What the regions that reach past their images may take between them. One that scrolls has a picture for each step.
const MOST_REPEATED_BYTES: u64 = limits::ART.most / 8;

/// The pictures of a scene's sprites.
pub(super) struct Pictures<'a> {
    /// Holds them as its cells.
    atlas: Atlas<'a>,
    textures: Textures,
    cut: FxHashMap<(SpriteFrame, Option<TextureRepeat>), Result<CutFrame, Refusal>>,
    repeated_bytes: u64,
    /// The scene. Its version counts, and not that of an older resource which it uses.
    scene: Rc<Resources>,
}

struct CutFrame {
    picture: Picture,
    image: Rc<Path>,
    /// That of the frame.
    size: Vec2,
    /// Where its picture begins in the frame, which is before its corner if the art overhangs it.
    corner: Vec2,
    /// Whether its image is filtered where no node says, once that has been looked up.
    is_filtered: Option<bool>,
    /// Whether an animation has chosen it.
    is_chosen: bool,
}

/// A sprite at one moment.
#[derive(Clone, Copy)]
pub(super) struct ShownSprite<'a> {
    pub item: &'a CanvasItem,
    pub node: &'a Node,
    pub state: &'a NodeState,
    /// Takes its node's pixels to the scene's.
    pub transform: Affine,
    /// Whether the animation chooses its pictures.
    pub is_chosen: bool,
}

/// A sprite, ready to draw.
pub(super) struct SpritePart {
    pub part: Part,
    pub picture: Picture,
    /// How far it has been moved to bring it onto whole pixels.
    pub slip: Vec2,
}

impl<'a> Pictures<'a> {
    pub fn new(files: &'a Files, scene: Rc<Resources>) -> Self {
        Self {
            atlas: Atlas::new(files),
            textures: Textures::default(),
            cut: FxHashMap::default(),
            repeated_bytes: 0,
            scene,
        }
    }

    /// The images from which no animation chooses a picture.
    pub fn borrowed_images(&self) -> Vec<PathBuf> {
        let images = |is_chosen| {
            self.cut.values().flatten().filter(move |cut| cut.is_chosen == is_chosen).map(|cut| &*cut.image)
        };
        let chosen: BTreeSet<&Path> = images(true).collect();
        images(false).collect::<BTreeSet<_>>().difference(&chosen).map(PathBuf::from).collect()
    }

    /// A sheet of the pictures, with what there is to say about them.
    pub fn finish(self) -> Sheet {
        self.atlas.finish()
    }

    /// What a sprite draws, if it has a texture.
    pub fn part(&mut self, sprite: ShownSprite, linked: &mut LinkedFiles) -> Result<Option<SpritePart>, Refusal> {
        let ShownSprite { item, node, state, transform, is_chosen } = sprite;
        let Some(frame) = state.sprite_frame() else { return Ok(None) };
        let key = (frame, item.repeat);
        if !self.cut.contains_key(&key) {
            let cut = self.cut_frame(&key.0, key.1, linked);
            self.cut.insert(key.clone(), cut);
        }
        let Some(cut) = self.cut.get_mut(&key) else { return Ok(None) };
        let cut = cut.as_mut().map_err(|refusal| refusal.clone())?;
        cut.is_chosen |= is_chosen;
        let is_godot_4 = self.scene.is_godot_4();
        let [x, y] = state.offset;
        let offset = Vec2::new(x, if node.is_3d() { -y } else { y });
        let half = if state.is_centered { cut.size / 2.0 } else { Vec2::ZERO };
        let exact = Affine::translation(offset - half).then(&transform);

        let is_sharp = exact.keeps_sharp();
        let mut is_filtered = || *cut.is_filtered.get_or_insert_with(|| linked.is_filtered(&cut.image, &self.scene));
        let (mut placed, sampling) = if !is_sharp && item.is_smooth.unwrap_or_else(&mut is_filtered) {
            (exact, Sampling::Smooth)
        } else if is_godot_4 {
            (exact, Sampling::Nearest)
        } else {
            // Godot 3's pixel snap rounds the offset down, after an AnimatedSprite has halved its size as an integer.
            let half = if node.kind() == NodeKind::AnimatedSprite { half.map(f64::floor) } else { half };
            (
                Affine::translation((offset - half).map(f64::floor)).then(&transform),
                Sampling::Snapped { was_flipped: state.flip },
            )
        };
        if is_sharp {
            // Without that snap, a pixel whose centre is on a sprite's left or top edge is inside the sprite.
            placed.shift = placed.shift.map(|at| if is_godot_4 { -snapped(-at) } else { snapped(at) });
        }
        let blend = if let Material::Blend(blend) = item.material { blend } else { LayerBlend::Normal };
        let part = Part {
            color: ColorTransform::tint(item.color),
            blend,
            ..Part::of(cut.picture.clone(), Affine::translation(cut.corner).then(&placed), sampling)
        };
        Ok(Some(SpritePart { part, slip: placed.shift - exact.shift, picture: cut.picture.clone() }))
    }

    fn cut_frame(
        &mut self,
        frame: &SpriteFrame,
        repeat: Option<TextureRepeat>,
        linked: &mut LinkedFiles,
    ) -> Result<CutFrame, Refusal> {
        if is_unread_kind(&frame.texture) {
            return Err(Refusal::unread(UNREAD_TEXTURES));
        }
        let mut texture = self.textures.get(&frame.texture, linked, &mut self.atlas)?;
        let is_whole = texture.is_whole && frame.region.is_none() && frame.grid == [1; 2];
        let image = self.atlas.pages.image(texture.page).clone();
        let [width, height] = texture.region.untrimmed_size();
        let [left, top, width, height] = frame.region.map_or([0.0, 0.0, width, height], |region| region.map(f64::from));
        let width = width / f64::from(frame.grid[0]);
        let height = height / f64::from(frame.grid[1]);
        let [column, row] = frame.place.map(f64::from);
        let rect = [left + column * width, top + row * height, width, height].map(|side| (side + 0.5).floor());
        let is_inside = (0..2).all(|axis| rect[axis] >= 0.0 && rect[axis] + rect[axis + 2] <= image.size.sides()[axis]);

        let number = self.atlas.sheet.cells.len();
        let size;
        if texture.is_whole && frame.region.is_some() && !is_inside {
            size = limits::picture(rect[2].max(1.0) as u64, rect[3].max(1.0) as u64).map_err(too_large)?;
            self.repeated_bytes += (size.area() * size_of::<Rgba>()) as u64;
            if self.repeated_bytes > MOST_REPEATED_BYTES {
                return Err(too_large(format!(
                    "its repeating textures would take over {} MB",
                    MOST_REPEATED_BYTES >> 20
                )));
            }
            let repeat = repeat.unwrap_or_else(|| linked.repeat(&texture.image, &self.scene));
            if repeat == TextureRepeat::Clamp {
                let note = format!("a region reaches past `{}`, so Godot stretches that image's edge", image.name);
                self.atlas.sheet.add_note(NoteKind::Broken, note);
            }
            let cell = repeat.cell(&image, [rect[0] as i64, rect[1] as i64], size, frame.flip);
            self.atlas.push("", cell.with_cost(Cost::new(self.atlas.files, &*texture.image, size, 1)))?;
        } else {
            if frame.region.is_some() || frame.grid != [1; 2] {
                // A grid that does not divide its image evenly may round past the edge, so it is clipped.
                texture = Texture { is_whole: false, ..texture }.part(rect, [0.0; 4]);
            }
            let region = AtlasRegion { mirror: frame.flip, ..texture.region };
            let place = Place::Span(&frame.texture.file.text, frame.texture.section().span.clone());
            size = region.cutout()?.size;
            self.atlas.add(
                &if is_whole { image.name.clone() } else { number.to_string() },
                texture.page,
                &region,
                &place,
            )?;
        }
        let mut cell = self.atlas.sheet.cells[number].clone();
        cell.name = if is_whole { image.name } else { String::new() };
        let corner = Area::from(self.atlas.cell_box(number)).low;
        let picture = Picture::new(cell);
        Ok(CutFrame {
            picture,
            image: texture.image,
            size: size.to_vec2(),
            corner,
            is_filtered: None,
            is_chosen: false,
        })
    }
}

/// An animation that is past a limit is no fault of the game's.
pub(super) fn too_large(error: impl Into<Error>) -> Refusal {
    Refusal::new(FileClass::Unread(TOO_LARGE), error)
}
