//! Animated GIF, APNG and WebP, recognised by content.
//!
//! All three are a list of still pictures, each laid on a canvas. A format's module finds those [`Patch`]es without
//! decoding any, so sizes and times are known at once; [`Frames`] then plays them in order.

mod apng;
mod canvas;
mod frames;
mod gif;
mod png_file;
mod read_ahead;
mod stream;
mod webp;

use std::{
    path::Path,
    sync::{Arc, Mutex},
};

pub(crate) use self::{frames::Frames, png_file::PngIndex, stream::PngStream};
use super::{IMAGE, bytes::damaged, picture, still};
use crate::{
    base::{Files, InFile, Rect, Result, Size, Time, limits, lock, words},
    sheet::{Art, Cell, Sheet, cost::Cost},
};

/// The frames of an animation, or the one cell of a still picture.
pub(super) fn open(path: &Path, files: &Files) -> Result<Sheet> {
    if let Some(cell) = still::unread(path, files) {
        return Ok(Sheet::new(IMAGE, vec![cell]));
    }
    let bytes = files.read(path)?;
    let Some(outline) = Outline::of(&bytes).in_file(path)? else {
        return Ok(Sheet::new(IMAGE, vec![still::from_bytes(path, bytes, files)?]));
    };
    let (format, size, notes) = (outline.format, outline.size, outline.notes());
    let delays: Vec<Time> = outline.patches.iter().filter_map(|patch| patch.delay).collect();
    // Each frame is built on those before it, so they are counted together.
    let cost = Cost::new(files, path, size, delays.len());

    let reel = Arc::new(Mutex::new(Reel { frames: Frames::new(path, bytes, outline), played: Vec::new() }));
    let cells = delays.iter().enumerate().map(|(number, &delay)| {
        let reel = reel.clone();
        let mut cell = Cell::new(number, size, move || lock(&reel).take(number));
        cell.duration = Some(hold(delay));
        cell.costing(cost.clone())
    });
    let mut sheet = Sheet { notes, ..Sheet::new(format, cells.collect()) };
    if let [only] = &mut sheet.cells_mut()[..] {
        only.name = picture::name(path);
        sheet.format = IMAGE;
    }
    Ok(sheet)
}

/// How long a frame shows: viewers give 100 ms to one that asks for no time.
fn hold(delay: Time) -> Time {
    if delay == Time::ZERO { Time::DEFAULT_HOLD } else { delay }
}

/// All that a file says, short of its pixels.
struct Outline {
    format: &'static str,
    size: Size,
    /// At least one, and the last has a delay.
    patches: Vec<Patch>,
}

/// One picture of a file, laid on those before it.
struct Patch {
    rect: Rect,
    /// How long the canvas then shows; `None` if the next patch belongs to the same frame.
    delay: Option<Time>,
    /// Whether it is blended with what is there, rather than replacing it.
    blends: bool,
    disposal: Disposal,
    still: Still,
}

/// Given the whole file, wraps one patch's data as a still file of the same format, for [`picture::decode`].
type Still = Box<dyn Fn(&[u8]) -> Vec<u8> + Send>;

/// What becomes of a patch's rectangle before the next patch is laid.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Disposal {
    Keep,
    Clear,
    Restore,
}

impl Outline {
    /// `None` unless the file is a GIF, or a PNG or WebP that says it is animated.
    fn of(file: &[u8]) -> Result<Option<Self>> {
        let outline = match image::guess_format(file) {
            Ok(image::ImageFormat::Gif) => Some(gif::outline(file)?),
            Ok(image::ImageFormat::Png) => apng::outline(file)?,
            Ok(image::ImageFormat::WebP) => webp::outline(file)?,
            _ => None,
        };
        match outline {
            Some(outline) if outline.patches.is_empty() || outline.size.area() == 0 => Err(damaged("it has no pixels")),
            outline => Ok(outline),
        }
    }

    fn new(format: &'static str, width: u32, height: u32) -> Result<Self> {
        Ok(Self { format, size: limits::picture(width.into(), height.into())?, patches: Vec::new() })
    }

    fn push(&mut self, patch: Patch) -> Result<()> {
        limits::FRAMES.check(self.patches.len() as u64 + 1)?;
        self.patches.push(patch);
        Ok(())
    }

    /// The rectangle of a patch, in a format that keeps patches within the canvas.
    fn place(&self, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> Result<Rect> {
        let fits = |start: u32, length: u32, room: u32| length > 0 && start.saturating_add(length) <= room;
        if fits(x, width, self.size.width) && fits(y, height, self.size.height) {
            Ok(Rect::new(x as i32, y as i32, width, height))
        } else {
            Err(damaged(format!("frame {} does not fit the {} canvas", self.patches.len(), self.size)))
        }
    }

    fn notes(&self) -> Vec<String> {
        let count = |delay| self.patches.iter().filter(|patch| patch.delay == delay).count();
        let (joined, instant) = (count(None), count(Some(Time::ZERO)));
        let mut notes = Vec::new();
        if joined > 0 {
            notes.push(format!("drawing {} with no delay as part of the next frame", words::count(joined, "image")));
        }
        if instant > 0 && self.patches.len() - joined > 1 {
            let frames = words::count(instant, "frame");
            notes.push(format!("the delay is too short on {frames}; using {}, as browsers do", Time::DEFAULT_HOLD));
        }
        notes
    }
}

/// Lets cells be asked for in any order, though each frame is built on the one before.
struct Reel {
    frames: Frames,
    played: Vec<Result<Art>>,
}

impl Reel {
    /// Hands over a frame's art. Each is asked for only once.
    fn take(&mut self, number: usize) -> Result<Art> {
        let missing = (number + 1).saturating_sub(self.played.len());
        self.played.extend(self.frames.by_ref().take(missing).map(|frame| Ok(Art::whole(frame?.0))));
        // Playing stops at an error, which then stands for every later frame.
        let reached = number.min(self.played.len() - 1);
        self.played[reached].as_mut().map(std::mem::take).map_err(|error| error.clone())
    }
}
