//! What a user can say about a sheet, in TOML or on the command line.

use std::{path::Path, str::FromStr};

use super::{Direction, swap::ColorSwaps};
use crate::{
    base::{NonExhaustive, Rate, Rgba, Size, Text, Time},
    keys::{At, Count, Key, Keys, List, Named, Node, PerAxis, Reader, Schema, Setting, json, table},
};

table! {
    struct SheetKeys {
        /// An image, an artist's file, a map, a folder or glob of frames, a NAME.sheet.toml, or a scene.
        file: At<String>,
        /// Cuts the image into cells of this [width, height].
        cell: At<PerAxis<Count>>,
        /// Cuts the image into this many [columns, rows].
        grid: At<[Count; 2]>,
        /// Pixels around the grid.
        margin: PerAxis<u32>,
        /// Pixels between cells.
        spacing: PerAxis<u32>,
        /// A colour to make transparent, or "corner" for the top-left pixel's.
        color_key: ColorKey,
        /// Swaps colours: { "#from" = "#to" }.
        colors: ColorSwaps,
        /// The layers or groups of an Aseprite file, a map or a Godot scene to draw, in place of the visible ones.
        layers: List<String>,
        /// Layers or groups to leave out.
        hide_layers: List<String>,
        /// The level of an LDtk project.
        level: String,
        /// Named animations. One that the file defines keeps whatever is not given here.
        sequences: Named<Keys<SequenceKeys>>,
    }
}

table! {
    /// The key that only a `NAME.sheet.toml` has.
    struct ExtendsKey {
        /// A sheet file whose keys this one takes, where it does not give its own.
        extends: String,
    }
}

/// The keys of a `NAME.sheet.toml`.
pub(crate) type SheetFileKeys = (SheetKeys, ExtendsKey);

table! {
    struct SequenceKeys {
        /// Numbers, ranges such as "6-10", names, globs such as "run_*", or [column, row] pairs.
        frames: List<At<FrameItem>>,
        /// A row of the grid, without its empty trailing cells.
        row: At<u32>,
        /// A column of the grid, without its empty trailing cells.
        column: At<u32>,
        /// The time for each step, or a list with one per step.
        hold: At<List<Time>>,
        /// Steps per second.
        fps: Rate,
        /// The order in which the steps play.
        direction: Direction,
        /// true, false, or a number of plays.
        r#loop: Plays,
        /// The sequence that follows the last play.
        next: At<String>,
    }
}

/// The colour that a sheet uses in place of transparency.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColorKey {
    /// The colour of the top-left pixel.
    Corner,
    /// This colour.
    Color(Rgba),
}

/// Parses `corner` or a CSS colour.
impl FromStr for ColorKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.eq_ignore_ascii_case("corner") { Ok(Self::Corner) } else { text.parse().map(Self::Color) }
    }
}

impl Key for ColorKey {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let text = String::read(node, reader)?;
        reader.accept(node.span(), text.parse::<Self>())
    }

    fn schema() -> Schema {
        String::schema()
    }
}

/// How many times something plays; `None` is endless.
#[derive(Clone, Copy)]
pub(crate) struct Plays(pub Option<u32>);

impl Key for Plays {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        match node.value().as_bool() {
            Some(endless) => Some(Self((!endless).then_some(1))),
            None if node.number().is_some() => Count::read(node, reader).map(|count| Self(Some(count.0))),
            None => reader.expected(node, "true, false or a number of plays"),
        }
    }

    fn schema() -> Schema {
        json!({ "type": ["boolean", "integer"], "minimum": 1 })
    }
}

/// One way of naming cells.
#[derive(Clone)]
pub(crate) enum FrameItem {
    Number(u32),
    /// A name, a range or a glob.
    Text(String),
    /// `[column, row]`.
    Place([u32; 2]),
}

