//! Reads a sheet's file, then applies what the user said about it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    ReadRequest,
    draft::{self, Draft},
    guess,
    totals::SheetTotals,
    unity,
};
use crate::{
    base::{Error, Files, Rate, Result, limits},
    import::Format,
    keys::{At, Key, KeySet, Keys, Reader, Sources},
    sheet::{
        Cell, Sheet, SheetFileKeys, SheetKeys, SheetOptions,
        grid::{CellGrid, GridCut},
        swap::ColorSwaps,
    },
};

impl Sheet {
    /// Opens an image, an artist's file, a folder or glob of frames, or a `NAME.sheet.toml`, to be shown by itself.
    ///
    /// A plain image that `options` do not cut is cut as its Unity `.meta` says, or where its name or its gutters leave
    /// no doubt, and is otherwise an error.
    ///
    /// Pixels are decoded later, when they are first needed, and a large image is read only then.
    pub fn open(path: &Path, options: &SheetOptions, files: &Files) -> Result<Self> {
        let mut sheet = load_alone(path, options, files).map_err(|error| error.in_file(path))?;
        sheet.files = files.clone();
        sheet.notes = sheet.notes.into_iter().map(|note| note.in_file(path)).collect();
        sheet.ensure_a_sequence();
        Ok(sheet)
    }
}

fn load_alone(path: &Path, options: &SheetOptions, files: &Files) -> Result<Sheet> {
    if let Some(setting) = options.settings.first().filter(|_| !Format::SheetFile.matches(path)) {
        return Err(Error::new(format!("only a scene or a NAME.sheet.toml has keys to set, such as `{setting}`")));
    }
    if let Some(strips) = super::strips::open(path, options, files)? {
        return Ok(strips);
    }
    let mut loader =
        Loader { files, rate: Rate::default(), chain: Vec::new(), shown_alone: Some(options), open_scene: None };
    let mut draft = loader.load(path, &[&options.sheet_keys()])?;
    draft.check_lines(&options.sequence_keys(), &SheetOptions::reader().sources);
    match draft.missing_line.take() {
        Some(problem) if draft::are_slow(draft.image_to_decode().as_slice()) => Err(problem.into()),
        _ => draft.finish(),
    }
}

/// Loads a scene that a sheet's `file` names, and gives the sheet that plays it.
type OpenScene<'a> = &'a dyn Fn(&Path) -> Result<Sheet>;

/// The sheets that a scene names.
type SheetTables = [(At<String>, Keys<SheetKeys>)];

/// Opens every file that [`load_all`] would, but cuts no grid.
pub(crate) fn open_all(tables: &SheetTables, files: &Files, open_scene: OpenScene, reader: &mut Reader) {
    drafts(tables, files, open_scene, reader);
}

fn drafts(
    tables: &SheetTables,
    files: &Files,
    open_scene: OpenScene,
    reader: &mut Reader,
) -> Option<Vec<Option<Draft>>> {
    let mut drafts = Vec::new();
    let mut totals = SheetTotals::default();
    for (name, keys) in tables {
        let mut loader =
            Loader { files, rate: reader.rate, chain: Vec::new(), shown_alone: None, open_scene: Some(open_scene) };
        let draft = loader.follow(keys, &[], reader);
        let more = draft.as_ref().map(Draft::totals).unwrap_or_default();
        reader.accept(name.span(), totals.add(more))?;
        drafts.push(draft);
    }
    Some(drafts)
}

