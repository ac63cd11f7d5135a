//! Names and phrases: spelling advice, natural order and plurals.

use std::{cmp::Ordering, fmt::Display, sync::OnceLock};

/// Comparing two words costs the product of their lengths, so only this many letters of what was typed count.
const MOST_TYPED_LETTERS: usize = 100;
/// A longer candidate, in bytes, has more letters than that.
const LONGEST_CANDIDATE: usize = MOST_TYPED_LETTERS * 4;
/// How many choices advice lists: enough for the keys of any table.
const MOST_CHOICES: usize = 32;

static OPTION_SPELLING: OnceLock<fn(&str) -> String> = OnceLock::new();

/// Sets how messages write an option, given the name of its field, such as `color_key`. Only the first call counts.
///
/// A command-line program gives its flags here, so that advice fits what its users type.
pub fn spell_options_with(spelling: fn(&str) -> String) {
    OPTION_SPELLING.get_or_init(|| spelling);
}

/// An option, as a message names it. `field` is its name in the library.
pub(crate) fn option(field: &str) -> String {
    match OPTION_SPELLING.get() {
        Some(spelling) => spelling(field),
        None => format!("`{field}`"),
    }
}

/// The candidate that `typed` is most likely a misspelling of.
pub(crate) fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = typed.to_lowercase().chars().take(MOST_TYPED_LETTERS).collect();
    // Two changes in four letters make another word: `font` is no misspelling of `count`.
    let allowed = ((typed.chars().count() + 1) / 3).max(1);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST_CANDIDATE)
        .map(|candidate| (strsim::osa_distance(&typed, &candidate.to_lowercase()), candidate))
        .min()
        .filter(|&(distance, _)| distance <= allowed)
        .map(|(_, candidate)| candidate)
}

/// Advice for an unknown word: the nearest spelling, or else the choices.
pub(crate) fn advice<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match nearest(typed, candidates.iter().copied()) {
        Some(word) => format!("did you mean `{word}`?"),
        None if candidates.is_empty() => "there are none to choose from".into(),
        None => format!("choose from {}", list(candidates.iter().map(|word| format!("`{word}`")), MOST_CHOICES)),
    }
}

/// Joins up to `most` items with commas, and counts the rest.
pub fn list(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// "1 frame", "2 frames".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Orders `run_2` before `run_10`, whatever the letter case or zero padding.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    name_parts(a).cmp(name_parts(b)).then_with(|| a.cmp(b))
}

/// A run of digits, or of other characters. Numbers sort before words.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum NamePart<'a> {
    /// The digits have no leading zeros, so a number that has more of them is greater.
    Number { length: usize, digits: &'a [u8] },
    /// In lower case.
    Word(Vec<u8>),
}

fn name_parts(name: &str) -> impl Iterator<Item = NamePart<'_>> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| {
        if !run[0].is_ascii_digit() {
            return NamePart::Word(run.to_ascii_lowercase());
        }
        let zeros = run.iter().take_while(|&&digit| digit == b'0').count();
        NamePart::Number { length: run.len() - zeros, digits: &run[zeros..] }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn natural_order_reads_numbers_by_value() {
        let mut names = ["Run_10", "run_010b", "run_9", "run_02", "run_1"];
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, ["run_1", "run_02", "run_9", "Run_10", "run_010b"]);
    }

    #[test]
    fn advice_is_a_near_spelling_or_the_choices() {
        assert_eq!(advice("Veloctiy", ["area", "velocity"]), "did you mean `velocity`?");
        assert_eq!(advice("speed", ["area", "velocity"]), "choose from `area`, `velocity`");
    }
}
