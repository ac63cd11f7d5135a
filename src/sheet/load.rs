//! Reads a sheet's file, then applies what the user said about it.

use std::path::{Path, PathBuf};

use super::{
    Sheet, SheetKeys, SheetOptions,
    grid::{Cut, Grid},
    read::{self, Request},
};
use crate::{
    base::{Error, Files, Rate, Result, Text, limits},
    keys::{Document, Key, Keys, List, Reader},
};

impl Sheet {
    /// Opens an image, an artist's file, a folder or glob of frames, or a `NAME.sheet.toml`, to be shown by itself.
    ///
    /// A plain image that `options` do not cut is cut where its name or its gutters leave no doubt, and is otherwise
    /// an error. Pixels are decoded later, when they are first needed.
    pub fn open(path: &Path, options: &SheetOptions, files: &Files) -> Result<Self> {
        let mut loader = Loader { files, rate: Rate::default(), chain: Vec::new(), guess_grid: true };
        let mut sheet = loader.load(path, &[&options.sheet_keys()]).map_err(|error| error.in_file(path))?;
        sheet.files = files.clone();
        if sheet.sequences.is_empty() {
            sheet.sequences.push(sheet.sequence_of(Self::DEFAULT_SEQUENCE, 0..sheet.cells.len()));
        }
        Ok(sheet)
    }

    /// Whether this is the name of a file of sheet keys, as opposed to a scene.
    pub(crate) fn is_keys_file(path: &Path) -> bool {
        path.to_string_lossy().to_lowercase().ends_with(".sheet.toml")
    }
}

/// Loads the sheet that a table in a scene describes.
pub(crate) fn load(keys: &Keys<SheetKeys>, files: &Files, reader: &mut Reader) -> Option<Sheet> {
    Loader { files, rate: reader.rate, chain: Vec::new(), guess_grid: false }.follow(keys, &[], reader)
}

/// A reader for keys that came from no file.
pub(super) fn nameless_reader(rate: Rate) -> Reader {
    Reader::new(&Text { path: Path::new("").into(), body: Default::default() }, rate)
}

struct Loader<'a> {
    files: &'a Files,
    rate: Rate,
    /// The sheet files being read, each named by the one before.
    chain: Vec<PathBuf>,
    guess_grid: bool,
}

impl Loader<'_> {
    /// Loads the `file` of a table. `outer` holds the tables that led here, whose keys win over this one's.
    fn follow(&mut self, keys: &Keys<SheetKeys>, outer: &[&SheetKeys], reader: &mut Reader) -> Option<Sheet> {
        reader.exclusive(keys.span.clone(), &[("cell", keys.cell.is_some()), ("grid", keys.grid.is_some())]);
        let file = keys.file.as_ref().filter(|file| !file.trim().is_empty());
        let file = file.or_else(|| keys.missing(reader, "a sheet needs a `file`"))?;
        if file.contains(char::is_control) {
            return reader.refuse(
                file.span(),
                "`\\` begins an escape between double quotes: write this path with `/`, or in 'single quotes'",
            );
        }
        let path = self.files.resolve(reader.text.path.parent().unwrap_or(Path::new("")), file);
        let sheet = path.and_then(|path| self.load(&path, &[outer, &[&keys.keys]].concat()));
        // A misspelt `cell` would make every frame number wrong as well.
        let mut sheet = reader.accept(file.span(), sheet).filter(|_| !keys.faulty)?;
        if let Some(entries) = &keys.sequences {
            sheet.define(entries, reader);
        }
        Some(sheet)
    }

    fn load(&mut self, path: &Path, tables: &[&SheetKeys]) -> Result<Sheet> {
        if !Sheet::is_keys_file(path) {
            return self.read_art(path, tables);
        }
        let text = self.files.read_text(path)?;
        let identity = dunce::canonicalize(path)?;
        if self.chain.contains(&identity) {
            return Err(Error::new(format!("{} leads back to itself", path.display())));
        }
        self.chain.push(identity);
        limits::NESTING.check(self.chain.len() as u64)?;
        self.guess_grid = false;
        let mut reader = Reader::new(&text, self.rate);
        let keys = Keys::read(Document::parse(&text)?.root(), &mut reader);
        let sheet = keys.and_then(|keys| self.follow(&keys, tables, &mut reader));
        reader.finish(sheet)
    }

    fn read_art(&self, path: &Path, tables: &[&SheetKeys]) -> Result<Sheet> {
        let names = |list: fn(&SheetKeys) -> &Option<List<String>>| tables.iter().find_map(|keys| list(keys).as_ref());
        let (layers, hide_layers) = (names(|keys| &keys.layers), names(|keys| &keys.hide_layers));
        let mut sheet = read::read(&Request {
            path,
            files: self.files,
            layers: layers.map_or(&[], |list| &list.0),
            hide_layers: hide_layers.map_or(&[], |list| &list.0),
        })?;
        if sheet.cells.is_empty() {
            return Err(Error::new("there are no frames in this").in_file(path));
        }
        limits::CELLS.check(sheet.cells.len() as u64)?;
        limits::STEPS.check(sheet.step_count())?;
        if sheet.layers.is_empty() && (layers.is_some() || hide_layers.is_some()) {
            return Err(Error::new(format!(
                "only Aseprite files have layers to choose from, and this is {}",
                sheet.format
            )));
        }
        if let Some(key) = tables.iter().find_map(|keys| keys.color_key) {
            sheet.cells = sheet.cells.iter().map(|cell| cell.keyed(key, &sheet.cells[0])).collect();
        }
        match self.grid(path, &mut sheet, tables)? {
            Some(grid) => grid.cut(&mut sheet)?,
            None if sheet.sequences.is_empty() && sheet.cells.len() > 1 => {
                sheet.sequences.push(sheet.sequence_of(Sheet::DEFAULT_SEQUENCE, 0..sheet.cells.len()));
            }
            None => {}
        }
        sheet.settle_sequences();
        Ok(sheet)
    }

    fn grid(&self, path: &Path, sheet: &mut Sheet, tables: &[&SheetKeys]) -> Result<Option<Grid>> {
        let cut = tables.iter().find_map(|keys| {
            let cell = keys.cell.as_ref().map(|sides| Cut::Cell(sides.0.map(|side| side.0)));
            cell.or(keys.grid.as_ref().map(|counts| Cut::Grid(counts.map(|count| count.0))))
        });
        let margin = tables.iter().find_map(|keys| keys.margin).map(|pair| pair.0);
        let spacing = tables.iter().find_map(|keys| keys.spacing).map(|pair| pair.0);
        match cut {
            Some(cut) => {
                Ok(Some(Grid { cut, margin: margin.unwrap_or_default(), spacing: spacing.unwrap_or_default() }))
            }
            None if margin.is_some() || spacing.is_some() => {
                Err(Error::new("`margin` and `spacing` need `cell` or `grid`"))
            }
            None if self.guess_grid && sheet.format == read::IMAGE => super::guess::grid(path, sheet),
            None => Ok(None),
        }
    }
}
