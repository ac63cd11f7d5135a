//! What every atlas format shares: a reader names pages and frames, and this builds the [`Sheet`].

use std::{
    collections::HashMap,
    fmt::Display,
    path::{Path, PathBuf},
};

use super::{
    names::sequences_from_names,
    page, picture,
    region::{Cutout, Region},
    without_image_extension,
};
use crate::{
    base::{Diagnostic, Error, Files, Result, Size, Span, Text, Vec2, limits, words},
    sheet::{Art, Cell, Sequence, Sheet},
};

const EXPORT_AGAIN: &str = "export the image and its data again, together";

/// A part of a descriptor, for a message to point at.
#[derive(Clone)]
pub(super) enum Place<'a> {
    Span(&'a Text, Span),
    /// The first string with this value. It is looked for only when there is something to say.
    Quoted(&'a Text, &'a str),
}

impl Place<'_> {
    pub fn text(&self) -> &Text {
        let (Self::Span(text, _) | Self::Quoted(text, _)) = self;
        text
    }

    pub fn problem(&self, message: impl Display) -> Diagnostic {
        let span = match self {
            Self::Span(_, span) => Some(span.clone()),
            Self::Quoted(text, value) => {
                let quoted = serde_json::Value::from(*value).to_string();
                text.body.find(&quoted).map(|start| start..start + quoted.len())
            }
        };
        match span {
            Some(span) => Diagnostic::new(message).at(self.text(), span),
            None => Diagnostic::new(message).in_file(&self.text().path),
        }
    }
}

/// What a descriptor says about one of its images.
pub(super) struct PageRequest<'a> {
    pub place: Place<'a>,
    pub image: Option<&'a str>,
    pub size: Option<Vec2>,
    /// Whether the descriptor has no other page.
    pub single: bool,
    pub premultiplied: bool,
}

/// An image that frames are cut from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Page {
    image: usize,
    premultiplied: bool,
}

/// A fault that many frames may share, reported once.
#[derive(Default)]
struct Fault {
    first: Option<Diagnostic>,
    others: Vec<String>,
}

impl Fault {
    fn add(&mut self, name: &str, describe: impl FnOnce() -> Diagnostic) {
        match self.first {
            None => self.first = Some(describe()),
            Some(_) => self.others.push(format!("`{name}`")),
        }
    }

    fn warning(self, hint: &str) -> Option<Diagnostic> {
        let others = (!self.others.is_empty()).then(|| format!("\nthe same goes for {}", words::list(self.others, 5)));
        Some(self.first?.with_hint(format!("{hint}{}", others.unwrap_or_default())))
    }
}

/// A sheet in the making.
pub(super) struct Atlas<'a> {
    pub sheet: Sheet,
    pub files: &'a Files,
    images: Vec<Cell>,
    image_at: HashMap<PathBuf, usize>,
    cut_before: HashMap<(Page, Cutout), Cell>,
    off_page: Fault,
    overflowing: Fault,
    steps: u64,
}

impl<'a> Atlas<'a> {
    pub fn new(format: &'static str, files: &'a Files) -> Self {
        Self {
            sheet: Sheet::new(format, Vec::new()),
            files,
            images: Vec::new(),
            image_at: HashMap::new(),
            cut_before: HashMap::new(),
            off_page: Fault::default(),
            overflowing: Fault::default(),
            steps: 0,
        }
    }

    /// The image at exactly this path.
    pub fn page_at(&mut self, path: &Path) -> Result<Page> {
        if !self.image_at.contains_key(path) {
            self.images.push(picture::open(path, self.files)?);
            self.image_at.insert(path.into(), self.images.len() - 1);
        }
        Ok(Page { image: self.image_at[path], premultiplied: false })
    }

    /// The whole of a page.
    pub fn image(&self, page: Page) -> &Cell {
        &self.images[page.image]
    }

    /// The image that a descriptor means: the first candidate of the size that it states.
    pub fn find_page(&mut self, request: &PageRequest) -> Result<Page> {
        let PageRequest { place, premultiplied, .. } = request;
        let descriptor = &place.text().path;
        let folder = descriptor.parent().unwrap_or(Path::new(""));
        let written = request.image.filter(|image| !image.is_empty());
        let named = written.map(|written| page::named(self.files, folder, written)).transpose()?.flatten();
        let stated = request.size.filter(|size| !size.contains(&0.0));
        let mut misfit = None;
        for candidate in page::candidates(descriptor, written, request.single) {
            let path = page::named(self.files, folder, &candidate)?;
            let Some(path) = path.filter(|path| self.files.exists(path)) else { continue };
            let page = Page { premultiplied: *premultiplied, ..self.page_at(&path)? };
            let is_named = named.as_ref().is_some_and(|named| page::is_same_file(named, &path));
            if let Some(stated) = stated.filter(|&stated| stated != self.image(page).size.to_vec2()) {
                misfit.get_or_insert((page, candidate, is_named, stated));
                continue;
            }
            if !is_named {
                let named = written.map_or("no image".into(), |written| format!("`{written}`"));
                self.sheet.choices.push(format!("using the image `{candidate}` beside the atlas, which names {named}"));
            }
            return Ok(page);
        }
        let Some((page, name, is_named, [width, height])) = misfit else {
            let problem = place.problem(match written {
                Some(written) => format!("cannot find a readable image for `{written}`"),
                None => "this names no image, and none has its name".into(),
            });
            let expected = page::candidates(descriptor, written, request.single).into_iter().next().unwrap_or_default();
            return Err(problem.with_hint(format!("put `{expected}` beside this file")).into());
        };
        let size = self.image(page).size;
        // Padding or cropping leaves frames where they were. Scaling moves them all, and a stand-in proves nothing.
        let [across, down] = [f64::from(size.width) / width, f64::from(size.height) / height];
        let is_scaled = (across / down - 1.0).abs() < 0.02 && (across - 1.0).abs() > 0.1;
        if is_scaled || !is_named {
            let problem = place.problem(format!("`{name}` is {size}, but this describes an image of {width}x{height}"));
            return Err(problem.with_hint(EXPORT_AGAIN).into());
        }
        Ok(page)
    }