/// Loads the sheets of a scene, of which any may fail. It gives `None` where going on would only waste time.
pub(crate) fn load_all(
    tables: &SheetTables,
    files: &Files,
    open_scene: OpenScene,
    reader: &mut Reader,
) -> Option<Vec<Option<Sheet>>> {
    let drafts = drafts(tables, files, open_scene, reader)?;
    let images: Vec<&Cell> = drafts.iter().flatten().filter_map(Draft::image_to_decode).collect();
    if draft::are_slow(&images) {
        for (draft, (name, _)) in drafts.iter().zip(tables) {
            if let Some(problem) = draft.as_ref().and_then(|draft| draft.missing_line.clone()) {
                reader.report(name.span(), problem);
            }
        }
        if reader.has_problems() {
            return None;
        }
    }
    // Several are counted together, and decoded side by side. One alone is decoded only as far as it is needed.
    if images.len() > 1 {
        reader.accept(0..0, Cell::decode_all(&images))?;
    }

    let mut sheets = Vec::new();
    let mut totals = SheetTotals::default();
    for (draft, (name, keys)) in drafts.into_iter().zip(tables) {
        let sheet = draft.and_then(|draft| reader.accept(name.span(), draft.finish()));
        let sheet = match (sheet, &keys.sequences) {
            (Some(sheet), Some(sequences)) => Some(sheet.with_sequences(sequences, reader)?),
            (sheet, _) => sheet,
        };
        let more = sheet.as_ref().map(SheetTotals::of).unwrap_or_default();
        reader.accept(name.span(), totals.add(more))?;
        sheets.push(sheet);
    }
    Some(sheets)
}

/// Follows a chain of sheet files to the art at its end.
struct Loader<'a> {
    files: &'a Files,
    rate: Rate,
    /// The sheet files being read, each named by the one before.
    chain: Vec<PathBuf>,
    /// The options, if the file is shown by itself. Only then may a plain image's grid be guessed.
    shown_alone: Option<&'a SheetOptions>,
    /// `None` for a file that is shown by itself.
    open_scene: Option<OpenScene<'a>>,
}

