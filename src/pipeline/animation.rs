//! A scene or a sheet, with its length, size and timing settled.

use std::sync::Arc;

use fearless_simd::Level;

use super::{Length, View};
use crate::{
    base::{Error, Files, Result, Rgba, Size, Time, limits},
    draw::{Backing, SheetPreview},
    encode::Timeline,
    output::Extent,
    scene::Scene,
    sheet::{Cell, Sequence, Sheet},
};

/// Something that can be rendered. Clones share their contents.
#[derive(Clone)]
pub struct Animation {
    pub(super) source: Source,
    pub(super) backing: Backing,
    pub(super) zoom: u32,
    pub(super) timeline: Timeline,
    pub(super) name: String,
    /// What it was loaded from.
    pub(super) files: Files,
    /// The instruction set to draw with.
    pub(super) level: Level,
}

#[derive(Clone)]
pub(super) enum Source {
    Scene(Scene),
    Sheet(Arc<SheetPreview>),
}

impl Animation {
    /// The animation of a scene.
    pub fn of_scene(scene: &Scene, view: &View) -> Result<Self> {
        let script = &scene.0;
        let total = match view.duration {
            None => scene.frames()? as u64,
            Some(Length::Frames(frames)) => frames,
            Some(Length::Time(time)) => script.rate.frames(time),
        };
        limits::FRAMES.check(total)?;
        let whole = script.size.rect();
        let backing = Backing {
            size: script.size,
            background: script.background,
            clip: script.clip.map_or(whole, |clip| clip.intersection(whole)),
            trails: !script.clear,
        };
        let timeline = Timeline::even(script.rate.period(), total as usize);
        let (source, name, files) =
            (Source::Scene(scene.clone()), Sheet::DEFAULT_SEQUENCE.into(), script.files.clone());
        let whole = Self { source, backing, zoom: script.zoom, timeline, name, files, level: Level::new() };
        let animation = whole.seen_through(view)?;
        scene.check_growth(animation.extent().range.end - 1).map(|()| animation)
    }

    /// One sequence of a sheet: a frame for each step, each with its own duration.
    pub fn of_sequence(sheet: &Sheet, sequence: &Sequence, view: &View) -> Result<Self> {
        Self::of_sheet_preview(SheetPreview::new(sheet, sequence)?, sheet, &sequence.name, view)
    }

    /// One sequence of a sheet, with its pivots at the centre of the canvas.
    pub(crate) fn of_centered_sequence(sheet: &Sheet, sequence: &Sequence, view: &View) -> Result<Self> {
        Self::of_sheet_preview(SheetPreview::centered(sheet, sequence)?, sheet, &sequence.name, view)
    }

    /// Sequences of a sheet side by side, labelled, for as long as the longest takes.
    pub fn of_board(sheet: &Sheet, sequences: &[Sequence], view: &View) -> Result<Self> {
        if sequences.is_empty() {
            return Err(Error::new("a board needs a sequence"));
        }
        Self::of_sheet_preview(SheetPreview::board(sheet, sequences)?, sheet, "board", view)
    }

    fn of_sheet_preview(sheet_preview: SheetPreview, sheet: &Sheet, name: &str, view: &View) -> Result<Self> {
        let (end, most) = match view.duration {
            None => (Some(sheet_preview.longest()), u64::MAX),
            Some(Length::Time(time)) => (Some(time), u64::MAX),
            Some(Length::Frames(frames)) => (None, frames),
        };
        let (mut starts, mut now) = (vec![Time::ZERO], Time::ZERO);
        while (starts.len() as u64) <= most && end.is_none_or(|end| now < end) {
            limits::FRAMES.check(starts.len() as u64)?;
            let next = sheet_preview.next_change(now);
            now = end.map_or(next, |end| next.min(end));
            starts.push(now);
        }
        let backing = Backing {
            size: sheet_preview.size,
            background: Rgba::CLEAR,
            clip: sheet_preview.size.rect(),
            trails: false,
        };
        let (source, timeline) = (Source::Sheet(Arc::new(sheet_preview)), Timeline::uneven(starts));
        Self { source, backing, zoom: 1, timeline, name: name.into(), files: sheet.files.clone(), level: Level::new() }
            .seen_through(view)
    }

    fn seen_through(self, view: &View) -> Result<Self> {
        let (zoom, mut backing, mut timeline) = (view.zoom.unwrap_or(self.zoom), self.backing, self.timeline);
        if zoom == 0 || timeline.extent.total == 0 {
            return Err(Error::new(if zoom == 0 {
                "the zoom must be 1 or more"
            } else {
                "the duration is shorter than one frame"
            }));
        }
        limits::picture(
            u64::from(backing.size.width) * u64::from(zoom),
            u64::from(backing.size.height) * u64::from(zoom),
        )?;
        backing.background = view.background.map_or(backing.background, Rgba::normalized);
        if let Some(range) = view.range {
            timeline.extent.range = range.within(timeline.extent.total)?;
        }
        Ok(Self { backing, zoom, timeline, ..self })
    }

    /// The name of the sequence that it plays; `default` for a scene.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// About the most memory that its art holds, in bytes.
    pub fn art_bytes(&self) -> usize {
        self.cells().iter().map(|cell| 8 * cell.size.area()).sum()
    }

    pub(super) fn cells(&self) -> &[Cell] {
        match &self.source {
            Source::Scene(scene) => &scene.0.assets.cells,
            Source::Sheet(sheet_preview) => &sheet_preview.cells,
        }
    }

    /// The size of its frames, after zoom.
    pub fn size(&self) -> Size {
        self.backing.size.times(self.zoom)
    }

    /// How many times larger than the canvas its frames are.
    pub fn zoom(&self) -> u32 {
        self.zoom
    }

    pub(crate) fn background(&self) -> Rgba {
        self.backing.background
    }

    /// The numbers of its frames, and how many a full run has.
    pub fn extent(&self) -> &Extent {
        &self.timeline.extent
    }

    /// When a frame begins, counted from the first of [`extent`](Self::extent).
    pub fn start_of(&self, frame: usize) -> Time {
        self.timeline.start(frame)
    }

    pub(crate) fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// How long it lasts.
    pub fn duration(&self) -> Time {
        self.timeline.duration()
    }

    /// The scene that it shows, unless it shows a sheet.
    pub fn scene(&self) -> Option<&Scene> {
        match &self.source {
            Source::Scene(scene) => Some(scene),
            Source::Sheet(_) => None,
        }
    }
}

impl std::fmt::Debug for Animation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Animation({}, frames {:?})", self.size(), self.extent().range)
    }
}
