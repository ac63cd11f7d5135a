//! The keys that only the camera's actions have.

use crate::keys::{At, Key, Node, RandomRange, Reader, Sample, Schema, Seed, json, table};

/// The camera's `zoom` as written. Every value that it can have is from [`LEAST`](Self::LEAST) to [`MOST`](Self::MOST).
pub(crate) struct CameraZoom(RandomRange<f64>);

impl CameraZoom {
    pub const LEAST: f64 = 0.001;
    pub const MOST: f64 = 1000.0;
    pub const REFUSAL: &str = "the camera's `zoom` runs from 0.001 to 1000";

    pub fn allows(zoom: &RandomRange<f64>) -> bool {
        zoom.least() >= Self::LEAST && zoom.greatest() <= Self::MOST
    }
}

impl Key for CameraZoom {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let zoom = RandomRange::<f64>::read(node, reader)?;
        if Self::allows(&zoom) { Some(Self(zoom)) } else { reader.refuse(node.span(), Self::REFUSAL) }
    }

    fn schema() -> Schema {
        RandomRange::<f64>::schema()
    }
}

impl Sample for CameraZoom {
    type Value = f64;

    fn sample(&self, seed: Seed) -> f64 {
        self.0.sample(seed)
    }
}

/// A sprite's name, or `None` for `false`.
pub(crate) struct FollowKey(pub Option<At<String>>);

impl Key for FollowKey {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        if node.value().as_bool() == Some(false) {
            return Some(Self(None));
        }
        At::read(node, reader).map(|name| Self(Some(name)))
    }

    fn schema() -> Schema {
        json!({ "anyOf": [String::schema(), { "const": false }] })
    }
}

table! {
    /// The keys of `set` that are for the camera.
    struct CameraChangeKeys {
        /// Only for the camera: how much larger it shows the world.
        zoom: CameraZoom,
        /// Only for the camera: a sprite to keep in the middle, or false for none.
        follow: FollowKey,
    }
}
