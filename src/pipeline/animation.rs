//! A scene or a sheet, with its length, size and timing settled.

use std::sync::Arc;

use fearless_simd::Level;

use super::{Length, Resize, View, framing::Framing, source::DrawSource};
use crate::{
    base::{Error, Files, Pixmap, Rate, Rect, Result, Rgba, Size, Time, limits},
    draw::{CanvasSpec, SheetPreview},
    encode::Timeline,
    output::Extent,
    scene::Scene,
    sheet::{Cell, Sequence, Sheet},
};

/// Something that can be rendered. Clones share their contents.
#[derive(Clone)]
pub struct Animation {
    /// Not yet started; each reader of the frames takes a clone.
    pub(super) source: DrawSource,
    pub(super) canvas: CanvasSpec,
    /// What is done to each drawn canvas; `None` if nothing is.
    pub(super) framing: Option<Framing>,
    /// Applied last, by the encoders.
    pub(super) zoom: u32,
    /// When each frame of the output shows.
    pub(super) timeline: Timeline,
    /// The scene's own rate, if the output has another.
    pub(super) sampled_rate: Option<Rate>,
    pub(super) name: String,
    /// What it was loaded from.
    pub(super) files: Files,
    /// The instruction set to draw and encode with.
    pub(super) level: Level,
}

impl Animation {
    /// The animation of a scene.
    pub fn of_scene(scene: &Scene, view: &View) -> Result<Self> {
        let data = &scene.0;
        let mut total = match view.duration {
            None => scene.frames()? as u64,
            Some(Length::Frames(frames)) => frames,
            Some(Length::Time(time)) => data.rate.frames(time),
        };
        limits::FRAMES.check(total)?;
        let period = view.fps.unwrap_or(data.rate).period();
        let duration = data.rate.period() * total;
        if total > 0 {
            let samples = duration.divided_by(period).unwrap_or_default();
            total = samples.rounded(1).max(1);
            limits::FRAMES.check(total)?;
        }
        let whole = data.size.rect();
        let canvas = CanvasSpec {
            size: data.size,
            background: data.background,
            clip: data.clip.map_or(whole, |clip| clip.intersection(whole)),
            trails: !data.clear,
        };
        let animation = Self {
            source: DrawSource::Scene { scene: scene.clone(), simulation: None },
            canvas,
            framing: None,
            zoom: data.zoom,
            timeline: Timeline::sampled(period, total as usize, duration),
            sampled_rate: view.fps.map(|_| data.rate),
            name: Sheet::DEFAULT_SEQUENCE.into(),
            files: data.files.clone(),
            level: Level::new(),
        };
        let animation = animation.with_range(view)?;
        scene.check_growth(animation.source_frame(animation.extent().range.end - 1))?;
        animation.with_picture(view)
    }

    /// One sequence of a sheet: a frame for each step, each with its own duration.
    pub fn of_sequence(sheet: &Sheet, sequence: &Sequence, view: &View) -> Result<Self> {
        if sheet.map().is_some() {
            return Self::of_map(sheet, sequence, view);
        }
        Self::of_sheet(SheetPreview::new(sheet, sequence)?, sheet, &sequence.name, view)
    }

    /// A map may be too large for a picture. So only what is cropped is drawn, and if that is still too large and is to
    /// be shrunk, it is drawn as large as a picture can be and shrunk from there.
    fn of_map(sheet: &Sheet, sequence: &Sequence, view: &View) -> Result<Self> {
        let whole = SheetPreview::of_any_size(sheet, sequence)?;
        let window = Framing::cropped(whole.size, view.crop)?;
        let [width, height] = window.size().sides().map(|side| side + 2.0 * f64::from(view.pad));
        let largest = limits::largest_scale(width, height);
        let (scale, resize) = match view.resize {
            Some(Resize::Fit(_)) => (largest, view.resize),
            Some(Resize::Shrink(share)) if share <= largest => (largest, Some(Resize::Shrink(share / largest))),
            _ => (1.0, view.resize),
        };
        let rest = View { crop: None, pad: (f64::from(view.pad) * scale) as u32, resize, ..view.clone() };
        Self::of_sheet(whole.narrowed(window, scale)?, sheet, &sequence.name, &rest)
    }

    /// One sequence of a sheet, with its pivots at the centre of the canvas.
    #[cfg(feature = "golden")]
    pub(crate) fn of_centered_sequence(sheet: &Sheet, sequence: &Sequence, view: &View) -> Result<Self> {
        Self::of_sheet(SheetPreview::centered(sheet, sequence)?, sheet, &sequence.name, view)
    }

    /// Sequences of a sheet side by side, labelled, for as long as the longest takes.
    pub fn of_board(sheet: &Sheet, sequences: &[Sequence], view: &View) -> Result<Self> {
        if sequences.is_empty() {
            return Err(Error::new("a board needs a sequence"));
        }
        Self::of_sheet(SheetPreview::board(sheet, sequences)?, sheet, "board", view)
    }

    /// Pictures in memory, each with the time for which it shows. Pictures of several sizes are centred.
    pub fn of_frames(frames: impl IntoIterator<Item = (Pixmap, Time)>, view: &View) -> Result<Self> {
        let sheet = Sheet::from_frames(frames)?;
        Self::of_sequence(&sheet, &sheet.sequences()[0], view)
    }

