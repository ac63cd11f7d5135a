//! The scene format, through the public API and the program. Expected values are worked out by hand from the rules.

mod actions;
mod camera;
#[cfg(feature = "cli")]
mod commands;
mod copies;
mod edges;
mod errors;
mod events;
mod examples;
mod family;
mod length;
mod limits;
mod looks;
mod maps;
mod movement;
mod nested;
mod recordings;
mod reuse;
mod saved_files;
mod sheets;
mod stage;
mod steady;
mod text;
mod timing;

#[path = "../common/folder.rs"]
mod folder;
