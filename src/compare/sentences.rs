//! Puts causes into words.

use std::collections::HashMap;

use crate::{
    base::{Sides, words},
    keys,
};

/// How many names, or runs of numbers, the subject of a sentence lists.
const MOST_NAMES: usize = 6;
/// How many characters of a text are quoted, and how many of those may come before the first that changed.
const QUOTED_CHARACTERS: usize = 48;
const QUOTED_BEFORE_CHANGE: usize = 16;
/// A placeholder that may begin a predicate, and its verb for one name and for several.
const VERBS: [(&str, &str, &str); 3] =
    [("{is}", "is", "are"), ("{has}", "has", "have"), ("{repeats}", "repeats", "repeat")];

/// What goes before the names in the subject of a sentence.
#[derive(Clone, Copy)]
pub(crate) struct Noun {
    pub singular: &'static str,
    pub plural: &'static str,
}

impl Noun {
    /// Sprites go by their names alone.
    pub const NONE: Self = Self { singular: "", plural: "" };
    pub const CELL: Self = Self { singular: "cell ", plural: "cells " };
    pub const FRAME: Self = Self { singular: "frame ", plural: "frames " };
    /// For an only picture, whose name is empty.
    pub const PICTURE: Self = Self { singular: "the picture", plural: "the picture" };

    /// Such as "cell 4", "cells run, walk" or "frames 2, 10-19".
    pub fn with_names(self, names: &[&str]) -> String {
        let noun = if names.len() > 1 { self.plural } else { self.singular };
        let as_number = |name: &&str| name.parse::<usize>().ok().filter(|number| number.to_string() == *name);
        let list = match names.iter().map(as_number).collect() {
            Some(numbers) => number_list(numbers),
            None => words::list(names, MOST_NAMES),
        };
        format!("{noun}{list}")
    }
}

/// Such as "2, 10-19".
fn number_list(mut numbers: Vec<usize>) -> String {
    numbers.sort_unstable();
    numbers.dedup();
    let runs: Vec<&[usize]> = numbers.chunk_by(|before, after| after - before == 1).collect();
    let mut parts = Vec::new();
    for run in runs.iter().take(MOST_NAMES) {
        match run {
            [first, _, .., last] => parts.push(format!("{first}-{last}")),
            _ => parts.extend(run.iter().map(usize::to_string)),
        }
    }
    let others: usize = runs.iter().skip(MOST_NAMES).map(|run| run.len()).sum();
    let more = if others > 0 { format!(" and {others} more") } else { String::new() };
    parts.join(", ") + &more
}

/// Gathers the names that share a predicate into one sentence. A predicate may begin with one of the [`VERBS`].
#[derive(Default)]
pub(crate) struct SentenceGroups<'a> {
    /// Each predicate and its names, in the order in which they first came.
    groups: Vec<(String, Vec<&'a str>)>,
    /// The index in `groups` of each predicate.
    indices: HashMap<String, usize>,
}

impl<'a> SentenceGroups<'a> {
    pub fn add(&mut self, name: &'a str, predicate: String) {
        let index = *self.indices.entry(predicate.clone()).or_insert(self.groups.len());
        match self.groups.get_mut(index) {
            Some((_, names)) => names.push(name),
            None => self.groups.push((predicate, vec![name])),
        }
    }

    pub fn sentences(self, noun: Noun) -> Vec<String> {
        let mut sentences = Vec::new();
        for (mut predicate, mut names) in self.groups {
            names.dedup();
            for (placeholder, singular, plural) in VERBS {
                if let Some(rest) = predicate.strip_prefix(placeholder) {
                    let verb = if names.len() > 1 { plural } else { singular };
                    predicate = format!("{verb}{rest}");
                }
            }
            sentences.push(format!("{} {predicate}", noun.with_names(&names)));
        }
        sentences
    }
}

/// The predicate for a sprite whose text has other pixels. Of a long text, it quotes the part where they first differ.
pub(crate) fn text_change(texts: Sides<&str>) -> String {
    if texts.are_equal() {
        return "{has} the same text in another font or layout".into();
    }
    let pairs = texts.expected.chars().zip(texts.actual.chars());
    let shared = pairs.take_while(|(expected, actual)| expected == actual).count();
    let are_short = texts.all(|text| text.chars().count() <= QUOTED_CHARACTERS);
    let skipped = if are_short { 0 } else { shared.saturating_sub(QUOTED_BEFORE_CHANGE) };
    let Sides { expected, actual } = texts.map(|text| quoted(text, skipped));
    format!("{{has}} the text {actual}, not {expected},")
}

/// Part of a text on one line, in quotes, without its first `skipped` characters.
fn quoted(text: &str, skipped: usize) -> String {
    let mut characters = text.chars().skip(skipped);
    let part: String = characters.by_ref().take(QUOTED_CHARACTERS).collect();
    let before = if skipped > 0 { "…" } else { "" };
    let after = if characters.next().is_some() { "…" } else { "" };
    keys::quoted(&format!("{before}{part}{after}"))
}

/// How far some art moved, such as "2 px higher" or "1 px further left and 3 px lower".
pub(crate) fn art_shift(shift: [i32; 2]) -> String {
    shift_text(shift, ["higher", "lower"])
}

/// How far a sprite moved. "Higher" could be taken to mean its `z`.
pub(crate) fn sprite_shift(shift: [i32; 2]) -> String {
    shift_text(shift, ["further up", "further down"])
}

fn shift_text([x, y]: [i32; 2], [up, down]: [&str; 2]) -> String {
    let mut parts = Vec::new();
    if x != 0 {
        parts.push(format!("{} px further {}", x.unsigned_abs(), if x < 0 { "left" } else { "right" }));
    }
    if y != 0 {
        parts.push(format!("{} px {}", y.unsigned_abs(), if y < 0 { up } else { down }));
    }
    parts.join(" and ")
}
