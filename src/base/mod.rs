//! Small types that every stage shares: time, geometry, colour, pixels, errors and file access.

mod bezier;
mod byte_size;
mod color;
mod color_names;
mod error;
pub(crate) mod file_names;
mod files;
mod geometry;
pub(crate) mod limits;
mod note;
mod palette;
mod pixmap;
pub(crate) mod png_chunk;
mod raster;
mod region;
#[cfg(feature = "golden")]
mod sides;
mod source;
mod sync;
mod time;
mod vec2;
pub mod words;

pub(crate) use bezier::bezier_y;
pub use byte_size::ByteSize;
pub use color::Rgba;
pub(crate) use color::{any_soft, multiply};
pub use error::{Diagnostic, Error, ErrorKind, Result};
pub(crate) use error::{InFile, Span, Text};
pub use files::Files;
pub(crate) use files::{IdIndex, TomlReservation};
pub(crate) use geometry::{Affine, sin_cos};
pub use geometry::{Area, Rect, Size};
pub use note::{Note, NoteKind, Topic};
pub(crate) use palette::Palette;
pub use pixmap::Pixmap;
#[cfg(feature = "golden")]
pub(crate) use raster::push_zoomed;
pub(crate) use raster::{Raster, push_widened};
pub(crate) use region::Region;
#[cfg(feature = "golden")]
pub(crate) use sides::{Side, Sides};
pub(crate) use source::EntryKind;
pub use source::{Disk, FileKind, FileSource, MemoryFiles, ReadSeek};
pub(crate) use sync::{lock, unlock};
pub use time::{Rate, Time};
pub use vec2::Vec2;

/// The type of a hidden field in each struct of options. Callers cannot name it, so they write `..Default::default()`,
/// and their code still compiles when the struct gains a field. `#[non_exhaustive]` would forbid that way of writing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NonExhaustive(());
