//! The text form of Godot's resources and scenes: `[sections]` of `key = value`.

use crate::{
    base::{Diagnostic, Result, Span, Text, limits},
    import::text,
};

/// `[kind attribute=value]`, and the properties below it.
pub(super) struct Section {
    pub kind: String,
    pub span: Span,
    pub attributes: Fields,
    pub properties: Fields,
}

/// Keys and their values, in the file's order.
#[derive(Default)]
pub(super) struct Fields(Vec<(String, Value)>);

impl Fields {
    pub fn get(&self, wanted: &str) -> Option<&Value> {
        self.0.iter().find(|(key, _)| key == wanted).map(|(_, value)| value)
    }

    pub fn word(&self, key: &str) -> Option<&str> {
        self.get(key)?.word()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }
}

/// A value, and where it is written.
pub(super) struct Value {
    pub span: Span,
    pub variant: Variant,
}

/// The forms that a value takes.
pub(super) enum Variant {
    /// A string, a number or a constant.
    Word(String),
    List(Vec<Value>),
    Dictionary(Fields),
    /// `Rect2(0, 0, 8, 8)`.
    Call(String, Vec<Value>),
}

impl Value {
    pub fn word(&self) -> Option<&str> {
        if let Variant::Word(word) = &self.variant { Some(word) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        text::number(self.word()?)
    }

    /// A number, or those of `Vector2(1, 2)` or the like.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        match &self.variant {
            Variant::Call(name, _) if name.ends_with("Resource") => None,
            Variant::Call(_, items) | Variant::List(items) => items.iter().map(Self::number).collect(),
            _ => Some(vec![self.number()?]),
        }
    }

    /// The items of a list, or of `PackedStringArray("a", "b")` or the like.
    pub fn items(&self) -> &[Self] {
        if let Variant::Call(_, items) | Variant::List(items) = &self.variant { items } else { &[] }
    }

    /// The text of `NodePath("Body:frame")`.
    pub fn node_path(&self) -> Option<&str> {
        self.reference().map(|(_, path)| path).or(self.word())
    }

    /// The name and first argument of `SubResource("id")` or the like.
    pub fn reference(&self) -> Option<(&str, &str)> {
        let Variant::Call(name, arguments) = &self.variant else { return None };
        Some((name, arguments.first()?.word()?))
    }
}

/// The most values that parsing can give.
pub(in crate::import) fn values(body: &str) -> u64 {
    text::count(body, b",:=[{(")
}

pub(super) fn parse(text: &Text) -> Result<Vec<Section>> {
    let mut parser = SectionParser { text, at: 0 };
    let mut sections = Vec::new();
    while parser.peek().is_some() {
        sections.push(parser.section()?);
    }
    Ok(sections)
}

struct SectionParser<'a> {
    text: &'a Text,
    /// The first byte that has not been read.
    at: usize,
}

impl<'a> SectionParser<'a> {
    fn section(&mut self) -> Result<Section> {
        let start = self.at;
        self.expect('[')?;
        let kind = self.take_while(is_in_word).into();
        let mut attributes = Fields::default();
        while !self.eat(']') {
            attributes.0.push(self.field()?);
        }
        let span = start..self.at;
        let mut properties = Fields::default();
        while self.peek().is_some_and(|next| next != '[') {
            properties.0.push(self.field()?);
        }
        Ok(Section { kind, span, attributes, properties })
    }

    fn field(&mut self) -> Result<(String, Value)> {
        let key = match self.peek() {
            Some('"') => self.string()?,
            _ => self.take_while(|next| next != '=' && next != '\n').trim_end().into(),
        };
        self.expect('=')?;
        Ok((key, self.value(1)?))
    }

