//! A folder or a glob of strips, shown by itself as one sheet with a sequence for each.

use std::path::{Path, PathBuf};

use crate::{
    base::{Error, Files, NoteKind, Result, limits, words},
    import,
    sheet::{Sheet, SheetOptions, notes::listed},
};

/// How many of a folder's images are decoded to tell strips from frames.
const SAMPLED_IMAGES: usize = 8;

/// `None` unless `path` names several images that `options` cut, or images of which most are surely strips.
pub(super) fn open(path: &Path, options: &SheetOptions, files: &Files) -> Result<Option<Sheet>> {
    if !import::is_folder_or_glob(path, files) {
        return Ok(None);
    }
    let images = import::images(path, files)?;
    let are_strips = if options.cuts() {
        images.len() > 1
    } else {
        import::pattern_stem(path).is_none() && are_mostly_strips(&images, files)
    };
    if are_strips { join(&images, options, files).map(Some) } else { Ok(None) }
}

fn are_mostly_strips(images: &[PathBuf], files: &Files) -> bool {
    let sample = images.iter().step_by(images.len().div_ceil(SAMPLED_IMAGES));
    let sampled = sample.len();
    let strips = sample.filter(|image| Sheet::is_surely_a_grid(image, &files.for_another_load())).count();
    2 * strips > sampled
}

fn join(images: &[PathBuf], options: &SheetOptions, files: &Files) -> Result<Sheet> {
    let options = SheetOptions { still_if_unsure: true, row: None, column: None, ..options.clone() };
    let mut sheet = Sheet { format: "a folder of strips", ..Sheet::new(Vec::new()) };
    let mut uncut = Vec::new();
    let mut animations = Vec::new();
    let mut problems = Vec::new();
    for image in images {
        let name = image.file_stem().unwrap_or_default().to_string_lossy();
        // Artists often keep a preview beside its strips.
        if import::is_animated(image, files) {
            animations.push(name);
            continue;
        }
        match Sheet::open(image, &options, files) {
            Ok(strip) => {
                sheet.add_strip(&name, &strip)?;
                if strip.cells.len() == 1 {
                    uncut.push(name);
                }
            }
            Err(error) => problems.extend_from_slice(error.diagnostics()),
        }
    }
    Error::unless_empty(problems)?;
    if sheet.cells.is_empty() {
        return Err(Error::new("these are animations, not strips"));
    }
    sheet.tidy_sequences();
    let sequences = words::count(sheet.sequences.len(), "sequence");
    sheet.add_note(NoteKind::Guessed, format!("cutting each image as a strip, which gives {sequences}"));
    if !uncut.is_empty() {
        sheet.add_note(
            NoteKind::Guessed,
            format!("no sure grid found, so each of these is one cell: {}", listed(uncut)),
        );
    }
    if !animations.is_empty() {
        sheet.add_note(
            NoteKind::LeftOut,
            format!("leaving out what is animated and so not a strip: {}", listed(animations)),
        );
    }
    Ok(sheet)
}

impl Sheet {
    /// Adds the cells of a strip as `name_0`, `name_1` and so on, and a sequence that plays them.
    fn add_strip(&mut self, name: &str, strip: &Self) -> Result<()> {
        let first = self.cells.len();
        limits::CELLS.check((first + strip.cells.len()) as u64)?;
        for (number, cell) in strip.cells.iter().enumerate() {
            let mut cell = cell.clone();
            cell.name = format!("{name}_{number}");
            self.cells_mut().push(cell);
        }
        self.sequences.push(self.sequence_of(name, first..self.cells.len()));
        Ok(())
    }
}
