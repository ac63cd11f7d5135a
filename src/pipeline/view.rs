//! What a caller may change about how an input is shown.

use std::{ops::Range, str::FromStr};

use crate::base::{Diagnostic, NonExhaustive, Rate, Rect, Result, Rgba, Size, Time};

/// Changes to how an input is shown. The default changes nothing.
///
/// The picture is cropped, trimmed and padded, in that order, and then zoomed or resized.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// Only these frames, with the same pixels as in a full run.
    pub range: Option<FrameRange>,
    /// The length of a full run. A sheet's sequence loops to fill it.
    pub duration: Option<Length>,
    /// For a scene, the rate at which the output samples it. The simulation keeps its own rate.
    pub fps: Option<Rate>,
    /// The colour behind everything.
    pub background: Option<Rgba>,
    /// Keeps only this part of the canvas.
    pub crop: Option<Rect>,
    /// Keeps only the box that holds the art of all the frames.
    pub trim: bool,
    /// Adds this many pixels of background on each side.
    pub pad: u32,
    /// A whole-number enlargement.
    pub zoom: Option<u32>,
    /// Another size, in place of any zoom.
    pub resize: Option<Resize>,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

impl View {
    /// Reads a zoom as people write it, for [`with_zoom`](Self::with_zoom).
    pub fn parse_zoom(text: &str) -> Result<f64, &'static str> {
        match text.trim().parse::<f64>() {
            Ok(zoom) if zoom > 0.0 && (zoom < 1.0 || zoom.fract() == 0.0) => Ok(zoom),
            _ => Err("expected a whole number, which keeps pixels square, or a number between 0 and 1, such as 0.5"),
        }
    }

    /// The same, enlarged by a whole number or shrunk by a number below 1. `None` leaves the input's own zoom.
    pub fn with_zoom(self, zoom: Option<f64>) -> Self {
        Self {
            zoom: zoom.filter(|&zoom| zoom >= 1.0).map(|zoom| zoom as u32),
            resize: zoom.filter(|&zoom| zoom < 1.0).map(Resize::Shrink),
            ..self
        }
    }
}

/// A change of size that is more than a whole-number zoom. Shrinking averages areas.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Resize {
    /// To this share of each side, above 0 and up to 1.
    Shrink(f64),
    /// Exactly this size, with the art centred: enlarged by the largest whole number that fits, or else shrunk.
    Fit(Size),
}

/// The frames from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRange {
    /// The first frame.
    pub first: usize,
    /// The last frame; `None` is the end.
    pub last: Option<usize>,
}

impl FrameRange {
    /// Its frames in an animation that has `total`.
    pub fn within(self, total: usize) -> Result<Range<usize>> {
        let last = self.last.unwrap_or(total.saturating_sub(1));
        if self.first > last || last >= total {
            let problem = Diagnostic::new(format!(
                "there is no frame {}: they run from 0 to {}",
                last.max(self.first),
                total.saturating_sub(1)
            ));
            return Err(problem.with_hint("choose an earlier range, or a longer duration").into());
        }
        Ok(self.first..last + 1)
    }
}

/// Parses `12`, `10-40` or `10-`.
impl FromStr for FrameRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first), Ok(last)) if first <= last => Ok(Self { first, last: Some(last) }),
            (Ok(first), _) if last.trim().is_empty() => Ok(Self { first, last: None }),
            _ => Err("expected a frame such as 12, or a range such as 10-40 with the earlier frame first".into()),
        }
    }
}

/// How long an animation is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// This many frames; for a sheet, this many steps.
    Frames(u64),
    /// This much time.
    Time(Time),
}

/// Parses `90f`, `120ms` or `1.5s`.
impl FromStr for Length {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Any rate will do: frames are turned into time at it, and back again.
        let rate = Rate::default();
        let time = Time::parse(text, rate)?;
        let is_in_frames = text.trim().ends_with(['f', 'F']);
        Ok(if is_in_frames { Self::Frames(rate.frames(time)) } else { Self::Time(time) })
    }
}