    fn of_sheet(preview: SheetPreview, sheet: &Sheet, name: &str, view: &View) -> Result<Self> {
        let length = view.duration.unwrap_or(Length::Time(preview.longest()));
        let timeline = steps_for(&preview, length)?;
        let canvas =
            CanvasSpec { size: preview.size, background: preview.background, clip: preview.size.rect(), trails: false };
        let animation = Self {
            source: DrawSource::Sheet { preview: Arc::new(preview), timeline: timeline.clone() },
            canvas,
            framing: None,
            zoom: 1,
            timeline,
            sampled_rate: None,
            name: name.into(),
            files: sheet.files.clone(),
            level: Level::new(),
        };
        animation.with_range(view)?.with_picture(view)
    }

    /// Keeps the frames that `view` asks for.
    fn with_range(mut self, view: &View) -> Result<Self> {
        let extent = &mut self.timeline.extent;
        if extent.total == 0 {
            return Err(Error::new("the duration is shorter than one frame"));
        }
        if let Some(range) = view.range {
            extent.range = range.within(extent.total)?;
        }
        Ok(self)
    }

    /// Applies the background, and then the crop, the trim, the padding and the zoom or size.
    fn with_picture(mut self, view: &View) -> Result<Self> {
        let zoom = view.zoom.unwrap_or(self.zoom);
        if zoom == 0 {
            return Err(Error::new("the zoom must be 1 or more"));
        }
        if let Some(background) = view.background {
            self.canvas.background = background.normalized();
        }
        let mut kept = Framing::cropped(self.canvas.size, view.crop)?;
        if view.trim {
            kept = self.art_within(kept)?.unwrap_or(kept);
        }
        let (framing, zoom) = Framing::new(kept, view, zoom, self.canvas.background)?;
        let zoomed = |side: u32| u64::from(side) * u64::from(zoom);
        limits::picture(zoomed(framing.size.width), zoomed(framing.size.height))?;
        self.zoom = zoom;
        self.framing = Some(framing).filter(|framing| !framing.changes_nothing(self.canvas.size));
        Ok(self)
    }

    /// The smallest rectangle that holds all that any frame draws within `area`, unless they draw nothing there.
    fn art_within(&self, area: Rect) -> Result<Option<Rect>> {
        let mut bare = self.clone();
        bare.canvas.background = Rgba::CLEAR;
        let mut player = bare.player()?.forward_only();
        let mut art = Rect::EMPTY;
        for frame in self.extent().range.clone() {
            let (picture, changed) = player.show(frame)?;
            let changed = changed.intersection(area);
            if !art.contains(changed) {
                art = art.union(picture.content(changed));
            }
            if art == area {
                break;
            }
        }
        Ok(Some(art).filter(|art| !art.is_empty()))
    }

    /// The name of the sequence that it plays; `default` for a scene.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// About the most memory that its art holds, in bytes.
    pub fn art_bytes(&self) -> usize {
        self.source.cells().iter().map(Cell::most_bytes).sum()
    }

    /// The size of its frames, after zoom.
    pub fn size(&self) -> Size {
        self.framed_size().times(self.zoom)
    }

    /// The size of the pictures that encoders are given.
    pub(super) fn framed_size(&self) -> Size {
        self.framing.as_ref().map_or(self.canvas.size, |framing| framing.size)
    }

    /// The whole-number enlargement that comes last.
    pub fn zoom(&self) -> u32 {
        self.zoom
    }

    #[cfg(feature = "golden")]
    pub(crate) fn background(&self) -> Rgba {
        self.canvas.background
    }

    /// The numbers of its frames, and how many a full run has.
    pub fn extent(&self) -> &Extent {
        &self.timeline.extent
    }

    /// When a frame begins, counted from the first of [`extent`](Self::extent).
    pub fn start_of(&self, frame: usize) -> Time {
        self.timeline.start(frame)
    }

    #[cfg(any(feature = "golden", feature = "preview"))]
    pub(crate) fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// How long it lasts.
    pub fn duration(&self) -> Time {
        self.timeline.duration()
    }

    /// The scene that it shows, unless it shows a sheet.
    pub fn scene(&self) -> Option<&Scene> {
        self.source.scene()
    }

    /// The frame of the scene or the sheet that a frame of the output shows.
    pub(super) fn source_frame(&self, frame: usize) -> usize {
        match self.sampled_rate {
            Some(rate) => rate.frames(self.timeline.absolute_start(frame)) as usize,
            None => frame,
        }
    }
}

/// A frame for each moment at which any of a sheet's sequences moves on, looping them to fill `length`.
fn steps_for(preview: &SheetPreview, length: Length) -> Result<Timeline> {
    let mut starts = vec![Time::ZERO];
    let mut now = Time::ZERO;
    loop {
        let next = preview.next_change(now);
        now = match length {
            Length::Time(end) if now < end => next.min(end),
            Length::Frames(frames) if starts.len() as u64 <= frames => next,
            _ => return Ok(Timeline::uneven(starts)),
        };
        limits::FRAMES.check(starts.len() as u64)?;
        starts.push(now);
    }
}

impl std::fmt::Debug for Animation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Animation({}, frames {:?})", self.size(), self.extent().range)
    }
}
