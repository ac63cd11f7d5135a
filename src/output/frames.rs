//! The names of numbered frames.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf, is_separator},
};

use super::{Extent, mark};
use crate::base::{InFile, Result};

#[derive(Clone, Debug)]
pub(crate) struct FramePattern {
    /// As the user wrote it.
    pub written: PathBuf,
    pub folder: PathBuf,
    prefix: String,
    suffix: String,
    /// `None` is four digits, or as many as the last frame needs.
    digits: Option<usize>,
}

impl FramePattern {
    /// The pattern of a folder, or of a file name with `%d` or `%03d` in it.
    pub fn parse(path: &Path) -> Option<Self> {
        if path.to_string_lossy().ends_with(is_separator) || path.is_dir() {
            return Some(Self::in_folder(path));
        }
        let name = path.file_name()?.to_str()?;
        name.match_indices('%').find_map(|(at, _)| {
            let (width, suffix) = name[at + 1..].split_once('d')?;
            let digits = if width.is_empty() { 1 } else { width.parse().ok().filter(|&digits| digits < 20)? };
            let folder = path.parent()?.into();
            Some(Self {
                written: path.into(),
                folder,
                prefix: name[..at].into(),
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
    pub fn name(&self, frame: usize, total: usize) -> String {
        let digits = self.digits.unwrap_or((total - 1).max(1000).ilog10() as usize + 1);
        format!("{}{frame:0digits$}{}", self.prefix, self.suffix)
    }

    /// Files that could be mistaken for frames of a full run, but are not among them.
    pub fn leftovers(&self, extent: &Extent) -> Result<Vec<PathBuf>> {
        let folder = self.folder.join(".");
        if extent.range != (0..extent.total) || !folder.is_dir() {
            return Ok(Vec::new());
        }
        // Frames that run on from the last would pass for part of this render, whoever made them.
        let later = (extent.total..).map(|frame| self.folder.join(self.name(frame, extent.total)));
        let mut leftovers: BTreeSet<PathBuf> = later.take_while(|path| path.exists()).collect();
        for entry in std::fs::read_dir(&folder).in_file(&self.folder)? {
            let name = entry.in_file(&self.folder)?.file_name().to_string_lossy().into_owned();
            let number = name.strip_prefix(&self.prefix).and_then(|rest| rest.strip_suffix(&self.suffix));
            // With more digits than the pattern has, `hero2000.png` is as likely frame 0 of `hero2`.
            let widths = self.digits.map_or(4..=6, |digits| digits..=digits);
            let number = number
                .filter(|number| widths.contains(&number.len()) && number.bytes().all(|byte| byte.is_ascii_digit()));
            let Some(frame) = number.and_then(|number| number.parse::<usize>().ok()) else { continue };
            let path = self.folder.join(&name);
            if (frame >= extent.total || name != self.name(frame, extent.total)) && mark::is_ours(&path) {
                leftovers.insert(path);
            }
        }
        Ok(leftovers.into_iter().collect())
    }
}