impl Key for FrameItem {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        match node.value().as_str() {
            Some(text) => Some(Self::Text(text.into())),
            None if node.value().is_array() => Key::read(node, reader).map(Self::Place),
            None => u32::read(node, reader).map(Self::Number),
        }
    }

    fn schema() -> Schema {
        json!({ "anyOf": [u32::schema(), String::schema(), <[u32; 2]>::schema()] })
    }
}

/// How to read a sheet that is shown by itself, and which cells to play. Each field means what the scene key means.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SheetOptions {
    /// Cuts the image into cells of this size.
    pub cell: Option<Size>,
    /// Cuts the image into this many columns and rows.
    pub grid: Option<Size>,
    /// Pixels around the grid.
    pub margin: Option<Size>,
    /// Pixels between cells.
    pub spacing: Option<Size>,
    /// Whether an image whose grid is in doubt opens as one picture, with a note. Otherwise that is an error.
    pub still_if_unsure: bool,
    /// The colour to make transparent.
    pub color_key: Option<ColorKey>,
    /// The layers of an Aseprite file, a map or a Godot scene to draw, in place of the visible ones.
    pub layers: Vec<String>,
    /// Layers to leave out.
    pub hide_layers: Vec<String>,
    /// The level of an LDtk project.
    pub level: Option<String>,
    /// The sequence to play: its name, or else a glob such as `run_*`.
    pub sequence: Option<String>,
    /// More names or globs, whose sequences come after that one.
    pub more_sequences: Vec<String>,
    /// The cells to play: numbers, ranges, names or globs.
    pub frames: Vec<String>,
    /// The row of the grid to play.
    pub row: Option<u32>,
    /// The column of the grid to play.
    pub column: Option<u32>,
    /// Steps per second, in place of the file's timing.
    pub fps: Option<Rate>,
    /// The order in which the steps play.
    pub direction: Option<Direction>,
    /// Keys to lay over a `NAME.sheet.toml`, or over a scene where these options open one.
    pub settings: Vec<Setting>,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

impl SheetOptions {
    /// Whether they pick what to play, rather than leave every sequence.
    #[cfg(feature = "search")]
    pub(crate) fn chooses_cells(&self) -> bool {
        self.names_sequences() || self.lists_cells()
    }

    /// Whether they cut an image into cells.
    pub(crate) fn cuts(&self) -> bool {
        self.cell.is_some() || self.grid.is_some()
    }

    pub(crate) fn names_sequences(&self) -> bool {
        self.sequence.is_some() || !self.more_sequences.is_empty()
    }

    pub(crate) fn lists_cells(&self) -> bool {
        !self.frames.is_empty() || self.row.is_some() || self.column.is_some()
    }

    /// A reader for their keys, which came from no file.
    pub(crate) fn reader() -> Reader {
        Reader::new(&Text { path: Path::new("").into(), body: Default::default() }, Rate::default())
    }

    pub(crate) fn sheet_keys(&self) -> SheetKeys {
        let sides = |size: Size| [size.width, size.height];
        let list = |names: &Vec<String>| (!names.is_empty()).then(|| List(names.clone()));
        SheetKeys {
            cell: self.cell.map(|size| At::nowhere(PerAxis(sides(size).map(Count)))),
            grid: self.grid.map(|size| At::nowhere(sides(size).map(Count))),
            margin: self.margin.map(|size| PerAxis(sides(size))),
            spacing: self.spacing.map(|size| PerAxis(sides(size))),
            color_key: self.color_key,
            layers: list(&self.layers),
            hide_layers: list(&self.hide_layers),
            level: self.level.clone(),
            ..SheetKeys::default()
        }
    }

    pub(crate) fn sequence_keys(&self) -> SequenceKeys {
        let frames: Vec<_> = self.frames.iter().map(|item| At::nowhere(FrameItem::Text(item.trim().into()))).collect();
        SequenceKeys {
            frames: (!frames.is_empty()).then_some(List(frames)),
            row: self.row.map(At::nowhere),
            column: self.column.map(At::nowhere),
            fps: self.fps,
            direction: self.direction,
            ..SequenceKeys::default()
        }
    }
}
