//! What a sprite is at one moment, and the keys that set it. Actions change it; the simulation owns it.

mod assets;
mod changes;
mod heading;
mod look;
mod orientation;
mod per_def;
mod playback;
mod sprites;
mod state;
mod text;

pub(crate) use assets::{Assets, CellId, ClipId, Composite, SheetId};
pub(crate) use changes::{ChangeKeys, Draws, FixedCell, Scale, SpriteChanges};
pub(crate) use heading::Play;
#[cfg(test)]
pub(crate) use look::BoxPoint;
pub(crate) use look::{Axes, Blend, Faces, Filter, Look};
pub(crate) use orientation::Orientation;
pub(crate) use per_def::{CAMERA, DefId, PerDef};
pub(crate) use playback::Cue;
pub(crate) use sprites::{Placement, SpriteId, SpriteIndex, Sprites};
pub(crate) use state::{Picture, Sprite, Torus};
pub(crate) use text::{FontKeys, TextBlock, TextKeys, in_font, text_cell};
