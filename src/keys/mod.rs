//! Reads TOML into typed keys, reporting every mistake with its place.
//!
//! One declaration, made with [`table!`] or [`keywords!`], gives a type its parser, its spelling advice and its JSON
//! Schema. Serde would stop at the first error and lose the place inside a value that has several forms.

mod document;
mod overlay;
mod random;
mod series;
mod setting;
mod sources;
mod table;
mod values;

use std::fmt::Display;

pub(crate) use document::Document;
pub(crate) use random::{RandomRange, Rectangle, Sample, Seed};
pub(crate) use serde_json_lenient::{Value as Schema, json};
pub use setting::Setting;
pub(crate) use setting::quoted;
pub(crate) use sources::Sources;
pub(crate) use table::{KeySet, Keys, keywords, table};
use toml::{Spanned, de::DeValue};
pub(crate) use values::{Acceleration, At, Count, List, Named, PerAxis, Period, Share, Speed};

use crate::base::{Diagnostic, Error, Rate, Result, Span, Text, words};

/// A type that a TOML value can be read as.
pub(crate) trait Key: Sized {
    /// Reads the value, or tells `reader` why not.
    fn read(node: Node, reader: &mut Reader) -> Option<Self>;

    /// The JSON Schema of the values that `read` accepts.
    fn schema() -> Schema;
}

/// A value in a TOML file.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    spanned: &'a Spanned<DeValue<'a>>,
    /// A hash of the path of keys to this value, so that each random range has a stream of its own.
    slot: Seed,
}

impl<'a> Node<'a> {
    /// Where it is in the file.
    pub fn span(self) -> Span {
        self.spanned.span()
    }

    pub fn value(self) -> &'a DeValue<'a> {
        self.spanned.get_ref()
    }

    /// The entry of a table.
    pub fn get(self, key: &str) -> Option<Self> {
        self.value().as_table()?.get(key).map(|spanned| Self { spanned, slot: self.slot.with_text(key) })
    }

    /// The entries of a table.
    pub fn entries(self) -> Option<impl Iterator<Item = (At<&'a str>, Self)>> {
        Some(self.value().as_table()?.iter().map(move |(key, spanned)| {
            let name: &str = key.get_ref();
            (At { value: name, span: key.span() }, Self { spanned, slot: self.slot.with_text(name) })
        }))
    }

    /// The items of an array.
    pub fn items(self) -> Option<impl ExactSizeIterator<Item = Self>> {
        let items = self.value().as_array()?.iter().enumerate();
        Some(items.map(move |(index, spanned)| Self { spanned, slot: self.slot.with(index as u64) }))
    }

    /// The same value, with random streams that do not depend on where in the file it stands.
    pub fn detached(self) -> Self {
        Self { slot: Seed::default(), ..self }
    }

    /// A hash of what the value says, however it is laid out, that goes on from `so_far`.
    pub fn digest(self, so_far: Seed) -> Seed {
        if let Some(entries) = self.entries() {
            entries.fold(so_far, |seed, (key, node)| node.digest(seed.with_text(key.value)))
        } else if let Some(items) = self.items() {
            items.fold(so_far, |seed, node| node.digest(seed))
        } else if let Some(number) = self.number() {
            so_far.with(number.to_bits())
        } else {
            let text = self.value().as_str().unwrap_or_default().to_lowercase();
            // False and true are 0 and 1. Users' goldens depend on this formula.
            const NOT_A_BOOLEAN: u64 = 2;
            so_far.with_text(&text).with(self.value().as_bool().map_or(NOT_A_BOOLEAN, u64::from))
        }
    }

