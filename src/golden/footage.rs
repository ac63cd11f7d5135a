//! One side of a comparison: pictures and their times, from a scene, a sheet, a file or a folder.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    record::{CHUNK, Holds, Record, Snapshot},
    timing,
};
use crate::{
    base::{Diagnostic, Files, Result, Time, limits},
    encode::Timeline,
    pipeline::{Animation, View},
    scene::Scene,
    sheet::{self, Frames, PngIndex, Sequence, Sheet},
};

#[derive(Clone)]
pub(super) struct Footage {
    pub source: Source,
    /// When each picture shows.
    pub pictures: Timeline,
    /// The frames that it was made from, if they are known. A file may have merged some into one picture.
    pub frames: Option<Timeline>,
    /// Without timing, each picture is one frame, and the times above mean nothing.
    pub timed: bool,
}

#[derive(Clone)]
pub(super) enum Source {
    Scene(Animation, Scene),
    Sequence(Animation, Arc<Sheet>, Sequence),
    Png(PathBuf, Option<Record>),
    /// A GIF, a WebP, or a still picture that is no PNG.
    File(PathBuf),
    Stills(Arc<[PathBuf]>),
}

impl Footage {
    pub fn of_scene(scene: &Scene, view: &View) -> Result<Self> {
        let animation = Animation::of_scene(scene, view)?;
        Ok(Self::drawn(animation.timeline().clone(), Source::Scene(animation, scene.clone())))
    }

    /// With `centered`, on the canvas of a golden, where a moved pivot shows; otherwise as `render` has it.
    pub fn of_sequence(sheet: &Arc<Sheet>, sequence: &Sequence, view: &View, centered: bool) -> Result<Self> {
        let animation =
            if centered { Animation::of_centered_sequence } else { Animation::of_sequence }(sheet, sequence, view)?;
        Ok(Self::drawn(animation.timeline().clone(), Source::Sequence(animation, sheet.clone(), sequence.clone())))
    }

    fn drawn(timeline: Timeline, source: Source) -> Self {
        Self { source, frames: Some(timeline.clone()), pictures: timeline, timed: true }
    }

    fn untimed(count: usize, source: Source) -> Self {
        Self { timed: false, ..Self::drawn(Timeline::even(Time::DEFAULT_HOLD, count), source) }
    }

    /// An animated file or a still picture. No pixels are decoded yet.
    pub fn of_file(path: &Path, files: &Files) -> Result<Self> {
        let timed = |pictures, source| Self { source, pictures, frames: None, timed: true };
        let Some(PngIndex { holds, extra }) = PngIndex::read(path, CHUNK, files)? else {
            let (holds, source) = (Frames::open(path, files)?.holds().collect::<Vec<_>>(), Source::File(path.into()));
            return Ok(if holds.len() > 1 { timed(timing::of_holds(holds), source) } else { Self::untimed(1, source) });
        };
        let record = extra.and_then(Record::read);
        // An optimiser may turn an APNG of one picture into a plain PNG, and yet keep the record.
        let recorded = || Some(vec![record.as_ref()?.holds()?.timeline()?.duration()]);
        let holds = if holds.is_empty() { recorded() } else { Some(holds) };
        let source = Source::Png(path.into(), record);
        Ok(match holds {
            Some(holds) => timed(timing::of_holds(holds), source),
            None => Self::untimed(1, source),
        })
    }

    /// The still pictures of a folder or a glob.
    pub fn of_stills(path: &Path, files: &Files) -> Result<Self> {
        let images = sheet::images(path, files).map_err(|error| error.in_file(path))?;
        limits::FRAMES.check(images.len() as u64)?;
        // Artists often keep a preview beside its frames.
        let still = |image: PathBuf| Ok((Self::of_file(&image, files)?.pictures.extent.total == 1).then_some(image));
        let stills: Vec<Result<Option<PathBuf>>> = images.into_par_iter().map(still).collect();
        let stills: Arc<[PathBuf]> = stills.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
        if stills.is_empty() {
            let problem = Diagnostic::new("this folder holds animations, not frames");
            return Err(problem.with_hint("name one of them, or compare each with --recursive").in_file(path).into());
        }
        Ok(Self::untimed(stills.len(), Source::Stills(stills)))
    }

    pub fn animation(&self) -> Option<&Animation> {
        match &self.source {
            Source::Scene(animation, _) | Source::Sequence(animation, ..) => Some(animation),
            _ => None,
        }
    }

    /// Whether it is a golden.
    pub fn has_record(&self) -> bool {
        matches!(self.source, Source::Png(_, Some(_)))
    }

    /// What its sprites or cells are, if that is known.
    pub fn snapshot(&self) -> Result<Option<Snapshot>> {
        match &self.source {
            Source::Scene(animation, scene) => Snapshot::of_scene(scene, animation).map(Some),
            Source::Sequence(_, sheet, sequence) => Snapshot::of_sequence(sheet, sequence).map(Some),
            Source::Png(_, Some(record)) => Ok(record.snapshot()),
            _ => Ok(None),
        }
    }

    /// Gives an APNG the exact times that its delays stand for: those of its record, or else of what it is compared with.
    pub fn settle_times(&mut self, others: Option<&Timeline>) {
        let (Source::Png(_, record), true) = (&self.source, self.timed) else { return };
        let recorded = record.as_ref().and_then(Record::holds).and_then(|holds| match others {
            // Adding up many unlike fractions is not exact, so the same holds must not be added up a second way.
            Some(others) if Holds::of(others) == holds => Some(others.clone()),
            _ => holds.timeline(),
        });
        if let Some(frames) = recorded.as_ref().or(others) {
            self.pictures = timing::unrounded(&self.pictures, frames);
        }
        self.frames = recorded.filter(|frames| frames.duration() == self.pictures.duration());
    }

    /// For each picture, how many frames are over when it ends. The other side has `likely` many.
    pub fn frames_ended(&self, likely: Option<usize>) -> Vec<u64> {
        match &self.frames {
            Some(frames) => timing::frames_ended(&self.pictures, frames),
            None => {
                let holds = || self.pictures.holds().map(|hold| hold.fraction().1);
                let is_rounded_to = |per_second: &u64| holds().all(|below| per_second.is_multiple_of(below));
                let rounded =
                    [100, 1000].into_iter().find(is_rounded_to).filter(|_| matches!(self.source, Source::File(_)));
                timing::guess_frames_ended(
                    &self.pictures,
                    rounded.map_or(Time::ZERO, |unit| Time::new(1, unit)),
                    likely,
                )
            }
        }
    }
}
