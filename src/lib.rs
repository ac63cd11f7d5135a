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
//!
//! No files are needed: [`Animation::of_frames`] takes pixels, [`Animation::write_to`] writes to any stream, and
//! [`Files`] can read from [`MemoryFiles`] or your own [`FileSource`]. See `examples/in_memory.rs`, and
//! `examples/engine_test.rs` for comparing an engine's frames with a golden.
//!
//! # Features
//!
//! The default, `cli`, is the program and all of these. Turn it off to choose among them.
//!
//! | Feature | Adds |
//! |---|---|
//! | `golden` | the `golden` module: comparing animations with goldens and with each other |
//! | `reports` | their HTML, JUnit and Markdown reports, and the gallery |
//! | `search`, `preview` | finding a project's inputs, and the preview server |
//! | `video` | MP4 and WebM, through ffmpeg |
//! | `built-in-font` | labels, and text that names no font |
//! | `all-readers` | `binary-plist`, `jpeg`, `outline-fonts`, `qoi`, `unity`, `webp` and `zstd`, which need crates of their own |

#![forbid(unsafe_code)]
#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "what only some features use is checked in a full build"))]

// In the order in which data flows: each module imports only from those above it.
mod base;
mod keys;
mod warp;

mod sheet;

mod infer;

mod import;

mod lint;

mod font;

mod sprite;

mod action;

mod scene;

mod sim;

mod draw;

mod output;

mod encode;

mod pipeline;

#[cfg(feature = "search")]
mod project;

#[cfg(feature = "golden")]
mod compare;

#[cfg(feature = "golden")]
pub mod golden;

#[cfg(feature = "preview")]
mod preview;

#[cfg(feature = "reports")]
mod report;

/// The plumbing of the `spriteanim` program, for tools that are like it. It may change in any release.
pub mod app {
    #[cfg(feature = "preview")]
    pub use crate::preview::{Preview, Watcher};
    #[cfg(feature = "search")]
    pub use crate::project::{
        Batch, BatchPlan, Destination, Found, InputFacts, InputResult, Search, Showcase, SkipReason,
    };
    #[cfg(feature = "reports")]
    pub use crate::report::gallery::{Card, Gallery};
    pub use crate::{
        base::{Topic, words},
        import::{Format as InputFormat, Kind as InputKind, UnreadFormat},
        output::{Claims, Names, Template, discard_unfinished_files, write_whole},
        scene::starter_scene,
    };
}

pub use base::{
    Area, ByteSize, Diagnostic, Disk, Error, ErrorKind, FileKind, FileSource, Files, MemoryFiles, Note, NoteKind,
    Pixmap, Rate, ReadSeek, Rect, Result, Rgba, Size, Time, Vec2,
};
pub use encode::{Quality, Settings};
pub use keys::Setting;
pub use output::{Extent, Format, Output};
pub use pipeline::{Animation, FrameRange, Input, Length, OnProgress, Player, RenderPlan, Resize, View, Written};
pub use scene::{Scene, scene_schema, sheet_schema};
pub use sheet::{Art, Cell, ColorKey, Colors, Direction, Layer, Sequence, Sheet, SheetOptions, Step};
pub use sim::{Event, LoopBreak, Simulation, SpriteState};
