//! The names of numbered frames.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf, is_separator},
};

use super::{
    Extent,
    signature::{self, Signed},
};
use crate::base::{Files, InFile, Result};

/// The frames of a folder have at least this many digits, and never need more than [`MOST_FOLDER_DIGITS`].
const FOLDER_DIGITS: usize = 4;
const MOST_FOLDER_DIGITS: usize = 6;
/// No frame's number is wider, so `%2000d` is taken for part of a file's name.
const MOST_DIGITS: usize = 19;

/// How the frames of one output are named: a prefix, the frame's number and a suffix.
#[derive(Clone, Debug)]
pub(crate) struct FramePattern {
    /// As the user wrote it.
    pub written: PathBuf,
    pub folder: PathBuf,
    prefix: String,
    suffix: String,
    /// The width to which numbers are padded. `None` is [`FOLDER_DIGITS`], or as many as the last frame needs.
    digits: Option<usize>,
}

/// The file name of one frame.
pub(crate) struct FrameFileName {
    text: String,
    /// The frame's number, if another pattern could give the same name to another frame.
    pub(super) number_to_sign: Option<usize>,
}

impl AsRef<Path> for FrameFileName {
    fn as_ref(&self) -> &Path {
        self.text.as_ref()
    }
}

impl FramePattern {
    /// The pattern of a folder, or of a file name with `%d` or `%03d` in it.
    pub fn parse(path: &Path) -> Option<Self> {
        if path.to_string_lossy().ends_with(is_separator) || path.is_dir() {
            return Some(Self::in_folder(path));
        }
        let name = path.file_name()?.to_str()?;
        name.match_indices('%').find_map(|(percent, _)| {
            let (width, suffix) = name[percent + 1..].split_once('d')?;
            let digits = if width.is_empty() { 1 } else { width.parse().ok()? };
            if digits > MOST_DIGITS {
                return None;
            }
            Some(Self {
                written: path.into(),
                folder: path.parent()?.into(),
                prefix: name[..percent].into(),
                suffix: suffix.into(),
                digits: Some(digits),
            })
        })
    }

    pub fn in_folder(folder: &Path) -> Self {
        Self {
            written: folder.join(""),
            folder: folder.into(),
            prefix: String::new(),
            suffix: ".png".into(),
            digits: None,
        }
    }

    pub fn is_png(&self) -> bool {
        self.suffix.to_lowercase().ends_with(".png")
    }

    /// The name of one frame of `total`, the same in a range as in a full run.
    pub fn name(&self, frame: usize, total: usize) -> FrameFileName {
        let digits = self.digits.unwrap_or(digits_in(total - 1).max(FOLDER_DIGITS));
        FrameFileName {
            text: format!("{}{frame:0digits$}{}", self.prefix, self.suffix),
            number_to_sign: self.is_ambiguous(frame).then_some(frame),
        }
    }

    /// Where one frame of `total` goes.
    pub(super) fn path(&self, frame: usize, total: usize) -> PathBuf {
        self.folder.join(self.name(frame, total))
    }

    /// Whether a frame's name leaves it open where its number begins or ends.
    fn is_ambiguous(&self, frame: usize) -> bool {
        let is_digit = |letter: char| letter.is_ascii_digit();
        let outgrows_padding = self.digits.is_some_and(|digits| digits_in(frame) > digits);
        let touches_a_digit = self.prefix.ends_with(is_digit) || self.suffix.starts_with(is_digit);
        touches_a_digit || (outgrows_padding && !self.prefix.is_empty())
    }

    /// Files that could be mistaken for frames of a full run, but are not among them. None is known to be a frame of
    /// another output.
    pub fn leftovers(&self, extent: &Extent) -> Result<Vec<PathBuf>> {
        let folder = self.folder.join(".");
        if extent.range != (0..extent.total) || !folder.is_dir() {
            return Ok(Vec::new());
        }
        let mut leftovers = BTreeSet::new();
        // Files that run on from the last frame would pass for part of this render, whoever made them.
        for frame in extent.total.. {
            let path = self.path(frame, extent.total);
            if !path.exists()
                || matches!(signature::verify(&path, &Files::new()), Some(Signed::Frame(other)) if other != frame)
            {
                break;
            }
            leftovers.insert(path);
        }
        for entry in fs::read_dir(&folder).in_file(&self.folder)? {
            let name = entry.in_file(&self.folder)?.file_name().to_string_lossy().into_owned();
            let Some(frame) = self.number_in(&name) else { continue };
            let is_written = frame < extent.total && name == self.name(frame, extent.total).text;
            let path = self.folder.join(&name);
            if !is_written && !leftovers.contains(&path) && self.surely_wrote(&path) {
                leftovers.insert(path);
            }
        }
        Ok(leftovers.into_iter().collect())
    }

    /// Whether a file is an unedited frame of this pattern, and cannot be one of another.
    pub(super) fn surely_wrote(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(frame) = self.number_in(&name) else { return false };
        match signature::verify(path, &Files::new()) {
            Some(Signed::Frame(signed)) => signed == frame,
            Some(Signed::Plain) => !self.is_ambiguous(frame),
            None => false,
        }
    }

    /// The number of the frame that this pattern would give this name, in a run of some length.
    fn number_in(&self, name: &str) -> Option<usize> {
        let number = name.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix)?;
        if !number.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let frame = number.parse().ok()?;
        let has_our_width = match self.digits {
            Some(digits) => number.len() == digits.max(digits_in(frame)),
            None => (FOLDER_DIGITS..=MOST_FOLDER_DIGITS).contains(&number.len()),
        };
        has_our_width.then_some(frame)
    }
}

fn digits_in(number: usize) -> usize {
    number.checked_ilog10().unwrap_or(0) as usize + 1
}
