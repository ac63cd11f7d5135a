//! Decides whether each input of a diff is frames to play or a sheet to take apart.

use std::path::Path;

use super::Diff;
use crate::{
    base::{Files, Result, Side, Sides, Size, limits},
    compare::source::{FrameOrigin, FrameSource},
    import::{self, Format},
    pipeline::{Animation, Input},
    scene::Scene,
    sheet::{Sequence, Sheet, SheetOptions},
};

/// An image gives its size within this many bytes.
const HEADER_BYTES: usize = 64 << 10;

/// A path, and the disk or the revision that has it.
#[derive(Clone, Copy)]
pub(super) struct InputFile<'a> {
    pub path: &'a Path,
    pub files: &'a Files,
}

impl InputFile<'_> {
    /// Whether it is a folder or a glob.
    pub fn names_frames(self) -> bool {
        import::is_folder_or_glob(self.path, self.files)
    }

    pub fn open_sheet(self, options: &SheetOptions) -> Result<Sheet> {
        let grid = options.grid.or_else(|| self.pieces().filter(|_| !options.cuts()));
        Sheet::open(self.path, &SheetOptions { grid, ..options.clone() }, self.files)
    }

    /// How to cut it, if it is a still image that is longer than any picture.
    fn pieces(self) -> Option<Size> {
        let header = self.files.start(self.path, HEADER_BYTES).filter(|_| Format::Image.matches(self.path))?;
        Some(limits::pieces(import::image_size(self.path, &header).ok()?)).filter(|pieces| pieces.area() > 1)
    }
}

/// One side of a diff, opened.
pub(super) enum DiffInput {
    Frames(Box<FrameSource>),
    Sheet(Box<Sheet>),
}

impl DiffInput {
    pub fn source(&self) -> Option<&FrameSource> {
        if let Self::Frames(source) = self { Some(source) } else { None }
    }

    pub fn sheet(&self) -> Option<&Sheet> {
        if let Self::Sheet(sheet) = self { Some(sheet) } else { None }
    }
}

impl From<FrameSource> for DiffInput {
    fn from(source: FrameSource) -> Self {
        Self::Frames(Box::new(source))
    }
}

impl Diff {
    /// Pictures and folders are played straight from their files, unless they are meant as sheets.
    pub(super) fn open(&self, files: Sides<InputFile>) -> Result<Sides<DiffInput>> {
        let mut played = files.map(|file| self.play(file)).transpose()?;
        let stills = Sides::from_fn(|side| {
            !files[side].names_frames() && played[side].as_ref().is_some_and(|source| !source.timed)
        });
        let has_still = stills.any(|&is_still| is_still);
        let has_sheet = played.any(Option::is_none);
        // Settings are for the sides that have keys. If neither has, opening one as a sheet says so.
        let has_keys = files.map(|file| Input::is_scene(file.path) || Format::SheetFile.matches(file.path));
        let settings_apply = has_keys.any(|&has_keys| has_keys);
        let without_settings = SheetOptions { settings: Vec::new(), ..self.sheets.clone() };
        let has_unused_settings = !settings_apply && !self.sheets.settings.is_empty();
        let has_options = without_settings != SheetOptions::default() || has_unused_settings;
        let uncut = SheetOptions { cell: None, grid: None, margin: None, spacing: None, ..self.sheets.clone() };

        let open_side = |side: Side| {
            let open_sheet = |options: &SheetOptions| {
                let mut options = options.clone();
                if settings_apply && !has_keys[side] {
                    options.settings.clear();
                }
                files[side].open_sheet(&options).map(|sheet| DiffInput::Sheet(Box::new(sheet)))
            };
            let Some(source) = played[side].take() else {
                // Beside a still picture, options that cut are meant for the picture.
                return open_sheet(if has_still { &uncut } else { &self.sheets });
            };
            let is_still = stills[side];
            if Input::is_scene(files[side].path) {
                Ok(source.into())
            } else if is_still && self.sheets != uncut {
                open_sheet(&self.sheets)
            } else if is_still && has_sheet {
                // Beside an atlas, a picture is a grid if it plainly is one.
                open_sheet(&self.sheets).or(Ok(source.into()))
            } else if has_options && !has_sheet && (is_still || !has_still) {
                open_sheet(&self.sheets)
            } else {
                Ok(source.into())
            }
        };
        Sides::from_fn(open_side).transpose()
    }

    /// Opens an input that has no counterpart, as a search would. It gives all that it holds, and its sequences' names.
    pub(super) fn open_alone(&self, file: InputFile) -> Result<(FrameSource, Vec<String>)> {
        let is_still = |source: &FrameSource| !source.timed && !file.names_frames();
        if let Some(source) = self.play(file)?.filter(|source| !is_still(source)) {
            return Ok((source, Vec::new()));
        }
        let sheet = file.open_sheet(&SheetOptions { still_if_unsure: true, ..self.sheets.clone() })?;
        if sheet.is_picture() {
            return Ok((FrameSource::of_file(file.path, file.files)?, Vec::new()));
        }
        let mut sequences = sheet.choose_each(&self.sheets)?;
        let named = sequences.iter().filter(|sequence| sequence.name != Sheet::DEFAULT_SEQUENCE);
        let names = named.map(|sequence| sequence.name.clone()).collect();
        sequences.extend(sheet.other_cells().filter(|_| !self.sheets.chooses_cells()));
        let view = self.whole_view();
        // Side by side, even a short clip shows every sequence. A board of large ones may be over the limits.
        let board = (sequences.len() > 1).then(|| Animation::of_board(&sheet, &sequences, &view).ok()).flatten();
        let animation =
            board.map_or_else(|| Animation::of_sequence(&sheet, &Sequence::joined(&sequences)?, &view), Ok)?;
        Ok((FrameSource::drawn(animation, FrameOrigin::Pictures), names))
    }

    /// `None` for what can only be a sheet.
    fn play(&self, file: InputFile) -> Result<Option<FrameSource>> {
        let InputFile { path, files } = file;
        if Input::is_scene(path) {
            let scene = Scene::open_with_settings(path, &self.sheets.settings, files)?;
            FrameSource::of_scene(&scene, &self.whole_view()).map(Some)
        } else if file.names_frames() {
            FrameSource::of_stills(path, files).map(Some)
        } else if Format::Image.matches(path) && file.pieces().is_none() {
            FrameSource::of_file(path, files).map(Some)
        } else {
            Ok(None)
        }
    }
}
