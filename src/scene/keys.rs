//! The keys of a scene file.

use crate::{
    action::{ActionEntry, CameraZoom, unfit_words},
    base::{Rate, Rgba, Time},
    keys::{At, Count, Key, KeySet, Keys, Named, Node, RandomRange, Reader, Rectangle, Schema, json, table},
    sheet::{SheetFileKeys, SheetKeys},
    sprite::{Axes, ChangeKeys, FontKeys, TextKeys},
};

table! {
    /// The top level of a scene file.
    struct SceneKeys {
        /// A scene whose keys this one takes, where it does not give its own.
        extends: String,
        /// The canvas, [width, height].
        size: At<[Count; 2]>,
        /// The rate of the simulation and the output: 30, 12.5 or "30000/1001".
        fps: Rate,
        /// The length in frames. With neither this nor `duration`, it runs until everything ends, or loops.
        frames: At<Count>,
        /// The length as a time.
        duration: At<Time>,
        /// A CSS colour; transparent unless given.
        background: Rgba,
        /// A whole-number enlargement of the output.
        zoom: At<Count>,
        /// false draws each frame over the last, so that sprites leave trails.
        clear: bool,
        /// After frame 0, only this rectangle is repainted.
        clip: Rectangle,
        /// Chooses the values of random ranges.
        seed: SeedKey,
        /// The part of the world that the canvas shows.
        camera: Keys<CameraKeys>,
        /// The art, by name.
        sheets: Named<Keys<SheetKeys>>,
        /// The fonts, by name.
        fonts: Named<Keys<FontKeys>>,
        /// What is drawn, from back to front.
        sprites: Vec<SpriteEntry>,
    }
}

table! {
    /// A scene's `camera` table.
    struct CameraKeys {
        /// The point of the world at the canvas's top-left corner, before `zoom`.
        position: [RandomRange<f64>; 2],
        /// How much larger it shows the world, about the middle of the view.
        zoom: CameraZoom,
        /// Actions that move, zoom or shake it, as for a sprite. Their movement adds to `follow`.
        actions: CameraActions,
        /// A sprite to keep in the middle.
        follow: At<String>,
        /// How far from that sprite's centre the middle of the view is.
        offset: At<[f64; 2]>,
        /// The axes on which it follows; both unless given.
        axis: At<Axes>,
        /// A rectangle of the world that the view never leaves.
        bounds: Rectangle,
    }
}

table! {
    /// The keys of a sprite that never change.
    struct SpriteKeys {
        /// A unique name, for references and traces.
        name: At<String>,
        /// The sheet that it draws from.
        sheet: At<String>,
        /// A sprite whose transform, flip, opacity, visibility and removal it inherits.
        parent: At<String>,
        /// Copies. Any number in the sprite or its actions may be { min, max, step } or { from, by }, and differ by
        /// copy.
        count: At<RandomRange<u32>>,
        /// It appears only when spawned.
        template: bool,
        /// What it does.
        actions: Vec<ActionEntry>,
    }
}

/// The camera's `actions`.
pub(crate) struct CameraActions(pub Vec<ActionEntry>);

impl Key for CameraActions {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        reader.unfit = unfit_words(true);
        let actions = Vec::read(node, reader);
        reader.unfit.clear();
        actions.map(Self)
    }

    fn schema() -> Schema {
        Vec::<ActionEntry>::schema()
    }
}

/// One entry of `[[sprites]]`.
pub(crate) struct SpriteEntry(pub Keys<(SpriteKeys, (Box<ChangeKeys>, TextKeys))>);

impl SpriteEntry {
    /// Its keys that never change.
    pub fn fixed(&self) -> &SpriteKeys {
        &self.0.keys.0
    }

    /// Its keys that `set` can change.
    pub fn changeable(&self) -> &ChangeKeys {
        &self.0.keys.1.0
    }
}

impl Key for SpriteEntry {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        reader.unfit = unfit_words(false);
        reader.last_copy = last_copy(node);
        let keys = Keys::read(node.detached(), reader);
        reader.unfit.clear();
        reader.last_copy = Some(0);
        keys.map(Self)
    }

    fn schema() -> Schema {
        Keys::<(SpriteKeys, (Box<ChangeKeys>, TextKeys))>::schema()
    }
}

/// The highest number that `{ from, by }` can count to in a sprite's entry, where the entry alone settles that.
fn last_copy(sprite: Node) -> Option<u32> {
    // Mistakes in `count` are reported when it is read with the other keys.
    let greatest = sprite.get("count").map(|count| count.get("max").or(count.get("from")).unwrap_or(count));
    let count = greatest.and_then(Node::number).unwrap_or(1.0) as u32;
    let is_template = sprite.get("template").is_some_and(|template| template.value().as_bool() == Some(true));
    if count > 1 {
        Some(count - 1)
    } else if is_template || sprite.get("parent").is_some() {
        None
    } else {
        Some(0)
    }
}

/// Any whole number: unlike other numbers it has no limit, since people use dates and hashes.
pub(crate) struct SeedKey(pub u64);

impl Key for SeedKey {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        // An integer is read by itself, since a float would lose its low digits.
        let whole_float = node.number().filter(|number| number.fract() == 0.0);
        match node.integer().or(whole_float.map(|number| number as i128)) {
            Some(seed) => Some(Self(seed as u64)),
            None => reader.expected(node, "a whole number"),
        }
    }

    fn schema() -> Schema {
        json!({ "type": "integer" })
    }
}

/// The keys that a scene may have at its top level.
#[cfg(feature = "search")]
pub(crate) fn scene_key_names() -> Vec<&'static str> {
    let mut names = Vec::new();
    SceneKeys::names(&mut names);
    names
}

/// The JSON Schema of a scene file, generated from the types that parse one.
pub fn scene_schema() -> String {
    document::<SceneKeys>("spriteanim scene", "size")
}

/// The JSON Schema of a `NAME.sheet.toml`.
pub fn sheet_schema() -> String {
    document::<SheetFileKeys>("spriteanim sheet", "file")
}

fn document<T: KeySet>(title: &str, required: &str) -> String {
    let mut schema = Keys::<T>::schema();
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = title.into();
    schema["anyOf"] = json!([{ "required": [required] }, { "required": ["extends"] }]);
    format!("{schema:#}")
}