impl Loader<'_> {
    /// Loads the `file` of a table. `outer` holds the tables that led here, whose keys win over this one's.
    fn follow(&mut self, keys: &Keys<SheetKeys>, outer: &[&SheetKeys], reader: &mut Reader) -> Option<Draft> {
        reader.exclusive(keys.span.clone(), &[("cell", keys.cell.is_some()), ("grid", keys.grid.is_some())]);
        let file = keys.file.as_ref().filter(|file| !file.trim().is_empty());
        let file = file.or_else(|| keys.missing(reader, "a sheet needs a `file`"))?;
        let path = reader.sources.resolve(file, self.files);
        let mut tables = outer.to_vec();
        tables.push(&keys.keys);
        let draft = path.and_then(|path| self.load(&path, &tables));
        // A misspelt `cell` would make every frame number wrong as well.
        let mut draft = reader.accept(file.span(), draft).filter(|_| !keys.faulty)?;
        for (_, sequence) in keys.sequences.iter().flat_map(|sequences| &sequences.0) {
            draft.check_lines(sequence, &reader.sources);
        }
        Some(draft)
    }

    fn load(&mut self, path: &Path, tables: &[&SheetKeys]) -> Result<Draft> {
        if !Format::SheetFile.matches(path) {
            let is_scene = Format::Scene.matches(path);
            return if is_scene { self.read_scene(path, tables) } else { self.read_art(path, tables) };
        }
        let text = self.files.read_text(path)?;
        let identity = self.files.identity(path);
        if self.chain.contains(&identity) {
            return Err(Error::new(format!("{} leads back to itself", path.display())));
        }
        self.chain.push(identity);
        limits::NESTING.check(self.chain.len() as u64)?;
        // Settings are for the file that was opened, and not for those that it names.
        let settings = self.shown_alone.take().map_or(&[][..], |options| &options.settings);
        let sources = Sources::gather(&text, settings, self.files)?;
        let mut reader = Reader::of(&sources, self.rate);
        let keys = Keys::<SheetFileKeys>::read(sources.parse()?.root(), &mut reader);
        let Some(Keys { keys: (keys, _), span, faulty }) = keys else { return reader.finish(None) };
        let keys = Keys { keys, span, faulty };
        let Some(mut draft) = self.follow(&keys, tables, &mut reader) else { return reader.finish(None) };
        draft.add_sheet_file(keys.keys.sequences, reader);
        Ok(draft)
    }

    fn read_scene(&self, path: &Path, tables: &[&SheetKeys]) -> Result<Draft> {
        let open_scene =
            self.open_scene.ok_or_else(|| Error::new("a scene can be a sheet only within another scene"))?;
        let mut given = tables.iter().flat_map(|keys| keys.given());
        if let Some(key) = given.find(|key| !["file", "sequences"].contains(key)) {
            return Err(Error::new(format!("`{key}` does not apply to a scene")));
        }
        Ok(Draft::new(open_scene(path)?, None))
    }

    fn read_art(&self, path: &Path, tables: &[&SheetKeys]) -> Result<Draft> {
        let layers = tables.iter().find_map(|keys| keys.layers.as_ref());
        let hide_layers = tables.iter().find_map(|keys| keys.hide_layers.as_ref());
        let request = ReadRequest {
            layers: layers.map_or(&[], |list| &list.0),
            hide_layers: hide_layers.map_or(&[], |list| &list.0),
            level: tables.iter().find_map(|keys| keys.level.as_deref()),
            ..ReadRequest::whole_file(path, self.files)
        };
        if request.level.is_some() && !Format::Ldtk.matches(path) {
            return Err(Error::new("only an LDtk project has levels to choose from"));
        }
        let mut sheet = request.read()?;
        let is_cut = tables.iter().any(|keys| grid_cut(keys).is_some());
        if sheet.map().is_some() && is_cut {
            return Err(Error::new("a map cannot be cut into cells"));
        }
        // Slices have no rows or columns, so asking for one calls for a grid.
        let may_slice = self.shown_alone.is_some_and(|options| options.row.is_none() && options.column.is_none());
        if may_slice && !is_cut && sheet.is_picture() {
            sheet = unity::sliced_if_possible(sheet, path, self.files);
        }
        if sheet.cells.is_empty() {
            return Err(Error::new("there are no frames in this").in_file(path));
        }
        SheetTotals::of(&sheet).check()?;
        if sheet.layers.is_empty() && (layers.is_some() || hide_layers.is_some()) {
            return Err(Error::new(format!(
                "only maps, Godot scenes, Aseprite files and their split exports have layers to choose from, and this is {}",
                sheet.format
            )));
        }
        recolor(&mut sheet, tables);
        let grid = self.grid(path, &mut sheet, tables)?;
        let layout = grid.map(|grid| grid.over(&sheet)).transpose()?;
        Ok(Draft::new(sheet, layout))
    }

    fn grid(&self, path: &Path, sheet: &mut Sheet, tables: &[&SheetKeys]) -> Result<Option<CellGrid>> {
        let cut = tables.iter().find_map(|keys| grid_cut(keys));
        let margin = tables.iter().find_map(|keys| keys.margin).map(|pair| pair.0);
        let spacing = tables.iter().find_map(|keys| keys.spacing).map(|pair| pair.0);
        match cut {
            Some(cut) => {
                Ok(Some(CellGrid { cut, margin: margin.unwrap_or_default(), spacing: spacing.unwrap_or_default() }))
            }
            None if margin.is_some() || spacing.is_some() => {
                Err(Error::new("`margin` and `spacing` need `cell` or `grid`"))
            }
            None => match self.shown_alone {
                Some(options) if sheet.is_picture() => guess::grid(path, sheet, options, self.files),
                _ => Ok(None),
            },
        }
    }
}

/// The cut that `cell` or `grid` asks for.
fn grid_cut(keys: &SheetKeys) -> Option<GridCut> {
    if let Some(sides) = &keys.cell {
        return Some(GridCut::Cell(sides.0.map(|side| side.0)));
    }
    let counts = keys.grid.as_ref()?;
    Some(GridCut::Grid(counts.map(|count| count.0)))
}

/// Applies `color_key`, and then `colors`.
fn recolor(sheet: &mut Sheet, tables: &[&SheetKeys]) {
    if let Some(key) = tables.iter().find_map(|keys| keys.color_key) {
        let first = sheet.cells[0].clone();
        sheet.change_art(|cell| cell.keyed(key, &first));
    }
    if let Some(swaps) = ColorSwaps::combined(tables.iter().filter_map(|keys| keys.colors.as_ref())) {
        let swaps = Arc::new(swaps);
        sheet.change_art(|cell| cell.swapped(swaps.clone()));
    }
}
