//! Parses TOML, within limits on the memory that this takes.

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};
use toml_parser::lexer::TokenKind;

use super::{Node, Seed};
use crate::base::{Diagnostic, Files, Result, Span, Text, TomlReservation, limits};

/// Parsed TOML: one file, or several laid over one another.
pub(crate) struct Document<'a>(Spanned<DeValue<'a>>);

impl<'a> Document<'a> {
    /// Parses a text, once there is room for it among the TOML that `files` has read.
    #[cfg(feature = "search")]
    pub fn parse(text: &'a Text, files: &Files) -> Result<Self> {
        use crate::base::InFile;
        let _room = TomlSize::default().add(&text.body, files).in_file(&text.path)?;
        Ok(Self::new(parse_table(text)?, 0))
    }

    /// `start` is the place for a problem with the whole of it.
    pub(super) fn new(root: DeTable<'a>, start: usize) -> Self {
        Self(Spanned::new(start..start, DeValue::Table(root)))
    }

    pub fn root(&self) -> Node<'_> {
        Node { spanned: &self.0, slot: Seed::default() }
    }
}

/// Parses a text that has passed [`TomlSize::add`].
pub(super) fn parse_table(text: &Text) -> Result<DeTable<'_>> {
    match DeTable::parse(&text.body) {
        Ok(table) => Ok(table.into_inner()),
        Err(error) => Err(syntax_error(error.message(), text, error.span().unwrap_or(0..0)).into()),
    }
}

/// How much there is in some TOML, found without parsing it.
#[derive(Default)]
pub(super) struct TomlSize {
    bytes: u64,
    tokens: u64,
    /// Each `{`, each header, and each dot in a key.
    tables: u64,
    lists: u64,
    /// About how many keys and items of lists there are: each `=` and each comma.
    entries: u64,
}

impl TomlSize {
    /// Adds a text, and reserves the memory to parse it. It fails if the texts so far are together over a limit.
    pub fn add(&mut self, toml: &str, files: &Files) -> Result<TomlReservation, String> {
        let reserved = self.parsed_bytes();
        limits::TEXT.check(self.bytes + toml.len() as u64)?;
        self.count(toml);
        limits::TOKENS.check(self.tokens)?;
        limits::TABLES.check(self.tables)?;
        files.reserve_toml(self.parsed_bytes() - reserved)
    }

    /// About the most memory that the parser will hold. The sizes are measured, and fixed so that every machine agrees.
    fn parsed_bytes(&self) -> u64 {
        const TOKEN_BYTES: u64 = 48;
        /// Even a table of one key has room for eleven, and a list of one item for four.
        const TABLE_BYTES: u64 = 1100;
        const LIST_BYTES: u64 = 200;
        const ENTRY_BYTES: u64 = 80;
        let tree = self.tables * TABLE_BYTES + self.lists * LIST_BYTES + self.entries * ENTRY_BYTES;
        self.bytes + self.tokens * TOKEN_BYTES + tree
    }

    fn count(&mut self, toml: &str) {
        self.bytes += toml.len() as u64;
        // The dots since the last sign. They are a number's unless `=` or the end of a header follows.
        let mut dots = 0;
        // How many brackets and braces of a value are open.
        let mut depth = 0u64;
        let mut is_in_value = false;
        for token in toml_parser::Source::new(toml).lex() {
            self.tokens += 1;
            match token.kind() {
                TokenKind::Dot => dots += 1,
                TokenKind::Equals => {
                    self.tables += std::mem::take(&mut dots);
                    self.entries += 1;
                    is_in_value = true;
                }
                TokenKind::LeftCurlyBracket => {
                    self.tables += 1;
                    depth += 1;
                }
                TokenKind::LeftSquareBracket if is_in_value => {
                    self.lists += 1;
                    depth += 1;
                }
                TokenKind::LeftSquareBracket => dots = 1,
                TokenKind::RightSquareBracket if !is_in_value => self.tables += std::mem::take(&mut dots),
                TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth = depth.saturating_sub(1),
                TokenKind::Comma => {
                    self.entries += 1;
                    dots = 0;
                }
                TokenKind::Newline => {
                    dots = 0;
                    is_in_value &= depth > 0;
                }
                _ => {}
            }
        }
    }
}

/// The parser's complaint, with the likely cause where that is hard to see.
fn syntax_error(message: &str, text: &Text, span: Span) -> Diagnostic {
    // The parser's own limit is a little above ours, and no valid file comes near either.
    let too_deep = limits::NESTING.refusal("this");
    let problem = Diagnostic::new(if message.contains("recurs") { &too_deep } else { message }).at(text, span.clone());
    // The parser may point just past the cause, or just before it.
    const BYTES_BEFORE: usize = 2;
    const BYTES_AFTER: usize = 1;
    let rest = &text.body[text.body.floor_char_boundary(span.start.saturating_sub(BYTES_BEFORE))..];
    let near = &rest[..rest.ceil_char_boundary(BYTES_BEFORE + span.len() + BYTES_AFTER)];
    let causes: [(&[char], _); 3] = [
        (&['\\'], "`\\` begins an escape between double quotes: write a path with `/`, or in 'single quotes'"),
        (&['“', '”', '‘', '’'], "these quotes are curly: type straight ones"),
        (&['\u{a0}'], "there is a no-break space here, as text copied from a page may have: type a plain one"),
    ];
    match causes.into_iter().find(|(characters, _)| near.contains(*characters)) {
        Some((_, advice)) => problem.with_hint(advice),
        None => problem,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_are_counted_however_they_are_written() {
        let mut size = TomlSize::default();
        size.count("a.b = 1.5\nc = [\n[0.5, 1.5],\n{ d.e = '{.}' }]\n[f.g]\n[[h]] # {.}\n");
        assert_eq!((size.tables, size.lists), (6, 2));
    }
}
