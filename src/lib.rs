//! Renders sprite-sheet animations: exactly, the same on every machine, and fast.
//!
//! Load a [`Scene`], step through it with a [`Simulation`], and make an [`Animation`] of it to get frames or write a
//! file:
//!
//! ```
//! use spriteanim::{Animation, Rgba, Scene, Simulation, View};
//!
//! let toml = r#"
//!     size = [8, 1]
//!     frames = 4
//!
//!     [[sprites]]
//!     color = "red"
//!     size = [1, 1]
//!     actions = [{ type = "move", velocity = [2, 0] }]
//! "#;
//! let scene = Scene::parse(toml, "dot.toml")?;
//!
//! let mut simulation = Simulation::new(&scene)?;
//! simulation.advance_to(3)?;
//! assert_eq!(simulation.sprites().next().unwrap().position, [6.0, 0.0]);
//!
//! let animation = Animation::of_scene(&scene, &View::default())?;
//! let frame = animation.player()?.frame(3)?;
//! assert_eq!(frame[(6, 0)], Rgba::new(255, 0, 0, 255));
//! assert_eq!(frame[(4, 0)], Rgba::CLEAR);
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("dot.gif");
//! let written = animation.save(path)?;
//! assert!(written.exact);
//! # Ok::<(), spriteanim::Error>(())
//! ```
//!
//! [`Animation::open`] takes any file that the command line does, and [`Sheet`] gives the cells and sequences of an
//! artist's file. Nothing here prints, and bad input gives an [`Error`] that shows its place. Work runs on the current
//! rayon pool.

#![forbid(unsafe_code)]
// The optional modules are the only users of some helpers in the core. The full build finds those that nothing uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// In the order in which data flows: each module imports only from those above it.
mod base;
mod keys;

mod sheet;

mod sprite;

mod action;

mod scene;

mod sim;

mod draw;

mod output;

mod encode;

mod pipeline;

#[cfg(feature = "search")]
mod search;

#[cfg(feature = "golden")]
pub mod golden;

#[cfg(feature = "preview")]
mod preview;

#[cfg(feature = "reports")]
mod gallery;

#[doc(hidden)]
pub use base::words;
pub use base::{
    Area, ByteSize, Diagnostic, Error, ErrorKind, Files, Pixmap, Rate, Rect, Result, Rgba, Size, Time, Vec2,
};
pub use base::{Disk, FileKind, FileSource, MemoryFiles, ReadSeek};
pub use encode::{Quality, Settings};
#[cfg(feature = "reports")]
pub use gallery::{Card, Gallery};
pub use keys::Setting;
pub use output::{Claims, Extent, Format, Names, Output, Template, discard_unfinished_files, write_whole};
pub use pipeline::{Animation, FrameRange, Input, Length, OnProgress, Player, RenderPlan, Resize, View, Written};
#[cfg(feature = "preview")]
pub use preview::{Preview, Watcher};
pub use scene::{Scene, scene_schema, sheet_schema, starter_scene};
#[cfg(feature = "search")]
pub use search::{Found, Search, SkipReason};
pub use sheet::{Art, Cell, ColorKey, Colors, Direction, Layer, Sequence, Sheet, SheetOptions, Step};
pub use sim::{Event, LoopBreak, Simulation, SpriteState};
