//! Tables of named keys, and keywords.

use std::ops::Deref;

use serde_json_lenient::Map;

use super::{Key, Node, Reader, Schema, json};
use crate::base::Span;

/// A set of optional keys; declare one with [`table!`]. A pair of tables reads the keys of both.
pub(crate) trait KeySet: Default {
    /// Reads `node` as the value of `key`, and says whether it was valid; `None` if there is no such key.
    fn take(&mut self, key: &str, node: Node, reader: &mut Reader) -> Option<bool>;

    /// Adds the name of every key that it can have.
    fn names(out: &mut Vec<&'static str>);

    /// The names of the keys that were given.
    fn given(&self) -> Vec<&'static str>;

    /// Adds the JSON Schema of every key that it can have.
    fn describe(properties: &mut Map<String, Schema>);
}

impl<A: KeySet, B: KeySet> KeySet for (A, B) {
    fn take(&mut self, key: &str, node: Node, reader: &mut Reader) -> Option<bool> {
        self.0.take(key, node, reader).or_else(|| self.1.take(key, node, reader))
    }

    fn names(out: &mut Vec<&'static str>) {
        A::names(out);
        B::names(out);
    }

    fn given(&self) -> Vec<&'static str> {
        [self.0.given(), self.1.given()].concat()
    }

    fn describe(properties: &mut Map<String, Schema>) {
        A::describe(properties);
        B::describe(properties);
    }
}

/// For a large table that a scene may have thousands of, and moves about.
impl<T: KeySet> KeySet for Box<T> {
    fn take(&mut self, key: &str, node: Node, reader: &mut Reader) -> Option<bool> {
        T::take(self, key, node, reader)
    }

    fn names(out: &mut Vec<&'static str>) {
        T::names(out);
    }

    fn given(&self) -> Vec<&'static str> {
        T::given(self)
    }

    fn describe(properties: &mut Map<String, Schema>) {
        T::describe(properties);
    }
}

/// A table as it was read, with its place.
#[derive(Clone, Default)]
pub(crate) struct Keys<T> {
    pub keys: T,
    pub span: Span,
    /// Some key was misspelt or invalid, so one that seems to be missing may not be.
    pub faulty: bool,
}

impl<T> Keys<T> {
    /// Reports a missing key, unless an error that was already reported may explain it.
    #[track_caller]
    pub fn missing<V>(&self, reader: &mut Reader, message: &str) -> Option<V> {
        if self.faulty { None } else { reader.refuse(self.span.clone(), message) }
    }
}

impl<T> Deref for Keys<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.keys
    }
}

impl<T: KeySet> Key for Keys<T> {
    fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let mut read = Self { span: node.span(), ..Self::default() };
        for (key, value) in node.entries().or_else(|| reader.expected(node, "a table"))? {
            let valid = read.keys.take(key.value, value, reader).or_else(|| {
                let mut names = Vec::new();
                T::names(&mut names);
                reader.unknown("key", key, names)
            });
            read.faulty |= valid != Some(true);
        }
        Some(read)
    }

    fn schema() -> Schema {
        let mut properties = Map::new();
        T::describe(&mut properties);
        json!({ "type": "object", "properties": properties, "additionalProperties": false })
    }
}

/// Declares a [`KeySet`]. Each field becomes an `Option`, and its doc comment its description in the schema.
macro_rules! table {
    ($(#[$meta:meta])* struct $name:ident { $($(#[doc = $doc:literal])+ $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[derive(Default)]
        pub(crate) struct $name {
            $($(#[doc = $doc])+ pub $field: Option<$type>,)*
        }

        #[allow(unused_variables, reason = "a table may have no keys")]
        impl $crate::keys::KeySet for $name {
            fn take(&mut self, key: &str, node: $crate::keys::Node, reader: &mut $crate::keys::Reader) -> Option<bool> {
                $(if key == $crate::keys::table!(@key $field) {
                    self.$field = <$type as $crate::keys::Key>::read(node, reader);
                    return Some(self.$field.is_some());
                })*
                None
            }

            fn names(out: &mut Vec<&'static str>) {
                $(out.push($crate::keys::table!(@key $field));)*
            }

            fn given(&self) -> Vec<&'static str> {
                let keys: &[(&str, bool)] = &[$(($crate::keys::table!(@key $field), self.$field.is_some())),*];
                keys.iter().filter(|(_, given)| *given).map(|(name, _)| *name).collect()
            }

            fn describe(properties: &mut serde_json_lenient::Map<String, $crate::keys::Schema>) {
                $(
                    let mut schema = <$type as $crate::keys::Key>::schema();
                    schema["description"] = concat!($($doc),+).trim().into();
                    properties.insert($crate::keys::table!(@key $field).into(), schema);
                )*
            }
        }
    };
    (@key r#loop) => { "loop" };
    (@key r#type) => { "type" };
    (@key $field:ident) => { stringify!($field) };
}
pub(crate) use table;

/// Declares an enum that is written as one of a few words, in any letter case. The first is the default.
macro_rules! keywords {
    ($(#[$meta:meta])* $vis:vis enum $name:ident ($what:literal) {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $vis enum $name {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $name {
            const WORDS: &[&str] = &[$($word),+];
            const ALL: &[Self] = &[$(Self::$variant),+];
        }

        impl Default for $name {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(Self::WORDS[*self as usize])
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let found = Self::WORDS.iter().position(|word| word.eq_ignore_ascii_case(text.trim()));
                found.map(|index| Self::ALL[index]).ok_or_else(|| {
                    let advice = $crate::base::words::advice(text, Self::WORDS.iter().copied());
                    format!("unknown {} `{text}`; {advice}", $what)
                })
            }
        }

        impl $crate::keys::Key for $name {
            fn read(node: $crate::keys::Node, reader: &mut $crate::keys::Reader) -> Option<Self> {
                let text = node.value().as_str().or_else(|| reader.expected(node, "a word in quotes"))?;
                let word = $crate::keys::At { value: text, span: node.span() };
                text.parse().ok().or_else(|| reader.unknown($what, word, Self::WORDS.iter().copied()))
            }

            fn schema() -> $crate::keys::Schema {
                $crate::keys::json!({ "enum": Self::WORDS })
            }
        }
    };
}
pub(crate) use keywords;
