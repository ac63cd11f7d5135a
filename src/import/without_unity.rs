//! Stands in for the Unity readers when their feature is off.

use std::path::Path;

use super::FileClass;
use crate::{
    base::{Error, Files, Result},
    sheet::Sheet,
};

pub(super) fn classify_clip(_: &Path, _: &Files) -> Result<FileClass> {
    Err(Error::without_feature("unity"))
}

pub(super) fn read_clip(_: &Path, _: &Files) -> Result<Sheet> {
    Err(Error::without_feature("unity"))
}

pub(super) fn read_slices(_: &Path, _: &Files) -> Result<Sheet> {
    Err(Error::without_feature("unity"))
}

pub(crate) fn sliced_if_possible(plain: Sheet, _: &Path, _: &Files) -> Sheet {
    plain
}
