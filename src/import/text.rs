//! What the readers of text share: line ends, size, numbers, and places for errors.

use std::{fmt::Display, path::Path};

use crate::base::{Diagnostic, Files, Result, Span, Text, Time, words};

/// Reads a descriptor, in which each line then ends in `\n`, with or without `\r` before it.
pub(crate) fn read(path: &Path, files: &Files) -> Result<Text> {
    let mut text = files.read_text(path)?;
    if text.body.contains('\r') && !text.body.trim_end().contains('\n') {
        text.body = text.body.replace('\r', "\n").into();
    }
    Ok(text)
}

/// The same for a file that must hold something. An export that failed often leaves an empty one.
pub(crate) fn read_nonempty(path: &Path, files: &Files) -> Result<Text> {
    let text = read(path, files)?;
    if text.body.trim_start().is_empty() {
        return Err(Diagnostic::new("this file is empty").with_hint("export it again").in_file(path).into());
    }
    Ok(text)
}

/// Stands for a file that has no lines to point at, so that a [`Place`] in it names only the file.
pub(crate) fn without_body(path: &Path) -> Text {
    Text { path: path.into(), body: Default::default() }
}

/// The text in the first `bytes` of a file, if it can be opened.
pub(crate) fn start(path: &Path, bytes: usize, files: &Files) -> Option<String> {
    Some(encoding_rs::UTF_8.decode(&files.start(path, bytes)?).0.into_owned())
}

/// How many of the `marks` there are in `body`.
///
/// A parsed value takes many times the memory of its text. Counting the marks that come before values tells how many
/// there can be, in a fraction of the time that parsing takes.
pub(crate) fn count<const N: usize>(body: &str, marks: &[u8; N]) -> u64 {
    let is_mark = |byte: &u8| marks.iter().fold(false, |any, mark| any | (mark == byte));
    // Summing into a `u8` vectorises well, and a chunk this short cannot overflow it.
    const CHUNK_BYTES: usize = 128;
    let mut total = 0;
    for chunk in body.as_bytes().chunks(CHUNK_BYTES) {
        let in_chunk: u8 = chunk.iter().map(|byte| u8::from(is_mark(byte))).sum();
        total += u64::from(in_chunk);
    }
    total
}

/// A part of a descriptor, for a message to point at.
#[derive(Clone)]
pub(crate) enum Place<'a> {
    Span(&'a Text, Span),
    /// The file as a whole.
    File(&'a Text),
    /// The first string with this value. It is looked for only when there is something to say.
    Quoted(&'a Text, &'a str),
    /// A line and a character in it, both counted from 1.
    Character(&'a Text, [usize; 2]),
}

impl Place<'_> {
    pub fn text(&self) -> &Text {
        let (Self::Span(text, _) | Self::File(text) | Self::Quoted(text, _) | Self::Character(text, _)) = self;
        text
    }

    #[track_caller]
    pub fn problem(&self, message: impl Display) -> Diagnostic {
        let span = match self {
            Self::Span(_, span) => Some(span.clone()),
            Self::File(_) => None,
            Self::Quoted(text, value) => {
                let quoted = serde_json_lenient::Value::from(*value).to_string();
                text.body.find(&quoted).map(|start| start..start + quoted.len())
            }
            Self::Character(text, at) => return syntax_error(text, message, *at, |_| 1),
        };
        match span {
            Some(span) => Diagnostic::new(message).at(self.text(), span),
            None => Diagnostic::new(message).in_file(&self.text().path),
        }
    }

    /// Reads the `value` of `key`, which stands here: exactly `N` numbers between commas, in any braces.
    pub fn numbers<const N: usize>(&self, key: &str, value: &str) -> Result<[f64; N]> {
        let is_padding = |c: char| c == '{' || c == '}' || c.is_whitespace();
        let parts = value.split(',').take(N + 1);
        let numbers: Option<Vec<f64>> = parts.map(|part| number(part.trim_matches(is_padding))).collect();
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        numbers.ok_or_else(|| self.problem(format!("`{key}` must hold {}", words::count(N, "number"))).into())
    }

    /// Reads the `value` of `key`, which stands here, as a [`flag`]. An empty value is `None`.
    pub fn flag(&self, key: &str, value: &str) -> Result<Option<bool>> {
        if value.trim().is_empty() {
            return Ok(None);
        }
        match flag(value) {
            Some(flag) => Ok(Some(flag)),
            None => Err(self.problem(format!("`{key}` must be true or false, not `{value}`")).into()),
        }
    }
}

/// The error of a parser that counts lines and columns from 1; `width` is how many columns a character takes.
#[track_caller]
pub(crate) fn syntax_error(text: &Text, message: impl Display, at: [usize; 2], width: fn(char) -> usize) -> Diagnostic {
    let [line, column] = at;
    let start: usize = text.body.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let mut columns = 0;
    let found = text.body[start..].char_indices().find(|&(_, character)| {
        columns += width(character);
        columns >= column
    });
    let at = found.map_or(text.body.len(), |(offset, _)| start + offset);
    Diagnostic::new(message).at(text, at..at + 1)
}

/// A finite number.
pub(crate) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// True or false, in any of the ways that exporters and scripts spell them.
pub(crate) fn flag(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "y" | "1" => Some(true),
        "false" | "no" | "n" | "0" => Some(false),
        _ => None,
    }
}

/// The exact decimal that a number is written as: a fifth for 0.2. `None` if it is negative or vast.
pub(crate) fn decimal(number: impl Display) -> Option<Time> {
    Time::from_decimal(&number.to_string())
}

/// The decimal that was typed, of a number that an engine keeps as an `f32`: a fifth for 0.200000003.
pub(crate) fn typed_decimal(number: f64) -> Option<Time> {
    decimal(number as f32)
}

/// How long a frame lasts at a rate. `None` unless the rate is above 0.
pub(crate) fn period(per_second: Time) -> Option<Time> {
    Time::new(1, 1).divided_by(per_second)
}
