//! Stands in for the Unity readers when their feature is off.

use std::path::Path;

pub(super) use self::read_clip as read_meta;
use super::{ReadRequest, Reading};
use crate::{
    base::{Error, Files},
    sheet::Sheet,
};

pub(super) fn read_clip(_: &ReadRequest) -> Reading {
    Err(Error::without_feature("unity").into())
}

#[cfg(feature = "golden")]
pub(super) fn gist_of_meta(_: &Path, _: &Files) -> Option<String> {
    None
}

pub(super) fn sliced_if_possible(plain: Sheet, _: &Path, _: &Files) -> Sheet {
    plain
}