    /// An integer, with all its digits.
    pub fn integer(self) -> Option<i128> {
        let integer = self.value().as_integer()?;
        i128::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    /// An integer or a float.
    pub fn number(self) -> Option<f64> {
        match self.value() {
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => self.integer().map(|integer| integer as f64),
        }
    }
}

/// What reading a file's keys needs to know, and the problems found so far.
pub(crate) struct Reader {
    /// The texts that are being read.
    pub sources: Sources,
    /// Turns frames into seconds, and speeds per second into speeds per frame.
    pub rate: Rate,
    /// How many random ranges have been read.
    pub ranges: usize,
    /// The highest number that a copy of the sprite being read can have; `None` if that is not known.
    pub last_copy: Option<u32>,
    /// Keys and keywords that would be refused where it is reading, and so are not suggested.
    pub unfit: Vec<&'static str>,
    /// Each with the byte at which it begins, for sorting into file order.
    problems: Vec<(usize, Diagnostic)>,
}

impl Reader {
    /// More errors than this are no help to anyone, and each costs a pass over the file to show.
    const MOST_PROBLEMS: usize = 100;

    /// A reader of one text.
    pub fn new(text: &Text, rate: Rate) -> Self {
        Self::of(&Sources::single(text), rate)
    }

    /// A reader of texts that are laid over one another.
    pub fn of(sources: &Sources, rate: Rate) -> Self {
        Self { sources: sources.clone(), rate, ranges: 0, last_copy: Some(0), unfit: Vec::new(), problems: Vec::new() }
    }

    /// Reports a problem, and returns `None` for the value that could not be made.
    #[track_caller]
    pub fn refuse<T>(&mut self, span: Span, message: impl Display) -> Option<T> {
        self.report(span, Diagnostic::new(message));
        None
    }

    /// Reports a name that is not among `known`, with the nearest spelling.
    pub fn unknown<'a, T>(
        &mut self,
        what: &str,
        name: At<&str>,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Option<T> {
        if self.problems.len() < Self::MOST_PROBLEMS {
            // A name that the user chose may be spelt like one of the unfit words.
            let is_keyword = matches!(what, "key" | "action");
            let fitting = known.into_iter().filter(|word| !(is_keyword && self.unfit.contains(word)));
            let advice = words::advice(name.value, fitting);
            self.report(name.span, Diagnostic::new(format!("unknown {what} `{}`", name.value)).with_hint(advice));
        }
        None
    }

    /// Reports a value of the wrong type.
    pub fn expected<T>(&mut self, node: Node, what: &str) -> Option<T> {
        let found = node.value().type_str();
        let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
        self.refuse(node.span(), format!("expected {what}, found {article} {found}"))
    }

    /// Takes the value of a result, or reports its error at `span`; an error that has its own place keeps it.
    pub fn accept<T>(&mut self, span: Span, result: Result<T, impl Into<Error>>) -> Option<T> {
        let error: Error = match result {
            Ok(value) => return Some(value),
            Err(error) => error.into(),
        };
        for problem in error.diagnostics() {
            self.report(span.clone(), problem.clone());
        }
        None
    }

    /// Reports two keys that exclude each other, if both are given.
    pub fn exclusive(&mut self, span: Span, keys: &[(&str, bool)]) {
        let mut given = keys.iter().filter(|(_, given)| *given);
        if let (Some((first, _)), Some((second, _))) = (given.next(), given.next()) {
            self.report(span, Diagnostic::new(format!("give `{first}` or `{second}`, not both")));
        }
    }

    /// Reports a problem at `span`, unless it has a place of its own.
    pub fn report(&mut self, span: Span, problem: Diagnostic) {
        if self.problems.len() < Self::MOST_PROBLEMS {
            let start = span.start;
            let placed = if problem.path().is_some() { problem } else { self.sources.place(problem, span) };
            // A file that many sheets share, such as a Git LFS pointer, is named once.
            let is_same = |(_, listed): &(usize, Diagnostic)| {
                listed.path() == placed.path() && listed.message() == placed.message()
            };
            if placed.line_and_column().is_some() || !self.problems.iter().any(is_same) {
                self.problems.push((start, placed));
            }
        }
    }

    pub fn has_problems(&self) -> bool {
        !self.problems.is_empty()
    }

    /// Gives `value` if nothing was wrong, and otherwise every problem in file order.
    pub fn finish<T>(mut self, value: Option<T>) -> Result<T> {
        self.problems.sort_by_key(|(start, _)| *start);
        Error::unless_empty(self.problems.into_iter().map(|(_, problem)| problem).collect())?;
        value.ok_or_else(|| Error::new("the file is incomplete").in_file(&self.sources.main.path))
    }
}
