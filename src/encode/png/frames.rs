//! A PNG for each frame.

use std::sync::{
    Mutex,
    atomic::{AtomicU64, Ordering},
};

use super::{Effort, still};
use crate::{
    base::{Diagnostic, InFile, Result, lock, unlock, words},
    encode::{Commit, Encoder, Finished, Frame, Needs, Setup, Writer},
    output::{FramePattern, Sink, Staged, Target},
};

/// Writes each frame as a complete PNG file.
pub(in crate::encode) struct PngFrames {
    setup: Setup,
    effort: Effort,
    files: FrameFiles,
    /// The size of all the frames so far.
    bytes: AtomicU64,
}

/// Where the frames go.
enum FrameFiles {
    /// Numbered files. They wait in a temporary folder, so that a failed run leaves the old ones.
    Folder(FramePattern, Staged),
    /// One file, or a stream of files end to end.
    Single(Mutex<Sink>),
}

impl PngFrames {
    pub fn new(target: &Target, setup: &Setup, effort: Effort) -> Result<Self> {
        let files = match target {
            Target::Frames(pattern) => FrameFiles::Folder(pattern.clone(), Staged::folder(&pattern.folder)?),
            Target::File { path, .. } if setup.timeline.extent.range.len() > 1 => {
                let hint = format!(
                    "name a folder or a pattern such as x_%03d.png, or give {} apng or {}",
                    words::option("format"),
                    words::option("range")
                );
                return Err(Diagnostic::new("one PNG file holds one frame").in_file(path).with_hint(hint).into());
            }
            _ => FrameFiles::Single(Mutex::new(Sink::open(target, false)?)),
        };
        Ok(Self { setup: setup.clone(), effort, files, bytes: AtomicU64::new(0) })
    }
}

impl Encoder for PngFrames {
    fn needs(&self) -> Needs {
        Needs::Nothing
    }

    fn bytes_per_pixel(&self) -> usize {
        if matches!(self.files, FrameFiles::Single(_)) { 4 } else { 0 }
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        let Setup { zoom, has_alpha, level, .. } = self.setup;
        let file = still::encode(frame.picture, zoom, has_alpha, self.effort, level);
        let numbers = frame.slot.frames.clone();
        self.bytes.fetch_add((file.len() * numbers.len()) as u64, Ordering::Relaxed);
        match &self.files {
            FrameFiles::Single(sink) => Ok(Box::new(move || {
                for _ in numbers {
                    lock(sink).put(&file)?;
                }
                Ok(())
            })),
            // Separate files need no order, so they are written at once.
            FrameFiles::Folder(pattern, staged) => {
                for number in numbers {
                    let name = pattern.name(number, self.setup.timeline.extent.total);
                    std::fs::write(staged.path().join(&name), &file).in_file(&pattern.folder.join(name))?;
                }
                Ok(Box::new(|| Ok(())))
            }
        }
    }
}

impl Writer for PngFrames {
    fn finish(self: Box<Self>) -> Result<Finished> {
        let extent = &self.setup.timeline.extent;
        let staged = match self.files {
            FrameFiles::Single(sink) => unlock(sink).finish()?,
            FrameFiles::Folder(pattern, mut staged) => {
                for number in extent.range.clone() {
                    let name = pattern.name(number, extent.total);
                    staged.then_move(&name, pattern.folder.join(&name));
                }
                let extent = extent.clone();
                staged.then_delete(move || pattern.leftovers(&extent));
                staged
            }
        };
        Ok(Finished {
            files: vec![staged],
            frames: extent.range.len(),
            bytes: self.bytes.into_inner(),
            exact: true,
            losses: Vec::new(),
        })
    }
}
