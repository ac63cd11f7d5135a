//! Compares two still images as the animations that they hold.

use super::{Compared, Diff, inputs::InputFile, names};
use crate::{
    base::{Result, Sides},
    compare::{comparison::Progress, outcome::Outcome},
    import::open_still,
    sheet::{Sheet, SheetOptions},
};

impl Diff {
    /// The outcomes of playing two images, if they are strips or slices and differ when played.
    ///
    /// If their `pixels_differ`, the actual one is cut like the expected one, since the change may hide its grid.
    pub(super) fn diff_played(
        &self,
        files: Sides<InputFile>,
        pixels_differ: bool,
        whole: &Outcome,
        progress: &dyn Progress,
    ) -> Result<Option<Vec<Compared>>> {
        let Some(sheets) = cut(files, pixels_differ) else { return Ok(None) };
        let named = names::name_alike(sheets.as_ref(), files)?;
        let compared = if sheets.all(Sheet::is_sliced) {
            self.diff_sheets(named.as_ref(), whole, progress)?
        } else {
            let sequences = sheets.as_ref().map(|sheet| sheet.choose(&self.sheets)).transpose()?;
            vec![self.diff_sequences(named.as_ref(), sequences.as_ref(), whole.clone(), progress)?]
        };
        Ok(Some(compared).filter(|compared| compared.iter().any(|(outcome, _)| !outcome.verdict.passes())))
    }
}

/// `None` where the two are best compared as pictures.
fn cut(files: Sides<InputFile>, pixels_differ: bool) -> Option<Sides<Sheet>> {
    let as_found = SheetOptions { still_if_unsure: true, ..SheetOptions::default() };
    let expected = files.expected.open_sheet(&as_found).ok()?;
    if !pixels_differ {
        let sheets = Sides { expected, actual: files.actual.open_sheet(&as_found).ok()? };
        return Some(sheets).filter(|sheets| !sheets.all(Sheet::is_picture));
    }
    let [first, _, ..] = expected.cells() else { return None };
    let size = open_still(files.actual.path, files.actual.files)?.size;
    let fits = size.width.is_multiple_of(first.size.width) && size.height.is_multiple_of(first.size.height);
    let cell = Some(first.size).filter(|_| fits && !expected.is_sliced());
    let actual = files.actual.open_sheet(&SheetOptions { cell, ..as_found }).ok()?;
    Some(Sides { expected, actual }).filter(|sheets| !sheets.actual.is_picture())
}
