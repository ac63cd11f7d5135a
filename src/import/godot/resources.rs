//! A parsed Godot file, and the references between its sections.

use std::{collections::HashMap, fmt::Display};

use super::syntax::{self, Fields, Section, Value, Variant};
use crate::base::{Diagnostic, Result, Span, Text};

/// Each kind of section that has an id, and the function that refers to it.
const REFERENCES: [(&str, &str); 2] = [("ext_resource", "ExtResource"), ("sub_resource", "SubResource")];

/// A parsed `.tres` or `.tscn`.
pub(super) struct Resources {
    pub text: Text,
    pub sections: Vec<Section>,
    /// The number of the section that holds the main resource. A scene has none.
    pub main: Option<usize>,
    /// The class of that resource, which the header gives.
    main_class: Option<String>,
    /// The numbers of sections, by the function that refers to them and their id.
    ids: HashMap<(&'static str, String), usize>,
}

impl Resources {
    pub fn parse(text: &Text) -> Result<Self> {
        let sections = syntax::parse(text)?;
        let mut ids = HashMap::new();
        for (number, section) in sections.iter().enumerate() {
            let reference = REFERENCES.into_iter().find(|(kind, _)| *kind == section.kind);
            if let (Some((_, function)), Some(id)) = (reference, section.attributes.word("id")) {
                ids.insert((function, id.into()), number);
            }
        }
        let main_class = sections.first().and_then(|header| header.attributes.word("type")).map(String::from);
        let main = sections.iter().position(|section| section.kind == "resource").filter(|_| main_class.is_some());
        Ok(Self { text: text.clone(), sections, main, main_class, ids })
    }

    pub fn is_godot_4(&self) -> bool {
        let format = self.sections.first().and_then(|header| header.attributes.word("format"));
        !matches!(format, Some("1" | "2"))
    }

    /// The number of the section that `value` refers to.
    pub fn target(&self, value: &Value) -> Option<usize> {
        let (called, id) = value.reference()?;
        let (_, function) = REFERENCES.into_iter().find(|(_, function)| *function == called)?;
        self.ids.get(&(function, id.into())).copied()
    }

    /// The class of a resource that this file holds.
    pub fn class_of<'a>(&'a self, section: &'a Section) -> Option<&'a str> {
        match section.kind.as_str() {
            "resource" => self.main_class.as_deref(),
            "sub_resource" => section.attributes.word("type"),
            _ => None,
        }
    }

    #[track_caller]
    pub fn problem(&self, span: &Span, message: impl Display) -> Diagnostic {
        Diagnostic::new(message).at(&self.text, span.clone())
    }

    /// A `Rect2`, which is all zeros if it is left out.
    pub fn rect(&self, fields: &Fields, key: &str) -> Result<[f64; 4]> {
        let Some(value) = fields.get(key) else { return Ok([0.0; 4]) };
        let numbers = value.numbers().and_then(|numbers| numbers.try_into().ok());
        numbers.ok_or_else(|| self.problem(&value.span, "expected Rect2(x, y, width, height)").into())
    }

    pub fn list<'a>(&self, value: &'a Value) -> Result<&'a [Value]> {
        match &value.variant {
            Variant::List(items) => Ok(items),
            _ => Err(self.problem(&value.span, "expected a list").into()),
        }
    }
}
