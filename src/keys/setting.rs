//! A key that is set from outside a file, such as `sheets.hero.file=red.png`.

use std::{fmt, str::FromStr};

use toml::de::{DeTable, DeValue};

/// One key with a value, to lay over a scene or a sheet file. It is parsed from `KEY=VALUE`.
///
/// The key is a path with dots, in which a sprite or an action goes by its name, and an item of any list by its number.
/// The value is TOML, or else is taken for text.
///
/// ```
/// use spriteanim::Setting;
///
/// assert!("sprites.hero.position=[4, 8]".parse::<Setting>().is_ok());
/// assert!("background=#246".parse::<Setting>().is_ok());
/// assert!("background".parse::<Setting>().is_err());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// As it was given.
    given: String,
    /// The same as a line of TOML.
    pub(super) toml: String,
}

impl FromStr for Setting {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        const EXPECTED: &str = "expected KEY=VALUE, such as sheets.hero.file=red.png";
        let mut parts = Vec::new();
        let mut rest = given;
        let value = loop {
            let (part, after) = split_part(rest).ok_or(EXPECTED)?;
            parts.push(quoted(part));
            match after.strip_prefix('.') {
                Some(more) => rest = more,
                None => break after.strip_prefix('=').ok_or(EXPECTED)?.trim(),
            }
        };
        let value = if is_toml_value(value) { value.into() } else { quoted(value) };
        let toml = format!("{} = {value}", parts.join("."));
        DeTable::parse(&toml).map_err(|error| error.message().to_owned())?;
        Ok(Self { given: given.into(), toml })
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.given)
    }
}

/// The first part of a key, which may be in quotes, and what follows it.
fn split_part(key: &str) -> Option<(&str, &str)> {
    let key = key.trim_start();
    if let Some(quote) = key.chars().next().filter(|first| matches!(first, '"' | '\'')) {
        let (part, after) = key[1..].split_once(quote)?;
        return Some((part, after.trim_start()));
    }
    let (part, after) = key.split_at(key.find(['.', '='])?);
    Some((part.trim(), after)).filter(|(part, _)| !part.is_empty())
}

/// Whether it is a value of a type that some key takes. What looks like a date is a name.
fn is_toml_value(text: &str) -> bool {
    DeValue::parse(text).is_ok_and(|value| !value.get_ref().is_datetime())
}

/// Text as a TOML string, whose escapes include all of JSON's. Only TOML forbids a bare DEL.
pub(crate) fn quoted(text: &str) -> String {
    serde_json_lenient::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
