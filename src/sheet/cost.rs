//! What decoding a cell will take, known from headers, so that too much art is refused before any is decoded.

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

use crate::base::{Diagnostic, Files, Result, Rgba, Size};

/// Pixels that count toward the limit on decoded art, once, from when they are first wanted.
pub(crate) struct Cost {
    files: Files,
    /// The file that a refusal names.
    path: Arc<Path>,
    bytes: u64,
    /// The cost of the picture that these pixels are copied from, if they are.
    source: Option<Arc<Self>>,
    /// Set once the bytes have been counted.
    reserved: OnceLock<Result<(), String>>,
}

impl Cost {
    /// The cost of `count` pictures of this `size`, decoded from the file at `path`.
    pub fn new(files: &Files, path: impl Into<Arc<Path>>, size: Size, count: usize) -> Arc<Self> {
        let bytes = bytes_of(size) * count as u64;
        Arc::new(Self { files: files.clone(), path: path.into(), bytes, source: None, reserved: OnceLock::new() })
    }

    /// The cost of a copy of part of this picture, which needs the whole of it decoded too.
    pub fn of_copy(self: &Arc<Self>, part: Size) -> Arc<Self> {
        Arc::new(Self {
            files: self.files.clone(),
            path: self.path.clone(),
            bytes: self.bytes.min(bytes_of(part)),
            source: Some(self.clone()),
            reserved: OnceLock::new(),
        })
    }

    /// Counts the bytes, and those of their source, unless they have been counted.
    pub fn reserve(&self) -> Result<()> {
        if let Some(source) = &self.source {
            source.reserve()?;
        }
        let reserved = self.reserved.get_or_init(|| self.files.reserve_art(self.bytes));
        reserved.clone().map_err(|why| {
            let hint = "use fewer or smaller images; a pixel takes 4 bytes, and 4 more in each cell cut from it";
            Diagnostic::new(why).with_hint(hint).in_file(&self.path).into()
        })
    }
}

fn bytes_of(size: Size) -> u64 {
    size_of::<Rgba>() as u64 * size.area() as u64
}
