//! States in; draw lists, then pixels, out.

mod compose;
mod item;
mod list;
mod paint;
mod plan;
mod scene;
mod showcase;
mod smooth;
mod stamp;
mod survey;
mod warp;

#[cfg(test)]
pub(crate) mod reference;

pub(crate) use list::DrawList;
pub(crate) use plan::Plan;
pub(crate) use scene::scene_list;
pub(crate) use showcase::Showcase;
#[cfg(feature = "preview")]
pub(crate) use showcase::ShownCell;
pub(crate) use survey::{Backing, Survey};