    fn value(&mut self, depth: u64) -> Result<Value> {
        let next = self.peek();
        let start = self.at;
        limits::NESTING.check(depth).map_err(|why| self.problem(&why))?;
        let variant = match next {
            Some('"' | '&' | '^' | '@') => Variant::Word(self.string()?),
            Some('[') => Variant::List(self.items(['[', ']'], depth)?),
            Some('{') => {
                let mut items = self.items(['{', '}'], depth)?.into_iter();
                let mut fields = Fields::default();
                while let (Some(key), Some(value)) = (items.next(), items.next()) {
                    fields.0.push((key.word().unwrap_or_default().into(), value));
                }
                Variant::Dictionary(fields)
            }
            Some(next) if is_in_word(next) => self.word_or_call(depth)?,
            _ => return Err(self.problem("expected a value").into()),
        };
        Ok(Value { span: start..self.at, variant })
    }

    fn word_or_call(&mut self, depth: u64) -> Result<Variant> {
        let word = self.take_while(is_in_word);
        // `Array[int]([1, 2])` is a list with a type.
        let is_typed = matches!(word, "Array" | "Dictionary") && self.rest().starts_with('[');
        if is_typed {
            self.items(['[', ']'], depth)?;
        }
        if !self.rest().trim_start_matches(' ').starts_with('(') {
            return Ok(Variant::Word(word.into()));
        }
        let mut arguments = self.items(['(', ')'], depth)?;
        Ok(match arguments.pop_if(|_| is_typed) {
            Some(inner) => inner.variant,
            None => Variant::Call(word.into(), arguments),
        })
    }

    /// Values between brackets. Keys count as values, since `Object(Type, "key": 1)` mixes the two.
    fn items(&mut self, [open, close]: [char; 2], depth: u64) -> Result<Vec<Value>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(self.value(depth + 1)?);
            if open == '{' && items.len() % 2 == 1 {
                self.expect(':')?;
                items.push(self.value(depth + 1)?);
            }
            let has_separator = self.eat(',') || (open == '(' && self.eat(':'));
            if !has_separator && self.peek() != Some(close) {
                return Err(self.problem(&format!("expected `,` or `{close}`")).into());
            }
        }
        Ok(items)
    }

    fn string(&mut self) -> Result<String> {
        self.take_while(|next| matches!(next, '&' | '^' | '@'));
        let unclosed = self.at;
        self.expect('"')?;
        let mut string = String::new();
        loop {
            string += self.take_while(|next| next != '"' && next != '\\');
            let mut rest = self.rest().chars();
            match (rest.next(), rest.next()) {
                (Some('"'), _) => {
                    self.at += 1;
                    return Ok(string);
                }
                (_, Some(escaped)) => {
                    self.at += 1 + escaped.len_utf8();
                    string.push(self.unescape(escaped));
                }
                _ => {
                    return Err(Diagnostic::new("this string never ends").at(self.text, unclosed..unclosed + 1).into());
                }
            }
        }
    }

    fn unescape(&mut self, escaped: char) -> char {
        let digits = match escaped {
            'n' => return '\n',
            'r' => return '\r',
            't' => return '\t',
            'u' => 4,
            'U' => 6,
            _ => return escaped,
        };
        let code = self.rest().get(..digits).and_then(|hex| u32::from_str_radix(hex, 16).ok());
        self.at += code.map_or(0, |_| digits);
        code.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    /// The next character after any space and comments.
    fn peek(&mut self) -> Option<char> {
        loop {
            self.take_while(char::is_whitespace);
            match self.rest().chars().next() {
                Some(';') => self.take_while(|next| next != '\n'),
                next => return next,
            };
        }
    }

    fn eat(&mut self, wanted: char) -> bool {
        let found = self.peek() == Some(wanted);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, wanted: char) -> Result<()> {
        if self.eat(wanted) { Ok(()) } else { Err(self.problem(&format!("expected `{wanted}`")).into()) }
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|next| !wanted(next)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn rest(&self) -> &'a str {
        &self.text.body[self.at..]
    }

    #[track_caller]
    fn problem(&self, message: &str) -> Diagnostic {
        Diagnostic::new(message).at(self.text, self.at..self.at + 1)
    }
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '-' | '+' | '#')
}
