//! States in; draw lists, then pixels, out.

mod art_colors;
mod compose;
mod deferred;
mod item;
mod list;
mod order;
mod paint;
mod parts;
#[cfg(feature = "preview")]
mod pick;
mod plan;
mod prepared;
mod scene;
mod sheet_preview;
mod survey;
mod zoom;

#[cfg(test)]
pub(crate) mod reference;

pub(crate) use art_colors::ArtColors;
pub(crate) use deferred::DeferredArt;
pub(crate) use list::DrawList;
#[cfg(feature = "preview")]
pub(crate) use pick::sprites_at;
pub(crate) use plan::DrawPlan;
pub(crate) use scene::scene_list;
pub(crate) use sheet_preview::SheetPreview;
#[cfg(feature = "preview")]
pub(crate) use sheet_preview::ShownCell;
pub(crate) use survey::{CanvasSpec, Survey};
