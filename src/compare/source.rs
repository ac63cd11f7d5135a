//! One side of a comparison: pictures and their times, from a scene, a sheet, a file or a folder.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    record::{Holds, Record},
    snapshot::Snapshot,
    timing,
};
use crate::{
    base::{Diagnostic, Files, MemoryFiles, Rate, Result, Time, limits, words},
    encode::Timeline,
    import::{self, FrameDecoder, PngIndex},
    output::ours::GOLDEN_CHUNK,
    pipeline::{Animation, View},
    scene::Scene,
    sheet::{Cell, Sequence, Sheet},
};

/// The units of a delay in GIF and in WebP, as so many to a second.
const DELAY_UNITS: [u64; 2] = [100, 1000];

/// Pictures and their times. None is drawn or decoded until a `FrameReader` plays it.
#[derive(Clone)]
pub(crate) struct FrameSource {
    pub pixels: PixelSource,
    pub origin: FrameOrigin,
    /// The enlargement that is applied as it plays.
    pub zoom: u32,
    /// When each picture shows.
    pub pictures: Timeline,
    /// The frames that it was made from, if they are known. A file may have merged some into one picture.
    pub frames: Option<Timeline>,
    /// Without timing, each picture is one frame, and the times above mean nothing.
    pub timed: bool,
    /// How many times a file says that it plays; `None` is endless.
    pub plays: Option<u32>,
}

/// Where the pictures come from.
#[derive(Clone)]
pub(crate) enum PixelSource {
    Drawn(Box<Animation>),
    /// One file with all the pictures, or a file for each.
    Stored(Arc<[PathBuf]>, Files),
}

/// What is known of the pictures, beyond their pixels.
#[derive(Clone)]
pub(crate) enum FrameOrigin {
    Scene(Scene),
    /// A sequence, and the cells of its sheet.
    Sequence(Sequence, Arc<Vec<Cell>>),
    /// A PNG or an APNG, with its record if it is a golden.
    Png(Option<Record>),
    /// A GIF or a WebP, whose delays are rounded.
    RoundedFile,
    /// Still images, or a program's frames.
    Pictures,
}

impl FrameSource {
    pub fn of_scene(scene: &Scene, view: &View) -> Result<Self> {
        Ok(Self::drawn(Animation::of_scene(scene, view)?, FrameOrigin::Scene(scene.clone())))
    }

    /// With `centered`, on the canvas of a golden, where a moved pivot shows; otherwise as `render` has it.
    pub fn of_sequence(sheet: &Sheet, sequence: &Sequence, view: &View, centered: bool) -> Result<Self> {
        let animation = if centered {
            Animation::of_centered_sequence(sheet, sequence, view)?
        } else {
            Animation::of_sequence(sheet, sequence, view)?
        };
        Ok(Self::drawn(animation, FrameOrigin::Sequence(sequence.clone(), sheet.drawn_cells().clone())))
    }

    pub fn drawn(animation: Animation, origin: FrameOrigin) -> Self {
        let pictures = animation.timeline().clone();
        let frames = Some(pictures.clone());
        let zoom = animation.zoom();
        Self {
            pixels: PixelSource::Drawn(Box::new(animation)),
            origin,
            zoom,
            pictures,
            frames,
            timed: true,
            plays: None,
        }
    }

    /// An animated file or a still picture.
    pub fn of_file(path: &Path, files: &Files) -> Result<Self> {
        let still = Self::untimed(Arc::new([path.into()]), files);
        let animated = |holds, plays| Self {
            pictures: timing::of_holds(holds),
            frames: None,
            timed: true,
            plays,
            ..still.clone()
        };
        let Some(PngIndex { mut holds, plays, extra }) = PngIndex::read(path, GOLDEN_CHUNK, files)? else {
            let decoder = FrameDecoder::open(path, files)?;
            let holds = decoder.holds().to_vec();
            if holds.len() <= 1 {
                return Ok(still);
            }
            return Ok(Self { origin: FrameOrigin::RoundedFile, ..animated(holds, decoder.plays()) });
        };
        let record = extra.and_then(Record::read);
        if holds.is_empty() {
            // An optimiser may turn an APNG of one picture into a plain PNG, and yet keep the record.
            let recorded = record.as_ref().and_then(|record| record.holds()?.timeline());
            holds.extend(recorded.map(|timeline| timeline.duration()));
        }
        let source = if holds.is_empty() { still } else { animated(holds, plays) };
        Ok(Self { origin: FrameOrigin::Png(record), ..source })
    }

