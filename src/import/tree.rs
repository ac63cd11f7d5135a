//! A document as a tree whose elements know their places. XML, property lists and Unity's YAML all parse into it.
//!
//! A dictionary has the form that a property list gives it: its children are keys and values in turn.

use std::{borrow::Cow, fmt::Display};

use super::text::Place;
use crate::base::{Diagnostic, Result, limits};

/// The name of an element that is a key of a dictionary.
pub(super) const KEY: &str = "key";

/// The name and the value of `name="value"` in a start tag.
pub(crate) type Attribute<'a> = (&'a str, Cow<'a, str>);

/// An element, with all that is inside it.
pub(crate) struct Element<'a> {
    /// Without any namespace prefix.
    pub name: &'a str,
    /// Where it starts.
    pub place: Place<'a>,
    /// A box is smaller than a `Vec`, and only XML has any.
    pub attributes: Box<[Attribute<'a>]>,
    /// Its text, if it has no children.
    pub content: Cow<'a, str>,
    pub children: Vec<Self>,
}

impl<'a> Element<'a> {
    /// An element with nothing in it.
    pub fn new(name: &'a str, place: Place<'a>) -> Self {
        Self { name, place, attributes: Box::default(), content: Cow::default(), children: Vec::new() }
    }

    /// The first child of this name.
    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    pub fn attribute(&self, wanted: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| *name == wanted).map(|(_, value)| &**value)
    }

    /// An attribute that is true or false; `None` if it is left out or empty.
    pub fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.place.flag(name, self.attribute(name).unwrap_or_default())
    }

    /// The keys and values of a dictionary.
    pub fn entries(&self) -> impl Iterator<Item = (&Self, &Self)> {
        self.children.windows(2).filter(|pair| pair[0].name == KEY).map(|pair| (&pair[0], &pair[1]))
    }

    /// The first value with this key.
    pub fn get(&self, wanted: &str) -> Option<&Self> {
        self.entries().find(|(key, _)| key.content == wanted).map(|(_, value)| value)
    }

    /// The text at `key`; empty if there is none.
    pub fn word(&self, key: &str) -> &str {
        self.get(key).map_or("", |value| &value.content)
    }

    /// The items of the list at `key`; none if there is no such list.
    pub fn list(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], |list| &list.children)
    }

    #[track_caller]
    pub fn problem(&self, message: impl Display) -> Diagnostic {
        self.place.problem(message)
    }
}

/// Puts together the elements that a parser meets.
#[derive(Default)]
pub(super) struct TreeBuilder<'a> {
    /// The elements whose ends are still to come, outermost first.
    pub open: Vec<Element<'a>>,
    /// The outermost element, once it has ended.
    pub root: Option<Element<'a>>,
}

impl<'a> TreeBuilder<'a> {
    /// Begins an element, unless it lies too deep.
    #[track_caller]
    pub fn begin(&mut self, element: Element<'a>) -> Result<()> {
        if let Err(why) = limits::NESTING.check(self.open.len() as u64 + 1) {
            return Err(element.problem(why).into());
        }
        self.open.push(element);
        Ok(())
    }

    /// Ends the innermost element.
    pub fn end(&mut self) {
        let Some(mut element) = self.open.pop() else { return };
        // Most have few children, so spare room would be a large part of the tree.
        element.children.shrink_to_fit();
        self.add(element);
    }

    /// Adds a whole element to the innermost one.
    pub fn add(&mut self, element: Element<'a>) {
        match self.open.last_mut() {
            Some(parent) => parent.children.push(element),
            None => self.root = Some(element),
        }
    }
}
