//! What a sprite is at one moment, and the keys that set it. Actions change it; the simulation owns it.

mod assets;
mod body;
mod changes;
mod look;
mod playback;
mod sprites;
mod text;

pub(crate) use assets::{Assets, CellId, ClipId, SheetId};
pub(crate) use body::Sprite;
pub(crate) use changes::{ChangeKeys, Changes, Draws, Frame, Scale};
pub(crate) use look::{Axes, Blend, Faces, Filter, Look};
pub(crate) use playback::Cue;
pub(crate) use sprites::{Placement, SpriteId, SpriteIndex, Sprites};
pub(crate) use text::{in_font, text_cell};