    /// The still pictures of a folder or a glob.
    pub fn of_stills(path: &Path, files: &Files) -> Result<Self> {
        let images = import::images(path, files).map_err(|error| error.in_file(path))?;
        limits::FRAMES.check(images.len() as u64)?;
        let are_animated: Vec<Result<bool>> = images.par_iter().map(|image| is_animated(image, files)).collect();
        let mut stills = Vec::new();
        for (image, is_animated) in images.into_iter().zip(are_animated) {
            // Artists often keep a preview beside its frames.
            if !is_animated? {
                stills.push(image);
            }
        }
        if stills.is_empty() {
            let hint = format!("name one of them, or compare each with {}", words::option("recursive"));
            let problem = Diagnostic::new("this folder holds animations, not frames");
            return Err(problem.with_hint(hint).in_file(path).into());
        }
        Ok(Self::untimed(stills.into(), files))
    }

    fn untimed(stills: Arc<[PathBuf]>, files: &Files) -> Self {
        let pictures = Timeline::even(Time::DEFAULT_HOLD, stills.len());
        let frames = Some(pictures.clone());
        let pixels = PixelSource::Stored(stills, files.clone());
        Self { pixels, origin: FrameOrigin::Pictures, zoom: 1, pictures, frames, timed: false, plays: None }
    }

    /// Reads its files into memory, so that it can still be played once they have been replaced.
    pub fn keep_in_memory(&mut self) -> Result<()> {
        if let PixelSource::Stored(paths, files) = &mut self.pixels {
            let mut memory = MemoryFiles::new();
            for path in paths.iter() {
                memory.insert(path, files.read(path)?);
            }
            *files = Files::from_source(memory);
        }
        Ok(())
    }

    pub fn animation(&self) -> Option<&Animation> {
        match &self.pixels {
            PixelSource::Drawn(animation) => Some(animation),
            PixelSource::Stored(..) => None,
        }
    }

    pub fn is_drawn(&self) -> bool {
        self.animation().is_some()
    }

    pub fn is_golden(&self) -> bool {
        matches!(self.origin, FrameOrigin::Png(Some(_)))
    }

    /// Whether it is a scene, a sequence or a golden.
    pub fn may_have_snapshot(&self) -> bool {
        self.is_golden() || matches!(self.origin, FrameOrigin::Scene(_) | FrameOrigin::Sequence(..))
    }

    /// What its sprites or cells are, if that is known.
    pub fn snapshot(&self) -> Result<Option<Snapshot>> {
        match (&self.origin, self.animation()) {
            (FrameOrigin::Scene(scene), Some(animation)) => Snapshot::of_scene(scene, animation).map(Some),
            (FrameOrigin::Sequence(sequence, cells), _) => Snapshot::of_sequence(cells, sequence).map(Some),
            (FrameOrigin::Png(Some(record)), _) => Ok(record.snapshot()),
            _ => Ok(None),
        }
    }

    /// Gives an APNG the exact times that its delays stand for: those of its record, or else of the other side's
    /// frames.
    pub fn restore_exact_times(&mut self, others: Option<&Timeline>) {
        let FrameOrigin::Png(record) = &self.origin else { return };
        if !self.timed {
            return;
        }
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
            None => timing::guess_frames_ended(&self.pictures, self.rounding(), likely),
        }
    }

    /// The same, for the frames that a capture at `rate` would take, the first of them at the start.
    pub fn captures_ended(&self, rate: Rate) -> Result<Vec<u64>> {
        // A delay that was rounded up must not make a picture last into one more frame.
        let slack = self.rounding().times(Time::new(1, 2));
        let mut ended = Vec::new();
        for picture in 1..=self.pictures.extent.total {
            ended.push((self.pictures.absolute_start(picture) - slack).covering(rate.period()).max(1));
        }
        limits::FRAMES.check(ended.last().copied().unwrap_or(0))?;
        Ok(ended)
    }

    /// The unit to which its file rounds delays; zero if it is exact.
    fn rounding(&self) -> Time {
        if !matches!(self.origin, FrameOrigin::RoundedFile) {
            return Time::ZERO;
        }
        let fits = |unit: &u64| self.pictures.representative_holds().all(|hold| unit.is_multiple_of(hold.fraction().1));
        DELAY_UNITS.into_iter().find(fits).map_or(Time::ZERO, |unit| Time::new(1, unit))
    }
}

/// Whether an image file holds more than one picture.
pub(crate) fn is_animated(image: &Path, files: &Files) -> Result<bool> {
    Ok(FrameSource::of_file(image, files)?.pictures.extent.total > 1)
}
