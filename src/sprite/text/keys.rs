//! The keys of fonts, and of how a sprite's text is set.

use crate::{
    base::Rgba,
    keys::{At, Count, Key, Keys, Node, Reader, Schema, json, keywords, table},
};

/// A wider outline than this is slow to make, and no longer follows the letters.
const WIDEST_OUTLINE: u32 = 16;

table! {
    /// One entry of a scene's `fonts`.
    struct FontKeys {
        /// A BMFont, TTF or OTF file.
        file: At<String>,
        /// Pixels to the em; 16 unless given. A BMFont has its own size, or a whole multiple of it.
        size: At<f64>,
    }
}

table! {
    /// The keys of a sprite that say how its text is set.
    struct TextKeys {
        /// One of the scene's `fonts`, in place of the built-in one.
        font: At<String>,
        /// Where each line of text lies in the box.
        align: Align,
        /// The width of the box, at which text wraps.
        width: Count,
        /// A colour to draw around the letters, or { color, width }.
        outline: TextOutline,
    }
}

keywords! {
    /// Where each line lies in a text's box.
    pub(crate) enum Align ("alignment") { Left = "left", Center = "center", Right = "right", }
}

table! {
    /// An `outline` as a table.
    struct OutlineKeys {
        /// Black unless given.
        color: Rgba,
        /// In pixels; 1 unless given.
        width: At<Count>,
    }
}

/// A border around letters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TextOutline {
    pub color: Rgba,
    /// In pixels.
    pub width: u32,
}

impl Key for TextOutline {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        if !node.value().is_table() {
            return Rgba::read(node, reader).map(|color| Self { color, width: 1 });
        }
        let keys: Keys<OutlineKeys> = Keys::read(node, reader)?;
        if let Some(width) = keys.width.as_ref().filter(|width| width.0 > WIDEST_OUTLINE) {
            return reader.refuse(width.span(), format!("an outline is at most {WIDEST_OUTLINE} pixels wide"));
        }
        let color = keys.color.unwrap_or(Rgba::new(0, 0, 0, 255));
        Some(Self { color, width: keys.width.as_ref().map_or(1, |width| width.0) })
    }

    fn schema() -> Schema {
        json!({ "anyOf": [Rgba::schema(), Keys::<OutlineKeys>::schema()] })
    }
}
