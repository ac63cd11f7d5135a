//! TOML in; a [`Scene`] out, with every name looked up and every picture decoded.

mod builder;
mod directory;
mod keys;
mod layer;
mod load;
mod nested;
mod starter;

use std::sync::Arc;

#[cfg(feature = "search")]
pub(crate) use keys::scene_key_names;
pub use keys::{scene_schema, sheet_schema};
pub(crate) use layer::InStep;
pub use starter::starter_scene;

use crate::{
    action::Scheduled,
    base::{Area, Diagnostic, Files, Rate, Rect, Result, Rgba, Size, Text, Vec2},
    keys::{RandomRange, Seed},
    sheet::Sheet,
    sprite::{Assets, DefId, Draws, PerDef, SpriteChanges},
};

/// A scene file, checked and ready to simulate. Clones share their contents.
#[derive(Clone)]
pub struct Scene(pub(crate) Arc<SceneData>);

/// All that a scene file says. It never changes once it is loaded.
pub(crate) struct SceneData {
    /// The file's path and text, for errors.
    pub source: Text,
    /// What it was loaded through, which knows every path that was read.
    pub files: Files,
    /// The canvas, before zoom.
    pub size: Size,
    pub rate: Rate,
    /// The length, if the file gives one.
    pub frames: Option<usize>,
    pub background: Rgba,
    /// How many times larger than the canvas the output is.
    pub zoom: u32,
    /// If false, each frame is drawn over the last.
    pub clear: bool,
    /// The only part of the canvas that is repainted after frame 0.
    pub clip: Option<Rect>,
    pub assets: Assets,
    /// The scenes that it uses as sheets.
    pub nested: Vec<Scene>,
    /// How each sprite and the camera begin, and their actions.
    pub defs: PerDef<SpriteDef>,
    pub camera: CameraRules,
}

/// One entry of `[[sprites]]`, of which there may be many copies.
///
/// The camera has one too. It describes a box the size of the canvas, which the camera's actions move.
pub(crate) struct SpriteDef {
    /// As given, or else made up from what it draws.
    pub name: String,
    pub draws: Draws,
    /// What the seeds of its copies are made from.
    pub seed: Seed,
    /// Copies for each copy of the parent, or for each spawn.
    pub count: RandomRange<u32>,
    /// Whether it can have more than one copy, so that each needs a number in its name.
    pub numbered: bool,
    /// Whether it appears only when spawned. A template has no parent.
    pub template: bool,
    /// Following parents never leads round in a circle.
    pub parent: Option<DefId>,
    /// The definitions whose parent it is, in file order.
    pub children: Vec<DefId>,
    /// `Some` with `play = "parent"`.
    pub in_step: Option<InStep>,
    /// The keys that each copy starts with.
    pub changes: SpriteChanges,
    pub actions: Vec<Scheduled>,
    /// The definitions that its actions steer toward.
    pub pursues: Vec<DefId>,
    /// The definitions whose places its actions depend on in any way.
    pub watches: Vec<DefId>,
    /// About the memory that each copy takes for its actions and to make its children; the same on every machine.
    pub state_bytes: u64,
}

/// What aims the camera, besides its own actions.
pub(crate) struct CameraRules {
    /// The sprite that it follows at first.
    pub follow: Option<DefId>,
    /// From a followed sprite's centre to the middle of the view.
    pub offset: Vec2,
    /// Whether it follows on x, and on y.
    pub axes: [bool; 2],
    /// Its zoom at first.
    pub zoom: f64,
    /// The part of the world that the view never leaves.
    pub bounds: Option<Area>,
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
        let mut warnings = Vec::new();
        for (name, sheet) in self.sheets() {
            for warning in sheet.lint()? {
                warnings.push(warning.about(format_args!("sheet {name}")));
            }
        }
        Ok(warnings)
    }

    /// The rate of the simulation and of the output.
    pub fn rate(&self) -> Rate {
        self.0.rate
    }

    /// Its sheets with their names, in file order.
    pub fn sheets(&self) -> impl Iterator<Item = (&str, &Sheet)> {
        self.0.assets.sheets.iter().map(|entry| (entry.name.as_str(), &entry.sheet))
    }

    /// The names of its sprites, templates included, in file order.
    pub fn sprite_names(&self) -> impl Iterator<Item = &str> {
        self.0.defs.sprites.iter().map(|def| def.name.as_str())
    }
}

impl SceneData {
    /// What frame 0 is made from: the camera, and the sprites that are neither templates nor children.
    pub fn initial_defs(&self) -> impl Iterator<Item = DefId> {
        self.defs.ids().filter(|&def| !self.defs[def].template && self.defs[def].parent.is_none())
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Scene({})", self.0.source.path.display())
    }
}
