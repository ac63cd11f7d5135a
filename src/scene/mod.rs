//! TOML in; a [`Scene`] out, with every name looked up and every picture decoded.

mod builder;
mod keys;
mod load;
mod starter;

use std::{collections::HashMap, ops::Range, sync::Arc};

pub(crate) use keys::scene_key_names;
pub use keys::{scene_schema, sheet_schema};
pub use starter::starter_scene;

use crate::{
    action::Scheduled,
    base::{Area, Diagnostic, Files, Rate, Rect, Result, Rgba, Size, Text, Vec2},
    keys::{RandomRange, Seed},
    sheet::Sheet,
    sprite::{Assets, CellId, Changes, ClipId, Draws},
};

/// A scene file, checked and ready to simulate. Clones share their contents.
#[derive(Clone)]
pub struct Scene(pub(crate) Arc<SceneData>);

pub(crate) struct SceneData {
    pub source: Text,
    pub files: Files,
    pub size: Size,
    pub rate: Rate,
    /// The length, if the file gives one.
    pub frames: Option<usize>,
    pub background: Rgba,
    pub zoom: u32,
    pub clear: bool,
    pub clip: Option<Rect>,
    pub assets: Assets,
    /// The entries of `[[sprites]]`, and after them the camera.
    pub defs: Vec<SpriteDef>,
    pub follow: Option<Follow>,
    pub camera_bounds: Option<Area>,
}

/// One entry of `[[sprites]]`, of which there may be many copies.
pub(crate) struct SpriteDef {
    pub name: String,
    pub draws: Draws,
    pub seed: Seed,
    /// Copies for each copy of the parent, or for each spawn.
    pub count: RandomRange<u32>,
    /// Whether it can have more than one copy, so that each needs a number in its name.
    pub numbered: bool,
    pub template: bool,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// With `play = "parent"`: the sprite that it keeps in step with, and its own sequence for each of that one's.
    pub in_step: Option<InStep>,
    pub changes: Changes,
    pub actions: Vec<Scheduled>,
    /// The roles that its actions pursue.
    pub pursues: Vec<usize>,
    /// About the memory that each copy takes for its actions and to beget its children; the same on every machine.
    pub state_bytes: u64,
}

pub(crate) struct InStep {
    /// How many parents up the sprite that leads is.
    pub generations: usize,
    pub clips: HashMap<ClipId, ClipId>,
    /// Added to the leader's cell where no sequence matches.
    pub cell_offset: i64,
    /// The cells of its own sheet.
    pub cells: Range<CellId>,
}

/// How the camera follows a sprite.
pub(crate) struct Follow {
    pub def: usize,
    pub offset: Vec2,
    pub axes: [bool; 2],
}

impl Scene {
    /// The canvas, before zoom.
    pub fn size(&self) -> Size {
        self.0.size
    }

    /// How many times larger than the canvas the output is.
    pub fn zoom(&self) -> u32 {
        self.0.zoom
    }

    /// Likely mistakes in the art of its sheets.
    pub fn lint(&self) -> Result<Vec<Diagnostic>> {
        let of_sheet = |(name, sheet): (&str, &Sheet)| {
            Ok(sheet.lint()?.into_iter().map(|warning| warning.about(format_args!("sheet {name}"))).collect())
        };
        Ok(self.sheets().map(of_sheet).collect::<Result<Vec<Vec<_>>>>()?.concat())
    }

    /// The rate of the simulation and of the output.
    pub fn rate(&self) -> Rate {
        self.0.rate
    }

    /// Its sheets with their names, in file order.
    pub fn sheets(&self) -> impl Iterator<Item = (&str, &Sheet)> {
        self.0.assets.sheets.iter().map(|sheet_entry| (sheet_entry.name.as_str(), &sheet_entry.sheet))
    }

    /// The names of its sprites, templates included, in file order.
    pub fn sprite_names(&self) -> impl Iterator<Item = &str> {
        self.0.defs[..self.0.camera()].iter().map(|def| def.name.as_str())
    }
}

impl SceneData {
    /// The camera's place among the roles.
    pub fn camera(&self) -> usize {
        self.defs.len() - 1
    }

    /// The roles that are there from the start, and are nobody's children.
    pub fn founders(&self) -> impl Iterator<Item = usize> {
        (0..self.defs.len()).filter(|&def| !self.defs[def].template && self.defs[def].parent.is_none())
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Scene({})", self.0.source.path.display())
    }
}
