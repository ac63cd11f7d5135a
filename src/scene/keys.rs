//! The keys of a scene file.

use crate::{
    action::ActionEntry,
    base::{Rate, Rgba, Time},
    keys::{At, Count, Key, Keys, Named, Node, RandomRange, Reader, Rectangle, Schema, Table, json, table},
    sheet::SheetKeys,
    sprite::{Axes, ChangeKeys},
};

table! {
    struct SceneKeys {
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
        seed: Seed,
        /// The part of the world that the canvas shows.
        camera: Keys<CameraKeys>,
        /// The art, by name.
        sheets: Named<Keys<SheetKeys>>,
        /// What is drawn, from back to front.
        sprites: Vec<SpriteEntry>,
    }
}

table! {
    struct CameraKeys {
        /// The point of the world at the canvas's top-left corner.
        position: [RandomRange<f64>; 2],
        /// Actions that move it, as for a sprite. They add to `follow`.
        actions: Vec<ActionEntry>,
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
    struct SpriteKeys {
        /// A unique name, for references and traces.
        name: At<String>,
        /// The sheet that it draws from.
        sheet: At<String>,
        /// A sprite whose transform, flip, opacity, visibility and removal it inherits.
        parent: At<String>,
        /// Copies. Any number in the sprite or its actions may be { min, max, step }, drawn for each copy.
        count: At<RandomRange<u32>>,
        /// It appears only when spawned.
        template: bool,
        /// What it does.
        actions: Vec<ActionEntry>,
    }
}

/// One entry of `[[sprites]]`.
pub(crate) struct SpriteEntry(pub Keys<(SpriteKeys, Box<ChangeKeys>)>);

impl Key for SpriteEntry {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        Keys::read(node.detached(), reader).map(Self)
    }

    fn schema() -> Schema {
        Keys::<(SpriteKeys, Box<ChangeKeys>)>::schema()
    }
}

/// Any whole number: unlike other numbers it has no limit, since people use dates and hashes.
pub(crate) struct Seed(pub u64);

impl Key for Seed {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let exact =
            node.value().as_integer().and_then(|integer| i128::from_str_radix(integer.as_str(), integer.radix()).ok());
        let whole = exact.or(node.number().filter(|number| number.fract() == 0.0).map(|number| number as i128));
        whole.map(|seed| Self(seed as u64)).or_else(|| reader.expected(node, "a whole number"))
    }

    fn schema() -> Schema {
        json!({ "type": "integer" })
    }
}

/// The keys that a scene may have at its top level.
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
    document::<SheetKeys>("spriteanim sheet", "file")
}

fn document<T: Table>(title: &str, required: &str) -> String {
    let mut schema = Keys::<T>::schema();
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = title.into();
    schema["required"] = json!([required]);
    format!("{schema:#}")
}
