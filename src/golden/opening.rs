//! Opens a sheet in the way that its goldens were made.

use std::path::Path;

use super::{layout, stored};
use crate::{
    base::{Files, Result, Size, limits},
    compare::sequence_record::KeptOptions,
    import::{Format, open_still},
    sheet::{Sheet, SheetOptions},
};

/// The options that the goldens in this folder were made with, if they say.
pub(super) fn kept_options(folder: &Path) -> Option<KeptOptions> {
    let goldens = layout::images_in(folder).ok()?;
    goldens.iter().find_map(|golden| stored::sequence_record(golden)).map(|record| record.options)
}

/// The sheet, and the options that opened it.
///
/// An image whose grid is in doubt is cut like the goldens in `folder`, or else left whole, which tests every pixel
/// too.
pub(super) fn open_sheet(
    path: &Path,
    options: &SheetOptions,
    folder: Option<&Path>,
    files: &Files,
) -> Result<(Sheet, SheetOptions)> {
    let opened = Sheet::open(path, options, files);
    let is_cut_by_options = options.cell.or(options.grid).or(options.margin).or(options.spacing).is_some();
    if is_cut_by_options || !Format::Image.matches(path) {
        return Ok((opened?, options.clone()));
    }
    let error = match opened {
        Ok(sheet) => {
            if let Some(cell) = folder.and_then(|folder| cell_before_slicing(&sheet, folder)) {
                let options = SheetOptions { cell: Some(cell), ..options.clone() };
                return Ok((Sheet::open(path, &options, files)?, options));
            }
            if sheet.is_picture() && limits::pieces(sheet.cells()[0].size).area() > 1 {
                return open_whole(path, options, files);
            }
            let whole = folder.and_then(|folder| whole_like_its_goldens(&sheet, path, options, folder, files));
            return Ok(whole.unwrap_or((sheet, options.clone())));
        }
        Err(error) => error,
    };
    let Some(cell) = folder.and_then(recorded_cell_size) else {
        return open_whole(path, options, files).map_err(|_| error);
    };
    let options = SheetOptions { cell: Some(cell), ..options.clone() };
    Ok((Sheet::open(path, &options, files).map_err(|_| error)?, options))
}

/// An image as one picture, or in as few pieces as the limit on a picture's sides allows.
pub(super) fn open_whole(path: &Path, options: &SheetOptions, files: &Files) -> Result<(Sheet, SheetOptions)> {
    let size = open_still(path, files).map_or(Size::new(1, 1), |image| image.size);
    let options = SheetOptions { grid: Some(limits::pieces(size)), ..options.clone() };
    Ok((Sheet::open(path, &options, files)?, options))
}

/// The cell size of the goldens of a sliced image, if they show it as a grid or whole, and not by its slices.
fn cell_before_slicing(sheet: &Sheet, folder: &Path) -> Option<Size> {
    let is_sliced = sheet.is_sliced();
    let name = Sheet::DEFAULT_SEQUENCE;
    let was_plain = is_sliced && sheet.sequence(name).is_none() && folder.join(name).with_extension("png").is_file();
    if was_plain { recorded_cell_size(folder) } else { None }
}

/// The uncut image, if `sheet` cuts it though its goldens show it as one picture.
fn whole_like_its_goldens(
    sheet: &Sheet,
    path: &Path,
    options: &SheetOptions,
    folder: &Path,
    files: &Files,
) -> Option<(Sheet, SheetOptions)> {
    let [first, _, ..] = sheet.cells() else { return None };
    let recorded = recorded_cell_size(folder).filter(|&recorded| recorded != first.size)?;
    let (whole, options) = open_whole(path, options, files).ok()?;
    (whole.cells()[0].size == recorded).then_some((whole, options))
}

/// The size of the first cell of the first golden in a folder.
fn recorded_cell_size(folder: &Path) -> Option<Size> {
    let goldens = layout::images_in(folder).ok()?;
    let snapshot =
        stored::record(goldens.iter().find(|golden| golden.file_stem() != Some(layout::WHOLE_IMAGE.as_ref()))?)?
            .snapshot()?;
    let (_, cells) = snapshot.sheets.first()?;
    Some(cells.first()?.size())
}