    /// Adds a cell, for the caller to give a pivot and a duration.
    pub fn add(&mut self, name: &str, page: Page, region: &Region, place: &Place) -> Result<&mut Cell> {
        let cutout = region.cutout().map_err(|why| place.problem(format!("frame `{name}`: {why}")))?;
        let Cutout { stored, placed, size, .. } = cutout;
        let image = &self.images[page.image];
        let visible = stored.intersection(image.size.rect());
        let off = |how| place.problem(format!("frame `{name}` ({stored}) is {how} off its {} image", image.size));
        if visible.is_empty() && !stored.is_empty() {
            return Err(off("wholly").with_hint(EXPORT_AGAIN).into());
        }
        if !image.size.rect().contains(stored) {
            self.off_page.add(name, || off("partly"));
        }
        // Packers that keep a transparent border around trimmed art overhang by that much.
        if !Size::new(size.width + 2, size.height + 2).rect().shifted(-1, -1).contains(placed) {
            let message = || format!("frame `{name}` ({placed}) does not fit its untrimmed size of {size}");
            self.overflowing.add(name, || place.problem(message()));
        }
        let cell = self.cut_before.entry((page, cutout)).or_insert_with(|| {
            image.derived(size, visible.size(), move |art| Ok(cutout.cut(art, visible, page.premultiplied)))
        });
        let cell = cell.clone();
        self.push(without_image_extension(name), cell)
    }

    /// Adds a cell with nothing in it.
    pub fn add_blank(&mut self, name: &str) -> Result<&mut Cell> {
        self.push(name, Cell::new("", Size::new(1, 1), || Ok(Art::default())))
    }

    fn push(&mut self, name: &str, mut cell: Cell) -> Result<&mut Cell> {
        let number = self.sheet.cells.len();
        limits::CELLS.check(number as u64 + 1)?;
        cell.name = if name.is_empty() { number.to_string() } else { name.into() };
        self.sheet.cells.push(cell);
        Ok(&mut self.sheet.cells[number])
    }

    pub fn add_sequence(&mut self, sequence: Sequence) -> Result<()> {
        self.steps += sequence.steps.len() as u64;
        limits::STEPS.check(self.steps)?;
        self.sheet.sequences.push(sequence);
        Ok(())
    }

    /// Notes a choice, unless it was the last one noted.
    pub fn say(&mut self, choice: impl Display) {
        let choice = choice.to_string();
        if self.sheet.choices.last() != Some(&choice) {
            self.sheet.choices.push(choice);
        }
    }

    /// Notes that frames have outlines, which lets their rectangles overlap.
    pub fn say_polygons(&mut self) {
        self.say("frames packed as polygons are cut as rectangles, so parts of their neighbours may show");
    }

    /// The sheet, with only the sequences that were added.
    pub fn finish(mut self) -> Sheet {
        let cropped =
            format!("the missing part is left transparent; {EXPORT_AGAIN}, and do not crop the image afterward");
        self.sheet.warnings.extend(self.off_page.warning(&cropped));
        self.sheet.warnings.extend(self.overflowing.warning("the rest is cut off; export again with \"trim\" off"));
        self.sheet
    }

    /// The sheet, with sequences from its cells' names if none were added.
    pub fn finish_by_names(self) -> Sheet {
        let mut sheet = self.finish();
        if sheet.sequences.is_empty() {
            sheet.sequences = sequences_from_names(&sheet);
        }
        sheet
    }
}

/// The error of a parser that counts lines and columns from 1; `width` is how many columns a character takes.
pub(super) fn syntax_error(text: &Text, message: &str, [line, column]: [usize; 2], width: fn(char) -> usize) -> Error {
    let start: usize = text.body.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let mut columns = 0;
    let found = text.body[start..].char_indices().find(|&(_, character)| {
        columns += width(character);
        columns >= column
    });
    let at = found.map_or(text.body.len(), |(offset, _)| start + offset);
    Diagnostic::new(message).at(text, at..at + 1).into()
}

/// A finite number.
pub(super) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// Exactly `N` numbers between commas, in any braces.
pub(super) fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let parts = text.split(',').take(N + 1);
    let numbers = parts.map(|part| number(part.trim_matches(|c: char| c == '{' || c == '}' || c.is_whitespace())));
    numbers.collect::<Option<Vec<f64>>>()?.try_into().ok()
}
