//! Reader.

use super::Request;
use crate::{base::Result, sheet::Sheet};

pub(super) fn read(request: &Request) -> Result<Sheet> {
    super::picture::read(request)
}

/// Whether `path` is a folder or a glob.
pub(super) fn names_frames(path: &std::path::Path) -> bool {
    path.is_dir()
}
