//! Recognises the files that we wrote, which are the only ones that we replace unasked.

use std::path::Path;

use super::signature;
use crate::base::Files;
#[cfg(feature = "golden")]
use crate::{base::png_chunk, import::PngIndex};

/// Holds the record of a golden. It is ancillary, private, and safe to copy, so that optimisers may keep it.
#[cfg(feature = "golden")]
pub(crate) const GOLDEN_CHUNK: [u8; 4] = *b"spRd";
/// An empty private chunk in the pictures of a Markdown summary.
#[cfg(feature = "golden")]
pub(crate) const REVIEW_CHUNK: [u8; 4] = *b"spRv";

/// Our chunks come just after the palette, and the marks of a report are as near the start.
const HEADER_BYTES: usize = 2048;
/// The first bytes of each kind of report, and what must follow soon after. Every version has written these.
const REPORT_MARKS: [[&str; 2]; 5] = [
    ["<!doctype html>", "</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>\n:root {\n  color-scheme: light dark;"],
    ["<!doctype html>", " · spriteanim test</title>"],
    ["<!doctype html>", " · spriteanim diff</title>"],
    ["<?xml", "<testsuites name=\"spriteanim "],
    ["**spriteanim ", ":** "],
];

/// The kinds of file that we write.
#[derive(Clone, Copy)]
pub(crate) enum Ours {
    /// A picture, a video or the JSON of a baked sheet, as long as nobody has edited it.
    Output,
    /// A PNG with our record in it, even if the rest is damaged.
    #[cfg(feature = "golden")]
    Golden,
    /// A picture beside a Markdown summary.
    #[cfg(feature = "golden")]
    ReviewPicture,
    /// A gallery, or the page, the JUnit file or the summary of a comparison.
    Report,
}

impl Ours {
    /// Whether the file at this path is one.
    pub fn is_at(self, path: &Path, files: &Files) -> bool {
        // Asking is not using it.
        let files = &files.for_another_load();
        match self {
            Self::Output => signature::verify(path, files).is_some(),
            #[cfg(feature = "golden")]
            Self::Golden => has_chunk(path, GOLDEN_CHUNK, files),
            #[cfg(feature = "golden")]
            Self::ReviewPicture => has_chunk(path, REVIEW_CHUNK, files),
            Self::Report => {
                let header = files.start(path, HEADER_BYTES).unwrap_or_default();
                // Git may have changed its line ends.
                let header = String::from_utf8_lossy(&header).replace('\r', "");
                REPORT_MARKS.iter().any(|[start, mark]| header.starts_with(start) && header.contains(mark))
            }
        }
    }
}

#[cfg(feature = "golden")]
fn has_chunk(path: &Path, kind: [u8; 4], files: &Files) -> bool {
    match PngIndex::read(path, kind, files) {
        Ok(index) => index.is_some_and(|index| index.extra.is_some()),
        Err(_) => {
            let header = files.start(path, HEADER_BYTES).unwrap_or_default();
            header.starts_with(png_chunk::SIGNATURE) && header.windows(kind.len()).any(|bytes| bytes == kind)
        }
    }
}
