//! A first look at a JSON file of any shape, in little memory: whether it has frames, and how deep it nests.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};

/// A value, without its contents but for the few children that tell an atlas.
#[derive(Default)]
pub(super) struct Outline {
    pub depth: u64,
    kind: Kind,
    /// The first item or entry, and the first under each telling key.
    children: Vec<(Key, Self)>,
}

#[derive(Default, PartialEq)]
enum Kind {
    Null,
    String,
    Object,
    #[default]
    Other,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Key {
    Frames,
    Frame,
    Textures,
    Meta,
    Image,
    #[serde(other)]
    Other,
}

impl Outline {
    /// Whether it has frames, or at least a place for them and an image.
    pub fn is_atlas(&self) -> bool {
        let frames = self.get(Key::Frames).or_else(|| self.get(Key::Textures)?.first()?.get(Key::Frames));
        let Some(frames) = frames else { return false };
        let is = |value: Option<&Self>, kind| value.is_some_and(|value| value.kind == kind);
        let has_frame = is(frames.first().and_then(|first| first.get(Key::Frame)), Kind::Object);
        let has_image = is(self.get(Key::Meta).and_then(|meta| meta.get(Key::Image)), Kind::String);
        has_frame || (has_image && frames.kind != Kind::Null)
    }

    fn of(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    fn first(&self) -> Option<&Self> {
        self.children.first().map(|(_, child)| child)
    }

    fn get(&self, wanted: Key) -> Option<&Self> {
        self.children.iter().find(|(key, _)| *key == wanted).map(|(_, child)| child)
    }

    fn add(&mut self, key: Key, child: Self) {
        self.depth = self.depth.max(child.depth + 1);
        if self.children.is_empty() || (key != Key::Other && self.get(key).is_none()) {
            self.children.push((key, child));
        }
    }
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Outline {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(Self::of(Kind::Null))
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(Self::of(Kind::String))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            self.add(Key::Other, item);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = entries.next_entry()? {
            self.add(key, value);
        }
        Ok(Self { kind: Kind::Object, ..self })
    }
}
