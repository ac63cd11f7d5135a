//! Reader.

use super::Request;
use crate::{base::Result, sheet::Sheet};

pub(super) fn read(request: &Request) -> Result<Sheet> {
    super::picture::read(request)
}
