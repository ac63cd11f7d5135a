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

pub(in crate::encode) struct Frames {
    setup: Setup,
    effort: Effort,
    place: Place,
    bytes: AtomicU64,
}

enum Place {
    /// Frames wait in a temporary folder, so that a failed run leaves the old ones.
    Folder(FramePattern, Staged),
    /// One file, or a stream of files end to end.
    Single(Mutex<Sink>),
}

impl Frames {
    pub fn new(target: &Target, setup: &Setup, effort: Effort) -> Result<Self> {
        let place = match target {
            Target::Frames(pattern) => Place::Folder(pattern.clone(), Staged::folder(&pattern.folder)?),
            Target::File { path, .. } if setup.timeline.extent.range.len() > 1 => {
                let problem = Diagnostic::new("one PNG file holds one frame").in_file(path);
                return Err(problem
                    .with_hint(format!(
                        "name a folder or a pattern such as x_%03d.png, or give {} apng or {}",
                        words::option("format"),
                        words::option("range")
                    ))
                    .into());
            }
            _ => Place::Single(Mutex::new(Sink::open(target, false)?)),
        };
        Ok(Self { setup: setup.clone(), effort, place, bytes: AtomicU64::new(0) })
    }
}

impl Encoder for Frames {
    fn needs(&self) -> Needs {
        Needs::Nothing
    }

    fn bytes_per_pixel(&self) -> usize {
        if matches!(self.place, Place::Single(_)) { 4 } else { 0 }
    }

    fn encode<'a>(&'a self, frame: &Frame) -> Result<Commit<'a>> {
        let file = still::encode(frame.picture, self.setup.zoom, self.setup.has_alpha, self.effort);
        let mut frames = frame.slot.frames.clone();
        self.bytes.fetch_add((file.len() * frames.len()) as u64, Ordering::Relaxed);
        match &self.place {
            Place::Single(sink) => Ok(Box::new(move || frames.try_for_each(|_| lock(sink).put(&file)))),
            Place::Folder(pattern, staged) => {
                for name in frames.map(|frame| pattern.name(frame, self.setup.timeline.extent.total)) {
                    std::fs::write(staged.path().join(&name), &file).in_file(&pattern.folder.join(name))?;
                }
                Ok(Box::new(|| Ok(())))
            }
        }
    }
}

impl Writer for Frames {
    fn finish(self: Box<Self>) -> Result<Finished> {
        let extent = &self.setup.timeline.extent;
        let staged = match self.place {
            Place::Single(sink) => unlock(sink).finish()?,
            Place::Folder(pattern, mut staged) => {
                for name in extent.range.clone().map(|frame| pattern.name(frame, extent.total)) {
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
