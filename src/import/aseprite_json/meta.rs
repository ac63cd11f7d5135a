//! What Aseprite adds to TexturePacker's `meta`: tags, layers and slices.

use serde::Deserialize;

use crate::{
    base::{Result, Text, limits, words},
    import::{
        aseprite::tags::Tag,
        json::{JsonPoint, JsonRect, syntax::JsonNumber},
        text::Place,
    },
    sheet::Direction,
};

/// All that tells what the cells of an export are.
pub struct ExportMeta<'a> {
    pub text: &'a Text,
    /// The name of each cell as it is written, with any extension.
    pub names: Vec<&'a str>,
    /// Whether each frame was cut into tiles, which share its name.
    pub is_grid: bool,
    /// Every tag of every sprite, whether its frames were exported or not. Each sprite counts from its own frame 0.
    pub tags: &'a [ExportedTag],
    /// Bottom first, with each group before its children.
    pub layers: &'a [ExportedLayer],
    pub slices: &'a [ExportedSlice],
}

#[derive(Deserialize)]
#[serde(expecting = "a tag")]
pub struct ExportedTag {
    name: String,
    from: JsonNumber,
    to: JsonNumber,
    direction: Option<String>,
    repeat: Option<JsonNumber>,
}

const DIRECTIONS: [(&str, Direction); 4] = [
    ("forward", Direction::Forward),
    ("reverse", Direction::Reverse),
    ("pingpong", Direction::PingPong),
    ("pingpong_reverse", Direction::PingPongReverse),
];

impl ExportedTag {
    pub fn checked(&self, text: &Text) -> Result<Tag> {
        let refuse = |what: String| {
            let problem = Place::Quoted(text, &self.name).problem(format!("tag `{}` {what}", self.name));
            Err(problem.with_hint("export the sprite again").into())
        };
        let JsonNumber(from) = self.from;
        let JsonNumber(to) = self.to;
        let JsonNumber(repeat) = self.repeat.unwrap_or_default();
        if from < 0.0 || from > to || to >= limits::CELLS.most as f64 {
            return refuse(format!("runs from frame {from} to {to}"));
        }
        let Ok(repeat) = u16::try_from(repeat as i64) else { return refuse(format!("repeats {repeat} times")) };
        let written = self.direction.as_deref().unwrap_or("forward");
        let Some((_, direction)) = DIRECTIONS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(written)) else {
            let problem = Place::Quoted(text, written).problem(format!("`{written}` is not a direction"));
            return Err(problem.with_hint(words::advice(written, DIRECTIONS.map(|(name, _)| name))).into());
        };
        Ok(Tag { name: self.name.clone(), first: from as usize, last: to as usize, direction, repeat })
    }
}

/// A layer or a group. Its opacity is already in its pixels.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a layer")]
pub struct ExportedLayer {
    pub name: String,
    /// The name of the group that it is directly in.
    pub group: Option<String>,
    pub blend_mode: Option<String>,
    /// Only those with a z-index or user data, in order of frame.
    pub cels: Vec<ExportedCel>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a cel")]
pub struct ExportedCel {
    frame: JsonNumber,
    z_index: JsonNumber,
}

impl ExportedLayer {
    /// How many layers higher it is drawn in this frame.
    pub fn z_index(&self, frame: usize) -> i16 {
        let found = self.cels.binary_search_by(|cel| cel.frame.0.total_cmp(&(frame as f64)));
        found.map_or(0, |index| self.cels[index].z_index.0 as i16)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a slice")]
pub struct ExportedSlice {
    pub name: String,
    /// In order of frame. Each holds from its frame onward.
    keys: Vec<ExportedSliceKey>,
}

#[derive(Deserialize)]
#[serde(expecting = "a slice key")]
struct ExportedSliceKey {
    frame: JsonNumber,
    /// Empty while the slice is hidden.
    bounds: JsonRect,
    /// From the corner of `bounds`.
    pivot: Option<JsonPoint>,
}

impl ExportedSlice {
    pub fn has_pivot(&self) -> bool {
        self.keys.iter().any(|key| key.pivot.is_some())
    }

    /// From the corner of the canvas.
    pub fn pivot(&self, frame: usize) -> Option<[f64; 2]> {
        let begun = self.keys.partition_point(|key| key.frame.0 <= frame as f64);
        let key = self.keys[..begun].last().filter(|key| key.bounds.w.0 > 0.0)?;
        let pivot = key.pivot?;
        Some([key.bounds.x.0 + pivot.x.0, key.bounds.y.0 + pivot.y.0])
    }
}
