//! The texts that make up one scene or sheet file: those that it `extends`, itself, and any settings.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    At, Document, Key, Reader, Setting,
    document::{TomlSize, parse_table},
    overlay,
};
use crate::base::{Diagnostic, Error, Files, InFile, Rate, Result, Span, Text, TomlReservation, limits};

/// Texts that are laid over one another, the deepest base first. Clones share them.
///
/// A [`Span`] counts through them all as if they were joined, so it also tells which text wrote a value.
#[derive(Clone)]
pub(crate) struct Sources {
    /// Never empty.
    texts: Arc<[SourceText]>,
    /// The file that was asked for.
    pub main: Text,
    /// The memory to parse them, which stays reserved for as long as any clone lives.
    _room: Arc<[TomlReservation]>,
}

struct SourceText {
    text: Text,
    /// The span of its first byte.
    start: usize,
    /// `Some` if it is no file.
    setting: Option<Setting>,
}

impl Sources {
    /// One text by itself.
    pub fn single(text: &Text) -> Self {
        let only = SourceText { text: text.clone(), start: 0, setting: None };
        Self { texts: [only].into(), main: text.clone(), _room: Arc::default() }
    }

    /// A file with all that it extends, and with `settings` over it. It refuses them if they are too large to parse.
    pub fn gather(main: &Text, settings: &[Setting], files: &Files) -> Result<Self> {
        let mut size = TomlSize::default();
        let mut room = Vec::new();
        let mut chain = Vec::new();
        let mut next = Some(main.clone());
        while let Some(text) = next {
            room.push(size.add(&text.body, files).in_file(&text.path)?);
            chain.push(text);
            next = base_of(&chain, files)?;
        }
        let mut texts = Vec::new();
        for text in chain.into_iter().rev() {
            texts.push(SourceText { text, start: 0, setting: None });
        }
        for setting in settings {
            room.push(size.add(&setting.toml, files).in_file(&main.path)?);
            let text = Text { path: main.path.clone(), body: Arc::new(setting.toml.clone()) };
            texts.push(SourceText { text, start: 0, setting: Some(setting.clone()) });
        }
        for index in 1..texts.len() {
            // The gap keeps the end of one text apart from the start of the next.
            texts[index].start = texts[index - 1].start + texts[index - 1].text.body.len() + 1;
        }
        Ok(Self { texts: texts.into(), main: main.clone(), _room: room.into() })
    }

    /// Parses the texts, and lays each over those before it.
    pub fn parse(&self) -> Result<Document<'_>> {
        let mut reader = Reader::of(self, Rate::default());
        let mut root = parse_table(&self.texts[0].text)?;
        let mut main_start = 0;
        for source in &self.texts[1..] {
            let table = overlay::shifted(parse_table(&source.text)?, source.start);
            if source.setting.is_none() {
                main_start = source.start;
            } else if let Some(extends) = table.get("extends") {
                reader.refuse::<()>(extends.span(), "`extends` can only be written in a file");
            }
            overlay::merge(&mut root, table, &mut reader);
        }
        reader.finish(Some(Document::new(root, main_start)))
    }

    fn source_of(&self, span: &Span) -> &SourceText {
        &self.texts[self.texts.partition_point(|source| source.start <= span.start) - 1]
    }

    /// Points a problem at the text that has this span.
    pub fn place(&self, problem: Diagnostic, span: Span) -> Diagnostic {
        let source = self.source_of(&span);
        match &source.setting {
            Some(setting) => problem.about(format_args!("setting `{setting}`")).in_file(&self.main.path),
            None => problem.at(&source.text, span.start - source.start..span.end - source.start),
        }
    }

    /// Finds a path from the folder of the file that wrote it.
    ///
    /// A setting was typed in the current folder, about a file. Its path may count from either, in that order.
    pub fn resolve(&self, path: &At<String>, files: &Files) -> Result<PathBuf> {
        let source = self.source_of(&path.span);
        let from_file = files.resolve(source.text.path.parent().unwrap_or(Path::new("")), path);
        let exists = |found: &Result<PathBuf>| found.as_ref().is_ok_and(|path| files.kind(path).is_some());
        if path.contains(char::is_control) && !exists(&from_file) {
            let advice = "`\\` begins an escape between double quotes: write this path with `/`, or in 'single quotes'";
            return Err(Error::new(advice));
        }
        if source.setting.is_none() {
            return from_file;
        }
        let from_here = files.resolve(Path::new(""), path);
        if !exists(&from_here) && exists(&from_file) { from_file } else { from_here }
    }
}

/// The file that the last of a chain extends. Each of `chain` extends the next.
fn base_of(chain: &[Text], files: &Files) -> Result<Option<Text>> {
    let text = &chain[chain.len() - 1];
    // Most files are parsed only once, since they cannot have the key. An escape could spell it in a quoted key.
    if !["extends", "\\u", "\\U", "\\x"].iter().any(|sign| text.body.contains(sign)) {
        return Ok(None);
    }
    let document = Document::new(parse_table(text)?, 0);
    let Some(node) = document.root().get("extends") else { return Ok(None) };

    let mut reader = Reader::new(text, Rate::default());
    let base = At::<String>::read(node, &mut reader).and_then(|name| {
        let base = reader.sources.resolve(&name, files).and_then(|path| read_base(&path, chain, files));
        reader.accept(name.span(), base)
    });
    reader.finish(base).map(Some)
}

/// Reads the file that is to go on the end of a chain, unless that would make it a cycle or too long.
fn read_base(path: &Path, chain: &[Text], files: &Files) -> Result<Text> {
    let identity = files.identity(path);
    if let Some(first) = chain.iter().position(|text| files.identity(&text.path) == identity) {
        let mut cycle: Vec<String> = chain[first..].iter().map(|text| text.path.display().to_string()).collect();
        cycle.push(cycle[0].clone());
        return Err(Error::new(format!("this makes a cycle: {}", cycle.join(" extends "))));
    }
    limits::NESTING.check(chain.len() as u64 + 1)?;
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return Err(Error::new("`extends` takes a `.toml` file; art goes in `file`"));
    }
    files.read_text(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::MemoryFiles;

    fn files_with(names: &[&str], toml: &str) -> Files {
        let mut memory = MemoryFiles::new();
        for name in names {
            memory.insert(name, toml);
        }
        Files::from_source(memory)
    }

    fn gather(name: &str, files: &Files) -> Result<Sources> {
        Sources::gather(&files.read_text(name.as_ref())?, &[], files)
    }

    #[test]
    fn a_missing_base_is_never_taken_for_the_file_that_names_it() {
        let hint = |names: &[&str]| {
            let error = gather("one.toml", &files_with(names, "extends = 'gone.toml'")).err().unwrap();
            error.diagnostics()[0].hint().map(String::from)
        };
        assert_eq!(hint(&["one.toml"]), None);
        assert_eq!(hint(&["one.toml", "zone.toml"]).unwrap(), "did you mean `zone.toml`?");
    }

    #[test]
    fn the_files_of_a_load_share_one_limit_while_they_are_kept() {
        let files = files_with(&["a.toml"], "a = 1");
        let room_for_one = 600;
        let _rest = files.reserve_toml(limits::PARSED.most - room_for_one).unwrap();
        let first = gather("a.toml", &files).unwrap();
        assert!(gather("a.toml", &files).err().unwrap().to_string().contains("memory to parse"));
        drop(first);
        assert!(gather("a.toml", &files).is_ok());
    }
}
