//! What a sprite is at one moment, and the keys that set it. Actions change it; the simulation owns it.

mod body;
mod changes;
mod library;
mod look;
mod playback;
mod text;
mod troupe;

pub(crate) use body::Body;
pub(crate) use changes::{ChangeKeys, Changes, Draws, Frame, Scale};
pub(crate) use library::{CellId, Library, ReelId, SheetId};
pub(crate) use look::{Axes, Blend, Faces, Filter, Look};
pub(crate) use playback::Cue;
pub(crate) use text::{in_font, text_cell};
pub(crate) use troupe::{Placement, Seat, SpriteId, Troupe};
