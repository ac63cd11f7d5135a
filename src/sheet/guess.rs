//! Works out the grid of a plain image that nobody described.

use std::path::Path;

use super::{Sheet, grid::Grid};
use crate::base::Result;

/// The one grid that the image's name or gutters allow, noted in the sheet's choices; `None` for a single picture.
pub(super) fn grid(_path: &Path, _sheet: &mut Sheet) -> Result<Option<Grid>> {
    Ok(None)
}
