//! Joins the stages: an input becomes an [`Animation`], which is rendered in parallel, in order, in bounded memory.

mod animation;
mod cursor;
mod forward;
mod input;
mod pass;
mod planning;
mod player;
mod render;
mod scheduler;
mod view;

#[cfg(test)]
mod tests;

pub use animation::Animation;
pub(crate) use forward::Forward;
pub use input::Input;
pub use player::Player;
pub(crate) use render::Job;
pub use render::Written;
pub use view::{FrameRange, Length, View};
