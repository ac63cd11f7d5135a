//! Artists' and engines' files in, and a [`Sheet`](crate::Sheet) out: one reader for each [`Format`].
//!
//! A reader checks sizes against the limits before it allocates, reads only through [`Files`], and leaves pixels
//! undecoded until a cell is asked for them.

mod animated;
mod aseprite;
mod aseprite_json;
mod atlas;
#[cfg(feature = "binary-plist")]
mod binary_plist;
pub(crate) mod bytes;
mod cocos;
mod draft;
mod folder;
mod format;
mod game_maker;
mod godot;
mod guess;
mod ids;
mod json;
mod layers;
mod libgdx;
mod load;
mod locate;
mod map;
mod mask;
mod numbered;
mod overhang;
pub(crate) mod page;
mod picture;
mod png;
mod refusal;
mod region;
mod sampled;
mod still;
mod strips;
pub(crate) mod text;
mod totals;
pub(crate) mod tree;
#[cfg_attr(not(feature = "unity"), path = "without_unity.rs")]
mod unity;
mod walk;
mod xml;
pub(crate) mod xml_tree;

use std::{cell::OnceCell, path::Path};

#[cfg(feature = "golden")]
pub(crate) use self::{
    animated::{FrameDecoder, PngIndex},
    picture::size as image_size,
};
#[cfg(feature = "search")]
pub(crate) use self::{
    folder::{has_wildcards, open_still},
    numbered::NumberedName,
};
pub(crate) use self::{
    folder::{images, is_animated, is_folder_or_glob},
    load::{load_all, open_all},
    numbered::pattern_stem,
    refusal::{FileClass, Reading, Refusal},
};
pub use self::{
    format::{Format, Kind},
    refusal::UnreadFormat,
};
use crate::base::{Files, Result, Text, limits};

/// What a reader is asked for.
pub(crate) struct ReadRequest<'a> {
    pub path: &'a Path,
    pub files: &'a Files,
    layers: &'a [String],
    hide_layers: &'a [String],
    level: Option<&'a str>,
    /// Read once, for both detecting and reading.
    text: OnceCell<Result<Text>>,
}

impl<'a> ReadRequest<'a> {
    /// Asks for every level, and the layers that the file itself shows.
    pub fn whole_file(path: &'a Path, files: &'a Files) -> Self {
        Self { path, files, layers: &[], hide_layers: &[], level: None, text: OnceCell::new() }
    }

    /// Reads the file with the reader of its format. One of no known format may still be an image.
    fn read(&self) -> Reading {
        Format::detect(self).unwrap_or(Format::Image).read(self)
    }

    /// The file as text, which must hold something.
    pub fn text(&self) -> Result<Text> {
        self.text.get_or_init(|| text::read_nonempty(self.path, self.files)).clone()
    }

    /// The same for a file that describes frames. `values` counts the most that parsing it can give.
    fn descriptor(&self, values: fn(&str) -> u64) -> Result<Text, Refusal> {
        let text = self.text()?;
        // A game's other data may hold more than any atlas does.
        limits::VALUES.check(values(&text.body)).map_err(Refusal::unrelated)?;
        Ok(text)
    }
}

/// What matters in a file that is not drawn by itself, where its format has much that does not, such as settings.
#[cfg(feature = "golden")]
pub(crate) fn gist(format: Format, path: &Path, files: &Files) -> Option<String> {
    match format {
        Format::UnityMeta => unity::gist_of_meta(path, files),
        Format::TiledTileset => map::gist_of_tileset(path, files),
        Format::Godot => godot::gist_of_frameless_scene(path, files),
        _ => None,
    }
}
