//! Joins the stages: an input becomes an [`Animation`], which is rendered in parallel, in order, in bounded memory.

mod animation;
mod cursor;
mod deferred;
mod framing;
mod input;
mod painter;
mod pass;
mod planning;
mod player;
mod render;
mod resample;
mod scheduler;
mod source;
mod view;

#[cfg(test)]
mod tests;

pub use animation::Animation;
pub use input::Input;
pub use planning::RenderPlan;
pub use player::Player;
pub use render::{OnProgress, Written};
pub use view::{FrameRange, Length, Resize, View};
